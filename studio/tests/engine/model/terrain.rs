//! A level's map as one wide bitmap.

use xeo3_assets::compile::level::Level;
use xeo3_format::screen::{PLAYFIELD_LINES, PLAYFIELD_ROWS, VISIBLE_COLUMNS};

use super::Canvas;

/// Both start with a blank column, before the map's first.
pub struct Terrain {
    lines: Vec<Vec<u8>>,
    /// Each cell's count of pixels, and its ink or zero.
    inks: Vec<[(u32, u8); PLAYFIELD_ROWS]>,
}

impl Terrain {
    pub fn new(level: &Level) -> Self {
        let columns = || -1..level.terrain.columns.len() as isize;
        let line =
            |y: usize| columns().map(|x| level.terrain.cell(x, y / 8).lines[y % 8]).collect();
        let weigh = |column, row| {
            let cell = level.terrain.cell(column, row);
            (u64::from_le_bytes(cell.lines).count_ones(), cell.ink)
        };
        let mut inks: Vec<[_; PLAYFIELD_ROWS]> =
            columns().map(|column| std::array::from_fn(|row| weigh(column, row))).collect();
        for background_actor in &level.background_actors {
            for column in inks.iter_mut().skip(1 + background_actor.column).take(2) {
                column[background_actor.row..][..2].fill((1, background_actor.ink));
            }
        }
        // A piece that is one cell high lends its ink to the cell below.
        for column in &mut inks {
            for row in 1..PLAYFIELD_ROWS - 1 {
                if let [(_, 0), (_, ink), (_, 0)] = column[row - 1..=row + 1] {
                    column[row + 1] = (0, ink);
                }
            }
        }
        Self { lines: (0..PLAYFIELD_LINES).map(line).collect(), inks }
    }

    /// Draws it once `scrolled` pixels have entered. A cell shows parts of two of the map's, and
    /// takes the ink of the fuller.
    pub fn draw(&self, canvas: &mut Canvas, scrolled: usize) {
        let (first, shift) = ((scrolled - 1) / 8 + 1 - VISIBLE_COLUMNS, (scrolled - 1) % 8 + 1);
        for (line, shown) in self.lines.iter().zip(&mut canvas.pixels) {
            let bytes = &line[first..=first + VISIBLE_COLUMNS];
            if bytes != [0; VISIBLE_COLUMNS + 1] {
                for column in 0..VISIBLE_COLUMNS {
                    let pair = (bytes[column] as u16) << 8 | bytes[column + 1] as u16;
                    shown[column] = (pair >> (8 - shift)) as u8;
                }
            }
        }
        for (column, pair) in self.inks[first..].windows(2).take(VISIBLE_COLUMNS).enumerate() {
            for (row, (left, right)) in pair[0].iter().zip(&pair[1]).enumerate() {
                if left.1 | right.1 != 0 {
                    canvas.colour_terrain(column, row, left.max(right).1);
                }
            }
        }
    }
}
