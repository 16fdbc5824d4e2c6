//! Encodes a score in the driver's format, except for the addresses, which `layout` adds.

use std::sync::Arc;

use xeo3_format::sound::{Channel, MAX_INSTRUMENTS, ORDER_LOOPS, Streams, event, level, pitch};

use crate::diagnostic::{Diagnostic, SourceLocation};
use crate::parse::music::score::{Event, Instrument, Level, Pitch, PitchStep, Tune};

const MAX_PATTERN_BYTES: usize = 4096;

/// A sequence of levels or of pitch steps.
#[derive(Clone, PartialEq, Eq)]
pub struct Stream {
    pub bytes: Vec<u8>,
    /// The index of the byte that follows the last, if the stream loops.
    pub loop_start: Option<usize>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct EncodedInstrument {
    pub pitch: Stream,
    pub levels: Stream,
}

#[derive(Default)]
pub struct EncodedTune {
    /// Each channel's table.
    pub instruments: [Vec<EncodedInstrument>; 3],
    pub patterns: Vec<Vec<u8>>,
    /// For each channel, the index in `patterns` of each of its plays.
    pub orders: [Vec<usize>; 3],
}

impl EncodedInstrument {
    pub fn from_effect(effect: &Instrument) -> Self {
        let mut levels = encode_levels(&effect.levels, Channel::Harmony);
        // The driver ends an effect on its last level, so a mode before that level has no effect.
        if let [.., mode, _] = levels.bytes[..]
            && mode & 1 << level::MODE_BIT != 0
        {
            levels.bytes.remove(levels.bytes.len() - 2);
        }
        Self { pitch: encode_pitch(&effect.pitch, pitch::EFFECT_BASE), levels }
    }

    fn new(instrument: &Instrument, channel: Channel) -> Self {
        Self {
            pitch: encode_pitch(&instrument.pitch, get_base(instrument)),
            levels: encode_levels(&instrument.levels, channel),
        }
    }
}

impl EncodedTune {
    /// An echo plays the melody's pattern bytes through the harmony's table of instruments. The
    /// echoed patterns are therefore encoded first, and the harmony's table starts with a faded
    /// copy of each instrument that they add to the melody's.
    pub fn new(tune: &Tune) -> Self {
        let mut encoder = TuneEncoder::default();
        let echoes =
            tune.orders[Channel::Harmony as usize].plays.iter().filter(|play| play.is_echo);
        echoes.for_each(|play| _ = encoder.add_pattern(&play.events, Channel::Melody));
        let [melody_table, _, harmony_table] = &mut encoder.tune.instruments;
        for index in 0..melody_table.len() {
            let source = encoder.instruments.iter().find(|entry| entry.index == index);
            harmony_table.extend(source.map(|source| {
                EncodedInstrument::new(&source.value.to_echo(tune.echo_fade), Channel::Harmony)
            }));
        }
        for (channel, order) in Channel::ALL.into_iter().zip(&tune.orders) {
            for play in &order.plays {
                let table = if play.is_echo { Channel::Melody } else { channel };
                let pattern = encoder.add_pattern(&play.events, table);
                encoder.tune.orders[channel as usize].push(pattern);
            }
        }
        encoder.tune
    }

    pub fn check_size(&self, file: &SourceLocation) -> Result<(), Diagnostic> {
        for (channel, table) in Channel::ALL.into_iter().zip(&self.instruments) {
            let (name, count) = (channel.name(), table.len());
            if count > MAX_INSTRUMENTS {
                let message =
                    format!("`{name}` plays {count} instruments, maximum is {MAX_INSTRUMENTS}");
                return Err(file
                    .error(message)
                    .help("each set of chord intervals counts as an instrument"));
            }
        }
        let byte_count: usize = self.patterns.iter().map(Vec::len).sum();
        if byte_count > MAX_PATTERN_BYTES {
            let message = format!(
                "this tune's patterns take {byte_count} bytes, maximum is {MAX_PATTERN_BYTES}"
            );
            return Err(file
                .error(message)
                .help("repeat or transpose a pattern instead of adding one"));
        }
        Ok(())
    }
}

#[derive(Default)]
struct TuneEncoder {
    tune: EncodedTune,
    instruments: Vec<CacheEntry<Instrument>>,
    patterns: Vec<CacheEntry<[Event]>>,
}

/// Records that `value` has been encoded for `channel`, and the index of the result.
struct CacheEntry<T: ?Sized> {
    value: Arc<T>,
    channel: Channel,
    index: usize,
}

fn find_cached<T: ?Sized>(
    cache: &[CacheEntry<T>],
    value: &Arc<T>,
    channel: Channel,
) -> Option<usize> {
    let mut entries = cache.iter().filter(|entry| entry.channel == channel);
    entries.find(|entry| Arc::ptr_eq(&entry.value, value)).map(|entry| entry.index)
}

impl TuneEncoder {
    /// Returns the pattern's index. Its instruments are added to the table of `channel`.
    fn add_pattern(&mut self, events: &Arc<[Event]>, channel: Channel) -> usize {
        if let Some(index) = find_cached(&self.patterns, events, channel) {
            return index;
        }
        let mut bytes = Vec::new();
        let (mut last_instrument, mut last_steps) = (None, None);
        for Event { instrument, note, steps } in events.iter() {
            let index = self.add_instrument(instrument, channel);
            if last_instrument.replace(index) != Some(index) {
                bytes.push(event::INSTRUMENT | (index * Streams::SIZE / 2) as u8);
            }
            if last_steps.replace(steps) != Some(steps) {
                bytes.push(*steps as u8);
            }
            bytes.push(match note {
                Some(note) => event::FIRST_NOTE + (note + get_base(instrument)) as u8,
                None if instrument.levels.iter().all(|level| level.volume == 0) => event::REST,
                None => event::DRUM,
            });
        }
        bytes.push(event::END);
        let index = intern(&mut self.tune.patterns, bytes);
        self.patterns.push(CacheEntry { value: Arc::clone(events), channel, index });
        index
    }

