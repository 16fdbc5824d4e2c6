//! Reads an `instrument` or an `effect`.

use xeo3_format::sound::level::ENVELOPE;
use xeo3_format::sound::pitch::{DRUM_BASE, EFFECT_BASE, MAX_BEND, MAX_SPAN};
use xeo3_format::sound::{EnvelopeShape, MAX_FRAMES};

use super::lexer::{Block, Token, get_only_argument};
use super::score::{Envelope, Instrument, Level, Pitch, PitchStep};
use super::values::{format_note, parse_frame_list, parse_note};
use crate::diagnostic::{Diagnostic, Diagnostics};

const SETTINGS: [&str; 8] =
    ["volume", "noise", "tone", "pitch", "arpeggio", "vibrato", "slide", "envelope"];
const MAX_ENVELOPE_SEMITONES: i32 = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Instrument,
    Effect,
}

/// The settings read so far.
#[derive(Default)]
struct InstrumentBuilder {
    volume: Vec<Option<i32>>,
    noise: Vec<Option<i32>>,
    tone: Vec<Option<i32>>,
    pitch: Pitch,
    envelope: Option<Envelope>,
    /// The frames before a vibrato starts.
    vibrato_delay_frames: usize,
    /// Whether the pitches are note names instead of semitone offsets. `None` before the first
    /// pitch.
    has_note_names: Option<bool>,
}

pub fn read_instrument(
    block: &Block,
    usage: Usage,
    diagnostics: &mut Diagnostics,
) -> Option<Instrument> {
    let mut builder = InstrumentBuilder::default();
    let mut is_valid = true;
    for (index, line) in block.body.iter().enumerate() {
        let mut earlier = block.body[..index].iter().take(SETTINGS.len());
        let result = if earlier.any(|other| other[0].text == line[0].text) {
            Err(line[0].error(format!("`{}` is given twice", line[0])))
        } else {
            builder.read_line(line, usage)
        };
        is_valid &= diagnostics.report_if_error(result).is_some();
    }
    is_valid.then(|| diagnostics.report_if_error(builder.build(&block.header[1], usage)))?
}

impl InstrumentBuilder {
    fn read_line(&mut self, line: &[Token], usage: Usage) -> Result<(), Diagnostic> {
        let setting = &line[0];
        match setting.text.as_str() {
            "volume" => self.volume = parse_volumes(line)?,
            "envelope" => self.envelope = Some(parse_envelope(line)?),
            "noise" => self.noise = parse_frame_list(line, parse_noise)?,
            "tone" => self.tone = parse_frame_list(line, parse_switch)?,
            "pitch" => self.pitch.intro = self.parse_pitches(line, usage)?,
            "arpeggio" | "vibrato" | "slide" if !self.pitch.cycle.is_empty() => {
                return Err(
                    setting.error("only one of `arpeggio`, `vibrato` and `slide` is allowed")
                );
            }
            "arpeggio" => self.pitch.cycle = self.parse_pitches(line, usage)?,
            "vibrato" => (self.pitch.cycle, self.vibrato_delay_frames) = parse_vibrato(line)?,
            "slide" => {
                let rise = get_only_argument(line, "a number")?
                    .parse_number("`slide`", -MAX_BEND..=MAX_BEND)?;
                self.pitch.cycle = vec![PitchStep::Bend(-rise)];
            }
            _ => {
                let keywords = match usage {
                    Usage::Instrument => ["instrument", "pattern"].as_slice(),
                    Usage::Effect => &["effect"],
                };
                return Err(
                    setting.unknown_name_error("setting", SETTINGS.iter().chain(keywords).copied())
                );
            }
        }
        Ok(())
    }

