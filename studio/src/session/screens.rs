//! Runs the game up to one of its menu screens.

use anyhow::{Result, bail};
use xeo3_codegen::prelude::*;
use xeo3_engine::base::state::{OUTCOME, Outcome};
use xeo3_engine::menu;
use xeo3_game::Game;
use xeo3_machine::Model;

use super::{FRAMES_PER_SECOND, GameConfig, Session, StartPoint};

/// Longer than any screen stays without input.
const SCREEN_TIMEOUT_FRAMES: usize = 10 * 60 * FRAMES_PER_SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MenuScreen {
    Title,
    Scores,
    Credits,
    Ending,
}

impl MenuScreen {
    /// A session at the start of this screen, and the frames that it stays without input.
    pub fn open(self, game: &Game, model: Model) -> Result<(Session<'_>, usize)> {
        let (routine, next_routine): (Expr, Expr) = match self {
            Self::Title => (menu::show_title.into(), menu::draw_top_ten.into()),
            Self::Scores => (menu::draw_top_ten.into(), menu::draw_credits.into()),
            Self::Credits => (menu::draw_credits.into(), menu::play_demo.into()),
            Self::Ending => (menu::show_ending.into(), menu::enter_initials.into()),
        };
        let start_point = match self {
            Self::Ending => StartPoint::Level(game.levels.len() - 1),
            _ => StartPoint::WholeGame,
        };
        let mut session = GameConfig { model, ..GameConfig::new(start_point) }.start(game)?;
        if self == Self::Ending {
            session.write_bytes(OUTCOME, &[Outcome::Cleared as u8]);
        }
        run_until_routine(&mut session, routine)?;
        let frame_count = run_until_routine(&mut session.clone(), next_routine)?;
        Ok((session, frame_count))
    }
}

/// Runs to the end of the frame that enters `routine`, and returns the number of earlier frames.
fn run_until_routine(session: &mut Session, routine: Expr) -> Result<usize> {
    let entry = session.locate(routine);
    for frame_count in 0..SCREEN_TIMEOUT_FRAMES {
        let mut has_entered = false;
        session.machine.run_frame_observed(&mut |_, step| has_entered |= step.location == entry);
        if has_entered {
            return Ok(frame_count);
        }
    }
    bail!("timeout: the screen did not change within {SCREEN_TIMEOUT_FRAMES} frames")
}
