//! The shortest and longest paths through a flow graph whose loops have bounds.
//!
//! Strongly connected components are visited in topological order. A cyclic one is opened by
//! removing the edges that close its outermost loop. The time of one pass through the rest, found
//! by recursion, is then multiplied by the bound.

use super::counter::{CountedLoop, infer_counted_loop};
use super::dataflow::FlowGraph;
use super::graph::NodeId;
use super::interpreter::{Direction, Interpreter, Target, Transition};
use super::semantics::Control;
use super::subgraph::{Arc, Components, Subgraph};
use super::time::{Time, UnboundedCause};
use crate::error::format_count;

/// Each loop that is entered other than at its header doubles the work of those inside it.
const MAX_SIDE_ENTRY_DEPTH: usize = 10;

/// The time from the entry to the start of each block, and the `#[loops]` attributes that are false.
pub(super) fn compute_arrival_times(
    interpreter: &mut Interpreter,
    flow: &FlowGraph,
) -> (Vec<Option<Time>>, Vec<(NodeId, String)>) {
    let mut times = vec![None; flow.blocks.len()];
    times[0] = Some(Time::ZERO);
    let mut solver = TimeSolver { interpreter, flow, errors: Vec::new() };
    solver.propagate(&Subgraph::from_flow_graph(flow), &mut times, 0);
    (times, solver.errors)
}

pub(super) fn format_bound_error((min, max): (u64, u64), count: u64) -> String {
    let declared = if count < min { format!("at least {min}") } else { format!("at most {max}") };
    format!(
        "`#[loops(...)]` declares {declared}, but the constant counter gives {}",
        format_count(count, "iteration")
    )
}

/// How often the edges that close one loop are taken, in total, each time that it is entered.
struct Bound {
    /// The indexes of those edges, sorted.
    closing_edges: Vec<usize>,
    min_jumps: u64,
    max_jumps: u64,
}

/// A [`Bound`] that the `#[loops]` of `node` states.
struct DeclaredBound {
    bound: Bound,
    node: NodeId,
    /// No other attribute bounds the jumps of this loop.
    is_total: bool,
}

struct TimeSolver<'s, 'c, 'a> {
    interpreter: &'s mut Interpreter<'c, 'a>,
    flow: &'s FlowGraph,
    errors: Vec<(NodeId, String)>,
}

fn join_arrival(slot: &mut Option<Time>, time: Time) {
    *slot = Some(slot.map_or(time, |known| known.join(time)));
}

