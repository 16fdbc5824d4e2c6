//! The tally at the end of a level.

use std::sync::LazyLock;

use xeo3_assets::parse::settings::GAME_FILE;
use xeo3_engine::base::state::{Outcome, PLAYER};
use xeo3_engine::gameplay::tally::STATISTICS;
use xeo3_machine::{Key, Model};
use xeo3_testing::driver::move_ship;
use xeo3_testing::sources::{Built, Sources};

use crate::driver::MenuDriver;

/// Two levels, each with two formations and three coins in the row at y 80, then a boss that
/// destroys itself after 2.5 seconds.
static GAME: LazyLock<Built> = LazyLock::new(|| {
    let script = "at column 0\nscroll stop
        wave 2 dart, x 100, y 80, gap 1, step 20, 0\nwave 2 dart, x 150, y 80, gap 1, step 20, 0
        wave 1 flame, x 200, y 140\nwait 100
        repeat 3\nwave 1 coin on left, x 70, y 80\nwait 20\nend
        wave 1 head on expire, x 200, y 20
        path expire\nwait 125\ndie";
    let enemies = "dart = { sprite = 'test/block' }
        head = { sprite = 'test/block', role = 'boss' }
        flame = { sprite = 'test/block', role = 'hazard' }";
    let tally =
        "formation = 1000\ncoin = 70\nboss_par_seconds = 60\nboss_second = 11\nno_hit = 9000";
    let sources = Sources::new(script, enemies).rule("levels", r#"["test", "test"]"#);
    let sources = sources.add_settings(GAME_FILE, "rewards", "max_multiplier = 8");
    sources.add_settings(GAME_FILE, "tally", tally).build()
});

/// Asserts that the tally comes to show each of `lines`, ignoring the spacing.
#[track_caller]
fn assert_tally(driver: &mut MenuDriver, lines: &[&str]) {
    driver.wait_for_text("LEVEL CLEAR");
    driver.run_frames(90, &[]);
    let text = driver.read_screen_text();
    let actual: Vec<String> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in lines {
        assert!(actual.iter().any(|it| it.contains(line)), "expected `{line}` in:\n{text}");
    }
}

fn start_game() -> MenuDriver {
    let mut driver = MenuDriver::new(&GAME.game, Model::Spectrum128);
    assert!(driver.wait_for_play());
    driver
}

fn play_level(driver: &mut MenuDriver) {
    move_ship(driver, 40, 80);
    driver.run_frames(400, &[Key::Space]);
}

#[test]
fn tally_itemizes_each_level_and_is_not_multiplied() {
    let mut driver = start_game();
    play_level(&mut driver);
    let score = driver.score();
    assert_eq!(score, 500 + 2 * 500 + 3 * 3 * 10);
    let total = format!("SCORE {:06}", score + 2000 + 210 + 627 + 9000);
    let lines = ["FORMATIONS 2 2000", "COINS 3 210", "BOSS TIME 3 627", "NO HIT 9000", &total];
    assert_tally(&mut driver, &lines);

    driver.wait_for_text("LEVEL 2");
    assert!(driver.wait_for_play());
    assert_eq!(driver.read_byte(PLAYER.chain), 2);
    move_ship(&mut driver, 200, 140);
    driver.run_frames(10, &[]);
    play_level(&mut driver);
    assert_tally(&mut driver, &["FORMATIONS 2 2000", "COINS 3 210", "BOSS TIME 3 627", "NO HIT 0"]);
    driver.wait_for_text("VICTORY");
}

#[test]
fn boss_time_scores_only_for_a_fight_under_par() {
    for (seconds, line) in [(0, "BOSS TIME 0 0"), (59, "BOSS TIME 59 11"), (61, "BOSS TIME 61 0")] {
        let mut driver = start_game();
        driver.write_bytes(STATISTICS.boss_seconds, &[seconds, 0]);
        driver.force_outcome(Outcome::Cleared);
        assert_tally(&mut driver, &[line]);
    }
}

#[test]
fn counts_stop_at_999_and_points_earn_lives() {
    let mut driver = start_game();
    driver.write_bytes(STATISTICS.coin_count, &998_u16.to_le_bytes());
    play_level(&mut driver);
    assert_tally(&mut driver, &["COINS 999 69930"]);
    assert_eq!(driver.read_byte(PLAYER.lives), 5);
}
