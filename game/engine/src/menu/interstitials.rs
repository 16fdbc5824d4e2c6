//! The pages before, between and after levels: level cards, continue, game over, ending and
//! credits.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;
use xeo3_format::panel::SCORE_DIGITS;
use xeo3_format::records::{STATUS_LENGTH, Sounds};
use xeo3_format::screen::{COLUMNS, CYAN, GREEN, MAGENTA, RED, WHITE, YELLOW};
use xeo3_format::sound::SILENCE;
use xeo3_format::text::{CREDITS_ROWS, ENDING_ROWS, MenuText, TextLine, Words, assign_rows};

use super::MENU_OVERLAY;
use super::far_call::{play_sound, read_logic_byte};
use super::keys::discard_input;
use super::page::{
    FADE_IN_FRAMES, LOGO_ROWS, ONE_SECOND, PAGE, ROW_COUNT, SHIP_COLUMNS, SHIP_TOP, erase_area,
    open_image_page, open_logo_page, set_page_field, set_timeout, wait_for_event,
    wait_ignoring_input,
};
use super::scores::print_score;
use super::text::{
    END, big_style, encode_at, encode_centred, encode_centred_prefix, print, print_character,
    print_digit, print_number, print_string, small_style, tall_style, terminate,
};
use super::{ENDING_PICTURE, TITLE_PICTURE, Tunes, play_menu_effect, start_tune};
use crate::audio::MAILBOX;
use crate::base::input::FIRE;
use crate::base::state::{LEVEL, PLAYER};
use crate::base::subsystem;
use crate::runtime::loader::{load_level, load_level_header, unload_level};

const NAME_LENGTH: usize = 2 * STATUS_LENGTH;
const WARP_SPEED: usize = 6;
/// How long a card is shown after its level has loaded.
const FIRST_CARD_FRAMES: usize = 30;
const COUNTDOWN_SECONDS: u8 = 9;
/// Input is ignored for this long, so that a player who is still pressing fire does not skip a
/// page. Unloading the level then takes the rest of a second.
const INPUT_LOCKOUT_FRAMES: usize = 35;

/// The label of a score, which the caller prints after it.
fn encode_score_label(row: usize, words: &Words) -> Code {
    encode_centred_prefix(row, tall_style(WHITE, CYAN), &format!("{} ", words.score), SCORE_DIGITS)
}

fn encode_lines(lines: &[TextLine], first_row: usize) -> Code {
    code! {
        for (row, line) in assign_rows(lines, first_row) {
            encode_centred(row, if line.is_tall { tall_style(WHITE, line.ink) } else { small_style(line.ink) }, &line.text);
        }
    }
}

pub fn define_text(linker: &mut Linker, text: &MenuText) {
    let words = &text.words;
    let continue_page = code! {
        encode_centred(5, big_style(WHITE, CYAN), &words.continue_question);
        encode_centred(16, small_style(WHITE), &words.continue_accept);
        encode_centred(18, small_style(MAGENTA), &words.continue_decline);
        encode_centred_prefix(21, small_style(GREEN), &format!("{} ", words.continues_left), 1);
    };
    let game_over_page = code! {
        encode_centred(7, big_style(YELLOW, RED), &words.game_over);
        encode_score_label(13, words);
    };
    let ending_page = code! {
        encode_centred(1, big_style(WHITE, YELLOW), &words.victory);
        encode_lines(&text.ending, ENDING_ROWS.start);
        encode_centred(23, small_style(WHITE), &words.thanks);
        encode_score_label(ENDING_ROWS.end, words);
    };
    linker
        .define(
            LEVEL_CARD,
            terminate(encode_centred_prefix(3, big_style(WHITE, CYAN), &words.level, 2)),
        )
        .define(CONTINUE, terminate(continue_page))
        .define(GAME_OVER, terminate(game_over_page))
        .define(ENDING, terminate(ending_page))
        .define(CREDITS, terminate(encode_lines(&text.credits, CREDITS_ROWS.start)));
}

