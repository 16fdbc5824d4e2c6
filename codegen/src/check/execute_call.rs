//! The transfer function of a call, which applies the callee's summary.

use super::context::FactKind;
use super::environment::BankState;
use super::graph::NodeId;
use super::interpreter::{Event, Interpreter, State};
use super::registers::{get_bit_mask, iterate_parts};
use super::summary::{Arguments, Exit, Key, Mode, Summary};
use super::targets::Destination;
use super::time::Time;
use crate::Banks;
use crate::error::format_count;
use xeo3_codegen_isa::{Mnemonic, Regs};

impl Interpreter<'_, '_> {
    /// Calls each possible callee from the same state, and returns whether any returns here.
    pub fn execute_call(&mut self) -> bool {
        self.record_stack_use();
        let (node, before) = (self.get_node(), self.state.environment);
        if self.has_inline_data() && node.next.is_some() {
            self.report("the callee returns past inline data, but no data follows this call");
        }
        let returns = match &node.destination {
            &Destination::Direct(callee) => self.call(callee),
            Destination::Listed(targets) => {
                let known_callee =
                    self.execute_trampoline().filter(|it| !targets.nodes.contains(it));
                if targets.nodes.len() + usize::from(targets.has_external) > 1 {
                    self.record_branch();
                }
                let start = self.time;
                let callees = node.destination.iterate_nodes().chain(known_callee).map(Some);
                let returns = self.call_each(callees.chain(targets.has_external.then_some(None)));
                if !targets.unrolled_ends.is_empty() {
                    self.time.min = start.min;
                }
                returns
            }
            _ => {
                self.require_bank_of_bare_address();
                self.apply_summary(&Summary::from_external_code(self.id))
            }
        };
        if returns {
            self.finish_instruction(before);
            if self.state.environment != before {
                self.record_stack_use();
            }
        }
        returns
    }

    /// Executes the `jp` through which a call reaches its targets. Returns its destination, if known.
    fn execute_trampoline(&mut self) -> Option<NodeId> {
        let trampoline = self.graph.get_trampoline(self.get_node())?;
        let node = &self.graph[trampoline];
        self.checker.is_reached[trampoline as usize] = true;
        self.require_bank(node.unit, self.graph.get_mapping_banks(node.unit));
        let Some(jump) =
            node.semantics.filter(|it| it.form.mnemonic == Mnemonic::Jp && !it.is_conditional())
        else {
            self.report("a call with `#[targets]` must be self-modified, or go directly to a `jp`");
            return None;
        };
        self.time = self.time + Time::exactly(jump.form.t_states);
        self.read(jump.pointers);
        self.get_code_at(self.state.registers.get_pair(iterate_parts(jump.pointers).next()?))
    }

    /// Joins the results of calling each of `callees`, where `None` is a bare address.
    fn call_each(&mut self, callees: impl Iterator<Item = Option<NodeId>>) -> bool {
        let before = (self.state, self.time);
        let mut joined: Option<(State, Time)> = None;
        for callee in callees {
            (self.state, self.time) = before;
            let returns = match callee {
                Some(callee) => self.call(callee),
                None => self.apply_summary(&Summary::from_external_code(self.id)),
            };
            match &mut joined {
                _ if !returns => {}
                Some((state, time)) => {
                    state.merge(&self.state, &mut self.arena, false);
                    *time = time.join(self.time);
                }
                None => joined = Some((self.state, self.time)),
            }
        }
        joined.inspect(|&after| (self.state, self.time) = after).is_some()
    }

    fn is_local_subroutine(&self, callee: NodeId) -> bool {
        self.graph[callee].unit == self.get_node().unit && !self.graph.is_unit_start(callee)
    }

    /// Whether the current call returns past the data that follows it.
    fn has_inline_data(&self) -> bool {
        let node = self.get_node();
        let declares_it = |callee: NodeId| {
            self.graph.get_contract(self.graph[callee].unit).inline_data
                && !self.is_local_subroutine(callee)
        };
        node.get_annotations().inline_data || node.destination.iterate_nodes().any(declares_it)
    }

