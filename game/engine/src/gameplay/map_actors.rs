//! Actors that the map places and that scroll with it: turrets, mines, walkers and animated
//! terrain.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::records::{BACKGROUND_ACTOR_ATTRIBUTE, MapActor};
use xeo3_format::screen::{COLUMNS, X_BIAS};

use super::actor::{
    Actor, Axis, FIRST_MAP_ACTOR, STATE, UPDATED_ACTOR_COUNTS, get_slot_address, launch_after,
};
use super::damage::remove_actor;
use crate::base::asm::read_word;
use crate::base::subsystem;
use crate::render::terrain::SCROLL;

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// The address of the first `MapActor` that has yet to enter.
    pub static NEXT_MAP_ACTOR: u16;

    /// Moves every map actor left by the pixel that the terrain has scrolled, and launches those of a
    /// new column. `hl` points at each one's x position.
    #[clobbers(a, bc, de, hl, ix, iy, af_alt)]
    pub fn run_map_actors {
        ld a, (SCROLL.has_moved);
        or a;
        ret z;
        ld a, (UPDATED_ACTOR_COUNTS.map_actors);
        or a;
        jr z, shifted;
        ld b, a;
        ld hl, { get_slot_address(FIRST_MAP_ACTOR) + Actor::x + Axis::position };
    shift_actor:
        dec (hl);
        call pe, remove_scrolled_off;
        ld de, Actor::SIZE;
        add hl, de;
        djnz shift_actor;
    shifted:
        ld a, (SCROLL.shift);
        dec a;
        ret nz;
        jp spawn_map_actors;
    }

    /// Removes the map actor whose x position is at `hl`, if that slot is in use.
    #[takes(hl)] #[clobbers(a, de, ix, iy, af_alt)]
    fn remove_scrolled_off {
        push hl;
        push bc;
        ex de, hl;
        ld ix, -((Actor::x + Axis::position) as i32);
        add ix, de;
        bit 7, (ix + STATE);
        call nz, remove_actor;
        pop bc;
        pop hl;
        ret;
    }

    /// Launches every map actor whose column has begun to enter the screen and has not left it.
    #[clobbers(a, bc, de, hl, ix)]
    pub fn spawn_map_actors {
        ld hl, (NEXT_MAP_ACTOR);
        read_word(Reg16::DE);
        ex de, hl;
        ld bc, (SCROLL.columns);
        or a;
        sbc hl, bc;
        ret nc;
        ld bc, COLUMNS;
        add hl, bc;
        ex de, hl;
        push hl;
        ld bc, MapActor::SIZE - MapActor::is_background_actor;
        add hl, bc;
        ld (NEXT_MAP_ACTOR), hl;
        pop hl;
        ld a, d;
        or a;
        jr nz, spawn_map_actors;
        // e = the actor's screen column, and d = its `is_background_actor`.
        ld d, (hl);
        inc hl;
        push de;
        ld ix, { get_slot_address(FIRST_MAP_ACTOR - 1) };
        call launch_after;
        pop de;
        jr c, spawn_map_actors;
        ld a, e;
        for _ in 0..3 { add a, a; }
        add a, 8 - X_BIAS;
        ld hl, SCROLL.shift;
        sub (hl);
        ld (ix + Actor::x + Axis::position), a;
        dec d;
        jr nz, spawn_map_actors;
        ld (ix + Actor::attribute), BACKGROUND_ACTOR_ATTRIBUTE;
        jr spawn_map_actors;
    }
}
