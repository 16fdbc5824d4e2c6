//! Computes the exact position in each frame of a motion, and approximates it with straight moves.
//!
//! Trigonometry comes from `libm`, so that every host produces the same bytes.

use std::array;
use std::f64::consts::TAU;

use xeo3_format::opcodes::{FIRST_PATH_COMMAND, MOVE_UNIT};

use crate::parse::script::Circle;

pub type Vector = [f64; 2];

/// The engine's positions and velocities are in units of `1 / SUBPIXELS` pixels.
pub const SUBPIXELS: i32 = 256;
pub const MAX_MOVE_FRAMES: u8 = FIRST_PATH_COMMAND - 1;
/// The maximum error on each axis, in pixels. Rounding to a whole pixel adds up to 0.5.
const TOLERANCE: f64 = 0.45;
/// The tolerance shrinks by this much per frame towards the exact end, so the last move is smooth.
const TOLERANCE_TAPER: f64 = 0.25;
/// A `circle` treats an actor that is slower than this as being at rest.
const MIN_CIRCLE_SPEED: f64 = 0.1;

pub struct Track {
    /// The offset from the start after each frame.
    pub points: Vec<Vector>,
    pub exit_velocity: Vector,
}

/// A velocity in subpixels per frame, which lasts for `frames`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub frames: u8,
    pub velocity: [i32; 2],
}

fn get_length([x, y]: Vector) -> f64 {
    (x * x + y * y).sqrt()
}

fn get_unit_vector(angle: f64) -> Vector {
    [libm::cos(angle), libm::sin(angle)]
}

pub fn trace_acceleration(velocity: Vector, acceleration: Vector, frames: u16) -> Track {
    let get_point = |time: f64| {
        array::from_fn(|axis| {
            velocity[axis] * time + acceleration[axis] * time * (time + 1.0) / 2.0
        })
    };
    Track {
        points: (1..=frames).map(|frame| get_point(frame.into())).collect(),
        exit_velocity: array::from_fn(|axis| {
            velocity[axis] + acceleration[axis] * f64::from(frames)
        }),
    }
}

/// By default the arc starts at `velocity`, or from rest leftwards at one pixel per frame.
pub fn trace_circle(circle: &Circle, velocity: Vector) -> Track {
    let velocity = if get_length(velocity) < MIN_CIRCLE_SPEED { [-1.0, 0.0] } else { velocity };
    let speed = circle.speed.unwrap_or(get_length(velocity));
    let heading = circle.heading.map_or(libm::atan2(velocity[1], velocity[0]), f64::to_radians);
    let sign = if circle.is_clockwise { 1.0 } else { -1.0 };
    let sweep = sign * circle.turns * TAU;
    let frames = (circle.radius * sweep.abs() / speed).round().max(1.0);
    let get_radial = |heading: f64| get_unit_vector(heading - sign * TAU / 4.0);
    let start = get_radial(heading);
    let get_point = |frame: u32| {
        let radial = get_radial(heading + sweep * f64::from(frame) / frames);
        array::from_fn(|axis| circle.radius * (radial[axis] - start[axis]))
    };
    Track {
        points: (1..=frames as u32).map(get_point).collect(),
        exit_velocity: get_unit_vector(heading + sweep).map(|component| component * speed),
    }
}

/// Traces a Catmull-Rom spline from the origin through `points`, at a constant speed.
pub fn trace_curve(points: &[Vector], speed: f64) -> Track {
    const SAMPLES_PER_SPAN: u32 = 64;
    let knots: Vec<Vector> = [[0.0; 2]].into_iter().chain(points.iter().copied()).collect();
    let get_tangent = |index: usize| -> Vector {
        let (before, after) = (index.saturating_sub(1), (index + 1).min(knots.len() - 1));
        array::from_fn(|axis| (knots[after][axis] - knots[before][axis]) / (after - before) as f64)
    };
    // Each sample is a distance along the curve, and the point there.
    let mut samples = vec![(0.0, knots[0])];
    for index in 0..points.len() {
        let (start_tangent, end_tangent) = (get_tangent(index), get_tangent(index + 1));
        for sample in 1..=SAMPLES_PER_SPAN {
            let t = f64::from(sample) / f64::from(SAMPLES_PER_SPAN);
            let point: Vector = array::from_fn(|axis| {
                let span = knots[index + 1][axis] - knots[index][axis];
                let bend = start_tangent[axis] * (1.0 - t) - end_tangent[axis] * t;
                knots[index][axis] + span * t * t * (3.0 - 2.0 * t) + bend * t * (1.0 - t)
            });
            let (distance, previous) = samples[samples.len() - 1];
            let step = get_length(array::from_fn(|axis| point[axis] - previous[axis]));
            samples.push((distance + step, point));
        }
    }
    let length = samples[samples.len() - 1].0;
    let frames = (length / speed).round().max(1.0);
    let get_point = |frame: u32| {
        let distance = length * f64::from(frame) / frames;
        let index =
            samples.partition_point(|sample| sample.0 < distance).clamp(1, samples.len() - 1);
        let ((near, from), (far, to)) = (samples[index - 1], samples[index]);
        let fraction = if far > near { (distance - near) / (far - near) } else { 1.0 };
        array::from_fn(|axis| from[axis] + (to[axis] - from[axis]) * fraction)
    };
    let tangent = get_tangent(points.len());
    let scale = speed / get_length(tangent).max(f64::EPSILON);
    Track {
        points: (1..=frames as u32).map(get_point).collect(),
        exit_velocity: tangent.map(|component| component * scale),
    }
}