    /// The instruction at which the current call resumes.
    pub fn get_return_point(&self) -> Option<NodeId> {
        let after_data = || self.graph.get_resumption(self.id).filter(|_| self.has_inline_data());
        self.get_node().next.or_else(after_data)
    }

    fn call(&mut self, callee: NodeId) -> bool {
        let unit = self.graph[callee].unit;
        let mode = if self.is_local_subroutine(callee) {
            let banks = self.state.environment.bank.banks;
            Mode::Subroutine { banks, has_inline_data: self.has_inline_data() }
        } else {
            self.require_bank(unit, self.graph.get_entry_banks(unit));
            Mode::Routine
        };
        let key = Key::new(callee, mode);
        self.record_fact(FactKind::Call(key));
        let mut summary = self.checker.get_summary(key);
        // Each level of a recursion could have different arguments, so it keeps the general summary.
        if let Some(arguments) = self.describe_arguments(callee, summary.inputs)
            && self.checker.active_keys.iter().all(|active| active.entry != callee)
        {
            summary = self.checker.get_summary(Key { arguments: Some(arguments), ..key });
        }
        if let Some(offset) = summary.exit.as_ref().and_then(|exit| exit.return_offset) {
            self.check_return_offset(offset);
        }
        self.apply_summary(&summary)
    }

    /// What is defined at this call, if that could show that `callee` needs less than `inputs`.
    fn describe_arguments(&self, callee: NodeId, inputs: Regs) -> Option<Arguments> {
        let registers = &self.state.registers;
        let undefined = registers.select(inputs, |_, value| value.undefined_bits != 0);
        let partial = registers.select(undefined, |part, value| {
            get_bit_mask(part) == 0xFF && value.undefined_bits != 0xFF
        });
        let has_declared_inputs = self.graph.is_unit_start(callee);
        let may_be_unused = if has_declared_inputs { partial } else { undefined };
        (!may_be_unused.is_empty()).then(|| Arguments {
            defined: if has_declared_inputs { Regs::NONE } else { inputs - undefined },
            partial,
            undefined_bits: iterate_parts(partial)
                .fold(0, |bits, part| bits | registers[part].undefined_bits),
        })
    }

    fn check_return_offset(&mut self, offset: u16) {
        let (node, Some(return_point)) = (self.get_node(), self.get_return_point()) else { return };
        let call_length = node.semantics.map_or(0, |it| it.form.bytes.len()) as u32;
        let data_length = self.graph[return_point].offset - node.offset - call_length;
        if u32::from(offset) != data_length {
            self.report(format!(
                "the callee returns {} past this call, but the data after it has {}",
                format_count(offset, "byte"),
                format_count(data_length, "byte")
            ));
        }
    }

    /// Uses the inputs of `callee`, and returns whether its port writes may change the bank.
    pub fn apply_arguments(&mut self, callee: &Summary) -> bool {
        self.read(callee.inputs);
        self.events.extend(callee.branch.map(Event::Branch));
        self.depends_on_bank |= callee.depends_on_bank;
        self.resolve_port_writes(callee)
    }

    /// Applies the effect of `callee`, and returns whether it returns here.
    pub fn apply_summary(&mut self, callee: &Summary) -> bool {
        let may_page = self.apply_arguments(callee);
        if let Some(unwind) = &callee.unwind {
            let before = (self.state, self.time);
            self.apply_exit(unwind, may_page);
            self.normalize_bank();
            let address = self.pop_address();
            self.jump_to_address(address, true);
            (self.state, self.time, self.written_banks) = (before.0, before.1, Banks::NONE);
        }
        callee.exit.as_ref().inspect(|exit| self.apply_exit(exit, may_page)).is_some()
    }

    fn apply_exit(&mut self, exit: &Exit, may_page: bool) {
        self.apply_callee_bank(if may_page {
            BankState::from_banks(Banks::ANY)
        } else {
            exit.bank
        });
        self.state.registers.apply_call(&exit.registers, exit.changed, self.id);
        let interrupts = &mut self.state.environment.interrupts;
        *interrupts = interrupts.apply_call(exit.interrupts);
        self.time = self.time + exit.time;
    }
}
