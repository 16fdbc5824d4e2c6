//! The AY's ports and registers.
//!
//! After [`load_ports`], `c` is the low byte of both ports, `e` is the high byte of the data port,
//! and `d` counts the mode changes of this frame.

use xeo3_codegen::prelude::*;
use xeo3_format::sound::Channel;
use xeo3_format::sound::level::{NOISE_ON_BIT, NOISE_ROTATION, TONE_OFF_BIT};

const SELECT_PORT: u16 = 0xFFFD;
const DATA_PORT: u16 = 0xBFFD;

const FIRST_PERIOD: u8 = 0;
const NOISE_PERIOD: u8 = 6;
const MIXER: u8 = 7;
const FIRST_VOLUME: u8 = 8;
pub const ENVELOPE_PERIOD_LOW: u8 = 11;
pub const ENVELOPE_PERIOD_HIGH: u8 = 12;
/// Writing this register restarts the envelope.
pub const ENVELOPE_SHAPE: u8 = 13;

/// A set bit of the mixer disables its source.
const ALL_NOISE_OFF: u8 = 0b111_000;

pub fn load_ports() -> Code {
    code! {
        ld c, low(DATA_PORT);
        ld de, high(DATA_PORT);
    }
}

/// Writes `a` to `register`. Clobbers `b` and `l`.
pub fn write_register(register: u8) -> Code {
    code! {
        ld b, high(SELECT_PORT);
        ld l, register;
        out (c), l;
        ld b, e;
        out (c), a;
    }
}

/// Writes `a` to the volume register of `channel`. Clobbers `b` and `l`.
pub fn write_volume(channel: Channel) -> Code {
    write_register(FIRST_VOLUME + channel as u8)
}

/// Writes `hl` to the tone period of `channel`. Clobbers `a` and `b`, and reloads `c`.
pub fn write_period(channel: Channel) -> Code {
    code! {
        ld bc, SELECT_PORT;
        ld a, FIRST_PERIOD + 2 * channel as u8;
        out (c), a;
        ld b, e;
        out (c), l;
        ld b, high(SELECT_PORT);
        inc a;
        out (c), a;
        ld b, e;
        out (c), h;
    }
}

/// Writes the mixer and the noise period if `d` counted a mode change, and returns. `bass_mode`
/// and `harmony_mode` are the addresses of the current modes of channels B and C.
pub fn write_modes_and_return(bass_mode: Label, harmony_mode: Label) -> Code {
    const SWITCHES: u8 = 1 << TONE_OFF_BIT | 1 << NOISE_ON_BIT;
    code! {
        dec d;
        ret m;
        ld a, (bass_mode);
        ld d, a;
        and SWITCHES;
        rrca;
        ld l, a;
        ld a, { harmony_mode } @ 0;
        ld h, a;
        and SWITCHES;
        or l;
        rrca;
        xor ALL_NOISE_OFF;
        write_register(MIXER);
        // There is one noise generator, and channel C has priority.
        ld a, h;
        bit NOISE_ON_BIT, a;
        jr nz, noise;
        ld a, d;
        bit NOISE_ON_BIT, a;
        ret z;
    noise:
        for _ in 0..NOISE_ROTATION { rlca; }
        write_register(NOISE_PERIOD);
        ret;
    }
}
