//! Computes and encodes what the engine must draw for each column of a map.

mod bands;
mod columns;
mod encode;
mod stream;

use std::collections::HashMap;

use xeo3_format::screen::PLAYFIELD_ROWS;
use xeo3_format::terrain::{MAX_TILES, TILE_SIZE};

use crate::diagnostic::{Diagnostic, format_excess};
use crate::parse::terrain::Terrain;
pub use encode::{CompiledTerrain, EncodedTerrain};

/// A sprite that is drawn as part of the terrain, positioned by its top left cell.
pub struct BackgroundActor {
    pub column: usize,
    pub row: usize,
    pub ink: u8,
}

/// The map as indices of distinct tiles, of which the first is blank.
struct Tiles {
    bitmaps: Vec<[u8; TILE_SIZE]>,
    /// For each tile, a bit for each line that is not blank.
    used_lines: Vec<u8>,
    map: Vec<[u16; PLAYFIELD_ROWS]>,
}

impl Tiles {
    fn of(terrain: &Terrain) -> Result<Self, Diagnostic> {
        let mut numbers = HashMap::from([([0; TILE_SIZE], 0)]);
        let mut tiles =
            Self { bitmaps: vec![[0; TILE_SIZE]], used_lines: Vec::new(), map: Vec::new() };
        let mut first_excess_cell = None;
        for (index, cells) in terrain.columns.iter().enumerate() {
            let mut column = [0; PLAYFIELD_ROWS];
            for (row, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.is_blank()) {
                let number = *numbers.entry(cell.lines).or_insert_with(|| {
                    tiles.bitmaps.push(cell.lines);
                    tiles.bitmaps.len() - 1
                });
                if number == MAX_TILES {
                    first_excess_cell.get_or_insert((index, row));
                }
                column[row] = number as u16;
            }
            tiles.map.push(column);
        }
        tiles.used_lines = tiles.bitmaps.iter().map(|it| find_lines(it, u8::MAX)).collect();
        let Some((column, row)) = first_excess_cell else { return Ok(tiles) };
        let message =
            format_excess("this map has", tiles.bitmaps.len() - 1, "distinct tiles", MAX_TILES - 1);
        let help = "this cell has the first one too many; a flipped tile counts as another, \
                    and one in a different colour does not";
        Err(terrain.location(column, row).error(message).help(help))
    }

    /// The tile `back` columns before `column`. Before the map's start it is blank.
    fn get_index(&self, column: usize, back: usize, row: usize) -> u16 {
        column.checked_sub(back).map_or(0, |column| self.map[column][row])
    }

    /// A bit for each line of a tile that has any of the pixels in `pixels`.
    fn lines(&self, tile: u16, pixels: u8) -> u8 {
        match pixels {
            u8::MAX => self.used_lines[usize::from(tile)],
            _ => find_lines(&self.bitmaps[usize::from(tile)], pixels),
        }
    }
}

fn find_lines(bitmap: &[u8; TILE_SIZE], pixels: u8) -> u8 {
    let bytes = u64::from_le_bytes(*bitmap) & u64::from_le_bytes([pixels; TILE_SIZE]);
    if bytes == 0 {
        return 0;
    }
    bytes.to_be_bytes().iter().fold(0, |lines, &byte| lines << 1 | u8::from(byte != 0))
}

pub fn compile_terrain(
    terrain: &Terrain,
    background_actors: &[BackgroundActor],
) -> Result<CompiledTerrain, Diagnostic> {
    let tiles = Tiles::of(terrain)?;
    let bands = bands::choose_bands(&tiles);
    let (commands, ring_size) =
        columns::generate_commands(terrain, &tiles, &bands, background_actors)?;
    Ok(CompiledTerrain::new(&tiles, &bands, commands, ring_size))
}
