//! The ship's movement, damage and death.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, RENDER_BANK};
use xeo3_format::projectiles::BULLET_HIT_BOX_SIZE;
use xeo3_format::records::{HIDDEN_SPRITE_FRAME, Rules, Sounds};
use xeo3_format::screen::{MAX_X, MAX_Y, MIN_X, MIN_Y, SPRITE_SIZE, sprite_attribute};

use super::actor::{ACTORS, launch_free_actor};
use super::charge::cancel_charge;
use super::score::break_chain;
use super::terrain_collision::{
    TERRAIN_HITBOX, TERRAIN_HITBOX_ADDRESS, TERRAIN_HITBOX_TOP, TERRAIN_HITBOX_WIDTH,
};
use super::weapons::run_weapons;
use crate::audio::effects::play_rule_sound;
use crate::base::input::{CONTROLS, DOWN, LEFT, PAUSE, PRESSED, RIGHT, UP};
use crate::base::screen::locate_pixel;
use crate::base::state::{FRAME_COUNTER, LEVEL, OUTCOME, Outcome, PLAYER, get_rule_address};
use crate::base::subsystem;
use crate::render::bullets::TARGET;

/// Offsets of the ship's banking frames from its first sprite frame.
const BANKING_UP: u8 = 1;
const BANKING_DOWN: u8 = 2;

pub const DYING_FRAMES: u8 = 100;
const HURT_INK: u8 = 2;
const INVULNERABLE_INK: u8 = 5;
const HURT_FLASH_FRAMES: u8 = 6;
/// A ship that is flying out gains one pixel a frame of speed in this many frames.
const EXIT_ACCELERATION_FRAMES: u8 = 4;

/// Moves `position` by `c` pixels if exactly one of `decrease_bit` and `increase_bit` is set in
/// `b`, and clamps it to `bounds`. `turn` generates extra code for the active control bit.
fn move_axis(
    position: Label,
    decrease_bit: u8,
    increase_bit: u8,
    bounds: [i32; 2],
    turn: impl Fn(u8) -> Code,
) -> Code {
    code! {
        ld a, b;
        and 1 << decrease_bit | 1 << increase_bit;
        jp pe, done;
        ld hl, position;
        bit decrease_bit, b;
        ld a, (hl);
        jr z, increase;
        turn(decrease_bit);
        sub c;
        ld (hl), a;
        sub { bounds[0] };
        cp { bounds[1] - bounds[0] };
        jr c, done;
        ld (hl), { bounds[0] };
        jr done;
    increase:
        turn(increase_bit);
        add a, c;
        ld (hl), a;
        sub { bounds[0] };
        cp { bounds[1] - bounds[0] };
        jr c, done;
        ld (hl), { bounds[1] };
    done:
    }
}

