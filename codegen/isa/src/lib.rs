//! The Z80 instruction set as data, and the other definitions that the `z80!` macro and the linker
//! share.

pub mod bytecode;
mod field;
mod form;
mod keyword;
mod mnemonic;
mod named;
mod operand_pattern;
mod operator;
mod regs;
mod suggestions;
mod table;

pub use field::Field;
pub use form::Form;
pub use keyword::{Cond, Keyword, Reg8, Reg16};
pub use mnemonic::Mnemonic;
pub use operand_pattern::OperandPattern;
pub use operator::{BinaryOp, UnaryOp};
pub use regs::Regs;
pub use suggestions::{explain_illegal_form, find_closest};
