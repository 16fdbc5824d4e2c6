use xeo3_engine::base::state::{Outcome, PLAYER};
use xeo3_engine::gameplay::ship::{DYING_FRAMES, SHIP};
use xeo3_format::panel::{LIVES_FIELD, SCORE_FIELD};
use xeo3_format::records::{FULL_BAR, Sounds};
use xeo3_testing::driver::{FIRE, GameDriver, PAUSE, RIGHT};
use xeo3_testing::sources::{SOLID, blank_map, tile};

use super::{build_level, create_sources};

const FLAME: &str = "wave 1 flame, x 200, y 140";

/// Destroys the ship: moves it into the flame with a shield of 1.
fn destroy_ship(driver: &mut GameDriver) {
    driver.write_bytes(PLAYER.bars.shield, &[1]);
    driver.move_ship(200, 140);
    driver.wait_until(&[], |it| it.read_byte(SHIP.dying_frames) > 0);
}

fn wait_for_next_life(driver: &mut GameDriver) {
    driver.wait_until(&[], |it| it.has_outcome(Outcome::Died));
    driver.step_frame(&[]);
}

#[test]
fn empty_shield_costs_life_grade_and_extra_guns() {
    let built = build_level(FLAME);
    let mut driver = GameDriver::new(&built);
    driver.set_grade(1);
    driver.write_bytes(PLAYER.extra_guns, &[0b111]);
    for lives in ["02", "01"] {
        destroy_ship(&mut driver);
        driver.step_frames(30, &[FIRE, RIGHT]);
        assert_eq!((driver.shot_count(), driver.ship().x), (0, 200));
        wait_for_next_life(&mut driver);
        assert_eq!(
            (driver.panel_text(LIVES_FIELD).as_str(), driver.read_byte(PLAYER.grade)),
            (lives, 0)
        );
        assert_eq!(driver.panel_bars(), [FULL_BAR, FULL_BAR, 0]);
        driver.step_frame(&[FIRE]);
        assert_eq!(driver.shot_count(), 1);
    }
    assert_eq!(driver.count_sound(Sounds::death), 2);
}

#[test]
fn new_life_is_invulnerable_for_safe_frames() {
    let built = create_sources("wave 1 flame, x 40, y 80", "").rule("safe_frames", "60").build();
    assert_eq!(GameDriver::new(&built).wait_until(&[], |it| it.shield() < FULL_BAR), 60);
}

#[test]
fn play_resumes_at_checkpoint_clear_of_terrain() {
    let mut map = blank_map(120);
    map[20..50].iter_mut().for_each(|column| column[6..15].fill(tile(4, SOLID)));
    let commands =
        format!("{FLAME}\nat column 45\ncheckpoint\nscroll 0.5\nwave 1 dart, x 100, y 10");
    let built = create_sources(&commands, "").map(&map).build();
    let mut driver = GameDriver::new(&built);
    driver.move_ship(40, 30);
    driver.wait_until(&[], |it| it.column() == 50);
    assert_eq!(driver.count_sound(Sounds::checkpoint), 1);
    destroy_ship(&mut driver);
    wait_for_next_life(&mut driver);
    assert!((45..=46).contains(&driver.column()));
    assert_eq!(driver.single_actor().y, 10);
    driver.step_frames(100, &[]);
    assert_eq!((driver.shield(), driver.column()), (FULL_BAR, 52));
}

#[test]
fn pause_during_death_costs_one_life() {
    let built = build_level(FLAME);
    let mut start = GameDriver::new(&built);
    destroy_ship(&mut start);
    for wait in [0, 50, DYING_FRAMES - 3] {
        let mut driver = start.clone();
        driver.step_frames(wait.into(), &[]);
        driver.step_frame(&[PAUSE]);
        assert!(driver.has_outcome(Outcome::Paused));
        for keys in [&[][..], &[PAUSE], &[]] {
            driver.run_frames(10, keys);
        }
        driver.wait_until(&[], |it| it.shield() == FULL_BAR);
        assert_eq!(driver.read_byte(PLAYER.lives), 2);
    }
}

#[test]
fn score_awards_lives_and_both_saturate() {
    let built = build_level("wave 1 dart, x 100, y 80");
    let start = GameDriver::new(&built);
    for (score, next_life, lives, shown, earned) in [
        ([0x02, 0x99, 0x19], 0x03, 0x03, ["029999", "03"], 0),
        ([0x02, 0x99, 0x20], 0x03, 0x09, ["030000", "10"], 1),
        ([0x05, 0x99, 0x90], 0x06, 0x99, ["060070", "99"], 0),
        ([0x98, 0x99, 0x90], 0x99, 0x03, ["990070", "04"], 1),
        ([0x99, 0x99, 0x90], 0xFF, 0x03, ["999999", "03"], 0),
    ] {
        let mut driver = start.clone();
        driver.write_bytes(PLAYER.score, &score);
        driver.write_bytes(PLAYER.next_life, &[next_life]);
        driver.write_bytes(PLAYER.lives, &[lives]);
        driver.fire_once();
        driver.step_frames(12, &[]);
        assert_eq!([SCORE_FIELD, LIVES_FIELD].map(|field| driver.panel_text(field)), shown);
        assert_eq!(driver.count_sound(Sounds::extra_life), earned);
    }
}
