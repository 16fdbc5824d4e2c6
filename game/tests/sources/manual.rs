//! The manual documents every command and setting. `tests/command/manual.rs` plays its examples.

use std::fs;

use crate::sample::{Sample, get_project_root};
use xeo3_assets::parse::panel_labels::{LABEL_AREAS, LabelArea};
use xeo3_assets::parse::script::list_command_names;
use xeo3_assets::parse::settings::GAME_FILE;
use xeo3_format::text::Words;

fn read_page(name: &str) -> String {
    fs::read_to_string(get_project_root().join("docs").join(name)).unwrap()
}

#[test]
fn every_command_is_documented() {
    let page = read_page("scripts.md");
    for name in list_command_names() {
        assert!(page.contains(&format!("| `{name}")), "scripts.md lacks `{name}`");
    }
}

#[test]
fn text_page_lists_every_word_with_its_default_and_limit() {
    let page = read_page("text.md");
    Words::from_fn(|word| {
        let row = format!("| `{}` | `{}` | {} |", word.key, word.default, word.max_length);
        assert!(page.contains(&row), "text.md lacks {row}");
        String::new()
    });
}

#[test]
fn text_page_lists_every_panel_label_with_its_area() {
    let page = read_page("text.md");
    for LabelArea { key, x_range, top, .. } in &LABEL_AREAS {
        let row = page.lines().find(|line| line.starts_with(&format!("| `{key}`")));
        let (left, right, width) = (x_range.start, x_range.end - 1, x_range.len());
        let expected = format!("| {width} | {left}–{right}, {top}–{} |", top + 4);
        assert!(row.is_some_and(|row| row.ends_with(&expected)), "{key} lacks {expected}");
    }
}

#[test]
fn text_page_example_builds() {
    let page = read_page("text.md");
    let example = page.split("```").nth(1).unwrap().strip_prefix("toml").unwrap();
    assert_eq!(Sample::new().with_appended(GAME_FILE, example).build().name, "Starfall");
}

#[test]
fn every_setting_is_documented() {
    let page = read_page("formats.md") + &read_page("text.md");
    let mut keys = Vec::new();
    for file in ["settings", "weapons", "enemy", "text"] {
        let path = get_project_root().join(format!("game/assets/src/parse/{file}.rs"));
        let source = fs::read_to_string(path).unwrap();
        let calls = source.split("table.").filter_map(|call| call.split_once('('));
        let arguments =
            calls.filter_map(|(_, it)| it.trim_start().strip_prefix('"')?.split_once('"'));
        keys.extend(arguments.map(|(key, _)| key.to_owned()));
    }
    assert!(keys.len() > 40, "only {} keys were found", keys.len());
    for key in keys {
        let is_documented =
            [format!("`{key}`"), format!("[{key}]")].iter().any(|it| page.contains(it));
        assert!(is_documented, "formats.md lacks `{key}`");
    }
}
