use xeo3_machine::{Joystick, Key};

use crate::driver::{MenuDriver, TITLE};

/// Ends the game in play with this score, and waits for `page`.
fn finish_game(driver: &mut MenuDriver, score: u32, page: &str) {
    driver.lose_last_life(score);
    driver.run_frames(60, &[]);
    driver.tap_key(Key::N);
    driver.run_frames(90, &[]);
    driver.assert_shows("GAME OVER");
    driver.tap_key(Key::Space);
    driver.wait_for_text(page);
    driver.run_frames(25, &[]);
}

fn reach_initials_entry(score: u32) -> MenuDriver {
    let mut driver = MenuDriver::in_play();
    finish_game(&mut driver, score, "YOUR INITIALS");
    driver
}

#[test]
fn score_is_inserted_below_equal_scores() {
    for (score, lines) in [
        (0x999999, ["1 QAP 999999 NORMAL", "2 XE 050000", "10 N2 003000"]),
        (0x020000, ["4 NE 020000", "5 QAP 020000 NORMAL", "6 HE 015000"]),
        (0x001010, ["1 XE 050000", "9 N2 003000", "10 QAP 001010 NORMAL"]),
    ] {
        let mut driver = reach_initials_entry(score);
        driver.tap_keys("q a p z enter");
        lines.into_iter().for_each(|line| driver.assert_shows(line));
        assert!(!driver.is_text_shown("H2") && !driver.is_text_shown("INITIALS"));
    }
    finish_game(&mut MenuDriver::in_play(), 0x001000, TITLE);
}

#[test]
fn initials_can_be_deleted_and_persist_across_games() {
    let mut driver = reach_initials_entry(0x060000);
    driver.tap_keys("a b");
    (0..3).for_each(|_| driver.tap_chord(&[Key::CapsShift, Key::Digit0]));
    driver.assert_shows("1 ...< 060000");
    driver.tap_chord(&Key::ALL);
    driver.tap_keys("z x enter");
    driver.start_game(Key::Space);
    finish_game(&mut driver, 0x070000, "2 ZX. 060000");
}

#[test]
fn joystick_edits_initials_with_auto_repeat() {
    let centred = Joystick::default();
    let mut driver = reach_initials_entry(0x060000);
    driver.push_joystick(centred, 4);
    let [up, down, fire] = [
        Joystick { up: true, ..centred },
        Joystick { down: true, ..centred },
        Joystick { fire: true, ..centred },
    ];
    for (joystick, frames) in [(up, 4), (fire, 4), (down, 4), (fire, 4), (up, 31), (fire, 4)] {
        driver.push_joystick(joystick, frames);
    }
    driver.assert_shows("1 AZD< 060000");
    driver.push_joystick(fire, 60);
    driver.assert_shows("1 AZD 060000");
}

#[test]
fn best_score_between_continues_is_recorded() {
    let mut driver = MenuDriver::in_play();
    driver.lose_last_life(0x045000);
    driver.run_frames(70, &[]);
    driver.start_game(Key::Space);
    finish_game(&mut driver, 0x000100, "2 ...< 045000");
}

#[test]
fn cheat_score_is_not_recorded() {
    let mut driver = MenuDriver::at_title();
    driver.tap_keys("x e n o n");
    driver.start_game(Key::Space);
    finish_game(&mut driver, 0x500000, TITLE);
}
