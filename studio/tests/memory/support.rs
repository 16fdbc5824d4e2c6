//! Generates levels of a given size.

use std::fmt::Write;

use fastrand::Rng;
use xeo3_format::screen::{PLAYFIELD_ROWS, VISIBLE_COLUMNS, line_offset};
use xeo3_game::Game;
use xeo3_machine::Model;
use xeo3_studio::Session;
use xeo3_testing::sources::{CLEAR, Sources, ink};

const TILE_SHEET_COLUMNS: u32 = 32;
const TILE_SHEET_COUNT: usize = 640;

/// Each column's tiles, counted from 1. Zero is blank.
pub type TileMap = Vec<[usize; PLAYFIELD_ROWS]>;

/// The lines of `tile`, which differ from those of every other.
pub fn get_tile_lines(tile: usize) -> [u8; 8] {
    let mut random = Rng::with_seed(tile as u64);
    let mut lines = [(); 8].map(|()| random.u8(1..));
    lines[..2].copy_from_slice(&(tile as u16 | 0x8000).to_le_bytes());
    lines
}

/// A map whose bottom `height` rows show tiles 1 to `tile_count` in order, and then at random.
pub fn create_map(column_count: usize, height: usize, tile_count: usize, seed: u64) -> TileMap {
    let mut random = Rng::with_seed(seed);
    let mut tiles = (1..=tile_count).chain(std::iter::repeat_with(|| random.usize(1..=tile_count)));
    let mut map = vec![[0; PLAYFIELD_ROWS]; column_count];
    let cells = map.iter_mut().flat_map(|column| &mut column[PLAYFIELD_ROWS - height..]);
    cells.for_each(|cell| *cell = tiles.next().unwrap());
    map
}

/// A tileset and a layer that shows `map`, for a map file in a level's directory.
pub fn format_layer(map: &TileMap, first_id: usize) -> [String; 2] {
    let cells = (0..PLAYFIELD_ROWS).flat_map(|row| map.iter().map(move |column| column[row]));
    let ids: Vec<_> =
        cells.map(|it| if it == 0 { 0 } else { first_id + it - 1 }.to_string()).collect();
    [
        format!(
            r#"<tileset firstgid="{first_id}" name="many" tilewidth="8" tileheight="8"
            tilecount="{TILE_SHEET_COUNT}" columns="{TILE_SHEET_COLUMNS}">
            <image source="../../gfx/test/many.png" width="256" height="160"/></tileset>"#
        ),
        format!(
            r#"<layer id="99" name="many" width="{}" height="{PLAYFIELD_ROWS}">
            <data encoding="csv">{}</data></layer>"#,
            map.len(),
            ids.join(",")
        ),
    ]
}

/// Draws the tile sheet that [`format_layer`] refers to.
pub fn add_tile_sheet(sources: Sources) -> Sources {
    let tiles: Vec<[u8; 8]> = (1..=TILE_SHEET_COUNT).map(get_tile_lines).collect();
    sources.image("many", [256, 160], |x, y| {
        let line = tiles[(y / 8 * TILE_SHEET_COLUMNS + x / 8) as usize][y as usize % 8];
        if line << (x % 8) & 0x80 != 0 { ink(4) } else { CLEAR }
    })
}

/// A game of the levels `names`, which starts in the first. Each is empty until it is written.
pub fn create_game(names: &[&str]) -> Sources {
    let mut sources = add_tile_sheet(Sources::new("", "")).rule("levels", &format!("{names:?}"));
    sources.options.level = Some(names[0].into());
    names.iter().fold(sources.invincible(), |sources, name| {
        let settings = format!("name = \"{name}\"\nmusic = \"title\"");
        let sources = sources.file(&format!("levels/{name}/level.toml"), &settings);
        set_map(sources, name, &create_map(60, 0, 1, 0))
    })
}

pub fn set_map(sources: Sources, level: &str, map: &TileMap) -> Sources {
    let [tileset, layer] = format_layer(map, 1);
    let text = format!(
        r#"<map version="1.10" orientation="orthogonal" width="{}" height="{PLAYFIELD_ROWS}"
        tilewidth="8" tileheight="8">{tileset}{layer}</map>"#,
        map.len()
    );
    sources.file(&format!("levels/{level}/terrain.tmx"), &text)
}

/// Adds enemies with `frame_count` frames of noise in all, and one wave of each, to `level`.
pub fn add_sprites(mut sources: Sources, level: &str, frame_count: u32, seed: u64) -> Sources {
    let (mut enemies, mut waves) = (String::new(), String::from("at column 40\n"));
    let mut random = Rng::with_seed(seed);
    for first_frame in (0..frame_count).step_by(16) {
        let name = format!("{level}_{first_frame}");
        sources = sources.noise(&name, (frame_count - first_frame).min(16), 2, &mut random);
        writeln!(enemies, "[{name}]\nsprite = 'test/{name}'").unwrap();
        writeln!(waves, "wave 1 {name} on left\nwait 200").unwrap();
    }
    let sources = sources.file(&format!("levels/{level}/sprites.toml"), &enemies);
    sources.file(&format!("levels/{level}/sprites.path"), &waves)
}

/// Adds a path of `move_count` random moves, and a wave on it, to `level`.
pub fn add_long_path(sources: Sources, level: &str, move_count: usize, seed: u64) -> Sources {
    let mut random = Rng::with_seed(seed);
    let mut script = String::from("at column 45\nwave 1 coin on long_path\npath long_path\n");
    for index in 0..move_count {
        let (dx, dy) = (-1 - index as i32 % 2, random.i32(-3..=3));
        writeln!(script, "move {dx}, {dy} for {}", random.u8(1..100)).unwrap();
    }
    sources.file(&format!("levels/{level}/long_path.path"), &script)
}

/// Asserts that `game`, which starts with the scroll stopped before `column`, shows `map`.
#[track_caller]
pub fn assert_shows_map(game: &Game, map: &TileMap, column: usize) {
    let mut session = Session::playing(game, Model::Spectrum128);
    session.run_frames(4, &[]);
    let screen = session.machine.shown_screen();
    for (x, tiles) in (1..).zip(&map[column - VISIBLE_COLUMNS..column]) {
        for (row, &tile) in tiles.iter().enumerate().filter(|(_, tile)| **tile != 0) {
            let actual: [u8; 8] =
                std::array::from_fn(|y| screen.bytes()[line_offset(8 * row + y) + x]);
            assert_eq!(actual, get_tile_lines(tile), "tile {tile} in screen column {x}, row {row}");
        }
    }
}

pub fn has_cache_warning(game: &Game) -> bool {
    game.warnings.iter().any(|it| it.message.starts_with("the sprite cache has"))
}

/// Makes `level` start before `column`, with the scroll stopped.
pub fn stop_at(mut sources: Sources, level: &str, column: usize) -> Sources {
    (sources.options.level, sources.options.at) = (Some(level.into()), Some(column));
    sources.file(&format!("levels/{level}/stop.path"), "at column 0\nscroll stop\n")
}
