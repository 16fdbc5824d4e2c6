//! The sound driver.
//!
//! Three things keep a frame short. The `sequencer` reads at most one channel's next event in a
//! frame, ahead of its start. A `voice` writes a register only when its value changes. State is
//! stored in the operands of the instructions that read it.

mod chip;
mod effect_channel;
pub mod effects;
pub mod preview;
mod requests;
mod sequencer;
mod voice;

use xeo3_codegen::prelude::*;
use xeo3_format::banks::SOUND_BANK;
use xeo3_format::sound::pitch::FIRST_ENTRY;
use xeo3_format::sound::{
    Channel, ENVELOPE_NOTES, NOTES, SILENCE, get_envelope_period, get_tone_period,
};

use effect_channel::EffectChannel;
use sequencer::Sequencer;
use voice::Voice;

use crate::base::subsystem;

/// The maximum duration of [`tick`], without contention.
pub const MAX_TICK_T_STATES: u32 = 2300;

const MUSIC_BIT: u8 = 0;
const EFFECTS_BIT: u8 = 1;
/// A flag of `MAILBOX.enabled`.
pub const MUSIC_ON: u8 = 1 << MUSIC_BIT;
/// A flag of `MAILBOX.enabled`.
pub const EFFECTS_ON: u8 = 1 << EFFECTS_BIT;

z80! {
    #![group(subsystem::SOUND)]

    /// The game's requests to the driver.
    #[bank(2)]
    pub static MAILBOX {
    // The number of a tune to start, or 0.
    pub tune:
        db SILENCE;
    // MUSIC_ON and EFFECTS_ON. With neither, the chip is silent and the tune is paused.
    pub enabled:
        db MUSIC_ON | EFFECTS_ON;
    // The number of an effect to start, or 0.
    pub effect:
        db 0;
    }

    /// Requests effect `a`, unless one of a higher priority is pending. Effect 0 does nothing.
    #[bank(2)] #[takes(a)] #[clobbers(af)] #[max_t(65)]
    pub fn play_effect {
        push hl;
        ld hl, MAILBOX.effect;
        cp (hl);
        jr c, done;
        ld (hl), a;
    done:
        pop hl;
        ret;
    }

    /// The address of each tune's `TuneHeader`, from `SILENCE` up.
    #[bank(SOUND_BANK)] #[no_page_cross]
    pub extern static TUNES;

    /// The number of the highest background effect or 0, then the `Streams` of each effect.
    #[bank(SOUND_BANK)] #[no_page_cross]
    pub extern static EFFECTS;

    #[bank(SOUND_BANK)] #[align(256)]
    static PERIODS {
        ds 2 * FIRST_ENTRY;
        dw ..NOTES.map(get_tone_period);
        db ..ENVELOPE_NOTES.map(get_envelope_period);
    }

    /// Handles the requests in `MAILBOX` and plays one frame. Uses no stack.
    #[bank(SOUND_BANK)] #[clobbers(af, bc, de, hl)] #[max_t(MAX_TICK_T_STATES)]
    pub fn tick {
        let driver = Driver::new();
        let [melody, bass, harmony] = &driver.voices;
        let write_modes = Label::new();
        ld hl, (MAILBOX.tune);      // and `enabled` in h
        ld a, h;
        xor { driver.playing_flags } @ requests::INVALID_FLAGS;
        or l;
        jp nz, not_playing;
        driver.sequencer.advance_frame(&driver);
        chip::load_ports();
        melody.play_note(None);
        bass.play_note(Some(set_bass_mode(bass)));
        driver.effect_channel.play_harmony(harmony);
    { write_modes }:
        chip::write_modes_and_return(bass.mode, driver.effect_channel.mode);
        driver.effect_channel.generate_entries(harmony, write_modes);
    not_playing:
        requests::handle_requests(&driver);
    }
}

/// The labels that the parts of [`tick`] share.
struct Driver {
    voices: [Voice; 3],
    sequencer: Sequencer,
    effect_channel: EffectChannel,
    /// The last value of `MAILBOX.enabled` that was applied, if it has `MUSIC_ON`.
    playing_flags: Label,
}

impl Driver {
    fn new() -> Self {
        Self {
            voices: Channel::ALL.map(Voice::new),
            sequencer: Sequencer::default(),
            effect_channel: EffectChannel::new(),
            playing_flags: Label::new(),
        }
    }
}

/// Stores mode `a`, and counts it in `d` if it is a change.
fn set_bass_mode(bass: &Voice) -> Code {
    code! {
        cp { bass.mode } @ 0;
        jr z, unchanged;
        ld (bass.mode), a;
        inc d;
    unchanged:
    }
}
