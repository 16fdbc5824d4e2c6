//! Executes one basic block over abstract values.
//!
//! The transfer functions are in `execute_data`, `execute_stack`, `execute_paging`,
//! `execute_control` and `execute_call`.

use super::Checker;
use super::context::{Fact, FactKind};
use super::counter::Test;
use super::environment::{BankState, Environment, InterruptState, StackLocation};
use super::graph::{Graph, Node, NodeId};
use super::loops::format_bound_error;
use super::registers::{B, Registers, iterate_parts};
use super::semantics::{Control, Semantics};
use super::stack::{Arena, Stack};
use super::summary::{Arguments, Key, Mode, PortWrite};
use super::targets::Destination;
use super::time::{Time, UnboundedCause};
use super::value::{Part, Value};
use crate::Banks;
use crate::ir::section::Contract;
use std::fmt::Display;
use xeo3_codegen_isa::{Mnemonic, Regs};

#[derive(Clone, Copy)]
pub(super) struct State {
    pub registers: Registers,
    pub stack: Stack,
    pub environment: Environment,
    /// After a return: how many bytes past the call it goes, if that is known.
    pub return_offset: Option<u16>,
}

impl State {
    /// Joins `other` into `self`, and returns whether that changed.
    pub fn merge(&mut self, other: &Self, arena: &mut Arena, widen: bool) -> bool {
        self.registers.merge(&other.registers, widen)
            | self.stack.merge(&other.stack, arena)
            | self.environment.merge(other.environment)
            | self.return_offset.take_if(|it| Some(*it) != other.return_offset).is_some()
    }
}

/// Where control goes from a block. An exit is identified by the instruction that takes it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Code(NodeId),
    Return(NodeId),
    /// A return to the caller's caller.
    Unwind(NodeId),
}

/// Of two jumps to one loop header, the greater closes the outer loop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Direction {
    Forward,
    Indirect,
    /// Back by this many instructions.
    Backward(u32),
    OtherRoutine,
}

#[derive(Clone, Copy)]
pub(super) struct Transition {
    pub target: Target,
    /// The last instruction of the block.
    pub node: NodeId,
    /// From the start of the block.
    pub time: Time,
    pub direction: Direction,
    /// The condition under which it is taken, if that is symbolic.
    pub test: Option<Test>,
    /// It is a conditional jump back that constants prove to be taken. Only set when unrolling.
    pub is_certain: bool,
    /// It skips an unrolled loop, and counts only for timing.
    pub is_shortcut: bool,
}

/// Something that executing a block found.
pub(super) enum Event {
    /// These entry values are used.
    Input(NodeId, Regs),
    Error(NodeId, String),
    /// The instruction can go more than one way.
    Branch(NodeId),
    PortWrite(PortWrite),
    Fact(Fact),
}

pub(super) struct Interpreter<'c, 'a> {
    pub checker: &'c mut Checker<'a>,
    pub graph: &'a Graph<'a>,
    pub key: Key,
    /// The contract of the routine that holds the entry.
    pub contract: &'a Contract,
    pub entry_bank: BankState,
    /// Whether to follow only the taken side of a jump back whose condition is constant.
    pub unrolls_loops: bool,
    pub arena: Arena,
    /// The instruction being executed, and the state and the time since the start of its block.
    pub id: NodeId,
    pub state: State,
    pub time: Time,
    /// The banks that the current instruction pages in on some path, by writing a constant.
    pub written_banks: Banks,
    /// Accumulates over all blocks.
    pub events: Vec<Event>,
    pub depends_on_bank: bool,
    /// Of the last block executed.
    pub successors: Vec<(Transition, State)>,
}

