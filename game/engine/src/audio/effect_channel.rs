//! Shares channel C between the harmony and the effects.
//!
//! An effect has its own voice. While it plays, the harmony's voice is suspended, and resumes
//! afterwards. A background effect does not start during the attack of a harmony note, and the
//! next harmony note ends it.

use xeo3_codegen::prelude::*;
use xeo3_format::sound::{Channel, Streams};

use super::voice::Voice;
use super::{EFFECTS, MAILBOX, chip};

/// A value of `attack_end` that the sequencer's timer never reaches.
pub const NO_ATTACK: u8 = 0xFF;

/// The addresses of the channel's state.
pub struct EffectChannel {
    voice: Voice,
    /// The number of the effect that is playing, or 0.
    pub current_effect: Label,
    /// While the sequencer's timer is at least this, a harmony note is in its attack.
    pub attack_end: Label,
    /// The mode byte of whichever voice has the channel.
    pub mode: Label,
    /// `VOLUME_MASK` while the music is enabled, else 0.
    pub music_mask: Label,
    /// The entry that plays a frame of the current effect.
    pub play_effect: Label,
    /// The entry that gives the channel back to the harmony.
    pub resume_harmony: Label,
}

z80! {
    #![bank(xeo3_format::banks::SOUND_BANK)]

    /// 0xFF while effects are enabled, else 0.
    pub static EFFECT_MASK: u8;
}

impl EffectChannel {
    pub fn new() -> Self {
        let [current_effect, attack_end, mode, music_mask, play_effect, resume_harmony] =
            std::array::from_fn(|_| Label::new());
        let voice = Voice::new(Channel::Harmony);
        Self { voice, current_effect, attack_end, mode, music_mask, play_effect, resume_harmony }
    }

    /// Plays a frame of `harmony` and falls through, or jumps to `play_effect`.
    pub fn play_harmony(&self, harmony: &Voice) -> Code {
        code! {
            ld a, { self.current_effect } @ 0;
            or a;
            jp nz, self.play_effect;
            harmony.play_note(Some(code! { ld (harmony.mode), a; self.set_mode(); }));
        }
    }

    /// The code at `play_effect` and `resume_harmony`. Both end by jumping to `done`.
    pub fn generate_entries(&self, harmony: &Voice, done: Label) -> Code {
        code! {
        { self.play_effect }:
            self.voice.play_effect(self.set_mode(), done, self.resume_harmony);
        { self.resume_harmony }:
            xor a;
            ld (self.current_effect), a;
            ld a, (harmony.level);
            and { self.music_mask } @ 0;
            chip::write_volume(Channel::Harmony);
            ld hl, (harmony.period);
            chip::write_period(Channel::Harmony);
            ld a, { harmony.mode } @ 0;
            self.set_mode();
            jp done;
        }
    }

    /// Stores mode `a`, and counts it in `d` if it is a change. Clobbers `a` and `b`.
    fn set_mode(&self) -> Code {
        code! {
            ld b, a;
            ld a, (self.mode);
            cp b;
            jr z, unchanged;
            ld a, b;
            ld (self.mode), a;
            inc d;
        unchanged:
        }
    }

    /// Jumps to `postponed` if effect `b` must wait for a harmony note, at timer value `a`.
    pub fn postpone_background_effect(&self, postponed: Label) -> Code {
        code! {
            cp { self.attack_end } @ NO_ATTACK;
            jr c, done;
            ld a, (EFFECTS);
            cp b;
            jp nc, postponed;
        done:
        }
    }

    /// Ends the current effect if it is a background effect. Clobbers `a` and `hl`.
    pub fn end_background_effect(&self) -> Code {
        code! {
            ld hl, self.current_effect;
            ld a, (EFFECTS);
            cp (hl);
            jr c, done;
            ld (hl), 0;
        done:
        }
    }

    /// Clears the request for effect `b`, and starts it unless it is 0, effects are disabled or a
    /// higher one is playing. Clobbers `a`, `de` and `hl`.
    pub fn start_effect(&self) -> Code {
        code! {
            xor a;
            ld (MAILBOX.effect), a;
            ld a, (EFFECT_MASK);
            and b;
            jr z, done;
            ld hl, self.current_effect;
            cp (hl);
            jr c, done;
            ld (hl), a;
            add a, low(EFFECTS + 1 - Streams::SIZE);
            ld l, a;
            ld h, high(EFFECTS);
            ld e, (hl);
            inc l;
            ld d, (hl);
            inc l;
            ld (self.voice.pitch), de;
            ld a, (hl);
            inc l;
            ld h, (hl);
            ld l, a;
            ld (self.voice.levels), hl;
            xor a;
            ld (self.voice.level), a;
        done:
        }
    }
}
