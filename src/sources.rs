//! The options of every command that builds the game, and the files that it writes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use xeo3_assets::diagnostic::Diagnostics;
use xeo3_assets::source_tree::{Bundle, SourceTree};
use xeo3_game::output::FileWriter;
use xeo3_game::{Game, Options};
use xeo3_studio::session::get_start_level;

use crate::console::{log_text, print_line};

/// The game's sources at the time when this command was built.
pub const BUNDLE: Bundle = include!(concat!(env!("OUT_DIR"), "/game_bundle.rs"));

#[derive(Args)]
pub struct SourceOptions {
    /// The directory that contains levels/, gfx/ and sound/
    #[arg(default_value = ".", value_name = "DIR")]
    pub directory: PathBuf,
    /// Start in this level: its number in the game, or its directory under levels/
    #[arg(long, value_name = "L")]
    pub level: Option<String>,
    /// Start with this column of the map about to enter
    #[arg(long = "at", value_name = "COLUMN")]
    pub start_column: Option<usize>,
    /// Make the ship invincible
    #[arg(long)]
    pub invincible: bool,
}

impl SourceOptions {
    pub fn to_build_options(&self) -> Options {
        let (level, at, invincible) = (self.level.clone(), self.start_column, self.invincible);
        Options { level, at, invincible, hide_linker_details: true, ..Options::default() }
    }

    pub fn open_source_tree(&self) -> Result<SourceTree> {
        Ok(SourceTree::open(&self.directory).map_err(Diagnostics::from)?)
    }

    /// Builds the game, and prints its warnings.
    pub fn build_game(&self, options: &Options) -> Result<Game> {
        let game = xeo3_game::build(&self.directory, options)?;
        log_text(&game.warnings.to_string());
        Ok(game)
    }

    /// Builds the game, and returns the index of the selected level, which defaults to the first.
    pub fn build_level(&self) -> Result<(Game, usize)> {
        let level = self.level.clone().or_else(|| Some("1".into()));
        let game = self.build_game(&Options { level, ..self.to_build_options() })?;
        let level_index = get_start_level(&game).unwrap_or(0);
        Ok((game, level_index))
    }

    pub fn writer(&self) -> FileWriter {
        FileWriter::new(&self.directory)
    }

    /// Writes a file, and prints its path.
    pub fn save_file(&self, path: &Path, contents: &[u8]) -> Result<()> {
        self.writer().write_file(path, contents)?;
        print_line(path.display())
    }
}

/// The extension of `path`, in lower case.
pub fn get_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
