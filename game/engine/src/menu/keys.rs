//! Converts keyboard and joystick input to events, and binds the keys for play.
//!
//! An event is a new press, so a key that is still held from an earlier page causes none.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;

use super::MENU_OVERLAY;
use crate::base::asm::add_a_to_hl;
use crate::base::input::{
    CAPS_SHIFT, CONTROL_COUNT, DEFAULT_KEYS, KEMPSTON_PORT, KEYBOARD, KEYS_PER_HALF_ROW, KeyTest,
    PRESSED, read_controls,
};
use crate::base::paging::ULA_PORT;
use crate::base::subsystem;

/// The key code of an event in which more than one key was pressed.
pub const MULTIPLE_KEYS: u8 = 1;
/// The bits of a half-row's five keys, or of a joystick's five switches.
pub const SWITCH_MASK: u8 = 0x1F;

/// A control scheme has a key for each control. Scheme 0 is user-defined, and these are 1 and 2.
pub const SINCLAIR_SCHEMES: [&str; 2] = ["76890H", "21345H"];
/// The keys that the arrow keys and Delete press together with Caps Shift. Delete maps to pause.
const CURSOR_KEYS: &str = "8567 0";
const SCHEME_COUNT: usize = 1 + SINCLAIR_SCHEMES.len() + 1;

const FIRST_HALF_ROW: usize = 0xFE;
/// The number of reads of the Kempston port that span a frame.
const KEMPSTON_READ_COUNT: usize = 1400;

z80! {
    #![bank(MENU_BANK)]
    #![group(subsystem::MENUS)]

    /// `controls` has the same bits as `CONTROLS`.
    struct Event { key: u8, controls: u8 }
    static EVENT: Event;

    static HELD_KEYS: [u8; KEYBOARD.len() / KEYS_PER_HALF_ROW];
    static KEY_CODES { db ..KEYBOARD.bytes(); }

    /// Menus accept all of these schemes. The first that has a key determines its control.
    pub static SCHEMES {
        db ..CURSOR_KEYS.bytes();
    pub user_defined:
        db ..DEFAULT_KEYS.bytes();
        db ..SINCLAIR_SCHEMES.concat().into_bytes();
        db ..DEFAULT_KEYS.bytes();
    }

    /// Adds the presses since the previous call to `EVENT`. In the loop, `hl` is the half-row's
    /// previous state, `de` the key's code in `KEY_CODES`, and `c` the half-row's new presses.
    #[clobbers(a, bc, de, hl)]
    pub fn poll_input {
        call detect_kempston;
        call read_controls;
        ld a, (PRESSED);
        ld hl, EVENT.controls;
        or (hl);
        ld (hl), a;
        ld hl, HELD_KEYS;
        ld de, KEY_CODES;
        ld bc, FIRST_HALF_ROW << 8 | ULA_PORT as usize;
    half_row:
        in a, (c);
        push bc;
        cpl;
        ld c, a;
        xor (hl);
        ld (hl), c;
        inc hl;
        and c;
        ld c, a;
        ld b, KEYS_PER_HALF_ROW;
    key:
        rrc c;
        call c, record_key;
        inc de;
        djnz key;
        pop bc;
        rlc b;
        jr c, half_row;
        ret;
    }

    /// Records a press of the key whose code is at `de`. A shifted key replaces Caps Shift.
    #[takes(de)] #[clobbers(a)]
    fn record_key {
        ld a, (EVENT.key);
        or a;
        jr z, single_key;
        cp CAPS_SHIFT;
        ld a, MULTIPLE_KEYS;
        jr nz, store;
    single_key:
        ld a, (de);
    store:
        ld (EVENT.key), a;
        ret;
    }

    /// Discards the pending event, and the presses since the last poll.
    #[clobbers(a, bc, de, hl)]
    pub fn discard_input {
        call poll_input;
        jp take_event;
    }

    /// Returns and clears the pending event: its key code or zero in `e`, its control bits in `d`,
    /// and the key's scheme in `c`. Sets zero if there is no event. Clears carry.
    #[gives(c, de, zero, carry)] #[clobbers(a, b, hl)]
    pub fn take_event {
        ld de, (EVENT);
        ld hl, 0;
        ld (EVENT), hl;
        ld c, l;
        ld a, e;
        or a;
        jr z, done;
        ld hl, SCHEMES.user_defined;
        ld a, (HELD_KEYS);
        rrca;
        jr nc, scheme;
        ld hl, SCHEMES;
        dec c;
    scheme:
        ld b, 1;
    control:
        ld a, (hl);
        cp e;
        jr z, found;
        inc hl;
        sla b;
        bit CONTROL_COUNT, b;
        jr z, control;
        inc c;
        ld a, c;
        cp SCHEME_COUNT;
        jr nz, scheme;
        jr done;
    found:
        ld a, d;
        or b;
        ld d, a;
    done:
        ld a, d;
        or e;
        ret;
    }

    /// Patches `read_controls` to read the keys of scheme `a`.
    #[takes(a)] #[clobbers(a, bc, de, hl, ix)]
    #[part_of(MENU_OVERLAY)] #[needs(MENU_BANK)]
    pub fn bind_scheme {
        ld b, a;
        for _ in 1..CONTROL_COUNT { add a, b; }
        ld hl, SCHEMES.user_defined + (CONTROL_COUNT - 1);
        add_a_to_hl();
        ld ix, read_controls.key_tests;
        ld b, CONTROL_COUNT;
    control:
        call find_key;
        ld (ix + KeyTest::half_row), d;
        ld (ix + KeyTest::bit), e;
        ld de, KeyTest::SIZE;
        add ix, de;
        dec hl;
        djnz control;
        // Updates the previous state, so that a key that is already held is not a new press.
        jp read_controls;
    }

    /// Returns the half-row's port byte in `d` and the bit mask in `e` of the key whose code is at
    /// `hl`.
    #[takes(hl)] #[gives(de)] #[clobbers(a)]
    #[part_of(MENU_OVERLAY)] #[needs(MENU_BANK)]
    fn find_key {
        ld a, (hl);
        push hl;
        ld hl, KEY_CODES;
        ld d, FIRST_HALF_ROW;
    half_row:
        ld e, 1;
    key:
        cp (hl);
        jr z, found;
        inc hl;
        sla e;
        bit KEYS_PER_HALF_ROW, e;
        jr z, key;
        rlc d;
        jr half_row;
    found:
        pop hl;
        ret;
    }

    /// Enables the Kempston joystick once its port has read as centred for a whole frame. Without
    /// an interface that never happens, because the floating bus has set bits during the border.
    #[clobbers(a, bc)]
    fn detect_kempston {
        ld a, (read_controls.stick_bits);
        or a;
        ret nz;
        ld bc, KEMPSTON_READ_COUNT;
    again:
        xor a;
        in a, (KEMPSTON_PORT);
        and SWITCH_MASK;
        ret nz;
        dec bc;
        ld a, b;
        or c;
        jr nz, again;
        ld a, SWITCH_MASK;
        ld (read_controls.stick_bits), a;
        ret;
    }
}
