//! The path commands that work in directions: homing, facing and firing.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::opcodes::{AHEAD, AIMED};
use xeo3_format::records::{DIRECTIONS, flag};

use super::run_script;
use super::velocity::set_velocity;
use crate::base::asm::{read_operand, read_word};
use crate::base::state::LEVEL;
use crate::base::subsystem;
use crate::gameplay::actor::Actor;
use crate::gameplay::aim::{aim_at_ship, compute_velocity, fire_bullet};
use crate::render::load::is_load_below;

const FIRE_OPERANDS_SIZE: usize = 5;

/// Stores direction `a` in the heading of actor `ix`, and keeps the flags in that byte.
fn store_heading() -> Code {
    code! {
        xor (ix + Actor::heading);
        and DIRECTIONS - 1;
        xor (ix + Actor::heading);
        ld (ix + Actor::heading), a;
    }
}

// `read_direction` distinguishes the three cases with one comparison.
const _: () = assert!(DIRECTIONS <= AHEAD && AHEAD < AIMED);

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::ACTORS)]

    /// Turns towards the ship by at most `b` directions, and moves that way at speed `c`.
    pub fn home {
        read_operand(Reg8::A);
        ld (ix + Actor::timer), a;
        read_word(Reg16::BC);
        push hl;
        push bc;
        call aim_at_ship;
        call mirror_direction;
        pop bc;
        // a = the shorter turn, as a signed number of directions, limited to b either way.
        sub (ix + Actor::heading);
        add a, DIRECTIONS / 2;
        and DIRECTIONS - 1;
        sub DIRECTIONS / 2;
        jr c, anticlockwise;
        cp b;
        jr c, turn;
        ld a, b;
        jr turn;
    anticlockwise:
        add a, b;
        jr c, within;
        xor a;
    within:
        sub b;
    turn:
        add a, (ix + Actor::heading);
        store_heading();
        call compute_velocity;
        pop hl;
        jp set_velocity;
    }

    /// Converts direction `a` between the script's coordinates and the screen's, in either direction.
    /// A heading is stored in the script's, so that turns and fans are mirrored too.
    #[takes(a, ix)] #[gives(a)]
    fn mirror_direction {
        bit flag::MIRROR_X, (ix + Actor::flags);
        jr z, unmirrored;
        neg;
        add a, DIRECTIONS / 2;
    unmirrored:
        bit flag::MIRROR_Y, (ix + Actor::flags);
        ret z;
        neg;
        ret;
    }

    /// Reads a direction and an offset at `hl`, and returns their sum in the low six bits of `a`.
    #[takes(hl, ix)] #[gives(a, hl)] #[clobbers(bc, de)]
    fn read_direction {
        read_operand(Reg8::A);
        cp AHEAD;
        jr c, known;
        ld a, (ix + Actor::heading);
        jr z, known;
        push hl;
        call aim_at_ship;
        call mirror_direction;
        pop hl;
    known:
        add a, (hl);
        inc hl;
        ret;
    }

    pub fn face {
        call read_direction;
        store_heading();
        jp run_script.next;
    }

    /// In the loop, `a` is the direction, `b` the bullets left, `e` the step and `d` the speed.
    /// Nothing is fired while the load is at the level's limit.
    pub fn fire {
        push hl;
        ld de, (LEVEL.max_load);
        call is_load_below;
        pop hl;
        jr c, below_limit;
        ld de, FIRE_OPERANDS_SIZE;
        add hl, de;
        jp run_script.next;
    below_limit:
        call read_direction;
        read_operand(Reg8::B);
        read_word(Reg16::DE);
        push hl;
    bullet:
        push af;
        push bc;
        push de;
        ld c, d;
        call mirror_direction;
        call fire_bullet;
        pop de;
        pop bc;
        pop af;
        add a, e;
        djnz bullet;
        pop hl;
        jp run_script.next;
    }
}
