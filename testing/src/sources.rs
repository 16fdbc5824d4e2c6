//! A small game of one level, written to a temporary directory.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fastrand::Rng;
use image::{Rgba, RgbaImage};
use tempfile::TempDir;
use xeo3_assets::diagnostic::Diagnostics;
use xeo3_assets::parse::settings::GAME_FILE;
use xeo3_assets::source_tree::SourceTree;
use xeo3_format::screen::{PLAYFIELD_ROWS, SPRITE_SIZE};
use xeo3_game::{Game, Options};
use xeo3_machine::PALETTE;

pub const LEVEL: &str = "test";
pub const CLEAR: Rgba<u8> = Rgba([0; 4]);
pub const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

/// Each column's tiles, as [`tile`] numbers them. Zero is blank.
pub type Map = Vec<[u8; PLAYFIELD_ROWS]>;

// The patterns of the tiles. The others are noise.
pub const SOLID: u8 = 0;
pub const VERTICAL_LINE: u8 = 1;
pub const HORIZONTAL_LINE: u8 = 2;
pub const PATTERNS: u8 = 16;

pub fn tile(ink: u8, pattern: u8) -> u8 {
    (ink - 1) * PATTERNS + pattern + 1
}

pub fn blank_map(columns: usize) -> Map {
    vec![[0; PLAYFIELD_ROWS]; columns]
}

pub fn ink(colour: u8) -> Rgba<u8> {
    let [red, green, blue] = PALETTE[usize::from(colour) + 8];
    Rgba([red, green, blue, 255])
}

/// The directory of the shipped game.
pub fn get_project_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub static SHIPPED: LazyLock<Built> =
    LazyLock::new(|| Built::from(&get_project_root(), &Options::default()));

/// A game, and the source tree that it was built from.
pub struct Built {
    pub game: Game,
    pub source_tree: SourceTree,
    _directory: Option<TempDir>,
}

impl Built {
    pub fn from(root: &Path, options: &Options) -> Self {
        let game =
            xeo3_game::build(root, options).unwrap_or_else(|diagnostics| panic!("{diagnostics}"));
        Self { game, source_tree: SourceTree::open(root).unwrap(), _directory: None }
    }
}

pub fn create_level_options(level: &str) -> Options {
    Options { level: Some(level.into()), ..Options::default() }
}

pub struct Sources {
    root: TempDir,
    pub options: Options,
}

impl Sources {
    /// An empty level with `script` and `enemies`. Only the menus and the sound are the shipped
    /// game's.
    pub fn new(script: &str, enemies: &str) -> Self {
        let sources = Self { root: TempDir::new().unwrap(), options: create_level_options(LEVEL) };
        let source_tree = SourceTree::open(&get_project_root()).unwrap();
        for path in source_tree.paths().filter(|it| !it.starts_with("levels/")) {
            fs::copy(get_project_root().join(path), sources.create_parent_directory(path)).unwrap();
        }
        let mut noise = Rng::with_seed(0);
        sources
            .file(GAME_FILE, include_str!("base/game.toml"))
            .file("levels/weapons.toml", include_str!("base/weapons.toml"))
            .file("levels/common.toml", include_str!("base/common.toml"))
            .file("levels/common.path", include_str!("base/common.path"))
            .file("levels/test/level.toml", "name = \"Test\"\nmusic = \"title\"")
            .file("levels/test/level.path", script)
            .file("levels/test/enemies.toml", enemies)
            .image("block", [16, 16], |_, _| ink(6))
            .image("plain", [6, 2], |_, _| ink(7))
            .image("fast", [9, 1], |_, _| ink(7))
            .image("slow", [6, 3], |_, _| ink(7))
            .image("ship", [48, 16], |x, y| match y {
                4..12 if x % 16 != x / 16 => ink(4),
                3..13 => BLACK,
                _ => CLEAR,
            })
            .image("tiles", [8 * u32::from(PATTERNS), 8 * 6], |x, y| {
                let is_set = match (x / 8) as u8 {
                    SOLID => true,
                    VERTICAL_LINE => matches!(x % 8, 3 | 4),
                    HORIZONTAL_LINE => y % 8 == 5,
                    pattern => y % 8 >= u32::from(pattern % 4) * 2 && noise.bool(),
                };
                if is_set { ink(y as u8 / 8 + 1) } else { CLEAR }
            })
            .map(&blank_map(400))
    }

