//! The manual's examples, applied to the game that `xeo3 new --minimal` creates.

use std::fs;
use std::path::Path;

use xeo3_game::Options;

use crate::support::{TestDirectory, edit_file};

/// The language and the text of each code block of a page.
fn read_code_blocks(page_name: &str) -> Vec<(String, String)> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page_name);
    let page = fs::read_to_string(path).unwrap();
    let blocks = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    blocks.map(|(language, text)| (language.into(), text.into())).collect()
}

/// Writes `block` to the file that its first line names, and returns whether it names one.
fn write_example(directory: &TestDirectory, block: &str) -> bool {
    let name = block.lines().next().and_then(|line| line.strip_prefix("# levels/"));
    name.inspect(|name| fs::write(directory.path("levels").join(name), block).unwrap()).is_some()
}

#[test]
fn guide_leads_to_a_finished_game() {
    let directory = TestDirectory::with_minimal_game();
    let blocks = read_code_blocks("modding.md");
    let steps = blocks.iter().skip_while(|(_, text)| !text.starts_with("mkdir"));
    for (language, text) in steps {
        match language.as_str() {
            "sh" => text.lines().for_each(|line| run_guide_command(&directory, line)),
            "diff" => {
                for [old, new] in text.lines().collect::<Vec<_>>().as_chunks().0 {
                    edit_file(&directory.path("levels/game.toml"), &old[1..], &new[1..]);
                }
            }
            _ => assert!(write_example(&directory, text), "this block names no file:\n{text}"),
        }
    }
    for name in ["belt.png", "belt.gif", "target/belt.z80", "target/belt.tap"] {
        assert!(directory.path(name).exists(), "{name} is missing");
    }
    let report = directory.run(&["check"], 0);
    assert!(report.starts_with("belt: finished") && report.contains("boss fights"), "{report}");
}

fn run_guide_command(directory: &TestDirectory, line: &str) {
    let output = match line.split(' ').collect::<Vec<_>>()[..] {
        ["mkdir", path] => return fs::create_dir(directory.path(path)).unwrap(),
        ["cp", from, to] => {
            let to = directory.path(to).join(Path::new(from).file_name().unwrap());
            fs::copy(directory.path(from), to).unwrap();
            return;
        }
        // There is no display, so the level is only built.
        ["xeo3", "play", "--level", level, ..] => directory.run(&["build", "--level", level], 0),
        ["xeo3", ref arguments @ ..] => directory.run(arguments, 0),
        _ => panic!("unknown command: {line}"),
    };
    assert!(!output.contains("warning:"), "{line}\n{output}");
}

#[test]
fn reference_examples_build_without_warnings_and_play_to_the_end() {
    for page_name in ["formats.md", "scripts.md", "combat.md"] {
        let directory = TestDirectory::with_minimal_game();
        run_guide_command(&directory, "mkdir levels/belt");
        for name in ["terrain.tmx", "level.toml"] {
            run_guide_command(&directory, &format!("cp levels/01-first/{name} levels/belt"));
        }
        let blocks = read_code_blocks(page_name);
        let count = blocks.iter().filter(|(_, text)| write_example(&directory, text)).count();
        assert!(count > 0, "{page_name} has no examples");
        let options = Options { level: Some("belt".into()), ..Options::default() };
        let game = xeo3_game::build(&directory.path(""), &options);
        let game = game.unwrap_or_else(|errors| panic!("in {page_name}:\n{errors}"));
        assert_eq!(game.warnings.to_string(), "", "in {page_name}");
        // The examples overlap in time, so a dropped frame is no fault here.
        let mut check = directory.command(&["check", "--level", "belt", "--invincible"]);
        let report = String::from_utf8(check.output().unwrap().stdout).unwrap();
        assert!(report.starts_with("belt: finished"), "in {page_name}:\n{report}");
    }
}
