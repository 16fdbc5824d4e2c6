//! Measures the time from an edit to a running game, in a fresh clone of the last commit:
//! `cargo bench --bench edit_loop`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use xeo3_game::Options;
use xeo3_studio::app::{BuildTarget, POLL_INTERVAL, ResumePoint, Watch};

const LEVEL_EDIT: (&str, &str, &str) =
    ("levels/common.path", "move -1, 0 for 1", "move -2, 0 for 1");
const Z80_EDIT: (&str, &str, &str) = ("game/engine/src/gameplay/waves.rs", "  or a;", "  and a;");

fn main() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    let run = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(root).env("CARGO_TARGET_DIR", root.join("target"));
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    run("git", &["clone", "-q", env!("CARGO_MANIFEST_DIR"), "."]);
    run(env!("CARGO"), &["fetch"]);

    println!("{:<36}{:>10}{:>10}{:>10}", "median, in ms", "target", "elapsed", "CPU");
    measure("xeo3 build, after a level edit", 100, 21, || {
        toggle_edit(root, LEVEL_EDIT);
        run(env!("CARGO_BIN_EXE_xeo3"), &["build"]);
    });

    let options = Options { level: Some("1".into()), at: Some(300), ..Options::default() };
    let game = xeo3_game::build(root, &options).unwrap();
    let mut session = xeo3_studio::Session::playing(&game, xeo3_machine::Model::Spectrum128);
    let resume_point = ResumePoint::after_frame(&mut session, &[]);
    let mut watch = Watch::new(root.into(), BuildTarget::Game(options, Default::default()));
    measure("from a save to playing, --watch", 250, 11, || {
        toggle_edit(root, LEVEL_EDIT);
        // In the worst case the watch has just polled, and the app has just begun a frame.
        std::thread::sleep(POLL_INTERVAL + Duration::from_millis(20));
        assert!(watch.poll(resume_point.clone()).unwrap().unwrap().resume_point.is_some());
    });

    measure("first cargo build", 120_000, 1, || run(env!("CARGO"), &["build"]));
    let edits = [
        ("cargo build, after a level edit", 1500, LEVEL_EDIT),
        ("cargo build, after a Z80 edit", 3000, Z80_EDIT),
    ];
    for (name, target, edit) in edits {
        measure(name, target, 5, || {
            toggle_edit(root, edit);
            run(env!("CARGO"), &["build"]);
        });
    }
}

/// Applies an edit, or reverts it.
fn toggle_edit(root: &Path, (path, one, other): (&str, &str, &str)) {
    let text = fs::read_to_string(root.join(path)).unwrap();
    let (from, to) = if text.contains(other) { (other, one) } else { (one, other) };
    assert!(text.contains(from), "{path} has no `{from}`");
    fs::write(root.join(path), text.replacen(from, to, 1)).unwrap();
}

fn measure(name: &str, target: u32, runs: usize, mut work: impl FnMut()) {
    let (mut elapsed, mut cpu): (Vec<_>, Vec<_>) = (0..runs)
        .map(|_| {
            let (started, cpu_before) = (Instant::now(), get_cpu_milliseconds());
            work();
            (
                started.elapsed().as_millis(),
                get_cpu_milliseconds().zip(cpu_before).map(|(now, then)| now - then),
            )
        })
        .unzip();
    elapsed.sort();
    cpu.sort();
    let cpu = cpu[runs / 2].map_or("-".into(), |time| time.to_string());
    println!("{name:<36}{target:>10}{:>10}{cpu:>10}", elapsed[runs / 2]);
}

/// The CPU time of this process and its children. Only Linux reports it, in units of 10 ms.
fn get_cpu_milliseconds() -> Option<u64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let times = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(4);
    times.map(|ticks| Some(10 * ticks.parse::<u64>().ok()?)).sum()
}
