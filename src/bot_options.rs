//! The options of the commands in which a bot plays.

use clap::Args;
use xeo3_machine::Model;
use xeo3_studio::bots::Bot;
use xeo3_studio::run::RunConfig;
use xeo3_studio::session::{Difficulty, GameConfig, RuleOverrides, StartPoint};

use crate::choices::{Choice, create_choice_parser};
use crate::sources::SourceOptions;

const BOTS: &[Choice<Bot>] = &[
    ("auto", Bot::Auto, "Plays to win; after a hit, rewinds and tries another route"),
    ("clumsy", Bot::Clumsy, "Plays to win, but 0.25 s late, imprecisely and without rewinding"),
    ("still", Bot::Still, "Stays still and fires"),
    ("wanderer", Bot::Wanderer, "Moves at random and fires; invincible"),
    ("pacifist", Bot::Pacifist, "Moves at random; fires only when the level waits; invincible"),
];

const DIFFICULTIES: &[Choice<Difficulty>] = &[
    ("easy", Difficulty::Easy, ""),
    ("normal", Difficulty::Normal, ""),
    ("hard", Difficulty::Hard, ""),
];

#[derive(Args)]
pub struct RuleOptions {
    /// The difficulty to play on
    #[arg(long, default_value = "normal", value_parser = create_choice_parser(DIFFICULTIES))]
    difficulty: Difficulty,
    /// Keep the weapon at this grade, from 1 for the weakest
    #[arg(long, value_name = "N")]
    grade: Option<u8>,
}

impl RuleOptions {
    pub fn to_overrides(&self) -> RuleOverrides {
        RuleOverrides { difficulty: self.difficulty, grade: self.grade }
    }
}

#[derive(Args)]
pub struct BotOptions {
    /// The bot that plays
    #[arg(long = "pilot", value_name = "PILOT", default_value = "auto")]
    #[arg(value_parser = create_choice_parser(BOTS))]
    bot: Bot,
    #[command(flatten)]
    rules: RuleOptions,
    /// The Spectrum to play on: 128, plus3, pentagon or 60hz
    #[arg(long, default_value = "128")]
    pub model: Model,
    /// The seed of the pilot's random choices
    #[arg(long, default_value_t = 1, value_name = "N")]
    seed: u64,
}

impl BotOptions {
    pub fn to_run_config(&self, sources: &SourceOptions, start_point: StartPoint) -> RunConfig {
        let Self { bot, rules: RuleOptions { difficulty, grade }, model, seed } = *self;
        let is_invincible = sources.invincible;
        let game_config = GameConfig { start_point, model, difficulty, grade, is_invincible };
        RunConfig { game_config, bot, seed }
    }
}
