//! Parses the commands that paths and timelines share: `sound`, `text` and `flash`.

use xeo3_format::panel::{CHARACTER_COUNT, FIRST_CHARACTER};
use xeo3_format::records::STATUS_LENGTH;

use super::line::Line;
use crate::diagnostic::Diagnostic;
use crate::parse::Name;
use crate::parse::image::COLOUR_NAMES;

const MAX_TEXT_LENGTH: usize = 60;
const DEFAULT_PAGE_FRAMES: u8 = 75;
/// The panel draws one character a frame, and must finish a page before the next one starts.
const MIN_PAGE_FRAMES: u8 = 25;
const DEFAULT_FLASH_FRAMES: u8 = 4;
const MAX_FLASH_FRAMES: u8 = 100;

#[derive(Clone, Debug)]
pub enum Effect {
    Sound(Name),
    /// Each page has `STATUS_LENGTH` characters of the font.
    Text {
        pages: Vec<String>,
        page_frames: u8,
    },
    Flash {
        colour: u8,
        frames: u8,
        includes_playfield: bool,
    },
}

pub fn parse_sound(line: &mut Line) -> Result<Effect, Diagnostic> {
    line.parse_name("an effect").map(Effect::Sound)
}

pub fn parse_text(line: &mut Line) -> Result<Effect, Diagnostic> {
    let (location, text) = (line.next_location(), line.parse_string()?.to_ascii_uppercase());
    let font = char::from(FIRST_CHARACTER)..char::from(FIRST_CHARACTER + CHARACTER_COUNT as u8);
    if let Some(character) = text.chars().find(|character| !font.contains(character)) {
        return Err(location.error(format!("`text` has {character:?}, which the font lacks")));
    }
    let length = text.trim().len();
    if !(1..=MAX_TEXT_LENGTH).contains(&length) {
        let message = format!("`text` takes 1 to {MAX_TEXT_LENGTH} characters, found {length}");
        return Err(location.error(message));
    }
    let mut pages: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match pages.last_mut() {
            _ if word.len() > STATUS_LENGTH => {
                let length = word.len();
                return Err(location.error(format!(
                    "`{word}` has {length} characters, maximum is {STATUS_LENGTH}"
                )));
            }
            Some(page) if page.len() + word.len() < STATUS_LENGTH => page.extend([" ", word]),
            _ => pages.push(word.into()),
        }
    }
    let page_frames = line.accept("for").then(|| line.parse_integer(MIN_PAGE_FRAMES..=u8::MAX));
    Ok(Effect::Text {
        pages: pages.iter().map(|page| format!("{page:^STATUS_LENGTH$}")).collect(),
        page_frames: page_frames.unwrap_or(Ok(DEFAULT_PAGE_FRAMES))?,
    })
}

pub fn parse_flash(line: &mut Line) -> Result<Effect, Diagnostic> {
    let includes_playfield = line.parse_keyword("flash", &["border", "screen"])? == "screen";
    let colour = line.parse_keyword("colour", &COLOUR_NAMES[1..])?;
    let frames = line.accept("for").then(|| line.parse_integer(1..=MAX_FLASH_FRAMES));
    Ok(Effect::Flash {
        colour: COLOUR_NAMES.iter().take_while(|name| **name != colour).count() as u8,
        frames: frames.unwrap_or(Ok(DEFAULT_FLASH_FRAMES))?,
        includes_playfield,
    })
}
