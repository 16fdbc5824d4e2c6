//! A mock of the ROM routine that reads a tape block.

use xeo3_machine::{Machine, ROM_BANK};

const LD_BYTES: u16 = 0x0556;
const BASIC_ROM: u8 = ROM_BANK + 1;

#[derive(Clone)]
pub struct MockTapeLoader {
    /// Each has its flag first and its parity last.
    pub blocks: Vec<Vec<u8>>,
    pub blocks_read: usize,
}

impl MockTapeLoader {
    pub fn new(mut file: &[u8]) -> Self {
        let mut blocks = Vec::new();
        while let Some((length, rest)) = file.split_first_chunk() {
            let (block, rest) = rest.split_at(u16::from_le_bytes(*length).into());
            blocks.push(block.to_vec());
            file = rest;
        }
        Self { blocks, blocks_read: 0 }
    }

    /// The tape's duration, with the ROM's pulse lengths and one second between blocks.
    pub fn duration_seconds(&self) -> f64 {
        let block_t = |block: &Vec<u8>| {
            let pilot = if block[0] == 0 { 8063 } else { 3223 };
            let half_pulses: u32 = block.iter().map(|byte| 8 + byte.count_ones()).sum();
            f64::from(pilot * 2168 + 2 * 855 * half_pulses)
        };
        self.blocks.iter().map(|block| block_t(block) / 3_500_000.0 + 1.0).sum()
    }

    /// Runs for `frames`, or until the last block has been read and the CPU is at `target_address`.
    pub fn run(&mut self, machine: &mut Machine, frames: u64, target_address: u16) -> bool {
        let end = machine.frame() + frames;
        let is_reading = |it: &Machine| it.pc() == LD_BYTES && it.locate(0).bank == BASIC_ROM;
        loop {
            let is_at_end = self.blocks_read == self.blocks.len();
            let has_arrived = |it: &Machine| is_at_end && it.pc() == target_address;
            let should_stop =
                &mut |it: &Machine| it.frame() >= end || is_reading(it) || has_arrived(it);
            machine.run_until_true(u32::MAX, should_stop).unwrap();
            if !is_reading(machine) {
                return has_arrived(machine);
            }
            self.play_block(machine);
        }
    }

    fn play_block(&mut self, machine: &mut Machine) {
        let (mut registers, block) = (machine.registers(), &self.blocks[self.blocks_read]);
        let data = &block[1..block.len() - 1];
        let is_parity_valid = block.iter().fold(0, |parity, byte| parity ^ byte) == 0;
        let is_expected_block =
            block[0] == registers.a() && data.len() == usize::from(registers.de);
        assert!(registers.carry(), "the ROM would only verify");
        machine.poke_bytes(registers.ix, &data[..data.len().min(registers.de.into())]);
        registers.af = u16::from(is_parity_valid && is_expected_block);
        (registers.ix, registers.de) = (registers.ix.wrapping_add(registers.de), 0);
        (registers.bc, registers.hl) = (0xB001, 0x00FF);
        (registers.pc, registers.sp) = (machine.peek_word(registers.sp), registers.sp + 2);
        machine.set_registers(registers);
        self.blocks_read += 1;
    }
}
