//! The abstract state of the hardware: the paged bank, the interrupt enable and the stack's bank.

use super::value::{BANK_BITS, Part, Value};
use crate::Banks;
use crate::ir::banks::PAGED_SLOT;

/// What is known of the bank at 0xC000.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct BankState {
    /// The paged bank is one of these.
    pub banks: Banks,
    /// It is the bank that was paged at routine entry.
    pub is_entry_bank: bool,
    /// It is the bank that the entry value of this register selects.
    pub selector: Option<Part>,
    /// Code that is not analysed has run since the bank was last known, so `#[pages]` overrides it.
    pub is_assumed: bool,
}

impl BankState {
    pub const fn from_banks(banks: Banks) -> Self {
        Self { banks, is_entry_bank: false, selector: None, is_assumed: false }
    }

    pub const fn at_entry(banks: Banks) -> Self {
        Self { is_entry_bank: true, ..Self::from_banks(banks) }
    }

    /// The state after `value` is written to the paging port.
    pub fn from_written_value(value: Value) -> Self {
        let is_possible = |bank: &u8| (bank ^ value.known_bits) & value.known_mask & BANK_BITS == 0;
        let banks = (0..8).filter(is_possible).collect();
        Self { selector: value.get_bank_selector(), ..Self::from_banks(banks) }
    }

    /// Whether `other` implies this state.
    pub fn covers(self, other: Self) -> bool {
        self.banks.contains(other.banks) && (other.is_entry_bank || !self.is_entry_bank)
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            banks: self.banks.or(other.banks),
            is_entry_bank: self.is_entry_bank && other.is_entry_bank,
            selector: self.selector.filter(|_| self.selector == other.selector),
            is_assumed: self.is_assumed || other.is_assumed,
        }
    }
}

/// The reasons why interrupts may be enabled. With neither, they are disabled.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct InterruptState {
    /// On some path they are as they were at routine entry.
    pub is_inherited: bool,
    /// On some path `ei` has enabled them.
    pub is_enabled: bool,
}

impl InterruptState {
    pub const INHERITED: Self = Self { is_inherited: true, is_enabled: false };

    /// The state after a call whose callee returns with `exit`.
    pub fn apply_call(self, exit: Self) -> Self {
        Self {
            is_inherited: exit.is_inherited && self.is_inherited,
            is_enabled: exit.is_enabled || exit.is_inherited && self.is_enabled,
        }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            is_inherited: self.is_inherited || other.is_inherited,
            is_enabled: self.is_enabled || other.is_enabled,
        }
    }
}

/// The paged banks that the stack may be in. With no field set, paging does not affect it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct StackLocation {
    pub banks: Banks,
    /// It may be the caller's stack.
    pub is_inherited: bool,
    /// It may be in the bank that was paged at routine entry.
    pub is_in_entry_bank: bool,
    /// SP may be a number above 0xC000: the stack is in the bank that is paged at its first use.
    pub is_unbound: bool,
}

impl StackLocation {
    pub const UNPAGED: Self = Self {
        banks: Banks::NONE,
        is_inherited: false,
        is_in_entry_bank: false,
        is_unbound: false,
    };
    pub const INHERITED: Self = Self { is_inherited: true, ..Self::UNPAGED };

    /// The location of a stack whose top is `sp`, in a section that needs `section_banks` paged.
    pub fn new(sp: Option<u16>, section_banks: Option<Banks>) -> Self {
        match (section_banks, sp) {
            (Some(banks), _) if banks.count() == 1 => Self { banks, ..Self::UNPAGED },
            (None, Some(sp)) if usize::from(sp.wrapping_sub(1)) >= PAGED_SLOT => {
                Self { is_unbound: true, ..Self::UNPAGED }
            }
            _ => Self::UNPAGED,
        }
    }

    fn join(self, other: Self) -> Self {
        Self {
            banks: self.banks.or(other.banks),
            is_inherited: self.is_inherited || other.is_inherited,
            is_in_entry_bank: self.is_in_entry_bank || other.is_in_entry_bank,
            is_unbound: self.is_unbound || other.is_unbound,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Environment {
    pub bank: BankState,
    pub interrupts: InterruptState,
    pub stack: StackLocation,
}

impl Environment {
    /// Fixes an unbound stack in the bank that is paged now.
    pub fn bind_stack(&mut self) {
        if std::mem::take(&mut self.stack.is_unbound) {
            if self.bank.is_entry_bank {
                self.stack.is_in_entry_bank = true;
            } else if self.bank.banks.count() == 1 {
                self.stack.banks = self.stack.banks.or(self.bank.banks);
            }
        }
    }

    /// Joins `other` into `self`, and returns whether that changed.
    pub fn merge(&mut self, other: Self) -> bool {
        let joined = Self {
            bank: self.bank.join(other.bank),
            interrupts: self.interrupts.join(other.interrupts),
            stack: self.stack.join(other.stack),
        };
        std::mem::replace(self, joined) != joined
    }
}