    fn parse_pitches(
        &mut self,
        line: &[Token],
        usage: Usage,
    ) -> Result<Vec<PitchStep>, Diagnostic> {
        let lowest = if usage == Usage::Effect { EFFECT_BASE } else { DRUM_BASE };
        let subject = format!("`{}`", line[0]);
        let semitones = parse_frame_list(line, |token| {
            let note = parse_note(token);
            if *self.has_note_names.get_or_insert(note.is_some()) != note.is_some() {
                let expected = if note.is_some() { "a number" } else { "a note" };
                return Err(
                    token.value_error(&subject, &format!("{expected}, like the pitches before it"))
                );
            }
            match note {
                Some(note) if (lowest..=lowest + MAX_SPAN).contains(&note) => Ok(Some(note)),
                None if usage == Usage::Instrument => {
                    token.parse_number(&subject, -MAX_SPAN / 2..=MAX_SPAN / 2).map(Some)
                }
                _ => {
                    let [lowest, highest] = [lowest, lowest + MAX_SPAN].map(format_note);
                    Err(token.value_error(&subject, &format!("a note from {lowest} to {highest}")))
                }
            }
        })?;
        Ok(semitones.into_iter().flatten().map(PitchStep::Semitones).collect())
    }

    fn build(mut self, name: &Token, usage: Usage) -> Result<Instrument, Diagnostic> {
        if self.volume.is_empty() {
            return Err(name.error(format!("`{name}` has no volume")).help("add `volume 15..0`"));
        }
        let levels = self.build_levels(usage);
        let has_pitch = self.tone.is_empty()
            || self.tone.iter().any(Option::is_some)
            || self.envelope.is_some();
        let is_fixed = self.has_note_names == Some(true) || !has_pitch;
        self.add_envelope_step(name, is_fixed || usage == Usage::Effect)?;
        let Pitch { intro, cycle } = &mut self.pitch;
        if !has_pitch {
            self.pitch = Pitch::default();
        } else if usage == Usage::Effect && !is_fixed {
            return Err(name
                .error(format!("`{name}` has no pitch"))
                .help("add `pitch c5` or `tone off`"));
        } else {
            if intro.is_empty() && !matches!(cycle.first(), Some(PitchStep::Semitones(_))) {
                intro.push(PitchStep::Semitones(0));
            }
            intro.resize(intro.len().max(self.vibrato_delay_frames), PitchStep::Bend(0));
            let frame_count = intro.len() + cycle.len();
            if frame_count > MAX_FRAMES {
                return Err(name.error(format!(
                    "the pitches of `{name}` last {frame_count} frames, maximum is {MAX_FRAMES}"
                )));
            }
        }
        Ok(Instrument { levels, pitch: self.pitch, is_fixed })
    }

    /// Appends `StartEnvelope` to `pitch.intro`, if the instrument uses the envelope. It takes its
    /// own frame, so that the driver never writes a tone period and the envelope for one voice.
    fn add_envelope_step(&mut self, name: &Token, is_fixed: bool) -> Result<(), Diagnostic> {
        let first_frame = self.volume.iter().position(|&volume| volume == Some(ENVELOPE.into()));
        let (envelope, first_frame) = match (self.envelope, first_frame) {
            (None, None) => return Ok(()),
            _ if is_fixed => {
                return Err(name.error(format!(
                    "`{name}` is a drum or an effect, so it cannot use `envelope`"
                )));
            }
            (Some(envelope), Some(first_frame)) => (envelope, first_frame),
            (Some(_), None) => {
                return Err(name
                    .error(format!("`{name}` sets `envelope`, but its `volume` does not use it"))
                    .help("write `volume 15 envelope`"));
            }
            (None, Some(_)) => {
                return Err(name
                    .error(format!("the `volume` of `{name}` uses `envelope`, which is not set"))
                    .help("add `envelope saw`"));
            }
        };
        let intro = &mut self.pitch.intro;
        if intro.is_empty() {
            intro.push(PitchStep::Semitones(0));
        }
        if first_frame < intro.len() {
            let min = intro.len();
            return Err(name
            .error(format!("the `volume` of `{name}` has {first_frame} frames before `envelope`, minimum is {min}"))
            .help("the envelope starts after the first frame, and after the last value of `pitch`"));
        }
        intro.push(PitchStep::StartEnvelope(envelope));
        Ok(())
    }

