//! The validated model of tunes and instruments.

use std::sync::Arc;

use xeo3_format::sound::{EnvelopeShape, MAX_EVENT_STEPS, level};

/// How a note, a drum or an effect sounds, frame by frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instrument {
    /// One for each frame. The last is sustained until the next note.
    pub levels: Vec<Level>,
    pub pitch: Pitch,
    /// Whether the pitch is independent of the note, as for drums and effects.
    pub is_fixed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    /// From 0 to 15, or `level::ENVELOPE`.
    pub volume: u8,
    pub has_tone: bool,
    /// From 0, a hiss, to 15, a rumble.
    pub noise: Option<u8>,
}

/// One step for each frame: `intro` once, then `cycle` repeatedly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pitch {
    pub intro: Vec<PitchStep>,
    pub cycle: Vec<PitchStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PitchStep {
    /// Sets the pitch, in semitones above the played note, or above c1 for a fixed instrument.
    Semitones(i32),
    /// Adds this value to the tone period.
    Bend(i32),
    /// Restarts the hardware envelope, and leaves the tone period unchanged.
    StartEnvelope(Envelope),
}

/// The hardware envelope as a waveform that follows the played note.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Envelope {
    pub shape: EnvelopeShape,
    /// The pitch of the waveform, relative to the played note.
    pub semitones: i32,
}

impl Envelope {
    /// Returns the note of which one cycle lasts as long as one ramp, when `note` is played.
    pub fn get_ramp_note(self, note: i32) -> i32 {
        note + self.semitones + self.shape.ramp_semitones()
    }
}

impl Instrument {
    /// The instrument of a rest.
    pub fn silence() -> Self {
        let levels = vec![Level { volume: 0, has_tone: true, noise: None }];
        Self { levels, pitch: Pitch::default(), is_fixed: true }
    }

    /// Returns a copy that is quieter by `fade`, with no vibrato and no envelope.
    pub fn to_echo(&self, fade: u8) -> Self {
        /// A tone at this volume is about as loud as one that follows the envelope.
        const ENVELOPE_LOUDNESS: u8 = 12;
        let mut echo = self.clone();
        for Level { volume, .. } in &mut echo.levels {
            let original = if *volume == level::ENVELOPE { ENVELOPE_LOUDNESS } else { *volume };
            *volume = original.saturating_sub(fade);
        }
        for step in &mut echo.pitch.intro {
            if let PitchStep::StartEnvelope(_) = step {
                *step = PitchStep::Bend(0);
            }
        }
        // Only a vibrato has several bends in its cycle.
        if let [PitchStep::Bend(_), _, ..] = echo.pitch.cycle[..] {
            echo.pitch.cycle.clear();
        }
        echo
    }

    pub fn has_noise(&self) -> bool {
        self.levels.iter().any(|level| level.noise.is_some() || !level.has_tone)
    }
}

impl Pitch {
    pub fn envelope(&self) -> Option<Envelope> {
        self.intro.iter().find_map(|step| match *step {
            PitchStep::StartEnvelope(envelope) => Some(envelope),
            _ => None,
        })
    }

    /// The minimum and maximum of the `Semitones` steps, if there are any.
    pub fn semitone_range(&self) -> Option<(i32, i32)> {
        let semitones = self.intro.iter().chain(&self.cycle).filter_map(|step| match *step {
            PitchStep::Semitones(semitones) => Some(semitones),
            PitchStep::Bend(_) | PitchStep::StartEnvelope(_) => None,
        });
        semitones.clone().min().zip(semitones.max())
    }
}

/// A note, a drum or a rest.
#[derive(Clone, Debug)]
pub struct Event {
    pub instrument: Arc<Instrument>,
    /// `None` if the instrument is fixed.
    pub note: Option<i32>,
    pub steps: usize,
}

/// One entry of a channel's order: a pattern and its transposition.
#[derive(Clone, Debug)]
pub struct Play {
    pub events: Arc<[Event]>,
    pub transposition: i32,
    /// Whether `events` are the melody's, to be played with [`Instrument::to_echo`].
    pub is_echo: bool,
}

impl Play {
    pub fn rest(steps: usize) -> Self {
        Self { events: Event::rests(steps).collect(), transposition: 0, is_echo: false }
    }

    /// Returns the first `max_steps` steps, with the last event shortened if necessary.
    pub fn truncate(&self, mut max_steps: usize) -> Self {
        if self.count_steps() <= max_steps {
            return self.clone();
        }
        let events = self.events.iter().map_while(|event| {
            let steps = event.steps.min(max_steps);
            max_steps -= steps;
            (steps > 0).then(|| Event { steps, ..event.clone() })
        });
        Self { events: events.collect(), ..self.clone() }
    }

    pub fn has_envelope(&self) -> bool {
        self.events.iter().any(|event| event.instrument.pitch.envelope().is_some())
    }

    pub fn count_steps(&self) -> usize {
        self.events.iter().map(|event| event.steps).sum()
    }
}

impl Event {
    /// Returns rests with a total length of `steps`.
    pub fn rests(steps: usize) -> impl Iterator<Item = Self> {
        let instrument = Arc::new(Instrument::silence());
        (0..steps).step_by(MAX_EVENT_STEPS).map(move |done| Self {
            instrument: Arc::clone(&instrument),
            note: None,
            steps: (steps - done).min(MAX_EVENT_STEPS),
        })
    }
}

/// The sequence that one channel plays. After the last play it continues at index `loop_start`.
#[derive(Clone, Debug, Default)]
pub struct Order {
    pub plays: Vec<Play>,
    pub loop_start: usize,
}

#[derive(Clone, Debug)]
pub struct Tune {
    /// Beats per minute. A beat is four steps.
    pub tempo: u32,
    /// The volume that an echo loses.
    pub echo_fade: u8,
    /// One for each channel.
    pub orders: [Order; 3],
}

impl Default for Tune {
    fn default() -> Self {
        Self { tempo: 125, echo_fade: 4, orders: Default::default() }
    }
}

impl Tune {
    pub fn silence() -> Self {
        let mut tune = Self::default();
        tune.end_in_silence();
        tune
    }

    /// Makes the tune play once, by looping on a rest after it.
    pub fn end_in_silence(&mut self) {
        for order in &mut self.orders {
            order.loop_start = order.plays.len();
            order.plays.push(Play::rest(MAX_EVENT_STEPS));
        }
    }
}
