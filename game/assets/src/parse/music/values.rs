//! Note names, and lists with a value for each frame.

use xeo3_format::sound::{ENVELOPE_NOTES, MAX_FRAMES, NOTES};

use super::lexer::Token;
use super::score::Envelope;
use crate::diagnostic::Diagnostic;

const NOTE_NAMES: [&str; 12] = ["c", "c#", "d", "d#", "e", "f", "f#", "g", "g#", "a", "a#", "b"];
const OCTAVE: i32 = 12;

/// Parses a note name such as `c4`, `f#2` or `bb5` to semitones above c1, with no range check.
pub fn parse_note(token: &Token) -> Option<i32> {
    let (letter, rest) = token.text.split_at_checked(1)?;
    let natural = NOTE_NAMES.iter().position(|name| *name == letter)? as i32;
    let (accidental, octave) = match *rest.as_bytes() {
        [octave] => (0, octave),
        [b'#', octave] => (1, octave),
        [b'b', octave] => (-1, octave),
        _ => return None,
    };
    let octave = char::from(octave).to_digit(10)? as i32;
    Some((octave - 1) * OCTAVE + natural + accidental)
}

pub fn format_note(note: i32) -> String {
    format!("{}{}", NOTE_NAMES[note.rem_euclid(OCTAVE) as usize], note.div_euclid(OCTAVE) + 1)
}

/// Returns an error at `token` unless `lowest` and `highest` are in `NOTES`.
pub fn check_playable(token: &Token, (lowest, highest): (i32, i32)) -> Result<(), Diagnostic> {
    match [lowest, highest].into_iter().find(|note| !NOTES.contains(note)) {
        None => Ok(()),
        Some(note) => Err(token
            .error(format!("`{token}` reaches {}, which is out of range", format_note(note)))
            .help(format!(
                "notes go from {} to {}",
                format_note(*NOTES.start()),
                format_note(*NOTES.end())
            ))),
    }
}

/// Returns an error at `token` unless `envelope` is in tune when `note` is played.
pub fn check_envelope_range(
    token: &Token,
    envelope: Envelope,
    note: i32,
) -> Result<(), Diagnostic> {
    if ENVELOPE_NOTES.contains(&envelope.get_ramp_note(note)) {
        return Ok(());
    }
    let [actual, min, max] =
        [envelope.get_ramp_note(note), *ENVELOPE_NOTES.start(), *ENVELOPE_NOTES.end()]
            .map(|ramp_note| format_note(ramp_note - envelope.shape.ramp_semitones()));
    Err(token
        .error(format!("`{token}` takes `envelope` to {actual}, but its range is {min} to {max}"))
        .help("move the envelope by octaves, as in `envelope saw -12`"))
}

/// Expands the arguments of a line such as `volume 15 12*3 11..0*2` to one value for each frame.
///
/// `parse_value` returns `None` for a value that is not a number, such as `off`.
pub fn parse_frame_list(
    line: &[Token],
    mut parse_value: impl FnMut(&Token) -> Result<Option<i32>, Diagnostic>,
) -> Result<Vec<Option<i32>>, Diagnostic> {
    let mut frames = Vec::new();
    for token in &line[1..] {
        let (ramp, count) = token.split_repeat_count(MAX_FRAMES)?;
        let values = match ramp.split_once("..") {
            (only, None) => vec![parse_value(&only)?],
            (first, Some(last)) => match parse_value(&first)?.zip(parse_value(&last)?) {
                Some((first, last)) if first <= last => (first..=last).map(Some).collect(),
                Some((first, last)) => (last..=first).rev().map(Some).collect(),
                None => {
                    return Err(ramp.error(format!(
                        "the ramp `{ramp}` must start and end at a number or a note"
                    )));
                }
            },
        };
        frames.extend(
            values.into_iter().flat_map(|parse_value| std::iter::repeat_n(parse_value, count)),
        );
        if frames.len() > MAX_FRAMES {
            return Err(token.error(format!(
                "`{}` reaches {} frames here, maximum is {MAX_FRAMES}",
                line[0],
                frames.len()
            )));
        }
    }
    if frames.is_empty() {
        return Err(line[0].error(format!("`{}` needs at least one value", line[0])));
    }
    Ok(frames)
}
