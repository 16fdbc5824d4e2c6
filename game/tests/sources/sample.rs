//! A game of one small level in a temporary directory, with the shipped game's shared files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use expect_test::Expect;
use image::{Rgba, RgbaImage};
use tempfile::TempDir;
use xeo3_assets::diagnostic::Diagnostics;
use xeo3_assets::parse::settings::GAME_FILE;
use xeo3_assets::source_tree::SourceTree;
use xeo3_game::{Game, Options};

pub const SCRIPT: &str = "levels/sample/level.path";
pub const ENEMIES: &str = "levels/sample/enemies.toml";
pub const SETTINGS: &str = "levels/sample/level.toml";
pub const MAP: &str = "levels/sample/terrain.tmx";
pub const TILESET: &str = "levels/sample/terrain.tsx";
pub const SPRITE: &str = "gfx/sample/bug.png";
pub const TILES: &str = "gfx/sample/tiles.png";

pub const COLUMNS: usize = 120;
pub const ROWS: usize = 20;
/// The global ID of the tile that places a `gun`.
pub const GUN: u32 = 1001;

pub const CLEAR: Rgba<u8> = Rgba([0; 4]);
pub const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);
pub const RED: Rgba<u8> = Rgba([255, 0, 0, 255]);
pub const GREEN: Rgba<u8> = Rgba([0, 255, 0, 255]);

pub fn get_project_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn create_bug() -> RgbaImage {
    RgbaImage::from_fn(64, 16, |x, y| [CLEAR, BLACK, RED][((x / 3 + y / 2) % 3) as usize])
}

/// Four green tiles, none of them symmetrical.
pub fn create_tiles() -> RgbaImage {
    RgbaImage::from_fn(32, 8, |x, y| if x % 8 <= y / 2 + x / 8 { GREEN } else { BLACK })
}

/// A floor, a pillar and a gun, row by row.
pub fn create_cells() -> Vec<u32> {
    let cell = |column, row| match (column, row) {
        (_, 19) => 1 + column as u32 % 4,
        (50, 16..) => 2,
        (40, 18) => GUN,
        _ => 0,
    };
    (0..ROWS * COLUMNS).map(|index| cell(index % COLUMNS, index / COLUMNS)).collect()
}

pub fn format_csv(cells: &[u32]) -> String {
    let numbers: Vec<_> = cells.iter().map(u32::to_string).collect();
    format!(r#"<data encoding="csv">{}</data>"#, numbers.join(","))
}

pub struct Sample {
    root: TempDir,
    pub options: Options,
}

impl Sample {
    /// Copies the shipped files that satisfy `is_included`. Play starts in `level`.
    pub fn shipped(level: &str, is_included: impl Fn(&str) -> bool) -> Self {
        let root = tempfile::Builder::new().prefix("mon jeu à moi ").tempdir().unwrap();
        let options = Options { level: Some(level.into()), ..Options::default() };
        let source_tree = SourceTree::open(&get_project_root()).unwrap();
        let paths = source_tree.original_paths().filter(|path| is_included(path));
        paths.fold(Self { root, options }, |sample, path| {
            sample.with_file(path, fs::read(get_project_root().join(path)).unwrap())
        })
    }

    pub fn new() -> Self {
        Self::shipped("sample", |path| !path.starts_with("levels/") || path.split('/').count() == 2)
            .with_file(SETTINGS, "name = \"Sample\"\nmusic = \"title\"\n")
            .with_file(SCRIPT, include_str!("sample/level.path"))
            .with_file(ENEMIES, include_str!("sample/enemies.toml"))
            .with_file(TILESET, include_str!("sample/terrain.tsx"))
            .with_image(SPRITE, &create_bug())
            .with_image(TILES, &create_tiles())
            .with_image("gfx/sample/hulk.png", &RgbaImage::from_pixel(48, 40, RED))
            .with_layer_data(&format_csv(&create_cells()))
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    /// Creates the parent directories of `path`.
    pub fn path(&self, path: &str) -> PathBuf {
        let path = self.root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn read_text(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_default()
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(path), contents).unwrap();
    }

    pub fn with_file(self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(path, contents);
        self
    }

    /// Replaces the value on the first line that sets `key`.
    pub fn set_key(self, path: &str, key: &str, value: &str) -> Self {
        let (text, prefix) = (self.read_text(path), format!("{key} = "));
        let mut lines: Vec<_> = text.lines().map(String::from).collect();
        *lines.iter_mut().find(|line| line.starts_with(&prefix)).unwrap() = prefix.clone() + value;
        self.with_file(path, lines.join("\n") + "\n")
    }

    pub fn set_levels(self, list: &str) -> Self {
        self.set_key(GAME_FILE, "levels", list)
    }

    pub fn with_appended(self, path: &str, more: &str) -> Self {
        let text = self.read_text(path) + more;
        self.with_file(path, text)
    }

    pub fn with_replacement(self, path: &str, from: &str, to: &str) -> Self {
        let text = self.read_text(path);
        assert!(text.contains(from), "{path} has no `{from}`");
        self.with_file(path, text.replacen(from, to, 1))
    }

    pub fn with_image(self, path: &str, image: &RgbaImage) -> Self {
        image.save(self.path(path)).unwrap();
        self
    }

    /// Sets the `<data>` element of the map's layer.
    pub fn with_layer_data(self, data: &str) -> Self {
        self.with_file(MAP, include_str!("sample/terrain.tmx").replace("<data/>", data))
    }

    pub fn try_build(&self) -> Result<Game, Diagnostics> {
        xeo3_game::build(self.root.path(), &self.options)
    }

    pub fn build(&self) -> Game {
        self.try_build().unwrap_or_else(|diagnostics| panic!("{diagnostics}"))
    }

    pub fn get_errors(&self) -> String {
        self.try_build().err().expect("the build should fail").to_string()
    }

    /// Asserts that an error's message contains `expected_message`, and that its location starts
    /// with `expected_location`.
    #[track_caller]
    pub fn assert_error(&self, expected_message: &str, expected_location: &str) {
        let diagnostics = self.try_build().err();
        let diagnostics = diagnostics.unwrap_or_else(|| panic!("expected: {expected_message}"));
        let is_found = diagnostics.iter().any(|it| {
            it.is_error()
                && it.message.contains(expected_message)
                && it.location.to_string().starts_with(expected_location)
        });
        assert!(is_found, "expected {expected_message:?} at {expected_location}:\n{diagnostics}");
    }

    /// Asserts that the snapshot equals that of [`Sample::new`], despite `change`.
    #[track_caller]
    pub fn assert_unchanged(&self, change: &str) {
        static EXPECTED: LazyLock<Vec<u8>> = LazyLock::new(|| Sample::new().build().image.sna());
        assert!(self.build().image.sna() == *EXPECTED, "{change} changes the game");
    }

    pub fn assert_errors(&self, expected: Expect) {
        expected.assert_eq(&format!("{}\n", self.get_errors().trim_end()));
    }
}
