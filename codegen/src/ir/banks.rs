//! The 128K's eight banks, and the address at which each is mapped.

use crate::{Expr, Integer};
use std::fmt;

/// The length of a bank in bytes.
pub const BANK_SIZE: usize = 0x4000;

/// The address of the paged bank.
pub(crate) const PAGED_SLOT: usize = 0xC000;

/// The address at which a bank's sections are normally used.
pub(crate) fn get_home_slot(bank: u8) -> usize {
    match bank {
        5 => 0x4000,
        2 => 0x8000,
        _ => PAGED_SLOT,
    }
}

/// The error message for an alignment that is not supported.
pub(crate) fn format_alignment_error(boundary: i64) -> String {
    format!("cannot align to {boundary}; it must be a power of two up to {BANK_SIZE}")
}

/// A set of banks. A number or an array of numbers converts to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Banks(u16);

impl Banks {
    pub const NONE: Self = Self(0);
    pub const ANY: Self = Self(0xFF);
    /// Banks 2 and 5, which are always mapped.
    pub const FIXED: Self = Self(1 << 2 | 1 << 5);
    /// Banks 0 and 2, which no model contends.
    pub const UNCONTENDED: Self = Self(1 << 0 | 1 << 2);
    /// Marks an invalid bank number, for the linker to report.
    const INVALID: Self = Self(0x100);

    /// The banks of both sets.
    #[must_use]
    pub fn or(self, other: impl Into<Self>) -> Self {
        Self(self.0 | other.into().0)
    }

    pub fn contains(self, other: impl Into<Self>) -> bool {
        self.or(other) == self
    }

    /// The bank numbers, in ascending order.
    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..8).filter(move |bank| self.0 >> bank & 1 == 1)
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub(crate) fn is_valid(self) -> bool {
        self != Self::NONE && Self::ANY.contains(self)
    }
}

impl<T: Integer> From<T> for Banks {
    fn from(bank: T) -> Self {
        match bank.to_i64() {
            bank @ 0..8 => Self(1 << bank),
            _ => Self::INVALID,
        }
    }
}

impl<T: Integer> FromIterator<T> for Banks {
    fn from_iter<I: IntoIterator<Item = T>>(banks: I) -> Self {
        banks.into_iter().fold(Self::NONE, Self::or)
    }
}

impl<T: Integer> From<&[T]> for Banks {
    fn from(banks: &[T]) -> Self {
        banks.iter().copied().collect()
    }
}

impl<T: Integer, const N: usize> From<[T; N]> for Banks {
    fn from(banks: [T; N]) -> Self {
        banks.into_iter().collect()
    }
}

impl fmt::Display for Banks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers: Vec<String> = self.iter().map(|bank| bank.to_string()).collect();
        match &numbers[..] {
            _ if *self == Self::ANY => f.write_str("any bank"),
            [] => f.write_str("no bank"),
            [only] => write!(f, "bank {only}"),
            [others @ .., last] => write!(f, "bank {} or {last}", others.join(", ")),
        }
    }
}

/// A statement about the bank at 0xC000. A bank or a set of banks converts to one.
#[derive(Clone, Debug)]
pub enum Paging {
    /// It is one of these; [`Banks::ANY`] if nothing is known.
    OneOf(Banks),
    /// It is the one in which the linker puts this section.
    BankOf(Expr),
    /// It is the one that was there when the routine began.
    Restored,
    /// It is the one that was there before the instruction.
    Unchanged,
}

impl Paging {
    pub fn bank_of(section: impl Into<Expr>) -> Self {
        Self::BankOf(section.into())
    }

    pub(crate) fn section(&self) -> Option<&Expr> {
        match self {
            Self::BankOf(section) => Some(section),
            _ => None,
        }
    }
}

impl<T: Into<Banks>> From<T> for Paging {
    fn from(banks: T) -> Self {
        Self::OneOf(banks.into())
    }
}
