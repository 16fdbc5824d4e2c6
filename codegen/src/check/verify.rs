//! Verifies an analysis against the routine's contract, and derives what callers may assume.

use super::context::Fact;
use super::contract::{apply_register_contract, get_declared_bank, remove_shorthand_flags};
use super::dataflow::Analysis;
use super::environment::BankState;
use super::graph::{Graph, NodeId};
use super::interpreter::{Event, State, Target};
use super::registers::{Registers, decode_condition, get_bit_mask, iterate_parts};
use super::summary::{Exit, Key, Mode, Summary, merge_exit};
use super::targets::Destination;
use super::time::{Time, UpperBound};
use super::value::{Part, Value};
use super::{Checker, Routine};
use crate::ir::section::Contract;
use crate::{Banks, Errors, Paging};
use std::fmt::Write;
use std::rc::Rc;
use xeo3_codegen_isa::Regs;

/// Compares one analysis with the contract.
struct Verifier<'a> {
    graph: &'a Graph<'a>,
    key: Key,
    contract: &'a Contract,
    entry_banks: Banks,
    /// What the code really does.
    actual: Summary,
    /// The uses of entry values that are not declared inputs.
    uses: Vec<(NodeId, Regs)>,
    facts: Vec<Fact>,
    errors: Errors,
    /// An error stopped a path, so the absence of a return means nothing.
    has_path_errors: bool,
    /// The summary to continue with if such an error leaves no return.
    fallback: Option<Exit>,
}

impl<'a> Checker<'a> {
    /// Analyses and verifies `key`. If that fails, tries again with its constant loops unrolled,
    /// which proves a pop loop balanced or a register filled bit by bit.
    pub fn verify(&mut self, key: Key) -> Routine {
        let mut analysis = self.analyse(key, false).expect("only unrolling can fail");
        let loop_errors = std::mem::take(&mut analysis.loop_errors);
        let has_loop = analysis.has_backward_jump;
        let mut verifier = self.create_verifier(key, analysis);
        if !verifier.errors.0.is_empty()
            && has_loop
            && let Some(analysis) = self.analyse(key, true)
            && let unrolled = self.create_verifier(key, analysis)
            && unrolled.errors.0.is_empty()
        {
            verifier = unrolled;
        }
        verifier.check_timing();
        for (node, message) in loop_errors {
            verifier.errors.add(self.graph.get_source(node), message);
        }
        verifier.into_routine()
    }

    fn create_verifier(&self, key: Key, analysis: Analysis) -> Verifier<'a> {
        let graph = self.graph;
        let mut verifier = Verifier {
            graph,
            key,
            contract: graph.get_contract(graph[key.entry].unit),
            entry_banks: self.get_entry_banks(key),
            actual: Summary {
                inputs: self.get_declared_inputs(key),
                depends_on_bank: analysis.depends_on_bank,
                ..Summary::NEVER_RETURNS
            },
            uses: Vec::new(),
            facts: Vec::new(),
            errors: Errors::default(),
            has_path_errors: false,
            fallback: None,
        };
        analysis.events.into_iter().for_each(|event| verifier.add_event(event));
        if verifier.has_path_errors {
            verifier.fallback = self.summarize_contract(key, Time::ZERO).exit;
        }
        for (target, state, time) in analysis.exits {
            verifier.add_exit(target, state, time);
        }
        if verifier.checks_registers() {
            verifier.check_inputs();
            verifier.check_clobbers();
        }
        verifier.check_exit_bank();
        verifier
    }
}

