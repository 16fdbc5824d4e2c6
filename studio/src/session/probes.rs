//! The engine's labels and declarations that the profiler and the drawing tools need.

use xeo3_codegen::PlacedSection;
pub use xeo3_engine::base::subsystem::SUBSYSTEMS;
use xeo3_engine::base::subsystem::{MENUS, SOUND};
use xeo3_engine::render::panel::FONT;
use xeo3_engine::render::sprites::{cache, erase, overlapping};
use xeo3_engine::render::terrain;
use xeo3_engine::runtime::idle;
use xeo3_format::panel::CHARACTER_COUNT;
use xeo3_game::Game;
use xeo3_machine::Location;

use super::Session;

/// The instructions whose execution marks an event of a frame.
#[derive(Clone, Copy)]
pub struct Probes {
    pub frame_start: Location,
    /// The time from here to `idle_end` is idle time.
    pub idle_start: Location,
    pub idle_end: Location,
    /// A sprite overlaps something or crosses an edge.
    pub masked_sprite: Location,
    pub cache_miss: Location,
}

impl Probes {
    pub fn locations(&self) -> [Location; 5] {
        [self.frame_start, self.idle_start, self.idle_end, self.masked_sprite, self.cache_miss]
    }
}

impl Session<'_> {
    pub fn probes(&self) -> Probes {
        Probes {
            frame_start: self.locate(terrain::scroll),
            idle_start: self.locate(idle::await_flip),
            idle_end: self.locate(erase::erase_sprites),
            masked_sprite: self.locate(overlapping::draw_masked_sprite.overlapping),
            cache_miss: self.locate(cache::load),
        }
    }
}

/// The index in [`SUBSYSTEMS`] of the group that `routine` declares.
pub fn get_subsystem_index(routine: &PlacedSection) -> usize {
    let index = SUBSYSTEMS.iter().position(|&name| routine.group == Some(name));
    index.unwrap_or_else(|| panic!("routine `{}` declares no subsystem", routine.name))
}

/// Whether `routine` runs once for each interrupt, in idle time or not.
pub fn runs_in_interrupt(routine: &PlacedSection) -> bool {
    routine.group == Some(SOUND)
}

pub fn is_menu_routine(routine: &PlacedSection) -> bool {
    routine.group == Some(MENUS)
}

/// The 8×8 glyphs of the game's font, from `FIRST_CHARACTER`.
pub fn get_font(game: &Game) -> &[[u8; 8]] {
    &game.image.bytes(FONT).as_chunks().0[..CHARACTER_COUNT]
}
