//! Has bots play levels, and reports what a level's author needs to know.

mod report;
mod safe_spots;
mod statistics;

use anyhow::Result;
use rayon::prelude::*;
use xeo3_game::Game;

use crate::playthrough::FrameRecord;
use crate::run::RunConfig;
use crate::session::StartPoint;
pub use report::{Incident, Report};
pub use safe_spots::{SafeSpot, find_safe_spots};
pub use statistics::RunStatistics;

/// Plays `runs` in parallel. `on_progress` receives the index and the latest record of a run every
/// few frames, and once more when it has ended.
pub fn run_all<'a>(
    game: &'a Game,
    runs: &[RunConfig],
    on_progress: impl Fn(usize, FrameRecord) + Sync,
) -> Result<Vec<Report<'a>>> {
    let create_report = |(index, run): (usize, &RunConfig)| {
        let playthrough = run.run_playthrough(game, |playthrough| {
            on_progress(index, playthrough.last_record());
            true
        })?;
        on_progress(index, playthrough.last_record());
        Ok(Report::new(*run, &playthrough))
    };
    runs.par_iter().with_max_len(1).enumerate().map(create_report).collect()
}

/// A start point for each checkpoint of the level with index `level`.
pub fn list_checkpoints(game: &Game, level: usize) -> impl Iterator<Item = StartPoint> {
    let count = game.levels[level].layout.checkpoints.len();
    (0..count).map(move |index| StartPoint::Checkpoint { level, index })
}
