//! The expected chip output for a score, computed without the driver's byte format.

use xeo3_assets::parse::music::score::{Event, Instrument, Order, PitchStep, Tune};
use xeo3_format::sound::{EnvelopeShape, get_envelope_period, get_tone_period, level};

use crate::harness::{ChannelOutput, FrameOutput};

/// Returns an endless sequence of frames. `note` is 0 for a fixed instrument.
pub fn render_instrument(
    instrument: &Instrument,
    note: i32,
) -> impl Iterator<Item = ChannelOutput> {
    let levels = instrument.levels.iter().chain(instrument.levels.last().into_iter().cycle());
    let mut steps = instrument.pitch.intro.iter().chain(instrument.pitch.cycle.iter().cycle());
    let (mut period, mut envelope) = (0, None);
    levels.map(move |level| {
        match steps.next() {
            Some(&PitchStep::Semitones(semitones)) => period = get_tone_period(note + semitones),
            Some(&PitchStep::Bend(bend)) => {
                period = period.wrapping_add_signed(bend as i16) & 0xFFF
            }
            Some(&PitchStep::StartEnvelope(source)) => {
                let (shape, semitones) = match source.shape {
                    EnvelopeShape::Saw => (8, source.semitones),
                    EnvelopeShape::Triangle => (10, source.semitones + 12),
                };
                envelope = Some((shape, get_envelope_period(note + semitones).into()));
            }
            None => {}
        }
        match level.volume {
            0 => ChannelOutput::default(),
            volume => ChannelOutput {
                volume,
                period: level.has_tone.then_some(period),
                noise: level.noise.map(|noise| 2 * noise + 1),
                envelope: envelope.filter(|_| volume == level::ENVELOPE),
            },
        }
    })
}

/// Returns the frame in which `step` starts. A step's length is rounded to a sixteenth of a frame.
pub fn get_step_frame(tune: &Tune, step: usize) -> usize {
    (step * (16.0 * 750.0 / f64::from(tune.tempo)).round() as usize + 8) / 16
}

/// Returns the number of steps before the tune's loop, and the number in it.
pub fn count_steps(tune: &Tune) -> [usize; 2] {
    let Order { plays, loop_start } = &tune.orders[0];
    let (intro, cycle) = plays.split_at(*loop_start);
    [intro, cycle].map(|plays| plays.iter().map(|play| play.count_steps()).sum())
}

/// Returns enough frames to play the tune once and restart its loop.
pub fn count_frames_to_loop(tune: &Tune) -> usize {
    get_step_frame(tune, count_steps(tune).iter().sum::<usize>() + 64)
}

pub fn render_tune(tune: &Tune, frame_count: usize) -> Vec<FrameOutput> {
    let [melody, bass, harmony] = tune.orders.each_ref().map(|order| {
        let mut frames = Vec::new();
        for (start, event) in list_events(tune, order).take_while(|(start, _)| *start < frame_count)
        {
            frames.truncate(start);
            // Rounding can add one frame, which the next event removes if it is not needed.
            let output = render_instrument(&event.instrument, event.note.unwrap_or(0));
            frames.extend(output.take(get_step_frame(tune, event.steps) + 1));
        }
        frames
    });
    (0..frame_count).map(|frame| mix_noise([melody[frame], bass[frame], harmony[frame]])).collect()
}

/// Returns an endless sequence of start frames and events, with transposition and echo applied.
pub fn list_events(tune: &Tune, order: &Order) -> impl Iterator<Item = (usize, Event)> {
    let plays = order.plays.iter().chain(order.plays[order.loop_start..].iter().cycle());
    let events = plays.flat_map(|play| play.events.iter().map(move |event| (play, event.clone())));
    events.scan(0, |step, (play, mut event)| {
        let start = get_step_frame(tune, *step);
        *step += event.steps;
        event.note = event.note.map(|note| note + play.transposition);
        if play.is_echo {
            event.instrument = event.instrument.to_echo(tune.echo_fade).into();
        }
        Some((start, event))
    })
}

/// The chip has one noise generator, and the harmony's period has priority.
fn mix_noise([melody, mut bass, harmony]: FrameOutput) -> FrameOutput {
    bass.noise = bass.noise.map(|own| harmony.noise.unwrap_or(own));
    [melody, bass, harmony]
}
