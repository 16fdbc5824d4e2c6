//! The top ten scores.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;
use xeo3_format::screen::{CYAN, GREEN, MAGENTA, RED, WHITE, YELLOW};
use xeo3_format::text::{INITIAL_COUNT, MenuText, TOP_TEN_LENGTH};

use super::MENU_OVERLAY;
use super::options::{DIFFICULTY_NAMES, NORMAL};
use super::page::open_logo_page;
use super::text::{
    CURSOR, encode_centred, print_character, print_choice, print_digit, print_number, print_string,
    small_style, tall_style, terminate,
};
use crate::base::asm::add_a_to_hl;
use crate::base::state::PLAYER;
use crate::base::subsystem;

pub const SCORE_SIZE: usize = 3;
pub const FIRST_ROW: usize = 12;
const RANK_COLUMN: usize = 4;
pub const INITIALS_COLUMN: usize = RANK_COLUMN + 4;

const ROW_INKS: [u8; TOP_TEN_LENGTH] =
    [WHITE, YELLOW, YELLOW, GREEN, GREEN, CYAN, CYAN, MAGENTA, MAGENTA, RED];

pub fn define_text(linker: &mut Linker, text: &MenuText) {
    let to_bcd = |score: u32| {
        [10_000, 100, 1].map(|unit| (score / unit % 100) as u8).map(|it| (it / 10) << 4 | (it % 10))
    };
    let entries = code! {
        for entry in &text.top_ten {
            db ..format!("{:INITIAL_COUNT$}", entry.initials).into_bytes();
            db ..to_bcd(entry.score);
            db NORMAL;
        }
        ds Entry::SIZE;
    };
    let heading = encode_centred(9, tall_style(WHITE, YELLOW), &text.words.top_ten_heading);
    linker.define(TOP_TEN, entries).define(HEADING, terminate(heading));
}

z80! {
    #![part_of(MENU_OVERLAY)] #![needs(MENU_BANK)]
    #![group(subsystem::MENUS)]

    pub struct Entry { initials: [u8; INITIAL_COUNT], score: [u8; SCORE_SIZE], difficulty: u8 }

    /// Has an eleventh entry, which receives the one that is pushed out.
    #[bank(MENU_BANK)]
    extern static TOP_TEN;
    static STYLES { db ..ROW_INKS.map(small_style); }
    extern static HEADING;

    /// The highest score of the current game, in which each continue resets the score.
    #[bank(MENU_BANK)]
    pub static BEST_SCORE: [u8; SCORE_SIZE];

    #[clobbers(a, bc, de, hl)]
    #[bank(MENU_BANK)]
    pub fn update_best_score {
        ld de, BEST_SCORE;
        ld hl, PLAYER.score;
        call is_score_lower;
        ret nc;
        ld bc, SCORE_SIZE;
        ldir;
        ret;
    }

    /// Sets carry if the score at `de` is less than the score at `hl`.
    #[takes(de, hl)] #[gives(carry)] #[clobbers(a, b)]
    #[bank(MENU_BANK)]
    fn is_score_lower {
        push de;
        push hl;
        ld b, SCORE_SIZE;
    digits:
        ld a, (de);
        cp (hl);
        jr nz, done;
        inc de;
        inc hl;
        djnz digits;
    done:
        pop hl;
        pop de;
        ret;
    }

    /// Inserts `BEST_SCORE` in the table. Sets carry if it is in the top ten, and returns its index
    /// in `c` and its entry's address in `hl`.
    #[gives(c, hl, carry)] #[clobbers(a, b, de)]
    pub fn insert_best_score {
        ld hl, TOP_TEN + TOP_TEN_LENGTH * Entry::SIZE;
        ld c, TOP_TEN_LENGTH;
    compare:
        push hl;
        ld de, Entry::score as i32 - Entry::SIZE as i32;
        add hl, de;
        ex de, hl;
        ld hl, BEST_SCORE;
        call is_score_lower;
        pop hl;
        jr nc, insert;
        push bc;
        ld d, h;
        ld e, l;
        ld bc, -(Entry::SIZE as i32);
        add hl, bc;
        push hl;
        ld bc, Entry::SIZE;
        ldir;
        pop hl;
        pop bc;
        dec c;
        jr nz, compare;
    insert:
        push bc;
        push hl;
        for _ in 0..INITIAL_COUNT { ld (hl), b'.'; inc hl; }
        ex de, hl;
        ld hl, BEST_SCORE;
        ld bc, SCORE_SIZE;
        ldir;
        ld a, (PLAYER.difficulty);
        ld (de), a;
        pop hl;
        pop bc;
        ld a, c;
        cp TOP_TEN_LENGTH;
        ret;
    }

    #[clobbers(a, bc, de, hl)]
    pub fn draw_top_ten {
        call open_logo_page;
        print_string(HEADING);
        ld de, TOP_TEN;
        ld c, 0;
    entry:
        ld a, c;
        ld hl, STYLES;
        add_a_to_hl();
        ld a, (hl);
        ld (CURSOR.style), a;
        ld a, c;
        add a, FIRST_ROW;
        ld h, a;
        ld l, RANK_COLUMN;
        ld (CURSOR.column), hl;
        inc c;
        ld a, c;
        call print_number;
        call skip_gap;
        call print_initials;
        call skip_gap;
        call print_score;
        call skip_gap;
        ld a, (de);
        inc de;
        ld hl, DIFFICULTY_NAMES;
        call print_choice;
        ld a, c;
        cp TOP_TEN_LENGTH;
        jr nz, entry;
        ret;
    }

    #[clobbers(hl)]
    fn skip_gap {
        ld hl, CURSOR.column;
        inc (hl);
        inc (hl);
        ret;
    }

    /// Prints the initials at `de`, and advances `de` past them.
    #[takes(de)] #[gives(de)] #[clobbers(a, b)]
    pub fn print_initials {
        ld b, INITIAL_COUNT;
    initial:
        ld a, (de);
        inc de;
        call print_character;
        djnz initial;
        ret;
    }

    /// Prints the score at `de`, and advances `de` past it.
    #[takes(de)] #[gives(de)] #[clobbers(a, b)]
    pub fn print_score {
        ld b, SCORE_SIZE;
    digits:
        ld a, (de);
        for _ in 0..4 { rrca; }
        call print_digit;
        ld a, (de);
        inc de;
        call print_digit;
        djnz digits;
        ret;
    }
}
