//! The abstract values of all registers and flags.

use super::graph::NodeId;
use super::value::{Origin, Part, Value, Word};
use std::ops::{Index, IndexMut};
use std::sync::LazyLock;
use xeo3_codegen_isa::{Cond, Regs};

pub(super) const A: Part = get_first_part(Regs::A);
pub(super) const CARRY: Part = get_first_part(Regs::CARRY);
pub(super) const ZERO: Part = get_first_part(Regs::ZERO);
pub(super) const OTHER_FLAGS: Part = get_first_part(Regs::OTHER_FLAGS);
pub(super) const B: Part = get_first_part(Regs::B);
pub(super) const C: Part = get_first_part(Regs::C);

pub(super) const CARRY_BIT: u8 = 0x01;
pub(super) const PARITY_BIT: u8 = 0x04;
/// H and N, which only `daa` reads.
pub(super) const DECIMAL_BITS: u8 = 0x12;
pub(super) const ZERO_BIT: u8 = 0x40;
pub(super) const SIGN_BIT: u8 = 0x80;
/// The documented bits of `other_flags`.
pub(super) const OTHER_FLAG_BITS: u8 = SIGN_BIT | PARITY_BIT | DECIMAL_BITS;

pub(super) const fn get_first_part(registers: Regs) -> Part {
    registers.bits().trailing_zeros() as Part
}

pub(super) fn iterate_parts(registers: Regs) -> impl Iterator<Item = Part> {
    registers.parts().map(|part| part as Part)
}

/// The bits that `part` has.
pub(super) fn get_bit_mask(part: Part) -> u8 {
    const SHADOW: Part = get_first_part(Regs::A_ALT);
    match part.checked_sub(SHADOW).unwrap_or(part) {
        CARRY => CARRY_BIT,
        ZERO => ZERO_BIT,
        OTHER_FLAGS => OTHER_FLAG_BITS,
        _ => 0xFF,
    }
}

/// The part and the bit that `condition` tests, and whether it holds when that bit is set.
pub(super) fn decode_condition(condition: Cond) -> (Part, u8, bool) {
    match condition {
        Cond::NZ | Cond::Z => (ZERO, ZERO_BIT, condition == Cond::Z),
        Cond::NC | Cond::C => (CARRY, CARRY_BIT, condition == Cond::C),
        Cond::PO | Cond::PE => (OTHER_FLAGS, PARITY_BIT, condition == Cond::PE),
        Cond::P | Cond::M => (OTHER_FLAGS, SIGN_BIT, condition == Cond::M),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Registers([Value; Regs::PARTS]);

impl Registers {
    /// The values at routine entry, of which `inputs` are defined.
    pub fn at_entry(inputs: Regs) -> Self {
        static UNDECLARED: LazyLock<Registers> = LazyLock::new(|| {
            Registers(std::array::from_fn(|it| {
                Value::from_undeclared_input(it as Part, get_bit_mask(it as Part))
            }))
        });
        let mut registers = *UNDECLARED;
        iterate_parts(inputs).for_each(|part| registers[part] = Value::from_symbol(part));
        registers
    }

    pub fn get_pair(&self, high: Part) -> Word {
        Word { high: self[high], low: self[high + 1] }
    }

    pub fn set_pair(&mut self, high: Part, word: Word) {
        (self[high], self[high + 1]) = (word.high, word.low);
    }

    pub fn swap(&mut self, first: Regs, second: Regs) {
        first.parts().zip(second.parts()).for_each(|(first, second)| self.0.swap(first, second));
    }

    /// The parts among `candidates` whose values satisfy `predicate`.
    pub fn select(&self, candidates: Regs, predicate: impl Fn(Part, Value) -> bool) -> Regs {
        let selected = iterate_parts(candidates).filter(|&part| predicate(part, self[part]));
        selected.fold(Regs::NONE, |set, part| set | Regs::part(part.into()))
    }

    /// The parts that may not hold their entry values.
    pub fn get_changed(&self) -> Regs {
        self.select(Regs::ALL, |part, value| value.get_entry_part() != Some(part))
    }

    /// Whether `condition` holds, if its flag is constant.
    pub fn evaluate(&self, condition: Cond) -> Option<bool> {
        let (part, bit, is_set) = decode_condition(condition);
        Some(self[part].get_bit(bit)? == is_set)
    }

    /// Applies the knowledge that `condition` holds.
    pub fn assume(&mut self, condition: Cond) {
        let (part, bit, is_set) = decode_condition(condition);
        let flag = &mut self[part];
        flag.known_mask |= bit;
        flag.known_bits = flag.known_bits & !bit | if is_set { bit } else { 0 };
        if flag.get_origin() == Origin::Guard(condition)
            && let Some(call) = flag.get_writer()
        {
            self.0.iter_mut().for_each(|value| value.confirm_result(call));
        }
    }

    /// Translates `value`, which is in terms of a callee's entry, at a `call` made with these registers.
    pub fn substitute(&self, value: Value, call: NodeId) -> Value {
        if let Some(part) = value.get_entry_part() {
            return self[part];
        }
        let mut result = match value.get_clobbering_call() {
            Some(_) => Value::from_clobber(call, value.undefined_bits, value.is_conditional()),
            None => Value::from_writer(call),
        };
        result = result.with_known_bits(value.known_mask, value.known_bits);
        if let Origin::Guard(_) = value.get_origin() {
            result.set_origin(value.get_origin());
        }
        iterate_parts(value.get_inputs())
            .fold(result, |result, part| result.with_dependency(self[part], value.undefined_bits))
    }

    /// Applies the effect of a `call` whose callee returns `exit` in the parts `changed`.
    pub fn apply_call(&mut self, exit: &Self, changed: Regs, call: NodeId) {
        // The flag of this execution of the call says nothing about the results of an earlier one.
        for value in self.0.iter_mut().filter(|value| value.get_writer() == Some(call)) {
            *value = value.without_guard();
        }
        let before = *self;
        iterate_parts(changed).for_each(|part| self[part] = before.substitute(exit[part], call));
    }

    /// Joins `other` into `self`, and returns whether that changed.
    pub fn merge(&mut self, other: &Self, widen: bool) -> bool {
        let mut has_changed = false;
        for (value, &other) in self.0.iter_mut().zip(&other.0) {
            if *value != other {
                let joined = value.join(other, widen);
                has_changed |= std::mem::replace(value, joined) != joined;
            }
        }
        has_changed
    }
}

impl Index<Part> for Registers {
    type Output = Value;

    fn index(&self, part: Part) -> &Value {
        &self.0[usize::from(part)]
    }
}

impl IndexMut<Part> for Registers {
    fn index_mut(&mut self, part: Part) -> &mut Value {
        &mut self.0[usize::from(part)]
    }
}
