//! The options page.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;
use xeo3_format::screen::{CYAN, GREEN, MAGENTA, WHITE, YELLOW};
use xeo3_format::text::Words;

use super::MENU_OVERLAY;
use super::keys::{SINCLAIR_SCHEMES, poll_input};
use super::page::{PAGE, open_logo_page, wait_for_event};
use super::play_menu_effect;
use super::redefine::redefine_keys;
use super::text::{
    CURSOR, encode_at, encode_centred, encode_choices, print, print_character, print_choice,
    print_string, small_style, tall_style, terminate,
};
use super::title::show_title;
use crate::audio::{EFFECTS_ON, MAILBOX, MUSIC_ON};
use crate::base::asm::{add_a_to_hl, read_word};
use crate::base::input::{DOWN, ENTER, FIRE, LEFT, RIGHT, UP, read_controls};
use crate::base::subsystem;

const DIFFICULTY_COUNT: usize = 3;
pub const NORMAL: u8 = 1;
/// The values of `MAILBOX.enabled`: off, music, effects and both.
const SOUND_MODE_COUNT: usize = 4;
const _: () = assert!(MUSIC_ON == 1 && EFFECTS_ON == 2);
const SCHEME_COUNT: usize = 1 + SINCLAIR_SCHEMES.len();

/// The menu lists the entries of `SETTINGS`, then "redefine keys" and "done".
const ITEM_COUNT: usize = SETTING_COUNT + 2;
const SETTING_COUNT: usize = 3;
const REDEFINE: usize = SETTING_COUNT;

const FIRST_ROW: usize = 12;
const ITEM_COLUMN: usize = 5;
const VALUE_COLUMN: usize = 18;
const NOTE_ROW: usize = 23;

pub fn define_text(linker: &mut Linker, words: &Words) {
    let items: [_; ITEM_COUNT] =
        [&words.difficulty, &words.sound, &words.control, &words.redefine_keys, &words.done];
    let menu = code! {
        for (index, item) in items.into_iter().enumerate() {
            encode_at(FIRST_ROW + 2 * index, ITEM_COLUMN, small_style(CYAN), item);
        }
    };
    let sound_modes =
        [&words.sound_off, &words.sound_music, &words.sound_effects, &words.sound_both];
    linker
        .define(DIFFICULTY_NAMES, encode_choices(&[&words.easy, &words.normal, &words.hard]))
        .define(SOUND_NAMES, encode_choices(&sound_modes))
        .define(
            SCHEME_NAMES,
            encode_choices(&[&words.keyboard, &words.sinclair_1, &words.sinclair_2]),
        )
        .define(HEADING, terminate(encode_centred(9, tall_style(WHITE, YELLOW), &words.options)))
        .define(MENU, terminate(menu))
        .define(
            NO_KEMPSTON,
            terminate(encode_centred(NOTE_ROW, small_style(MAGENTA), &words.kempston_missing)),
        )
        .define(
            KEMPSTON,
            terminate(encode_centred(NOTE_ROW, small_style(GREEN), &words.kempston_found)),
        );
}

