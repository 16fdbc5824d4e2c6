//! Pitch and tempo, measured on the samples from a model of the chip.

use aym::{AyMode, AymBackend, AymPrecise, SoundChip};
use xeo3_format::sound::AY_CLOCK;

use crate::harness::start_test_tune;

const SAMPLE_RATE: usize = 44_100;
const SAMPLES_PER_FRAME: usize = SAMPLE_RATE / 50;

fn render_samples(tune: &str, frames: usize) -> Vec<f64> {
    let mut harness = start_test_tune(tune, "");
    let mut chip = AymPrecise::new(SoundChip::AY, AyMode::Mono, AY_CLOCK as usize, SAMPLE_RATE);
    let mut samples = Vec::new();
    for (register, value) in (0..=13).zip(harness.machine.ay_registers()) {
        chip.write_register(register, value);
    }
    harness.machine.log_ay_writes();
    for _ in 0..frames {
        harness.run_frame();
        for write in harness.machine.take_ay_writes() {
            chip.write_register(write.register, write.value);
        }
        samples.extend((0..SAMPLES_PER_FRAME).map(|_| chip.next_sample().left));
    }
    samples
}

/// Returns the indexes at which the signal rises through half its maximum.
fn find_rising_edges(samples: &[f64]) -> Vec<usize> {
    let middle = samples.iter().copied().fold(0.0, f64::max) / 2.0;
    (1..samples.len())
        .filter(|&offset| samples[offset - 1] < middle && samples[offset] >= middle)
        .collect()
}

/// Returns the frequency in Hz of events at these sample indexes.
fn measure_frequency(events: &[usize]) -> f64 {
    (events.len() - 1) as f64 * SAMPLE_RATE as f64 / (events[events.len() - 1] - events[0]) as f64
}

#[test]
fn notes_are_in_tune_on_every_channel() {
    for (channel, note, hertz) in [
        ("bass", "c2", 65.41),
        ("harmony", "f#3", 185.0),
        ("melody", "a4", 440.0),
        ("melody", "e6", 1318.5),
    ] {
        let tune = format!("instrument it\nvolume 15\npattern p\nit {note}:8\nplay\n{channel} p");
        let cents = 1200.0
            * (measure_frequency(&find_rising_edges(
                &render_samples(&tune, 12)[SAMPLES_PER_FRAME..],
            )) / hertz)
                .log2();
        assert!(cents.abs() < 5.0, "{note} is {cents} cents out");
    }
}

#[test]
fn envelope_alone_sounds_at_the_pitch_of_the_note() {
    for (envelope, note, hertz) in
        [("saw", "a2", 110.0), ("saw -12", "e3", 82.41), ("triangle", "c2", 65.41)]
    {
        let tune = format!(
            "instrument it\nvolume 0 envelope\ntone off\nenvelope {envelope}\n\
             pattern p\nit {note}:8\nplay\nbass p"
        );
        let edges = find_rising_edges(&render_samples(&tune, 30)[2 * SAMPLES_PER_FRAME..]);
        let cents = 1200.0 * (measure_frequency(&edges) / hertz).log2();
        assert!(cents.abs() < 5.0, "{envelope}: {note} is {cents} cents out of tune");
    }
}

#[test]
fn beats_come_at_the_tempo() {
    for tempo in [94, 140, 188] {
        let tune = format!(
            "tempo {tempo}\ninstrument it\nvolume 15*2 0\npattern p\nit a6:4\nplay\nmelody p"
        );
        let find_rising_edges = find_rising_edges(&render_samples(&tune, 130));
        let after_silence =
            find_rising_edges.array_windows().filter(|[one, next]| next - one > SAMPLES_PER_FRAME);
        let beats: Vec<usize> = find_rising_edges[..1]
            .iter()
            .copied()
            .chain(after_silence.map(|pair| pair[1]))
            .collect();
        let measured = 60.0 * measure_frequency(&beats);
        assert!((measured / f64::from(tempo) - 1.0).abs() < 0.01, "{tempo} plays at {measured}");
    }
}
