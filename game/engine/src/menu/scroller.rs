//! The message that scrolls along the bottom of the title.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;
use xeo3_format::screen::{BLUE, COLUMNS, CYAN, MAGENTA, SCREEN_A_ADDRESS, line_offset};

use super::MENU_OVERLAY;
use super::page::{PAGE, ROW_COUNT};
use super::text::{END, encode_at, print_string, small_style, terminate};
use crate::base::subsystem;
use crate::render::panel::find_glyph;

const ROW: usize = ROW_COUNT - 1;
/// Pixels per frame.
const SPEED: usize = 2;
/// A shorter message is padded with spaces, so that the title is shown for at least 7 seconds.
const MIN_MESSAGE_LENGTH: usize = 56;

/// The time from the message's first character entering to its last one leaving.
pub fn get_scroller_frames() -> Expr {
    (size(MESSAGE) + (COLUMNS - 1)) * (8 / SPEED)
}

pub fn define_text(linker: &mut Linker, message: &str) {
    linker.define(
        MESSAGE,
        terminate(Code::bytes(format!("{message:MIN_MESSAGE_LENGTH$}").as_bytes())),
    );
}

z80! {
    #![part_of(MENU_OVERLAY)] #![needs(MENU_BANK)]
    #![group(subsystem::MENUS)]

    extern static MESSAGE;

    /// The row's attributes, which are darker toward each side.
    static ROW_COLOURS {
        encode_at(ROW, 0, small_style(BLUE), "  ");
        for (ink, width) in [(MAGENTA, 2), (CYAN, COLUMNS - 8), (MAGENTA, 2), (BLUE, 2)] {
            db small_style(ink);
            ds width, b' ';
        }
        db END;
    }

    /// The remaining pixels of the glyph that is entering.
    static ENTERING_GLYPH: [u8; 8];

    #[clobbers(a, hl)]
    pub fn start_scroller {
        print_string(ROW_COLOURS);
        ld hl, MESSAGE;
        ld (PAGE.scroller_position), hl;
        ret;
    }

    #[clobbers(a, bc, de, hl)]
    pub fn update_scroller {
        ld hl, (PAGE.scroller_position);
        ld a, h;
        or a;
        ret z;
        ld a, (PAGE.frame_count);
        and 8 / SPEED - 1;
        call z, load_next_glyph;
        for _ in 1..SPEED { call shift_row; }
        jp shift_row;
    }

    #[takes(hl)] #[clobbers(a, bc, de, hl)]
    fn load_next_glyph {
        ld a, (hl);
        or a;
        jr nz, found;
        ld hl, MESSAGE;
        ld a, (hl);
    found:
        inc hl;
        ld (PAGE.scroller_position), hl;
        find_glyph();
        ld de, ENTERING_GLYPH;
        ld bc, size(ENTERING_GLYPH);
        ldir;
        ret;
    }

    /// Shifts the row left by one pixel. The carry passes each line's next bit from
    /// `ENTERING_GLYPH`.
    #[clobbers(a, bc, de, hl)]
    fn shift_row {
        let row_address = SCREEN_A_ADDRESS as usize + line_offset(8 * ROW);
        ld de, ENTERING_GLYPH;
        ld h, high(row_address);
        ld c, 8;
    line:
        ld a, (de);
        add a, a;
        ld (de), a;
        inc de;
        ld l, low(row_address + COLUMNS - 1);
        ld b, COLUMNS / 4;
    bytes:
        for _ in 0..4 { rl (hl); dec l; }
        djnz bytes;
        inc h;
        dec c;
        jr nz, line;
        ret;
    }
}
