//! The build script and installing, tested on a copy of the workspace.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use crate::support::{TestDirectory, edit_file, expect_exit};
use crate::usage::assert_names_a_snapshot;

/// The tests share one target directory, so that dependencies are compiled once.
static TARGET_LOCK: Mutex<()> = Mutex::new(());

fn get_target_directory() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("moved target")
}

fn create_cargo_command(root: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments).current_dir(root).env("CARGO_TARGET_DIR", get_target_directory());
    command
}

/// A repository of the checkout's files as they are now.
fn copy_workspace() -> TestDirectory {
    let (directory, root) = (TestDirectory::empty(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let git = |position: &Path, arguments: &str| {
        expect_exit(Command::new("git").current_dir(position).args(arguments.split(' ')), 0)
    };
    for name in git(root, "ls-files -z -co --exclude-standard").split_terminator('\0') {
        fs::create_dir_all(directory.path(name).parent().unwrap()).unwrap();
        fs::write(directory.path(name), fs::read(root.join(name)).unwrap()).unwrap();
    }
    let commit = "-c user.name=test -c user.email=test@invalid commit --no-gpg-sign -qm copy";
    for arguments in ["init -q", "add -A", commit] {
        git(&directory.path(""), arguments);
    }
    directory
}

/// The build script depends on the layout of the target directory, which cargo may change.
#[test]
fn build_script_writes_the_game_to_the_target_directory() {
    let target_directory = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    assert!(target_directory.join("xeo3.sna").exists());
}

#[test]
#[ignore = "needs git, and minutes to compile a copy of the workspace"]
fn cargo_build_keeps_the_snapshot_up_to_date() {
    let (_lock, directory) = (TARGET_LOCK.lock(), copy_workspace());
    let build =
        |code| expect_exit(&mut create_cargo_command(&directory.path(""), &["build"]), code);
    let snapshot = || fs::read(get_target_directory().join("xeo3.sna")).unwrap();
    build(0);
    let first = snapshot();
    assert!(!directory.path("target").exists());
    assert!(!build(0).contains("Compiling"), "nothing changed");

    let artifacts = expect_exit(
        &mut create_cargo_command(&directory.path(""), &["build", "--message-format=json"]),
        0,
    );
    assert_eq!(artifacts.matches(r#""name":"xeo3_game""#).count(), 1, "the game is compiled twice");

    let settings = directory.path("levels/game.toml");
    edit_file(&settings, "life_every = ", "life_every = 990000 # ");
    build(0);
    let edited = snapshot();
    assert!(edited != first);

    let added = directory.path("levels/added.path");
    fs::write(&added, "path added\n    mvoe 1, 0 for 1\n").unwrap();
    let errors = build(101);
    assert!(errors.contains("levels/added.path:2") && errors.contains("`move`?"), "{errors}");
    assert!(snapshot() == edited);
    fs::remove_file(added).unwrap();
    build(0);

    for name in ["xeo3.sna", "xeo3.z80", "xeo3.tap"] {
        fs::remove_file(get_target_directory().join(name)).unwrap();
        build(0);
        assert!(get_target_directory().join(name).exists() && snapshot() == edited);
    }
    assert!(!build(0).contains("Compiling"), "nothing changed");

    fs::remove_file(directory.path("gfx/ship.png")).unwrap();
    assert!(build(101).contains("no file `gfx/ship.png`"));
}

#[test]
#[ignore = "needs git, and minutes to compile a copy of the workspace"]
fn files_go_to_the_target_directory_when_a_build_directory_is_set() {
    let (_lock, workspace) = (TARGET_LOCK.lock(), copy_workspace());
    // `check` and `build` give the script different environments.
    for subcommand in ["check", "build"] {
        let target_directory = workspace.path(subcommand);
        let mut command = create_cargo_command(&workspace.path(""), &[subcommand]);
        command.env("CARGO_BUILD_BUILD_DIR", get_target_directory());
        expect_exit(command.env("CARGO_TARGET_DIR", &target_directory), 0);
        assert!(target_directory.join("xeo3.sna").exists(), "{subcommand}");
    }
}

#[test]
#[ignore = "downloads the dependencies of other targets"]
fn audio_library_is_used_only_on_targets_that_it_supports() {
    for (target, expected) in [
        ("x86_64-unknown-linux-gnu", true),
        ("aarch64-apple-darwin", true),
        ("x86_64-pc-windows-msvc", true),
        ("x86_64-unknown-linux-musl", false),
        ("armv7-unknown-linux-gnueabihf", false),
        ("riscv64gc-unknown-linux-gnu", false),
        ("i686-pc-windows-msvc", false),
    ] {
        let arguments = ["tree", "--locked", "-p", "xeo3", "--target", target];
        let mut command = create_cargo_command(Path::new(env!("CARGO_MANIFEST_DIR")), &arguments);
        assert_eq!(expect_exit(&mut command, 0).contains("maudio-sys"), expected, "{target}");
    }
}

/// Installs the command, deletes `checkout`, and runs the command.
fn install_and_use(checkout: TestDirectory, arguments: &[&str]) {
    let home = TestDirectory::empty();
    let mut install = create_cargo_command(&checkout.path(""), &["install", "--debug"]);
    expect_exit(install.args(arguments).arg("--root").arg(home.path("")), 0);
    drop(checkout);
    let directory = TestDirectory::with_program(home.path("bin/xeo3"));
    assert_names_a_snapshot(&directory);
    directory.run(&["new", "mine"], 0);
    directory.run(&["build", "mine"], 0);
    assert!(directory.path("mine/target/xeo3.z80").exists());
}

#[test]
#[ignore = "needs git, and minutes to compile a copy of the workspace"]
fn installs_from_git() {
    let (_lock, directory) = (TARGET_LOCK.lock(), copy_workspace());
    // Cargo does not compare the modification times of a git checkout, so it would reuse the crates
    // that an earlier run built from other sources.
    expect_exit(&mut create_cargo_command(&directory.path(""), &["clean", "--workspace"]), 0);
    let url = format!("file://{}", directory.path("").display());
    install_and_use(directory, &["--locked", "--git", &url, "xeo3"]);
}

#[test]
#[ignore = "needs git and tar, and minutes to compile a copy of the workspace"]
fn installs_from_packages() {
    let (_lock, directory, unpacked) =
        (TARGET_LOCK.lock(), copy_workspace(), TestDirectory::empty());
    expect_exit(
        &mut create_cargo_command(&directory.path(""), &["package", "--workspace", "--no-verify"]),
        0,
    );
    drop(directory);
    let mut patches = "[patch.crates-io]\n".to_owned();
    for part in [
        "",
        "-codegen",
        "-codegen-isa",
        "-codegen-macros",
        "-assets",
        "-engine",
        "-format",
        "-game",
        "-machine",
        "-studio",
    ] {
        let name = format!("xeo3{part}-{}", env!("CARGO_PKG_VERSION"));
        let mut tar = Command::new("tar");
        tar.arg("xmf").arg(get_target_directory().join(format!("package/{name}.crate")));
        expect_exit(tar.current_dir(unpacked.path("")), 0);
        if !part.is_empty() {
            patches += &format!("xeo3{part} = {{ path = {:?} }}\n", unpacked.path(&name));
        }
    }
    fs::write(unpacked.path("patches.toml"), patches).unwrap();
    let root = concat!("xeo3-", env!("CARGO_PKG_VERSION"));
    install_and_use(unpacked, &["--path", root, "--config", "patches.toml"]);
}
