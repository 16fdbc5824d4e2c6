//! Coins and pickups.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::opcodes::PickupKind;
use xeo3_format::records::{ActorType, FULL_BAR, Rules, Sounds};

use super::actor::Actor;
use super::damage::destroy_actor;
use super::ship::SHIP;
use super::tally::{STATISTICS, count_event};
use super::weapons::show_weapon;
use crate::audio::effects::play_rule_sound;
use crate::base::asm::dispatch;
use crate::base::state::{PLAYER, get_rule_address};
use crate::base::subsystem;

/// If the `ActorType` at `de` is a coin, restarts the time for which power drains. Clobbers `a` and
/// `hl`.
pub fn restart_drain_if_coin() -> Code {
    code! {
        ld hl, ActorType::pickup;
        add hl, de;
        ld a, (hl);
        cp PickupKind::Coin as u8 + 1;
        jr nz, done;
        ld hl, ({ get_rule_address(Rules::coin_drain_frames) });
        ld (SHIP.drain_frames), hl;
    done:
    }
}

fn add_gun(index: u8) -> Code {
    code! {
        ld hl, PLAYER.extra_guns;
        set index, (hl);
        jp play_pickup_sound;
    }
}

/// The routine that applies the pickup `opcode`.
fn get_handler(opcode: PickupKind) -> Expr {
    match opcode {
        PickupKind::Coin => apply_coin.into(),
        PickupKind::RearShot => apply_rear_shot.into(),
        PickupKind::UpperShot => apply_upper_shot.into(),
        PickupKind::LowerShot => apply_lower_shot.into(),
        PickupKind::SpeedUp => apply_speed_up.into(),
        PickupKind::Shield => apply_shield.into(),
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    static HANDLERS { dw ..PickupKind::ALL.iter().copied().map(get_handler); }

    /// Applies pickup `a - 1` and destroys its actor `ix`, unless it has already been collected.
    #[takes(a, ix)] #[clobbers(a, bc, de, hl, iy, af_alt)]
    pub fn collect_pickup {
        dec (ix + Actor::hits);
        inc (ix + Actor::hits);
        ret z;
        push af;
        call destroy_actor;
        pop af;
        dec a;
        ld hl, PLAYER.bars;
        dispatch(HANDLERS);
    }

    /// Adds to the coin bar. A full bar raises the grade if power is over half, and otherwise
    /// refills the power bar.
    pub fn apply_coin {
        play_rule_sound(Sounds::coin);
        count_event(STATISTICS.coin_count);
        ld hl, PLAYER.bars.coins;
        ld a, ({ get_rule_address(Rules::coin_worth) });
        add a, (hl);
        ld (hl), a;
        cp FULL_BAR;
        ret c;
        ld (hl), 0;
        ld a, (PLAYER.bars.power);
        cp FULL_BAR / 2 + 1;
        jr c, refill;
        ld hl, PLAYER.grade;
        ld a, ({ get_rule_address(Rules::top_grade) });
        cp (hl);
        jr z, refill;
        inc (hl);
        play_rule_sound(Sounds::grade_up);
        jp show_weapon;
    refill:
        ld a, FULL_BAR;
        ld (PLAYER.bars.power), a;
        jp play_pickup_sound;
    }

    pub fn apply_rear_shot { add_gun(0); }
    pub fn apply_upper_shot { add_gun(1); }
    pub fn apply_lower_shot { add_gun(2); }

    pub fn apply_speed_up {
        ld hl, ({ get_rule_address(Rules::boost_frames) });
        ld (SHIP.boost_frames), hl;
        jp play_pickup_sound;
    }

    pub fn apply_shield {
        ld hl, PLAYER.bars.shield;
        ld a, ({ get_rule_address(Rules::shield_worth) });
        add a, (hl);
        ld (hl), a;
        cp FULL_BAR;
        jp c, play_pickup_sound;
        ld (hl), FULL_BAR;
        jp play_pickup_sound;
    }

    fn play_pickup_sound {
        play_rule_sound(Sounds::pickup);
        ret;
    }
}
