use std::fs;
use std::process::Command;

use xeo3_machine::Model;
use xeo3_studio::Session;

use super::FRAME_COUNT;
use xeo3_testing::sources::{Built, SHIPPED, create_level_options, get_project_root};

/// Writes the eight banks of a snapshot to standard output.
const DUMP: &str = "import sys; from skoolkit.snapshot import Snapshot
sys.stdout.buffer.write(bytes(Snapshot.get('after.z80').ram(-1)))";

/// Its simulator has real ROMs and contention, but takes no keys without a window.
#[test]
#[ignore = "needs SkoolKit"]
fn title_and_play_leave_identical_screens() {
    let model = Model::Spectrum128;
    for built in [&*SHIPPED, &Built::from(&get_project_root(), &create_level_options("1"))] {
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join("before.z80"), built.game.image.z80()).unwrap();
        let run = |program: &str, arguments: &[&str]| {
            let output = Command::new(program).args(arguments).current_dir(&directory).output();
            let output = output.expect("SkoolKit is installed");
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            output.stdout
        };
        let t_states = (FRAME_COUNT * model.frame_length()).to_string();
        run("trace.py", &["--cmio", "--max-tstates", &t_states, "before.z80", "after.z80"]);
        let banks = run("python3", &["-c", DUMP]);
        let mut session = Session::new(&built.game, model);
        session.run_frames(FRAME_COUNT as usize, &[]);
        for bank in [5, 7] {
            let reference = &banks[usize::from(bank) * xeo3_machine::BANK_SIZE..];
            assert!(reference.starts_with(session.machine.screen(bank).bytes()), "bank {bank}");
        }
    }
}
