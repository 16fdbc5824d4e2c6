//! The mailbox, and how effects and the harmony share channel C.

use xeo3_engine::audio::{EFFECTS_ON, MAILBOX, MUSIC_ON};
use xeo3_format::banks::SOUND_BANK;
use xeo3_format::sound::Channel::{Bass, Harmony, Melody};
use xeo3_format::sound::SILENCE;
use xeo3_machine::Registers;

use crate::harness::{
    ChannelOutput, FrameOutput, LEAD_IN_FRAMES, SoundHarness, compile_valid, create_linker,
    get_periods, get_volumes, start_test_tune, test_location,
};

const TUNE: &str = "
    tempo 150
    instrument organ
        volume 12*3 10
    instrument hiss
        volume 8
        noise 2
    pattern long
        organ a4:8
    pattern short
        organ c5:2 e5:2 c5:2 e5:2
    pattern noisy
        hiss a3:8
    play
        melody long
        bass noisy
        harmony short";

const EFFECTS: &str = "
    effect low
        volume 3 2 1
        pitch a5
    effect high
        volume 15 14 13 11
        noise 7
        tone off";

const SILENT: FrameOutput =
    [ChannelOutput { volume: 0, period: None, noise: None, envelope: None }; 3];

/// Returns a harness in the frame after a step, where a request starts at once.
fn create_harness_after_step() -> SoundHarness {
    let mut harness =
        start_test_tune(&TUNE.replace("harmony short", "").replace("150", "50"), EFFECTS);
    harness.run_frame();
    harness
}

fn create_harness() -> SoundHarness {
    start_test_tune(TUNE, EFFECTS)
}

/// The harmony's volumes, with the effects in each element of `requests` requested before a frame.
fn record_harmony_volumes(harness: &mut SoundHarness, requests: &[&str]) -> Vec<u8> {
    let frames = requests.iter().map(|names| {
        names.split_whitespace().for_each(|name| harness.request_effect(name));
        harness.run_frame()
    });
    get_volumes(&frames.collect::<Vec<_>>(), Harmony)
}

#[test]
fn effect_suspends_the_harmony_note_and_changes_nothing_else() {
    let (mut expected, mut harness) = (create_harness().run_frames(60), create_harness());
    let mut actual = harness.run_frames(2);
    harness.request_effect("low");
    actual.extend(harness.run_frames(58));
    assert_eq!(get_volumes(&actual[..8], Harmony), [12, 12, 3, 2, 1, 12, 12, 10]);
    assert_eq!(get_periods(&actual[1..6], Harmony), [212, 126, 126, 126, 212]);
    for frame in 2..7 {
        expected[frame][Harmony as usize] = actual[frame][Harmony as usize];
    }
    assert_eq!(actual, expected);
}

/// Returns the harmony's volumes from `request_frame` on, when `low` is a background effect.
fn record_with_background(tune: &str, request_frame: usize, effect: &str) -> Vec<u8> {
    let mut harness =
        start_test_tune(tune, &EFFECTS.replace("effect high", "harmony\neffect high"));
    harness.run_frames(request_frame);
    record_harmony_volumes(&mut harness, &[effect, "", "", "", "", "", ""])
}

#[test]
fn background_effect_waits_for_the_attack_of_a_note() {
    assert_eq!(record_with_background(TUNE, 1, "low"), [12, 12, 10, 3, 2, 1, 10]);
    assert_eq!(record_with_background(TUNE, 1, "high"), [15, 14, 13, 11, 12, 12, 12]);
}

#[test]
fn note_ends_only_a_background_effect() {
    assert_eq!(record_with_background(TUNE, 8, "low"), [3, 2, 12, 12, 12, 10, 10]);
    assert_eq!(record_with_background(TUNE, 8, "high"), [15, 14, 13, 11, 0, 12, 12]);
}

#[test]
fn drum_and_lowest_note_end_a_background_effect() {
    for event in ["drum:2", "c1:2"] {
        let tune = TUNE.replace("organ c5:2 e5:2", &format!("organ c5:2 {event}"));
        let tune = format!("{tune}\ninstrument drum\nvolume 12\npitch a3");
        assert_eq!(record_with_background(&tune, 9, "low")[..3], [3, 12, 12], "{event}");
    }
}

#[test]
fn rest_does_not_end_a_background_effect() {
    let tune = TUNE.replace("organ c5:2 e5:2", "organ c5:2 rest:2");
    assert_eq!(record_with_background(&tune, 9, "low"), [3, 2, 1, 0, 0, 0, 0]);
}

#[test]
fn request_in_the_frame_of_a_step_starts_one_frame_later() {
    assert_eq!(record_with_background(TUNE, 5, "low"), [10, 3, 2, 1, 10, 12, 12]);
}

#[test]
fn pause_silences_and_restores_the_envelope() {
    let tune = "instrument it\nvolume 9 envelope\nenvelope saw\npattern p\nit a2:8\nplay\nbass p";
    let mut harness = start_test_tune(tune, "");
    let expected = harness.run_frames(3)[2];
    assert_eq!(expected[Bass as usize].envelope, Some((8, 63)));
    harness.write_mailbox(MAILBOX.enabled, 0);
    assert_eq!(harness.run_frame(), SILENT);
    harness.write_mailbox(MAILBOX.enabled, MUSIC_ON);
    assert_eq!(harness.run_frame(), expected);
}

#[test]
fn effect_releases_the_noise_generator() {
    let mut harness = create_harness();
    harness.run_frames(1);
    harness.request_effect("high");
    let noises: Vec<_> =
        harness.run_frames(6).iter().map(|frame| frame[Bass as usize].noise.unwrap()).collect();
    assert_eq!(noises, [15, 15, 15, 15, 5, 5]);
}

