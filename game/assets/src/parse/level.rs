//! Selects the levels of a build, and parses each level's directory.

use super::Name;
use super::definitions::{Definitions, Scope};
use super::enemy::Role;
use super::image::ImageLoader;
use super::music::Music;
use super::references::check_references;
use super::settings::{
    GameSettings, LEVEL_FILE, LEVELS_DIRECTORY, LevelSettings, ShipSettings, parse_level_settings,
};
use super::terrain::Terrain;
use super::weapons::{MAX_GRADES, Weapons};
use crate::diagnostic::{Diagnostic, Diagnostics, SourceLocation};
use crate::source_tree::{SourceTree, normalize_path};

/// Where the command line asks play to start.
#[derive(Clone, Copy, Default)]
pub struct Start<'a> {
    /// A level's number in the game's list, or its directory.
    pub level: Option<&'a str>,
    pub column: Option<usize>,
}

pub(super) struct LevelList {
    pub entries: Vec<LevelEntry>,
    pub start_index: Option<usize>,
}

pub(super) struct LevelEntry {
    directory: Name,
    first_column: usize,
}

impl LevelList {
    /// The game's levels, or only `start.level` if the game does not list it.
    pub fn select(settings: &GameSettings, start: Start) -> Result<Self, Diagnostic> {
        let new_entry = |path: &str, location: &SourceLocation| LevelEntry {
            directory: Name { text: to_level_directory(path), location: location.clone() },
            first_column: 0,
        };
        let mut entries: Vec<_> =
            settings.levels.iter().map(|name| new_entry(&name.text, &name.location)).collect();
        let mut start_index = start.column.map(|_| 0);
        if let Some(level) = start.level {
            let entry = new_entry(level, &SourceLocation::File(LEVELS_DIRECTORY.into()));
            let (directory, numbers) = (&entry.directory.text, 1..=entries.len());
            let listed_index = entries.iter().position(|it| it.directory.text == *directory);
            start_index = Some(match (listed_index, directory.parse()) {
                (Some(index), _) => index,
                (_, Ok(number)) if numbers.contains(&number) => number - 1,
                (_, Ok(number)) => {
                    let location = &settings.levels_location;
                    return Err(location.out_of_range(format!("level {number}"), &numbers));
                }
                _ => {
                    entries = vec![entry];
                    0
                }
            });
        }
        if let Some(index) = start_index {
            entries[index].first_column = start.column.unwrap_or(0);
        }
        Ok(Self { entries, start_index })
    }
}

/// Converts any path to a level's directory into one that is relative to `levels/`.
fn to_level_directory(path: &str) -> String {
    let path = format!("/{}", normalize_path(path).to_lowercase());
    let separator = format!("/{LEVELS_DIRECTORY}/");
    path.rsplit_once(&separator).map_or(&path[1..], |(_, relative)| relative).into()
}

/// The directories, relative to `levels/`, that contain a `level.toml`.
pub(super) fn list_level_directories(source_tree: &SourceTree) -> impl Iterator<Item = &str> {
    source_tree.paths().filter_map(|path| {
        let middle = path.strip_prefix(LEVELS_DIRECTORY)?.strip_suffix(LEVEL_FILE)?;
        middle.strip_prefix('/')?.strip_suffix('/')
    })
}

pub(super) fn parse_shared_definitions(
    images: &ImageLoader,
    music: &Music,
    diagnostics: &mut Diagnostics,
) -> Definitions {
    let mut shared = Definitions::default();
    shared.add_directory(images, LEVELS_DIRECTORY, diagnostics);
    for block in std::mem::take(&mut shared.timeline) {
        let error = block.location.error("`at column` is outside any level's directory");
        diagnostics.add(error.help("move the block to a `.path` file in a level's directory"));
    }
    let scope = Scope { shared: &Definitions::default(), own: &shared };
    check_references(scope, music, &[], &[], diagnostics);
    shared
}

pub struct LevelSource {
    /// Relative to `levels/`, in lower case.
    pub directory: String,
    pub settings: LevelSettings,
    /// Those of its directory, and of the directories between that and `levels/`.
    pub definitions: Definitions,
    pub terrain: Terrain,
    /// The column that play starts at.
    pub first_column: usize,
}

impl LevelSource {
    /// `weapons` is `None` if they had errors.
    pub(super) fn parse(
        LevelEntry { directory, first_column }: &LevelEntry,
        images: &ImageLoader,
        music: &Music,
        shared: &Definitions,
        ship: &ShipSettings,
        weapons: Option<&Weapons>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let source_tree = images.source_tree;
        let path = format!("{LEVELS_DIRECTORY}/{}", directory.text);
        let settings_path = format!("{path}/{LEVEL_FILE}");
        if !source_tree.contains(&settings_path) {
            let known_names = list_level_directories(source_tree);
            diagnostics.add(directory.location.unknown_name_error(
                "level",
                &directory.text,
                known_names,
            ));
            return None;
        }
        let grade_count = weapons.map_or(MAX_GRADES, |weapons| weapons.grades.len());
        let settings = parse_level_settings(source_tree, &settings_path, grade_count, diagnostics)?;
        diagnostics.report_if_error(music.check_tune_name(&settings.music));

        let mut definitions = Definitions::default();
        for end in path.match_indices('/').skip(1).map(|(index, _)| index).chain([path.len()]) {
            definitions.add_directory(images, &path[..end], diagnostics);
        }
        let map_path = format!("{path}/{}", settings.terrain.text);
        let terrain = Terrain::load(images, &map_path, &settings.terrain.location, diagnostics);
        let placements = terrain.as_ref().map_or(&[][..], |terrain| &terrain.placements);
        let scope = Scope { shared, own: &definitions };
        let ship_enemies: Vec<_> = [&ship.wreck].into_iter().chain(&ship.charge_glow).collect();
        check_references(scope, music, placements, &ship_enemies, diagnostics);
        // An unknown name has been reported above.
        if let Some(name) = &ship.charge_glow
            && scope.find_enemy(name).is_ok_and(|enemy| enemy.settings.role != Role::Effect)
        {
            let message =
                format!("`ship.charge_glow` is `{}`, whose role must be `effect`", name.text);
            diagnostics.add(name.location.error(message));
        }

        let (terrain, first_column) = (terrain?, *first_column);
        let columns = 0..=terrain.columns.len() - 1;
        if !columns.contains(&first_column) {
            let location = SourceLocation::File(terrain.path.clone());
            diagnostics.add(location.out_of_range(format!("column {first_column}"), &columns));
        }
        let directory = directory.text.clone();
        Some(Self { directory, settings, definitions, terrain, first_column })
    }
}
