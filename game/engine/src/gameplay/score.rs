//! The score, its chain multiplier and extra lives.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::records::{Rules, Sounds};

use super::tally::{STATISTICS, count_event};
use crate::audio::effects::play_rule_sound;
use crate::base::state::{PLAYER, get_rule_address};
use crate::base::subsystem;
use crate::render::panel::{show_chain, show_numbers};

/// The largest two-digit binary-coded decimal value.
pub const MAX_BCD_BYTE: u8 = 0x99;
/// A `next_life` that no score reaches.
const UNREACHABLE_NEXT_LIFE: u8 = 0xFF;

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// Adds `de`, in binary-coded decimal, times the chain multiplier to the score, and shows it.
    #[takes(de)] #[clobbers(a, b, de, hl)]
    pub fn add_score {
        ld a, d;
        or e;
        ret z;
        ld a, (PLAYER.chain);
        ld b, a;
        inc b;
        call add_points;
        jp show_numbers;
    }

    /// Adds `b` times `de`, in binary-coded decimal, to the score, which saturates at 999,999.
    /// The loop keeps the hundreds and thousands in `l`, and the low two digits in `h`.
    #[takes(b, de)] #[clobbers(a, b, hl)]
    pub fn add_points {
        ld hl, (PLAYER.score + 1);
    next:
        ld a, h;
        add a, e;
        daa;
        ld h, a;
        ld a, l;
        adc a, d;
        daa;
        ld l, a;
        call c, add_ten_thousand;
        djnz next;
        ld (PLAYER.score + 1), hl;
        ret;
    }

    /// Increments the score's top two digits, and awards a life if they reach `PLAYER.next_life`.
    /// If they are at their maximum, saturates the low four digits in `hl` instead.
    #[takes(hl)] #[gives(hl)] #[clobbers(a)]
    fn add_ten_thousand {
        ld a, (PLAYER.score);
        add a, 1;
        daa;
        jr c, saturate;
        ld (PLAYER.score), a;
        push hl;
        ld hl, PLAYER.next_life;
        cp (hl);
        call nc, award_life;
        pop hl;
        ret;
    saturate:
        ld hl, { u16::from_le_bytes([MAX_BCD_BYTE; 2]) };
        ret;
    }

    /// Advances `PLAYER.next_life`, which is at `hl`, and adds a life unless there are 99.
    #[takes(hl)] #[clobbers(a, hl)]
    fn award_life {
        ld a, ({ get_rule_address(Rules::life_every) });
        add a, (hl);
        daa;
        ld (hl), a;
        jr nc, add_life;
        ld (hl), UNREACHABLE_NEXT_LIFE;
    add_life:
        ld hl, PLAYER.lives;
        ld a, (hl);
        add a, 1;
        daa;
        ret c;
        ld (hl), a;
        play_rule_sound(Sounds::extra_life);
        ret;
    }

    /// Scores a formation that was destroyed whole, and then raises the multiplier.
    #[clobbers(a, b, de, hl)]
    pub fn award_formation {
        count_event(STATISTICS.formation_count);
        ld de, ({ get_rule_address(Rules::formation_bonus) });
        call add_score;
        ld hl, PLAYER.chain;
        ld a, ({ get_rule_address(Rules::max_chain) });
        cp (hl);
        jr z, at_maximum;
        inc (hl);
        play_rule_sound(Sounds::chain);
        jp show_chain;
    at_maximum:
        play_rule_sound(Sounds::bonus);
        ret;
    }

    /// Records a hit on the ship, which resets the multiplier.
    #[clobbers(a)]
    pub fn break_chain {
        ld a, 1;
        ld (STATISTICS.was_ship_hit), a;
        xor a;
        ld (PLAYER.chain), a;
        jp show_chain;
    }
}
