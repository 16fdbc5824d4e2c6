//! Simulates the path of an actor that is never hit, up to the first command that depends on play.

use std::array;

use crate::compile::paths::motion::{self, Track, Vector};
use crate::diagnostic::SourceLocation;
use crate::parse::Name;
use crate::parse::definitions::Scope;
use crate::parse::script::{Action, PathCommand, Statement, WORLD_X, WORLD_Y};

/// An actor that is this far from its start has left the world, even if it is a big boss.
const MAX_OFFSET: f64 = 512.0;

/// Why a simulation ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The actor was still on its path at the frame limit.
    FrameLimit,
    /// It died, vanished or left the world.
    Removed,
    /// Its path depends on the ship, its hits or chance.
    Unpredictable,
}

/// A command that changes what can be shot, and when it ran.
pub struct Event<'a> {
    pub frame: usize,
    /// -1 for each axis that the path has mirrored, and otherwise 1.
    pub signs: Vector,
    pub command: &'a PathCommand,
    pub location: &'a SourceLocation,
}

pub struct Trajectory<'a> {
    /// The offset from the start before the first frame, and after each one.
    pub offsets: Vec<Vector>,
    pub events: Vec<Event<'a>>,
    pub ending: Ending,
}

/// The start position of a wave's member, and -1 for each axis that its wave mirrors.
#[derive(Clone, Copy)]
pub struct Origin {
    pub position: Vector,
    pub signs: Vector,
}

impl Origin {
    pub fn to_position(self, offset: Vector) -> [i32; 2] {
        array::from_fn(|axis| {
            (self.position[axis] + self.signs[axis] * offset[axis]).round() as i32
        })
    }
}

pub fn is_in_world([x, y]: [i32; 2]) -> bool {
    WORLD_X.contains(&x) && WORLD_Y.contains(&y)
}

/// Why statements did not run to their end.
enum Exit<'a> {
    End(Ending),
    Goto(&'a Name),
}

struct Simulator<'a> {
    scope: Scope<'a>,
    frame_limit: usize,
    offsets: Vec<Vector>,
    events: Vec<Event<'a>>,
    /// Before mirroring.
    velocity: Vector,
    signs: Vector,
}

impl<'a> Trajectory<'a> {
    /// `path` must have been checked. With none, the actor stands still.
    pub fn simulate(scope: Scope<'a>, mut path: Option<&'a Name>, frame_limit: usize) -> Self {
        let mut simulator = Simulator {
            scope,
            frame_limit,
            offsets: vec![[0.0; 2]],
            events: Vec::new(),
            velocity: [0.0; 2],
            signs: [1.0; 2],
        };
        let ending = loop {
            let result = path.map_or(Ok(()), |path| simulator.run_path(path));
            match result.and_then(|()| simulator.run_move(simulator.velocity, frame_limit)) {
                Err(Exit::Goto(next)) => path = Some(next),
                Err(Exit::End(ending)) => break ending,
                Ok(()) => break Ending::FrameLimit,
            }
        };
        Self { offsets: simulator.offsets, events: simulator.events, ending }
    }

    /// The number of simulated frames for which an actor that starts at `origin` is in the world.
    pub fn get_lifetime(&self, origin: Origin) -> usize {
        self.offsets[1..]
            .iter()
            .take_while(|offset| is_in_world(origin.to_position(**offset)))
            .count()
    }

    /// The number of the eight pixel shifts at which the actor is drawn.
    pub fn count_shifts(&self) -> usize {
        let shifts = self.offsets[1..].iter().map(|offset| offset[0].round() as i32 & 7);
        shifts.fold(0_u8, |mask, shift| mask | 1 << shift).count_ones() as usize
    }
}

impl<'a> Simulator<'a> {
    fn run_path(&mut self, name: &Name) -> Result<(), Exit<'a>> {
        self.run_statements(&self.scope.get_path(&name.text).steps)
    }

    fn run_statements(&mut self, statements: &'a [Statement<PathCommand>]) -> Result<(), Exit<'a>> {
        statements.iter().try_for_each(|Statement { action, location }| match action {
            Action::Command(command) => self.run_command(command, location),
            Action::Repeat(count, body) => (0..count.map_or(usize::MAX, usize::from))
                .try_for_each(|_| self.run_statements(body)),
        })
    }

    fn run_command(
        &mut self,
        command: &'a PathCommand,
        location: &'a SourceLocation,
    ) -> Result<(), Exit<'a>> {
        let event = Event { frame: self.offsets.len() - 1, signs: self.signs, command, location };
        match command {
            PathCommand::Move { velocity, frames } => self.run_move(*velocity, (*frames).into())?,
            PathCommand::Accelerate { acceleration, frames } => {
                self.run_track(motion::trace_acceleration(self.velocity, *acceleration, *frames))?;
            }
            PathCommand::Circle(circle) => {
                self.run_track(motion::trace_circle(circle, self.velocity))?
            }
            PathCommand::Curve { points, speed } => {
                self.run_track(motion::trace_curve(points, *speed))?;
            }
            PathCommand::Play(_) => {
                self.events.push(event);
                self.run_move([0.0; 2], 1)?;
            }
            PathCommand::Call(path) => self.run_path(path)?,
            PathCommand::Goto(path) => return Err(Exit::Goto(path)),
            PathCommand::Die | PathCommand::Vanish => return Err(Exit::End(Ending::Removed)),
            PathCommand::Home { .. } | PathCommand::If { .. } | PathCommand::RepeatUntil { .. } => {
                return Err(Exit::End(Ending::Unpredictable));
            }
            PathCommand::Mirror { axis } => {
                self.signs[*axis] *= -1.0;
                self.velocity[*axis] *= -1.0;
            }
            PathCommand::Become(_) | PathCommand::Armour(_) | PathCommand::Tail { .. } => {
                self.events.push(event);
            }
            PathCommand::Spawn(spawn) if spawn.is_child => self.events.push(event),
            _ => {}
        }
        Ok(())
    }

    fn run_move(&mut self, velocity: Vector, frames: usize) -> Result<(), Exit<'a>> {
        self.velocity = velocity;
        self.add_points(
            (1..=frames).map(|frame| velocity.map(|component| component * frame as f64)),
        )
    }

    fn run_track(&mut self, track: Track) -> Result<(), Exit<'a>> {
        self.velocity = track.exit_velocity;
        self.add_points(track.points)
    }

    fn add_points(&mut self, points: impl IntoIterator<Item = Vector>) -> Result<(), Exit<'a>> {
        let start = self.offsets[self.offsets.len() - 1];
        for point in points {
            let offset: Vector =
                array::from_fn(|axis| start[axis] + point[axis] * self.signs[axis]);
            if offset[0].abs().max(offset[1].abs()) > MAX_OFFSET {
                return Err(Exit::End(Ending::Removed));
            }
            if self.offsets.len() > self.frame_limit {
                return Err(Exit::End(Ending::FrameLimit));
            }
            self.offsets.push(offset);
        }
        Ok(())
    }
}
