//! The start point, model and rules of a session.

use anyhow::{Result, ensure};
use xeo3_engine::base::state::{OUTCOME, Outcome, PLAYER, get_rule_address};
use xeo3_engine::menu::OPTIONS;
use xeo3_format::records::{Grade, Rules};
use xeo3_game::Game;
use xeo3_machine::Model;

use super::{LOADING_TIMEOUT_FRAMES, Session};

/// In the order of `Rules::difficulties`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Difficulty {
    Easy,
    #[default]
    Normal,
    Hard,
}

/// Changes to a built game's rules, which are applied to its memory before it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleOverrides {
    pub difficulty: Difficulty,
    /// A fixed weapon grade, from 1.
    pub grade: Option<u8>,
}

impl RuleOverrides {
    pub fn apply(&self, session: &mut Session) -> Result<()> {
        session.write_bytes(OPTIONS.difficulty, &[self.difficulty as u8]);
        let Some(grade) = self.grade else { return Ok(()) };
        let max_grade = get_top_grade(session.game);
        ensure!(
            (1..=max_grade).contains(&grade),
            "the grade must be from 1 to {max_grade}, found {grade}"
        );
        session.write_bytes(get_rule_address(Rules::first_grade), &[grade - 1]);
        session.write_bytes(get_rule_address(Rules::top_grade), &[grade - 1]);
        // The grades follow the rules, in the same section.
        let grades = session.read_word(get_rule_address(Rules::grades));
        let offset = usize::from(grades - session.game.image.address(get_rule_address(0)));
        let drain = offset + usize::from(grade - 1) * Grade::SIZE + Grade::drain;
        session.write_bytes(get_rule_address(drain), &[0]);
        Ok(())
    }
}

/// The part of the game to play. Level indices start at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartPoint {
    Level(usize),
    /// The rest of a level from its checkpoint `index`, as after a lost life.
    Checkpoint {
        level: usize,
        index: usize,
    },
    /// From the title to the end of the last level.
    WholeGame,
}

#[derive(Clone, Copy, Debug)]
pub struct GameConfig {
    pub start_point: StartPoint,
    pub model: Model,
    pub difficulty: Difficulty,
    /// A fixed weapon grade, from 1.
    pub grade: Option<u8>,
    pub is_invincible: bool,
}

impl GameConfig {
    /// The default settings: a 128, on normal.
    pub fn new(start_point: StartPoint) -> Self {
        let (model, difficulty) = (Model::Spectrum128, Difficulty::Normal);
        Self { start_point, model, difficulty, grade: None, is_invincible: false }
    }

    /// A session at `start_point`. The rules are patched in memory, so `game` needs no rebuild.
    pub fn start<'a>(&self, game: &'a Game) -> Result<Session<'a>> {
        let mut session = Session::new(game, self.model);
        RuleOverrides { difficulty: self.difficulty, grade: self.grade }.apply(&mut session)?;
        session.write_bytes(get_rule_address(Rules::is_invincible), &[self.is_invincible.into()]);
        let (StartPoint::Level(level) | StartPoint::Checkpoint { level, .. }) = self.start_point
        else {
            session.write_bytes(get_rule_address(Rules::first_level), &[0]);
            return Ok(session);
        };
        session.write_bytes(get_rule_address(Rules::first_level), &[level as u8 + 1]);
        ensure!(
            session.wait_for_play(),
            "timeout: level {} did not start within {LOADING_TIMEOUT_FRAMES} frames",
            level + 1
        );
        if let StartPoint::Checkpoint { index, .. } = self.start_point {
            restart_at_checkpoint(&mut session, game.levels[level].layout.checkpoints[index])?;
        }
        Ok(session)
    }
}

/// The grade of the strongest weapon, from 1.
pub fn get_top_grade(game: &Game) -> u8 {
    game.image.bytes(get_rule_address(Rules::top_grade))[0] + 1
}

/// The index of the level that `game` was built to start in.
pub fn get_start_level(game: &Game) -> Option<usize> {
    usize::from(game.image.bytes(get_rule_address(Rules::first_level))[0]).checked_sub(1)
}

/// Simulates the loss of a life after `checkpoint`, and restores the lives and the weapon grade.
fn restart_at_checkpoint(session: &mut Session, checkpoint: u16) -> Result<()> {
    let preserved = [PLAYER.lives, PLAYER.grade].map(|field| (field, session.read_byte(field)));
    session.write_bytes(PLAYER.checkpoint, &checkpoint.to_le_bytes());
    session.write_bytes(PLAYER.lives, &[2]);
    session.write_bytes(PLAYER.grade, &[session.read_byte(PLAYER.grade) + 1]);
    session.write_bytes(OUTCOME, &[Outcome::Died as u8]);
    ensure!(
        session.wait_for_play(),
        "timeout: the level did not restart within {LOADING_TIMEOUT_FRAMES} frames"
    );
    preserved.into_iter().for_each(|(field, value)| session.write_bytes(field, &[value]));
    Ok(())
}
