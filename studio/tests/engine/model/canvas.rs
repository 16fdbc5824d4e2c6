//! The visible playfield. Positions are from its top left, and everything is clipped to it.

use std::ops::RangeInclusive;

use xeo3_format::screen::{
    EMPTY, HIDDEN, PLAYFIELD_LINES, PLAYFIELD_ROWS, VISIBLE_COLUMNS, WHITE, line_offset,
};
use xeo3_machine::Screen;

use super::art::{Bitmap, Projectile};
use xeo3_engine::render::stars::STAR_ATTRIBUTE;

/// A bit for each attribute that terrain can have.
const TERRAIN_ATTRIBUTES: u128 = (1 << (WHITE + 1)) - 2;

type Plane = [[u8; VISIBLE_COLUMNS]; PLAYFIELD_LINES];

pub struct Canvas {
    pub pixels: Plane,
    /// Pixels that may be either set or clear.
    undefined_pixels: Plane,
    /// For each cell, a bit for each attribute that it may have.
    attributes: [[u128; VISIBLE_COLUMNS]; PLAYFIELD_ROWS],
}

impl Default for Canvas {
    fn default() -> Self {
        let blank = [[0; VISIBLE_COLUMNS]; PLAYFIELD_LINES];
        let attributes = [[1 << EMPTY; VISIBLE_COLUMNS]; PLAYFIELD_ROWS];
        Self { pixels: blank, undefined_pixels: blank, attributes }
    }
}

fn clip_to_playfield(column: i32, y: i32) -> Option<(usize, usize)> {
    let (column, y) = (column as usize, y as usize);
    (column < VISIBLE_COLUMNS && y < PLAYFIELD_LINES).then_some((column, y))
}

impl Canvas {
    pub fn colour_terrain(&mut self, column: usize, row: usize, ink: u8) {
        self.attributes[row][column] = 1 << ink;
    }

    /// Colours the cells that hold no terrain, or only adds the colour to their allowed attributes.
    pub fn colour_cells(
        &mut self,
        columns: RangeInclusive<i32>,
        row: i32,
        attribute: u8,
        must: bool,
    ) {
        for (column, y) in columns.filter_map(|column| clip_to_playfield(column, 8 * row)) {
            let cell = &mut self.attributes[y / 8][column];
            if *cell & TERRAIN_ATTRIBUTES == 0 {
                *cell = 1 << attribute | if must { 0 } else { *cell };
            }
        }
    }

    /// Draws through the mask.
    pub fn draw(&mut self, bitmap: &Bitmap, at: [i32; 2]) {
        bitmap.for_each_byte(at, |column, y, ink, opaque| {
            if let Some((column, y)) = clip_to_playfield(column, y) {
                self.pixels[y][column] = self.pixels[y][column] & !opaque | ink;
                self.undefined_pixels[y][column] &= !opaque;
            }
        });
    }

    /// A shot or bullet is ORed on, and colours the cells that are empty.
    pub fn draw_projectile(&mut self, image: &Projectile, at: [i32; 2]) {
        self.draw(&image.bitmap, at);
        let [columns, rows] = [0, 1]
            .map(|axis| at[axis].div_euclid(8)..=(at[axis] + image.size[axis] - 1).div_euclid(8));
        for row in rows {
            for (column, y) in
                columns.clone().filter_map(|column| clip_to_playfield(column, 8 * row))
            {
                self.claim_if_empty(column, y / 8, image.attribute);
            }
        }
    }

    fn claim_if_empty(&mut self, column: usize, row: usize, attribute: u8) {
        let cell = &mut self.attributes[row][column];
        if *cell & 1 << EMPTY != 0 {
            *cell = *cell & !(1 << EMPTY) | 1 << attribute;
        }
    }

    /// A star shows only in an empty cell.
    pub fn draw_star(&mut self, [x, y]: [i32; 2]) {
        let Some((column, y)) = clip_to_playfield(x.div_euclid(8), y) else { return };
        match self.attributes[y / 8][column] {
            allowed if allowed == 1 << EMPTY => self.pixels[y][column] |= 0x80 >> (x & 7),
            allowed if allowed & 1 << EMPTY != 0 => {
                self.undefined_pixels[y][column] |= 0x80 >> (x & 7)
            }
            _ => {}
        }
        self.claim_if_empty(column, y / 8, STAR_ATTRIBUTE);
    }

    /// The differences between a screen's playfield and this one.
    pub fn list_differences(&self, screen: &Screen) -> Vec<String> {
        let mut found = Vec::new();
        for (y, expected) in self.pixels.iter().enumerate() {
            let shown = &screen.bytes()[line_offset(y) + 1..][..VISIBLE_COLUMNS];
            let attributes = &screen.bytes()[Screen::attribute_offset(1, y / 8)..];
            for column in 0..VISIBLE_COLUMNS {
                let shown = if attributes[column] == EMPTY { 0 } else { shown[column] };
                let expected = expected[column];
                if (shown ^ expected) & !self.undefined_pixels[y][column] != 0 {
                    found.push(format!("x {}, y {y}: {shown:08b}, not {expected:08b}", 8 * column));
                }
            }
        }
        for (row, cells) in self.attributes.iter().enumerate() {
            let shown = &screen.bytes()[Screen::attribute_offset(0, row)..][..Screen::COLUMNS];
            if [shown[0], shown[Screen::COLUMNS - 1]] != [HIDDEN; 2] {
                found.push(format!("row {row}: a hidden column is not black"));
            }
            for column in 0..VISIBLE_COLUMNS {
                let (shown, allowed) = (shown[column + 1], cells[column]);
                if shown >= 128 || allowed >> shown & 1 == 0 {
                    let expected = allowed.ilog2();
                    found.push(format!("cell {column}, {row}: {shown:#04X}, not {expected:#04X}"));
                }
            }
        }
        found
    }

    pub fn to_screen(&self) -> Screen {
        let mut bytes = [0; Screen::SIZE];
        for (y, line) in self.pixels.iter().enumerate() {
            bytes[line_offset(y) + 1..][..VISIBLE_COLUMNS].copy_from_slice(line);
            bytes[Screen::attribute_offset(1, y / 8)..][..VISIBLE_COLUMNS]
                .copy_from_slice(&self.attributes[y / 8].map(|allowed| allowed.ilog2() as u8));
        }
        Screen::from_bytes(&bytes)
    }
}
