//! Enemy bullets.

use xeo3_format::records::{FULL_BAR, Sounds};
use xeo3_testing::driver::GameDriver;

use super::{build_level, create_sources, create_wall_map};

/// The sorted directions, in degrees, of the bullets that `path` fires from the screen's centre.
fn measure_directions(path: &str, options: &str) -> Vec<f64> {
    let built =
        build_level(&format!("wave 1 ghost on gun, x 120, y 80 {options}\npath gun\n{path}"));
    let mut driver = GameDriver::new(&built);
    assert!(driver.count_sound(Sounds::enemy_shot) > 0);
    driver.step_frames(39, &[]);
    let direction = |[x, y]: &[i32; 2]| {
        let [dx, dy] = [x + 2 - 120, y + 2 - 80].map(f64::from);
        assert!((dx.hypot(dy) - 40.0 * 1.5).abs() < 4.0, "bullet displacement {dx}, {dy}");
        (dy.atan2(dx).to_degrees() + 10.0).rem_euclid(360.0) - 10.0
    };
    let mut directions: Vec<f64> = driver.bullets().iter().map(direction).collect();
    directions.sort_by(f64::total_cmp);
    directions
}

#[test]
fn fans_and_rings_have_expected_directions() {
    for (path, options, expected) in [
        ("fire left, count 3, spread 45", "", &[135, 180, 225][..]),
        ("fire up, ring 8", "", &[0, 45, 90, 135, 180, 225, 270, 315]),
        ("fire 135\nface up\nturn 45\nfire ahead", "", &[135, 315]),
        ("fire 135\nface up\nturn 45\nfire ahead", "mirrored", &[45, 225]),
        ("fire 135\nfire ahead\nfire aimed", "behind", &[0, 45, 180]),
    ] {
        let actual = measure_directions(path, options);
        let is_near =
            |(actual, expected): (&f64, &i32)| (actual - f64::from(*expected)).abs() < 4.0;
        assert!(
            actual.len() == expected.len() && actual.iter().zip(expected).all(is_near),
            "{path}: {actual:?}"
        );
    }
}

#[test]
fn aimed_bullet_hits_stationary_ship_in_any_direction() {
    let built = build_level(
        "wave 1 ghost on gun, x 120, y 80, mirrored\npath gun\nwait 2\nfire aimed, speed 2",
    );
    let start = GameDriver::new(&built);
    for degrees in (0..360).step_by(17) {
        let (sine, cosine) = f64::from(degrees).to_radians().sin_cos();
        let mut driver = start.clone();
        driver.move_ship(120 + (50.0 * cosine) as i32, 80 + (50.0 * sine) as i32);
        driver.step_frames(35, &[]);
        assert!(driver.shield() < FULL_BAR, "at {degrees} degrees");
    }
}

#[test]
fn terrain_stops_bullets() {
    let commands =
        "wave 1 ghost on gun, x 200, y 80\nscroll stop\nwait 500\npath gun\nfire left, speed 4";
    let built = create_sources(commands, "").map(&create_wall_map(12)).build();
    let mut driver = GameDriver::new(&built);
    driver.wait_until(&[], |it| it.bullets().is_empty());
    driver.step_frames(2, &[]);
    assert_eq!(driver.shield(), FULL_BAR);
}
