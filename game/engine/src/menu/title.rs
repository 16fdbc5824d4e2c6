//! The title, and the attract-mode pages that follow it.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;
use xeo3_format::records::Sounds;
use xeo3_format::screen::{COLUMNS, GREEN, MAGENTA, WHITE};
use xeo3_format::text::MenuText;

use super::MENU_OVERLAY;
use super::demo::play_demo;
use super::far_call::play_sound;
use super::game::start_game;
use super::interstitials::draw_credits;
use super::keys::{SINCLAIR_SCHEMES, bind_scheme, discard_input};
use super::options::{OPTIONS, show_options};
use super::page::{
    ONE_SECOND, PAGE, erase_area, open_image_page, set_page_field, set_timeout, wait_for_event,
};
use super::scores::draw_top_ten;
use super::scroller::{get_scroller_frames, start_scroller};
use super::text::{encode_centred, print, print_string, small_style, terminate};
use super::{TITLE_PICTURE, Tunes, start_tune};
use crate::base::asm::add_a_to_hl;
use crate::base::input::{DOWN, ENTER, FIRE};
use crate::base::subsystem;
use crate::runtime::loader::unload_level;

const PROMPT_ROW: usize = 19;
const HINT_ROW: usize = 21;
const PAGE_FRAMES: usize = 7 * ONE_SECOND;

pub fn define_text(linker: &mut Linker, text: &MenuText) {
    let words = &text.words;
    linker
        .define(PROMPT, terminate(encode_centred(PROMPT_ROW, small_style(WHITE), &words.start)))
        .define(
            HINT,
            terminate(encode_centred(HINT_ROW, small_style(MAGENTA), &words.options_hint)),
        )
        .define(
            CHEAT_HINT,
            terminate(encode_centred(HINT_ROW, small_style(GREEN), &words.cheat_on)),
        )
        .define(CHEAT_CODE, Code::bytes(text.cheat_code.as_bytes()));
}

z80! {
    #![part_of(MENU_OVERLAY)] #![needs(MENU_BANK)]
    #![group(subsystem::MENUS)]

    extern static PROMPT;
    extern static HINT;
    extern static CHEAT_HINT;
    extern static CHEAT_CODE;
    /// The number of letters of the cheat code that have been typed.
    static TYPED_LENGTH: u8;

    /// The entry point after a game or the demo.
    #[never_returns]
    pub fn return_to_title {
        call leave_play;
        jp show_title;
    }

    /// The entry point after initials have been entered.
    #[never_returns]
    pub fn return_to_top_ten {
        call leave_play;
        jp show_title.wait_on_top_ten;
    }

    #[clobbers(a, bc, de, hl, ix)]
    fn leave_play {
        start_tune(Tunes::title);
        call unload_level;
        xor a;
        call bind_scheme;
        jp discard_input;
    }

    #[never_returns]
    pub fn show_title {
        ld hl, TITLE_PICTURE;
        call open_image_page;
        print_string(PROMPT);
        set_page_field(PAGE.highlighted_row, PROMPT_ROW);
        call start_scroller;
        call draw_hint;
    wait:
        set_timeout(get_scroller_frames());
        call wait_for_event;
        jr c, top_ten;
        ld a, d;
        and 1 << FIRE;
        jr nz, pressed;
        call match_cheat_code;
        call is_options_event;
        jr nz, wait;
        jp show_options;
    top_ten:
        call draw_top_ten;
    pub wait_on_top_ten:
        set_timeout(PAGE_FRAMES);
        call wait_for_event;
        jr nc, pressed;
        call draw_credits;
        set_timeout(PAGE_FRAMES);
        call wait_for_event;
        jp c, play_demo;
    pressed:
        bit FIRE, d;
        jr nz, start;
        call is_options_event;
        jp z, show_options;
        jp show_title;
    start:
        // The fire button of a Sinclair joystick selects that joystick for this game.
        ld a, c;
        dec a;
        cp SINCLAIR_SCHEMES.len();
        ld a, c;
        jp c, start_game;
        ld a, (OPTIONS.scheme);
        jp start_game;
    }

    /// Sets zero if the event in `de` is Enter or down.
    #[takes(de)] #[gives(zero)] #[clobbers(a)]
    fn is_options_event {
        ld a, e;
        cp ENTER;
        ret z;
        ld a, d;
        cp 1 << DOWN;
        ret;
    }

    /// Toggles the cheat if the event in `de` completes the cheat code. Clears `d` for a letter of
    /// the code, so that it does not also act as a control.
    #[takes(de)] #[gives(de)] #[clobbers(a, bc, hl)]
    fn match_cheat_code {
        ld a, (TYPED_LENGTH);
        ld b, a;
        ld hl, CHEAT_CODE;
        add_a_to_hl();
        ld a, e;
        cp (hl);
        jr z, matched;
        ld b, 0;
        ld hl, CHEAT_CODE;
        cp (hl);
        jr nz, counted;
    matched:
        inc b;
        ld d, 0;
    counted:
        ld hl, TYPED_LENGTH;
        ld (hl), b;
        ld a, b;
        sub size(CHEAT_CODE);
        ret nz;
        ld (hl), a;
        ld hl, OPTIONS.is_cheating;
        inc a;
        xor (hl);
        ld (hl), a;
        push de;
        play_sound(Sounds::extra_life);
        call draw_hint;
        pop de;
        ret;
    }

    #[clobbers(a, bc, de, hl)]
    fn draw_hint {
        halt;
        erase_area(HINT_ROW..HINT_ROW + 1, 0..COLUMNS);
        ld a, (OPTIONS.is_cheating);
        or a;
        ld hl, HINT;
        jr z, chosen;
        ld hl, CHEAT_HINT;
    chosen:
        jp print;
    }
}
