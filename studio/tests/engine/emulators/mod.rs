//! Compares the shipped game in third-party emulators with the same game in `xeo3_machine`.

mod fuse;
mod rustzx;
mod skoolkit;

use std::ops::Range;

use xeo3_machine::{Key, Model, Screen, TvPicture};
use xeo3_studio::Session;

use xeo3_testing::driver::FIRE;
use xeo3_testing::sources::SHIPPED;

/// Long enough for the title, a start, and some seconds of play.
pub const FRAME_COUNT: u32 = 600;
const TITLE_FRAME: usize = 90;
const FIRING_FRAMES: Range<u32> = 100..FRAME_COUNT + 100;

pub fn get_keys(frame: u32) -> &'static [Key] {
    if FIRING_FRAMES.contains(&frame) { &[FIRE] } else { &[] }
}

/// The colour of each pixel of a screen, with one black.
fn list_colours(colour: impl Fn(usize, usize) -> u8) -> Vec<u8> {
    let pixels = (0..Screen::HEIGHT).flat_map(|y| (0..Screen::WIDTH).map(move |x| (x, y)));
    pixels.map(|(x, y)| colour(x, y)).map(|it| if it % 8 == 0 { 0 } else { it }).collect()
}

/// Checks another emulator's frames at [`TITLE_FRAME`] and at the end, which may be offset by
/// `tolerance_frames` frames.
fn assert_title_and_play(model: Model, title: &[u8], play: &[u8], tolerance_frames: usize) {
    let mut session = Session::new(&SHIPPED.game, model);
    let mut expected = [(TITLE_FRAME, title, false), (FRAME_COUNT as usize - 1, play, false)];
    let mut has_fired = false;
    for frame in 0..FRAME_COUNT as usize + tolerance_frames {
        session.run_frame(get_keys(frame as u32));
        has_fired |=
            frame > FRAME_COUNT as usize / 2 && session.is_playing() && session.shot_count() > 0;
        for (at, reference, is_found) in &mut expected {
            if frame.abs_diff(*at) <= tolerance_frames && !*is_found {
                let tv_frame = session.machine.tv_picture();
                *is_found = *reference == crop_border(&tv_frame);
            }
        }
    }
    assert!(has_fired, "play has not begun");
    assert_eq!(expected.map(|(.., is_found)| is_found), [true; 2], "title and play on the {model}");
}

fn crop_border(tv_frame: &TvPicture) -> Vec<u8> {
    list_colours(|x, y| tv_frame.colour(x + TvPicture::BORDER_WIDTH, y + TvPicture::BORDER_HEIGHT))
}
