//! Draws a sprite that crosses the top or the bottom of the playfield.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{SCREEN_A, SCREEN_B};
use xeo3_format::screen::COLUMNS;

use super::WIDTH;
use super::cache::{find_bitmap, find_mask};
use super::overlapping::{TWO_ROWS, claim_occupied_row, ensure_mask_shifted, find_stack_entry};
use super::rows::{ROW_CODE_SIZE, choose_variant, draw_by_rows, test_next_row};
use crate::base::screen::sprite_class::SLOW_BIT;
use crate::base::screen::{ATTRIBUTE_PAGE, BITMAP_PAGE, to_pixel_page};
use crate::base::subsystem;

/// Set in the high address byte of a sprite that crosses the top edge, whose third is -1.
const TOP_EDGE_BIT: u8 = 3;
const LAST_THIRD: u8 = 2;

z80! {
    #![bank(fixed)]
    #![group(subsystem::SPRITE_DRAWING)]
    #![needs(SCREEN_A, SCREEN_B)]

    /// Draws cache entry `c` in attribute `b` at sprite address `de`, through its mask.
    #[borrows_sp]
    pub fn draw_clipped {
        push de;
        push bc;
        call ensure_mask_shifted;
        pop bc;
        push bc;

        // `hl` = the first visible row's attribute, and `d` = its third as in a sprite address.
        // Bit 5 of `a` is set if two rows are visible, and clear if one is.
        ld a, e;
        and COLUMNS - 1;
        ld l, a;
        ld h, ATTRIBUTE_PAGE;
        // A sprite at line -8 has no third row, so only one is visible.
        ld a, d;
        and 1 << TOP_EDGE_BIT | 7;
        xor 1 << TOP_EDGE_BIT;
        jr z, top_aligned;
        ld a, e;
    top_aligned:
        bit TOP_EDGE_BIT, d;
        ld d, 1 << SLOW_BIT;
        jr nz, first_row_known;
        ld h, ATTRIBUTE_PAGE + LAST_THIRD;
        ld l, e;
        ld d, 1 << SLOW_BIT | LAST_THIRD << 3;
        cpl;
    first_row_known:
        ld c, TWO_ROWS;
        and COLUMNS;
        jr nz, rows_known;
        ld c, TWO_ROWS >> 1;
    rows_known:
        // The eraser gets the two rows by the edge.
        ld a, l;
        push hl;
        find_stack_entry();
        ld (hl), d;
        dec l;
        and !(COLUMNS as u8);
        ld (hl), a;
        pop hl;
        // Every row is masked, and `ixl` gets a bit for each below the end mark.
        ld a, c;
        add a, a;
        dec a;
        ld ixl, a;
        ld de, COLUMNS;
        ld iyh, d;
    row:
        inc l;
        call claim_occupied_row;
        add hl, de;
        srl c;
        bit 0, c;
        jr z, row;

        pop hl;
        find_bitmap();
        pop de;
        ld a, d;
        choose_variant();
        ld c, 0;
        bit TOP_EDGE_BIT, d;
        jr nz, over_the_top;
        to_pixel_page(Reg8::D);
        jr skip_lines;
    over_the_top:
        // It starts at its second or third row, and `c` counts the lines that are skipped.
        ld a, d;
        cpl;
        and 7;
        inc a;
        ld c, a;
        ld a, ROW_CODE_SIZE;
        bit COLUMNS.ilog2(), e;
        jr nz, entry_known;
        set 3, c;
        add a, a;
    entry_known:
        or iyl;
        ld iyl, a;
        ld d, BITMAP_PAGE;
        ld a, e;
        and COLUMNS - 1;
        ld e, a;
    skip_lines:
        inc e;
        bit 0, c;
        jr z, side_known;
        dec e;
        dec e;
    side_known:
        ld (address), de;
        ld a, l;
        for _ in 0..WIDTH { add a, c; }
        ld l, a;
        find_mask();
        // SP goes to the next whole word, with the one before it in `de`.
        dec l;
        res 0, l;
        ld e, (hl);
        inc l;
        ld d, (hl);
        inc l;
        ld sp, hl;
        ld hl, address @ 0;
        test_next_row();
        #[targets(draw_by_rows)] jp (iy);
    }
}
