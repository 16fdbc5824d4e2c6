//! The entry point. It does not depend on the registers, the interrupt mode or the ROM.

use xeo3_codegen::prelude::*;
use xeo3_codegen::test_paging;
use xeo3_format::banks::{MENU_BANK, SCREEN_A};
use xeo3_format::screen::{BITMAP_SIZE, COLUMNS, NOTICE_COLOUR, NOTICE_ROWS, SCREEN_A_ADDRESS};

use crate::base::paging::{BASIC_ROM, PAGING_PORT, STACK, STACK_SIZE, ULA_PORT, page_in};
use crate::base::phases::BOOT;
use crate::base::subsystem;
use crate::menu::run_menus;
use crate::runtime::interrupt::VECTORS;
use crate::runtime::late_flip::detect_frame_rate;

z80! {
    #![group(subsystem::MENUS)]

    #[bank(SCREEN_A)] #[phase(BOOT)] #[never_returns]
    pub fn boot {
        di;
        ld sp, STACK + STACK_SIZE;
        xor a;
        out (ULA_PORT), a;
        ld a, BASIC_ROM | SCREEN_A;
        ld bc, PAGING_PORT;
        #[pages(SCREEN_A)] out (c), a;
        test_paging();
        jr nz, wrong_machine;
        ld a, high(VECTORS);
        ld i, a;
        im 2;
        page_in(MENU_BANK);
        call detect_frame_rate;
        jp run_menus;
    wrong_machine:
        ld h, high(SCREEN_A_ADDRESS as usize + BITMAP_SIZE + NOTICE_ROWS.start * COLUMNS);
    reveal:
        ld (hl), NOTICE_COLOUR;
        inc l;
        jr reveal;
    }
}
