//! `xeo3 new --minimal`.

use std::fs;

use xeo3_assets::source_tree::SourceTree;
use xeo3_game::Options;

use crate::support::TestDirectory;

#[test]
fn minimal_game_has_one_short_level_with_a_boss_and_passes_the_check() {
    let directory = TestDirectory::with_minimal_game();
    // A warning would make the output invalid JSON.
    let output = directory.run(&["check", "--whole-game", "--json"], 0);
    let json: serde_json::Value = serde_json::from_str(&output).expect(&output);
    let run = &json["runs"][0];
    assert!(run["finished"] == true && run["level"].is_null(), "{json}");
    assert_eq!(run["boss_fight_seconds"].as_array().unwrap().len(), 1, "{json}");
    assert!(run["frame_count"].as_u64().unwrap() < 90 * 50, "{json}");
}

#[test]
fn charge_glow_does_not_count_as_something_on_screen() {
    let directory = TestDirectory::with_minimal_game();
    let script = directory.path("levels/01-first/level.path");
    let paths = fs::read_to_string(&script).unwrap().split_once("at column").unwrap().0.to_owned();
    fs::write(script, paths).unwrap();
    // The pacifist never fires here, so the ship charges throughout. The third sprite is a turret.
    let report = directory.run(&["check", "--pilot", "pacifist"], 0);
    assert!(
        report.contains("at most 3 sprites") && report.contains("nothing on screen"),
        "{report}"
    );
}

#[test]
fn minimal_game_uses_every_one_of_its_files() {
    let directory = TestDirectory::with_minimal_game();
    let root = directory.path("");
    for name in SourceTree::open(&root).unwrap().original_paths() {
        let (path, hidden_path) = (directory.path(name), directory.path("hidden"));
        fs::rename(&path, &hidden_path).unwrap();
        assert!(xeo3_game::build(&root, &Options::default()).is_err(), "{name} is not used");
        fs::rename(hidden_path, path).unwrap();
    }
}
