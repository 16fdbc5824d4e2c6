//! Whole playfields against the model, on every frame.

mod boss;
mod shipped;
mod sprite_sizes;
mod sprites;
mod terrain;

pub use boss::create_boss_tour;
pub use sprites::create_traffic;
pub use terrain::create_random_map;
