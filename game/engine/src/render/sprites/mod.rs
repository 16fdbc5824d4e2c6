//! The sprite pipeline: [`stack::DrawSprite`] finds a frame in the [`cache`] and pushes it on the
//! sprite stack, [`draw`] draws the stack, and two frames later [`erase`] reads it once more.

pub mod cache;
pub mod clipped;
pub mod draw;
pub mod erase;
pub mod overlapping;
pub mod rows;
pub mod shift;
pub mod stack;
pub mod trim;
pub mod unmasked;

use xeo3_codegen::prelude::*;

/// The width in bytes of a shifted sprite frame.
pub const WIDTH: usize = 3;

/// Lines of a shifted frame go leftward and rightward in turn, so that the screen pointer never
/// has to go back.
const fn starts_on_the_right(line: usize) -> bool {
    line.is_multiple_of(2)
}

/// One line of a frame, popped through `de`. `put` handles each of its bytes.
fn pop_line(line: usize, put: impl Fn(Reg8) -> Code) -> Code {
    code! {
        for byte in 0..WIDTH {
            let is_low = (line * WIDTH + byte).is_multiple_of(2);
            if is_low { pop de; }
            if byte > 0 { step_along(line); }
            put(if is_low { Reg8::E } else { Reg8::D });
        }
    }
}

fn store(byte: Reg8) -> Code {
    code! { ld (hl), { byte }; }
}

fn step_along(line: usize) -> Code {
    code! { if starts_on_the_right(line) { dec l; } else { inc l; } }
}

/// The rows of cells that a sprite covers: the first if its top line is a cell's, else the second.
const SHORT_ROW_COUNT: usize = 2;
const TALL_ROW_COUNT: usize = 3;

/// Stores `value` in every attribute of `row_count` rows, a row at a time from the left cell at
/// `hl`, with `stride` holding the distance between rows.
fn fill_block(row_count: usize, value: Reg8, stride: Reg16) -> Code {
    code! {
        for row in 0..row_count {
            if row > 0 { add hl, { stride }; }
            for column in 0..WIDTH {
                if column > 0 { step_along(row + 1); }
                ld (hl), { value };
            }
        }
    }
}
