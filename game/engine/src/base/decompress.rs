//! Decompresses the pictures and overlays of the menu bank.

use xeo3_codegen::generate_decompressor;
use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;

use super::subsystem;

z80! {
    /// Decompresses the ZX0 stream at `hl` to `de`, and advances both past their ends.
    #[bank(MENU_BANK)] #[group(subsystem::MENUS)]
    #[takes(de, hl)] #[gives(de, hl)] #[clobbers(a, bc)]
    pub fn unpack {
        generate_decompressor();
    }
}

/// Loads a packed overlay, which begins `phase`. Clobbers `a`, `bc`, `de` and `hl`.
pub fn load_overlay(overlay: Label, phase: Phase) -> Code {
    code! {
        ld hl, stored(overlay);
        ld de, overlay;
        #[enters(phase)] call unpack;
    }
}
