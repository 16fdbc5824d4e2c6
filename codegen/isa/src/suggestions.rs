//! Error messages and suggestions for instructions that do not exist.

use crate::form::format_instruction;
use crate::{Form, Mnemonic, OperandPattern};

/// The candidate that `name` is most likely a misspelling of.
pub fn find_closest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = name.to_lowercase();
    let scored = candidates.into_iter().map(|known| (strsim::osa_distance(&name, known), known));
    let (distance, best) = scored.min_by_key(|&(distance, _)| distance)?;
    (distance <= name.len().div_ceil(3)).then_some(best)
}

/// Returns the index of the operand that is in error, and a message that lists the most similar
/// legal forms.
///
/// An operand is `None` if its pattern is not known yet.
pub fn explain_illegal_form(
    mnemonic: Mnemonic,
    operands: &[Option<OperandPattern>],
) -> (usize, String) {
    let format_operand = |pattern: &Option<OperandPattern>| {
        pattern.map_or("{..}".to_owned(), |pattern| pattern.format_with("n"))
    };
    let instruction_text = format_instruction(mnemonic, operands.iter().map(format_operand));
    let forms = || Form::all().iter().filter(|form| form.mnemonic == mnemonic);

    let mut error_index = 0;
    let mut suggestions = Vec::new();
    if let [first, second] = *operands {
        for (kept, pattern) in [(0, first), (1, second)] {
            let keeps =
                |form: &&Form| form.operands.len() == 2 && Some(form.operands[kept]) == pattern;
            let near: Vec<&Form> = forms().filter(keeps).collect();
            if !near.is_empty() {
                error_index = error_index.max(1 - kept);
                suggestions.push(summarize_forms(&near, 1 - kept));
            }
        }
    }
    if suggestions.is_empty() {
        let mut rest: Vec<&Form> = forms().collect();
        while let Some(&first) = rest.first() {
            let open = find_varying_operand(&rest);
            let near: Vec<&Form>;
            (near, rest) = rest.iter().partition(|form| differs_only_in(form, first, open));
            suggestions.push(summarize_forms(&near, open));
        }
    }
    (
        error_index,
        format!("the Z80 has no `{instruction_text}`; it has:\n  {}", suggestions.join("\n  ")),
    )
}

fn differs_only_in(form: &Form, other: &Form, open: usize) -> bool {
    let same = |n: usize| n == open || form.operands[n] == other.operands[n];
    form.operands.len() == other.operands.len() && (0..form.operands.len()).all(same)
}

/// Returns the index of the operand that, when it varies, groups the most forms with the first.
fn find_varying_operand(forms: &[&Form]) -> usize {
    let gathered =
        |&open: &usize| forms.iter().filter(|form| differs_only_in(form, forms[0], open)).count();
    (0..forms[0].operands.len()).max_by_key(gathered).unwrap_or(0)
}

/// One line for forms that differ only in the operand `open`.
fn summarize_forms(forms: &[&Form], open: usize) -> String {
    let format_operand = |form: &Form, operand: usize| {
        form.operands[operand]
            .format_with(form.fields[operand].map_or("", |(field, _)| field.name()))
    };
    let operands = (0..forms[0].operands.len()).map(|operand| {
        if operand != open || forms.len() == 1 {
            return format_operand(forms[0], operand);
        }
        let choices: Vec<String> = forms.iter().map(|form| format_operand(form, open)).collect();
        format!("<{}>", choices.join(" | "))
    });
    format_instruction(forms[0].mnemonic, operands)
}
