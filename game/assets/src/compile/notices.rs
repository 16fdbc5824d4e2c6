//! The screens that are shown while the tape loads, or when the game cannot run.

use xeo3_codegen::TapeCover;
use xeo3_format::panel::FIRST_CHARACTER;
use xeo3_format::screen::{BRIGHT, COLUMNS, NOTICE_COLOUR, NOTICE_ROWS, SCREEN_SIZE, WHITE};
use xeo3_format::text::assign_rows;

use super::screens::write_cell;
use crate::parse::screens::Glyph;
use crate::parse::text::{GameText, LOADING_ROWS};

/// The loading screen is `title` with the loading text on it.
pub fn create_tape_cover(mut title: Vec<u8>, font: &[Glyph], text: &GameText) -> TapeCover {
    for (row, line) in assign_rows(&text.loading, LOADING_ROWS.start) {
        if !line.is_tall {
            write_line(&mut title, font, row, BRIGHT | line.ink, &line.text);
            continue;
        }
        for (half, ink) in [WHITE, line.ink].into_iter().enumerate() {
            let stretch = |glyph: &Glyph| std::array::from_fn(|y| glyph[4 * half + y / 2]);
            let half_font: Vec<Glyph> = font.iter().map(stretch).collect();
            write_line(&mut title, &half_font, row + half, BRIGHT | ink, &line.text);
        }
    }
    TapeCover {
        name: text.tape_name.clone(),
        loading: title,
        wrong_machine: encode_notice(font, &text.wrong_machine, NOTICE_COLOUR),
        tape_error: encode_notice(font, &text.tape_error, NOTICE_COLOUR),
    }
}

/// A snapshot's initial screen: the wrong-machine notice in black on black, which `boot` reveals
/// if paging fails.
pub fn encode_hidden_notice(font: &[Glyph], text: &GameText) -> Vec<u8> {
    encode_notice(font, &text.wrong_machine, 0)
}

fn encode_notice(font: &[Glyph], lines: &[String], attribute: u8) -> Vec<u8> {
    let mut screen = vec![0; SCREEN_SIZE];
    for (row, text) in NOTICE_ROWS.step_by(2).zip(lines) {
        write_line(&mut screen, font, row, attribute, text);
    }
    screen
}

/// Writes `text` centred on `row`.
fn write_line(screen: &mut [u8], font: &[Glyph], row: usize, attribute: u8, text: &str) {
    for (column, character) in ((COLUMNS - text.len()) / 2..).zip(text.bytes()) {
        let glyph = font[usize::from(character - FIRST_CHARACTER)];
        write_cell(screen, row * COLUMNS + column, glyph, attribute);
    }
}
