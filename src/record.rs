//! `xeo3 record`.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Args, value_parser};
use xeo3_game::build_sound_preview;
use xeo3_machine::Machine;
use xeo3_studio::record::{Clip, encode_gif, encode_png, scale_screen};
use xeo3_studio::session::{FRAMES_PER_SECOND, MenuScreen, StartPoint};

use crate::bot_options::BotOptions;
use crate::choices::{Choice, create_choice_parser};
use crate::console::log_text;
use crate::sound_options::SoundOptions;
use crate::sources::{SourceOptions, get_extension};

const SCREENS: &[Choice<MenuScreen>] = &[
    ("title", MenuScreen::Title, ""),
    ("credits", MenuScreen::Credits, ""),
    ("scores", MenuScreen::Scores, ""),
    ("ending", MenuScreen::Ending, ""),
];

/// The options that have no meaning outside play.
const PLAY_OPTIONS: [&str; 7] =
    ["level", "start_column", "invincible", "bot", "difficulty", "grade", "seed"];

const DEFAULT_DELAY_SECONDS: u16 = 3;
const DEFAULT_SECONDS: u16 = 10;
const MAX_SECONDS: u16 = 600;

#[derive(Args)]
#[command(mut_group("sound", |group| group.conflicts_with_all(["screen", "bot", "seed"])))]
pub struct Arguments {
    #[command(flatten)]
    sources: SourceOptions,
    /// The file to write: a .png screenshot, an animated .gif, or a .wav of the sound
    #[arg(long = "out", value_name = "FILE")]
    output_path: PathBuf,
    /// Record this screen instead of play
    #[arg(long, value_parser = create_choice_parser(SCREENS), conflicts_with_all = PLAY_OPTIONS)]
    screen: Option<MenuScreen>,
    #[command(flatten)]
    sound: SoundOptions,
    /// Whole seconds to run before recording [default: 3; 0 for a tune or an effect]
    #[arg(long = "after", value_name = "SECONDS")]
    delay_seconds: Option<u16>,
    /// The maximum length of a GIF or a WAV [default: 10; all of a tune or an effect]
    #[arg(long, value_parser = value_parser!(u16).range(1..=i64::from(MAX_SECONDS)))]
    seconds: Option<u16>,
    /// The factor by which an image is enlarged
    #[arg(long, default_value_t = 2, value_name = "N", value_parser = value_parser!(u8).range(1..=8))]
    scale: u8,
    #[command(flatten)]
    bot_options: BotOptions,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    Gif,
    Wav,
}

impl Arguments {
    fn get_frames(&self, format: Format, default_delay: u16, default_seconds: u16) -> Range<usize> {
        let [start, length] =
            [self.delay_seconds.unwrap_or(default_delay), self.seconds.unwrap_or(default_seconds)]
                .map(|seconds| usize::from(seconds) * FRAMES_PER_SECOND);
        start..start + if format == Format::Png { 1 } else { length }
    }

    fn create_clip(&self, format: Format) -> Result<Clip> {
        let Self { sources, bot_options, .. } = self;
        if let Some(name) = self.sound.to_name() {
            let path = self.output_path.display();
            ensure!(
                format == Format::Wav,
                "for a tune or an effect --out must end in .wav, found {path}"
            );
            let preview = build_sound_preview(&sources.open_source_tree()?, &name)?;
            log_text(&preview.warnings.to_string());
            let machine = Machine::from_sna(bot_options.model, &preview.image.sna())?;
            // An explicit length can include repeats of a tune that loops.
            let frame_count = if self.seconds.is_some() { usize::MAX } else { preview.frame_count };
            return Clip::without_input(
                machine,
                frame_count,
                self.get_frames(format, 0, MAX_SECONDS),
            );
        }
        let frames = self.get_frames(format, DEFAULT_DELAY_SECONDS, DEFAULT_SECONDS);
        if let Some(screen) = self.screen {
            let game = sources.build_game(&sources.to_build_options())?;
            let (session, frame_count) = screen.open(&game, bot_options.model)?;
            return Clip::without_input(session.machine, frame_count, frames);
        }
        let (game, level_index) = sources.build_level()?;
        let run = bot_options.to_run_config(sources, StartPoint::Level(level_index));
        let playthrough = run.run_playthrough(&game, |it| it.frame_count() < frames.end)?;
        Clip::from_playthrough(&playthrough, frames)
    }
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { sources, output_path, scale, .. } = &arguments;
    let format = match get_extension(output_path).as_str() {
        "png" => Format::Png,
        "gif" => Format::Gif,
        "wav" => Format::Wav,
        _ => bail!("--out must end in .png, .gif or .wav, found {}", output_path.display()),
    };
    sources.writer().check_path(output_path)?;
    let (clip, scale) = (arguments.create_clip(format)?, usize::from(*scale));
    let contents = match format {
        Format::Png => encode_png(&scale_screen(&clip.capture_screens()[0], scale))?,
        Format::Gif => encode_gif(&clip.capture_screens(), scale)?,
        Format::Wav => clip.encode_wav()?,
    };
    sources.save_file(output_path, &contents)
}
