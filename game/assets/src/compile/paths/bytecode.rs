//! Encodes path commands, and records the motion state that they leave.

use std::collections::BTreeSet;

use xeo3_codegen::prelude::*;
use xeo3_format::opcodes::{AHEAD, AIMED, MOVE_UNIT, PathOp};
use xeo3_format::projectiles::BULLET_TYPE_SHIFT;
use xeo3_format::records::{DIRECTIONS, SPEED_UNIT, flag};

use super::motion::{MAX_MOVE_FRAMES, Move, SUBPIXELS, Track, Vector, fit_constant_velocity};
use crate::compile::chunk::{Chunk, split};
use crate::compile::path_variants::MotionState;
use crate::diagnostic::{Diagnostic, SourceLocation};
use crate::parse::script::{Condition, Direction, Fire, MAX_SPEED, Predicate};

/// The interval at which a homing actor steers.
const HOMING_PERIOD_FRAMES: u16 = 6;
/// An arc takes a whole number of frames, so it can be this much faster than its `speed`.
const SPEED_TOLERANCE: f64 = 0.25;

/// The flag that mirrors each axis.
pub const MIRROR_FLAGS: [i32; 2] = [1 << flag::MIRROR_X, 1 << flag::MIRROR_Y];

pub struct Bytecode {
    pub data: Chunk,
    pub state: MotionState,
    /// Whether the actor's velocity is still that of its last move, and differs from `state`.
    pub is_velocity_pending: bool,
    /// Whether the next command can run.
    pub is_reachable: bool,
}

impl Bytecode {
    pub fn new(state: MotionState) -> Self {
        Self { data: Chunk::default(), state, is_velocity_pending: false, is_reachable: true }
    }

    pub fn emit<const N: usize>(&mut self, opcode: PathOp, operands: [i32; N]) {
        self.data.bytes([opcode.code().into()].into_iter().chain(operands));
    }

    pub fn emit_with_address(&mut self, opcode: PathOp, address: Label) {
        self.emit(opcode, []);
        self.data.word(address);
    }

    pub fn emit_with_hits(&mut self, opcode: PathOp, hits: u16) {
        let first_byte = hits.min(u8::MAX.into());
        self.emit(opcode, [first_byte.into()]);
        self.data.word(hits - first_byte);
    }

    /// Emits a command that does not continue with the next one.
    pub fn emit_exit(&mut self, opcode: PathOp) {
        self.emit(opcode, []);
        (self.is_reachable, self.is_velocity_pending) = (false, false);
    }

    pub fn emit_jump(&mut self, opcode: PathOp, address: Label) {
        self.emit_exit(opcode);
        self.data.word(address);
    }

    /// Emits a jump to `target` that is taken if `condition` is true.
    pub fn emit_jump_if(&mut self, condition: Condition, target: Label) {
        // The opcodes jump if their predicate is false.
        let end = Label::new();
        let if_false = if condition.is_negated { target } else { end };
        match condition.predicate {
            Predicate::ShipOffset(bounds) => {
                for (axis_flag, bounds) in MIRROR_FLAGS.into_iter().zip(bounds) {
                    if let Some([min, max]) = bounds.map(|bounds| bounds.map(i32::from)) {
                        self.emit(PathOp::IfShip, [axis_flag, min, max - min + 1]);
                        self.data.word(if_false);
                    }
                }
            }
            Predicate::Chance(percent) => {
                self.emit(PathOp::IfChance, [(percent * 2.56).round() as i32]);
            }
            Predicate::MaxHits(hits) => self.emit_with_hits(PathOp::IfHits, hits),
            Predicate::MaxParts(count) => self.emit(PathOp::IfParts, [i32::from(count) + 1]),
        }
        if !matches!(condition.predicate, Predicate::ShipOffset(_)) {
            self.data.word(if_false);
        }
        if !condition.is_negated {
            self.emit_with_address(PathOp::Jump, target);
            self.data.define_label(end);
        }
    }

    /// Clears the horizontal mirroring, so that a pickup drifts with the terrain.
    pub fn emit_unmirror(&mut self) {
        self.emit(PathOp::Flags, [!MIRROR_FLAGS[0] & 0xFF, 0]);
    }

    /// Gives the actor the velocity in `state`, for when no motion command is certain to follow.
    pub fn apply_velocity(&mut self) {
        if std::mem::take(&mut self.is_velocity_pending)
            && let Some(velocity) = self.state.velocity
        {
            self.emit(PathOp::Velocity, []);
            to_subpixels(velocity).into_iter().for_each(|component| self.data.word(component));
        }
    }

    /// Emits `moves`, after which the actor's exact velocity is `exit_velocity`.
    fn emit_moves(&mut self, moves: &[Move], exit_velocity: Vector) {
        const STEP: i32 = SUBPIXELS / MOVE_UNIT;
        for &Move { frames, velocity: [x, y] } in moves {
            if x % STEP == 0 && y % STEP == 0 {
                self.data.bytes([frames.into(), y / STEP, x / STEP]);
            } else {
                self.emit(PathOp::Glide, [frames.into()]);
                [x, y].into_iter().for_each(|component| self.data.word(component));
            }
        }
        self.state = MotionState { velocity: Some(exit_velocity), has_moved: true };
        self.is_velocity_pending =
            moves.last().is_none_or(|last| last.velocity != to_subpixels(exit_velocity));
    }

