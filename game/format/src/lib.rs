//! The data formats and limits that the asset pipeline writes and the engine reads.

pub mod banks;
pub mod big_boss;
pub mod limits;
pub mod opcodes;
pub mod panel;
pub mod projectiles;
pub mod records;
pub mod screen;
pub mod sound;
pub mod storage;
pub mod terrain;
pub mod text;
