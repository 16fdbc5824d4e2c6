//! The files of a game directory, indexed and read identically on every platform.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use walkdir::WalkDir;

use crate::diagnostic::{Diagnostic, SourceFile, SourceLocation};

/// The subdirectories of a game directory that contain its sources.
pub const SOURCE_DIRECTORIES: [&str; 3] = ["levels", "gfx", "sound"];

/// The extensions of the files that a build can read.
const SOURCE_EXTENSIONS: [&str; 9] =
    ["toml", "path", "tmx", "tsx", "tx", "png", "tune", "sfx", "txt"];
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_FILE_COUNT: usize = 10_000;

/// In-memory files, each with its path relative to the game directory.
pub type Bundle = &'static [(&'static str, &'static [u8])];

/// Lookup ignores letter case, so that a mod made on Windows builds on Linux. Two trees are equal
/// if no file was modified, added or deleted between the calls that opened them.
#[derive(PartialEq, Eq)]
pub struct SourceTree {
    /// Keyed by lower-case path. More than one file under a key is an error when it is read.
    files: BTreeMap<String, Vec<File>>,
}

#[derive(PartialEq, Eq)]
struct File {
    original_path: String,
    storage: Storage,
}

#[derive(PartialEq, Eq)]
enum Storage {
    Disk { path: PathBuf, size: u64, modified: Option<SystemTime> },
    Memory(&'static [u8]),
    BrokenLink,
}

/// Iterates over the source directories of `root` and their contents, except for dot files.
fn walk_sources(root: &Path) -> impl Iterator<Item = Result<walkdir::DirEntry, walkdir::Error>> {
    let walk = WalkDir::new(root).min_depth(1).follow_links(true).sort_by_file_name();
    let is_included = move |path: &Path| is_in_source_directory(&get_relative_path(root, path));
    // `filter_entry` does not see errors, such as an editor's dangling lock link.
    walk.into_iter().filter_entry(move |entry| is_included(entry.path())).filter(move |entry| {
        let path = entry.as_ref().err().and_then(walkdir::Error::path);
        path.is_none_or(|path| path == root || is_included(path))
    })
}

fn get_relative_path(root: &Path, path: &Path) -> String {
    normalize_path(&path.strip_prefix(root).unwrap_or(path).to_string_lossy())
}

fn is_in_source_directory(relative_path: &str) -> bool {
    let mut names = relative_path.split('/');
    names.next().is_some_and(|name| SOURCE_DIRECTORIES.contains(&name.to_lowercase().as_str()))
        && !names.any(|name| name.starts_with('.'))
}

/// The absolute path, without links, of the file that writing to `path` would replace or create.
pub fn resolve_path(path: &Path) -> Option<PathBuf> {
    const MAX_LINK_DEPTH: usize = 40;
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..MAX_LINK_DEPTH {
        let Ok(target) = path.read_link() else { break };
        path = path.parent()?.join(target);
    }
    path.canonicalize().ok().or_else(|| Some(resolve_path(path.parent()?)?.join(path.file_name()?)))
}

/// Whether `path`, which need not exist, is in the source tree of the game directory `root`:
/// in any letter case, through any symbolic link, or as a hard link to a source.
pub fn is_source_path(root: &Path, path: &Path) -> bool {
    let (Ok(root), Some(path)) = (root.canonicalize(), resolve_path(path)) else { return false };
    let is_under_root = path.starts_with(&root);
    if is_under_root && is_in_source_directory(&get_relative_path(&root, &path)) {
        return true;
    }
    let exists = path.is_file();
    walk_sources(&root).any(|entry| match entry {
        Ok(entry) if entry.file_type().is_file() => {
            exists && same_file::is_same_file(entry.path(), &path).unwrap_or(false)
        }
        Ok(entry) => entry.path().canonicalize().is_ok_and(|it| path.parent() == Some(&it)),
        Err(error) => error.path().and_then(resolve_path).is_some_and(|target| target == path),
    })
}

impl SourceTree {
    pub fn open(root: &Path) -> Result<Self, Diagnostic> {
        let location = SourceLocation::File(root.display().to_string());
        let mut source_tree = Self { files: BTreeMap::new() };
        for entry in walk_sources(root) {
            match entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
                Ok((metadata, path)) if metadata.is_file() => {
                    let (size, modified) = (metadata.len(), metadata.modified().ok());
                    let relative_path = get_relative_path(root, &path);
                    source_tree.add_file(relative_path, Storage::Disk { path, size, modified });
                }
                Ok(_) => {}
                // A broken link is an error only if the build reads it.
                Err(ref error)
                    if let Some(path) = error.path().filter(|path| path.is_symlink()) =>
                {
                    let relative_path = get_relative_path(root, path);
                    if SOURCE_EXTENSIONS.contains(&get_extension(&to_key(&relative_path))) {
                        source_tree.add_file(relative_path, Storage::BrokenLink);
                    }
                }
                // An editor's temporary file can be deleted during the walk.
                Err(error)
                    if error.io_error().is_some_and(|it| it.kind() == io::ErrorKind::NotFound) => {}
                Err(error) => return Err(location.error(format!("cannot read directory: {error}"))),
            }
            if source_tree.files.len() > MAX_FILE_COUNT {
                let message =
                    format!("the game has more than the maximum of {MAX_FILE_COUNT} files");
                return Err(location.error(message));
            }
        }
        let is_missing =
            |name: &&str| !source_tree.paths().any(|it| it.split('/').next() == Some(name));
        match SOURCE_DIRECTORIES.into_iter().find(is_missing) {
            None => Ok(source_tree),
            Some(name) => {
                Err(location.error(format!("directory `{name}` is missing or empty")).help(
                    "a game directory contains `levels`, `gfx` and `sound`; `xeo3 new` makes one",
                ))
            }
        }
    }

