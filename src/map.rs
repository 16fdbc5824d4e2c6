//! `xeo3 map`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use xeo3_studio::map::draw_map;
use xeo3_studio::record::encode_png;
use xeo3_studio::session::StartPoint;

use crate::bot_options::BotOptions;
use crate::console::print_line;
use crate::sources::{SourceOptions, get_extension};

#[derive(Args)]
#[command(after_help = "Each wave's path has the colour of its label, which gives its line in \
    the script. The graphs show the busiest frame and the mean number of enemies for each column.")]
pub struct Arguments {
    #[command(flatten)]
    sources: SourceOptions,
    /// The image to write
    #[arg(long = "out", value_name = "FILE.png")]
    output_path: PathBuf,
    #[command(flatten)]
    bot_options: BotOptions,
}

pub fn run(Arguments { sources, output_path, bot_options }: Arguments) -> Result<()> {
    let name = output_path.display();
    ensure!(get_extension(&output_path) == "png", "--out must end in .png, found {name}");
    sources.writer().check_path(&output_path)?;
    let (game, level_index) = sources.build_level()?;
    let run = bot_options.to_run_config(&sources, StartPoint::Level(level_index));
    let map = draw_map(&game, level_index, &run)?;
    sources.save_file(&output_path, &encode_png(&map.image)?)?;
    map.statistics.format_lines().iter().try_for_each(|line| print_line(format_args!("  {line}")))
}
