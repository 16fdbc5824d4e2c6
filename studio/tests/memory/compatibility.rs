//! The largest games that the first release accepted.

use std::fmt::Write;
use std::fs;

use xeo3_assets::parse::settings::WEAPONS_FILE;
use xeo3_format::limits::MAX_SHOT_TYPES;
use xeo3_format::terrain::{MAX_TERRAIN_SIZE, TILE_SIZE};
use xeo3_game::Game;
use xeo3_machine::{Key, Model};
use xeo3_studio::Session;
use xeo3_testing::format_v1::extract_sources;
use xeo3_testing::sources::{Built, Sources, ink};

use crate::support::*;

/// The first release had 6,656 bytes for a level's scripts and sprites. This allows for records that
/// have grown since.
const MAX_SCRIPT_SIZE: usize = 6900;

#[test]
fn released_game_takes_a_map_of_8192_columns() {
    let root = extract_sources();
    let path = root.path().join("levels/01-wreck/terrain.tmx");
    let text = fs::read_to_string(&path).unwrap();
    let width = text.split_once(" width=\"").unwrap().1.split_once('"').unwrap().0;
    let padding = "0,".repeat(8192 - width.parse::<usize>().unwrap());
    let pad = |line: &str| match line.starts_with(|it: char| it.is_ascii_digit()) {
        true if line.ends_with(',') => format!("{line}{padding}\n"),
        true => format!("{line},{}\n", padding.trim_end_matches(',')),
        false => line.replace(&format!("width=\"{width}\""), "width=\"8192\"") + "\n",
    };
    fs::write(&path, text.lines().map(pad).collect::<String>()).unwrap();
    let built = Built::from(root.path(), &Default::default());
    assert_eq!(built.game.levels[0].terrain.columns.len(), 8192);
}

/// Replaces the weapons with `count` types of shot.
fn add_shot_types(sources: Sources, count: usize) -> Sources {
    let mut text = String::from("[shot]\n");
    for index in 0..count {
        writeln!(text, "shot{index} = {{ picture = 'test/dash', velocity = [8, 0], damage = 1 }}")
            .unwrap();
    }
    text += "[extra]\nrear = 'shot0'\nupper = 'shot0'\nlower = 'shot0'\n[[grade]]\nname = 'Dash'
        shot = 'shot9'\noffsets = [0]\ndelay = 5\nsound = 'shot'";
    sources.image("dash", [8, 1], |_, _| ink(7)).file(WEAPONS_FILE, &text)
}

/// The screens of every hundredth frame of play, with fire held.
fn record_screens(game: &Game) -> Vec<Vec<u8>> {
    let mut session = Session::playing(game, Model::Pentagon);
    let record_screen = |_| {
        let last_frame = session.frame_counter().wrapping_add(100);
        while session.frame_counter() != last_frame {
            session.run_frame(&[Key::Space]);
        }
        let picture = session.machine.tv_picture();
        picture.indices().to_vec()
    };
    (0..8).map(record_screen).collect()
}

#[test]
fn longest_scripts_and_most_shot_types_change_nothing_in_another_level() {
    let root = extract_sources();
    let create = || {
        let mut sources = add_shot_types(Sources::from_directory(root.path()), MAX_SHOT_TYPES);
        sources.options.level = Some("1".into());
        sources.invincible()
    };
    let normal = create().build().game;
    let move_count = (MAX_SCRIPT_SIZE - normal.memory.levels[5].scripts.used) / 3;
    let large = add_long_path(create(), "06-fortress", move_count, 1).build().game;
    assert!(large.memory.levels[5].scripts.used >= MAX_SCRIPT_SIZE && has_cache_warning(&large));
    assert!(record_screens(&large) == record_screens(&normal));
}

#[test]
fn two_maps_that_each_fill_a_whole_bank_build_and_play_beside_the_longest_scripts() {
    let maps = [1, 2].map(|seed| create_map(3660, 2, 200, seed));
    for (name, map) in ["one", "two"].into_iter().zip(&maps) {
        let sources = set_map(create_game(&["one", "two", "three"]), "one", &maps[0]);
        let sources = add_long_path(set_map(sources, "two", &maps[1]), "three", 2200, 1);
        let game = stop_at(sources, name, 400).build().game;
        for level in &game.memory.levels[..2] {
            let size = level.map.used + (level.tiles.used + 1) * TILE_SIZE;
            assert!(size > MAX_TERRAIN_SIZE - 100, "{}", game.memory);
        }
        assert_shows_map(&game, map, 400);
    }
}
