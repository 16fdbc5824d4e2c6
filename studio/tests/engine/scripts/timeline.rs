//! Waiting for a clear screen, and checkpoints.

use xeo3_engine::base::state::PLAYER;
use xeo3_engine::gameplay::ship::SHIP;
use xeo3_format::opcodes::CLEAR_POLL_FRAMES;
use xeo3_testing::driver::{FIRE, GameDriver};
use xeo3_testing::sources::{SOLID, blank_map, tile};

use super::create_sources;

const POLL_FRAMES: usize = CLEAR_POLL_FRAMES as usize;

fn has_marker(driver: &GameDriver) -> bool {
    driver.actors().iter().any(|actor| actor.y == 5)
}

fn has_won(driver: &GameDriver) -> bool {
    driver.read_byte(SHIP.has_won) != 0
}

#[test]
fn level_ends_despite_enemies_that_cannot_be_destroyed() {
    let enemies = "unseen = { hits = 1 }\nplated = { sprite = 'test/block', armoured = true }";
    let paths = "path park\nmove -2, 0 for 50\nwait 1\npath orbit\nrepeat\ncircle radius 9\nend
        path above\nmove -2, -2 for 50\nwait 1";
    let at_rest = "wave 4 dart, gap 1\nwave 1 rock on park\nwave 1 unseen on park\nwave 1 plated on park\nwave 1 dart on above";
    for (waves, expected_frames) in [(at_rest, 50..70), ("wave 1 rock on orbit, x 200", 400..520)] {
        let built = create_sources(&format!("scroll stop\n{waves}\n{paths}"), enemies).build();
        let frames = GameDriver::new(&built).wait_until(&[], has_won);
        assert!(expected_frames.contains(&frames), "{frames} frames for {waves}");
    }
}

#[test]
fn level_waits_for_a_target_and_for_an_obstacle_that_leaves() {
    let built = create_sources(
        "scroll stop\nwave 1 dart, x 200\nwait until clear\nwave 1 rock on left, y 20",
        "",
    )
    .build();
    let mut driver = GameDriver::new(&built);
    driver.step_frames(700, &[]);
    assert_eq!(driver.single_actor().x, 200);
    driver.fire_once();
    assert!((255..280).contains(&driver.wait_until(&[], has_won)));
}

#[test]
fn next_wave_starts_early_if_few_enough_enemies_are_left() {
    // Each case is a command, the number of kills that ends it, and otherwise its length in frames.
    for (command, kill_count, timeout_frames) in [
        ("wait 403 or clear", 3, 403),
        ("wait 400 or 1 left", 2, 400),
        ("at column 80 or clear", 3, 403),
        ("at column 80 or 2 left", 1, 403),
    ] {
        let script =
            format!("wave 3 dart, x 100, gap 1, step 30, 0\n{command}\nwave 1 ghost, x 9, y 5");
        let built = create_sources(&script, "").build();
        let mut driver = GameDriver::new(&built);
        let frames = driver.clone().wait_until(&[], has_marker);
        assert!(frames.abs_diff(timeout_frames) <= 1, "{command}: {frames} frames");
        for _ in 0..kill_count {
            driver.step_frames(2 * POLL_FRAMES, &[]);
            assert!(!has_marker(&driver), "{command}");
            driver.fire_once();
        }
        assert!(driver.wait_until(&[], has_marker) <= POLL_FRAMES + 1, "{command}");
    }
}

#[test]
fn checkpoint_restarts_at_the_column_where_it_ran() {
    let mut map = blank_map(400);
    // After the first screens, the middle rows are solid.
    map[45..].iter_mut().for_each(|column| column[9..11].fill(tile(2, SOLID)));
    for wait in [
        "wait 400",
        "scroll 0.5\nwait 640\nscroll 1",
        "wave 1 dart on slow, y 20, x 200\nwait until clear",
        "wave 1 dart, y 20, x 200\nat column 90 or clear",
    ] {
        let script = format!("at column 40\n{wait}\ncheckpoint\npath slow\nwait 370\nvanish");
        let built = create_sources(&script, "").map(&map).build();
        let mut driver = GameDriver::new(&built);
        driver.move_ship(40, 20);
        let start = driver.read_word(PLAYER.checkpoint);
        driver.wait_until(&[], |it| it.read_word(PLAYER.checkpoint) != start);
        let expected = driver.column();
        driver.move_ship(40, 80);
        driver.wait_until(&[FIRE], |it| !it.is_playing());
        assert!(driver.wait_for_play());
        assert!(
            expected > 75 && driver.column().abs_diff(expected) <= 1,
            "{wait}: {} for {expected}",
            driver.column()
        );
        assert!(driver.ship().y.abs_diff(80) >= 16, "{wait}: {:?}", driver.ship());
    }
}
