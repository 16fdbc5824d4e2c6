//! Music and effects, from their text to the emulated sound chip.

mod chip;
mod driver;
mod errors;
mod game;
mod harness;
mod manual;
mod model;
mod notation;
