//! Runs a snapshot in the real Fuse emulator, headless, as an independent reference for tests.
//!
//! ```no_run
//! use xeo3_fuse::Fuse;
//! use xeo3_machine::{Key, Model};
//!
//! let snapshot = std::fs::read("game.z80")?;
//! let pictures = Fuse::from_z80(Model::Plus3, &snapshot)?
//!     .hold(Key::Space, 50..60)
//!     .record(200)?;
//! pictures[199].to_image().save("playing.png")?;
//! # anyhow::Ok(())
//! ```
//!
//! It needs Debian's `fuse-emulator-sdl` and `fuse-emulator-utils`, and for keys
//! `xvfb` and `xdotool`. A missing program is an error. The ROMs are full of
//! 0xFF, so the snapshot must leave them alone. A run starts at T-state 0 of
//! frame 0, like [`xeo3_machine::Machine`].

mod display;
mod home;
pub mod process;
mod z80;

use std::{fs, ops::Range, process::Command};

use anyhow::{Context, Result};
use xeo3_machine::{Key, Model, TvPicture};

use crate::{
    display::Display,
    home::Home,
    process::{Running, run_to_end},
};

/// Distinguishes the planned end of a run from any other exit.
const FINISHED_EXIT_CODE: i32 = 42;

/// A point in time in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    /// How many frames have ended.
    pub frame: u64,
    /// T-states since the last interrupt.
    pub t: u32,
}

/// A snapshot, ready to be run in Fuse any number of times.
pub struct Fuse {
    home: Home,
    model: Model,
    held: Vec<(Key, Range<u32>)>,
}

impl Fuse {
    /// Runs a version 3 `.z80` file as `model`, whichever model the file names.
    pub fn from_z80(model: Model, snapshot: &[u8]) -> Result<Self> {
        let home = Home::new()?;
        fs::write(home.path().join("run.z80"), z80::retarget(snapshot, model)?)?;
        Ok(Self { home, model, held: Vec::new() })
    }

    /// Takes a 128K `.sna` file, which Fuse would otherwise run only as a Pentagon.
    pub fn from_sna(model: Model, snapshot: &[u8]) -> Result<Self> {
        let directory = tempfile::tempdir()?;
        fs::write(directory.path().join("in.sna"), snapshot)?;
        run_to_end(Command::new("snapconv").args(["in.sna", "out.z80"]).current_dir(&directory))?;
        Self::from_z80(model, &fs::read(directory.path().join("out.z80"))?)
    }

    /// Holds a key over some frames. Fuse then runs in real time and does not
    /// wait for the key, which can be a few frames late: allow ten or more.
    #[must_use]
    pub fn hold(mut self, key: Key, frames: Range<u32>) -> Self {
        self.held.push((key, frames));
        self
    }

    /// Runs `frames` frames, and returns the image of each. Fuse paints the
    /// bottom line in the border colour that the frame ended with, so only that
    /// line can differ from [`xeo3_machine::Machine::tv_picture`].
    pub fn record(&self, frames: u32) -> Result<Vec<TvPicture>> {
        self.run(frames + 1, &["--movie-start", "run.fmf"], "")?;
        let directory = tempfile::tempdir()?;
        run_to_end(
            Command::new("fmfconv")
                .args(["--ppm", "-y"])
                .arg(self.home.path().join("run.fmf"))
                .arg(directory.path().join("frame.ppm")),
        )?;
        let mut files =
            fs::read_dir(&directory)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.sort();
        // The movie opens with the screen as it was before frame 0.
        let files = files.get(1..=frames as usize).context("Fuse recorded too few frames")?;
        files.iter().map(|file| read_ppm(&fs::read(file)?)).collect()
    }

    /// Runs `frames` frames, and returns the time of each execution of the instruction at an
    /// address.
    pub fn record_executions(&self, address: u16, frames: u32) -> Result<Vec<Timestamp>> {
        let script = format!(
            "break {address}\ncommands 3\nprint spectrum:frames\nprint ula:tstates\ncontinue\nend"
        );
        let numbers = self.run(frames, &[], &script)?;
        let to_timestamp = |&[frame, t]: &[u32; 2]| Timestamp { frame: frame.into(), t };
        Ok(numbers.as_chunks().0.iter().map(to_timestamp).collect())
    }

    /// Returns the numbers that the debugger script printed. Its breakpoints are numbered from 3.
    fn run(&self, frames: u32, options: &[&str], script: &str) -> Result<Vec<u32>> {
        /// Fuse's debugger prints only numbers; this one marks the start of a frame.
        const TICK: u32 = 0x7FFF_FFFF;
        let script = format!(
            "break time 0 if spectrum:frames>={frames}\ncommands 1\nexit {FINISHED_EXIT_CODE}\nend\n\
             break time 0\ncommands 2\nprint {TICK}\ncontinue\nend\n{script}"
        );
        let display = (!self.held.is_empty()).then(Display::start).transpose()?;

        // Fuse shows every notice in a dialog, which would block.
        let seconds = 30 + frames / 10;
        let mut command = Command::new("timeout");
        command
            .args(["--signal=KILL", &seconds.to_string(), "stdbuf", "-oL", "fuse-sdl"])
            .args(["--machine", &self.model.to_string(), "--no-autosave-settings"])
            .args(["--sound-freq", "44100", "--debugger-command", script.trim_end()])
            .args(options)
            .arg("run.z80")
            .current_dir(self.home.path())
            .env("HOME", self.home.path())
            .env_remove("XDG_CONFIG_HOME")
            .env("SDL_AUDIODRIVER", "dummy");
        match &display {
            Some(display) => command.env("SDL_VIDEODRIVER", "x11").env("DISPLAY", display.name()),
            None => command.env("SDL_VIDEODRIVER", "dummy"),
        };

        let mut fuse = Running::start(&mut command)?;
        let (mut numbers, mut frame) = (Vec::new(), 0);
        while let Some(line) = fuse.read_line()? {
            match line.strip_prefix("0x").and_then(|hex| u32::from_str_radix(hex, 16).ok()) {
                Some(TICK) => {
                    if let Some(display) = &display {
                        self.replay_keys(display, frame)?;
                    }
                    frame += 1;
                }
                number => numbers.extend(number),
            }
        }
        fuse.expect_exit(FINISHED_EXIT_CODE).context("Fuse did not finish its run")?;
        Ok(numbers)
    }

    fn replay_keys(&self, display: &Display, frame: u32) -> Result<()> {
        for (key, frames) in &self.held {
            if frame == frames.start || frame == frames.end {
                display.set_key(*key, frames.contains(&frame))?;
            }
        }
        Ok(())
    }
}

/// A binary PPM file ends with its pixels, and Fuse's are of one size.
fn read_ppm(file: &[u8]) -> Result<TvPicture> {
    let (width, height) = (TvPicture::WIDTH, TvPicture::HEIGHT);
    let pixels = file.rchunks(3 * width * height).next().unwrap_or_default();
    image::RgbImage::from_raw(width as u32, height as u32, pixels.to_vec())
        .and_then(|image| TvPicture::from_image(&image))
        .context("fmfconv wrote an image that is too small")
}
