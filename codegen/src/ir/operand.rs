//! Rust values as operands.

use crate::integer::with_integer_types;
use crate::{Expr, Label, Section, WithFields};
use xeo3_codegen_isa::{Cond, Keyword, OperandPattern, Reg8, Reg16};

/// An operand as a Rust value, for [`Code::instruction`](crate::Code::instruction).
#[derive(Clone, Debug)]
pub struct Operand {
    pub pattern: OperandPattern,
    /// Ignored if the pattern has no number.
    pub number: Expr,
}

impl From<Keyword> for Operand {
    fn from(keyword: Keyword) -> Self {
        Self { pattern: OperandPattern::from_keyword(keyword), number: Expr::ZERO }
    }
}

impl From<Expr> for Operand {
    fn from(number: Expr) -> Self {
        Self { pattern: OperandPattern::NUMBER, number }
    }
}

/// A Rust value that can be an operand in Z80 code.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a Z80 operand",
    label = "expected an integer, a label, an `Expr`, a section, a register or a condition"
)]
pub trait ToOperand {
    fn to_operand(&self) -> Operand;
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl ToOperand for $number {
            fn to_operand(&self) -> Operand {
                Expr::from(self).into()
            }
        }
    )*};
}
with_integer_types!(numbers);
numbers!(bool char Label Expr Section);

macro_rules! keywords {
    ($($kind:ident)*) => {$(
        impl ToOperand for $kind {
            fn to_operand(&self) -> Operand {
                Keyword::$kind(*self).into()
            }
        }
    )*};
}
keywords!(Reg8 Reg16 Cond);

impl<F> ToOperand for WithFields<F> {
    fn to_operand(&self) -> Operand {
        self.label().to_operand()
    }
}

impl<T: ToOperand> ToOperand for &T {
    fn to_operand(&self) -> Operand {
        T::to_operand(self)
    }
}
