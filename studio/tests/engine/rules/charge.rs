//! The charge shot. It takes 50 frames, and its beam is 4 shots with a damage of 3 each.

use std::collections::BTreeSet;

use xeo3_assets::parse::settings::{GAME_FILE, WEAPONS_FILE};
use xeo3_engine::base::state::{PLAYER, POOL_OVERFLOW_COUNT};
use xeo3_engine::gameplay::actor::ACTORS;
use xeo3_engine::gameplay::charge::GLOW_OFFSET;
use xeo3_engine::gameplay::ship::SHIP;
use xeo3_format::limits::MAX_FREE_ACTORS;
use xeo3_format::records::Sounds;
use xeo3_format::screen::sprite_attribute;
use xeo3_testing::driver::{DOWN, FIRE, GameDriver, RIGHT, UP};
use xeo3_testing::sources::{Built, Sources};

use super::{build_level, create_sources, get_hits};

const CHARGE_FRAMES: usize = 50;
const TANK: &str = "wave 1 tank, x 200, y 80";

fn create_charge_sources(commands: &str) -> Sources {
    let shot = "beam = { picture = 'test/fast', velocity = [16, 0], damage = 3, pierces = true }";
    let charge = "frames = 50\nlength = 4\ncolour = 'magenta'
        shot = 'beam'\noffsets = [0]\ndelay = 10\nsound = 'beam'";
    let glows = "glow = { sprite = 'test/block', role = 'effect' }
        brief_glow = { sprite = 'test/block', role = 'effect', path = 'explode' }";
    let sources = create_sources(commands, glows).add_settings(WEAPONS_FILE, "shot", shot);
    sources.add_settings(WEAPONS_FILE, "charge", charge)
}

fn build_with_glow(commands: &str, glow: &str) -> Built {
    let setting = format!("charge_glow = '{glow}'");
    create_charge_sources(commands).add_settings(GAME_FILE, "ship", &setting).build()
}

/// Returns a driver with no charge and no shots in flight, in whose next frame fire is released.
fn start_uncharged(built: &Built) -> GameDriver<'_> {
    let mut driver = GameDriver::new(built);
    driver.write_bytes(SHIP.charge_frames, &[0]);
    driver
}

#[test]
fn only_a_full_charge_fires_the_beam() {
    let built = create_charge_sources(TANK).build();
    for (released_frames, expected_damage) in [(1, 1), (49, 1), (50, 12), (400, 12)] {
        let mut driver = start_uncharged(&built);
        driver.step_frames(released_frames, &[]);
        driver.fire_once();
        assert_eq!(get_hits(&driver), [200 - expected_damage], "after {released_frames} frames");
    }
}

#[test]
fn game_without_charge_table_has_no_charge_shot() {
    let built = build_level(TANK);
    let mut driver = GameDriver::new(&built);
    let attribute = driver.read_byte(ACTORS.attribute);
    for _ in 0..300 {
        driver.step_frame(&[]);
        assert_eq!(driver.read_byte(ACTORS.attribute), attribute);
    }
    assert_eq!(driver.effects, []);
    driver.fire_once();
    assert_eq!(get_hits(&driver), [199]);
}

#[test]
fn holding_fire_resumes_autofire_after_the_delay() {
    let built = create_charge_sources("").build();
    let mut driver = start_uncharged(&built);
    driver.move_ship(10, 80);
    driver.step_frames(CHARGE_FRAMES, &[]);
    for expected in 1..=4 {
        driver.step_frame(&[FIRE]);
        assert_eq!(driver.shot_count(), expected);
    }
    driver.effects.clear();
    assert_eq!(driver.wait_until(&[FIRE], |it| !it.effects.is_empty()), 10);
    driver.effects.clear();
    assert_eq!(driver.wait_until(&[FIRE], |it| !it.effects.is_empty()), 7);
}

#[test]
fn beam_stays_straight_while_the_ship_moves() {
    let built = create_charge_sources(TANK).rule("speed", "6").build();
    let mut driver = start_uncharged(&built);
    driver.step_frames(CHARGE_FRAMES, &[]);
    driver.step_frame(&[FIRE]);
    driver.wait_until(&[UP], |it| it.shot_count() == 0);
    assert_eq!(get_hits(&driver), [200 - 12]);
}