    pub fn emit_move(&mut self, velocity: Vector, frames: u16) {
        let chunks = split(frames, MAX_MOVE_FRAMES);
        self.emit_moves(&fit_constant_velocity(velocity, chunks), velocity);
    }

    pub fn emit_track(
        &mut self,
        track: &Track,
        location: &SourceLocation,
    ) -> Result<(), Diagnostic> {
        let speed = track.get_max_speed();
        if speed > MAX_SPEED + SPEED_TOLERANCE {
            let message =
                format!("this reaches {speed:.1} pixels per frame, maximum is {MAX_SPEED}");
            return Err(location.error(message));
        }
        self.emit_moves(&track.fit_moves(), track.exit_velocity);
        Ok(())
    }

    pub fn emit_fire(&mut self, fire: &Fire, bullet_type_index: usize) {
        let count = i32::from(fire.count);
        let fans = match fire.spread.map(to_directions) {
            Some(step) => vec![Fan { first: -(step * (count - 1) / 2), count, step }],
            None => split_ring(count),
        };
        let direction = encode_direction(fire.direction);
        let speed_and_type =
            encode_speed(fire.speed) | (bullet_type_index as i32) << BULLET_TYPE_SHIFT;
        for Fan { first, count, step } in fans {
            self.emit(PathOp::Fire, [direction, first & 0xFF, count, step, speed_and_type]);
        }
    }

    pub fn emit_face(&mut self, direction: Direction, turn: f64) {
        self.emit(PathOp::Face, [encode_direction(direction), to_directions(turn)]);
        self.state.has_moved = false;
    }

    pub fn emit_home(&mut self, speed: f64, turn: f64, frames: u16) {
        // Moves do not change the heading, so it is set from the velocity here.
        if let Some(velocity @ [x, y]) = self.state.velocity
            && self.state.has_moved
            && to_subpixels(velocity) != [0; 2]
        {
            self.emit_face(Direction::Angle(libm::atan2(y, x).to_degrees()), 0.0);
        }
        let max_turn = to_directions(turn * f64::from(HOMING_PERIOD_FRAMES));
        let max_turn = max_turn.clamp(1, i32::from(DIRECTIONS) / 2);
        let get_operands = |frames: u16| [frames.into(), encode_speed(speed), max_turn];
        for period_count in split(frames / HOMING_PERIOD_FRAMES, u8::MAX) {
            self.emit(PathOp::Repeat, [period_count.into()]);
            let start = self.data.here();
            self.emit(PathOp::Home, get_operands(HOMING_PERIOD_FRAMES));
            self.emit_with_address(PathOp::Next, start);
        }
        if !frames.is_multiple_of(HOMING_PERIOD_FRAMES) {
            self.emit(PathOp::Home, get_operands(frames % HOMING_PERIOD_FRAMES));
        }
        (self.state, self.is_velocity_pending) = (MotionState::UNKNOWN, false);
    }
}

/// `count` bullets, from `first` directions clockwise of the aim, each `step` further.
struct Fan {
    first: i32,
    count: i32,
    step: i32,
}

/// Rounds each of `count` evenly spaced angles to a direction, and groups those into few fans.
fn split_ring(count: i32) -> Vec<Fan> {
    let full_turn = i32::from(DIRECTIONS);
    let get_direction = |index| to_directions(360.0 * f64::from(index) / f64::from(count));
    let mut directions: BTreeSet<i32> = (0..count).map(get_direction).collect();
    let mut fans = Vec::new();
    while !directions.is_empty() {
        let get_longest_fan = |(first, step): (i32, i32)| {
            let offsets = (0..count).map(|index| index * step).take_while(|it| *it < full_turn);
            let hits = offsets.take_while(|it| directions.contains(&((first + it) % full_turn)));
            Fan { first, count: hits.count() as i32, step }
        };
        let starts =
            directions.iter().flat_map(|&first| (1..=full_turn / 2).map(move |step| (first, step)));
        let fan = starts.map(get_longest_fan).min_by_key(|fan| -fan.count).expect("one is left");
        for index in 0..fan.count {
            directions.remove(&((fan.first + index * fan.step) % full_turn));
        }
        fans.push(fan);
    }
    fans
}

fn to_subpixels(velocity: Vector) -> [i32; 2] {
    velocity.map(|component| (component * f64::from(SUBPIXELS)).round() as i32)
}

fn to_directions(degrees: f64) -> i32 {
    (degrees * f64::from(DIRECTIONS) / 360.0).round() as i32
}

fn encode_direction(direction: Direction) -> i32 {
    match direction {
        Direction::Aimed => AIMED.into(),
        Direction::Ahead => AHEAD.into(),
        Direction::Angle(degrees) => to_directions(degrees).rem_euclid(DIRECTIONS.into()),
    }
}

fn encode_speed(speed: f64) -> i32 {
    (speed * f64::from(SPEED_UNIT)).round() as i32
}
