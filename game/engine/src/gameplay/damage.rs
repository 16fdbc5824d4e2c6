//! Damages, destroys and removes actors.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::opcodes::PathOp;
use xeo3_format::records::{ActorType, STILL_TIMER, Sounds, flag};
use xeo3_format::screen::{RED, WHITE, sprite_attribute};

use super::actor::{
    ARMOUR_INVERTED_BIT, Actor, FREE, SEGMENT_BIT, SEGMENT_PERIOD, STATE, clear_velocity,
    for_each_child, get_actor_id, jump_if_background_actor, load_actor_pointer, load_appearance,
    start_script,
};
use super::big_boss::flash_big_boss;
use super::boss_health::{absorb_damage, is_when_due, show_boss_health};
use super::score::add_score;
use super::waves::{record_wave_escape, record_wave_kill};
use super::weapons::{IS_BOSS_BAR_SHOWN, show_weapon};
use crate::audio::effects::play_rule_sound;
use crate::base::asm::{load_field, store_field};
use crate::base::state::{FRAME_COUNTER, LEVEL};
use crate::base::subsystem;

/// Less than the interval between shots, which pass through a background actor while it blinks.
const FLASH_FRAMES: u8 = 2;
const MAX_FLASHES: usize = 16;
/// The ink in which a white sprite flashes.
const WHITE_FLASH_INK: u8 = RED;

/// `iy` = the `ActorType` of actor `ix`. Destroys `a`.
pub fn load_actor_type() -> Code {
    code! {
        ld a, (ix + Actor::actor_type);
        ld iyl, a;
        ld a, (ix + Actor::actor_type + 1);
        ld iyh, a;
    }
}

/// Sets carry if actor `ix` is armoured. `iy` = its `ActorType`. Destroys `a`.
pub fn test_armour() -> Code {
    const { assert!(ARMOUR_INVERTED_BIT == 7) };
    code! {
        load_actor_type();
        ld a, (ix + Actor::heading);
        rlca;
        xor (iy + ActorType::is_armoured);
        rra;
    }
}

