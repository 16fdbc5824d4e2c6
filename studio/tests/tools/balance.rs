//! The shipped levels can be won, need skill, and increase in difficulty.

use rayon::prelude::*;
use xeo3_studio::bots::Bot;
use xeo3_studio::check::{self, Report};
use xeo3_studio::playthrough::Ending;
use xeo3_studio::run::RunConfig;

use crate::shipped::{GAME, WHOLE_GAME, assert_all, list_level_runs, report_runs, with_seeds};
use crate::support::{create_run, report_run};

/// Requires that each of `runs` can satisfy `predicate`. The autopilot is a randomised search, so
/// one success proves that, and it gets several seeds.
fn assert_achievable(runs: impl Iterator<Item = RunConfig>, predicate: fn(&Report) -> bool) {
    const MAX_ATTEMPTS: u64 = 8;
    let search = |run| {
        let success =
            with_seeds(run, MAX_ATTEMPTS).map(|run| report_run(&GAME, run)).find(predicate);
        success.unwrap_or_else(|| report_run(&GAME, run))
    };
    let reports: Vec<_> = Vec::from_iter(runs).into_par_iter().map(search).collect();
    assert_all(&reports, predicate);
}

#[test]
fn autopilot_finishes_the_game_on_one_credit() {
    assert!(WHOLE_GAME.has_finished(), "{}", *WHOLE_GAME);
}

#[test]
fn screen_is_never_empty_for_over_three_seconds() {
    assert!(WHOLE_GAME.empty_intervals.is_empty(), "{}", *WHOLE_GAME);
}

#[test]
fn every_spawn_from_behind_has_a_warning() {
    assert!(WHOLE_GAME.unwarned_spawns.is_empty(), "{}", *WHOLE_GAME);
}

#[test]
fn still_bot_loses_in_the_first_level() {
    let report = report_run(&GAME, create_run(Bot::Still));
    assert_eq!(report.last.ending, Some(Ending::GameOver), "{report}");
}

#[test]
#[ignore = "slow"]
fn every_level_can_be_finished_without_a_hit() {
    assert_achievable(list_level_runs(Bot::Auto), |it| it.has_finished() && it.hits.is_empty());
}

#[test]
#[ignore = "slow"]
fn weakest_weapon_can_finish_from_every_checkpoint() {
    let checkpoints = (0..GAME.levels.len()).flat_map(|it| check::list_checkpoints(&GAME, it));
    let runs =
        checkpoints.map(|it| RunConfig::new(Bot::Auto, it)).chain(list_level_runs(Bot::Auto));
    let weakest = runs.map(|mut run| {
        run.game_config.grade = Some(1);
        run
    });
    assert_achievable(weakest, |report| report.has_finished() && report.deaths.is_empty());
}

#[test]
#[ignore = "slow"]
fn clumsy_bot_clears_the_first_level_in_at_least_85_percent_of_runs() {
    let reports = report_runs(with_seeds(create_run(Bot::Clumsy), 20));
    let cleared_count = reports.iter().filter(|report| report.has_finished()).count();
    assert!(cleared_count >= 17, "{cleared_count} of {} runs", reports.len());
}

/// Adjacent levels differ by less than the variance between seeds, so this compares pairs.
#[test]
#[ignore = "slow"]
fn clumsy_bot_loses_more_lives_in_each_third_of_the_game() {
    let reports = report_runs(list_level_runs(Bot::Clumsy).flat_map(|run| with_seeds(run, 16)));
    let count_deaths = |reports: &[Report]| reports.iter().map(|report| report.deaths.len()).sum();
    let death_counts: Vec<usize> = reports.chunks(reports.len() / 3).map(count_deaths).collect();
    assert!(death_counts.is_sorted_by(|earlier, later| earlier < later), "{death_counts:?}");
}

#[test]
#[ignore = "slow"]
fn no_boss_has_a_safe_spot() {
    let spots = check::find_safe_spots(&GAME, 0..GAME.levels.len()).unwrap();
    assert!(spots.is_empty(), "{spots:#?}");
}
