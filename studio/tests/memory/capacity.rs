//! How much a game can hold.

use fastrand::Rng;
use xeo3_assets::parse::terrain::Placement;
use xeo3_engine::render::terrain::strips::ALIGNED_RING;
use xeo3_format::screen::PLAYFIELD_ROWS;
use xeo3_game::{Game, STORE_SECTION_NAME};
use xeo3_testing::format_v1::extract_sources;
use xeo3_testing::sources::{Built, SHIPPED, Sources, get_project_root};

use crate::support::*;

/// The size in bytes of one of the moves that [`add_long_path`] adds.
const MOVE_SIZE: usize = 3;

/// Adds an enemy of four frames, a wave of it and 20 tiles to each level of `built`.
fn extend_each_level(mut sources: Sources, built: &Built) -> Sources {
    let mut random = Rng::with_seed(1);
    sources = add_tile_sheet(sources);
    for (index, level) in built.game.levels.iter().enumerate() {
        let (directory, columns) = (&level.directory, &level.terrain.columns);
        // Two rows of ten tiles go where the surrounding screens have the least terrain.
        let is_free = |&(column, row): &(usize, usize)| {
            let cells =
                columns[column - 2..column + 12].iter().flat_map(|it| &it[row - 1..row + 3]);
            let is_near =
                |it: &Placement| it.column.abs_diff(column + 5) < 10 && it.row.abs_diff(row) < 3;
            cells.into_iter().all(|cell| cell.is_blank())
                && !level.terrain.placements.iter().any(is_near)
        };
        let count_tiles = |&(column, _): &(usize, usize)| {
            columns[column - 30..column + 40].iter().flatten().filter(|it| !it.is_blank()).count()
        };
        let positions =
            (60..columns.len() - 60).flat_map(|column| [3, 9, 14].map(|row| (column, row)));
        let (column, row) = positions.filter(is_free).min_by_key(count_tiles).unwrap();
        let mut map = vec![[0; PLAYFIELD_ROWS]; columns.len()];
        (0..20).for_each(|tile| map[column + tile / 2][row + tile % 2] = 1 + 20 * index + tile);

        let [tileset, layer] = format_layer(&map, 60_000);
        let text =
            sources.read(&level.terrain.path).replacen("<layer", &format!("{tileset}<layer"), 1);
        let name = format!("newcomer{index}");
        let script =
            format!("path {name}\nmove -2, 0 for 1\nat column 40\nwave 3 {name} on {name}\n");
        sources = sources
            .file(&level.terrain.path, &text.replace("</map>", &format!("{layer}</map>")))
            .noise(&name, 4, 2, &mut random)
            .file(
                &format!("levels/{directory}/{name}.toml"),
                &format!("[{name}]\nsprite = 'test/{name}'"),
            )
            .file(&format!("levels/{directory}/{name}.path"), &script);
    }
    sources
}

#[test]
fn every_level_takes_a_new_enemy_a_wave_and_20_tiles_at_once() {
    let released = extract_sources();
    let released_build = Built::from(released.path(), &Default::default());
    for (root, before) in
        [(get_project_root(), &*SHIPPED), (released.path().into(), &released_build)]
    {
        let after = extend_each_level(Sources::from_directory(&root), before).build();
        assert_eq!(after.game.memory.levels.len(), 6);
        for (before, after) in before.game.memory.levels.iter().zip(&after.game.memory.levels) {
            assert_eq!(after.sprite_frames.used, before.sprite_frames.used + 4);
            assert_eq!(after.tiles.used, before.tiles.used + 20);
        }
    }
}

#[test]
fn released_game_leaves_10000_bytes_free() {
    let memory = Built::from(extract_sources().path(), &Default::default()).game.memory;
    assert!(memory.free_bytes >= 10_000, "{memory}");
}

#[test]
fn shipped_level_takes_4900_bytes_of_scripts() {
    let level = &SHIPPED.game.memory.levels[0];
    let move_count = (4900 - level.scripts.used) / MOVE_SIZE;
    let sources = Sources::from_directory(&get_project_root());
    let memory = add_long_path(sources, &level.directory, move_count, 1).build().game.memory;
    assert!(memory.levels[0].scripts.used >= 4900, "{memory}");
}

