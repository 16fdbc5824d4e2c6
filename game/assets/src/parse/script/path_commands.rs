//! Parses the commands of a path.

use xeo3_format::limits::{MAX_BOSS_HITS, MAX_FREE_ACTORS};

use super::condition::{Condition, parse_condition};
use super::effects::{Effect, parse_flash, parse_sound, parse_text};
use super::line::Line;
use super::statement::{Action, Command, CommandParser, Statement};
use crate::diagnostic::Diagnostic;
use crate::parse::Name;

/// In pixels per frame, on each axis.
pub const MAX_SPEED: f64 = 7.5;
const MIN_SPEED: f64 = 0.25;
const MAX_BULLET_SPEED: f64 = 4.0;
const MAX_SPAWN_OFFSET: i8 = 100;
const MAX_CURVE_POINTS: usize = 32;
const DEFAULT_SEGMENT_GAP_FRAMES: u8 = 7;
/// The interval at which `until` tests its condition in a `wait` or a `move`.
const POLL_FRAMES: u16 = 4;

/// Speeds are in pixels per frame, and angles in degrees clockwise from the right.
#[derive(Clone, Debug)]
pub enum PathCommand {
    Move {
        velocity: [f64; 2],
        frames: u16,
    },
    Accelerate {
        acceleration: [f64; 2],
        frames: u16,
    },
    Circle(Circle),
    Curve {
        points: Vec<[f64; 2]>,
        speed: f64,
    },
    Home {
        speed: f64,
        turn: f64,
        frames: u16,
    },
    Face {
        direction: Direction,
        turn: f64,
    },
    Fire(Fire),
    Call(Name),
    Goto(Name),
    When {
        hits: u16,
        path: Name,
    },
    /// The first branch runs if `condition` is true, and the second if it is false.
    If {
        condition: Condition,
        branches: [Vec<Statement<Self>>; 2],
    },
    RepeatUntil {
        condition: Condition,
        body: Vec<Statement<Self>>,
    },
    Become(Name),
    Play(Name),
    Show {
        enemy: Name,
        frame: Option<u8>,
    },
    Armour(bool),
    Spawn(Spawn),
    Tail {
        segment_count: u8,
        enemy: Name,
        gap_frames: u8,
    },
    /// Axis 0 is x, and axis 1 is y.
    Mirror {
        axis: usize,
    },
    Align(u8),
    Sync,
    Effect(Effect),
    Die,
    Vanish,
}

#[derive(Clone, Copy, Debug)]
pub enum Direction {
    Aimed,
    Ahead,
    Angle(f64),
}

#[derive(Clone, Debug)]
pub struct Circle {
    pub radius: f64,
    pub turns: f64,
    pub is_clockwise: bool,
    pub speed: Option<f64>,
    pub heading: Option<f64>,
}

impl Circle {
    pub fn depends_on_velocity(&self) -> bool {
        self.speed.is_none() || self.heading.is_none()
    }
}

#[derive(Clone, Debug)]
pub struct Fire {
    pub direction: Direction,
    pub count: u8,
    /// The angle between bullets, or `None` for a ring.
    pub spread: Option<f64>,
    pub speed: f64,
    /// `None` selects the default type.
    pub bullet: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Spawn {
    pub enemy: Name,
    pub path: Option<Name>,
    pub offset: [i8; 2],
    pub is_child: bool,
    pub is_mirrored: bool,
}

impl Command for PathCommand {
    const PARSERS: &[CommandParser<Self>] = &[
        ("move", parse_move),
        ("wait", parse_wait),
        ("accelerate", |line| {
            let acceleration = line.parse_vector(MAX_SPEED)?;
            Ok(Self::Accelerate { acceleration, frames: line.parse_duration()? })
        }),
        ("circle", parse_circle),
        ("curve", parse_curve),
        ("home", parse_home),
        ("face", |line| Ok(Self::Face { direction: parse_direction(line)?, turn: 0.0 })),
        ("turn", |line| Ok(Self::Face { direction: Direction::Ahead, turn: parse_degrees(line)? })),
        ("fire", parse_fire),
        ("call", |line| line.parse_name("a path").map(Self::Call)),
        ("goto", |line| line.parse_name("a path").map(Self::Goto)),
        ("when", parse_when),
        ("become", |line| line.parse_name("an enemy").map(Self::Become)),
        ("play", |line| line.parse_name("an enemy").map(Self::Play)),
        ("show", parse_show),
        ("armour", |line| Ok(Self::Armour(line.parse_keyword("state", &["on", "off"])? == "on"))),
        ("spawn", |line| parse_spawn(line, false)),
        ("child", |line| parse_spawn(line, true)),
        ("tail", parse_tail),
        ("mirror", |line| {
            Ok(Self::Mirror { axis: (line.parse_keyword("axis", &["x", "y"])? == "y").into() })
        }),
        ("align", |line| {
            let to_grid = |number| [2.0, 4.0, 8.0].contains(&number).then_some(number as u8);
            line.parse_number_with("2, 4 or 8", to_grid).map(Self::Align)
        }),
        ("sync", |_| Ok(Self::Sync)),
        ("sound", |line| parse_sound(line).map(Self::Effect)),
        ("text", |line| parse_text(line).map(Self::Effect)),
        ("flash", |line| parse_flash(line).map(Self::Effect)),
        ("die", |_| Ok(Self::Die)),
        ("vanish", |_| Ok(Self::Vanish)),
    ];
    const ONE_FRAME_WAIT: Self = Self::Move { velocity: [0.0; 2], frames: 1 };

