//! Classifies each instruction form once, so that the interpreter need not inspect operands.

use super::registers::{A, DECIMAL_BITS, OTHER_FLAG_BITS, PARITY_BIT, get_first_part};
use super::value::Part;
use std::sync::LazyLock;
use xeo3_codegen_isa::Mnemonic::*;
use xeo3_codegen_isa::{Cond, Form, Keyword, Reg8, Reg16, Regs};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Control {
    Sequential,
    Jump,
    Call,
    Return,
}

/// A byte operand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operand {
    Register(Part),
    Immediate,
    /// Memory, a port, I or R: always defined, and never known.
    Untracked,
}

/// The effect of an instruction on data. A pair is named by its high byte.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Load(Part, Operand),
    LoadPairImmediate(Part),
    Exchange(Regs, Regs),
    /// `add`, `adc`, `sub`, `sbc` or `cp`, on A.
    Arithmetic(Operand),
    /// `and`, `or` or `xor`.
    Logic(Operand),
    Increment(Part, i8),
    IncrementPair(Part, i8),
    /// `sbc hl, hl`.
    ExtendCarry,
    Shift(Part),
    /// `bit`, `set` or `res`.
    SingleBit(Part),
    RotateDigit,
    Complement,
    SetCarry,
    ComplementCarry,
    /// `ldi`, `ldd`, `cpi` or `cpd`.
    BlockStep,
    Input,
    Output(Operand),
    Push(Part),
    Pop(Part),
    ExchangeWithStack(Part),
    LoadSp,
    StoreSp,
    IncrementSp(i8),
    SetInterrupts(bool),
    /// Uses all that it reads, and gives unknown results.
    Other,
}

pub(super) struct Semantics {
    pub form: &'static Form,
    pub operation: Operation,
    pub control: Control,
    /// The flag condition of a jump, call or return.
    pub condition: Option<Cond>,
    /// The pairs through which it addresses memory or jumps.
    pub pointers: Regs,
    /// The bits of `other_flags` that it writes, if the form writes any.
    pub other_flag_bits: u8,
}

impl Semantics {
    /// The semantics of every form, in the order of [`Form::all`].
    pub fn all() -> &'static [Self] {
        static TABLE: LazyLock<Vec<Semantics>> =
            LazyLock::new(|| Form::all().iter().map(Semantics::new).collect());
        &TABLE
    }

    pub fn from_form(form: &'static Form) -> &'static Self {
        &Self::all()[Form::all().element_offset(form).expect("every form is in the table")]
    }

    /// Whether it is a jump, call or return that may not be taken.
    pub fn is_conditional(&self) -> bool {
        self.condition.is_some() || self.form.mnemonic == Djnz
    }

    /// Whether it may change the paged bank, the interrupt enable or the stack's bank.
    pub fn may_change_environment(&self) -> bool {
        use Operation::{Input, LoadSp, Output, SetInterrupts};
        matches!(self.operation, Input | Output(_) | LoadSp | SetInterrupts(_))
    }

    /// Whether it is `ldir` or another instruction that repeats itself.
    pub fn is_repeating(&self) -> bool {
        self.control == Control::Sequential && self.form.t_states != self.form.t_states_taken
    }

    fn new(form: &'static Form) -> Self {
        let control = match form.mnemonic {
            Jp | Jr | Jump | Djnz => Control::Jump,
            Call | Rst => Control::Call,
            Ret | Reti | Retn => Control::Return,
            _ => Control::Sequential,
        };
        let pointers = match form.mnemonic {
            Ldi | Ldd | Ldir | Lddr => Regs::DE | Regs::HL,
            Cpi | Cpd | Cpir | Cpdr | Rld | Rrd => Regs::HL,
            Ini | Ind | Inir | Indr | Outi | Outd | Otir | Otdr => Regs::HL,
            In | Out => Regs::NONE,
            _ => (form.operands.iter().filter(|operand| operand.indirect))
                .filter_map(|operand| operand.keyword)
                .fold(Regs::NONE, |set, keyword| set | keyword),
        };
        let other_flag_bits = match form.mnemonic {
            Rlca | Rrca | Rla | Rra | Cpl | Scf | Ccf => DECIMAL_BITS,
            Add if !form.writes.contains(Regs::A) => DECIMAL_BITS,
            Ldi | Ldd | Ldir | Lddr => DECIMAL_BITS | PARITY_BIT,
            _ => OTHER_FLAG_BITS,
        };
        let (operation, condition) = (classify_operation(form), form.condition());
        Self { form, operation, control, condition, pointers, other_flag_bits }
    }
}

