//! The driver alone on an emulated Spectrum.

use std::fs;
use std::path::{Path, PathBuf};

use xeo3_assets::compile::music::Sound;
use xeo3_assets::diagnostic::{Diagnostics, SourceLocation};
use xeo3_assets::parse::music::Music;
use xeo3_assets::source_tree::{SOURCE_DIRECTORIES, SourceTree};
use xeo3_codegen::prelude::*;
use xeo3_engine::audio::{MAILBOX, play_effect, tick};
use xeo3_format::banks::SOUND_BANK;
use xeo3_format::sound::{Channel, level};
use xeo3_machine::{Machine, Model};

/// The silent frames from the tick that takes a tune's number to the tune's first.
pub const LEAD_IN_FRAMES: usize = 4;

z80! {
    #[never_returns]
    fn start {
        jump start;
    }
}

pub fn get_project_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Compiles these files of `sound/`.
pub fn compile_files(files: &[(&str, &str)]) -> (Sound, Diagnostics) {
    let root = tempfile::tempdir().unwrap();
    for directory in SOURCE_DIRECTORIES.map(|name| root.path().join(name)) {
        fs::create_dir(&directory).unwrap();
        fs::write(directory.join("notes.md"), "A source directory must not be empty.").unwrap();
    }
    for (name, text) in files {
        let path = root.path().join("sound").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut diagnostics = Diagnostics::default();
    let music = Music::read(&SourceTree::open(root.path()).unwrap(), &mut diagnostics);
    (Sound::compile(music, &mut diagnostics), diagnostics)
}

#[track_caller]
pub fn compile_valid(files: &[(&str, &str)]) -> Sound {
    let (sound, diagnostics) = compile_files(files);
    assert_eq!(diagnostics.to_string(), "");
    sound
}

/// The name and text of each file in the game's `sound/`.
pub fn read_game_files() -> Vec<(String, String)> {
    let source_tree = SourceTree::open(&get_project_root()).unwrap();
    let names = source_tree.paths().filter_map(|path| Some((path, path.strip_prefix("sound/")?)));
    names
        .map(|(path, name)| {
            (name.into(), source_tree.read_text(path, &test_location()).unwrap().content.clone())
        })
        .collect()
}

pub fn borrow_files(files: &[(String, String)]) -> Vec<(&str, &str)> {
    files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect()
}

pub fn compile_game_sound() -> Sound {
    compile_valid(&borrow_files(&read_game_files()))
}

pub fn test_location() -> SourceLocation {
    SourceLocation::File("test".into())
}

/// The driver, with the tunes that have been requested.
pub fn create_linker(sound: &Sound) -> Linker {
    let mut linker = Linker::new(start);
    xeo3_game::define_sound(linker.keep(tick).keep(play_effect), sound);
    linker
}

/// One channel's state in a frame. A source that is disabled or inaudible is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChannelOutput {
    pub volume: u8,
    pub period: Option<u16>,
    pub noise: Option<u8>,
    /// The shape and period of the hardware envelope.
    pub envelope: Option<(u8, u16)>,
}

pub type FrameOutput = [ChannelOutput; 3];

pub struct SoundHarness {
    pub sound: Sound,
    pub image: Image,
    pub machine: Machine,
    /// The T-states of each tick so far.
    pub tick_t_states: Vec<u32>,
    tick: u16,
}

impl SoundHarness {
    pub fn new(sound: Sound) -> Self {
        Self::with_shuffled_sections(sound, 0)
    }

    /// Links every tune, with section addresses that depend on `seed`.
    pub fn with_shuffled_sections(sound: Sound, seed: u64) -> Self {
        for (name, _) in sound.tunes() {
            sound.request_tune(name, 0, &test_location()).unwrap();
        }
        let image =
            create_linker(&sound).shuffle(seed).link().unwrap_or_else(|errors| panic!("{errors}"));
        let mut machine =
            Machine::from_banks(Model::Spectrum128, image.banks().try_into().unwrap());
        machine.page(SOUND_BANK);
        Self { sound, tick: image.address(tick), image, machine, tick_t_states: Vec::new() }
    }

    pub fn write_mailbox(&mut self, field: Label, value: u8) {
        self.machine.poke(self.image.address(field), value);
    }

    pub fn read_mailbox(&self, field: Label) -> u8 {
        self.machine.peek(self.image.address(field))
    }

    /// Starts a tune, and runs up to its first frame.
    pub fn start_tune(&mut self, name: &str) {
        self.write_mailbox(
            MAILBOX.tune,
            self.sound.request_tune(name, 0, &test_location()).unwrap(),
        );
        self.run_frames(LEAD_IN_FRAMES);
    }

    pub fn request_effect(&mut self, name: &str) {
        let number = self.sound.get_effect_number(name, &test_location()).unwrap();
        self.machine.edit_registers(|registers| registers.set_a(number));
        self.machine.call(self.image.address(play_effect)).unwrap();
    }

    pub fn run_frames(&mut self, frames: usize) -> Vec<FrameOutput> {
        (0..frames).map(|_| self.run_frame()).collect()
    }

    pub fn run_frame(&mut self) -> FrameOutput {
        self.tick_t_states.push(self.machine.call_uncontended(self.tick).unwrap());
        let registers = self.machine.ay_registers();
        let [periods @ .., noise, mixer, a, b, c, envelope_low, envelope_high, shape, _, _] =
            registers;
        let envelope = (shape, u16::from_le_bytes([envelope_low, envelope_high]));
        std::array::from_fn(|channel| {
            let volume = [a, b, c][channel];
            let is_on = |bit: usize| volume > 0 && mixer >> bit & 1 == 0;
            let period = u16::from_le_bytes([periods[2 * channel], periods[2 * channel + 1]]);
            ChannelOutput {
                volume,
                period: is_on(channel).then_some(period),
                noise: is_on(3 + channel).then_some(noise),
                envelope: (volume & level::ENVELOPE != 0).then_some(envelope),
            }
        })
    }
}

/// One channel's volume in each frame.
pub fn get_volumes(frames: &[FrameOutput], channel: Channel) -> Vec<u8> {
    frames.iter().map(|frame| frame[channel as usize].volume).collect()
}

/// One channel's tone period in each frame, or 0 where it has none.
pub fn get_periods(frames: &[FrameOutput], channel: Channel) -> Vec<u16> {
    frames.iter().map(|frame| frame[channel as usize].period.unwrap_or(0)).collect()
}

/// Returns a harness at the first frame of this tune.
#[track_caller]
pub fn start_test_tune(tune: &str, effects: &str) -> SoundHarness {
    let mut harness =
        SoundHarness::new(compile_valid(&[("test.tune", tune), ("effects.sfx", effects)]));
    harness.start_tune("test");
    harness
}
