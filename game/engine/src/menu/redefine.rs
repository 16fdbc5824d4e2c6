//! The page that asks for a key for each control.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;
use xeo3_format::screen::{CYAN, WHITE, YELLOW};
use xeo3_format::text::Words;

use super::MENU_OVERLAY;
use super::keys::{MULTIPLE_KEYS, SCHEMES, bind_scheme};
use super::options::OPTIONS;
use super::page::{ONE_SECOND, PAGE, open_logo_page, wait_for_event, wait_ignoring_input};
use super::play_menu_effect;
use super::text::{
    END, encode_at, encode_centred, print, print_character, print_string, small_style, tall_style,
    terminate,
};
use crate::base::asm::{add_a_to_hl, clear};
use crate::base::input::{
    CAPS_SHIFT, CONTROL_COUNT, DOWN, ENTER, FIRE, LEFT, PAUSE, RIGHT, SYMBOL_SHIFT, UP,
};
use crate::base::subsystem;

/// The controls, in the order of the prompts.
const CONTROL_ORDER: [u8; CONTROL_COUNT] = [UP, DOWN, LEFT, RIGHT, FIRE, PAUSE];
/// The keys that have no glyph.
const NAMED_KEYS: [u8; 4] = [b' ', ENTER, CAPS_SHIFT, SYMBOL_SHIFT];
/// A control's name is padded with dots to at least this length.
const MIN_LABEL_LENGTH: usize = 8;

pub fn define_text(linker: &mut Linker, words: &Words) {
    let labels = [&words.up, &words.down, &words.left, &words.right, &words.fire, &words.pause];
    let width = labels.iter().map(|label| label.len() + 1).fold(MIN_LABEL_LENGTH, usize::max);
    let prompts = code! {
        for (index, (control, label)) in CONTROL_ORDER.into_iter().zip(labels).enumerate() {
            encode_at(12 + 2 * index, 8, small_style(CYAN), &format!("{label:.<width$} "));
            db small_style(YELLOW), END, control;
        }
    };
    let names = [&words.space_key, &words.enter_key, &words.caps_key, &words.symbol_key];
    let key_names = code! {
        for (key, name) in NAMED_KEYS.into_iter().zip(names) { db key, ..name.bytes(); db END; }
    };
    linker
        .define(HEADING, terminate(encode_centred(9, tall_style(WHITE, YELLOW), &words.press_key)))
        .define(PROMPTS, prompts)
        .define(KEY_NAMES, key_names);
}

z80! {
    #![part_of(MENU_OVERLAY)] #![needs(MENU_BANK)]
    #![group(subsystem::MENUS)]

    extern static HEADING;
    /// For each control: its prompt, then its bit number.
    extern static PROMPTS;
    /// For each of `NAMED_KEYS`: its code, then its name.
    extern static KEY_NAMES;

    #[clobbers(a, bc, de, hl, ix)]
    pub fn redefine_keys {
        call open_logo_page;
        print_string(HEADING);
        clear(SCHEMES.user_defined, CONTROL_COUNT);
        ld hl, PROMPTS;
        ld b, CONTROL_COUNT;
    control:
        push bc;
        ld a, (hl);
        dec a;
        ld (PAGE.highlighted_row), a;
        call print;
        push hl;
        call wait_for_unbound_key;
        pop hl;
        ld a, (hl);
        inc hl;
        push hl;
        ld hl, SCHEMES.user_defined;
        add_a_to_hl();
        ld (hl), e;
        call play_menu_effect;
        call print_key_name;
        pop hl;
        pop bc;
        djnz control;
        xor a;
        ld (OPTIONS.scheme), a;
        call bind_scheme;
        ld b, ONE_SECOND / 2;
        jp wait_ignoring_input;
    }

    /// Waits for a single key that is not yet bound to a control, and returns it in `e`.
    #[gives(e)] #[clobbers(a, bc, d, hl)]
    fn wait_for_unbound_key {
        call wait_for_event;
        ld a, e;
        cp MULTIPLE_KEYS + 1;
        jr c, wait_for_unbound_key;
        ld hl, SCHEMES.user_defined;
        ld bc, CONTROL_COUNT;
        cpir;
        jr z, wait_for_unbound_key;
        ret;
    }

    #[takes(e)] #[clobbers(a, b, hl)]
    fn print_key_name {
        ld hl, KEY_NAMES;
        ld b, NAMED_KEYS.len();
    name:
        ld a, (hl);
        inc hl;
        cp e;
        jp z, print;
    skip:
        ld a, (hl);
        inc hl;
        or a;
        jr nz, skip;
        djnz name;
        ld a, e;
        jp print_character;
    }
}
