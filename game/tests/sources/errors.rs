//! The full text of diagnostics. `UPDATE_EXPECT=1 cargo test` rewrites the expected output.

use expect_test::expect;
use image::{Rgba, RgbaImage};

use crate::sample::*;

#[test]
fn reports_errors_of_all_files_at_once() {
    Sample::new()
        .with_replacement(SCRIPT, "circle", "cirle")
        .with_replacement(SCRIPT, "call volley", "call voley")
        .with_replacement(SCRIPT, "4 bug", "4 bgu")
        .with_replacement(ENEMIES, "hits = 2\n", "hits = 300\n")
        .with_replacement(ENEMIES, "armoured", "armored")
        .with_replacement(SETTINGS, "title", "titel")
        .with_replacement(MAP, "\"gun\"", "\"gnu\"")
        .assert_errors(expect![[r#"
            error: there is no tune `titel`
             --> levels/sample/level.toml:2:9
              |
            2 | music = "titel"
              |         ^^^^^^^
              |
              = help: did you mean `title`?

            error: `bug.hits` must be an integer from 1 to 255, found 300
             --> levels/sample/enemies.toml:3:8
              |
            3 | hits = 300
              |        ^^^

            error: there is no setting `armored`
              --> levels/sample/enemies.toml:14:1
               |
            14 | armored = true
               | ^^^^^^^
               |
               = help: did you mean `armoured`?

            error: there is no command `cirle`
             --> levels/sample/level.path:4:5
              |
            4 |     cirle radius 24, turns 1, clockwise
              |     ^^^^^
              |
              = help: did you mean `circle`?

            error: there is no path `voley`
             --> levels/sample/level.path:7:14
              |
            7 |         call voley
              |              ^^^^^
              |
              = help: did you mean `volley`?

            error: there is no enemy `bgu`
              --> levels/sample/level.path:20:12
               |
            20 |     wave 4 bgu on swoop, y 70, gap 14, bonus coins
               |            ^^^
               |
               = help: did you mean `bug`?

            error: there is no enemy `gnu`
             --> levels/sample/terrain.tmx:6:51
              |
            6 |   <tile id="0"><properties><property name="enemy" value="gnu"/></properties></tile>
              |                                                   ^^^^^^^^^^^
              |
              = help: did you mean `gun`?
        "#]]);
}

#[test]
fn rejects_invalid_script_lines() {
    Sample::new().with_file(SCRIPT,"move 1, 0 for 1\npath a\n move -9, 0 for 5\n move 1, 0\n wave 1 bug\n end\n repeat 2\nat column 40\n wave 2 bug, gap 3, gap 4\n scroll 0.3\n").assert_errors(expect![[r#"
        error: this line is not in a path or at a column
         --> levels/sample/level.path:1:1
          |
        1 | move 1, 0 for 1
          | ^^^^^^^^^^^^^^^
          |
          = help: start with `path NAME` or `at column NUMBER`

        error: `move` takes a number from -7.5 to 7.5, found -9
         --> levels/sample/level.path:3:7
          |
        3 |  move -9, 0 for 5
          |       ^^

        error: expected `for`, found the end of the line
         --> levels/sample/level.path:4:11
          |
        4 |  move 1, 0
          |           ^

        error: `wave` cannot be used here
         --> levels/sample/level.path:5:2
          |
        5 |  wave 1 bug
          |  ^^^^
          |
          = help: it belongs under `at column NUMBER`

        error: this `end` has no `repeat` or `if`
         --> levels/sample/level.path:6:2
          |
        6 |  end
          |  ^^^

        error: this `repeat` has no `end`
         --> levels/sample/level.path:7:2
          |
        7 |  repeat 2
          |  ^^^^^^^^

        error: `gap` is given twice
         --> levels/sample/level.path:9:21
          |
        9 |  wave 2 bug, gap 3, gap 4
          |                     ^^^

        error: `scroll` takes `stop`, 0.5 or 1, found 0.3
          --> levels/sample/level.path:10:9
           |
        10 |  scroll 0.3
           |         ^^^
    "#]]);
}

#[test]
fn rejects_conflicting_options() {
    for line in ["circle radius 9, clockwise, anticlockwise", "fire aimed, ring 6, count 3"] {
        let errors = Sample::new().with_file(SCRIPT, format!("path a\n {line}")).get_errors();
        assert!(errors.contains("choose either") && errors.contains("level.path:2"), "{errors}");
    }
}

#[test]
fn checks_unused_enemies() {
    Sample::new()
        .with_appended(
            ENEMIES,
            "[spare]\nsprite = \"sample/bugg\"\n[other]\nscore = 1.5\n[third]\ndeath = \"swop\"\n",
        )
        .assert_errors(expect![[r#"
            error: there is no file `gfx/sample/bugg.png`
              --> levels/sample/enemies.toml:20:10
               |
            20 | sprite = "sample/bugg"
               |          ^^^^^^^^^^^^^
               |
               = help: did you mean `gfx/sample/bug.png`?

            error: `other.score` must be an integer from 0 to 9999, found 1.5
              --> levels/sample/enemies.toml:22:9
               |
            22 | score = 1.5
               |         ^^^

            error: there is no path `swop`
              --> levels/sample/enemies.toml:24:9
               |
            24 | death = "swop"
               |         ^^^^^^
               |
               = help: did you mean `swoop`?
        "#]]);
}

#[test]
fn toml_syntax_error_suppresses_unknown_name_errors() {
    Sample::new().with_replacement(ENEMIES, "[gun]", "[gun").assert_errors(expect![[r#"
    error: unclosed table, expected `]`
     --> levels/sample/enemies.toml:6:5
      |
    6 | [gun
      |     ^
"#]]);
}

#[test]
fn rejects_missing_and_top_level_settings() {
    Sample::new()
        .with_file(SETTINGS, "name = \"Sample\"\n")
        .with_file("levels/notes.toml", "author = \"Me\"\n")
        .assert_errors(expect![[r#"
            error: `author` belongs to no enemy
             --> levels/notes.toml:1:1
              |
            1 | author = "Me"
              | ^^^^^^
              |
              = help: this file is read as enemies, each under its own `[name]`

            error: `music` is missing
             --> levels/sample/level.toml:1:1
              |
            1 | name = "Sample"
              | ^
        "#]]);
}

#[test]
fn rejects_duplicate_definition() {
    Sample::new().with_appended(SCRIPT, "path volley\n").assert_errors(expect![[r#"
    error: `volley` is already defined at levels/sample/level.path:10
      --> levels/sample/level.path:26:6
       |
    26 | path volley
       |      ^^^^^^
       |
       = help: give one of them another name
"#]]);
}

#[test]
fn rejects_loop_without_wait() {
    Sample::new()
        .with_file(
            SCRIPT,
            "path a\n repeat\n  fire aimed\n end\npath b\n wait 1\n goto c\npath c\n goto c\n",
        )
        .assert_errors(expect![[r#"
            error: this loops without waiting
             --> levels/sample/level.path:2:2
              |
            2 |  repeat
              |  ^^^^^^
              |
              = help: put a `wait` or a `move` in every branch of the loop

            error: this loops without waiting
             --> levels/sample/level.path:9:7
              |
            9 |  goto c
              |       ^
              |
              = help: put a `wait` or a `move` in every branch of the loop
        "#]]);
}

#[test]
fn rejects_recursive_call() {
    Sample::new().with_replacement(SCRIPT, "fire aimed, count 2", "call swoop").assert_errors(
        expect![[r#"
        error: path `swoop` calls itself
          --> levels/sample/level.path:11:10
           |
        11 |     call swoop
           |          ^^^^^
           |
           = help: use `goto` or `repeat` for a loop
    "#]],
    );
}

#[test]
fn rejects_excessive_speed() {
    Sample::new().with_replacement(SCRIPT, "0.1 for 8", "0.5 for 8").assert_errors(expect![[r#"
        error: this reaches 8.0 pixels per frame, maximum is 7.5
         --> levels/sample/level.path:6:9
          |
        6 |         accelerate 0, 0.5 for 8
          |         ^^^^^^^^^^^^^^^^^^^^^^^
    "#]]);
}

#[test]
fn rejects_big_boss_while_scrolling() {
    Sample::new().with_replacement(SCRIPT, "scroll stop", "").assert_errors(expect![[r#"
    error: a big boss needs the scroll stopped
      --> levels/sample/level.path:25:5
       |
    25 |     wave 1 hulk on loom
       |     ^^^^^^^^^^^^^^^^^^^
       |
       = help: add `scroll stop`
"#]]);
}

#[test]
fn rejects_unreachable_column() {
    Sample::new().with_appended(SCRIPT, "at column 110\n").assert_errors(expect![[r#"
    error: the scroll has stopped, so column 110 never comes
      --> levels/sample/level.path:26:1
       |
    26 | at column 110
       | ^^^^^^^^^^^^^
       |
       = help: end the block before with `scroll 1`
"#]]);
}

#[test]
fn names_non_breaking_space() {
    Sample::new().with_replacement(ENEMIES, "score = 50", "score\u{A0}= 50").assert_errors(
        expect![[r#"
        error: this line has a non-breaking space
         --> levels/sample/enemies.toml:4:6
          |
        4 | score = 50
          |      ^
          |
          = help: replace it with an ordinary space
    "#]],
    );
}

#[test]
fn rejects_image_with_wrong_size() {
    Sample::new().with_image(SPRITE, &RgbaImage::new(20, 16)).assert_errors(expect![[r#"
        error: image is 20×16 pixels, but a sprite must be a row of 16×16 frames: 16 high, and a multiple of 16 wide
        --> gfx/sample/bug.png
         = help: for frames from 8×8 to 32×32, set `frame_size`
    "#]]);
}

#[test]
fn rejects_invalid_tile_colours() {
    let mut tiles = create_tiles();
    tiles.put_pixel(9, 7, RED);
    (24..32).for_each(|x| (0..8).for_each(|y| tiles.put_pixel(x, y, Rgba([255; 4]))));
    Sample::new().with_image(TILES, &tiles).assert_errors(expect![[r#"
        error: too many colours: this pixel is red, in a tile that is green
        --> gfx/sample/tiles.png, pixel x 9, y 7
         = help: a tile has one colour besides black

        error: terrain cannot be white
        --> gfx/sample/tiles.png, pixel x 24, y 0
         = help: white is reserved for sprites, shots and stars; use one of the other six inks
    "#]]);
}

#[test]
fn rejects_invalid_png() {
    Sample::new().with_file(SPRITE, "GIF89a, whatever its name says").assert_errors(expect![[r#"
        error: invalid PNG file: Format error decoding Png: Invalid PNG signature.
        --> gfx/sample/bug.png
         = help: save it again as a PNG
    "#]]);
}

#[test]
fn rejects_invalid_xml() {
    Sample::new().with_replacement(MAP, "</layer>", "").assert_errors(expect![[r#"
        error: invalid XML: expected 'layer' tag, not 'map' at 11:1
        --> levels/sample/terrain.tmx
         = help: save it from Tiled as a map in XML, not JSON or another format
    "#]]);
}

#[test]
fn rejects_truncated_layer() {
    Sample::new().with_layer_data(&format_csv(&create_cells()[1..])).assert_errors(expect![[r#"
        error: invalid layer: expected 2400 tiles, found 2399
         --> levels/sample/terrain.tmx:8:3
          |
        8 |  <layer id="1" name="terrain" width="120" height="20">
          |   ^^^^^
          |
          = help: open the map in Tiled, and save it again
    "#]]);
}

#[test]
fn rejects_missing_tileset() {
    Sample::new().with_replacement(MAP, "terrain.tsx", "terain.tsx").assert_errors(expect![[r#"
    error: there is no file `levels/sample/terain.tsx`
     --> levels/sample/terrain.tmx:3:24
      |
    3 |  <tileset firstgid="1" source="terain.tsx"/>
      |                        ^^^^^^^^^^^^^^^^^^^
      |
      = help: did you mean `levels/sample/terrain.tsx`?
"#]]);
}

#[test]
fn rejects_invalid_tiles() {
    let mut cells = create_cells();
    (cells[70], cells[COLUMNS * 5], cells[COLUMNS * 6]) = (9, GUN + 1, GUN | 1 << 31);
    Sample::new().with_layer_data(&format_csv(&cells)).assert_errors(expect![[r#"
        error: tile 8 is outside `gfx/sample/tiles.png`, which is 32×8
        --> levels/sample/terrain.tmx, column 70, row 0

        error: tile 1 is neither terrain nor an enemy
        --> levels/sample/terrain.tmx, column 0, row 5
         = help: give it an `enemy` property, or make the tileset at levels/sample/terrain.tmx:4 one image of 8×8 tiles

        error: the tile of enemy `gun` is flipped
        --> levels/sample/terrain.tmx, column 0, row 6
         = help: define another enemy with a `flip` setting, and give it a tile
    "#]]);
}

#[test]
fn rejects_unsupported_tiled_features() {
    let edits = [
        (MAP, "orientation=", "infinite=\"1\" orientation=", "not be infinite"),
        (MAP, "orthogonal", "isometric", "must be orthogonal"),
        (MAP, "tilewidth=\"8\"", "tilewidth=\"0\"", "found 0×8"),
        (MAP, "<layer ", "<layer offsetx=\"3\" ", "cannot be offset"),
        (MAP, "<layer ", "<layer tintcolor=\"#ff0000\" ", "tinted"),
        (MAP, "</map>", "<objectgroup><object gid=\"1\"/></objectgroup></map>", "as an object"),
        (TILESET, "<image", "<tileoffset x=\"0\" y=\"4\"/><image", "drawing offset"),
        (
            TILESET,
            "</tileset>",
            "<tile id=\"0\"><animation/></tile></tileset>",
            "cannot be animated",
        ),
    ];
    for (path, from, to, reason) in edits {
        let errors = Sample::new().with_replacement(path, from, to).get_errors();
        assert!(errors.contains(reason) && errors.contains(&format!("{path}:")), "{errors}");
    }
}
