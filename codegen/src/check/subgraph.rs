//! A subset of a flow graph's blocks and edges, and its strongly connected components.

use super::dataflow::FlowGraph;

/// An edge between two vertices of a [`Subgraph`].
#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub from: usize,
    pub to: usize,
    /// The index in the flow graph.
    pub edge: usize,
}

pub(super) struct Subgraph {
    /// The flow graph's block for each vertex, in ascending order.
    pub blocks: Vec<usize>,
    /// Sorted by `from` and by `edge`.
    pub arcs: Vec<Arc>,
}

pub(super) struct Components {
    /// The vertices by component in topological order, and ascending within each component.
    pub order: Vec<usize>,
    /// The component of each vertex.
    pub indexes: Vec<usize>,
}

impl Subgraph {
    pub fn from_flow_graph(flow: &FlowGraph) -> Self {
        let arcs =
            flow.edges.iter().enumerate().map(|(edge, it)| Arc { from: it.from, to: it.to, edge });
        Self { blocks: (0..flow.blocks.len()).collect(), arcs: arcs.collect() }
    }

    pub fn get_outgoing(&self, vertex: usize) -> &[Arc] {
        let rest = &self.arcs[self.arcs.partition_point(|arc| arc.from < vertex)..];
        &rest[..rest.iter().take_while(|arc| arc.from == vertex).count()]
    }

    pub fn find_arc(&self, edge: usize) -> Option<&Arc> {
        Some(&self.arcs[self.arcs.binary_search_by_key(&edge, |arc| arc.edge).ok()?])
    }

    /// The subgraph that `vertices`, which are sorted, induce.
    pub fn select_vertices(&self, vertices: &[usize]) -> Self {
        let mut arcs = Vec::with_capacity(2 * vertices.len());
        for (from, &vertex) in vertices.iter().enumerate() {
            for arc in self.get_outgoing(vertex) {
                arcs.extend(vertices.binary_search(&arc.to).map(|to| Arc { from, to, ..*arc }));
            }
        }
        Self { blocks: vertices.iter().map(|&vertex| self.blocks[vertex]).collect(), arcs }
    }

    pub fn remove_arcs(&self, is_removed: impl Fn(&Arc) -> bool) -> Self {
        let arcs = self.arcs.iter().filter(|arc| !is_removed(arc));
        Self { blocks: self.blocks.clone(), arcs: arcs.copied().collect() }
    }

    /// Whether a nonempty path of arcs that `is_allowed` leads from `vertex` back to it.
    pub fn has_cycle_through(&self, vertex: usize, is_allowed: impl Fn(&Arc) -> bool) -> bool {
        let (mut is_reached, mut pending) = (vec![false; self.blocks.len()], vec![vertex]);
        while let Some(from) = pending.pop() {
            for arc in self.get_outgoing(from).iter().filter(|arc| is_allowed(arc)) {
                if !std::mem::replace(&mut is_reached[arc.to], true) {
                    pending.push(arc.to);
                }
            }
        }
        is_reached[vertex]
    }

    /// The path-based algorithm of Gabow, without recursion.
    pub fn find_components(&self) -> Components {
        const UNVISITED: usize = usize::MAX;
        let count = self.blocks.len();
        // While a vertex is on `stack`, its position there. Afterwards, `count` plus its component.
        let mut marks = vec![UNVISITED; count];
        let (mut stack, mut order) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut roots, mut path) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for start in 0..count {
            let mut next = Some(start).filter(|&start| marks[start] == UNVISITED);
            loop {
                if let Some(vertex) = next.take() {
                    marks[vertex] = stack.len();
                    roots.push(stack.len());
                    stack.push(vertex);
                    path.push((vertex, self.get_outgoing(vertex).iter()));
                }
                let Some((vertex, arcs)) = path.last_mut() else { break };
                match arcs.next() {
                    Some(arc) if marks[arc.to] == UNVISITED => next = Some(arc.to),
                    Some(arc) => while roots.pop_if(|root| marks[arc.to] < *root).is_some() {},
                    None => {
                        if let Some(root) = roots.pop_if(|root| *root == marks[*vertex]) {
                            let component = count + order.len();
                            stack[root..].sort_unstable_by_key(|&it| std::cmp::Reverse(it));
                            order.extend(stack.drain(root..).inspect(|&it| marks[it] = component));
                        }
                        path.pop();
                    }
                }
            }
        }
        order.reverse();
        Components { order, indexes: marks }
    }
}
