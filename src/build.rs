//! `xeo3 build`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use xeo3_game::{Options, output};

use crate::console::print_line;
use crate::sources::SourceOptions;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    sources: SourceOptions,
    /// The directory to write the files in [default: DIR/target]
    #[arg(long = "out", value_name = "DIR")]
    output_directory: Option<PathBuf>,
    /// Show each part of a frame as a colour in the border
    #[arg(long)]
    timing_bars: bool,
}

pub fn run(Arguments { sources, output_directory, timing_bars }: Arguments) -> Result<()> {
    let game = sources.build_game(&Options { timing_bars, ..sources.to_build_options() })?;
    let directory = output_directory.unwrap_or_else(|| sources.directory.join("target"));
    sources.writer().write_game(&game, &directory)?;
    for extension in output::PLAYABLE {
        print_line(output::get_path(&game, &directory, extension).display())?;
    }
    print_line(game.memory.format_summary())
}
