//! The transfer functions of loads, arithmetic and logic.
//!
//! An operand that is wholly undefined is a use, except in the idioms that ignore it. One that is
//! partly undefined, such as A after `rra` with any carry, passes its undefined bits to the result,
//! so it is no use if they are masked off or shifted out.

use super::interpreter::Interpreter;
use super::registers::{
    A, B, CARRY, CARRY_BIT, DECIMAL_BITS, OTHER_FLAG_BITS, OTHER_FLAGS, PARITY_BIT, SIGN_BIT, ZERO,
    ZERO_BIT, iterate_parts,
};
use super::semantics::{Operand, Operation, Semantics};
use super::value::{BANK_BITS, Origin, Part, Value, Word};
use xeo3_codegen_isa::Mnemonic::{self, *};
use xeo3_codegen_isa::Regs;

impl Interpreter<'_, '_> {
    /// Executes a sequential instruction whose pointers have been read.
    pub fn execute_operation(&mut self, semantics: &Semantics) {
        let mnemonic = semantics.form.mnemonic;
        match semantics.operation {
            Operation::Load(part, Operand::Register(source)) => {
                self.state.registers[part] = self.state.registers[source];
            }
            Operation::Load(part, source) => self.state.registers[part] = self.fetch(source),
            Operation::LoadPairImmediate(high) => {
                let word = self.get_immediate_word();
                self.state.registers.set_pair(high, word);
            }
            Operation::Exchange(first, second) => self.state.registers.swap(first, second),
            Operation::Arithmetic(Operand::Register(A)) if mnemonic == Add => {
                self.execute_shift(semantics, Sla, A);
            }
            Operation::Arithmetic(operand) => self.execute_arithmetic(mnemonic, operand),
            Operation::Logic(operand) => self.execute_logic(mnemonic, operand),
            Operation::Increment(part, delta) => {
                let result = self.fetch(Operand::Register(part)).add(delta as u8, self.id);
                self.state.registers[part] = result;
                self.write_result_flags(result, result.compare_with(Some(0)));
            }
            Operation::IncrementPair(high, delta) => self.increment_pair(semantics, high, delta),
            Operation::ExtendCarry => {
                self.read(Regs::CARRY);
                self.write_unknown_results(semantics);
            }
            Operation::Shift(part) => self.execute_shift(semantics, mnemonic, part),
            Operation::SingleBit(part) => self.execute_single_bit(mnemonic, part),
            Operation::RotateDigit => {
                self.read_bits(A, 0x0F);
                let result = self.state.registers[A].map_bits(self.id, |bits| bits & 0xF0);
                self.state.registers[A] = result;
                self.write_result_flags(result, Origin::Unknown);
            }
            Operation::Complement => {
                let value = self.fetch(Operand::Register(A));
                self.state.registers[A] = (value.map_bits(self.id, |bits| bits))
                    .with_known_bits(value.known_mask, !value.known_bits);
                self.write_unknown_other_flags(semantics);
            }
            Operation::SetCarry => {
                self.write_carry(Some(true));
                self.write_unknown_other_flags(semantics);
            }
            Operation::ComplementCarry => {
                self.read(Regs::CARRY);
                self.write_carry(self.state.registers[CARRY].get_bit(CARRY_BIT).map(|bit| !bit));
                self.write_unknown_other_flags(semantics);
            }
            Operation::BlockStep => self.execute_block_step(semantics),
            Operation::Input => self.execute_port_access(semantics, None),
            Operation::Output(source) => self.execute_port_access(semantics, Some(source)),
            Operation::Push(high) => self.execute_push(high),
            Operation::Pop(high) => self.execute_pop(high),
            Operation::ExchangeWithStack(high) => self.exchange_with_stack(high),
            Operation::LoadSp => self.load_sp(semantics),
            Operation::StoreSp => self.state.stack.save(self.get_node().number),
            Operation::IncrementSp(delta) => self.increment_sp(delta),
            Operation::SetInterrupts(is_enabled) => {
                let interrupts = &mut self.state.environment.interrupts;
                (interrupts.is_inherited, interrupts.is_enabled) = (false, is_enabled);
            }
            Operation::Other => self.execute_other(semantics),
        }
    }

    fn execute_other(&mut self, semantics: &Semantics) {
        let form = semantics.form;
        self.read(form.reads - Regs::OTHER_FLAGS);
        if form.mnemonic == Daa {
            self.read_bits(OTHER_FLAGS, DECIMAL_BITS);
        }
        self.write_unknown_results(semantics);
        if matches!(form.mnemonic, Ldir | Lddr) {
            let zero = Value::from_writer(self.id).with_constant(Some(0));
            self.state.registers.set_pair(B, Word { high: zero, low: zero });
        } else if self.get_node().is_direct_store() {
            self.state.stack.invalidate_save(self.get_node().number);
        }
    }

