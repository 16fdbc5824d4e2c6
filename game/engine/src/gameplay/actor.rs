//! Actors: the ship, and every enemy, coin, pickup and explosion.
//!
//! There are two pools. Free actors use screen coordinates; map actors scroll with the terrain. Each
//! pool ends with a `POOL_SENTINEL` slot. Trailing unused slots have state `END`, so iteration exits
//! early.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::limits::{MAX_FREE_ACTORS, MAX_SPRITES};
use xeo3_format::opcodes::PATH_STACK_SIZE;
use xeo3_format::records::{
    ActorType, BACKGROUND_ACTOR_ATTRIBUTE, DIRECTIONS, SpawnParameters, flag,
};

use super::big_boss::BIG_BOSS;
use super::boss_health::start_boss_health;
use super::pickups::restart_drain_if_coin;
use crate::base::asm::{clear, load_field, read_word, store_field};
use crate::base::phases::LIFE_SETUP_OVERLAY;
use crate::base::state::POOL_OVERFLOW_COUNT;
use crate::base::subsystem;

pub const SLOT_COUNT: usize = MAX_SPRITES + 2;

pub const FIRST_FREE_ACTOR: usize = 1;
pub const FIRST_MAP_ACTOR: usize = FIRST_FREE_ACTOR + MAX_FREE_ACTORS + 1;

/// The high byte of `script`: negative for a live actor, and otherwise one of the values below.
pub const STATE: usize = Actor::script + 1;
pub const FREE: u8 = 0;
pub const END: u8 = 1;
pub const POOL_SENTINEL: u8 = 2;

/// Set in `heading` for a segment of a tail, whose `parent` is the actor in front of it.
pub const SEGMENT_BIT: u8 = 6;
/// Set in `heading` while the actor's armour is the opposite of its type's.
pub const ARMOUR_INVERTED_BIT: u8 = 7;

/// A segment runs no loops or calls, so its `stack` holds how many segments come after it, and the
/// frames between its steps.
pub const SEGMENTS_BEHIND: usize = Actor::stack;
pub const SEGMENT_PERIOD: usize = Actor::stack + 1;

/// The fraction at the centre of a pixel. Actors start there so that mirrored paths round alike.
pub const HALF: u8 = 0x80;

/// The address of the slot at `index`.
pub fn get_slot_address(index: usize) -> Expr {
    ACTORS + index * Actor::SIZE
}

/// `a` = the ID of actor `ix`, which is never zero: its address, with the page in the low bits.
pub fn get_actor_id() -> Code {
    code! {
        ld a, ixh;
        sub high(ACTORS);
        or ixl;
    }
}

/// Points `index` at the actor whose ID is in `a`. Destroys `a`.
pub fn load_actor_pointer(index: Reg16) -> Code {
    code! {
        ld { index.low() }, a;
        and Actor::SIZE - 1;
        add a, high(ACTORS);
        ld { index.high() }, a;
        ld a, { index.low() };
        and !(Actor::SIZE - 1);
        ld { index.low() }, a;
    }
}

/// Runs `body` with `iy` at each child of actor `ix`. Destroys `a` and `de`; `body` must keep `de`.
pub fn for_each_child(body: Code) -> Code {
    code! {
        get_actor_id();
        ld (parent_id), a;
        push ix;
        pop iy;
        ld a, (HAS_EARLY_CHILD);
        or a;
        call nz, rewind_to_pool_start;
        ld de, Actor::SIZE;
    next:
        add iy, de;
        jump_if_end_of_pool(Reg16::IY, done);
        ld a, (iy + Actor::parent);
        cp parent_id @ 0;
        jr nz, next;
        { body };
        jp next;
    done:
    }
}

/// Jumps if the slot at `index` has state `END` or `POOL_SENTINEL`. Destroys `a`.
pub fn jump_if_end_of_pool(index: Reg16, target: impl Into<Expr>) -> Code {
    code! {
        ld a, ({ index } + STATE);
        dec a;
        cp POOL_SENTINEL;
        jump c, { target.into() };
    }
}

