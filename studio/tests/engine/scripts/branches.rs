use std::collections::BTreeSet;

use xeo3_format::records::DIRECTIONS;
use xeo3_studio::session::Body;
use xeo3_testing::driver::{FIRE, GameDriver};

use super::{create_sources, get_positions};

#[test]
fn ship_conditions_match_their_definitions() {
    type Definition = fn(i32, i32) -> bool;
    let cases: [(&str, &str, Definition); 8] = [
        ("ship above", "", |_, y| y < 0),
        ("ship below 20", "", |_, y| y > 20),
        ("ship left 120", "", |x, _| x < -120),
        ("not ship right", "", |x, _| x <= 0),
        ("ship level 4", "", |_, y| y.abs() <= 4),
        ("ship within 30", "", |x, y| x.abs() <= 30 && y.abs() <= 30),
        ("ship above 20", "mirrored", |_, y| y > 20),
        ("ship right 30", "behind", |x, _| x < -30),
    ];
    let (mut waves, mut paths) = (String::new(), String::new());
    for (index, (condition, options, _)) in cases.iter().enumerate() {
        waves += &format!("wave 1 ghost on p{index}, x 180, y 60 {options}\n");
        paths += &format!(
            "path p{index}\nrepeat\nif {condition}\nshow dart\nelse\nshow ghost\nend\nwait 1\nend\n"
        );
    }
    let built = create_sources(&(waves + &paths), "").invincible().build();
    let mut driver = GameDriver::new(&built);
    for x in [-170, -129, -121, -120, -31, -30, 0, 1, 30, 31] {
        for y in [-31, -30, -5, -4, -1, 0, 4, 5, 20, 21, 30, 31, 90] {
            driver.move_ship(180 + x, 60 + y);
            driver.step_frame(&[]);
            let actual: Vec<_> = driver.actors().iter().map(|actor| actor.is_sprite).collect();
            assert_eq!(actual, cases.map(|(_, _, definition)| definition(x, y)), "offset {x}, {y}");
        }
    }
}

#[test]
fn else_if_and_until_choose_by_the_ship() {
    let script = "wave 1 ghost on track, x 200, y 20\nwave 1 ghost on lurk, x 230, y 130
        path track\nrepeat\nif ship above\nmove 0, -1 for 1\nelse if ship below\nmove 0, 1 for 1\nelse\nwait 1\nend\nend
        path lurk\nwait until ship level 8\nmove -2, 0 until ship within 60\nwait 1";
    let built = create_sources(script, "").build();
    let mut driver = GameDriver::new(&built);
    driver.step_frames(100, &[]);
    assert_eq!(get_positions(&driver), [[200, 80], [230, 130]]);
    driver.move_ship(40, 125);
    driver.step_frames(100, &[]);
    assert_eq!(get_positions(&driver), [[200, 125], [94, 130]]);
}

#[test]
fn chance_has_its_rate_and_repeats_with_the_same_keys() {
    const FRAME_COUNT: usize = 1200;
    let script = "wave 1 ghost on roll, x 200\npath roll\nrepeat\nshow ghost\nif chance 25% show dart\nwait 1\nend";
    let built = create_sources(script, "").build();
    let record_rolls = || {
        let mut driver = GameDriver::new(&built);
        let roll = |_| {
            driver.step_frame(&[]);
            driver.single_actor().is_sprite
        };
        (0..FRAME_COUNT).map(roll).collect::<Vec<_>>()
    };
    let rolls = record_rolls();
    assert_eq!(rolls, record_rolls());
    let get_rate = |length| {
        rolls.windows(length).filter(|it| !it.contains(&false)).count() as f64 / FRAME_COUNT as f64
    };
    // Four standard deviations.
    assert!((get_rate(1) - 0.25).abs() < 0.05 && (get_rate(2) - 0.0625).abs() < 0.03);
}

#[test]
fn when_jumps_at_once_if_the_hits_are_already_low() {
    let script = "wave 1 tank on low, x 200, y 20\nwave 1 tank on high, x 200, y 40
        wave 1 rock on low, x 200, y 60\nwave 1 tank on cycle, x 200, y 120
        path low\nwhen hits 250 goto step\npath high\nwhen hits 199 goto step
        path step\nmove -1, 0 for 5\nwait 1\npath cycle\nwhen hits 200 goto cycle";
    let built = create_sources(script, "").build();
    let mut driver = GameDriver::new(&built);
    driver.step_frames(4, &[]);
    assert_eq!(get_positions(&driver), [[195, 20], [200, 40], [200, 60], [200, 120]]);
}

#[test]
fn when_interrupts_an_arc_inside_a_call() {
    let script = "wave 1 tank on start, x 150, y 80
        path start\nwhen hits 199 goto flee\nrepeat 200\ncall orbit\nend
        path orbit\ncircle radius 3, speed 0.5, heading up
        path flee\nmove 1, 0 for 1\naccelerate 0, -0.1 for 20\nwait 1";
    let built = create_sources(script, "").build();
    let mut driver = GameDriver::new(&built);
    driver.wait_until(&[FIRE], |it| it.single_actor().hits < 200);
    let [x, y] = get_positions(&driver)[0];
    driver.step_frames(30, &[]);
    assert_eq!(get_positions(&driver), [[x + 20, y - 21]]);
}

#[test]
fn ring_is_as_even_as_the_directions_allow() {
    let rings: String =
        (2..=14).map(|count| format!("fire left, speed 2, ring {count}\nwait 100\n")).collect();
    let built = create_sources(&format!("wave 1 ghost on rings, x 140\npath rings\n{rings}"), "")
        .invincible()
        .build();
    let mut driver = GameDriver::new(&built);
    for count in 2..=14 {
        let get_direction = |bullet: &Body| {
            let [x, y] = bullet.velocity;
            (y.atan2(x) / std::f32::consts::TAU * f32::from(DIRECTIONS)).round().rem_euclid(64.0)
                as i32
        };
        let actual: BTreeSet<_> = driver.bullet_bodies().iter().map(get_direction).collect();
        let expected =
            (0..count).map(|index| (32 + (128 * index + count) / (2 * count)) % 64).collect();
        assert_eq!(actual, expected, "ring {count}");
        driver.step_frames(100, &[]);
    }
}
