//! Interprets the macros' bytecode to build [`Code`].

use crate::ir::code::{Annotations, Instruction, StatementKind};
use crate::ir::expr::Node;
use crate::{
    BANK_SIZE, Code, Expr, Integer, Label, Operand, Paging, Phase, SourceLocation, Splice,
    ToOperand,
};
use xeo3_codegen_isa::bytecode::Op;
use xeo3_codegen_isa::{BinaryOp, Field, Mnemonic, OperandPattern};

pub struct Builder {
    code: Code,
    source: SourceLocation,
    stack: Vec<Operand>,
    patched: [bool; 2],
    /// Where the statement that an attribute would apply to begins.
    statement_start: usize,
}

type BuildResult<T = ()> = Result<T, String>;

impl Builder {
    pub fn new(file: &'static str) -> Self {
        let source = SourceLocation { file, line: 0 };
        Self {
            code: Code::default(),
            source,
            stack: Vec::new(),
            patched: [false; 2],
            statement_start: 0,
        }
    }

    pub fn finish(&mut self) -> Code {
        std::mem::take(&mut self.code)
    }

    pub fn interpret(&mut self, mut bytecode: &'static [u8], mut arguments: &[&dyn ToOperand]) {
        // After an error the operand stack is invalid until the next statement.
        let mut skipping = false;
        while let Some(op) = Op::read(&mut bytecode) {
            match op {
                Op::Line(line) => {
                    (self.source.line, self.statement_start) = (line, self.code.statements.len());
                    (self.patched, skipping) = ([false; 2], false);
                    self.stack.clear();
                }
                Op::Argument => {
                    self.stack.extend(arguments.split_off_first().map(|it| it.to_operand()))
                }
                _ if skipping => {}
                _ => {
                    if let Err(message) = self.execute(op) {
                        self.emit(StatementKind::Error(message));
                        skipping = true;
                    }
                }
            }
        }
    }

    fn execute(&mut self, op: Op<'static>) -> BuildResult {
        let kind = match op {
            Op::Instruction(mnemonic) => self.build_instruction(mnemonic)?,
            Op::Label(name) => StatementKind::Label(self.pop_label()?, name),
            Op::Patch(name) => {
                let (label, operand) = (self.pop_label()?, self.stack.len() - 1);
                self.patched[operand] = true;
                StatementKind::Patch { label, name, operand }
            }
            Op::Byte => StatementKind::Value(Field::Byte, self.pop_number()?),
            Op::Word => StatementKind::Value(Field::Word, self.pop_number()?),
            Op::Text(text) => StatementKind::Bytes(text.to_vec()),
            Op::Space => {
                StatementKind::Space { fill: self.pop_number()?, length: self.pop_count("ds")? }
            }
            Op::Align => match self.pop_count("align")? {
                boundary if boundary.is_power_of_two() && boundary <= BANK_SIZE => {
                    StatementKind::Align(boundary)
                }
                boundary => return Err(crate::ir::banks::format_alignment_error(boundary as i64)),
            },
            Op::Assert(reason) => StatementKind::Assert(self.pop_number()?, reason),
            _ => {
                let operand = self.build_operand(op)?;
                self.stack.push(operand);
                return Ok(());
            }
        };
        self.emit(kind);
        Ok(())
    }

    fn build_operand(&mut self, op: Op) -> BuildResult<Operand> {
        Ok(match op {
            Op::Integer(value) => Expr::from(value).into(),
            Op::Keyword(keyword) => keyword.into(),
            Op::Unary(operator) => self.pop_number()?.unary(operator).into(),
            Op::Binary(operator) => {
                let right = self.pop_number()?;
                let Operand { pattern, number } = match operator {
                    // These may add an offset to an index register.
                    BinaryOp::Add | BinaryOp::Subtract => self.pop(),
                    _ => self.pop_number()?.into(),
                };
                Operand {
                    pattern: OperandPattern { has_number: true, ..pattern },
                    number: number.binary(operator, right),
                }
            }
            Op::Indirect => {
                let Operand { pattern, number } = self.pop();
                Operand { pattern: OperandPattern { indirect: true, ..pattern }, number }
            }
            _ => unreachable!("{op:?} makes no operand"),
        })
    }

    fn build_instruction(&self, mnemonic: Mnemonic) -> BuildResult<StatementKind> {
        let instruction =
            Instruction { patched: self.patched, ..Instruction::new(mnemonic, &self.stack)? };
        for (field, patched) in instruction.form.fields.iter().zip(self.patched) {
            if patched && field.is_none_or(|(field, _)| field.width() == 0) {
                return Err("only an operand with bytes of its own can be named with `@`".into());
            }
        }
        Ok(StatementKind::Instruction(instruction))
    }

    fn pop(&mut self) -> Operand {
        self.stack.pop().expect("the macro writes operands before their use")
    }

    fn pop_number(&mut self) -> BuildResult<Expr> {
        let Operand { pattern, number } = self.pop();
        match pattern.keyword {
            Some(keyword) => Err(format!("expected a number, found `{}`", keyword.name())),
            None => Ok(number),
        }
    }

