//! The files that an [`Image`](crate::Image) can be written as.

mod listing;
mod map;
mod snapshot;
mod symbols;
pub mod tape;

/// In port 0x7FFD: the ROM with 48K BASIC and the usual interrupt handler.
const BASIC_ROM: u8 = 0x10;
