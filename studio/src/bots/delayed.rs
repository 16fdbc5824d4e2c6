//! The clumsy bot. It models a human player with a reaction delay, errors of perception, and
//! controls that are sometimes held too long.

use std::collections::VecDeque;

use fastrand::Rng;

use super::planner::Planner;
use super::scene::Scene;
use super::{Controls, hold_controls};
use crate::playthrough::Playthrough;
use crate::session::Body;

/// About 0.25 s.
const REACTION_FRAMES: usize = 12;
/// The maximum errors of perception, in pixels and in pixels a frame.
const MAX_POSITION_ERROR: f32 = 4.0;
const MAX_VELOCITY_ERROR: f32 = 0.2;
/// One decision in `LAPSE_ODDS` is held for `LAPSE_FRAMES`.
const LAPSE_ODDS: u32 = 12;
const LAPSE_FRAMES: usize = 9;

pub struct DelayedBot {
    rng: Rng,
    planner: Planner,
    /// The scenes of the last `REACTION_FRAMES`, with their frame indices.
    delayed_scenes: VecDeque<(usize, Scene)>,
}

impl DelayedBot {
    pub fn new(mut rng: Rng) -> Self {
        Self { planner: Planner::new(rng.fork()), rng, delayed_scenes: VecDeque::new() }
    }

    pub fn play(&mut self, playthrough: &mut Playthrough) {
        let (current_frame, mut scene) =
            (playthrough.frame_count(), Scene::read(&playthrough.session));
        self.delayed_scenes.push_back((current_frame, scene.clone()));
        while self
            .delayed_scenes
            .get(1)
            .is_some_and(|(frame, _)| frame + REACTION_FRAMES <= current_frame)
        {
            self.delayed_scenes.pop_front();
        }
        // The ship and the terrain are current. Everything else is extrapolated from the delayed
        // scene.
        let (then, old) = self.delayed_scenes[0].clone();
        (scene.hazards, scene.pickups, scene.targets) = (old.hazards, old.pickups, old.targets);
        let targets = scene.targets.iter_mut().map(|target| &mut target.body);
        for body in scene.hazards.iter_mut().chain(&mut scene.pickups).chain(targets) {
            *body = self.add_error(*body).extrapolate((current_frame - then) as f32);
        }
        let [direction, _] = self.planner.plan(playthrough, &scene, &[]);
        let has_lapse = self.rng.u32(..LAPSE_ODDS) == 0;
        let frames = if has_lapse { LAPSE_FRAMES } else { self.rng.usize(3..=5) };
        let fire = self.planner.should_fire(&scene);
        hold_controls(playthrough, Controls { direction, fire }, frames);
    }

    fn add_error(&mut self, body: Body) -> Body {
        let mut add_noise = |values: [f32; 2], max: f32| {
            values.map(|value| value + max * (2.0 * self.rng.f32() - 1.0))
        };
        let centre = add_noise(body.centre, MAX_POSITION_ERROR);
        Body { centre, velocity: add_noise(body.velocity, MAX_VELOCITY_ERROR), ..body }
    }
}
