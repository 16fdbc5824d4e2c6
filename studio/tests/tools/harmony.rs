//! How much of the harmony survives the effects of real play. `--nocapture` prints the figures.

use xeo3_assets::diagnostic::Diagnostics;
use xeo3_assets::parse::music::Music;
use xeo3_assets::parse::music::score::Tune;
use xeo3_assets::source_tree::SourceTree;
use xeo3_engine::audio::{EFFECTS_ON, MAILBOX, MUSIC_ON};
use xeo3_format::sound::{ATTACK_FRAMES, Channel, FRAME_TIME, SILENCE, get_step_time};
use xeo3_game::{Game, Options};
use xeo3_machine::Model;
use xeo3_studio::session::{Controls, Session};
use xeo3_testing::sources::{Built, create_level_options, get_project_root};

const FRAME_COUNT: usize = 2200;
/// The frames from a tune's request to its first note.
const LEAD_IN_FRAMES: usize = 4;
/// The ship moves up for this many frames, then down for as many.
const SWEEP_FRAMES: usize = 60;

/// Restarts tune `tune_number` and plays with fire held. Returns the volume and the audible tone
/// period of channel C in each frame.
fn record_channel(game: &Game, tune_number: u8, enabled: u8) -> Vec<(u8, u16)> {
    let mut session = Session::playing(game, Model::Spectrum128);
    session.run_frames(10, &[]);
    session.write_bytes(MAILBOX.enabled, &[enabled]);
    session.write_bytes(MAILBOX.tune, &[tune_number]);
    session.run_frames(LEAD_IN_FRAMES, &[]);
    let frames = (0..FRAME_COUNT).map(|frame| {
        session.run_frame(&Controls::firing([0, [-1, 1][frame / SWEEP_FRAMES % 2]]).keys());
        let [_, _, _, _, low, high, _, mixer, _, _, volume, ..] = session.machine.ay_registers();
        let has_tone = volume > 0 && mixer & 0b100 == 0;
        (volume, if has_tone { u16::from_le_bytes([low, high]) } else { 0 })
    });
    frames.collect()
}

/// Returns the first frame and the first volume of each of the harmony's notes and drums.
fn list_notes(tune: &Tune) -> Vec<(usize, u8)> {
    let (mut notes, mut time) = (Vec::new(), usize::from(FRAME_TIME / 2));
    for play in &tune.orders[Channel::Harmony as usize].plays {
        for event in play.events.iter() {
            let echo = play.is_echo.then(|| event.instrument.to_echo(tune.echo_fade));
            let volume = echo.as_ref().unwrap_or(&event.instrument).levels[0].volume;
            notes.extend((volume > 0).then_some((time / usize::from(FRAME_TIME), volume)));
            time += event.steps * usize::from(get_step_time(tune.tempo));
        }
    }
    notes
}

/// A note counts as heard if its first `ATTACK_FRAMES` are exactly as with effects disabled.
#[test]
fn most_harmony_notes_are_heard_with_fire_held() {
    let music =
        Music::read(&SourceTree::open(&get_project_root()).unwrap(), &mut Diagnostics::default());
    let tune_names = ["wreck", "ice", "reactor", "hive", "mine", "fortress"];
    let percentages = (1..).zip(tune_names).map(|(level, name): (u8, _)| {
        let index = music.tunes.iter().position(|tune| tune.name == name).unwrap();
        let options = Options { invincible: true, ..create_level_options(&level.to_string()) };
        let built = Built::from(&get_project_root(), &options);
        let [expected, actual] = [MUSIC_ON, MUSIC_ON | EFFECTS_ON]
            .map(|enabled| record_channel(&built.game, SILENCE + 1 + index as u8, enabled));

        // The comparison ends early if the level changes to a boss's tune.
        let notes = list_notes(&music.tunes[index].tune).into_iter();
        let attacks: Vec<_> = notes
            .map(|(start, volume)| (start..start + usize::from(ATTACK_FRAMES), volume))
            .take_while(|(attack, volume)| {
                attack.end <= FRAME_COUNT && expected[attack.start].0 == *volume
            })
            .map(|(attack, _)| actual[attack.clone()] == expected[attack])
            .collect();
        assert!(actual != expected && attacks.len() >= 40, "{name}: {} notes", attacks.len());
        let percentage = 100 * attacks.iter().filter(|&&is_heard| is_heard).count() / attacks.len();
        println!("{name}: {percentage}% of {} notes", attacks.len());
        percentage
    });
    assert!(percentages.min() >= Some(70));
}
