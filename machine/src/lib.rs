//! An emulated ZX Spectrum 128, +3 or Pentagon for tests and profiling: exact
//! to the T-state, deterministic, and independent of a ROM.
//!
//! ```
//! use xeo3_machine::{Machine, Model};
//!
//! let mut machine = Machine::new(Model::Spectrum128);
//! machine.poke_bytes(0x8000, &[0x87, 0xC9]); // add a, a : ret
//! let mut registers = machine.registers();
//! registers.set_a(21);
//! machine.set_registers(registers);
//!
//! assert_eq!(machine.call(0x8000)?, 4 + 10);
//! assert_eq!(machine.registers().a(), 42);
//! # Ok::<(), xeo3_machine::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Load a program | [`Machine::from_sna`], [`Machine::from_z80`], [`Machine::from_banks`] |
//! | Test a routine | [`Machine::call`], [`Machine::call_uncontended`] |
//! | Play | [`Machine::hold_keys`], [`Machine::run_frame`], [`FrameReport`] |
//! | Capture the screen | [`Machine::shown_screen`], [`Machine::tv_picture`] |
//! | Capture the sound | [`Machine::ay_registers`], [`Machine::log_ay_writes`] |
//! | Profile | [`Machine::run_frame_observed`] |
//! | Detect non-portable accesses | [`Machine::set_access_checker`], [`Violation`] |
//! | Save a state | [`Machine::clone`] |
//!
//! Not emulated: tape, disks, the beeper, ULA snow, and the +3's second paging
//! port. The AY is a register file and makes no sound.

mod access_checker;
mod ay;
mod bus;
mod cpu;
mod device;
mod error;
mod frame;
mod keyboard;
mod machine;
mod memory;
mod model;
mod registers;
mod screen;
mod sna;
mod tv;
mod z80_snapshot;

pub use access_checker::{AccessChecker, Violation};
pub use ay::AyWrite;
pub use bus::Joystick;
pub use error::Error;
pub use frame::{BorderChange, Flip, FrameReport};
pub use keyboard::Key;
pub use machine::{Call, CallTime, Machine, Step, StepKind};
pub use memory::{BANK_SIZE, Bank, Location, ROM_BANK};
pub use model::Model;
pub use registers::Registers;
pub use screen::{Attribute, PALETTE, Screen};
pub use tv::TvPicture;
