//! The T-states of a frame by subsystem and by routine, including contention.

mod chart;
mod table;

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xeo3_game::Game;
use xeo3_machine::{Key, Model};

use crate::bots::Bot;
use crate::playthrough::Playthrough;
use crate::run::RunConfig;
use crate::sampler::{Sample, Sampler, assemble_samples};
use crate::session::{SUBSYSTEMS, Session, get_subsystem_index};
pub use chart::draw_chart;
pub use table::Table;

/// The distribution of a value over the frames of a run.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Statistics {
    #[serde(rename = "least")]
    pub min: u32,
    pub median: u32,
    pub mean: f64,
    #[serde(rename = "most")]
    pub max: u32,
}

impl Statistics {
    pub fn from_values(values: impl IntoIterator<Item = u32>) -> Self {
        let mut values: Vec<u32> = values.into_iter().collect();
        let (Some(&min), Some(&max)) = (values.iter().min(), values.iter().max()) else {
            return Self::default();
        };
        let sum: u64 = values.iter().copied().map(u64::from).sum();
        let count = values.len();
        let median = *values.select_nth_unstable(count / 2).1;
        Self { min, median, mean: sum as f64 / count as f64, max }
    }
}

/// The T-states of one subsystem or routine.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Cost {
    pub name: String,
    pub t_states: Statistics,
    /// Its T-states in the frame with the most work.
    pub in_worst_frame: u32,
}

/// The field names are the keys of a saved profile, so a new field needs a default.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Profile {
    /// The number of display refreshes.
    pub frames: usize,
    /// The map column at each refresh that showed no new frame.
    pub dropped: Vec<usize>,
    /// The T-states that each frame needs before it can be shown.
    pub work: Statistics,
    /// The T-states of optional work, done while a finished frame waits to be shown.
    #[serde(default)]
    pub idle_work: Option<Statistics>,
    /// The T-states of a display refresh.
    pub frame_t: u32,
    pub subsystems: Vec<Cost>,
    /// In descending order of mean cost.
    pub routines: Vec<Cost>,
    /// The same, for `idle_work`.
    #[serde(default)]
    pub idle_routines: Vec<Cost>,
    pub sprites: Statistics,
    /// Sprites that overlapped something or crossed an edge.
    #[serde(rename = "crowded")]
    pub masked_sprites: Statistics,
    pub bullets: Statistics,
    pub shots: Statistics,
    pub bullets_and_shots: Statistics,
    pub cache_hits: usize,
    pub cache_misses: usize,
}

/// The conditions under which `run` is profiled: every bot except the autopilot is invincible, so
/// that it reaches the end of the level.
pub fn get_profiled_config(mut run: RunConfig) -> RunConfig {
    run.game_config.is_invincible |= run.bot != Bot::Auto;
    run
}

/// Plays `run` up to the end of `frames`, and samples those frames.
pub fn run_sampled<'a>(
    game: &'a Game,
    run: &RunConfig,
    frames: Range<usize>,
) -> Result<Playthrough<'a>> {
    let mut playthrough = run.start_playthrough(game)?;
    playthrough.sampler = Some(Sampler::new(&playthrough.session, frames.start));
    run.bot.play(&mut playthrough, run.seed, |playthrough| playthrough.frame_count() < frames.end);
    playthrough.require_frame(frames.start)?;
    Ok(playthrough)
}

impl Profile {
    /// Measures `frames` of a run, up to its first lost life.
    pub fn from_run(game: &Game, run: &RunConfig, frames: Range<usize>) -> Result<Self> {
        let playthrough = run_sampled(game, &get_profiled_config(*run), frames.clone())?;
        let sampler = playthrough.sampler.as_ref().expect("`run_sampled` sets the sampler");
        Ok(Self::from_sampler(sampler, frames.len(), run.game_config.model))
    }

