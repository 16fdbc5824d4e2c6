//! Estimates the time that a frame takes from what the last one drew.
//!
//! The estimate is a function of the game's state and not of real time, so that the rules which
//! depend on it give the same game on every machine.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::records::LOAD_UNITS_PER_PERCENT;

use super::boss::BOSS_VIEW;
use super::progress::PROGRESS;
use super::sprites::draw::draw_sprites;
use super::sprites::stack::{SPRITE_STACKS, Sprite};
use super::terrain::{SCROLL, TERRAIN_LOAD};
use crate::base::subsystem;

// Typical costs, in units of 1/200 of a frame. A unit of work on projectiles costs one.
const FIXED_LOAD: u8 = 17;
const SPRITE_LOAD: u8 = 7;
const MASKED_SPRITE_LOAD: u8 = 5;
const BIG_BOSS_LOAD: u8 = 54;

/// From this load, `play` ends an effect early.
pub const MAX_EFFECT_LOAD: u16 = 90 * LOAD_UNITS_PER_PERCENT;

const _: () = assert!(LOAD_UNITS_PER_PERCENT == 2);

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// Sets carry if the load is below `de`.
    #[takes(de)] #[gives(carry)] #[clobbers(a, de, hl)]
    pub fn is_load_below {
        push de;
        call estimate_load;
        pop de;
        or a;
        sbc hl, de;
        ret;
    }

    /// `hl` = the load. The stack's end mark counts as a sprite, which `FIXED_LOAD` allows for.
    #[gives(hl)] #[clobbers(a, de)]
    pub fn estimate_load {
        ld hl, SPRITE_STACKS.shown;
        ld a, (draw_sprites.cursor);
        sub (hl);
        for _ in 0..Sprite::SIZE.ilog2() { rrca; }
        ld e, a;
        ld d, 0;
        ld hl, (PROGRESS.work_count);
        for _ in 0..SPRITE_LOAD { add hl, de; }
        ld a, (PROGRESS.masked_sprite_count);
        ld e, a;
        for _ in 0..MASKED_SPRITE_LOAD { add hl, de; }
        // Terrain that has stopped is redrawn only in frames that damage it.
        ld a, (TERRAIN_LOAD);
        ld e, a;
        ld a, (SCROLL.speed);
        or a;
        jr nz, terrain_known;
        srl e;
    terrain_known:
        add hl, de;
        ld e, FIXED_LOAD;
        ld a, (BOSS_VIEW.is_visible);
        or a;
        jr z, boss_known;
        ld e, FIXED_LOAD + BIG_BOSS_LOAD;
    boss_known:
        add hl, de;
        ret;
    }
}
