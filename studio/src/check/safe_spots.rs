//! Finds positions where a stationary ship is not hurt during a boss fight.

use std::fmt;
use std::ops::Range;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use xeo3_game::Game;

use crate::bots::Bot;
use crate::playthrough::Playthrough;
use crate::session::{Controls, FRAMES_PER_SECOND, GameConfig, StartPoint};

const GRID_X: [i32; 5] = [16, 64, 120, 176, 222];
const GRID_Y: [i32; 5] = [8, 44, 80, 116, 150];
/// A position is safe if the ship is unhurt there for this long.
const TRIAL_FRAMES: usize = 30 * FRAMES_PER_SECOND;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SafeSpot {
    pub level: String,
    pub column: usize,
    pub ship: [i32; 2],
}

impl fmt::Display for SafeSpot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { level, column, ship: [x, y] } = self;
        write!(f, "{level}: at column {column} it is safe to park at {x}, {y}")
    }
}

/// Tries a grid of positions at each column where one of `levels` stops the scroll.
pub fn find_safe_spots(game: &Game, levels: Range<usize>) -> Result<Vec<SafeSpot>> {
    let spots: Result<Vec<_>> =
        levels.into_par_iter().map(|index| find_in_level(game, index)).collect();
    Ok(spots?.concat())
}

fn find_in_level(game: &Game, level_index: usize) -> Result<Vec<SafeSpot>> {
    // A strong weapon would destroy the boss before it had used all its attacks.
    let config = GameConfig { grade: Some(1), ..GameConfig::new(StartPoint::Level(level_index)) };
    let level = &game.levels[level_index];
    let (mut playthrough, mut spots) = (Playthrough::new(game, config)?, Vec::new());
    for &column in &level.timeline.stops {
        Bot::Auto.play(&mut playthrough, 1, |it| it.last_record().column < column);
        ensure!(
            playthrough.last_record().ending.is_none(),
            "{}: the autopilot does not reach column {column}",
            level.directory
        );
        let arrival = playthrough.save_state();
        for ship in GRID_X.into_iter().flat_map(|x| GRID_Y.map(|y| [x, y])) {
            if is_safe(&mut playthrough, ship) {
                spots.push(SafeSpot { level: level.directory.clone(), column, ship });
            }
            playthrough.restore_state(&arrival);
        }
    }
    Ok(spots)
}

/// Whether a ship that moves directly to `position` and fires from there is unhurt when the boss
/// dies or `TRIAL_FRAMES` have passed.
fn is_safe(playthrough: &mut Playthrough, position: [i32; 2]) -> bool {
    let column = playthrough.last_record().column;
    for _ in 0..TRIAL_FRAMES {
        let ship = playthrough.last_record().ship;
        let direction = [0, 1].map(|axis| ((position[axis] - ship[axis]) / 3).signum() as i8);
        let record = playthrough.step(Controls::firing(direction));
        if record.is_hurt || record.has_won || record.column > column + 1 {
            break;
        }
    }
    !playthrough.last_record().is_hurt
}
