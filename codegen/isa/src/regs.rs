//! Sets of registers and flags.

use crate::{Cond, Keyword, Reg8, Reg16};
use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A set of registers and flags, as contracts name them. Join sets with `|`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Regs(u32);

macro_rules! register_sets {
    ($($constant:ident $name:literal $bits:expr;)*) => {
        impl Regs {
            $(#[doc = concat!("`", $name, "`")] pub const $constant: Self = Self($bits);)*

            /// Every set with a name. Wider sets come before their parts.
            pub const NAMED: &[(&str, Self)] = &[$(($name, Self::$constant)),*];
        }
    };
}

register_sets! {
    ALL "all" (1 << Regs::PARTS) - 1;
    AF "af" 0b1111;
    A "a" 1;
    FLAGS "flags" 0b1110;
    CARRY "carry" 1 << 1;
    ZERO "zero" 1 << 2;
    OTHER_FLAGS "other_flags" 1 << 3;
    BC "bc" 3 << 4;
    B "b" 1 << 4;
    C "c" 1 << 5;
    DE "de" 3 << 6;
    D "d" 1 << 6;
    E "e" 1 << 7;
    HL "hl" 3 << 8;
    H "h" 1 << 8;
    L "l" 1 << 9;
    IX "ix" 3 << 20;
    IXH "ixh" 1 << 20;
    IXL "ixl" 1 << 21;
    IY "iy" 3 << 22;
    IYH "iyh" 1 << 22;
    IYL "iyl" 1 << 23;
    AF_ALT "af_alt" 0b1111 << 10;
    A_ALT "a_alt" 1 << 10;
    FLAGS_ALT "flags_alt" 0b1110 << 10;
    BC_ALT "bc_alt" 3 << 14;
    B_ALT "b_alt" 1 << 14;
    C_ALT "c_alt" 1 << 15;
    DE_ALT "de_alt" 3 << 16;
    D_ALT "d_alt" 1 << 16;
    E_ALT "e_alt" 1 << 17;
    HL_ALT "hl_alt" 3 << 18;
    H_ALT "h_alt" 1 << 18;
    L_ALT "l_alt" 1 << 19;
}

impl Regs {
    pub const NONE: Self = Self(0);

    /// How many separate bytes and flags a set can hold.
    pub const PARTS: usize = 24;

    pub fn from_name(name: &str) -> Option<Self> {
        let named = Self::NAMED.iter().find(|(known, _)| *known == name);
        named.map(|&(_, set)| set)
    }

    pub const fn bits(self) -> u32 {
        self.0
    }

    pub const fn from_bits(bits: u32) -> Self {
        Self(bits & Self::ALL.0)
    }

    /// The set of just the part with this index.
    pub const fn part(index: usize) -> Self {
        Self::from_bits(1 << index)
    }

    /// The index of each part; of a pair, the high byte comes first.
    pub fn parts(self) -> impl Iterator<Item = usize> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let index = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(index)
        })
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl From<Keyword> for Regs {
    /// The register, or the flag that a condition tests. `sp`, `i` and `r` are in no set.
    fn from(keyword: Keyword) -> Self {
        match keyword {
            Keyword::Cond(Cond::C | Cond::NC) => Self::CARRY,
            Keyword::Cond(Cond::Z | Cond::NZ) => Self::ZERO,
            Keyword::Cond(_) => Self::OTHER_FLAGS,
            register => Self::from_name(register.name()).unwrap_or_default(),
        }
    }
}

impl From<Reg8> for Regs {
    fn from(register: Reg8) -> Self {
        Keyword::Reg8(register).into()
    }
}

impl From<Reg16> for Regs {
    fn from(register: Reg16) -> Self {
        Keyword::Reg16(register).into()
    }
}

impl<T: Into<Regs>> BitOr<T> for Regs {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl BitOrAssign for Regs {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Regs {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Regs {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Display for Regs {
    /// The shortest list of names that covers the set.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Single shadow flags have no names of their own.
        let some_shadow_flag = !(*self & Self::FLAGS_ALT).is_empty();
        let mut rest = if some_shadow_flag { *self | Self::FLAGS_ALT } else { *self };
        let mut names = Vec::new();
        for &(name, set) in Self::NAMED {
            if rest.contains(set) {
                names.push(name);
                rest = rest - set;
            }
        }
        f.write_str(&names.join(", "))
    }
}

impl fmt::Debug for Regs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{self}}}")
    }
}
