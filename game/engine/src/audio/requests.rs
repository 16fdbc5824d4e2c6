//! The frames in which the music does not advance: a tune starts, `MAILBOX.enabled` has changed,
//! or the music is disabled.

use xeo3_codegen::prelude::*;
use xeo3_format::sound::SILENCE;
use xeo3_format::sound::level::VOLUME_MASK;

use super::effect_channel::{EFFECT_MASK, NO_ATTACK};
use super::voice::FINISHED;
use super::{Driver, EFFECTS_BIT, MAILBOX, MUSIC_BIT, TUNES, chip};

/// A value that `MAILBOX.enabled` never has.
pub const INVALID_FLAGS: u8 = 0xFF;

/// Takes `MAILBOX.tune` in `l` and `MAILBOX.enabled` in `h`, and completes the frame.
pub fn handle_requests(driver: &Driver) -> Code {
    let channel = &driver.effect_channel;
    code! {
        ld a, l;
        or a;
        jr nz, new_tune;
        ld a, h;
        cp applied_flags @ INVALID_FLAGS;
        jump z, effects;
        jump new_flags;
    new_tune:
        start_tune(driver);
    new_flags:
        ld a, (MAILBOX.enabled);
        ld (applied_flags), a;
        apply_flags(driver);
    effects:
        ld a, (MAILBOX.effect);
        ld b, a;
        channel.start_effect();
        chip::load_ports();
        ld a, (EFFECT_MASK);
        ld hl, channel.current_effect;
        and (hl);
        jp nz, channel.play_effect;
        jp channel.resume_harmony;
    }
}

/// Starts tune `a`, and ends the previous tune's notes.
fn start_tune(driver: &Driver) -> Code {
    code! {
        add a, a;
        add a, low(TUNES - 2 * SILENCE);
        ld l, a;
        ld h, high(TUNES);
        ld a, (hl);
        inc l;
        ld h, (hl);
        ld l, a;
        driver.sequencer.start_tune();
        xor a;
        ld (MAILBOX.tune), a;
        ld a, NO_ATTACK;
        ld (driver.effect_channel.attack_end), a;
        ld a, FINISHED;
        for voice in &driver.voices { ld (voice.level), a; }
    }
}

/// Applies the flags in `a`, and mutes or restores the melody and the bass.
fn apply_flags(driver: &Driver) -> Code {
    const _: () = assert!(MUSIC_BIT == 0 && EFFECTS_BIT == 1);
    code! {
        ld h, VOLUME_MASK;
        ld l, a;
        srl l;
        jr c, masked;
        ld a, INVALID_FLAGS;
        ld h, 0;
    masked:
        ld (driver.playing_flags), a;
        srl l;
        sbc a, a;
        ld (EFFECT_MASK), a;
        ld a, h;
        ld (driver.effect_channel.music_mask), a;
        chip::load_ports();
        for voice in &driver.voices[..2] {
            ld a, (voice.level);
            and h;
            chip::write_volume(voice.channel);
        }
        // Every envelope period fits in the low register.
        xor a;
        chip::write_register(chip::ENVELOPE_PERIOD_HIGH);
    }
}
