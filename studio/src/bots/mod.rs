//! Bots, which play through the controls alone. The user docs call them pilots.
//!
//! `Auto` and `Clumsy` read a [`scene`] from the session, and the [`planner`] searches it for the
//! best route through the next second.

mod clearance;
mod delayed;
mod grid;
mod planner;
mod rollback;
mod scene;
mod trigger;

use fastrand::Rng;

use crate::playthrough::Playthrough;
use crate::session::FRAMES_PER_SECOND;

use crate::session::Controls;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bot {
    /// Plays to win. After a hit, it rewinds and tries another route.
    Auto,
    /// Plays to win, but with a reaction delay, with errors and without rewinding.
    Clumsy,
    /// Stays still and fires.
    Still,
    /// Moves at random and fires.
    Wanderer,
    /// Moves at random, and fires only after the scroll has stopped for `PACIFIST_DELAY_FRAMES`.
    Pacifist,
}

/// Frames without scrolling after which `RollbackBot` takes over, because random input may never
/// defeat a boss.
const TAKEOVER_TIMEOUT_FRAMES: usize = 40 * FRAMES_PER_SECOND;

pub const PACIFIST_DELAY_FRAMES: usize = 10 * FRAMES_PER_SECOND;

/// Plays the next few frames of a level.
type Controller<'a> = Box<dyn FnMut(&mut Playthrough<'a>) + 'a>;

impl Bot {
    /// Whether the bot avoids nothing, so that the ship must be invincible.
    pub fn needs_invincibility(self) -> bool {
        matches!(self, Self::Wanderer | Self::Pacifist)
    }

    /// Plays until the playthrough has an ending or `should_continue` returns false.
    pub fn play<'a>(
        self,
        playthrough: &mut Playthrough<'a>,
        seed: u64,
        mut should_continue: impl FnMut(&Playthrough) -> bool,
    ) {
        let mut create_controller = self.create_controller(Rng::with_seed(seed));
        while playthrough.last_record().ending.is_none() && should_continue(playthrough) {
            if playthrough.last_record().in_play {
                create_controller(playthrough);
            } else {
                // Tapping fire skips the title and the pages between levels.
                playthrough.step(Controls {
                    fire: playthrough.frame_count() % 8 < 4,
                    ..Controls::default()
                });
            }
        }
    }

    fn create_controller<'a>(self, rng: Rng) -> Controller<'a> {
        match self {
            Self::Auto => {
                let mut rollback = rollback::RollbackBot::new(rng);
                Box::new(move |playthrough| rollback.play(playthrough))
            }
            Self::Clumsy => {
                let mut delayed = delayed::DelayedBot::new(rng);
                Box::new(move |playthrough| delayed.play(playthrough))
            }
            Self::Still => Box::new(|playthrough| hold_controls(playthrough, Controls::FIRE, 1)),
            Self::Wanderer => create_wanderer(rng, 0),
            Self::Pacifist => create_wanderer(rng, PACIFIST_DELAY_FRAMES),
        }
    }
}

/// Random movement. Fires once the scroll has stopped for `fire_delay_frames`.
fn create_wanderer<'a>(mut rng: Rng, fire_delay_frames: usize) -> Controller<'a> {
    let mut rollback = rollback::RollbackBot::new(rng.fork());
    Box::new(move |playthrough| {
        let frames_at_column = playthrough.last_record().frames_at_column;
        if frames_at_column > TAKEOVER_TIMEOUT_FRAMES {
            return rollback.play(playthrough);
        }
        let direction = [(); 2].map(|()| rng.i8(-1..=1));
        hold_controls(
            playthrough,
            Controls { direction, fire: frames_at_column >= fire_delay_frames },
            rng.usize(4..40),
        );
    })
}

/// Holds `controls` for `frames`, or until play stops.
fn hold_controls(playthrough: &mut Playthrough, controls: Controls, frames: usize) {
    for _ in 0..frames {
        if playthrough.last_record().in_play && playthrough.last_record().ending.is_none() {
            playthrough.step(controls);
        }
    }
}