z80! {
    #![part_of(MENU_OVERLAY)] #![needs(MENU_BANK)]
    #![group(subsystem::MENUS)]

    /// The player's current options.
    #[bank(MENU_BANK)]
    pub static OPTIONS {
    pub difficulty:
        db NORMAL;
    pub scheme:
        db 0;
    pub is_cheating:
        db 0;
    }

    struct Setting { value: u16, count: u8, names: u16 }
    static SETTINGS {
        dw OPTIONS.difficulty;  db DIFFICULTY_COUNT;  dw DIFFICULTY_NAMES;
        dw MAILBOX.enabled;     db SOUND_MODE_COUNT;  dw SOUND_NAMES;
        dw OPTIONS.scheme;      db SCHEME_COUNT;      dw SCHEME_NAMES;
    }
    pub extern static DIFFICULTY_NAMES;
    extern static SOUND_NAMES;
    extern static SCHEME_NAMES;
    extern static HEADING;
    extern static MENU;
    extern static NO_KEMPSTON;
    extern static KEMPSTON;

    static SELECTED_ITEM: u8;

    #[never_returns]
    pub fn show_options {
        call play_menu_effect;
        xor a;
        ld (SELECTED_ITEM), a;
    open:
        call open_logo_page;
        print_string(HEADING);
        ld hl, NO_KEMPSTON;
        ld a, (read_controls.stick_bits);
        or a;
        jr z, print_note;
        ld hl, KEMPSTON;
    print_note:
        call print;
    redraw:
        call draw_menu;
    wait:
        call wait_for_event;
        jp c, show_title;
        ld hl, SELECTED_ITEM;
        ld c, ITEM_COUNT;
        ld a, d;
        cp 1 << UP;
        jr z, back;
        cp 1 << DOWN;
        jr z, forward;
        ld a, e;
        cp ENTER;
        jr nz, handle_item;
        ld d, 1 << FIRE;
    handle_item:
        ld a, (hl);
        cp SETTING_COUNT;
        jr c, change;
        ld a, d;
        cp 1 << FIRE;
        jr nz, wait;
        call play_menu_effect;
        ld a, (hl);
        cp REDEFINE;
        jp nz, show_title;
        inc (hl);
        call redefine_keys;
        jr open;
    change:
        push de;
        call find_setting;
        pop de;
        ld a, d;
        cp 1 << LEFT;
        jr z, back;
        cp 1 << RIGHT;
        jr z, forward;
        cp 1 << FIRE;
        jr nz, wait;
    // Increments or decrements the byte at `hl` modulo `c`. There is a single write, because the
    // sound driver can read `MAILBOX.enabled` at any time.
    forward:
        ld a, (hl);
        inc a;
        cp c;
        jr c, stepped;
        xor a;
        jr stepped;
    back:
        ld a, (hl);
        or a;
        jr nz, above_first;
        ld a, c;
    above_first:
        dec a;
    stepped:
        ld (hl), a;
        call play_menu_effect;
        jr redraw;
    }

    /// Returns the address of setting `a` in `hl`, its number of values in `c`, and their names in
    /// `de`.
    #[takes(a)] #[gives(c, de, hl)] #[clobbers(a)]
    fn find_setting {
        ld c, a;
        for _ in 1..Setting::SIZE { add a, c; }
        ld hl, SETTINGS;
        add_a_to_hl();
        read_word(Reg16::DE);
        push de;
        ld c, (hl);
        inc hl;
        read_word(Reg16::DE);
        pop hl;
        ret;
    }

    /// First draws what can have changed, the selected value and the pointer, ahead of the beam.
    /// Redrawing the rest changes no pixels, but restores the colours of the rippling row.
    #[clobbers(a, bc, de, hl)]
    fn draw_menu {
        halt;
        ld a, (SELECTED_ITEM);
        cp SETTING_COUNT;
        call c, draw_value;
        ld a, small_style(CYAN);
        ld (CURSOR.style), a;
        ld b, 0;
    pointer:
        ld a, b;
        ld e, ITEM_COLUMN - 2;
        call move_to_item;
        ld a, (SELECTED_ITEM);
        cp b;
        ld a, b' ';
        jr nz, print_pointer;
        ld a, d;
        ld (PAGE.highlighted_row), a;
        ld a, b'>';
    print_pointer:
        call print_character;
        inc b;
        ld a, b;
        cp ITEM_COUNT;
        jr nz, pointer;
        call poll_input;
        print_string(MENU);
        ld a, SETTING_COUNT - 1;
    setting:
        push af;
        call draw_value;
        pop af;
        sub 1;
        jr nc, setting;
        ret;
    }

    /// Draws the value of setting `a`.
    #[takes(a)] #[clobbers(a, bc, de, hl)]
    fn draw_value {
        ld hl, CURSOR.style;
        ld (hl), small_style(YELLOW);
        ld e, VALUE_COLUMN;
        call move_to_item;
        call find_setting;
        ld a, (hl);
        ex de, hl;
        jp print_choice;
    }

    /// Moves the text cursor to column `e` of item `a`, and returns the item's row in `d`.
    #[takes(a, e)] #[gives(d)]
    fn move_to_item {
        push af;
        add a, a;
        add a, FIRST_ROW;
        ld d, a;
        ld (CURSOR.column), de;
        pop af;
        ret;
    }
}
