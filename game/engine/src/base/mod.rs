//! The bottom layer: paging, shared state, timing, screen addressing and input.

pub mod asm;
pub mod decompress;
pub mod input;
pub mod paging;
pub mod phases;
pub mod screen;
pub mod state;
pub mod subsystem;
pub mod timing;
