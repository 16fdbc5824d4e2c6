//! Parses an instruction and matches it against the table.

use crate::body::Body;
use crate::expression::Expression;
use crate::operand::Operand;
use crate::tokens::{error, split_at_commas};
use proc_macro2::TokenTree;
use syn::Result;
use xeo3_codegen_isa::bytecode::Op;
use xeo3_codegen_isa::{Field, Form, Mnemonic, OperandPattern, explain_illegal_form, find_closest};

struct Instruction<'a> {
    mnemonic: Mnemonic,
    operands: Vec<Operand<'a>>,
    /// Unknown while a braced Rust value may be a register.
    form: Option<&'static Form>,
}

impl<'a> Instruction<'a> {
    fn parse(tokens: &'a [TokenTree]) -> Result<Self> {
        let Some((name, rest)) = tokens.split_first() else {
            return Err(error(tokens, "expected an instruction"));
        };
        let mnemonic = Mnemonic::from_name(&name.to_string())
            .ok_or_else(|| unknown_mnemonic_error(&tokens[..1]))?;
        let parts = split_at_commas(rest);
        let has_condition = mnemonic.starts_with_condition(parts.len());
        let parse = |(index, &part)| Operand::parse(part, has_condition && index == 0, tokens);
        let operands: Vec<Operand> = parts.iter().enumerate().map(parse).collect::<Result<_>>()?;

        let patterns: Vec<Option<OperandPattern>> = operands.iter().map(Operand::pattern).collect();
        let known: Option<Vec<OperandPattern>> = patterns.iter().copied().collect();
        let form = known.as_ref().and_then(|patterns| Form::find(mnemonic, patterns));
        let may_match = |form: &Form| {
            form.mnemonic == mnemonic
                && form.operands.len() == operands.len()
                && operands
                    .iter()
                    .zip(&form.operands)
                    .all(|(operand, &legal)| operand.may_be(legal))
        };
        if form.is_none() && (known.is_some() || !Form::all().iter().any(may_match)) {
            let (error_index, message) = explain_illegal_form(mnemonic, &patterns);
            return Err(error(parts.get(error_index).unwrap_or(&tokens), message));
        }
        Ok(Self { mnemonic, operands, form })
    }
}

fn unknown_mnemonic_error(name: &[TokenTree]) -> syn::Error {
    let text = name[0].to_string();
    let known = Mnemonic::ALL.iter().map(|mnemonic| mnemonic.name());
    let suggestions = find_closest(&text, known.chain(crate::directive::NAMES))
        .map_or_else(String::new, |near| format!("; did you mean `{near}`?"));
    error(name, format!("`{text}` is not a Z80 instruction{suggestions}"))
}

impl Body {
    pub fn expand_instruction(&mut self, tokens: &[TokenTree]) -> Result<()> {
        let Instruction { mnemonic, operands, form } = Instruction::parse(tokens)?;
        for (index, operand) in operands.iter().enumerate() {
            if let Expression::Keyword(keyword) = operand.value
                && self.has_variable(keyword.name())
            {
                let name = keyword.name();
                let message = format!(
                    "`{name}` is both a Z80 name and a Rust variable here; write `{{ {name} }}` for the variable, or rename it"
                );
                return Err(error(operand.tokens, message));
            }
            if let Some((field, _)) = form.and_then(|form| form.fields[index]) {
                self.check_range(&operand.value, field, operand.tokens)?;
            }
            self.push_expression(&operand.value);
            if operand.indirect {
                self.push(Op::Indirect);
            }
            if let Some(label) = &operand.patch {
                let name = self.push_label(label)?;
                self.push(Op::Patch(&name));
            }
        }
        self.push(Op::Instruction(mnemonic));
        Ok(())
    }
}

/// The instruction's first byte, unless that depends on a Rust value.
pub fn get_constant_first_byte(tokens: &[TokenTree]) -> Result<Option<u8>> {
    let Instruction { operands, form, .. } = Instruction::parse(tokens)?;
    let Some(form) = form else { return Ok(None) };
    let mut byte = [form.bytes[0]];
    if let Some((Field::Restart, _)) = form.fields[0] {
        match operands[0].value.literal_value() {
            Some(vector) if Field::Restart.holds(vector) => Field::Restart.store(vector, &mut byte),
            _ => return Ok(None),
        }
    }
    Ok(Some(byte[0]))
}
