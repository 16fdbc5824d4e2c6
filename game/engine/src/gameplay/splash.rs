//! Splash damage around a shot's point of impact.
//!
//! A kill is expensive, so a splash damages one actor in each frame, in slot order, until none is
//! left in range. A new splash replaces one that has not finished.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::records::{ShotRules, flag};

use super::actor::{Actor, get_actor_id};
use super::collisions::{PROBE, Probe, find_overlaps};
use super::damage::apply_damage;
use crate::base::subsystem;

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// `damage` is zero when no splash is in progress. `target_id` is the actor that the shot hit,
    /// and `last_actor` is the address of the last one that the splash damaged.
    pub struct Splash { damage: u8, area: Probe, target_id: u8, last_actor: u16 }
    pub static SPLASH: Splash;

    /// Starts a splash of damage `a` at `PROBE`, for a shot with rules `iy` that hit actor `ix`.
    #[takes(a, ix, iy)] #[clobbers(a, hl)]
    pub fn start_splash {
        ld (SPLASH.damage), a;
        ld hl, (PROBE.x);
        ld (SPLASH.area.x), hl;
        ld l, (iy + ShotRules::splash_radius);
        ld h, l;
        ld (SPLASH.area.half_width), hl;
        get_actor_id();
        ld (SPLASH.target_id), a;
        ld hl, 0;
        ld (SPLASH.last_actor), hl;
        ret;
    }

    /// Damages the next actor in range, or ends the splash.
    #[clobbers(a, bc, de, hl, ix, iy, af_alt)]
    pub fn update_splash {
        for (from, to) in [(SPLASH.area.x, PROBE.x), (SPLASH.area.half_width, PROBE.half_width)] {
            ld hl, (from);
            ld (to), hl;
        }
        ld hl, apply_splash;
        call find_overlaps;
        ret c;
        xor a;
        ld (SPLASH.damage), a;
        ret;
    }

    /// Damages actor `ix` and sets carry, if it is the next one that the splash can damage. Weak
    /// points are skipped, as each would pass the damage to the same parent.
    #[takes(ix)] #[gives(carry)] #[clobbers(a, bc, de, hl, ix, iy, af_alt)]
    pub fn apply_splash {
        ld a, (ix + Actor::flags);
        and 1 << flag::STOPS_SHOTS | 1 << flag::WEAK_POINT;
        xor 1 << flag::STOPS_SHOTS;
        ret nz;
        get_actor_id();
        ld hl, SPLASH.target_id;
        xor (hl);
        ret z;
        ld hl, (SPLASH.last_actor);
        ld d, ixh;
        ld e, ixl;
        sbc hl, de;
        ret nc;
        ld (SPLASH.last_actor), de;
        ld a, (SPLASH.damage);
        ld c, a;
        call apply_damage;
        scf;
        ret;
    }
}
