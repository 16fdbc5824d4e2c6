//! `xeo3 new`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use xeo3_assets::source_tree::{Bundle, SourceTree};
use xeo3_game::output::FileWriter;

use crate::console::print_line;
use crate::sources::BUNDLE;

/// The files in `templates/minimal`.
const MINIMAL_TEMPLATE: Bundle = include!(concat!(env!("OUT_DIR"), "/minimal_bundle.rs"));

/// The files that the minimal game takes from the full one, as prefixes of their paths. It also
/// takes the images directly in `gfx/`.
const SHARED_PREFIXES: [&str; 6] = [
    "levels/common.",
    "levels/weapons.toml",
    "gfx/pickups/",
    "gfx/shots/",
    "sound/effects.sfx",
    "sound/instruments.txt",
];

#[derive(Args)]
pub struct Arguments {
    /// The directory in which to create levels/, gfx/ and sound/. Nothing is overwritten
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Create a game of one short level with plain art, instead of a copy of XeO3
    #[arg(long)]
    minimal: bool,
}

fn list_minimal_files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    let shared = BUNDLE.iter().filter(|(path, _)| {
        let is_top_level_image = Path::new(path).parent() == Some(Path::new("gfx"));
        let is_replaced = MINIMAL_TEMPLATE.iter().any(|(other, _)| other == path);
        !is_replaced
            && (is_top_level_image || SHARED_PREFIXES.iter().any(|it| path.starts_with(it)))
    });
    shared.chain(MINIMAL_TEMPLATE).copied()
}

pub fn run(Arguments { directory, minimal }: Arguments) -> Result<()> {
    // The new files must not become sources of a game that contains `directory`.
    let absolute_path = std::path::absolute(&directory)?;
    for parent in absolute_path.ancestors().skip(1).chain([Path::new(".")]) {
        if parent.join("levels").is_dir() && SourceTree::open(parent).is_ok() {
            FileWriter::new(parent).check_path(&directory)?;
        }
    }
    let files = if minimal { list_minimal_files().collect() } else { BUNDLE.to_vec() };
    FileWriter::new(&directory).create_sources(files)?;
    print_line(format_args!(
        "The game's sources are in {}. In that directory, run:\n    xeo3 play --level 1 --watch",
        directory.display()
    ))
}
