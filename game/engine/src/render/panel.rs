//! The panel's text and bars. A frame redraws at most one cell, on both screens.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, MENU_BANK, PAGED_SLOT, SCREEN_A, SCREEN_B};
use xeo3_format::panel::{
    BAR_CELLS, BARS, CHAIN_FIELD, EMPTY_BAR, FIRST_CHARACTER, Field, LIVES_DIGITS, LIVES_FIELD,
    SCORE_DIGITS, SCORE_FIELD, STATUS_FIELD,
};
use xeo3_format::records::{FULL_BAR, Rules, STATUS_LENGTH};
use xeo3_format::screen::{
    BITMAP_SIZE, BRIGHT, PLAYFIELD_LINES, SCREEN_A_ADDRESS, WHITE, line_offset,
};

use crate::base::asm::clear;
use crate::base::paging::page_in;
use crate::base::phases::LIFE_SETUP_OVERLAY;
use crate::base::state::{FRAME_COUNTER, PLAYER, get_rule_address};
use crate::base::subsystem;

const BOSS_BAR_INK: u8 = 2;
const CHAIN_INK: u8 = 6;

const PANEL_ADDRESS: usize = SCREEN_A_ADDRESS as usize + line_offset(PLAYFIELD_LINES);
const ATTRIBUTE_PAGE: usize =
    (SCREEN_A_ADDRESS as usize + BITMAP_SIZE) / 256 + PLAYFIELD_LINES / 64;

/// The low address bytes of a field's cells.
fn get_cell_addresses((column, row, width): Field) -> impl Iterator<Item = u8> {
    (0..width).map(move |index| (PANEL_ADDRESS + 32 * row + column + index) as u8)
}

