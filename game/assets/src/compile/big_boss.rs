//! Converts a big boss's frames to the strips and records of [`xeo3_format::big_boss`].

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use xeo3_codegen::prelude::*;
use xeo3_format::big_boss::{
    BUFFER_SIZE, BossAnimation, BossColumn, BossFrame, BossImage, BossStrip, HEIGHT_BIAS,
    KEEP_X_HIGH, MAX_STRIP_TOP, STRIP_PADDING,
};
use xeo3_format::screen::sprite_attribute;

use super::arena::Arena;
use super::chunk::Chunk;
use super::contents::ItemKind;
use super::record::Record;
use crate::diagnostic::Diagnostic;
use crate::parse::Name;
use crate::parse::big_boss::{BigFrame, BigImage, X_STEPS};
use crate::parse::image::{CELL_SIZE, IndexedImage};

/// Sprites detect an overlap from their corner cells, which requires every object to mark at least
/// 2×2 cells. A column of this height covers two rows, and is in two adjacent strips.
const MIN_COLUMN_HEIGHT: usize = CELL_SIZE + 1;

/// A big boss's graphic, and which of its frames an enemy shows.
#[derive(Clone)]
pub struct Big {
    pub image: EncodedImage,
    /// Indices of the image's frames.
    frames: RangeInclusive<u8>,
    frame_time: u8,
}

