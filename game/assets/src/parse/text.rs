//! The `[text]` table of `game.toml`, and other strings that the game shows. `docs/text.md`
//! describes each key.

use std::ops::Range;

use xeo3_format::panel::{CHARACTER_COUNT, FIRST_CHARACTER};
use xeo3_format::screen::{COLUMNS, CYAN, GREEN, MAGENTA, NOTICE_ROWS, WHITE, YELLOW};
use xeo3_format::text::{
    CREDITS_ROWS, ENDING_ROWS, INITIAL_COUNT, MenuText, ScoreEntry, TOP_TEN_LENGTH, TextLine, Words,
};

use super::panel_labels::{PanelLabel, parse_panel_labels};
use super::sprite::parse_ink;
use super::toml_file::{Table, Value};
use crate::diagnostic::Diagnostic;

/// The rows of the tape's loading screen that are below the title's ship.
pub const LOADING_ROWS: Range<usize> = 19..24;
const MAX_NOTICE_LINES: usize = (NOTICE_ROWS.end - NOTICE_ROWS.start) / 2;
const MAX_NAME_LENGTH: usize = 64;
const MAX_TAPE_NAME_LENGTH: usize = 10;
const MAX_FILE_NAME_LENGTH: usize = 20;
const MAX_SCROLLER_LENGTH: usize = 1000;
const MAX_CHEAT_CODE_LENGTH: usize = 16;
const MAX_SCORE: u32 = 999_999;

/// What word processors substitute for characters of the font.
const TYPOGRAPHIC_CHARACTERS: [(&[char], &str); 5] = [
    (&['\u{A0}', '\u{202F}'], " "),
    (&['‘', '’'], "'"),
    (&['“', '”'], "\""),
    (&['–', '—', '−'], "-"),
    (&['…'], "..."),
];

const DEFAULT_NAME: &str = "XeO3";
const DEFAULT_FILE_NAME: &str = "xeo3";
const DEFAULT_CHEAT_CODE: &str = "XENON";
const DEFAULT_SCROLLER: &str = "AN UNOFFICIAL TRIBUTE TO MIKE DAILLY, LUCA/FIRE AND RUSSELL KAY ... \
    YOUR WEAPON IS ALWAYS FADING: CHASE THE COINS! ... ";

