//! Packs the levels, and writes the `LoadStep`s that unpack them.
//!
//! There is one buffer each for the arena, the sprite frames and the terrain, as long as the longest
//! level's. A prefix that is the same in all levels is *resident*: it is in the buffer from the
//! start, and has no packed copy. So a game of one level packs only its header.

mod literal_cost;
mod masks;
mod parts;
mod store;
mod terrain;

use xeo3_codegen::prelude::*;
use xeo3_codegen::zx0::compress;
use xeo3_format::banks::TERRAIN_BANK;
use xeo3_format::records::{LevelHeader, SPRITE_FRAMES_PADDING, SpriteFrame};
use xeo3_format::storage::{
    EMPTY_LEVEL_LIST, FIRST_LEVEL_LIST, FIRST_TUNE_LIST, MAX_DERIVED_MASKS, MAX_TAIL_SIZE,
};
use xeo3_format::terrain::MOVING_RING_COUNT;

use super::level::{Layout, Level};
use super::levels::Levels;
use super::music::SoundTables;
use crate::diagnostic::Diagnostic;
use crate::parallel;
use literal_cost::{LevelSizes, SHARED_LITERAL_BITS, choose_literal_costs};
use parts::{Part, measure_common_prefix, pack_image};
use store::ListWriter;
pub use store::{EncodedStore, Store};
use terrain::{BUFFER_ADDRESS, PackedTerrain, TerrainPlan};

/// The engine's sections that levels are loaded into.
pub struct Buffers {
    pub header: Label,
    pub arena: Label,
    pub sprite_frames: Label,
    pub aligned_ring: Label,
    pub tail: Label,
}

#[derive(Default)]
pub struct Storage {
    /// The initial contents of [`Buffers::arena`].
    pub arena: Code,
    /// The initial contents of [`Buffers::sprite_frames`].
    pub sprite_frames: Code,
    /// The size in bytes of [`Buffers::aligned_ring`].
    pub ring_size: usize,
    /// The terrain buffer and the unpacked terrains.
    pub terrain_sections: Vec<Section>,
    /// The banks that hold those.
    pub terrain_banks: Vec<u8>,
    /// Whether one of them has no space for the code that reads the terrain.
    pub is_terrain_bank_full: bool,
    /// The size in bytes of everything above.
    pub section_size: usize,
    pub store: Store,
    /// One for each level.
    pub levels: Vec<StoredLevel>,
}

pub struct StoredLevel {
    pub layout: Layout,
    /// The bytes that are stored for its sprites and boss, its scripts, and its terrain.
    pub sizes: [usize; 3],
}

/// A level's bytes, before packing.
struct LevelImage {
    header: Vec<u8>,
    arena: Vec<u8>,
    /// `frame_count` sprite frames, and then the bosses' bitmaps.
    sprite_frames: Vec<u8>,
    frame_count: usize,
    layout: Layout,
}

