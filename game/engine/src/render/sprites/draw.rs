//! Draws the sprite stack on the back screen.
//!
//! Where the attributes say that a sprite's cells are empty, its bitmap is stored with no mask,
//! which gives the same pixels in under half the time.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::screen::COLUMNS;

use super::cache::find_bitmap;
use super::clipped::draw_clipped;
use super::overlapping::{LAST_OVERLAPPING, draw_masked_sprite};
use super::unmasked::{ENTRY_SIZE, TWO_ROW_ENTRY_OFFSET, draw_unmasked_sprite};
use super::{SHORT_ROW_COUNT, TALL_ROW_COUNT, WIDTH, fill_block};
use crate::base::screen::sprite_class::{END, FULL_SIZE, OFF_SCREEN, SLOW_BIT};
use crate::base::screen::{ATTRIBUTE_PAGE, BITMAP_PAGE, to_pixel_page};
use crate::base::subsystem;
use crate::render::progress::PROGRESS;

/// Sets zero if a sprite's cells, from the top left one at `hl`, are empty, and leaves `hl` on the
/// bottom left. Everything drawn so far covers at least 2×2 cells, so it cannot be among these and
/// miss all four corners. Destroys `a` and `bc`.
pub fn probe_cells(row_count: usize) -> Code {
    code! {
        ld bc, (row_count - 1) * COLUMNS;
        ld a, (hl);
        for _ in 1..WIDTH { inc l; }
        or (hl);
        add hl, bc;
        or (hl);
        for _ in 1..WIDTH { dec l; }
        or (hl);
    }
}

/// Claims the cells of the sprite whose address is in `de` and whose pixel page is in `l`, or else
/// jumps to `draw_masked_sprite`. Leaves the cache entry in `c`, and the top right byte's address in
/// `d` and `l`, with a copy of `d` in `a`.
fn claim_block(row_count: usize) -> Code {
    code! {
        ld h, high(ATTRIBUTE_PAGES);
        ld h, (hl);
        ld l, e;
        dec l;
        probe_cells(row_count);
        jp nz, draw_masked_sprite;
        pop bc;
        ld (draw_sprites.cursor), sp;
        if row_count == TALL_ROW_COUNT { ld a, d; } else { to_pixel_page(Reg8::D); }
        ld de, -(COLUMNS as i32);
        fill_block(row_count, Reg8::B, Reg16::DE);
        ld d, a;
        if row_count == SHORT_ROW_COUNT { for _ in 1..WIDTH { inc l; } }
    }
}

/// `a` = the blitter's entry for the pixel page in `a`.
fn select_entry() -> Code {
    code! {
        and 7;
        for _ in 0..ENTRY_SIZE.ilog2() { add a, a; }
    }
}

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::SPRITE_DRAWING)]

    /// The attribute page of each pixel page, which is the index. So only part of a page is used.
    #[at(0x8000 + BITMAP_PAGE as u16)]
    pub static ATTRIBUTE_PAGES { db ..(0..3 * 8).map(|offset| ATTRIBUTE_PAGE + offset / 8); }

    /// `cursor` is the next entry of the stack, which the caller sets. `ixh` is the blitter's page.
    #[clobbers(all)] #[borrows_sp] #[needs(SCREEN_A, SCREEN_B)]
    pub fn draw_sprites {
        ld (saved_sp), sp;
        ld a, (cursor);
        ld (LAST_OVERLAPPING), a;
        ld ixh, high(draw_unmasked_sprite);
    pub next:
        ld sp, pub cursor @ 0;
        pop de;
        ld a, d;
        cp FULL_SIZE;
        jr c, not_full_size;
        ld l, d;
        claim_block(TALL_ROW_COUNT);
    pub blit_three_rows:
        select_entry();
    blit:
        // `a` = the blitter's entry, `c` = the cache entry, and `d`, `l` = the top right byte.
        ld ixl, a;
        ld e, l;
        ld l, c;
        find_bitmap();
        ld sp, hl;
        ld h, d;
        ld l, e;
        ld bc, COLUMNS;
        #[targets(draw_unmasked_sprite)] jp (ix);
    slow:
        pop bc;
        ld (cursor), sp;
        cp OFF_SCREEN;
        jr z, next;
        ld sp, pub saved_sp @ 0;
        cp END;
        ret z;
        jp draw_clipped;
    pub slow_sprite_drawn:
        ld hl, PROGRESS.masked_sprite_count;
        inc (hl);
        jp next;
    not_full_size:
        bit SLOW_BIT, a;
        jr nz, slow;
        or FULL_SIZE;
        ld l, a;
        claim_block(SHORT_ROW_COUNT);
    pub blit_two_rows:
        select_entry();
        or TWO_ROW_ENTRY_OFFSET;
        ld iy, next;
        jp blit;
    }
}
