//! The game's own tunes and effects. `--nocapture` prints their times and sizes.

use xeo3_assets::parse::music::score::Tune;
use xeo3_codegen::Image;
use xeo3_engine::audio::{MAILBOX, MAX_TICK_T_STATES};
use xeo3_format::banks::SOUND_BANK;
use xeo3_format::sound::Channel::Harmony;
use xeo3_format::sound::{ATTACK_FRAMES, SILENCE, get_envelope_period, get_tone_period};

use crate::harness::{SoundHarness, compile_game_sound, create_linker, test_location};
use crate::model::{self, count_frames_to_loop};

const LEVEL_TUNES: [&str; 6] = ["wreck", "ice", "reactor", "hive", "mine", "fortress"];
/// Each firing effect, with the frames between shots of the fastest weapon that uses it.
const WEAPONS: [(&str, usize); 5] =
    [("shot", 6), ("twin", 6), ("blade", 5), ("laser", 4), ("plasma", 14)];
const MAX_MEAN_T_STATES: u32 = 1000;

fn clone_tunes(harness: &SoundHarness) -> Vec<(String, Tune)> {
    harness.sound.tunes().map(|(name, tune)| (name.into(), tune.clone())).collect()
}

#[test]
fn every_tune_matches_the_model() {
    let mut harness = SoundHarness::new(compile_game_sound());
    for (name, tune) in clone_tunes(&harness) {
        harness.start_tune(&name);
        let frames = model::render_tune(&tune, count_frames_to_loop(&tune));
        for (frame, expected) in frames.into_iter().enumerate() {
            assert_eq!(harness.run_frame(), expected, "{name}, frame {frame}");
        }
    }
}

#[test]
fn every_effect_matches_the_model_and_is_distinct() {
    let mut harness = SoundHarness::new(compile_game_sound());
    let effects = harness.sound.effects().map(|(name, effect)| (name.to_owned(), effect.clone()));
    let mut earlier = Vec::new();
    for (name, effect) in effects.collect::<Vec<_>>() {
        // Restarting the tune keeps the request out of a step's frame, which would postpone it.
        harness.write_mailbox(MAILBOX.tune, SILENCE);
        harness.request_effect(&name);
        let frames = harness.run_frames(effect.levels.len() + 1);
        let actual: Vec<_> = frames.iter().map(|frame| frame[Harmony as usize]).collect();
        let expected: Vec<_> = model::render_instrument(&effect, 0).take(actual.len()).collect();
        assert_eq!(actual, expected, "{name}");
        assert!(!earlier.contains(&actual), "{name}");
        earlier.push(actual);
    }
}

#[test]
fn tick_time_is_within_limits_with_any_effects() {
    let mut harness = SoundHarness::new(compile_game_sound());
    let effects: Vec<String> = harness.sound.effects().map(|(name, _)| name.into()).collect();
    for (name, tune) in clone_tunes(&harness) {
        // Frames between requests: no effects, busy play, and the worst case.
        let [music_only, with_effects, worst] = [usize::MAX, 7, 1].map(|interval| {
            harness.tick_t_states.clear();
            harness.start_tune(&name);
            for frame in 1..count_frames_to_loop(&tune) {
                match (frame % interval, interval) {
                    (0, 1) => harness.request_effect(effects.last().unwrap()),
                    (0, _) if frame % 5 == 0 => {
                        harness.request_effect(&effects[frame / interval / 5 % effects.len()])
                    }
                    (0, _) => harness.request_effect("shot"),
                    _ => {}
                }
                harness.run_frame();
            }
            let times = &harness.tick_t_states;
            let result =
                (times.iter().sum::<u32>() / times.len() as u32, *times.iter().max().unwrap());
            harness.run_frames(250);
            result
        });
        println!(
            "{name}: mean and maximum T alone {music_only:?}, busy {with_effects:?}, worst case {worst:?}"
        );
        assert!(music_only.0.max(with_effects.0) <= MAX_MEAN_T_STATES, "{name}");
        assert!(music_only.1.max(with_effects.1).max(worst.1) <= MAX_TICK_T_STATES, "{name}");
    }
}

