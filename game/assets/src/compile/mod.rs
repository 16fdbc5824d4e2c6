//! Turns the checked model of the sources into the engine's data.

mod actor_flow;
mod actor_types;
pub mod appearance;
mod arena;
mod big_boss;
mod capacity;
mod chunk;
mod contents;
mod effects;
pub mod level;
pub mod levels;
pub mod music;
pub mod notices;
mod path_summary;
mod path_variants;
mod paths;
pub mod record;
pub mod rules;
pub mod screens;
pub mod storage;
pub mod terrain;
pub mod timeline;
pub mod usage;
mod validate;
pub mod weapons;
