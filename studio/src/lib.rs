//! Tools that run a built game on the emulated machine: bots, reports, profiles and recordings.
//!
//! Only [`session`] imports the engine. Every other module reads the running game through it.

pub mod app;
pub mod audio;
pub mod bots;
pub mod check;
mod drawing;
pub mod map;
pub mod playthrough;
pub mod profile;
mod rear_spawns;
pub mod record;
pub mod run;
pub mod sampler;
pub mod session;

pub use session::Session;
