//! Plays one frame of an instrument or an effect. Registers are as `chip::load_ports` sets them.

use xeo3_codegen::prelude::*;
use xeo3_format::sound::Channel;
use xeo3_format::sound::level::{MODE_BIT, ONE_FRAME, SUSTAIN};
use xeo3_format::sound::pitch::{EFFECT_BASE, FIRST_BASE, START_ENVELOPE, ZERO_BEND};

use super::{PERIODS, chip};

/// The `level` of a voice that has ended in silence.
pub const FINISHED: u8 = SUSTAIN;

/// The addresses of a voice's state.
pub struct Voice {
    pub channel: Channel,
    /// The current level byte, whose hold field counts down. Storing 0 makes the next byte due.
    pub level: Label,
    /// The address of the next level byte.
    pub levels: Label,
    /// The address of the next pitch step.
    pub pitch: Label,
    /// The offset in `PERIODS` that pitch steps are added to.
    pub base: Label,
    pub period: Label,
    /// The mode byte that the voice read last, if its channel has noise.
    pub mode: Label,
}

impl Voice {
    pub fn new(channel: Channel) -> Self {
        let [level, levels, pitch, base, period, mode] = std::array::from_fn(|_| Label::new());
        Self { channel, level, levels, pitch, base, period, mode }
    }

    /// Plays a frame of a note. `on_mode` takes a mode byte in `a`.
    pub fn play_note(&self, on_mode: Option<Code>) -> Code {
        let done = Label::new();
        code! {
            ld a, { self.level } @ FINISHED;
            sub ONE_FRAME;
            jr c, due;
            cp SUSTAIN - ONE_FRAME;
            jp c, store;
            jp nz, sustained;
            jump done;
        due:
            self.read_level(on_mode);
            chip::write_volume(self.channel);
        store:
            ld (self.level), a;
        sustained:
            self.step_pitch(done);
        { done }:
        }
    }

    /// Plays a frame of an effect and jumps to `done`, or jumps to `finished` after its last frame.
    pub fn play_effect(&self, on_mode: Code, done: Label, finished: Label) -> Code {
        code! {
            ld a, { self.level } @ 0;
            sub ONE_FRAME;
            jr nc, store;
            self.read_level(Some(on_mode));
            cp SUSTAIN;
            jump nc, finished;
            chip::write_volume(self.channel);
        store:
            ld (self.level), a;
            self.step_pitch(done);
            jp done;
        }
    }

    /// Returns the next level byte in `a`.
    fn read_level(&self, on_mode: Option<Code>) -> Code {
        code! {
            ld hl, { self.levels } @ 0;
            ld a, (hl);
            inc hl;
            if let Some(on_mode) = on_mode {
                bit MODE_BIT, a;
                jr z, level;
                { on_mode };
                ld a, (hl);
                inc hl;
            level:
            }
            ld (self.levels), hl;
        }
    }

    /// Executes the next pitch step, and jumps to `done` or falls through.
    fn step_pitch(&self, done: Label) -> Code {
        code! {
            ld hl, { self.pitch } @ 0;
            ld a, (hl);
            inc l;
            add a, a;                   // carry: LOOPS; zero: HOLD or END; sign: a bend
            jp nc, advance;
            jump z, done;
            if self.channel.has_envelope() {
                cp START_ENVELOPE.wrapping_mul(2);
                jr z, envelope;
                or a;
            }
            ld l, (hl);
        advance:
            ld (self.pitch), hl;
            jump z, done;
            jp p, note;
            sra a;
            sub ZERO_BEND;              // carry: the bend is negative
            ld c, a;
            sbc a, a;
            ld b, a;
            ld hl, { self.period } @ 0;
            add hl, bc;
            jp write;
        envelope:
            if self.channel.has_envelope() {
                self.start_envelope();
                jp done;
            }
        note:
            add a, { self.base } @ 2 * (FIRST_BASE + EFFECT_BASE);     // the effect voice keeps this value
            ld l, a;
            ld h, high(PERIODS);
            ld a, (hl);
            inc l;
            ld h, (hl);
            ld l, a;
        write:
            ld (self.period), hl;
            chip::write_period(self.channel);
        }
    }

    /// Executes `START_ENVELOPE`, with `hl` at its operands and carry clear.
    fn start_envelope(&self) -> Code {
        code! {
            ld a, (self.base);
            rra;                        // envelope periods are bytes, not words
            ld b, (hl);
            inc l;
            add a, (hl);
            inc l;
            ld (self.pitch), hl;
            ld l, a;
            ld h, high(PERIODS);
            ld a, (hl);
            ld h, b;
            chip::write_register(chip::ENVELOPE_PERIOD_LOW);
            ld a, h;
            chip::write_register(chip::ENVELOPE_SHAPE);
        }
    }
}
