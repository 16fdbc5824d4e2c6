//! Shots that pierce, splash, spread and destroy bullets.

use xeo3_assets::parse::settings::WEAPONS_FILE;
use xeo3_testing::driver::GameDriver;
use xeo3_testing::sources::blank_map;

use super::{create_sources, create_sources_with_shot, create_wall_map, get_hits};

const PIERCING: &str = "damage = 2, pierces = true";
const SPLASHING: &str = "damage = 5, splash = { damage = 3, radius = 24 }";

#[test]
fn piercing_shot_passes_what_it_destroys_and_stops_at_a_survivor() {
    for (blocker, blocker_hits) in [("tank", 198), ("rock", 0)] {
        let commands = format!(
            "wave 1 {blocker}, x 170, y 80\nwave 1 tank, x 210, y 80
            wave 1 dart, x 80, y 80\nwave 1 dart, x 84, y 82\nwave 1 dart, x 130, y 80"
        );
        for (settings, expected_score, expected_hits) in [
            (PIERCING, 3 * 80, vec![blocker_hits, 200]),
            ("damage = 2", 80, vec![if blocker == "tank" { 200 } else { 0 }, 200, 1, 1]),
        ] {
            let built = create_sources_with_shot(&commands, "", settings).build();
            let mut driver = GameDriver::new(&built);
            driver.fire_once();
            driver.step_frames(10, &[]);
            assert_eq!((driver.score(), get_hits(&driver)), (expected_score, expected_hits));
        }
    }
}

#[test]
fn piercing_shot_stops_at_a_wall_behind_its_victim() {
    for x in (112..136).step_by(3) {
        let commands =
            format!("scroll stop\nwave 1 tank, x 200, y 80\nwave 1 dart, x {x}, y 80\nwait 500");
        let built =
            create_sources_with_shot(&commands, "", PIERCING).map(&create_wall_map(16)).build();
        let mut driver = GameDriver::new(&built);
        driver.fire_once();
        assert_eq!(get_hits(&driver)[0], 200, "dart at x {x}");
    }
}

#[test]
fn piercing_shot_passes_the_map_actors_that_it_destroys() {
    let block = "block = { sprite = 'test/block', score = 1, death = 'disappear' }";
    let sources = create_sources_with_shot("path disappear\nvanish", block, PIERCING);
    let placements = [15, 20, 25].map(|column| (column, 9, "block"));
    let built = sources.map_with(&blank_map(200), &placements).build();
    assert_eq!(built.game.levels[0].background_actors.len(), 3);
    for x in 40..48 {
        let mut driver = GameDriver::new(&built);
        driver.move_ship(x, 80);
        driver.fire_once();
        assert_eq!(driver.score(), 3, "from x {x}");
    }
}

#[test]
fn splash_damages_each_neighbour_in_range_once() {
    // The impact is at the left edge of the first tank, and the hit boxes are 14 wide.
    let positions = [[120, 80], [120, 52], [120, 106], [138, 80], [120, 44], [120, 116], [156, 80]];
    let commands = positions.map(|[x, y]| format!("wave 1 tank, x {x}, y {y}\n")).concat();
    let built = create_sources_with_shot(&commands, "", SPLASHING).build();
    let mut driver = GameDriver::new(&built);
    for shot_count in 1..=2 {
        driver.fire_once();
        driver.step_frames(10, &[]);
        assert_eq!(get_hits(&driver), [5, 3, 3, 3, 0, 0, 0].map(|it| 200 - shot_count * it));
    }
}

#[test]
fn splash_destroys_one_enemy_in_each_frame_and_completes_a_formation() {
    let commands = "wave 5 dart, x 120, y 56, gap 1, step 0, 12";
    let built = create_sources_with_shot(commands, "", SPLASHING).build();
    let mut driver = GameDriver::new(&built);
    driver.step_frames(10, &[]);
    driver.fire_once();
    let mut score = driver.score();
    while score < 4 * 80 {
        driver.step_frame(&[]);
        assert_eq!(driver.score() - std::mem::replace(&mut score, driver.score()), 80);
    }
    driver.step_frame(&[]);
    assert_eq!(driver.score(), 5 * 80 + 500);
}

#[test]
fn splash_does_not_reach_weak_points() {
    let enemies = "core = { sprite = 'test/block', role = 'boss', hits = 50, armoured = true }
        eye = { sprite = 'test/block', role = 'weak_point' }";
    let commands = "wave 1 core on eyes, x 120, y 80
        path eyes\nchild eye at 0, -18\nchild eye at 0, 18";
    let built = create_sources_with_shot(commands, enemies, SPLASHING).build();
    let mut driver = GameDriver::new(&built);
    driver.fire_once();
    driver.step_frames(10, &[]);
    assert_eq!(get_hits(&driver)[0], 50);
}

#[test]
fn grade_with_a_list_of_shots_spreads() {
    let weapons = "[shot]
        up = { picture = 'test/plain', velocity = [8, -8], damage = 1 }
        ahead = { picture = 'test/plain', velocity = [8, 0], damage = 2 }
        down = { picture = 'test/plain', velocity = [8, 8], damage = 3 }
        [extra]\nrear = 'up'\nupper = 'up'\nlower = 'up'
        [[grade]]\nname = 'Fan'\ndelay = 7\nsound = 'shot'
        shot = ['up', 'ahead', 'down']\noffsets = [0, 0, 0]";
    let commands = "wave 1 tank, x 96, y 24\nwave 1 tank, x 96, y 80\nwave 1 tank, x 96, y 136";
    let built = create_sources(commands, "").file(WEAPONS_FILE, weapons).build();
    let mut driver = GameDriver::new(&built);
    driver.fire_once();
    assert_eq!(get_hits(&driver), [199, 198, 197]);
}

#[test]
fn shot_destroys_the_bullets_that_it_touches_and_continues_if_enabled() {
    let commands = "wave 1 tank, x 220, y 80
        wave 1 ghost on shoot, x 150, y 80\nwave 1 ghost on shoot, x 190, y 80
        wave 1 ghost on shoot, x 170, y 100
        path shoot\nfire left, speed 1";
    for (destroys_bullets, expected_count) in [(false, 3), (true, 1)] {
        let settings = format!("damage = 1, destroys_bullets = {destroys_bullets}");
        let built = create_sources_with_shot(commands, "", &settings).build();
        for delay_frames in 0..9 {
            let mut driver = GameDriver::new(&built);
            driver.step_frames(delay_frames, &[]);
            driver.fire_once();
            let actual = (driver.bullets().len(), get_hits(&driver)[0]);
            assert_eq!(actual, (expected_count, 199), "after {delay_frames} frames");
        }
    }
}
