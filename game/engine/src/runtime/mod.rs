//! The frame loop, its interrupt, and the start of a game, a level and a life.

pub mod frame;
pub mod idle;
pub mod interrupt;
pub mod late_flip;
pub mod loader;
pub mod session;
