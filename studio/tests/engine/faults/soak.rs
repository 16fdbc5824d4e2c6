//! Long runs of the shipped game.

use fastrand::Rng;
use xeo3_engine::base::timing::TIME;
use xeo3_format::limits::MAX_SPRITES;
use xeo3_format::records::flag;
use xeo3_machine::{Key, Model};
use xeo3_studio::playthrough::{Ending, Playthrough};
use xeo3_studio::session::Controls;
use xeo3_studio::session::{Difficulty, GameConfig, StartPoint};

use super::create_access_checker;
use super::stacks::StackMonitor;
use crate::verifier::FrameVerifier;
use xeo3_testing::driver::{DOWN, FIRE, LEFT, PAUSE, RIGHT, UP, move_ship};
use xeo3_testing::sources::SHIPPED;

/// Set this in the environment for a longer soak.
const LENGTH_VARIABLE: &str = "XEO3_SOAK_FRAMES";
const USUAL_FRAMES: usize = 8000;
const MIN_EPISODES: usize = 8;
const LONGEST_EPISODE: usize = 12_000;
/// The most frames that may pass with no flip and no `halt`, as when a level is loading.
const LONGEST_STALL: usize = 300;

/// Every so often, puts the ship in front of something that can be hurt: a weak point if there is one.
fn aim_at_actor(playthrough: &mut Playthrough) {
    if playthrough.last_record().in_play && playthrough.frame_count().is_multiple_of(8) {
        let mut actors = playthrough.session.actors();
        actors.retain(|it| it.hits > 0 || it.has(flag::WEAK_POINT));
        let has_weak_point = actors.iter().any(|it| it.has(flag::WEAK_POINT));
        actors.retain(|it| !has_weak_point || it.has(flag::WEAK_POINT));
        if let Some(target) =
            actors.iter().cycle().nth(playthrough.frame_count() / 64 % MAX_SPRITES)
        {
            move_ship(
                &mut playthrough.session,
                (target.x - 40).clamp(8, 200),
                target.y.clamp(8, 150),
            );
        }
    }
}

#[test]
fn playthrough_has_no_access_violation() {
    let setup = GameConfig { is_invincible: true, ..GameConfig::new(StartPoint::WholeGame) };
    let mut playthrough = Playthrough::new(&SHIPPED.game, setup).unwrap();
    playthrough.session.machine.set_access_checker(create_access_checker(&SHIPPED.game));
    while playthrough.last_record().ending.is_none() {
        aim_at_actor(&mut playthrough);
        let is_released = !playthrough.last_record().in_play && playthrough.frame_count() % 8 < 4;
        playthrough.step(Controls { fire: !is_released, ..Controls::default() });
    }
    assert_eq!(
        playthrough.last_record().ending,
        Some(Ending::Finished),
        "{:?}",
        playthrough.last_record()
    );
    playthrough.session.run_frames(1000, &[]);
    assert_eq!(playthrough.session.machine.violations(), []);
}

fn choose_random_keys(rng: &mut Rng) -> Vec<Key> {
    let mut keys: Vec<Key> = [UP, DOWN, LEFT, RIGHT].into_iter().filter(|_| rng.bool()).collect();
    keys.extend((rng.u8(..4) > 0).then_some(FIRE));
    match rng.u8(..100) {
        0 => Key::ALL.to_vec(),
        1..20 => rng.choice(Key::ALL).into_iter().collect(),
        20..22 => vec![PAUSE],
        _ => keys,
    }
}

/// Every fourth starts on the title, and the rest anywhere that a life can.
fn choose_random_config(episode: usize, rng: &mut Rng) -> GameConfig {
    let level = rng.usize(..SHIPPED.game.levels.len());
    let start_point = match rng.usize(..=SHIPPED.game.levels[level].layout.checkpoints.len()) {
        _ if episode.is_multiple_of(4) => StartPoint::WholeGame,
        0 => StartPoint::Level(level),
        index => StartPoint::Checkpoint { level, index: index - 1 },
    };
    let difficulty = rng.choice([Difficulty::Easy, Difficulty::Normal, Difficulty::Hard]).unwrap();
    let (model, is_invincible) = (rng.choice(Model::ALL_50_HZ).unwrap(), episode % 2 == 1);
    GameConfig { start_point, model, difficulty, grade: None, is_invincible }
}

#[test]
fn random_keys_cause_no_crash_hang_or_stray_pixel() {
    let frames = std::env::var(LENGTH_VARIABLE).map_or(USUAL_FRAMES, |it| it.parse().unwrap());
    let episodes = frames.div_ceil(LONGEST_EPISODE).max(MIN_EPISODES);
    let (mut monitor, mut verified_count) = (StackMonitor::new(&SHIPPED.game), 0);
    for episode in 0..episodes {
        let mut rng = Rng::with_seed(episode as u64);
        let setup = choose_random_config(episode, &mut rng);
        println!("episode {episode}: {setup:?}");
        let mut verifier =
            FrameVerifier::from_session(&SHIPPED, setup.start(&SHIPPED.game).unwrap());
        verifier.session.machine.set_access_checker(create_access_checker(&SHIPPED.game));
        verifier.session.run_frames(2, &[]);
        let (mut keys, mut stalled) = (Vec::new(), 0);
        for _ in 0..frames.div_ceil(episodes) {
            // A pause is soon ended, so that most of the time goes on play.
            if rng.u8(..12) == 0 {
                let unpauses = !verifier.session.is_playing() && rng.u8(..4) == 0;
                keys = if unpauses { vec![PAUSE] } else { choose_random_keys(&mut rng) };
            }
            let ticks = verifier.session.read_byte(TIME.ticks);
            let report = verifier.run_tv_frame(&keys, |machine| monitor.follow(machine));
            stalled = if report.flipped() || report.halted_t > 0 { 0 } else { stalled + 1 };
            assert!(stalled < LONGEST_STALL, "it has hung");
            assert_eq!(
                verifier.session.read_byte(TIME.ticks),
                ticks.wrapping_add(1),
                "an interrupt was lost"
            );
        }
        assert_eq!(verifier.session.machine.violations(), []);
        verified_count += verifier.frame_count;
    }
    println!("{verified_count} frames of play in {frames} TV frames");
    assert!(verified_count > frames / 4);
    monitor.assert_none_overran();
}
