//! The transfer functions of port instructions, and the checks of the paged bank.

use super::context::FactKind;
use super::environment::{BankState, Environment};
use super::interpreter::{Event, Interpreter};
use super::registers::{A, B, C, ZERO, iterate_parts};
use super::semantics::{Control, Operand, Semantics};
use super::summary::{PortWrite, Summary};
use super::targets::Destination;
use super::value::{Origin, Value, Word};
use crate::{Banks, Paging};
use xeo3_codegen_isa::{Field, Regs};

/// The paging latch responds when A15 and A1 are both low.
const A15: u8 = 0x80;
const A1: u8 = 0x02;

/// The ports whose devices ignore the high address byte, and are never the paging port.
const KEMPSTON_INPUT_PORT: u8 = 0x1F;
const ULA_OUTPUT_PORT: u8 = 0xFE;

#[derive(Clone, Copy, PartialEq)]
enum PortClass {
    Paging,
    NotPaging,
    /// The caller supplies an address line that decides it.
    FromCaller,
    Unknown,
}

fn classify_port(Word { high, low }: Word) -> PortClass {
    let is_from_caller =
        |byte: Value, line: u8| byte.get_bit(line).is_none() && byte.get_entry_part().is_some();
    match (high.get_bit(A15), low.get_bit(A1)) {
        (Some(true), _) | (_, Some(true)) => PortClass::NotPaging,
        (Some(false), Some(false)) => PortClass::Paging,
        _ if is_from_caller(high, A15) || is_from_caller(low, A1) => PortClass::FromCaller,
        _ => PortClass::Unknown,
    }
}

impl Interpreter<'_, '_> {
    /// Executes an input, or an output of `source`.
    pub fn execute_port_access(&mut self, semantics: &Semantics, source: Option<Operand>) {
        let form = semantics.form;
        let has_immediate_port = form.fields != [None; 2];
        let (high_part, low) = match has_immediate_port {
            true => (A, self.fetch(Operand::Immediate)),
            false => (B, self.state.registers[C]),
        };
        let mut high = self.state.registers[high_part];
        let short_port = if source.is_some() { ULA_OUTPUT_PORT } else { KEMPSTON_INPUT_PORT };
        let ignores_high_byte = low.get_constant() == Some(short_port)
            && source != Some(Operand::Register(high_part))
            && !semantics.is_repeating();
        self.read(if ignores_high_byte {
            form.reads - Regs::part(high_part.into())
        } else {
            form.reads
        });
        let data = source.map(|source| self.fetch(source));
        self.write_unknown_results(semantics);

        // Block instructions count in B, and those that output decrement it first.
        if form.operands.is_empty() {
            let count =
                (if ignores_high_byte { high } else { high.into_defined() }).add(u8::MAX, self.id);
            if semantics.is_repeating() {
                high = Value::UNKNOWN;
            } else {
                self.state.registers[B] = count;
                self.write_result_flags(count, Origin::Unknown);
                self.state.registers[ZERO].set_origin(count.compare_with(Some(0)));
                high = if data.is_some() { count } else { high };
            }
        }

        let port = Word { high, low };
        match data {
            Some(data) => self.write_port(port, data),
            // The 128K's latch also takes a read for a write.
            None if classify_port(port) == PortClass::Paging => {
                self.write_paging_port(Value::UNKNOWN)
            }
            None => {}
        }
    }

    fn get_paging_annotation(&self) -> Option<&Paging> {
        self.get_node().get_annotations().pages.as_ref()
    }

    fn write_port(&mut self, port: Word, data: Value) {
        match (classify_port(port), self.get_paging_annotation()) {
            (PortClass::Paging, _) => self.write_paging_port(data),
            (_, Some(Paging::Unchanged)) | (PortClass::NotPaging, None) => {}
            (PortClass::NotPaging, Some(paging)) => {
                let bank = self.state.environment.bank;
                let declared =
                    self.graph.resolve_paging(self.get_node().unit, paging, self.entry_bank, bank);
                if !declared.covers(bank) {
                    self.report(
                        "`#[pages(...)]` is false: this port is not the paging port, 0x7FFD",
                    );
                }
            }
            (_, Some(_)) => self.write_paging_port(data),
            (PortClass::FromCaller, None) => {
                self.defer_port_write(PortWrite { node: self.id, port })
            }
            (PortClass::Unknown, None) => {
                let bank = &mut self.state.environment.bank;
                *bank = bank.join(BankState::from_written_value(data));
            }
        }
    }

