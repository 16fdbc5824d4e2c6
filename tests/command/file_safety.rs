//! No command damages a source, or leaves a partial file.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use walkdir::WalkDir;

use crate::support::{SCRIPT, TestDirectory, expect_exit};

/// Every entry under `directory`, with the contents of each file.
fn read_tree(directory: &TestDirectory) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = WalkDir::new(directory.path("")).into_iter().map(|it| it.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

/// Runs a shell `script` in which `xeo3` is the command, and requires the exit `code`.
fn run_shell(directory: &TestDirectory, script: &str, code: i32) -> String {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        &format!("xeo3() {{ \"$0\" \"$@\"; }}; {script}"),
        env!("CARGO_BIN_EXE_xeo3"),
    ]);
    expect_exit(command.current_dir(directory.path("")), code)
}

#[test]
fn output_in_the_source_tree_is_refused_however_it_is_spelt_or_linked() {
    let directory = TestDirectory::with_sources();
    let path = |name| directory.path(name);
    fs::rename(path("gfx"), path("GFX")).unwrap();
    fs::create_dir(path("art")).unwrap();
    fs::create_dir(path("out")).unwrap();
    fs::rename(path("GFX/coin.png"), path("art/coin.png")).unwrap();
    fs::rename(path("GFX/shots"), path("shots")).unwrap();
    for (target, link) in [
        ("../art/coin.png", "GFX/coin.png"),
        ("../shots", "GFX/shots"),
        ("GFX/ship.png", "link.png"),
        ("GFX/new.png", "dangling.png"),
        ("GFX", "alias"),
        ("../levels/game.toml", "out/xeo3.map"),
    ] {
        symlink(target, path(link)).unwrap();
    }
    fs::hard_link(path("GFX/ship.png"), path("hard.png")).unwrap();
    let expected = read_tree(&directory);

    let images = "GFX/ship.png GFX/Ship.png gfx/ship.png GFX/new.png art/../GFX/ship.png link.png \
                  dangling.png alias/ship.png art/coin.png shots/new.png hard.png";
    let mut commands: Vec<_> = images.split(' ').map(|it| format!("record --out {it}")).collect();
    commands.extend([
        "map --out GFX/ship.png".into(),
        format!("profile --save {SCRIPT}"),
        "profile --against GFX/ship".into(),
        "build --out levels/built".into(),
        "build --out out".into(),
        "new GFX/game".into(),
    ]);
    for command in commands {
        let text = directory.run(&Vec::from_iter(command.split(' ')), 1);
        assert!(text.contains("among the game's sources"), "{command}: {text}");
    }
    directory.run(&["build", "--out", "missing/../levels"], 1);
    assert!(read_tree(&directory) == expected);
}

#[test]
fn failed_write_keeps_the_previous_file_and_leaves_no_other() {
    let directory = TestDirectory::with_sources();
    for command in [
        "record --seconds 1 --out clip.gif",
        "map --out map.png",
        "profile --frames 9 --save profile.json",
        "build",
    ] {
        run_shell(&directory, &format!("xeo3 {command} --level starter"), 0);
        let expected = read_tree(&directory);
        let text = run_shell(
            &directory,
            &format!("ulimit -f 2; xeo3 {command} --level starter --invincible"),
            1,
        );
        assert!(text.contains("cannot write"), "{text}");
        assert!(read_tree(&directory) == expected, "{command}");
    }
}

#[test]
fn replacement_follows_links_keeps_permissions_and_does_not_replace_a_pipe() {
    let directory = TestDirectory::with_sources();
    let save = "xeo3 profile --level starter --frames 5 --save";
    let file = directory.path("file.json");
    fs::write(&file, "previous").unwrap();
    fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
    symlink("file.json", directory.path("link.json")).unwrap();
    run_shell(&directory, &format!("{save} link.json"), 0);
    assert!(directory.path("link.json").is_symlink() && fs::read(&file).unwrap()[0] == b'{');
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&file, Permissions::from_mode(0o440)).unwrap();
    assert!(run_shell(&directory, &format!("{save} file.json"), 1).contains("read-only"));

    run_shell(&directory, &format!("mkfifo pipe; cat pipe >copy.json & {save} pipe; wait"), 0);
    assert!(directory.path("pipe").metadata().unwrap().file_type().is_fifo());
    assert_eq!(fs::read(directory.path("copy.json")).unwrap(), fs::read(file).unwrap());
}

#[test]
fn failed_new_leaves_nothing_and_a_retry_works() {
    let directory = TestDirectory::empty();
    let expected = read_tree(&directory);
    for destination in [".", "games/mine"] {
        run_shell(&directory, &format!("ulimit -f 8; xeo3 new {destination}"), 1);
        assert_eq!(Vec::from_iter(read_tree(&directory).keys()), Vec::from_iter(expected.keys()));
    }
    directory.run(&["new", "games/mine"], 0);
    directory.run(&["build", "games/mine"], 0);
}

#[test]
fn new_refuses_an_existing_source_directory_in_any_letter_case() {
    for name in ["sound", "Gfx"] {
        let directory = TestDirectory::empty();
        fs::create_dir(directory.path(name)).unwrap();
        fs::write(directory.path(name).join("mine.txt"), "mine").unwrap();
        let expected = read_tree(&directory);
        assert!(directory.run(&["new", "."], 1).contains(&format!("{name} already exists")));
        assert!(read_tree(&directory) == expected);
    }
}

#[test]
fn failed_write_to_standard_output_is_an_error_for_every_command() {
    let directory = TestDirectory::with_sources();
    // With a file size limit of zero, every write to `output.txt` fails.
    for command in ["build", "check", "check --json", "profile --frames 5", "build --help"] {
        run_shell(&directory, &format!("xeo3 {command} --level starter >output.txt"), 0);
        let script = format!("ulimit -f 0; xeo3 {command} --level starter >output.txt");
        assert!(run_shell(&directory, &script, 1).starts_with("error: "), "{command}");
    }
    run_shell(&directory, "ulimit -f 0; xeo3 build nowhere 2>output.txt", 1);
}
