//! The engine's Z80, run on the emulated machine.

mod cache;
mod emulators;
mod faults;
mod idle;
mod late_flip;
mod model;
mod overlaps;
mod pictures;
mod rules;
mod scenes;
mod scripts;
mod verifier;
