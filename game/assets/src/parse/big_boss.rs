//! Cuts a big boss's image into frames, and checks their size and colours.

use std::ops::RangeInclusive;

use xeo3_format::limits::{MAX_BOSS_COLUMNS, MAX_BOSS_FRAMES, MAX_BOSS_ROWS};
use xeo3_format::screen::{SPRITE_SIZE, WHITE};

use super::image::{CELL_SIZE, IndexedImage};
use super::sprite::cut_grid;
use super::toml_file::Value;
use crate::diagnostic::{Diagnostic, SourceLocation};

/// The values of `x_step`, in ascending order.
pub const X_STEPS: [u8; 4] = [1, 2, 4, 8];
const MAX_SIZE: [usize; 2] = [CELL_SIZE * MAX_BOSS_COLUMNS, CELL_SIZE * MAX_BOSS_ROWS];

#[derive(Debug)]
pub struct BigImage {
    /// Every frame of the file, so that all enemies that use it can share one copy.
    pub frames: Vec<BigFrame>,
    /// The indices of the frames that the enemy shows.
    pub animation: RangeInclusive<u8>,
    /// The boss is drawn at a multiple of this many pixels across.
    pub x_step: u8,
    pub location: SourceLocation,
}

#[derive(Debug)]
pub struct BigFrame {
    pub image: IndexedImage,
    /// The ink of each row of cells.
    pub row_inks: Vec<u8>,
}

impl BigImage {
    /// Whether the two are stored as one image.
    pub fn has_same_frames(&self, other: &Self) -> bool {
        let mut pairs = self.frames.iter().zip(&other.frames);
        (self.x_step, self.frames.len()) == (other.x_step, other.frames.len())
            && pairs.all(|(one, other)| one.image.has_same_inks(&other.image))
    }
}

impl BigFrame {
    pub(super) fn new(image: IndexedImage) -> Result<Self, Diagnostic> {
        let row_inks = (0..image.height).step_by(CELL_SIZE).map(|y| {
            let row = image.crop(0, y, image.width, CELL_SIZE);
            Ok(row.find_single_ink("a big boss's row of cells")?.unwrap_or(WHITE))
        });
        Ok(Self { row_inks: row_inks.collect::<Result<_, _>>()?, image })
    }
}

pub(super) fn parse_x_step(value: &Value) -> Result<u8, Diagnostic> {
    match value.to_integer(1..=CELL_SIZE as u8)? {
        x_step if X_STEPS.contains(&x_step) => Ok(x_step),
        x_step => Err(value.error(format_args!("is {x_step}, but must be 1, 2, 4 or 8"))),
    }
}

/// The frames of `sheet`, row by row. Without `frame_size`, the whole sheet is one frame.
pub(super) fn cut_big_frames(
    sheet: &IndexedImage,
    frame_size: Option<Value>,
) -> Result<Vec<IndexedImage>, Diagnostic> {
    let is_valid = |[width, height]: [usize; 2]| {
        let fits = width <= MAX_SIZE[0] && (SPRITE_SIZE + 1..=MAX_SIZE[1]).contains(&height);
        fits && width.is_multiple_of(CELL_SIZE) && height.is_multiple_of(CELL_SIZE)
    };
    let requirement = format!(
        "a big boss must be at most {}×{}, in multiples of {CELL_SIZE}",
        MAX_SIZE[0], MAX_SIZE[1]
    );
    let Some(value) = frame_size else {
        if is_valid([sheet.width, sheet.height]) {
            return Ok(vec![sheet.clone()]);
        }
        return Err(sheet.size_error(requirement).help("for several frames, set `frame_size`"));
    };
    let [width, height] = value.to_pair(CELL_SIZE..=MAX_SIZE[0].max(MAX_SIZE[1]))?;
    if !is_valid([width, height]) {
        return Err(value.error(format_args!(
            "is [{width}, {height}], but {requirement}, and more than {SPRITE_SIZE} high"
        )));
    }
    let frames = cut_grid(sheet, [width, height])?;
    let frame_count = frames.len();
    if frame_count > MAX_BOSS_FRAMES {
        return Err(sheet.size_error(format_args!(
            "that is {frame_count} frames of {width}×{height}, and a big boss has at most \
             {MAX_BOSS_FRAMES}"
        )));
    }
    Ok(frames)
}
