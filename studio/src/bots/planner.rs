//! Finds the route with the lowest cost through the next second.
//!
//! Each position of the ship at each step has a cost: high for a collision, low for a near miss,
//! and negative for a pickup or a line of fire. Dynamic programming from the last step backwards
//! then gives each position the cost of the best route from it.

use std::ops::Range;

use fastrand::Rng;
use xeo3_format::screen::{PLAYFIELD_LINES, PLAYFIELD_WIDTH};

use super::clearance::{Clearance, ClearanceMap};
use super::grid::{Grid, STEP_FRAMES};
use super::scene::{Scene, Target};
use super::trigger::{SHOT_SPEED, should_fire};
use crate::playthrough::Playthrough;
use crate::session::Body;

const STEP_COUNT: usize = 28;

pub const CRASH_COST: f32 = 10_000.0;
const NEAR_MISS_COST: f32 = 150.0;
const NEAR_MISS_PIXELS: f32 = 8.0;
const DEAD_END_COST: f32 = 500.0;
const NEAR_TERRAIN_COST: f32 = 25.0;
const PICKUP_COST: f32 = -130.0;
const AIM_COST: f32 = -14.0;
const CHAIN_AIM_COST: f32 = -30.0;
/// For other targets while there is one that extends the chain.
const SECONDARY_AIM_COST: f32 = -5.0;
const BOSS_AIM_COST: f32 = -45.0;
/// The cost of each pixel of distance from the home position, by axis.
const HOME_DISTANCE_COST: [f32; 2] = [0.2, 0.08];

const HOME: [f32; 2] = [48.0, PLAYFIELD_LINES as f32 / 2.0];
/// Frames without scrolling or damage to a boss after which another position is tried.
const STALEMATE_TIMEOUT_FRAMES: f32 = 150.0;
/// The weight of a frame towards that timeout while no shot can hurt a boss.
const INVULNERABLE_FRAME_WEIGHT: f32 = 0.3;

/// A hazard that is expected during `frames`, which are relative to the current frame.
#[derive(Clone)]
pub struct PredictedHazard {
    pub body: Body,
    pub frames: Range<f32>,
    pub cost: f32,
}

pub struct Planner {
    rng: Rng,
    /// The current level's index and clearance map.
    clearance_map: Option<(usize, ClearanceMap)>,
    /// The boss's health and the frame at the previous plan.
    previous: (u32, usize),
    /// The weighted number of frames since the last progress.
    stalled_frames: f32,
    /// Offsets of the home x and of the aim's y, which break a stalemate.
    random_offset: [f32; 2],
    /// A position that replaces the home position until the given frame.
    detour: ([f32; 2], usize),
}

impl Planner {
    pub fn new(rng: Rng) -> Self {
        Self {
            rng,
            clearance_map: None,
            previous: (0, 0),
            stalled_frames: 0.0,
            random_offset: [0.0; 2],
            detour: (HOME, 0),
        }
    }

    /// Prefers a random position until `frame`, which changes when the ship meets the hazards
    /// ahead.
    pub fn start_detour(&mut self, frame: usize) {
        let position = [PLAYFIELD_WIDTH, PLAYFIELD_LINES].map(|size| self.rng.usize(..size) as f32);
        self.detour = (position, frame);
    }

    /// The directions for the next two steps.
    pub fn plan(
        &mut self,
        playthrough: &Playthrough,
        scene: &Scene,
        predictions: &[PredictedHazard],
    ) -> [[i8; 2]; 2] {
        self.break_stalemate(playthrough, scene);
        let (level, home) =
            (playthrough.last_record().level, self.choose_home(playthrough.frame_count(), scene));
        self.clearance_map.take_if(|(mapped_level, _)| *mapped_level != level);
        let from_terrain =
            || (level, ClearanceMap::from_terrain(&playthrough.session.game.levels[level].terrain));
        let clearance_map = &self.clearance_map.get_or_insert_with(from_terrain).1;
        Search { scene, clearance_map, predictions, home, aim_offset: self.random_offset[1] }.run()
    }

    /// Whether to hold fire during the next step. In a stalemate it is held without aiming.
    pub fn should_fire(&self, scene: &Scene) -> bool {
        self.random_offset != [0.0; 2] || should_fire(scene)
    }

    /// The preferred position: on the left, at the height of the most valuable pickup or target.
    fn choose_home(&self, frame: usize, scene: &Scene) -> [f32; 2] {
        let (position, until) = self.detour;
        // The leftmost member of a formation that is ahead of the ship is the next to escape.
        let formation = scene.targets.iter().filter(|it| it.extends_chain);
        let ahead = formation.filter(|it| it.body.centre[0] > scene.ship[0] as f32);
        let chain_target = ahead.min_by(|a, b| a.body.centre[0].total_cmp(&b.body.centre[0]));
        let boss = scene.targets.iter().find(|it| it.hurts_boss);
        let target = boss.or(chain_target).or(scene.targets.first());
        let home_body = scene.pickups.first().or(target.map(|target| &target.body));
        let default_position =
            [HOME[0] + self.random_offset[0], home_body.map_or(HOME[1], |body| body.centre[1])];
        if frame < until { position } else { default_position }
    }

