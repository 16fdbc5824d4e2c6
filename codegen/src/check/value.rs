//! The abstract value of one byte register or flag.

use super::graph::NodeId;
use xeo3_codegen_isa::{Cond, Regs};

/// The index of a byte register or flag in [`Regs`]. A pair is named by its high byte.
pub(super) type Part = u8;

/// An unknown byte that values are expressed in: a [`Part`] stands for its value at routine entry.
pub(super) type Symbol = u8;

/// The high byte of the return address. The next symbol is its low byte.
pub(super) const RETURN_ADDRESS: Symbol = Regs::PARTS as Symbol;

/// Added to a [`Part`], gives the symbol for its value at the start of a loop iteration.
pub(super) const FIRST_LOOP_SYMBOL: Symbol = 32;

/// The bits of a write to the paging port that select the bank.
pub(super) const BANK_BITS: u8 = 7;

const NO_WRITER: NodeId = NodeId::MAX;

/// In `Value::sources`: the call at `writer` clobbered the value.
const CLOBBERED: u32 = 1 << Regs::PARTS;
/// In `Value::sources`: the same, unless that call's `gives_if` condition holds.
const CONDITIONAL: u32 = CLOBBERED << 1;

/// A symbolic expression that a value equals on every path.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Unknown,
    /// `symbol + offset`, modulo 256.
    Byte {
        symbol: Symbol,
        offset: u8,
    },
    /// The high byte of the pair `symbol` plus a nonzero `offset`.
    HighByte {
        symbol: Symbol,
        offset: u16,
    },
    /// Equal to `symbol` in [`BANK_BITS`].
    BankBits {
        symbol: Symbol,
    },
    /// One byte of the label that the writer loaded.
    Address {
        is_high: bool,
    },
    /// The carry, zero or sign flag of comparing `symbol + offset` with `operand`.
    Comparison {
        symbol: Symbol,
        offset: u8,
        operand: u8,
    },
    /// The zero or parity flag of testing the pair `symbol` plus `offset` for zero.
    PairTest {
        symbol: Symbol,
        offset: u16,
    },
    /// The flag that tells whether the writer, a call, gave its `gives_if` results.
    Guard(Cond),
}

impl Origin {
    /// An encoding without padding, so that values compare as plain bytes.
    const fn pack(self) -> u32 {
        let (tag, first, [second, third]) = match self {
            Self::Unknown => (0, 0, [0, 0]),
            Self::Byte { symbol, offset } => (1, symbol, [offset, 0]),
            Self::HighByte { symbol, offset } => (2, symbol, offset.to_le_bytes()),
            Self::BankBits { symbol } => (3, symbol, [0, 0]),
            Self::Address { is_high } => (4, is_high as u8, [0, 0]),
            Self::Comparison { symbol, offset, operand } => (5, symbol, [offset, operand]),
            Self::PairTest { symbol, offset } => (6, symbol, offset.to_le_bytes()),
            Self::Guard(condition) => (7, condition as u8, [0, 0]),
        };
        u32::from_le_bytes([tag, first, second, third])
    }

    #[inline(always)]
    fn unpack(packed: u32) -> Self {
        let [tag, symbol, offset, operand] = packed.to_le_bytes();
        let word = u16::from_le_bytes([offset, operand]);
        match tag {
            1 => Self::Byte { symbol, offset },
            2 => Self::HighByte { symbol, offset: word },
            3 => Self::BankBits { symbol },
            4 => Self::Address { is_high: symbol != 0 },
            5 => Self::Comparison { symbol, offset, operand },
            6 => Self::PairTest { symbol, offset: word },
            7 => Self::Guard(Cond::ALL[usize::from(symbol) % Cond::ALL.len()]),
            _ => Self::Unknown,
        }
    }
}

