use xeo3_engine::base::state::PLAYER;
use xeo3_machine::{Joystick, Key, Model};

use crate::controls::assert_plays_with;
use crate::driver::{MenuDriver, TITLE, is_audible};

/// Goes up `steps` items, round to the last, and starts a game.
fn leave_and_start(driver: &mut MenuDriver, steps: usize) {
    (0..steps).for_each(|_| driver.tap_key(Key::Q));
    driver.tap_key(Key::Enter);
    driver.wait_for_text(TITLE);
    driver.start_game(Key::Space);
}

#[test]
fn difficulty_option_selects_rules() {
    for (keys, name, lives) in [("o", "EASY", 5), ("p", "HARD", 1), ("space enter p", "NORMAL", 2)]
    {
        let mut driver = MenuDriver::in_options();
        driver.tap_keys(keys);
        driver.assert_shows(&format!("DIFFICULTY {name}"));
        leave_and_start(&mut driver, 1);
        assert_eq!(driver.read_byte(PLAYER.lives), lives);
    }
}

#[test]
fn sound_option_enables_music_and_effects_separately() {
    let mut options = MenuDriver::in_options();
    options.tap_key(Key::A);
    for (name, expected_audibility) in [
        ("OFF", [false, false]),
        ("MUSIC", [true, true]),
        ("EFFECTS", [false, true]),
        ("BOTH", [true, true]),
    ] {
        options.tap_key(Key::P);
        options.assert_shows(&format!("SOUND {name}"));
        let mut driver = options.clone();
        leave_and_start(&mut driver, 2);
        driver.run_frames(30, &[]);
        assert_eq!(
            [&[][..], &[Key::Space]].map(|keys| is_audible(&mut driver, keys)),
            expected_audibility,
            "{name}"
        );
    }
}

#[test]
fn selected_sinclair_scheme_applies_when_space_starts() {
    for (keys, name, joystick) in [("a a p", "1", "9 8 6 7 0 h"), ("a a o", "2", "4 3 1 2 5 h")] {
        let mut driver = MenuDriver::in_options();
        driver.tap_keys(keys);
        driver.assert_shows(&format!("CONTROL SINCLAIR {name}"));
        leave_and_start(&mut driver, 3);
        assert_plays_with(&mut driver, joystick);
    }
}

#[test]
fn redefine_rejects_chords_and_duplicate_keys() {
    let mut driver = MenuDriver::in_options();
    driver.tap_keys("a a a");
    driver.run_frames(60, &[Key::Space]);
    driver.assert_shows("PRESS A KEY FOR");
    driver.tap_chord(&Key::ALL);
    driver.tap_chord(&[Key::W, Key::E]);
    assert!(!driver.is_text_shown("DOWN"));
    driver.tap_keys("7 7 caps 5 7 symbol 0 enter");
    driver.wait_for_text("RIGHT... SYMBOL");
    ["UP...... 7", "DOWN.... CAPS", "PAUSE... ENTER"]
        .into_iter()
        .for_each(|it| driver.assert_shows(it));
    driver.wait_for_text("> DONE");
    driver.tap_key(Key::Digit0);
    driver.wait_for_text(TITLE);
    for fire in [Key::Digit0, Key::Space] {
        let mut driver = driver.clone();
        driver.start_game(fire);
        assert_plays_with(&mut driver, "7 caps 5 symbol 0 enter");
    }
}

#[test]
fn options_ignore_chords_and_held_keys() {
    let mut driver = MenuDriver::at_title();
    driver.run_frames(80, &[Key::Enter]);
    for keys in [&[Key::Q, Key::A][..], &[Key::O, Key::P], &Key::ALL] {
        driver.tap_chord(keys);
        driver.assert_shows("> DIFFICULTY NORMAL");
    }
    driver.assert_shows("NO KEMPSTON STICK FOUND");
}

#[test]
fn options_accept_joysticks_and_arrow_keys() {
    let centred = Joystick::default();
    let down = Joystick { down: true, ..centred };
    let mut driver = MenuDriver::power_on(Model::Plus3, Some(centred));
    driver.wait_for_text(TITLE);
    driver.push_joystick(down, 4);
    driver.wait_for_text("KEMPSTON STICK READY");
    driver.push_joystick(down, 4);
    driver.assert_shows("> SOUND");
    driver.tap_key(Key::Digit8);
    driver.assert_shows("> CONTROL");
    driver.tap_chord(&[Key::CapsShift, Key::Digit7]);
    driver.assert_shows("> SOUND");
}
