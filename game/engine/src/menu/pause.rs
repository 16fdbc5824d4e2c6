//! Pausing and quitting. The notice covers part of the last frame, which is restored afterwards.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;
use xeo3_format::screen::{COLUMNS, CYAN, RED, WHITE, YELLOW};
use xeo3_format::text::{MAX_PAUSE_WIDTH, Words};

use super::keys::{discard_input, poll_input, take_event};
use super::page::{find_cell, use_screen_attributes, wait_for_beam};
use super::text::{encode_centred, print, small_style, tall_style, terminate};
use crate::audio::MAILBOX;
use crate::base::input::PAUSE;
use crate::base::subsystem;
use crate::render::sprites::cache::CACHED_MASKS;

const TOP_ROW: usize = 8;
const HEIGHT: usize = 3;
const MIN_WIDTH: usize = 10;
const FIRST_COLUMN: usize = (COLUMNS - MAX_PAUSE_WIDTH) / 2;
/// Eight lines and an attribute.
const BYTES_PER_CELL: usize = 9;
/// The covered cells are saved over this many bytes of `CACHED_MASKS`.
const COVERED_SIZE: usize = HEIGHT * MAX_PAUSE_WIDTH * BYTES_PER_CELL;

pub fn define_text(linker: &mut Linker, words: &Words) {
    // Both notices have one width, so that each covers the other.
    let lines = [&words.paused, &words.quit_hint, &words.quit_question, &words.quit_accept];
    let width = lines.iter().map(|line| line.len().next_multiple_of(2)).fold(MIN_WIDTH, usize::max);
    let encode_notice = |heading: &str, style: u8, hint: &str| {
        terminate(code! {
            encode_centred(TOP_ROW, style, &format!("{heading:^width$}"));
            encode_centred(TOP_ROW + 2, small_style(WHITE), &format!("{hint:^width$}"));
        })
    };
    linker
        .define(
            PAUSE_NOTICE,
            encode_notice(&words.paused, tall_style(WHITE, CYAN), &words.quit_hint),
        )
        .define(
            QUIT_NOTICE,
            encode_notice(&words.quit_question, tall_style(YELLOW, RED), &words.quit_accept),
        );
}

/// Copies the cells under the largest notice to `CACHED_MASKS`, or back if `is_restore`. Restoring
/// zeroes the bytes, which marks those masks as not shifted. `bc` is the position in the masks, and
/// `de` the row and column. Clobbers `a`, `bc`, `de` and `hl`.
fn copy_covered_cells(is_restore: bool) -> Code {
    let copy_byte = || {
        code! {
            if is_restore { ld a, (bc); ld (hl), a; xor a; } else { ld a, (hl); }
            ld (bc), a;
            inc bc;
        }
    };
    code! {
        assert size(CACHED_MASKS) >= COVERED_SIZE, "the covered cells are saved in the masks";
        ld bc, CACHED_MASKS;
        ld d, TOP_ROW;
    row:
        ld e, FIRST_COLUMN;
    column:
        push de;
        call find_cell;
        copy_byte();
        ex de, hl;
    line:
        copy_byte();
        inc h;
        ld a, h;
        and 7;
        jr nz, line;
        pop de;
        inc e;
        ld a, e;
        cp FIRST_COLUMN + MAX_PAUSE_WIDTH;
        jr nz, column;
        inc d;
        ld a, d;
        cp TOP_ROW + HEIGHT;
        jr nz, row;
    }
}

z80! {
    #![bank(MENU_BANK)]
    #![group(subsystem::MENUS)]

    extern static PAUSE_NOTICE;
    extern static QUIT_NOTICE;

    /// Mutes the sound and waits for the pause key. Sets carry if the player quits instead. The
    /// first screen must be shown.
    #[gives(carry)] #[clobbers(a, bc, de, hl)]
    pub fn pause {
        ld a, (MAILBOX.enabled);
        push af;
        xor a;
        ld (MAILBOX.enabled), a;
        call use_screen_attributes;
        copy_covered_cells(false);
        ld hl, PAUSE_NOTICE;
        call draw_notice;
        call discard_input;
        call wait_for_resume_or_quit;
        pop de;
        ld a, d;
        ld (MAILBOX.enabled), a;
        ret c;
        halt;
        copy_covered_cells(true);
        or a;
        ret;
    }

    /// Sets carry if the player quits. That needs a confirmation, because Q is also the default up
    /// key.
    #[gives(carry)] #[clobbers(a, bc, de, hl)]
    fn wait_for_resume_or_quit {
        call wait_for_key;
        ret nz;
        cp b'Q';
        jr nz, wait_for_resume_or_quit;
        ld hl, QUIT_NOTICE;
        call draw_notice;
        call wait_for_key;
        ret nz;
        cp b'Y';
        scf;
        ret z;
        ld hl, PAUSE_NOTICE;
        call draw_notice;
        jr wait_for_resume_or_quit;
    }

    /// Returns the next key in `a`, and clears zero if it is the pause key. Clears carry.
    #[gives(a, zero, carry)] #[clobbers(bc, de, hl)]
    fn wait_for_key {
        halt;
        call poll_input;
        call take_event;
        jr z, wait_for_key;
        ld a, d;
        and 1 << PAUSE;
        ld a, e;
        ret;
    }

    /// Prints the text at `hl` between two passes of the beam over it.
    #[takes(hl)] #[clobbers(a, b, hl)]
    fn draw_notice {
        wait_for_beam(TOP_ROW + HEIGHT);
        jp print;
    }
}