fn get_operand(form: &Form, index: usize) -> Operand {
    match form.keyword(index) {
        Some(Keyword::Reg8(Reg8::I | Reg8::R) | Keyword::Reg16(Reg16::SP)) => Operand::Untracked,
        Some(keyword) => Operand::Register(get_first_part(keyword.into())),
        None if form.operands.get(index).is_some_and(|it| !it.indirect) => Operand::Immediate,
        None => Operand::Untracked,
    }
}

fn classify_operation(form: &Form) -> Operation {
    use Operand::{Immediate, Register};
    const SP: Option<Keyword> = Some(Keyword::Reg16(Reg16::SP));
    let first = get_operand(form, 0);
    let last = get_operand(form, form.operands.len().saturating_sub(1));
    let is_pair = matches!(form.keyword(0), Some(Keyword::Reg16(_)));
    let delta = if form.mnemonic == Dec { -1 } else { 1 };
    match (form.mnemonic, first, last) {
        (Ld, ..) if form.keyword(0) == SP => Operation::LoadSp,
        (Ld, ..) if form.keyword(1) == SP => Operation::StoreSp,
        (Inc | Dec, ..) if form.keyword(0) == SP => Operation::IncrementSp(delta),
        (Ld, Register(high), Immediate) if is_pair => Operation::LoadPairImmediate(high),
        (Ld, Register(part), _) if form.writes == Regs::part(part.into()) => {
            Operation::Load(part, last)
        }
        (Push, Register(high), _) => Operation::Push(high),
        (Pop, Register(high), _) => Operation::Pop(high),
        (Ex, Register(A), _) => Operation::Exchange(Regs::AF, Regs::AF_ALT),
        (Ex, Register(_), _) => Operation::Exchange(Regs::DE, Regs::HL),
        (Ex, _, Register(high)) => Operation::ExchangeWithStack(high),
        (Exx, ..) => Operation::Exchange(
            Regs::BC | Regs::DE | Regs::HL,
            Regs::BC_ALT | Regs::DE_ALT | Regs::HL_ALT,
        ),
        (Sbc, ..) if is_pair && first == last => Operation::ExtendCarry,
        (Add | Adc | Sub | Sbc | Cp, ..) if !is_pair => Operation::Arithmetic(last),
        (And | Or | Xor, ..) => Operation::Logic(last),
        (Inc | Dec, Register(high), _) if is_pair => Operation::IncrementPair(high, delta),
        (Inc | Dec, Register(part), _) => Operation::Increment(part, delta),
        (Rlca | Rrca | Rla | Rra, ..) => Operation::Shift(A),
        (Rlc | Rrc | Rl | Rr | Sla | Sra | Sll | Srl, Register(part), _) => Operation::Shift(part),
        (Bit | Set | Res, _, Register(part)) => Operation::SingleBit(part),
        (Rld | Rrd, ..) => Operation::RotateDigit,
        (Cpl, ..) => Operation::Complement,
        (Scf, ..) => Operation::SetCarry,
        (Ccf, ..) => Operation::ComplementCarry,
        (Ldi | Ldd | Cpi | Cpd, ..) => Operation::BlockStep,
        (In | Ini | Ind | Inir | Indr, ..) => Operation::Input,
        (Out | Outi | Outd | Otir | Otdr, ..) => Operation::Output(last),
        (Ei | Di, ..) => Operation::SetInterrupts(form.mnemonic == Ei),
        _ => Operation::Other,
    }
}
