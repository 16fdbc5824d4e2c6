//! Erases the sprites that were drawn on the back screen two frames ago, by making their cells
//! black on black. Only pixels that were drawn into terrain cells have to be cleared.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::screen::{COLUMNS, EMPTY};

use super::draw::ATTRIBUTE_PAGES;
use super::stack::{SPRITE_STACKS, Sprite};
use super::{SHORT_ROW_COUNT, TALL_ROW_COUNT, WIDTH, fill_block};
use crate::base::screen::sprite_class::{END, FULL_SIZE, OFF_SCREEN, SLOW_BIT, TALL_BIT};
use crate::base::screen::{clear_cell_of_attribute, to_attribute};
use crate::base::subsystem;
use crate::render::terrain::IS_TERRAIN_DAMAGED;

/// Erases the sprite whose pixel page is in `e` and whose middle column is in `l`.
fn erase_block(row_count: usize) -> Code {
    code! {
        ld a, (de);
        ld h, a;
        dec l;
        fill_block(row_count, Reg8::B, Reg16::BC);
    }
}

// `b` is both the high byte of the stride and the attribute.
const _: () = assert!(EMPTY == 0);

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::SPRITE_ERASE)]
    #![needs(SCREEN_A, SCREEN_B)]

    /// Empties the back screen's sprite stack, through SP. Calls overwrite only entries that have
    /// been read. Interrupts must be off.
    #[clobbers(a, bc, de, hl)] #[borrows_sp]
    pub fn erase_sprites {
        ld (saved_sp), sp;
        ld sp, (SPRITE_STACKS.back);
        ld bc, COLUMNS;
        ld d, high(ATTRIBUTE_PAGES);
        jr next;
    full_size:
        ld e, a;
        erase_block(TALL_ROW_COUNT);
    next:
        pop hl;
        pop af;
        ld a, h;
        cp FULL_SIZE;
        jp nc, full_size;
        bit SLOW_BIT, a;
        jr nz, slow;
        or FULL_SIZE;
        ld e, a;
        erase_block(SHORT_ROW_COUNT);
        jp next;
    slow:
        cp OFF_SCREEN;
        jr z, next;
        cp END;
        jr z, done;
        ld e, SHORT_ROW_COUNT;
        bit TALL_BIT, a;
        jr z, rows_known;
        inc e;
    rows_known:
        to_attribute(Reg8::H);
    row:
        dec l;
        for column in 0..WIDTH {
            if column > 0 { inc l; }
            // Doubled, a sprite's attribute is negative, and an empty or hidden cell's is zero.
            ld a, (hl);
            add a, a;
            jr z, erased;
            ld (hl), b;
            call p, restore_terrain_cell;
        erased:
        }
        dec l;
        add hl, bc;
        dec e;
        jr nz, row;
        jump next;
    done:
        // The ship's entry is the one before the end mark.
        ld hl, -2 * Sprite::SIZE as i32;
        add hl, sp;
        ld (SPRITE_STACKS.back), hl;
        ld sp, saved_sp @ 0;
        ret;
    }

    /// Restores the attribute at `hl` from `a`, which holds it doubled, and clears the cell's
    /// pixels. Leaves `b` at zero.
    #[takes(a, hl, carry)] #[gives(b, h)] #[clobbers(a)]
    fn restore_terrain_cell {
        rra;
        ld (hl), a;
        ld (IS_TERRAIN_DAMAGED), a;
        clear_cell_of_attribute(Reg8::B);
        ret;
    }
}
