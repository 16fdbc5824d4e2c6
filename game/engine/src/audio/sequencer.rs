//! Counts steps, and passes each channel's events to its voice.
//!
//! Each of the three frames before a step reads one channel's next event, if it starts on that
//! step. The step's own frame only copies the events to the voices. It is the longest frame, so it
//! leaves a request for an effect to the next.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::SOUND_BANK;
use xeo3_format::sound::{ATTACK_FRAMES, FRAME_TIME, TuneHeader, event};

use super::effect_channel::NO_ATTACK;
use super::voice::Voice;
use super::{Driver, MAILBOX};

/// The time before a step in which events are read.
const READ_AHEAD_TIME: u8 = 3 * FRAME_TIME;

/// The addresses of the sequencer's state.
#[derive(Default)]
pub struct Sequencer {
    /// The time until the next step.
    timer: Label,
    step_time: Label,
    tracks: [Track; 3],
}

/// The addresses of one channel's position in the tune.
#[derive(Default)]
struct Track {
    /// The steps until its next event.
    remaining_steps: Label,
    /// The address of its table of `Streams`.
    instruments: Label,
    /// The address of its next `OrderEntry`.
    order: Label,
    /// The address of its next event.
    cursor: Label,
    transposition: Label,
    // The event that has been read ahead.
    steps: Label,
    base: Label,
    pitch: Label,
    levels: Label,
}

z80! {
    #![bank(SOUND_BANK)]

    /// A new tune's tracks start here, so that each reads its first `OrderEntry`.
    static EMPTY_PATTERN { db event::END; }
}

// `Sequencer::start_tune` reads the fields in this order.
const _: () = assert!(TuneHeader::step_time == 0 && TuneHeader::instruments < TuneHeader::orders);

impl Sequencer {
    /// Goes to the start of the tune whose `TuneHeader` is at `hl`.
    pub fn start_tune(&self) -> Code {
        let instruments = self.tracks.iter().map(|track| track.instruments);
        code! {
            ld a, (hl);
            ld (self.step_time), a;
            for operand in instruments.chain(self.tracks.iter().map(|track| track.order)) {
                inc hl;
                ld de, operand;
                ldi;
                ld a, (hl);
                ld (de), a;
            }
            ld hl, EMPTY_PATTERN;
            ld a, 1;
            for track in &self.tracks {
                ld (track.cursor), hl;
                ld (track.remaining_steps), a;
            }
            ld a, READ_AHEAD_TIME + FRAME_TIME / 2;     // rounds each step to the nearest frame
            ld (self.timer), a;
        }
    }

    pub fn advance_frame(&self, driver: &Driver) -> Code {
        let [melody, bass, harmony] = &self.tracks;
        let [melody_voice, bass_voice, harmony_voice] = &driver.voices;
        let channel = &driver.effect_channel;
        let [done, requested] = [Label::new(), Label::new()];
        code! {
            ld a, { self.timer } @ 0;
            sub FRAME_TIME;
            jp c, step;
            ld (self.timer), a;
            ld c, a;
            ld a, (MAILBOX.effect);
            or a;
            jp z, requested;
            ld b, a;
            ld a, c;
            channel.postpone_background_effect(requested);
            channel.start_effect();
        { requested }:
            ld a, c;
            cp 2 * FRAME_TIME;
            jump nc, early;
            cp FRAME_TIME;
            jump nc, read_bass;
            harmony.read_event(done);
        read_bass:
            bass.read_event(done);
        early:
            cp READ_AHEAD_TIME;
            jp nc, done;
            melody.read_event(done);
        step:
            add a, { self.step_time } @ 0;
            ld (self.timer), a;
            melody.count_step(melody_voice, Code::default());
            bass.count_step(bass_voice, Code::default());
            ld b, NO_ATTACK;
            harmony.count_step(harmony_voice, self.start_attack(driver));
            ld a, b;
            ld (channel.attack_end), a;
        { done }:
        }
    }

    /// Unless the zero flag marks a rest, takes the harmony's channel back from a
    /// background effect, and returns the timer value at which the note's attack ends in `b`.
    fn start_attack(&self, driver: &Driver) -> Code {
        code! {
            jr z, done;
            driver.effect_channel.end_background_effect();
            ld a, (self.step_time);
            sub ATTACK_FRAMES * FRAME_TIME;
            ld b, a;
        done:
        }
    }
}

impl Track {
    /// Reads the next event if it starts on the next step, and jumps to `done`.
    fn read_event(&self, done: Label) -> Code {
        code! {
            ld a, { self.remaining_steps } @ 0;
            dec a;
            jp nz, done;
            ld de, { self.cursor } @ 0;
            ld a, (de);
            add a, a;                   // carry: an instrument, and a is its offset
            jr c, instrument;
            jr nz, length;
            self.read_order_entry();
            ld a, (de);                 // every pattern starts with an instrument
            add a, a;
        instrument:
            inc de;
            self.read_streams();
        length:
            ld a, (de);
            inc de;
            cp event::REST;
            jr nc, note;
            ld (self.steps), a;
            ld a, (de);
            inc de;
        note:
            ld (self.cursor), de;
            sub event::REST;            // a rest has base 0, and a drum FIRST_BASE
            cp event::FIRST_NOTE - event::REST;
            jr c, fixed;
            add a, { self.transposition } @ 0;
        fixed:
            add a, a;                   // tone periods are words
            ld (self.base), a;
            jp done;
        }
    }

    /// Reads an `OrderEntry`, and returns its pattern in `de`.
    fn read_order_entry(&self) -> Code {
        code! {
            ld hl, { self.order } @ 0;
            ld e, (hl);
            inc l;
            ld d, (hl);
            inc l;
            ld a, (hl);
            inc l;
            sra a;
            ld (self.transposition), a;
            jr nc, advance;
            ld l, (hl);
        advance:
            ld (self.order), hl;
        }
    }

    /// Reads the `Streams` at offset `a` of the channel's table.
    fn read_streams(&self) -> Code {
        code! {
            ld hl, { self.instruments } @ 0;
            add a, l;
            ld l, a;
            ld c, (hl);
            inc l;
            ld b, (hl);
            inc l;
            ld (self.pitch), bc;
            ld a, (hl);
            inc l;
            ld h, (hl);
            ld l, a;
            ld (self.levels), hl;
        }
    }

    /// Counts a step, and starts the event that was read ahead if it is due. Then `on_start` runs,
    /// with the zero flag set if the event is a rest.
    fn count_step(&self, voice: &Voice, on_start: Code) -> Code {
        code! {
            ld hl, self.remaining_steps;
            dec (hl);
            jr nz, done;
            ld (hl), { self.steps } @ 0;
            ld hl, { self.pitch } @ 0;
            ld (voice.pitch), hl;
            ld hl, { self.levels } @ 0;
            ld (voice.levels), hl;
            xor a;
            ld (voice.level), a;
            or { self.base } @ 0;
            ld (voice.base), a;
            { on_start };
        done:
        }
    }
}