#[test]
fn beam_destroys_a_line_of_enemies() {
    let built = create_charge_sources("wave 7 dart, x 90, y 80, gap 1, step 20, 0").build();
    let mut driver = start_uncharged(&built);
    driver.step_frames(CHARGE_FRAMES, &[]);
    driver.fire_once();
    assert_eq!(driver.score(), 7 * 80 + 500);
}

#[test]
fn charge_is_audible_and_visible_but_tapping_fire_is_not() {
    let built = build_with_glow("", "glow");
    let mut driver = start_uncharged(&built);
    let usual_attribute = driver.read_byte(ACTORS.attribute);
    for _ in 0..5 {
        driver.step_frames(9, &[]);
        assert_eq!((driver.count_sound(Sounds::charge), driver.actors().len()), (0, 0));
        driver.step_frame(&[FIRE]);
    }
    assert_eq!(driver.wait_until(&[], |it| it.count_sound(Sounds::charge) == 1), 10);
    assert_eq!(driver.wait_until(&[], |it| it.count_sound(Sounds::charged) == 1), 40);
    let attributes = (0..100).map(|_| {
        driver.step_frame(&[]);
        driver.read_byte(ACTORS.attribute)
    });
    assert_eq!(attributes.collect::<BTreeSet<_>>(), [usual_attribute, sprite_attribute(3)].into());
    assert_eq!([Sounds::charge, Sounds::charged].map(|it| driver.count_sound(it)), [1, 1]);
}

#[test]
fn early_press_interrupts_the_charging_sound() {
    let built = create_charge_sources("").build();
    for (released_frames, expected) in [(9, 0), (10, 1), (49, 1), (50, 0)] {
        let mut driver = start_uncharged(&built);
        driver.step_frames(released_frames, &[]);
        driver.step_frames(5, &[FIRE]);
        assert_eq!(driver.count_sound(Sounds::charge_stop), expected, "after {released_frames}");
    }
}

#[test]
fn glow_follows_the_ship_until_fire_is_pressed() {
    let built = build_with_glow("", "glow");
    for released_frames in [20, 70, 150] {
        let mut driver = start_uncharged(&built);
        driver.step_frames(released_frames, &[RIGHT, DOWN]);
        driver.step_frames(2, &[]);
        let (ship, glow) = (driver.ship(), driver.single_actor());
        assert_eq!([glow.x, glow.y], [ship.x + i32::from(GLOW_OFFSET), ship.y]);
        driver.step_frames(2, &[FIRE]);
        assert_eq!(driver.actors(), []);
    }
}

#[test]
fn actor_that_reuses_the_glow_slot_is_unaffected() {
    let built = build_with_glow("wait 30\nwave 1 tank, x 200, y 20", "brief_glow");
    let mut driver = start_uncharged(&built);
    driver.step_frames(60, &[]);
    driver.step_frames(3, &[FIRE]);
    assert_eq!([driver.single_actor().x, driver.single_actor().y], [200, 20]);
}

#[test]
fn beam_fires_when_the_pool_has_no_slot_for_the_glow() {
    let commands = format!("{TANK}\nwave {} ghost, x 9, y 9, gap 1", MAX_FREE_ACTORS - 1);
    let built = build_with_glow(&commands, "glow");
    let mut driver = GameDriver::new(&built);
    driver.move_ship(40, 140);
    driver.step_frames(40, &[FIRE]);
    driver.step_frames(CHARGE_FRAMES, &[]);
    driver.move_ship(40, 80);
    driver.fire_once();
    assert_eq!((get_hits(&driver)[0], driver.actors().len()), (200 - 12, MAX_FREE_ACTORS));
    assert_eq!(driver.read_byte(POOL_OVERFLOW_COUNT), 0);
}

#[test]
fn death_removes_the_glow() {
    let built = build_with_glow("wave 1 flame, x 200, y 140", "glow");
    let mut driver = start_uncharged(&built);
    driver.step_frames(CHARGE_FRAMES, &[]);
    driver.write_bytes(PLAYER.bars.shield, &[1]);
    driver.move_ship(200, 140);
    driver.step_frames(20, &[]);
    assert_eq!(driver.single_actor().x, 200);
}