/// The addresses of the records that a level's arena already has.
#[derive(Default)]
pub struct BossRecords {
    images: HashMap<EncodedImage, Label>,
    /// By the enemy's name, and the frames and position.
    animations: HashMap<(String, String), Label>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct EncodedImage {
    pub width: usize,
    pub height: usize,
    x_step: usize,
    strips: Vec<Strip>,
    frames: Vec<EncodedFrame>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct EncodedFrame {
    strip_indices: Vec<usize>,
    attributes: Vec<u8>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Strip {
    /// All the lines of the image's left and right column.
    columns: [Vec<u8>; 2],
    lines: Range<usize>,
}

fn find_bounds(one: &Range<usize>, other: &Range<usize>) -> Range<usize> {
    one.start.min(other.start)..one.end.max(other.end)
}

/// The lines of each column that are drawn: those with ink, extended to [`MIN_COLUMN_HEIGHT`] and
/// until they meet those of the next column, so that no marked area is one cell wide.
fn find_drawn_lines(columns: &[Vec<u8>]) -> Vec<Range<usize>> {
    let find_ink = |column: &Vec<u8>| {
        let start = column.iter().position(|&byte| byte != 0)?;
        Some(start..column.iter().rposition(|&byte| byte != 0)? + 1)
    };
    let extend = |column: &Vec<u8>| {
        let middle = column.len() / 2;
        let ink = find_ink(column).unwrap_or(middle..middle);
        let start = ink.start.min(MAX_STRIP_TOP).min(column.len() - MIN_COLUMN_HEIGHT);
        start..ink.end.max(start + MIN_COLUMN_HEIGHT)
    };
    let mut ranges: Vec<_> = columns.iter().map(extend).collect();
    for index in 1..ranges.len() {
        let Range { start, end } = ranges[index];
        ranges[index - 1] = ranges[index - 1].start.min(end)..ranges[index - 1].end.max(start);
    }
    ranges
}

fn cut_strips(image: &IndexedImage) -> Vec<Strip> {
    let read_column = |x| (0..image.height).map(|y| image.ink_bits(x, y)).collect();
    let columns: Vec<Vec<u8>> = (0..image.width).step_by(CELL_SIZE).map(read_column).collect();
    let lines = find_drawn_lines(&columns);
    let get_column = |index| columns.get(index).cloned().unwrap_or_else(|| vec![0; image.height]);
    let cut_strip = |right: usize| Strip {
        columns: [right.wrapping_sub(1), right].map(get_column),
        lines: find_bounds(&lines[right.saturating_sub(1)], &lines[right.min(columns.len() - 1)]),
    };
    (0..=columns.len()).map(cut_strip).collect()
}

impl Big {
    pub(super) fn new(source: &BigImage, frame_time: u8) -> Result<Self, Diagnostic> {
        let image = EncodedImage::new(&source.frames, source.x_step.into());
        let size = image.get_buffer_size(image.x_step);
        if size <= BUFFER_SIZE {
            return Ok(Self { image, frames: source.animation.clone(), frame_time });
        }
        let advice = "make the frames differ in fewer columns of cells";
        let x_step =
            X_STEPS.into_iter().find(|&it| image.get_buffer_size(it.into()) <= BUFFER_SIZE);
        let message = format!(
            "the frames of this big boss need {size} bytes with `x_step = {}`, \
             but the limit is {BUFFER_SIZE}",
            image.x_step
        );
        Err(source.location.error(message).help(match x_step {
            Some(x_step) => format!("set `x_step = {x_step}`, or {advice}"),
            None => advice.into(),
        }))
    }

    pub(super) fn frame_count(&self) -> u8 {
        self.frames.len() as u8
    }

    /// Stops the animation at its frame `index`.
    pub(super) fn select_frame(&mut self, index: u8) {
        let frame = self.frames.start() + index;
        self.frames = frame..=frame;
    }
}

impl Arena<'_> {
    /// Returns the address of the `BossAnimation` of `big`, which is added with its image if they
    /// are new. `x_high` is the high byte of the x position if this starts a boss.
    pub(super) fn request_boss_animation(
        &mut self,
        name: &Name,
        big: &Big,
        x_high: Option<i32>,
    ) -> Label {
        if !self.boss_records.images.contains_key(&big.image) {
            let mut data = Chunk::default();
            self.boss_records.images.insert(big.image.clone(), data.here());
            let records =
                big.image.encode(|bitmap| self.contents.add_boss_bitmap(&name.text, bitmap));
            data.append(records);
            let size = big.image.get_buffer_size(big.image.x_step);
            self.contents.boss_buffer_size = self.contents.boss_buffer_size.max(size);
            self.add_item(ItemKind::BossImage, &name.text, "image", data);
        }
        let image = self.boss_records.images[&big.image];
        let (first, last) = big.frames.clone().into_inner();
        let last = if big.frame_time == 0 { first } else { last };
        let x_high = x_high.unwrap_or(KEEP_X_HIGH.into());
        let variant = format!("{first} {last} {x_high}");
        let key = (name.text.clone(), variant.clone());
        if !self.boss_records.animations.contains_key(&key) {
            let mut data = Chunk::default();
            self.boss_records.animations.insert(key.clone(), data.here());
            data.record(
                Record::new(BossAnimation::SIZE)
                    .word(BossAnimation::image, image)
                    .byte(BossAnimation::first_frame, first)
                    .byte(BossAnimation::last_frame, last)
                    .byte(BossAnimation::frame_time, big.frame_time)
                    .byte(BossAnimation::x_high, x_high),
            );
            self.add_item(ItemKind::BossImage, &name.text, &variant, data);
        }
        self.boss_records.animations[&key]
    }
}

impl EncodedImage {
    fn new(frames: &[BigFrame], x_step: usize) -> Self {
        let IndexedImage { width, height, .. } = frames[0].image;
        let mut strips = Vec::new();
        let mut add_strip = |strip: Strip| {
            strips.iter().position(|known| *known == strip).unwrap_or_else(|| {
                strips.push(strip);
                strips.len() - 1
            })
        };
        let encode_frame = |BigFrame { image, row_inks }: &BigFrame| {
            let inks = row_inks.first().into_iter().chain(row_inks).chain(row_inks.last());
            EncodedFrame {
                strip_indices: cut_strips(image).into_iter().map(&mut add_strip).collect(),
                attributes: inks.copied().map(sprite_attribute).collect(),
            }
        };
        let frames = frames.iter().map(encode_frame).collect();
        Self { width, height, x_step, strips, frames }
    }

    /// The offset in a block of the padding before strip `index`.
    fn get_strip_offset(&self, index: usize) -> usize {
        self.strips[..index].iter().map(|strip| STRIP_PADDING + strip.lines.len()).sum()
    }

    /// The offset in the buffer of the `BossColumn`s of frame `index`.
    fn get_columns_offset(&self, index: usize) -> usize {
        index * (self.width / CELL_SIZE + 1) * BossColumn::SIZE
    }

    /// The offset in the buffer of block `index`.
    fn get_block_offset(&self, index: usize) -> usize {
        self.get_columns_offset(self.frames.len())
            + index * self.get_strip_offset(self.strips.len())
    }

    fn get_buffer_size(&self, x_step: usize) -> usize {
        self.get_block_offset(CELL_SIZE / x_step) + STRIP_PADDING
    }

    /// A `BossImage` and the records that it points to. `add_bitmap` stores the bitmap, and returns
    /// its offset from the first sprite frame.
    fn encode(&self, add_bitmap: impl FnOnce(Vec<u8>) -> Expr) -> Chunk {
        let (mut data, columns, strips) = (Chunk::default(), Label::new(), Label::new());
        let blocks = (0..CELL_SIZE).map(|shift| self.get_block_offset(shift / self.x_step) as u16);
        data.record(
            Record::new(BossImage::SIZE)
                .byte(BossImage::column_count, self.width / CELL_SIZE)
                .byte(BossImage::line_count, self.height)
                .byte(BossImage::ignored_x_bits, self.x_step - 1)
                .word(BossImage::columns, columns)
                .word(BossImage::columns_size, self.get_columns_offset(self.frames.len()))
                .word(BossImage::strips, strips)
                .bytes(BossImage::blocks, blocks.flat_map(u16::to_le_bytes)),
        );
        for (index, frame) in self.frames.iter().enumerate() {
            data.record(
                Record::new(BossFrame::SIZE)
                    .word(BossFrame::columns, self.get_columns_offset(index))
                    .bytes(BossFrame::attributes, frame.attributes.iter().copied()),
            );
        }
        data.define_label(columns);
        for &index in self.frames.iter().flat_map(|frame| &frame.strip_indices) {
            let lines = &self.strips[index].lines;
            let origin = (self.get_strip_offset(index) + STRIP_PADDING) as i32 - lines.start as i32;
            data.record(
                Record::new(BossColumn::SIZE)
                    .byte(BossColumn::top, lines.start)
                    .byte(BossColumn::biased_height, lines.len() + HEIGHT_BIAS)
                    .word(BossColumn::origin, origin as u16),
            );
        }
        data.define_label(strips);
        data.append(self.encode_strips(add_bitmap));
        data
    }

    /// The list of `BossStrip`s, which refer to a bitmap of each distinct column of the image.
    fn encode_strips(&self, add_bitmap: impl FnOnce(Vec<u8>) -> Expr) -> Chunk {
        let (mut bitmap, mut offsets) = (Vec::<u8>::new(), Vec::new());
        for Strip { columns, lines } in &self.strips {
            offsets.push(columns.each_ref().map(|column| {
                let bytes = &column[lines.clone()];
                bitmap.windows(bytes.len()).position(|known| known == bytes).unwrap_or_else(|| {
                    // The blank lines at its top overlap those at the bottom of the last column.
                    let pairs = column.iter().zip(bitmap.iter().rev());
                    let overlap = pairs.take_while(|&(top, bottom)| top | bottom == 0).count();
                    bitmap.extend(&column[overlap..]);
                    bitmap.len() - column.len() + lines.start
                })
            }));
        }
        let (mut data, bitmap) = (Chunk::default(), add_bitmap(bitmap));
        for (Strip { lines, .. }, [left, right]) in self.strips.iter().zip(offsets) {
            data.record(
                Record::new(BossStrip::SIZE)
                    .byte(BossStrip::height, lines.len())
                    .word(BossStrip::left, bitmap.clone() + left)
                    .word(BossStrip::right, bitmap.clone() + right),
            );
        }
        data.bytes([0]);
        data
    }
}
