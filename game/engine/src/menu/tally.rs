//! The page that itemizes the bonus points at the end of a level.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, MENU_BANK};
use xeo3_format::records::{Rules, Sounds, TallyRules};
use xeo3_format::screen::{CYAN, GREEN, RED, WHITE, YELLOW};
use xeo3_format::text::Words;

use super::MENU_OVERLAY;
use super::far_call::{play_sound, read_logic_byte, read_rule};
use super::interstitials::{open_blank_page, print_score_and_wait};
use super::page::{ONE_SECOND, set_timeout, wait_ignoring_input};
use super::scores::update_best_score;
use super::text::{
    CURSOR, big_style, encode_at, encode_centred, print, print_character, print_digit,
    print_string, tall_style, terminate,
};
use crate::base::paging::page_in;
use crate::base::subsystem;
use crate::gameplay::tally::{NUMBER_SIZE, TALLY, award_tally};

const LINE_COUNT: usize = 4;
const FIRST_ROW: usize = 7;
const ROW_SPACING: usize = 3;
const LABEL_COLUMN: usize = 4;
const COUNT_COLUMN: usize = LABEL_COLUMN + 10;
const POINTS_COLUMN: usize = COUNT_COLUMN + 8;
const LINE_FRAMES: usize = 15;
const TIMEOUT_FRAMES: usize = 3 * ONE_SECOND;

pub fn define_text(linker: &mut Linker, words: &Words) {
    // In the order of the lines of `TALLY`.
    let labels: [_; LINE_COUNT] =
        [&words.formations, &words.coins, &words.boss_time, &words.no_hit];
    let lines = code! {
        for (index, label) in labels.into_iter().enumerate() {
            let row = FIRST_ROW + ROW_SPACING * index;
            encode_at(row, LABEL_COLUMN, tall_style(CYAN, GREEN), label);
            terminate(encode_at(row, COUNT_COLUMN, tall_style(WHITE, CYAN), ""));
            terminate(encode_at(row, POINTS_COLUMN, tall_style(YELLOW, RED), ""));
        }
        encode_at(20, LABEL_COLUMN, tall_style(WHITE, YELLOW), &words.score);
        terminate(encode_at(20, POINTS_COLUMN, tall_style(WHITE, YELLOW), ""));
    };
    let heading = encode_centred(2, big_style(WHITE, CYAN), &words.level_clear);
    linker.define(HEADING, terminate(heading)).define(LINES, lines);
}

z80! {
    #![part_of(MENU_OVERLAY)] #![needs(MENU_BANK)]
    #![group(subsystem::MENUS)]

    extern static HEADING;

    /// For each line: its label, ending at the count's position, and then the points' position.
    extern static LINES;

    /// Awards the level's tally and shows it line by line, if the game has one. In the loop, `hl`
    /// is the position in `LINES`, `de` the position in `TALLY`, and `b` the lines left.
    #[clobbers(all)]
    pub fn show_tally {
        read_rule(Rules::tally + TallyRules::is_enabled);
        or a;
        ret z;
        page_in(LOGIC_BANK);
        call award_tally;
        page_in(MENU_BANK);
        call update_best_score;
        call open_blank_page;
        print_string(HEADING);
        ld hl, LINES;
        ld de, TALLY;
        ld b, LINE_COUNT;
    line:
        push bc;
        push de;
        push hl;
        ld b, LINE_FRAMES;
        call wait_ignoring_input;
        play_sound(Sounds::tally);
        pop hl;
        pop de;
        call print;
        call print_tally_number;
        pop bc;
        push bc;
        // The last line has no count: its zero is overwritten.
        dec b;
        call z, erase_last_digit;
        call print;
        call print_tally_number;
        pop bc;
        djnz line;
        call print;
        set_timeout(TIMEOUT_FRAMES);
        jp print_score_and_wait;
    }

    #[clobbers(a)]
    fn erase_last_digit {
        ld a, (CURSOR.column);
        dec a;
        ld (CURSOR.column), a;
        ld a, b' ';
        jp print_character;
    }

    /// Prints the logic bank's decimal number at `de` with spaces for its leading zeros, and
    /// advances `de` past it. In the loop, `d` counts the digits and `c` is the OR of those so far.
    #[takes(de)] #[gives(de)] #[clobbers(a, bc)]
    fn print_tally_number {
        push hl;
        ex de, hl;
        ld d, 2 * NUMBER_SIZE;
        ld c, 0;
    digit:
        push bc;
        call read_logic_byte;
        pop bc;
        ld a, e;
        bit 0, d;
        jr nz, low_digit;
        for _ in 0..4 { rrca; }
        dec hl;
    low_digit:
        inc hl;
        and 0x0F;
        ld e, a;
        or c;
        ld c, a;
        dec d;
        jr z, last;
        or a;
        ld a, b' ';
        jr z, print_it;
        ld a, e;
        add a, b'0';
    print_it:
        call print_character;
        jr digit;
    last:
        ld a, e;
        ex de, hl;
        pop hl;
        jp print_digit;
    }
}
