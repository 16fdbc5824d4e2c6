//! Converts between directions and velocities, and fires enemy bullets.

use std::f64::consts::TAU;

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::limits::MAX_BULLETS;
use xeo3_format::projectiles::{BULLET_HIT_BOX_SIZE, BULLET_TYPE_SHIFT};
use xeo3_format::records::{BACKGROUND_ACTOR_ATTRIBUTE, DIRECTIONS, SPEED_UNIT, Sounds};
use xeo3_format::screen::SPRITE_SIZE;

use super::actor::{ACTORS, Actor, Axis};
use crate::audio::effects::play_rule_sound;
use crate::base::asm::{add_a_to_hl, multiply};
use crate::base::state::{BULLET_OVERFLOW_COUNT, DIFFICULTY, FRAME_COUNTER};
use crate::base::subsystem;
use crate::render::bullets::{
    BULLET_IMAGES, BULLETS, Bullet, FrameHeader, HEADER_OFFSET, MUZZLE_FRAMES, draw_bullets,
};

const QUARTER_TURN: u8 = DIRECTIONS / 4;
const SLOPE_BITS: u32 = 5;
/// The frames for which a sprite's bullet passes through terrain. Only a background actor needs
/// longer, because it scrolls along with a bullet that it fires leftwards.
const SPRITE_MUZZLE_FRAMES: u8 = 10;

/// The 8.8 y velocity for `direction` at a speed of one `SPEED_UNIT`th.
pub fn sine(direction: u8) -> i8 {
    let angle = f64::from(direction) * TAU / f64::from(DIRECTIONS);
    (libm::sin(angle) * 256.0 / f64::from(SPEED_UNIT)).round() as i8
}

/// The direction within an octant for `slope`, which is in 32nds and rounded down.
fn get_arctangent(slope: u8) -> u8 {
    let angle = libm::atan((f64::from(slope) + 0.5) / f64::from(1 << SLOPE_BITS));
    (angle * f64::from(DIRECTIONS) / TAU).round() as u8
}

/// A byte with `count` bits set, spaced as evenly as possible.
pub fn spread_bits(count: u8) -> u8 {
    (0..8).fold(0, |bits, index| {
        bits << 1 | ((count * (index + 1) + 4) / 8 - (count * index + 4) / 8)
    })
}

