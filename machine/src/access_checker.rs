//! Detects accesses that work on this machine but can fail on another model or emulator.

use std::{
    collections::HashSet,
    fmt,
    mem::{Discriminant, discriminant},
    ops::Range,
};

use crate::{
    BANK_SIZE, Location,
    device::{Device, PAGING_A14},
    memory::MEMORY_SIZE,
};

/// An access that a portable program never makes. `pc` is the address of the instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Violation {
    /// Ran an instruction in the ROM.
    RanRom { pc: u16 },
    /// Read the ROM at `address`.
    ReadRom { pc: u16, address: u16 },
    /// Wrote to the ROM at `address`.
    WroteRom { pc: u16, address: u16 },
    /// Wrote to a `location` given to [`AccessChecker::protect`].
    WroteProtected { pc: u16, location: Location },
    /// Read or ran a `location` given to [`AccessChecker::declare_unset`], before writing it.
    ReadUnset { pc: u16, location: Location },
    /// Read a `port` with A15 and A1 low, which corrupts a 128's paging.
    ReadPagingPort { pc: u16, port: u16 },
    /// Paged through a `port` with A14 low, which the +3 does not take for 0x7FFD.
    PagedWithA14Low { pc: u16, port: u16 },
    /// Used a `port` other than the ULA's, 0x7FFD, the AY's and Kempston's.
    UnknownPort { pc: u16, port: u16 },
    /// Left `i` pointing into memory that this model contends, which makes snow.
    ContendedI { pc: u16, i: u8 },
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (pc, description) = match *self {
            Self::RanRom { pc } => (pc, "ran the ROM".to_owned()),
            Self::ReadRom { pc, address } => (pc, format!("read the ROM at {address:#06X}")),
            Self::WroteRom { pc, address } => (pc, format!("wrote to the ROM at {address:#06X}")),
            Self::WroteProtected { pc, location } => {
                (pc, format!("wrote to protected {location:?}"))
            }
            Self::ReadUnset { pc, location } => (pc, format!("read unset {location:?}")),
            Self::ReadPagingPort { pc, port } => (pc, format!("read paging port {port:#06X}")),
            Self::PagedWithA14Low { pc, port } => (pc, format!("paged through port {port:#06X}")),
            Self::UnknownPort { pc, port } => (pc, format!("used unknown port {port:#06X}")),
            Self::ContendedI { pc, i } => (pc, format!("left I at contended page {i:#04X}")),
        };
        write!(f, "{pc:#06X} {description}")
    }
}

/// The same as `Display`, so that a failed assertion shows addresses in hex.
impl fmt::Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The rules that accesses are checked against. Pass it to
/// [`Machine::set_access_checker`](crate::Machine::set_access_checker).
///
/// Ranges are offsets within a bank. The methods panic if a range exceeds the bank.
#[derive(Clone)]
pub struct AccessChecker {
    protected: Vec<bool>,
    unset: Vec<bool>,
    pc: u16,
    i_was_contended: bool,
    violations: Vec<Violation>,
    /// The kind and address of each reported violation, so that a loop reports it once.
    reported: HashSet<(Discriminant<Violation>, u16)>,
}

impl Default for AccessChecker {
    fn default() -> Self {
        Self::new()
    }
}

impl AccessChecker {
    /// Checks the ROM, the ports and the I register. No memory is protected or unset.
    pub fn new() -> Self {
        Self {
            protected: vec![false; MEMORY_SIZE],
            unset: vec![false; MEMORY_SIZE],
            pc: 0,
            i_was_contended: false,
            violations: Vec::new(),
            reported: HashSet::new(),
        }
    }

    /// Makes a write to `offsets` a violation. The write still takes effect.
    pub fn protect(&mut self, bank: u8, offsets: Range<u16>) {
        get_range_mut(&mut self.protected, bank, offsets).fill(true);
    }

    /// Exempts part of a protected range, such as a self-modified operand.
    pub fn unprotect(&mut self, bank: u8, offsets: Range<u16>) {
        get_range_mut(&mut self.protected, bank, offsets).fill(false);
    }

    /// Makes a read of each byte of `offsets` a violation until that byte is written or poked.
    pub fn declare_unset(&mut self, bank: u8, offsets: Range<u16>) {
        get_range_mut(&mut self.unset, bank, offsets).fill(true);
    }

    pub(crate) fn violations(&self) -> &[Violation] {
        &self.violations
    }

    pub(crate) fn on_step_begin(&mut self, pc: u16) {
        self.pc = pc;
    }

    #[inline(never)]
    pub(crate) fn on_read(&mut self, address: u16, location: Location) {
        let pc = self.pc;
        if usize::from(pc) < BANK_SIZE {
            self.report_violation(Violation::RanRom { pc });
        } else if location.is_rom() {
            self.report_violation(Violation::ReadRom { pc, address });
        } else if self.unset[location.index()] {
            self.report_violation(Violation::ReadUnset { pc, location });
        }
    }

    #[inline(never)]
    pub(crate) fn on_write(&mut self, address: u16, location: Location) {
        let pc = self.pc;
        self.unset[location.index()] = false;
        if location.is_rom() {
            self.report_violation(Violation::WroteRom { pc, address });
        } else if self.protected[location.index()] {
            self.report_violation(Violation::WroteProtected { pc, location });
        }
    }

    pub(crate) fn on_poke(&mut self, start: Location, length: usize) {
        self.unset[start.index()..][..length].fill(false);
    }

    pub(crate) fn on_port_read(&mut self, port: u16) {
        let pc = self.pc;
        if Device::Paging.decodes(port) {
            self.report_violation(Violation::ReadPagingPort { pc, port });
        } else if !matches!(port.to_be_bytes(), [_, 0xFE | 0x1F] | [0xFF, 0xFD]) {
            self.report_violation(Violation::UnknownPort { pc, port });
        }
    }

    pub(crate) fn on_port_write(&mut self, port: u16) {
        let pc = self.pc;
        if Device::Paging.decodes(port) && port & PAGING_A14 == 0 {
            self.report_violation(Violation::PagedWithA14Low { pc, port });
        } else if !matches!(port.to_be_bytes(), [_, 0xFE] | [0x7F | 0xBF | 0xFF, 0xFD]) {
            self.report_violation(Violation::UnknownPort { pc, port });
        }
    }

    pub(crate) fn on_refresh(&mut self, ir: u16, contended: bool) {
        if contended && !self.i_was_contended {
            let (pc, [i, _]) = (self.pc, ir.to_be_bytes());
            self.report_violation(Violation::ContendedI { pc, i });
        }
        self.i_was_contended = contended;
    }

    #[cold]
    fn report_violation(&mut self, violation: Violation) {
        if self.reported.insert((discriminant(&violation), self.pc)) {
            self.violations.push(violation);
        }
    }
}

fn get_range_mut(flags: &mut [bool], bank: u8, offsets: Range<u16>) -> &mut [bool] {
    let bank = &mut flags[usize::from(bank) * BANK_SIZE..][..BANK_SIZE];
    &mut bank[offsets.start.into()..offsets.end.into()]
}
