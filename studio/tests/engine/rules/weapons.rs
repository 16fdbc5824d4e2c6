use std::collections::HashSet;

use xeo3_engine::base::state::PLAYER;
use xeo3_format::limits::MAX_SHOTS;
use xeo3_format::panel::STATUS_FIELD;
use xeo3_format::records::{FULL_BAR, Sounds};
use xeo3_studio::session::{GameConfig, StartPoint};
use xeo3_testing::driver::{FIRE, GameDriver};
use xeo3_testing::sources::{Built, CLEAR, Map, PATTERNS, SHIPPED, SOLID, blank_map, ink, tile};

use super::{build_level, create_sources, create_wall_map};

const GRADES: std::ops::Range<u8> = 0..4;

#[test]
fn grades_have_own_delay_shot_count_and_damage() {
    let built = build_level("wave 1 tank, x 200, y 80");
    let start = GameDriver::new(&built);
    for (grade, (delay, shots, damage)) in GRADES.zip([(7, 1, 1), (6, 2, 2), (4, 1, 2), (12, 1, 5)])
    {
        let mut driver = start.clone();
        driver.set_grade(grade);
        let mut held = driver.clone();
        driver.fire_once();
        assert_eq!(driver.single_actor().hits, 200 - damage);
        held.step_frame(&[FIRE]);
        assert_eq!(held.shot_count(), shots);
        assert_eq!(held.wait_until(&[FIRE], |it| it.shot_count() > shots), delay);
    }
}

#[test]
fn shipped_grades_differ_in_appearance_and_play_sound() {
    let session = GameConfig::new(StartPoint::Level(0)).start(&SHIPPED.game).unwrap();
    let (start, mut screenshots) = (GameDriver::from_session(session), HashSet::new());
    for grade in 0..6 {
        let mut driver = start.clone();
        driver.set_grade(grade);
        driver.effects.clear();
        driver.step_frames(3, &[FIRE]);
        assert!(!driver.effects.is_empty());
        screenshots.insert(driver.drawn_screen().bytes()[..0x1000].to_vec());
    }
    assert_eq!(screenshots.len(), 6);
}

#[test]
fn empty_power_bar_drops_grade_down_to_first() {
    let built = create_sources("", "").rule("power_seconds", "2").build();
    let mut driver = GameDriver::new(&built);
    driver.set_grade(1);
    driver.effects.clear();
    driver.step_frames(40, &[]);
    assert_eq!(driver.panel_text(STATUS_FIELD), "TWIN");
    assert_eq!(
        40 + driver.wait_until(&[], |it| it.read_byte(PLAYER.grade) == 0),
        usize::from(FULL_BAR)
    );
    assert_eq!(driver.read_byte(PLAYER.bars.power), FULL_BAR);
    driver.step_frames(200, &[]);
    assert_eq!((driver.read_byte(PLAYER.grade), driver.count_sound(Sounds::grade_down)), (0, 1));
    assert_eq!(driver.panel_text(STATUS_FIELD), "PLAIN");
}

#[test]
fn shot_count_is_limited_by_pool() {
    let built = build_level("");
    let mut driver = GameDriver::new(&built);
    driver.set_grade(1);
    driver.write_bytes(PLAYER.extra_guns, &[0b111]);
    driver.wait_until(&[FIRE], |it| it.shot_count() == MAX_SHOTS);
    for _ in 0..60 {
        driver.step_frame(&[FIRE]);
        assert!(driver.shot_count() <= MAX_SHOTS);
    }
    driver.wait_until(&[], |it| it.shot_count() == 0);
}

/// Fires each grade once from every x in `xs`, and asserts `is_expected` afterwards.
fn assert_after_firing(
    start: &GameDriver,
    xs: std::ops::Range<i32>,
    is_expected: impl Fn(&GameDriver) -> bool,
) {
    for grade in GRADES {
        let mut armed = start.clone();
        armed.set_grade(grade);
        for x in xs.clone() {
            let mut driver = armed.clone();
            driver.step_frames(x as usize % 3, &[]);
            driver.move_ship(x, 80);
            driver.fire_once();
            assert!(is_expected(&driver), "grade {grade}, from x {x}");
        }
    }
}

