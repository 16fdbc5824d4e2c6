//! Fuzzing: a corrupted file gives either an error with a location or a game that runs.

use std::fs;

use fastrand::Rng;
use xeo3_assets::parse::settings::{GAME_FILE, WEAPONS_FILE};
use xeo3_machine::Key;

use crate::run::{Run, create_rngs};
use crate::sample::*;

const FRAGMENTS: [&str; 20] = [
    "",
    "0",
    "1",
    "-1",
    "255",
    "256",
    "65535",
    "4294967295",
    "1e300",
    "0.001",
    "nan",
    "\"",
    "é",
    "\u{FEFF}",
    "\0",
    "\n",
    "\nend\n",
    "\nrepeat\n",
    "[",
    "<",
];

fn corrupt(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let find_starts = |is_start: fn(&[u8]) -> bool| -> Vec<usize> {
        (1..bytes.len()).filter(|&index| is_start(&bytes[index - 1..=index])).chain([0]).collect()
    };
    // Excludes CSV tile IDs, which would otherwise be nearly all of a map's numbers.
    let numbers = find_starts(|pair| b" \"[".contains(&pair[0]) && pair[1].is_ascii_digit());
    let lines = find_starts(|pair| pair[0] == b'\n');
    let [number, line, other] = [&numbers, &lines, &lines].map(|all| all[rng.usize(..all.len())]);
    let (index, fragment) = (rng.usize(..=bytes.len()), rng.choice(FRAGMENTS).unwrap().bytes());
    let find_run = |from: usize, is_in: fn(&&u8) -> bool| {
        from..from + bytes[from..].iter().take_while(is_in).count()
    };
    let (digits, line_range) =
        (find_run(number, |it| it.is_ascii_digit()), find_run(line, |it| **it != b'\n'));
    match rng.u8(..8) {
        0 => bytes.truncate(index),
        1 => bytes.insert(index, rng.u8(..)),
        2 => drop(bytes.splice(index..index, fragment)),
        3 => drop(bytes.drain(line_range)),
        4 => drop(bytes.splice(other..other, [&bytes[line_range], b"\n"].concat())),
        _ => drop(bytes.splice(digits, fragment)),
    }
}

#[test]
fn corrupted_file_gives_error_or_working_game() {
    let files =
        [SCRIPT, SCRIPT, ENEMIES, SETTINGS, MAP, MAP, TILESET, SPRITE, GAME_FILE, WEAPONS_FILE];
    let sample = Sample::new();
    for mut rng in create_rngs(60) {
        let path = sample.path(rng.choice(files).unwrap());
        let original = fs::read(&path).unwrap();
        let mut bytes = original.clone();
        (0..rng.u8(1..=2)).for_each(|_| corrupt(&mut bytes, &mut rng));
        fs::write(&path, bytes).unwrap();
        match sample.try_build() {
            Ok(game) => Run::start(&game).play(100, |_| vec![Key::Space]),
            Err(diagnostics) => {
                let text = diagnostics.to_string();
                assert!(diagnostics.has_errors() && text.contains("--> "), "{text}");
                assert!(!text.contains("the engine has faults"), "{text}");
            }
        }
        fs::write(&path, original).unwrap();
    }
}
