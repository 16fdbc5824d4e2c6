//! The arithmetic of operands: 64-bit and signed, whatever the Rust types were.

use crate::named::named_enum;

named_enum! {
    /// An operator or built-in function of one argument.
    UnaryOp { Negate "-" Not "!" High "high" Low "low" Bank "bank" Size "size" }
}

named_enum! {
    /// An operator of two arguments. Comparisons give 1 or 0.
    BinaryOp {
        Multiply "*" Divide "/" Remainder "%" Add "+" Subtract "-"
        ShiftLeft "<<" ShiftRight ">>" And "&" Xor "^" Or "|"
        Equal "==" NotEqual "!=" Less "<" LessOrEqual "<=" Greater ">" GreaterOrEqual ">="
        LogicalAnd "&&" LogicalOr "||"
    }
}

impl UnaryOp {
    /// The result, unless it overflows or only the linker can know it.
    pub const fn apply(self, value: i64) -> Option<i64> {
        match self {
            Self::Negate => value.checked_neg(),
            Self::Not => Some(!value),
            Self::High => Some(value >> 8 & 0xFF),
            Self::Low => Some(value & 0xFF),
            Self::Bank | Self::Size => None,
        }
    }
}

impl BinaryOp {
    /// Rust's precedence: the higher binds tighter.
    pub const fn precedence(self) -> u8 {
        match self {
            Self::Multiply | Self::Divide | Self::Remainder => 9,
            Self::Add | Self::Subtract => 8,
            Self::ShiftLeft | Self::ShiftRight => 7,
            Self::And => 6,
            Self::Xor => 5,
            Self::Or => 4,
            Self::LogicalAnd => 2,
            Self::LogicalOr => 1,
            _ => 3,
        }
    }

    /// The result, unless it overflows or divides by zero.
    pub const fn apply(self, left: i64, right: i64) -> Option<i64> {
        Some(match self {
            Self::Multiply => return left.checked_mul(right),
            Self::Divide => return left.checked_div(right),
            Self::Remainder => return left.checked_rem(right),
            Self::Add => return left.checked_add(right),
            Self::Subtract => return left.checked_sub(right),
            Self::ShiftLeft | Self::ShiftRight if right < 0 || right > 62 => return None,
            Self::ShiftLeft => return left.checked_mul(1 << right),
            Self::ShiftRight => left >> right,
            Self::And => left & right,
            Self::Xor => left ^ right,
            Self::Or => left | right,
            Self::Equal => (left == right) as i64,
            Self::NotEqual => (left != right) as i64,
            Self::Less => (left < right) as i64,
            Self::LessOrEqual => (left <= right) as i64,
            Self::Greater => (left > right) as i64,
            Self::GreaterOrEqual => (left >= right) as i64,
            Self::LogicalAnd => (left != 0 && right != 0) as i64,
            Self::LogicalOr => (left != 0 || right != 0) as i64,
        })
    }
}
