//! An overflow gives the total, the excess and the largest items, by the names in the sources.

use xeo3_assets::diagnostic::Diagnostic;
use xeo3_format::limits::MAX_SPRITE_FRAMES;
use xeo3_format::terrain::MAX_TILES;
use xeo3_testing::sources::Sources;

use crate::support::*;

#[track_caller]
fn expect_error(sources: Sources) -> Diagnostic {
    let diagnostics = sources.try_build().err().expect("the build should fail");
    diagnostics.iter().find(|it| it.is_error()).unwrap().clone()
}

/// The total and the limit in a message that also has their difference.
#[track_caller]
fn parse_excess(error: &Diagnostic) -> [usize; 2] {
    let numbers: Vec<usize> =
        error.message.split(' ').filter_map(|word| word.parse().ok()).collect();
    let [total, excess, limit] = numbers[..] else { panic!("{error}") };
    assert_eq!(total, limit + excess, "{error}");
    [total, limit]
}

/// The description on the first line of the list of largest items.
fn get_largest_item(error: &Diagnostic) -> &str {
    let line = error.help.as_ref().unwrap().lines().nth(1).unwrap();
    line.trim_start().split_once("  ").unwrap().1
}

#[test]
fn too_many_sprite_frames() {
    let base_count = create_game(&["one"]).build().game.memory.levels[0].sprite_frames.used;
    let create = |total: usize| {
        add_sprites(create_game(&["one", "two"]), "one", (total - base_count) as u32, 1)
    };
    assert_eq!(
        create(MAX_SPRITE_FRAMES).build().game.memory.levels[0].sprite_frames.used,
        MAX_SPRITE_FRAMES
    );
    let error = expect_error(create(MAX_SPRITE_FRAMES + 3));
    assert_eq!(parse_excess(&error), [MAX_SPRITE_FRAMES + 3, MAX_SPRITE_FRAMES]);
    assert_eq!((error.location.file(), get_largest_item(&error)), ("levels/one", "`one_0`"));
}

#[test]
fn scripts_past_the_reported_limit_shrink_the_cache_and_then_overflow() {
    let create = |move_count| add_long_path(create_game(&["one", "two"]), "two", move_count, 1);
    let measure = |move_count| create(move_count).build().game.memory.levels[1].scripts;
    let (small, large) = (measure(100), measure(200));
    let move_size = (large.used - small.used) / 100;
    let max_move_count = 200 + (large.limit - large.used) / move_size;
    assert!(!has_cache_warning(&create(max_move_count).build().game));
    assert!(has_cache_warning(&create(max_move_count + 2000 / move_size).build().game));

    for move_count in [max_move_count + 4000 / move_size, 20_000 / move_size] {
        let error = expect_error(create(move_count));
        assert_eq!(
            parse_excess(&error),
            [large.used + (move_count - 200) * move_size, large.limit]
        );
        assert_eq!(
            (error.location.file(), get_largest_item(&error)),
            ("levels/two", "path `long_path`")
        );
    }
}

#[test]
fn too_many_tiles() {
    let error = expect_error(set_map(create_game(&["one"]), "one", &create_map(400, 2, 600, 1)));
    assert_eq!(parse_excess(&error), [600, MAX_TILES - 1]);
    assert_eq!(error.location.to_string(), "levels/one/terrain.tmx, column 254, row 19");
}

#[test]
fn map_larger_than_a_bank() {
    let error = expect_error(set_map(create_game(&["one"]), "one", &create_map(4000, 2, 100, 1)));
    assert!(parse_excess(&error)[0] > 16_000);
    assert_eq!(error.location.file(), "levels/one/terrain.tmx");
}

#[test]
fn too_many_levels() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"];
    let create = |level_count: usize| {
        (0..).zip(&names[..level_count]).fold(
            create_game(&names[..level_count]),
            |sources, (seed, name)| {
                let column_count = if *name == "c" { 1400 } else { 1000 + seed as usize };
                set_map(
                    add_sprites(sources, name, 40, seed),
                    name,
                    &create_map(column_count, 2, 200, seed),
                )
            },
        )
    };
    let error = expect_error(create(names.len()));
    let [total, limit] = parse_excess(&error);
    assert_eq!(
        (error.location.file(), get_largest_item(&error)),
        ("levels/game.toml", "the map and tiles of `c`")
    );

    // The excess agrees with the reports on shorter games.
    let [four, seven] = [4, 7].map(|count| create(count).build().game.memory.free_bytes);
    let expected_excess = (four - seven) - seven;
    assert!((total - limit).abs_diff(expected_excess) < 500, "{error}{four}, {seven}");
}

#[test]
fn free_bytes_can_all_be_used_and_the_excess_is_exact() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    // No buffer grows with the last level, so each of its frames of noise takes as many bytes.
    let create = |column_count: usize, frame_count: u32| {
        let add_level = |sources, (seed, name): (u64, &str)| {
            let is_last = name == "h";
            let sources = add_sprites(sources, name, if is_last { frame_count } else { 60 }, seed);
            set_map(
                sources,
                name,
                &create_map(if is_last { 100 } else { column_count }, 2, 200, seed),
            )
        };
        (0..).zip(names).fold(create_game(&names), add_level)
    };
    let [short, long] = [600, 800].map(|count| create(count, 1).build().game.memory.free_bytes);
    let column_count = 800 + (long - 2500) * 200 / (short - long);
    let create = |frame_count| create(column_count, frame_count);
    let measure = |frame_count| create(frame_count).build().game.memory.free_bytes;
    let (small, large) = (measure(1), measure(17));
    let frame_size = (small - large) as f64 / 16.0;
    let max_frame_count = 17 + (large as f64 / frame_size) as u32;
    let free_bytes = measure(max_frame_count - 1);
    assert!(free_bytes < 200, "{free_bytes}");
    let [total, limit] = parse_excess(&expect_error(create(max_frame_count + 4)));
    assert!(
        (total - limit + free_bytes).abs_diff((5.0 * frame_size) as usize) < 40,
        "{total}, {limit}"
    );
}
