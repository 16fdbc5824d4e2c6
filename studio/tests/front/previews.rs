//! The screens that `xeo3 record --screen` opens.

use xeo3_machine::Model;
use xeo3_studio::session::MenuScreen;

use crate::driver::{MenuDriver, get_game};

#[test]
fn each_preview_shows_its_screen() {
    for (screen, expected) in [
        (MenuScreen::Title, "PRESS SPACE OR FIRE TO START"),
        (MenuScreen::Scores, "TOP TEN"),
        (MenuScreen::Credits, "RUSSELL KAY"),
        (MenuScreen::Ending, "VICTORY"),
    ] {
        let (session, frame_count) = screen.open(get_game(), Model::Spectrum128).unwrap();
        let mut driver = MenuDriver::new(get_game(), Model::Spectrum128);
        driver.machine = session.machine;
        driver.run_frames(150, &[]);
        driver.assert_shows(expected);
        assert!(frame_count > 150, "{screen:?} lasts {frame_count} frames");
    }
}
