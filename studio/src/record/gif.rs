//! Encodes screens as an animated GIF at 50 frames a second.

use std::ops::Range;

use anyhow::Result;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use rayon::prelude::*;
use xeo3_machine::{PALETTE, Screen};

/// This is also the shortest delay that browsers honour.
const DELAY_CENTISECONDS: u16 = 2;
/// Bright black is identical to black, so its palette index is free to mean "unchanged".
const TRANSPARENT: u8 = 8;

/// A GIF file of `screens`, enlarged by `scale`.
pub fn encode_gif(screens: &[Screen], scale: usize) -> Result<Vec<u8>> {
    let [width, height] = [Screen::WIDTH, Screen::HEIGHT].map(|size| (size * scale) as u16);
    let mut encoder = Encoder::new(Vec::new(), width, height, PALETTE.as_flattened())?;
    encoder.set_repeat(Repeat::Infinite)?;
    let frame = |index: usize| {
        let previous = index.checked_sub(1).map(|previous| get_colour_indices(&screens[previous]));
        encode_smallest_frame(&get_colour_indices(&screens[index]), previous.as_deref(), scale)
    };
    for frame in (0..screens.len()).into_par_iter().map(frame).collect::<Vec<_>>() {
        encoder.write_lzw_pre_encoded_frame(&frame)?;
    }
    Ok(encoder.into_inner()?)
}

type Line = [u8; Screen::WIDTH];

fn get_colour_indices(screen: &Screen) -> Vec<Line> {
    let colour = |x, y| Some(screen.colour(x, y)).filter(|it| *it != TRANSPARENT).unwrap_or(0);
    (0..Screen::HEIGHT).map(|y| std::array::from_fn(|x| colour(x, y))).collect()
}

/// Encodes the changed lines either whole or as a difference, whichever is smaller. Scrolling
/// terrain compresses better whole.
fn encode_smallest_frame(
    current: &[Line],
    previous: Option<&[Line]>,
    scale: usize,
) -> Frame<'static> {
    let Some(previous) = previous else {
        return encode_frame(0..Screen::HEIGHT, scale, |x, y| current[y][x]);
    };
    let mut changed = (0..Screen::HEIGHT).filter(|&y| current[y] != previous[y]);
    let top = changed.next().unwrap_or(0);
    let lines = top..changed.next_back().unwrap_or(top) + 1;
    // An unchanged pixel can have its colour or be transparent, so it continues the current run.
    let mut last_index = TRANSPARENT;
    let get_difference = |x: usize, y: usize| {
        last_index = if current[y][x] == previous[y][x] && current[y][x] != last_index {
            TRANSPARENT
        } else {
            current[y][x]
        };
        last_index
    };
    let (whole, difference) = (
        encode_frame(lines.clone(), scale, |x, y| current[y][x]),
        encode_frame(lines, scale, get_difference),
    );
    std::cmp::min_by_key(whole, difference, |frame| frame.buffer.len())
}

fn encode_frame(
    lines: Range<usize>,
    scale: usize,
    mut colour: impl FnMut(usize, usize) -> u8,
) -> Frame<'static> {
    let (width, top, height) = (Screen::WIDTH * scale, lines.start * scale, lines.len() * scale);
    let mut pixels = Vec::with_capacity(width * height);
    for y in lines {
        let line: Vec<u8> = (0..width).map(|x| colour(x / scale, y)).collect();
        pixels.extend(line.repeat(scale));
    }
    let mut frame =
        Frame::from_indexed_pixels(width as u16, height as u16, pixels, Some(TRANSPARENT));
    (frame.top, frame.delay, frame.dispose) =
        (top as u16, DELAY_CENTISECONDS, DisposalMethod::Keep);
    frame.make_lzw_pre_encoded();
    frame
}
