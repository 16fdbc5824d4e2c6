//! Writes files. Every file that the `xeo3` command or the build script produces goes through
//! [`FileWriter`].

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use xeo3_assets::parallel;
use xeo3_assets::source_tree::{SOURCE_DIRECTORIES, is_source_path, resolve_path};
use xeo3_codegen::Errors;

use crate::Game;

type Encoder = fn(&Game) -> Result<Vec<u8>, Errors>;

// Files are identified by their extensions.
const SNA: &str = "sna";
/// The file to recommend, because it selects the emulator's model.
pub const Z80: &str = "z80";
const TAP: &str = "tap";
/// The files that contain the game. The others are for debugging.
pub const PLAYABLE: [&str; 3] = [SNA, Z80, TAP];

const FILES: [(&str, Encoder); 7] = [
    (SNA, |game| Ok(game.image.sna())),
    (Z80, |game| Ok(game.image.z80())),
    (TAP, |game| game.image.tap(&game.cover)),
    ("lst", |game| Ok(game.image.lst().into_bytes())),
    ("map", |game| Ok(game.image.map().into_bytes())),
    ("sym", |game| Ok(game.image.sym().into_bytes())),
    ("sld", |game| Ok(game.image.sld().into_bytes())),
];

/// The prefix of temporary files. The build ignores names that start with a dot.
const TEMPORARY_PREFIX: &str = ".xeo3-";

/// The path of one of the files that [`FileWriter::write_game`] puts in `directory`.
pub fn get_path(game: &Game, directory: &Path, extension: &str) -> PathBuf {
    directory.join(format!("{}.{extension}", game.file_name))
}

/// The paths of all of those files.
pub fn list_paths(game: &Game, directory: &Path) -> Vec<PathBuf> {
    FILES.iter().map(|(extension, _)| get_path(game, directory, extension)).collect()
}

/// Replaces files atomically, and refuses every path in one game's source tree.
pub struct FileWriter {
    game_directory: PathBuf,
}

impl FileWriter {
    pub fn new(game_directory: &Path) -> Self {
        Self { game_directory: game_directory.into() }
    }

    /// Fails if the build would read `path` as a source. Call it before slow work, to fail early.
    pub fn check_path(&self, path: &Path) -> io::Result<()> {
        if resolve_path(path).is_none() {
            return Err(add_context(path, io::ErrorKind::NotFound.into()));
        }
        if is_source_path(&self.game_directory, path) {
            let message = "it is among the game's sources; choose a path outside \
                           `levels`, `gfx` and `sound`";
            return Err(add_context(path, io::Error::other(message)));
        }
        Ok(())
    }

    /// Replaces the file at `path`. After a failure, the previous file is intact.
    pub fn write_file(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        self.check_path(path)?;
        replace_file(path, contents).map_err(|error| add_context(path, error))
    }

    /// Writes the files of `game` into `directory`. An unchanged file is not rewritten, so that
    /// programs which watch it are not notified.
    pub fn write_game(&self, game: &Game, directory: &Path) -> io::Result<()> {
        // Nothing is written unless every file is allowed and can be encoded.
        let files = parallel::map(&FILES, |(extension, encode)| {
            let path = get_path(game, directory, extension);
            self.check_path(&path)?;
            let contents = encode(game).map_err(|errors| io::Error::other(errors.to_string()))?;
            Ok((path, contents))
        });
        let files = files.into_iter().collect::<io::Result<Vec<_>>>()?;
        fs::create_dir_all(directory).map_err(|error| add_context(directory, error))?;
        for (path, contents) in files {
            if !(path.is_file() && fs::read(&path).is_ok_and(|previous| previous == contents)) {
                replace_file(&path, &contents).map_err(|error| add_context(&path, error))?;
            }
        }
        Ok(())
    }

    /// Creates the source tree itself from `files`, whose paths are relative to the game
    /// directory. Fails if a source directory exists. After a failure, nothing has been added.
    pub fn create_sources<'a>(
        &self,
        files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> io::Result<()> {
        let root = &self.game_directory;
        for entry in fs::read_dir(root).into_iter().flatten() {
            let entry = entry?;
            if SOURCE_DIRECTORIES.iter().any(|name| entry.file_name().eq_ignore_ascii_case(name)) {
                let path = entry.path();
                let message = format!("{} already exists, so nothing was written", path.display());
                return Err(io::Error::new(io::ErrorKind::AlreadyExists, message));
            }
        }
        let is_missing = |path: &&Path| path.symlink_metadata().is_err();
        let missing_directories: Vec<_> = root.ancestors().take_while(is_missing).collect();
        create_source_directories(root, files).map_err(|error| {
            // `remove_dir` removes only empty directories.
            missing_directories.iter().for_each(|directory| drop(fs::remove_dir(directory)));
            add_context(root, error)
        })
    }
}

fn add_context(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}

/// Writes a temporary file beside the target of `path`, and renames it over that target.
fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    let previous = fs::metadata(path).ok();
    match &previous {
        // A pipe or a device is a stream, which a rename would destroy.
        Some(metadata) if !metadata.is_file() => return fs::write(path, contents),
        Some(metadata) if metadata.permissions().readonly() => {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        _ => {}
    }
    let target = resolve_path(path).ok_or(io::ErrorKind::NotFound)?;
    let directory = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
    // Unlike the library's default, `File::create_new` gives the permissions of an ordinary file.
    let mut temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(directory, |path| File::create_new(path))?;
    temporary.as_file_mut().write_all(contents)?;
    if let Some(metadata) = previous {
        temporary.as_file().set_permissions(metadata.permissions())?;
    }
    temporary.persist(target)?;
    Ok(())
}

/// Writes `files` into a temporary directory in `root`, and then moves them into place.
fn create_source_directories<'a>(
    root: &Path,
    files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
) -> io::Result<()> {
    fs::create_dir_all(root)?;
    let staging = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).tempdir_in(root)?;
    for (name, contents) in files {
        let path = staging.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::write(path, contents)?;
    }
    for (index, name) in SOURCE_DIRECTORIES.iter().enumerate() {
        fs::rename(staging.path().join(name), root.join(name)).inspect_err(|_| {
            for moved in &SOURCE_DIRECTORIES[..index] {
                drop(fs::rename(root.join(moved), staging.path().join(moved)));
            }
        })?;
    }
    Ok(())
}
