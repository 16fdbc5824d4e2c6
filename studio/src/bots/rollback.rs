//! The autopilot. It assumes constant velocities. When the ship is hit, it restores a save state
//! and plans again with the positions that it observed.

use std::collections::VecDeque;
use std::ops::Range;

use fastrand::Rng;

use super::grid::STEP_FRAMES;
use super::planner::{CRASH_COST, Planner, PredictedHazard};
use super::scene::Scene;
use super::{Controls, hold_controls};
use crate::playthrough::{Playthrough, SaveState};
use crate::session::Body;

const SAVE_INTERVAL_FRAMES: usize = 16;
const MAX_SAVE_STATES: usize = 20;
/// The attempts at one hazard before the hit is accepted. Each attempt rewinds further.
const MAX_ATTEMPTS: usize = 20;
/// Later attempts take a detour, because a gate may be open at another time.
const ATTEMPTS_BEFORE_DETOUR: usize = 3;
/// Hits that are at most this far apart count as one hazard.
const HIT_GROUP_FRAMES: usize = 30;
/// The maximum number of rewound frames for each retained one, so that an impossible level still
/// ends.
const MAX_REWIND_RATIO: usize = 4;
/// Hazards are recorded for this many steps before a hit, within `HISTORY_RADIUS_PIXELS` of the
/// ship.
const HISTORY_STEPS: usize = 8;
const HISTORY_RADIUS_PIXELS: f32 = 32.0;

/// A hazard as it was in an earlier attempt.
struct Observation {
    body: Body,
    seen_frame: usize,
    frames: Range<usize>,
}

pub struct RollbackBot<'a> {
    rng: Rng,
    planner: Planner,
    save_states: VecDeque<SaveState<'a>>,
    /// The scenes of the last `HISTORY_STEPS`, with their frame indices.
    recent_scenes: VecDeque<(usize, Scene)>,
    observations: Vec<Observation>,
    /// The frame of the latest hit, and the number of attempts at it.
    latest_hit: (usize, usize),
    rewound_frame_count: usize,
}

impl<'a> RollbackBot<'a> {
    pub fn new(mut rng: Rng) -> Self {
        Self {
            planner: Planner::new(rng.fork()),
            rng,
            save_states: VecDeque::new(),
            recent_scenes: VecDeque::new(),
            observations: Vec::new(),
            latest_hit: (0, 0),
            rewound_frame_count: 0,
        }
    }

    pub fn play(&mut self, playthrough: &mut Playthrough<'a>) {
        let current_frame = playthrough.frame_count();
        if self
            .save_states
            .back()
            .is_none_or(|last| current_frame >= last.frame + SAVE_INTERVAL_FRAMES)
        {
            push_bounded(&mut self.save_states, playthrough.save_state(), MAX_SAVE_STATES);
            let earliest = self.save_states[0].frame;
            self.observations.retain(|observation| observation.frames.end > earliest);
        }
        let scene = Scene::read(&playthrough.session);
        for direction in
            self.planner.plan(playthrough, &scene, &self.predict_hazards(current_frame))
        {
            let start = playthrough.frame_count();
            let scene = Scene::read(&playthrough.session);
            let fire = self.planner.should_fire(&scene);
            push_bounded(&mut self.recent_scenes, (start, scene), HISTORY_STEPS);
            hold_controls(playthrough, Controls { direction, fire }, STEP_FRAMES);
            if playthrough.records[start..].iter().any(|record| record.is_hurt) {
                return self.rewind(playthrough);
            }
        }
    }

    fn predict_hazards(&self, current_frame: usize) -> Vec<PredictedHazard> {
        let to_relative = |frame: usize| frame as f32 - current_frame as f32;
        let pending =
            self.observations.iter().filter(|observation| observation.frames.end > current_frame);
        let prediction = |Observation { body, seen_frame, frames }: &Observation| PredictedHazard {
            body: body.extrapolate(-to_relative(*seen_frame)),
            frames: to_relative(frames.start)..to_relative(frames.end),
            cost: CRASH_COST / 4.0,
        };
        pending.map(prediction).collect()
    }

    fn rewind(&mut self, playthrough: &mut Playthrough<'a>) {
        let (current_frame, (hit_frame, attempt_count)) =
            (playthrough.frame_count(), self.latest_hit);
        let attempt_count =
            if current_frame > hit_frame + HIT_GROUP_FRAMES { 1 } else { attempt_count + 1 };
        self.latest_hit =
            (if attempt_count == 1 { current_frame } else { hit_frame }, attempt_count);
        let is_over_budget = self.rewound_frame_count > MAX_REWIND_RATIO * (current_frame + 1000);
        if attempt_count > MAX_ATTEMPTS || is_over_budget || self.save_states.is_empty() {
            self.save_states.clear();
            self.observations.clear();
            return;
        }
        self.record_observations(playthrough, attempt_count);
        if attempt_count > ATTEMPTS_BEFORE_DETOUR {
            self.planner.start_detour(current_frame + HIT_GROUP_FRAMES);
        }
        let target_frame = current_frame.saturating_sub(SAVE_INTERVAL_FRAMES * (attempt_count + 1));
        let retained_count =
            self.save_states.partition_point(|save_state| save_state.frame <= target_frame).max(1);
        self.save_states.truncate(retained_count);
        playthrough.restore_state(&self.save_states[retained_count - 1]);
        self.rewound_frame_count += current_frame - playthrough.frame_count();
    }

    fn record_observations(&mut self, playthrough: &Playthrough, attempt_count: usize) {
        // After several failures, old observations tend to block every route.
        if attempt_count.is_multiple_of(5) {
            self.observations.clear();
        }
        let current_frame = playthrough.frame_count();
        for (seen_frame, scene) in self.recent_scenes.drain(..) {
            let is_near = |body: &&Body| {
                let gap = |axis: usize| (body.centre[axis] - scene.ship[axis] as f32).abs();
                (0..2).all(|axis| gap(axis) < body.half_size[axis] + HISTORY_RADIUS_PIXELS)
            };
            let steps = if seen_frame + STEP_FRAMES >= current_frame { HISTORY_STEPS } else { 1 };
            let frames = seen_frame..seen_frame + steps * STEP_FRAMES;
            let observation = |&body| Observation { body, seen_frame, frames: frames.clone() };
            self.observations.extend(scene.hazards.iter().filter(is_near).map(observation));
        }
        // Whatever caused the hit, avoid its position, by a margin that grows with each attempt.
        let centre =
            playthrough.last_record().ship.map(|pixel| (pixel + self.rng.i32(-4..=4)) as f32);
        let half_size = [(); 2].map(|()| self.rng.usize(2..4 + 3 * attempt_count) as f32);
        let body = Body { centre, velocity: [0.0; 2], half_size };
        self.observations.push(Observation {
            body,
            seen_frame: current_frame,
            frames: current_frame.saturating_sub(6)..current_frame + 4,
        });
    }
}

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, capacity: usize) {
    queue.push_back(item);
    if queue.len() > capacity {
        queue.pop_front();
    }
}
