//! A big boss's frames must have a valid size, and fit in the engine's buffer.

use fastrand::Rng;
use image::{Rgba, RgbaImage};

use crate::sample::*;

const IMAGE: &str = "gfx/sample/hulk.png";

/// The sample level, whose boss `hulk` has the extra `settings` and an image of noise.
fn create_sample(settings: &str, [width, height]: [u32; 2]) -> Sample {
    let mut rng = Rng::with_seed(1);
    let image = RgbaImage::from_fn(width, height, |_, _| Rgba([255 * rng.u8(..2), 0, 0, 255]));
    let settings = format!("armoured = true\n{settings}");
    Sample::new().with_replacement(ENEMIES, "armoured = true", &settings).with_image(IMAGE, &image)
}

#[test]
fn rejects_invalid_frames() {
    for (settings, size, expected_message, expected_location) in [
        ("frames = 4", [64, 64], "`hulk.frames`", ENEMIES),
        ("", [128, 64], "a big boss must be at most 80×80", IMAGE),
        ("frame_size = [60, 64]", [120, 64], "`hulk.frame_size` is [60, 64], but", ENEMIES),
        ("frame_size = [64, 16]", [64, 64], "and more than 16 high", ENEMIES),
        ("frame_size = [48, 64]", [128, 64], "must be a grid of 48×64 frames", IMAGE),
        (
            "frame_size = [40, 24]",
            [120, 72],
            "9 frames of 40×24, and a big boss has at most 8",
            IMAGE,
        ),
        ("x_step = 3", [64, 64], "`hulk.x_step` is 3, but must be 1, 2, 4 or 8", ENEMIES),
    ] {
        create_sample(settings, size).assert_error(expected_message, expected_location);
    }
}

#[test]
fn frames_that_overflow_the_buffer_fit_with_the_advised_x_step() {
    let (settings, size) = ("frame_size = [64, 64]", [192, 64]);
    let sample = create_sample(settings, size);
    sample.assert_error("with `x_step = 1`, but the limit is 9464", ENEMIES);
    assert!(sample.get_errors().contains("set `x_step = 2`"));
    create_sample(&format!("{settings}\nx_step = 2"), size).build();
}

#[test]
fn big_boss_cannot_show_another_image() {
    let enemy = "[other]\nsprite = 'sample/other'\nrole = 'boss'";
    let boss = "[shifter]\nsprite = 'sample/hulk'\nrole = 'boss'\npath = 'shift'";
    Sample::new()
        .with_image("gfx/sample/other.png", &RgbaImage::new(24, 24))
        .with_file("levels/sample/more.toml", format!("{enemy}\n{boss}"))
        .with_file("levels/sample/more.path", "path shift\nshow other\nwait 1")
        .assert_error(
            "`shifter` cannot `show` `other`, which has another image",
            "levels/sample/more.path:2",
        );
}