impl Verifier<'_> {
    fn has_contract(&self) -> bool {
        !matches!(self.key.mode, Mode::Subroutine { .. })
    }

    fn checks_registers(&self) -> bool {
        self.has_contract() && (self.key.mode != Mode::Fragment || self.contract.covers_registers())
    }

    /// Whether the entry is an instruction with a contract. A trusted section is analysed only for its targets.
    fn checks_behaviour(&self) -> bool {
        self.has_contract() && self.graph[self.key.entry].semantics.is_some()
    }

    fn iterate_exits(&self) -> impl Iterator<Item = &Exit> {
        self.actual.exit.iter().chain(&self.actual.unwind)
    }

    fn report(&mut self, predicate: String) {
        let source = self.graph.program.units[self.graph[self.key.entry].unit].definition().source;
        self.errors
            .add(source, format!("`{}` {predicate}", self.graph.format_name(self.key.entry)));
    }

    fn add_event(&mut self, event: Event) {
        match event {
            Event::Input(node, registers) => self.add_use(node, registers),
            Event::Error(node, message) => {
                self.has_path_errors = true;
                // The routines that jump to a fragment report its errors, with their own state.
                if self.key.mode != Mode::Fragment {
                    self.errors.add(self.graph.get_source(node), message);
                }
            }
            Event::Branch(node) => _ = self.actual.branch.get_or_insert(node),
            Event::PortWrite(write) => _ = self.actual.add_port_write(write),
            Event::Fact(fact) => {
                let is_repeated = |last: &_| Fact { node: fact.node, ..*last } == fact;
                if !self.facts.last().is_some_and(is_repeated) {
                    self.facts.push(fact);
                }
            }
        }
    }

    fn add_use(&mut self, node: NodeId, registers: Regs) {
        self.actual.inputs |= registers;
        self.uses.push((node, registers));
    }

    fn add_exit(&mut self, target: Target, state: State, time: Time) {
        let (Target::Return(node) | Target::Unwind(node) | Target::Code(node)) = target;
        let State { mut registers, environment, return_offset, .. } = state;
        if self.contract.never_returns && self.checks_behaviour() {
            let instruction = self.graph.format_node_and_source(node);
            return self.report(format!("is `#[never_returns]`, but returns by {instruction}"));
        }
        let changed = registers.get_changed();
        if self.checks_registers() && self.graph.is_unit_start(self.key.entry) {
            self.check_results(node, &mut registers);
        }
        let (bank, interrupts) = (environment.bank, environment.interrupts);
        let exit = Exit { registers, changed, bank, interrupts, time, return_offset };
        match target {
            Target::Unwind(_) => merge_exit(&mut self.actual.unwind, &exit),
            _ => merge_exit(&mut self.actual.exit, &exit),
        };
    }

    /// Checks that the results are defined at the return `node`, and makes them so in `registers`.
    fn check_results(&mut self, node: NodeId, registers: &mut Registers) {
        let contract = self.contract;
        let mut required =
            remove_shorthand_flags(contract.gives) | (contract.get_results() - contract.gives);
        let mut values = *registers;
        // The bits of `other_flags` that are defined pass to the caller one by one.
        let mut other_flag_bits = None;
        if let Some((condition, results)) = contract.gives_if {
            let (flag, bit, _) = decode_condition(condition);
            required |= Regs::part(flag.into());
            other_flag_bits = (get_bit_mask(flag) != bit).then_some(bit);
            if values.evaluate(condition) != Some(false) {
                values.assume(condition);
                iterate_parts(contract.get_results()).for_each(|it| values[it] = registers[it]);
                required |= results;
            }
        }
        let is_undefined = |part: Part, value: Value| match get_bit_mask(part) {
            0xFF => value.undefined_bits != 0,
            mask => match other_flag_bits.filter(|bit| bit & mask != 0) {
                Some(bit) => value.undefined_bits & bit != 0,
                None => value.undefined_bits == mask,
            },
        };
        let mut missing = Regs::NONE;
        for part in iterate_parts(values.select(required, is_undefined)) {
            let value = values[part];
            // Giving what a bare address leaves in a register is a declaration about that code.
            let is_external = |call| matches!(self.graph[call].destination, Destination::External);
            if let Some(arguments) = self.key.arguments
                && arguments.partial.contains(value.get_inputs())
                && value.get_clobbering_call().is_none()
                && contract.gives.contains(Regs::part(part.into()))
            {
                continue;
            }
            if contract.takes.contains(value.get_inputs())
                && value.get_clobbering_call().is_none_or(is_external)
            {
                self.add_use(node, value.get_inputs());
            } else {
                missing |= Regs::part(part.into());
            }
            registers[part] = registers[part].into_defined();
        }
        if !missing.is_empty() && !self.has_path_errors {
            let instruction = self.graph.format_node_and_source(node);
            let clobbers = self.format_causes(
                missing,
                "not set, or computed from an undeclared input",
                |part| values[part].get_clobbering_call(),
            );
            self.report(format!(
                "gives {missing}, which is not defined on every path to {instruction}{clobbers}"
            ));
        }
    }

    fn check_inputs(&mut self) {
        let missing = self.actual.inputs - self.contract.takes;
        if self.graph.is_unit_start(self.key.entry) && !missing.is_empty() {
            let find_use = |part: Part| {
                self.uses.iter().find(|it| it.1.contains(Regs::part(part.into()))).map(|it| it.0)
            };
            let causes = self.format_causes(missing, "", find_use);
            self.report(format!(
                "uses {missing} as input, which `#[takes(...)]` does not list{causes}"
            ));
            self.actual.inputs = self.actual.inputs - missing;
        }
    }

    fn check_clobbers(&mut self) {
        let changed = self.iterate_exits().fold(Regs::NONE, |changed, exit| changed | exit.changed);
        let destroyed = changed - self.contract.get_writable();
        if destroyed.is_empty() || self.contract.never_returns {
            return;
        }
        let rule = match self.contract.interrupt {
            true => "an interrupt handler must preserve",
            false => "`#[clobbers(...)]` does not list",
        };
        let find_writer =
            |part| self.iterate_exits().find_map(|exit| exit.registers[part].get_writer());
        let causes = self.format_causes(
            destroyed,
            "swapped with or copied from another register",
            find_writer,
        );
        self.report(format!("destroys {destroyed}, which {rule}{causes}"));
    }

    /// One line for each instruction that `find_cause` gives for some of `registers`.
    fn format_causes(
        &self,
        mut registers: Regs,
        default: &str,
        find_cause: impl Fn(Part) -> Option<NodeId>,
    ) -> String {
        let mut lines = String::new();
        while let Some(node) = iterate_parts(registers).next().map(&find_cause) {
            let parts = iterate_parts(registers).filter(|&part| find_cause(part) == node);
            let group = parts.fold(Regs::NONE, |set, part| set | Regs::part(part.into()));
            let cause =
                node.map_or_else(|| default.into(), |node| self.graph.format_node_and_source(node));
            let _ = write!(lines, "\n  {group}: {cause}");
            registers = registers - group;
        }
        lines
    }

    fn get_declared_bank(&self) -> Option<BankState> {
        get_declared_bank(self.graph, self.graph[self.key.entry].unit, self.entry_banks)
    }

    fn check_exit_bank(&mut self) {
        let declared = self.get_declared_bank().filter(|_| self.checks_behaviour());
        let actual = self.iterate_exits().map(|exit| exit.bank).reduce(BankState::join);
        let Some((declared, actual)) = declared.zip(actual).filter(|it| !it.0.covers(it.1)) else {
            return;
        };
        self.report(match self.contract.leaves_paged {
            None | Some(Paging::Restored | Paging::Unchanged) => format!(
                "must restore the paged bank, but may leave {}; mark the write that restores it `#[pages(restored)]`",
                actual.banks
            ),
            Some(_) => format!("is declared to leave {} paged in, but may leave {}", declared.banks, actual.banks),
        });
    }

    fn check_timing(&mut self) {
        if !self.checks_behaviour() {
            return;
        }
        if let (true, Some(branch)) = (self.contract.branchless, self.actual.branch) {
            let instruction = self.graph.format_node_and_source(branch);
            self.report(format!("is `#[branchless]`, but branches by {instruction}"));
        }
        let Some(limit) = self.contract.max_t else { return };
        match self.iterate_exits().map(|exit| exit.time.max).max() {
            Some(UpperBound::Finite(max)) if max > limit => {
                let excess = max - limit;
                self.report(format!(
                    "can take {max} T-states, which is {excess} over its limit of {limit}"
                ));
            }
            Some(UpperBound::Infinite(node, cause)) => {
                let instruction = self.graph.format_node_and_source(node);
                self.report(format!("has a `#[max_t]`, but no bound: {instruction} {cause}"));
            }
            None if !self.has_path_errors => {
                self.report("has a `#[max_t]`, but never returns".into())
            }
            _ => {}
        }
    }

    fn into_routine(mut self) -> Routine {
        if self.has_contract() {
            let (declared_bank, is_start) =
                (self.get_declared_bank(), self.graph.is_unit_start(self.key.entry));
            let is_trusted = self.graph[self.key.entry].semantics.is_none();
            for exit in self.actual.exit.iter_mut().chain(&mut self.actual.unwind) {
                if let Some(declared) = declared_bank {
                    exit.bank = BankState {
                        selector: exit.bank.selector,
                        is_assumed: exit.bank.is_assumed,
                        ..declared
                    };
                }
                apply_register_contract(exit, self.contract, self.key.entry, is_start);
                exit.return_offset.take_if(|_| is_trusted);
            }
            if self.contract.never_returns {
                (self.actual.exit, self.actual.unwind) = (None, None);
            }
        }
        self.actual.exit = self.actual.exit.or(self.fallback);
        Routine {
            key: self.key,
            summary: Rc::new(self.actual),
            facts: self.facts,
            errors: self.errors,
        }
    }
}
