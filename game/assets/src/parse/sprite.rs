//! Cuts images into sprite frames, and checks them.

use xeo3_format::limits::MAX_SPRITE_SIZE;
use xeo3_format::records::SHIP_FRAMES;
use xeo3_format::screen::{SPRITE_SIZE, WHITE};

use super::image::{COLOUR_NAMES, IndexedImage, list_inks};
use super::toml_file::Value;
use crate::diagnostic::{Diagnostic, Diagnostics};

const MIN_SPRITE_SIZE: usize = 8;

#[derive(Debug)]
pub struct Sprite {
    pub frames: Vec<IndexedImage>,
    pub ink: u8,
    /// Whether black pixels hide the background.
    pub is_masked: bool,
}

/// All the frames of a sprite sheet.
pub fn cut_frames(sheet: &IndexedImage) -> Result<Vec<IndexedImage>, Diagnostic> {
    const SIZE: usize = SPRITE_SIZE;
    if sheet.height != SIZE || !sheet.width.is_multiple_of(SIZE) {
        return Err(sheet.size_error(format_args!(
            "a sprite must be a row of {SIZE}×{SIZE} frames: {SIZE} high, and a multiple of {SIZE} wide"
        )).help(format!("for frames from {MIN_SPRITE_SIZE}×{MIN_SPRITE_SIZE} to {MAX_SPRITE_SIZE}×{MAX_SPRITE_SIZE}, set `frame_size`")));
    }
    Ok((0..sheet.width).step_by(SIZE).map(|x| sheet.crop(x, 0, SIZE, SIZE)).collect())
}

/// The frames of a sprite sheet, row by row, at the size that `frame_size` gives.
pub(super) fn cut_sized_frames(
    sheet: &IndexedImage,
    frame_size: Option<Value>,
) -> Result<Vec<IndexedImage>, Diagnostic> {
    let Some(value) = frame_size else { return cut_frames(sheet) };
    cut_grid(sheet, value.to_pair(MIN_SPRITE_SIZE..=MAX_SPRITE_SIZE)?)
}

/// The frames of `sheet`, row by row.
pub fn cut_grid(
    sheet: &IndexedImage,
    [width, height]: [usize; 2],
) -> Result<Vec<IndexedImage>, Diagnostic> {
    if !sheet.width.is_multiple_of(width) || !sheet.height.is_multiple_of(height) {
        return Err(sheet.size_error(format_args!("must be a grid of {width}×{height} frames")));
    }
    let cut_row = |y| (0..sheet.width).step_by(width).map(move |x| sheet.crop(x, y, width, height));
    Ok((0..sheet.height).step_by(height).flat_map(cut_row).collect())
}

impl Sprite {
    /// Without an explicit `ink`, the sprite takes the most frequent ink of `frames`.
    pub(super) fn new(
        frames: Vec<IndexedImage>,
        ink: Option<u8>,
        is_masked: bool,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        diagnostics.report_if_error(
            frames.iter().try_for_each(IndexedImage::check_transparent_background),
        )?;
        let ink = ink.unwrap_or_else(|| {
            let inks = list_inks(&frames);
            if let [(main, _), (other, location), ..] = inks.as_slice() {
                let [main, other] = [main, other].map(|&ink| COLOUR_NAMES[usize::from(ink)]);
                let warning = location.warning(format!("this {other} pixel is drawn {main}"));
                diagnostics
                    .add(warning.help("a sprite has one ink, the most frequent in its frames"));
            }
            inks.first().map_or(WHITE, |(ink, _)| *ink)
        });
        Some(Self { frames, ink, is_masked })
    }
}

pub(super) fn parse_ship_sprite(
    sheet: &IndexedImage,
    diagnostics: &mut Diagnostics,
) -> Option<Sprite> {
    let frame_count = SHIP_FRAMES + usize::from(sheet.width == (SHIP_FRAMES + 1) * SPRITE_SIZE);
    let size = sheet.check_size("the ship", frame_count * SPRITE_SIZE, SPRITE_SIZE);
    let help = "its frames are level flight, banking up and banking down; \
                an optional fourth alternates with the first";
    let frames = size.map_err(|error| error.help(help)).and_then(|()| cut_frames(sheet));
    Sprite::new(diagnostics.report_if_error(frames)?, None, true, diagnostics)
}

/// The number of the colour that `value` names, which cannot be black.
pub(super) fn parse_ink(value: &Value) -> Result<u8, Diagnostic> {
    value.to_choice(&COLOUR_NAMES.into_iter().zip(0..).skip(1).collect::<Vec<_>>())
}

/// A hit box is centred on its sprite, so an odd width or height is rounded down, with a warning.
pub(super) fn parse_hit_box(
    value: &Value,
    max_size: usize,
    diagnostics: &mut Diagnostics,
) -> Option<[u8; 2]> {
    let size = diagnostics.report_if_error(value.to_pair(2..=max_size as u8))?;
    let even_size = size.map(|it| it & !1);
    if size != even_size {
        let message = format!("`hit_box` {size:?} is rounded down to {even_size:?}");
        diagnostics.add(value.location().warning(message).help("use even numbers"));
    }
    Some(even_size)
}
