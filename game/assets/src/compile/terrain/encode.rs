//! The bytes of a compiled terrain: its streams, then its `TerrainHeader`, then its tiles.

use xeo3_format::limits::MAX_BAND_PATTERNS;
use xeo3_format::storage::NEXT_TILE;
use xeo3_format::terrain::{BAND_PERIOD, TILE_ESCAPE, TILE_SIZE, TerrainHeader};

use super::Tiles;
use super::bands::{Bands, get_drawn_lines};
use super::columns::Commands;
use super::stream::{Streams, Symbol, TILE_FLAG};

#[derive(PartialEq)]
pub struct CompiledTerrain {
    column_count: usize,
    pub ring_size: usize,
    streams: Streams,
    /// In the order in which the streams first use them.
    tiles: Vec<[u8; TILE_SIZE]>,
    /// For each tile of each band pattern, the offset in `tiles` of its first line.
    pattern_offsets: Vec<usize>,
}

/// A terrain at an address, with the parts that pack better apart.
pub struct EncodedTerrain {
    pub streams: Vec<u8>,
    /// The streams less their tile operands.
    pub commands: Vec<u8>,
    /// The tile operands, coded as `LoadOperation::MergeTiles` describes.
    pub tile_codes: Vec<u8>,
    /// Padding, the header and the tiles, which follow the streams.
    pub graphics: Vec<u8>,
    pub header_address: usize,
}

impl CompiledTerrain {
    pub(super) fn new(
        tiles: &Tiles,
        bands: &Bands,
        mut commands: Commands,
        ring_size: usize,
    ) -> Self {
        let mut ordered = vec![tiles.bitmaps[0]];
        let mut new_indexes = vec![None; tiles.bitmaps.len()];
        new_indexes[0] = Some(0);
        let mut renumber = |tile: u16| {
            *new_indexes[usize::from(tile)].get_or_insert_with(|| {
                ordered.push(tiles.bitmaps[usize::from(tile)]);
                ordered.len() - 1
            })
        };
        for column in commands.iter_mut().flatten() {
            let mut index = 0;
            while let Some(&symbol) = column.get(index) {
                if symbol & TILE_FLAG != 0 {
                    let mut tile = renumber(symbol & !TILE_FLAG) as Symbol;
                    if tile >= TILE_ESCAPE.into() {
                        column.insert(index, TILE_FLAG | Symbol::from(TILE_ESCAPE));
                        (index, tile) = (index + 1, tile - Symbol::from(TILE_ESCAPE));
                    }
                    column[index] = TILE_FLAG | tile;
                }
                index += 1;
            }
        }
        let mut pattern_offsets = Vec::new();
        for pattern in &bands.patterns {
            let first_line = get_drawn_lines(tiles, pattern).end % TILE_SIZE;
            pattern_offsets.extend(pattern.map(|tile| renumber(tile) * TILE_SIZE + first_line));
        }
        pattern_offsets.resize(MAX_BAND_PATTERNS * BAND_PERIOD, 0);
        let streams = Streams::from_commands(&commands);
        Self { column_count: tiles.map.len(), ring_size, streams, tiles: ordered, pattern_offsets }
    }

    /// The number of distinct tiles, less the blank one.
    pub fn tile_count(&self) -> usize {
        self.tiles.len() - 1
    }

    /// The size in bytes of the streams and the header.
    pub fn map_size(&self) -> usize {
        (self.streams.size() + TerrainHeader::SIZE).next_multiple_of(TILE_SIZE)
    }

    /// The size in bytes of the whole, which is a multiple of [`TILE_SIZE`].
    pub fn size(&self) -> usize {
        self.map_size() + self.tiles.len() * TILE_SIZE
    }

    /// Encodes the terrain for address `origin`, which must be a multiple of [`TILE_SIZE`].
    pub fn encode(&self, origin: usize) -> EncodedTerrain {
        let symbols = self.streams.relocate(origin);
        let (tiles, commands): (Vec<Symbol>, Vec<Symbol>) =
            symbols.iter().partition(|&symbol| symbol & TILE_FLAG != 0);
        let [streams, commands, tiles] = [symbols, commands, tiles]
            .map(|it| it.into_iter().map(|it| it as u8).collect::<Vec<_>>());

        let tiles_address = origin + self.map_size();
        let header = [self.column_count, self.ring_size]
            .into_iter()
            .chain(self.streams.starts.map(|start| origin + start))
            .chain(self.pattern_offsets.iter().map(|offset| tiles_address + offset));
        let mut graphics = vec![0; self.map_size() - TerrainHeader::SIZE - streams.len()];
        graphics.extend(header.flat_map(|word| (word as u16).to_le_bytes()));
        graphics.extend(self.tiles.as_flattened());
        let header_address = tiles_address - TerrainHeader::SIZE;
        EncodedTerrain {
            streams,
            commands,
            tile_codes: encode_tiles(tiles),
            graphics,
            header_address,
        }
    }
}

/// Tiles are numbered in the order of first use, so a piece of terrain has runs of consecutive ones
/// wherever it appears. This gives each step of a run the same code.
fn encode_tiles(mut operands: Vec<u8>) -> Vec<u8> {
    let mut prediction = 1;
    for operand in &mut operands {
        let tile = *operand;
        if tile == prediction {
            *operand = NEXT_TILE;
        } else if tile == NEXT_TILE {
            *operand = prediction;
        }
        if tile != 0 && tile != TILE_ESCAPE {
            prediction = tile + 1;
        }
    }
    operands
}
