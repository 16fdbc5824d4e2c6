//! A boss's health bar, and its hits beyond the 255 that an actor's record holds.
//!
//! One boss at a time owns `RESERVE`. Its `hits` stay at 255 until the reserve is used up.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::opcodes::HITS_PER_BAR_UNIT;
use xeo3_format::records::{ActorType, flag};

use super::actor::{Actor, get_actor_id};
use super::screen_effects::EFFECT_TIMERS;
use super::weapons::IS_BOSS_BAR_SHOWN;
use crate::base::asm::{load_field, multiply, read_word};
use crate::base::subsystem;
use crate::render::panel::show_health;

/// `de` = the word at `field` of the `ActorType` of actor `ix`. Destroys `hl`.
fn load_type_word(field: usize) -> Code {
    code! {
        load_field(Reg16::HL, Reg16::IX, Actor::actor_type);
        ld de, field;
        add hl, de;
        read_word(Reg16::DE);
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// `owner` is an actor ID. `threshold` is the part of its `when` count that is above 255.
    pub struct Reserve { owner: u8, hits: u16, threshold: u16 }
    pub static RESERVE: Reserve;

    /// Sets carry if actor `ix` owns the reserve.
    #[takes(ix)] #[gives(carry)] #[clobbers(a, hl)]
    pub fn owns_reserve {
        ld a, (ix + Actor::flags);
        and 1 << flag::BOSS;
        ret z;
        get_actor_id();
        ld hl, RESERVE.owner;
        xor (hl);
        cp 1;
        ret;
    }

    /// Shows the health bar of boss `ix`, which has just been given its type. It takes the reserve if
    /// that type has one, and otherwise releases what an earlier boss in its slot left.
    #[takes(ix)] #[clobbers(a, bc, de, hl)]
    pub fn start_boss_health {
        load_type_word(ActorType::reserve_hits);
        ld a, d;
        or e;
        jr nz, take;
        call owns_reserve;
        jp nc, show_boss_health;
        xor a;
        jr store;
    take:
        ld (RESERVE.hits), de;
        get_actor_id();
    store:
        ld (RESERVE.owner), a;
        jp show_boss_health;
    }

    /// Takes damage `c` from the reserve of actor `ix`, if it has one. Returns the rest of the damage
    /// in `c`, and the actor's `hits` in `a`.
    #[takes(c, ix)] #[gives(a, c)] #[clobbers(b, hl)]
    pub fn absorb_damage {
        call owns_reserve;
        jr nc, done;
        ld hl, (RESERVE.hits);
        xor a;
        ld b, a;
        sbc hl, bc;
        jr nc, absorbed;
        sub l;
        ld h, b;
        ld l, b;
    absorbed:
        ld c, a;
        ld (RESERVE.hits), hl;
    done:
        ld a, (ix + Actor::hits);
        ret;
    }

    /// Sets carry if the hits of actor `ix` are down to the count of its `when`.
    #[takes(ix)] #[gives(carry)] #[clobbers(a, b, de, hl)]
    pub fn is_when_due {
        ld b, (ix + Actor::hurt_hits);
        ld de, (RESERVE.threshold);
        jp has_at_most_hits;
    }

    /// Sets carry if actor `ix` has from 1 to `b + de` hits. `de` is zero unless `b` is 255.
    #[takes(b, de, ix)] #[gives(carry)] #[clobbers(a, hl)]
    pub fn has_at_most_hits {
        ld a, (ix + Actor::hits);
        dec a;
        cp b;
        ret nc;
        call owns_reserve;
        ccf;
        ret c;
        ld hl, (RESERVE.hits);
        scf;
        sbc hl, de;
        ret;
    }

    /// Updates the health bar from the hits of boss `ix`. A line of text keeps the field until it ends.
    #[takes(ix)] #[clobbers(a, bc, de, hl)]
    pub fn show_boss_health {
        call owns_reserve;
        ld c, (ix + Actor::hits);
        jr nc, units_known;
        ld hl, (RESERVE.hits);
        ld b, 0;
        add hl, bc;
        ld c, HITS_PER_BAR_UNIT - 1;
        add hl, bc;
        for _ in 0..(256 / HITS_PER_BAR_UNIT).ilog2() { add hl, hl; }
        ld c, h;
    units_known:
        load_type_word(ActorType::bar_per_hit);
        ld a, c;
        call multiply;
        // Rounds up, so that the bar is never empty while the boss lives.
        dec hl;
        inc h;
        ld a, h;
        ld (IS_BOSS_BAR_SHOWN), a;
        ld a, (EFFECT_TIMERS.text);
        or a;
        ld a, h;
        jp z, show_health;
        ret;
    }
}
