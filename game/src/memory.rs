//! How much memory a game uses, and how much more each level can.

use std::fmt;

use xeo3_assets::compile::level::Level;
use xeo3_assets::compile::music::Sound;
use xeo3_assets::compile::storage::Storage;
use xeo3_codegen::prelude::*;
use xeo3_engine::base::state::ARENA;
use xeo3_format::banks::{LOGIC_BANK, SOUND_BANK, SPRITE_BANK};
use xeo3_format::limits::MAX_SPRITE_FRAMES;
use xeo3_format::terrain::MAX_TILES;

/// Its `Display` is a table with a row for each level.
#[derive(Clone, Debug)]
pub struct MemoryReport {
    /// The bytes that are free for more levels, music and code.
    pub free_bytes: usize,
    /// How many of those the longest scripts, or the code in the logic bank, can grow by.
    pub free_logic_bytes: usize,
    pub levels: Vec<LevelMemory>,
}

/// Sizes are in bytes, unpacked.
#[derive(Clone, Debug)]
pub struct LevelMemory {
    pub directory: String,
    pub sprite_frames: Budget,
    /// The bitmaps of big bosses, which share their unused bytes with the sprite frames.
    pub boss: Budget,
    pub scripts: Budget,
    pub tiles: Budget,
    pub map: Budget,
    /// All the tunes that the level plays.
    pub tune: Budget,
    /// The bytes in which its sprites, boss, scripts and terrain are stored.
    pub stored_size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub used: usize,
    pub limit: usize,
}

impl MemoryReport {
    /// `image` lacks the store, which will leave `free_bytes` of it.
    pub(crate) fn new(
        image: &Image,
        free_bytes: usize,
        levels: &[Level],
        storage: &Storage,
        sound: &Sound,
    ) -> Self {
        let free_by_bank = image.free_bytes();
        // The store makes way for anything that must be in one bank, while another has space.
        let measure_headroom = |bank: u8| free_by_bank[usize::from(bank)].min(free_bytes);
        let (free_logic_bytes, free_sound_bytes) =
            (measure_headroom(LOGIC_BANK), measure_headroom(SOUND_BANK));
        let graphics_sizes = levels.iter().map(|level| level.usage.graphics_size());
        let max_graphics_size = graphics_sizes.max().unwrap_or(0) + measure_headroom(SPRITE_BANK);
        let max_arena_size = usize::from(image.address(size(ARENA))) + free_logic_bytes;

        let levels =
            levels.iter().zip(&storage.levels).enumerate().map(|(index, (level, stored))| {
                let usage = &level.usage;
                let with_headroom =
                    |used: usize, headroom: usize| Budget { used, limit: used + headroom };

                LevelMemory {
                    directory: level.directory.clone(),
                    sprite_frames: Budget {
                        used: usage.sprite_frame_count(),
                        limit: MAX_SPRITE_FRAMES,
                    },
                    boss: with_headroom(
                        usage.boss_size(),
                        max_graphics_size - usage.graphics_size(),
                    ),
                    scripts: Budget { used: usage.script_size, limit: max_arena_size },
                    tiles: Budget { used: usage.tile_count, limit: MAX_TILES - 1 },
                    map: Budget { used: usage.map_size, limit: usage.max_map_size() },
                    tune: with_headroom(sound.measure_tunes(index), free_sound_bytes),
                    stored_size: stored.sizes.iter().sum(),
                }
            });
        Self { free_bytes, free_logic_bytes, levels: levels.collect() }
    }

    /// One line that gives the free memory.
    pub fn format_summary(&self) -> String {
        let scope = if self.levels.len() == 1 { ", with this level alone" } else { "" };
        format!("{} bytes of memory are free{scope}", self.free_bytes)
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{}/{}", self.used, self.limit))
    }
}

impl fmt::Display for MemoryReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const TITLE: &str = "Memory (used/limit)";
        let names = self.levels.iter().map(|level| level.directory.chars().count());
        let width = names.fold(TITLE.len(), usize::max);
        let mut write_row = |name: &str, cells: [&dyn fmt::Display; 7]| {
            let [frames, boss, scripts, tiles, map, tune, stored] = cells;
            writeln!(
                f,
                "{name:width$} {frames:>8} {boss:>10} {scripts:>10} {tiles:>8} {map:>12} {tune:>11} {stored:>7}"
            )
        };
        write_row(TITLE, [&"sprites", &"boss", &"scripts", &"tiles", &"map", &"tune", &"stored"])?;
        write_row("", [&"frames", &"bytes", &"bytes", &"count", &"bytes", &"bytes", &"bytes"])?;
        for it in &self.levels {
            let LevelMemory { sprite_frames, boss, scripts, tiles, map, tune, stored_size, .. } =
                it;
            write_row(
                &it.directory,
                [sprite_frames, boss, scripts, tiles, map, tune, stored_size],
            )?;
        }
        writeln!(f, "{}", self.format_summary())
    }
}
