//! The charge shot: releasing fire charges it, and the next press fires a beam.
//!
//! The beam is a train of ordinary shots, one volley in each frame from a fixed muzzle position.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::opcodes::PathOp;
use xeo3_format::records::{Charge, Rules, Sounds, Volley};

use super::actor::{
    ACTORS, Actor, Axis, STATE, get_actor_id, launch_free_actor, load_actor_pointer, start_script,
};
use super::ship::SHIP;
use super::weapons::{fire_volley, set_muzzle_position};
use crate::audio::play_effect;
use crate::base::input::{CONTROLS, FIRE};
use crate::base::state::{FRAME_COUNTER, LEVEL, POOL_OVERFLOW_COUNT, get_rule_address};
use crate::base::subsystem;

/// The distance from the ship's centre to the glow's, in pixels.
pub const GLOW_OFFSET: u8 = 13;
/// The `hurt_hits` of the glow actor, which is never damaged. Starting a path clears the field, so
/// it distinguishes the glow from an actor that has reused its slot.
const GLOW_MARKER: u8 = 0xFF;
/// The bit of `FRAME_COUNTER` that makes a charged ship pulse.
const PULSE_MASK: u8 = 4;

fn get_charge_address(field: usize) -> Expr {
    get_rule_address(Rules::charge + field)
}

/// Calls [`update_charge`] unless fire is held with no charge and no beam, which is the usual case.
pub fn run_charge() -> Code {
    code! {
        ld a, (CONTROLS);
        cpl;
        and 1 << FIRE;
        ld hl, (SHIP.charge_frames);
        or l;
        or h;
        call nz, update_charge;
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    static VANISH_PATH { db PathOp::Vanish.code(); }

    /// Continues the beam, or else charges or discharges according to the fire button.
    #[clobbers(a, bc, de, hl, ix)]
    fn update_charge {
        ld a, (SHIP.beam_volley_count);
        or a;
        jr nz, fire_beam;
        ld hl, SHIP.charge_frames;
        ld a, (CONTROLS);
        and 1 << FIRE;
        ld a, ({ get_charge_address(Charge::frames) });
        jr nz, pressed;
        cp (hl);
        jr z, full;
        inc (hl);
        cp (hl);
        ld a, ({ get_rule_address(Rules::sounds + Sounds::charged) });
        jr z, play_sound;
        ld a, ({ get_charge_address(Charge::lead_in_frames) });
        cp (hl);
        ret nz;
        ld a, ({ get_rule_address(Rules::sounds + Sounds::charge) });
    play_sound:
        jp play_effect;
    full:
        // With `Charge::frames` at zero, the game has no charge shot.
        or a;
        ret z;
        ld a, (FRAME_COUNTER);
        and PULSE_MASK;
        ret nz;
        // The colours for damage and invulnerability take priority.
        ld hl, ACTORS.attribute;
        ld a, (LEVEL.ship_attribute);
        cp (hl);
        ret nz;
        ld a, ({ get_charge_address(Charge::attribute) });
        ld (hl), a;
        ret;
    pressed:
        cp (hl);
        jr z, start_beam;
        // Firing sounds have a lower priority than the charging sound, so cannot end it.
        ld a, ({ get_charge_address(Charge::lead_in_frames) });
        dec a;
        cp (hl);
        ld a, ({ get_rule_address(Rules::sounds + Sounds::charge_stop) });
        call c, play_effect;
        jp cancel_charge;
    start_beam:
        call cancel_charge;
        call set_muzzle_position;
        ld a, ({ get_charge_address(Charge::volley + Volley::sound) });
        call play_effect;
        ld a, ({ get_charge_address(Charge::volley_count) });
    fire_beam:
        dec a;
        ld (SHIP.beam_volley_count), a;
        ld hl, { get_charge_address(Charge::volley + Volley::delay) };
        call fire_volley;
        // `run_weapons` is about to decrement the timer that the volley has just set.
        ld hl, SHIP.reload_frames;
        inc (hl);
        ret;
    }

    /// Spawns the glow if the game has one and a slot is free.
    #[clobbers(a, bc, de, hl, ix)]
    fn start_glow {
        ld a, (LEVEL.charge_glow.actor_type + 1);
        or a;
        ret z;
        ld hl, LEVEL.charge_glow;
        call launch_free_actor;
        jr c, pool_full;
        ld (ix + Actor::hurt_hits), GLOW_MARKER;
        get_actor_id();
        ld (SHIP.glow_id), a;
        ret;
    pool_full:
        // The glow is optional, so its absence is not counted as an overflow.
        ld hl, POOL_OVERFLOW_COUNT;
        dec (hl);
        ret;
    }

    /// Returns the glow actor in `ix` and sets carry, if there is one.
    #[gives(ix, carry)] #[clobbers(a)]
    fn find_glow {
        ld a, (SHIP.glow_id);
        load_actor_pointer(Reg16::IX);
        // ID 0 is the ship, which has no marker. Carry is set only by adding 1 to the marker.
        ld a, (ix + Actor::hurt_hits);
        add a, 1;
        ret nc;
        ld a, (ix + STATE);
        add a, a;
        ret;
    }

    /// Starts the glow after the lead-in, and keeps it in front of the ship. `a` is
    /// `charge_frames`, which is not zero.
    #[takes(a)] #[clobbers(a, bc, de, hl, ix)]
    pub fn update_glow {
        ld hl, { get_charge_address(Charge::lead_in_frames) };
        cp (hl);
        call z, start_glow;
        call find_glow;
        ret nc;
        ld a, (ACTORS.x.position);
        add a, GLOW_OFFSET;
        ld (ix + Actor::x + Axis::position), a;
        ld a, (ACTORS.y.position);
        ld (ix + Actor::y + Axis::position), a;
        ret;
    }

    /// Discards the charge, and removes the glow.
    #[clobbers(a, de, ix)]
    pub fn cancel_charge {
        xor a;
        ld (SHIP.charge_frames), a;
        call find_glow;
        ld de, VANISH_PATH;
        jp c, start_script;
        ret;
    }
}
