//! One run of a bot through a level or the whole game.

use anyhow::Result;
use xeo3_game::Game;

use crate::bots::Bot;
use crate::playthrough::Playthrough;
use crate::session::{GameConfig, StartPoint};

/// Everything that determines a run: equal values give equal playthroughs.
#[derive(Clone, Copy, Debug)]
pub struct RunConfig {
    pub game_config: GameConfig,
    pub bot: Bot,
    pub seed: u64,
}

impl RunConfig {
    pub fn new(bot: Bot, start_point: StartPoint) -> Self {
        Self { game_config: GameConfig::new(start_point), bot, seed: 1 }
    }

    pub fn is_invincible(&self) -> bool {
        self.game_config.is_invincible || self.bot.needs_invincibility()
    }

    /// A playthrough at the start point, in which the bot has not played yet.
    pub fn start_playthrough<'a>(&self, game: &'a Game) -> Result<Playthrough<'a>> {
        Playthrough::new(
            game,
            GameConfig { is_invincible: self.is_invincible(), ..self.game_config },
        )
    }

    /// Plays until the playthrough has an ending or `should_continue` returns false.
    pub fn run_playthrough<'a>(
        &self,
        game: &'a Game,
        should_continue: impl FnMut(&Playthrough) -> bool,
    ) -> Result<Playthrough<'a>> {
        let mut playthrough = self.start_playthrough(game)?;
        self.bot.play(&mut playthrough, self.seed, should_continue);
        Ok(playthrough)
    }
}
