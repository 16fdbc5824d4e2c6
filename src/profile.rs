//! `xeo3 profile`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use xeo3_studio::profile::{Profile, Table, draw_chart};
use xeo3_studio::record::encode_png;
use xeo3_studio::session::StartPoint;

use crate::bot_options::BotOptions;
use crate::console::print_text;
use crate::sources::SourceOptions;

#[derive(Args)]
#[command(mut_arg("bot", |bot| bot.default_value("still")))]
pub struct Arguments {
    #[command(flatten)]
    sources: SourceOptions,
    #[command(flatten)]
    bot_options: BotOptions,
    /// The number of frames to play before measuring
    #[arg(long = "skip", default_value_t = 0, value_name = "N")]
    skipped_frame_count: usize,
    /// The maximum number of frames to measure
    #[arg(long = "frames", default_value_t = 15_000, value_name = "N")]
    max_frame_count: usize,
    /// Save the figures as JSON
    #[arg(long = "save", value_name = "FILE")]
    save_path: Option<PathBuf>,
    /// Compare with saved figures, and draw a chart of both runs in FILE.png
    #[arg(long = "against", value_name = "FILE")]
    baseline_path: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { sources, bot_options, save_path, baseline_path, .. } = &arguments;
    let chart_path = baseline_path.as_ref().map(|path| path.with_added_extension("png"));
    save_path.iter().chain(&chart_path).try_for_each(|path| sources.writer().check_path(path))?;
    let baseline = baseline_path.as_deref().map(read_profile).transpose()?;
    let (game, level_index) = sources.build_level()?;
    let start = arguments.skipped_frame_count;
    let frames = start..start.saturating_add(arguments.max_frame_count);
    let run = bot_options.to_run_config(sources, StartPoint::Level(level_index));
    let profile = Profile::from_run(&game, &run, frames)?;
    print_text(Table { current: &profile, baseline: baseline.as_ref() })?;
    if let Some(path) = chart_path {
        sources.save_file(&path, &encode_png(&draw_chart(&game, &profile, baseline.as_ref()))?)?;
    }
    if let Some(path) = save_path {
        sources.save_file(path, &serde_json::to_vec_pretty(&profile)?)?;
    }
    Ok(())
}

fn read_profile(path: &Path) -> Result<Profile> {
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    read().with_context(|| format!("cannot read a profile from {}", path.display()))
}