    fn defer_port_write(&mut self, PortWrite { node, port }: PortWrite) {
        // Keeping only what `classify_port` needs lets equal writes be merged.
        let reduce = |byte: Value, line: u8| {
            let value = byte.get_entry_part().map_or(Value::UNKNOWN, Value::from_symbol);
            value.with_known_bits(byte.known_mask & line, byte.known_bits)
        };
        let port = Word { high: reduce(port.high, A15), low: reduce(port.low, A1) };
        self.events.push(Event::PortWrite(PortWrite { node, port }));
    }

    fn write_paging_port(&mut self, data: Value) {
        self.state.environment.bank = BankState::from_written_value(data);
        self.written_banks = (0..8).filter(|bank| data.bank_witnesses >> bank & 1 == 1).collect();
    }

    /// Checks the ports that a callee takes from this call, and returns whether one may be the paging port.
    pub fn resolve_port_writes(&mut self, callee: &Summary) -> bool {
        let mut may_page = false;
        for &PortWrite { node, port } in &callee.port_writes {
            let [high, low] =
                [port.high, port.low].map(|it| self.state.registers.substitute(it, self.id));
            let port = Word { high, low };
            match (classify_port(port), self.get_paging_annotation()) {
                (PortClass::NotPaging, _) | (_, Some(Paging::Unchanged)) => {}
                (PortClass::FromCaller, None) => self.defer_port_write(PortWrite { node, port }),
                _ if callee.depends_on_bank => self.report(format!(
                    "with these arguments {} may write the paging port while paged memory is in use; mark it `#[pages(...)]`",
                    self.graph.format_node_and_source(node)
                )),
                _ => may_page = true,
            }
        }
        may_page
    }

    /// Applies the bank with which a callee returns. The registers are still those at the call.
    pub fn apply_callee_bank(&mut self, exit: BankState) {
        let bank = &mut self.state.environment.bank;
        if exit.is_entry_bank {
            bank.is_assumed |= exit.is_assumed;
        } else if let Some(part) = exit.selector {
            self.write_paging_port(self.state.registers[part]);
            let bank = &mut self.state.environment.bank;
            match bank.banks.and(exit.banks) {
                Banks::NONE => {
                    let message = format!(
                        "this call selects {}, but the callee declares {}",
                        bank.banks, exit.banks
                    );
                    bank.banks = exit.banks;
                    self.report(message);
                }
                banks => bank.banks = banks,
            }
            self.state.environment.bank.is_assumed = exit.is_assumed;
        } else {
            *bank = exit;
        }
    }

    /// Applies the instruction's `#[pages]`, and checks the effect of any change since `before`.
    pub fn finish_instruction(&mut self, before: Environment) {
        let node = self.get_node();
        if let Some(paging) = &node.get_annotations().pages {
            self.apply_paging_annotation(paging, before.bank);
        }
        self.written_banks = Banks::NONE;
        if self.state.environment == before {
            return;
        }
        self.normalize_bank();
        let bank = &mut self.state.environment.bank;
        let mapping_banks = self.graph.get_mapping_banks(node.unit);
        let continues_here = matches!(node.get_control(), Control::Sequential | Control::Call);
        if continues_here && !mapping_banks.contains(bank.banks) {
            let paged = std::mem::replace(bank, before.bank).banks;
            let name = self.graph.program.units[node.unit].name();
            let hint = match paged {
                Banks::ANY => "; if it does not change the bank, mark it `#[pages(unchanged)]`",
                _ => "",
            };
            self.report(format!(
                "this may page out `{name}` while it runs: it leaves {paged} paged in{hint}"
            ));
        }
        self.record_fact(FactKind::StateChange);
    }

