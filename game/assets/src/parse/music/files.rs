//! The files of `sound/` that the build reads, and errors for those that only look as if it did.

use crate::diagnostic::{Diagnostics, SourceLocation};
use crate::source_tree::SourceTree;

pub const DIRECTORY: &str = "sound";
pub const INSTRUMENTS_FILE: &str = "sound/instruments.txt";
pub const EFFECTS_FILE: &str = "sound/effects.sfx";
pub const TUNE_EXTENSION: &str = "tune";

/// Tracker modules, register dumps and sampled audio.
const UNSUPPORTED_EXTENSIONS: &str = "pt1 pt2 pt3 vt2 stc stp sqt asc psc aks akg wyz ay psg ym \
    vtx vgm vgz afx afb mod xm s3m it sid fur mml mid midi wav mp3 ogg flac aiff m4a";

/// Reports each file under `sound/` that looks like music or effects but is not read.
pub fn check_unread_files(source_tree: &SourceTree, diagnostics: &mut Diagnostics) {
    let tunes = source_tree.list_files(DIRECTORY, TUNE_EXTENSION);
    for original_path in source_tree.original_paths() {
        let path = original_path.to_lowercase();
        let is_read = [INSTRUMENTS_FILE, EFFECTS_FILE].contains(&&*path) || tunes.contains(&&*path);
        if is_read || path.split('/').next() != Some(DIRECTORY) {
            continue;
        }
        let location = SourceLocation::File(original_path.into());
        let file_name = path.rsplit('/').next().unwrap_or_default();
        // Editors on Windows append `.txt` to any name.
        let file_name = file_name.strip_suffix(".txt").unwrap_or(file_name);
        let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
        let tune_path = format!("{DIRECTORY}/{stem}.{TUNE_EXTENSION}");

        if UNSUPPORTED_EXTENSIONS.split(' ').any(|other| other == extension) {
            // A draft or a recording of a tune that exists is not a request for another tune.
            if !source_tree.contains(&tune_path) {
                let message =
                    format!("`{original_path}`: the game cannot play `.{extension}` files");
                diagnostics.add(location.error(message).help(format!(
                    "write it as text in `{tune_path}` (see docs/sound.md), or move it out of `{DIRECTORY}`"
                )));
            }
            continue;
        }
        let expected_path = match (extension, read_first_keyword(source_tree, &path).as_deref()) {
            ("bak" | "orig" | "old" | "tmp" | "md", _) => continue,
            _ if file_name.ends_with(['~', '#']) => continue,
            ("sfx", _) | (_, Some("effect")) => EFFECTS_FILE,
            (TUNE_EXTENSION, _) | (_, Some("tempo" | "bar" | "pattern")) => &tune_path,
            (_, Some("instrument")) => INSTRUMENTS_FILE,
            _ => continue,
        };
        diagnostics.add(location.error(format!("the build does not read `{original_path}`")).help(
            format!("move its contents to `{expected_path}`, or move it out of `{DIRECTORY}`"),
        ));
    }
}

/// Returns the keyword of the first line that is not a comment, if it has exactly one argument.
fn read_first_keyword(source_tree: &SourceTree, path: &str) -> Option<String> {
    let file = source_tree.read_text(path, &SourceLocation::File(path.into())).ok()?;
    let mut lines = file.content.lines().filter_map(|line| line.split('#').next());
    let line = lines.find(|line| !line.trim().is_empty())?;
    let [keyword, _] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    Some(keyword.to_lowercase())
}
