//! The blitter for a sprite whose cells were all empty. It writes all eight lines of each cell,
//! because an empty cell's pixels are undefined.
//!
//! `hl` is on the screen, SP is in the cached bitmap, `bc` is 32, and so `b` is zero.

use std::array::from_fn;
use std::ops::Range;

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::screen::SPRITE_SIZE;

use super::draw::draw_sprites;
use super::{WIDTH, pop_line, step_along, store};
use crate::base::screen::step_cell_row;
use crate::base::subsystem;

/// The size of the entry point for each top line.
pub const ENTRY_SIZE: usize = 8;
/// A sprite of two rows enters this much later, with `iy` on what follows its second row.
pub const TWO_ROW_ENTRY_OFFSET: usize = 4;

fn draw_lines(lines: Range<usize>) -> Code {
    code! {
        for line in lines.clone() {
            if line > lines.start { inc h; }
            pop_line(line, store);
        }
    }
}

/// Zeroes a line, in the direction of the frame's `line`.
fn clear_line(line: usize) -> Code {
    code! {
        for column in 0..WIDTH {
            if column > 0 { step_along(line); }
            ld (hl), b;
        }
    }
}

/// The entry points, and the code for the three rows of cells. The first and last rows
/// have a variant for each top line; the middle row only depends on whether that is odd.
fn generate_variants() -> Code {
    let [first_rows, last_rows]: [[Label; 8]; 2] = from_fn(|_| from_fn(|_| Label::new()));
    let middle_rows = [Label::new(), Label::new()];
    code! {
        for top in 0..8 {
            ld iy, { last_rows[top.max(1)] };
            jp { first_rows[top] };
            db 0;
        }
        for top in [2, 4, 6, 0, 1, 3, 5, 7] {
        { first_rows[top] }:
            // The lines above the sprite are cleared upward. `de` is a copy of `hl`.
            for line in 0..top {
                dec h;
                clear_line(line);
            }
            if top > 0 { ld h, d; }
            if top % 2 == 1 { ld l, e; }
            draw_lines(0..8 - top);
            if top == 0 || top == 7 {
            { middle_rows[top % 2] }:
                step_cell_row(Reg16::BC);
                draw_lines(8 - top..SPRITE_SIZE - top);
                #[targets(draw_sprites.next, ..last_rows[1..].iter().copied())] jp (iy);
            } else {
                jp { middle_rows[top % 2] };
            }
        }
        for top in 1..8 {
        { last_rows[top] }:
            step_cell_row(Reg16::BC);
            draw_lines(SPRITE_SIZE - top..SPRITE_SIZE);
            for line in 0..8 - top {
                inc h;
                clear_line(line);
            }
            jp draw_sprites.next;
        }
    }
}

z80! {
    /// Entered at `ENTRY_SIZE` times the top line in the cell, with `hl` on the top right byte.
    #[bank(RENDER_BANK)] #[group(subsystem::SPRITE_DRAWING)]
    #[align(256)] #[borrows_sp] #[needs(SCREEN_A, SCREEN_B)]
    pub fn draw_unmasked_sprite {
        generate_variants();
    }
}
