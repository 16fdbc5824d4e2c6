//! Reads a `pattern`: notes, chords, drums, rests and bar lines.

use std::sync::Arc;

use xeo3_format::sound::MAX_EVENT_STEPS;
use xeo3_format::sound::pitch::MAX_SPAN;

use super::definitions::{Definitions, find_definition};
use super::lexer::{Block, TUNE_KEYWORDS, Token};
use super::score::{Envelope, Event, Instrument, Pitch, PitchStep};
use super::values::{check_playable, parse_note};
use crate::diagnostic::{Diagnostic, Diagnostics};

const REST: &str = "rest";
const BAR_LINE: &str = "|";
const MAX_STEPS: usize = 1024;
const MAX_CHORD_NOTES: usize = 8;

pub struct Pattern {
    pub events: Arc<[Event]>,
    /// The lowest and highest transposable notes, if there are any.
    pub note_range: Option<(i32, i32)>,
    /// The first token that plays noise.
    pub noise: Option<Token>,
}

struct PatternReader<'a> {
    instruments: &'a Definitions<Arc<Instrument>>,
    bar_steps: usize,
    /// The instrument that plays the notes.
    current_instrument: Option<&'a Arc<Instrument>>,
    events: Vec<Event>,
    steps: usize,
    last_bar_line_step: usize,
    note_range: Option<(i32, i32)>,
    noise: Option<Token>,
    /// After an error, `steps` and `current_instrument` are unreliable.
    has_errors: bool,
}

pub fn read_pattern(
    block: &Block,
    instruments: &Definitions<Arc<Instrument>>,
    bar_steps: usize,
    diagnostics: &mut Diagnostics,
) -> Option<Pattern> {
    let mut reader = PatternReader {
        instruments,
        bar_steps,
        current_instrument: None,
        events: Vec::new(),
        steps: 0,
        last_bar_line_step: 0,
        note_range: None,
        noise: None,
        has_errors: false,
    };
    for token in block.body.iter().flatten() {
        reader.has_errors |= diagnostics.report_if_error(reader.read_token(token)).is_none();
        if reader.steps > MAX_STEPS {
            diagnostics.add(token.error(format!(
                "the pattern reaches {} steps here, maximum is {MAX_STEPS}",
                reader.steps
            )));
            return None;
        }
    }
    let PatternReader { events, note_range, noise, has_errors, .. } = reader;
    if events.is_empty() && !has_errors {
        let name = &block.header[1];
        diagnostics.add(
            name.error(format!("`{name}` has no notes")).help("for a silent bar, write `rest:16`"),
        );
    }
    (!has_errors && !events.is_empty()).then(|| Pattern {
        events: events.into(),
        note_range,
        noise,
    })
}

/// Refuses a name that a pattern would parse as a note or a keyword.
pub fn check_instrument_name(name: &Token) -> Result<(), Diagnostic> {
    if parse_note(name).is_some()
        || name.text == REST
        || TUNE_KEYWORDS.contains(&name.text.as_str())
    {
        return Err(
            name.error(format!("`{name}` is a note or a keyword, so it cannot name an instrument"))
        );
    }
    Ok(())
}

