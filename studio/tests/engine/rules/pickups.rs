use xeo3_engine::base::state::{PLAYER, POOL_OVERFLOW_COUNT};
use xeo3_format::limits::MAX_FREE_ACTORS;
use xeo3_format::panel::{SCORE_FIELD, STATUS_FIELD};
use xeo3_format::records::{FULL_BAR, Sounds};
use xeo3_testing::driver::{GameDriver, RIGHT};
use xeo3_testing::sources::Built;

use super::{build_level, create_sources};

/// Builds a level in which a pickup with `role` drifts into the ship.
fn build_with_pickup(role: &str, extra_commands: &str) -> Built {
    let pickup = format!("pickup = {{ sprite = 'test/block', role = '{role}', score = 100 }}");
    create_sources(&format!("wave 1 pickup on left, x 60, y 80\n{extra_commands}"), &pickup).build()
}

fn collect_pickup(driver: &mut GameDriver) {
    driver.wait_until(&[], |it| it.score() > 0);
    driver.step_frames(3, &[]);
    assert_eq!(driver.score(), 100);
}

#[test]
fn dropped_coin_adds_to_coin_bar() {
    let built = build_level("wave 1 drone, x 100, y 80");
    let mut driver = GameDriver::new(&built);
    driver.fire_once();
    assert_eq!(driver.score(), 50);
    driver.wait_until(&[RIGHT], |it| it.actors().is_empty());
    driver.step_frames(10, &[]);
    assert_eq!((driver.panel_bars()[2], driver.count_sound(Sounds::coin)), (12, 1));
    assert_eq!((driver.panel_text(SCORE_FIELD).as_str(), driver.shield()), ("000060", FULL_BAR));
}

#[test]
fn coin_drops_when_pool_is_full() {
    let commands =
        format!("wave 1 drone, x 100, y 80\nwave {} ghost, x 9, y 9, gap 1", MAX_FREE_ACTORS + 3);
    let built = build_level(&commands);
    let mut driver = GameDriver::new(&built);
    driver.step_frames(30, &[]);
    assert!(driver.actors().len() == MAX_FREE_ACTORS && driver.read_byte(POOL_OVERFLOW_COUNT) > 0);
    driver.fire_once();
    driver.wait_until(&[RIGHT], |it| it.read_byte(PLAYER.bars.coins) == 12);
}

#[test]
fn full_coin_bar_raises_grade_or_refills_power() {
    let built = build_with_pickup("coin", "");
    let start = GameDriver::new(&built);
    let half = FULL_BAR / 2;
    for (before, after, name) in [
        ((0, half + 1), (1, half + 1), "TWIN"),
        ((0, half), (0, FULL_BAR), "PLAIN"),
        ((3, half + 1), (3, FULL_BAR), "SLOW"),
    ] {
        let mut driver = start.clone();
        driver.set_grade(before.0);
        driver.write_bytes(PLAYER.bars.power, &[before.1]);
        driver.write_bytes(PLAYER.bars.coins, &[FULL_BAR - 12]);
        collect_pickup(&mut driver);
        assert_eq!((driver.read_byte(PLAYER.grade), driver.read_byte(PLAYER.bars.power)), after);
        assert_eq!(driver.count_sound(Sounds::grade_up), usize::from(after.0 - before.0));
        driver.step_frames(70, &[]);
        assert_eq!((driver.panel_text(STATUS_FIELD).as_str(), driver.panel_bars()[2]), (name, 0));
    }
}

#[test]
fn extra_guns_fire_in_their_directions() {
    let darts = "wave 1 dart, x 10, y 80\nwave 1 dart, x 96, y 24\nwave 1 dart, x 96, y 136";
    for (role, target) in [("rear_shot", 80), ("upper_shot", 24), ("lower_shot", 136)] {
        let built = build_with_pickup(role, darts);
        let mut driver = GameDriver::new(&built);
        collect_pickup(&mut driver);
        assert_eq!(driver.count_sound(Sounds::pickup), 1);
        driver.fire_once();
        let survivors: Vec<i32> = driver.actors().iter().map(|it| it.y).collect();
        assert!(
            survivors.len() == 2 && !survivors.contains(&target),
            "{role}: survivors {survivors:?}"
        );
    }
}

#[test]
fn speed_up_expires() {
    let built = build_with_pickup("speed_up", "");
    let mut driver = GameDriver::new(&built);
    collect_pickup(&mut driver);
    for (wait, speed) in [(0, 3), (90, 3), (10, 2)] {
        driver.step_frames(wait, &[]);
        let from = driver.ship().x;
        driver.step_frame(&[RIGHT]);
        assert_eq!(driver.ship().x - from, speed);
    }
}

#[test]
fn shield_pickup_saturates_at_full_bar() {
    let built = build_with_pickup("shield", "");
    for (before, after) in [(10, 58), (90, FULL_BAR)] {
        let mut driver = GameDriver::new(&built);
        driver.write_bytes(PLAYER.bars.shield, &[before]);
        collect_pickup(&mut driver);
        assert_eq!(driver.shield(), after);
    }
}

#[test]
fn panel_bars_track_values_on_both_screens() {
    let built = create_sources("", "").rule("power_seconds", "480").build();
    let mut driver = GameDriver::new(&built);
    for bars in [[1, 95, 8], [96, 7, 9], [47, 48, 96], [48, 41, 0]] {
        driver.write_bytes(PLAYER.bars, &bars);
        driver.step_frames(50, &[]);
        for _ in ["one screen", "the other"] {
            assert_eq!(driver.panel_bars(), bars);
            driver.step_frame(&[]);
        }
    }
}
