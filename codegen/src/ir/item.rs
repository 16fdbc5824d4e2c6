//! The static descriptor of each routine and static of `z80!`.

use crate::ir::code::StatementKind;
use crate::ir::label::RecordField;
use crate::ir::section::{Columns, Definition, Role};
use crate::{Code, Label, Section, SourceLocation};

/// A routine or static declared in `z80!`. Its address in the host is its identity.
pub struct Item {
    pub name: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub build: fn() -> Section,
}

impl Item {
    /// The item's start (0) or one of its exported labels.
    pub const fn label(&'static self, id: u32) -> Label {
        Label { item: Some(self), id, offset: 0 }
    }

    pub fn routine(&self, code: Code) -> Section {
        self.section(Role::Routine, code)
    }

    pub fn data(&self, code: Code) -> Section {
        self.section(Role::Data, code)
    }

    pub fn external(&self, is_routine: bool) -> Section {
        self.section(Role::External { is_routine }, Code::default())
    }

    pub fn variable(&self, fields: &'static [RecordField], length: usize) -> Section {
        Section::zeros(self.name.into(), self.source(), length).edit(|it| it.fields = fields)
    }

    /// `count` columns of `length` bytes, `stride` apart.
    pub fn columns(
        &self,
        fields: &'static [RecordField],
        count: usize,
        length: usize,
        stride: usize,
    ) -> Section {
        let span = count.checked_sub(1).map_or(0, |gaps| gaps * stride + length);
        self.variable(fields, span).edit(|section| {
            if stride < length {
                let message = format!("a stride of {stride} is too short for {length} elements");
                section.code.push(self.source(), StatementKind::Error(message));
            } else if length > 0 {
                section.constraints.columns = Some(Columns { length, stride });
            }
        })
    }

    pub(crate) fn key(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    pub(crate) fn declares(&self, section: &Definition) -> bool {
        section.item == Some(self.key())
    }

    fn section(&self, role: Role, code: Code) -> Section {
        Section::new(self.name.into(), self.source(), role, code)
            .edit(|it| it.item = Some(self.key()))
    }

    fn source(&self) -> SourceLocation {
        SourceLocation { file: self.file, line: self.line }
    }
}
