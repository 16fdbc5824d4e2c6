//! Executes the blocks that an entry can reach until their states reach a fixed point.

use super::Checker;
use super::graph::NodeId;
use super::interpreter::{Direction, Event, Interpreter, State, Target, Transition};
use super::loops::compute_arrival_times;
use super::summary::Key;
use super::time::Time;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// The limit on the copies of blocks that unrolling may make.
const MAX_UNROLLED_BLOCKS: usize = 4096;

/// Distinguishes the copies of a block in unrolled loop iterations. It is 0 without unrolling.
type Iteration = u32;

pub(super) struct Block {
    pub target: Target,
    iteration: Iteration,
    /// The join of all states that reach it; `None` if only shortcuts do.
    pub state: Option<State>,
    /// The results of its last execution, which had the most general state.
    pub edges: Range<usize>,
    events: Range<usize>,
    is_queued: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub transition: Transition,
}

/// The control-flow graph of one analysis. Block 0 is the entry, and edges are sorted by source.
pub(super) struct FlowGraph {
    pub blocks: Vec<Block>,
    pub edges: Vec<Edge>,
}

pub(super) struct Analysis {
    /// Each return or unwind, with the state and the time there.
    pub exits: Vec<(Target, State, Time)>,
    pub events: Vec<Event>,
    /// `#[loops]` attributes that constant counters contradict.
    pub loop_errors: Vec<(NodeId, String)>,
    pub depends_on_bank: bool,
    pub has_backward_jump: bool,
}

impl Checker<'_> {
    /// Analyses `key`. Returns `None` only if `unrolls_loops` makes too many blocks.
    pub fn analyse(&mut self, key: Key, unrolls_loops: bool) -> Option<Analysis> {
        let mut solver = Solver {
            interpreter: Interpreter::new(self, key, unrolls_loops),
            flow: FlowGraph { blocks: Vec::with_capacity(8), edges: Vec::with_capacity(16) },
            block_indexes: FxHashMap::with_capacity_and_hasher(8, Default::default()),
            worklist: BinaryHeap::new(),
            previous_iterations: Vec::new(),
            next_iterations: FxHashMap::default(),
        };
        solver.solve()?;
        Some(solver.into_analysis())
    }
}

struct Solver<'c, 'a> {
    interpreter: Interpreter<'c, 'a>,
    flow: FlowGraph,
    block_indexes: FxHashMap<(Target, Iteration), usize>,
    /// In source order, so that most blocks are executed once.
    worklist: BinaryHeap<Reverse<(Iteration, NodeId, usize)>>,
    /// The predecessor of each iteration from 1 on, and the successor that each jump starts.
    previous_iterations: Vec<Iteration>,
    next_iterations: FxHashMap<(Iteration, NodeId), Iteration>,
}

impl Solver<'_, '_> {
    fn solve(&mut self) -> Option<()> {
        let entry = self.get_or_add_block(Target::Code(self.interpreter.key.entry), 0);
        self.flow.blocks[entry].state = Some(self.interpreter.state);
        self.enqueue(entry);
        while let Some(Reverse((iteration, start, index))) = self.worklist.pop() {
            if self.interpreter.unrolls_loops && self.flow.blocks.len() > MAX_UNROLLED_BLOCKS {
                return None;
            }
            let (first_event, first_edge) = (self.interpreter.events.len(), self.flow.edges.len());
            let block = &mut self.flow.blocks[index];
            block.is_queued = false;
            self.interpreter
                .execute_block(start, block.state.as_ref().expect("a queued block has a state"));

            let successors = std::mem::take(&mut self.interpreter.successors);
            for &(transition, ref state) in &successors {
                let iteration = self.choose_iteration(&transition, iteration);
                let to = self.get_or_add_block(transition.target, iteration);
                self.flow.edges.push(Edge { from: index, to, transition });
                if !transition.is_shortcut {
                    self.propagate(to, &transition, state);
                }
            }
            self.interpreter.successors = successors;
            let block = &mut self.flow.blocks[index];
            block.events = first_event..self.interpreter.events.len();
            block.edges = first_edge..self.flow.edges.len();
        }
        Some(())
    }

