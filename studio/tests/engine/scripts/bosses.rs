//! Phases, parts, forms and large hit counts.

use xeo3_engine::gameplay::ship::SHIP;
use xeo3_format::panel::STATUS_FIELD;
use xeo3_format::records::{FULL_BAR, Sounds, flag};
use xeo3_testing::driver::{FIRE, GameDriver};
use xeo3_testing::sources::{Built, ink};

use super::{create_sources, get_positions};

fn build_fight(commands: &str, enemies: &str) -> Built {
    create_sources(&format!("scroll stop\n{commands}"), enemies)
        .image("giant", [48, 48], |_, _| ink(3))
        .image("titan", [32, 64], |_, _| ink(4))
        .build()
}

/// The colour that is shown at a pixel of the playfield, without its brightness.
fn get_colour(driver: &GameDriver, x: usize, y: usize) -> u8 {
    driver.machine.shown_screen().colour(x + 8, y) % 8
}

#[test]
fn boss_takes_exactly_its_hits_beyond_255() {
    let script = "wave 1 colossus on first, x 70
        path first\nwhen hits 290 goto second
        path second\nmove 0, 1 for 1\nwait until hits 256\nmove 0, 1 for 1\nwhen hits 100 goto third\nwait 1
        path third\nmove 0, 1 for 1\nwait 1";
    let built = build_fight(
        script,
        "colossus = { sprite = 'test/block', role = 'boss', hits = 320, score = 1 }",
    );
    let mut driver = GameDriver::new(&built);
    driver.step_frames(20, &[]);
    for hits in (1..=320).rev() {
        let phase = [290, 256, 100].iter().filter(|threshold| hits <= **threshold).count();
        assert_eq!(get_positions(&driver), [[70, 80 + phase as i32]], "{hits} hits");
        if hits % 80 == 0 {
            driver.step_frames(20, &[]);
            assert_eq!(
                usize::from(driver.panel_bar(STATUS_FIELD)),
                usize::from(FULL_BAR) * hits / 320
            );
        }
        driver.fire_once();
        driver.step_frames(4, &[]);
    }
    assert_eq!((driver.count_sound(Sounds::hit), driver.score()), (320, 1));
}

#[test]
fn armour_opens_when_the_parts_are_destroyed() {
    let script = "wave 1 keep on guard, x 200
        path guard\nchild dart at 0, -40\nchild dart at 0, 40\nchild rock at 20, 0
        wait until parts 0\narmour off\nwhen hits 2 goto close\nwait 1
        path close\narmour on\nwait 150\narmour off";
    let built = build_fight(
        script,
        "keep = { sprite = 'test/block', role = 'boss', armoured = true, hits = 3 }",
    );
    let mut driver = GameDriver::new(&built);
    let mut fire_at = |y| {
        driver.move_ship(40, y);
        driver.fire_once();
        driver.step_frames(10, &[]);
        driver.actors()[0].hits
    };
    assert_eq!([80, 40, 80, 120, 80, 80].map(&mut fire_at), [3, 3, 3, 3, 2, 2]);
    driver.wait_until(&[FIRE], |it| it.actors().is_empty());
}

#[test]
fn second_form_starts_when_the_first_is_destroyed() {
    for (first, second) in [("block", "block"), ("giant", "titan")] {
        let enemies = format!(
            "larva = {{ sprite = 'test/{first}', role = 'boss', hits = 2, score = 1, death = 'transform' }}
            adult = {{ sprite = 'test/{second}', role = 'boss', hits = 3, score = 10 }}"
        );
        let built =
            build_fight("wave 1 larva, x 150\npath transform\nwait 60\nbecome adult", &enemies);
        let mut driver = GameDriver::new(&built);
        driver.wait_until(&[FIRE], |it| it.score() == 1);
        driver.step_frames(150, &[]);
        assert_eq!((driver.single_actor().hits, driver.panel_bar(STATUS_FIELD)), (3, FULL_BAR));
        assert_eq!(driver.read_byte(SHIP.has_won), 0);
        assert_eq!(get_colour(&driver, 150, 52), if second == "titan" { 4 } else { 0 });
        driver.wait_until(&[FIRE], |it| it.read_byte(SHIP.has_won) != 0);
        assert_eq!(driver.score(), 11);
    }
}

#[test]
fn next_big_boss_waits_for_the_last_one_to_vanish() {
    let enemies = "queen = { sprite = 'test/giant', role = 'boss', score = 1, death = 'linger' }
        king = { sprite = 'test/titan', role = 'boss' }";
    let script =
        "wave 1 queen, x 150\nwait until clear\nwave 1 king, x 200\npath linger\nwait 140\nvanish";
    let built = build_fight(script, enemies);
    let mut driver = GameDriver::new(&built);
    driver.wait_until(&[FIRE], |it| it.score() == 1);
    for frame in 0..138 {
        driver.step_frame(&[]);
        assert_eq!(get_colour(&driver, 150, 60), 3, "frame {frame}");
    }
    driver.wait_until(&[], |it| it.actors().iter().any(|actor| actor.has(flag::BOSS)));
    driver.step_frame(&[]);
    assert_eq!(get_colour(&driver, 200, 52), 4);
}
