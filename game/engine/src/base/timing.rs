//! The state that the main program shares with the interrupt handler.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::RENDER_BANK;

pub const VECTORS_ADDRESS: u16 = 0xBE00;

/// A `TIME.flip_request` that waits for the next interrupt, and keeps the same screen on show.
pub const SYNC_ONLY: u8 = 1;

z80! {
    /// `ticks` counts interrupts. Each one clears `flip_request`, and swaps the screens if that
    /// had the paging port's screen bit.
    pub struct Time { ticks: u8, flip_request: u8 }

    #[bank(RENDER_BANK)] pub static TIME: Time;
}

/// Sets zero if the requested flip has happened, which ends idle time. Destroys `a`.
pub fn test_flip_done() -> Code {
    code! {
        ld a, (TIME.flip_request);
        or a;
    }
}

/// Returns if idle time is over. Destroys `a`.
pub fn return_unless_idle() -> Code {
    code! {
        test_flip_done();
        ret z;
    }
}