    fn pop_label(&mut self) -> BuildResult<Label> {
        match self.pop_number()?.0 {
            Node::Label(label) if label.offset == 0 && (label.item.is_none() || label.id != 0) => {
                Ok(label)
            }
            _ => Err("only a label from `Label::new()` can be placed".into()),
        }
    }

    fn pop_count(&mut self, directive: &str) -> BuildResult<usize> {
        match self.pop_number()?.constant() {
            Some(count @ 0..=0x10000) => Ok(count as usize),
            Some(count) => Err(format!("`{directive} {count}` is out of range (0 to 65536)")),
            None => Err(format!("`{directive}` needs a number that is known before linking")),
        }
    }

    fn emit(&mut self, kind: StatementKind) {
        self.code.push(self.source, kind);
    }

    pub fn splice(&mut self, code: impl Splice) {
        let start = self.code.statements.len();
        self.code.append(code);
        for statement in &mut self.code.statements[start..] {
            statement.call_site = Some(self.source);
        }
    }

    pub fn bytes(&mut self, values: impl IntoIterator<Item: Into<Expr>>) {
        values.into_iter().for_each(|value| self.push_byte(value.into()));
    }

    /// Merges consecutive constant bytes into one statement, as generated data has thousands.
    fn push_byte(&mut self, value: Expr) {
        let Some(byte) = value.constant().filter(|&byte| Field::Byte.holds(byte)) else {
            return self.emit(StatementKind::Value(Field::Byte, value));
        };
        match self.code.statements[self.statement_start..].last_mut().map(|last| &mut last.kind) {
            Some(StatementKind::Bytes(bytes)) => bytes.push(byte as u8),
            _ => self.emit(StatementKind::Bytes(vec![byte as u8])),
        }
    }

    pub fn words(&mut self, values: impl IntoIterator<Item: Into<Expr>>) {
        values
            .into_iter()
            .for_each(|value| self.emit(StatementKind::Value(Field::Word, value.into())));
    }

    pub fn loops(&mut self, min: impl Integer, max: impl Integer) {
        match (min.to_i64(), max.to_i64()) {
            (min @ 0.., max) if min <= max => {
                self.annotate(|annotations| annotations.loops = Some((min as u64, max as u64)))
            }
            (min, max) => self
                .emit(StatementKind::Error(format!("a loop cannot run from {min} to {max} times"))),
        }
    }

    pub fn targets(&mut self, targets: Vec<Expr>) {
        self.annotate(|annotations| annotations.targets.get_or_insert_default().extend(targets));
    }

    pub fn pages(&mut self, paging: impl Into<Paging>) {
        self.annotate(|annotations| annotations.pages = Some(paging.into()));
    }

    pub fn enters(&mut self, phase: Phase) {
        self.annotate(|annotations| annotations.enters = Some(phase));
    }

    pub fn restores_sp(&mut self) {
        self.annotate(|annotations| annotations.restores_sp = true);
    }

    pub fn stack_depth(&mut self, word_count: impl Integer) {
        match word_count.to_i64() {
            count @ 0..0x4000 => {
                self.annotate(|annotations| annotations.stack_depth = Some(count as u16))
            }
            count => self.emit(StatementKind::Error(format!(
                "`#[stack_depth({count})]` is out of range (0 to 16383 words)"
            ))),
        }
    }

    pub fn unwinds(&mut self) {
        self.annotate(|annotations| annotations.unwinds = true);
    }

    pub fn inline_data(&mut self) {
        self.annotate(|annotations| annotations.inline_data = true);
    }

    /// Changes the annotations of the statement's last instruction.
    fn annotate(&mut self, change: impl FnOnce(&mut Annotations)) {
        for statement in self.code.statements[self.statement_start..].iter_mut().rev() {
            match &mut statement.kind {
                StatementKind::Instruction(instruction) => {
                    return change(instruction.annotations.get_or_insert_default());
                }
                StatementKind::Error(_) => return,
                _ => {}
            }
        }
        self.emit(StatementKind::Error("this attribute needs an instruction".into()));
    }
}

/// Gathers the arguments of `#[targets(...)]`.
#[derive(Default)]
pub struct Targets(pub Vec<Expr>);

impl Targets {
    pub fn one(self, target: &dyn ToOperand) -> Self {
        self.many([target.to_operand().number])
    }

    pub fn many(mut self, targets: impl IntoIterator<Item: Into<Expr>>) -> Self {
        self.0.extend(targets.into_iter().map(Into::into));
        self
    }
}

/// The value of an `opcode!` that depends on Rust values.
#[track_caller]
pub fn first_byte(code: Code) -> u8 {
    match code.statements.first().map(|statement| &statement.kind) {
        Some(StatementKind::Instruction(Instruction { form, .. }))
            if form.mnemonic != Mnemonic::Rst =>
        {
            form.bytes[0]
        }
        _ => code.assemble().unwrap_or_else(|errors| panic!("{errors}"))[0],
    }
}
