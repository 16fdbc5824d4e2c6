//! Expands the rows of `forms.txt` into every legal [`Form`].

use crate::{Field, Form, Keyword, Mnemonic, OperandPattern, Regs};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

pub(crate) struct Table {
    pub forms: Vec<Form>,
    pub index: FxHashMap<(Mnemonic, [Option<OperandPattern>; 2]), usize>,
}

pub(crate) static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut forms = Vec::new();
    let rows = include_str!("forms.txt").lines();
    for row in rows.filter(|row| !row.is_empty() && !row.starts_with('#')) {
        expand(row, &mut forms);
    }
    let key = |form: &Form| (form.mnemonic, [0, 1].map(|n| form.operands.get(n).copied()));
    let index = forms.iter().map(key).zip(0..).collect();
    Table { forms, index }
});

/// Returns the operands that a placeholder letter expands to. The index of each is its code; `-` is
/// an unused code.
fn get_choices(capital: &str) -> Option<&'static str> {
    Some(match capital {
        "R" | "S" => "b c d e h l - a",
        "U" => "b c d e - - - a",
        "X" | "Y" => "- - - - ixh ixl",
        "P" => "bc de hl sp",
        "Q" => "bc de hl af",
        "W" => "bc de - sp",
        "K" => "nz z nc c po pe p m",
        "J" => "nz z nc c",
        _ => return None,
    })
}

/// One expansion of an operand in a row.
#[derive(Clone, Copy)]
struct Choice<'a> {
    source_text: &'a str,
    code: u8,
    pattern: OperandPattern,
    field: Option<Field>,
    regs: Regs,
}

fn expand_operand(source_text: &str, expect_condition: bool, iy: bool) -> Vec<Choice<'_>> {
    let inner = source_text.trim_matches(['(', ')']);
    let (name, field) = match inner.strip_suffix("+d") {
        Some(register) => (register, Some(Field::Displacement)),
        None => (inner, Field::from_name(inner)),
    };
    let names = get_choices(name).unwrap_or(name).split(' ').zip(0..);
    let choice = |(name, code)| {
        let keyword = Keyword::from_name(substitute_iy(name, iy), expect_condition);
        let pattern =
            OperandPattern { keyword, has_number: field.is_some(), indirect: inner != source_text };
        Choice {
            source_text,
            code,
            pattern,
            field,
            regs: keyword.map(Regs::from).unwrap_or_default(),
        }
    };
    names.filter(|&(name, _)| name != "-").map(choice).collect()
}

fn substitute_iy(name: &str, iy: bool) -> &str {
    match name {
        "ix" if iy => "iy",
        "ixh" if iy => "iyh",
        "ixl" if iy => "iyl",
        "DD" if iy => "FD",
        _ => name,
    }
}

fn expand(row: &str, forms: &mut Vec<Form>) {
    let columns: Vec<&str> = row.split('|').map(str::trim).collect();
    let [syntax, encoding, time, reads, writes] = columns[..] else {
        panic!("a row has five columns: {row}");
    };
    let (mnemonic, operands) = syntax.split_once(' ').unwrap_or((syntax, ""));
    let mnemonic = Mnemonic::from_name(mnemonic).expect("a row starts with a mnemonic");
    let operands: Vec<&str> = operands.split_terminator(", ").collect();
    let (passed, taken) = time.split_once('/').unwrap_or((time, time));
    let iy_variants: &[bool] = if encoding.starts_with("DD") { &[false, true] } else { &[false] };

    for &iy in iy_variants {
        let mut combinations = vec![Vec::new()];
        for (index, source_text) in operands.iter().enumerate() {
            let expect_condition = index == 0 && mnemonic.starts_with_condition(operands.len());
            let readings = expand_operand(source_text, expect_condition, iy);
            let extend =
                |chosen: Vec<_>| readings.iter().map(move |&next| [&chosen[..], &[next]].concat());
            combinations = combinations.into_iter().flat_map(extend).collect();
        }
        forms.extend(combinations.iter().map(|chosen| {
            let (bytes, fields) = encode(encoding, chosen, iy);
            let pointers = chosen.iter().filter(|choice| choice.pattern.indirect);
            Form {
                mnemonic,
                operands: chosen.iter().map(|choice| choice.pattern).collect(),
                bytes,
                fields,
                t_states: passed.parse().expect("T-states are a number"),
                t_states_taken: taken.parse().expect("T-states are a number"),
                reads: pointers
                    .fold(parse_registers(reads, chosen, iy), |set, choice| set | choice.regs),
                writes: parse_registers(writes, chosen, iy),
            }
        }));
    }
}

fn parse_registers(names: &str, chosen: &[Choice], iy: bool) -> Regs {
    names.split_terminator(' ').fold(Regs::NONE, |set, name| {
        set | match chosen.iter().find(|choice| choice.source_text == name) {
            Some(choice) => choice.regs,
            None => Regs::from_name(substitute_iy(name, iy)).expect("effects name registers"),
        }
    })
}

fn encode(encoding: &str, chosen: &[Choice], iy: bool) -> (Vec<u8>, [Option<(Field, usize)>; 2]) {
    let mut bytes = Vec::with_capacity(4);
    let mut fields = [None; 2];
    for part in encoding.split(' ') {
        if let Some(field) = Field::from_name(part) {
            let operand = chosen.iter().position(|choice| choice.field == Some(field));
            fields[operand.expect("an operand fills each field")] = Some((field, bytes.len()));
            bytes.resize(bytes.len() + field.width(), 0);
        } else if part.len() == 8 {
            bytes.push(encode_opcode(part, chosen));
        } else {
            bytes.push(
                u8::from_str_radix(substitute_iy(part, iy), 16).expect("a byte in hexadecimal"),
            );
        }
    }
    for (slot, choice) in fields.iter_mut().zip(chosen) {
        *slot = slot.or(choice.field.map(|field| (field, bytes.len() - 1)));
    }
    (bytes, fields)
}

/// Returns the byte for a bit pattern such as `01RRRSSS`.
fn encode_opcode(pattern: &str, chosen: &[Choice]) -> u8 {
    let ones = pattern.bytes().fold(0, |byte, bit| byte << 1 | u8::from(bit == b'1'));
    chosen.iter().fold(ones, |byte, choice| {
        let last_bit = pattern.bytes().rposition(|bit| choice.source_text.as_bytes() == [bit]);
        byte | last_bit.map_or(0, |position| choice.code << (7 - position))
    })
}