impl TimeSolver<'_, '_, '_> {
    fn get_transition(&self, arc: &Arc) -> &Transition {
        &self.flow.edges[arc.edge].transition
    }

    /// Extends `times`, at which control enters `graph`, to all its vertices.
    fn propagate(&mut self, graph: &Subgraph, times: &mut [Option<Time>], depth: usize) {
        let Components { order, indexes } = graph.find_components();
        for vertices in order.chunk_by(|&first, &second| indexes[first] == indexes[second]) {
            let is_inside = |arc: &Arc| indexes[arc.to] == indexes[vertices[0]];
            let is_cyclic = graph.get_outgoing(vertices[0]).iter().any(is_inside);
            if is_cyclic && vertices.iter().any(|&vertex| times[vertex].is_some()) {
                let mut inner_times: Vec<_> =
                    vertices.iter().map(|&vertex| times[vertex]).collect();
                self.solve_loop(&graph.select_vertices(vertices), &mut inner_times, depth);
                vertices.iter().zip(inner_times).for_each(|(&vertex, time)| times[vertex] = time);
            }
            for &vertex in vertices {
                let Some(time) = times[vertex] else { continue };
                for arc in graph.get_outgoing(vertex).iter().filter(|arc| !is_inside(arc)) {
                    join_arrival(&mut times[arc.to], time + self.get_transition(arc).time);
                }
            }
        }
    }

    /// The same for a strongly connected `graph`.
    fn solve_loop(&mut self, graph: &Subgraph, times: &mut [Option<Time>], depth: usize) {
        let entries: Vec<usize> = (0..times.len()).filter(|&it| times[it].is_some()).collect();
        let bound = match self.find_bound(graph, &entries) {
            Some(bound) if depth < MAX_SIDE_ENTRY_DEPTH => bound,
            bound => {
                let cause = bound.map_or(UnboundedCause::Loop, |_| UnboundedCause::NestingDepth);
                let outer =
                    self.find_outer_arcs(graph, &entries).map(|arc| self.get_transition(arc));
                let closing =
                    outer.max_by_key(|it| it.direction).expect("a cycle returns to its entry");
                return self.propagate_minimum(graph, times, Time::unbounded(closing.node, cause));
            }
        };
        let is_closing = |arc: &Arc| bound.closing_edges.binary_search(&arc.edge).is_ok();
        let closing_arcs = || graph.arcs.iter().filter(|arc| is_closing(arc));
        let open_graph = graph.remove_arcs(is_closing);

        // `later` has the times since a closing jump, and `times` those in the first pass.
        let mut later = vec![None; times.len()];
        closing_arcs().for_each(|arc| later[arc.to] = Some(Time::ZERO));
        if let [entry] = entries[..]
            && let Some(start) = times[entry]
            && closing_arcs().all(|arc| arc.to == entry)
        {
            self.propagate(&open_graph, &mut later, depth);
            times
                .iter_mut()
                .zip(&later)
                .for_each(|(time, later)| *time = later.map(|it| start + it));
        } else {
            self.propagate(&open_graph, &mut later, depth + 1);
            self.propagate(&open_graph, times, depth + 1);
        }

        let get_jump_time = |times: &[Option<Time>]| {
            let jumps = closing_arcs()
                .filter_map(|it| Some(times[it.from]? + self.get_transition(it).time));
            jumps.reduce(Time::join)
        };
        let (Some(first_jump), Some(cycle)) = (get_jump_time(times), get_jump_time(&later)) else {
            return;
        };
        if bound.max_jumps == 0 {
            // The pass that never jumps back may still not end, in an inner loop without a bound.
            return times.iter_mut().flatten().for_each(|time| *time = *time + cycle.repeat(0, 0));
        }
        let last_jump =
            first_jump + cycle.repeat(bound.min_jumps.saturating_sub(1), bound.max_jumps - 1);
        for (slot, rest) in times.iter_mut().zip(later) {
            let Some(time) = rest.map(|rest| last_jump + rest) else { continue };
            if let (Some(first_pass), 1..) = (&mut *slot, bound.min_jumps) {
                first_pass.min = time.min;
            }
            join_arrival(slot, time);
        }
    }

    /// The tighter of the declared and the inferred bound of the outermost loop.
    fn find_bound(&mut self, graph: &Subgraph, entries: &[usize]) -> Option<Bound> {
        let declared = self.find_declared_bound(graph, entries);
        let [header] = *entries else { return Some(declared?.bound) };
        let Some(CountedLoop { min_jumps, max_jumps, is_exact }) =
            infer_counted_loop(self.interpreter, self.flow, graph, header)
        else {
            return Some(declared?.bound);
        };
        let closing_edges =
            graph.arcs.iter().filter(|it| it.to == header).map(|it| it.edge).collect();
        let mut inferred =
            Bound { closing_edges, min_jumps: if is_exact { min_jumps } else { 0 }, max_jumps };
        let Some(DeclaredBound { bound, node, is_total }) = declared else { return Some(inferred) };

        let is_at_header = bound.closing_edges == inferred.closing_edges;
        if !is_exact {
            if is_at_header {
                inferred.min_jumps = bound.min_jumps.min(max_jumps);
            }
            return Some(if bound.max_jumps < max_jumps { bound } else { inferred });
        }
        // The iterations that the attribute counts are its jumps, plus this many.
        let limits = self.interpreter.graph[node].get_annotations().loops?;
        let first_pass = limits.1 - bound.max_jumps;
        if is_total && bound.max_jumps < max_jumps {
            self.errors.push((node, format_bound_error(limits, max_jumps + first_pass)));
        } else if is_total && bound.min_jumps > min_jumps + u64::from(!is_at_header) {
            self.errors.push((node, format_bound_error(limits, min_jumps + first_pass)));
        }
        Some(inferred)
    }

    /// The arcs that are in no inner loop: one that survives removing the arcs to the entries.
    fn find_outer_arcs<'g>(
        &self,
        graph: &'g Subgraph,
        entries: &'g [usize],
    ) -> impl Iterator<Item = &'g Arc> + use<'g> {
        let inner = graph.remove_arcs(|arc| entries.contains(&arc.to)).find_components().indexes;
        graph
            .arcs
            .iter()
            .filter(move |arc| inner[arc.from] != inner[arc.to] || entries.contains(&arc.to))
    }

    fn find_declared_bound(&self, graph: &Subgraph, entries: &[usize]) -> Option<DeclaredBound> {
        let nodes = self.interpreter.graph;
        let create_bound = |node: NodeId, closing: Vec<&Arc>, counts_first_pass: bool, is_total| {
            let (min, max) = nodes[node].get_annotations().loops?;
            let enters_at_header =
                entries.iter().all(|&entry| closing.iter().any(|arc| arc.to == entry));
            // Unrolling may have taken some passes out of the loop.
            let min_jumps = if self.interpreter.unrolls_loops { 0 } else { min.saturating_sub(1) };
            let max_jumps = max.saturating_sub((counts_first_pass && enters_at_header).into());
            let closing_edges = closing.iter().map(|arc| arc.edge).collect();
            Some(DeclaredBound {
                bound: Bound { closing_edges, min_jumps, max_jumps },
                node,
                is_total,
            })
        };
        let unrolled_jumps =
            || graph.arcs.iter().map(|it| self.get_transition(it)).filter(|it| it.is_certain);

        // On the first instruction of a loop, the attribute counts the arrivals by every edge.
        for &entry in entries {
            if let Target::Code(header) = self.flow.blocks[graph.blocks[entry]].target
                && nodes[header].get_annotations().loops.is_some()
                && nodes[header].get_annotations().targets.is_none()
                && nodes[header]
                    .semantics
                    .is_some_and(|it| it.control != Control::Jump && !it.is_repeating())
                && unrolled_jumps().next().is_none()
            {
                return create_bound(
                    header,
                    graph.arcs.iter().filter(|it| it.to == entry).collect(),
                    true,
                    true,
                );
            }
        }

        // A jump bounds a cycle through an unrolled loop only if its own loop encloses that one.
        let get_limits = |arc: &Arc| {
            let Transition { node, target, direction, .. } = *self.get_transition(arc);
            let encloses = |inner: &Transition| matches!(target, Target::Code(it) if (it..node).contains(&inner.node));
            let limits = nodes[node].get_annotations().loops;
            limits.filter(|_| direction != Direction::Forward && unrolled_jumps().all(encloses))
        };
        if graph.arcs.iter().all(|arc| get_limits(arc).is_none()) {
            return None;
        }
        let bounded: Vec<&Arc> =
            self.find_outer_arcs(graph, entries).filter(|it| get_limits(it).is_some()).collect();
        let get_rank =
            |arc: &&&Arc| (self.get_transition(arc).direction, self.get_transition(arc).node);
        let outermost = *bounded.iter().max_by_key(get_rank)?;
        let node = self.get_transition(outermost).node;

        // Jumps to one header with equal limits close one loop if each is an exit test of it.
        let is_conditional =
            |node: NodeId| nodes[node].semantics.is_some_and(|it| it.is_conditional());
        let is_exit_test = |arc: &Arc| {
            let falls_through_inside =
                |it: &Arc| self.get_transition(it).direction == Direction::Forward;
            is_conditional(self.get_transition(arc).node)
                && !graph.get_outgoing(arc.from).iter().any(falls_through_inside)
        };
        let is_closing = |arc: &&Arc| {
            self.get_transition(arc).node == node
                || (arc.to, get_limits(arc)) == (outermost.to, get_limits(outermost))
                    && is_exit_test(arc)
                    && is_exit_test(outermost)
        };
        let closing: Vec<&Arc> = bounded.iter().copied().filter(is_closing).collect();
        let is_total = closing.len() == bounded.len();
        // After the last pass, an unconditional jump is taken once more, to reach the exit test.
        create_bound(node, closing, is_conditional(node), is_total)
    }

    /// Finds the shortest paths in a loop that has no bound.
    fn propagate_minimum(&self, graph: &Subgraph, times: &mut [Option<Time>], unbounded: Time) {
        let mut pending: Vec<usize> = (0..times.len()).rev().collect();
        while let Some(vertex) = pending.pop() {
            for arc in graph.get_outgoing(vertex) {
                if let Some(time) = times[vertex].map(|time| time + self.get_transition(arc).time)
                    && times[arc.to].is_none_or(|known| time.min < known.min)
                {
                    times[arc.to] = Some(time);
                    pending.push(arc.to);
                }
            }
        }
        times.iter_mut().flatten().for_each(|time| *time = *time + unbounded);
    }
}