    /// A list that is shorter than another repeats its last value. An effect ends with `volume`.
    fn build_levels(&self, usage: Usage) -> Vec<Level> {
        let get_value =
            |list: &[Option<i32>], frame: usize| list.get(frame).or(list.last()).copied();
        let level = |frame| Level {
            volume: get_value(&self.volume, frame).flatten().unwrap_or(0) as u8,
            has_tone: get_value(&self.tone, frame).is_none_or(|tone| tone.is_some()),
            noise: get_value(&self.noise, frame).flatten().map(|noise| noise as u8),
        };
        let length = self.volume.len();
        match usage {
            Usage::Instrument => {
                (0..length.max(self.noise.len()).max(self.tone.len())).map(level).collect()
            }
            Usage::Effect => (0..length).map(level).chain(Instrument::silence().levels).collect(),
        }
    }
}

fn parse_volumes(line: &[Token]) -> Result<Vec<Option<i32>>, Diagnostic> {
    let volumes = parse_frame_list(line, |token| match token.text.as_str() {
        "envelope" => Ok(None),
        _ => token.parse_number("`volume`, unless it is `envelope`,", 0..=15).map(Some),
    })?;
    Ok(volumes.into_iter().map(|volume| volume.or(Some(ENVELOPE.into()))).collect())
}

/// Parses a line such as `envelope saw` or `envelope triangle -12`.
fn parse_envelope(line: &[Token]) -> Result<Envelope, Diagnostic> {
    const EXPECTED_SHAPE: &str = "`saw` or `triangle`";
    let name = get_only_argument(&line[..line.len().min(2)], EXPECTED_SHAPE)?;
    let shape = match name.text.as_str() {
        "saw" => EnvelopeShape::Saw,
        "triangle" => EnvelopeShape::Triangle,
        _ => return Err(name.value_error("`envelope`", EXPECTED_SHAPE)),
    };
    let semitones = match line.len() {
        2 => 0,
        _ => get_only_argument(&line[1..], "a number of semitones")?.parse_number(
            "the pitch of `envelope`",
            -MAX_ENVELOPE_SEMITONES..=MAX_ENVELOPE_SEMITONES,
        )?,
    };
    Ok(Envelope { shape, semitones })
}

fn parse_noise(token: &Token) -> Result<Option<i32>, Diagnostic> {
    if token.text == "off" {
        return Ok(None);
    }
    token.parse_number("`noise`, unless it is `off`,", 0..=15).map(Some)
}

fn parse_switch(token: &Token) -> Result<Option<i32>, Diagnostic> {
    match token.text.as_str() {
        "on" => Ok(Some(1)),
        "off" => Ok(None),
        _ => Err(token.value_error("`tone`", "`on` or `off`")),
    }
}

/// Returns the bends of one period of a triangle wave, and the delay before it in frames.
fn parse_vibrato(line: &[Token]) -> Result<(Vec<PitchStep>, usize), Diagnostic> {
    let (mut depth, mut period, mut vibrato_delay_frames) = (1, 8, 0);
    for pair in line[1..].chunks(2) {
        let (value, range) = match pair[0].text.as_str() {
            "depth" => (&mut depth, 1..=MAX_BEND / 2),
            "period" => (&mut period, 6..=50),
            "after" => (&mut vibrato_delay_frames, 0..=100),
            _ => {
                return Err(
                    pair[0].unknown_name_error("`vibrato` parameter", ["depth", "period", "after"])
                );
            }
        };
        *value =
            get_only_argument(pair, "a number")?.parse_number(&format!("`{}`", pair[0]), range)?;
    }
    let offset = |frame: i32| {
        // Changing the pitch on alternate frames halves the driver's register writes.
        let phase = (4 * (frame % period / 2 * 2) + 3 * period) % (4 * period);
        let height = (phase - 2 * period).abs() - period;
        (f64::from(depth * height) / f64::from(period)).round() as i32
    };
    let bends = (0..period).map(|frame| PitchStep::Bend(offset(frame) - offset(frame + 1)));
    Ok((bends.collect(), vibrato_delay_frames as usize))
}
