//! The examples in the manual build and make a sound.

use std::fs;

use crate::harness::{
    SoundHarness, borrow_files, compile_valid, get_project_root, read_game_files,
};

#[test]
fn the_examples_build_and_play() {
    let manual = fs::read_to_string(get_project_root().join("docs/sound.md")).unwrap();
    let mut files = read_game_files();
    let mut examples = 0;
    for block in manual.split("```").skip(1).step_by(2) {
        // An example starts with a comment that names the file to which it is added.
        let Some((_, named)) = block.split_once("# sound/") else { continue };
        let (name, text) = named.split_once('\n').unwrap();
        match files.iter_mut().find(|(other, _)| other == name.trim()) {
            Some((_, earlier)) => earlier.push_str(text),
            None => files.push((name.trim().into(), text.into())),
        }
        examples += 1;
    }
    assert_eq!(examples, 3);

    let mut harness = SoundHarness::new(compile_valid(&borrow_files(&files)));
    harness.request_effect("zap");
    assert_eq!(harness.run_frame()[2].volume, 12);
    harness.start_tune("patrol");
    assert!(
        harness.run_frames(400).iter().any(|frame| frame.iter().all(|channel| channel.volume > 0))
    );
}