/// `hl` = the address of the glyph of character `a`. Clobbers `bc`.
pub fn find_glyph() -> Code {
    code! {
        ld l, a;
        ld h, 0;
        for _ in 0..3 { add hl, hl; }
        ld bc, FONT - 8 * FIRST_CHARACTER as usize;
        add hl, bc;
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::STARS_AND_PANEL)]

    #[bank(MENU_BANK)] #[align(8)] pub extern static FONT;

    /// `chain` stays zero in a game without a chain, and so is never drawn.
    pub struct Text {
        chain: u8,
        score: [u8; SCORE_DIGITS],
        lives: [u8; LIVES_DIGITS],
        status: [u8; STATUS_LENGTH],
    }
    pub static PENDING_TEXT: Text;
    pub static DISPLAYED_TEXT: Text;
    pub static IS_TEXT_DIRTY: bool;
    /// Unless zero, the address of the text that `show_status` shows instead of its argument.
    pub static STATUS_OVERRIDE: u16;
    /// The displayed length of each bar, in pixels.
    pub static DISPLAYED_BARS: [u8; BARS.len()];

    static TEXT_CELLS {
        for field in [CHAIN_FIELD, SCORE_FIELD, LIVES_FIELD, STATUS_FIELD] {
            db ..get_cell_addresses(field);
        }
    }
    static BAR_STARTS {
        for (field, ink) in BARS { db ..get_cell_addresses(field).take(1); db BRIGHT | ink; }
    }

    /// Draws character `a` in attribute `d`, in the panel's cell with low byte `e`.
    #[bank(SCREEN_A)] #[takes(a, de)] #[clobbers(a, bc, de, hl)] #[leaves_paged(LOGIC_BANK)]
    fn draw_cell {
        find_glyph();
        page_in(MENU_BANK);
        ld a, d;
        ld d, ATTRIBUTE_PAGE;
        ld (de), a;
        ld d, high(PANEL_ADDRESS);
        ld b, 8;
    line:
        ld a, (hl);
        inc l;
        ld (de), a;
        inc d;
        #[loops(8)] djnz line;
        jp copy_cell;
    }

    /// Copies the panel's cell with low byte `e` from the first screen to the second.
    #[bank(SCREEN_A)] #[takes(e)] #[clobbers(a, bc, d, hl)] #[leaves_paged(LOGIC_BANK)]
    fn copy_cell {
        page_in(SCREEN_B);
        ld l, e;
        ld h, ATTRIBUTE_PAGE;
        ld d, ATTRIBUTE_PAGE + high(PAGED_SLOT - SCREEN_A_ADDRESS);
        ld a, (hl);
        and pub attribute_mask @ 0xFF;
        ld (de), a;
        ld h, high(PANEL_ADDRESS);
        ld d, high(PANEL_ADDRESS) + high(PAGED_SLOT - SCREEN_A_ADDRESS);
        ld b, 8;
    line:
        ld a, (hl);
        ld (de), a;
        inc h;
        inc d;
        #[loops(8)] djnz line;
        page_in(LOGIC_BANK);
        ret;
    }

    /// Redraws one cell whose displayed value is out of date. Each bar has priority in one frame of
    /// four.
    #[clobbers(a, bc, de, hl)]
    pub fn update_panel {
        ld a, (FRAME_COUNTER);
        and 3;
        cp BARS.len();
        jr nc, text;
        ld c, a;
        ld b, 0;
        ld hl, PLAYER.bars;
        add hl, bc;
        ld a, (hl);
        ld hl, DISPLAYED_BARS;
        add hl, bc;
        cp (hl);
        jp nz, update_bar;
    text:
        ld a, (IS_TEXT_DIRTY);
        or a;
        ret z;
        ld hl, PENDING_TEXT;
        ld de, DISPLAYED_TEXT;
        ld bc, Text::SIZE;
    compare:
        ld a, (de);
        cpi;
        jr nz, differs;
        inc de;
        jp pe, compare;
        xor a;
        ld (IS_TEXT_DIRTY), a;
        ret;
    differs:
        dec hl;
        ld a, (hl);
        ld (de), a;
        ld hl, TEXT_CELLS + (Text::SIZE - 1);
        or a;
        sbc hl, bc;
        ld e, (hl);
        // `c` counts the characters after this one, and the chain's digit is the first.
        ld b, a;
        ld a, c;
        cp Text::SIZE - 1;
        ld a, b;
        ld d, BRIGHT | CHAIN_INK;
        jp z, draw_cell;
        ld d, BRIGHT | WHITE;
        cp EMPTY_BAR;
        jp c, draw_cell;
        ld d, BRIGHT | BOSS_BAR_INK;
        jp draw_cell;
    }

    /// Moves the end of bar number `bc`, whose displayed length is at `hl`, toward length `a`.
    /// Redraws one cell.
    #[takes(a, bc, hl)] #[clobbers(a, bc, de, hl)]
    fn update_bar {
        ld e, a;
        cp (hl);
        // Find the cell of the first pixel to add or remove: carry is set when shrinking.
        ld a, (hl);
        sbc a, 0;
        and !7;
        ld d, a;
        ld a, e;
        sub d;
        call clamp_to_cell;
        ld e, a;
        add a, d;
        ld (hl), a;
        ld hl, BAR_STARTS;
        add hl, bc;
        add hl, bc;
        ld a, d;
        rrca;
        rrca;
        rrca;
        add a, (hl);
        inc hl;
        ld d, (hl);
        ld l, e;
        ld e, a;
        ld a, l;
        add a, EMPTY_BAR;
        jp draw_cell;
    }

    /// Clamps `a`, which is negative if carry is set, to 0..=8.
    #[takes(a, carry)] #[gives(a)]
    fn clamp_to_cell {
        jr c, none;
        cp 8;
        ret c;
        ld a, 8;
        ret;
    none:
        xor a;
        ret;
    }

    /// Shows the `STATUS_LENGTH` characters at `hl` in the status field.
    #[takes(hl)] #[clobbers(a, bc, de, hl)]
    pub fn show_status {
        ld de, (STATUS_OVERRIDE);
        ld a, d;
        or a;
        jr z, copy;
        ex de, hl;
    copy:
        ld de, PENDING_TEXT.status;
        ld bc, STATUS_LENGTH;
        ldir;
    pub changed:
        ld a, 1;
        ld (IS_TEXT_DIRTY), a;
        ret;
    }

    /// Shows a bar of `a` pixels in the status field.
    #[takes(a)] #[clobbers(a, bc, hl)]
    pub fn show_health {
        ld hl, PENDING_TEXT.status;
        ld b, STATUS_LENGTH;
        ld c, a;
    cell:
        ld a, c;
        or a;
        call clamp_to_cell;
        add a, EMPTY_BAR;
        ld (hl), a;
        inc hl;
        sub EMPTY_BAR;
        neg;
        add a, c;
        ld c, a;
        djnz cell;
        jp show_status.changed;
    }

    /// Shows the score and lives, which are adjacent binary-coded decimal fields. Three `rld`s
    /// extract both digits of a byte and restore it.
    #[clobbers(a, b, de, hl)]
    pub fn show_numbers {
        ld hl, PLAYER.score;
        ld de, PENDING_TEXT.score;
        ld b, (SCORE_DIGITS + LIVES_DIGITS) / 2;
    pair:
        ld a, b'0';
        for _ in 0..2 {
            rld;
            ld (de), a;
            inc de;
        }
        rld;
        inc hl;
        djnz pair;
        jp show_status.changed;
    }

    /// Shows the score multiplier, if the game has a chain.
    #[clobbers(a)]
    pub fn show_chain {
        ld a, ({ get_rule_address(Rules::max_chain) });
        or a;
        ret z;
        ld a, (PLAYER.chain);
        add a, b'1';
        ld (PENDING_TEXT.chain), a;
        jp show_status.changed;
    }

    /// Redraws all text and bars on a panel that has just been decompressed. The second screen,
    /// which is shown meanwhile, stays black.
    #[clobbers(a, bc, de, hl)]
    #[part_of(LIFE_SETUP_OVERLAY)] #[needs(LOGIC_BANK)]
    pub fn redraw_panel {
        xor a;
        ld (copy_cell.attribute_mask), a;
        clear(DISPLAYED_TEXT, Text::SIZE);
        call show_numbers;
        call show_chain;
        // Draw each bar empty first, then at its real length.
        ld hl, PLAYER.bars;
        for _ in BARS {
            ld a, (hl);
            push af;
            ld (hl), 0;
            inc hl;
        }
        ld hl, DISPLAYED_BARS;
        for _ in BARS { ld (hl), FULL_BAR; inc hl; }
        call flush_panel;
        ld hl, PLAYER.bars + BARS.len();
        for _ in BARS {
            dec hl;
            pop af;
            ld (hl), a;
        }
        call flush_panel;
        ld a, 0xFF;
        ld (copy_cell.attribute_mask), a;
        ret;
    }

    #[clobbers(a, bc, de, hl)]
    pub fn flush_panel {
        ld b, 4 * (BAR_CELLS + Text::SIZE);
    cell:
        push bc;
        ld hl, FRAME_COUNTER;
        inc (hl);
        call update_panel;
        pop bc;
        djnz cell;
        ret;
    }
}
