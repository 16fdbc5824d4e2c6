//! Infers the bound of a loop from a counter that starts at a constant.
//!
//! One iteration is executed with a symbol in each register. A register that returns to the header
//! as its symbol plus a constant is an induction variable, even if it was pushed on the way. If
//! every cycle passes a test of it, that test gives the iteration count.

use super::dataflow::FlowGraph;
use super::interpreter::{Interpreter, State, Target};
use super::registers::{Registers, get_bit_mask, iterate_parts};
use super::subgraph::{Arc, Subgraph};
use super::value::{FIRST_LOOP_SYMBOL, Origin, Part, Symbol};
use xeo3_codegen_isa::{Cond, Regs};

/// A byte register or pair, by the symbol of its value at the loop header.
#[derive(Clone, Copy, PartialEq)]
struct Counter {
    symbol: Symbol,
    is_pair: bool,
}

/// The condition `condition` of comparing `counter + offset` with `operand`.
#[derive(Clone, Copy)]
pub(super) struct Test {
    counter: Counter,
    offset: u16,
    operand: u8,
    condition: Cond,
}

impl Test {
    /// The test of a flag with this `origin`, if it is one of a loop counter.
    pub fn new(origin: Origin, condition: Cond) -> Option<Self> {
        let (symbol, is_pair, offset, operand, condition) = match (origin, condition) {
            (Origin::Comparison { .. }, Cond::PO | Cond::PE) => return None,
            (Origin::Comparison { symbol, offset, operand }, _) => {
                (symbol, false, offset.into(), operand, condition)
            }
            (Origin::PairTest { symbol, offset }, Cond::Z | Cond::PO) => {
                (symbol, true, offset, 0, Cond::Z)
            }
            (Origin::PairTest { symbol, offset }, Cond::NZ | Cond::PE) => {
                (symbol, true, offset, 0, Cond::NZ)
            }
            _ => return None,
        };
        let counter = Counter { symbol, is_pair };
        (symbol >= FIRST_LOOP_SYMBOL).then_some(Self { counter, offset, operand, condition })
    }

    pub fn negate(self) -> Self {
        Self { condition: !self.condition, ..self }
    }

    fn evaluate(self, counter_value: u16) -> bool {
        let (value, operand) = (
            counter_value.wrapping_add(self.offset) & self.counter.get_mask(),
            self.operand.into(),
        );
        match self.condition {
            Cond::Z => value == operand,
            Cond::C => value < operand,
            Cond::M => value.wrapping_sub(operand) & 0x80 != 0,
            _ => !self.negate().evaluate(counter_value),
        }
    }
}

impl Counter {
    fn get_part(self) -> Part {
        self.symbol - FIRST_LOOP_SYMBOL
    }

    fn get_mask(self) -> u16 {
        if self.is_pair { 0xFFFF } else { 0xFF }
    }

    fn get_constant(self, registers: &Registers) -> Option<u16> {
        match self.is_pair {
            true => registers.get_pair(self.get_part()).get_constant(),
            false => registers[self.get_part()].get_constant().map(u16::from),
        }
    }

    /// What one iteration adds to it, given the registers on the edges back to the header.
    fn get_step(self, registers: &Registers) -> Option<u16> {
        let (symbol, step) = match (self.is_pair, registers[self.get_part()].get_origin()) {
            (true, _) => registers.get_pair(self.get_part()).get_symbol_and_offset()?,
            (false, Origin::Byte { symbol, offset }) => (symbol, offset.into()),
            _ => return None,
        };
        (symbol == self.symbol && step != 0).then_some(step)
    }
}

/// The number of jumps to the header after which the counter ends the loop.
pub(super) struct CountedLoop {
    pub min_jumps: u64,
    pub max_jumps: u64,
    /// Nothing else can end it sooner.
    pub is_exact: bool,
}

/// The result of executing one iteration symbolically.
struct Iteration {
    /// The join of the registers on the edges back to the header.
    registers: Registers,
    /// The tests of the edges that leave the loop's blocks, by edge index.
    tests: Vec<(usize, Test)>,
}