impl<'c, 'a> Interpreter<'c, 'a> {
    /// An interpreter whose `state` is that at the entry of `key`.
    pub fn new(checker: &'c mut Checker<'a>, key: Key, unrolls_loops: bool) -> Self {
        let graph = checker.graph;
        let contract = graph.get_contract(graph[key.entry].unit);
        let entry_bank = BankState::at_entry(checker.get_entry_banks(key));
        let mut environment = Environment {
            bank: entry_bank,
            interrupts: InterruptState::INHERITED,
            stack: StackLocation::INHERITED,
        };
        if let (Mode::ProgramEntry, Some(location)) = (key.mode, checker.initial_stack) {
            environment.stack = location;
        }
        let mut interpreter = Self {
            state: State {
                registers: Registers::at_entry(checker.get_declared_inputs(key)),
                stack: Stack::EMPTY,
                environment,
                return_offset: None,
            },
            checker,
            graph,
            key,
            contract,
            entry_bank,
            unrolls_loops,
            arena: Arena::default(),
            id: key.entry,
            time: Time::ZERO,
            written_banks: Banks::NONE,
            events: Vec::with_capacity(16),
            depends_on_bank: entry_bank.banks != Banks::ANY,
            successors: Vec::with_capacity(2),
        };
        if let Some(Arguments { partial, undefined_bits, .. }) = key.arguments {
            iterate_parts(partial)
                .for_each(|it| interpreter.state.registers[it].undefined_bits = undefined_bits);
        }
        if interpreter.has_return_address() {
            interpreter.state.stack = Stack::at_entry(&mut interpreter.arena);
            interpreter.state.environment.bind_stack();
        }
        interpreter.state.stack.is_borrowed = key.mode == Mode::Fragment;
        interpreter
    }

    /// Whether the code under analysis has a caller to return to.
    pub fn has_return_address(&self) -> bool {
        !self.contract.never_returns || matches!(self.key.mode, Mode::Subroutine { .. })
    }

    pub fn get_node(&self) -> &'a Node<'a> {
        &self.graph[self.id]
    }

    /// Executes the block at `start`, fills `successors` and appends to `events`.
    pub fn execute_block(&mut self, start: NodeId, state: &State) {
        (self.id, self.state, self.time) = (start, *state, Time::ZERO);
        self.successors.clear();
        self.checker.is_reached[start as usize] = true;
        while self.execute_node() {}
    }

    /// Executes the current node, and returns whether the block continues.
    fn execute_node(&mut self) -> bool {
        let node = self.get_node();
        if let Destination::Invalid(message) = &node.destination {
            self.report(&**message);
            return false;
        }
        let Some(semantics) = node.semantics else {
            self.execute_trusted_section();
            return false;
        };
        if let Some(word_count) = node.get_annotations().stack_depth {
            self.declare_stack_depth(word_count);
        }
        if semantics.control != Control::Sequential {
            return self.execute_transfer(semantics);
        }
        let before = self.state.environment;
        self.time = self.time + self.get_duration(semantics);
        if !semantics.pointers.is_empty() || node.location.is_some() {
            self.check_memory_access(semantics);
        }
        self.execute_operation(semantics);
        if semantics.may_change_environment() || node.get_annotations().pages.is_some() {
            self.finish_instruction(before);
        }
        self.fall_through(node.next, None)
    }

    /// Continues at `next`, and returns whether that is in the same block.
    #[inline]
    pub fn fall_through(&mut self, next: Option<NodeId>, test: Option<Test>) -> bool {
        let Some(next) = next else {
            self.report_missing_next_instruction();
            return false;
        };
        let ends_block = self.graph[next].is_block_start || !self.successors.is_empty();
        match ends_block {
            true => self.add_successor(Target::Code(next), Direction::Forward).test = test,
            false => self.id = next,
        }
        !ends_block
    }

    #[cold]
    fn report_missing_next_instruction(&mut self) {
        let name = self.graph.program.units[self.get_node().unit].name();
        let hint = match self.graph.get_resumption(self.id) {
            Some(_) => "if the callee returns past the data, mark it or this call `#[inline_data]`",
            None => "end it with `ret` or a jump",
        };
        self.report(format!("no instruction of `{name}` follows this one; {hint}"));
    }

    pub fn add_successor(&mut self, target: Target, direction: Direction) -> &mut Transition {
        let transition = Transition {
            target,
            node: self.id,
            time: self.time,
            direction,
            test: None,
            is_certain: false,
            is_shortcut: false,
        };
        &mut self.successors.push_mut((transition, self.state)).0
    }

