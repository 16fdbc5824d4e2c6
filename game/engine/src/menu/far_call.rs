//! Access to the logic bank, which cannot be paged in at the same time as the menu bank.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, MENU_BANK};
use xeo3_format::records::Rules;

use super::MENU_OVERLAY;
use crate::audio::play_effect;
use crate::base::paging::page_in;
use crate::base::state::get_rule_address;
use crate::base::subsystem;

/// `a` = a byte of the [`Rules`]. Clobbers `bc`, `e` and `hl`.
pub fn read_rule(field: usize) -> Code {
    code! {
        ld hl, { get_rule_address(field) };
        call read_logic_byte;
        ld a, e;
    }
}

/// Plays the effect in a field of `Sounds`. Clobbers `a`, `bc`, `e` and `hl`.
pub fn play_sound(field: usize) -> Code {
    code! {
        read_rule(Rules::sounds + field);
        call play_effect;
    }
}

z80! {
    #![part_of(MENU_OVERLAY)]
    #![group(subsystem::MENUS)]

    /// `e` = the logic bank's byte at `hl`.
    #[takes(hl)] #[gives(e)] #[clobbers(a, bc)] #[leaves_paged(MENU_BANK)]
    pub fn read_logic_byte {
        page_in(LOGIC_BANK);
        ld e, (hl);
        page_in(MENU_BANK);
        ret;
    }

    /// Writes `de` at `hl` in the logic bank.
    #[takes(de, hl)] #[clobbers(a, bc, hl)] #[leaves_paged(MENU_BANK)]
    pub fn write_logic_word {
        page_in(LOGIC_BANK);
        ld (hl), e;
        inc hl;
        ld (hl), d;
        page_in(MENU_BANK);
        ret;
    }
}
