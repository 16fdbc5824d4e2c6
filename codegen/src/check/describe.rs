//! Formats nodes for diagnostics.

use super::graph::{Graph, NodeId};
use super::targets::Destination;
use crate::Banks;
use crate::ir::code::StatementKind;
use xeo3_codegen_isa::Field;

impl Graph<'_> {
    /// The name of the routine, or of the label in it, that starts at `node`.
    pub fn format_name(&self, node: NodeId) -> String {
        let (unit, offset) = (&self.program.units[self[node].unit], self[node].offset as usize);
        let mut statements = unit.statements().iter().zip(&unit.offsets);
        let label = statements.find_map(|(statement, &at)| match statement.kind {
            StatementKind::Label(_, name) if at == offset && !name.is_empty() => Some(name),
            _ => None,
        });
        match (offset, label) {
            (0, _) => unit.name().to_owned(),
            (_, Some(label)) => format!("{}.{label}", unit.name()),
            (_, None) => format!("{} + {offset}", unit.name()),
        }
    }

    /// The instruction, or the name of the trusted section, in backquotes.
    pub fn format_node(&self, id: NodeId) -> String {
        let node = &self[id];
        let Some(semantics) = node.semantics else { return format!("`{}`", self.format_name(id)) };
        let form = node.instruction.map_or(semantics.form, |instruction| instruction.form);
        let format_number = |index: usize, field: Field| {
            let constant = node.instruction.and_then(|it| it.numbers[index].constant());
            match (&node.destination, constant) {
                (&Destination::Direct(target), _) => self.format_name(target),
                (Destination::External, _) => format!("{:#06X}", node.number),
                (_, Some(constant)) => constant.to_string(),
                (_, None) => field.to_string(),
            }
        };
        format!("`{}`", form.format_with(format_number))
    }

    pub fn format_node_and_source(&self, node: NodeId) -> String {
        format!("{} at {}", self.format_node(node), self.get_source(node))
    }

    /// The error for an access to `unit`, which needs one of `required`, with one of `paged`.
    pub fn format_bank_error(&self, unit: usize, required: Banks, paged: Banks) -> String {
        let found = match paged {
            Banks::ANY => {
                "the paged bank is unknown here; declare it with `#[needs(...)]` or `#[pages(...)]`"
                    .into()
            }
            _ => format!("{paged} is paged in here"),
        };
        format!("`{}` needs {required} paged in, but {found}", self.program.units[unit].name())
    }
}
