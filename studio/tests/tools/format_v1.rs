//! The sources of the first release still build and play, whatever the shipped game becomes.

use xeo3_game::{Game, Options};
use xeo3_studio::bots::Bot;
use xeo3_studio::run::RunConfig;
use xeo3_studio::session::StartPoint;
use xeo3_testing::format_v1::extract_sources;
use xeo3_testing::sources::Built;

use crate::support::report_run;

fn build_game(level: Option<&str>) -> Game {
    let options = Options { level: level.map(String::from), ..Options::default() };
    Built::from(extract_sources().path(), &options).game
}

#[test]
fn format_v1_sources_build_without_warnings() {
    for (level, expected_level_count) in [(None, 6), (Some("starter"), 1)] {
        let game = build_game(level);
        assert_eq!(game.levels.len(), expected_level_count);
        assert_eq!(game.warnings.to_string(), "");
    }
}

#[test]
#[ignore = "slow"]
fn autopilot_finishes_format_v1_sources() {
    for (level, start) in [(None, StartPoint::WholeGame), (Some("starter"), StartPoint::Level(0))] {
        let game = build_game(level);
        let report = report_run(&game, RunConfig::new(Bot::Auto, start));
        assert!(report.has_finished(), "{report}");
    }
}