#[test]
fn two_levels_hold_96_frames_4900_bytes_of_scripts_and_384_tiles_each() {
    let names = ["one", "two"];
    let sources = (0..).zip(names).fold(create_game(&names), |sources, (seed, name)| {
        let sources = set_map(sources, name, &create_map(300, 2, 384, seed));
        add_long_path(add_sprites(sources, name, 96, seed), name, 1535, seed)
    });
    let memory = sources.build().game.memory;
    for level in &memory.levels {
        let is_full = level.sprite_frames.used >= 96 && level.scripts.used >= 4900;
        assert!(is_full && level.tiles.used == 384, "{memory}");
    }
}

fn count_packed_bytes(game: &Game) -> usize {
    let parts = game.image.sections().iter().filter(|it| it.name == STORE_SECTION_NAME);
    parts.map(|part| part.size).sum()
}

#[test]
fn single_level_is_stored_once_and_unpacked() {
    let small = create_game(&["one"]).build().game;
    let sources = set_map(create_game(&["one"]), "one", &create_map(1500, 3, 500, 1));
    let large = add_sprites(sources, "one", 120, 1).build().game;
    assert!(count_packed_bytes(&large) < 128, "only the header and the steps are stored");
    // Each sprite frame also has a row of 8 bytes in the cache's table.
    let ring_size = large.image.bytes(ALIGNED_RING).len();
    let growth = large.memory.levels[0].map.used + ring_size + 8 * 500 + (64 + 8) * 120;
    assert!((small.memory.free_bytes - large.memory.free_bytes).abs_diff(growth) < 500);
}

#[test]
fn shared_enemy_takes_memory_only_in_its_levels_and_is_stored_once() {
    let build = |users: &[&str]| {
        let sources = create_game(&["one", "two", "three"])
            .noise("hydra", 16, 2, &mut Rng::with_seed(1))
            .file("levels/hydra.toml", "[hydra]\nsprite = 'test/hydra'");
        let add_wave = |sources: Sources, level: &&str| {
            sources
                .file(&format!("levels/{level}/hydra.path"), "at column 40\nwave 1 hydra on left")
        };
        users.iter().fold(sources, add_wave).build().game
    };
    let [unused, once, twice] = [&[][..], &["two"], &["two", "three"]].map(build);
    let [before, after] = [&unused, &once].map(|game| &game.memory.levels);
    assert_eq!(after[1].sprite_frames.used, before[1].sprite_frames.used + 16);
    for index in [0, 2] {
        assert_eq!(after[index].sprite_frames, before[index].sprite_frames);
        assert_eq!(after[index].scripts.used, before[index].scripts.used);
    }
    assert!(count_packed_bytes(&once) > count_packed_bytes(&unused) + 800);
    assert!(count_packed_bytes(&twice) < count_packed_bytes(&once) + 100);
}

#[test]
fn maps_of_8192_columns_that_fill_a_bank_build_and_play() {
    // Scenery that never repeats: two random tiles in every seventh column.
    let maps = [1, 2].map(|seed| {
        let mut map = create_map(8192, 2, 200, seed);
        map.iter_mut()
            .enumerate()
            .filter(|(index, _)| index % 7 != 0)
            .for_each(|(_, it)| it.fill(0));
        map
    });
    let sources = || {
        let sources = set_map(create_game(&["one", "two", "three", "four"]), "one", &maps[0]);
        set_map(set_map(sources, "two", &maps[1]), "three", &create_map(200, 2, 100, 3))
    };
    for (name, map) in ["one", "two"].into_iter().zip(&maps) {
        let game = stop_at(sources(), name, 400).build().game;
        assert!(game.memory.levels[..2].iter().all(|it| it.map.used > 9000), "{}", game.memory);
        assert_shows_map(&game, map, 400);
    }
}
