//! Statements that have no address yet.

use crate::{Expr, Label, Operand, Paging, Phase, SourceLocation};
use xeo3_codegen_isa::{Field, Form, Mnemonic, OperandPattern, explain_illegal_form};

/// A run of instructions, labels and data, as [`code!`](crate::code) makes it.
#[derive(Clone, Debug, Default)]
pub struct Code {
    pub(crate) statements: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub source: SourceLocation,
    /// The outermost splice that the statement came through.
    pub call_site: Option<SourceLocation>,
    pub kind: StatementKind,
}

#[derive(Clone, Debug)]
pub(crate) enum StatementKind {
    Instruction(Instruction),
    /// The name is empty if the label was made in Rust.
    Label(Label, &'static str),
    /// A label on the bytes of an operand of the next instruction.
    Patch {
        label: Label,
        name: &'static str,
        operand: usize,
    },
    Bytes(Vec<u8>),
    Value(Field, Expr),
    Space {
        length: usize,
        fill: Expr,
    },
    Align(usize),
    Assert(Expr, &'static str),
    /// Kept for the linker to report, so that making code cannot fail.
    Error(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub form: &'static Form,
    pub numbers: [Expr; 2],
    /// Which operands are self-modified.
    pub patched: [bool; 2],
    pub annotations: Option<Box<Annotations>>,
}

/// What attributes tell the checks about an instruction.
#[derive(Clone, Debug, Default)]
pub(crate) struct Annotations {
    /// The minimum and maximum iterations of the loop that it closes.
    pub loops: Option<(u64, u64)>,
    pub targets: Option<Vec<Expr>>,
    pub pages: Option<Paging>,
    pub restores_sp: bool,
    /// The phase that the program is in after it.
    pub enters: Option<Phase>,
    /// The number of words that the routine has pushed when it reaches the instruction.
    pub stack_depth: Option<u16>,
    /// The instruction returns to the caller's caller.
    pub unwinds: bool,
    /// The callee returns past the data that follows this call.
    pub inline_data: bool,
}

pub(crate) static NO_ANNOTATIONS: Annotations = Annotations {
    loops: None,
    targets: None,
    pages: None,
    restores_sp: false,
    enters: None,
    stack_depth: None,
    unwinds: false,
    inline_data: false,
};

impl Code {
    /// Plain data.
    #[track_caller]
    pub fn bytes(bytes: &[u8]) -> Self {
        let mut code = Self::default();
        code.push(SourceLocation::caller(), StatementKind::Bytes(bytes.to_vec()));
        code
    }

    /// Appends an instruction whose mnemonic is chosen at run time.
    #[track_caller]
    pub fn instruction(&mut self, mnemonic: Mnemonic, operands: &[Operand]) {
        let kind = Instruction::new(mnemonic, operands)
            .map_or_else(StatementKind::Error, StatementKind::Instruction);
        self.push(SourceLocation::caller(), kind);
    }

    /// Appends more code.
    pub fn append(&mut self, more: impl Splice) {
        more.splice_into(self);
    }

    pub(crate) fn places(&self, label: Label) -> bool {
        let mut placed = self.statements.iter().filter_map(|statement| statement.kind.label());
        placed.any(|(placed, _)| placed.key() == label.key())
    }

    pub(crate) fn push(&mut self, source: SourceLocation, kind: StatementKind) {
        self.statements.push(Statement { source, call_site: None, kind });
    }
}

impl Instruction {
    pub fn new(mnemonic: Mnemonic, operands: &[Operand]) -> Result<Self, String> {
        let patterns = [0, 1, 2]
            .map(|n| operands.get(n).map_or(OperandPattern::NUMBER, |operand| operand.pattern));
        let Some(form) = Form::find(mnemonic, &patterns[..operands.len().min(3)]) else {
            let patterns: Vec<_> = operands.iter().map(|operand| Some(operand.pattern)).collect();
            return Err(explain_illegal_form(mnemonic, &patterns).1);
        };
        let number = |n: usize| match operands.get(n) {
            Some(operand) if operand.pattern.has_number => operand.number.clone(),
            _ => Expr::ZERO,
        };
        Ok(Self { form, numbers: [number(0), number(1)], patched: [false; 2], annotations: None })
    }

    pub fn annotations(&self) -> &Annotations {
        self.annotations.as_deref().unwrap_or(&NO_ANNOTATIONS)
    }

    /// The number in the last operand: where a jump or call goes.
    pub fn destination(&self) -> &Expr {
        &self.numbers[self.form.operands.len().saturating_sub(1)]
    }
}

impl Statement {
    pub fn entered_phase(&self) -> Option<Phase> {
        match &self.kind {
            StatementKind::Instruction(instruction) => instruction.annotations.as_ref()?.enters,
            _ => None,
        }
    }
}

impl StatementKind {
    /// The label that the statement places, and its name.
    pub fn label(&self) -> Option<(Label, &'static str)> {
        match *self {
            Self::Label(label, name) | Self::Patch { label, name, .. } => Some((label, name)),
            _ => None,
        }
    }

    /// Visits each expression in the statement.
    pub fn for_each_expr<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        match self {
            Self::Instruction(instruction) => {
                instruction.numbers.iter().for_each(&mut visit);
                if let Some(annotations) = &instruction.annotations {
                    let paged = annotations.pages.as_ref().and_then(Paging::section);
                    annotations.targets.iter().flatten().chain(paged).for_each(visit);
                }
            }
            Self::Value(_, value) | Self::Space { fill: value, .. } | Self::Assert(value, _) => {
                visit(value)
            }
            _ => {}
        }
    }
}

/// A value that can be spliced as a statement: `Code`, or an `Option`, collection or iterator of
/// it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be spliced into Z80 code",
    label = "expected `Code`, or an `Option` or iterator of it"
)]
pub trait Splice {
    fn splice_into(self, code: &mut Code);
}

impl Splice for Code {
    fn splice_into(mut self, code: &mut Code) {
        code.statements.append(&mut self.statements);
    }
}

impl Splice for &Code {
    fn splice_into(self, code: &mut Code) {
        code.statements.extend_from_slice(&self.statements);
    }
}

#[diagnostic::do_not_recommend]
impl<I: IntoIterator<Item: Splice>> Splice for I {
    fn splice_into(self, code: &mut Code) {
        self.into_iter().for_each(|part| part.splice_into(code));
    }
}

impl<S: Splice> FromIterator<S> for Code {
    fn from_iter<I: IntoIterator<Item = S>>(parts: I) -> Self {
        let mut code = Self::default();
        code.append(parts);
        code
    }
}