    pub fn from_bundle(bundle: Bundle) -> Self {
        let mut source_tree = Self { files: BTreeMap::new() };
        for &(path, bytes) in bundle {
            source_tree.add_file(path.into(), Storage::Memory(bytes));
        }
        source_tree
    }

    fn add_file(&mut self, original_path: String, storage: Storage) {
        self.files.entry(to_key(&original_path)).or_default().push(File { original_path, storage });
    }

    pub fn contains(&self, path: &str) -> bool {
        self.files.contains_key(&to_key(path))
    }

    /// Every file's path, in lower case and sorted.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Every file's path, in its original letter case.
    pub fn original_paths(&self) -> impl Iterator<Item = &str> {
        self.files.values().flatten().map(|file| file.original_path.as_str())
    }

    /// The lower-case paths of the files directly in `directory` whose names end in `.extension`.
    pub fn list_files(&self, directory: &str, extension: &str) -> Vec<&str> {
        let (prefix, suffix) = (format!("{}/", to_key(directory)), format!(".{extension}"));
        let is_match = |name: &str| !name.contains('/') && name.ends_with(&suffix);
        self.paths().filter(|path| path.strip_prefix(&prefix).is_some_and(is_match)).collect()
    }

    /// The original path of the file `path`. If it is missing, the error is at `referenced_at`.
    pub fn find_path(
        &self,
        path: &str,
        referenced_at: &SourceLocation,
    ) -> Result<&str, Diagnostic> {
        Ok(&self.find_file(path, referenced_at)?.original_path)
    }

    /// Reads a file. If it is missing, the error is at `referenced_at`.
    pub fn read_bytes(
        &self,
        path: &str,
        referenced_at: &SourceLocation,
    ) -> Result<Cow<'static, [u8]>, Diagnostic> {
        let File { original_path, storage } = self.find_file(path, referenced_at)?;
        let location = SourceLocation::File(original_path.clone());
        match storage {
            Storage::Memory(bytes) => Ok(Cow::Borrowed(bytes)),
            Storage::BrokenLink => {
                Err(location.error("the target of this symbolic link is missing"))
            }
            Storage::Disk { size, .. } if *size > MAX_FILE_BYTES => Err(location.error(format!(
                "file size is {size} bytes, maximum is {MAX_FILE_BYTES} ({} MB)",
                MAX_FILE_BYTES >> 20
            ))),
            Storage::Disk { path, .. } => fs::read(path)
                .map(Cow::Owned)
                .map_err(|error| location.error(format!("cannot read file: {error}"))),
        }
    }

    /// Reads a text file, removing any byte order mark and converting line endings to `\n`.
    pub fn read_text(
        &self,
        path: &str,
        referenced_at: &SourceLocation,
    ) -> Result<Arc<SourceFile>, Diagnostic> {
        let bytes = self.read_bytes(path, referenced_at)?;
        let mut content = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        if content.contains('\r') {
            content = content.replace("\r\n", "\n").replace('\r', "\n");
        }
        Ok(Arc::new(SourceFile { path: self.find_path(path, referenced_at)?.into(), content }))
    }

    fn find_file(&self, path: &str, referenced_at: &SourceLocation) -> Result<&File, Diagnostic> {
        let key = to_key(path);
        match self.files.get(&key).map(Vec::as_slice) {
            Some([file]) => Ok(file),
            Some([first, second, ..]) => Err(referenced_at
                .error(format!(
                    "`{}` and `{}` differ only in letter case",
                    first.original_path, second.original_path
                ))
                .help("delete or rename one of them")),
            _ => Err(self.missing_file_error(&key, referenced_at)),
        }
    }

    fn missing_file_error(&self, key: &str, referenced_at: &SourceLocation) -> Diagnostic {
        let extension = get_extension(key);
        let candidates = self.paths().filter(|path| get_extension(path) == extension);
        let error = referenced_at.unknown_name_error("file", key, candidates);
        let stem = &key[..key.len() - extension.len()];
        if !is_in_source_directory(key) || key.contains(':') {
            error
                .help("the build reads only files under `levels`, `gfx` and `sound`: move it there")
        } else if let Some(other) = self.paths().find(|path| path.starts_with(stem)) {
            error.help(format!("found `{other}`: save it as a `.{extension}` file of this name"))
        } else {
            error
        }
    }
}

fn to_key(path: &str) -> String {
    normalize_path(path).to_lowercase()
}

/// The part of the file name after its last dot, or "" if it has no dot.
pub fn get_extension(path: &str) -> &str {
    path.rsplit_once('.')
        .map(|(_, extension)| extension)
        .filter(|it| !it.contains('/'))
        .unwrap_or("")
}

/// Converts separators to `/`, and removes `.` components and resolvable `..` components.
pub fn normalize_path(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => drop(names.pop()),
            name => names.push(name),
        }
    }
    names.join("/")
}
