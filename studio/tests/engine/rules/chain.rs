//! The score multiplier.

use xeo3_assets::parse::settings::GAME_FILE;
use xeo3_engine::base::state::PLAYER;
use xeo3_format::panel::CHAIN_FIELD;
use xeo3_format::records::{FULL_BAR, Sounds};
use xeo3_testing::driver::{FIRE, GameDriver};
use xeo3_testing::sources::Sources;

use super::{build_level, create_sources, create_wall_map};

/// Formations of two darts, 100 frames apart, in the ship's line of fire.
const FORMATIONS: &str = "repeat 6\nwave 2 dart on left, x 150, y 80, gap 20\nwait 100\nend";

fn create_chain_sources(commands: &str, enemies: &str, max_multiplier: u8) -> Sources {
    let setting = format!("max_multiplier = {max_multiplier}");
    create_sources(commands, enemies).add_settings(GAME_FILE, "rewards", &setting)
}

#[test]
fn each_formation_raises_the_multiplier_up_to_the_maximum() {
    let built = create_chain_sources(FORMATIONS, "", 4).build();
    let mut driver = GameDriver::new(&built);
    let mut expected_score = 0;
    assert_eq!(driver.panel_text(CHAIN_FIELD), "1");
    for (multiplier, next) in [(1, "2"), (2, "3"), (3, "4"), (4, "4"), (4, "4")] {
        driver.step_frames(99, &[FIRE]);
        expected_score += multiplier * (2 * 80 + 500);
        assert_eq!((driver.score(), driver.panel_text(CHAIN_FIELD)), (expected_score, next.into()));
    }
    assert_eq!([Sounds::chain, Sounds::bonus].map(|it| driver.count_sound(it)), [3, 2]);
}

#[test]
fn game_without_chain_scores_once_and_shows_no_multiplier() {
    let built = build_level(FORMATIONS);
    let mut driver = GameDriver::new(&built);
    driver.step_frames(299, &[FIRE]);
    assert_eq!((driver.score(), driver.panel_text(CHAIN_FIELD)), (3 * 660, String::new()));
}

#[test]
fn lone_enemy_and_incomplete_formation_leave_the_multiplier_unchanged() {
    let commands =
        "wave 1 dart, x 100, y 80\nwave 2 dart on left, x 30, y 20, gap 60, step 100, 60";
    let built = create_chain_sources(commands, "", 8).build();
    let mut driver = GameDriver::new(&built);
    driver.write_bytes(PLAYER.chain, &[2]);
    driver.step_frames(150, &[FIRE]);
    assert_eq!((driver.score(), driver.read_byte(PLAYER.chain)), (3 * 2 * 80, 2));
}

#[test]
fn any_hit_resets_the_multiplier() {
    for (commands, wall_column) in [
        ("wave 1 ghost on shoot, x 120, y 80\npath shoot\nfire left", 100),
        ("wave 1 rock on left, x 90, y 80", 100),
        ("", 10),
    ] {
        let built =
            create_chain_sources(commands, "", 8).map(&create_wall_map(wall_column)).build();
        let mut driver = GameDriver::new(&built);
        driver.write_bytes(PLAYER.chain, &[7]);
        driver.wait_until(&[], |it| it.shield() < FULL_BAR);
        assert_eq!(driver.read_byte(PLAYER.chain), 0, "{commands}");
    }
}

#[test]
fn multiplied_score_carries_awards_every_life_and_saturates() {
    let prize = "prize = { sprite = 'test/block', score = 9999 }";
    let sources = create_chain_sources("wave 1 prize, x 100, y 80", prize, 9);
    let built = sources.rule("life_every", "10000").build();
    for (score, next_life, expected_score, expected_lives) in
        [([0, 0, 0x09], 0x01, 90_000, 0x12), ([0x95, 0, 0], 0x96, 999_999, 0x07)]
    {
        let mut driver = GameDriver::new(&built);
        driver.write_bytes(PLAYER.chain, &[8]);
        driver.write_bytes(PLAYER.score, &score);
        driver.write_bytes(PLAYER.next_life, &[next_life]);
        driver.fire_once();
        assert_eq!(
            (driver.score(), driver.read_byte(PLAYER.lives)),
            (expected_score, expected_lives)
        );
    }
}