    /// Runs up to `frame_count` refreshes with the keys from `choose_keys`, until play stops.
    pub fn measure(
        session: &mut Session,
        frame_count: usize,
        mut choose_keys: impl FnMut(&Session) -> Vec<Key>,
    ) -> Self {
        let mut sampler = Sampler::new(session, 0);
        while sampler.refreshes.len() < frame_count && session.is_playing() {
            let keys = choose_keys(session);
            sampler.run_frame(session, &keys);
        }
        Self::from_sampler(&sampler, frame_count, session.machine.model())
    }

    fn from_sampler(sampler: &Sampler, max_frame_count: usize, model: Model) -> Self {
        let playing = sampler.refreshes.iter().take_while(|refresh| refresh.is_playing);
        let refreshes = &sampler.refreshes[..playing.take(max_frame_count).count()];
        let samples = assemble_samples(refreshes);
        let summarise =
            |get_value: fn(&Sample) -> u32| Statistics::from_values(samples.iter().map(get_value));
        let routines = sampler.routines.iter();
        let subsystem_names: Vec<_> =
            routines.clone().map(|routine| SUBSYSTEMS[get_subsystem_index(routine)]).collect();
        let routine_names: Vec<_> = routines.map(|routine| routine.name.as_str()).collect();
        let mut subsystem_costs = sum_costs(&samples, &subsystem_names, |sample| &sample.work);
        let subsystems = SUBSYSTEMS.map(|name| {
            let unused =
                || Cost { name: name.into(), t_states: Statistics::default(), in_worst_frame: 0 };
            subsystem_costs.remove(name).unwrap_or_else(unused)
        });
        let rank_routines = |get_entries| {
            let mut costs: Vec<_> =
                sum_costs(&samples, &routine_names, get_entries).into_values().collect();
            costs.sort_by(|left, right| right.t_states.mean.total_cmp(&left.t_states.mean));
            costs
        };
        let drawn_count: usize = samples.iter().map(|sample| sample.sprite_count as usize).sum();
        let cache_misses = samples.iter().map(|sample| sample.cache_miss_count as usize).sum();
        Self {
            frames: refreshes.len(),
            dropped: refreshes.iter().filter(|it| !it.has_flipped).map(|it| it.column).collect(),
            work: summarise(Sample::total_work),
            idle_work: Some(summarise(Sample::total_idle_work)),
            frame_t: model.frame_length(),
            subsystems: subsystems.into(),
            routines: rank_routines(|sample| &sample.work),
            idle_routines: rank_routines(|sample| &sample.idle_work),
            sprites: summarise(|sample| sample.sprite_count),
            masked_sprites: summarise(|sample| sample.masked_sprite_count),
            bullets: summarise(|sample| sample.bullet_count),
            shots: summarise(|sample| sample.shot_count),
            bullets_and_shots: summarise(|sample| sample.bullet_count + sample.shot_count),
            cache_hits: drawn_count.saturating_sub(cache_misses),
            cache_misses,
        }
    }
}

/// The cost under each name that has one. `names` has an entry for each routine index, and
/// routines with equal names are added together.
fn sum_costs<'a>(
    samples: &[Sample],
    names: &[&'a str],
    get_entries: fn(&Sample) -> &[(usize, u32)],
) -> BTreeMap<&'a str, Cost> {
    let get_first_index = |name| names.iter().position(|other| other == name).unwrap_or_default();
    let series_indices: Vec<usize> = names.iter().map(get_first_index).collect();
    let mut series = vec![Vec::new(); names.len()];
    for (frame, sample) in samples.iter().enumerate() {
        for &(routine_index, t_states) in get_entries(sample) {
            let values = &mut series[series_indices[routine_index]];
            values.resize(samples.len(), 0);
            values[frame] += t_states;
        }
    }
    let worst_frame = (0..samples.len()).max_by_key(|&frame| samples[frame].total_work());
    let to_cost = |(&name, values): (&&'a str, Vec<u32>)| {
        let in_worst_frame = *values.get(worst_frame?)?;
        let t_states = Statistics::from_values(values);
        Some((name, Cost { name: name.into(), t_states, in_worst_frame }))
    };
    names.iter().zip(series).filter_map(to_cost).collect()
}
