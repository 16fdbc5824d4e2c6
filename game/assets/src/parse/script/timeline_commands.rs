//! Parses the commands of a timeline.

use std::ops::RangeInclusive;

use xeo3_format::limits::MAX_FREE_ACTORS;
use xeo3_format::opcodes::CLEAR_POLL_FRAMES;

use super::effects::{Effect, parse_flash, parse_sound, parse_text};
use super::line::Line;
use super::statement::{Command, CommandParser};
use crate::diagnostic::Diagnostic;
use crate::parse::Name;

/// The bounds of the world. An actor whose centre leaves them is removed.
pub const WORLD_X: RangeInclusive<i32> = -8..=247;
pub const WORLD_Y: RangeInclusive<i32> = -40..=215;

const MAX_TIMEOUT_FRAMES: u16 = 250 * CLEAR_POLL_FRAMES as u16;

#[derive(Clone, Debug)]
pub enum TimelineCommand {
    Wave(Wave),
    Wait(u16),
    /// Waits until at most `max_enemy_count` enemies are left, or for `timeout_frames`.
    WaitUntilClear {
        max_enemy_count: u8,
        timeout_frames: Option<u16>,
    },
    /// The speed in half pixels per frame.
    Scroll(u8),
    Checkpoint,
    Music(Name),
    Effect(Effect),
}

/// Positions are those of a sprite's centre, from the top left of the playfield.
#[derive(Clone, Debug)]
pub struct Wave {
    pub count: u8,
    pub enemy: Name,
    pub path: Option<Name>,
    /// With `None`, just off screen.
    pub x: Option<i32>,
    pub y: i32,
    pub gap: u8,
    /// The offset from each member's start position to the next one's.
    pub step: [i8; 2],
    pub is_mirrored: bool,
    pub is_from_behind: bool,
    pub bonus: Option<Name>,
}

impl Command for TimelineCommand {
    const PARSERS: &[CommandParser<Self>] = &[
        ("wave", parse_wave),
        ("wait", parse_wait),
        ("scroll", parse_scroll),
        ("checkpoint", |_| Ok(Self::Checkpoint)),
        ("music", |line| line.parse_name("a tune").map(Self::Music)),
        ("sound", |line| parse_sound(line).map(Self::Effect)),
        ("text", |line| parse_text(line).map(Self::Effect)),
        ("flash", |line| parse_flash(line).map(Self::Effect)),
    ];
    const ONE_FRAME_WAIT: Self = Self::Wait(1);
}

/// Parses what follows `at`. Returns the column, and the enemy count of an `or`.
pub fn parse_block_start(line: &mut Line) -> Result<(u16, Option<u8>), Diagnostic> {
    line.expect("column")?;
    let column = line.parse_integer(0..=u16::MAX - 1)?;
    Ok((column, line.accept("or").then(|| parse_enemy_count(line)).transpose()?))
}

/// Parses `clear`, which is 0, or `N left`.
fn parse_enemy_count(line: &mut Line) -> Result<u8, Diagnostic> {
    if line.accept("clear") {
        return Ok(0);
    }
    if !line.has_number() {
        return Err(line.expected_error("`clear` or `NUMBER left`"));
    }
    let count = line.parse_integer(0..=MAX_FREE_ACTORS as u8)?;
    line.expect("left").map(|()| count)
}

fn parse_wave(line: &mut Line) -> Result<TimelineCommand, Diagnostic> {
    let mut wave = Wave {
        count: line.parse_integer(1..=64)?,
        enemy: line.parse_name("an enemy")?,
        path: line.parse_path_option()?,
        x: None,
        y: 80,
        gap: 16,
        step: [0; 2],
        is_mirrored: false,
        is_from_behind: false,
        bonus: None,
    };
    let options = ["x", "y", "gap", "step", "mirrored", "behind", "bonus"];
    line.parse_options(&options, |option, line| {
        match option {
            "x" => wave.x = Some(line.parse_integer(WORLD_X)?),
            "y" => wave.y = line.parse_integer(WORLD_Y)?,
            "gap" => wave.gap = line.parse_integer(1..=u8::MAX)?,
            "step" => {
                wave.step = [line.parse_integer(-127..=127)?, line.parse_integer(-127..=127)?]
            }
            "mirrored" => wave.is_mirrored = true,
            "behind" => wave.is_from_behind = true,
            _ => wave.bonus = Some(line.parse_name("a path")?),
        }
        Ok(())
    })?;
    Ok(TimelineCommand::Wave(wave))
}

fn parse_wait(line: &mut Line) -> Result<TimelineCommand, Diagnostic> {
    let timeout_frames = if line.accept("until") {
        None
    } else if line.contains_any(["or"]) {
        let frames = line.parse_integer(CLEAR_POLL_FRAMES.into()..=MAX_TIMEOUT_FRAMES)?;
        line.expect("or").map(|()| Some(frames))?
    } else {
        return line.parse_frame_count().map(TimelineCommand::Wait);
    };
    Ok(TimelineCommand::WaitUntilClear {
        max_enemy_count: parse_enemy_count(line)?,
        timeout_frames,
    })
}

fn parse_scroll(line: &mut Line) -> Result<TimelineCommand, Diagnostic> {
    if line.accept("stop") {
        return Ok(TimelineCommand::Scroll(0));
    }
    let to_half_pixels = |speed| [0.0, 0.5, 1.0].contains(&speed).then_some((2.0 * speed) as u8);
    line.parse_number_with("`stop`, 0.5 or 1", to_half_pixels).map(TimelineCommand::Scroll)
}
