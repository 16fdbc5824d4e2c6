use xeo3_engine::base::state::PLAYER;
use xeo3_machine::{AccessChecker, Key, Model};

use crate::driver::{MenuDriver, TITLE, is_audible};

#[test]
fn title_animates_and_plays_music_on_every_model() {
    for model in Model::ALL_50_HZ {
        let mut driver = MenuDriver::power_on(model, None);
        driver.machine.set_access_checker(AccessChecker::new());
        driver.wait_for_text(TITLE);
        for _ in 0..130 {
            let before = driver.machine.shown_screen();
            assert!(driver.run_frame(&[]).halted_t > 0, "{model:?} drops a frame");
            assert!(driver.machine.shown_screen().bytes() != before.bytes());
        }
        assert!(is_audible(&mut driver, &[]));
        assert_eq!(driver.machine.violations(), []);
    }
}

#[test]
fn space_starts_game_within_three_seconds() {
    for wait in [1, 4, 8, 12, 16, 100] {
        let mut driver = MenuDriver::power_on(Model::Spectrum128, None);
        driver.run_frames(wait, &[]);
        let tapped = driver.machine.frame();
        driver.run_frames(5, &[Key::Space]);
        driver.run_frame(&[]);
        assert!(driver.wait_for_play(), "a tap after {wait} frames is missed");
        let taken = driver.machine.frame() - tapped;
        assert!(taken < 150, "after {wait} frames it takes {taken}");
    }
}

#[test]
fn cheat_code_toggles_99_lives() {
    let mut driver = MenuDriver::at_title();
    driver.tap_keys("x e n z o n");
    assert!(!driver.is_text_shown("99 LIVES"));
    driver.tap_keys("x x e n o n");
    driver.wait_for_text("99 LIVES");
    let mut cheating_driver = driver.clone();
    cheating_driver.start_game(Key::Space);
    assert_eq!(cheating_driver.read_byte(PLAYER.lives), 0x99);
    driver.tap_keys("x e n o n");
    driver.start_game(Key::Space);
    assert_eq!(driver.read_byte(PLAYER.lives), 2);
}
