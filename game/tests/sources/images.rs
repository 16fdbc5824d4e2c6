//! An image is shown as it was drawn, or rejected with its size or the position of the fault.

use std::fs;

use image::{DynamicImage, Rgba, RgbaImage};
use xeo3_assets::diagnostic::SourceLocation;
use xeo3_assets::parse::image::ImageLoader;
use xeo3_assets::parse::settings::WEAPONS_FILE;
use xeo3_assets::source_tree::SourceTree;

use crate::sample::*;

const MAGENTA: Rgba<u8> = Rgba([255, 0, 255, 255]);
const DIM_BLUE: Rgba<u8> = Rgba([0, 0, 215, 255]);
const BRIGHT_BLUE: Rgba<u8> = Rgba([0, 0, 255, 255]);

fn fill_transparency(mut image: RgbaImage, colour: Rgba<u8>) -> RgbaImage {
    image.pixels_mut().filter(|pixel| **pixel == CLEAR).for_each(|pixel| *pixel = colour);
    image
}

#[test]
fn rejects_sprite_on_opaque_background() {
    let sample = Sample::new().with_image(SPRITE, &fill_transparency(create_bug(), MAGENTA));
    sample.assert_error("no transparency, so its magenta background would be drawn", SPRITE);
    DynamicImage::from(fill_transparency(create_bug(), RED))
        .into_rgb8()
        .save(sample.path(SPRITE))
        .unwrap();
    sample.assert_error("no transparency, so its red background would be drawn", SPRITE);
}

#[test]
fn accepts_intentionally_solid_sprite() {
    for background in [RED, BLACK] {
        let sample = Sample::new().with_image(SPRITE, &fill_transparency(create_bug(), background));
        assert_eq!(sample.build().warnings.to_string(), "");
    }
}

#[test]
fn rejects_shot_and_font_on_opaque_background() {
    let shot = RgbaImage::from_fn(8, 3, |_, y| if y == 1 { RED } else { MAGENTA });
    let definition = "[shot]\nopaque = { picture = 'opaque', velocity = [8, 0], damage = 1 }";
    let sample = Sample::new().with_image("gfx/opaque.png", &shot).with_replacement(
        WEAPONS_FILE,
        "[shot]",
        definition,
    );
    sample.assert_error("no transparency", "gfx/opaque.png");
    let sample = sample.with_image("gfx/font.png", &RgbaImage::from_pixel(128, 32, MAGENTA));
    sample.assert_error("the font's background is neither black nor transparent", "gfx/font.png");
}

#[test]
fn warns_of_second_ink_in_sprite_without_colour_setting() {
    let mut image = create_bug();
    image.put_pixel(20, 3, GREEN);
    let sample = Sample::new().with_image(SPRITE, &image);
    let warnings = sample.build().warnings.to_string();
    assert!(warnings.contains("this green pixel is drawn red"), "{warnings}");
    assert!(warnings.contains("pixel x 20, y 3"), "{warnings}");
    let sample = sample.with_replacement(ENEMIES, "[bug]", "[bug]\ncolour = 'red'");
    assert_eq!(sample.build().warnings.to_string(), "");
}

#[test]
fn rejects_cell_that_the_spectrum_cannot_show() {
    let cases: [(&[Rgba<u8>], &str); 3] = [
        (&[DIM_BLUE, RED], "the cell at column 9, row 3 mixes dim blue and bright red"),
        (&[DIM_BLUE, BRIGHT_BLUE], "the cell at column 9, row 3 mixes dim blue and bright blue"),
        (&[GREEN, RED, BLACK], "a third colour in the cell at column 9, row 3"),
    ];
    for (path, height) in [("gfx/title.png", 192), ("gfx/ending.png", 192), ("gfx/panel.png", 32)] {
        let sample = Sample::new();
        for (colours, expected) in cases {
            let image = RgbaImage::from_fn(256, height, |x, y| match (x / 8, y / 8) {
                (9, 3) => colours[x as usize % colours.len()],
                _ => BLACK,
            });
            image.save(sample.path(path)).unwrap();
            sample.assert_error(expected, path);
        }
    }
}

#[test]
fn size_error_gives_size_found_and_sizes_allowed() {
    for (path, [width, height], expected) in [
        (SPRITE, [50, 17], "a sprite must be"),
        (SPRITE, [7, 7], "a sprite must be"),
        ("gfx/ship.png", [72, 16], "the ship must be"),
        ("gfx/sample/hulk.png", [50, 40], "a big boss must be"),
        ("gfx/title.png", [512, 384], "the title screen must be 256×192"),
    ] {
        let sample = Sample::new().with_image(path, &RgbaImage::new(width, height));
        sample.assert_error(&format!("image is {width}×{height} pixels, but {expected}"), path);
        assert!(!sample.get_errors().contains("role"));
    }
}

#[test]
fn rejects_animated_png() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 16, 16);
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    (0..2).for_each(|_| writer.write_image_data(&[0; 256]).unwrap());
    writer.finish().unwrap();
    Sample::new().with_file(SPRITE, bytes).assert_error("image is an animated PNG", SPRITE);
}

#[test]
fn loader_reads_each_image_once() {
    let sample = Sample::new();
    let source_tree = SourceTree::open(sample.root()).unwrap();
    let (loader, location) = (ImageLoader::new(&source_tree), SourceLocation::File(ENEMIES.into()));
    loader.load(SPRITE, None, &location).unwrap();
    fs::remove_file(sample.path(SPRITE)).unwrap();
    assert_eq!(loader.load(&SPRITE.to_uppercase(), None, &location).unwrap().width, 64);
}
