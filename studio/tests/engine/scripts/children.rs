//! Children, tails and death paths.

use xeo3_format::limits::MAX_FREE_ACTORS;
use xeo3_format::records::flag;
use xeo3_testing::driver::{FIRE, GameDriver};

use super::{create_sources, get_positions};

const ARMOURED: &str =
    "keep = { sprite = 'test/block', role = 'boss', armoured = true, hits = 3, score = 7 }";

/// A timeline that fills every slot but the last for `frames`, and then runs `commands`.
fn fill_pool(frames: usize, commands: &str) -> String {
    let count = MAX_FREE_ACTORS - 1;
    format!(
        "wave {count} ghost on linger, gap 1\nwait {count}\n{commands}\npath linger\nwait {frames}\nvanish"
    )
}

#[test]
fn child_in_an_earlier_slot_keeps_its_offset() {
    let script = fill_pool(
        30,
        "wave 1 dart on parent, x 200, y 40
        path parent\nmove -1, 0 for 40\nchild dart at -8, 20\nmove -2, 1 for 10\ncircle radius 10\nwait 1",
    );
    let built = create_sources(&script, "").build();
    let mut driver = GameDriver::new(&built);
    driver.step_frames(MAX_FREE_ACTORS + 39, &[]);
    for _ in 0..70 {
        let [child, parent] = driver.actors()[..] else { panic!("{:?}", driver.actors()) };
        assert_eq!([child.x - parent.x, child.y - parent.y], [-8, 20]);
        driver.step_frame(&[]);
    }
    driver.move_ship(40, 50);
    driver.fire_once();
    driver.wait_until(&[], |it| it.actors().is_empty());
}

#[test]
fn weak_point_waits_for_a_free_slot() {
    let script = fill_pool(
        90,
        "wave 1 keep on enter, x 200\npath enter\nmove -1, 0 for 10\nchild eye at -16, 0\nwait 1",
    );
    let built = create_sources(&script, ARMOURED).build();
    let mut driver = GameDriver::new(&built);
    driver.step_frames(140, &[]);
    assert_eq!(get_positions(&driver), [[174, 80], [190, 80]]);
    driver.wait_until(&[FIRE], |it| it.score() > 0);
}

#[test]
fn armour_comes_off_when_a_weak_point_leaves_the_world() {
    let script = "wave 1 keep on sway, x 200
        path sway\nchild eye at 0, -100\nmove 0, -1 for 30\nmove 0, 1 for 30\nwait 1";
    let built = create_sources(script, ARMOURED).build();
    let mut driver = GameDriver::new(&built);
    driver.step_frames(70, &[]);
    assert_eq!(driver.single_actor().hits, 3);
    driver.wait_until(&[FIRE], |it| it.score() > 0);
}

#[test]
fn death_path_keeps_the_mirroring_but_a_pickup_does_not() {
    let script = "wave 1 pod, x 100, y 80, behind, mirrored
        path split\nspawn ghost on dive at -10, 10\nspawn drifter at 0, 30\nbecome drifter\ngoto left
        path dive\nmove -1, 1 for 20\nwait 1";
    let enemies = "pod = { sprite = 'test/block', death = 'split' }
        drifter = { sprite = 'test/block', role = 'coin', path = 'left' }";
    let built = create_sources(script, enemies).build();
    let mut driver = GameDriver::new(&built);
    driver.wait_until(&[FIRE], |it| it.actors().len() > 1);
    driver.step_frames(24, &[]);
    assert_eq!(get_positions(&driver), [[75, 80], [130, 50], [75, 50]]);
}

#[test]
fn segments_follow_a_homing_head() {
    const SEGMENT_COUNT: usize = 6;
    for (gap, options) in [(7, ""), (5, "mirrored"), (10, "behind")] {
        let script = format!(
            "wave 1 ghost on snake, x 200, y 40 {options}
            path snake\ntail {SEGMENT_COUNT} ghost gap {gap}\nmove 0, 2 for 10\nhome speed 1.5 turn 4 for 900"
        );
        let built = create_sources(&script, "").build();
        let (mut driver, mut history) = (GameDriver::new(&built), Vec::new());
        for frame in 0..400 {
            driver.move_ship(120, if frame % 160 < 80 { 100 } else { 60 });
            let positions = get_positions(&driver);
            assert_eq!(positions.len(), 2 + (frame / gap).min(SEGMENT_COUNT - 1), "frame {frame}");
            history.push(positions[0]);
            for (index, actual) in positions.iter().enumerate() {
                let Some(time) = frame.checked_sub(index * gap) else { continue };
                let error = (0..2).map(|axis| actual[axis].abs_diff(history[time][axis])).max();
                // A segment cuts the corners between the points that it samples.
                assert!(
                    error <= Some(3),
                    "gap {gap}, frame {frame}, segment {index}: {actual:?}, {:?}",
                    history[time]
                );
            }
            driver.step_frame(&[]);
        }
    }
}

#[test]
fn tail_dies_with_its_head_from_front_to_back() {
    let script = "wave 1 dart on snake, x 200, y 20\npath snake\ntail 4 tank\nmove -1, 1 for 60\nmove -1, 0 for 1";
    let built = create_sources(script, "").invincible().build();
    let mut driver = GameDriver::new(&built);
    driver.step_frames(60, &[]);
    driver.wait_until(&[FIRE], |it| it.score() > 0);
    let count_solid =
        |it: &GameDriver| it.actors().iter().filter(|it| it.has(flag::STOPS_SHOTS)).count();
    for expected in (0..4).rev() {
        assert!(driver.wait_until(&[], |it| count_solid(it) == expected) <= 8);
    }
}

#[test]
fn tail_follows_its_head_out_of_the_world() {
    let built = create_sources(
        "wave 1 dart on snake, x 100, y 20\npath snake\ntail 3 dart\nmove -2, 0 for 1",
        "",
    )
    .build();
    let mut driver = GameDriver::new(&built);
    driver.step_frames(30, &[]);
    while let before @ [first, ..] = &driver.actors()[..] {
        driver.step_frame(&[]);
        assert!(driver.actors().len() == before.len() || !first.is_in_view(), "{before:?}");
    }
    assert_eq!(driver.score(), 0);
}

#[test]
fn weak_point_segments_damage_the_head() {
    let script = "wave 1 keep on snake, x 200, y 150\npath snake\ntail 5 coil gap 12\nrepeat\nmove 0, -1 for 140\nmove 0, 1 for 140\nend";
    let enemies = format!("{ARMOURED}\ncoil = {{ sprite = 'test/block', role = 'weak_point' }}");
    let built = create_sources(script, &enemies).build();
    let mut driver = GameDriver::new(&built);
    // The third segment is level with the ship when the shot arrives.
    driver.step_frames(85, &[]);
    driver.fire_once();
    assert_eq!(driver.actors()[0].hits, 2);
}