impl PatternReader<'_> {
    fn read_token(&mut self, token: &Token) -> Result<(), Diagnostic> {
        if token.text == BAR_LINE {
            return self.read_bar_line(token);
        }
        let (event, count) = token.split_repeat_count(MAX_STEPS)?;
        let (sound, length) = event.split_once(":");
        let max_steps = if sound.text == REST { MAX_STEPS } else { MAX_EVENT_STEPS };
        let steps = length
            .map_or(Ok(1), |length| length.parse_number("a length", 1..=max_steps as i32))?
            as usize;
        if sound.text == REST {
            self.steps += steps * count;
            self.events.extend(Event::rests(steps * count));
            return Ok(());
        }
        let (root, intervals) = sound.split_at_signs();
        let event = match parse_note(&root) {
            Some(note) => self.read_note(&sound, note, &intervals, steps)?,
            None => self.read_drum_or_instrument(&sound, token, steps)?,
        };
        if let Some(event) = event {
            if event.instrument.has_noise() {
                self.noise.get_or_insert(sound);
            }
            self.steps += steps * count;
            self.events.extend(std::iter::repeat_n(event, count));
        }
        Ok(())
    }

    fn read_bar_line(&mut self, token: &Token) -> Result<(), Diagnostic> {
        let steps = self.steps - std::mem::replace(&mut self.last_bar_line_step, self.steps);
        if self.has_errors || steps.is_multiple_of(self.bar_steps) {
            return Ok(());
        }
        Err(token.error(format!(
            "the bar that ends here has {steps} steps, expected {}",
            self.bar_steps
        )))
    }

    fn read_note(
        &mut self,
        token: &Token,
        note: i32,
        intervals: &[Token],
        steps: usize,
    ) -> Result<Option<Event>, Diagnostic> {
        check_playable(token, (note, note))?;
        let instrument = match self.current_instrument {
            Some(current_instrument) if intervals.is_empty() => Arc::clone(current_instrument),
            Some(current_instrument) => {
                let pitch = parse_chord(intervals, current_instrument.pitch.envelope())?;
                Arc::new(Instrument { pitch, ..Instrument::clone(current_instrument) })
            }
            None if self.has_errors => return Ok(None),
            None => {
                return Err(token
                    .error(format!("the note `{token}` has no instrument"))
                    .help("name an instrument before a pattern's first note"));
            }
        };
        let (below, above) = instrument.pitch.semitone_range().unwrap_or_default();
        let (lowest, highest) = (note + below, note + above);
        check_playable(token, (lowest, highest))?;
        let (min, max) = self.note_range.unwrap_or((lowest, highest));
        self.note_range = Some((min.min(lowest), max.max(highest)));
        Ok(Some(Event { instrument, note: Some(note), steps }))
    }

    /// Returns the event for a drum's name. Any other instrument becomes `current_instrument`.
    fn read_drum_or_instrument(
        &mut self,
        name: &Token,
        full_token: &Token,
        steps: usize,
    ) -> Result<Option<Event>, Diagnostic> {
        match find_definition("instrument", name, self.instruments)
            .map_err(|diagnostic| add_suggestion(diagnostic, name))?
        {
            Some(drum) if drum.is_fixed => {
                return Ok(Some(Event { instrument: Arc::clone(drum), note: None, steps }));
            }
            Some(_) if name.text != full_token.text => {
                return Err(full_token
                    .error(format!("`{name}` is not a drum, so it needs a note to play"))
                    .help(format!("write `{name} c4:{steps}`")));
            }
            Some(instrument) => self.current_instrument = Some(instrument),
            None => self.has_errors = true,
        }
        Ok(None)
    }
}

/// Improves the error for an unknown instrument that may be a misspelt keyword or note.
fn add_suggestion(diagnostic: Diagnostic, token: &Token) -> Diagnostic {
    let mut others = TUNE_KEYWORDS.into_iter().chain([REST]);
    if let Some(cause) = token.find_punctuation_error() {
        cause
    } else if let Some(other) = others.find(|other| strsim::osa_distance(&token.text, other) == 1) {
        diagnostic.help(format!("did you mean `{other}`?"))
    } else if token.text.len() <= 2 || token.text.contains(['#', '+', '-']) {
        token
            .error(format!("`{token}` is not a note or an instrument"))
            .help("notes are written `c4`, `f#2` or `bb5`, and silence is `rest`")
    } else {
        diagnostic
    }
}

/// A chord is an arpeggio with two frames for each note.
fn parse_chord(intervals: &[Token], envelope: Option<Envelope>) -> Result<Pitch, Diagnostic> {
    if let Some(extra) = intervals.get(MAX_CHORD_NOTES - 1) {
        let note_count = intervals.len() + 1;
        return Err(
            extra.error(format!("the chord has {note_count} notes, maximum is {MAX_CHORD_NOTES}"))
        );
    }
    let above = intervals
        .iter()
        .map(|token| token.parse_number("an interval", -MAX_SPAN / 2..=MAX_SPAN / 2));
    let notes: Vec<i32> = [Ok(0)].into_iter().chain(above).collect::<Result<_, _>>()?;
    let cycle = notes.into_iter().flat_map(|semitones| [PitchStep::Semitones(semitones); 2]);
    let mut pitch = Pitch { intro: Vec::new(), cycle: cycle.collect() };
    if let Some(envelope) = envelope {
        // The envelope starts in the root's second frame.
        pitch.intro = vec![PitchStep::Semitones(0), PitchStep::StartEnvelope(envelope)];
        pitch.cycle.rotate_left(2);
    }
    Ok(pitch)
}
