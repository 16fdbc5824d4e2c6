//! Previews of screens, tunes and effects, and playing a snapshot.

use std::fs;

use hound::WavReader;
use xeo3_game::{Options, SoundName};
use xeo3_machine::{Machine, Model};
use xeo3_studio::app::{BuildTarget, Watch};

use crate::support::{TestDirectory, edit_file};

/// 32 steps of 6 frames, with an A at 440 Hz on the melody's channel.
const TUNE: &str = "tempo 125\ninstrument flat\n volume 15\npattern note\n flat a4:16\n\
                    play\n melody note*2\n";

fn read_wav(directory: &TestDirectory, options: &str) -> Vec<[i16; 2]> {
    directory.run(&Vec::from_iter(format!("record --out a.wav {options}").split(' ')), 0);
    let reader = WavReader::open(directory.path("a.wav")).unwrap();
    let samples: Vec<i16> = reader.into_samples().map(Result::unwrap).collect();
    samples.as_chunks().0.to_vec()
}

fn get_peak(samples: &[[i16; 2]], side: usize) -> u16 {
    samples.iter().map(|sample| sample[side].unsigned_abs()).max().unwrap()
}

#[test]
fn unreferenced_tune_is_recorded_whole_at_its_pitch_even_if_a_level_has_errors() {
    let directory = TestDirectory::with_sources();
    fs::write(directory.path("sound/test.tune"), TUNE).unwrap();
    fs::write(directory.path("levels/game.toml"), "not TOML").unwrap();
    let samples = read_wav(&directory, "--tune Test");
    assert_eq!(samples.len(), (1 + 32 * 6) * 882);
    let second = &samples[44_100..88_200];
    let cycle_count = second.array_windows().filter(|[a, b]| a[0] < 0 && b[0] >= 0).count();
    assert!(cycle_count.abs_diff(440) <= 2, "{cycle_count}");
    assert!(get_peak(second, 0) > 2 * get_peak(second, 1), "the melody is on the left");
    assert_eq!(read_wav(&directory, "--tune test --seconds 9").len(), 9 * 44_100);
    let error = directory.run(&["record", "--tune", "tset", "--out", "a.wav"], 1);
    assert!(error.contains("did you mean `test`?"), "{error}");
}

#[test]
fn effect_and_tune_that_plays_once_are_recorded_up_to_their_silence() {
    let directory = TestDirectory::with_sources();
    fs::write(directory.path("sound/test.tune"), format!("once\n{TUNE}")).unwrap();
    for options in ["--effect explosion", "--effect shot", "--tune test"] {
        let samples = read_wav(&directory, options);
        let (sound, tail) = samples.split_at(samples.len() - 5 * 882);
        let get_level = |samples| get_peak(samples, 0).max(get_peak(samples, 1));
        assert!(get_level(sound) > 500 && get_level(tail) < 50, "{options}");
        assert!(samples.len() < 5 * 44_100, "{options}");
    }
}

#[test]
fn watched_tune_restarts_with_the_saved_notes() {
    let directory = TestDirectory::with_sources();
    let target = BuildTarget::Sound(SoundName::Tune("test".into()));
    let mut watch = Watch::new(directory.path(""), target);
    let mut read_period = || {
        let mut machine = watch.poll(None).unwrap().unwrap().machine;
        machine.run_frames(3);
        u16::from_le_bytes([machine.ay_registers()[0], machine.ay_registers()[1]])
    };
    fs::write(directory.path("sound/test.tune"), TUNE).unwrap();
    assert_eq!(read_period(), 252);
    edit_file(&directory.path("sound/test.tune"), "a4:16", "a5:8 a5:8");
    assert_eq!(read_period(), 126);
}

#[test]
fn record_screen_writes_a_different_image_for_each_screen() {
    let directory = TestDirectory::with_sources();
    let mut images = ["title", "credits", "scores", "ending"].map(|screen| {
        directory.run(&["record", "--screen", screen, "--out", "screen.png"], 0);
        fs::read(directory.path("screen.png")).unwrap()
    });
    images.sort();
    assert!(images.array_windows().all(|[left, right]| left != right));
    let arguments = ["record", "--screen", "scores", "--after", "60", "--out", "screen.png"];
    assert!(directory.run(&arguments, 1).contains("cannot start after 60 seconds"));
    directory.run(&["record", "--screen", "title", "--tune", "title", "--out", "a.wav"], 2);
    directory.run(&["play", "--tune", "title", "--level", "1"], 2);
}

#[test]
fn z80_and_sna_of_a_game_load_as_the_same_machine() {
    let directory = TestDirectory::with_sources();
    let image = xeo3_game::build(&directory.path(""), &Options::default()).unwrap().image;
    let expected = Machine::from_sna(Model::Spectrum128, &image.sna()).unwrap();
    let actual = Machine::from_z80(Model::Spectrum128, &image.z80()).unwrap();
    assert_eq!((actual.registers(), actual.paging()), (expected.registers(), expected.paging()));
    assert!((0..8).all(|bank| actual.bank(bank) == expected.bank(bank)));
}

#[test]
#[cfg(all(unix, not(target_os = "macos")))]
fn play_accepts_snapshots_of_a_game_and_explains_other_files() {
    let directory = TestDirectory::with_sources();
    directory.run(&["build", "--out", "."], 0);
    let z80 = fs::read(directory.path("xeo3.z80")).unwrap();
    fs::write(directory.path("SHORT.Z80"), &z80[..9000]).unwrap();
    // With zeros for its program counter and memory, this snapshot starts in the ROM.
    fs::write(directory.path("rom.sna"), vec![0; 131_103]).unwrap();
    fs::write(directory.path("48k.sna"), vec![0; 49_179]).unwrap();
    for (arguments, expected) in [
        ("xeo3.sna", "no display"),
        ("xeo3.z80", "no display"),
        ("xeo3.tap", "the game's .sna or .z80"),
        ("SHORT.Z80", "truncated at 9000 bytes"),
        ("rom.sna", "needs the Spectrum's ROM"),
        ("48k.sna", "not a 128K snapshot"),
        ("missing.sna", "cannot play missing.sna"),
        ("xeo3.sna --grade 2", "need a directory of sources"),
        ("--grade 99", "found 99"),
    ] {
        let text = directory.run(&Vec::from_iter(format!("play {arguments}").split(' ')), 1);
        assert!(text.contains(expected), "{arguments}: {text}");
    }
}
