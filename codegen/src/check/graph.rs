//! The program's instructions as nodes of a control-flow graph.

use super::environment::BankState;
use super::semantics::{Control, Operation, Semantics};
use super::targets::Destination;
use crate::ir::code::{Annotations, Instruction, NO_ANNOTATIONS, StatementKind};
use crate::ir::section::{Contract, Role};
use crate::program::{Location, Program, Unit};
use crate::{Banks, Expr, Paging, SourceLocation};
use std::ops::{Index, Range};
use xeo3_codegen_isa::{Field, Mnemonic};

pub(super) type NodeId = u32;

pub(super) struct Graph<'a> {
    pub program: &'a Program,
    pub nodes: Vec<Node<'a>>,
    /// The nodes of each unit, in address order.
    pub unit_nodes: Vec<Range<NodeId>>,
}

/// An instruction, or the whole of a section whose contract is trusted.
pub(super) struct Node<'a> {
    pub unit: usize,
    pub offset: u32,
    statement_index: u32,
    /// `None` for a trusted section, and for an opcode that is written as `db`.
    pub instruction: Option<&'a Instruction>,
    /// `None` for a trusted section.
    pub semantics: Option<&'static Semantics>,
    /// The value of its immediate operand, absolute address, port or bit number.
    pub number: u16,
    /// Where `number` points, if it is based on a label.
    pub location: Option<Location>,
    /// The program may overwrite `number`.
    pub is_self_modified: bool,
    /// Control may arrive other than from the previous node.
    pub is_block_start: bool,
    /// The instruction at the address just after this one.
    pub next: Option<NodeId>,
    pub destination: Destination,
}

impl<'a> Node<'a> {
    pub fn get_annotations(&self) -> &'a Annotations {
        self.instruction.map_or(&NO_ANNOTATIONS, Instruction::annotations)
    }

    pub fn get_control(&self) -> Control {
        self.semantics.map_or(Control::Jump, |semantics| semantics.control)
    }

    pub fn has_operation(&self, predicate: impl Fn(Operation) -> bool) -> bool {
        self.semantics.is_some_and(|semantics| predicate(semantics.operation))
    }

    /// Whether it is `ld (nn), r`.
    pub fn is_direct_store(&self) -> bool {
        self.semantics.is_some_and(|Semantics { form, .. }| {
            matches!(form.fields[0], Some((Field::Word, _))) && form.operands[0].indirect
        })
    }

    /// The instruction that may run next without a jump.
    pub fn get_fall_through(&self) -> Option<NodeId> {
        let semantics = self.semantics?;
        let continues = matches!(semantics.control, Control::Sequential | Control::Call);
        self.next.filter(|_| continues || semantics.is_conditional())
    }
}

impl<'a> Index<NodeId> for Graph<'a> {
    type Output = Node<'a>;

    fn index(&self, node: NodeId) -> &Node<'a> {
        &self.nodes[node as usize]
    }
}

/// Whether the unit's contract is used in place of an analysis.
fn is_trusted(unit: &Unit) -> bool {
    let definition = unit.definition();
    definition.role == Role::Generated || definition.contract.trusted || definition.is_in_rom()
}

impl<'a> Graph<'a> {
    pub fn new(program: &'a Program) -> Self {
        let routines = program.units.iter().filter(|unit| unit.definition().role == Role::Routine);
        let nodes = Vec::with_capacity(routines.map(|unit| unit.statements().len()).sum());
        let mut graph = Self { program, nodes, unit_nodes: Vec::new() };
        for (index, unit) in program.units.iter().enumerate() {
            let first = graph.nodes.len() as NodeId;
            if is_trusted(unit) {
                graph.nodes.push(graph.create_node(index, 0));
            } else {
                graph.add_instructions(index, unit);
            }
            graph.unit_nodes.push(first..graph.nodes.len() as NodeId);
            graph.link_consecutive_nodes(index);
        }
        graph.mark_self_modified_nodes();
        graph.resolve_destinations();
        graph
    }

