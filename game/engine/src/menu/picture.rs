//! Unpacks a picture whose bitmap is stored by columns.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;
use xeo3_format::screen::{BITMAP_SIZE, COLUMNS, SCREEN_A_ADDRESS, THIRD_SIZE};

use super::MENU_OVERLAY;
use super::keys::poll_input;
use crate::base::decompress::unpack;
use crate::base::subsystem;
use crate::runtime::loader::PART_BUFFER;

z80! {
    /// Unpacks the three streams at `hl` to the first screen's bitmap, and advances `hl` past them.
    #[part_of(MENU_OVERLAY)] #[needs(MENU_BANK)] #[group(subsystem::MENUS)]
    #[takes(hl)] #[gives(hl)] #[clobbers(a, bc, de)]
    pub fn unpack_bitmap {
        assert size(PART_BUFFER) >= THIRD_SIZE, "a third is unpacked to `PART_BUFFER`";
        ld a, high(SCREEN_A_ADDRESS);
    third:
        push af;
        ld de, PART_BUFFER;
        call unpack;
        push hl;
        call poll_input;
        pop hl;
        pop af;
        push hl;
        // `c` is the high byte of the third's top line, and `l` the index of a cell in the third.
        ld c, a;
        ld de, PART_BUFFER;
        ld l, 0;
    cell:
        ld h, c;
        for _ in 0..8 {
            ld a, (de);
            ld (hl), a;
            inc de;
            inc h;
        }
        ld a, l;
        add a, COLUMNS;
        ld l, a;
        jr nc, cell;
        inc l;
        cp COLUMNS - 1;
        jr nz, cell;
        ld a, h;
        pop hl;
        cp high(SCREEN_A_ADDRESS as usize + BITMAP_SIZE);
        jr nz, third;
        ret;
    }
}
