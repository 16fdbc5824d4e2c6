//! Draws a sprite whose cells are not all empty: one over something else, or at a side edge.
//!
//! Only the rows of cells that hold something are drawn through the mask.

use std::array::from_fn;

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::records::BACKGROUND_ACTOR_ATTRIBUTE;
use xeo3_format::screen::COLUMNS;

use super::cache::{find_bitmap, find_mask, load_mask};
use super::draw::{ATTRIBUTE_PAGES, draw_sprites};
use super::rows::{choose_variant, draw_by_rows, test_next_row};
use super::stack::Sprite;
use super::{WIDTH, step_along};
use crate::base::paging::{page_back_screen, page_in};
use crate::base::screen::sprite_class::{BLOCK_BIT, FULL_SIZE, OFF_SCREEN, SLOW_BIT};
use crate::base::screen::{clear_cell_of_attribute, to_pixel_page};
use crate::base::subsystem;
use crate::render::progress::count_extra_sprites;

/// The end mark in the row bits of a sprite that is two cells high.
pub const TWO_ROWS: u8 = 1 << 2;
const THREE_ROWS: u8 = 1 << 3;

const _: () = assert!(BACKGROUND_ACTOR_ATTRIBUTE == 0);

/// Runs `visit` with `hl` on each of the three cells around the middle one at `hl`, from the right
/// one, where `hl` starts. Leaves `hl` on the middle.
fn for_each_cell_in_row(visit: impl Fn() -> Code) -> Code {
    code! {
        for column in 0..WIDTH {
            if column > 0 { dec l; }
            visit();
        }
        inc l;
    }
}

/// The body of [`claim_occupied_row`].
fn claim_occupied_cells() -> Code {
    for_each_cell_in_row(|| {
        code! {
            // Doubled, a sprite's attribute is negative.
            ld a, (hl);
            ld (hl), b;
            add a, a;
            call p, clear_or_restore_cell;
        }
    })
}

/// Points `hl` at the high address byte of the stack entry that is being drawn.
pub fn find_stack_entry() -> Code {
    code! {
        ld hl, (draw_sprites.cursor);
        step_to_entry_address();
    }
}