/// What is known of a byte or flag. Flags keep their bit positions in F.
#[derive(Clone, Copy)]
pub(super) struct Value {
    packed_origin: u32,
    /// An instruction that may have written it; if it is clobbered, the call that did so.
    writer: NodeId,
    /// Why `undefined_bits` is not 0: the entry values that they depend on, `CLOBBERED` and `CONDITIONAL`.
    sources: u32,
    /// The bits that may depend on an undeclared input or on a clobbered register.
    pub undefined_bits: u8,
    /// The bits that are constant.
    pub known_mask: u8,
    pub known_bits: u8,
    /// Bit `n` is set if the value is a constant that selects bank `n` on some path.
    pub bank_witnesses: u8,
}

impl PartialEq for Value {
    /// Compares all fields without a branch, because joins spend most of their time here.
    fn eq(&self, other: &Self) -> bool {
        let to_words = |it: &Self| {
            let bytes = [it.undefined_bits, it.known_mask, it.known_bits, it.bank_witnesses];
            [[it.packed_origin, it.writer], [it.sources, u32::from_le_bytes(bytes)]]
                .map(|[low, high]| u64::from(high) << 32 | u64::from(low))
        };
        let (first, second) = (to_words(self), to_words(other));
        (first[0] ^ second[0]) | (first[1] ^ second[1]) == 0
    }
}

impl Value {
    /// A defined value about which nothing else is known.
    pub const UNKNOWN: Self = Self {
        packed_origin: Origin::Unknown.pack(),
        writer: NO_WRITER,
        sources: 0,
        undefined_bits: 0,
        known_mask: 0,
        known_bits: 0,
        bank_witnesses: 0,
    };

    pub const fn from_symbol(symbol: Symbol) -> Self {
        Self::UNKNOWN.with_origin(Origin::Byte { symbol, offset: 0 })
    }

    /// The entry value of a part that is not a declared input, and has the bits `mask`.
    pub const fn from_undeclared_input(part: Part, mask: u8) -> Self {
        Self { sources: 1 << part, undefined_bits: mask, ..Self::from_symbol(part) }
    }

    /// A defined result of the instruction `writer`.
    pub const fn from_writer(writer: NodeId) -> Self {
        Self { writer, ..Self::UNKNOWN }
    }

    /// What `call` leaves in the bits `mask` of a part that it clobbers or gives conditionally.
    pub const fn from_clobber(call: NodeId, mask: u8, is_conditional: bool) -> Self {
        let sources = if is_conditional { CONDITIONAL } else { CLOBBERED };
        Self { sources, undefined_bits: mask, ..Self::from_writer(call) }
    }

    pub const fn with_origin(self, origin: Origin) -> Self {
        Self { packed_origin: origin.pack(), ..self }
    }

    #[inline(always)]
    pub fn get_origin(self) -> Origin {
        Origin::unpack(self.packed_origin)
    }

    pub fn set_origin(&mut self, origin: Origin) {
        self.packed_origin = origin.pack();
    }

    pub const fn with_known_bits(self, mask: u8, bits: u8) -> Self {
        let bank_witnesses =
            if mask & BANK_BITS == BANK_BITS { 1 << (bits & BANK_BITS) } else { 0 };
        Self { known_mask: mask, known_bits: bits & mask, bank_witnesses, ..self }
    }

    pub fn with_constant(self, constant: Option<u8>) -> Self {
        constant.map_or(self, |constant| self.with_known_bits(0xFF, constant))
    }

    /// Makes `bits` undefined for the same reasons as `source`, if that has undefined bits.
    pub fn with_dependency(mut self, source: Self, bits: u8) -> Self {
        if bits == 0 || source.undefined_bits == 0 {
            return self;
        }
        match (self.get_clobbering_call(), source.get_clobbering_call()) {
            (None, Some(call)) => self.writer = call,
            (Some(call), Some(other_call)) if call != other_call => self.sources |= CLOBBERED,
            _ => {}
        }
        self.sources |= source.sources;
        self.undefined_bits |= bits;
        self
    }

