//! Erases the big boss's bounding rectangle from the back screen.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{SCREEN_A, SCREEN_B};
use xeo3_format::limits::MAX_BOSS_COLUMNS;
use xeo3_format::screen::{COLUMNS, EMPTY, WHITE};

use super::get_back_area;
use crate::base::subsystem;
use crate::render::terrain::TERRAIN_REDRAW_BITS;

/// Sets carry if the attribute at `hl` is that of terrain. Clobbers `a`.
pub fn test_for_terrain() -> Code {
    code! {
        ld a, (hl);
        dec a;
        cp WHITE - 1;
    }
}

z80! {
    // It runs in the top border, where this bank is not contended.
    #![bank(SCREEN_A)]
    #![group(subsystem::BIG_BOSS)]

    /// Interrupts must be off. A row without terrain is reset by pushes, and any other cell by
    /// cell. `c` = rows left, `b` = width, and `hl`, `iy` and `ix` = the rest of the `Area`.
    #[clobbers(a, bc, de, hl, ix, iy)] #[borrows_sp] #[needs(SCREEN_A, SCREEN_B)]
    pub fn erase_boss {
        get_back_area();
        ld a, (hl);
        or a;
        ret z;
        ld (saved_sp), sp;
        ld sp, hl;
        pop bc;
        ld (hl), 0;
        pop hl;
        pop iy;
        pop ix;
    row:
        add iy, iy;
        jr c, by_cell;
        ld sp, hl;
        ld de, { u16::from_le_bytes([EMPTY; 2]) };
        #[targets(pushes)] jp (ix);
    pushes:
        for _ in 0..(MAX_BOSS_COLUMNS + 1).div_ceil(2) { push de; }
    pub row_done:
        ld de, COLUMNS;
        add hl, de;
        dec c;
        jr nz, row;
        ld sp, saved_sp @ 0;
        ret;

    by_cell:
        // `d` = cells left, and `e` = the attribute page.
        ld d, b;
        ld e, h;
    cell:
        dec l;
        test_for_terrain();
        jr c, terrain;
        ld (hl), EMPTY;
    cell_done:
        dec d;
        jr nz, cell;
        ld a, l;
        add a, b;
        ld l, a;
        jr row_done;
    terrain:
        ld a, (TERRAIN_REDRAW_BITS);
        or 1;
        ld (TERRAIN_REDRAW_BITS), a;
        ld a, h;
        for _ in 0..3 { add a, a; }
        ld h, a;
    pair:
        for _ in 0..2 {
            ld (hl), 0;
            inc h;
        }
        ld a, h;
        and 7;
        jr nz, pair;
        ld h, e;
        jr cell_done;
    }
}