/// The text, the ink, and whether the line is tall.
type DefaultLine = (&'static str, u8, bool);
const BLANK_LINE: DefaultLine = ("", CYAN, false);
const DEFAULT_CREDITS: &[DefaultLine] = &[
    ("AN UNOFFICIAL TRIBUTE TO", GREEN, false),
    BLANK_LINE,
    ("MIKE DAILLY AND LUCA/FIRE", YELLOW, true),
    ("WHO BEGAN XEO3 ON THE PLUS/4", CYAN, false),
    BLANK_LINE,
    BLANK_LINE,
    ("RUSSELL KAY", YELLOW, true),
    ("WHO BEGAN ITS SPECTRUM PORT", CYAN, false),
    BLANK_LINE,
    BLANK_LINE,
    ("NEW CODE, ART AND MUSIC", MAGENTA, false),
];
const DEFAULT_ENDING: &[DefaultLine] = &[
    ("THE LAST GUN FALLS SILENT.", CYAN, false),
    BLANK_LINE,
    ("ONE SMALL SHIP TURNS FOR HOME.", CYAN, false),
];
const DEFAULT_LOADING: &[DefaultLine] = &[
    ("LOADING...", WHITE, false),
    BLANK_LINE,
    ("AN UNOFFICIAL TRIBUTE TO", MAGENTA, false),
    ("DAILLY, LUCA/FIRE AND KAY", CYAN, false),
];
const DEFAULT_TAPE_ERROR: [&str; 2] = ["TAPE LOADING ERROR", "REWIND, RESET AND TRY AGAIN"];
const DEFAULT_TOP_TEN: [(&str, u32); TOP_TEN_LENGTH] = [
    ("XE", 50_000),
    ("KR", 40_000),
    ("AR", 30_000),
    ("NE", 20_000),
    ("HE", 15_000),
    ("RN", 10_000),
    ("O3", 7000),
    ("O2", 5000),
    ("N2", 3000),
    ("H2", 1000),
];

#[derive(Debug)]
pub struct GameText {
    /// The window's title.
    pub name: String,
    pub tape_name: String,
    /// The output files' name, without an extension.
    pub file_name: String,
    pub menus: MenuText,
    pub panel_labels: Vec<PanelLabel>,
    pub loading: Vec<TextLine>,
    pub wrong_machine: Vec<String>,
    pub tape_error: Vec<String>,
}

pub(super) fn parse_game_text(table: &mut Table) -> Option<GameText> {
    let name = table.optional("name", |value| {
        parse_string(value, 1, MAX_NAME_LENGTH, |it| !it.is_control(), "a name cannot contain")
    });
    let tape_name = match table.get("tape_name") {
        Some(value) => table.diagnostics.report_if_error(parse_tape_name(&value)),
        None => name.as_ref().and_then(|_| {
            let help = "set `tape_name` to give the tape a different name from the window";
            table.optional("name", |value| parse_tape_name(value).map_err(|error| error.help(help)))
        }),
    };
    let tape_name = tape_name.unwrap_or(DEFAULT_NAME.into());
    let file_name =
        table.optional("file_name", parse_file_name).unwrap_or(DEFAULT_FILE_NAME.into());
    let scroller = table.optional("scroller", parse_scroller);
    let cheat_code = table.optional("cheat_code", |value| {
        let is_letter = |it: char| it.is_ascii_alphabetic();
        parse_string(value, 1, MAX_CHEAT_CODE_LENGTH, is_letter, "is not a letter from A to Z")
    });
    let menus = MenuText {
        scroller: scroller.unwrap_or(DEFAULT_SCROLLER.into()),
        cheat_code: cheat_code.map_or(DEFAULT_CHEAT_CODE.into(), |it| it.to_ascii_uppercase()),
        credits: parse_lines(table, "credits", CREDITS_ROWS.len(), DEFAULT_CREDITS),
        ending: parse_lines(table, "ending", ENDING_ROWS.len(), DEFAULT_ENDING),
        top_ten: parse_top_ten(table),
        words: Words::from_fn(|word| {
            let text = table.optional(word.key, |value| parse_display_text(value, word.max_length));
            text.unwrap_or(word.default.into())
        }),
    };
    let wrong_machine = table.optional("wrong_machine", parse_notice);
    let tape_error = table.optional("tape_error", parse_notice);
    Some(GameText {
        panel_labels: parse_panel_labels(table),
        loading: parse_lines(table, "loading", LOADING_ROWS.len(), DEFAULT_LOADING),
        wrong_machine: wrong_machine
            .unwrap_or_else(|| format_wrong_machine(&tape_name, &file_name)),
        tape_error: tape_error.unwrap_or(DEFAULT_TAPE_ERROR.map(String::from).into()),
        name: name.unwrap_or(DEFAULT_NAME.into()),
        tape_name,
        file_name,
        menus,
    })
}

fn is_in_font(character: char) -> bool {
    let first = u32::from(FIRST_CHARACTER);
    (first..first + CHARACTER_COUNT as u32).contains(&character.to_ascii_uppercase().into())
}

/// The error for a character that fails `is_allowed` ends with "which" and `reason`.
fn parse_string(
    value: &Value,
    min_length: usize,
    max_length: usize,
    is_allowed: fn(char) -> bool,
    reason: &str,
) -> Result<String, Diagnostic> {
    let text = value.to_text()?;
    check_string(value, &text, min_length, max_length, is_allowed, reason)?;
    Ok(text)
}

fn check_string(
    value: &Value,
    text: &str,
    min_length: usize,
    max_length: usize,
    is_allowed: fn(char) -> bool,
    reason: &str,
) -> Result<(), Diagnostic> {
    if let Some((character, position)) = text.chars().zip(1..).find(|(it, _)| !is_allowed(*it)) {
        return Err(
            value.error(format_args!("has {character:?} at position {position}, which {reason}"))
        );
    }
    match text.chars().count() {
        length if length < min_length => Err(value.error("is empty")),
        length if length > max_length => {
            Err(value.error(format_args!("has {length} characters, maximum is {max_length}")))
        }
        _ => Ok(()),
    }
}

/// A string of the font's characters, converted to upper case.
pub(super) fn parse_display_text(value: &Value, max_length: usize) -> Result<String, Diagnostic> {
    to_display_text(value, &value.to_text()?, max_length)
}

fn to_display_text(value: &Value, text: &str, max_length: usize) -> Result<String, Diagnostic> {
    let text = TYPOGRAPHIC_CHARACTERS
        .iter()
        .fold(text.to_owned(), |text, (from, to)| text.replace(*from, to));
    check_string(value, &text, 0, max_length, is_in_font, "the font lacks")?;
    Ok(text.to_ascii_uppercase())
}

/// Each line break, with the indentation around it, becomes one space.
fn parse_scroller(value: &Value) -> Result<String, Diagnostic> {
    let mut text = value.to_text()?;
    if text.contains('\n') {
        text = text.split('\n').map(str::trim).collect::<Vec<_>>().join(" ");
    }
    to_display_text(value, &text, MAX_SCROLLER_LENGTH)
}

/// The Spectrum's character set has other glyphs at the codes of `^` and the backquote.
fn parse_tape_name(value: &Value) -> Result<String, Diagnostic> {
    let is_allowed = |it: char| (' '..='~').contains(&it) && !"^`".contains(it);
    parse_string(value, 1, MAX_TAPE_NAME_LENGTH, is_allowed, "a tape's name cannot contain")
}

fn parse_file_name(value: &Value) -> Result<String, Diagnostic> {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || "-_".contains(it);
    parse_string(value, 1, MAX_FILE_NAME_LENGTH, is_allowed, "is not a letter, a digit, `-` or `_`")
}

fn parse_notice(value: &Value) -> Result<Vec<String>, Diagnostic> {
    value
        .to_list(1..=MAX_NOTICE_LINES)?
        .iter()
        .map(|line| parse_display_text(line, COLUMNS))
        .collect()
}

fn format_wrong_machine(name: &str, file_name: &str) -> Vec<String> {
    let first_line = Some(format!("{name} NEEDS A 128K SPECTRUM,"))
        .filter(|line| line.len() <= COLUMNS && line.chars().all(is_in_font));
    let lines = [
        first_line.as_deref().unwrap_or("THIS GAME NEEDS A 128K SPECTRUM,"),
        "IN 128K MODE.",
        "IN AN EMULATOR, CHOOSE A 128",
        &format!("OR LOAD {file_name}.Z80"),
    ];
    lines.map(str::to_ascii_uppercase).into()
}

fn parse_lines(
    table: &mut Table,
    key: &'static str,
    max_row_count: usize,
    default: &[DefaultLine],
) -> Vec<TextLine> {
    let Some(value) = table.get(key) else {
        let to_line =
            |&(text, ink, is_tall): &DefaultLine| TextLine { text: text.into(), ink, is_tall };
        return default.iter().map(to_line).collect();
    };
    let items =
        table.diagnostics.report_if_error(value.to_list(0..=max_row_count)).unwrap_or_default();
    let lines = items.iter().filter_map(|item| {
        if item.is_table() {
            return item.parse_table(table.diagnostics, parse_styled_line);
        }
        let text = table.diagnostics.report_if_error(parse_display_text(item, COLUMNS))?;
        Some(TextLine { text, ink: CYAN, is_tall: false })
    });
    let lines: Vec<_> = lines.collect();
    let row_count: usize = lines.iter().map(TextLine::row_count).sum();
    if row_count > max_row_count {
        let error = value.error(format_args!("takes {row_count} rows, maximum is {max_row_count}"));
        table.diagnostics.add(error.help("a tall line takes two rows"));
    }
    lines
}

fn parse_styled_line(table: &mut Table) -> Option<TextLine> {
    let text = table.required("text", |value| parse_display_text(value, COLUMNS));
    let is_tall = table.boolean_or("tall", false);
    let ink = table.optional("colour", parse_ink).unwrap_or(if is_tall { YELLOW } else { CYAN });
    Some(TextLine { text: text?, ink, is_tall })
}

/// Sorts the entries, and pads a short list with empty ones.
fn parse_top_ten(table: &mut Table) -> Vec<ScoreEntry> {
    let new_entry =
        |(initials, score): (&str, u32)| ScoreEntry { initials: initials.into(), score };
    let Some(items) = table.optional("top_ten", |value| value.to_list(0..=TOP_TEN_LENGTH)) else {
        return DEFAULT_TOP_TEN.map(new_entry).into();
    };
    let entries = items.iter().filter_map(|item| {
        item.parse_table(table.diagnostics, |table| {
            let initials =
                table.required("initials", |value| parse_display_text(value, INITIAL_COUNT));
            Some(ScoreEntry { score: table.integer("score", 0..=MAX_SCORE), initials: initials? })
        })
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.score));
    entries.resize_with(TOP_TEN_LENGTH, || new_entry(("...", 0)));
    entries
}
