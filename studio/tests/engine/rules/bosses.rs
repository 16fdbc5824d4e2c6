use xeo3_engine::base::state::{Outcome, PLAYER};
use xeo3_engine::gameplay::ship::SHIP;
use xeo3_engine::render::terrain::SCROLL;
use xeo3_format::limits::MAX_FREE_ACTORS;
use xeo3_format::panel::STATUS_FIELD;
use xeo3_format::records::FULL_BAR;
use xeo3_testing::driver::{FIRE, GameDriver, RIGHT};
use xeo3_testing::sources::{Built, ink};

use super::create_sources;

const ACTOR_TYPES: &str = "
head = { sprite = 'test/block', role = 'boss', hits = 4 }
giant = { sprite = 'test/giant', role = 'boss', hits = 4, score = 5000 }
keep = { sprite = 'test/giant', role = 'boss', hits = 4, armoured = true }
eye = { role = 'weak_point' }";

fn build_fight(commands: &str) -> Built {
    create_sources(&format!("scroll stop\n{commands}"), ACTOR_TYPES)
        .image("giant", [48, 48], |_, _| ink(3))
        .build()
}

/// Returns a driver at a frame in which the boss has spawned and the panel shows its health.
fn start_fight(built: &Built) -> GameDriver<'_> {
    let mut driver = GameDriver::new(built);
    driver.wait_until(&[], |it| !it.actors().is_empty());
    driver.step_frames(20, &[]);
    driver
}

#[test]
fn sub_boss_stops_scroll_and_shows_health() {
    let built = build_fight(
        "wave 1 head on snake, x 150, y 80\nwait until clear\nscroll 1
        path snake\nchild rock at 16, 0\nchild rock at 32, 0",
    );
    let mut driver = start_fight(&built);
    for remaining_hits in (1..=4).rev() {
        assert_eq!(
            (driver.panel_bar(STATUS_FIELD), driver.read_byte(SCROLL.speed)),
            (FULL_BAR / 4 * remaining_hits, 0)
        );
        driver.fire_once();
        driver.step_frames(20, &[]);
    }
    assert_eq!((driver.panel_text(STATUS_FIELD).as_str(), driver.actors().len()), ("PLAIN", 0));
    assert_ne!(driver.read_byte(SCROLL.speed), 0);
}

#[test]
fn armoured_boss_takes_damage_only_through_weak_point() {
    let built = build_fight("wave 1 keep on watch, x 150, y 80\npath watch\nchild eye at -20, -16");
    let mut driver = start_fight(&built);
    driver.fire_once();
    assert_eq!(driver.actors()[0].hits, 4);
    driver.move_ship(40, 64);
    driver.fire_once();
    assert_eq!(driver.actors()[0].hits, 3);
    driver.wait_until(&[FIRE], |it| it.actors().is_empty());
}

#[test]
fn boss_changes_phase_at_hit_thresholds() {
    let built = build_fight(
        "wave 1 giant on first, x 150, y 80
        path first\nwhen hits 3 goto second\nrepeat 9\ncall idle\nend\npath idle\nwait 100
        path second\nwhen hits 1 goto third\nmove 1, 0 for 10\nwait 1
        path third\nmove 1, 0 for 20\nwait 1",
    );
    let mut driver = start_fight(&built);
    for x in [160, 160, 180] {
        driver.fire_once();
        driver.step_frames(30, &[]);
        assert_eq!(driver.single_actor().x, x);
    }
}

#[test]
fn big_boss_damages_ship_on_contact() {
    let built = build_fight("wave 1 giant, x 100, y 80");
    let mut driver = start_fight(&built);
    driver.wait_until(&[RIGHT], |it| it.shield() < FULL_BAR);
    assert!((72..80).contains(&driver.ship().x));
}

#[test]
fn boss_spawn_waits_for_free_slot() {
    let commands = format!(
        "wave {MAX_FREE_ACTORS} ghost on linger, x 9, y 9, gap 1\nwait 30\nwave 1 head, x 150, y 80
        path linger\nwait 100\nvanish"
    );
    let built = build_fight(&commands);
    let mut driver = GameDriver::new(&built);
    driver.step_frames(150, &[]);
    assert_eq!((driver.single_actor().hits, driver.read_byte(SHIP.has_won)), (4, 0));
}

#[test]
fn ship_is_invulnerable_after_final_boss_dies() {
    let built = build_fight(
        "wave 1 giant, x 150, y 80\nwave 1 ghost on gun, x 40, y 10
        path gun\nwait 170\nrepeat\nfire down\nwait 30\nend",
    );
    let mut driver = start_fight(&built);
    driver.wait_until(&[FIRE], |it| it.score() == 5000);
    driver.wait_until(&[], |it| !it.is_playing());
    assert!(driver.has_outcome(Outcome::Cleared) && driver.shield() == FULL_BAR);
}

#[test]
fn simultaneous_death_costs_life_and_clears_level() {
    let built = build_fight("wave 1 giant, x 200, y 80\nwave 1 flame, x 40, y 20");
    let mut start = start_fight(&built);
    (0..3).for_each(|_| start.fire_once());
    start.step_frames(10, &[]);
    start.write_bytes(PLAYER.bars.shield, &[1]);
    let flight_frames = start.clone().wait_until(&[FIRE], |it| it.score() > 0);
    // The ship is destroyed some frames before its last shot hits, or in the same frame.
    for early_frames in [10, 2, 1] {
        let mut driver = start.clone();
        driver.step_frames(flight_frames - early_frames - 1, &[FIRE]);
        driver.move_ship(40, 20);
        driver.wait_until(&[], |it| !it.is_playing());
        assert!(driver.has_outcome(Outcome::DiedClearing), "{early_frames} frames early");
        driver.run_frames(150, &[]);
        assert_eq!(driver.read_byte(PLAYER.lives), 2);
    }
}
