//! A map's terrain is what Tiled draws, or the map is rejected.

use std::process::Command;

use image::{RgbaImage, imageops};

use crate::sample::*;

/// The global IDs of an opaque black tile and of a half-transparent one, in `add_erasing_layers`.
const ERASER_IDS: [u32; 2] = [501, 502];

fn format_layer(attributes: &str, cells: &[u32]) -> String {
    format!("<layer {attributes} width='{COLUMNS}' height='{ROWS}'>{}</layer>", format_csv(cells))
}

/// Adds a layer of black tiles over the last two cells of the floor, and an invisible layer.
fn add_erasing_layers(sample: Sample) -> Sample {
    let image = RgbaImage::from_fn(16, 8, |x, _| if x < 12 { BLACK } else { CLEAR });
    let tileset = "<tileset firstgid='501' name='black' tilewidth='8' tileheight='8'>\
        <image source='../../gfx/sample/black.png'/></tileset><tileset firstgid=\"1001\"";
    let mut cells = vec![0; ROWS * COLUMNS - ERASER_IDS.len()];
    cells.extend(ERASER_IDS);
    let layers = format_layer("", &cells) + &format_layer("opacity='0'", &[1; ROWS * COLUMNS]);
    sample
        .with_image("gfx/sample/black.png", &image)
        .with_replacement(MAP, "<tileset firstgid=\"1001\"", tileset)
        .with_replacement(MAP, "</map>", &(layers + "</map>"))
}

#[test]
fn black_tile_erases_lower_layer() {
    let [plain, erased] = [Sample::new(), add_erasing_layers(Sample::new())]
        .map(|sample| sample.build().levels.remove(0).terrain.columns);
    assert_eq!(erased[..COLUMNS - 2], plain[..COLUMNS - 2]);
    assert!(erased[COLUMNS - 2][ROWS - 1].is_blank());
    let expected = plain[COLUMNS - 1][ROWS - 1].lines.map(|line| line & 0x0F);
    assert_eq!(erased[COLUMNS - 1][ROWS - 1].lines, expected);
}

#[test]
fn rejects_stale_column_count_only_if_it_moves_a_used_tile() {
    let mut widened = RgbaImage::new(40, 16);
    imageops::replace(&mut widened, &create_tiles(), 0, 0);
    let sample = Sample::new().with_image(TILES, &widened);
    sample.assert_unchanged("widening the image");
    let mut cells = create_cells();
    cells[70] = 6;
    let expected = "`columns` is 4, but `gfx/sample/tiles.png` has 5 columns of tiles";
    sample.with_layer_data(&format_csv(&cells)).assert_error(expected, TILESET);
}

#[test]
#[ignore = "needs tiled"]
fn terrain_matches_tmxrasterizer() {
    let mut rng = fastrand::Rng::with_seed(0);
    let sheet =
        RgbaImage::from_fn(2 + 3 * 9, 2 + 2 * 9, |_, _| [BLACK, CLEAR, GREEN][rng.usize(..3)]);
    let mut cells = vec![0; ROWS * COLUMNS];
    cells[(ROWS - 2) * COLUMNS..].fill_with(|| rng.u32(1..=6) | rng.u32(..8) << 29);
    let sample = Sample::new().with_image(TILES, &sheet).with_layer_data(&format_csv(&cells));
    let layout = "tilecount='6' columns='3' margin='2' spacing='1'";
    let sample = add_erasing_layers(sample.with_replacement(
        TILESET,
        "tilecount=\"4\" columns=\"4\"",
        layout,
    ));
    let output_path = sample.path("rendered.png");
    let status = Command::new("tmxrasterizer")
        .env("QT_QPA_PLATFORM", "offscreen")
        .env("HOME", sample.path("home"))
        .args([&sample.path(MAP), &output_path])
        .status();
    assert!(status.expect("tmxrasterizer is installed").success());
    let terrain = sample.build().levels.remove(0).terrain;
    for (x, y, pixel) in image::open(output_path).unwrap().into_rgba8().enumerate_pixels() {
        let line = terrain.cell(x as isize / 8, y as usize / 8).lines[y as usize % 8];
        assert_eq!(line << (x % 8) & 0x80 != 0, *pixel == GREEN, "at x {x}, y {y}");
    }
}