    fn get_or_add_block(&mut self, target: Target, iteration: Iteration) -> usize {
        *self.block_indexes.entry((target, iteration)).or_insert_with(|| {
            let block = Block {
                target,
                iteration,
                state: None,
                edges: 0..0,
                events: 0..0,
                is_queued: false,
            };
            self.flow.blocks.push(block);
            self.flow.blocks.len() - 1
        })
    }

    fn enqueue(&mut self, index: usize) {
        let block = &mut self.flow.blocks[index];
        if let Target::Code(start) = block.target
            && !std::mem::replace(&mut block.is_queued, true)
        {
            self.worklist.push(Reverse((block.iteration, start, index)));
        }
    }

    /// A jump back that is certain starts a new iteration. Any other returns to the latest copy of
    /// its target. Every choice is sound, because it only partitions the paths.
    fn choose_iteration(&mut self, transition: &Transition, current: Iteration) -> Iteration {
        if transition.is_certain {
            return *self.next_iterations.entry((current, transition.node)).or_insert_with(|| {
                self.previous_iterations.push(current);
                self.previous_iterations.len() as Iteration
            });
        }
        if current == 0 || transition.direction == Direction::Forward {
            return current;
        }
        let get_previous =
            |it: &Iteration| Some(self.previous_iterations[it.checked_sub(1)? as usize]);
        std::iter::successors(Some(current), get_previous)
            .find(|&iteration| self.block_indexes.contains_key(&(transition.target, iteration)))
            .unwrap_or(current)
    }

    fn propagate(&mut self, to: usize, transition: &Transition, state: &State) {
        let Some(known) = &mut self.flow.blocks[to].state else {
            self.flow.blocks[to].state = Some(*state);
            return self.enqueue(to);
        };
        let depths = [state.stack.get_depth(), known.stack.get_depth()];
        let interpreter = &mut self.interpreter;
        if let Target::Code(target) = transition.target
            && depths[0] != depths[1]
            && !allows_variable_depth(interpreter, target)
        {
            let [here, elsewhere] = depths.map(|depth| interpreter.format_pushed_size(depth));
            let message = format!(
                "the stack is unbalanced: this path reaches {} with {here} pushed, and another with {elsewhere}; if a later loop balances it, declare `#[stack_depth(...)]` after that",
                interpreter.graph.format_node_and_source(target)
            );
            return interpreter.events.push(Event::Error(transition.node, message));
        }
        let widen = matches!(transition.direction, Direction::Backward(_));
        if known.merge(state, &mut interpreter.arena, widen) {
            self.enqueue(to);
        }
    }

    fn into_analysis(self) -> Analysis {
        let Self { mut interpreter, mut flow, .. } = self;
        let mut is_current = vec![false; interpreter.events.len()];
        let all_edges = std::mem::take(&mut flow.edges);
        flow.edges.reserve(all_edges.len());
        for block in &mut flow.blocks {
            is_current[block.events.clone()].fill(true);
            let first_edge = flow.edges.len();
            flow.edges.extend_from_slice(&all_edges[block.edges.clone()]);
            block.edges = first_edge..flow.edges.len();
        }
        let mut events = std::mem::take(&mut interpreter.events);
        let mut is_current = is_current.into_iter();
        events.retain(|_| is_current.next() == Some(true));

        let (times, loop_errors) = compute_arrival_times(&mut interpreter, &flow);
        // Unrolling can prune the exit of a loop that never ends. That must not hide the loop's time.
        let loop_times = times.iter().flatten().filter(|_| interpreter.unrolls_loops);
        let endless_time = loop_times.fold(Time::ZERO, |all, time| all + time.repeat(0, 0));
        let exits = (flow.blocks.iter().zip(times))
            .filter(|(block, _)| !matches!(block.target, Target::Code(_)))
            .filter_map(|(block, time)| Some((block.target, block.state?, time? + endless_time)));
        Analysis {
            exits: exits.collect(),
            events,
            loop_errors,
            depends_on_bank: interpreter.depends_on_bank,
            has_backward_jump: flow
                .edges
                .iter()
                .any(|it| it.transition.direction > Direction::Indirect),
        }
    }
}

/// Whether paths may reach `target` with different depths, because the depth is established later.
fn allows_variable_depth(interpreter: &Interpreter, target: NodeId) -> bool {
    let graph = interpreter.graph;
    let nodes = graph.get_unit_nodes(graph[target].unit);
    graph.replaces_stack(target)
        || nodes.iter().any(|it| it.get_annotations().stack_depth.is_some())
}
