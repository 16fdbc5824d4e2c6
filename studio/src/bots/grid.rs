//! The positions that the ship can reach, with a cost for each.

use std::ops::Range;

use xeo3_format::screen::{MAX_X, MAX_Y, MIN_X, MIN_Y};

use super::scene::Scene;
use crate::session::to_actor_centre;

pub const STEP_FRAMES: usize = 2;
/// The weight of a step relative to the previous one, because later predictions are less accurate.
const DISCOUNT: f32 = 0.94;
/// The cost of a move on one axis, which prevents jitter.
const MOVE_COST: f32 = 1.5;

/// Costs in column-major order. Adjacent positions are one step's movement apart.
pub struct Grid {
    /// The x coordinate of each column, and the y coordinate of each row.
    pub positions: [Vec<f32>; 2],
    pub costs: Vec<f32>,
    /// The columns whose costs are kept up to date.
    pub active_columns: Range<usize>,
    /// Temporary storage, as long as `costs`.
    scratch: Vec<f32>,
}

impl Grid {
    /// A grid that contains the ship's position and ends at the limits of its movement, and the
    /// ship's indices in it.
    pub fn from_scene(scene: &Scene) -> (Self, [usize; 2]) {
        let stride = scene.ship_speed * STEP_FRAMES as i32;
        let (min, max) = (to_actor_centre(MIN_X, MIN_Y), to_actor_centre(MAX_X, MAX_Y));
        let steps = |pixels: i32| (pixels.max(0) + stride - 1) / stride;
        let ship = [0, 1].map(|axis| steps(scene.ship[axis] - min[axis]));
        let positions = [0, 1].map(|axis| {
            let position =
                |step: i32| (scene.ship[axis] + step * stride).clamp(min[axis], max[axis]);
            let steps = -ship[axis]..=steps(max[axis] - scene.ship[axis]);
            steps.map(|step| position(step) as f32).collect::<Vec<_>>()
        });
        let costs = vec![0.0; positions[0].len() * positions[1].len()];
        let (active_columns, scratch) = (0..positions[0].len(), costs.clone());
        (Self { positions, costs, active_columns, scratch }, ship.map(|steps| steps as usize))
    }

    /// Deactivates the columns that are more than `step_count` steps from `column`.
    pub fn restrict_columns(&mut self, column: usize, step_count: usize) {
        let end = self.positions[0].len().min(column + step_count + 1);
        self.active_columns = column.saturating_sub(step_count)..end;
    }

    pub fn find_indices(&self, axis: usize, centre: f32, radius: f32) -> Range<usize> {
        let positions = &self.positions[axis];
        positions.partition_point(|&it| it <= centre - radius)
            ..positions.partition_point(|&it| it < centre + radius)
    }

    pub fn column(&mut self, column: usize) -> &mut [f32] {
        let rows = self.positions[1].len();
        &mut self.costs[column * rows..][..rows]
    }

    pub fn add(&mut self, centre: [f32; 2], radius: [f32; 2], cost: f32) {
        let Range { start, end } = self.find_indices(0, centre[0], radius[0]);
        let rows = self.find_indices(1, centre[1], radius[1]);
        for column in start.max(self.active_columns.start)..end.min(self.active_columns.end) {
            self.column(column)[rows.clone()].iter_mut().for_each(|it| *it += cost);
        }
    }

    /// Gives each position the discounted cost of the best position within one step of it.
    pub fn propagate_costs(&mut self) {
        let rows = self.positions[1].len();
        let active = self.active_columns.start * rows..self.active_columns.end * rows;
        let (costs, scratch) = (&mut self.costs[active.clone()], &mut self.scratch[active]);
        relax_costs(costs, scratch, rows);
        for (from, to) in scratch.chunks_exact(rows).zip(costs.chunks_exact_mut(rows)) {
            relax_costs(from, to, 1);
        }
        costs.iter_mut().for_each(|cost| *cost *= DISCOUNT);
    }

    /// Moves `position` to its neighbour with the lowest of `costs`, and returns the direction.
    pub fn choose_step(&self, costs: &[f32], position: &mut [usize; 2]) -> [i8; 2] {
        let candidates = [0, -1, 1].into_iter().flat_map(|x| [0, -1, 1].map(|y| [x, y]));
        let candidates = candidates.filter_map(|direction: [i8; 2]| {
            let move_along = |axis: usize| {
                let next = position[axis].checked_add_signed(direction[axis].into());
                next.filter(|next| *next < self.positions[axis].len())
            };
            let (column, row) = (move_along(0)?, move_along(1)?);
            let move_cost = MOVE_COST * f32::from(direction[0].abs() + direction[1].abs());
            Some((
                costs[column * self.positions[1].len() + row] + move_cost,
                direction,
                [column, row],
            ))
        });
        let best = candidates.min_by(|one, other| one.0.total_cmp(&other.0));
        let (_, direction, next) = best.expect("the ship can stay where it is");
        *position = next;
        direction
    }
}

/// Sets each of `to` to the lower of its cost in `from` and the cost of a move by `stride` indices.
#[inline(always)]
fn relax_costs(from: &[f32], to: &mut [f32], stride: usize) {
    let lower = |(cost, neighbour): (&mut f32, &f32)| {
        let moved = neighbour + MOVE_COST;
        *cost = if moved < *cost { moved } else { *cost };
    };
    to.copy_from_slice(from);
    to[stride..].iter_mut().zip(from).for_each(lower);
    to.iter_mut().zip(&from[stride..]).for_each(lower);
}
