//! The sound chip's registers.

/// The bits that each register has.
const REGISTER_MASKS: [u8; 16] = [
    0xFF, 0x0F, 0xFF, 0x0F, 0xFF, 0x0F, 0x1F, 0xFF, 0x1F, 0x1F, 0x1F, 0xFF, 0xFF, 0x0F, 0xFF, 0xFF,
];

/// One write to a register of the sound chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AyWrite {
    /// The frame it happened in.
    pub frame: u64,
    /// The T-state within that frame.
    pub t: u32,
    /// 0 to 15.
    pub register: u8,
    /// The byte as written, with any bits that the register lacks.
    pub value: u8,
}

#[derive(Clone, Default)]
pub(crate) struct Ay {
    pub registers: [u8; 16],
    /// Above 15, the chip is deselected.
    pub selected: u8,
    pub log: Option<Vec<AyWrite>>,
}

impl Ay {
    pub fn read(&self) -> u8 {
        let register = self.registers.get(usize::from(self.selected));
        register.copied().unwrap_or(0xFF)
    }

    pub fn write(&mut self, frame: u64, t: u32, value: u8) {
        let register = self.selected;
        let Some(mask) = REGISTER_MASKS.get(usize::from(register)) else {
            return;
        };
        self.registers[usize::from(register)] = value & mask;
        if let Some(log) = &mut self.log {
            log.push(AyWrite { frame, t, register, value });
        }
    }
}
