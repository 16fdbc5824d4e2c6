use crate::ir::code::{Instruction, StatementKind};
use crate::program::Unit;
use crate::{Expr, Image};
use rustc_hash::FxHashMap;
use std::fmt::Write;
use xeo3_codegen_isa::{Field, Mnemonic};

/// The maximum number of bytes in one line.
const MAX_LINE_BYTES: usize = 4;

impl Image {
    /// A `.lst` file: the address, bytes, T-states, text and source line of each statement.
    pub fn lst(&self) -> String {
        let mut names = FxHashMap::default();
        for symbol in self.collect_symbols() {
            names.entry((std::ptr::from_ref(symbol.unit), symbol.address)).or_insert(symbol.name);
        }
        let mut listing = Listing { image: self, names, text: String::new() };
        let mut order: Vec<_> = self.program.units.iter().enumerate().collect();
        order.sort_by_key(|(_, unit)| (unit.banks.iter().next(), unit.address));
        for (index, unit) in order {
            listing.write_section(index, unit);
        }
        listing.text
    }
}

struct Listing<'a> {
    image: &'a Image,
    names: FxHashMap<(*const Unit, usize), String>,
    text: String,
}

impl Listing<'_> {
    fn write_section(&mut self, index: usize, unit: &Unit) {
        let time = unit.time.map_or_else(String::new, |time| format!(", {time}"));
        let banks = unit.banks.to_string().replace(" or ", " and ");
        let _ = writeln!(self.text, "{}:  ; {banks}, size {}{time}", unit.name(), unit.size());
        for (statement_index, statement) in unit.statements().iter().enumerate() {
            let bytes =
                &unit.bytes[unit.offsets[statement_index]..unit.offsets[statement_index + 1]];
            let mut address = unit.address + unit.offsets[statement_index];
            let mut time = String::new();
            let text = match &statement.kind {
                StatementKind::Instruction(instruction) => {
                    let form = unit.form(statement_index, instruction);
                    time = match (form.t_states, form.t_states_taken) {
                        (passed, taken) if passed == taken => passed.to_string(),
                        (passed, taken) => format!("{passed}/{taken}"),
                    };
                    let Instruction { numbers, .. } = instruction;
                    let text = form.format_with(|operand, field| {
                        self.format_number(index, field, &numbers[operand])
                    });
                    let text = if form.mnemonic == Mnemonic::Jump {
                        text.replacen("jump", "jp", 1)
                    } else {
                        text
                    };
                    format!("    {text}")
                }
                StatementKind::Label(_, name) if !name.is_empty() => format!("{name}:"),
                StatementKind::Patch { name, .. } if !name.is_empty() => {
                    address = unit.address + unit.label_offset(statement_index);
                    format!("{name} @")
                }
                StatementKind::Value(Field::Word, value) => {
                    format!("    dw {}", self.format_number(index, Field::Word, value))
                }
                StatementKind::Value(field, value) => {
                    format!("    db {}", self.format_number(index, *field, value))
                }
                StatementKind::Bytes(_) => format!("    db ({} in all)", bytes.len()),
                StatementKind::Space { length, .. } => format!("    ds {length}"),
                StatementKind::Align(boundary) => format!("    align {boundary}"),
                _ => continue,
            };
            let mut hex = String::new();
            for byte in bytes.iter().take(MAX_LINE_BYTES) {
                let _ = write!(hex, "{byte:02X} ");
            }
            hex += if bytes.len() > MAX_LINE_BYTES { ".." } else { "" };
            let _ = writeln!(
                self.text,
                "{address:04X}  {hex:<14} {time:>5}  {text:<44} {}",
                statement.source
            );
        }
        self.text.push('\n');
    }

    /// The number's symbol if it has one, or else its value.
    fn format_number(&self, from: usize, field: Field, number: &Expr) -> String {
        let program = &self.image.program;
        let value = program.evaluate(Some(from), number).unwrap_or_default();
        let symbolic = program.locate(Some(from), number).map(|location| {
            let unit = &program.units[location.unit];
            let name = self.names.get(&(std::ptr::from_ref(unit), value as usize)).cloned();
            name.unwrap_or_else(|| format!("{}{:+}", unit.name(), location.offset))
        });
        symbolic.unwrap_or_else(|| match field {
            Field::Word | Field::Relative if value > 255 => format!("0x{value:04X}"),
            _ => value.to_string(),
        })
    }
}