/// Advances `a`, the low byte of an address in `FLASHES`, to the next entry of the ring.
fn step_flash_pointer() -> Code {
    code! {
        add a, Flash::SIZE;
        and size(FLASHES) - 1;
        or low(FLASHES);
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// An entry of the queue of hit flashes. `ends` is a value of `FRAME_COUNTER`.
    pub struct Flash { ends: u8, actor: u8 }
    #[align(MAX_FLASHES * Flash::SIZE)] static FLASHES: [Flash; MAX_FLASHES];
    pub static FLASH_QUEUE { pub first: db low(FLASHES); pub free: db low(FLASHES); }

    static DYING { db PathOp::Die.code(); }
    static LEAVING { db PathOp::Vanish.code(); }

    /// Applies damage `c` to actor `ix`, or to the first of its ancestors that is not a weak point.
    #[takes(c, ix)] #[clobbers(a, bc, de, hl, ix, iy, af_alt)]
    pub fn apply_damage {
        play_rule_sound(Sounds::hit);
        bit flag::WEAK_POINT, (ix + Actor::flags);
        jr nz, weak_point;
        test_armour();
        ret c;
        jr subtract;
    weak_point:
        call start_hit_flash;
    ancestor:
        ld a, (ix + Actor::parent);
        or a;
        ret z;
        load_actor_pointer(Reg16::IX);
        bit flag::WEAK_POINT, (ix + Actor::flags);
        jr nz, ancestor;
    subtract:
        ld a, (ix + Actor::hits);
        or a;
        ret z;
        cp u8::MAX;
        call z, absorb_damage;
        sub c;
        jp c, destroy_actor;
        jp z, destroy_actor;
        ld (ix + Actor::hits), a;
        dec a;
        cp (ix + Actor::hurt_hits);
        call c, is_when_due;
        call c, start_hurt_script;
        call start_hit_flash;
        bit flag::BOSS, (ix + Actor::flags);
        ret z;
        jp show_boss_health;
    }

    /// Sends actor `ix` to the path of its `when`, which is returned in `de`.
    #[takes(ix)] #[gives(de)]
    pub fn start_hurt_script {
        load_field(Reg16::DE, Reg16::IX, Actor::hurt_script);
        jp start_script;
    }

    /// Turns the armour of actor `ix` on if `b` is 1, and off if it is 0.
    #[takes(b, ix)] #[clobbers(a, iy)]
    pub fn set_armour {
        load_actor_type();
        ld a, b;
        xor (iy + ActorType::is_armoured);
        res ARMOUR_INVERTED_BIT, (ix + Actor::heading);
        ret z;
        set ARMOUR_INVERTED_BIT, (ix + Actor::heading);
        ret;
    }

    /// Changes the colour of actor `ix` for `FLASH_FRAMES`, unless the queue is full. A background
    /// actor has the terrain's colour, so it is hidden instead.
    #[takes(ix)] #[clobbers(a, hl)]
    fn start_hit_flash {
        bit flag::BIG, (ix + Actor::flags);
        jp nz, flash_big_boss;
        ld a, (FLASH_QUEUE.free);
        ld l, a;
        step_flash_pointer();
        ld h, a;
        ld a, (FLASH_QUEUE.first);
        cp h;
        ret z;
        ld a, h;
        ld (FLASH_QUEUE.free), a;
        ld h, high(FLASHES);
        ld a, (FRAME_COUNTER);
        add a, FLASH_FRAMES;
        ld (hl), a;
        inc l;
        get_actor_id();
        ld (hl), a;
        jump_if_background_actor(blink);
        load_field(Reg16::HL, Reg16::IX, Actor::actor_type);
        for _ in 0..ActorType::attribute { inc hl; }
        ld a, sprite_attribute(WHITE);
        cp (hl);
        jr nz, chosen;
        ld a, sprite_attribute(WHITE_FLASH_INK);
    chosen:
        ld (ix + Actor::attribute), a;
        ret;
    blink:
        ld a, (LEVEL.blank_sprite_frame);
        ld (ix + Actor::sprite_frame), a;
        ld (ix + Actor::animation_timer), STILL_TIMER;
        ret;
    }

    /// Ends the hit flashes that are due. If a slot has been reused, this restores the new actor's own
    /// appearance, which is harmless.
    #[clobbers(a, hl, ix)]
    pub fn end_flashes {
        ld hl, (FLASH_QUEUE);
        ld a, l;
        cp h;
        ret z;
        ld h, high(FLASHES);
        ld a, (FRAME_COUNTER);
        sub (hl);
        ret m;
        ld a, l;
        step_flash_pointer();
        ld (FLASH_QUEUE.first), a;
        inc l;
        ld a, (hl);
        load_actor_pointer(Reg16::IX);
        jump_if_background_actor(background_actor);
        load_field(Reg16::HL, Reg16::IX, Actor::actor_type);
        for _ in 0..ActorType::attribute { inc hl; }
        ld a, (hl);
        ld (ix + Actor::attribute), a;
        jr end_flashes;
    background_actor:
        bit flag::STOPS_SHOTS, (ix + Actor::flags);
        call nz, load_appearance;
        jr end_flashes;
    }

    /// Adds the score of actor `ix`, and starts its type's death path or its wave's bonus path.
    #[takes(ix)] #[clobbers(a, bc, de, hl, iy, af_alt)]
    pub fn destroy_actor {
        ld c, 0;
        ld hl, DYING;
        call detach_actor;
        load_actor_type();
        ld a, (ix + Actor::flags);
        and (iy + ActorType::death_flags);
        ld (ix + Actor::flags), a;
        xor a;
        ld (ix + Actor::hits), a;
        clear_velocity();
        load_field(Reg16::DE, Reg16::IY, ActorType::score);
        call add_score;
        load_field(Reg16::DE, Reg16::IY, ActorType::death);
        call start_script;
        jp record_wave_kill;
    }

    /// Frees the slot of actor `ix`, which has left the world. If it is a weak point, its parent loses
    /// its armour, so that it can still be destroyed.
    #[takes(ix)] #[clobbers(a, bc, de, hl, iy, af_alt)]
    pub fn remove_actor {
        bit flag::WEAK_POINT, (ix + Actor::flags);
        call nz, disarm_parent;
    pub voluntarily:
        ld c, u8::MAX;
        ld hl, LEAVING;
        call detach_actor;
        ld (ix + STATE), FREE;
        ld (ix + Actor::flags), 0;
        ld (ix + Actor::timer), 1;
        jp record_wave_escape;
    }

    /// Turns off the armour of the parent of actor `ix`, if it has one.
    #[takes(ix)] #[clobbers(a, b, iy)]
    fn disarm_parent {
        ld a, (ix + Actor::parent);
        or a;
        ret z;
        push ix;
        load_actor_pointer(Reg16::IX);
        ld b, 0;
        call set_armour;
        pop ix;
        ret;
    }

    /// Detaches actor `ix` from its parent, hides its health bar, and sends its children to the script
    /// at `hl`. A segment finishes its step first, so a tail explodes from front to back. With `c` =
    /// 0xFF and not 0, it continues for one more period, which takes it out of the world too.
    #[takes(c, hl, ix)] #[clobbers(a, bc, de, hl, iy)]
    fn detach_actor {
        ld (ix + Actor::parent), 0;
        ld a, (ix + Actor::flags);
        and 1 << flag::HAS_CHILDREN | 1 << flag::BOSS;
        ret z;
        for_each_child(code! {
            ld (iy + Actor::parent), 0;
            ld (iy + Actor::hits), 0;
            store_field(Reg16::IY, Actor::script, Reg16::HL);
            ld a, 1;
            bit SEGMENT_BIT, (iy + Actor::heading);
            jr z, delay_known;
            ld a, (iy + SEGMENT_PERIOD);
            and c;
            add a, (iy + Actor::timer);
        delay_known:
            ld (iy + Actor::timer), a;
        });
        bit flag::BOSS, (ix + Actor::flags);
        ret z;
        xor a;
        ld (IS_BOSS_BAR_SHOWN), a;
        jp show_weapon;
    }
}
