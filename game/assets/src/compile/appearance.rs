//! Converts an enemy's graphic to sprite frames, or to the cells of a big boss.

use xeo3_codegen::prelude::*;
use xeo3_format::records::{HIDDEN_SPRITE_FRAME, LARGE_SPRITE_BIT};
use xeo3_format::screen::{SPRITE_SIZE, WHITE};

use super::arena::Arena;
use super::big_boss::Big;
use crate::diagnostic::Diagnostic;
use crate::parse::enemy::{Enemy, Graphic};
use crate::parse::image::{IndexedImage, Pixel};
use crate::parse::sprite::Sprite;

/// How an actor type is drawn.
#[derive(Clone)]
pub struct Appearance {
    /// The index of its first sprite frame.
    pub sprite_frame: Expr,
    /// The number of sprite frames: 0 if it is invisible or big.
    pub frames: u8,
    /// The number of 16×16 pieces in a frame. With several, `sprite_frame` has `LARGE_SPRITE_BIT`.
    pub piece_count: u8,
    pub frame_time: u8,
    pub ink: u8,
    pub big: Option<Big>,
}

/// The top left corner in `frame` of each 16×16 piece. On each axis, a short frame is centred in
/// one piece, and a long one has a piece at each end.
fn list_piece_origins(frame: &IndexedImage) -> Vec<[isize; 2]> {
    let [xs, ys] = [frame.width, frame.height].map(|length| {
        let (length, size) = (length as isize, SPRITE_SIZE as isize);
        if length > size { vec![0, length - size] } else { vec![length / 2 - size / 2] }
    });
    ys.iter().flat_map(|&y| xs.iter().map(move |&x| [x, y])).collect()
}

/// The `SpriteFrame` record of the piece of `frame` whose top left corner is at `left`, `top`. A
/// lower piece omits the lines of the piece above it, so that the engine can trim them.
fn encode_piece(frame: &IndexedImage, [left, top]: [isize; 2], is_masked: bool) -> Vec<u8> {
    let get_pixel = |x: usize, y: usize| {
        let (x, y) = (x.wrapping_add_signed(left), y.wrapping_add_signed(top));
        let is_duplicate = top > 0 && y < SPRITE_SIZE;
        if x < frame.width && y < frame.height && !is_duplicate {
            frame.pixel(x, y)
        } else {
            Pixel::Transparent
        }
    };
    let encode_plane = |is_set: &dyn Fn(Pixel) -> bool| -> Vec<u8> {
        let encode_line =
            |y| (0..SPRITE_SIZE).fold(0, |bits, x| bits << 1 | u16::from(is_set(get_pixel(x, y))));
        (0..SPRITE_SIZE).flat_map(|y| encode_line(y).to_le_bytes()).collect()
    };
    let bitmap = encode_plane(&|pixel| pixel.ink().is_some());
    [bitmap, encode_plane(&|pixel| pixel == Pixel::Transparent || !is_masked)].concat()
}

/// The `SpriteFrame` records of `frames`: the first piece of each, then the second, and so on.
pub fn encode_frames(frames: &[IndexedImage], is_masked: bool) -> Vec<u8> {
    let encode_pieces =
        |origin| frames.iter().flat_map(move |frame| encode_piece(frame, origin, is_masked));
    list_piece_origins(&frames[0]).into_iter().flat_map(encode_pieces).collect()
}

/// The `SpriteFrame` records of all of a sprite's frames.
pub(super) fn encode_sprite(sprite: &Sprite) -> Vec<u8> {
    encode_frames(&sprite.frames, sprite.is_masked)
}

/// The offset of each piece's centre from that of `frame`.
fn list_piece_offsets(frame: &IndexedImage) -> Vec<[i8; 2]> {
    let to_offset = |origin: isize, length: usize| {
        (origin + SPRITE_SIZE as isize / 2 - length as isize / 2) as i8
    };
    let origins = list_piece_origins(frame).into_iter();
    origins.map(|[x, y]| [to_offset(x, frame.width), to_offset(y, frame.height)]).collect()
}

impl Arena<'_> {
    pub(super) fn convert_appearance(&mut self, enemy: &Enemy) -> Result<Appearance, Diagnostic> {
        let invisible = Appearance {
            sprite_frame: HIDDEN_SPRITE_FRAME.into(),
            frames: 0,
            piece_count: 1,
            frame_time: enemy.settings.frame_time,
            ink: WHITE,
            big: None,
        };
        Ok(match &enemy.settings.graphic {
            Graphic::Invisible => invisible,
            Graphic::Big(image) => {
                Appearance { big: Some(Big::new(image, enemy.settings.frame_time)?), ..invisible }
            }
            Graphic::Sprite(sprite) => {
                let (name, bytes) = (&enemy.name.text, encode_sprite(sprite));
                let offsets = list_piece_offsets(&sprite.frames[0]);
                let piece_count = offsets.len() as u8;
                let sprite_frame = if piece_count > 1 {
                    self.contents.add_large_sprite(name, bytes, offsets) + (1 << LARGE_SPRITE_BIT)
                } else {
                    self.contents.add_sprite(name, bytes)
                };
                Appearance {
                    sprite_frame,
                    frames: sprite.frames.len() as u8,
                    piece_count,
                    ink: sprite.ink,
                    ..invisible
                }
            }
        })
    }
}