    fn bodies(&self) -> &[Vec<Statement<Self>>] {
        match self {
            Self::If { branches, .. } => branches,
            Self::RepeatUntil { body, .. } => std::slice::from_ref(body),
            _ => &[],
        }
    }

    fn from_conditional(condition: Condition, bodies: Vec<Vec<Statement<Self>>>) -> Option<Self> {
        Some(match bodies.try_into() {
            Ok(branches) => Self::If { condition, branches },
            Err(mut bodies) => Self::RepeatUntil { condition, body: bodies.pop()? },
        })
    }
}

impl PathCommand {
    /// The enemy that this command names.
    pub fn enemy(&self) -> Option<&Name> {
        match self {
            Self::Become(enemy)
            | Self::Play(enemy)
            | Self::Show { enemy, .. }
            | Self::Spawn(Spawn { enemy, .. })
            | Self::Tail { enemy, .. } => Some(enemy),
            _ => None,
        }
    }

    /// The path to which this command transfers control.
    pub fn target_path(&self) -> Option<&Name> {
        match self {
            Self::Call(path) | Self::Goto(path) | Self::When { path, .. } => Some(path),
            _ => None,
        }
    }
}

fn parse_degrees(line: &mut Line) -> Result<f64, Diagnostic> {
    line.parse_real(-360.0..=360.0)
}

fn parse_speed(line: &mut Line) -> Result<f64, Diagnostic> {
    line.parse_real(MIN_SPEED..=MAX_SPEED)
}

/// The keywords for angles of 0, 90, 180 and 270 degrees.
const NAMED_ANGLES: [&str; 4] = ["right", "down", "left", "up"];

fn parse_angle(line: &mut Line) -> Result<f64, Diagnostic> {
    if line.has_number() {
        return parse_degrees(line);
    }
    line.parse_keyword("direction", &NAMED_ANGLES).map(get_named_angle)
}

fn get_named_angle(keyword: &str) -> f64 {
    NAMED_ANGLES.iter().take_while(|other| **other != keyword).count() as f64 * 90.0
}

fn parse_direction(line: &mut Line) -> Result<Direction, Diagnostic> {
    if line.has_number() {
        return parse_degrees(line).map(Direction::Angle);
    }
    let keywords = [&["aimed", "ahead"], &NAMED_ANGLES[..]].concat();
    Ok(match line.parse_keyword("direction", &keywords)? {
        "aimed" => Direction::Aimed,
        "ahead" => Direction::Ahead,
        keyword => Direction::Angle(get_named_angle(keyword)),
    })
}

fn parse_move(line: &mut Line) -> Result<PathCommand, Diagnostic> {
    let velocity = line.parse_vector(MAX_SPEED)?;
    if line.accept("until") {
        return parse_move_until(line, velocity);
    }
    Ok(PathCommand::Move { velocity, frames: line.parse_duration()? })
}

fn parse_wait(line: &mut Line) -> Result<PathCommand, Diagnostic> {
    if line.accept("until") {
        return parse_move_until(line, [0.0; 2]);
    }
    Ok(PathCommand::Move { velocity: [0.0; 2], frames: line.parse_frame_count()? })
}

fn parse_move_until(line: &mut Line, velocity: [f64; 2]) -> Result<PathCommand, Diagnostic> {
    let action = Action::Command(PathCommand::Move { velocity, frames: POLL_FRAMES });
    let body = vec![Statement { action, location: line.location() }];
    Ok(PathCommand::RepeatUntil { condition: parse_condition(line)?, body })
}

fn parse_circle(line: &mut Line) -> Result<PathCommand, Diagnostic> {
    line.expect("radius")?;
    let radius = line.parse_real(2.0..=400.0)?;
    let mut circle = Circle { radius, turns: 1.0, is_clockwise: true, speed: None, heading: None };
    let options = ["turns", "clockwise", "anticlockwise", "speed", "heading"];
    line.parse_options(&options, |option, line| {
        match option {
            "turns" => circle.turns = snap_to_fraction(line.parse_real(0.01..=8.0)?),
            "speed" => circle.speed = Some(parse_speed(line)?),
            "heading" => circle.heading = Some(parse_angle(line)?),
            _ => circle.is_clockwise = option == "clockwise",
        }
        Ok(())
    })?;
    line.reject_combination("clockwise", "anticlockwise")?;
    Ok(PathCommand::Circle(circle))
}

/// Reads 0.333 as a third, and so on up to twelfths, so that a loop of such arcs closes.
fn snap_to_fraction(turns: f64) -> f64 {
    let mut fractions = (1..=12).map(f64::from).map(|divisor| (turns * divisor).round() / divisor);
    fractions.find(|fraction| (fraction - turns).abs() < 0.000_7).unwrap_or(turns)
}

fn parse_curve(line: &mut Line) -> Result<PathCommand, Diagnostic> {
    line.expect("through")?;
    let mut points = vec![line.parse_vector(400.0)?];
    while line.has_number() {
        points.push(line.parse_vector(400.0)?);
    }
    if points.len() > MAX_CURVE_POINTS {
        let message = format!("`curve` has {} points, maximum is {MAX_CURVE_POINTS}", points.len());
        return Err(line.location().error(message).help("split it into two curves"));
    }
    line.expect("speed")?;
    Ok(PathCommand::Curve { points, speed: parse_speed(line)? })
}

fn parse_home(line: &mut Line) -> Result<PathCommand, Diagnostic> {
    line.expect("speed")?;
    let speed = parse_speed(line)?;
    let turn = if line.accept("turn") { line.parse_real(1.0..=30.0)? } else { 3.0 };
    Ok(PathCommand::Home { speed, turn, frames: line.parse_duration()? })
}

fn parse_fire(line: &mut Line) -> Result<PathCommand, Diagnostic> {
    let direction = parse_direction(line)?;
    let mut fire = Fire { direction, count: 1, spread: Some(17.0), speed: 1.5, bullet: None };
    line.parse_options(&["speed", "count", "spread", "ring", "bullet"], |option, line| {
        match option {
            "bullet" => fire.bullet = Some(line.parse_name("the name of a bullet")?),
            "speed" => fire.speed = line.parse_real(0.5..=MAX_BULLET_SPEED)?,
            "count" => fire.count = line.parse_integer(1..=16)?,
            "spread" => fire.spread = Some(line.parse_real(5.0..=180.0)?),
            _ => (fire.count, fire.spread) = (line.parse_integer(2..=16)?, None),
        }
        Ok(())
    })?;
    line.reject_combination("ring", "count")?;
    line.reject_combination("ring", "spread")?;
    Ok(PathCommand::Fire(fire))
}

fn parse_when(line: &mut Line) -> Result<PathCommand, Diagnostic> {
    line.expect("hits")?;
    let hits = line.parse_integer(1..=MAX_BOSS_HITS)?;
    line.expect("goto")?;
    Ok(PathCommand::When { hits, path: line.parse_name("a path")? })
}

fn parse_show(line: &mut Line) -> Result<PathCommand, Diagnostic> {
    let enemy = line.parse_name("an enemy")?;
    let frame = line.accept("frame").then(|| line.parse_integer(1..=u8::MAX)).transpose()?;
    Ok(PathCommand::Show { enemy, frame })
}

fn parse_spawn(line: &mut Line, is_child: bool) -> Result<PathCommand, Diagnostic> {
    let (enemy, path) = (line.parse_name("an enemy")?, line.parse_path_option()?);
    let mut spawn = Spawn { enemy, path, offset: [0; 2], is_child, is_mirrored: false };
    line.parse_options(&["at", "mirrored"], |option, line| {
        if option == "at" {
            let mut parse_offset = || line.parse_integer(-MAX_SPAWN_OFFSET..=MAX_SPAWN_OFFSET);
            spawn.offset = [parse_offset()?, parse_offset()?];
        } else {
            spawn.is_mirrored = true;
        }
        Ok(())
    })?;
    Ok(PathCommand::Spawn(spawn))
}

fn parse_tail(line: &mut Line) -> Result<PathCommand, Diagnostic> {
    let segment_count = line.parse_integer(1..=MAX_FREE_ACTORS as u8 - 1)?;
    let enemy = line.parse_name("an enemy")?;
    let gap_frames = line.accept("gap").then(|| line.parse_integer(2..=24));
    let gap_frames = gap_frames.unwrap_or(Ok(DEFAULT_SEGMENT_GAP_FRAMES))?;
    Ok(PathCommand::Tail { segment_count, enemy, gap_frames })
}
