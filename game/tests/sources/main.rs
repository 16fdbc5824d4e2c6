//! Building from users' files: their encodings, their errors, and the manual's examples.

mod background_actors;
mod big_bosses;
mod corrupted;
mod encodings;
mod errors;
mod ignored_input;
mod images;
mod limits;
mod manual;
mod random_levels;
mod run;
mod sample;
mod scripts;
mod settings;
mod source_paths;
mod text;
mod tiled_rendering;
mod warnings;
