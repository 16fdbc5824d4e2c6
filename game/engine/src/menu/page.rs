//! The code that all pages share: fades, the frame loop and attribute effects.
//!
//! A page is drawn while the screen's attributes are black. Its own go to `PAGE_ATTRIBUTES`, which
//! each frame copies to the screen, so a partly drawn page is never visible.

use std::ops::Range;

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;
use xeo3_format::screen::{
    BITMAP_SIZE, BLUE, BRIGHT, COLUMNS, CYAN, FRAMES_PER_SECOND, GREEN, SCREEN_A_ADDRESS,
    SCREEN_SIZE, SKY, WHITE, YELLOW,
};

use super::MENU_OVERLAY;
use super::TITLE_PICTURE;
use super::keys::{poll_input, take_event};
use super::picture::unpack_bitmap;
use super::scroller::update_scroller;
use super::stars::move_stars;
use crate::base::asm::{add_a_to_hl, clear};
use crate::base::decompress::unpack;
use crate::base::paging::show_screen_a;
use crate::base::phases::MENU;
use crate::base::subsystem;

pub const ROW_COUNT: usize = 24;
/// The rows of the title image that contain the logo.
pub const LOGO_ROWS: Range<usize> = 0..9;
/// The first row and the columns of the ship in the title image. Its top row is the logo's last.
pub const SHIP_TOP: usize = 8;
pub const SHIP_COLUMNS: Range<usize> = 0..18;
pub const FLASH: u8 = 0x80;
pub const ATTRIBUTES_ADDRESS: usize = SCREEN_A_ADDRESS as usize + BITMAP_SIZE;
pub const ONE_SECOND: usize = FRAMES_PER_SECOND as usize;

/// The calls of `show_frame` after which a new page has its full colours.
pub const FADE_IN_FRAMES: usize = 3;
/// The time from the interrupt to the screen's first line, in rows of cells, on the machine where
/// it is longest: the Pentagon.
const TOP_BORDER_ROWS: usize = 10;
const T_STATES_PER_ROW: usize = 8 * 228;
const PAPER_MASK: u8 = WHITE << 3;
const GLINT_PERIOD: u8 = 128;
const GLINT_DELAY: usize = 16;
const WAVE_INKS: [u8; 8] = [WHITE, WHITE, WHITE, YELLOW, YELLOW, GREEN, CYAN, CYAN];

/// `d` = `row` and `e` = `column`.
pub fn load_cell_position(row: usize, column: usize) -> Code {
    code! { ld de, row << 8 | column; }
}

/// Clears these cells to `SKY`. Clobbers `a`, `bc`, `de` and `hl`.
pub fn erase_area(rows: Range<usize>, columns: Range<usize>) -> Code {
    code! {
        load_cell_position(rows.start, columns.start);
        ld bc, { rows.len() << 8 | columns.len() };
        call erase_cells;
    }
}

/// Sets a byte of `PAGE`. Clobbers `a`.
pub fn set_page_field(field: Label, value: usize) -> Code {
    code! {
        ld a, value;
        ld (field), a;
    }
}

/// Sets the total number of frames that calls of [`wait_for_event`] wait. Clobbers `hl`.
pub fn set_timeout(frames: impl Into<Expr>) -> Code {
    code! {
        ld hl, { frames.into() };
        ld (PAGE.timeout_frames), hl;
    }
}

/// Waits until the beam has drawn the first `row_count` rows of the next frame. Clobbers `a` and `b`.
pub fn wait_for_beam(row_count: usize) -> Code {
    code! {
        ld b, TOP_BORDER_ROWS + row_count;
        call wait_for_rows;
    }
}

/// Advances the attribute address in `address` to the start of the next row. Clobbers `a`.
fn advance_to_next_row(address: Reg16) -> Code {
    code! {
        ld a, { address.low() };
        or COLUMNS - 1;
        ld { address.low() }, a;
        inc { address };
    }
}

