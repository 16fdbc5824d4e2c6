//! The memory and devices on the CPU's bus, and the clock that its accesses advance.

mod ports;

use rustzx_z80::Z80Bus;

pub use ports::Joystick;

use crate::{
    AccessChecker, Model, Screen,
    ay::Ay,
    frame::FrameLog,
    keyboard::Keyboard,
    memory::Memory,
    model::{DELAY_TABLE_SIZE, DelayTable},
};

/// Of all memory cycles, only an opcode fetch takes this long.
pub(crate) const FETCH_T: usize = 4;

#[derive(Clone)]
pub(crate) struct Bus {
    pub model: Model,
    pub memory: Memory,
    /// T-states since the frame began.
    pub t: u32,
    /// The total T-states of contention delay.
    pub delayed: u64,
    /// The opcodes and prefixes of the current or last instruction, the latest in the low byte.
    /// Two bytes would do, but the host then stalls on a wide load after a narrow store.
    pub opcodes: u32,
    pub interrupt_byte: u8,
    pub keyboard: Keyboard,
    pub kempston: Option<Joystick>,
    pub ay: Ay,
    pub border: u8,
    pub this_frame: FrameLog,
    pub last_frame: FrameLog,
    pub access_checker: Option<Box<AccessChecker>>,
    memory_delays: &'static DelayTable,
    idle_delays: &'static DelayTable,
}

impl Bus {
    pub fn new(model: Model) -> Self {
        let memory = Memory::new(model);
        let mut log = FrameLog::default();
        log.restart(0, 0, memory.shown_bank());
        Self {
            model,
            memory,
            t: 0,
            delayed: 0,
            opcodes: 0,
            interrupt_byte: 0xFF,
            keyboard: Keyboard::default(),
            kempston: None,
            ay: Ay::default(),
            border: 0,
            this_frame: log.clone(),
            last_frame: log,
            access_checker: None,
            memory_delays: model.memory_delays(),
            idle_delays: model.idle_delays(),
        }
    }

    pub fn end_frame(&mut self) {
        self.t -= self.model.frame_length();
        let next = self.this_frame.report.frame + 1;
        std::mem::swap(&mut self.this_frame, &mut self.last_frame);
        self.this_frame.restart(next, self.border, self.memory.shown_bank());
    }

    /// Advances to the end of the frame as a halted CPU does, and returns the number of opcode
    /// fetches.
    pub fn fetch_until_frame_ends(&mut self, address: u16) -> u32 {
        let (start, end) = (self.t, self.model.frame_length());
        let mut fetches = 0;
        if self.memory.is_contended(address) {
            while self.t < end {
                self.wait_mreq(address, FETCH_T);
                fetches += 1;
            }
        } else {
            fetches = (end - start).div_ceil(FETCH_T as u32);
            self.t += fetches * FETCH_T as u32;
        }
        self.this_frame.report.halted_t += self.t - start;
        fetches
    }

    #[inline(always)]
    fn cycle(&mut self, contended: bool, delays: &DelayTable, length: usize) {
        if contended {
            let delay = delays[self.t as usize % DELAY_TABLE_SIZE];
            self.t += u32::from(delay);
            self.delayed += u64::from(delay);
        }
        self.wait_internal(length);
    }
}

impl Z80Bus for Bus {
    #[inline(always)]
    fn read(&mut self, address: u16, length: usize) -> u8 {
        self.wait_mreq(address, length);
        let value = self.read_internal(address);
        if length == FETCH_T {
            self.opcodes = self.opcodes << 8 | u32::from(value);
        }
        value
    }

    #[inline(always)]
    fn write(&mut self, address: u16, value: u8, length: usize) {
        self.wait_mreq(address, length);
        self.write_internal(address, value);
    }

    #[inline(always)]
    fn read_internal(&mut self, address: u16) -> u8 {
        let location = self.memory.locate(address);
        if let Some(access_checker) = &mut self.access_checker {
            access_checker.on_read(address, location);
        }
        self.memory.get(location)
    }

    #[inline(always)]
    fn write_internal(&mut self, address: u16, value: u8) {
        let location = self.memory.locate(address);
        if let Some(access_checker) = &mut self.access_checker {
            access_checker.on_write(address, location);
        }
        if location.is_rom() {
            return;
        }
        let old = self.memory.replace(location, value);
        if Screen::contains(location) && old != value {
            let shown = location.bank == self.memory.shown_bank();
            self.this_frame.record_screen_write(self.t, location, old, shown);
        }
    }

    #[inline(always)]
    fn wait_mreq(&mut self, address: u16, length: usize) {
        self.cycle(self.memory.is_contended(address), self.memory_delays, length);
    }

    #[inline(always)]
    fn wait_no_mreq(&mut self, address: u16, length: usize) {
        self.cycle(self.memory.is_contended(address), self.idle_delays, length);
    }

    #[inline(always)]
    fn wait_loop(&mut self, address: u16, length: usize) {
        if self.memory.is_contended(address) {
            (0..length).for_each(|_| self.cycle(true, self.idle_delays, 1));
        } else {
            self.wait_internal(length);
        }
    }

    #[inline]
    fn wait_internal(&mut self, length: usize) {
        self.t += length as u32;
    }

    fn read_io(&mut self, port: u16) -> u8 {
        self.read_port(port)
    }

    fn write_io(&mut self, port: u16, value: u8) {
        self.write_port(port, value);
    }

    fn read_interrupt(&mut self) -> u8 {
        self.interrupt_byte
    }

    // `Cpu` handles interrupts and `halt` itself, so these signals are never active.
    fn int_active(&self) -> bool {
        false
    }

    fn nmi_active(&self) -> bool {
        false
    }

    fn halt(&mut self, _halted: bool) {}

    fn reti(&mut self) {}

    fn pc_callback(&mut self, _address: u16) {}
}