    fn break_stalemate(&mut self, playthrough: &Playthrough, scene: &Scene) {
        let current = (scene.boss_health, playthrough.frame_count());
        let (health, frame) = std::mem::replace(&mut self.previous, current);
        let is_vulnerable = scene.targets.iter().any(|target| target.hurts_boss);
        let weight = if is_vulnerable { 1.0 } else { INVULNERABLE_FRAME_WEIGHT };
        self.stalled_frames += weight * current.1.saturating_sub(frame) as f32;
        if scene.scroll_speed > 0.0 {
            (self.stalled_frames, self.random_offset) = (0.0, [0.0; 2]);
        } else if scene.boss_health != health {
            // The aim that works is kept, but the ship returns to a safe distance.
            (self.stalled_frames, self.random_offset[0]) = (0.0, 0.0);
        } else if self.stalled_frames > STALEMATE_TIMEOUT_FRAMES {
            self.stalled_frames = 0.0;
            self.random_offset =
                [self.rng.i32(-40..120), self.rng.i32(-7..=7)].map(|pixels| pixels as f32);
        }
    }
}

struct Search<'a> {
    scene: &'a Scene,
    clearance_map: &'a ClearanceMap,
    predictions: &'a [PredictedHazard],
    home: [f32; 2],
    aim_offset: f32,
}

impl Search<'_> {
    fn run(&self) -> [[i8; 2]; 2] {
        let (mut grid, mut ship) = Grid::from_scene(self.scene);
        let mut first_steps = [Vec::new(), Vec::new()];
        for step in (0..STEP_COUNT).rev() {
            grid.restrict_columns(ship[0], step + 1);
            self.add_costs(&mut grid, ((step + 1) * STEP_FRAMES) as f32);
            if let Some(costs) = first_steps.get_mut(step) {
                costs.clone_from(&grid.costs);
            }
            grid.propagate_costs();
        }
        first_steps.map(|costs| grid.choose_step(&costs, &mut ship))
    }

    fn add_costs(&self, grid: &mut Grid, frames: f32) {
        let scene = self.scene;
        let scrolled = scene.scrolled + (scene.scroll_speed * frames) as i32;
        self.add_terrain_costs(grid, scrolled);
        let get_contact_radius = |body: &Body, margin: [f32; 2]| {
            [0, 1].map(|axis| body.half_size[axis] + scene.ship_half_size[axis] + margin[axis])
        };
        // The margin covers the movement during the frame between two steps.
        let get_margin =
            |body: &Body, extra: f32| body.velocity.map(|it| it.abs() / 2.0 + 2.0 + extra);
        for body in scene.hazards.iter().map(|body| body.extrapolate(frames)) {
            grid.add(body.centre, get_contact_radius(&body, get_margin(&body, 0.0)), CRASH_COST);
            grid.add(
                body.centre,
                get_contact_radius(&body, get_margin(&body, NEAR_MISS_PIXELS)),
                NEAR_MISS_COST,
            );
        }
        for prediction in self.predictions.iter().filter(|it| it.frames.contains(&frames)) {
            let body = prediction.body.extrapolate(frames);
            grid.add(
                body.centre,
                get_contact_radius(&body, get_margin(&body, 0.0)),
                prediction.cost,
            );
        }
        for body in scene.pickups.iter().map(|body| body.extrapolate(frames)) {
            grid.add(body.centre, body.half_size, PICKUP_COST);
        }
        let has_chain_target = scene.targets.iter().any(|it| it.extends_chain);
        for target in &scene.targets {
            let reward = match target {
                Target { hurts_boss: true, .. } => BOSS_AIM_COST,
                Target { extends_chain: true, .. } => CHAIN_AIM_COST,
                _ if has_chain_target => SECONDARY_AIM_COST,
                _ => AIM_COST,
            };
            self.add_aim_costs(grid, target.body.extrapolate(frames), scrolled, reward);
        }
    }

    fn add_terrain_costs(&self, grid: &mut Grid, scrolled: i32) {
        let get_distance_cost =
            |axis: usize, pixel: f32| (pixel - self.home[axis]).abs() * HOME_DISTANCE_COST[axis];
        let [columns, rows] = &grid.positions;
        let rows: Vec<(usize, f32)> =
            rows.iter().map(|&y| (y as usize, get_distance_cost(1, y))).collect();
        let columns = columns.iter().zip(grid.costs.chunks_mut(rows.len()));
        for (&x, costs) in columns.take(grid.active_columns.end).skip(grid.active_columns.start) {
            let (clearances, radius_x) =
                (self.clearance_map.column(scrolled + x as i32), get_distance_cost(0, x));
            for (&(y, radius_y), cost) in rows.iter().zip(costs) {
                *cost += radius_x + radius_y + CLEARANCE_COSTS[clearances[y] as usize];
            }
        }
    }

    /// Adds `reward` to the positions from which a shot would hit `target`.
    fn add_aim_costs(&self, grid: &mut Grid, target: Body, scrolled: i32, reward: f32) {
        let [x, y] = target.centre;
        if x > PLAYFIELD_WIDTH as f32 + 16.0 || !(0.0..PLAYFIELD_LINES as f32).contains(&y) {
            return;
        }
        let closing_speed = (SHOT_SPEED - target.velocity[0]).max(1.0);
        for column in grid.find_indices(0, 0.0, (x - target.half_size[0]).max(1.0)).rev() {
            let from = grid.positions[0][column];
            if self.clearance_map.column(scrolled + from as i32)[y as usize] == Clearance::Solid {
                break;
            }
            if !grid.active_columns.contains(&column) {
                continue;
            }
            let line = y + target.velocity[1] * (x - from) / closing_speed + self.aim_offset;
            let rows = grid.find_indices(1, line, (target.half_size[1] - 2.0).clamp(3.0, 12.0));
            grid.column(column)[rows].iter_mut().for_each(|cost| *cost += reward);
        }
    }
}

/// Indexed by [`Clearance`].
static CLEARANCE_COSTS: [f32; 5] =
    [0.0, NEAR_TERRAIN_COST, DEAD_END_COST, CRASH_COST, 1.5 * CRASH_COST];
