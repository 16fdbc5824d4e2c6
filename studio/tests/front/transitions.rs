//! No frame, as the beam draws it, shows part of a page or of a change to one.

use std::collections::{BTreeMap, BTreeSet};

use xeo3_engine::base::state::{OUTCOME, Outcome};
use xeo3_machine::{Key, Model, TvPicture};

use crate::driver::{MenuDriver, TITLE};

/// The bottom row is excluded, because it scrolls.
const ROW_COUNT: usize = 23;

/// The non-black pixels of each cell that has more than stars in it, by row and column.
type Content = BTreeMap<(usize, usize), [u8; 8]>;

fn read_content(picture: &TvPicture) -> Content {
    let read_cell = |(row, column): (usize, usize)| {
        let (left, top) =
            (TvPicture::BORDER_WIDTH + 8 * column, TvPicture::BORDER_HEIGHT + 8 * row);
        let lines: [u8; 8] = std::array::from_fn(|y| {
            let pixels = &picture.indices()[(top + y) * TvPicture::WIDTH + left..][..8];
            pixels.iter().fold(0, |bits, &colour| bits << 1 | u8::from(colour != 0))
        });
        (lines.iter().filter(|line| **line != 0).count() > 3).then_some(((row, column), lines))
    };
    (0..ROW_COUNT * 32).map(|index| (index / 32, index % 32)).filter_map(read_cell).collect()
}

/// Holds `keys` for 4 frames, and returns each distinct content shown, except for a black screen.
fn record_contents(driver: &mut MenuDriver, keys: &[Key], frame_count: usize) -> Vec<Content> {
    let mut contents = vec![read_content(&driver.machine.tv_picture())];
    for frame in 0..frame_count {
        driver.run_frame(if frame < 4 { keys } else { &[] });
        contents.push(read_content(&driver.machine.tv_picture()));
    }
    contents.retain(|content| !content.is_empty());
    contents.dedup();
    contents
}

#[track_caller]
fn assert_changes_at_once(driver: &mut MenuDriver, keys: &[Key], frame_count: usize) {
    let contents = record_contents(driver, keys, frame_count);
    let list_changed_cells = |[old, new]: &[Content; 2]| -> Vec<_> {
        let cells: BTreeSet<_> = old.keys().chain(new.keys()).copied().collect();
        cells.into_iter().filter(|cell| old.get(cell) != new.get(cell)).collect()
    };
    let changes: Vec<_> = contents.array_windows().map(list_changed_cells).collect();
    assert_eq!(
        changes.len(),
        1,
        "on {:?}, these cells change: {changes:?}",
        driver.machine.model()
    );
}

#[test]
fn menu_pages_change_at_once() {
    for model in Model::ALL {
        let mut driver = MenuDriver::power_on(model, None);
        driver.wait_for_text(TITLE);
        assert_changes_at_once(&mut driver, &[Key::Enter], 45);
        for key in [Key::P, Key::A, Key::O, Key::A, Key::P, Key::A] {
            assert_changes_at_once(&mut driver, &[key], 8);
        }
        assert_changes_at_once(&mut driver, &[Key::Space], 45);
        assert_changes_at_once(&mut driver, &[Key::Enter], 8);
    }
}

#[test]
fn pause_notice_changes_at_once() {
    for model in Model::ALL {
        let mut driver = MenuDriver::power_on(model, None);
        driver.wait_for_text(TITLE);
        driver.start_game(Key::Space);
        driver.run_frames(3, &[]);
        for key in [Key::H, Key::Q, Key::N, Key::H] {
            assert_changes_at_once(&mut driver, &[key], 8);
        }
    }
}

#[test]
fn life_starts_with_complete_panel() {
    let mut driver = MenuDriver::at_title();
    assert_changes_at_once(&mut driver, &[Key::Space], 50);
    for is_after_death in [false, true] {
        if is_after_death {
            driver.write_bytes(OUTCOME, &[Outcome::Died as u8]);
        }
        let mut probe = driver.clone();
        probe.machine.run_frames(3);
        assert!(probe.wait_for_play());
        let frame_count = probe.machine.frame() - driver.machine.frame();
        // The first frame of play starts to update the panel before its flip.
        assert_changes_at_once(&mut driver, &[], frame_count as usize - 2);
        driver.run_frames(5, &[]);
    }
}

#[test]
fn pages_after_a_game_change_at_once() {
    let mut driver = MenuDriver::in_play();
    driver.lose_last_life(0x060000);
    driver.wait_for_text("CONTINUE?");
    driver.run_frames(40, &[]);
    assert_changes_at_once(&mut driver, &[], 50);
    assert_changes_at_once(&mut driver, &[Key::N], 100);
    assert_changes_at_once(&mut driver, &[Key::Space], 90);
    for key in [Key::A, Key::B] {
        assert_changes_at_once(&mut driver, &[key], 8);
    }
}
