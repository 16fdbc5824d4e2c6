//! Runs through the shipped levels. No input is stored, so an edit to a level invalidates none.

use std::sync::LazyLock;

use xeo3_game::Game;
use xeo3_studio::bots::Bot;
use xeo3_studio::check::{self, Report};
use xeo3_studio::run::RunConfig;
use xeo3_studio::session::StartPoint;
use xeo3_testing::sources::SHIPPED;

use crate::support::report_run;

pub static GAME: LazyLock<&Game> = LazyLock::new(|| &SHIPPED.game);

/// The autopilot's game on normal, from the title.
pub static WHOLE_GAME: LazyLock<Report> =
    LazyLock::new(|| report_run(&GAME, RunConfig::new(Bot::Auto, StartPoint::WholeGame)));

pub fn list_level_runs(bot: Bot) -> impl Iterator<Item = RunConfig> {
    (0..GAME.levels.len()).map(move |level| RunConfig::new(bot, StartPoint::Level(level)))
}

/// `run` with `count` consecutive seeds. The first is `XEO3_SEED`, or 1: the tests that use this
/// state a rate, and are expected to pass with any value.
pub fn with_seeds(run: RunConfig, count: u64) -> impl Iterator<Item = RunConfig> {
    let first_seed: u64 = std::env::var("XEO3_SEED").map_or(1, |seed| seed.parse().unwrap());
    (0..count).map(move |index| RunConfig { seed: first_seed + index, ..run })
}

pub fn report_runs(runs: impl IntoIterator<Item = RunConfig>) -> Vec<Report<'static>> {
    let reports = check::run_all(&GAME, &Vec::from_iter(runs), |_, _| ()).unwrap();
    assert!(!reports.is_empty());
    reports
}

/// Fails with every report that does not satisfy `predicate`.
pub fn assert_all(reports: &[Report], predicate: impl Fn(&Report) -> bool) {
    let failures = reports.iter().filter(|report| !predicate(report));
    let failures: Vec<String> = failures.map(|it| format!("{:?}\n{it}", it.run)).collect();
    assert!(
        failures.is_empty(),
        "{} of {}:\n{}",
        failures.len(),
        reports.len(),
        failures.join("\n")
    );
}
