//! What a contract declares, as a summary.

use super::Checker;
use super::environment::BankState;
use super::graph::{Graph, NodeId};
use super::registers::{Registers, decode_condition, get_bit_mask, iterate_parts};
use super::semantics::{Control, Semantics};
use super::summary::{Exit, Key, Mode, Summary};
use super::time::{Time, UnboundedCause};
use super::value::{Origin, Value};
use crate::ir::section::Contract;
use crate::{Banks, Paging};
use xeo3_codegen_isa::{Mnemonic, Regs};

impl Contract {
    /// The registers that are results on every return.
    pub(super) fn get_results(&self) -> Regs {
        let flag =
            self.gives_if.map(|(condition, _)| Regs::part(decode_condition(condition).0.into()));
        self.gives | flag.unwrap_or_default()
    }

    fn get_conditional_results(&self) -> Regs {
        self.gives_if.map_or(Regs::NONE, |(_, registers)| registers - self.get_results())
    }

    /// The registers that the routine may leave changed.
    pub(super) fn get_writable(&self) -> Regs {
        let results = self.gives | self.get_conditional_results();
        match self.interrupt {
            true => Regs::NONE,
            false => (self.clobbers.unwrap_or_default() | Regs::FLAGS | results) - self.preserves,
        }
    }

    /// Whether it says what happens to registers. A routine that is only jumped to need not.
    pub(super) fn covers_registers(&self) -> bool {
        self.clobbers.is_some()
            || self.gives_if.is_some()
            || !(self.gives | self.preserves).is_empty()
    }
}

/// `af` and `flags` are shorthand for the flags that the code really uses or sets.
pub(super) fn remove_shorthand_flags(registers: Regs) -> Regs {
    let shorthand = [Regs::FLAGS, Regs::FLAGS_ALT].into_iter().filter(|&it| registers.contains(it));
    shorthand.fold(registers, |rest, flags| rest - flags)
}

impl Checker<'_> {
    /// The registers that every caller of `key` must define. A label's inputs are inferred.
    pub fn get_declared_inputs(&self, key: Key) -> Regs {
        let declared =
            remove_shorthand_flags(self.graph.get_contract(self.graph[key.entry].unit).takes);
        match (self.graph.is_unit_start(key.entry), key.arguments) {
            (true, Some(arguments)) => declared - arguments.partial,
            (true, None) => declared,
            (false, Some(arguments)) => arguments.defined,
            (false, None) => Regs::NONE,
        }
    }

    pub fn get_entry_banks(&self, key: Key) -> Banks {
        match key.mode {
            Mode::Subroutine { banks, .. } => banks,
            Mode::ProgramEntry => self.initial_bank.into(),
            _ => self.graph.get_entry_banks(self.graph[key.entry].unit),
        }
    }

    /// The summary that a contract alone gives, with the time `time`.
    pub fn summarize_contract(&self, key: Key, time: Time) -> Summary {
        let unit = self.graph[key.entry].unit;
        let contract = self.graph.get_contract(unit);
        let mut exit = Exit::from_clobbers(key.entry, Regs::NONE, time);
        iterate_parts(contract.get_results())
            .for_each(|it| exit.registers[it] = Value::from_writer(key.entry));
        exit.bank =
            get_declared_bank(self.graph, unit, self.get_entry_banks(key)).unwrap_or(exit.bank);
        exit.return_offset.take_if(|_| contract.inline_data);
        apply_register_contract(&mut exit, contract, key.entry, true);
        Summary {
            inputs: remove_shorthand_flags(contract.takes),
            branch: Some(key.entry),
            exit: (!contract.never_returns).then_some(exit),
            ..Summary::NEVER_RETURNS
        }
    }

    /// The summary of a generated, trusted or ROM routine.
    pub fn summarize_trusted_section(&mut self, node: NodeId) -> Summary {
        let unit = self.graph[node].unit;
        let contract = self.graph.get_contract(unit);
        let unbounded = Time::unbounded(node, UnboundedCause::TrustedCode);
        let time = contract.max_t.map_or(unbounded, |max| Time::between(0, max));
        let mut summary = self.summarize_contract(Key::from_routine(node), time);
        summary.branch.take_if(|_| contract.branchless);
        if let Some(exit) = &mut summary.exit {
            if contract.leaves_paged.is_none() && !contract.interrupt {
                exit.bank = BankState { is_assumed: true, ..self.scan_trusted_paging(unit) };
            }
            exit.interrupts.is_enabled = self.graph.contains_mnemonic(unit, Mnemonic::Ei);
        }
        summary
    }

    /// The bank that the last `#[pages]` or call of a paging routine leaves, in source order.
    fn scan_trusted_paging(&mut self, unit: usize) -> BankState {
        let graph = self.graph;
        let at_entry = BankState::at_entry(graph.get_entry_banks(unit));
        let mut bank = at_entry;
        for instruction in graph.iterate_instructions(unit) {
            if let Some(paging) = &instruction.annotations().pages {
                bank = graph.resolve_paging(unit, paging, at_entry, bank);
            } else if matches!(
                Semantics::from_form(instruction.form).control,
                Control::Call | Control::Jump
            ) && let Some(callee) =
                graph.find_node_by_address(unit, instruction.destination())
                && graph[callee].unit != unit
                && graph.is_unit_start(callee)
                && self.is_standalone[graph[callee].unit]
                && let Some(exit) = &self.get_summary(Key::from_routine(callee)).exit
                && !exit.bank.is_entry_bank
            {
                bank = BankState::from_banks(exit.bank.banks);
            }
        }
        bank
    }
}

/// The bank with which the contract of `unit` says that it returns.
pub(super) fn get_declared_bank(
    graph: &Graph,
    unit: usize,
    entry_banks: Banks,
) -> Option<BankState> {
    let (contract, at_entry) = (graph.get_contract(unit), BankState::at_entry(entry_banks));
    let paging =
        contract.leaves_paged.as_ref().or(contract.interrupt.then_some(&Paging::Restored))?;
    let mut bank = graph.resolve_paging(unit, paging, at_entry, at_entry);
    bank.is_entry_bank |= bank.banks == entry_banks && entry_banks.count() == 1;
    Some(bank)
}

/// Replaces what `exit` knows of registers other than results by what `contract` says.
/// An entry other than the routine's start keeps what it does not change, and has no `gives_if`.
pub(super) fn apply_register_contract(
    exit: &mut Exit,
    contract: &Contract,
    entry: NodeId,
    is_start: bool,
) {
    let (actual, mut results) = (exit.registers, contract.get_results());
    if is_start {
        exit.changed = contract.get_writable();
    } else {
        exit.changed = exit.changed & contract.get_writable();
        results |= contract.get_conditional_results();
    }
    exit.registers = Registers::at_entry(Regs::NONE);
    for part in iterate_parts(exit.changed) {
        let is_in = |set: Regs| set.contains(Regs::part(part.into()));
        exit.registers[part] = match is_in(results) {
            true => actual[part].without_guard(),
            false => Value::from_clobber(
                entry,
                get_bit_mask(part),
                is_in(contract.get_conditional_results()),
            ),
        };
    }
    if let Some((condition, _)) = contract.gives_if.filter(|_| is_start) {
        exit.registers[decode_condition(condition).0] =
            Value::from_writer(entry).with_origin(Origin::Guard(condition));
    }
}
