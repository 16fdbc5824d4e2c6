//! Turns placed statements into bytes.

use crate::ir::code::StatementKind;
use crate::program::Program;
use crate::{Errors, Expr};
use xeo3_codegen_isa::Field;

pub(crate) fn encode(program: &mut Program) -> Result<(), Errors> {
    let mut errors = Errors::default();
    for index in 0..program.units.len() {
        program.units[index].bytes = encode_unit(program, index, &mut errors);
    }
    errors.into_result(())
}

pub(super) fn encode_unit(program: &Program, index: usize, errors: &mut Errors) -> Vec<u8> {
    let unit = &program.units[index];
    let mut bytes = vec![0; unit.size()];
    for (statement_index, statement) in unit.statements().iter().enumerate() {
        let range = unit.offsets[statement_index]..unit.offsets[statement_index + 1];
        let encoder = Encoder { program, unit: index, statement: statement_index };
        if let Err(message) = encoder.encode_statement(&statement.kind, &mut bytes[range]) {
            errors.add(statement.source, message);
        }
    }
    bytes
}

struct Encoder<'a> {
    program: &'a Program,
    unit: usize,
    statement: usize,
}

impl Encoder<'_> {
    fn encode_statement(&self, kind: &StatementKind, bytes: &mut [u8]) -> Result<(), String> {
        match kind {
            StatementKind::Instruction(instruction) => {
                let form = self.program.units[self.unit].form(self.statement, instruction);
                bytes.copy_from_slice(&form.bytes);
                for (field, number) in form.fields.iter().zip(&instruction.numbers) {
                    if let &Some((field, at)) = field {
                        field.store(self.evaluate_field(field, number)?, &mut bytes[at..]);
                    }
                }
            }
            StatementKind::Bytes(data) => bytes.copy_from_slice(data),
            StatementKind::Value(field, number) => {
                field.store(self.evaluate_field(*field, number)?, bytes)
            }
            StatementKind::Space { fill, .. } => {
                bytes.fill(self.evaluate_field(Field::Byte, fill)? as u8)
            }
            StatementKind::Assert(condition, reason)
                if self.program.evaluate(Some(self.unit), condition)? == 0 =>
            {
                return Err(format!("assertion failed: {reason}"));
            }
            _ => {}
        }
        Ok(())
    }

    /// What goes into `field` for `number`.
    fn evaluate_field(&self, field: Field, number: &Expr) -> Result<i64, String> {
        let value = self.program.evaluate(Some(self.unit), number)?;
        let unit = &self.program.units[self.unit];
        match field {
            Field::Relative => {
                let distance =
                    value.saturating_sub((unit.address + unit.offsets[self.statement + 1]) as i64);
                let format_error = || {
                    field.format_range_error(format_args!("{distance:+} bytes"))
                        + "; `jump` becomes `jp` where it must"
                };
                field.holds(distance).then_some(distance).ok_or_else(format_error)
            }
            // The address just past the end of memory is 0 to the Z80, as in `ld sp, STACK_END`.
            Field::Word if value == 0x10000 && number.base().is_some() => Ok(0),
            _ if field.holds(value) => Ok(value),
            Field::Byte if number.base().is_some() => Err(field
                .format_range_error(format_args!("the address {value:#06X}"))
                + "; take `high(...)` or `low(...)` of it"),
            _ => Err(field.format_range_error(value)),
        }
    }
}
