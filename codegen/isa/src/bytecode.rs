//! The bytecode in which the macros pass statements to the library.
//!
//! rustc compiles one byte string much faster than thousands of constructor calls. A sequence of
//! statements therefore expands to a program for a small stack machine, and an array of the Rust
//! values that it refers to.

use crate::{BinaryOp, Cond, Keyword, Mnemonic, Reg8, Reg16, UnaryOp};

/// One bytecode operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op<'a> {
    /// The following operations come from this source line.
    Line(u32),
    Integer(i64),
    /// Pushes the next Rust value.
    Argument,
    Keyword(Keyword),
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// Puts the top operand in parentheses.
    Indirect,
    /// Pops a label that names the bytes of the operand under it.
    Patch(&'a str),
    /// Takes the whole stack as its operands.
    Instruction(Mnemonic),
    /// Pops a label and places it.
    Label(&'a str),
    Byte,
    Word,
    Text(&'a [u8]),
    /// Pops a fill byte and a count.
    Space,
    Align,
    Assert(&'a str),
}

impl<'a> Op<'a> {
    /// Appends a tag, a number and, if the op has one, a text of that length.
    pub fn write(self, bytecode: &mut Vec<u8>) {
        let with_text = |tag, text: &'a [u8]| (tag, text.len() as u64, text);
        let (tag, mut number, text): (u8, u64, &[u8]) = match self {
            Self::Line(line) => (0, line.into(), &[]),
            Self::Integer(value) => (1, value as u64, &[]),
            Self::Argument => (2, 0, &[]),
            Self::Keyword(Keyword::Reg8(register)) => (3, register as u64, &[]),
            Self::Keyword(Keyword::Reg16(register)) => (4, register as u64, &[]),
            Self::Keyword(Keyword::Cond(condition)) => (5, condition as u64, &[]),
            Self::Unary(operator) => (6, operator as u64, &[]),
            Self::Binary(operator) => (7, operator as u64, &[]),
            Self::Indirect => (8, 0, &[]),
            Self::Patch(name) => with_text(9, name.as_bytes()),
            Self::Instruction(mnemonic) => (10, mnemonic as u64, &[]),
            Self::Label(name) => with_text(11, name.as_bytes()),
            Self::Byte => (12, 0, &[]),
            Self::Word => (13, 0, &[]),
            Self::Text(text) => with_text(14, text),
            Self::Space => (15, 0, &[]),
            Self::Align => (16, 0, &[]),
            Self::Assert(message) => with_text(17, message.as_bytes()),
        };
        bytecode.push(tag);
        while number >= 0x80 {
            bytecode.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytecode.push(number as u8);
        bytecode.extend(text);
    }

    /// Removes the next operation from the front of `bytecode`.
    pub fn read(bytecode: &mut &'a [u8]) -> Option<Self> {
        let tag = *bytecode.split_off_first()?;
        let digits = bytecode.split_off(..=bytecode.iter().position(|&digit| digit < 0x80)?)?;
        let number = digits.iter().rfold(0, |high, &digit| high << 7 | u64::from(digit & 0x7F));
        let index = number as usize;
        let mut text = || bytecode.split_off(..index);
        Some(match tag {
            0 => Self::Line(number as u32),
            1 => Self::Integer(number as i64),
            2 => Self::Argument,
            3 => Self::Keyword(Keyword::Reg8(Reg8::ALL[index])),
            4 => Self::Keyword(Keyword::Reg16(Reg16::ALL[index])),
            5 => Self::Keyword(Keyword::Cond(Cond::ALL[index])),
            6 => Self::Unary(UnaryOp::ALL[index]),
            7 => Self::Binary(BinaryOp::ALL[index]),
            8 => Self::Indirect,
            9 => Self::Patch(str::from_utf8(text()?).ok()?),
            10 => Self::Instruction(Mnemonic::ALL[index]),
            11 => Self::Label(str::from_utf8(text()?).ok()?),
            12 => Self::Byte,
            13 => Self::Word,
            14 => Self::Text(text()?),
            15 => Self::Space,
            16 => Self::Align,
            17 => Self::Assert(str::from_utf8(text()?).ok()?),
            _ => return None,
        })
    }
}
