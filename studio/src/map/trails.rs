//! The routes of each wave's members, from a run in which the ship does not shoot them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use xeo3_game::Game;

use crate::bots::{Bot, PACIFIST_DELAY_FRAMES};
use crate::playthrough::Playthrough;
use crate::run::RunConfig;
use crate::session::StartPoint;

/// Map positions in chronological order, by the address of the wave's `WaveDefinition`.
pub type Trails = BTreeMap<u16, Vec<[i32; 2]>>;

pub fn record_trails(game: &Game, level_index: usize) -> Result<Trails> {
    let run = RunConfig::new(Bot::Pacifist, StartPoint::Level(level_index));
    let mut playthrough = run.start_playthrough(game)?;
    playthrough.trails = Some(Vec::new());
    // The run stops at the last boss, once that has been observed for `PACIFIST_DELAY_FRAMES`.
    let mut unseen_waves = BTreeSet::from_iter(&game.levels[level_index].layout.waves);
    let mut last_new_wave_frame = 0;
    run.bot.play(&mut playthrough, run.seed, |playthrough: &Playthrough| {
        let record = playthrough.last_record();
        for wave in record.waves.iter().flatten() {
            if unseen_waves.remove(wave) {
                last_new_wave_frame = playthrough.frame_count();
            }
        }
        let is_observed = playthrough.frame_count() > last_new_wave_frame + PACIFIST_DELAY_FRAMES;
        !(unseen_waves.is_empty() && is_observed && record.frames_at_column > PACIFIST_DELAY_FRAMES)
    });
    let mut trails = Trails::new();
    for point in playthrough.trails.into_iter().flatten().flatten() {
        trails.entry(point.wave).or_default().push(point.position);
    }
    Ok(trails)
}