/// A note or drum counts as heard if its first `ATTACK_FRAMES` are exactly as without effects.
#[test]
fn harmony_and_shots_are_both_heard_with_fire_held() {
    let mut harness = SoundHarness::new(compile_game_sound());
    let is_played_in_combat = |name: &str| LEVEL_TUNES.contains(&name) || name.ends_with("boss");
    for (name, tune) in
        clone_tunes(&harness).into_iter().filter(|(name, _)| is_played_in_combat(name))
    {
        let frame_count = count_frames_to_loop(&tune);
        let expected = model::render_tune(&tune, frame_count);
        let events = model::list_events(&tune, &tune.orders[Harmony as usize]);
        let attacks = events.map(|(start, _)| start..start + usize::from(ATTACK_FRAMES));
        let attacks: Vec<_> = attacks
            .take_while(|attack| attack.end <= frame_count)
            .filter(|attack| expected[attack.start][Harmony as usize].volume > 0)
            .collect();
        for (weapon, interval) in WEAPONS {
            let (_, effect) = harness.sound.effects().find(|(other, _)| *other == weapon).unwrap();
            let shot_start = model::render_instrument(effect, 0).next().unwrap();
            harness.start_tune(&name);
            let (mut actual, mut shot_count) = (Vec::new(), 0);
            for frame in 0..frame_count {
                if frame % interval == 0 {
                    harness.request_effect(weapon);
                }
                let was_pending = harness.read_mailbox(MAILBOX.effect) != 0;
                actual.push(harness.run_frame()[Harmony as usize]);
                let is_accepted = was_pending && harness.read_mailbox(MAILBOX.effect) == 0;
                shot_count += usize::from(is_accepted && actual[frame] == shot_start);
            }
            let is_unchanged = |frame: usize| actual[frame] == expected[frame][Harmony as usize];
            let note_count =
                attacks.iter().filter(|&attack| attack.clone().all(is_unchanged)).count();
            let note_percent = 100 * note_count / attacks.len();
            let shot_percent = 100 * shot_count / frame_count.div_ceil(interval);
            println!("{name}, {weapon}: {note_percent}% of notes, {shot_percent}% of shots");
            assert!(note_percent >= 70 && shot_percent >= 50, "{name}, {weapon}");
        }
    }
}

#[test]
fn every_tune_uses_echo_and_an_envelope_that_is_in_tune() {
    for (name, tune) in compile_game_sound().tunes() {
        assert!(tune.orders[Harmony as usize].plays.iter().any(|play| play.is_echo), "{name}");
        let frame_count = count_frames_to_loop(tune);
        let events = tune.orders.iter().flat_map(|order| {
            model::list_events(tune, order).take_while(|(start, _)| *start < frame_count)
        });
        let errors = events.filter_map(|(_, event)| {
            let note = event.instrument.pitch.envelope()?.get_ramp_note(event.note?);
            let ratio =
                16.0 * f64::from(get_envelope_period(note)) / f64::from(get_tone_period(note));
            Some(1200.0 * ratio.log2().abs())
        });
        let max_cents = errors.reduce(f64::max).unwrap_or_else(|| panic!("{name} has no envelope"));
        assert!(max_cents <= 22.0, "{name}: the envelope is {max_cents:.0} cents out of tune");
    }
}

#[test]
fn level_tunes_last_45_seconds_before_repeating() {
    let sound = compile_game_sound();
    for name in LEVEL_TUNES {
        let (_, tune) = sound.tunes().find(|(other, _)| *other == name).unwrap();
        let frame_count = model::get_step_frame(tune, model::count_steps(tune)[1]);
        println!("{name}: a loop of {} s", frame_count / 50);
        assert!(frame_count >= 45 * 50, "{name}");
    }
}

fn count_bytes(image: &Image, is_counted: impl Fn(&str) -> bool) -> usize {
    let sections =
        image.sections().iter().filter(|it| it.bank == SOUND_BANK && is_counted(&it.name));
    sections.map(|section| section.size).sum()
}

#[test]
fn driver_effects_and_tunes_are_within_size_limits() {
    let sound = compile_game_sound();
    let without_tunes = create_linker(&sound).link().unwrap();
    let effects = count_bytes(&without_tunes, |name| {
        name.starts_with("effects.") || name.ends_with("EFFECTS")
    });
    let driver = count_bytes(&without_tunes, |_| true) - effects;
    println!("driver: {driver} bytes, effects: {effects}");
    assert!(driver <= 1700 && effects <= 716);

    // A shared stream is counted for the first tune that uses it.
    let mut total = driver + effects;
    for (name, _) in sound.tunes() {
        sound.request_tune(name, 0, &test_location()).unwrap();
        let size =
            count_bytes(&create_linker(&sound).unchecked().link().unwrap(), |_| true) - total;
        println!("{name}: {size} bytes");
        total += size;
        assert!(size <= 1024, "{name}");
    }
    println!("in all: {total} bytes");
    assert!(total <= 8700, "{total} bytes");
}
