//! Entry of the player's initials in the top ten, by keyboard or joystick.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;
use xeo3_format::screen::{BRIGHT, COLUMNS, CYAN, RED, WHITE};
use xeo3_format::text::{INITIAL_COUNT, Words};

use super::MENU_OVERLAY;
use super::options::OPTIONS;
use super::page::{
    FLASH, ONE_SECOND, PAGE, ROW_COUNT, erase_area, find_cell, show_frame, wait_ignoring_input,
};
use super::play_menu_effect;
use super::scores::{FIRST_ROW, INITIALS_COLUMN, draw_top_ten, insert_best_score, print_initials};
use super::text::{CURSOR, END, encode_centred, print, print_string, small_style, terminate};
use super::title::{return_to_title, return_to_top_ten};
use crate::base::asm::add_a_to_hl;
use crate::base::input::{CONTROLS, DOWN, ENTER, FIRE, LEFT, PAUSE, RIGHT, UP};
use crate::base::subsystem;

const PROMPT_ROW: usize = ROW_COUNT - 1;
/// The character between Z and A in the cycle.
const BLANK: u8 = b'.';
// In frames, not counting the frame that draws each change.
const REPEAT_DELAY: u8 = 17;
const REPEAT_PERIOD: u8 = 4;

pub fn define_text(linker: &mut Linker, words: &Words) {
    linker.define(
        PROMPT,
        terminate(encode_centred(PROMPT_ROW, small_style(CYAN), &words.enter_initials)),
    );
}

z80! {
    #![part_of(MENU_OVERLAY)] #![needs(MENU_BANK)]
    #![group(subsystem::MENUS)]

    extern static PROMPT;

    /// `repeat_timer` counts down to the next auto-repeat of up or down.
    struct InitialsEditor { initials: u16, row: u8, cursor: u8, repeat_timer: u8 }
    static EDITOR: InitialsEditor;

    /// Ends a game: asks for initials if its score is in the top ten, and returns to the title.
    #[never_returns]
    pub fn enter_initials {
        ld a, (OPTIONS.is_cheating);
        or a;
        jp nz, return_to_title;
        call insert_best_score;
        jp nc, return_to_title;
        ld (EDITOR.initials), hl;
        ld a, c;
        add a, FIRST_ROW;
        ld (EDITOR.row), a;
        ld hl, 0;
        ld (EDITOR.cursor), hl;
        call draw_top_ten;
        print_string(PROMPT);
        call draw_initials;
        ld b, ONE_SECOND / 2;
        call wait_ignoring_input;
    wait:
        call show_frame;
        call z, poll_auto_repeat;
        jr z, wait;
        call handle_event;
        halt;
        call draw_initials;
        ld a, (EDITOR.cursor);
        cp INITIAL_COUNT + 1;
        jr c, wait;
        erase_area(PROMPT_ROW..ROW_COUNT, 0..COLUMNS);
        ld a, (EDITOR.row);
        ld (PAGE.highlighted_row), a;
        jp return_to_top_ten;
    }

    /// Clears zero and returns an event in `de` when a held up or down is due to auto-repeat.
    #[gives(de, zero)] #[clobbers(a, hl)]
    fn poll_auto_repeat {
        ld hl, EDITOR.repeat_timer;
        ld a, (CONTROLS);
        and 1 << UP | 1 << DOWN;
        ld d, a;
        ld e, 0;
        jr nz, held;
        ld (hl), a;
    held:
        ld a, (hl);
        or a;
        ret z;
        dec (hl);
        jr z, due;
        xor a;
        ret;
    due:
        ld (hl), REPEAT_PERIOD;
        or a;
        ret;
    }

    /// Handles the event in `de`. `c` is the cursor and `hl` the address of its initial. After the
    /// last initial, the cursor waits for fire or Enter.
    #[takes(de)] #[clobbers(a, bc, hl)]
    fn handle_event {
        ld a, (EDITOR.cursor);
        ld c, a;
        ld hl, (EDITOR.initials);
        add_a_to_hl();
        ld a, e;
        cp ENTER;
        jr z, finish;
        sub b'A';
        cp b'Z' - b'A' + 1;
        jr c, typed;
        ld a, d;
        cp 1 << FIRE;
        jr z, next;
        and !(1 << LEFT | 1 << PAUSE);
        jr z, back;
        ld a, c;
        cp INITIAL_COUNT;
        ret z;
        ld a, d;
        cp 1 << RIGHT;
        jr z, next;
        ld b, 1;
        cp 1 << UP;
        jp z, cycle_letter;
        ld b, -1;
        cp 1 << DOWN;
        jp z, cycle_letter;
        ret;
    back:
        or d;
        ret z;
        dec c;
        ret m;
        // Delete is reported as the pause control.
        bit PAUSE, d;
        jr z, moved;
        dec hl;
        ld (hl), BLANK;
        jr moved;
    typed:
        ld a, c;
        cp INITIAL_COUNT;
        ret z;
        ld (hl), e;
        jr next;
    finish:
        ld c, INITIAL_COUNT;
    next:
        inc c;
    moved:
        ld a, c;
        ld (EDITOR.cursor), a;
        jp play_menu_effect;
    }

    /// Adds `b` to the initial at `hl` until it is a letter or `BLANK`, wrapping around.
    #[takes(b, hl)] #[clobbers(a, hl)]
    fn cycle_letter {
        ld a, (hl);
    search:
        add a, b;
        cp BLANK;
        jr z, found;
        cp b'A';
        jr c, search;
        cp b'Z' + 1;
        jr nc, search;
    found:
        ld (hl), a;
        ld hl, EDITOR.repeat_timer;
        ld a, (hl);
        or a;
        jr nz, repeating;
        ld (hl), REPEAT_DELAY;
    repeating:
        jp play_menu_effect;
    }

    static UNCONFIRMED_MARK { db "<", END; }
    static CONFIRMED_MARK { db " ", END; }

    /// Draws the initials, the cursor, and a `<` until they are confirmed.
    #[clobbers(a, b, de, hl)]
    fn draw_initials {
        ld a, small_style(WHITE);
        ld (CURSOR.style), a;
        ld a, (EDITOR.row);
        ld h, a;
        ld l, INITIALS_COLUMN;
        ld (CURSOR.column), hl;
        ld de, (EDITOR.initials);
        call print_initials;
        ld d, h;
        ld a, (EDITOR.cursor);
        cp INITIAL_COUNT + 1;
        ld hl, CONFIRMED_MARK;
        jp z, print;
        add a, INITIALS_COLUMN;
        ld e, a;
        print_string(UNCONFIRMED_MARK);
        call find_cell;
        ld (hl), FLASH | BRIGHT | RED << 3 | WHITE;
        ret;
    }
}
