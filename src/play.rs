//! `xeo3 play`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use xeo3_assets::source_tree::SourceTree;
use xeo3_game::{Game, SoundName, output};
use xeo3_machine::{Machine, Model};
use xeo3_studio::app::{BuildTarget, Program, Watch, Window, run_app};
use xeo3_studio::session::RuleOverrides;

use crate::bot_options::RuleOptions;
use crate::console::log_text;
use crate::sound_options::SoundOptions;
use crate::sources::{BUNDLE, SourceOptions, get_extension};

/// Several times the size of the largest 128K snapshot.
const MAX_SNAPSHOT_BYTES: u64 = 1 << 20;

#[derive(Args)]
#[command(mut_arg("directory", |directory| directory
    .value_name("DIR|FILE")
    .help("The directory that contains levels/, gfx/ and sound/, or a .sna or .z80 of a game")))]
#[command(after_help = "Keys: Q A O P or the arrows move, Space fires, H pauses, Escape exits.\n\
    With --watch: F5 pauses and resumes, F6 steps one frame, F7 goes back three seconds.\n\
    With no DIR and no levels/ here, it plays the built-in game.")]
pub struct Arguments {
    #[command(flatten)]
    sources: SourceOptions,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    sound: SoundOptions,
    /// Rebuild whenever a source is saved, and resume from the same position; a tune restarts
    #[arg(long)]
    watch: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { sources, rules, .. } = &arguments;
    let path = &sources.directory;
    let is_snapshot_name = matches!(get_extension(path).as_str(), "sna" | "z80");
    if path.is_file() || (is_snapshot_name && !path.is_dir()) {
        return play_snapshot(&arguments);
    }
    let target = match arguments.sound.to_name() {
        Some(name) => BuildTarget::Sound(name),
        None => BuildTarget::Game(sources.to_build_options(), rules.to_overrides()),
    };
    let is_built_in = !arguments.watch && path == Path::new(".") && !has_levels_directory(path);
    let watch = arguments.watch.then(|| Watch::new(path.clone(), target.clone()));
    let source_tree = match is_built_in {
        true => SourceTree::from_bundle(BUNDLE),
        false => sources.open_source_tree()?,
    };
    let program = target.build(&source_tree, None)?;
    log_text(&program.warnings);
    let title = match &target {
        BuildTarget::Sound(SoundName::Tune(name) | SoundName::Effect(name)) => name,
        BuildTarget::Game(..) => program.game.as_ref().map_or("XeO3", |game| &game.name),
    };
    match Window::open(title) {
        Ok(window) => run_app(window, program, watch, log_text),
        Err(error) => {
            let snapshot = program.game.map(|game| save_game(&game, sources, is_built_in));
            Err(create_display_error(&error, snapshot.transpose()?.as_deref()))
        }
    }
}

/// Like the build, this ignores letter case.
fn has_levels_directory(path: &Path) -> bool {
    let mut entries = fs::read_dir(path).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().eq_ignore_ascii_case("levels"))
}

fn play_snapshot(Arguments { sources, rules, sound, watch }: &Arguments) -> Result<()> {
    let path = &sources.directory;
    let has_build_option =
        sources.level.is_some() || sources.start_column.is_some() || sources.invincible;
    ensure!(
        !(*watch || has_build_option || sound.to_name().is_some())
            && rules.to_overrides() == RuleOverrides::default(),
        "{} is a snapshot, which is played as it is: the options need a directory of sources",
        path.display()
    );
    let program = load_snapshot(path).with_context(|| format!("cannot play {}", path.display()))?;
    let title = path.file_stem().unwrap_or_default().to_string_lossy();
    let window = Window::open(&title).map_err(|error| create_display_error(&error, Some(path)))?;
    run_app(window, program, None, log_text)
}

fn load_snapshot(path: &Path) -> Result<Program> {
    let load = match get_extension(path).as_str() {
        "sna" => Machine::from_sna,
        "z80" => Machine::from_z80,
        _ => bail!("expected a directory of sources, or the game's .sna or .z80 file"),
    };
    let size = path.metadata()?.len();
    ensure!(
        size <= MAX_SNAPSHOT_BYTES,
        "it has {size} bytes, and the maximum is {MAX_SNAPSHOT_BYTES}"
    );
    Program::from_snapshot(load(Model::Spectrum128, &fs::read(path)?)?)
}

fn create_display_error(cause: &anyhow::Error, snapshot: Option<&Path>) -> anyhow::Error {
    let help = match snapshot {
        Some(path) => format!("load {} in an emulator", path.display()),
        None => "`xeo3 record` writes a tune or an effect to a WAV file".into(),
    };
    anyhow::anyhow!("there is no display to open a window on ({cause})\nhelp: {help}")
}

/// Writes the game's files beside its sources, or in a new temporary directory if it is built in.
/// Returns the path of the snapshot.
fn save_game(game: &Game, sources: &SourceOptions, is_built_in: bool) -> Result<PathBuf> {
    let directory = match is_built_in {
        true => tempfile::Builder::new().prefix("xeo3-").tempdir()?.keep(),
        false => sources.directory.join("target"),
    };
    sources.writer().write_game(game, &directory)?;
    Ok(output::get_path(game, &directory, output::Z80))
}