    /// The value of a byte operand, which is used if it is wholly undefined.
    pub fn fetch(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Register(part) if self.state.registers[part].undefined_bits == 0xFF => {
                self.read(Regs::part(part.into()));
                self.state.registers[part].into_defined()
            }
            Operand::Register(part) => self.state.registers[part],
            Operand::Immediate => self.get_immediate_word().low.with_origin(Origin::Unknown),
            Operand::Untracked => Value::from_writer(self.id),
        }
    }

    fn get_immediate_word(&self) -> Word {
        let node = self.get_node();
        let get_byte = |is_high: bool, byte: u8| match (node.is_self_modified, node.location) {
            (true, _) => Value::from_writer(self.id),
            (false, location) => Value::from_writer(self.id)
                .with_constant(Some(byte))
                .with_origin(location.map_or(Origin::Unknown, |_| Origin::Address { is_high })),
        };
        let [high, low] = node.number.to_be_bytes();
        Word { high: get_byte(true, high), low: get_byte(false, low) }
    }

    pub fn write_unknown_results(&mut self, semantics: &Semantics) {
        let writes = semantics.form.writes;
        for part in iterate_parts(writes - Regs::OTHER_FLAGS) {
            self.state.registers[part] = Value::from_writer(self.id);
        }
        if writes.contains(Regs::OTHER_FLAGS) {
            self.write_unknown_other_flags(semantics);
        }
    }

    /// Defines the bits of `other_flags` that the instruction writes, and keeps the rest.
    fn write_unknown_other_flags(&mut self, semantics: &Semantics) {
        let flags = &mut self.state.registers[OTHER_FLAGS];
        *flags =
            flags.map_bits(self.id, |bits| bits & OTHER_FLAG_BITS & !semantics.other_flag_bits);
    }

    fn write_carry(&mut self, carry: Option<bool>) {
        let mask = carry.map_or(0, |_| CARRY_BIT);
        self.state.registers[CARRY] =
            Value::from_writer(self.id).with_known_bits(mask, u8::from(carry == Some(true)));
    }

    /// Sets all flags but carry from `result`.
    pub fn write_result_flags(&mut self, result: Value, origin: Origin) {
        let flag = Value::from_writer(self.id).with_origin(origin);
        let zero = match result.known_bits {
            1.. => flag.with_known_bits(ZERO_BIT, 0),
            0 if result.known_mask == 0xFF => flag.with_known_bits(ZERO_BIT, ZERO_BIT),
            0 => flag,
        };
        self.state.registers[ZERO] = zero.with_dependency(result, ZERO_BIT);
        self.state.registers[OTHER_FLAGS] = flag
            .with_known_bits(result.known_mask & SIGN_BIT, result.known_bits)
            .with_dependency(result, PARITY_BIT | DECIMAL_BITS | result.undefined_bits & SIGN_BIT);
    }

    fn execute_arithmetic(&mut self, mnemonic: Mnemonic, operand: Operand) {
        let written = Value::from_writer(self.id);
        // Subtracting A from itself does not depend on A.
        let (left, right) = match operand == Operand::Register(A) && mnemonic != Adc {
            true => (written.with_constant(Some(0)), written.with_constant(Some(0))),
            false => (self.fetch(Operand::Register(A)), self.fetch(operand)),
        };
        let uses_carry = matches!(mnemonic, Adc | Sbc);
        let carry_in = match uses_carry {
            true => {
                self.read(Regs::CARRY);
                self.state.registers[CARRY].get_bit(CARRY_BIT)
            }
            false => Some(false),
        };
        let sign = if matches!(mnemonic, Add | Adc) { 1 } else { -1 };
        let delta = (right.get_constant().zip(carry_in))
            .map(|(right, carry)| sign * (i16::from(right) + i16::from(carry)));
        let result = match delta {
            Some(delta) => left.add(delta as u8, self.id),
            None => written.with_dependency(left, left.get_undefined_sum_bits()),
        };
        let result = result.with_dependency(right, right.get_undefined_sum_bits());
        let sum = left.get_constant().zip(delta).map(|(left, delta)| i16::from(left) + delta);

        self.write_result_flags(result, result.compare_with(Some(0)));
        self.write_carry(sum.map(|sum| !(0..=0xFF).contains(&sum)));
        let carry = &mut self.state.registers[CARRY];
        *carry = carry.with_dependency(result, CARRY_BIT);
        if matches!(mnemonic, Sub | Cp) {
            carry.set_origin(left.compare_with(right.get_constant()));
        }
        if mnemonic != Cp {
            self.state.registers[A] = result;
        }
    }

    fn execute_logic(&mut self, mnemonic: Mnemonic, operand: Operand) {
        self.write_carry(Some(false));
        if operand == Operand::Register(A) {
            // `and a` and `or a` are often there only to clear carry.
            if mnemonic == Xor {
                self.state.registers[A] = Value::from_writer(self.id).with_constant(Some(0));
            }
            let result = self.state.registers[A];
            return self.write_result_flags(result, result.compare_with(Some(0)));
        }
        let (left, right) = (self.fetch(Operand::Register(A)), self.fetch(operand));
        // The bits of an operand that force the result, and those that pass the other through.
        let split_bits = |value: Value| match mnemonic {
            And => (value.get_known_zeros(), value.known_bits),
            Or => (value.known_bits, value.get_known_zeros()),
            _ => (0, value.get_known_zeros()),
        };
        let forced = split_bits(left).0 | split_bits(right).0;
        let bits = match mnemonic {
            And => left.known_bits & right.known_bits,
            Or => left.known_bits | right.known_bits,
            _ => left.known_bits ^ right.known_bits,
        };
        let mut result = Value::from_writer(self.id)
            .with_known_bits(left.known_mask & right.known_mask | forced, bits);
        let mut test = Origin::Unknown;
        for (value, other) in [(left, right), (right, left)] {
            result = result.with_dependency(value, value.undefined_bits & !forced);
            if split_bits(other).1 & BANK_BITS == BANK_BITS {
                result.inherit_bank_bits(value);
            }
            if mnemonic == Or && test == Origin::Unknown {
                test = Word { high: value, low: other }.test_for_zero();
            }
        }
        self.state.registers[A] = result;
        self.write_result_flags(result, Origin::Unknown);
        self.state.registers[ZERO].set_origin(test);
    }

    fn execute_shift(&mut self, semantics: &Semantics, mnemonic: Mnemonic, part: Part) {
        // `rl` and `rr` may fill an undefined register bit by bit.
        let value = match mnemonic {
            Rl | Rr => self.state.registers[part],
            _ => self.fetch(Operand::Register(part)),
        };
        let id = self.id;
        let is_left = matches!(mnemonic, Rlc | Rlca | Rl | Rla | Sla | Sll);
        let carry_out = value.map_bits(id, |bits| if is_left { bits >> 7 } else { bits & 1 });
        let bit_in = match mnemonic {
            Rlc | Rlca | Rrc | Rrca => carry_out,
            Rl | Rla | Rr | Rra => self.state.registers[CARRY],
            Sra => value.map_bits(id, |bits| bits >> 7),
            _ => Value::UNKNOWN.with_known_bits(1, u8::from(mnemonic == Sll)),
        };
        let result = value
            .map_bits(id, |bits| if is_left { bits << 1 } else { bits >> 1 })
            .combine_bits(bit_in.map_bits(id, |bit| if is_left { bit & 1 } else { bit << 7 }));
        (self.state.registers[part], self.state.registers[CARRY]) = (result, carry_out);
        match semantics.form.writes.contains(Regs::ZERO) {
            true => self.write_result_flags(result, Origin::Unknown),
            false => self.write_unknown_other_flags(semantics),
        }
    }

    fn execute_single_bit(&mut self, mnemonic: Mnemonic, part: Part) {
        let value = self.fetch(Operand::Register(part));
        let bit = 1 << self.get_node().number;
        let (kept, forced) = match mnemonic {
            Bit => (bit, 0),
            Set => (!bit, bit),
            _ => (!bit, 0),
        };
        let mut result = (value.map_bits(self.id, |bits| bits & kept))
            .combine_bits(Value::UNKNOWN.with_known_bits(!kept, forced));
        if mnemonic == Bit {
            return self.write_result_flags(result, Origin::Unknown);
        }
        if bit & BANK_BITS == 0 {
            result.inherit_bank_bits(value);
        }
        self.state.registers[part] = result;
    }

    fn increment_pair(&mut self, semantics: &Semantics, high: Part, delta: i8) {
        self.read(semantics.form.reads);
        let Word { high: before, low } = self.state.registers.get_pair(high);
        let word = Word { high: before.into_defined(), low: low.into_defined() };
        let mut result = word.add(delta as u16, self.id);
        // A pointer into data still identifies its section, for the check of its bank.
        if self.get_addressed_data(before).is_some() {
            result.high = before.with_known_bits(result.high.known_mask, result.high.known_bits);
        }
        self.state.registers.set_pair(high, result);
    }

    /// `ldi` and its relatives do not use BC unless its new value or the parity flag is used.
    fn execute_block_step(&mut self, semantics: &Semantics) {
        self.read(semantics.form.reads - Regs::BC);
        let count = self.state.registers.get_pair(B).add(u16::MAX, self.id);
        self.write_unknown_results(semantics);
        self.state.registers.set_pair(B, count);
        let flags = &mut self.state.registers[OTHER_FLAGS];
        *flags = flags.with_dependency(count.high, PARITY_BIT).with_origin(count.test_for_zero());
    }
}