    /// The time of a sequential instruction.
    fn get_duration(&mut self, semantics: &Semantics) -> Time {
        let form = semantics.form;
        let last = Time::exactly(form.t_states);
        if form.mnemonic == Mnemonic::Halt {
            return last + Time::unbounded(self.id, UnboundedCause::Halt);
        }
        if !semantics.is_repeating() {
            return last;
        }
        self.record_branch();
        last + match self.count_repetitions(form.mnemonic) {
            Some((min, max)) => Time::exactly(form.t_states_taken)
                .repeat(min.saturating_sub(1), max.saturating_sub(1)),
            None => Time::unbounded(self.id, UnboundedCause::BlockInstruction),
        }
    }

    /// The minimum and maximum passes of a repeating instruction, from its counter or its `#[loops]`.
    #[cold]
    fn count_repetitions(&mut self, mnemonic: Mnemonic) -> Option<(u64, u64)> {
        use Mnemonic::{Cpdr, Cpir, Lddr, Ldir};
        let counter = self.state.registers.get_pair(B);
        let count = match mnemonic {
            Ldir | Lddr | Cpir | Cpdr => {
                counter.get_constant().map(|it| u64::from(it.wrapping_sub(1)))
            }
            _ => counter.high.get_constant().map(|it| u64::from(it.wrapping_sub(1))),
        };
        let declared = self.get_node().get_annotations().loops;
        let Some(count) = count.map(|count| count + 1) else { return declared };
        if matches!(mnemonic, Cpir | Cpdr) {
            return Some(
                declared.map_or((1, count), |(min, max)| (min.min(count), max.min(count))),
            );
        }
        if declared.is_some_and(|(min, max)| !(min..=max).contains(&count)) {
            self.report(format_bound_error(declared?, count));
        }
        Some((count, count))
    }

    pub fn report(&mut self, message: impl Into<String>) {
        self.events.push(Event::Error(self.id, message.into()));
    }

    pub fn record_branch(&mut self) {
        self.events.push(Event::Branch(self.id));
    }

    pub fn record_fact(&mut self, kind: FactKind) {
        let mut environment = self.state.environment;
        if self.state.stack.is_borrowed {
            environment.stack = StackLocation::UNPAGED;
        }
        self.events.push(Event::Fact(Fact { node: self.id, environment, kind }));
    }

    /// Uses all bits of `registers`.
    pub fn read(&mut self, registers: Regs) {
        if iterate_parts(registers).any(|part| self.state.registers[part].undefined_bits != 0) {
            self.read_undefined(registers);
        }
    }

    #[cold]
    fn read_undefined(&mut self, mut registers: Regs) {
        // One report for the parts that each call clobbers.
        while let Some(part) = iterate_parts(registers).next() {
            let call = self.state.registers[part].get_clobbering_call();
            let group =
                self.state.registers.select(registers, |_, it| it.get_clobbering_call() == call);
            let values = iterate_parts(group).map(|part| self.state.registers[part]);
            let union = values.fold(Value::UNKNOWN, |union, it| union.with_dependency(it, 0xFF));
            self.use_value(union, group);
            for part in iterate_parts(group).filter(|_| call.is_some()) {
                self.state.registers[part] = self.state.registers[part].into_defined();
            }
            registers = registers - group;
        }
    }

    /// Uses the bits `mask` of `part`.
    pub fn read_bits(&mut self, part: Part, mask: u8) {
        if self.state.registers[part].undefined_bits & mask != 0 {
            self.read_undefined(Regs::part(part.into()));
        }
    }

    /// Uses all bits of `value`, which diagnostics call `name`.
    pub fn use_value(&mut self, value: Value, name: impl Display) {
        if !value.get_inputs().is_empty() {
            self.events.push(Event::Input(self.id, value.get_inputs()));
        }
        let Some(call) = value.get_clobbering_call() else { return };
        let hint = match self.graph[call].destination {
            _ if value.is_conditional() => "test the flag of its `#[gives_if(...)]` first",
            Destination::External => {
                "declare a contract for that address with `#[at(...)] extern fn`"
            }
            _ => "if that is a result, list it in `#[gives(...)]`",
        };
        let (user, call) =
            (self.graph.format_node(self.id), self.graph.format_node_and_source(call));
        self.report(format!("{user} uses {name}, which {call} destroys; {hint}"));
    }
}
