//! The enemies, paths and timeline that the directories under `levels/` define.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::enemy::{Enemy, parse_enemy};
use super::image::ImageLoader;
use super::script::{Block, PathCommand, Statement};
use super::settings::{GAME_FILE, LEVEL_FILE, WEAPONS_FILE};
use super::toml_file::{Table, parse_toml_file};
use super::{Name, script};
use crate::diagnostic::{Diagnostic, Diagnostics, SourceLocation};

#[derive(Debug)]
pub struct Path {
    pub name: Name,
    pub steps: Vec<Statement<PathCommand>>,
}

#[derive(Debug, Default)]
pub struct Definitions {
    pub enemies: BTreeMap<String, Enemy>,
    pub paths: BTreeMap<String, Path>,
    pub timeline: Vec<Block>,
    /// Whether a file could not be parsed, in which case undefined names are not reported.
    pub(super) is_partial: bool,
}

impl Definitions {
    /// Adds every `.toml` file of enemies and every `.path` file that is directly in `directory`.
    pub(super) fn add_directory(
        &mut self,
        images: &ImageLoader,
        directory: &str,
        diagnostics: &mut Diagnostics,
    ) {
        let source_tree = images.source_tree;
        let settings_files = [GAME_FILE, WEAPONS_FILE, &format!("{directory}/{LEVEL_FILE}")];
        for file in source_tree.list_files(directory, "toml") {
            if !settings_files.contains(&file) {
                let result = parse_toml_file(source_tree, file, diagnostics, |table| {
                    self.add_enemies(table, images);
                    Some(())
                });
                self.is_partial |= result.is_none();
            }
        }
        for file in source_tree.list_files(directory, "path") {
            let Some(text) = diagnostics
                .report_if_error(source_tree.read_text(file, &SourceLocation::File(file.into())))
            else {
                self.is_partial = true;
                continue;
            };
            let script = script::parse(&text, diagnostics);
            for (name, steps) in script.paths {
                diagnostics.run_check(|| {
                    insert_definition(&mut self.paths, Path { name, steps }, |path| &path.name)
                });
            }
            if let Some(warning) = self.check_repeated_column(&script.blocks) {
                diagnostics.add(warning);
            }
            self.timeline.extend(script.blocks);
        }
    }

    fn add_enemies(&mut self, file: &mut Table, images: &ImageLoader) {
        for (name, value) in file.named_entries() {
            if !value.is_table() {
                let error = name.location.error(format!("`{}` belongs to no enemy", name.text));
                let help = "this file is read as enemies, each under its own `[name]`";
                file.diagnostics.add(error.help(help));
                continue;
            }
            let settings = value
                .parse_table(file.diagnostics, |table| Some(parse_enemy(&name, table, images)));
            let enemy = Enemy { name, settings: settings.unwrap_or_default() };
            file.diagnostics
                .run_check(|| insert_definition(&mut self.enemies, enemy, |enemy| &enemy.name));
        }
    }

    /// Warns of a backup copy of a script, which would duplicate its waves.
    fn check_repeated_column(&self, blocks: &[Block]) -> Option<Diagnostic> {
        let first = blocks.first()?;
        let other = self.timeline.iter().find(|other| other.column == first.column)?;
        let message = format!("column {} also has a block at {}", first.column, other.location);
        let help = "both will run; if this file is a backup, move it or add `.bak` to its name";
        Some(first.location.warning(message).help(help))
    }
}

fn insert_definition<T>(
    definitions: &mut BTreeMap<String, T>,
    new: T,
    get_name: fn(&T) -> &Name,
) -> Result<(), Diagnostic> {
    match definitions.entry(get_name(&new).text.clone()) {
        Entry::Vacant(entry) => {
            entry.insert(new);
            Ok(())
        }
        Entry::Occupied(entry) => Err(redefinition_error(get_name(&new), get_name(entry.get()))),
    }
}

fn redefinition_error(second: &Name, first: &Name) -> Diagnostic {
    let message = format!("`{}` is already defined at {}", second.text, first.location);
    second.location.error(message).help("give one of them another name")
}

/// The definitions that a level can refer to: its own, and those that all levels share.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub shared: &'a Definitions,
    pub own: &'a Definitions,
}

impl<'a> Scope<'a> {
    /// Looks up an enemy's name from a validated model.
    pub fn get_enemy(self, name: &str) -> &'a Enemy {
        self.shared.enemies.get(name).unwrap_or_else(|| &self.own.enemies[name])
    }

    /// Looks up a path's name from a validated model.
    pub fn get_path(self, name: &str) -> &'a Path {
        self.shared.paths.get(name).unwrap_or_else(|| &self.own.paths[name])
    }

    pub fn find_enemy(self, name: &Name) -> Result<&'a Enemy, Diagnostic> {
        find_definition("enemy", name, [&self.shared.enemies, &self.own.enemies])
    }

    pub fn find_path(self, name: &Name) -> Result<&'a Path, Diagnostic> {
        find_definition("path", name, [&self.shared.paths, &self.own.paths])
    }

    /// Reports each name that is defined in both `own` and `shared`.
    pub(super) fn check_unique_names(self, diagnostics: &mut Diagnostics) {
        let enemies = self
            .own
            .enemies
            .iter()
            .filter_map(|(text, own)| Some((&own.name, &self.shared.enemies.get(text)?.name)));
        let paths = self
            .own
            .paths
            .iter()
            .filter_map(|(text, own)| Some((&own.name, &self.shared.paths.get(text)?.name)));
        for (own, shared) in enemies.chain(paths) {
            diagnostics.run_check::<()>(|| Err(redefinition_error(own, shared)));
        }
    }
}

fn find_definition<'a, T>(
    category: &str,
    name: &Name,
    maps: [&'a BTreeMap<String, T>; 2],
) -> Result<&'a T, Diagnostic> {
    maps.iter().find_map(|map| map.get(&name.text)).ok_or_else(|| {
        name.location.unknown_name_error(
            category,
            &name.text,
            maps.iter().flat_map(|map| map.keys().map(String::as_str)),
        )
    })
}
