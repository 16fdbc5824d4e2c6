//! Paging, and the choice of the displayed screen.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{MENU_BANK, RENDER_BANK, SCREEN_A, SCREEN_B};

use super::subsystem;
use super::timing::TIME;

pub const PAGING_PORT: u16 = 0x7FFD;
pub const ULA_PORT: u8 = 0xFE;
pub const BASIC_ROM: u8 = 0x10;
pub const SHOW_SCREEN_B: u8 = 0x08;

pub const STACK_SIZE: usize = 48;

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::FRAME_LOOP)]

    pub static STACK: [u8; STACK_SIZE];

    /// The bank at 0xC000. The paging port cannot be read.
    pub static PAGED_BANK: u8;

    /// The bank of the screen that is not shown, or will not be once a requested flip has happened.
    pub static BACK_BANK { db SCREEN_B; }

    /// Pages bank `a`, keeps the same screen on show, and enables interrupts.
    ///
    /// The interrupt flips by changing `other_bits`, so it must not occur between the `or` and the
    /// `out`. It is held off for 27 T-states, less than its pulse, so none is lost.
    #[takes(a)] #[clobbers(a, bc)] #[leaves_paged(unknown)]
    pub fn page {
        // The copy is written first, so that an interrupt from here on restores the new bank.
        ld (PAGED_BANK), a;
        ld bc, PAGING_PORT;
        di;
        or pub other_bits @ BASIC_ROM;
        ei;
        #[pages(unknown)] out (c), a;
        ret;
    }

    /// Has the next interrupt show the back screen.
    #[clobbers(a)]
    pub fn request_flip {
        set_flip_request();
        jump swap_back_bank;
    }

    /// Completes [`set_flip_request`], once the back screen is fully drawn.
    #[clobbers(a)]
    pub fn swap_back_bank {
        ld a, (BACK_BANK);
        xor SCREEN_A ^ SCREEN_B;
        ld (BACK_BANK), a;
        ret;
    }

    /// Shows the first screen, which is the one that the menus draw on.
    #[bank(MENU_BANK)] #[clobbers(a)]
    pub fn show_screen_a {
        ld a, (BACK_BANK);
        cp SCREEN_A;
        ret nz;
        call request_flip;
        halt;
        ret;
    }
}

/// The first half of [`request_flip`]. Destroys `a`.
pub fn set_flip_request() -> Code {
    code! {
        ld a, SHOW_SCREEN_B;
        ld (TIME.flip_request), a;
    }
}

/// Pages a bank that is known when the game is built. Clobbers `a` and `bc`.
pub fn page_in(bank: u8) -> Code {
    code! {
        ld a, bank;
        #[pages(bank)] call page;
    }
}

/// Pages the back screen, so that drawing code has one address for both screens.
pub fn page_back_screen() -> Code {
    code! {
        ld a, (BACK_BANK);
        #[pages(SCREEN_A, SCREEN_B)] call page;
    }
}
