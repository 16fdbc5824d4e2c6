use xeo3_engine::base::state::{Outcome, PLAYER};
use xeo3_machine::Key;

use crate::driver::{MenuDriver, TITLE};

#[test]
fn levels_show_cards_then_ending() {
    let mut driver = MenuDriver::at_title();
    driver.tap_key(Key::Space);
    for card in ["LEVEL 1", "LEVEL 2"] {
        driver.wait_for_text(card);
        driver.assert_shows("TEST");
        assert!(driver.wait_for_play());
        driver.write_bytes(PLAYER.score, &[0x12, 0x34, 0x50]);
        driver.force_outcome(Outcome::Cleared);
    }
    driver.wait_for_text("VICTORY");
    driver.assert_shows("SCORE 123450");
    for page in ["RUSSELL KAY", "YOUR INITIALS"] {
        driver.run_frames(60, &[]);
        driver.tap_key(Key::Space);
        driver.wait_for_text(page);
    }
}

#[test]
fn continue_resets_lives_and_score_until_none_remain() {
    let mut driver = MenuDriver::in_play();
    driver.lose_last_life(0x500);
    driver.wait_for_text("CONTINUES LEFT: 1");
    driver.run_frames(30, &[]);
    driver.start_game(Key::Space);
    assert_eq!(
        (driver.read_byte(PLAYER.lives), &driver.read_bytes(PLAYER.score)[..3]),
        (2, &[0; 3][..])
    );
    driver.lose_last_life(0x200);
    driver.wait_for_text("GAME OVER");
    driver.assert_shows("SCORE 000200");
    driver.wait_for_text(TITLE);
}

#[test]
fn fire_held_from_play_is_ignored() {
    let mut driver = MenuDriver::in_play();
    driver.run_frames(5, &[Key::Space]);
    driver.lose_last_life(0);
    for page in ["CONTINUE?", "GAME OVER", TITLE] {
        driver.wait_for_text(page);
    }
    driver.run_frames(50, &[Key::Space]);
    driver.assert_shows(TITLE);
}

#[test]
fn level_cleared_with_last_life_stays_cleared() {
    let mut driver = MenuDriver::in_play();
    for page in ["CONTINUE?", "VICTORY"] {
        driver.write_bytes(PLAYER.lives, &[1]);
        driver.force_outcome(Outcome::DiedClearing);
        driver.wait_for_text(page);
        if page == "CONTINUE?" {
            driver.run_frames(30, &[]);
            driver.start_game(Key::Space);
            assert_eq!(driver.read_byte(PLAYER.level), 1);
        }
    }
}
