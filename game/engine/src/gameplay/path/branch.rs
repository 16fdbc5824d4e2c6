//! The path commands for loops, calls, jumps and conditions.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::records::flag;

use super::{get_stack_top, run_script};
use crate::base::asm::{follow_hl, read_operand, read_word, store_field};
use crate::base::state::FRAME_COUNTER;
use crate::base::subsystem;
use crate::gameplay::actor::{ACTORS, Actor, Axis, for_each_child};
use crate::gameplay::boss_health::{RESERVE, has_at_most_hits, is_when_due, owns_reserve};
use crate::gameplay::damage::start_hurt_script;

const RANDOM_SEED: u16 = 0x9E37;

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::ACTORS)]

    /// The generator's state XORed with `RANDOM_SEED`, so that it starts each life at zero.
    pub static RANDOM_STATE: u16;

    /// Pushes the count.
    pub fn start_loop {
        get_stack_top();
        ldi;
        inc (ix + Actor::depth);
        jp run_script.next;
    }

    /// Decrements the count on the stack, and pops it at zero.
    pub fn continue_loop {
        get_stack_top();
        ex de, hl;
        dec l;
        dec (hl);
        ex de, hl;
        jp nz, jump_to_path;
        dec (ix + Actor::depth);
    pub skip_address:
        inc hl;
        inc hl;
        jp run_script.next;
    }

    pub fn call_path {
        get_stack_top();
        read_word(Reg16::BC);
        ex de, hl;
        ld (hl), e;
        inc l;
        ld (hl), d;
        inc (ix + Actor::depth);
        inc (ix + Actor::depth);
        ld h, b;
        ld l, c;
        jp run_script.next;
    }

    /// With an empty stack, the actor stays on this command and keeps its velocity.
    pub fn return_from_path {
        ld a, (ix + Actor::depth);
        cp Actor::stack;
        jr z, coast;
        sub 2;
        ld (ix + Actor::depth), a;
        get_stack_top();
        ex de, hl;
        jp jump_to_path;
    coast:
        dec hl;
        store_field(Reg16::IX, Actor::script, Reg16::HL);
        ld (ix + Actor::timer), u8::MAX;
        ret;
    }

    pub fn goto_path {
        ld (ix + Actor::depth), Actor::stack;
        jp jump_to_path;
    }

    pub fn jump_to_path {
        follow_hl();
        jp run_script.next;
    }

    /// Jumps at once if the hits are already low enough. An actor's second such jump in one frame is
    /// deferred to the next, so that a cycle of them cannot hang the game.
    pub fn set_when {
        read_operand(Reg8::A);
        ld (ix + Actor::hurt_hits), a;
        read_word(Reg16::DE);
        read_word(Reg16::BC);
        store_field(Reg16::IX, Actor::hurt_script, Reg16::BC);
        push hl;
        call owns_reserve;
        jr nc, stored;
        ld (RESERVE.threshold), de;
    stored:
        call is_when_due;
        pop hl;
        jp nc, run_script.next;
        call start_hurt_script;
        ld a, (FRAME_COUNTER);
        ld d, a;
        ld e, ixl;
        ld hl, last_jump @ 0;
        ld (last_jump), de;
        or a;
        sbc hl, de;
        ret z;
        jp run_script;
    }

    /// The offset is negated on a mirrored axis, and saturates at the limits of a signed byte.
    pub fn test_ship_offset {
        read_operand(Reg8::B);
        ld de, (ACTORS.x.position);
        ld c, (ix + Actor::x + Axis::position);
        bit flag::MIRROR_X, b;
        jr nz, axis_known;
        ld de, (ACTORS.y.position);
        ld c, (ix + Actor::y + Axis::position);
    axis_known:
        ld a, b;
        and (ix + Actor::flags);
        ld a, e;
        jr z, unmirrored;
        ld a, c;
        ld c, e;
    unmirrored:
        sub c;
        jp po, in_range;
        // After an overflow the sign bit is the opposite of the true sign.
        rla;
        sbc a, a;
        xor 0x80;
    in_range:
        sub (hl);
        inc hl;
    pub compare:
        cp (hl);
        inc hl;
    pub branch_on_carry:
        jp c, continue_loop.skip_address;
        jp jump_to_path;
    }

    /// The generator is a 16-bit xorshift with the shifts 7, 9 and 8, whose period is 65,535.
    pub fn test_chance {
        ld de, (RANDOM_STATE);
        apply_seed();
        ld a, d;
        rra;
        ld a, e;
        rra;
        xor d;
        ld d, a;
        ld a, e;
        rra;
        ld a, d;
        rra;
        xor e;
        ld e, a;
        xor d;
        ld d, a;
        apply_seed();
        ld (RANDOM_STATE), de;
        jp test_ship_offset.compare;
    }

    pub fn test_hits {
        read_operand(Reg8::B);
        read_word(Reg16::DE);
        push hl;
        call has_at_most_hits;
        pop hl;
        jp test_ship_offset.branch_on_carry;
    }

    /// Counts in `b` the children that have hits.
    pub fn test_parts {
        ld b, 0;
        for_each_child(code! {
            ld a, (iy + Actor::hits);
            or a;
            jr z, indestructible;
            inc b;
        indestructible:
        });
        ld a, b;
        jp test_ship_offset.compare;
    }
}

/// XORs `de` with `RANDOM_SEED`, and leaves the high byte in `a`.
fn apply_seed() -> Code {
    code! {
        for (register, byte) in [Reg8::E, Reg8::D].into_iter().zip(RANDOM_SEED.to_le_bytes()) {
            ld a, { register };
            xor byte;
            ld { register }, a;
        }
    }
}
