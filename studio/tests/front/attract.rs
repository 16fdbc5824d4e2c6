use std::sync::LazyLock;

use xeo3_engine::base::state::PLAYER;
use xeo3_format::panel::{BARS, SCORE_FIELD, STATUS_FIELD};
use xeo3_format::records::FULL_BAR;
use xeo3_format::screen::PLAYFIELD_LINES;
use xeo3_machine::{Joystick, Key, Model};

use crate::driver::{MenuDriver, TITLE};

static DEMO: LazyLock<std::sync::Mutex<MenuDriver>> = LazyLock::new(|| {
    let mut driver = MenuDriver::power_on(Model::Spectrum128, Some(Joystick::default()));
    for page in [TITLE, "TOP TEN", "AN UNOFFICIAL TRIBUTE"] {
        driver.wait_for_text(page);
    }
    ["MIKE DAILLY", "LUCA/FIRE", "RUSSELL KAY"]
        .into_iter()
        .for_each(|name| driver.assert_shows(name));
    driver.wait_for_text("DEMO");
    driver.run_frames(30, &[]);
    driver.into()
});

fn clone_demo() -> MenuDriver {
    DEMO.lock().unwrap().clone()
}

#[test]
fn demo_shoots_avoids_terrain_and_times_out() {
    let mut driver = clone_demo();
    while driver.column() < 145 {
        driver.run_frame(&[]);
        assert!(driver.is_playing());
    }
    assert_eq!(driver.read_byte(PLAYER.bars.shield), FULL_BAR);
    assert_ne!(driver.read_bytes(PLAYER.score)[..3], [0; 3]);
    driver.wait_for_text(TITLE);
}

#[test]
fn demo_label_changes_only_the_status_field() {
    let (demo, play) =
        (clone_demo().machine.shown_screen(), MenuDriver::in_play().machine.shown_screen());
    let variable_fields = [STATUS_FIELD, SCORE_FIELD].into_iter().chain(BARS.map(|bar| bar.0));
    for (y, column) in (0..32).flat_map(|y| (0..32).map(move |column| (y, column))) {
        let is_variable = variable_fields
            .clone()
            .any(|(left, row, width)| y / 8 == row && (left..left + width).contains(&column));
        let [demo, play] =
            [&demo, &play].map(|screen| screen.bitmap_byte(column, PLAYFIELD_LINES + y));
        assert!(is_variable || demo == play, "column {column}, line {y}");
    }
}

#[test]
fn held_key_only_ends_demo() {
    for keys in [&[Key::Space][..], &[Key::Enter], &[Key::H], &[Key::SymbolShift], &Key::ALL] {
        let mut driver = clone_demo();
        driver.run_frames(100, keys);
        driver.assert_shows(TITLE);
    }
}

#[test]
fn joystick_ends_demo_and_restores_player_control() {
    let mut driver = clone_demo();
    driver.push_joystick(Joystick { fire: true, ..Joystick::default() }, 60);
    driver.assert_shows(TITLE);
    driver.start_game(Key::Space);
    assert_eq!((driver.measure_direction(&[]), driver.shot_count()), ([0, 0], 0));
    assert_eq!((driver.measure_direction(&[Key::Q]), driver.read_byte(PLAYER.grade)), ([0, -1], 0));
    assert!(!driver.is_text_shown("DEMO"));
}