fn is_tank_undamaged(driver: &GameDriver) -> bool {
    driver.single_actor().hits == 200
}

/// Builds a level in which every tile is a one-pixel line, `offset` pixels into the cell.
fn build_with_thin_lines(commands: &str, map: &Map, is_vertical: bool, offset: u32) -> Built {
    let line = |x, y| if [y, x][usize::from(is_vertical)] % 8 == offset { ink(2) } else { CLEAR };
    create_sources(commands, "")
        .image("tiles", [8 * u32::from(PATTERNS), 8 * 6], line)
        .map(map)
        .build()
}

#[test]
fn one_pixel_wall_stops_shots_at_any_scroll_speed() {
    for (speed, offset) in [("1", 0), ("1", 5), ("0.5", 7), ("stop", 0), ("stop", 7)] {
        let commands = format!("wave 1 tank, x 170, y 80\nscroll {speed}\nwait 500");
        let built = build_with_thin_lines(&commands, &create_wall_map(16), true, offset);
        let mut start = GameDriver::new(&built);
        start.step_frames(8, &[]);
        // At the nearest position the ship's nose touches the wall.
        let wall_x = 8 * 16 + offset as i32 - start.scrolled();
        let nearest = wall_x - if speed == "stop" { 8 } else { 16 };
        assert_after_firing(&start, nearest - 24..nearest + 1, is_tank_undamaged);
    }
}

#[test]
fn one_pixel_line_stops_extra_gun_shots() {
    let (mut roof, mut floor) = (blank_map(200), blank_map(200));
    roof.iter_mut().for_each(|column| column[6] = tile(2, SOLID));
    floor.iter_mut().for_each(|column| column[14] = tile(2, SOLID));
    for (gun, map, [x, y]) in
        [(0, create_wall_map(9), [16, 80]), (1, roof, [160, 20]), (2, floor, [160, 140])]
    {
        let commands = format!("wave 1 tank, x {x}, y {y}\nscroll stop\nwait 500");
        let hits = |map: &Map, offset| {
            let built = build_with_thin_lines(&commands, map, gun == 0, offset);
            let mut driver = GameDriver::new(&built);
            driver.write_bytes(PLAYER.extra_guns, &[1 << gun]);
            for index in 0..24 {
                driver.move_ship(88 + index, 76 + index % 8);
                driver.fire_once();
            }
            200 - driver.single_actor().hits
        };
        assert!(hits(&blank_map(200), 0) > 0, "gun {gun} misses the tank anyway");
        assert_eq!([0, 3, 7].map(|offset| hits(&map, offset)), [0; 3], "gun {gun}");
    }
}

#[test]
fn wall_touching_ship_stops_shots() {
    let commands = "wave 1 tank, x 144, y 80\nscroll stop\nwait 500";
    let built = create_sources(commands, "").map(&create_wall_map(16)).build();
    assert_after_firing(&GameDriver::new(&built), 104..121, is_tank_undamaged);
}

#[test]
fn thinnest_enemy_stops_shots() {
    let enemies = "pin = { sprite = 'test/pin', hit_box = [2, 16], hits = 200 }
        core = { sprite = 'test/block', hit_box = [2, 16], hits = 200 }";
    for (wave, xs) in [
        ("pin on left, x 150", 90..122),
        ("core on left, x 150", 90..122),
        ("core, x 150", 118..136),
    ] {
        let pin = |x, _| if (7..9).contains(&x) { ink(3) } else { CLEAR };
        let sources =
            create_sources(&format!("wave 1 {wave}, y 80"), enemies).image("pin", [16, 16], pin);
        assert_after_firing(&GameDriver::new(&sources.build()), xs, |it| !is_tank_undamaged(it));
    }
}

#[test]
fn shots_pass_coins_and_hazards_and_stop_at_obstacles() {
    for (actor_type, passes) in [("coin", true), ("flame", true), ("rock", false)] {
        let built =
            build_level(&format!("wave 1 tank, x 150, y 80\nwave 1 {actor_type}, x 100, y 80"));
        assert_after_firing(&GameDriver::new(&built), 40..42, |it| {
            it.actors().len() == 2 && (it.actors()[0].hits < 200) == passes
        });
    }
}
