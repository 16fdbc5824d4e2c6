//! Encodes the full-screen images, the panel and the font.

use xeo3_codegen::prelude::*;
use xeo3_codegen::zx0::compress;
use xeo3_format::panel::bar_glyphs;
use xeo3_format::screen::{
    BITMAP_SIZE, BRIGHT, COLUMNS, EMPTY, HIDDEN, PLAYFIELD_ROWS, SCREEN_SIZE, SKY, THIRD_SIZE,
    VISIBLE_COLUMNS, WHITE, line_offset,
};

use crate::parse::screens::{Glyph, ScreenCell};

/// Writes one cell of a screen, at `cell_index` counted row by row.
pub(super) fn write_cell(screen: &mut [u8], cell_index: usize, lines: Glyph, attribute: u8) {
    let (row, column) = (cell_index / COLUMNS, cell_index % COLUMNS);
    screen[BITMAP_SIZE + cell_index] = attribute;
    for (line, byte) in lines.into_iter().enumerate() {
        screen[line_offset(8 * row + line) + column] = byte;
    }
}

/// A screen for the menus, in which black cells have the attribute `SKY`, and no others do.
pub fn encode_backdrop(cells: &[ScreenCell]) -> Vec<u8> {
    let mut screen = vec![0; SCREEN_SIZE];
    for (index, &ScreenCell { lines, attribute }) in cells.iter().enumerate() {
        match attribute {
            // Inverted, dim white on black looks the same and has another attribute.
            Some(SKY) => write_cell(&mut screen, index, lines.map(|line| !line), SKY << 3),
            _ => write_cell(&mut screen, index, lines, attribute.unwrap_or(SKY)),
        }
    }
    screen
}

/// Four ZX0 streams: each third of the bitmap by columns, which packs 13% better than the screen's
/// order, and then the attributes, which the menus keep off the screen at first.
pub fn compress_planes(screen: &[u8]) -> Code {
    let (bitmap, attributes) = screen.split_at(BITMAP_SIZE);
    let thirds = bitmap.chunks(THIRD_SIZE).map(|third| {
        let column = |x: usize| (0..THIRD_SIZE / COLUMNS).map(move |y| third[line_offset(y) + x]);
        compress(&(0..COLUMNS).flat_map(column).collect::<Vec<_>>())
    });
    Code::bytes(&thirds.chain([compress(attributes)]).flatten().collect::<Vec<_>>())
}

/// The screen that play starts from: an empty playfield, hidden edge columns, and the panel.
pub fn encode_empty_playfield(panel: &[ScreenCell]) -> Vec<u8> {
    let (mut screen, mut attribute) = (vec![0; SCREEN_SIZE], 0);
    for (index, cell) in (PLAYFIELD_ROWS * COLUMNS..).zip(panel) {
        // A black cell repeats the previous ink, which compresses better.
        attribute = cell.attribute.unwrap_or(attribute & (BRIGHT | WHITE));
        write_cell(&mut screen, index, cell.lines, attribute);
    }
    for (row, attributes) in screen[BITMAP_SIZE..].chunks_mut(COLUMNS).enumerate() {
        if row < PLAYFIELD_ROWS {
            attributes[1..=VISIBLE_COLUMNS].fill(EMPTY);
        }
        (attributes[0], attributes[COLUMNS - 1]) = (HIDDEN, HIDDEN);
    }
    screen
}

/// The font's glyphs, followed by those of the panel's bars.
pub fn encode_font(font: &[Glyph]) -> Code {
    Code::bytes(&font.as_flattened().iter().copied().chain(bar_glyphs()).collect::<Vec<_>>())
}
