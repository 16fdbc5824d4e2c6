//! The rate of the power drain, and its dependence on coins.

use xeo3_assets::parse::settings::{GAME_FILE, WEAPONS_FILE};
use xeo3_engine::base::state::PLAYER;
use xeo3_format::records::FULL_BAR;
use xeo3_testing::driver::GameDriver;

use super::create_sources;

/// With `power_seconds = 48`, the bar loses a step in this many frames.
const PERIOD_FRAMES: usize = 25;

#[test]
fn power_drains_only_for_a_time_after_a_coin_appears() {
    let sources = create_sources("wave 1 drone, x 100, y 80\nwait 900\nwave 1 coin, x 99, y 9", "");
    let built = sources.add_settings(GAME_FILE, "rewards", "coin_drain_seconds = 5").build();
    let mut driver = GameDriver::new(&built);
    let step_count = (250 / PERIOD_FRAMES) as u8;
    driver.step_frames(300, &[]);
    assert_eq!(driver.read_byte(PLAYER.bars.power), FULL_BAR);
    driver.fire_once();
    // The first coin is dropped by the drone, and the second is a wave.
    for coin_count in 1..=2 {
        driver.step_frames(500, &[]);
        assert_eq!(driver.read_byte(PLAYER.bars.power), FULL_BAR - coin_count * step_count);
    }
}

#[test]
fn each_grade_drains_at_its_own_rate() {
    let grade = |drain| {
        format!(
            "{{ name = 'A', shot = 'a', offsets = [0], delay = 7, sound = 'shot', drain = {drain} }}"
        )
    };
    let weapons = format!(
        "shot.a = {{ picture = 'test/plain', velocity = [8, 0], damage = 1 }}
        extra = {{ rear = 'a', upper = 'a', lower = 'a' }}
        grade = [{}]",
        [1, 5, 12].map(grade).join(", ")
    );
    let built = create_sources("", "").file(WEAPONS_FILE, &weapons).build();
    let mut driver = GameDriver::new(&built);
    driver.set_grade(2);
    for (next_grade, step_count) in [(1, 8), (0, 20)] {
        let frame_count = driver.wait_until(&[], |it| it.read_byte(PLAYER.grade) == next_grade);
        assert_eq!(frame_count, step_count * PERIOD_FRAMES);
        assert_eq!(driver.read_byte(PLAYER.bars.power), FULL_BAR);
    }
}
