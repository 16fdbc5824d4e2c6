//! `new`, `build`, and `play` where there is no display.

use std::fs;
use std::path::Path;

use xeo3_game::Options;
use xeo3_machine::{Machine, Model};

use crate::support::{SCRIPT, TestDirectory, edit_file};

#[test]
fn new_directory_builds_the_same_game_as_the_checkout() {
    let directory = TestDirectory::empty();
    directory.run(&["new", "mods/first"], 0);
    directory.run(&["build", "mods/first"], 0);
    let game = xeo3_game::build(Path::new(env!("CARGO_MANIFEST_DIR")), &Options::default());
    assert!(
        fs::read(directory.path("mods/first/target/xeo3.sna")).unwrap()
            == game.unwrap().image.sna()
    );
}

#[test]
fn output_files_take_the_name_in_the_text_table() {
    let directory = TestDirectory::with_sources();
    edit_file(&directory.path("levels/game.toml"), "[ship]", "[text]\nfile_name = 'Zero'\n[ship]");
    assert!(directory.run(&["build", "--level", "starter"], 0).contains("Zero.tap"));
    assert!(
        directory.path("target/Zero.z80").exists() && !directory.path("target/xeo3.z80").exists()
    );
}

#[test]
fn failed_build_keeps_the_previous_files() {
    let (directory, build) = (TestDirectory::with_sources(), ["build", "--level", "starter"]);
    directory.run(&build, 0);
    let valid = fs::read(directory.path("target/xeo3.sna")).unwrap();
    edit_file(&directory.path(SCRIPT), "on cross", "on crosss");
    let errors = directory.run(&build, 1);
    assert!(errors.contains(SCRIPT) && errors.contains("did you mean `cross`?"), "{errors}");
    assert!(fs::read(directory.path("target/xeo3.sna")).unwrap() == valid);
}

#[test]
fn invalid_arguments_are_explained() {
    let directory = TestDirectory::with_sources();
    assert!(directory.run(&["biuld"], 2).contains("'build'"));
    assert!(directory.run(&["build", "--level", "startr"], 1).contains("did you mean `starter`?"));
    assert!(
        directory.run(&["build", "--level", "starter", "--at", "9999"], 1).contains("0 to 199")
    );
    assert!(directory.run(&["build", "gfx"], 1).contains("`xeo3 new`"));
    assert!(directory.run(&["build", "nowhere"], 1).contains("nowhere"));
}

#[test]
fn check_json_has_exactly_the_documented_keys_and_the_figures_of_the_report_and_the_map() {
    let directory = TestDirectory::with_sources();
    let run = |command: &str| {
        let arguments: Vec<_> =
            command.split(' ').chain(["--level", "starter", "--seed", "7"]).collect();
        directory.run(&arguments, 0)
    };
    let json: serde_json::Value = serde_json::from_str(&run("check --json --runs 2")).unwrap();
    let list_keys = |value: &serde_json::Value| {
        let mut keys: Vec<_> = value.as_object().unwrap().keys().cloned().collect();
        keys.sort();
        keys.join(" ")
    };
    assert_eq!(list_keys(&json), "free_bytes runs");
    let [first, second] = &json["runs"].as_array().unwrap()[..] else { panic!("{json}") };
    assert_eq!(
        list_keys(first),
        "boss_fight_seconds death_count dropped_frame_count empty_frame_ratio finished frame_count \
         level mean_enemy_bullet_count mean_enemy_count mean_sprite_count score seed \
         top_grade_frame_ratio"
    );
    assert!(first["level"] == "starter" && first["seed"] == 7 && second["seed"] == 8, "{json}");
    let expected = format!("on average {:.2} enemies", first["mean_enemy_count"].as_f64().unwrap());
    let report = run("check");
    assert!(report.contains(&expected) && report.contains(&json["free_bytes"].to_string()));
    assert!(run("map --out map.png").contains(&expected));
}

#[test]
fn profile_saved_without_idle_work_is_a_valid_baseline() {
    let directory = TestDirectory::with_sources();
    let profile = ["profile", "--level", "starter", "--frames", "20"];
    directory.run(&[&profile[..], &["--save", "old.json"]].concat(), 0);
    let path = directory.path("old.json");
    let mut json: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    json.as_object_mut().unwrap().retain(|key, _| !key.starts_with("idle_"));
    fs::write(path, json.to_string()).unwrap();
    assert!(
        directory.run(&[&profile[..], &["--against", "old.json"]].concat(), 0).contains("before:")
    );
}

/// The command without arguments plays the built-in game.
pub fn assert_names_a_snapshot(directory: &TestDirectory) {
    let text = directory.run(&[], 1);
    let (_, help) = text.split_once("no display").expect(&text);
    let path = help.split_once("load ").unwrap().1.split_once(" in an emulator").unwrap().0;
    assert!(path.ends_with("xeo3.z80"), "{text}");
    Machine::from_z80(Model::Spectrum128, &fs::read(directory.path(path)).unwrap()).unwrap();
}

#[test]
#[cfg(all(unix, not(target_os = "macos")))]
fn play_without_a_display_names_a_snapshot() {
    assert_names_a_snapshot(&TestDirectory::empty());
}
