//! Input that exceeds a limit is rejected before it is fully read or expanded.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use expect_test::expect;
use flate2::{Compression, write::ZlibEncoder};

use crate::sample::*;
use xeo3_format::limits::MAX_ANIMATION_TIMERS;

#[test]
fn rejects_oversized_image() {
    let mut png = Vec::new();
    let mut writer = png::Encoder::new(&mut png, 30_000, 30_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 16]).unwrap();
    drop(writer);
    Sample::new().with_file(SPRITE, png).assert_errors(expect![[r#"
        error: image is 30000×30000 pixels, maximum is 2048×2048
        --> gfx/sample/bug.png
    "#]]);
}

#[test]
fn rejects_oversized_map() {
    Sample::new().with_replacement(MAP,"width=\"120\"","width=\"4000000000\"").assert_errors(expect![[r#"
        error: the map must be 30 to 8192 tiles wide and 20 high, found 4000000000×20
         --> levels/sample/terrain.tmx:2:46
          |
        2 | <map version="1.10" orientation="orthogonal" width="4000000000" height="20" tilewidth="8" tileheight="8">
          |                                              ^^^^^^^^^^^^^^^^^^
          |
          = help: use Map > Resize Map
    "#]]);
}

#[test]
fn stops_decompressing_oversized_layer() {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&vec![0; 1 << 20]).unwrap();
    // The stream is truncated, so a decoder that read to its end would report that instead.
    encoder.flush().unwrap();
    let packed = BASE64_STANDARD.encode(encoder.get_ref());
    Sample::new()
        .with_layer_data(&format!(r#"<data encoding="base64" compression="zlib">{packed}</data>"#))
        .assert_errors(expect![[r#"
            error: invalid layer: expected 2400 tiles, found more
             --> levels/sample/terrain.tmx:8:3
              |
            8 |  <layer id="1" name="terrain" width="120" height="20">
              |   ^^^^^
              |
              = help: open the map in Tiled, and save it again
        "#]]);
}

#[test]
fn rejects_oversized_file() {
    Sample::new().with_file(SCRIPT, vec![b' '; 5 << 20]).assert_errors(expect![[r#"
    error: file size is 5242880 bytes, maximum is 4194304 (4 MB)
    --> levels/sample/level.path
"#]]);
}

#[test]
fn rejects_deep_nesting() {
    let nest = |open: &str, close: &str| open.repeat(10_000) + &close.repeat(10_000);
    let cases = [
        (
            Sample::new().with_appended(SCRIPT, &nest("repeat 2\n", "end\n")),
            "nested more than 12 deep",
        ),
        (Sample::new().with_appended(ENEMIES, &format!("hits = {}", nest("[", "]"))), "recurs"),
        (
            Sample::new().with_replacement(
                MAP,
                "</map>",
                &(nest("<group>", "</group>") + "</map>"),
            ),
            "groups",
        ),
    ];
    for (sample, reason) in cases {
        let errors = sample.get_errors();
        assert!(errors.contains(reason) && errors.len() < 10_000, "{errors:.10000}");
    }
}

#[test]
fn rejects_path_stack_overflow() {
    Sample::new()
        .with_file(
            SCRIPT,
            "path a\n call b\npath b\n call c\npath c\n call d\npath d\n call e\npath e\n",
        )
        .assert_errors(expect![[r#"
            error: path stack overflow: 8 bytes required, maximum is 7
             --> levels/sample/level.path:8:7
              |
            8 |  call e
              |       ^
              |
              = help: a counted `repeat` or a `home` uses 1 byte, and a `call` uses 2
        "#]]);
}

#[test]
fn rejects_oversized_timeline() {
    Sample::new()
        .with_appended(
            SCRIPT,
            &format!("{}wait 1\n{}", "repeat 255\n".repeat(7), "end\n".repeat(7)),
        )
        .assert_errors(expect![[r#"
    error: the timeline is too long to fit in memory
      --> levels/sample/level.path:33:1
       |
    33 | wait 1
       | ^^^^^^
"#]]);
}

#[test]
fn ignores_nested_empty_repeats() {
    let nest = "repeat 255\n".repeat(7) + &"end\n".repeat(7);
    assert!(
        Sample::new().with_appended(SCRIPT, &nest).build().image.sna()
            == Sample::new().build().image.sna()
    );
}

#[test]
fn rejects_loop_that_unrolls_without_end() {
    let body = "accelerate 0.01, 0 for 1\n".to_owned() + &"fire aimed\n".repeat(10);
    let script = format!("path a\nrepeat\n{body}end\nat column 40\nwave 1 bug on a");
    let errors = Sample::new().with_file(SCRIPT, script).get_errors();
    assert!(errors.contains("too long to fit in memory"), "{errors}");
}

/// Each animation timer adds generated code to the logic bank.
#[test]
fn accepts_animation_speeds_up_to_the_limit() {
    let build_with_speeds = |count: usize| {
        let (mut enemies, mut script) = (String::new(), "at column 40\n".to_owned());
        for time in 30..30 + count {
            enemies += &format!("bat{time} = {{ sprite = 'sample/bug', frame_time = {time} }}\n");
            script += &format!("wave 1 bat{time} on drift\n");
        }
        let sample = Sample::new().with_file("levels/sample/bats.toml", &enemies);
        sample.with_file(SCRIPT, &script).try_build().err()
    };
    assert!(build_with_speeds(MAX_ANIMATION_TIMERS / 2).is_none());
    let refusal = build_with_speeds(MAX_ANIMATION_TIMERS + 1).unwrap().to_string();
    assert!(refusal.contains("more than 64 speeds of animation"), "{refusal}");
}
