//! The rate of dropped frames in the shipped levels, and their use of the pools.
//!
//! The limits here are what the levels achieve. They miss the goals in `docs/performance.md`, so
//! lower them as the engine gets faster.

use xeo3_machine::Model;
use xeo3_studio::bots::Bot;
use xeo3_studio::check::Report;
use xeo3_studio::run::RunConfig;
use xeo3_studio::session::{Difficulty, get_top_grade};

use crate::shipped::{GAME, WHOLE_GAME, assert_all, list_level_runs, report_runs, with_seeds};

/// Every level on the 128 and on the +3, with `seed_count` seeds.
fn list_runs(bot: Bot, seed_count: u64) -> impl Iterator<Item = RunConfig> {
    let runs = list_level_runs(bot).flat_map(move |run| with_seeds(run, seed_count));
    runs.flat_map(|mut run| {
        [Model::Spectrum128, Model::Plus3].map(|model| {
            run.game_config.model = model;
            run
        })
    })
}

/// The dropped frames of `reports`, and all their frames.
fn count_frames(reports: &[Report]) -> (usize, usize) {
    let statistics = || reports.iter().map(|report| &report.statistics);
    (
        statistics().map(|it| it.dropped_frame_count).sum(),
        statistics().map(|it| it.frame_count).sum(),
    )
}

/// Requires at most one dropped frame in `min_frames_per_drop`, and no full pool.
fn assert_drop_rate(reports: &[Report], min_frames_per_drop: usize) {
    let levels = reports.chunk_by(|left, right| left.statistics.level == right.statistics.level);
    let by_level: Vec<_> = levels.map(count_frames).collect();
    let (dropped_count, frame_count) = count_frames(reports);
    let summary = format!(
        "{:?}: {dropped_count} of {frame_count} frames dropped; by level, {by_level:?}",
        reports[0].run.bot
    );
    println!("{summary}");
    assert!(
        dropped_count * min_frames_per_drop <= frame_count,
        "{summary}; the limit is 1 in {min_frames_per_drop}"
    );
    assert_all(reports, |report| report.pool_overflows.is_empty());
}

#[test]
fn autopilot_drops_at_most_1_frame_in_2000_in_the_whole_game() {
    assert_drop_rate(std::slice::from_ref(&WHOLE_GAME), 2000);
}

#[test]
#[ignore = "slow"]
fn autopilot_drops_at_most_1_frame_in_5000_over_all_difficulties_models_and_weapons() {
    let mut runs = Vec::new();
    for mut run in list_runs(Bot::Auto, 1) {
        for difficulty in [Difficulty::Easy, Difficulty::Normal, Difficulty::Hard] {
            for grade in [None, Some(get_top_grade(&GAME))] {
                (run.game_config.difficulty, run.game_config.grade) = (difficulty, grade);
                runs.push(run);
            }
        }
    }
    assert_drop_rate(&report_runs(runs), 5000);
}

#[test]
#[ignore = "slow"]
fn clumsy_bot_drops_at_most_1_frame_in_2000() {
    assert_drop_rate(&report_runs(list_runs(Bot::Clumsy, 4)), 2000);
}

#[test]
#[ignore = "slow"]
fn wanderer_drops_at_most_1_frame_in_1000() {
    let reports = report_runs(list_runs(Bot::Wanderer, 2));
    assert_drop_rate(&reports, 1000);
    assert_all(&reports, |report| report.has_finished());
}

#[test]
#[ignore = "slow"]
fn levels_end_and_no_pool_overflows_when_nothing_is_shot() {
    let reports = report_runs(list_runs(Bot::Pacifist, 1));
    assert_all(&reports, |report| report.has_finished() && report.pool_overflows.is_empty());
}
