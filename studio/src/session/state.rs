//! Views of the player's state, the scroll and the engine's counters.

pub use xeo3_engine::base::state::Outcome;
use xeo3_engine::base::state::{
    BULLET_OVERFLOW_COUNT, LEVEL, OUTCOME, PLAYER, POOL_OVERFLOW_COUNT, get_rule_address,
};
use xeo3_engine::gameplay::ship::SHIP;
use xeo3_engine::render::terrain::SCROLL;
use xeo3_format::records::{Charge, Rules};
use xeo3_format::screen::PLAYFIELD_WIDTH;
use xeo3_format::terrain::FULL_SPEED;

use super::{ActorView, Session};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlayerState {
    pub level_index: usize,
    /// Whether the life in play is the last one.
    pub is_last_life: bool,
    pub shield: u8,
    /// The weapon grade, from 1.
    pub grade: u8,
    pub is_dying: bool,
    pub has_won: bool,
}

/// The number of objects that were discarded because their pool was full, modulo 256.
#[derive(Clone, Copy, Debug)]
pub struct OverflowCounts {
    pub actors_and_waves: u8,
    pub bullets: u8,
}

impl Session<'_> {
    pub fn has_outcome(&self, outcome: Outcome) -> bool {
        self.read_byte(OUTCOME) == outcome as u8
    }

    pub fn is_playing(&self) -> bool {
        self.has_outcome(Outcome::Playing)
    }

    pub fn player_state(&self) -> PlayerState {
        PlayerState {
            level_index: self.read_byte(PLAYER.level).into(),
            is_last_life: self.read_byte(PLAYER.lives) == 1,
            shield: self.read_byte(PLAYER.bars.shield),
            grade: self.read_byte(PLAYER.grade).saturating_add(1),
            is_dying: self.read_byte(SHIP.dying_frames) != 0,
            has_won: self.read_byte(SHIP.has_won) != 0,
        }
    }

    pub fn score(&self) -> u32 {
        let digit_pairs = self.read_bytes(PLAYER.score)[..3].iter();
        digit_pairs.fold(0, |score, pair| 100 * score + u32::from(pair / 16 * 10 + pair % 16))
    }

    /// The charge shot's progress from 0 to 1, or `None` if the game has no charge shot.
    pub fn charge_ratio(&self) -> Option<f32> {
        let full_frames = self.read_byte(get_rule_address(Rules::charge + Charge::frames));
        let frames = self.read_byte(SHIP.charge_frames);
        (full_frames > 0).then(|| f32::from(frames) / f32::from(full_frames))
    }

    /// Whether formations raise a score multiplier in this game.
    pub fn has_chain(&self) -> bool {
        self.read_byte(get_rule_address(Rules::max_chain)) > 0
    }

    /// The ship's current speed, in pixels a frame.
    pub fn ship_speed(&self) -> i32 {
        let is_boosted = self.read_word(SHIP.boost_frames) > 0;
        let field = if is_boosted { Rules::boosted_speed } else { Rules::ship_speed };
        self.read_byte(get_rule_address(field)).into()
    }

    /// Half the width and height of the ship's hit box.
    pub fn ship_half_size(&self) -> [f32; 2] {
        [Rules::ship_half_width, Rules::ship_half_height]
            .map(|field| self.read_byte(get_rule_address(field)).into())
    }

    /// Whether `actor` is the effect at the ship's nose while the charge shot charges.
    pub fn is_charge_glow(&self, actor: &ActorView) -> bool {
        actor.actor_type == self.read_word(LEVEL.charge_glow.actor_type)
    }

    pub fn overflow_counts(&self) -> OverflowCounts {
        OverflowCounts {
            actors_and_waves: self.read_byte(POOL_OVERFLOW_COUNT),
            bullets: self.read_byte(BULLET_OVERFLOW_COUNT),
        }
    }

    /// The map column that is entering the screen.
    pub fn column(&self) -> usize {
        usize::from(self.read_word(SCROLL.columns)).saturating_sub(1)
    }

    /// The number of map pixels to the left of the playfield.
    pub fn scrolled(&self) -> i32 {
        8 * self.column() as i32 + i32::from(self.read_byte(SCROLL.shift)) - PLAYFIELD_WIDTH as i32
    }

    /// In pixels a frame.
    pub fn scroll_speed(&self) -> f32 {
        f32::from(self.read_byte(SCROLL.speed)) / f32::from(FULL_SPEED)
    }

    /// Whether the scroll has stopped or is decelerating to a stop.
    pub fn is_scroll_stopping(&self) -> bool {
        self.read_byte(SCROLL.target_speed) == 0
    }
}
