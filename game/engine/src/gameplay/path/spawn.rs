//! The path commands with which one actor starts another.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::records::{SpawnParameters, flag};

use super::run_script;
use super::velocity::{AXES, advance_early_child, load_velocity, set_velocity};
use crate::base::asm::read_operand;
use crate::base::subsystem;
use crate::gameplay::actor::{
    ACTORS, Actor, Axis, SEGMENT_BIT, SEGMENT_PERIOD, SEGMENTS_BEHIND, launch_child,
    launch_free_actor,
};
use crate::gameplay::damage::remove_actor;

const RETRY_FRAMES: u8 = 8;

/// Calls `launch` for the `SpawnParameters` at `hl`. Leaves the running actor in `iy` and the new one
/// in `ix`, or sets carry if the pool is full.
fn launch_from_script(launch: Label) -> Code {
    code! {
        push ix;
        call launch;
        pop iy;
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::ACTORS)]

    /// At `done`, `iy` is the running actor, and the address of the operands is on the stack.
    pub fn spawn_free {
        push hl;
        launch_from_script(launch_free_actor);
        call nc, place_at_offset;
    pub done:
        push iy;
        pop ix;
    pub skip_operands:
        pop hl;
        ld de, SpawnParameters::SIZE;
        add hl, de;
        jp run_script.next;
    }

    /// The new actor is attached to the running actor's parent if it has one. For a weak point, the
    /// running actor stops and retries until the pool has a free slot.
    pub fn spawn_child {
        push hl;
        launch_from_script(launch_child);
        jr c, pool_full;
        ld a, (iy + Actor::parent);
        ld (ix + Actor::parent), a;
        or a;
        call z, attach_to_spawner;
        call place_at_offset;
        jp c, spawn_free.done;
        for axis in [Actor::x, Actor::y] {
            for field in [Axis::velocity_low, Axis::fraction, Axis::velocity] {
                ld a, (iy + axis + field);
                ld (ix + axis + field), a;
            }
        }
        push ix;
        ex (sp), iy;
        pop ix;
        load_velocity(Reg16::HL, Reg16::IX, Actor::x);
        load_velocity(Reg16::BC, Reg16::IX, Actor::y);
        call advance_early_child;
        jp spawn_free.skip_operands;
    pool_full:
        pop ix;
        push ix;
        bit flag::WEAK_POINT, (ix + SpawnParameters::flags);
        jp z, spawn_free.done;
        push iy;
        pop ix;
        pop hl;
        dec hl;
        ld (ix + Actor::timer), RETRY_FRAMES;
        ld bc, 0;
        ld d, b;
        ld e, b;
        jp set_velocity;
    }

    /// Starts the next segment of a tail, at rest. One period later, that segment runs this command
    /// with a count of 0 and then follows this actor.
    pub fn spawn_segment {
        read_operand(Reg8::A);
        read_operand(Reg8::C);
        push hl;
        or a;
        jr nz, count_known;
        or (ix + SEGMENTS_BEHIND);
        jp z, spawn_free.skip_operands;
    count_known:
        ld b, a;
        push bc;
        launch_from_script(launch_child);
        pop bc;
        jp c, spawn_free.done;
        dec b;
        ld (ix + SEGMENTS_BEHIND), b;
        ld (ix + SEGMENT_PERIOD), c;
        ld (ix + Actor::timer), c;
        set SEGMENT_BIT, (ix + Actor::heading);
        call attach_to_spawner;
        call place_at_offset;
        jp spawn_free.done;
    }

    /// Makes actor `iy` the parent of actor `ix`.
    #[takes(ix, iy)] #[clobbers(a)]
    fn attach_to_spawner {
        set flag::HAS_CHILDREN, (iy + Actor::flags);
        ld a, iyh;
        sub high(ACTORS);
        or iyl;
        ld (ix + Actor::parent), a;
        ret;
    }

    /// Treats the position of new actor `ix` as an offset from actor `iy`, whose mirroring it
    /// inherits. If the result is outside the world, removes the new actor and sets carry.
    #[takes(ix, iy)] #[gives(carry)] #[clobbers(a, bc, de, hl, af_alt)]
    fn place_at_offset {
        ld a, (iy + Actor::flags);
        and flag::MIRRORS;
        ld b, a;
        xor (ix + Actor::flags);
        ld (ix + Actor::flags), a;
        for (_, axis, mirror) in AXES {
            ld a, (ix + axis + Axis::position);
            bit mirror, b;
            jr z, unmirrored;
            neg;
        unmirrored:
            add a, (iy + axis + Axis::position);
            jp pe, outside;
            ld (ix + axis + Axis::position), a;
        }
        or a;
        ret;
    outside:
        push iy;
        call remove_actor;
        pop iy;
        scf;
        ret;
    }
}
