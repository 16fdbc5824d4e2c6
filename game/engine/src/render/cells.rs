//! Draws single cells for bullets, shots and stars, and lists them for erasing.
//!
//! Each screen has one list, filled from both ends. The attribute address of each empty cell that
//! is claimed is pushed on its top, so SP points there while these objects are drawn. The pixel
//! address of each terrain cell that is drawn into is appended to its bottom.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::limits::{MAX_BULLETS, MAX_SHOTS};
use xeo3_format::screen::{BRIGHT, EMPTY};

use super::progress::count_work;
use super::terrain::IS_TERRAIN_DAMAGED;
use crate::base::phases::LIFE_SETUP_OVERLAY;
use crate::base::screen::{ATTRIBUTE_PAGE, clear_cell, to_first_line};
use crate::base::subsystem;

pub const STAR_COUNT: usize = 8;
const MAX_CELLS: usize = 4 * MAX_BULLETS + 2 * MAX_SHOTS + STAR_COUNT;
/// Bytes for calls and an interrupt on top of a full list.
const HEADROOM: usize = 10;
const CAPACITY: usize = 2 * MAX_CELLS + HEADROOM;
/// Claimed cells are erased in groups of this many, with one test for the end after each group.
const GROUP_SIZE: usize = 4;

fn generate_list() -> Code {
    code! {
        ds CellListHeader::SIZE + CAPACITY;
        // The last group may run past the cells, and then writes here.
        for _ in 0..GROUP_SIZE { dw SCRATCH; }
    }
}

/// Starts the back screen's list, and points SP at its top. Destroys `de` and `hl`.
pub fn open_cell_list() -> Code {
    code! {
        ld hl, (CELL_LISTS.back);
        ld de, CellListHeader::SIZE;
        add hl, de;
        ld (TERRAIN_CELLS_END), hl;
        ld de, CAPACITY;
        add hl, de;
        ld sp, hl;
    }
}

/// Records both ends of the back screen's list. Destroys `hl`.
pub fn close_cell_list() -> Code {
    code! {
        ld hl, (CELL_LISTS.back);
        ld (terrain_end), hl;
        for _ in 0..CellListHeader::claimed_start { inc hl; }
        ld (claimed_start), hl;
        ld hl, (TERRAIN_CELLS_END);
        ld (terrain_end @ SCRATCH), hl;
        ld (claimed_start @ SCRATCH), sp;
    }
}

/// Gives the empty cell whose attribute is at `hl` attribute `c`, and the eight lines at `de`,
/// which advances within its page. Destroys `a` and `b`.
pub fn claim_cell() -> Code {
    code! {
        ld (hl), c;
        push hl;
        ld b, h;
        to_first_line(Reg8::H);
        for line in 0..8 {
            if line > 0 { inc h; }
            ld a, (de);
            ld (hl), a;
            inc e;
        }
        ld h, b;
        count_work(1);
    }
}

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::PROJECTILES)]

    /// `end_mark` is zero, which is no pixel address's high byte, and so ends the terrain cells.
    pub struct CellListHeader { terrain_end: u16, claimed_start: u16, end_mark: u8 }

    #[bank(fixed)] pub static CELL_LIST_A { generate_list(); }
    #[bank(fixed)] pub static CELL_LIST_B { generate_list(); }

    pub static CELL_LISTS {
    pub back:
        dw CELL_LIST_A;
    pub shown:
        dw CELL_LIST_B;
    }

    pub static TERRAIN_CELLS_END: u16;
    static SCRATCH: u16;

    /// ORs the eight lines at `de`, which advances, into the occupied cell whose attribute `a` is
    /// at `hl`. If a byte that it drew on already had pixels, clears zero and gives that byte's
    /// high address in `b`. Clears carry.
    #[takes(a, de, hl, iy)] #[gives(b, e, iy, zero, carry)] #[clobbers(a)] #[needs(SCREEN_A, SCREEN_B)]
    pub fn merge_cell {
        push hl;
        ld b, a;
        to_first_line(Reg8::H);
        ld a, b;
        cp BRIGHT;
        jr nc, merge;
        ld a, l;
        ld b, h;
        ld hl, (TERRAIN_CELLS_END);
        ld (hl), a;
        inc hl;
        ld (hl), b;
        inc hl;
        ld (TERRAIN_CELLS_END), hl;
        ld l, a;
        ld h, b;
    merge:
        ld b, 0;
    pair:
        for _ in 0..2 {
            ld a, (de);
            or a;
            jr z, blank;
            ld a, (hl);
            or a;
            jr z, store;
            ld b, h;
        store:
            ld a, (de);
            or (hl);
            ld (hl), a;
        blank:
            inc e;
            inc h;
        }
        ld a, h;
        and 7;
        jp nz, pair;
        count_work(3);
        pop hl;
        or b;
        ret;
    }

    /// Empties both screens' lists.
    #[part_of(LIFE_SETUP_OVERLAY)] #[clobbers(hl)]
    pub fn reset_cell_lists {
        for list in [CELL_LIST_A, CELL_LIST_B] {
            ld hl, list + CellListHeader::SIZE;
            ld (list + CellListHeader::terrain_end), hl;
            ld hl, list + CellListHeader::SIZE + CAPACITY;
            ld (list + CellListHeader::claimed_start), hl;
        }
        ret;
    }

    /// Erases the cells on the back screen's list. Interrupts must be off.
    #[clobbers(a, bc, de, hl)] #[borrows_sp] #[needs(SCREEN_A, SCREEN_B)]
    pub fn erase_cells {
        ld (saved_sp), sp;
        ld sp, (CELL_LISTS.back);
        pop de;
        pop hl;
        ld sp, hl;
        ld a, ATTRIBUTE_PAGE - 1;
        ld c, EMPTY;
    group:
        for _ in 0..GROUP_SIZE {
            pop hl;
            ld (hl), c;
        }
        cp h;
        jp c, group;
        ld sp, saved_sp @ 0;
    terrain:
        dec de;
        ld a, (de);
        or a;
        ret z;
        ld (IS_TERRAIN_DAMAGED), a;
        ld h, a;
        dec de;
        ld a, (de);
        ld l, a;
        clear_cell(Reg16::HL);
        jr terrain;
    }
}