/// Decrements `timer` unless it is zero. Sets the zero flag if it was already zero. Clobbers `a`.
fn decrement_timer(timer: Label) -> Code {
    code! {
        ld a, (timer);
        or a;
        jr z, done;
        dec a;
        ld (timer), a;
        inc a;
    done:
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// State that is reset for each life. Timers count down to zero unless noted.
    pub struct Ship {
        // While non-zero, the ship takes no damage.
        invulnerable_frames: u8,
        // While non-zero, only terrain damages the ship.
        hit_immunity_frames: u8,
        hurt_flash_frames: u8,
        // This field and the next are tested together.
        dying_frames: u8,
        // Counts up while the ship flies out at the end of a level.
        exit_frames: u8,
        // Counts up while fire is released. This field and the next are tested together.
        charge_frames: u8,
        // The volleys of the beam that remain to be fired.
        beam_volley_count: u8,
        glow_id: u8,
        // The remaining time for which power drains, if `Rules::coin_drain_frames` is set.
        drain_frames: u16,
        boost_frames: u16,
        reload_frames: u8,
        power_timer: u8,
        has_won: bool,
        // In the last rendered frame the ship overlapped another object, which may have been solid.
        is_overlapping: bool,
        is_near_solid: u8,
    }
    #[bank(RENDER_BANK)] pub static SHIP: Ship;

    /// Handles the pause key, then moves the ship and runs its weapons.
    #[clobbers(a, bc, de, hl, ix)]
    pub fn run_ship {
        ld a, (PRESSED);
        and 1 << PAUSE;
        jr z, not_paused;
        ld hl, OUTCOME;
        ld a, (hl);
        or a;
        jr nz, not_paused;
        ld (hl), Outcome::Paused as u8;
    not_paused:
        ld hl, (SHIP.dying_frames);
        ld a, h;
        or l;
        jp nz, update_uncontrolled_ship;

        ld a, ({ get_rule_address(Rules::ship_speed) });
        ld c, a;
        ld hl, (SHIP.boost_frames);
        ld a, h;
        or l;
        jr z, move_ship;
        dec hl;
        ld (SHIP.boost_frames), hl;
        ld a, ({ get_rule_address(Rules::boosted_speed) });
        ld c, a;
    move_ship:
        // `e` = the frame offset in level flight. Bit 1 of the counter selects the exhaust frame,
        // so that steady movement at 2 pixels a frame cycles through only 4 cache entries.
        ld a, (FRAME_COUNTER);
        and 2;
        jr z, frame_known;
        ld a, (LEVEL.exhaust_frame_offset);
    frame_known:
        ld e, a;
        ld a, (CONTROLS);
        ld b, a;
        move_axis(ACTORS.x.position, LEFT, RIGHT, [MIN_X, MAX_X], |_| Code::default());
        move_axis(ACTORS.y.position, UP, DOWN, [MIN_Y, MAX_Y], |control| code! {
            ld e, { if control == UP { BANKING_UP } else { BANKING_DOWN } };
        });
        ld a, (LEVEL.ship_sprite_frame);
        add a, e;
        ld (ACTORS.sprite_frame), a;
        call update_ship_attribute;
        call update_hit_boxes;
        jp run_weapons;
    }

    /// Sets the ship's attribute, and decrements the timers that affect it.
    #[clobbers(a, b, hl)]
    fn update_ship_attribute {
        ld a, (LEVEL.ship_attribute);
        ld (ACTORS.attribute), a;
        ld b, a;
        ld hl, (SHIP.invulnerable_frames);
        ld a, (SHIP.hurt_flash_frames);
        or h;
        or l;
        ret z;
        decrement_timer(SHIP.hit_immunity_frames);
        decrement_timer(SHIP.hurt_flash_frames);
        jr z, not_flashing;
        ld b, sprite_attribute(HURT_INK);
    not_flashing:
        decrement_timer(SHIP.invulnerable_frames);
        jr z, store_attribute;
        ld a, (FRAME_COUNTER);
        and 4;
        jr z, store_attribute;
        ld b, sprite_attribute(INVULNERABLE_INK);
    store_attribute:
        ld a, b;
        ld (ACTORS.attribute), a;
        ret;
    }

    /// Sets the hit boxes that the renderer tests against enemy bullets (`TARGET`) and terrain.
    #[clobbers(a, bc, de, hl)]
    fn update_hit_boxes {
        ld de, ({ get_rule_address(Rules::ship_half_width) });
        ld a, (ACTORS.y.position);
        ld c, a;
        add a, SPRITE_SIZE / 2 - (BULLET_HIT_BOX_SIZE - 1);
        sub d;
        ld (TARGET.min_y), a;
        ld a, (ACTORS.x.position);
        ld b, a;
        sub BULLET_HIT_BOX_SIZE - 1;
        sub e;
        ld (TARGET.min_x), a;
        ld a, (SHIP.is_near_solid);
        or a;
        ret z;
        ld a, c;
        add a, TERRAIN_HITBOX_TOP;
        ld l, a;
        ld a, b;
        sub TERRAIN_HITBOX_WIDTH / 2;
        ld b, a;
        locate_pixel();
        ld (TERRAIN_HITBOX_ADDRESS), hl;
        ld a, b;
        cpl;
        and 7;
        inc a;
        ld b, a;
        ld hl, 0xFF;
    shift:
        add hl, hl;
        #[loops(8)] djnz shift;
        ld (TERRAIN_HITBOX.bits), hl;
        ret;
    }

    /// Ends a level that has been won: at once, or by starting the ship's exit. The timeline calls
    /// this in every frame until there is an `OUTCOME`. A dying ship sets the outcome itself.
    #[clobbers(a, de, hl, ix)]
    pub fn finish_level {
        ld hl, (SHIP.dying_frames);
        ld a, h;
        or l;
        ret nz;
        ld a, ({ get_rule_address(Rules::flies_out) });
        ld (SHIP.exit_frames), a;
        or a;
        jp nz, cancel_charge;
    pub cleared:
        ld a, Outcome::Cleared as u8;
        ld (OUTCOME), a;
        ret;
    }

    /// Advances the exit if `l` = `SHIP.dying_frames` is zero; `h` = `SHIP.exit_frames`.
    #[takes(hl)] #[clobbers(a, hl)]
    fn update_uncontrolled_ship {
        ld a, l;
        or a;
        jp nz, update_death;
        ld a, (LEVEL.ship_attribute);
        ld (ACTORS.attribute), a;
        ld a, (LEVEL.ship_sprite_frame);
        ld (ACTORS.sprite_frame), a;
        ld a, h;
        inc a;
        ld (SHIP.exit_frames), a;
        for _ in 0..EXIT_ACCELERATION_FRAMES.ilog2() { srl a; }
        ld hl, ACTORS.x.position;
        add a, (hl);
        sub MIN_X;
        cp MAX_X - MIN_X + 1;
        jr nc, gone;
        add a, MIN_X;
        ld (hl), a;
        ret;
    gone:
        ld a, HIDDEN_SPRITE_FRAME;
        ld (ACTORS.sprite_frame), a;
        jp finish_level.cleared;
    }

    /// Advances the death sequence, of which `a` frames remain. Sets `OUTCOME` at its end.
    #[takes(a)] #[clobbers(a)]
    fn update_death {
        dec a;
        jr z, finished;
        ld (SHIP.dying_frames), a;
        ret;
    finished:
        ld a, (SHIP.has_won);
        or a;
        ld a, Outcome::Died as u8;
        jr z, store_outcome;
        ld a, Outcome::DiedClearing as u8;
    store_outcome:
        ld (OUTCOME), a;
        ret;
    }

    /// Applies damage `a` from a bullet or an enemy. Sets carry unless the ship was immune.
    #[takes(a)] #[gives(carry)] #[clobbers(a, bc, de, hl)]
    pub fn hurt_ship {
        ld b, a;
        ld a, (SHIP.hit_immunity_frames);
        or a;
        ret nz;
        ld a, b;
        call drain_shield;
        ret nc;
        ld a, ({ get_rule_address(Rules::hurt_frames) });
        ld (SHIP.hit_immunity_frames), a;
        play_rule_sound(Sounds::hurt);
        scf;
        ret;
    }

    /// Subtracts `a` from the shield, and destroys the ship at zero. Sets carry unless the ship was
    /// invulnerable. Preserves `ix`.
    #[takes(a)] #[gives(carry)] #[clobbers(a, bc, de, hl)]
    pub fn drain_shield {
        ld b, a;
        ld a, ({ get_rule_address(Rules::is_invincible) });
        for immunity in [SHIP.invulnerable_frames, SHIP.dying_frames, SHIP.has_won] {
            ld hl, immunity;
            or (hl);
        }
        ret nz;
        call break_chain;
        ld a, HURT_FLASH_FRAMES;
        ld (SHIP.hurt_flash_frames), a;
        ld hl, PLAYER.bars.shield;
        ld a, (hl);
        sub b;
        jr c, destroyed;
        ld (hl), a;
        scf;
        ret nz;
    destroyed:
        xor a;
        ld (hl), a;
        ld (TARGET.span_x), a;
        ld a, DYING_FRAMES;
        ld (SHIP.dying_frames), a;
        ld a, HIDDEN_SPRITE_FRAME;
        ld (ACTORS.sprite_frame), a;
        play_rule_sound(Sounds::death);
        for (from, to) in
            [(ACTORS.x.position, LEVEL.ship_wreck.x), (ACTORS.y.position, LEVEL.ship_wreck.y)]
        {
            ld a, (from);
            ld (to), a;
        }
        push ix;
        call cancel_charge;
        ld hl, LEVEL.ship_wreck;
        call launch_free_actor;
        pop ix;
        scf;
        ret;
    }
}
