//! A level's terrain, and the enemies that its map places.

use std::collections::BTreeMap;

use xeo3_format::screen::{PLAYFIELD_ROWS, SPRITE_SIZE, WHITE};

use super::Name;
use super::image::{CELL_SIZE, ImageLoader, Pixel, list_inks};
use super::tiled::{Map, Tile};
use crate::diagnostic::{Diagnostic, Diagnostics, SourceLocation};

const MAX_PLACEMENTS: usize = 512;

type Bitmap = [u8; CELL_SIZE];

/// 8×8 pixels in one ink, which is zero if no pixel is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    pub lines: Bitmap,
    pub ink: u8,
}

impl Cell {
    pub fn is_blank(&self) -> bool {
        self.ink == 0
    }
}

pub type Column = [Cell; PLAYFIELD_ROWS];

/// An enemy that the map places. `column` and `row` are those of its top left cell.
#[derive(Clone, Debug)]
pub struct Placement {
    pub column: usize,
    pub row: usize,
    pub enemy: Name,
    pub path: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Terrain {
    pub path: String,
    pub columns: Vec<Column>,
    /// Sorted by column.
    pub placements: Vec<Placement>,
}

enum TileContent {
    Terrain(Cell),
    /// A tile without ink. Its opaque black pixels erase those of lower layers, as in Tiled.
    Blank {
        opaque_pixels: Bitmap,
    },
    Enemy {
        enemy: Name,
        path: Option<Name>,
        row_count: usize,
    },
}

impl Terrain {
    /// An invalid tile is reported, and its cell is left blank.
    pub(super) fn load(
        images: &ImageLoader,
        path: &str,
        referenced_at: &SourceLocation,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let map = Map::load(images.source_tree, path, referenced_at, diagnostics);
        let map = diagnostics.report_if_error(map)?;
        let columns = vec![Column::default(); map.width];
        let mut terrain = Self { path: map.path.clone(), columns, placements: Vec::new() };
        let mut contents = BTreeMap::new();
        for layer in &map.layers {
            for (index, &tile) in layer.iter().enumerate() {
                if tile.global_id() == 0 {
                    continue;
                }
                let (column, row) = (index % map.width, index / map.width);
                let content = contents.entry(tile).or_insert_with(|| {
                    diagnostics
                        .run_check(|| read_tile(images, &map, tile, &terrain.location(column, row)))
                });
                if let Some(content) = content {
                    diagnostics.run_check(|| terrain.add_tile(content, column, row));
                }
            }
        }
        terrain.placements.sort_by_key(|placement| (placement.column, placement.row));
        Some(terrain)
    }

    fn add_tile(
        &mut self,
        content: &TileContent,
        column: usize,
        row: usize,
    ) -> Result<(), Diagnostic> {
        let cell = &mut self.columns[column][row];
        match content {
            TileContent::Blank { opaque_pixels } => {
                cell.lines = std::array::from_fn(|y| cell.lines[y] & !opaque_pixels[y]);
                if cell.lines == Bitmap::default() {
                    *cell = Cell::default();
                }
            }
            TileContent::Terrain(new_cell) if cell.is_blank() || cell == new_cell => {
                *cell = *new_cell
            }
            TileContent::Terrain(_) => {
                let error =
                    self.location(column, row).error("two layers have terrain in this cell");
                return Err(error.help("erase one of the tiles"));
            }
            TileContent::Enemy { .. } if self.placements.len() == MAX_PLACEMENTS => {
                let message =
                    format!("the map has more than the maximum of {MAX_PLACEMENTS} enemies");
                return Err(SourceLocation::File(self.path.clone()).error(message));
            }
            TileContent::Enemy { enemy, path, row_count } => {
                // Tiled aligns the bottom of a tall tile with its cell.
                let top_row = (row + 1).checked_sub(*row_count);
                let top_row = top_row.filter(|top| top + SPRITE_SIZE / CELL_SIZE <= PLAYFIELD_ROWS);
                let Some(row) = top_row else {
                    let message =
                        format!("enemy `{}` extends past the top or bottom row", enemy.text);
                    return Err(self.location(column, row).error(message));
                };
                let (enemy, path) = (enemy.clone(), path.clone());
                self.placements.push(Placement { column, row, enemy, path });
            }
        }
        Ok(())
    }

    pub fn location(&self, column: usize, row: usize) -> SourceLocation {
        SourceLocation::Cell { path: self.path.clone(), column, row }
    }

    /// Cells outside the map are blank.
    pub fn cell(&self, column: isize, row: usize) -> Cell {
        let column = usize::try_from(column).ok().and_then(|column| self.columns.get(column));
        column.and_then(|column| column.get(row)).copied().unwrap_or_default()
    }
}

fn read_tile(
    images: &ImageLoader,
    map: &Map,
    tile: Tile,
    used_at: &SourceLocation,
) -> Result<TileContent, Diagnostic> {
    let (tileset, id) = map.find_tileset(tile, used_at)?;
    if let Some(metadata) = tileset.metadata.get(&id) {
        let metadata = metadata.as_ref().map_err(Diagnostic::clone)?;
        if let Some(enemy) = metadata.enemy.clone() {
            if tile.flips().contains(&true) {
                let error = used_at.error(format!("the tile of enemy `{}` is flipped", enemy.text));
                return Err(
                    error.help("define another enemy with a `flip` setting, and give it a tile")
                );
            }
            let (path, row_count) = (metadata.path.clone(), metadata.height.div_ceil(CELL_SIZE));
            return Ok(TileContent::Enemy { enemy, path, row_count });
        }
        if let Some(animation) = &metadata.animation {
            let help = "for animated terrain, place an enemy whose `role` is `hazard`";
            return Err(animation.error("terrain tiles cannot be animated").help(help));
        }
    }
    let Some(sheet) = &tileset.sheet else {
        return Err(used_at.error(format!("tile {id} is neither terrain nor an enemy")).help(
            format!(
                "give it an `enemy` property, or make the tileset at {} one image of 8×8 tiles",
                tileset.location
            ),
        ));
    };
    let image = sheet.cut_tile(images, id, used_at)?;
    let pack_lines = |is_set: fn(Pixel) -> bool| {
        flip_bitmap(std::array::from_fn(|y| image.pack_bits(0, y, is_set)), tile.flips())
    };
    match image.find_single_ink("a tile")? {
        None => Ok(TileContent::Blank { opaque_pixels: pack_lines(|pixel| pixel == Pixel::Black) }),
        Some(WHITE) => Err(list_inks([&image])[0]
            .1
            .error("terrain cannot be white")
            .help("white is reserved for sprites, shots and stars; use one of the other six inks")),
        Some(ink) => {
            Ok(TileContent::Terrain(Cell { lines: pack_lines(|pixel| pixel.ink().is_some()), ink }))
        }
    }
}

/// Applies the flips in Tiled's order: the diagonal first.
fn flip_bitmap(mut lines: Bitmap, [diagonally, horizontally, vertically]: [bool; 3]) -> Bitmap {
    if diagonally {
        lines = std::array::from_fn(|x| {
            lines.iter().fold(0, |bits, line| bits << 1 | line >> (7 - x) & 1)
        });
    }
    if horizontally {
        lines = lines.map(u8::reverse_bits);
    }
    if vertically {
        lines.reverse();
    }
    lines
}