    /// Attributes a value of unknown origin to `writer`, unless it has one.
    pub fn or_written_by(self, writer: NodeId) -> Self {
        let is_anonymous = self.writer == NO_WRITER && self.get_origin() == Origin::Unknown;
        if is_anonymous { Self { writer, ..self } } else { self }
    }

    pub fn into_defined(self) -> Self {
        Self { sources: 0, undefined_bits: 0, ..self }
    }

    /// The result of `writer` moving or dropping bits. `move_bits` is a shift or a mask.
    pub fn map_bits(self, writer: NodeId, move_bits: impl Fn(u8) -> u8) -> Self {
        Self::from_writer(writer)
            .with_known_bits(move_bits(self.known_mask), move_bits(self.known_bits))
            .with_dependency(self, move_bits(self.undefined_bits))
    }

    /// The value that holds only the bits `mask` of this one.
    pub fn select_bits(self, mask: u8) -> Self {
        self.map_bits(self.writer, |bits| bits & mask)
    }

    /// The result of `writer` adding `delta`.
    pub fn add(self, delta: u8, writer: NodeId) -> Self {
        let origin = match self.get_origin() {
            Origin::Byte { symbol, offset } => {
                Origin::Byte { symbol, offset: offset.wrapping_add(delta) }
            }
            _ => Origin::Unknown,
        };
        Self::from_writer(writer)
            .with_origin(origin)
            .with_constant(self.get_constant().map(|value| value.wrapping_add(delta)))
            .with_dependency(self, self.get_undefined_sum_bits())
    }

    /// The bits of a sum that the undefined bits can reach by carrying.
    pub fn get_undefined_sum_bits(self) -> u8 {
        self.undefined_bits | self.undefined_bits.wrapping_neg()
    }

    /// The origin of the flags that comparing this with `operand` sets.
    pub fn compare_with(self, operand: Option<u8>) -> Origin {
        match (self.get_origin(), operand) {
            (Origin::Byte { symbol, offset }, Some(operand)) => {
                Origin::Comparison { symbol, offset, operand }
            }
            _ => Origin::Unknown,
        }
    }

    /// The bitwise union of two values that have no bit position in common.
    pub fn combine_bits(self, other: Self) -> Self {
        self.with_origin(Origin::Unknown)
            .with_known_bits(self.known_mask | other.known_mask, self.known_bits | other.known_bits)
            .with_dependency(other, other.undefined_bits)
    }

    pub fn get_constant(self) -> Option<u8> {
        (self.known_mask == 0xFF).then_some(self.known_bits)
    }

    pub fn get_bit(self, mask: u8) -> Option<bool> {
        (self.known_mask & mask != 0).then_some(self.known_bits & mask != 0)
    }

    pub fn get_known_zeros(self) -> u8 {
        self.known_mask & !self.known_bits
    }

    pub fn get_writer(self) -> Option<NodeId> {
        (self.writer != NO_WRITER).then_some(self.writer)
    }

    /// The parts whose entry values the undefined bits depend on.
    pub fn get_inputs(self) -> Regs {
        Regs::from_bits(self.sources)
    }

    pub fn get_clobbering_call(self) -> Option<NodeId> {
        (self.sources & (CLOBBERED | CONDITIONAL) != 0).then_some(self.writer)
    }

    /// Whether it is defined when the `gives_if` condition of its clobbering call holds.
    pub fn is_conditional(self) -> bool {
        self.sources & (CLOBBERED | CONDITIONAL) == CONDITIONAL
    }

    /// The part whose entry value this is a copy of.
    pub fn get_entry_part(self) -> Option<Part> {
        match self.get_origin() {
            Origin::Byte { symbol: part @ ..RETURN_ADDRESS, offset: 0 } => Some(part),
            _ => None,
        }
    }

    /// The part whose entry value this equals in [`BANK_BITS`].
    pub fn get_bank_selector(self) -> Option<Part> {
        match self.get_origin() {
            Origin::BankBits { symbol } => Some(symbol),
            _ => self.get_entry_part(),
        }
    }

