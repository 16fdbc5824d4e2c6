//! The byte format of tunes and effects, and the limits that follow from it.

use std::ops::RangeInclusive;

use xeo3_codegen::prelude::*;

pub const PAGE_SIZE: usize = 256;
/// The maximum length of one event, in steps.
pub const MAX_EVENT_STEPS: usize = 32;

z80! {
    /// An instrument or an effect: the addresses of its [`pitch`] and [`level`] streams.
    pub struct Streams { pitch: u16, levels: u16 }

    /// A pattern in a channel's order. `transposition` is shifted left over [`ORDER_LOOPS`].
    pub struct OrderEntry { pattern: u16, transposition: u8 }

    /// For each channel, the address of its table of `Streams` and of its first `OrderEntry`.
    pub struct TuneHeader { step_time: u8, instruments: [u16; 3], orders: [u16; 3] }
}

// The driver indexes tables with the low address byte alone, so each must fit in a page.
pub const MAX_TUNES: usize = 100;
/// For each channel of a tune.
pub const MAX_INSTRUMENTS: usize = PAGE_SIZE / Streams::SIZE;
pub const MAX_EFFECTS: usize = PAGE_SIZE / Streams::SIZE - 1;
pub const MAX_PLAYS: usize = 80;
pub const MAX_FRAMES: usize = 250;

/// Set in an order entry that is followed by the low byte of the next entry's address.
pub const ORDER_LOOPS: u8 = 1;

/// The tune number that stops the music.
pub const SILENCE: u8 = 1;

/// Effect numbers are multiples of the size of a table entry. Number 0 is no effect.
pub const fn to_effect_number(index: usize) -> u8 {
    ((index + 1) * Streams::SIZE) as u8
}

/// One frame in the sequencer's unit of time.
pub const FRAME_TIME: u8 = 16;
/// A step takes at least four frames: one to read each channel's next event, and one to start them.
pub const TEMPOS: RangeInclusive<i32> = 50..=188;
/// The frames at the start of a harmony note in which no background effect starts. Not more than
/// the shortest step.
pub const ATTACK_FRAMES: u8 = 4;

/// Returns the length of a step, where a frame is [`FRAME_TIME`].
pub fn get_step_time(tempo: u32) -> u8 {
    const FRAMES_PER_MINUTE: u32 = 50 * 60;
    const STEPS_PER_BEAT: u32 = 4;
    ((FRAMES_PER_MINUTE / STEPS_PER_BEAT * u32::from(FRAME_TIME) + tempo / 2) / tempo) as u8
}

/// An event is an instrument if that changes, a length in steps if that changes, and a note.
pub mod event {
    /// Ends a pattern.
    pub const END: u8 = 0;
    /// Added to half the instrument's offset in the channel's table.
    pub const INSTRUMENT: u8 = 0x80;
    /// The note byte of a rest. Lengths are below it.
    pub const REST: u8 = super::MAX_EVENT_STEPS as u8 + 1;
    /// The note byte of a drum, which is not transposed.
    pub const DRUM: u8 = REST + 1;
    /// The note byte of c1.
    pub const FIRST_NOTE: u8 = DRUM + 1;
}

/// A level byte is `hhhevvvv`: the number of further frames to hold it, then the value of the
/// chip's volume register.
///
/// On channels with noise, a byte with `MODE_BIT` set is a mode instead, and the byte after a mode
/// is always a level. `ENVELOPE` is the same bit, so there a mode precedes every level that has it.
pub mod level {
    /// The volume of a channel that follows the hardware envelope.
    pub const ENVELOPE: u8 = 0x10;
    pub const VOLUME_MASK: u8 = 0x1F;
    pub const ONE_FRAME: u8 = 0x20;
    /// The hold field of the last level.
    pub const SUSTAIN: u8 = 0xE0;
    pub const MAX_HOLD_FRAMES: usize = (SUSTAIN / ONE_FRAME) as usize;

