//! Reads jump tables, and checks that `#[targets]` attributes cover them.

use super::graph::{Graph, Node, NodeId};
use super::semantics::{Control, Operation};
use super::targets::Destination;
use crate::Errors;
use crate::ir::code::StatementKind;
use crate::program::Location;
use rustc_hash::FxHashSet;
use xeo3_codegen_isa::Field;

/// The numbers in a jump table that are taken for ROM addresses. Smaller ones are usually markers.
const ROM_ENTRIES: std::ops::Range<i64> = 0x100..0x4000;

impl<'a> Graph<'a> {
    /// The data statements from `table` up to the next instruction or, optionally, the next label.
    fn iterate_table(
        &self,
        table: Location,
        ends_at_label: bool,
    ) -> impl Iterator<Item = &'a StatementKind> {
        let unit = &self.program.units[table.unit];
        let first = unit.offsets.partition_point(|&offset| (offset as i64) < table.offset);
        let is_label = |kind: &&StatementKind| kind.label().is_some();
        (unit.statements().iter().skip(first).map(|statement| &statement.kind))
            .skip_while(is_label)
            .take_while(move |kind| {
                !matches!(kind, StatementKind::Instruction(_)) && !(ends_at_label && is_label(kind))
            })
    }

    /// The code that a table refers to.
    pub fn read_table(&self, table: Location, ends_at_label: bool) -> Vec<NodeId> {
        let mut entries = Vec::new();
        for kind in self.iterate_table(table, ends_at_label) {
            if let StatementKind::Value(_, value) = kind {
                value.for_each_pointer(&mut |pointer| {
                    entries.extend(self.find_node_by_address(table.unit, pointer))
                });
            }
        }
        entries
    }

    /// The ROM addresses in a plain table of words that the routine `dispatcher` indexes.
    /// The numbers in threaded code or in an array of records are operands and fields instead.
    pub fn read_rom_entries(&self, dispatcher: usize, table: Location) -> Vec<u16> {
        let loads_table = |node: &Node| {
            node.location == Some(table)
                && node.has_operation(|it| matches!(it, Operation::LoadPairImmediate(_)))
        };
        let words: Option<Vec<Option<i64>>> = (self.iterate_table(table, true))
            .map(|kind| match kind {
                StatementKind::Value(Field::Word, value) => Some(value.constant()),
                _ => None,
            })
            .collect();
        let Some(words) = words.filter(|_| self.get_unit_nodes(dispatcher).iter().any(loads_table))
        else {
            return Vec::new();
        };
        let is_record_length = |length: usize| {
            words.len().is_multiple_of(length)
                && words.iter().zip(&words[length..]).all(|(a, b)| a.is_some() == b.is_some())
        };
        if (2..=words.len() / 2).any(is_record_length) {
            return Vec::new();
        }
        words
            .into_iter()
            .flatten()
            .filter(|it| ROM_ENTRIES.contains(it))
            .map(|it| it as u16)
            .collect()
    }

    /// Reports the entries of jump tables that `#[targets]` attributes cover only in part.
    pub fn check_tables(&self, errors: &mut Errors) {
        let is_indirect = |node: &&Node| matches!(node.destination, Destination::Listed(_));
        let jumps: Vec<&Node> = self.nodes.iter().filter(is_indirect).collect();
        let listed: FxHashSet<NodeId> =
            jumps.iter().flat_map(|jump| jump.destination.iterate_nodes()).collect();
        if listed.is_empty() {
            return;
        }
        let tables: FxHashSet<Location> = (self.nodes.iter())
            .filter(|node| node.get_control() == Control::Sequential)
            .filter_map(|node| self.find_referenced_table(node))
            .collect();
        for table in tables {
            let entries = self.read_table(table, true);
            let Some(&missing) = entries.iter().find(|entry| !listed.contains(entry)) else {
                continue;
            };
            let uses_table =
                |jump: &&&Node| jump.destination.iterate_nodes().any(|it| entries.contains(&it));
            if let Some(jump) = jumps.iter().find(uses_table) {
                let id = self.nodes.element_offset(jump).expect("the jump is a node") as NodeId;
                let table = self.program.units[table.unit].name();
                errors.add(
                    self.get_source(id),
                    format!(
                        "`#[targets(...)]` lists part of the table in `{table}`, but no jump lists its entry `{}`",
                        self.format_name(missing)
                    ),
                );
            }
        }
    }

    /// The data whose address, or one byte of it, is an immediate operand of `node`.
    fn find_referenced_table(&self, node: &Node) -> Option<Location> {
        let instruction = node.instruction?;
        let mut table = None;
        if instruction.form.operands.last().is_some_and(|operand| !operand.indirect) {
            instruction.destination().for_each_pointer(&mut |pointer| {
                table = pointer.base().and_then(|base| self.program.locate(Some(node.unit), base));
            });
        }
        table.filter(|&table| self.find_node(table).is_none())
    }
}
