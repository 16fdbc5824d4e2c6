//! Rectangles and text for the images that the tools generate.

use image::{Rgb, RgbImage};
use xeo3_format::panel::FIRST_CHARACTER;
use xeo3_game::Game;

use crate::session::get_font;

pub const WHITE: Rgb<u8> = Rgb([255; 3]);

/// Fills a rectangle, clipped to `image`.
pub fn fill_rectangle(image: &mut RgbImage, [x, y, width, height]: [u32; 4], colour: Rgb<u8>) {
    for y in y..(y + height).min(image.height()) {
        for x in x..(x + width).min(image.width()) {
            image.put_pixel(x, y, colour);
        }
    }
}

/// Draws `text` in the font of `game`, with its top left corner at `x`, `y`.
pub fn draw_text(image: &mut RgbImage, game: &Game, [x, y]: [u32; 2], text: &str, colour: Rgb<u8>) {
    let glyphs = get_font(game);
    for (index, character) in (0..).zip(text.to_ascii_uppercase().bytes()) {
        let glyph = glyphs.get(usize::from(character.wrapping_sub(FIRST_CHARACTER)));
        for (line, bits) in (0..).zip(glyph.into_iter().flatten()) {
            for bit in (0..8).filter(|bit| bits << bit & 0x80 != 0) {
                fill_rectangle(image, [x + 8 * index + bit, y + line, 1, 1], colour);
            }
        }
    }
}
