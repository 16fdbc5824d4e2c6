//! Reads and writes the [store](xeo3_format::storage) of packed levels.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{MENU_BANK, SCREEN_B};
use xeo3_format::storage::{Fragment, MAX_TAIL_SIZE};
use xeo3_format::terrain::MOVING_RINGS_ADDRESS;

use super::LOADER_OVERLAY;
use crate::base::asm::read_word;
use crate::base::paging::{page, page_in};
use crate::base::phases::MENU;
use crate::base::subsystem;

z80! {
    /// The build fills it in after linking.
    #[bank(MENU_BANK)] pub static FIRST_FRAGMENT: Fragment;

    /// It ends with the last fragment, which is whole while no level is loaded.
    #[bank(SCREEN_B)] #[at(MOVING_RINGS_ADDRESS)] #[phase(MENU)] pub static TAIL_BUFFER: [u8; MAX_TAIL_SIZE];
}

z80! {
    #![part_of(LOADER_OVERLAY)]
    #![group(subsystem::MENUS)]

    /// Copies `bc` bytes from `hl` in the store to `de`, which must be always mapped. Advances `de`.
    #[takes(bc, de, hl)] #[gives(de)] #[clobbers(a, bc, hl)] #[leaves_paged(unknown)]
    pub fn read_store {
        xor a;
        jump transfer;
    }

    /// Like [`read_store`] if `a` is zero. Otherwise it copies in the opposite direction.
    ///
    /// `de` points to each `Fragment` in turn, and `hl` is the offset from its start.
    #[takes(a, bc, de, hl)] #[gives(de)] #[clobbers(a, bc, hl)] #[leaves_paged(unknown)]
    pub fn transfer {
        ld (is_write), a;
        ld (remaining_count), bc;
        page_in(MENU_BANK);
        push de;
        ld de, FIRST_FRAGMENT;
    fragment:
        push hl;
        ex de, hl;
        ld a, (hl);
        inc hl;
        read_word(Reg16::DE);
        read_word(Reg16::BC);
        push bc;
        #[pages(unknown)] call page;
        pop bc;
        ex de, hl;
        add hl, bc;
        ex de, hl;
        pop hl;
        or a;
        sbc hl, bc;
        jr nc, fragment;

        // `de` is the fragment's end, and `hl` the negated count of its bytes from the offset on.
        ld b, h;
        ld c, l;
        add hl, de;
        push hl;
        ld hl, remaining_count @ 0;
        push hl;
        add hl, bc;
        jr c, counted;
        sbc hl, hl;
    counted:
        ld (remaining_count), hl;
        ex de, hl;
        pop hl;
        or a;
        sbc hl, de;
        ld b, h;
        ld c, l;
        pop hl;
        pop de;
        ld a, is_write @ 0;
        or a;
        jr z, read;
        ex de, hl;
        ldir;
        ex de, hl;
        jr copied;
    read:
        ldir;
    copied:
        ld bc, (remaining_count);
        ld a, b;
        or c;
        ret z;
        push de;
        ex de, hl;
        sbc hl, hl;
        jr fragment;
    }
}
