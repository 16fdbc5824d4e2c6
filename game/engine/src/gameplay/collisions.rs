//! Collisions of shots and the ship with actors. The renderer has already recorded which shots met
//! set pixels and whether the ship overlapped anything, so hit boxes are compared only then.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, PAGED_SLOT};
use xeo3_format::records::{ActorType, Rules, ShotRules, flag};
use xeo3_format::screen::{COLUMNS, SPRITE_SIZE, WHITE, X_BIAS, Y_BIAS};

use super::actor::{
    ACTORS, Actor, Axis, FIRST_FREE_ACTOR, FIRST_MAP_ACTOR, STATE, UPDATED_ACTOR_COUNTS,
    get_slot_address, jump_if_background_actor,
};
use super::big_boss::BIG_BOSS;
use super::bullet_destruction::destroy_bullets;
use super::damage::{apply_damage, load_actor_type};
use super::pickups::collect_pickup;
use super::ship::{SHIP, hurt_ship};
use super::splash::{SPLASH, apply_splash, start_splash, update_splash};
use super::terrain_collision::{TERRAIN_HITBOX, apply_terrain_damage};
use crate::base::state::{DIFFICULTY, LEVEL, get_rule_address};
use crate::base::subsystem;
use crate::render::bullets::TARGET;
use crate::render::shots::{DEAD_STEP, RULES_OFFSET, SHOT_CONTACTS, SHOT_CONTACTS_END, shot_steps};