z80! {
    #![part_of(MENU_OVERLAY)] #![needs(MENU_BANK)]
    #![group(subsystem::MENUS)]

    /// Zeroed at the start of each page.
    pub struct PageState {
        frame_count: u8,
        // The number of fade-in steps that have been shown.
        fade_step_count: u8,
        // The row whose colours ripple, or zero.
        highlighted_row: u8,
        // Added to the stars' speed.
        warp: u8,
        // The address of the scroller's next character, or zero if the page has no scroller.
        scroller_position: u16,
        timeout_frames: u16,
    }
    pub static PAGE: PageState;

    #[bank(fixed)] #[align(256)] #[phase(MENU)]
    pub static PAGE_ATTRIBUTES: [u8; ROW_COUNT * COLUMNS];

    static WAVE { db ..WAVE_INKS.map(|ink| BRIGHT | ink); }

    /// Converts row `d` and column `e` to the cell's attribute address in `hl` and bitmap address
    /// in `de`. The attribute is in `PAGE_ATTRIBUTES`, or on the screen after
    /// `use_screen_attributes`.
    #[takes(de)] #[gives(de, hl)] #[clobbers(a)]
    #[bank(MENU_BANK)]
    pub fn find_cell {
        ld a, d;
        for _ in 0..3 { rrca; }
        ld h, a;
        and !(COLUMNS as u8 - 1);
        or e;
        ld l, a;
        ld e, a;
        ld a, h;
        and 3;
        add a, pub attribute_page @ 0;
        ld h, a;
        ld a, d;
        and !7;
        or high(SCREEN_A_ADDRESS);
        ld d, a;
        ret;
    }

    /// Makes `find_cell` return the screen's attributes, until the next page.
    #[clobbers(a)]
    #[bank(MENU_BANK)]
    pub fn use_screen_attributes {
        ld a, high(ATTRIBUTES_ADDRESS);
        ld (find_cell.attribute_page), a;
        ret;
    }

    /// Shows the first screen, and fades it to black.
    #[clobbers(a, bc, de, hl)]
    #[bank(MENU_BANK)]
    pub fn fade_out {
        halt;
        call show_screen_a;
        ld c, CYAN;
        call darken_screen;
        ld c, BLUE;
        call darken_screen;
        ld c, 0;
        jp darken_screen;
    }

    /// Clamps the screen's colours to `c`, and polls the keys.
    #[bank(MENU_BANK)] #[takes(c)] #[clobbers(a, bc, de, hl)]
    fn darken_screen {
        ld hl, ATTRIBUTES_ADDRESS;
        call copy_clamped_attributes;
        jp poll_input;
    }

    /// Copies the attributes at the aligned address `hl` to the screen, with each ink and paper
    /// clamped to `c`, so that a fade dims every cell and hides none. The copy is slower than the
    /// beam, so it starts just behind it and the next frame shows all of the result.
    #[bank(MENU_BANK)] #[takes(c, hl)] #[clobbers(a, b, de, hl)]
    fn copy_clamped_attributes {
        wait_for_beam(1);
        ld de, ATTRIBUTES_ADDRESS;
    cell:
        ld a, (hl);
        and WHITE;
        cp c;
        jr c, ink_clamped;
        ld a, c;
    ink_clamped:
        ld b, a;
        ld a, (hl);
        and PAPER_MASK;
        jr z, paper_clamped;
        for _ in 0..3 { rrca; }
        cp c;
        jr c, shift_paper;
        ld a, c;
    shift_paper:
        for _ in 0..3 { rlca; }
    paper_clamped:
        or b;
        ld (de), a;
        inc hl;
        inc e;
        jr nz, cell;
        inc d;
        ld a, d;
        cp high(SCREEN_A_ADDRESS as usize + SCREEN_SIZE);
        jr nz, cell;
        ret;
    }

    /// Waits for the interrupt, and then for the time that the beam takes to draw `b` rows.
    #[bank(MENU_BANK)] #[takes(b)] #[clobbers(a, b)]
    fn wait_for_rows {
        halt;
    row:
        // `dec a` and `jr nz` take 16 T-states.
        ld a, T_STATES_PER_ROW / 16;
    delay:
        dec a;
        jr nz, delay;
        djnz row;
        ret;
    }

    /// Starts a page with the compressed image at `hl`.
    #[takes(hl)] #[clobbers(a, bc, de, hl)]
    pub fn open_image_page {
        push hl;
        call fade_out;
        clear(PAGE, PageState::SIZE);
        ld a, high(PAGE_ATTRIBUTES);
        ld (find_cell.attribute_page), a;
        pop hl;
        call unpack_bitmap;
        ld de, PAGE_ATTRIBUTES;
        jp unpack;
    }

    /// Starts a page with only the logo.
    #[clobbers(a, bc, de, hl)]
    pub fn open_logo_page {
        ld hl, TITLE_PICTURE;
        call open_image_page;
        erase_area(SHIP_TOP..LOGO_ROWS.end, SHIP_COLUMNS);
        erase_area(LOGO_ROWS.end..ROW_COUNT, 0..COLUMNS);
        jp poll_input;
    }

    /// Clears `b` rows of `c` cells to `SKY`, from row `d` and column `e`.
    #[takes(bc, de)] #[clobbers(a, b, de, hl)]
    pub fn erase_cells {
        push bc;
        push de;
        call find_cell;
    across:
        ld (hl), SKY;
        inc l;
        push de;
        xor a;
        ld b, 8;
    line:
        ld (de), a;
        inc d;
        djnz line;
        pop de;
        inc e;
        dec c;
        jr nz, across;
        pop de;
        pop bc;
        inc d;
        djnz erase_cells;
        ret;
    }

    /// Shows the page until there is an event, which it returns as [`take_event`] does. Sets carry
    /// on timeout.
    #[gives(c, de, carry)] #[clobbers(a, b, hl)]
    pub fn wait_for_event {
        call show_frame;
        ret nz;
        ld hl, (PAGE.timeout_frames);
        dec hl;
        ld (PAGE.timeout_frames), hl;
        ld a, h;
        or l;
        jr nz, wait_for_event;
        scf;
        ret;
    }

    /// Shows the page for `b` frames, and discards input.
    #[takes(b)] #[clobbers(a, bc, de, hl)]
    pub fn wait_ignoring_input {
        push bc;
        call show_frame;
        pop bc;
        djnz wait_ignoring_input;
        ret;
    }

    /// Shows the page for one frame, and returns the results of [`take_event`].
    #[gives(c, de, zero, carry)] #[clobbers(a, b, hl)]
    pub fn show_frame {
        call show_attributes;
        call update_scroller;
        call move_stars;
        call draw_ripple;
        ld hl, PAGE.frame_count;
        inc (hl);
        call poll_input;
        jp take_event;
    }

    /// Waits for the interrupt, and copies the page's attributes to the screen ahead of the beam.
    /// The first calls for a page fade it in instead, and take two frames each.
    #[clobbers(a, bc, de, hl)]
    fn show_attributes {
        ld hl, PAGE.fade_step_count;
        ld a, (hl);
        cp FADE_IN_FRAMES - 1;
        jr z, faded_in;
        inc (hl);
        push af;
        call poll_input;
        pop af;
        ld hl, PAGE_ATTRIBUTES;
        ld c, BLUE;
        or a;
        jp z, copy_clamped_attributes;
        ld c, CYAN;
        jp copy_clamped_attributes;
    faded_in:
        halt;
        ld c, COLUMNS;
        ld b, ROW_COUNT;
        ld hl, PAGE_ATTRIBUTES;
        ld de, ATTRIBUTES_ADDRESS;
    row:
        push bc;
        ld b, 0;
        ldir;
        pop bc;
        dec hl;
        dec de;
        ld a, b;
        cp ROW_COUNT - LOGO_ROWS.end + 1;
        call nc, draw_glint;
        advance_to_next_row(Reg16::HL);
        advance_to_next_row(Reg16::DE);
        djnz row;
        ret;
    }

    /// Highlights the two cells where a moving diagonal band crosses the attribute row at `de`,
    /// which is `b` rows from the bottom.
    #[takes(b, de)] #[gives(e)] #[clobbers(a)]
    fn draw_glint {
        ld a, (PAGE.frame_count);
        and GLINT_PERIOD - 1;
        add a, b;
        sub ROW_COUNT + GLINT_DELAY;
        cp COLUMNS - 1;
        ret nc;
        xor e;
        and COLUMNS - 1;
        xor e;
        ld e, a;
        for index in 0..2 {
            if index > 0 { inc e; }
            ld a, (de);
            and PAPER_MASK;
            jr nz, skip;
            ld a, BRIGHT | WHITE;
            ld (de), a;
        skip:
        }
        ret;
    }

    /// Animates the inks of the text in `PAGE.highlighted_row`.
    #[clobbers(a, b, de, hl)]
    fn draw_ripple {
        ld a, (PAGE.highlighted_row);
        or a;
        ret z;
        ld d, a;
        ld e, 0;
        call find_cell;
        ex de, hl;
        ld b, COLUMNS;
    across:
        ld a, (de);
        cp SKY;
        jr z, next;
        ld a, (PAGE.frame_count);
        rrca;
        add a, b;
        rrca;
        and WAVE_INKS.len() - 1;
        ld hl, WAVE;
        add_a_to_hl();
        ld a, (hl);
        ld (de), a;
    next:
        inc e;
        djnz across;
        ret;
    }
}
