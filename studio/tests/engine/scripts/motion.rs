//! Specific motions, from their text to the positions that the Z80 computes.

use std::f64::consts::{SQRT_2, TAU};

use xeo3_testing::driver::GameDriver;

use super::create_sources;

const START: [i32; 2] = [120, 80];

/// Runs an actor on each of `paths`, which are a body and the options of its wave. Returns the offset
/// of each from its start, in each frame. `subroutines` defines other paths.
fn record_tracks(
    paths: &[(&str, &str)],
    subroutines: &str,
    frame_count: usize,
) -> Vec<Vec<[i32; 2]>> {
    let (mut script, mut waves) = (subroutines.to_owned(), String::new());
    for (index, (body, options)) in paths.iter().enumerate() {
        script += &format!("\npath p{index}\n{body}\n");
        waves += &format!("wave 1 ghost on p{index}, x {}, y {} {options}\n", START[0], START[1]);
    }
    let built = create_sources(&(waves + &script), "").invincible().build();
    let (mut driver, mut tracks) = (GameDriver::new(&built), vec![Vec::new(); paths.len()]);
    for _ in 0..frame_count {
        for actor in driver.actors() {
            tracks[actor.slot - 1].push([actor.x - START[0], actor.y - START[1]]);
        }
        driver.step_frame(&[]);
    }
    tracks
}

fn get_distance(from: [i32; 2], to: [f64; 2]) -> f64 {
    (f64::from(from[0]) - to[0]).hypot(f64::from(from[1]) - to[1])
}

/// The distance that an error of one pixel on each axis gives.
const TOLERANCE: f64 = SQRT_2;

#[test]
fn circle_loop_stays_on_its_circle() {
    let paths = [
        ("repeat\ncircle radius 40, speed 2, heading left, clockwise\nend", ""),
        ("repeat\ncircle radius 40, speed 2, heading left, clockwise\nend", "mirrored"),
        ("repeat\ncircle radius 9, speed 0.7, heading down, anticlockwise\nend", ""),
        ("move 0, -3 for 1\nrepeat\ncircle radius 30, turns 0.25\nend", ""),
    ];
    let circles =
        [([0.0, -40.0], 40.0), ([0.0, 40.0], 40.0), ([9.0, 0.0], 9.0), ([30.0, -3.0], 30.0)];
    for (track, (centre, radius)) in record_tracks(&paths, "", 1000).into_iter().zip(circles) {
        assert_eq!(track.len(), 1000);
        for &at in &track {
            assert!(
                (get_distance(at, centre) - radius).abs() < TOLERANCE,
                "{at:?} about {centre:?}"
            );
        }
        for angle in (0..12).map(|hour| f64::from(hour) * TAU / 12.0) {
            let point = [centre[0] + radius * angle.cos(), centre[1] + radius * angle.sin()];
            assert!(track.iter().any(|&at| get_distance(at, point) < 2.0 * TOLERANCE));
        }
    }
}

#[test]
fn curve_passes_through_its_points_at_its_speed() {
    let points = [[-40.0, 30.0], [-80.0, -20.0], [-20.0, -60.0], [50.0, 10.0]];
    let path = "curve through -40,30 -80,-20 -20,-60 50,10 speed 2\nvanish";
    let track = record_tracks(&[(path, "")], "", 300).remove(0);
    let mut rest = track.iter();
    assert!(points.iter().all(|&point| rest.any(|&at| get_distance(at, point) < TOLERANCE)));
    assert_eq!(track.last(), Some(&[50, 10]));
    for steps in track.windows(6) {
        let speed = get_distance(steps[0], steps[5].map(f64::from)) / 5.0;
        assert!((1.6..2.4).contains(&speed), "{speed}");
    }
}

#[test]
fn acceleration_traces_a_parabola() {
    let track =
        record_tracks(&[("move -1, -3 for 1\naccelerate 0, 0.1 for 60", "")], "", 61).remove(0);
    for (time, at) in (0..).map(f64::from).zip(track) {
        let expected = [-1.0 - time, -3.0 * (1.0 + time) + 0.05 * time * (time + 1.0)];
        assert!(get_distance(at, expected) < TOLERANCE, "{at:?} for {expected:?}");
    }
}

#[test]
fn small_acceleration_accumulates_in_a_loop() {
    let track =
        record_tracks(&[("repeat 60\naccelerate 0, 0.02 for 1\nend", "")], "", 60).remove(0);
    assert!(
        get_distance(track[59], [0.0, 0.01 * 60.0 * 61.0]) < 2.0 * TOLERANCE,
        "{:?}",
        track[59]
    );
}

