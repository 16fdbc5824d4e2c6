//! The keywords that can be operands: registers and conditions.

use crate::named::named_enum;

named_enum! {
    /// An 8-bit register.
    Reg8 {
        A "a" B "b" C "c" D "d" E "e" H "h" L "l"
        IXH "ixh" IXL "ixl" IYH "iyh" IYL "iyl" I "i" R "r"
    }
}

named_enum! {
    /// A 16-bit register.
    Reg16 { AF "af" BC "bc" DE "de" HL "hl" SP "sp" IX "ix" IY "iy" }
}

named_enum! {
    /// A condition of a jump, call or return.
    Cond { NZ "nz" Z "z" NC "nc" C "c" PO "po" PE "pe" P "p" M "m" }
}

impl Reg16 {
    /// The high byte of the pair.
    ///
    /// # Panics
    /// For `af` and `sp`, which are not made of two operands.
    #[track_caller]
    pub const fn high(self) -> Reg8 {
        self.split_halves().0
    }

    /// The low byte of the pair.
    ///
    /// # Panics
    /// For `af` and `sp`, which are not made of two operands.
    #[track_caller]
    pub const fn low(self) -> Reg8 {
        self.split_halves().1
    }

    #[track_caller]
    const fn split_halves(self) -> (Reg8, Reg8) {
        match self {
            Self::BC => (Reg8::B, Reg8::C),
            Self::DE => (Reg8::D, Reg8::E),
            Self::HL => (Reg8::H, Reg8::L),
            Self::IX => (Reg8::IXH, Reg8::IXL),
            Self::IY => (Reg8::IYH, Reg8::IYL),
            Self::AF | Self::SP => panic!("af and sp have no halves"),
        }
    }
}

impl std::ops::Not for Cond {
    type Output = Self;

    fn not(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }
}

/// A register or a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Keyword {
    Reg8(Reg8),
    Reg16(Reg16),
    Cond(Cond),
}

impl Keyword {
    /// Parses `name`. `c` is the carry condition only if `expect_condition` is set.
    pub fn from_name(name: &str, expect_condition: bool) -> Option<Self> {
        if expect_condition && let Some(condition) = Cond::from_name(name) {
            return Some(Self::Cond(condition));
        }
        let byte = Reg8::from_name(name).map(Self::Reg8);
        byte.or_else(|| Reg16::from_name(name).map(Self::Reg16))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Reg8(register) => register.name(),
            Self::Reg16(register) => register.name(),
            Self::Cond(condition) => condition.name(),
        }
    }
}