#[test]
fn only_equal_or_higher_priority_interrupts_an_effect() {
    assert_eq!(
        record_harmony_volumes(&mut create_harness_after_step(), &["low", "", "low", "high", ""]),
        [3, 2, 3, 15, 14]
    );
    let requests = ["high", "low", "", "low", "", "", "low"];
    assert_eq!(
        record_harmony_volumes(&mut create_harness_after_step(), &requests),
        [15, 14, 13, 11, 0, 0, 3]
    );
}

#[test]
fn the_higher_of_two_requests_in_a_frame_wins() {
    for requests in ["low high", "high low"] {
        assert_eq!(record_harmony_volumes(&mut create_harness_after_step(), &[requests]), [15]);
    }
}

#[test]
fn disabling_effects_stops_the_current_one_and_ignores_requests() {
    let mut harness = create_harness();
    harness.run_frame();
    assert_eq!(record_harmony_volumes(&mut harness, &["high"]), [15]);
    harness.write_mailbox(MAILBOX.enabled, MUSIC_ON);
    assert_eq!(record_harmony_volumes(&mut harness, &["high"; 6]), [12, 12, 12, 10, 10, 10]);
    assert_eq!(harness.read_mailbox(MAILBOX.effect), 0);
}

#[test]
fn effects_alone_leave_the_other_channels_silent() {
    let mut harness = create_harness();
    harness.run_frames(2);
    harness.write_mailbox(MAILBOX.enabled, EFFECTS_ON);
    assert_eq!(harness.run_frames(30), [SILENT; 30]);
    harness.request_effect("low");
    let actual = harness.run_frames(30);
    assert_eq!(get_volumes(&actual[..3], Harmony), [3, 2, 1]);
    assert_eq!([get_volumes(&actual, Melody), get_volumes(&actual, Bass)], [[0; 30]; 2]);
    assert_eq!(actual[3..], [SILENT; 27]);
}

#[test]
fn pause_at_any_frame_is_silent_and_resumes_exactly() {
    let expected = create_harness().run_frames(60);
    let mut harness = create_harness();
    for pause_frame in 1..=12 {
        harness.start_tune("test");
        harness.run_frames(pause_frame);
        harness.write_mailbox(MAILBOX.enabled, 0);
        harness.request_effect("high");
        assert_eq!(harness.run_frames(9), [SILENT; 9]);
        harness.write_mailbox(MAILBOX.enabled, MUSIC_ON | EFFECTS_ON);
        assert_eq!(harness.run_frames(61 - pause_frame), expected[pause_frame - 1..]);
    }
}

#[test]
fn tune_requested_during_pause_starts_after_it() {
    let (expected, mut harness) = (create_harness().run_frames(20), create_harness());
    harness.run_frames(7);
    harness.write_mailbox(MAILBOX.enabled, 0);
    harness.start_tune("test");
    harness.write_mailbox(MAILBOX.enabled, MUSIC_ON);
    assert_eq!(harness.run_frames(LEAD_IN_FRAMES), [SILENT; LEAD_IN_FRAMES]);
    assert_eq!(harness.run_frames(20), expected);
}

#[test]
fn silence_stops_the_music_at_once_but_not_an_effect() {
    let mut harness = create_harness();
    harness.run_frames(2);
    harness.write_mailbox(MAILBOX.tune, SILENCE);
    harness.request_effect("low");
    let actual = harness.run_frames(400);
    assert_eq!([harness.read_mailbox(MAILBOX.tune), harness.read_mailbox(MAILBOX.effect)], [0, 0]);
    assert_eq!(actual[0].map(|channel| channel.volume), [0, 0, 3]);
    assert_eq!(get_volumes(&actual[..3], Harmony), [3, 2, 1]);
    assert_eq!(actual[3..], [SILENT; 397]);
}

#[test]
fn the_driver_starts_silent_and_a_held_note_costs_no_writes() {
    let mut harness = SoundHarness::new(compile_valid(&[("test.tune", TUNE)]));
    assert_eq!(harness.run_frames(300), [SILENT; 300]);
    harness.start_tune("test");
    harness.run_frames(4);
    harness.machine.log_ay_writes();
    harness.run_frames(6);
    assert_eq!(harness.machine.take_ay_writes(), []);
}

#[test]
fn unrequested_tune_is_not_linked() {
    let sound = compile_valid(&[("requested.tune", TUNE), ("unused.tune", TUNE)]);
    sound.request_tune("requested", 0, &test_location()).unwrap();
    let image = create_linker(&sound).link().unwrap();
    let has = |name| image.sections().iter().any(|section| section.name.contains(name));
    assert!(has("requested") && !has("unused"));
}

#[test]
fn tick_preserves_other_registers_and_paging_and_writes_only_sound_registers() {
    let mut harness = create_harness();
    harness.machine.log_ay_writes();
    harness.machine.edit_registers(|registers| (registers.ix, registers.iy) = (0x1234, 0x5678));
    let before = harness.machine.clone();
    record_harmony_volumes(&mut harness, &["low", "", "high", "", "", "", ""].repeat(20));

    let others = |registers| Registers { af: 0, bc: 0, de: 0, hl: 0, r: 0, ..registers };
    assert_eq!(others(harness.machine.registers()), others(before.registers()));
    assert_eq!(harness.machine.paging(), SOUND_BANK);
    let is_legal = |register, value| register <= 13 && (register != 7 || value < 0x40);
    assert!(
        harness.machine.take_ay_writes().iter().all(|write| is_legal(write.register, write.value))
    );
}
