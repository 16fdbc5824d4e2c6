//! Reads the keyboard and the joystick into one byte.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::RENDER_BANK;

use super::paging::ULA_PORT;
use super::subsystem;

// The bits of `CONTROLS`. The first five are in the Kempston stick's order.
pub const RIGHT: u8 = 0;
pub const LEFT: u8 = 1;
pub const DOWN: u8 = 2;
pub const UP: u8 = 3;
pub const FIRE: u8 = 4;
pub const PAUSE: u8 = 5;
pub const CONTROL_COUNT: usize = 6;

pub const KEMPSTON_PORT: u8 = 0x1F;

pub const CAPS_SHIFT: u8 = b'^';
pub const SYMBOL_SHIFT: u8 = b'$';
pub const ENTER: u8 = b'\n';
pub const KEYS_PER_HALF_ROW: usize = 5;
/// The keyboard's half-rows, in the order of their address lines.
pub const KEYBOARD: &str =
    concat!("^ZXCV", "ASDFG", "QWERT", "12345", "09876", "POIUY", "\nLKJH", " $MNB");
/// The key of each control, in the order of their bits.
pub const DEFAULT_KEYS: &str = "POAQ H";

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::RULES)]

    /// The layout of the instructions in [`read_controls`] that test one key. Redefining a key
    /// rewrites their operands.
    pub struct KeyTest { load: u8, half_row: u8, read: [u8; 3], bit: u8, shift_in: [u8; 4] }

    /// The controls that are held.
    pub static CONTROLS: u8;
    /// The controls that are held and were not at the previous reading.
    pub static PRESSED: u8;

    /// Updates `CONTROLS` and `PRESSED`. `stick_bits` is zero until the menu has detected a
    /// Kempston interface.
    #[clobbers(a, c, hl)] #[max_t(330)]
    pub fn read_controls {
        ld c, 0;
    pub key_tests:
        for key in DEFAULT_KEYS.chars().rev().filter_map(|key| KEYBOARD.find(key)) {
            ld a, half_row @ { !(1_u8 << (key / KEYS_PER_HALF_ROW)) };
            in a, (ULA_PORT);
            and key_bit @ { 1_u8 << (key % KEYS_PER_HALF_ROW) };
            cp 1;
            rl c;
        }
    stick:
        assert stick - key_tests == CONTROL_COUNT * KeyTest::SIZE, "`KeyTest` describes this code";
        in a, (KEMPSTON_PORT);
        and pub stick_bits @ 0;
        or c;
        ld c, a;
        ld hl, CONTROLS;
        ld a, (hl);
        ld (hl), c;
        cpl;
        and c;
        ld (PRESSED), a;
        ret;
    }
}
