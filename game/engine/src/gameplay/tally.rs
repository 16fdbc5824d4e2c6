//! The statistics of a level, and the points that they earn at its end.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::records::{MAX_TALLY_COUNT, Rules, TallyRules};
use xeo3_format::screen::FRAMES_PER_SECOND;

use super::score::add_points;
use crate::base::asm::clear;
use crate::base::phases::MENU_OVERLAY;
use crate::base::state::get_rule_address;
use crate::base::subsystem;

/// The size of a six-digit binary-coded decimal number, which has its high digits first.
pub const NUMBER_SIZE: usize = 3;

fn get_tally_rule_address(field: usize) -> Expr {
    get_rule_address(Rules::tally + field)
}

/// The address of the low digits of `number`.
fn get_low_digits(number: Label) -> Expr {
    number + (NUMBER_SIZE - 1)
}

/// Adds one to `counter`, a field of [`STATISTICS`]. Clobbers `a`, `de` and `hl`.
pub fn count_event(counter: Label) -> Code {
    code! {
        ld hl, counter;
        call increment_counter;
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// Covers the current level, including its lost lives. `boss_frames` is the part of a second.
    pub struct Statistics {
        formation_count: u16,
        coin_count: u16,
        boss_seconds: u16,
        boss_frames: u8,
        was_ship_hit: bool,
    }
    pub static STATISTICS: Statistics;

    pub struct TallyLine { count: [u8; NUMBER_SIZE], points: [u8; NUMBER_SIZE] }
    /// The result of [`award_tally`], in binary-coded decimal.
    pub struct Tally { formations: TallyLine, coins: TallyLine, boss: TallyLine, no_hit: TallyLine }
    pub static TALLY: Tally;

    /// Increments the word at `hl`, up to `MAX_TALLY_COUNT`.
    #[takes(hl)] #[clobbers(a, de, hl)]
    fn increment_counter {
        ld e, (hl);
        inc hl;
        ld d, (hl);
        ld a, e;
        sub low(MAX_TALLY_COUNT);
        ld a, d;
        sbc a, high(MAX_TALLY_COUNT);
        ret nc;
        inc de;
        ld (hl), d;
        dec hl;
        ld (hl), e;
        ret;
    }

    #[clobbers(a, de, hl)]
    pub fn count_boss_frame {
        ld hl, STATISTICS.boss_frames;
        dec (hl);
        ret p;
        // A second is counted at its first frame, so any fight lasts at least one.
        ld (hl), FRAMES_PER_SECOND - 1;
        ld hl, STATISTICS.boss_seconds;
        jp increment_counter;
    }

    /// Fills in `TALLY` from `STATISTICS`, adds its points to the score, and resets `STATISTICS`.
    #[clobbers(a, bc, de, hl)]
    #[part_of(MENU_OVERLAY)] #[needs(LOGIC_BANK)]
    pub fn award_tally {
        clear(TALLY, Tally::SIZE);
        for (counter, line, points) in [
            (STATISTICS.formation_count, TALLY.formations.count, TallyRules::formation_points),
            (STATISTICS.coin_count, TALLY.coins.count, TallyRules::coin_points),
        ] {
            ld bc, (counter);
            ld hl, { get_low_digits(line) };
            call store_count;
            ld de, ({ get_tally_rule_address(points) });
            call award_line;
        }
        ld bc, (STATISTICS.boss_seconds);
        ld hl, { get_low_digits(TALLY.boss.count) };
        call store_count;
        // Each second under par scores, if the level had a boss.
        ld a, b;
        or c;
        jr z, no_hit;
        ex de, hl;
        ld hl, ({ get_tally_rule_address(TallyRules::boss_par_seconds) });
        sbc hl, bc;
        ld b, h;
        ld c, l;
        ex de, hl;
        ld de, ({ get_tally_rule_address(TallyRules::boss_second_points) });
        call nc, award_line;
    no_hit:
        ld bc, 1;
        ld hl, { get_low_digits(TALLY.no_hit.points) };
        ld de, ({ get_tally_rule_address(TallyRules::no_hit_points) });
        ld a, (STATISTICS.was_ship_hit);
        or a;
        call z, award_line;
        jp reset_statistics;
    }

    #[clobbers(bc, de, hl)]
    pub fn reset_statistics {
        clear(STATISTICS, Statistics::SIZE);
        ret;
    }

    /// Converts `bc` to decimal in the number whose low digits are at `hl`. Advances `hl` to the
    /// low digits of the next number.
    #[takes(bc, hl)] #[gives(hl)] #[clobbers(a, de)]
    #[part_of(MENU_OVERLAY)] #[needs(LOGIC_BANK)]
    fn store_count {
        ld de, 1;
        push bc;
        call add_product;
        pop bc;
        for _ in 0..NUMBER_SIZE { inc hl; }
        ret;
    }

    /// Adds `bc` times `de` to the number whose low digits are at `hl`, and to the score.
    #[takes(bc, de, hl)] #[clobbers(a, bc, hl)]
    #[part_of(MENU_OVERLAY)] #[needs(LOGIC_BANK)]
    fn award_line {
        push bc;
        call add_product;
        pop bc;
    next:
        ld a, b;
        or c;
        ret z;
        push bc;
        ld b, 1;
        call add_points;
        pop bc;
        dec bc;
        jr next;
    }

    /// Adds `bc` times the decimal value `de` to the number whose low digits are at `hl`.
    #[takes(bc, de, hl)] #[clobbers(a, bc)]
    #[part_of(MENU_OVERLAY)] #[needs(LOGIC_BANK)]
    fn add_product {
        ld a, b;
        or c;
        ret z;
        push hl;
        for digits in [code! { adc a, e; }, code! { adc a, d; }, code! { adc a, 0; }] {
            ld a, (hl);
            { digits };
            daa;
            ld (hl), a;
            dec hl;
        }
        pop hl;
        dec bc;
        jr add_product;
    }
}
