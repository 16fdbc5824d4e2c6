//! Errors in TOML files name the key, the value found and the limit.

use std::fmt::Write;

use xeo3_assets::parse::settings::{GAME_FILE, WEAPONS_FILE};

use crate::sample::*;

#[test]
fn enemy_error_names_key_value_and_limit() {
    let sample = Sample::new();
    for (line, expected) in [
        ("score = -1", "`odd.score` must be an integer from 0 to 9999, found -1"),
        ("score = 99999999999999999999", "from 0 to 9999, found 99999999999999999999"),
        ("score = '5'", "`odd.score` must be an integer from 0 to 9999, found '5'"),
        ("armoured = 1", "`odd.armoured` must be `true` or `false`, found 1"),
        ("hit_box = 8", "`odd.hit_box` must be a list in square brackets, found 8"),
        ("hit_box = [8]", "`odd.hit_box` must have 2 items, found 1"),
        ("flip = 'Acros'", "`odd.flip` must be one of across, down, both, found 'Acros'"),
        ("frames = 5", "`odd.frames` must be an integer from 1 to 4, found 5"),
        ("path = ''", "`odd.path` must be a name, found ''"),
        ("score = 1,000", "`score` has a comma or a space in the number `1,000`"),
        ("score = 1 000", "`score` has a comma or a space in the number `1 000`"),
        ("score = –1", "`score` has the typographic dash `–`"),
        ("path = “swoop”", "`path` has the typographic quote `“`"),
        (r#"path = "a\swoop""#, r#"`path` has a backslash in "a\swoop""#),
        (r#"path = "a\turn""#, r#"`odd.path` has a backslash in "a\turn""#),
        ("```", "this line is a Markdown code fence"),
        ("SPRITE = 'ship'", "`SPRITE` is defined twice"),
    ] {
        sample.write("levels/more.toml", format!("[odd]\nsprite = 'sample/bug'\n{line}\n"));
        sample.assert_error(expected, "levels/more.toml:3");
    }
}

#[test]
fn game_level_and_weapon_errors_name_key_value_and_limit() {
    for (path, key, value, expected) in [
        (GAME_FILE, "speed", "7", "`ship.speed` must be an integer from 1 to 6, found 7"),
        (GAME_FILE, "life_every", "15000", "must be a multiple of 10000, found 15000"),
        (GAME_FILE, "levels", "[]", "`levels` must have from 1 to 16 items, found 0"),
        (WEAPONS_FILE, "offsets", "[0, 9]", "`charge.offsets` must be an integer from -8 to 8"),
        (WEAPONS_FILE, "shot", "['beam', 'beam']", "`charge.shot` must have 1 item, found 2"),
        (WEAPONS_FILE, "drain", "0", "`grade.drain` must be an integer from 1 to 12, found 0"),
        (WEAPONS_FILE, "splash", "{ damage = 1 }", "splash.radius` is missing"),
        (GAME_FILE, "max_multiplier", "10", "must be an integer from 1 to 9, found 10"),
        (GAME_FILE, "charge_glow", "'coin'", "`ship.charge_glow` is `coin`, whose role must be"),
        (GAME_FILE, "charge_glow", "'nothing'", "there is no enemy"),
        (
            SETTINGS,
            "name",
            "'The Twenty-Five Character'",
            "`name` has 25 characters, maximum is 24",
        ),
        (SETTINGS, "name", "'Café'", "`name` has 'é' at position 4, which the font lacks"),
    ] {
        Sample::new().set_key(path, key, value).assert_error(expected, path);
    }
}

#[test]
fn misspelt_required_key_is_one_error() {
    let errors = Sample::new().with_replacement(SETTINGS, "music", "musci").get_errors();
    assert!(errors.contains("did you mean `music`?") && !errors.contains("missing"), "{errors}");
}

#[test]
fn reports_every_bad_value_of_a_file() {
    let errors = Sample::new()
        .set_key(GAME_FILE, "speed", "0")
        .set_key(GAME_FILE, "lives", "0")
        .get_errors();
    assert!(errors.contains("`ship.speed`") && errors.contains("`easy.lives`"), "{errors}");
}

#[test]
fn stops_after_twenty_errors() {
    let mut script = String::new();
    (0..2000).for_each(|index| writeln!(script, "path a{index}\n goto b{index}").unwrap());
    let errors = Sample::new().with_file(SCRIPT, script).get_errors();
    assert_eq!(errors.matches("error: there is no path").count(), 20);
    assert!(errors.ends_with("stopped after 20 errors\n"));
}
