//! One legal instruction, with its bytes, times and effects.

use crate::table::TABLE;
use crate::{Cond, Field, Keyword, Mnemonic, OperandPattern, Reg16, Regs};
use std::fmt;

/// One legal combination of a mnemonic and operands.
#[derive(Debug, PartialEq, Eq)]
pub struct Form {
    pub mnemonic: Mnemonic,
    pub operands: Vec<OperandPattern>,
    /// The encoding, with zeros where numbers go.
    pub bytes: Vec<u8>,
    /// For each operand that holds a number: its field, and the index of its first byte.
    pub fields: [Option<(Field, usize)>; 2],
    /// T-states when the instruction neither branches nor repeats.
    pub t_states: u8,
    /// T-states when it does.
    pub t_states_taken: u8,
    pub reads: Regs,
    pub writes: Regs,
}

impl Form {
    /// Every legal form.
    pub fn all() -> &'static [Form] {
        &TABLE.forms
    }

    /// Returns the form with these operands. `(ix)` matches `(ix + 0)` where an offset is required.
    pub fn find(mnemonic: Mnemonic, operands: &[OperandPattern]) -> Option<&'static Form> {
        let pattern = |index: usize| {
            let mut pattern = *operands.get(index)?;
            let is_index = matches!(pattern.keyword, Some(Keyword::Reg16(Reg16::IX | Reg16::IY)));
            pattern.has_number |= is_index && pattern.indirect && mnemonic != Mnemonic::Jp;
            Some(pattern)
        };
        let &index = TABLE.index.get(&(mnemonic, [pattern(0), pattern(1)]))?;
        (operands.len() <= 2).then(|| &TABLE.forms[index])
    }

    /// The register or condition that an operand consists of.
    pub fn keyword(&self, operand: usize) -> Option<Keyword> {
        self.operands.get(operand).filter(|pattern| !pattern.indirect)?.keyword
    }

    pub fn condition(&self) -> Option<Cond> {
        match self.keyword(0)? {
            Keyword::Cond(condition) => Some(condition),
            _ => None,
        }
    }

    /// The `jr` that can replace this form, if it is a `jump` with a condition that `jr` supports.
    pub fn shortened(&self) -> Option<&'static Form> {
        (self.mnemonic == Mnemonic::Jump).then(|| Self::find(Mnemonic::Jr, &self.operands))?
    }

    /// Returns the instruction as source text. `number` formats an operand's number.
    pub fn format_with(&self, number: impl Fn(usize, Field) -> String) -> String {
        let operands = self.operands.iter().enumerate().map(|(index, pattern)| {
            pattern.format_with(
                &self.fields[index].map_or_else(String::new, |(field, _)| number(index, field)),
            )
        });
        format_instruction(self.mnemonic, operands)
    }
}

pub(crate) fn format_instruction(
    mnemonic: Mnemonic,
    operands: impl Iterator<Item = String>,
) -> String {
    let operands = operands.collect::<Vec<_>>().join(", ");
    format!("{mnemonic} {operands}").trim_end().to_owned()
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format_with(|_, field| field.to_string()))
    }
}
