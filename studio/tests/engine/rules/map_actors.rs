//! Enemies that the map places.

use xeo3_engine::base::state::PLAYER;
use xeo3_format::records::{FULL_BAR, Sounds};
use xeo3_machine::Model;
use xeo3_studio::Session;
use xeo3_studio::profile::Profile;
use xeo3_testing::driver::{FIRE, GameDriver};
use xeo3_testing::sources::{Built, CLEAR, blank_map, ink};

use super::create_sources;

const ACTOR_TYPES: &str = "
turret = { sprite = 'test/block', hits = 2, score = 30, death = 'wreck' }
gun = { sprite = 'test/block', path = 'snipe' }
mine = { sprite = 'test/block' }
bank = { sprite = 'test/block', death = 'leave_coin' }
bunker = { sprite = 'test/block', hits = 200 }
walker = { sprite = 'test/block', masked = false, path = 'left' }
ruin = { sprite = 'test/ruin', role = 'effect' }";
const PATHS: &str = "path wreck\nplay spark\nbecome ruin\npath snipe\nwait 20\nfire aimed";

/// Builds a level with one map actor of `actor_type` in the ship's row, centred at 208, 80.
fn build_with_map_actor(actor_type: &str) -> Built {
    let ruin = |_, y| if y >= 12 { ink(6) } else { CLEAR };
    let sources = create_sources(PATHS, ACTOR_TYPES).image("ruin", [16, 16], ruin);
    sources.map_with(&blank_map(200), &[(25, 9, actor_type)]).build()
}

/// Counts the set pixels in the actor's middle column.
fn count_visible_lines(driver: &GameDriver) -> usize {
    let (screen, x) = (driver.drawn_screen(), driver.single_actor().x as usize + 8);
    (72..88).filter(|&y| screen.pixel(x, y) && screen.colour(x, y) != 0).count()
}

#[test]
fn turret_blinks_on_hit_and_leaves_wreckage() {
    let built = build_with_map_actor("turret");
    let mut driver = GameDriver::new(&built);
    assert_eq!(
        (built.game.levels[0].background_actors.len(), count_visible_lines(&driver)),
        (1, 16)
    );
    driver.fire_once();
    assert_eq!((count_visible_lines(&driver), driver.count_sound(Sounds::hit)), (0, 1));
    driver.step_frames(4, &[]);
    assert_eq!(count_visible_lines(&driver), 16);
    driver.fire_once();
    driver.step_frames(20, &[]);
    assert_eq!((count_visible_lines(&driver), driver.score()), (4, 30));
    driver.wait_until(&[], |it| it.actors().is_empty());
    assert_eq!(driver.shield(), FULL_BAR);
}

#[test]
fn two_walls_of_8_blocks_drop_no_frame_and_can_be_shot_through() {
    let wall: Vec<_> =
        (0..16).map(|index| (32 + index / 8 * 4, 1 + index % 8 * 2, "dart")).collect();
    let built = create_sources("", "").map_with(&blank_map(200), &wall).build();
    let mut session = Session::playing(&built.game, Model::Plus3);
    let profile = Profile::measure(&mut session, 90, |_| Vec::new());
    assert_eq!((profile.sprites.max, profile.dropped.len()), (1 + 16, 0));
    let mut driver = GameDriver::from_session(session);
    driver.step_frames(60, &[FIRE]);
    let rows: Vec<_> = driver.actors().iter().filter(|it| it.hits > 0).map(|it| it.y).collect();
    assert!(rows.len() == 14 && !rows.contains(&80), "{rows:?}");
}

#[test]
fn blinking_turret_stops_shots() {
    let built = build_with_map_actor("bunker");
    let mut start = GameDriver::new(&built);
    start.set_grade(2);
    for x in 40..56 {
        let mut driver = start.clone();
        driver.move_ship(x, 80);
        driver.step_frames(10 * 4, &[FIRE]);
        driver.wait_until(&[], |it| it.shot_count() == 0);
        assert_eq!(driver.single_actor().hits, 200 - 10 * 2, "from x {x}");
    }
}

#[test]
fn turret_bullet_leaves_own_cells() {
    let built = build_with_map_actor("gun");
    let mut driver = GameDriver::new(&built);
    driver.wait_until(&[], |it| it.shield() < FULL_BAR);
    assert_eq!(driver.shield(), FULL_BAR - 20);
}

#[test]
fn mine_damages_ship_once() {
    let built = build_with_map_actor("mine");
    let mut driver = GameDriver::new(&built);
    driver.wait_until(&[], |it| it.shield() < FULL_BAR);
    driver.step_frames(8, &[]);
    driver.move_ship(100, 20);
    driver.step_frame(&[]);
    assert_eq!((driver.shield(), count_visible_lines(&driver)), (FULL_BAR - 28, 0));
}

#[test]
fn turret_coin_is_collectable() {
    let built = build_with_map_actor("bank");
    let mut driver = GameDriver::new(&built);
    driver.fire_once();
    driver.wait_until(&[], |it| it.actors().is_empty());
    assert_eq!((driver.read_byte(PLAYER.bars.coins), driver.shield()), (12, FULL_BAR));
}

#[test]
fn walker_velocity_adds_to_scroll() {
    let built = build_with_map_actor("walker");
    let mut driver = GameDriver::new(&built);
    let from = driver.single_actor().x;
    driver.step_frames(30, &[]);
    assert_eq!(from - driver.single_actor().x, 2 * 30);
}
