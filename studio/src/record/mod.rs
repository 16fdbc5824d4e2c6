//! Screenshots, animated GIFs and WAV files of play, of a menu or of a sound.

mod gif;

use std::io::Cursor;
use std::ops::Range;

use anyhow::{Result, ensure};
use hound::{SampleFormat, WavSpec, WavWriter};
use image::{ImageFormat, Rgb, RgbImage};
use xeo3_machine::{Machine, PALETTE, Screen};

pub use self::gif::encode_gif;
use crate::audio::{Audio, SAMPLE_RATE};
use crate::playthrough::Playthrough;
use crate::session::{Controls, FRAMES_PER_SECOND};

/// A machine state, and the controls of each frame to record from it.
pub struct Clip {
    machine: Machine,
    controls: Vec<Controls>,
}

impl Clip {
    /// The `frames` of `playthrough`, up to its end.
    pub fn from_playthrough(playthrough: &Playthrough, frames: Range<usize>) -> Result<Self> {
        let machine = playthrough.replay_until(frames.start)?.machine;
        let records = playthrough.records.iter().take(frames.end).skip(frames.start);
        Ok(Self { machine, controls: records.map(|record| record.controls).collect() })
    }

    /// The `frames` of a menu or a sound that `machine` plays without input for `frame_count`.
    pub fn without_input(
        mut machine: Machine,
        frame_count: usize,
        frames: Range<usize>,
    ) -> Result<Self> {
        let [start, length] =
            [frames.start, frame_count].map(|it| it as f32 / FRAMES_PER_SECOND as f32);
        ensure!(
            frames.start < frame_count,
            "cannot start after {start} seconds: it lasts {length:.1} seconds"
        );
        machine.run_frames(frames.start as u32);
        let controls = vec![Controls::default(); frames.end.min(frame_count) - frames.start];
        Ok(Self { machine, controls })
    }

    /// Runs the clip on `machine`, and collects the result of `capture` after each frame.
    fn capture<T>(
        &self,
        mut machine: Machine,
        mut capture: impl FnMut(&mut Machine) -> T,
    ) -> Vec<T> {
        let run_frame = |controls: &Controls| {
            machine.hold_keys(&controls.keys());
            machine.run_frame();
            capture(&mut machine)
        };
        self.controls.iter().map(run_frame).collect()
    }

    /// The screen after each frame. There is at least one.
    pub fn capture_screens(&self) -> Vec<Screen> {
        self.capture(self.machine.clone(), |machine| machine.shown_screen())
    }

    /// A 16-bit stereo WAV file.
    pub fn encode_wav(&self) -> Result<Vec<u8>> {
        let mut machine = self.machine.clone();
        let mut audio = Audio::attach(&mut machine);
        let frames = self.capture(machine, |machine| audio.render_frame(machine));
        let format = WavSpec {
            channels: 2,
            sample_rate: SAMPLE_RATE as u32,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let mut file = Cursor::new(Vec::new());
        let mut writer = WavWriter::new(&mut file, format)?;
        for sample in frames.into_iter().flatten().flatten() {
            writer.write_sample((sample * f32::from(i16::MAX)) as i16)?;
        }
        writer.finalize()?;
        Ok(file.into_inner())
    }
}

pub fn encode_png(image: &RgbImage) -> Result<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::Png)?;
    Ok(file.into_inner())
}

/// `screen` with each pixel enlarged to a square of side `scale`.
pub fn scale_screen(screen: &Screen, scale: usize) -> RgbImage {
    let [width, height] = [Screen::WIDTH, Screen::HEIGHT].map(|size| (size * scale) as u32);
    RgbImage::from_fn(width, height, |x, y| {
        Rgb(PALETTE[usize::from(screen.colour(x as usize / scale, y as usize / scale))])
    })
}