    /// Records that this equals `source` in [`BANK_BITS`].
    pub fn inherit_bank_bits(&mut self, source: Self) {
        self.bank_witnesses |= source.bank_witnesses;
        if let Some(symbol) = source.get_bank_selector() {
            self.set_origin(Origin::BankBits { symbol });
        }
    }

    /// Applies the knowledge that the `gives_if` condition of `call` holds.
    pub fn confirm_result(&mut self, call: NodeId) {
        if self.is_conditional() && self.writer == call {
            self.sources &= !CONDITIONAL;
            if self.sources == 0 {
                self.undefined_bits = 0;
            }
        }
    }

    /// Removes the relation between a `gives_if` flag and its results.
    pub fn without_guard(mut self) -> Self {
        if self.is_conditional() {
            self.sources |= CLOBBERED;
        }
        if let Origin::Guard(_) = self.get_origin() {
            self.set_origin(Origin::Unknown);
        }
        self
    }

    /// The least upper bound. `widen` drops all constant bits if any differ, to reach a fixed point sooner.
    #[inline]
    pub fn join(self, other: Self, widen: bool) -> Self {
        let mut joined = self;
        let depends_on_writer =
            matches!(self.get_origin(), Origin::Address { .. } | Origin::Guard(_));
        if self.packed_origin != other.packed_origin
            || depends_on_writer && self.writer != other.writer
        {
            joined.set_origin(Origin::Unknown);
        }
        if self.writer == NO_WRITER {
            joined.writer = other.writer;
        }
        joined.known_mask &= other.known_mask & !(self.known_bits ^ other.known_bits);
        if widen && joined.known_mask != self.known_mask {
            joined.known_mask = 0;
        }
        joined.known_bits &= joined.known_mask;
        joined.bank_witnesses |= other.bank_witnesses;
        joined.with_dependency(other, other.undefined_bits)
    }
}

/// The high and low bytes of a register pair.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Word {
    pub high: Value,
    pub low: Value,
}

impl Word {
    pub fn get_constant(self) -> Option<u16> {
        Some(u16::from_be_bytes([self.high.get_constant()?, self.low.get_constant()?]))
    }

    /// The symbol of the pair that this equals, plus an offset.
    pub fn get_symbol_and_offset(self) -> Option<(Symbol, u16)> {
        let (symbol, offset) = match self.high.get_origin() {
            Origin::Byte { symbol, offset: 0 } => (symbol, 0),
            Origin::HighByte { symbol, offset } => (symbol, offset),
            _ => return None,
        };
        let low = Origin::Byte { symbol: symbol + 1, offset: offset as u8 };
        (self.low.get_origin() == low).then_some((symbol, offset))
    }

    /// The instruction that loaded both bytes from one label.
    pub fn get_address_load(self) -> Option<NodeId> {
        let is_address = self.high.get_origin() == Origin::Address { is_high: true }
            && self.low.get_origin() == Origin::Address { is_high: false };
        (is_address && self.high.writer == self.low.writer).then_some(self.high.writer)
    }

    /// The result of the instruction `writer` adding `delta`.
    pub fn add(self, delta: u16, writer: NodeId) -> Self {
        let sum = self.get_constant().map(|value| value.wrapping_add(delta));
        let mut high = Value::from_writer(writer).with_constant(sum.map(|sum| (sum >> 8) as u8));
        if let Some((symbol, offset)) = self.get_symbol_and_offset() {
            high.set_origin(match offset.wrapping_add(delta) {
                0 => Origin::Byte { symbol, offset: 0 },
                offset => Origin::HighByte { symbol, offset },
            });
        }
        Self {
            high: high.with_dependency(self.high, 0xFF).with_dependency(self.low, 0xFF),
            low: self.low.add(delta as u8, writer),
        }
    }

    /// The origin of the flag that testing this for zero sets.
    pub fn test_for_zero(self) -> Origin {
        let pair = self.get_symbol_and_offset();
        pair.map_or(Origin::Unknown, |(symbol, offset)| Origin::PairTest { symbol, offset })
    }
}
