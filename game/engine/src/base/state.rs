//! The game state that several layers share, and the data that the build supplies.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, RENDER_BANK};
use xeo3_format::records::{ARENA_ADDRESS, Difficulty, LevelHeader};

/// Why play has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Playing,
    Paused,
    Died,
    Cleared,
    /// The ship was destroyed, and the level was won.
    DiedClearing,
}

z80! {
    #![bank(LOGIC_BANK)]

    pub struct Bars { shield: u8, power: u8, coins: u8 }

    /// State that persists across lives. `score` and `lives` are binary-coded decimal, high digits
    /// first; `lives` includes the current life. `next_life` is in units of 10,000 points.
    pub struct Player {
        score: [u8; 3],
        lives: u8,
        bars: Bars,
        grade: u8,
        extra_guns: u8,
        // The score multiplier, minus one.
        chain: u8,
        next_life: u8,
        continues: u8,
        difficulty: u8,
        level: u8,
        checkpoint: u16,
    }

    #[bank(RENDER_BANK)] pub static PLAYER: Player;

    /// An [`Outcome`].
    #[bank(RENDER_BANK)] pub static OUTCOME: u8;

    /// Counts frames of play, modulo 256.
    #[bank(RENDER_BANK)] pub static FRAME_COUNTER: u8;

    /// Counts the objects that were not created because their pool was full.
    pub static POOL_OVERFLOW_COUNT: u8;

    /// Counts the bullets that were not fired because their pool was full. Only the tools read it.
    pub static BULLET_OVERFLOW_COUNT: u8;

    pub static DIFFICULTY: Difficulty;
}

z80! {
    #![bank(LOGIC_BANK)]

    /// As long as the longest level's. It starts with the data that all levels have in common.
    #[at(ARENA_ADDRESS)] pub extern static ARENA;

    /// [`Rules`], and the tables that it points to.
    pub extern static RULES;

    pub static LEVEL: LevelHeader;
}

/// The address of a field of the [`Rules`].
pub fn get_rule_address(field: usize) -> Expr {
    RULES + field
}
