//! Resolves the destinations of jumps, calls and returns.

use super::graph::{Graph, Node, NodeId};
use super::semantics::Control;
use crate::Expr;
use crate::program::Location;

/// The longest sequence of instructions that is recognised as the body of an unrolled loop.
const MAX_UNROLLED_LENGTH: usize = 16;

pub(super) enum Destination {
    /// Known only from a register or the stack, if control goes anywhere.
    Dynamic,
    Direct(NodeId),
    /// Declared by `#[targets]`.
    Listed(Box<Targets>),
    /// A bare address that has no contract, such as one in the ROM.
    External,
    Invalid(Box<str>),
}

#[derive(Default)]
pub(super) struct Targets {
    pub nodes: Vec<NodeId>,
    /// Addresses such as `run + 8` that the program loads, where `run` is a named target.
    pub interior_nodes: Vec<NodeId>,
    /// The end of each unrolled loop that a named target starts with. A computed address may skip
    /// that far, which lowers the minimum time.
    pub unrolled_ends: Vec<NodeId>,
    pub has_external: bool,
}

impl Destination {
    pub fn iterate_nodes(&self) -> impl Iterator<Item = NodeId> {
        let (nodes, interior_nodes): (&[NodeId], &[NodeId]) = match self {
            Self::Direct(node) => (std::slice::from_ref(node), &[]),
            Self::Listed(targets) => (&targets.nodes, &targets.interior_nodes),
            _ => (&[], &[]),
        };
        nodes.iter().chain(interior_nodes).copied()
    }
}

impl<'a> Graph<'a> {
    pub fn resolve_destinations(&mut self) {
        let mut indirect_nodes = Vec::new();
        for id in 0..self.nodes.len() as NodeId {
            let node = &self[id];
            let has_targets = self.get_declared_targets(node).is_some();
            if node.get_control() == Control::Sequential && !has_targets {
                continue;
            }
            let destination = self.resolve_destination(node);
            self.set_destination(
                id,
                destination.unwrap_or_else(|it| Destination::Invalid(it.into())),
            );
            indirect_nodes.extend(has_targets.then_some(id));
        }
        if !indirect_nodes.is_empty() {
            self.add_computed_entries(&indirect_nodes);
        }
    }

    fn set_destination(&mut self, id: NodeId, destination: Destination) {
        let unrolled_ends = match &destination {
            Destination::Listed(targets) => &targets.unrolled_ends[..],
            _ => &[],
        };
        for target in destination.iterate_nodes().chain(unrolled_ends.iter().copied()) {
            self.nodes[target as usize].is_block_start = true;
        }
        self.nodes[id as usize].destination = destination;
    }

