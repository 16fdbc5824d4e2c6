//! Constructors, and access to the CPU and the devices.

mod call;
mod peek;
mod run;

pub use call::{Call, CallTime};
pub use run::{Step, StepKind};

use crate::{
    AccessChecker, AyWrite, Bank, FrameReport, Joystick, Key, Model, ROM_BANK, Registers, Screen,
    TvPicture, Violation, bus::Bus, cpu::Cpu,
};

/// An emulated Spectrum. A clone is a complete save state.
#[derive(Clone)]
pub struct Machine {
    cpu: Cpu,
    bus: Bus,
}

impl Machine {
    /// A machine at the start of frame 0, with RAM full of zeros and ROM full
    /// of 0xFF. All registers are zero but SP, which is 0xC000: the stack is
    /// then at the top of bank 2, neither paged nor contended.
    pub fn new(model: Model) -> Self {
        let mut machine = Self { cpu: Cpu::default(), bus: Bus::new(model) };
        machine.set_registers(Registers { sp: 0xC000, ..Registers::default() });
        machine
    }

    /// Like [`new`](Self::new), with these contents in RAM.
    pub fn from_banks(model: Model, banks: &[Bank; 8]) -> Self {
        let mut machine = Self::new(model);
        for (bank, bytes) in (0..).zip(banks) {
            machine.poke_bank_bytes(bank, 0, bytes);
        }
        machine
    }

    /// Sets the ports without reporting a flip or a border change in frame 0.
    pub(crate) fn start_with(&mut self, paging: u8, border: u8) {
        let bus = &mut self.bus;
        bus.page(paging);
        bus.set_border(border);
        bus.this_frame.restart(0, bus.border, bus.memory.shown_bank());
        bus.last_frame = bus.this_frame.clone();
    }

    /// Which Spectrum this is.
    pub fn model(&self) -> Model {
        self.bus.model
    }

    /// Replaces ROM 0 or ROM 1.
    pub fn set_rom(&mut self, rom: u8, contents: &Bank) {
        *self.bus.memory.bank_mut(ROM_BANK + rom) = *contents;
    }

    /// Sets the low byte of the IM 2 vector's address, which starts as 0xFF.
    pub fn set_interrupt_bus_byte(&mut self, byte: u8) {
        self.bus.interrupt_byte = byte;
    }

    /// A copy of the registers.
    pub fn registers(&self) -> Registers {
        self.cpu.registers()
    }

    /// Replaces the registers. A new PC ends a `halt`.
    ///
    /// # Panics
    /// If the interrupt mode is above 2.
    pub fn set_registers(&mut self, registers: Registers) {
        self.cpu.set_registers(registers);
    }

    /// Changes some registers: `machine.edit_registers(|r| r.hl = 0x4000)`.
    pub fn edit_registers(&mut self, edit: impl FnOnce(&mut Registers)) {
        let mut registers = self.registers();
        edit(&mut registers);
        self.set_registers(registers);
    }

    /// The program counter.
    pub fn pc(&self) -> u16 {
        self.cpu.pc()
    }

    /// Whether the CPU is waiting at a `halt`.
    pub fn is_halted(&self) -> bool {
        self.cpu.is_halted()
    }

    /// The number of the frame in progress, which is how many have ended.
    pub fn frame(&self) -> u64 {
        self.bus.this_frame.report.frame
    }

    /// T-states since this frame's interrupt.
    pub fn frame_t(&self) -> u32 {
        self.bus.t
    }

    /// Moves the beam, to time a routine at a chosen point of the frame.
    ///
    /// # Panics
    /// If the frame is not that long.
    pub fn set_frame_t(&mut self, t: u32) {
        assert!(t < self.model().frame_length(), "T-state {t} is beyond the end of the frame");
        self.bus.t = t;
    }

    /// T-states since the start of frame 0.
    pub fn total_t(&self) -> u64 {
        self.frame() * u64::from(self.model().frame_length()) + u64::from(self.frame_t())
    }

    /// What has happened so far in the frame in progress.
    pub fn report_so_far(&self) -> &FrameReport {
        &self.bus.this_frame.report
    }

    /// Writes to port 0x7FFD, in no time. Like the CPU, it cannot undo the lock.
    pub fn page(&mut self, value: u8) {
        self.bus.page(value);
    }

    /// The last value that port 0x7FFD accepted.
    pub fn paging(&self) -> u8 {
        self.bus.memory.paging()
    }

    /// Holds `key` until it is released.
    pub fn press(&mut self, key: Key) {
        self.bus.keyboard.set(key, true);
    }

    /// Releases `key`.
    pub fn release(&mut self, key: Key) {
        self.bus.keyboard.set(key, false);
    }

    /// Holds `keys` and releases all others.
    pub fn hold_keys(&mut self, keys: &[Key]) {
        for key in Key::ALL {
            self.bus.keyboard.set(key, keys.contains(&key));
        }
    }

    /// Sets the Kempston joystick. `None`, as at the start, means no interface.
    pub fn set_kempston(&mut self, joystick: Option<Joystick>) {
        self.bus.kempston = joystick;
    }

    /// The sound chip's registers.
    pub fn ay_registers(&self) -> [u8; 16] {
        self.bus.ay.registers
    }

    /// Starts logging writes to the sound chip.
    pub fn log_ay_writes(&mut self) {
        self.bus.ay.log.get_or_insert_default();
    }

    /// The writes to the sound chip since they were last taken.
    ///
    /// # Panics
    /// Unless [`log_ay_writes`](Self::log_ay_writes) was called.
    pub fn take_ay_writes(&mut self) -> Vec<AyWrite> {
        std::mem::take(self.bus.ay.log.as_mut().expect("`log_ay_writes` was not called"))
    }

    /// The colour of the border, 0 to 7.
    pub fn border(&self) -> u8 {
        self.bus.border
    }

    /// The bank whose screen is shown: 5 or 7.
    pub fn shown_bank(&self) -> u8 {
        self.bus.memory.shown_bank()
    }

    /// The screen in bank 5 or 7, as it is now.
    pub fn screen(&self, bank: u8) -> Screen {
        Screen::from_bank(self.bank(bank))
    }

    /// The screen that is shown, as it is now.
    pub fn shown_screen(&self) -> Screen {
        self.screen(self.shown_bank())
    }

    /// The last complete frame, as the beam drew it.
    pub fn tv_picture(&self) -> TvPicture {
        TvPicture::from_last_frame(&self.bus)
    }

    /// Checks all further accesses with `access_checker`, which replaces any previous one.
    pub fn set_access_checker(&mut self, access_checker: AccessChecker) {
        self.bus.access_checker = Some(Box::new(access_checker));
    }

    /// The violations so far: the first of each kind at each address.
    ///
    /// # Panics
    /// Unless [`set_access_checker`](Self::set_access_checker) was called.
    pub fn violations(&self) -> &[Violation] {
        self.bus.access_checker.as_ref().expect("`set_access_checker` was not called").violations()
    }
}
