//! Converts the game's writes to the sound chip into stereo samples.

use aym::{AyMode, AymBackend, AymPrecise, SoundChip};
use xeo3_format::sound::AY_CLOCK;
use xeo3_machine::Machine;

pub const SAMPLE_RATE: usize = 44_100;
/// The envelope shape, which is the last register that affects the sound.
const LAST_REGISTER: u8 = 13;
/// The pole of the high-pass filter that removes the chip's DC offset.
const DC_FILTER_POLE: f64 = 0.995;
/// The part of each side that is mixed into the other. Full separation is tiring on headphones.
const CROSSFEED: f64 = 0.3;
/// Leaves headroom for three channels at full volume.
const GAIN: f64 = 0.55;

/// The left and right samples, from -1 to 1.
pub type StereoSample = [f32; 2];

/// The sound of one machine: channel A on the left, B in the centre and C on the right.
pub struct Audio {
    chip: AymPrecise,
    dc_offsets: [f64; 2],
}

impl Audio {
    /// Starts from the current registers of `machine`, which can be in the middle of a tune.
    pub fn attach(machine: &mut Machine) -> Self {
        let mut chip = AymPrecise::new(SoundChip::AY, AyMode::ABC, AY_CLOCK as usize, SAMPLE_RATE);
        for (register, value) in (0..=LAST_REGISTER).zip(machine.ay_registers()) {
            chip.write_register(register, value);
        }
        machine.log_ay_writes();
        machine.take_ay_writes();
        Self { chip, dc_offsets: [0.0; 2] }
    }

    /// The samples of the frame that `machine` has just run.
    pub fn render_frame(&mut self, machine: &mut Machine) -> Vec<StereoSample> {
        // The driver writes all its registers in one burst, at the start of a frame.
        for write in machine.take_ay_writes().iter().filter(|it| it.register <= LAST_REGISTER) {
            self.chip.write_register(write.register, write.value);
        }
        let sample_count = SAMPLE_RATE / machine.model().refresh_rate();
        (0..sample_count).map(|_| self.render_sample()).collect()
    }

    fn render_sample(&mut self) -> StereoSample {
        let sample = self.chip.next_sample();
        let levels = [sample.left, sample.right];
        [0, 1].map(|side| {
            let level = (1.0 - CROSSFEED) * levels[side] + CROSSFEED * levels[1 - side];
            let offset = &mut self.dc_offsets[side];
            *offset = level + (*offset - level) * DC_FILTER_POLE;
            (GAIN * (level - *offset)).clamp(-1.0, 1.0) as f32
        })
    }
}