    /// A copy of the game in `root`, which starts at the title.
    pub fn from_directory(root: &Path) -> Self {
        let sources = Self { root: TempDir::new().unwrap(), options: Options::default() };
        for path in SourceTree::open(root).unwrap().paths() {
            fs::copy(root.join(path), sources.create_parent_directory(path)).unwrap();
        }
        sources
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.path().join(path)).unwrap()
    }

    pub fn try_build(&self) -> Result<Game, Diagnostics> {
        xeo3_game::build(self.root.path(), &self.options)
    }

    fn create_parent_directory(&self, path: &str) -> PathBuf {
        let path = self.root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn file(self, path: &str, text: &str) -> Self {
        fs::write(self.create_parent_directory(path), text).unwrap();
        self
    }

    /// Sets every occurrence of `key` in `game.toml`.
    pub fn rule(self, key: &str, value: &str) -> Self {
        self.rules(key, [value; 3])
    }

    /// Adds `lines` to the start of `[table]` in the TOML file `path`, creating the table if needed.
    pub fn add_settings(self, path: &str, table: &str, lines: &str) -> Self {
        let text = fs::read_to_string(self.root.path().join(path)).unwrap();
        let header = format!("[{table}]\n");
        let (before, after) = text.split_once(&header).unwrap_or((&text, ""));
        self.file(path, &format!("{before}{header}{lines}\n{after}"))
    }

    /// Sets `key` for each difficulty.
    pub fn rules(self, key: &str, values: [&str; 3]) -> Self {
        let (start, mut text) = (format!("\n{key} = "), String::new());
        let previous = fs::read_to_string(self.root.path().join(GAME_FILE)).unwrap();
        let mut parts = previous.split(&start);
        text.extend(parts.next());
        assert!(text.len() < previous.len(), "the game has no setting `{key}`");
        for (part, value) in parts.zip(values) {
            let end =
                if part.starts_with('[') { part.find(']').map(|offset| offset + 1) } else { None };
            text += &format!("{start}{value}{}", &part[end.or(part.find('\n')).unwrap()..]);
        }
        self.file(GAME_FILE, &text)
    }

    /// Draws the sprite `test/{name}`.
    pub fn image(
        self,
        name: &str,
        [width, height]: [u32; 2],
        pixel: impl FnMut(u32, u32) -> Rgba<u8>,
    ) -> Self {
        let path = self.create_parent_directory(&format!("gfx/test/{name}.png"));
        RgbaImage::from_fn(width, height, pixel).save(path).unwrap();
        self
    }

    /// Draws a strip whose every pixel is ink, black or clear at random.
    pub fn noise(self, name: &str, frames: u32, colour: u8, rng: &mut Rng) -> Self {
        let size = SPRITE_SIZE as u32;
        self.image(name, [frames * size, size], |_, _| [ink(colour), BLACK, CLEAR][rng.usize(..3)])
    }

    pub fn map(self, map: &Map) -> Self {
        self.map_with(map, &[])
    }

    /// A map with `enemies`, each given by its top left column and row.
    pub fn map_with(self, map: &Map, enemies: &[(usize, usize, &str)]) -> Self {
        const FIRST_ENEMY: usize = 100;
        let mut numbers: Vec<_> = map.iter().map(|column| column.map(usize::from)).collect();
        let mut enemy_tiles = String::new();
        for (index, &(column, row, enemy)) in enemies.iter().enumerate() {
            numbers[column][row] = FIRST_ENEMY + index;
            enemy_tiles += &format!(
                r#"<tile id="{index}"><properties><property name="enemy" value="{enemy}"/></properties></tile>"#
            );
        }
        let cells = (0..PLAYFIELD_ROWS).flat_map(|row| numbers.iter().map(move |it| it[row]));
        let cells = cells.map(|number| number.to_string()).collect::<Vec<_>>().join(",");
        let size = format!(r#"width="{}" height="{PLAYFIELD_ROWS}""#, map.len());
        let grid = r#"tilewidth="8" tileheight="8""#;
        let tileset = format!(
            r#"name="tiles" {grid} tilecount="96" columns="16">
            <image source="../../gfx/test/tiles.png" width="128" height="48"/>"#
        );
        let text = format!(
            r#"<map version="1.10" orientation="orthogonal" {size} {grid}>
            <tileset firstgid="1" {tileset}</tileset>
            <tileset firstgid="{FIRST_ENEMY}" {tileset}{enemy_tiles}</tileset>
            <layer id="1" name="terrain" {size}><data encoding="csv">{cells}</data></layer></map>"#
        );
        self.file("levels/test/terrain.tmx", &text)
    }

    pub fn invincible(mut self) -> Self {
        self.options.invincible = true;
        self
    }

    pub fn build(self) -> Built {
        let built = Built::from(self.root.path(), &self.options);
        Built { _directory: Some(self.root), ..built }
    }
}
