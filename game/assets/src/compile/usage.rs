//! What a level takes of each kind of memory, by the names in its sources.

use std::cmp::Reverse;
use std::fmt::Write;

use xeo3_format::limits::MAX_SPRITE_FRAMES;
use xeo3_format::records::SpriteFrame;
use xeo3_format::terrain::{MAX_TERRAIN_SIZE, TILE_SIZE};

use super::contents::{ItemKind, LevelContents};
use super::terrain::CompiledTerrain;
use crate::diagnostic::{Diagnostic, SourceLocation, format_excess};

/// How many items an error lists.
const MAX_LISTED_ITEMS: usize = 8;

/// Sizes are in bytes, unpacked.
#[derive(Clone, Debug, Default)]
pub struct LevelUsage {
    /// The name of each sprite's first user, and its count of frames.
    pub sprites: Vec<(String, usize)>,
    /// A description of each item of the arena, and its size.
    pub arena_items: Vec<(String, usize)>,
    /// The name of each boss bitmap's first user, and its size.
    pub boss_bitmaps: Vec<(String, usize)>,
    /// The size of the arena.
    pub script_size: usize,
    pub tile_count: usize,
    pub map_size: usize,
}

impl LevelUsage {
    pub(super) fn new(contents: &LevelContents, terrain: &CompiledTerrain) -> Self {
        let items = contents.list_items();
        let describe = |(kind, name, size): (ItemKind, String, usize)| {
            let description = match kind {
                ItemKind::Enemy => format!("enemy `{name}`"),
                ItemKind::Path => format!("path `{name}`"),
                ItemKind::Timeline => "the timeline".into(),
                ItemKind::MapActors => "the enemies on the map".into(),
                ItemKind::BossImage => format!("the frames and colours of boss `{name}`"),
            };
            (description, size)
        };
        Self {
            sprites: contents.list_sprites(),
            arena_items: items.into_iter().map(describe).collect(),
            boss_bitmaps: contents.list_boss_bitmaps(),
            script_size: contents.arena_size(),
            tile_count: terrain.tile_count(),
            map_size: terrain.map_size(),
        }
    }

    pub fn sprite_frame_count(&self) -> usize {
        self.sprites.iter().map(|(_, frame_count)| frame_count).sum()
    }

    pub fn boss_size(&self) -> usize {
        self.boss_bitmaps.iter().map(|(_, size)| size).sum()
    }

    /// The size of the sprite frames and the boss bitmaps, which share one buffer.
    pub fn graphics_size(&self) -> usize {
        self.sprite_frame_count() * SpriteFrame::SIZE + self.boss_size()
    }

    /// A description of each sprite and boss bitmap, and its size.
    pub fn list_graphics(&self) -> Vec<(String, usize)> {
        let sprites = self
            .sprites
            .iter()
            .map(|(name, count)| (format!("sprite `{name}`"), count * SpriteFrame::SIZE));
        let bosses = self.boss_bitmaps.iter().map(|(name, size)| (format!("boss `{name}`"), *size));
        sprites.chain(bosses).collect()
    }

    /// The largest map that fits beside this level's tiles.
    pub fn max_map_size(&self) -> usize {
        MAX_TERRAIN_SIZE - (self.tile_count + 1) * TILE_SIZE
    }

    /// Checks the limits that do not depend on the rest of the game.
    pub(super) fn check_limits(
        &self,
        level: &SourceLocation,
        map: &SourceLocation,
    ) -> Result<(), Diagnostic> {
        let frame_count = self.sprite_frame_count();
        if frame_count > MAX_SPRITE_FRAMES {
            let message =
                format_excess("this level has", frame_count, "sprite frames", MAX_SPRITE_FRAMES);
            let sprites = self.sprites.iter().map(|(name, count)| (format!("`{name}`"), *count));
            return Err(level.error(message).help(list_largest("frames", sprites)));
        }
        if self.map_size > self.max_map_size() {
            let message =
                format_excess("this map takes", self.map_size, "bytes", self.max_map_size());
            let help = format!(
                "shorten it, or repeat more of its scenery at the same height; \
                 each of its {} tiles also lowers the limit by {TILE_SIZE}",
                self.tile_count
            );
            return Err(map.error(message).help(help));
        }
        Ok(())
    }
}

/// A table of the largest of `items`, each of which is a description and a size in `unit`.
pub fn list_largest(unit: &str, items: impl IntoIterator<Item = (String, usize)>) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_by_key(|(_, size)| Reverse(*size));
    let (largest, others) = items.split_at(items.len().min(MAX_LISTED_ITEMS));
    let mut text = format!("the largest, in {unit}:");
    for (description, size) in largest {
        let _ = write!(text, "\n{size:>6}  {description}");
    }
    if !others.is_empty() {
        let total: usize = others.iter().map(|(_, size)| size).sum();
        let _ = write!(text, "\n{total:>6}  in {} more", others.len());
    }
    text
}
