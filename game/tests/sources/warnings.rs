//! Warnings about sources that build but will not play as intended.

use expect_test::{Expect, expect};
use image::RgbaImage;
use xeo3_engine::base::state::POOL_OVERFLOW_COUNT;

use crate::run::Run;
use crate::sample::*;

impl Sample {
    fn assert_warnings(&self, expected: Expect) {
        expected.assert_eq(&format!("{}\n", self.build().warnings.to_string().trim_end()));
    }
}

#[test]
fn warns_of_wave_overflow() {
    Sample::new()
        .with_file(SCRIPT, "at column 32\n repeat 9\n  wave 1 bug\n end\n")
        .assert_warnings(expect![[r#"
            warning: if nothing is shot, more than 8 waves run at once here
             --> levels/sample/level.path:3:3
              |
            3 |   wave 1 bug
              |   ^^^^^^^^^^
              |
              = help: the last will not appear; join waves with `step`, or `wait` between them
        "#]]);
}

#[test]
fn warns_of_map_actor_overflow() {
    let mut cells = create_cells();
    (0..17).for_each(|index| cells[(5 + index % 2 * 2) * COLUMNS + 80 + index] = GUN);
    Sample::new().with_layer_data(&format_csv(&cells)).assert_warnings(expect![[r#"
    warning: the map has more than 16 enemies on screen here
    --> levels/sample/terrain.tmx, column 96, row 4
     = help: this one will not appear; spread them out
"#]]);
}

#[test]
fn warns_of_duplicated_script() {
    let sample = Sample::new();
    sample.with_file("levels/sample/old.path", "at column 32\n wave 1 gun\n").assert_warnings(
        expect![[r#"
            warning: column 32 also has a block at levels/sample/level.path:19
             --> levels/sample/old.path:1:1
              |
            1 | at column 32
              | ^^^^^^^^^^^^
              |
              = help: both will run; if this file is a backup, move it or add `.bak` to its name
        "#]],
    );
}

#[test]
fn pool_warning_matches_actual_overflow() {
    // At a gap of 6, the enemies fill the pool exactly, but the charge glow needs a slot too.
    for (gap, overflows) in [(5, true), (6, true), (7, false)] {
        let script = format!(
            "path a\n move -2, 0 for 1\nat column 32\n wave 40 bug on a, y 20, gap {gap}\n"
        );
        let game = Sample::new().with_file(SCRIPT, script).build();
        assert_eq!(game.warnings.to_string().contains("enemies exist at once"), overflows);
        let mut run = Run::start(&game);
        run.play(500, |_| Vec::new());
        assert_eq!(run.read_byte(POOL_OVERFLOW_COUNT) > 0, overflows);
    }
}

#[test]
fn cache_warning_depends_on_shifts_used() {
    let strip = RgbaImage::from_fn(256, 16, |x, y| if y == x / 16 { RED } else { CLEAR });
    for (speed, overflows) in [(1, true), (2, false)] {
        let script = format!("path a\n move -{speed}, 0 for 1\nat column 32\n wave 4 bug on a\n");
        let warnings =
            Sample::new().with_image(SPRITE, &strip).with_file(SCRIPT, script).build().warnings;
        assert_eq!(warnings.to_string().contains("need 128 of the cache"), overflows, "{warnings}");
    }
}

#[test]
fn sample_has_no_warnings() {
    assert_eq!(Sample::new().build().warnings.to_string(), "");
}