/// Half the width and height of a shot's hit box, which is centred on the byte of contact.
const SHOT_HALF_SIZE: [u8; 2] = [5, 3];
/// Away from terrain the box is as wide as the fastest shot's step, so that no actor is skipped.
const OPEN_HALF_WIDTH: u8 = 8;

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// The query box of `find_overlaps`, in actor coordinates.
    pub struct Probe { x: i8, y: i8, half_width: u8, half_height: u8 }
    pub static PROBE: Probe;

    /// Calls `hl` with `ix` at each actor that overlaps `PROBE` and `iy` at its type, until the
    /// callback sets carry. The scan compares x first, as that rejects most actors in 49 T.
    #[takes(hl)] #[gives(carry)] #[clobbers(a, bc, de, hl, ix, iy, af_alt)]
    pub fn find_overlaps {
        ld (callback), hl;
        ld hl, LEVEL.max_half_hit_box;
        for (half_size, centre, range, minimum) in [
            (PROBE.half_width, PROBE.x, x_range, min_x),
            (PROBE.half_height, PROBE.y, y_range, min_y),
        ] {
            // An actor can overlap only if `position - minimum < range`.
            ld a, (half_size);
            add a, (hl);
            ld b, a;
            add a, a;
            ld (range), a;
            ld a, (centre);
            sub b;
            ld (minimum), a;
        }
        ld hl, { get_slot_address(FIRST_FREE_ACTOR) + Actor::x + Axis::position };
        ld a, (UPDATED_ACTOR_COUNTS.free_actors);
        call scan_pool;
        ret c;
        ld hl, { get_slot_address(FIRST_MAP_ACTOR) + Actor::x + Axis::position };
        ld a, (UPDATED_ACTOR_COUNTS.map_actors);
    scan_pool:
        or a;
        ret z;
        ld b, a;
        ld c, min_x @ 0;
        ld de, Actor::SIZE;
    actor:
        ld a, (hl);
        sub c;
        cp x_range @ 0;
        jr c, near;
    next:
        add hl, de;
        djnz actor;
        or a;
        ret;
    near:
        ld a, l;
        sub Actor::x - Actor::y;
        ld e, a;
        ld d, h;
        ld a, (de);
        sub min_y @ 0;
        cp y_range @ 0;
        jr nc, restore_stride;
        push hl;
        push bc;
        ld a, l;
        and !(Actor::SIZE - 1);
        ld ixl, a;
        ld ixh, d;
        ld a, (ix + Actor::flags);
        and 1 << flag::BIG;
        jr nz, no_overlap;
        call test_overlap;
        #[targets(apply_shot, apply_splash, collide_with_ship)]
        call c, callback @ apply_shot;
    no_overlap:
        pop bc;
        pop hl;
        ret c;
    restore_stride:
        ld de, Actor::SIZE;
        jr next;
    }

    /// Sets carry if actor `ix` is alive and overlaps `PROBE`. Returns its `ActorType` in `iy`.
    #[takes(ix)] #[gives(carry, iy)] #[clobbers(a, b)]
    fn test_overlap {
        load_actor_type();
        ld a, (ix + STATE);
        add a, a;
        ret nc;
        for (axis, probe, half, own_half) in [
            (Actor::x, PROBE.x, PROBE.half_width, ActorType::half_width),
            (Actor::y, PROBE.y, PROBE.half_height, ActorType::half_height),
        ] {
            ld a, (half);
            add a, (iy + own_half);
            ld b, a;
            ld a, (probe);
            sub (ix + axis + Axis::position);
            jp pe, no_overlap;
            jp p, positive;
            neg;
        positive:
            cp b;
            ret nc;
        }
        ret;
    no_overlap:
        or a;
        ret;
    }

    /// If actor `ix` stops shots, applies the current shot to it. Sets carry if the shot is spent.
    /// A piercing shot survives only by destroying the actor, so it never hits one twice.
    #[takes(ix)] #[gives(carry)] #[clobbers(a, bc, de, hl, ix, iy, af_alt)]
    fn apply_shot {
        ld a, (ix + Actor::flags);
        and 1 << flag::STOPS_SHOTS;
        ret z;
        ld iy, ({ get_rule_address(Rules::shots) });
        ld de, pub rules_offset @ 0;
        add iy, de;
        ld a, (iy + ShotRules::splash_damage);
        or a;
        call nz, start_splash;
        ld c, (iy + ShotRules::damage);
        ld a, (iy + ShotRules::pierces);
        or a;
        jr nz, pierce;
        call apply_damage;
        scf;
        ret;
    pierce:
        push ix;
        call apply_damage;
        pop ix;
        scf;
        bit flag::STOPS_SHOTS, (ix + Actor::flags);
        ret nz;
        jump_if_background_actor(background_actor);
        or a;
        ret;
    background_actor:
        // The terrain attribute at the contact was that of the destroyed actor.
        ld a, WHITE;
        ld (resolve_shot_collisions.attribute), a;
        or a;
        ret;
    }

    /// The ship overlaps actor `ix` of type `iy`: crashes into it or collects it. Clears carry.
    #[takes(ix, iy)] #[gives(carry)] #[clobbers(a, bc, de, hl, ix, iy, af_alt)]
    fn collide_with_ship {
        bit flag::HARMS_SHIP, (ix + Actor::flags);
        jr nz, crash;
        ld a, (iy + ActorType::pickup);
        or a;
        call nz, collect_pickup;
        or a;
        ret;
    crash:
        ld a, (DIFFICULTY.crash_damage);
        call hurt_ship;
        ld a, ({ get_rule_address(Rules::ram_damage) });
        ld c, a;
        call c, apply_damage;
        or a;
        ret;
    }

    /// Resolves each entry of `SHOT_CONTACTS`. A shot that hit an actor or terrain is removed.
    #[clobbers(a, bc, de, hl, ix, iy, af_alt)]
    pub fn resolve_shot_collisions {
        ld hl, (SHOT_CONTACTS_END);
        ld a, l;
        cp low(SHOT_CONTACTS);
        jr nz, contact;
        ld a, (SPLASH.damage);
        or a;
        ret z;
        jp update_splash;
    contact:
        // Pop the last `ShotContact`: `a` = attribute, `bc` = screen address, `de` = shot.
        dec l;
        ld a, (hl);
        for register in [Reg8::B, Reg8::C, Reg8::D, Reg8::E] {
            dec l;
            ld { register }, (hl);
        }
        ld (SHOT_CONTACTS_END), hl;
        push de;
        ld (attribute), a;
        ld hl, { u16::from_le_bytes(SHOT_HALF_SIZE) };
        cp WHITE;
        jr c, sized;
        ld l, OPEN_HALF_WIDTH;
    sized:
        ld (PROBE.half_width), hl;
        call set_probe_position;
        ex de, hl;
        ld a, (hl);
        add a, RULES_OFFSET;
        ld l, a;
        ld h, high(shot_steps);
        ld a, (hl);
        ld (apply_shot.rules_offset), a;
        call destroy_bullets;
        ld hl, apply_shot;
        call find_overlaps;
        call nc, apply_shot_to_big_boss;
        pop hl;
        jr c, remove_shot;
        ld a, pub attribute @ 0;
        cp WHITE;
        jr nc, resolve_shot_collisions;
    remove_shot:
        ld (hl), DEAD_STEP;
        jr resolve_shot_collisions;
    }

    /// Tests the shot against the big boss, whose hit box is its whole image: any set pixel counts.
    #[gives(carry)] #[clobbers(a, bc, de, hl, ix, iy, af_alt)]
    fn apply_shot_to_big_boss {
        ld a, (BIG_BOSS.beyond);
        or a;
        ret nz;
        ld ix, (BIG_BOSS.actor);
        or ixh;
        ret z;
        call test_overlap;
        jp c, apply_shot;
        ret;
    }

    /// Centres `PROBE` on the byte at screen address `bc`.
    #[takes(bc)] #[clobbers(a, hl)]
    fn set_probe_position {
        ld a, c;
        and COLUMNS - 1;
        for _ in 0..3 { add a, a; }
        add a, 4 - X_BIAS;
        ld l, a;
        ld a, b;
        and !high(PAGED_SLOT) & 0xF8;
        for _ in 0..3 { add a, a; }
        ld h, a;
        ld a, c;
        rrca;
        rrca;
        xor b;
        and 7 << 3;
        xor b;
        and 0x3F;
        or h;
        sub Y_BIAS + SPRITE_SIZE as i32 / 2;
        ld h, a;
        ld (PROBE.x), hl;
        ret;
    }

    /// Applies the damage from bullets, terrain and actors that met the ship in the last frame.
    #[clobbers(a, bc, de, hl, ix, iy, af_alt)]
    pub fn resolve_ship_collisions {
        ld hl, TARGET.hits;
        ld a, (hl);
        or a;
        jr z, not_shot;
        ld (hl), 0;
        ld a, (DIFFICULTY.bullet_damage);
        call hurt_ship;
    not_shot:
        ld a, (TERRAIN_HITBOX.ink);
        or a;
        call nz, apply_terrain_damage;
        ld a, (SHIP.is_overlapping);
        or a;
        ret z;
        ld a, (SHIP.dying_frames);
        or a;
        ret nz;
        ld a, (ACTORS.x.position);
        ld (PROBE.x), a;
        ld a, (ACTORS.y.position);
        ld (PROBE.y), a;
        ld hl, ({ get_rule_address(Rules::ship_half_width) });
        ld (PROBE.half_width), hl;
        ld hl, collide_with_ship;
        jp find_overlaps;
    }
}
