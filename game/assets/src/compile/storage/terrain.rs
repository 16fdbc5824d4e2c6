//! Packs each terrain, and chooses which are better left unpacked.
//!
//! The buffer must hold the largest packed terrain. So a game's only terrain, or one that is much
//! larger than the others, takes less memory if it stays unpacked and is read in place.

use std::cmp::Reverse;
use std::collections::HashSet;

use xeo3_format::banks::{MENU_BANK, PAGED_SLOT, SECOND_TERRAIN_BANK, SOUND_BANK, TERRAIN_BANK};
use xeo3_format::terrain::{MAX_TERRAIN_READER_SIZE, MAX_TERRAIN_SIZE, TILE_SIZE};

use super::parts::{Part, pack_range};
use crate::compile::terrain::{CompiledTerrain, EncodedTerrain};

/// The address of the buffer in [`TERRAIN_BANK`].
pub const BUFFER_ADDRESS: usize = PAGED_SLOT as usize;

/// More banks that a reader in a fixed bank can use, and about how many bytes of each are free.
const SHARED_BANKS: [(u8, usize); 2] = [(MENU_BANK, 6000), (SOUND_BANK, 9000)];

/// A terrain as parts for the buffer. The commands and the tile codes are unpacked so that they
/// meet where the streams will end. They are merged, and then `graphics` is unpacked over the codes.
pub struct PackedTerrain {
    pub map_parts: Vec<Part>,
    pub commands_offset: usize,
    pub tile_codes_offset: usize,
    pub graphics_parts: Vec<Part>,
    pub header_address: usize,
    pub buffer_size: usize,
}

impl PackedTerrain {
    pub fn new(terrain: &CompiledTerrain, literal_bits: u32) -> Self {
        let EncodedTerrain { streams, commands, tile_codes, graphics, header_address } =
            terrain.encode(BUFFER_ADDRESS);
        let pack = |bytes: &[u8], offset: usize| {
            let parts = pack_range(bytes, 0..bytes.len(), literal_bits).into_iter();
            parts.map(move |part| Part { offset: offset + part.offset, ..part })
        };
        let (commands_offset, tile_codes_offset) = (tile_codes.len(), streams.len());
        let buffer_size = streams.len() + graphics.len().max(tile_codes.len());
        Self {
            map_parts: pack(&commands, commands_offset)
                .chain(pack(&tile_codes, tile_codes_offset))
                .collect(),
            commands_offset,
            tile_codes_offset,
            graphics_parts: pack(&graphics, streams.len()).collect(),
            header_address,
            buffer_size: buffer_size.next_multiple_of(TILE_SIZE),
        }
    }
}

pub struct TerrainPlan {
    pub buffer_size: usize,
    /// For each level whose terrain stays unpacked, its bank and address.
    pub resident_positions: Vec<Option<(u8, usize)>>,
    /// Whether each bank with a terrain has space for the code that reads it.
    pub has_space_for_reader: bool,
    total_size: usize,
}

impl TerrainPlan {
    /// Returns `None` if there is no plan in which each terrain fits in a bank.
    pub fn choose(terrains: &[CompiledTerrain], packed: &[&PackedTerrain]) -> Option<Self> {
        let mut plans = [true, false].into_iter();
        plans.find_map(|has_space_for_reader| {
            Self::find_smallest(terrains, packed, has_space_for_reader)
        })
    }

    /// Tries leaving the largest 0, 1, 2... terrains unpacked.
    fn find_smallest(
        terrains: &[CompiledTerrain],
        packed: &[&PackedTerrain],
        has_space_for_reader: bool,
    ) -> Option<Self> {
        let reader_size = if has_space_for_reader { MAX_TERRAIN_READER_SIZE } else { 0 };
        let max_size = MAX_TERRAIN_SIZE - reader_size;
        let mut largest_first: Vec<usize> = (0..terrains.len()).collect();
        largest_first.sort_by_key(|&index| Reverse(packed[index].buffer_size));
        let plans = (0..=terrains.len()).filter_map(|resident_count| {
            let (resident, others) = largest_first.split_at(resident_count);
            let buffer_size = others.first().map_or(0, |&index| packed[index].buffer_size);
            let mut banks =
                vec![(TERRAIN_BANK, buffer_size, max_size), (SECOND_TERRAIN_BANK, 0, max_size)];
            if !has_space_for_reader {
                banks.extend(SHARED_BANKS.map(|(bank, capacity)| (bank, 0, capacity)));
            }
            let mut resident_positions = vec![None; terrains.len()];
            for &index in resident {
                let size = terrains[index].size();
                let (bank, used, _) =
                    banks.iter_mut().find(|(_, used, capacity)| used + size <= *capacity)?;
                resident_positions[index] = Some((*bank, BUFFER_ADDRESS + *used));
                *used += size;
            }
            let unpacked_size: usize = banks.iter().map(|(_, used, _)| used).sum();
            let second_reader_size = if banks[1].1 > 0 { reader_size } else { 0 };
            let parts =
                others.iter().flat_map(|&it| [&packed[it].map_parts, &packed[it].graphics_parts]);
            let streams: HashSet<_> = parts.flatten().map(|part| &part.stream).collect();
            let packed_size: usize = streams.into_iter().map(|stream| stream.size()).sum();
            let total_size = unpacked_size + second_reader_size + packed_size;
            (buffer_size <= max_size).then_some(Self {
                has_space_for_reader,
                buffer_size,
                resident_positions,
                total_size,
            })
        });
        plans.min_by_key(|plan| plan.total_size)
    }
}