/// Advances `ix` to the next unused slot of its pool, or jumps to `full`. Sets `de` = `Actor::SIZE`.
fn find_unused_slot(full: Label) -> Code {
    code! {
        ld de, Actor::SIZE;
    search:
        add ix, de;
        ld a, (ix + STATE);
        cp POOL_SENTINEL;
        jr z, full;
        jr nc, search;
    }
}

/// Sets the velocity of actor `ix` to `a`, which must be zero.
pub fn clear_velocity() -> Code {
    code! {
        for axis in [Actor::x, Actor::y] {
            ld (ix + axis + Axis::velocity_low), a;
            ld (ix + axis + Axis::velocity), a;
        }
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// Position and velocity in 8.8 fixed point, laid out to be added in one pass.
    pub struct Axis { velocity_low: u8, fraction: u8, velocity: i8, position: i8 }

    /// Up to `attribute`, the fields are in the order that every frame reads them.
    pub struct Actor {
        // Frames until the script resumes.
        timer: u8,
        y: Axis,
        animation_timer: u8,
        sprite_frame: u8,
        x: Axis,
        attribute: u8,
        script: u16,
        flags: u8,
        parent: u8,
        actor_type: u16,
        hits: u8,
        // The low address byte of its wave's `alive`, or zero.
        wave: u8,
        // With at most this many hits, it jumps to `hurt_script`. Zero if no `when` is active.
        hurt_hits: u8,
        hurt_script: u16,
        // A direction, `SEGMENT_BIT` and `ARMOUR_INVERTED_BIT`.
        heading: u8,
        // The offset in this record of the first free byte of `stack`.
        depth: u8,
        stack: [u8; PATH_STACK_SIZE],
    }

    /// The first is the ship, which has no script.
    #[align(256)] pub static ACTORS: [Actor; SLOT_COUNT];

    /// Non-zero once a child has taken a slot before its parent's in this life.
    pub static HAS_EARLY_CHILD: u8;

    /// How many slots of each pool the last update visited.
    pub struct UpdatedActorCounts { free_actors: u8, map_actors: u8 }
    pub static UPDATED_ACTOR_COUNTS: UpdatedActorCounts;

    /// Marks every slot as unused.
    #[clobbers(a, bc, de, hl, ix)]
    #[part_of(LIFE_SETUP_OVERLAY)] #[needs(LOGIC_BANK)]
    pub fn empty_pools {
        clear(ACTORS, size(ACTORS));
        ld ix, ACTORS;
        ld de, Actor::SIZE;
        ld b, SLOT_COUNT;
    next:
        ld (ix + Actor::timer), 1;
        ld (ix + STATE), END;
        add ix, de;
        djnz next;
        ld a, POOL_SENTINEL;
        ld ({ get_slot_address(FIRST_MAP_ACTOR - 1) + STATE }), a;
        ld ({ get_slot_address(SLOT_COUNT - 1) + STATE }), a;
        ret;
    }

    /// Points `iy` at the slot before the first of its pool.
    #[takes(iy)] #[gives(iy)] #[clobbers(de)]
    fn rewind_to_pool_start {
        ld de, { Expr::from(0x1_0000) - get_slot_address(FIRST_MAP_ACTOR) };
        add iy, de;
        ld iy, { get_slot_address(FIRST_FREE_ACTOR - 1) };
        ret nc;
        ld iy, { get_slot_address(FIRST_MAP_ACTOR - 1) };
        ret;
    }

    /// Like `launch_after`, but uses a slot before actor `ix` if none after it is unused. A later slot
    /// is better, because its actor moves after the parent has chosen its velocity for the frame.
    #[takes(hl, ix)] #[gives(ix, carry)] #[clobbers(a, bc, de, hl, iy)]
    pub fn launch_child {
        push ix;
        pop iy;
        find_unused_slot(none_after);
        jp launch_after.found;
    none_after:
        ld (HAS_EARLY_CHILD), a;
        call rewind_to_pool_start;
        push iy;
        pop ix;
        jp launch_after;
    }

    /// Starts the `SpawnParameters` at `hl` as a free actor, returned in `ix`. Sets carry if the pool
    /// is full.
    #[takes(hl)] #[gives(ix, carry)] #[clobbers(a, bc, de, hl)]
    pub fn launch_free_actor {
        ld ix, { get_slot_address(FIRST_FREE_ACTOR - 1) };
        jp launch_after;
    }

    /// Like `launch_free_actor`, in the first unused slot after `ix` in the same pool.
    #[takes(hl, ix)] #[gives(ix, carry)] #[clobbers(a, bc, de, hl)]
    pub fn launch_after {
        find_unused_slot(full);
    pub found:
        xor a;
        clear_velocity();
        for field in [Actor::wave, Actor::parent] { ld (ix + field), a; }
        ld (ix + Actor::y + Axis::fraction), HALF;
        ld (ix + Actor::x + Axis::fraction), HALF;
        ld (ix + Actor::attribute), !BACKGROUND_ACTOR_ATTRIBUTE;
        push hl;
        ld e, SpawnParameters::path;
        add hl, de;
        read_word(Reg16::DE);
        call start_script;
        for field in [Actor::flags, Actor::x + Axis::position, Actor::y + Axis::position] {
            ld a, (hl);
            inc hl;
            ld (ix + field), a;
        }
        ld (ix + Actor::heading), DIRECTIONS / 2;
        pop hl;
        read_word(Reg16::DE);
        call set_actor_type;
        or a;
        ret;
    full:
        ld hl, POOL_OVERFLOW_COUNT;
        inc (hl);
        scf;
        ret;
    }

    /// Makes actor `ix` start the script at `de` in its next update, with an empty stack and no `when`.
    #[takes(de, ix)] #[max_t(110)]
    pub fn start_script {
        store_field(Reg16::IX, Actor::script, Reg16::DE);
        ld (ix + Actor::timer), 1;
        ld (ix + Actor::depth), Actor::stack;
        ld (ix + Actor::hurt_hits), 0;
        ret;
    }

    /// Gives actor `ix` the appearance, flags and hits of the `ActorType` at `de`.
    #[takes(de, ix)] #[clobbers(a, bc, de, hl)]
    pub fn set_actor_type {
        store_field(Reg16::IX, Actor::actor_type, Reg16::DE);
        restart_drain_if_coin();
        call load_appearance;
        inc hl;
        ld a, (ix + Actor::flags);
        and flag::MIRRORS | 1 << flag::HAS_CHILDREN;
        or (hl);
        ld (ix + Actor::flags), a;
        inc hl;
        ld b, (hl);
        ld (ix + Actor::hits), b;
        bit flag::BIG, a;
        jr z, small;
        ld (BIG_BOSS.actor), ix;
    small:
        bit flag::BOSS, a;
        jp nz, start_boss_health;
        ret;
    }

    /// Gives actor `ix` its type's animation and colour. Leaves `hl` on the type's `attribute`.
    #[takes(ix)] #[gives(hl)] #[clobbers(a)]
    pub fn load_appearance {
        load_field(Reg16::HL, Reg16::IX, Actor::actor_type);
        for field in [Actor::animation_timer, Actor::sprite_frame] {
            ld a, (hl);
            inc hl;
            ld (ix + field), a;
        }
        jump_if_background_actor(done);
        ld a, (hl);
        ld (ix + Actor::attribute), a;
    done:
        ret;
    }
}

/// Jumps if actor `ix` is a background actor. Destroys `a`.
pub fn jump_if_background_actor(target: impl Into<Expr>) -> Code {
    code! {
        ld a, (ix + Actor::attribute);
        cp BACKGROUND_ACTOR_ATTRIBUTE;
        jump z, { target.into() };
    }
}

// The routines above read these fields sequentially.
const _: () =
    assert!(ActorType::animation_timer == 0 && ActorType::flags == ActorType::attribute + 1);
const _: () =
    assert!(SpawnParameters::actor_type == 0 && SpawnParameters::y == SpawnParameters::path + 4);
const _: () = assert!(Actor::SIZE.is_power_of_two());