    /// Recognises the entry bank when it is paged in again by number.
    pub fn normalize_bank(&mut self) {
        let bank = &mut self.state.environment.bank;
        bank.is_entry_bank |= bank.banks == self.entry_bank.banks && bank.banks.count() == 1;
    }

    fn apply_paging_annotation(&mut self, paging: &Paging, before: BankState) {
        let node = self.get_node();
        let declared = self.graph.resolve_paging(node.unit, paging, self.entry_bank, before);
        let actual = self.state.environment.bank;
        let declares_unknown = matches!(paging, Paging::OneOf(Banks::ANY));
        // On a jump out of the routine it may describe what the destination goes on to do.
        let leaves_routine = match (node.get_control(), &node.destination) {
            (Control::Sequential | Control::Call, _) | (Control::Return, Destination::Dynamic) => {
                false
            }
            (_, &Destination::Direct(target)) => self.graph[target].unit != node.unit,
            _ => true,
        };
        let is_unverifiable =
            actual.is_assumed || leaves_routine || declares_unknown && actual == before;
        if is_unverifiable {
            self.state.environment.bank = declared;
            return;
        }
        let banks = declared.banks.and(actual.banks);
        if banks == Banks::NONE || !declared.banks.contains(self.written_banks) {
            let found = if banks == Banks::NONE { actual.banks } else { self.written_banks };
            self.report(format!(
                "`#[pages(...)]` declares {}, but this instruction leaves {found} paged in",
                declared.banks
            ));
            self.state.environment.bank = declared;
            return;
        }
        if declared.is_entry_bank && !actual.is_entry_bank && banks != declared.banks {
            self.record_fact(FactKind::RestoresBank(banks));
        }
        self.state.environment.bank = BankState {
            banks,
            is_entry_bank: declared.is_entry_bank || actual.is_entry_bank,
            selector: declared.selector.or(actual.selector),
            is_assumed: declared.is_assumed,
        };
    }

    /// Reports it unless one of `required`, which `unit` needs, is known to be paged in.
    pub fn require_bank(&mut self, unit: usize, required: Banks) {
        self.depends_on_bank |= required != Banks::ANY;
        let paged = self.state.environment.bank.banks;
        if !required.contains(paged) {
            self.report(self.graph.format_bank_error(unit, required, paged));
        }
    }

    /// Checks the bank of a transfer to a bare address at which sections are pinned.
    pub fn require_bank_of_bare_address(&mut self) {
        let graph = self.graph;
        let units = || graph.find_pinned_locations(self.get_node().number).map(|it| it.unit);
        let banks =
            units().fold(Banks::NONE, |banks, unit| banks.or(graph.get_mapping_banks(unit)));
        if let Some(unit) = units().next() {
            self.require_bank(unit, banks);
        }
    }

    /// The data section that a pointer with the high byte `high` is known to be in.
    pub fn get_addressed_data(&self, high: Value) -> Option<usize> {
        let load =
            high.get_writer().filter(|_| high.get_origin() == Origin::Address { is_high: true })?;
        let unit = self.graph[load].location?.unit;
        self.graph.get_unit_nodes(unit).is_empty().then_some(unit)
    }

    /// Reads the pointers of a sequential instruction, and checks the banks of what it accesses.
    pub fn check_memory_access(&mut self, semantics: &Semantics) {
        self.read(semantics.pointers);
        for high in iterate_parts(semantics.pointers).step_by(2) {
            // The pointer may have left its section, so only a certain mismatch is an error.
            if let Some(unit) = self.get_addressed_data(self.state.registers[high])
                && let required = self.graph.get_mapping_banks(unit)
                && required.and(self.state.environment.bank.banks) == Banks::NONE
            {
                self.require_bank(unit, required);
            }
        }
        let form = semantics.form;
        let is_absolute = |n: usize| {
            matches!(form.fields[n], Some((Field::Word, _))) && form.operands[n].indirect
        };
        if let Some(location) =
            self.get_node().location.filter(|_| is_absolute(0) || is_absolute(1))
        {
            self.require_bank(location.unit, self.graph.get_mapping_banks(location.unit));
        }
    }
}
