//! The profiler's figures depend on the subsystem that each routine declares.

use std::path::Path;

use xeo3_engine::base::subsystem::SUBSYSTEMS;
use xeo3_game::Options;

#[test]
fn every_routine_declares_a_subsystem_and_every_subsystem_has_routines() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let game = xeo3_game::build(&root, &Options::default()).unwrap();
    let routines = || game.image.sections().iter().filter(|section| section.is_code);
    for routine in routines() {
        let is_declared = routine.group.is_some_and(|group| SUBSYSTEMS.contains(&group));
        assert!(is_declared, "`{}` needs `#[group(subsystem::NAME)]`", routine.name);
    }
    for subsystem in SUBSYSTEMS {
        assert!(routines().any(|routine| routine.group == Some(subsystem)), "{subsystem} is empty");
    }
}