/// Packs `levels`. The scenes of `sound` are the levels, and then the menus' tunes.
pub fn store_levels(
    levels: &Levels,
    sound: &SoundTables,
    buffers: &Buffers,
) -> Result<Storage, Diagnostic> {
    let images = parallel::map(&levels.converted, assemble_level);
    let mut images = images.into_iter().collect::<Result<Vec<_>, _>>()?;
    let resident_arena_size = measure_common_prefix(&list_bytes(&images, |it| &it.arena));
    let common_size = measure_common_prefix(&list_bytes(&images, |it| &it.sprite_frames));
    let resident_frames_size = match images.iter().all(|it| it.sprite_frames.len() == common_size) {
        true => common_size,
        false => common_size / SpriteFrame::SIZE * SpriteFrame::SIZE,
    };
    let encode_masks = |image: &mut LevelImage| {
        let count = image.frame_count.saturating_sub(resident_frames_size / SpriteFrame::SIZE);
        let length = count.min(MAX_DERIVED_MASKS) * SpriteFrame::SIZE;
        masks::encode_masks(&mut image.sprite_frames[resident_frames_size..][..length])
    };
    let mask_operands: Vec<_> = images.iter_mut().map(encode_masks).collect();

    let arenas = list_bytes(&images, |it| &it.arena);
    let frames = list_bytes(&images, |it| &it.sprite_frames);
    let ring_sizes: Vec<usize> = levels.terrains.iter().map(|terrain| terrain.ring_size).collect();
    let ring_size = ring_sizes.iter().copied().max().unwrap_or(0);
    let measure_unused_rings = |index: usize| {
        let boss_size = levels.converted[index].contents.boss_buffer_size;
        MAX_TAIL_SIZE - boss_size.max(MOVING_RING_COUNT * ring_sizes[index])
    };
    let indexes = Vec::from_iter(0..images.len());
    let list_used_sizes = |index: usize| {
        [arenas[index].len(), frames[index].len(), levels.terrains[index].size(), ring_sizes[index]]
    };
    let max_size = |buffer: usize| indexes.iter().map(|&it| list_used_sizes(it)[buffer]).max();
    let buffer_size: usize = (0..4).filter_map(max_size).sum();
    let measure_level = |&index: &usize| {
        let used_size: usize = list_used_sizes(index).iter().sum();
        LevelSizes {
            unpacked: used_size - ring_sizes[index] - resident_arena_size - resident_frames_size,
            unused: buffer_size - used_size + measure_unused_rings(index),
        }
    };
    let literal_costs = choose_literal_costs(&Vec::from_iter(indexes.iter().map(measure_level)));
    let packed = parallel::map(&indexes, |&index| {
        let (terrain, literal_bits) = (&levels.terrains[index], literal_costs[index]);
        let is_terrain_shared = levels.terrains.iter().filter(|it| *it == terrain).count() > 1;
        (
            pack_image(arenas[index], &arenas, resident_arena_size, literal_bits),
            pack_image(frames[index], &frames, resident_frames_size, literal_bits),
            PackedTerrain::new(
                terrain,
                if is_terrain_shared { SHARED_LITERAL_BITS } else { literal_bits },
            ),
        )
    });
    let packed_terrains: Vec<&PackedTerrain> = packed.iter().map(|(.., terrain)| terrain).collect();
    let plan = TerrainPlan::choose(&levels.terrains, &packed_terrains).ok_or_else(|| {
        let largest = levels.converted.iter().max_by_key(|level| level.usage.map_size);
        let location = largest.expect("a game has a level").location();
        location.error("more than two levels have maps that nearly fill a memory bank")
    })?;

    let (arena, arena_size) = create_buffer(&arenas, resident_arena_size);
    let (sprite_frames, frames_size) = create_buffer(&frames, resident_frames_size);
    let mut storage = Storage {
        arena,
        sprite_frames: code! { ds SPRITE_FRAMES_PADDING; { sprite_frames }; },
        ring_size,
        is_terrain_bank_full: !plan.has_space_for_reader,
        section_size: arena_size + SPRITE_FRAMES_PADDING + frames_size + ring_size,
        ..Storage::default()
    };
    let zeros = vec![0; plan.buffer_size];
    let terrain_buffer = storage.add_terrain_section(
        "terrain buffer".into(),
        (TERRAIN_BANK, BUFFER_ADDRESS),
        &zeros,
    );
    let (arena_buffer, frame_buffer) =
        (Expr::from(buffers.arena), buffers.sprite_frames + SPRITE_FRAMES_PADDING);
    let mark_unused = |writer: &mut ListWriter, [arena, frames, terrain]: [usize; 3]| {
        writer.mark_unused(&arena_buffer, arena..arena_size);
        writer.mark_unused(&frame_buffer, frames..frames_size);
        writer.mark_unused(&terrain_buffer, terrain..plan.buffer_size);
    };

    let (level_count, mut store) = (images.len(), Store::new(images.len()));
    let resident_sizes = [resident_arena_size, resident_frames_size, 0];
    mark_unused(&mut store.edit_list(EMPTY_LEVEL_LIST.into()), resident_sizes);
    for (index, (mut image, (arena, frames, terrain))) in images.into_iter().zip(packed).enumerate()
    {
        let (mut resident_size, mut header_position) =
            (None, (TERRAIN_BANK, terrain.header_address));
        if let Some((bank, address)) = plan.resident_positions[index] {
            let encoded = levels.terrains[index].encode(address);
            let bytes = [encoded.streams, encoded.graphics].concat();
            let name = format!("terrain of {}", levels.converted[index].directory);
            storage.add_terrain_section(name, (bank, address), &bytes);
            (resident_size, header_position) = (Some(bytes.len()), (bank, encoded.header_address));
        }
        image.header[LevelHeader::terrain_bank] = header_position.0;
        image.header[LevelHeader::terrain..][..2]
            .copy_from_slice(&(header_position.1 as u16).to_le_bytes());

        let writer = &mut store.edit_list(usize::from(FIRST_LEVEL_LIST) + index);
        let header = compress(&image.header);
        writer.unpack(&header, buffers.header.into());
        let script_size = header.len() + unpack_parts(writer, &arena, &arena_buffer);
        let sprite_size = unpack_parts(writer, &frames, &frame_buffer);
        if let Some(operands) = &mask_operands[index] {
            writer.decode_masks(operands, frame_buffer.clone() + resident_frames_size);
        }
        let terrain_size =
            resident_size.unwrap_or_else(|| unpack_terrain(writer, &terrain, &terrain_buffer));
        let used_size = if resident_size.is_some() { 0 } else { levels.terrains[index].size() };
        mark_unused(writer, [image.arena.len(), image.sprite_frames.len(), used_size]);
        writer.mark_unused(&buffers.aligned_ring.into(), ring_sizes[index]..ring_size);
        writer.mark_tail_buffer_unused(measure_unused_rings(index));
        let sizes = [sprite_size, script_size, terrain_size];
        storage.levels.push(StoredLevel { layout: image.layout, sizes });
    }
    let level_lists = (usize::from(FIRST_LEVEL_LIST)..).take(level_count);
    let tune_lists = (FIRST_TUNE_LIST..FIRST_LEVEL_LIST).map(usize::from);
    for (scene, list_index) in level_lists.chain(tune_lists).enumerate() {
        if let Some(overlay) = sound.find_overlay(scene) {
            store.edit_list(list_index).unpack_overlay(overlay);
        }
    }
    store.add_tail_steps(buffers.tail);
    Ok(Storage { store, ..storage })
}

