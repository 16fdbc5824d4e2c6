//! The layout of the panel's fields, and the range of the font.

use crate::records::{FULL_BAR, STATUS_LENGTH};

pub const FIRST_CHARACTER: u8 = b' ';
pub const CHARACTER_COUNT: usize = 64;
/// The character of a bar's empty cell. Each of the next eight has one more pixel filled.
pub const EMPTY_BAR: u8 = FIRST_CHARACTER + CHARACTER_COUNT as u8;
pub const SCORE_DIGITS: usize = 6;
pub const LIVES_DIGITS: usize = 2;
pub const BAR_CELLS: usize = FULL_BAR as usize / 8;
/// A field's first column and row of the panel, and its width.
pub type Field = (usize, usize, usize);

pub const SCORE_FIELD: Field = (2, 2, SCORE_DIGITS);
pub const LIVES_FIELD: Field = (28, 2, LIVES_DIGITS);
/// The digit of the score multiplier, in a game that has a chain.
pub const CHAIN_FIELD: Field = (7, 1, 1);
pub const STATUS_FIELD: Field = (13, 0, STATUS_LENGTH);
/// Shield, power and coins, with their inks.
pub const BARS: [(Field, u8); 3] =
    [((13, 1, BAR_CELLS), 4), ((13, 2, BAR_CELLS), 3), ((13, 3, BAR_CELLS), 6)];
/// The bar glyphs, which follow the font's characters.
pub fn bar_glyphs() -> impl Iterator<Item = u8> {
    (0..=8).flat_map(|pixels| {
        let full = !(0xFF_u16 >> pixels) as u8;
        [0, 0, full, full, full, full & 0xAA | 0x88, 0, 0]
    })
}