/// Writes the 8.8 velocity in `pair` to the bullet axis at `hl`, and leaves `hl` on its position.
/// Destroys `a` and the high byte of `pair`.
fn write_axis(pair: Reg16) -> Code {
    code! {
        push hl;
        ld hl, 256 / 8 / 2;
        add hl, { pair };
        ld { pair.high() }, h;
        ld a, l;
        for _ in 0..3 { rlca; }
        and 7;
        ld hl, EIGHTHS;
        add_a_to_hl();
        ld a, (hl);
        pop hl;
        ld (hl), a;
        inc l;
        ld (hl), { pair.high() };
        inc l;
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::ACTORS)]

    static SINES { db ..(0..DIRECTIONS + QUARTER_TURN).map(sine); }
    static ARCTANGENTS { db ..(0..1 << SLOPE_BITS).map(get_arctangent); }
    static EIGHTHS { db ..(0..8).map(spread_bits); }

    /// `a` = the direction from actor `ix` to the ship.
    #[takes(ix)] #[gives(a)] #[clobbers(bc, de, hl)]
    pub fn aim_at_ship {
        // d and e = half the x and y distances. The low bits of c record the reflections that map
        // the first octant to the true one.
        for (axis, distance) in [(Actor::y, Reg8::E), (Actor::x, Reg8::D)] {
            ld b, (ix + axis + Axis::position);
            sra b;
            ld a, (ACTORS + axis + Axis::position);
            sra a;
            sub b;
            ld b, a;
            jp p, positive;
            neg;
        positive:
            ld { distance }, a;
            rl b;
            rl c;
        }
        cp e;
        rl c;
        bit 0, c;
        jr z, shallow;
        ld d, e;
        ld e, a;
    shallow:
        ld a, e;
        ld hl, 0;
        ld b, SLOPE_BITS;
    divide:
        add a, a;
        cp d;
        jr c, less;
        sub d;
    less:
        ccf;
        rl l;
        #[loops(SLOPE_BITS)] djnz divide;
        ld de, ARCTANGENTS;
        add hl, de;
        ld a, (hl);
        for fold in [QUARTER_TURN, 2 * QUARTER_TURN, 0] {
            rr c;
            jr nc, unfolded;
            neg;
            if fold > 0 { add a, fold; }
        unfolded:
        }
        and DIRECTIONS - 1;
        ret;
    }

    /// `de` and `bc` = the 8.8 x and y velocities for direction `a` at speed `c`.
    #[takes(a, c)] #[gives(bc, de)] #[clobbers(a, hl)]
    pub fn compute_velocity {
        and DIRECTIONS - 1;
        ld b, a;
        call scale_sine;
        push hl;
        ld a, b;
        add a, QUARTER_TURN;
        call scale_sine;
        ex de, hl;
        pop bc;
        ret;
    }

    /// `hl` = entry `a` of `SINES`, times `c`.
    #[takes(a, c)] #[gives(hl)] #[clobbers(a, de)]
    fn scale_sine {
        ld hl, SINES;
        add_a_to_hl();
        ld a, (hl);
        ld e, a;
        add a, a;
        sbc a, a;
        ld d, a;
        ld a, c;
        jp multiply;
    }

    /// Fires from the centre of actor `ix` in direction `a` at speed `c`, if there is room. The
    /// bullet's type is in the top bits of `c`.
    #[takes(a, c, ix)] #[clobbers(a, bc, de, hl)]
    pub fn fire_bullet {
        ld b, a;
        ld a, (draw_bullets.end);
        cp low(BULLETS + MAX_BULLETS * Bullet::SIZE);
        jr nz, has_slot;
        ld hl, BULLET_OVERFLOW_COUNT;
        inc (hl);
        ret;
    has_slot:
        ld a, c;
        and (1 << BULLET_TYPE_SHIFT) - 1;
        ld e, a;
        xor c;
        for _ in BULLET_TYPE_SHIFT..8 { rlca; }
        add a, high(BULLET_IMAGES);
        ld (page), a;
        ld h, a;
        ld l, HEADER_OFFSET + FrameHeader::inset;
        ld a, (hl);
        ld (inset), a;
        ld d, 0;
        ld a, (DIFFICULTY.bullet_speed);
        call multiply;
        for _ in 0..5 { add hl, hl; }
        ld c, h;
        ld a, b;
        call compute_velocity;
        ld a, (draw_bullets.end);
        ld l, a;
        ld h, high(BULLETS);
        write_axis(Reg16::BC);
        ld a, (ix + Actor::y + Axis::position);
        ld b, inset @ 0;
        sub b;
        add a, (SPRITE_SIZE - BULLET_HIT_BOX_SIZE) / 2;
        ld (hl), a;
        inc l;
        write_axis(Reg16::DE);
        ld a, (ix + Actor::x + Axis::position);
        for _ in 0..BULLET_HIT_BOX_SIZE / 2 { inc b; }
        sub b;
        ret pe;
        ld (hl), a;
        inc l;
        ld (hl), page @ 0;
        inc l;
        ld a, (ix + Actor::attribute);
        cp BACKGROUND_ACTOR_ATTRIBUTE;
        ld a, (FRAME_COUNTER);
        jr z, dated;
        sub MUZZLE_FRAMES - SPRITE_MUZZLE_FRAMES;
    dated:
        ld (hl), a;
        inc l;
        ld a, l;
        ld (draw_bullets.end), a;
        play_rule_sound(Sounds::enemy_shot);
        ret;
    }
}