#[test]
fn homing_reaches_the_ship_within_its_turn_rate() {
    let ship = [-80.0, 0.0];
    let paths = [
        ("face up\nhome speed 2 turn 4 for 200", ""),
        ("face right\nhome speed 2 turn 4 for 200", "mirrored"),
        ("face down\nhome speed 1 turn 1 for 200", "behind"),
    ];
    let tracks = record_tracks(&paths, "", 130);
    for track in &tracks[..2] {
        assert!(track.iter().any(|&at| get_distance(at, ship) < 6.0), "{track:?}");
    }
    // One degree and one pixel per frame make a circle of radius 57.
    assert!(tracks[2][..80].iter().all(|&at| (get_distance(at, [-57.0, 0.0]) - 57.0).abs() < 5.0));
}

#[test]
fn homing_starts_in_the_direction_of_the_velocity() {
    let paths = [
        ("home speed 2 turn 1 for 60", ""),
        ("home speed 2 turn 1 for 60", "behind"),
        ("move 0, 2 for 1\nhome speed 2 turn 1 for 60", ""),
        ("move 0, 2 for 1\nhome speed 2 turn 1 for 60", "mirrored"),
        ("move 0, 2 for 1\nface right\nhome speed 2 turn 1 for 60", ""),
        ("call down\nrepeat 2\ncall hunt\nend", ""),
        ("move 0, 2 for 1\ngoto hunt", ""),
        ("move 0, 2 for 1\nmirror y\nhome speed 2 turn 1 for 60", ""),
    ];
    let expected = [
        [-12.0, 0.0],
        [12.0, 0.0],
        [0.0, 12.0],
        [0.0, -12.0],
        [10.0, 2.0],
        [0.0, 12.0],
        [0.0, 12.0],
        [0.0, 12.0],
    ];
    let subroutines = "path down\nmove 0, 2 for 1\npath hunt\nhome speed 2 turn 1 for 60";
    for (track, expected) in record_tracks(&paths, subroutines, 6).into_iter().zip(expected) {
        assert!(get_distance(track[5], expected) < 2.0, "{track:?} for {expected:?}");
    }
}

#[test]
fn synced_actors_share_a_pixel_shift() {
    let paths: Vec<_> =
        (1..=8).map(|wait| format!("wait {wait}\nsync\nmove -1, 0 for 1")).collect();
    let tracks = record_tracks(&Vec::from_iter(paths.iter().map(|path| (&**path, ""))), "", 20);
    for (wait, track) in (1..).zip(&tracks) {
        let [x, unsynced] = [track[19][0], wait - 20];
        assert!((x - unsynced).abs() <= 4 && (x - tracks[0][19][0]) % 8 == 0, "{track:?}");
    }
}

#[test]
fn actor_keeps_the_exact_velocity_after_its_last_command() {
    let paths = [
        ("move -2, 0 for 5\ncircle radius 12", ""),
        ("move -2, 0 for 5\ncall loop", ""),
        ("move -2, 0 for 5\ncircle radius 12\ngoto idle", ""),
        ("move -2, 0 for 5\ncircle radius 12\nif chance 50 face up", ""),
        (
            "move -2, 1 for 5\naccelerate 0, -0.1 for 10\nmove 0, -1 for 9\naccelerate -0.2, 0.1 for 10",
            "",
        ),
    ];
    let subroutines = "path loop\ncircle radius 12\npath idle\nface up";
    let final_offsets = [0, 0, 0, 0, -4];
    for (track, expected) in record_tracks(&paths, subroutines, 150).iter().zip(final_offsets) {
        let [x, y] = track[track.len() - 1];
        assert!(x < -120 && y == expected, "{track:?}");
    }
}

#[test]
fn acceleration_accumulates_across_a_call() {
    let path = "move -1, 0 for 1\nrepeat 100\naccelerate 0, 0.02 for 1\ncall look\nend";
    let track = record_tracks(&[(path, "")], "path look\nface down", 101).remove(0);
    assert_eq!(track[100], [-101, 101]);
}

#[test]
fn loops_of_inexact_steps_do_not_drift() {
    let paths = [
        ("repeat\nmove 0.3, 0.7 for 10\nmove -0.1, 0 for 30\nmove 0, -1 for 7\nend", ""),
        ("move 1, 0 for 1\nrepeat\ncircle radius 7.48, turns 0.333\nend", ""),
        ("move 0.01, 0 for 1500", ""),
    ];
    let tracks = record_tracks(&paths, "", 1500);
    assert_eq!(
        [tracks[0][47 * 31 - 1], tracks[1][48 * 31], tracks[2][1499]],
        [[0, 0], [1, 0], [15, 0]]
    );
}
