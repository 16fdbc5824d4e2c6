//! The named items that one level needs in memory, and their layout.
//!
//! Each level has its own copy of the shared definitions that it uses, and of no others. The items
//! are ordered by how many levels use them, so the levels' bytes have long common prefixes, which
//! [`super::storage`] stores once.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use xeo3_codegen::Errors;
use xeo3_codegen::prelude::*;
use xeo3_format::records::{ARENA_ADDRESS, PieceLayout, SpriteFrame};

use super::chunk::Chunk;

/// What an item of the arena is. Items of one kind are laid out together, which packs better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ItemKind {
    Enemy,
    Path,
    Timeline,
    MapActors,
    BossImage,
}

/// Identifies an item of a shared definition across levels.
type SharedKey = (ItemKind, String, String);

struct Item {
    kind: ItemKind,
    name: String,
    shared_key: Option<SharedKey>,
    data: Chunk,
}

/// Consecutive `SpriteFrame` records.
struct Sprite {
    name: String,
    first_frame: Label,
    bytes: Vec<u8>,
    /// The x and y offsets of a large sprite's pieces. It is empty for any other.
    piece_offsets: Vec<[i8; 2]>,
    /// The index of an earlier sprite that contains these frames, and that of the first in it.
    alias: Option<(usize, usize)>,
}

impl Sprite {
    fn is_large(&self) -> bool {
        !self.piece_offsets.is_empty()
    }

    /// The `PieceLayout` records of a large sprite whose first frame has the index `first_index`.
    fn encode_piece_layouts(&self, first_index: usize) -> impl Iterator<Item = u8> {
        let record_count = self.bytes.len() / SpriteFrame::SIZE;
        let frame_count = record_count / self.piece_offsets.len();
        (0..record_count).flat_map(move |index| {
            let ([x, y], next) = (self.piece_offsets[index / frame_count], index + frame_count);
            [y as u8, if next < record_count { (first_index + next) as u8 } else { 0 }, x as u8]
        })
    }
}

#[derive(Default)]
pub struct LevelContents {
    items: Vec<Item>,
    sprites: Vec<Sprite>,
    /// Each has its boss's name and a label. They follow the sprite frames in their buffer.
    boss_bitmaps: Vec<(String, Label, Vec<u8>)>,
    /// Stands for the start of that buffer. The label of a bitmap is this plus its offset.
    buffer_start: Label,
    /// Stands for sprite frame 0. The label of a frame is this plus its index.
    frame_zero: Label,
    /// The first frame of the large sprites, which follow all the others.
    first_piece: Label,
    /// The table with a `PieceLayout` for each frame from `first_piece`.
    piece_layouts: Label,
    arena_size: usize,
    /// The most bytes that one of its big bosses takes at all its shifts.
    pub boss_buffer_size: usize,
}

/// The bytes of a level's two buffers.
pub struct AssembledContents {
    pub arena: Vec<u8>,
    /// The sprite frames, and then the bosses' bitmaps.
    pub sprite_frames: Vec<u8>,
    /// The bytes of the code that was assembled with them.
    pub appendix: Vec<u8>,
}

impl LevelContents {
    /// Adds an item to the arena. One of a shared definition has a `shared_variant`, which tells it
    /// from other items of that definition.
    pub fn add_item(
        &mut self,
        kind: ItemKind,
        name: &str,
        shared_variant: Option<String>,
        data: Chunk,
    ) {
        self.arena_size += data.size();
        let shared_key = shared_variant.map(|variant| (kind, name.to_owned(), variant));
        self.items.push(Item { kind, name: name.to_owned(), shared_key, data });
    }

    /// Adds the `SpriteFrame` records in `bytes` for the enemy `name`, and returns the first's index.
    pub fn add_sprite(&mut self, name: &str, bytes: Vec<u8>) -> Expr {
        self.add_large_sprite(name, bytes, Vec::new())
    }

    /// Like [`Self::add_sprite`]. `bytes` has an equal run of frames for each of `piece_offsets`.
    pub fn add_large_sprite(
        &mut self,
        name: &str,
        bytes: Vec<u8>,
        piece_offsets: Vec<[i8; 2]>,
    ) -> Expr {
        let known =
            self.sprites.iter().find(|it| it.bytes == bytes && it.piece_offsets == piece_offsets);
        let first_frame = known.map(|sprite| sprite.first_frame).unwrap_or_else(|| {
            if !piece_offsets.is_empty() {
                self.arena_size += bytes.len() / SpriteFrame::SIZE * PieceLayout::SIZE;
            }
            let (name, first_frame) = (name.to_owned(), Label::new());
            self.sprites.push(Sprite { name, first_frame, bytes, piece_offsets, alias: None });
            first_frame
        });
        first_frame - self.frame_zero
    }

    /// The value of `LevelHeader::piece_layouts`.
    pub fn get_piece_layouts_base(&self) -> Expr {
        let table = Expr::from(self.piece_layouts);
        (0..PieceLayout::SIZE).fold(table, |base, _| base - (self.first_piece - self.frame_zero))
    }

    /// Adds the bitmap of the boss `name`, and returns its offset from the first sprite frame.
    pub fn add_boss_bitmap(&mut self, name: &str, bitmap: Vec<u8>) -> Expr {
        let label = Label::new();
        self.boss_bitmaps.push((name.to_owned(), label, bitmap));
        label - self.buffer_start
    }

