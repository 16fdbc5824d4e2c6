use xeo3_engine::base::state::{FRAME_COUNTER, PLAYER};
use xeo3_machine::{Key, Screen};

use crate::driver::{MenuDriver, TITLE, is_audible};

fn run_until_frame(driver: &mut MenuDriver, frame: u8) -> Screen {
    while driver.read_byte(FRAME_COUNTER) != frame {
        driver.run_frame(&[]);
    }
    driver.machine.shown_screen()
}

#[test]
fn pause_mutes_sound_and_restores_either_screen() {
    let mut start = MenuDriver::in_play();
    start.run_frames(200, &[]);
    for _ in 0..2 {
        start.run_frame(&[]);
        let (mut paused, mut unpaused) = (start.clone(), start.clone());
        paused.tap_key(Key::H);
        paused.wait_for_text("PAUSED");
        assert!(!is_audible(&mut paused, &[Key::Space, Key::P]) && paused.is_frozen());
        paused.run_frames(1, &[]);
        paused.tap_key(Key::H);
        for frame in [20, 21].map(|later| start.read_byte(FRAME_COUNTER).wrapping_add(later)) {
            let [first, second] = [&mut paused, &mut unpaused].map(|it| run_until_frame(it, frame));
            assert!(first.bytes() == second.bytes());
        }
        assert!(is_audible(&mut paused, &[]));
    }
}

#[test]
fn pause_shows_latest_frame() {
    let mut start = MenuDriver::in_play();
    start.run_frames(200, &[]);
    for _ in 0..2 {
        start.run_frame(&[]);
        let mut paused = start.clone();
        paused.tap_key(Key::H);
        paused.wait_for_text("PAUSED");
        // The counter advances before a frame is drawn, so it is one ahead of the shown frame.
        let newest =
            run_until_frame(&mut start.clone(), paused.read_byte(FRAME_COUNTER).wrapping_add(2));
        // The notice is in the middle third.
        assert!(paused.machine.shown_screen().bytes()[..0x800] == newest.bytes()[..0x800]);
    }
}

#[test]
fn held_pause_key_toggles_once() {
    for keys in [&[Key::H][..], &Key::ALL] {
        let mut driver = MenuDriver::in_play();
        for is_frozen in [true, false] {
            driver.run_frames(40, keys);
            assert_eq!(driver.is_frozen(), is_frozen);
            driver.run_frames(3, &[]);
        }
    }
}

#[test]
fn quit_requires_q_then_y() {
    let mut driver = MenuDriver::in_play();
    driver.tap_keys("h y q n y");
    driver.assert_shows("PAUSED");
    driver.tap_keys("q h");
    assert!(!driver.is_frozen());
    driver.tap_keys("h q");
    driver.wait_for_text("SURE ?");
    driver.tap_key(Key::Y);
    driver.wait_for_text(TITLE);
    assert!(is_audible(&mut driver, &[]));
}

#[test]
fn score_enters_top_ten_after_quit() {
    let mut driver = MenuDriver::in_play();
    driver.write_bytes(PLAYER.score, &[0x09, 0, 0]);
    driver.tap_keys("h q y");
    driver.wait_for_text("1 ...< 090000");
}