/// Moves `hl` from the end of a stack entry to the high byte of its address.
fn step_to_entry_address() -> Code {
    code! { for _ in Sprite::address + 1..Sprite::SIZE { dec l; } }
}

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::SPRITE_DRAWING)]
    #![needs(SCREEN_A, SCREEN_B)]

    /// The low byte of the stack cursor after the latest sprite that overlapped something.
    pub static LAST_OVERLAPPING: u8;

    /// Continues from `draw_sprites`, with the sprite's address in `de` and SP on the rest of its
    /// stack entry. `iyl` holds its cache entry.
    #[borrows_sp]
    pub fn draw_masked_sprite {
        pop bc;
        ld (draw_sprites.cursor), sp;
        ld sp, (draw_sprites.saved_sp);
        ld iyl, c;
        ld a, b;
        or a;
        jump z, background_actor;
    pub overlapping:
        push de;
        ld a, d;
        ld c, THREE_ROWS;
        cp FULL_SIZE;
        jump c, short;
    rows_known:
        ld l, a;
        ld h, high(ATTRIBUTE_PAGES);
        ld h, (hl);
        ld l, e;
        call claim_rows;
        pop de;
        ld b, h;
        ld hl, (draw_sprites.cursor);
        ld a, l;
        ld (LAST_OVERLAPPING), a;
        step_to_entry_address();
        ld a, d;
        and (1 << BLOCK_BIT) - 1;
        or iyh;
        ld (hl), a;
        to_pixel_page(Reg8::D);
        // With no bit but the end mark, no row needs the mask.
        ld a, c;
        dec a;
        and c;
        jr z, unmasked;
    pad_rows:
        // A row that is stored with no mask must also clear the lines that the sprite lacks.
        bit TWO_ROWS.ilog2(), c;
        call z, clear_below;
        bit 0, c;
        call z, clear_above;
        ld ixl, c;
    look_up:
        // `de` = the top middle byte, and `ixl` has a bit for each row that needs the mask.
        ld a, iyl;
        ld l, a;
        find_bitmap();
        find_mask();
        dec c;
        ld a, (bc);
        inc c;
        or a;
        jr z, mask_missing;
    draw:
        ld sp, hl;
        ld a, d;
        choose_variant();
        ld h, d;
        ld l, e;
        inc l;
        test_next_row();
        #[targets(draw_by_rows)] jp (iy);
    mask_missing:
        ld a, ixl;
        dec a;
        and ixl;
        jr z, draw;
        ld c, iyl;
        call ensure_mask_shifted;
        jr look_up;
    background_actor:
        // The terrain colours it and erases behind it.
        find_stack_entry();
        ld (hl), OFF_SCREEN;
        to_pixel_page(Reg8::D);
        ld c, TWO_ROWS;
    unmasked:
        // The faster blitter will do, unless the middle column is hidden: then an outer one has
        // wrapped into another row.
        ld a, e;
        inc a;
        and COLUMNS - 2;
        jr z, pad_rows;
        count_extra_sprites(1);
        bit THREE_ROWS.ilog2(), c;
        ld c, iyl;
        ld a, d;
        ld l, e;
        inc hl;
        jp nz, draw_sprites.blit_three_rows;
        jp draw_sprites.blit_two_rows;
    short:
        ld c, TWO_ROWS;
        or FULL_SIZE;
        jp rows_known;
    }

    /// Gives attribute `b` to the cells that are empty or hold a sprite, in rows of three from the
    /// middle one at `hl`. `c` is the bit after the last row's, and gains one for each of the two or
    /// three rows that held something; the empty cells of those rows are cleared. `iyh` is the
    /// class bit that the eraser needs, and `hl` is left on the last row's middle cell.
    #[takes(bc, hl)] #[gives(c, hl, iyh)] #[clobbers(a, de)]
    pub fn claim_rows {
        let [occupied_rows, next_rows]: [[Label; 3]; 2] = from_fn(|_| from_fn(|_| Label::new()));
        ld iyh, 1 << BLOCK_BIT;
        ld de, COLUMNS;
        for row in 0..3 {
            if row == 2 {
                bit row, c;
                ret nz;
            }
            if row > 0 { add hl, de; }
            dec l;
            ld a, (hl);
            for _ in 1..WIDTH {
                inc l;
                or (hl);
            }
            jp nz, { occupied_rows[row] };
            for_each_cell_in_row(|| code! { ld (hl), b; });
        { next_rows[row] }:
        }
        ret;
        for row in 0..3 {
        { occupied_rows[row] }:
            // Doubled, a hidden cell's attribute is only a carry.
            add a, a;
            if row == 2 {
                jp z, claim_row_at_side;
                set row, c;
                jump claim_occupied_row;
            } else {
                jr z, at_side;
                set row, c;
                claim_occupied_cells();
                jp { next_rows[row] };
            at_side:
                call claim_row_at_side;
                jump { next_rows[row] };
            }
        }
    }

    /// Gives attribute `b` to those of the three cells that end at `hl` which are empty or hold a
    /// sprite, and clears the empty ones. Leaves `hl` on the middle cell, and `d` at zero.
    #[takes(b, d, hl, iyh)] #[gives(d, hl, iyh)] #[clobbers(a)]
    pub fn claim_occupied_row {
        claim_occupied_cells();
        ret;
    }

    /// Gives attribute `b` to those of the three cells that end at `hl` which are not hidden.
    #[takes(b, hl)] #[gives(hl, iyh)]
    fn claim_row_at_side {
        ld iyh, 1 << SLOW_BIT;
        for_each_cell_in_row(|| code! {
            bit 7, (hl);
            jr nz, hidden;
            ld (hl), b;
        hidden:
        });
        ret;
    }

    /// `a` and carry are the previous attribute at `hl`, doubled. If the cell was empty, clears it
    /// and `d`. Otherwise restores the attribute, and marks `iyh` for erasing cell by cell.
    #[takes(a, d, hl, iyh, carry)] #[gives(d, iyh)] #[clobbers(a)]
    fn clear_or_restore_cell {
        rra;
        or a;
        jr nz, kept;
        clear_cell_of_attribute(Reg8::D);
        ret;
    kept:
        ld (hl), a;
        ld iyh, 1 << SLOW_BIT;
        ret;
    }

    /// Clears the lines of the sprite's cells that are above the pixel address `de`.
    #[takes(de)] #[clobbers(a, b, hl)]
    fn clear_above {
        ld a, d;
        and 7;
        ret z;
        ld b, a;
        xor d;
        ld h, a;
        ld l, e;
        jump clear_lines;
    }

    /// Clears the third row's lines that are below a sprite at pixel address `de`. `b` is the high
    /// byte of that row's attributes.
    #[takes(b, de)] #[clobbers(a, b, hl)]
    fn clear_below {
        ld a, e;
        add a, 2 * COLUMNS;
        ld l, a;
        ld a, b;
        for _ in 0..3 { add a, a; }
        ld h, a;
        ld a, d;
        and 7;
        ld b, a;
        or h;
        ld h, a;
        ld a, 8;
        sub b;
        ld b, a;
        jump clear_lines;
    }

    /// Clears `b` lines of three bytes, from the middle one at `hl`. The lines go leftward and
    /// rightward in turn.
    #[takes(b, hl)] #[clobbers(a, b, hl)]
    fn clear_lines {
        xor a;
        inc l;
    pair:
        for line in 0..2 {
            for column in 0..WIDTH {
                if column > 0 { step_along(line); }
                ld (hl), a;
            }
            inc h;
            if line == 0 { dec b; ret z; } else { djnz pair; }
        }
        ret;
    }

    /// Shifts the mask of cache entry `c`, unless that has been done.
    #[takes(c)] #[clobbers(a, bc, hl, af_alt)] #[leaves_paged(SCREEN_A, SCREEN_B)]
    pub fn ensure_mask_shifted {
        push de;
        push ix;
        ld l, c;
        page_in(LOGIC_BANK);
        ld a, l;
        call load_mask;
        page_back_screen();
        pop ix;
        pop de;
        ret;
    }
}
