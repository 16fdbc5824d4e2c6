//! Draws the playfield and the panel.

pub mod boss;
pub mod bullets;
pub mod cells;
pub mod load;
pub mod panel;
pub mod progress;
pub mod shots;
pub mod small_objects;
pub mod sprites;
pub mod stars;
pub mod terrain;
