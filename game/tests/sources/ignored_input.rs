//! A setting, file, property or object that looks meant for the game takes effect or is rejected.

use std::fs;

use xeo3_assets::parse::settings::GAME_FILE;

use crate::sample::*;

#[test]
fn rejects_enemy_setting_without_effect() {
    let sprite = "sprite = 'sample/bug'";
    let big_boss = "sprite = 'sample/hulk'\nrole = 'boss'";
    let mut cases = vec![
        (format!("{sprite}\nrole = 'effect'"), "hit_box = [8, 8]"),
        (big_boss.into(), "colour = 'red'"),
        (big_boss.into(), "masked = false"),
        (big_boss.into(), "hit_box = [8, 8]"),
    ];
    for setting in
        ["first_frame = 1", "frames = 1", "flip = 'down'", "colour = 'red'", "masked = false"]
    {
        cases.push((String::new(), setting));
    }
    for role in ["weak_point", "obstacle", "hazard", "effect", "coin", "shield"] {
        cases.extend(["hits = 3", "armoured = true"].map(|it| (format!("role = '{role}'"), it)));
    }
    let sample = Sample::new();
    for (other_settings, setting) in cases {
        sample.write("levels/sample/more.toml", format!("[odd]\n{setting}\n{other_settings}"));
        let key = setting.split(' ').next().unwrap();
        sample.assert_error(&format!("`odd.{key}` has no effect"), "levels/sample/more.toml:2");
    }
}

#[test]
fn rejects_unknown_colour_of_big_boss() {
    let sample = Sample::new().with_replacement(
        ENEMIES,
        "armoured = true",
        "armoured = true\ncolour = 'pink'",
    );
    sample.assert_error("`hulk.colour` must be one of blue, red", ENEMIES);
}

#[test]
fn checks_preview_grade_of_level_that_play_does_not_start_in() {
    let mut sample =
        Sample::new().with_appended(SETTINGS, "[preview]\ngrade = 13\n").set_levels("['sample']");
    sample.options.level = None;
    sample.assert_error("`preview.grade` must be an integer from 1 to", SETTINGS);
}

#[test]
fn warns_of_odd_hit_box() {
    let sample = Sample::new().with_replacement(ENEMIES, "[12, 10]", "[13, 10]");
    let warnings = sample.build().warnings.to_string();
    assert!(warnings.contains("`hit_box` [13, 10] is rounded down to [12, 10]"), "{warnings}");
}

#[test]
fn rejects_misplaced_or_misnamed_file() {
    let sample = Sample::new();
    for (path, reason) in [
        ("levels/sample/waves/more.path", "`levels/sample/waves` has no `level.toml`"),
        ("levels/Shared/More.toml", "`levels/shared` has no `level.toml`"),
        ("levels/level.toml", "it is in `levels`"),
        ("gfx/sample/more.path", "it is in `gfx/sample`"),
        ("sound/weapons.toml", "it is in `sound`"),
        ("levels/sample/theme.tune", "it is in `levels/sample`"),
        ("levels/effects.sfx", "it is in `levels`"),
        ("levels/sample/more.path.txt", "its extension is `.txt`"),
        ("levels/sample/more.toml.rtf", "its extension is `.rtf`"),
        ("levels/sample/more.paths", "its extension is `.paths`"),
        ("levels/sample/more.tml", "its extension is `.tml`"),
    ] {
        sample.write(path, "");
        sample.assert_error(&format!("file is not read: {reason}"), path);
        fs::remove_file(sample.path(path)).unwrap();
    }
}

#[test]
fn ignores_files_that_are_not_sources() {
    let sample = Sample::new();
    for path in
        ["levels/notes.txt", "levels/sample/old/level.path.bak", "gfx/palette.toml", "gfx/ship.xcf"]
    {
        sample.write(path, "[");
    }
    sample.assert_unchanged("other files");
}

#[cfg(unix)]
#[test]
fn broken_link_is_an_error_only_if_it_is_read() {
    use std::os::unix::fs::symlink;

    let sample = Sample::new();
    for (target, link) in
        [("gone", "gfx/old.bak"), ("gone", "gfx/old.png"), ("..", "gfx/sample/up")]
    {
        symlink(target, sample.path(link)).unwrap();
    }
    sample.assert_unchanged("unread links");
    symlink("gone", sample.path("levels/sample/more.path")).unwrap();
    sample.assert_error("the target of this symbolic link is missing", "levels/sample/more.path");
}

