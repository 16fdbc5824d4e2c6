//! Runs the generated [`cells`](super::cells) for each visible column, and paints the hit flash.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::screen::{COLUMNS, EMPTY, WHITE, sprite_attribute};

use super::cells::{CELL_CODE, ROW_CODE_SIZE, apply_placement};
use crate::base::paging::{page_back_screen, page_in};
use crate::base::{phases, subsystem};

/// The width and height of the hit flash, in cells.
pub const FLASH_SIZE: usize = 3;
pub const FLASH_ATTRIBUTE: u8 = sprite_attribute(WHITE);
/// Red, for the cells that are white already.
pub const WHITE_CELL_FLASH_ATTRIBUTE: u8 = sprite_attribute(2);

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::BIG_BOSS)]

    /// Draws the boss where `place_boss` has put it, which also writes the public operands.
    ///
    /// `ixl` = the low address byte of the column's cell in the boss's top row, `ixh` = the value of
    /// `b` when the generated code was entered, and `iy` = where. Between columns SP is in a strip's
    /// zero padding and `de` is zero, so an interrupt changes nothing.
    #[clobbers(a, bc, de, hl, ix, iy)] #[borrows_sp] #[leaves_paged(SCREEN_A, SCREEN_B)]
    #[assumes_phase(phases::BIG_BOSS)]
    pub fn draw_boss {
        page_in(LOGIC_BANK);
        call apply_placement;
        page_in(SCREEN_B);
        ld (saved_sp), sp;
        ld de, 0;
        ld ixl, pub first_cell @ 0;
        ld hl, pub first_column @ 0;
    column:
        // `hl` points to a `BossColumn`. `c` = its first line, from the top of the boss's top row.
        ld a, pub line_in_cell @ 0;
        add a, (hl);
        inc hl;
        ld c, a;
        and 7;
        add a, (hl);
        inc hl;
        for _ in 0..3 { rrca; }
        and 0x1F;
        ld ixh, a;
        ld a, c;
        and !7;
        ld c, (hl);
        inc hl;
        ld b, (hl);
        inc hl;
        ld (next_record), hl;
        // The block's address, less `line_in_cell`.
        ld hl, pub block @ 0;
        add hl, bc;
        ld c, a;
        ld b, d;
        add hl, bc;
        ld sp, hl;
        add a, a;
        add a, a;
        ld c, a;
        ld iy, CELL_CODE;
        add iy, bc;
        add a, ixl;
        ld l, a;
        ld b, ixh;
        ld c, ROW_CODE_SIZE;
    enter:
        ld a, EMPTY;
        #[targets(next_column, occupied)] jp (iy);

    pub occupied:
        // The cell whose attribute is at `hl` has terrain, or is off the playfield.
        bit 7, (hl);
        jr nz, clipped;
        // The pixel page keeps bit 7 of the attribute page, which selects the screen.
        ld a, h;
        add a, a;
        add a, a;
        add a, a;
        add a, a;
        rl h;
        rra;
        ld h, a;
    pair:
        pop de;
        for line in [Reg8::E, Reg8::D] {
            ld a, (hl);
            or { line };
            ld (hl), a;
            inc h;
        }
        ld a, h;
        and 7;
        jr nz, pair;
        jr resume;
    clipped:
        for _ in 0..4 { pop de; }
    resume:
        // Advances `iy` by the rows that `b` has counted since the last entry.
        add hl, bc;
        ld a, b;
        ld b, 0;
    row:
        add iy, bc;
        dec ixh;
        cp ixh;
        jr nz, row;
        ld b, a;
        jr enter;

    pub next_column:
        pop de;
        ld hl, next_record @ 0;
        inc ixl;
        ld a, ixl;
        cp pub end_cell @ 0;
        jr nz, column;
        ld sp, saved_sp @ 0;
        page_back_screen();
        // The address of the flash's top left attribute, or zero.
        ld hl, pub flash @ 0;
        ld a, h;
        or a;
        ret z;
        jp paint_flash;
    }

    /// Recolours the boss's cells in the square at `hl`. No sprite has been drawn yet.
    #[bank(SCREEN_A)] #[takes(hl)] #[clobbers(a, bc, de, hl)] #[needs(SCREEN_A, SCREEN_B)]
    fn paint_flash {
        ld de, COLUMNS - FLASH_SIZE;
        ld c, FLASH_SIZE;
    row:
        ld b, FLASH_SIZE;
    cell:
        ld a, (hl);
        cp WHITE;
        jr c, next;
        ld (hl), FLASH_ATTRIBUTE;
        cp (hl);
        jr nz, next;
        ld (hl), WHITE_CELL_FLASH_ATTRIBUTE;
    next:
        inc l;
        djnz cell;
        add hl, de;
        dec c;
        jr nz, row;
        ret;
    }
}
