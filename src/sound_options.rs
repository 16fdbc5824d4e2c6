//! The options that select one tune or effect instead of the game.

use clap::Args;
use xeo3_game::SoundName;

/// The options of both `play` and `record` that apply only to the game.
const GAME_OPTIONS: [&str; 5] = ["level", "start_column", "invincible", "difficulty", "grade"];

#[derive(Args)]
#[group(id = "sound", multiple = false, conflicts_with_all = GAME_OPTIONS)]
pub struct SoundOptions {
    /// Play only the tune in sound/NAME.tune
    #[arg(long, value_name = "NAME")]
    tune: Option<String>,
    /// Play only this effect of sound/effects.sfx
    #[arg(long, value_name = "NAME")]
    effect: Option<String>,
}

impl SoundOptions {
    pub fn to_name(&self) -> Option<SoundName> {
        self.tune.clone().map(SoundName::Tune).or(self.effect.clone().map(SoundName::Effect))
    }
}