    fn create_node(&self, unit: usize, statement_index: usize) -> Node<'a> {
        Node {
            unit,
            offset: self.program.units[unit].offsets[statement_index] as u32,
            statement_index: statement_index as u32,
            instruction: None,
            semantics: None,
            number: 0,
            location: None,
            is_self_modified: false,
            is_block_start: false,
            next: None,
            destination: Destination::Dynamic,
        }
    }

    fn add_instructions(&mut self, unit_index: usize, unit: &'a Unit) {
        // The index of the previous instruction's statement, and whether it is a call.
        let mut previous: Option<(usize, bool)> = None;
        for (index, statement) in unit.statements().iter().enumerate() {
            let StatementKind::Instruction(instruction) = &statement.kind else { continue };
            if let Some((previous_index, false)) = previous
                && unit.offsets[previous_index + 1] + 1 == unit.offsets[index]
            {
                self.add_skip_opcode(unit_index, previous_index + 1..index);
            }
            let semantics = Semantics::from_form(unit.form(index, instruction));
            let mut node = Node {
                instruction: Some(instruction),
                semantics: Some(semantics),
                is_self_modified: instruction.patched != [false; 2],
                ..self.create_node(unit_index, index)
            };
            for (field, number) in semantics.form.fields.iter().zip(&instruction.numbers) {
                if field.is_some_and(|(field, _)| field != Field::Displacement) {
                    (node.number, node.location) = self.evaluate_operand(unit_index, number);
                }
            }
            self.nodes.push(node);
            previous = Some((index, semantics.control == Control::Call));
        }
    }

    fn evaluate_operand(&self, unit: usize, number: &Expr) -> (u16, Option<Location>) {
        if let Some(constant) = number.constant() {
            return (constant as u16, None);
        }
        let location = self.program.locate(Some(unit), number);
        let value = match location {
            Some(Location { unit, offset }) => self.program.units[unit].address as i64 + offset,
            None => self.program.evaluate(Some(unit), number).expect("the operand was encoded"),
        };
        (value as u16, location)
    }

    /// Adds the single data byte among `statements` if it is an opcode whose immediate operand
    /// skips what follows, as in `db 0x21; two: ld a, 2`.
    fn add_skip_opcode(&mut self, unit_index: usize, mut statements: Range<usize>) {
        let unit = &self.program.units[unit_index];
        let opcode = unit.bytes[unit.offsets[statements.start]];
        let semantics = Semantics::all().iter().find(|Semantics { form, operation, .. }| {
            use Operation::{Arithmetic, Load, LoadPairImmediate, Logic};
            let is_immediate =
                |field: &(Field, usize)| matches!(field, (Field::Byte | Field::Word, 1));
            form.bytes[0] == opcode
                && matches!(operation, Load(..) | LoadPairImmediate(_) | Arithmetic(_) | Logic(_))
                && form.fields.iter().flatten().any(is_immediate)
        });
        if semantics.is_some()
            && let Some(index) = statements.find(|&it| unit.offsets[it] < unit.offsets[it + 1])
        {
            let node = self.create_node(unit_index, index);
            self.nodes.push(Node { semantics, is_self_modified: true, ..node });
        }
    }

    fn link_consecutive_nodes(&mut self, unit: usize) {
        let Range { start, end } = self.unit_nodes[unit];
        for id in start..end {
            let Some(semantics) = self[id].semantics else { continue };
            let next_offset = self[id].offset + semantics.form.bytes.len() as u32;
            let next = (id + 1..end).find(|&next| self[next].offset >= next_offset);
            let Some(next) = next.filter(|&next| self[next].offset == next_offset) else {
                continue;
            };
            self.nodes[id as usize].next = Some(next);
            self.nodes[next as usize].is_block_start |= next != id + 1;
        }
    }

    /// Finds operands that are addressed as `label + 1` and not named with `@`.
    fn mark_self_modified_nodes(&mut self) {
        let mut references: Vec<(Location, bool)> = (self.nodes.iter())
            .filter(|node| node.get_control() == Control::Sequential)
            .filter_map(|node| Some((node.location?, node.is_direct_store())))
            .collect();
        for (index, unit) in self.program.units.iter().enumerate() {
            for statement in unit.statements() {
                if let StatementKind::Value(Field::Word, value) = &statement.kind {
                    references
                        .extend(self.program.locate(Some(index), value).map(|it| (it, false)));
                }
            }
        }
        for (location, is_store) in references {
            let nodes = self.get_unit_nodes(location.unit);
            let count = nodes.partition_point(|node| i64::from(node.offset) <= location.offset);
            let Some(index) = count.checked_sub(1) else { continue };
            let node = &mut self.nodes[self.unit_nodes[location.unit].start as usize + index];
            let Some(Semantics { form, control, .. }) = node.semantics else { continue };
            let byte_index = location.offset - i64::from(node.offset);
            let is_operand = (1..form.bytes.len() as i64).contains(&byte_index);
            node.is_self_modified |= match control {
                Control::Sequential => is_operand || is_store && byte_index == 0,
                _ => is_operand && is_store,
            };
        }
    }

    pub fn get_unit_nodes(&self, unit: usize) -> &[Node<'a>] {
        let Range { start, end } = self.unit_nodes[unit];
        &self.nodes[start as usize..end as usize]
    }

    /// The node that starts at `location`. Every address in a trusted section is that section's node.
    pub fn find_node(&self, location: Location) -> Option<NodeId> {
        let index = match self.get_unit_nodes(location.unit) {
            [Node { semantics: None, .. }] => 0,
            nodes => nodes.binary_search_by_key(&location.offset, |it| it.offset.into()).ok()?,
        };
        Some(self.unit_nodes[location.unit].start + index as NodeId)
    }

    /// The node at `address`, an expression in the unit `from`.
    pub fn find_node_by_address(&self, from: usize, address: &Expr) -> Option<NodeId> {
        self.find_node(self.program.locate(Some(from), address)?)
    }

    pub fn find_unit_start(&self, unit: usize) -> Option<NodeId> {
        self.find_node(Location { unit, offset: 0 })
    }

    pub fn is_unit_start(&self, node: NodeId) -> bool {
        self[node].offset == 0
    }

    pub fn get_address(&self, node: NodeId) -> u16 {
        (self.program.units[self[node].unit].address + self[node].offset as usize) as u16
    }

    pub fn get_source(&self, node: NodeId) -> SourceLocation {
        let unit = &self.program.units[self[node].unit];
        match self[node].semantics {
            Some(_) => unit.statements()[self[node].statement_index as usize].source,
            None => unit.definition().source,
        }
    }

    pub fn get_contract(&self, unit: usize) -> &'a Contract {
        &self.program.units[unit].definition().contract
    }

    /// The code whose address `node` loads into a register pair.
    pub fn get_loaded_code(&self, node: &Node) -> Option<NodeId> {
        let is_load = node.has_operation(|it| matches!(it, Operation::LoadPairImmediate(_)));
        self.find_node(node.location.filter(|_| is_load && !node.is_self_modified)?)
    }

    /// Whether execution from `start` sets SP before it branches or uses the stack.
    pub fn replaces_stack(&self, start: NodeId) -> bool {
        use Operation::{ExchangeWithStack, IncrementSp, LoadSp, Pop, Push};
        let uses_sp =
            |it| matches!(it, LoadSp | Push(_) | Pop(_) | ExchangeWithStack(_) | IncrementSp(_));
        std::iter::successors(Some(&self[start]), |node| Some(&self[node.next?]))
            .find(|node| node.get_control() != Control::Sequential || node.has_operation(uses_sp))
            .is_some_and(|node| node.has_operation(|operation| operation == LoadSp))
    }

    /// Whether the unit has an instruction with `mnemonic`.
    pub fn contains_mnemonic(&self, unit: usize, mnemonic: Mnemonic) -> bool {
        self.iterate_instructions(unit).any(|instruction| instruction.form.mnemonic == mnemonic)
    }

    /// The instructions of a unit in source order, even if it is trusted.
    pub fn iterate_instructions(&self, unit: usize) -> impl Iterator<Item = &'a Instruction> {
        self.program.units[unit].statements().iter().filter_map(|statement| match &statement.kind {
            StatementKind::Instruction(instruction) => Some(instruction),
            _ => None,
        })
    }

    /// The banks of which one must be paged for `unit` to be in the address space.
    pub fn get_mapping_banks(&self, unit: usize) -> Banks {
        let unit = &self.program.units[unit];
        if unit.is_paged() { unit.banks } else { Banks::ANY }
    }

    /// The banks with which the routine `unit` may be entered.
    pub fn get_entry_banks(&self, unit: usize) -> Banks {
        let any = BankState::at_entry(Banks::ANY);
        let needs = self.get_contract(unit).needs.as_ref();
        let declared = needs.map_or(any, |needs| self.resolve_paging(unit, needs, any, any));
        self.get_mapping_banks(unit).and(declared.banks)
    }

    /// The state that an attribute in `unit` declares, given the states that it can refer to.
    pub fn resolve_paging(
        &self,
        unit: usize,
        paging: &Paging,
        at_entry: BankState,
        before_instruction: BankState,
    ) -> BankState {
        match paging {
            Paging::Restored => at_entry,
            Paging::Unchanged => before_instruction,
            Paging::OneOf(banks) => BankState::from_banks(*banks),
            Paging::BankOf(section) => {
                let section = self.program.locate(Some(unit), section);
                BankState::from_banks(
                    section.map_or(Banks::ANY, |it| self.program.units[it.unit].banks),
                )
            }
        }
    }
}
