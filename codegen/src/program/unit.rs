//! The linker's state for one section, and the layout of its statements.

use crate::ir::banks::PAGED_SLOT;
use crate::ir::code::{Instruction, Statement, StatementKind};
use crate::ir::expr::Node;
use crate::ir::label::LabelKey;
use crate::ir::section::Definition;
use crate::{Banks, Errors, Expr, Phase, Section, TStates};
use rustc_hash::FxHashMap;
use std::ops::Range;
use xeo3_codegen_isa::{BinaryOp, Field, Form};

pub(crate) struct Unit {
    pub section: Section,
    /// The index of the statement that places each label.
    pub labels: FxHashMap<LabelKey, usize>,
    /// The offset of each statement, and then of the end.
    pub offsets: Vec<usize>,
    /// For each statement, whether it is a `jump` that became `jr`.
    pub shortened: Vec<bool>,
    pub banks: Banks,
    pub address: usize,
    pub bytes: Vec<u8>,
    pub time: Option<TStates>,
    /// The index of the first unit of its overlay, or else its own.
    pub head: usize,
    /// The index of the unit that holds its stored copy.
    pub stored_copy: Option<usize>,
    pub is_stored_copy: bool,
    /// The phases in which it exists; if empty, all.
    pub phases: Vec<Phase>,
    /// Whether its bytes are at its address when the program starts.
    pub is_preloaded: bool,
}

impl Unit {
    /// Lays out a section whose address is `origin`, or else is aligned.
    pub fn new(section: Section, origin: usize, errors: &mut Errors) -> Self {
        let statements = &section.0.code.statements;
        let mut labels = FxHashMap::default();
        for (index, statement) in statements.iter().enumerate() {
            if let StatementKind::Error(message) = &statement.kind {
                errors.add(statement.source, message);
            }
            if let Some((label, name)) = statement.kind.label()
                && labels.insert(label.key(), index).is_some()
            {
                let label = if name.is_empty() { "this label".into() } else { format!("`{name}`") };
                errors.add(
                    statement.source,
                    format!("{label} is placed twice in `{}`", section.0.name),
                );
            }
        }
        let section_is_in_rom = section.0.is_in_rom();
        let shortened = vec![false; statements.len()];
        let mut unit = Self {
            section,
            labels,
            offsets: Vec::new(),
            shortened,
            banks: Banks::NONE,
            address: if section_is_in_rom { origin } else { 0 },
            bytes: Vec::new(),
            time: None,
            head: 0,
            stored_copy: None,
            is_stored_copy: false,
            phases: Vec::new(),
            is_preloaded: true,
        };
        unit.choose_jumps(origin);
        unit
    }

    /// Starts with every `jump` short, and lengthens those that do not reach until all do.
    fn choose_jumps(&mut self, origin: usize) {
        let candidate = |(index, statement): (usize, &Statement)| match &statement.kind {
            StatementKind::Instruction(jump)
                if jump.form.shortened().is_some() && jump.patched == [false; 2] =>
            {
                Some((index, self.resolve_local_address(jump.destination())?))
            }
            _ => None,
        };
        let mut short: Vec<_> =
            self.statements().iter().enumerate().filter_map(candidate).collect();
        loop {
            self.shortened.fill(false);
            short.iter().for_each(|&(index, _)| self.shortened[index] = true);
            self.lay_out(origin);
            let before = short.len();
            short.retain(|&(index, (label, offset))| {
                let target = label.map_or(0, |label| self.label_offset(label)) as i64;
                Field::Relative
                    .holds(target.saturating_add(offset) - self.offsets[index + 1] as i64)
            });
            if short.len() == before {
                return;
            }
        }
    }

    /// An address in this section: the statement of its label (none for the start) and an offset.
    fn resolve_local_address(&self, address: &Expr) -> Option<(Option<usize>, i64)> {
        match &address.0 {
            Node::Label(label) => {
                let is_start = label.id == 0
                    && label.item.is_some_and(|item| item.declares(self.definition()));
                let statement = if is_start { None } else { Some(*self.labels.get(&label.key())?) };
                Some((statement, label.offset.into()))
            }
            Node::Binary(operator @ (BinaryOp::Add | BinaryOp::Subtract), sides) => {
                let (statement, offset) = self.resolve_local_address(&sides[0])?;
                Some((statement, operator.apply(offset, sides[1].constant()?)?))
            }
            _ => None,
        }
    }

    fn lay_out(&mut self, origin: usize) {
        let mut offsets = Vec::with_capacity(self.statements().len() + 1);
        let mut offset = 0;
        for (index, statement) in self.statements().iter().enumerate() {
            offsets.push(offset);
            offset += match &statement.kind {
                StatementKind::Instruction(instruction) => {
                    self.form(index, instruction).bytes.len()
                }
                StatementKind::Bytes(bytes) => bytes.len(),
                StatementKind::Value(field, _) => field.width(),
                StatementKind::Space { length, .. } => *length,
                StatementKind::Align(boundary) => (origin + offset).wrapping_neg() % boundary,
                _ => 0,
            };
        }
        offsets.push(offset);
        self.offsets = offsets;
    }

    pub fn definition(&self) -> &Definition {
        &self.section.0
    }

    pub fn name(&self) -> &str {
        &self.definition().name
    }

    pub fn statements(&self) -> &[Statement] {
        &self.definition().code.statements
    }

    pub fn size(&self) -> usize {
        self.offsets[self.statements().len()]
    }

    pub fn exists_in(&self, phase: Phase) -> bool {
        self.phases.is_empty() || self.phases.contains(&phase)
    }

    /// Whether it is addressed at 0xC000 and up.
    pub fn is_paged(&self) -> bool {
        self.address >= PAGED_SLOT
    }

    /// The offsets that the section takes up: all of them, or those of its columns.
    pub fn spans(&self) -> Vec<Range<usize>> {
        let size = self.size();
        let columns = self.definition().constraints.columns;
        let (length, stride) = columns.map_or((size, size.max(1)), |it| (it.length, it.stride));
        (0..size).step_by(stride).map(|start| start..start + length).collect()
    }

    /// The form in which the statement at `index` is encoded.
    pub fn form(&self, index: usize, instruction: &Instruction) -> &'static Form {
        let short = self.shortened[index].then(|| instruction.form.shortened());
        short.flatten().unwrap_or(instruction.form)
    }

    /// The offsets that the label at statement `index` names: none, or an operand's bytes.
    pub fn get_labelled_bytes(&self, index: usize) -> Range<usize> {
        let offset = self.offsets[index];
        let mut field = None;
        if let StatementKind::Patch { operand, .. } = self.statements()[index].kind {
            let owner = self.statements()[index..]
                .iter()
                .find(|next| !matches!(next.kind, StatementKind::Patch { .. }));
            if let Some(Statement { kind: StatementKind::Instruction(instruction), .. }) = owner {
                field = instruction.form.fields[operand];
            }
        }
        field.map_or(offset..offset, |(field, at)| offset + at..offset + at + field.width())
    }

    pub fn label_offset(&self, index: usize) -> usize {
        self.get_labelled_bytes(index).start
    }
}
