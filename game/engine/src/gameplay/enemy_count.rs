//! Decides whether the screen is clear, for `wait until clear` and for the end of a level.
//!
//! A *target* is an enemy that the player can see and destroy, and it counts for as long as it lives.
//! Any other solid actor counts only until it comes to its final rest, or until a timeout.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::opcodes::{CLEAR_POLL_FRAMES, PathOp};
use xeo3_format::records::{HIDDEN_SPRITE_FRAME, flag};
use xeo3_format::screen::{
    FRAMES_PER_SECOND, PLAYFIELD_LINES, PLAYFIELD_WIDTH, SPRITE_SIZE, X_BIAS, Y_BIAS,
};

use super::actor::{
    Actor, Axis, FIRST_FREE_ACTOR, get_slot_address, jump_if_end_of_pool, load_actor_pointer,
};
use super::damage::test_armour;
use super::waves::LAUNCHING;
use crate::base::asm::load_field;
use crate::base::subsystem;

const TIMEOUT_SECONDS: u16 = 10;
/// A boss may hide between its attacks.
const BOSS_TIMEOUT_SECONDS: u16 = 40;

/// What each poll adds to `CLEAR_TIMEOUT`, so that the byte overflows after `seconds`.
const fn get_timeout_step(seconds: u16) -> u16 {
    256 * CLEAR_POLL_FRAMES as u16 / (seconds * FRAMES_PER_SECOND)
}

/// For each axis: its field, the position of an actor whose centre is at 0, and the number of
/// positions from there at which it can be shot.
const VISIBLE_RANGES: [(usize, i32, usize); 2] = [
    (Actor::x, 8 - X_BIAS, PLAYFIELD_WIDTH + SPRITE_SIZE / 4),
    (Actor::y, -Y_BIAS - SPRITE_SIZE as i32 / 2, PLAYFIELD_LINES),
];

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// Counts up while only actors that are not targets keep the screen from being clear.
    pub static CLEAR_TIMEOUT: u8;

    /// Sets carry if no wave is launching and at most `b` free actors count as enemies.
    #[takes(b)] #[gives(carry)] #[clobbers(a, bc, de, hl, ix, iy)]
    pub fn is_screen_clear {
        ld a, (LAUNCHING);
        or a;
        jr nz, busy;
        // b = the allowance left after targets, c = the count of other actors, and `step` = the
        // timeout's step.
        ld c, a;
        ld a, get_timeout_step(TIMEOUT_SECONDS);
        ld (step), a;
        ld ix, { get_slot_address(FIRST_FREE_ACTOR - 1) };
    next:
        ld de, Actor::SIZE;
        add ix, de;
        jump_if_end_of_pool(Reg16::IX, counted);
        ld a, (ix + Actor::flags);
        and 1 << flag::STOPS_SHOTS | 1 << flag::BOSS;
        jr z, next;
        call is_target;
        jr nc, not_target;
        dec b;
        jp p, next;
    busy:
        xor a;
        ld (CLEAR_TIMEOUT), a;
        ret;
    not_target:
        bit flag::BOSS, (ix + Actor::flags);
        jr z, not_boss;
        ld a, get_timeout_step(BOSS_TIMEOUT_SECONDS);
        ld (step), a;
        jr count;
    not_boss:
        // It is at its final rest if it has no velocity, and its path ends with the next command.
        load_field(Reg16::HL, Reg16::IX, Actor::script);
        ld a, (hl);
        xor PathOp::Return.code();
        for axis in [Actor::x, Actor::y] {
            or (ix + axis + Axis::velocity_low);
            or (ix + axis + Axis::velocity);
        }
        jr nz, count;
        ld a, (ix + Actor::depth);
        cp Actor::stack;
        jr z, next;
    count:
        inc c;
        jr next;
    counted:
        ld a, b;
        cp c;
        ccf;
        ret c;
        ld hl, CLEAR_TIMEOUT;
        ld a, (hl);
        add a, step @ 0;
        ld (hl), a;
        ret;
    }

    /// Sets carry if actor `ix`, which stops shots or is a boss, is a target. The build checks that a
    /// boss on screen can be damaged.
    #[takes(ix)] #[gives(carry)] #[clobbers(a, e, iy)]
    fn is_target {
        ld e, (ix + Actor::flags);
        bit flag::BIG, e;
        scf;
        ret nz;
        for (axis, first, count) in VISIBLE_RANGES {
            ld a, (ix + axis + Axis::position);
            sub first;
            cp count;
            ret nc;
        }
        bit flag::BOSS, e;
        ret nz;
        bit flag::WEAK_POINT, e;
        jr nz, weak_point;
        test_armour();
        ccf;
        ret nc;
        ld a, HIDDEN_SPRITE_FRAME;
        cp (ix + Actor::sprite_frame);
        ret nc;
        cp (ix + Actor::hits);
        ret;
    weak_point:
        ld a, (ix + Actor::parent);
        or a;
        ret z;
        load_actor_pointer(Reg16::IY);
        // The segment in front of this one leads to the owner of the hits, in the end.
        ld a, (iy + Actor::flags);
        and 1 << flag::WEAK_POINT;
        or (iy + Actor::hits);
        add a, u8::MAX;
        ret;
    }
}

// `is_target` compares both `sprite_frame` and `hits` with this.
const _: () = assert!(HIDDEN_SPRITE_FRAME == 0);