impl Storage {
    /// The size in bytes of the sections and the store.
    pub fn total_size(&self) -> usize {
        self.section_size + self.store.stored_size()
    }

    /// Returns the section's address.
    fn add_terrain_section(
        &mut self,
        name: String,
        (bank, address): (u8, usize),
        bytes: &[u8],
    ) -> Expr {
        let section = Section::data(name, Code::bytes(bytes)).bank(bank).at(address);
        self.terrain_sections.push(section.clone());
        self.terrain_banks.push(bank);
        self.section_size += bytes.len();
        section.into()
    }
}

fn list_bytes(images: &[LevelImage], select: fn(&LevelImage) -> &Vec<u8>) -> Vec<&[u8]> {
    images.iter().map(|image| select(image).as_slice()).collect()
}

/// The initial contents of a buffer that can hold any of `images`, and its size.
fn create_buffer(images: &[&[u8]], resident_size: usize) -> (Code, usize) {
    let size = images.iter().map(|image| image.len()).max().unwrap_or(0);
    (code! { Code::bytes(&images[0][..resident_size]); ds size - resident_size; }, size)
}

fn assemble_level(level: &Level) -> Result<LevelImage, Diagnostic> {
    let (waves, checkpoints) = (&level.timeline.waves, &level.timeline.checkpoint_records);
    let appendix = code! {
        { &level.header };
        dw ..waves.iter().map(|wave| wave.order), ..checkpoints;
    };
    let assembled = level.contents.assemble(appendix);
    let assembled = assembled.map_err(|errors| level.location().error(errors.to_string()))?;
    let (header, addresses) = assembled.appendix.split_at(LevelHeader::SIZE);
    let mut addresses = addresses.as_chunks().0.iter().copied().map(u16::from_le_bytes);
    let waves = addresses.by_ref().take(waves.len()).collect();
    Ok(LevelImage {
        header: header.to_vec(),
        arena: assembled.arena,
        sprite_frames: assembled.sprite_frames,
        frame_count: level.usage.sprite_frame_count(),
        layout: Layout { waves, checkpoints: addresses.collect() },
    })
}

/// Adds steps that unpack `parts` into `buffer`. Returns their packed size.
fn unpack_parts(writer: &mut ListWriter, parts: &[Part], buffer: &Expr) -> usize {
    parts.iter().for_each(|part| writer.unpack_part(&part.stream, buffer.clone() + part.offset));
    parts.iter().map(|part| part.stream.size()).sum()
}

fn unpack_terrain(writer: &mut ListWriter, terrain: &PackedTerrain, buffer: &Expr) -> usize {
    let map_size = unpack_parts(writer, &terrain.map_parts, buffer);
    let [commands, tile_codes] =
        [terrain.commands_offset, terrain.tile_codes_offset].map(|offset| buffer.clone() + offset);
    writer.merge_tiles(commands, tile_codes, buffer.clone());
    map_size + unpack_parts(writer, &terrain.graphics_parts, buffer)
}
