//! Reads a game's sources into a validated [`GameModel`]. Nothing here depends on how the engine
//! stores data.

pub mod big_boss;
pub mod bullets;
pub mod definitions;
pub mod enemy;
pub mod image;
pub mod level;
mod model;
pub mod music;
mod name;
pub mod panel_labels;
mod references;
pub mod screens;
pub mod script;
pub mod settings;
pub mod sprite;
mod stray_files;
pub mod terrain;
pub mod text;
mod tiled;
mod toml_file;
pub mod weapons;

pub use model::{GameModel, parse_game};
pub use name::Name;