    fn get_declared_targets(&self, node: &Node<'a>) -> Option<&'a [Expr]> {
        match node.semantics {
            Some(_) => node.get_annotations().targets.as_deref(),
            None => Some(&self.get_contract(node.unit).targets[..]).filter(|it| !it.is_empty()),
        }
    }

    fn resolve_destination(&self, node: &Node<'a>) -> Result<Destination, String> {
        let has_operand = node.semantics.is_some_and(|it| it.form.fields != [None; 2]);
        match (self.get_declared_targets(node), node.location) {
            (Some(_), _) if node.get_control() == Control::Sequential => {
                Err("only a jump, call or return can have `#[targets]`".into())
            }
            (Some(targets), _) => self.resolve_targets(node, targets),
            (None, _) if node.is_self_modified => Err(
                "this operand is self-modified, so `#[targets(...)]` must list its destinations"
                    .into(),
            ),
            (None, _) if !has_operand => Ok(Destination::Dynamic),
            (None, Some(location)) => self
                .find_node(location)
                .map(Destination::Direct)
                .ok_or_else(|| self.format_not_code_error(location)),
            (None, None) => Ok(self
                .find_pinned_code(node.number)
                .map_or(Destination::External, Destination::Direct)),
        }
    }

    /// The locations of `address` in the sections that have an `#[at]`.
    pub fn find_pinned_locations(&self, address: u16) -> impl Iterator<Item = Location> {
        self.program.units.iter().enumerate().filter_map(move |(index, unit)| {
            unit.definition().constraints.at?;
            let offset = usize::from(address).checked_sub(unit.address)?;
            (offset < unit.size().max(1)).then_some(Location { unit: index, offset: offset as i64 })
        })
    }

    /// The code at a bare address, if exactly one section with an `#[at]` covers it.
    fn find_pinned_code(&self, address: u16) -> Option<NodeId> {
        let mut locations = self.find_pinned_locations(address);
        self.find_node(locations.next().filter(|_| locations.next().is_none())?)
    }

    fn resolve_targets(&self, node: &Node, declared: &[Expr]) -> Result<Destination, String> {
        let mut targets = Targets::default();
        if node.is_self_modified {
            targets.nodes.extend(node.location.and_then(|default| self.find_node(default)));
        }
        let mut bare_addresses = Vec::new();
        for target in declared {
            let Some(location) = self.program.locate(Some(node.unit), target) else {
                let address = target.constant().and_then(|it| u16::try_from(it).ok());
                bare_addresses.push(
                    address.ok_or("a target must be a routine, a label, a table or an address")?,
                );
                continue;
            };
            let previous_count = targets.nodes.len();
            match self.find_node(location) {
                Some(code) => targets.nodes.push(code),
                None => {
                    targets.nodes.extend(self.read_table(location, false));
                    bare_addresses.extend(self.read_rom_entries(node.unit, location));
                }
            }
            if targets.nodes.len() == previous_count {
                return Err(self.format_not_code_error(location));
            }
        }
        for address in bare_addresses {
            let code = self.find_pinned_code(address);
            targets.has_external |= code.is_none();
            targets.nodes.extend(code);
        }
        targets.nodes.sort_unstable();
        targets.nodes.dedup();
        Ok(Destination::Listed(Box::new(targets)))
    }

    /// Extends the destinations of `jumps` by the entries that a computed address can reach.
    fn add_computed_entries(&mut self, jumps: &[NodeId]) {
        let mut has_predecessor: Vec<bool> =
            self.nodes.iter().map(|it| it.is_block_start).collect();
        // Each code address that is loaded: the code, the loading unit, and the label it is based on.
        let mut loads = Vec::new();
        for (id, node) in (0..).zip(&self.nodes) {
            if let Some(next) = node.get_fall_through().or_else(|| self.get_resumption(id)) {
                has_predecessor[next as usize] = true;
            }
            if let (Some(code), Some(instruction)) = (self.get_loaded_code(node), node.instruction)
            {
                let base = instruction.numbers[1].base();
                loads.push((
                    code,
                    node.unit,
                    base.and_then(|it| self.find_node_by_address(node.unit, it)),
                ));
            }
        }
        for &jump in jumps {
            let unit = self[jump].unit;
            let destination = &mut self.nodes[jump as usize].destination;
            let mut destination = std::mem::replace(destination, Destination::Dynamic);
            if let Destination::Listed(targets) = &mut destination {
                let declared = self.get_declared_targets(&self[jump]).unwrap_or_default();
                for named in declared.iter().filter_map(|it| self.find_node_by_address(unit, it)) {
                    let offsets = loads.iter().filter(|it| it.2 == Some(named) && it.0 != named);
                    targets.interior_nodes.extend(offsets.map(|it| it.0));
                    targets.unrolled_ends.extend(self.find_unrolled_end(named));
                    if !self.is_unit_start(named) {
                        continue;
                    }
                    // A block without a predecessor can only be entered at a computed address,
                    // but an address that a routine loads itself is for its own jumps.
                    let owner = self[named].unit;
                    let is_private = |it| {
                        owner != unit && loads.iter().any(|load| (load.0, load.1) == (it, owner))
                    };
                    targets.nodes.extend((named + 1..self.unit_nodes[owner].end).filter(|&it| {
                        !has_predecessor[it as usize]
                            && self[it].instruction.is_some()
                            && !is_private(it)
                    }));
                }
                targets.nodes.sort_unstable();
                targets.nodes.dedup();
            }
            self.set_destination(jump, destination);
        }
    }

    /// The node after the repetitions of one sequence of instructions that begin at `start`.
    fn find_unrolled_end(&self, start: NodeId) -> Option<NodeId> {
        let run: Vec<NodeId> = std::iter::successors(Some(start), |&id| {
            self[id].next.filter(|_| self[id].get_control() == Control::Sequential)
        })
        .collect();
        let get_form = |id: &NodeId| self[*id].semantics.map(std::ptr::from_ref);
        let lengths = (1..=MAX_UNROLLED_LENGTH.min(run.len() / 2)).filter_map(|period| {
            let pairs = run.iter().zip(&run[period..run.len() - 1]);
            let matched = pairs.take_while(|(a, b)| get_form(a) == get_form(b)).count();
            (matched >= period).then_some(period + matched)
        });
        lengths.max().map(|length| run[length])
    }

    /// The instruction after the data that follows the call `id`, if data does follow it.
    pub fn get_resumption(&self, id: NodeId) -> Option<NodeId> {
        let call = &self[id];
        let is_before_data = call.get_control() == Control::Call && call.next.is_none();
        Some(id + 1).filter(|next| is_before_data && self.unit_nodes[call.unit].contains(next))
    }

    /// The `jp (hl)` through which a `call` with `#[targets]` reaches them.
    pub fn get_trampoline(&self, call: &Node) -> Option<NodeId> {
        let is_listed = matches!(call.destination, Destination::Listed(_));
        self.find_node(call.location.filter(|_| is_listed && !call.is_self_modified)?)
    }

    fn format_not_code_error(&self, location: Location) -> String {
        let unit = &self.program.units[location.unit];
        let name = unit.name();
        match self.unit_nodes[location.unit].is_empty() {
            true => format!(
                "`{name}` holds no code; if the program writes code there, mark it `#[generated]`"
            ),
            false => format!("no instruction starts at byte {} of `{name}`", location.offset),
        }
    }
}
