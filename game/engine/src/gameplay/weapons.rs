//! Firing, weapon grades and the power drain.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::records::{EXTRA_GUN_COUNT, FULL_BAR, Grade, Gun, Rules, Sounds};

use super::actor::ACTORS;
use super::charge::run_charge;
use super::ship::SHIP;
use super::tally::count_boss_frame;
use crate::audio::effects::play_rule_sound;
use crate::audio::play_effect;
use crate::base::asm::{follow_hl, multiply, read_operand};
use crate::base::input::{CONTROLS, FIRE};
use crate::base::screen::{locate_sprite, to_attribute};
use crate::base::state::{DIFFICULTY, PLAYER, get_rule_address};
use crate::base::subsystem;
use crate::render::panel::show_status;
use crate::render::shots::{END_STEP, SHOTS, SHOTS_END, Shot};
use xeo3_format::limits::MAX_SHOTS;

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// The address of the player's `Grade`.
    static GRADE: u16;

    /// Non-zero while the panel's status field shows a boss's health instead of the weapon's name.
    pub static IS_BOSS_BAR_SHOWN: u8;

    /// Drains power and runs the charge shot. Then, if fire is held and the reload timer has
    /// expired, fires the grade's guns and the extra guns.
    #[clobbers(a, bc, de, hl, ix)]
    pub fn run_weapons {
        ld a, (IS_BOSS_BAR_SHOWN);
        or a;
        call nz, count_boss_frame;
        ld hl, SHIP.power_timer;
        dec (hl);
        call z, drain_power;
        run_charge();
        ld hl, SHIP.reload_frames;
        dec (hl);
        ret nz;
        inc (hl);
        ld a, (CONTROLS);
        and 1 << FIRE;
        ret z;
        call set_muzzle_position;
        ld hl, (GRADE);
        ld de, Grade::volley;
        add hl, de;
        read_operand(Reg8::A);
        call play_effect;
        call fire_volley;
        ld a, (PLAYER.extra_guns);
        or a;
        ret z;
        ld hl, { get_rule_address(Rules::extra_guns) };
        ld b, EXTRA_GUN_COUNT;
    extra:
        rra;
        push af;
        push bc;
        push hl;
        call c, fire_gun;
        pop hl;
        ld de, Gun::SIZE;
        add hl, de;
        pop bc;
        pop af;
        djnz extra;
        ret;
    }

    /// Makes the guns fire from the ship's present position.
    #[clobbers(a)]
    pub fn set_muzzle_position {
        ld a, (ACTORS.x.position);
        ld (fire_gun.muzzle_x), a;
        ld a, (ACTORS.y.position);
        ld (fire_gun.muzzle_y), a;
        ret;
    }

    /// Fires the `Volley` whose `delay` is at `hl`, and restarts the reload timer.
    #[takes(hl)] #[clobbers(a, bc, de, hl)]
    pub fn fire_volley {
        read_operand(Reg8::A);
        ld (SHIP.reload_frames), a;
        read_operand(Reg8::B);
        follow_hl();
    gun:
        push bc;
        call fire_gun;
        pop bc;
        djnz gun;
        ret;
    }

    /// Adds a shot from the `Gun` at `hl` unless the shot list is full. Advances `hl` past the
    /// `Gun`.
    #[takes(hl)] #[gives(hl)] #[clobbers(a, bc, de)]
    fn fire_gun {
        read_operand(Reg8::E);
        ld a, pub muzzle_x @ 0;
        add a, (hl);
        inc hl;
        ld b, a;
        ld a, pub muzzle_y @ 0;
        add a, (hl);
        inc hl;
        // A shot must lie within one cell row: move it the shorter distance up or down until it
        // does.
        ld c, a;
        and 7;
        sub (hl);
        inc hl;
        jr c, fits;
        push de;
        ld e, a;
        ld a, c;
        cpl;
        and 7;
        cp e;
        jr nc, raise;
        adc a, c;
        jr moved;
    raise:
        ld a, c;
        sub e;
    moved:
        ld c, a;
        pop de;
    fits:
        ld a, (SHOTS_END);
        cp low(SHOTS + MAX_SHOTS * Shot::SIZE);
        ret z;
        push hl;
        ld l, c;
        ld a, b;
        locate_sprite();
        to_attribute(Reg8::H);
        ld b, h;
        ld d, l;
        ld a, c;
        and 7;
        ld hl, (SHOTS_END);
        for byte in [Reg8::E, Reg8::D, Reg8::B, Reg8::A] {
            ld (hl), { byte };
            inc l;
        }
        ld (hl), END_STEP;
        ld (SHOTS_END), hl;
        pop hl;
        ret;
    }

    /// Reloads the timer at `hl`, and drains the power bar unless the last coin appeared too long
    /// ago. When the bar is empty, drops a grade and refills it.
    #[takes(hl)] #[clobbers(a, bc, de, hl)]
    fn drain_power {
        ld a, (DIFFICULTY.power_period);
        ld (hl), a;
        ld e, a;
        ld d, 0;
        ld hl, ({ get_rule_address(Rules::coin_drain_frames) });
        ld a, h;
        or l;
        jr z, drain;
        ld hl, (SHIP.drain_frames);
        sbc hl, de;
        ret c;
        ld (SHIP.drain_frames), hl;
    drain:
        ld hl, (GRADE);
        ld b, (hl);
        ld hl, PLAYER.bars.power;
        ld a, (hl);
        sub b;
        ld (hl), a;
        dec a;
        ret p;
        ld (hl), FULL_BAR;
        ld hl, PLAYER.grade;
        ld a, (hl);
        or a;
        ret z;
        dec (hl);
        play_rule_sound(Sounds::grade_down);
        jp show_weapon;
    }

    /// Points `GRADE` at the record of `PLAYER.grade`, and shows the weapon's name on the panel.
    #[clobbers(a, bc, de, hl)]
    pub fn show_weapon {
        ld a, (PLAYER.grade);
        ld de, Grade::SIZE;
        call multiply;
        ld de, ({ get_rule_address(Rules::grades) });
        add hl, de;
        ld (GRADE), hl;
        for _ in Grade::drain..Grade::name { inc hl; }
        ld a, (IS_BOSS_BAR_SHOWN);
        or a;
        jp z, show_status;
        ret;
    }
}

// `drain_power` reads this field through `GRADE` without an offset.
const _: () = assert!(Grade::drain == 0);