#[test]
fn names_image_saved_in_another_format() {
    let sample = Sample::new().with_replacement(GAME_FILE, "sprite = \"", "sprite = \"other/");
    sample.write("gfx/other/ship.gif", "");
    assert!(sample.get_errors().contains("found `gfx/other/ship.gif`: save it as a `.png` file"));
}

fn format_property(name: &str) -> String {
    format!("<properties><property name='{name}' value='gun'/></properties>")
}

fn add_to_map(xml: &str) -> Sample {
    Sample::new().with_replacement(MAP, "</map>", &format!("{xml}</map>"))
}

fn add_to_tileset(xml: &str) -> Sample {
    Sample::new().with_replacement(TILESET, "</tileset>", &format!("{xml}</tileset>"))
}

#[test]
fn rejects_tile_metadata_without_effect() {
    for (content, expected) in [
        (format_property("pth"), "tile property `pth` has no effect"),
        (format_property("Solid"), "tile property `solid` has no effect"),
        (format_property("path"), "tile property `path` has no effect without `enemy`"),
        ("<objectgroup><object/></objectgroup>".into(), "collision shape has no effect"),
    ] {
        add_to_tileset(&format!("<tile id='0'>{content}</tile>")).assert_error(expected, TILESET);
    }
}

#[test]
fn rejects_game_property_outside_a_tile() {
    let in_object = |xml: &str| format!("<objectgroup><object>{xml}</object></objectgroup>");
    for (xml, expected) in [
        (in_object(&format_property("enemy")), "property `enemy` has no effect on an object"),
        (in_object(&format_property("enemey")), "property `enemey` has no effect on an object"),
        ("<objectgroup><object type='Enemy'/></objectgroup>".into(), "class `enemy` has no effect"),
        (format_property("music"), "property `music` has no effect on a map"),
        (format!("<group>{}</group>", format_property("scroll")), "no effect on a group"),
    ] {
        add_to_map(&xml).assert_error(expected, MAP);
    }
    let layer = Sample::new().with_replacement(MAP, "<data", &(format_property("solid") + "<data"));
    layer.assert_error("property `solid` has no effect on a layer", MAP);
    add_to_tileset(&format_property("enemy")).assert_error("no effect on a tileset", TILESET);
}

#[test]
fn template_object_is_checked_like_any_other() {
    const TEMPLATE: &str = "levels/sample/note.tx";
    let sample = add_to_map("<objectgroup><object template='note.tx'/></objectgroup>");
    sample.write(TEMPLATE, "<template><object width='8' height='8'/></template>");
    sample.assert_unchanged("a rectangle from a template");
    sample.write(TEMPLATE, "<template><object gid='1'/></template>");
    sample.assert_error("placed as an object", MAP);
    sample.write(
        TEMPLATE,
        format!("<template><object>{}</object></template>", format_property("enemy")),
    );
    sample.assert_error("no effect on an object", TEMPLATE);
    fs::remove_file(sample.path(TEMPLATE)).unwrap();
    assert!(sample.build().warnings.to_string().contains("its template cannot be checked"));
}

#[test]
fn ignores_notes_and_what_the_map_does_not_use() {
    let notes = [
        format_property("author"),
        format!(
            "<objectgroup><object name='gun'>{}</object></objectgroup>",
            format_property("_path")
        ),
        "<objectgroup><object gid='1' visible='0'/></objectgroup>".into(),
        "<group offsetx='4' parallaxx='0.5'><imagelayer/></group>".into(),
        "<tileset firstgid='2000' source='missing.tsx'/>".into(),
    ];
    let tiles = format!(
        "<tile id='0'>{}</tile><tile id='9'>{}</tile></tileset>",
        format_property("comment"),
        format_property("solid")
    );
    add_to_map(&notes.concat())
        .with_replacement(TILESET, "</tileset>", &tiles)
        .with_replacement(
            MAP,
            "<layer ",
            "<layer offsetx='0.0' tintcolor='#ffffffff' opacity='0.5' ",
        )
        .assert_unchanged("notes");
}