/// Returns moves that end each of `chunks`, which are frame counts, at the nearest subpixel to the
/// exact position. Where `velocity` is between two subpixel values, they use both.
pub fn fit_constant_velocity(velocity: Vector, chunks: impl Iterator<Item = u8>) -> Vec<Move> {
    let get_position = |frame: i32| {
        velocity.map(|component| (component * f64::from(frame * SUBPIXELS)).round() as i32)
    };
    let (mut moves, mut start_frame) = (Vec::new(), 0);
    for frames in chunks.map(i32::from) {
        let [from, to] = [start_frame, start_frame + frames].map(get_position);
        let distance: [i32; 2] = array::from_fn(|axis| to[axis] - from[axis]);
        // Each axis is one subpixel faster for its first `fast_frames`.
        let fast_frames = distance.map(|distance| distance.rem_euclid(frames));
        let mut bounds = [0, fast_frames[0], fast_frames[1], frames];
        bounds.sort_unstable();
        for &[first, end] in bounds.array_windows().filter(|[first, end]| first < end) {
            let velocity = array::from_fn(|axis| {
                distance[axis].div_euclid(frames) + i32::from(first < fast_frames[axis])
            });
            moves.push(Move { frames: (end - first) as u8, velocity });
        }
        start_frame += frames;
    }
    moves
}

impl Track {
    /// The highest speed on either axis.
    pub fn get_max_speed(&self) -> f64 {
        let steps = [[0.0; 2]].iter().chain(&self.points).zip(&self.points);
        let speeds = steps.flat_map(|(from, to)| [to[0] - from[0], to[1] - from[1]]);
        speeds.fold(0.0, |max, speed| speed.abs().max(max))
    }

    /// Returns moves that stay within `TOLERANCE` of the track and end at its nearest subpixel, so
    /// that errors do not accumulate. All but the last use the coarse velocities of a short move.
    pub fn fit_moves(&self) -> Vec<Move> {
        let corridor = self.get_corridor();
        let (mut moves, mut position, mut frame) = (Vec::new(), [0; 2], 0);
        while frame < corridor.len() {
            // Of the two longest moves, takes the one after which the next move gets further.
            let get_reach = |candidate: &Move| {
                let remaining = &corridor[frame + usize::from(candidate.frames)..];
                let next = find_moves(candidate.apply(position), remaining).last();
                let next_frames =
                    next.map_or(if remaining.is_empty() { u8::MAX } else { 0 }, |it| it[0].frames);
                usize::from(candidate.frames) + usize::from(next_frames)
            };
            let candidates: Vec<_> = find_moves(position, &corridor[frame..]).collect();
            let longest = &candidates[candidates.len().saturating_sub(2)..];
            let best = longest.iter().flatten().copied().max_by_key(get_reach);
            // No coarse velocity may fit in the last frame, where the corridor is a single point.
            let best = best.unwrap_or_else(|| {
                let velocity = array::from_fn(|axis| corridor[frame][axis][0] - position[axis]);
                Move { frames: 1, velocity }
            });
            (position, frame) = (best.apply(position), frame + usize::from(best.frames));
            moves.push(best);
        }
        moves
    }

    /// Returns the allowed positions after each frame. They include no pixel outside the bounding box
    /// of the exact track, so an arc that just clears something always does.
    fn get_corridor(&self) -> Vec<Bounds> {
        let to_subpixels = |pixels: f64| (pixels * f64::from(SUBPIXELS)).round() as i32;
        let extent: Bounds = array::from_fn(|axis| {
            let pixels = self.points.iter().map(|point| point[axis].round());
            let (min, max) = pixels.fold((0.0, 0.0), |(min, max), it| (it.min(min), it.max(max)));
            [to_subpixels(min - TOLERANCE), to_subpixels(max + TOLERANCE)]
        });
        let get_bounds = |(point, frames_to_end): (&Vector, usize)| {
            let tolerance = to_subpixels(TOLERANCE.min(TOLERANCE_TAPER * frames_to_end as f64));
            array::from_fn(|axis| {
                let (exact, [min, max]) = (to_subpixels(point[axis]), extent[axis]);
                [(exact - tolerance).max(min.min(exact)), (exact + tolerance).min(max.max(exact))]
            })
        };
        self.points.iter().zip((0..self.points.len()).rev()).map(get_bounds).collect()
    }
}

/// The minimum and maximum on each axis.
type Bounds = [[i32; 2]; 2];

impl Move {
    fn apply(self, position: [i32; 2]) -> [i32; 2] {
        array::from_fn(|axis| position[axis] + self.velocity[axis] * i32::from(self.frames))
    }
}

/// For each number of frames in which a short move from `position` can stay inside `corridor`, returns
/// such moves: those with the extreme velocities, and last the one that aims at the middle.
fn find_moves(position: [i32; 2], corridor: &[Bounds]) -> impl Iterator<Item = [Move; 5]> {
    const STEP: i32 = SUBPIXELS / MOVE_UNIT;
    let mut ranges: Bounds = [[-i32::from(i8::MAX), i8::MAX.into()]; 2];
    (1..=MAX_MOVE_FRAMES).zip(corridor).map_while(move |(frames, bounds)| {
        let divisor = i32::from(frames) * STEP;
        let mut middle = [0; 2];
        for (axis, [min, max]) in ranges.iter_mut().enumerate() {
            let [near, far] = bounds[axis].map(|bound| bound - position[axis]);
            *min = (*min).max(-(-near).div_euclid(divisor));
            *max = (*max).min(far.div_euclid(divisor));
            if min > max {
                return None;
            }
            middle[axis] = (near + far + divisor).div_euclid(2 * divisor).clamp(*min, *max);
        }
        let [[left, right], [top, bottom]] = ranges;
        let velocities = [[left, top], [left, bottom], [right, top], [right, bottom], middle];
        Some(velocities.map(|velocity| Move { frames, velocity: velocity.map(|it| it * STEP) }))
    })
}
