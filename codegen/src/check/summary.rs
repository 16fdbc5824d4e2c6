//! What a caller needs to know about a routine.

use super::environment::{BankState, InterruptState};
use super::graph::NodeId;
use super::registers::{Registers, get_bit_mask, iterate_parts};
use super::time::{Time, UnboundedCause};
use super::value::{Value, Word};
use crate::Banks;
use xeo3_codegen_isa::Regs;

/// Identifies one analysis.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub entry: NodeId,
    pub mode: Mode,
    pub arguments: Option<Arguments>,
}

/// What one call site defines. An analysis for it finds which undefined bits the callee really
/// uses, where the general summary would refuse the call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Arguments {
    pub defined: Regs,
    /// The bytes of which at most `undefined_bits` are undefined, as after `rra` with any carry.
    pub partial: Regs,
    pub undefined_bits: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mode {
    /// A routine that is called, up to its return.
    Routine,
    /// The same for the program's entry, with the bank and the stack that the snapshot sets.
    ProgramEntry,
    /// A label that its own routine calls with one of `banks` paged. It has no contract.
    Subroutine { banks: Banks, has_inline_data: bool },
    /// A routine that is only jumped to, up to a return or an indirect jump out of it.
    /// Its stack is checked in the analyses of the routines that jump to it.
    Fragment,
}

impl Key {
    pub fn new(entry: NodeId, mode: Mode) -> Self {
        Self { entry, mode, arguments: None }
    }

    pub fn from_routine(entry: NodeId) -> Self {
        Self::new(entry, Mode::Routine)
    }
}

/// A write to a port whose address comes from the caller. It is assumed not to be the paging
/// port, and each call site verifies that.
#[derive(Clone, Copy)]
pub(super) struct PortWrite {
    pub node: NodeId,
    pub port: Word,
}

#[derive(Clone)]
pub(super) struct Summary {
    pub inputs: Regs,
    /// An instruction that can go more than one way.
    pub branch: Option<NodeId>,
    pub port_writes: Vec<PortWrite>,
    /// It accesses paged memory, so it fails if one of `port_writes` changes the bank.
    pub depends_on_bank: bool,
    /// `None` if it never returns to its caller.
    pub exit: Option<Exit>,
    /// The return to its caller's caller, if it has one.
    pub unwind: Option<Exit>,
}

/// The state on return, in terms of the state at entry.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub registers: Registers,
    /// The parts of `registers` that may differ from their entry values.
    pub changed: Regs,
    pub bank: BankState,
    pub interrupts: InterruptState,
    pub time: Time,
    /// How many bytes past the call it returns, if that is known.
    pub return_offset: Option<u16>,
}

impl Summary {
    /// The summary of code that has no effect that a caller can observe.
    pub const NEVER_RETURNS: Self = Self {
        inputs: Regs::NONE,
        branch: None,
        port_writes: Vec::new(),
        depends_on_bank: false,
        exit: None,
        unwind: None,
    };

    /// What must be assumed of the bare address that `node` goes to.
    pub fn from_external_code(node: NodeId) -> Self {
        let time = Time::unbounded(node, UnboundedCause::ExternalCode);
        let mut exit = Exit::from_clobbers(node, Regs::ALL, time);
        (exit.bank.is_assumed, exit.return_offset) = (true, None);
        Self { branch: Some(node), exit: Some(exit), ..Self::NEVER_RETURNS }
    }

    /// Adds `write` unless a write to the same port is there, and returns whether it did.
    pub fn add_port_write(&mut self, write: PortWrite) -> bool {
        let is_new = self.port_writes.iter().all(|known| known.port != write.port);
        self.port_writes.extend(is_new.then_some(write));
        is_new
    }

    /// Joins all of `other` but its times into `self`, and returns whether that changed.
    pub fn merge(&mut self, other: &Self) -> bool {
        let mut has_changed = !self.inputs.contains(other.inputs);
        self.inputs |= other.inputs;
        for &write in &other.port_writes {
            has_changed |= self.add_port_write(write);
        }
        for (exit, other) in [(&mut self.exit, other.exit), (&mut self.unwind, other.unwind)] {
            has_changed |= other.is_some_and(|other| merge_exit(exit, &other));
        }
        has_changed
    }
}

impl Exit {
    /// A normal return that leaves `clobbered` undefined, and all else as it was.
    pub fn from_clobbers(writer: NodeId, clobbered: Regs, time: Time) -> Self {
        let mut registers = Registers::at_entry(Regs::NONE);
        for part in iterate_parts(clobbered) {
            registers[part] = Value::from_clobber(writer, get_bit_mask(part), false);
        }
        Self {
            registers,
            changed: clobbered,
            bank: BankState::at_entry(Banks::ANY),
            interrupts: InterruptState::INHERITED,
            time,
            return_offset: Some(0),
        }
    }
}

/// Joins `other` into `exit`, and returns whether anything but the time changed.
pub(super) fn merge_exit(exit: &mut Option<Exit>, other: &Exit) -> bool {
    let Some(exit) = exit else {
        *exit = Some(*other);
        return true;
    };
    let get_scalars = |it: &Exit| (it.changed, it.bank, it.interrupts, it.return_offset);
    let before = get_scalars(exit);
    exit.changed |= other.changed;
    exit.bank = exit.bank.join(other.bank);
    exit.interrupts = exit.interrupts.join(other.interrupts);
    exit.time = exit.time.join(other.time);
    exit.return_offset.take_if(|offset| Some(*offset) != other.return_offset);
    exit.registers.merge(&other.registers, false) | (get_scalars(exit) != before)
}
