//! Shots that destroy enemy bullets.
//!
//! Bullets are drawn before shots, so a shot that meets one reports a contact. The bullet pool is
//! searched only then.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::records::{Rules, ShotRules, Sounds};
use xeo3_format::screen::SPRITE_SIZE;

use super::collisions::PROBE;
use crate::audio::effects::play_rule_sound;
use crate::base::asm::add_a_to_hl;
use crate::base::state::get_rule_address;
use crate::base::subsystem;
use crate::render::bullets::{Axis, BULLETS, Bullet, draw_bullets};

/// A bullet is in range if its top left corner is at most this far before the contact's centre...
const RANGE_BEFORE: u8 = 12;
/// ...or less than this far after it, on both axes. That covers an 8×8 bullet in the contact's byte.
const RANGE_AFTER: u8 = 5;

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// Removes the bullets at `PROBE`, if the `ShotRules` at offset `a` destroy bullets. In the
    /// loop, `ix` is a bullet, and `c` and `b` are the lowest x and y in range.
    #[takes(a)] #[clobbers(a, bc, de, hl, ix)]
    pub fn destroy_bullets {
        ld hl, ({ get_rule_address(Rules::shots) });
        add a, ShotRules::destroys_bullets;
        add_a_to_hl();
        ld a, (hl);
        or a;
        ret z;
        ld ix, BULLETS;
    load_range:
        ld a, (PROBE.x);
        sub RANGE_BEFORE;
        ld c, a;
        // An actor's y is that of its top line, and `PROBE` is centred as an actor is.
        ld a, (PROBE.y);
        sub RANGE_BEFORE - SPRITE_SIZE as u8 / 2;
        ld b, a;
        ld de, Bullet::SIZE;
    bullet:
        ld a, (draw_bullets.end);
        cp ixl;
        ret z;
        for (axis, minimum) in [(Bullet::y, Reg8::B), (Bullet::x, Reg8::C)] {
            ld a, (ix + axis + Axis::position);
            sub { minimum };
            cp RANGE_BEFORE + RANGE_AFTER;
            jr nc, next;
        }
        // The last bullet moves into this slot, and is tested next.
        ld a, (draw_bullets.end);
        sub e;
        ld (draw_bullets.end), a;
        ld l, a;
        ld h, high(BULLETS);
        ld b, d;
        ld c, e;
        ld d, h;
        ld e, ixl;
        ldir;
        play_rule_sound(Sounds::hit);
        jr load_range;
    next:
        add ix, de;
        jr bullet;
    }
}