    /// The name of each boss bitmap's first user, and its size in bytes.
    pub fn list_boss_bitmaps(&self) -> Vec<(String, usize)> {
        self.boss_bitmaps.iter().map(|(name, _, bitmap)| (name.clone(), bitmap.len())).collect()
    }

    /// The size in bytes of the arena.
    pub fn arena_size(&self) -> usize {
        self.arena_size
    }

    /// Sorts the contents of each of `levels`, and finds the sprites that others contain.
    pub fn arrange(mut levels: Vec<&mut Self>) {
        let item_keys =
            levels.iter().map(|level| level.items.iter().flat_map(|it| it.shared_key.clone()));
        let item_ranks = rank_by_usage(item_keys);
        let sprite_keys =
            levels.iter().map(|level| level.sprites.iter().map(|it| it.bytes.clone()));
        let sprite_ranks = rank_by_usage(sprite_keys);
        for Self { items, sprites, .. } in &mut levels {
            items.sort_by_cached_key(|item| {
                let rank = item.shared_key.as_ref().map(|key| item_ranks[key]);
                let (level_count, first_use) = rank.filter(|rank| rank.0 > 1).unwrap_or_default();
                (Reverse(level_count), item.kind, first_use)
            });
            sprites.sort_by_cached_key(|sprite| {
                let (level_count, first_use) = sprite_ranks[&sprite.bytes];
                (sprite.is_large(), Reverse(level_count), Reverse(sprite.bytes.len()), first_use)
            });
            for index in 0..sprites.partition_point(|sprite| !sprite.is_large()) {
                let mut originals =
                    sprites[..index].iter().enumerate().filter(|it| it.1.alias.is_none());
                sprites[index].alias = originals.find_map(|(original_index, original)| {
                    let windows = original.bytes.windows(sprites[index].bytes.len());
                    let frame = windows
                        .step_by(SpriteFrame::SIZE)
                        .position(|it| it == sprites[index].bytes);
                    Some((original_index, frame?))
                });
            }
        }
    }

    /// The name and the frame count of each sprite that takes memory.
    pub fn list_sprites(&self) -> Vec<(String, usize)> {
        let stored = self.sprites.iter().filter(|sprite| sprite.alias.is_none());
        stored.map(|sprite| (sprite.name.clone(), sprite.bytes.len() / SpriteFrame::SIZE)).collect()
    }

    /// The kind, name and size in bytes of each item, with the variants of a path added together.
    pub fn list_items(&self) -> Vec<(ItemKind, String, usize)> {
        let mut items: Vec<_> =
            self.items.iter().map(|it| (it.kind, it.name.clone(), it.data.size())).collect();
        items.sort();
        items.dedup_by(|next, kept| {
            let is_same = (next.0, &next.1) == (kept.0, &kept.1);
            kept.2 += if is_same { next.2 } else { 0 };
            is_same
        });
        items
    }

    /// Assembles the contents together with `appendix`, which may refer to their labels.
    pub fn assemble(&self, appendix: Code) -> Result<AssembledContents, Errors> {
        let (mut sprite_frames, mut first_indexes) = (Vec::new(), Vec::new());
        for Sprite { bytes, alias, .. } in &self.sprites {
            let next_index = 1 + sprite_frames.len() / SpriteFrame::SIZE;
            first_indexes.push(
                alias.map_or(next_index, |(original, frame)| first_indexes[original] + frame),
            );
            sprite_frames.extend(alias.is_none().then_some(bytes).into_iter().flatten());
        }
        // Placeholders precede the arena, only to give the labels of the other buffer values.
        let index_count = 1 + sprite_frames.len() / SpriteFrame::SIZE;
        let large_sprites = self.sprites.iter().zip(&first_indexes).filter(|it| it.0.is_large());
        let piece_layouts: Vec<_> =
            large_sprites.flat_map(|(sprite, &index)| sprite.encode_piece_layouts(index)).collect();
        let first_piece_index = index_count - piece_layouts.len() / PieceLayout::SIZE;
        let whole = code! {
        { self.buffer_start }:
            ds sprite_frames.len();
            for (_, label, bitmap) in &self.boss_bitmaps {
            { *label }:
                ds bitmap.len();
            }
        { self.frame_zero }:
            for index in 0..index_count {
                for (sprite, _) in self.sprites.iter().zip(&first_indexes).filter(|it| *it.1 == index) {
                { sprite.first_frame }:
                }
                db 0;
                if index + 1 == first_piece_index {
                { self.first_piece }:
                }
            }
            { self.items.iter().map(|item| item.data.code()) };
        { self.piece_layouts }:
            db ..piece_layouts;
            { appendix };
        };
        sprite_frames.extend(self.boss_bitmaps.iter().flat_map(|(_, _, bitmap)| bitmap));
        let placeholder_size = sprite_frames.len() + index_count;
        let origin = ARENA_ADDRESS - placeholder_size as u16;
        let mut arena = whole.assemble_at(origin)?.split_off(placeholder_size);
        let appendix = arena.split_off(self.arena_size);
        Ok(AssembledContents { arena, sprite_frames, appendix })
    }
}

/// For each key: how many of `levels` have it, and its position in the order of first use.
fn rank_by_usage<K: Hash + Eq>(
    levels: impl Iterator<Item: Iterator<Item = K>>,
) -> HashMap<K, (usize, usize)> {
    let mut ranks = HashMap::new();
    for key in levels.flatten() {
        let first_use = ranks.len();
        ranks.entry(key).or_insert((0, first_use)).0 += 1;
    }
    ranks
}
