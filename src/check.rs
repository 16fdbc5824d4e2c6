//! `xeo3 check`.

use std::ops::Range;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use xeo3_game::Game;
use xeo3_studio::check::{self, Report, RunStatistics};
use xeo3_studio::run::RunConfig;
use xeo3_studio::session::{StartPoint, get_start_level};

use crate::bot_options::BotOptions;
use crate::console::{print_line, print_text};
use crate::sources::SourceOptions;

/// Errors in the sources exit with 1, and errors on the command line with 2.
const FAULTS_FOUND_EXIT_CODE: u8 = 3;

#[derive(Args)]
#[command(
    after_help = "Exits with 3 if a frame is dropped, a pool of enemies or waves overflows, \
    a level does not end, the autopilot loses or it is safe to park; with 1 if the sources have errors."
)]
pub struct Arguments {
    #[command(flatten)]
    sources: SourceOptions,
    #[command(flatten)]
    bot_options: BotOptions,
    /// Play from each checkpoint, as after losing a life
    #[arg(long)]
    checkpoints: bool,
    /// Play from the title to the end, on one credit
    #[arg(long, conflicts_with_all = ["checkpoints", "level", "start_column"])]
    whole_game: bool,
    /// Instead, find positions where a stationary ship survives a boss
    #[arg(long, conflicts_with_all = [
        "checkpoints", "whole_game", "start_column", "run_count", "json",
        "bot", "grade", "seed", "model", "difficulty",
    ])]
    parking: bool,
    /// Play everything this many times, with consecutive seeds
    #[arg(long = "runs", default_value_t = 1, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=1000))]
    run_count: u64,
    /// Print the figures of each run as JSON, instead of the report
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct JsonReport<'a> {
    free_bytes: usize,
    runs: Vec<&'a RunStatistics>,
}

impl Arguments {
    fn list_runs(&self, game: &Game) -> Vec<RunConfig> {
        let levels = get_selected_levels(game);
        let start_points: Vec<StartPoint> = match self {
            Self { whole_game: true, .. } => vec![StartPoint::WholeGame],
            Self { checkpoints: true, .. } => {
                levels.flat_map(|level| check::list_checkpoints(game, level)).collect()
            }
            _ => levels.map(StartPoint::Level).collect(),
        };
        let with_each_seed = |start_point| {
            let run = self.bot_options.to_run_config(&self.sources, start_point);
            (0..self.run_count)
                .map(move |index| RunConfig { seed: run.seed.wrapping_add(index), ..run })
        };
        start_points.into_iter().flat_map(with_each_seed).collect()
    }
}

fn get_selected_levels(game: &Game) -> Range<usize> {
    get_start_level(game).map_or(0..game.levels.len(), |level| level..level + 1)
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let game = arguments.sources.build_game(&arguments.sources.to_build_options())?;
    let has_passed = if arguments.parking {
        check_safe_spots(&game)?
    } else {
        let reports = run_with_progress(&game, &arguments.list_runs(&game))?;
        print_reports(&game, &reports, arguments.json)?;
        reports.iter().all(Report::has_passed)
    };
    Ok(if has_passed { ExitCode::SUCCESS } else { FAULTS_FOUND_EXIT_CODE.into() })
}

/// Prints the safe spots, and returns whether there are none.
fn check_safe_spots(game: &Game) -> Result<bool> {
    let spots = check::find_safe_spots(game, get_selected_levels(game))?;
    spots.iter().try_for_each(print_line)?;
    if spots.is_empty() {
        print_line("No boss has a safe place to park.")?;
    }
    Ok(spots.is_empty())
}

fn run_with_progress<'a>(game: &'a Game, runs: &[RunConfig]) -> Result<Vec<Report<'a>>> {
    ensure!(!runs.is_empty(), "--checkpoints needs a level with a `checkpoint` command");
    let style = ProgressStyle::with_template("{bar:30} {pos} of {len} runs  {msg}")?;
    let bar = ProgressBar::new(runs.len() as u64).with_style(style);
    let reports = check::run_all(game, runs, |_, record| {
        if record.ending.is_some() {
            bar.inc(1);
        } else if record.in_play {
            let level = &game.levels[record.level].directory;
            bar.set_message(format!("{level}, column {}", record.column));
        }
    });
    bar.finish_and_clear();
    reports
}

fn print_reports(game: &Game, reports: &[Report], is_json: bool) -> Result<()> {
    if is_json {
        let runs = reports.iter().map(|report| &report.statistics).collect();
        let report = JsonReport { free_bytes: game.memory.free_bytes, runs };
        return print_line(serde_json::to_string_pretty(&report)?);
    }
    reports.iter().try_for_each(print_line)?;
    print_text(&game.memory)
}
