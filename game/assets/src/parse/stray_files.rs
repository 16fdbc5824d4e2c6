//! Rejects files that look like sources, but whose name or directory stops them from being read.

use std::collections::BTreeSet;

use super::level::list_level_directories;
use super::settings::{GAME_FILE, LEVEL_FILE, LEVELS_DIRECTORY, WEAPONS_FILE};
use crate::diagnostic::{Diagnostics, SourceLocation};
use crate::source_tree::{SourceTree, get_extension};

/// The files that are read from a level's directory without being named anywhere.
const DEFINITION_EXTENSIONS: [&str; 2] = ["path", "toml"];
/// The extensions that text editors append to a name when saving.
const EDITOR_EXTENSIONS: [&str; 5] = ["txt", "rtf", "doc", "docx", "odt"];
const MISSPELT_EXTENSIONS: [(&str, &[&str]); 2] = [
    ("path", &["paths", "pth", "pat", "paht", "ptah", "script"]),
    ("toml", &["tml", "tom", "tmol", "tolm", "tomls"]),
];

pub fn check_stray_files(source_tree: &SourceTree, diagnostics: &mut Diagnostics) {
    let mut read_directories = BTreeSet::from([LEVELS_DIRECTORY.to_owned()]);
    for level in list_level_directories(source_tree) {
        let ends = level.match_indices('/').map(|(index, _)| index).chain([level.len()]);
        read_directories.extend(ends.map(|end| format!("{LEVELS_DIRECTORY}/{}", &level[..end])));
    }
    for path in source_tree.original_paths() {
        if let Some((reason, fix)) = find_reason(&path.to_lowercase(), &read_directories) {
            let error =
                SourceLocation::File(path.into()).error(format!("file is not read: {reason}"));
            diagnostics
                .add(error.help(format!("{fix}, or add `.bak` to its name if it is unused")));
        }
    }
}

/// Why the source-like file `path` is not read, and how to fix that.
fn find_reason(path: &str, read_directories: &BTreeSet<String>) -> Option<(String, String)> {
    let (directory, name) = path.rsplit_once('/')?;
    let top_directory = path.split('/').next()?;
    let extension = get_extension(name);
    let inner_extension = get_extension(name.strip_suffix(extension)?.strip_suffix('.')?);
    let is_in_levels = top_directory == LEVELS_DIRECTORY;
    let fixed_path =
        [GAME_FILE, WEAPONS_FILE].into_iter().find(|it| it.ends_with(&format!("/{name}")));
    let move_to =
        |target: &str| (format!("it is in `{directory}`"), format!("move it to {target}"));
    let rename_to = |expected: &str| {
        (format!("its extension is `.{extension}`"), format!("make its name end in `.{expected}`"))
    };
    Some(match extension {
        "tune" | "sfx" if top_directory != "sound" => move_to("`sound`"),
        _ if !is_in_levels && fixed_path.is_some() => move_to("`levels`"),
        _ if name == LEVEL_FILE && (directory == LEVELS_DIRECTORY || !is_in_levels) => {
            move_to("a level's directory")
        }
        "path" if !is_in_levels => move_to("`levels` or a level's directory"),
        _ if !is_in_levels => return None,
        _ if DEFINITION_EXTENSIONS.contains(&extension)
            && !read_directories.contains(directory) =>
        {
            (
                format!("`{directory}` has no `{LEVEL_FILE}`, and no level is inside it"),
                "move it to `levels` or a level's directory".into(),
            )
        }
        _ if EDITOR_EXTENSIONS.contains(&extension)
            && DEFINITION_EXTENSIONS.contains(&inner_extension) =>
        {
            rename_to(inner_extension)
        }
        _ => rename_to(MISSPELT_EXTENSIONS.iter().find(|(_, it)| it.contains(&extension))?.0),
    })
}
