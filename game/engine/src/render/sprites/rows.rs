//! The blitter that draws each cell row of a sprite either stored or through its mask.

use std::array::from_fn;

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::screen::SPRITE_SIZE;

use super::draw::draw_sprites;
use super::{pop_line, step_along, store};
use crate::base::screen::step_cell_row_alone;
use crate::base::subsystem;

/// The bytes of `draw_by_rows` for each line that a sprite can start on, and for each of its rows.
const VARIANT_SIZE: usize = 32;
pub const ROW_CODE_SIZE: usize = 9;

/// Points `iy` at the variant for the high byte in `a`.
pub fn choose_variant() -> Code {
    code! {
        for _ in VARIANT_SIZE.ilog2()..8 { rrca; }
        and !(VARIANT_SIZE - 1);
        ld iyl, a;
        ld iyh, high(draw_by_rows);
    }
}

/// Steps `hl` from the end of `line`, at the bottom of a cell, to the cell below. It goes by the
/// middle byte, because at a side edge the outer one has wrapped into another row.
fn step_cell_row_by_middle(line: usize) -> Code {
    code! {
        step_along(line + 1);
        step_cell_row_alone(Reg16::HL);
        step_along(line);
    }
}

fn mask_byte(byte: Reg8) -> Code {
    code! {
        ld a, (bc);
        inc c;
        and (hl);
        or { byte };
        ld (hl), a;
    }
}

/// Shifts the next cell row's bit of `ixl` into carry. Sets zero if that was the end mark.
pub fn test_next_row() -> Code {
    code! {
        ld a, ixl;
        srl a;
        ld ixl, a;
    }
}

/// Unrolled lines are dear in bytes, so all eight starting lines share runs of eight: one that
/// ends on an even line of the shape and one that ends on an odd line, each masked and stored. A
/// sprite enters them once for each cell row, as late as leaves the right number of lines.
fn generate_row_variants() -> Code {
    let labels = || -> [[Label; 8]; 2] { from_fn(|_| from_fn(|_| Label::new())) };
    let (masked_runs, unmasked_runs) = (labels(), labels());
    let variant = |first_line: usize| -> Code {
        let ends = [8 - first_line, SPRITE_SIZE - first_line, SPRITE_SIZE];
        let starts = [0, ends[0], ends[1]];
        code! {
            for (start, end) in starts.into_iter().zip(ends).filter(|(start, end)| start < end) {
                let (run, entry) = ((end - 1) % 2, 8 - (end - start));
                // The last row ends at the end mark, and so never jumps to `iy`.
                if end < SPRITE_SIZE { ld iyl, low(onward); }
                jp c, { masked_runs[run][entry] };
                jp { unmasked_runs[run][entry] };
            onward:
            }
        }
    };
    code! {
        for first_line in 0..8 {
            variant(first_line);
            align VARIANT_SIZE;
        }
        for last_line in 0..2 {
            for (index, entry) in unmasked_runs[last_line].into_iter().enumerate() {
            { entry }:
                pop_line(last_line + 1 + index, store);
                if index < 7 { inc h; }
            }
            test_next_row();
            jp z, draw_sprites.slow_sprite_drawn;
            // The mask's offset in its page equals the bitmap's. An even line leaves a byte in `d`.
            ld (BITMAP_CURSOR), sp;
            ld a, (BITMAP_CURSOR);
            if last_line == 0 { dec a; }
            ld c, a;
            jp next_row;
            for (index, entry) in masked_runs[last_line].into_iter().enumerate() {
            { entry }:
                pop_line(last_line + 1 + index, mask_byte);
                if index < 7 { inc h; }
            }
        test_next_row();
            jp z, draw_sprites.slow_sprite_drawn;
        next_row:
            ex af, af;
            step_cell_row_by_middle(last_line);
            ex af, af;
            #[targets(draw_by_rows)] jp (iy);
        }
    }
}

z80! {
    #![bank(RENDER_BANK)] #![needs(SCREEN_A, SCREEN_B)]
    #![group(subsystem::SPRITE_DRAWING)]

    static BITMAP_CURSOR: u16;

    #[align(256)] #[borrows_sp]
    pub fn draw_by_rows {
        generate_row_variants();
    }
}
