//! The calls and jumps between units, which decide how and in what order they are analysed.

use super::graph::{Graph, Node};
use super::semantics::Control;
use super::targets::Destination;

impl Graph<'_> {
    /// For each unit, whether it is more than a fragment of the routines that jump to it.
    pub fn find_standalone_units(&self) -> Vec<bool> {
        let unit_count = self.program.units.len();
        let (mut is_called, mut is_jumped_to) = (vec![false; unit_count], vec![false; unit_count]);
        let has_reference = |node: &&Node| {
            node.location.is_some() || !matches!(node.destination, Destination::Dynamic)
        };
        for node in self.nodes.iter().filter(has_reference) {
            let is_call = node.get_control() == Control::Call;
            for target in node.destination.iterate_nodes().filter(|_| is_call) {
                is_called[self[target].unit] |= self.is_unit_start(target);
            }
            let jumps = node.destination.iterate_nodes().filter(|_| !is_call);
            for target in jumps.chain(self.get_loaded_code(node)).chain(self.get_trampoline(node)) {
                is_jumped_to[self[target].unit] |= self[target].unit != node.unit;
            }
        }
        let is_root =
            |unit| self.get_contract(unit).interrupt || self.get_contract(unit).never_returns;
        (0..unit_count)
            .map(|unit| is_called[unit] || !is_jumped_to[unit] || is_root(unit))
            .collect()
    }

    /// All units, each after those that it calls or jumps to, except in cycles.
    pub fn sort_units_callees_first(&self) -> Vec<usize> {
        let iterate_callees = |unit| {
            let nodes = self.get_unit_nodes(unit).iter();
            nodes.flat_map(|node| node.destination.iterate_nodes()).map(|node| self[node].unit)
        };
        let mut is_visited = vec![false; self.program.units.len()];
        let (mut order, mut path) = (Vec::new(), Vec::new());
        for root in 0..is_visited.len() {
            if !std::mem::replace(&mut is_visited[root], true) {
                path.push((root, iterate_callees(root)));
            }
            while let Some((unit, callees)) = path.last_mut() {
                match callees.find(|&callee| !std::mem::replace(&mut is_visited[callee], true)) {
                    Some(callee) => path.push((callee, iterate_callees(callee))),
                    None => {
                        order.push(*unit);
                        path.pop();
                    }
                }
            }
        }
        order
    }
}
