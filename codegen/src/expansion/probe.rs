//! Range checks that rustc runs.

use crate::integer::with_integer_types;
use crate::{Cond, Expr, Label, Reg8, Reg16, WithFields};
use xeo3_codegen_isa::{BinaryOp, Field, UnaryOp};

/// Reads a constant's value. Trait methods cannot be const, so each type has an inherent method.
pub struct Probe<T>(pub T);

/// A value, unless it is an address or its arithmetic fails.
pub struct Known(pub Option<i64>);

macro_rules! known {
    ($($integer:ty)*) => {$(
        impl Probe<&$integer> {
            pub const fn known(self) -> Known {
                Known(Some(*self.0 as i64))
            }
        }
    )*};
}
with_integer_types!(known);
known!(bool char);

macro_rules! unknown {
    ($([$($generic:ident)?] $other:ty),*) => {$(
        impl<$($generic)?> Probe<&$other> {
            pub const fn known(self) -> Known {
                Known(None)
            }
        }
    )*};
}
unknown!([] Label, [F] WithFields<F>, [] Expr, [] Reg8, [] Reg16, [] Cond);

impl Known {
    pub const fn unary(self, operator: UnaryOp) -> Self {
        match self.0 {
            Some(value) => Self(operator.apply(value)),
            None => self,
        }
    }

    pub const fn binary(self, operator: BinaryOp, right: Self) -> Self {
        match (self.0, right.0) {
            (Some(left), Some(right)) => Self(operator.apply(left, right)),
            _ => Self(None),
        }
    }

    #[track_caller]
    pub const fn assert_fits(self, field: Field, message: &str) {
        if let Some(value) = self.0 {
            assert!(field.holds(value), "{}", message);
        }
    }
}