    fn add_instrument(&mut self, instrument: &Arc<Instrument>, channel: Channel) -> usize {
        find_cached(&self.instruments, instrument, channel).unwrap_or_else(|| {
            let table = &mut self.tune.instruments[channel as usize];
            let index = intern(table, EncodedInstrument::new(instrument, channel));
            // Each chord in the source has its own instrument, so the cache must be bounded.
            if self.instruments.iter().all(|entry| (entry.channel, entry.index) != (channel, index))
            {
                self.instruments.push(CacheEntry { value: Arc::clone(instrument), channel, index });
            }
            index
        })
    }
}

/// Returns the semitones that are moved from the instrument's pitch steps to its notes, so that
/// the lowest step encodes as `FIRST_STEP`.
fn get_base(instrument: &Instrument) -> i32 {
    match instrument.pitch.semitone_range() {
        Some((lowest, _)) if !instrument.is_fixed => lowest,
        _ => pitch::DRUM_BASE,
    }
}

/// Returns `OrderEntry::transposition`. The driver subtracts `event::REST` from a note byte, and
/// adds this to get the voice's base.
pub fn encode_transposition(semitones: i32, is_last: bool) -> u8 {
    let correction = pitch::FIRST_BASE - i32::from(event::FIRST_NOTE - event::REST);
    ((semitones + correction) << 1) as u8 | if is_last { ORDER_LOOPS } else { 0 }
}

/// Returns the index of `item` in `items`, and appends it if it is absent.
fn intern<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|other| *other == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

fn encode_levels(levels: &[Level], channel: Channel) -> Stream {
    let mut bytes = Vec::new();
    let mut last_mode = None;
    let mut runs = levels.chunk_by(Level::eq).peekable();
    while let Some(run) = runs.next() {
        let Level { volume, noise, .. } = run[0];
        // The harmony has priority on the noise generator, so it releases it while silent.
        let noise = noise.filter(|_| volume > 0 || channel != Channel::Harmony);
        let mode = encode_mode(Level { noise, ..run[0] });
        let holds: Vec<u8> = if runs.peek().is_none() {
            vec![level::SUSTAIN]
        } else {
            let chunks = run.chunks(level::MAX_HOLD_FRAMES);
            chunks.map(|chunk| (chunk.len() as u8 - 1) * level::ONE_FRAME).collect()
        };
        for hold in holds {
            let is_new_mode = last_mode.replace(mode) != Some(mode);
            if channel.has_noise() && (is_new_mode || volume == level::ENVELOPE) {
                bytes.push(mode);
            }
            bytes.push(hold | volume);
        }
    }
    Stream { bytes, loop_start: None }
}

fn encode_mode(Level { has_tone, noise, .. }: Level) -> u8 {
    // The period's lowest bit rotates to NOISE_ON_BIT, so every period is odd.
    let noise = noise.map_or(0, |noise| (2 * noise + 1).rotate_right(level::NOISE_ROTATION));
    1 << level::MODE_BIT | u8::from(!has_tone) << level::TONE_OFF_BIT | noise
}

/// `base` is the number of semitones that the driver adds to each step.
fn encode_pitch(Pitch { intro, cycle }: &Pitch, base: i32) -> Stream {
    let encode_bend = |bend: i32| (pitch::ZERO_BEND + bend) as u8 & !pitch::LOOPS;
    let encode_steps = |steps: &[PitchStep]| -> Vec<u8> {
        let steps = steps.iter().enumerate().flat_map(|(index, step)| match *step {
            PitchStep::Semitones(_) if steps[..index].last() == Some(step) => vec![pitch::HOLD],
            PitchStep::Semitones(semitones) => vec![(pitch::FIRST_STEP + semitones - base) as u8],
            PitchStep::Bend(0) => vec![pitch::HOLD],
            PitchStep::Bend(bend) => vec![encode_bend(bend)],
            PitchStep::StartEnvelope(envelope) => {
                let offset = pitch::ENVELOPE_PERIODS_OFFSET - pitch::FIRST_BASE
                    + envelope.get_ramp_note(-base);
                vec![pitch::START_ENVELOPE, envelope.shape as u8, offset as u8]
            }
        });
        steps.collect()
    };
    let (mut bytes, mut cycle) = (encode_steps(intro), encode_steps(cycle));
    // `HOLD` cannot loop, and a zero bend rewrites the period, so start the cycle a step later.
    if cycle.last() == Some(&pitch::HOLD) {
        bytes.push(cycle[0]);
        cycle.rotate_left(1);
    }
    let loop_start = cycle.last_mut().map(|last| {
        *last = pitch::LOOPS | if *last == pitch::HOLD { encode_bend(0) } else { *last };
        bytes.len()
    });
    if cycle.is_empty() {
        while bytes.pop_if(|last| *last == pitch::HOLD).is_some() {}
        bytes.push(pitch::END);
    }
    bytes.extend(cycle);
    Stream { bytes, loop_start }
}
