//! A program that runs only the sound driver, for listening to one tune or effect.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::SOUND_BANK;

use super::{MAILBOX, tick};
use crate::base::paging::PAGING_PORT;
use crate::base::subsystem;

/// The ticks from a tune's request to its first note. They also initialise the driver.
const LEAD_IN_TICKS: usize = 4;
const VECTORS_ADDRESS: u16 = 0xB000;
const HANDLER_PAGE: u8 = 0xB1;
const STACK_SIZE: usize = 16;

z80! {
    #![bank(2)]
    #![group(subsystem::SOUND)]

    /// Two bytes: the values for `MAILBOX.tune` and `MAILBOX.effect`.
    pub extern static PREVIEW_REQUEST;

    static STACK: [u8; STACK_SIZE];

    #[at(VECTORS_ADDRESS)]
    static VECTORS { ds 257, HANDLER_PAGE; }

    /// Only ends the `halt`. Interrupts stay disabled until the loop enables them again.
    #[at(HANDLER_PAGE as u16 * 0x101)] #[interrupt]
    pub fn end_halt {
        ret;
    }

    #[never_returns]
    pub fn play_preview {
        di;
        ld sp, STACK + STACK_SIZE;
        ld a, SOUND_BANK;
        ld bc, PAGING_PORT;
        #[pages(SOUND_BANK)] out (c), a;
        ld a, high(VECTORS);
        ld i, a;
        im 2;
        ld a, (PREVIEW_REQUEST);
        ld (MAILBOX.tune), a;
        for _ in 0..LEAD_IN_TICKS { call tick; }
        ld a, (PREVIEW_REQUEST + 1);
        ld (MAILBOX.effect), a;
    frame:
        ei;
        halt;
        call tick;
        jr frame;
    }
}