z80! {
    #![part_of(MENU_OVERLAY)] #![needs(MENU_BANK)]
    #![group(subsystem::MENUS)]

    extern static LEVEL_CARD;
    static LEVEL_NAME { encode_at(20, (COLUMNS - NAME_LENGTH) / 2, tall_style(YELLOW, RED), ""); db END; }

    /// Shows the number and name of level `PLAYER.level`, and loads the level meanwhile.
    #[clobbers(a, bc, de, hl, ix, iy)]
    pub fn show_level_card {
        call load_level_header;
        ld a, SILENCE;
        ld (MAILBOX.tune), a;
        play_sound(Sounds::grade_up);
        call open_ship_page;
        erase_area(SHIP_TOP..ROW_COUNT, SHIP_COLUMNS.end..COLUMNS);
        set_page_field(PAGE.warp, WARP_SPEED);
        print_string(LEVEL_CARD);
        ld a, (PLAYER.level);
        inc a;
        call print_number;
        print_string(LEVEL_NAME);
        ld hl, LEVEL.name;
        ld d, NAME_LENGTH;
    letter:
        call read_logic_byte;
        inc hl;
        ld a, e;
        call print_character;
        dec d;
        jr nz, letter;
        ld b, FADE_IN_FRAMES;
        call wait_ignoring_input;
        call load_level;
        ld b, FIRST_CARD_FRAMES;
        call wait_ignoring_input;
        ld a, (PLAYER.level);
        or a;
        ret z;
        set_timeout(2 * ONE_SECOND);
        jp wait_for_fire;
    }

    extern static CONTINUE;
    static COUNTDOWN_POSITION { encode_at(10, COLUMNS / 2 - 1, big_style(YELLOW, RED), ""); db END; }

    /// Sets carry if the player has a continue and uses it. `b` counts down the seconds.
    #[gives(carry)] #[clobbers(a, bc, de, hl)]
    pub fn offer_continue {
        ld a, (PLAYER.continues);
        or a;
        ret z;
        call open_blank_page;
        print_string(CONTINUE);
        ld a, (PLAYER.continues);
        call print_digit;
        set_page_field(PAGE.highlighted_row, 16);
        ld a, COUNTDOWN_SECONDS;
        call draw_countdown;
        ld b, INPUT_LOCKOUT_FRAMES / 2;
        call wait_ignoring_input;
        ld b, COUNTDOWN_SECONDS;
    tick:
        ld a, b;
        call draw_countdown;
        call play_menu_effect;
        set_timeout(ONE_SECOND);
    wait:
        push bc;
        call wait_for_event;
        pop bc;
        jr c, second_elapsed;
        ld a, d;
        and 1 << FIRE;
        jr nz, accepted;
        ld a, e;
        cp b'N';
        jr nz, wait;
        ret;
    second_elapsed:
        djnz tick;
        or a;
        ret;
    accepted:
        ld hl, PLAYER.continues;
        dec (hl);
        scf;
        ret;
    }

    #[takes(a)] #[clobbers(a, hl)]
    fn draw_countdown {
        halt;
        push af;
        print_string(COUNTDOWN_POSITION);
        pop af;
        jp print_digit;
    }

    extern static GAME_OVER;

    #[clobbers(a, bc, de, hl)]
    pub fn show_game_over {
        start_tune(Tunes::game_over);
        call open_blank_page;
        print_string(GAME_OVER);
        set_timeout(6 * ONE_SECOND);
        jp print_score_and_wait;
    }

    extern static ENDING;

    #[clobbers(a, bc, de, hl)]
    pub fn show_ending {
        start_tune(Tunes::ending);
        ld hl, ENDING_PICTURE;
        call open_image_page;
        call discard_input;
        print_string(ENDING);
        set_page_field(PAGE.highlighted_row, 23);
        set_timeout(20 * ONE_SECOND);
        call print_score_and_wait;
        call draw_credits;
        set_timeout(12 * ONE_SECOND);
        jp wait_until_dismissed;
    }

    /// Prints the score at the text cursor, and waits for fire or the timeout.
    #[clobbers(a, bc, de, hl)]
    pub fn print_score_and_wait {
        ld de, PLAYER.score;
        call print_score;
        jp wait_until_dismissed;
    }

    extern static CREDITS;

    #[clobbers(a, bc, de, hl)]
    pub fn draw_credits {
        call open_logo_page;
        set_page_field(PAGE.highlighted_row, CREDITS_ROWS.start);
        ld hl, CREDITS;
        jp print;
    }

    /// Starts a page with the title image, without its logo.
    #[clobbers(a, bc, de, hl)]
    fn open_ship_page {
        ld hl, TITLE_PICTURE;
        call open_image_page;
        erase_area(LOGO_ROWS.start..SHIP_TOP, 0..COLUMNS);
        erase_area(SHIP_TOP..LOGO_ROWS.end, SHIP_COLUMNS.end..COLUMNS);
        jp discard_input;
    }

    #[clobbers(a, bc, de, hl)]
    pub fn open_blank_page {
        call open_ship_page;
        erase_area(SHIP_TOP..ROW_COUNT, 0..COLUMNS);
        ret;
    }

    #[clobbers(a, bc, de, hl)]
    fn wait_until_dismissed {
        ld b, INPUT_LOCKOUT_FRAMES;
        call wait_ignoring_input;
        call unload_level;
        jp wait_for_fire;
    }

    /// Waits for fire or the page's timeout.
    #[clobbers(a, bc, de, hl)]
    fn wait_for_fire {
        call wait_for_event;
        ret c;
        bit FIRE, d;
        jr z, wait_for_fire;
        ret;
    }
}