    pub const MODE_BIT: u8 = 4;
    // These two are three bits apart, as they are in the chip's mixer register.
    pub const TONE_OFF_BIT: u8 = 3;
    pub const NOISE_ON_BIT: u8 = 6;
    /// A mode has the noise period in its other bits, rotated right by this count.
    pub const NOISE_ROTATION: u32 = 2;
}

/// A pitch step, one for each frame, is a signed 7-bit number under the `LOOPS` bit. A positive
/// one is added to the voice's base to give an index in the table of tone periods. A negative
/// one, less `ZERO_BEND`, is added to the tone period.
pub mod pitch {
    /// Leaves the period unchanged.
    pub const HOLD: u8 = 0;
    /// Set in a step that is followed by the low byte of the next step's address.
    pub const LOOPS: u8 = 0x80;
    /// Ends a stream that does not loop.
    pub const END: u8 = LOOPS | HOLD;
    /// Followed by a value for the shape register, and by the offset from the voice's base to the
    /// envelope period in the page of periods.
    pub const START_ENVELOPE: u8 = LOOPS | 0x40;

    /// The step that plays the base's own note. Step 0 is `HOLD`.
    pub const FIRST_STEP: i32 = 1;
    /// The base of c1 and of a drum. Base 0 marks a rest.
    pub const FIRST_BASE: i32 = 1;
    /// The index of c1 in the table of tone periods.
    pub const FIRST_ENTRY: i32 = FIRST_STEP + FIRST_BASE;
    /// The offset of the envelope periods, which follow the tone periods in their page.
    pub const ENVELOPE_PERIODS_OFFSET: i32 = 2 * (FIRST_ENTRY + *super::NOTES.end() + 1);
    /// The maximum number of semitones between an instrument's lowest step and its highest.
    pub const MAX_SPAN: i32 = 62;
    pub const ZERO_BEND: i32 = -32;
    pub const MAX_BEND: i32 = 31;
    /// The lowest note of a drum, c1.
    pub const DRUM_BASE: i32 = 0;
    /// The lowest note of an effect, c2.
    pub const EFFECT_BASE: i32 = 12;
}

/// The sound chip's clock, in Hz.
pub const AY_CLOCK: u32 = 1_773_450;
/// Notes are counted in semitones from c1. These are c1 to b7.
pub const NOTES: RangeInclusive<i32> = 0..=83;
/// The notes at which one envelope ramp is within a third of a semitone: c1 to c5.
pub const ENVELOPE_NOTES: RangeInclusive<i32> = 0..=48;

fn count_clock_cycles(note: i32) -> f64 {
    const A4: i32 = 45;
    f64::from(AY_CLOCK) / (440.0 * (f64::from(note - A4) / 12.0).exp2())
}

/// Returns the value of the tone period registers for `note`.
pub fn get_tone_period(note: i32) -> u16 {
    (count_clock_cycles(note) / 16.0).round() as u16
}

/// Returns the envelope period at which one ramp lasts one cycle of `note`.
pub fn get_envelope_period(note: i32) -> u8 {
    (count_clock_cycles(note) / 256.0).round() as u8
}

/// A repeating hardware envelope, by its value in the chip's shape register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnvelopeShape {
    Saw = 8,
    Triangle = 10,
}

impl EnvelopeShape {
    /// The semitones from the pitch of the waveform up to that of one ramp. A triangle has two.
    pub fn ramp_semitones(self) -> i32 {
        match self {
            Self::Saw => 0,
            Self::Triangle => 12,
        }
    }
}

/// The chip's channels A, B and C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// Has no modes, and so no noise, which saves the driver time.
    Melody,
    Bass,
    /// Shared with the effects.
    Harmony,
}

impl Channel {
    pub const ALL: [Self; 3] = [Self::Melody, Self::Bass, Self::Harmony];

    pub fn name(self) -> &'static str {
        ["melody", "bass", "harmony"][self as usize]
    }

    pub fn has_noise(self) -> bool {
        self != Self::Melody
    }

    pub fn has_envelope(self) -> bool {
        self != Self::Harmony
    }
}