/// Finds the counter of the strongly connected `graph`, which is entered only at `header`.
pub(super) fn infer_counted_loop(
    interpreter: &mut Interpreter,
    flow: &FlowGraph,
    graph: &Subgraph,
    header: usize,
) -> Option<CountedLoop> {
    // No register is constant at the routine's entry.
    let header_block = Some(graph.blocks[header]).filter(|&block| block != 0)?;
    let mut entry_registers = Vec::new();
    for (index, edge) in flow.edges.iter().enumerate() {
        if edge.to == header_block && graph.find_arc(index).is_none() {
            let block = &flow.blocks[edge.from];
            execute_again(interpreter, flow, edge.from, block.state.as_ref()?)?;
            entry_registers.push(interpreter.successors[index - block.edges.start].1.registers);
        }
    }
    let mut state = flow.blocks[header_block].state?;
    let candidates = state.registers.select(Regs::ALL, |part, value| {
        value.get_origin() == Origin::Unknown
            && value.get_constant().is_none()
            && get_bit_mask(part) == 0xFF
            && entry_registers.iter().all(|registers| registers[part].get_constant().is_some())
    });
    if candidates.is_empty() {
        return None;
    }
    for part in iterate_parts(candidates) {
        state.registers[part]
            .set_origin(Origin::Byte { symbol: FIRST_LOOP_SYMBOL + part, offset: 0 });
    }
    let iteration = execute_iteration(interpreter, flow, graph, header, state)?;
    let is_inside = |edge: usize| graph.find_arc(edge).is_some();

    let count_with = |test: Test| {
        let counter = test.counter;
        let step = counter.get_step(&iteration.registers)?;
        let mut counted = CountedLoop { min_jumps: u64::MAX, max_jumps: 0, is_exact: true };
        for registers in &entry_registers {
            let start = counter.get_constant(registers)?;
            let get_value = |index: u16| start.wrapping_add(step.wrapping_mul(index));
            let last = (0..=counter.get_mask()).find(|&index| !test.evaluate(get_value(index)))?;
            let find_test = |edge: usize| {
                iteration
                    .tests
                    .iter()
                    .find(|it| it.0 == edge && it.1.counter == counter)
                    .map(|it| it.1)
            };
            let is_open =
                |arc: &Arc| find_test(arc.edge).is_none_or(|it| it.evaluate(get_value(last)));
            if graph.has_cycle_through(header, is_open) {
                return None;
            }
            let edges = graph.blocks.iter().flat_map(|&block| flow.blocks[block].edges.clone());
            counted.is_exact &= edges.filter(|&edge| !is_inside(edge)).all(|exit| {
                find_test(exit)
                    .is_some_and(|it| !(0..last).any(|index| it.evaluate(get_value(index))))
            });
            counted.min_jumps = counted.min_jumps.min(last.into());
            counted.max_jumps = counted.max_jumps.max(last.into());
        }
        Some(counted)
    };
    let inside_tests = iteration.tests.iter().filter(|(edge, _)| is_inside(*edge));
    inside_tests.filter_map(|&(_, test)| count_with(test)).min_by_key(|counted| counted.max_jumps)
}

/// Executes a block again. Fails if its successors differ from the edges of the flow graph.
fn execute_again(
    interpreter: &mut Interpreter,
    flow: &FlowGraph,
    block: usize,
    state: &State,
) -> Option<()> {
    let Target::Code(start) = flow.blocks[block].target else { return None };
    interpreter.execute_block(start, state);
    interpreter.events.clear();
    let expected =
        flow.edges[flow.blocks[block].edges.clone()].iter().map(|it| it.transition.target);
    expected.eq(interpreter.successors.iter().map(|it| it.0.target)).then_some(())
}

fn execute_iteration(
    interpreter: &mut Interpreter,
    flow: &FlowGraph,
    graph: &Subgraph,
    header: usize,
    header_state: State,
) -> Option<Iteration> {
    // The state at each vertex, and whether it has changed since the vertex was executed.
    let mut states = vec![(None, false); graph.blocks.len()];
    states[header] = (Some(header_state), true);
    let (mut final_registers, mut tests) = (None::<Registers>, Vec::new());
    while let Some(vertex) = states.iter().position(|&(_, is_pending)| is_pending) {
        states[vertex].1 = false;
        let edges = flow.blocks[graph.blocks[vertex]].edges.clone();
        execute_again(interpreter, flow, graph.blocks[vertex], states[vertex].0.as_ref()?)?;
        tests.retain(|(edge, _)| !edges.contains(edge));
        for (edge, (transition, state)) in edges.zip(&interpreter.successors) {
            tests.extend(transition.test.map(|test| (edge, test)));
            let Some(arc) = graph.find_arc(edge) else { continue };
            match (&mut states[arc.to], &mut final_registers) {
                (_, Some(known)) if arc.to == header => _ = known.merge(&state.registers, false),
                (_, unknown) if arc.to == header => *unknown = Some(state.registers),
                ((Some(known), is_pending), _) => {
                    *is_pending |= known.merge(state, &mut interpreter.arena, true)
                }
                (unknown, _) => *unknown = (Some(*state), true),
            }
        }
    }
    Some(Iteration { registers: final_registers?, tests })
}
