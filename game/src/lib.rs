//! Builds XeO3: links the data that `xeo3-assets` compiles with the Z80 code of `xeo3-engine`.

mod build;
mod cache_size;
mod fragments;
mod link_errors;
mod link_levels;
pub mod memory;
pub mod output;
mod sound_preview;

pub use build::{Game, Options, build, build_from, define_sound};
pub use fragments::STORE_SECTION_NAME;
pub use sound_preview::{SoundName, SoundPreview, build_sound_preview};
