//! A handler for each first byte of an instruction, which decodes it at compile time.
//!
//! `rustzx-z80` decodes at run time, through several jump tables. The handlers implement the common
//! unprefixed instructions and pass the rest to the library, against which a test compares them.

use rustzx_z80::{
    FLAG_CARRY, FLAG_F3, FLAG_F5, FLAG_HALF_CARRY, FLAG_PV, FLAG_SIGN, FLAG_SUB, FLAG_ZERO,
    RegName8, RegName16, Regs, Z80, Z80Bus,
};

use super::MEMORY_CYCLE_T;
use crate::bus::{Bus, FETCH_T};

type Handler = fn(&mut Z80, &mut Bus);

macro_rules! list_handlers {
    ($($digit:literal)*) => { list_handlers!([$($digit)*] $($digit)*) };
    ($low:tt $($high:literal)*) => { [$(list_handlers!(@row $high $low)),*] };
    (@row $high:literal [$($low:literal)*]) => { [$(execute::<{ 16 * $high + $low }>),*] };
}

static HANDLERS: [[Handler; 16]; 16] = list_handlers!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

/// Runs the instruction at the program counter. The library must not be holding a prefix.
#[inline(always)]
pub fn execute_next(core: &mut Z80, bus: &mut Bus) {
    let opcode = bus.memory.get(bus.memory.locate(core.regs.get_pc()));
    HANDLERS.as_flattened()[usize::from(opcode)](core, bus);
}

/// The register of each 3-bit operand code. `None` is `(hl)`.
const OPERANDS: [Option<RegName8>; 8] = {
    use RegName8::*;
    [Some(B), Some(C), Some(D), Some(E), Some(H), Some(L), None, Some(A)]
};
const PAIRS: [RegName16; 4] = [RegName16::BC, RegName16::DE, RegName16::HL, RegName16::SP];
const STACK_PAIRS: [RegName16; 4] = [RegName16::BC, RegName16::DE, RegName16::HL, RegName16::AF];
const UNDOCUMENTED_FLAGS: u8 = FLAG_F3 | FLAG_F5;

/// In octal an opcode's digits are its fields: the group, then `y`, then `z`.
fn execute<const OPCODE: u8>(core: &mut Z80, bus: &mut Bus) {
    let (y, z) = (usize::from(OPCODE >> 3 & 7), usize::from(OPCODE & 7));
    let context = &mut Context { regs: &mut core.regs, bus };
    match (OPCODE >> 6, y, z) {
        (0, 3.., 0) => {
            context.fetch_opcode();
            context.jump_relative(y == 3 || context.is_condition_true(y & 3));
        }
        (0, 0 | 2 | 4 | 6, 1) => {
            let value = context.fetch_opcode().read_immediate_word();
            context.regs.set_reg_16(PAIRS[y / 2], value);
        }
        (0, 7, 2) => {
            let address = context.fetch_opcode().read_immediate_word();
            context.regs.set_acc(context.bus.read(address, MEMORY_CYCLE_T));
            context.regs.set_mem_ptr(address.wrapping_add(1));
        }
        (0, _, 3) => {
            context.fetch_opcode().wait_after_fetch(2);
            let step = if y % 2 == 0 { 1 } else { -1 };
            let value = context.regs.get_reg_16(PAIRS[y / 2]).wrapping_add_signed(step);
            context.regs.set_reg_16(PAIRS[y / 2], value);
        }
        (0, 0..=5 | 7, 4 | 5) => {
            let value = context.fetch_opcode().read_operand(y);
            let (result, flags) = add_or_subtract(value, 1, 0, z == 5);
            context.regs.set_flags(flags & !FLAG_CARRY | context.regs.get_flags() & FLAG_CARRY);
            context.write_operand(y, result);
        }
        (0, _, 6) => {
            let value = context.fetch_opcode().read_immediate();
            context.write_operand(y, value);
        }
        (1, _, _) if (y, z) != (6, 6) => {
            let value = context.fetch_opcode().read_operand(z);
            context.write_operand(y, value);
        }
        (2, _, _) => {
            let value = context.fetch_opcode().read_operand(z);
            context.apply_alu_operation(y, value);
        }
        (3, _, 6) => {
            let value = context.fetch_opcode().read_immediate();
            context.apply_alu_operation(y, value);
        }
        (3, _, 0) | (3, 1, 1) => {
            context.fetch_opcode().wait_after_fetch(1 - z);
            if z == 1 || context.is_condition_true(y) {
                let address = context.pop();
                context.regs.set_pc(address);
                context.regs.set_mem_ptr(address);
            }
        }
        (3, 0 | 2 | 4 | 6, 1) => {
            let value = context.fetch_opcode().pop();
            context.regs.set_reg_16(STACK_PAIRS[y / 2], value);
        }
        (3, _, 2) | (3, 0, 3) => {
            let address = context.fetch_opcode().read_immediate_word();
            context.regs.set_mem_ptr(address);
            if z == 3 || context.is_condition_true(y) {
                context.regs.set_pc(address);
            }
        }
        (3, 0 | 2 | 4 | 6, 5) => {
            context.fetch_opcode().wait_after_fetch(1);
            for byte in context.regs.get_reg_16(STACK_PAIRS[y / 2]).to_be_bytes() {
                context.bus.write(context.regs.dec_sp(), byte, MEMORY_CYCLE_T);
            }
        }
        _ => core.emulate(bus),
    }
}

