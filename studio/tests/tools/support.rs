//! Small levels for the tools to run.

use std::ops::Range;

use xeo3_game::Game;
use xeo3_studio::bots::Bot;
use xeo3_studio::check::Report;
use xeo3_studio::playthrough::Playthrough;
use xeo3_studio::run::RunConfig;
use xeo3_studio::session::StartPoint;
use xeo3_testing::sources::{Map, SOLID, Sources, blank_map, tile};

const ENEMIES: &str = r#"
drone = { sprite = "test/block", score = 100 }
rock = { sprite = "test/block", role = "obstacle" }
boss = { sprite = "test/block", role = "boss", armoured = true, hits = 10 }
soft_boss = { sprite = "test/block", role = "boss", hits = 10 }
eye = { sprite = "test/block", role = "weak_point" }
sign = { sprite = "test/block", role = "effect" }
unseen = { role = "effect" }
"#;

/// A level of `column_count` blank columns with `script`.
pub fn create_level(column_count: usize, script: &str) -> Sources {
    Sources::new(script, ENEMIES).map(&blank_map(column_count))
}

pub fn build_wall(map: &mut Map, columns: Range<usize>, rows: Range<usize>) {
    map[columns].iter_mut().for_each(|column| column[rows.clone()].fill(tile(5, SOLID)));
}

/// A run of `bot` through the first level.
pub fn create_run(bot: Bot) -> RunConfig {
    RunConfig::new(bot, StartPoint::Level(0))
}

pub fn play_run(game: &Game, run: RunConfig) -> Playthrough<'_> {
    run.run_playthrough(game, |_| true).unwrap()
}

pub fn report_run(game: &Game, run: RunConfig) -> Report<'_> {
    Report::new(run, &play_run(game, run))
}
