//! Builds the game from the sources into cargo's target directory, and bundles the sources into
//! the `xeo3` command.

use std::env;
use std::error::Error;
use std::fmt::Write;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::SystemTime;

use xeo3_assets::source_tree::{SOURCE_DIRECTORIES, SourceTree};
use xeo3_game::Options;
use xeo3_game::output::{self, FileWriter};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The files that `xeo3 new --minimal` adds to those that it shares with the full game.
const MINIMAL_TEMPLATE: &str = "templates/minimal";

fn main() -> ExitCode {
    // Cargo shows standard error unchanged, but would prefix each line of `cargo::error`.
    build_game()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn build_game() -> Result<()> {
    let root = env::current_dir()?;
    let out_directory = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let start_time = get_start_time(&out_directory).unwrap_or_else(SystemTime::now);
    let game = xeo3_game::build(&root, &Options::default())?;
    game.warnings.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
    let writer = FileWriter::new(&root);
    for (name, directory) in [("game_bundle.rs", "."), ("minimal_bundle.rs", MINIMAL_TEMPLATE)] {
        writer.write_file(&out_directory.join(name), generate_bundle(directory)?.as_bytes())?;
    }
    println!("cargo::rerun-if-changed={MINIMAL_TEMPLATE}");

    let target_directory = find_target_directory(&out_directory)?;
    writer.write_game(&game, &target_directory)?;
    let output_paths = output::list_paths(&game, &target_directory);
    for path in SOURCE_DIRECTORIES.map(PathBuf::from).iter().chain(&output_paths) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    println!("cargo::rerun-if-env-changed=CARGO_TARGET_DIR");
    // Watching an output regenerates it after a deletion, but its modification time must not be
    // later than the start of this run, or every build would run the script.
    for path in output_paths {
        let file = File::options().write(true).open(path)?;
        file.set_modified(file.metadata()?.modified()?.min(start_time))?;
    }
    Ok(())
}

/// The Rust source of a `Bundle` of the sources in `directory`, without the benchmark scenes.
fn generate_bundle(directory: &str) -> Result<String> {
    let source_tree = SourceTree::open(Path::new(directory))?;
    let mut entries = String::new();
    for path in source_tree.original_paths().filter(|path| !path.contains("/bench/")) {
        let absolute_path =
            format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/{directory}/", {path:?})"#);
        writeln!(entries, "({path:?}, include_bytes!({absolute_path})),")?;
    }
    Ok(format!("&[\n{entries}]"))
}

/// The time that cargo recorded for the start of this run.
fn get_start_time(out_directory: &Path) -> Option<SystemTime> {
    let stamp = out_directory.with_file_name("run").join("invoked.timestamp");
    stamp.metadata().ok()?.modified().ok()
}

/// Cargo does not pass its target directory to a build script. `out_directory` is
/// `BUILD/[TRIPLE/]PROFILE/build/PACKAGE/HASH/out`, where `BUILD` is the target directory unless
/// `build.build-dir` is set.
fn find_target_directory(out_directory: &Path) -> Result<PathBuf> {
    let profile_directory = out_directory.ancestors().nth(4).ok_or("OUT_DIR is too short")?;
    let triple = env::var("TARGET")?;
    let get_root = |profile_directory: &Path| {
        let parent = profile_directory.parent()?;
        Some(parent.parent().filter(|_| parent.ends_with(&triple)).unwrap_or(parent).to_owned())
    };
    // When cargo produces artifacts, it puts `TARGET/PROFILE` first in the library search path.
    let variable = cfg_select! {
        windows => "PATH",
        target_os = "macos" => "DYLD_FALLBACK_LIBRARY_PATH",
        _ => "LD_LIBRARY_PATH",
    };
    let artifact_directory = env::split_paths(&env::var_os(variable).unwrap_or_default())
        .next()
        .filter(|path| path.file_name() == profile_directory.file_name());
    if let Some(target_directory) = artifact_directory.as_deref().and_then(get_root) {
        return Ok(target_directory);
    }
    // `cargo check` does not, and a later `cargo build` reuses its run of this script.
    let build_directory = get_root(profile_directory).ok_or("OUT_DIR is too short")?;
    Ok(read_configured_target_directory(&build_directory).unwrap_or(build_directory))
}

/// The target directory of cargo's configuration, if its build directory is `build_directory`.
fn read_configured_target_directory(build_directory: &Path) -> Option<PathBuf> {
    let mut command = Command::new(env::var_os("CARGO")?);
    let output = command.args(["metadata", "--format-version=1", "--no-deps"]).output().ok()?;
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).ok()?;
    let get_path = |key: &str| metadata[key].as_str().map(PathBuf::from);
    get_path("target_directory")
        .filter(|_| get_path("build_directory").as_deref() == Some(build_directory))
}