struct Context<'a> {
    regs: &'a mut Regs,
    bus: &'a mut Bus,
}

impl Context<'_> {
    #[inline(always)]
    fn fetch_opcode(&mut self) -> &mut Self {
        self.bus.read(self.regs.get_pc(), FETCH_T);
        self.regs.inc_pc();
        self.regs.inc_r();
        self.regs.step_q();
        self
    }

    /// Internal cycles, during which the refresh address is on the bus.
    #[inline(always)]
    fn wait_after_fetch(&mut self, t_states: usize) {
        self.bus.wait_loop(self.regs.get_ir(), t_states);
    }

    #[inline(always)]
    fn read_immediate(&mut self) -> u8 {
        let value = self.bus.read(self.regs.get_pc(), MEMORY_CYCLE_T);
        self.regs.inc_pc();
        value
    }

    #[inline(always)]
    fn read_immediate_word(&mut self) -> u16 {
        u16::from_le_bytes([self.read_immediate(), self.read_immediate()])
    }

    #[inline(always)]
    fn read_operand(&mut self, code: usize) -> u8 {
        match OPERANDS[code] {
            Some(register) => self.regs.get_reg_8(register),
            None => self.bus.read(self.regs.get_hl(), MEMORY_CYCLE_T),
        }
    }

    #[inline(always)]
    fn write_operand(&mut self, code: usize, value: u8) {
        match OPERANDS[code] {
            Some(register) => _ = self.regs.set_reg_8(register, value),
            None => self.bus.write(self.regs.get_hl(), value, MEMORY_CYCLE_T),
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> u16 {
        let low = self.bus.read(self.regs.get_sp(), MEMORY_CYCLE_T);
        let high = self.bus.read(self.regs.inc_sp(), MEMORY_CYCLE_T);
        self.regs.inc_sp();
        u16::from_le_bytes([low, high])
    }

    /// `code` counts through `nz`, `z`, `nc`, `c`, `po`, `pe`, `p` and `m`.
    #[inline(always)]
    fn is_condition_true(&self, code: usize) -> bool {
        let flag = [FLAG_ZERO, FLAG_CARRY, FLAG_PV, FLAG_SIGN][code / 2];
        (self.regs.get_flags() & flag != 0) == (code % 2 == 1)
    }

    #[inline(always)]
    fn jump_relative(&mut self, is_taken: bool) {
        let (operand_address, offset) = (self.regs.get_pc(), self.read_immediate());
        if is_taken {
            self.bus.wait_loop(operand_address, 5);
            let target = self.regs.shift_pc(offset.cast_signed());
            self.regs.set_mem_ptr(target);
        }
    }

    /// `code` counts through `add`, `adc`, `sub`, `sbc`, `and`, `xor`, `or` and `cp`.
    #[inline(always)]
    fn apply_alu_operation(&mut self, code: usize, operand: u8) {
        let (accumulator, carry) = (self.regs.get_acc(), self.regs.get_flags() & FLAG_CARRY);
        let with_logic_flags = |result: u8, half_carry: u8| {
            let parity = FLAG_PV * u8::from(result.count_ones().is_multiple_of(2));
            (result, get_result_flags(result) | half_carry | parity)
        };
        let (result, flags) = match code {
            0 | 2 => add_or_subtract(accumulator, operand, 0, code == 2),
            1 | 3 => add_or_subtract(accumulator, operand, carry, code == 3),
            4 => with_logic_flags(accumulator & operand, FLAG_HALF_CARRY),
            5 => with_logic_flags(accumulator ^ operand, 0),
            6 => with_logic_flags(accumulator | operand, 0),
            _ => {
                let flags = add_or_subtract(accumulator, operand, 0, true).1;
                (accumulator, flags & !UNDOCUMENTED_FLAGS | operand & UNDOCUMENTED_FLAGS)
            }
        };
        self.regs.set_acc(result);
        self.regs.set_flags(flags);
    }
}

/// The flags that depend only on the result.
#[inline(always)]
fn get_result_flags(result: u8) -> u8 {
    result & (FLAG_SIGN | UNDOCUMENTED_FLAGS) | (FLAG_ZERO * u8::from(result == 0))
}

/// Returns the result and the flags.
#[inline(always)]
fn add_or_subtract(left: u8, right: u8, carry: u8, is_subtraction: bool) -> (u8, u8) {
    let (left, right, carry) = (u32::from(left), u32::from(right), u32::from(carry));
    let wide = if is_subtraction { left.wrapping_sub(right + carry) } else { left + right + carry };
    // Each bit is the carry or borrow into that position.
    let carries = left ^ right ^ wide;
    let (result, carry_out) = (wide as u8, (carries >> 8) as u8 & 1);
    let flags = get_result_flags(result)
        | carries as u8 & FLAG_HALF_CARRY
        | (FLAG_PV * (carry_out ^ carries as u8 >> 7))
        | (FLAG_SUB * u8::from(is_subtraction))
        | carry_out;
    (result, flags)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::cpu::Cpu;
    use crate::{Model, Registers};

    fn create_random_cpu(rng: &mut Rng) -> Cpu {
        let mut cpu = Cpu::default();
        let [af, bc, de, hl, sp, pc] = [(); 6].map(|()| rng.u16(..));
        let (pc, i, r) = (pc | 0x4000, rng.u8(..), rng.u8(..));
        cpu.set_registers(Registers { af, bc, de, hl, sp, pc, i, r, ..Registers::default() });
        cpu.core.regs.set_flags(af as u8);
        cpu.core.regs.set_mem_ptr(rng.u16(..));
        cpu
    }

    /// Runs one instruction, and returns all the state that it can change except memory.
    fn run_instruction(mut cpu: Cpu, bus: &mut Bus, handler: Handler) -> (Registers, [u32; 5]) {
        bus.opcodes = 0;
        handler(&mut cpu.core, bus);
        let last_q = cpu.core.regs.get_last_q();
        cpu.core.regs.step_q();
        let q = u32::from_le_bytes([last_q, cpu.core.regs.get_last_q(), 0, 0]);
        let mem_ptr = cpu.core.regs.get_mem_ptr().into();
        (cpu.registers(), [q, mem_ptr, bus.t, bus.delayed as u32, bus.opcodes])
    }

    #[test]
    fn every_handler_matches_the_library() {
        let mut rng = Rng::with_seed(1);
        let mut expected_bus = Bus::new(Model::Spectrum128);
        (0..8).for_each(|bank| rng.fill(expected_bus.memory.bank_mut(bank)));
        let mut actual_bus = expected_bus.clone();
        for opcode in 0..=u8::MAX {
            for _ in 0..2000 {
                let (cpu, t) = (create_random_cpu(&mut rng), rng.u32(..70_000));
                for bus in [&mut expected_bus, &mut actual_bus] {
                    bus.t = t;
                    bus.memory.replace(bus.memory.locate(cpu.pc()), opcode);
                }
                let expected = run_instruction(cpu.clone(), &mut expected_bus, Z80::emulate);
                let actual = run_instruction(cpu.clone(), &mut actual_bus, execute_next);
                assert_eq!(actual, expected, "opcode {opcode:#04X} from {:?}", cpu.registers());
            }
            let is_equal = |bank| actual_bus.memory.bank(bank) == expected_bus.memory.bank(bank);
            assert!((0..8).all(is_equal), "memory differs after opcode {opcode:#04X}");
        }
    }
}
