//! Every encoding of the same sources gives the same snapshot.

use std::fs;
use std::io::Write;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use image::{DynamicImage, Rgba, RgbaImage, imageops};
use png::{BitDepth, ColorType};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use xeo3_assets::parse::settings::{GAME_FILE, WEAPONS_FILE};

use crate::sample::*;

#[test]
fn text_encoding_is_insignificant() {
    type Encoder = fn(&str) -> Vec<u8>;
    let encoders: [(&str, Encoder); 6] = [
        ("CRLF and a BOM", |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("tabs", |text| text.replace("    ", "\t").replace(" = ", "\t=\t").into()),
        ("no last newline", |text| text.trim_end().into()),
        (
            "capitals",
            |text| if text.starts_with('<') { text.into() } else { text.to_uppercase().into() },
        ),
        ("UTF-16", |text| {
            format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
        }),
    ];
    for (description, encode) in encoders {
        let files = [SCRIPT, ENEMIES, SETTINGS, MAP, TILESET, GAME_FILE, WEAPONS_FILE];
        let sample = files.into_iter().fold(Sample::new(), |sample, path| {
            let text = sample.read_text(path);
            sample.with_file(path, encode(&text))
        });
        sample.assert_unchanged(description);
    }
}

#[test]
fn path_case_and_separator_are_insignificant() {
    let mut sample =
        Sample::new().with_replacement(ENEMIES, "\"sample/bug\"", r"'gfx\Sample\Bug.PNG'");
    let renames =
        [(TILES, "gfx/sample/Tiles.PNG"), ("gfx", "GFX"), ("levels/sample", "levels/Étape 2")];
    renames.iter().for_each(|(from, to)| fs::rename(sample.path(from), sample.path(to)).unwrap());
    sample.options.level = Some(r".\levels\Étape 2\".into());
    sample.assert_unchanged("renaming");
}

#[test]
fn editor_temporary_files_are_ignored() {
    let names =
        ["level.path~", "level.path.bak", "#level.path#", ".level.path.swp", "._level.path"];
    let sample = names.into_iter().fold(Sample::new(), |sample, name| {
        sample.with_file(&format!("levels/sample/{name}"), "not a script")
    });
    #[cfg(unix)]
    std::os::unix::fs::symlink("me@host.123", sample.path("levels/sample/.#level.path")).unwrap();
    sample
        .with_file("gfx/Thumbs.db", "")
        .with_file("levels/.git/x.toml", "[")
        .assert_unchanged("temporary files");
}

fn encode_indexed_png(image: &RgbaImage, has_transparency: bool) -> Vec<u8> {
    let (palette, mut png) = ([CLEAR, BLACK, RED, GREEN], Vec::new());
    let mut encoder = png::Encoder::new(&mut png, image.width(), image.height());
    encoder.set_color(ColorType::Indexed);
    encoder.set_depth(BitDepth::Two);
    encoder.set_palette(palette.iter().flat_map(|it| it.0[..3].to_vec()).collect::<Vec<_>>());
    if has_transparency {
        encoder.set_trns([0].as_slice());
    }
    let index = |pixel: &[u8]| palette.iter().position(|it| it.0 == pixel).unwrap() as u8;
    let pack = |four: &[u8]| four.chunks(4).fold(0, |byte, pixel| byte << 2 | index(pixel));
    let data: Vec<u8> = image.as_raw().chunks(16).map(pack).collect();
    encoder.write_header().unwrap().write_image_data(&data).unwrap();
    png
}

fn encode_interlaced_png(image: &RgbaImage) -> Vec<u8> {
    /// The x and y origin and the x and y step of each Adam7 pass.
    const PASSES: [[usize; 4]; 7] = [
        [0, 0, 8, 8],
        [4, 0, 8, 8],
        [0, 4, 4, 8],
        [2, 0, 4, 4],
        [0, 2, 2, 4],
        [1, 0, 2, 2],
        [0, 1, 1, 2],
    ];
    let mut compressor = ZlibEncoder::new(Vec::new(), Compression::fast());
    for [left, top, across, down] in PASSES {
        for line in image.rows().skip(top).step_by(down) {
            let pixels = line.skip(left).step_by(across).flat_map(|pixel| pixel.0);
            compressor.write_all(&[0].into_iter().chain(pixels).collect::<Vec<_>>()).unwrap();
        }
    }
    let mut info = png::Info::with_size(image.width(), image.height());
    (info.color_type, info.interlaced) = (ColorType::Rgba, true);
    let mut png = Vec::new();
    let mut writer = png::Encoder::with_info(&mut png, info).unwrap().write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &compressor.finish().unwrap()).unwrap();
    drop(writer);
    png
}

#[test]
fn png_encoding_is_insignificant() {
    let sample = Sample::new()
        .with_file(SPRITE, encode_indexed_png(&create_bug(), true))
        .with_file(TILES, encode_indexed_png(&create_tiles(), false));
    sample.assert_unchanged("indexing");
    let sample = sample.with_file(SPRITE, encode_interlaced_png(&create_bug()));
    sample.assert_unchanged("interlacing");
    DynamicImage::from(create_bug()).into_rgba16().save(sample.path(SPRITE)).unwrap();
    DynamicImage::from(create_tiles()).into_rgb16().save(sample.path(TILES)).unwrap();
    sample.assert_unchanged("16 bits");
    let perturb_colours = |mut image: RgbaImage| {
        for (x, _, Rgba(channels)) in image.enumerate_pixels_mut() {
            *channels = channels.map(|channel| channel.abs_diff(20 + x as u8 % 30));
        }
        image
    };
    sample
        .with_image(SPRITE, &perturb_colours(create_bug()))
        .with_image(TILES, &perturb_colours(create_tiles()))
        .assert_unchanged("perturbed colours");
}

#[test]
fn layer_encoding_is_insignificant() {
    let bytes: Vec<u8> = create_cells().into_iter().flat_map(u32::to_le_bytes).collect();
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    zlib.write_all(&bytes).and(gzip.write_all(&bytes)).unwrap();
    let zstd = compress_to_vec(bytes.as_slice(), CompressionLevel::Fastest);
    let compressions = [("zlib", zlib.finish().unwrap()), ("gzip", gzip.finish().unwrap())];
    for (name, compressed) in compressions.into_iter().chain([("zstd", zstd), ("", bytes)]) {
        let text = BASE64_STANDARD.encode(compressed);
        let data = format!("<data encoding='base64' compression='{name}'>\n {text}\n </data>");
        Sample::new().with_layer_data(&data).assert_unchanged(name);
    }
    let tiles: String = create_cells().iter().map(|cell| format!("<tile gid='{cell}'/>")).collect();
    Sample::new().with_layer_data(&format!("<data>{tiles}</data>")).assert_unchanged("XML");
}

#[test]
fn flip_flags_match_flipped_images() {
    let [across, down, diagonally] = [1 << 31, 1 << 30, 1 << 29];
    type Flip = fn(&RgbaImage) -> RgbaImage;
    let flips: [(Flip, u32); 3] = [
        (imageops::flip_horizontal, across),
        (imageops::flip_vertical, down),
        // Tiled encodes a clockwise quarter turn with these two flags.
        (imageops::rotate270, diagonally | across),
    ];
    for (flip, bits) in flips {
        let mut image = create_tiles();
        for x in (0..32).step_by(8) {
            let tile = flip(&imageops::crop_imm(&image, x, 0, 8, 8).to_image());
            imageops::replace(&mut image, &tile, x.into(), 0);
        }
        let flipped = |cell| if (1..GUN).contains(&cell) { cell | bits } else { cell };
        let cells: Vec<u32> = create_cells().into_iter().map(flipped).collect();
        Sample::new()
            .with_image(TILES, &image)
            .with_layer_data(&format_csv(&cells))
            .assert_unchanged("flipping");
    }
}

#[test]
fn tileset_spacing_and_colour_key_are_read() {
    let key = Rgba([255, 0, 255, 255]);
    let mut sheet = RgbaImage::from_pixel(2 + 2 * 9, 2 + 2 * 9, key);
    for (x, y, &pixel) in create_tiles().enumerate_pixels().filter(|(.., pixel)| **pixel != BLACK) {
        sheet.put_pixel(2 + x / 8 % 2 * 9 + x % 8, 2 + x / 16 * 9 + y, pixel);
    }
    let sample = Sample::new().with_image(TILES, &sheet).with_replacement(
        TILESET,
        "<image",
        "<image trans='ff00ff'",
    );
    sample
        .with_replacement(TILESET, "columns=\"4\"", "margin='2' spacing='1'")
        .assert_unchanged("spacing");
}

#[test]
fn groups_and_notes_are_insignificant() {
    let hidden =
        format!("<layer visible='0' width='120' height='20'>{}</layer>", format_csv(&[1; 2400]));
    let notes =
        format!("</layer></group>{hidden}<objectgroup><object/></objectgroup><imagelayer/>");
    let sample = Sample::new()
        .with_replacement(MAP, "<layer", "<group><layer")
        .with_replacement(MAP, "</layer>", &notes);
    sample.assert_unchanged("grouping");
}

#[test]
#[ignore = "needs tiled"]
fn map_resaved_by_tiled_is_unchanged() {
    let resave = |sample: &Sample, map: &str, options: &[&str]| {
        let mut tiled = Command::new("tiled");
        tiled.env("QT_QPA_PLATFORM", "offscreen").env("HOME", sample.path("home"));
        tiled
            .args(options)
            .args(["--export-map", "tmx"])
            .args([sample.path(map), sample.path(map)]);
        let (before, output) = (sample.read_text(map), tiled.output().expect("tiled is installed"));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_ne!(sample.read_text(map), before, "Tiled did not save {map}");
    };
    let sample = Sample::new();
    resave(&sample, MAP, &[]);
    sample.assert_unchanged("saving");

    // A tileset can be embedded only if Tiled found it.
    let mut shipped = Sample::shipped("1", |_| true);
    let levels: Vec<_> = shipped.build().levels.into_iter().map(|level| level.directory).collect();
    for level in levels.into_iter().chain(["starter".into()]) {
        shipped.options.level = Some(level.clone());
        let (before, map) = (shipped.build().image.sna(), format!("levels/{level}/terrain.tmx"));
        resave(&shipped, &map, &["--embed-tilesets"]);
        assert!(
            shipped.read_text(&map).contains("<image") && shipped.build().image.sna() == before
        );
    }
}
