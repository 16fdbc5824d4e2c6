//! Prints text in three sizes.
//!
//! A string ends with [`END`]. It contains characters, styles (bit 7 set) and positions (the row
//! plus one, then the column). A style has an ink, a second ink for the lower half if the
//! characters are two cells tall, and a flag for characters that are two cells wide.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;
use xeo3_format::panel::FIRST_CHARACTER;
use xeo3_format::screen::{BRIGHT, COLUMNS, SKY};

use super::MENU_OVERLAY;
use super::page::{ATTRIBUTES_ADDRESS, find_cell};
use crate::base::subsystem;
use crate::render::panel::find_glyph;

pub const END: u8 = 0;
const STYLE: u8 = 0x80;
const WIDE: u8 = 0x40;
const LOWER_INK: u8 = 0x38;
const INK: u8 = 0x07;

// Masks for the part of a glyph that a cell shows.
const WHOLE: u8 = 0xFF;
const LEFT_HALF: u8 = 0xF0;
const RIGHT_HALF: u8 = 0x0F;

pub const fn small_style(ink: u8) -> u8 {
    STYLE | ink
}

pub const fn tall_style(upper: u8, lower: u8) -> u8 {
    small_style(upper) | lower << 3
}

pub const fn big_style(upper: u8, lower: u8) -> u8 {
    tall_style(upper, lower) | WIDE
}

pub fn encode_at(row: usize, column: usize, style: u8, text: &str) -> Code {
    code! { db row + 1, column, style, ..text.bytes(); }
}

pub fn encode_centred(row: usize, style: u8, text: &str) -> Code {
    encode_centred_prefix(row, style, text, 0)
}

/// Positions `text` so that they are centred together with `suffix_length` more characters.
pub fn encode_centred_prefix(row: usize, style: u8, text: &str, suffix_length: usize) -> Code {
    let width = (text.len() + suffix_length) * if style & WIDE == 0 { 1 } else { 2 };
    encode_at(row, (COLUMNS - width) / 2, style, text)
}

/// Appends [`END`].
pub fn terminate(text: Code) -> Code {
    code! { { text }; db END; }
}

/// A list for [`print_choice`]. The strings are padded to one length, so that each overwrites any
/// other.
pub fn encode_choices(names: &[&String]) -> Code {
    let width = names.iter().map(|name| name.len()).max().unwrap_or(0);
    code! { for name in names { db ..format!("{name:width$}").into_bytes(); db END; } }
}

/// Prints the string `text`. Clobbers `a` and `hl`.
pub fn print_string(text: Label) -> Code {
    code! {
        ld hl, text;
        call print;
    }
}

z80! {
    #![bank(MENU_BANK)]
    #![group(subsystem::MENUS)]

    pub struct TextCursor { column: u8, row: u8, style: u8 }
    pub static CURSOR: TextCursor;

    /// Prints the string with index `a` in the list at `hl`.
    #[takes(a, hl)] #[clobbers(a, b, hl)]
    #[part_of(MENU_OVERLAY)] #[needs(MENU_BANK)]
    pub fn print_choice {
        ld b, a;
        inc b;
        jr counted;
    skip:
        ld a, (hl);
        inc hl;
        or a;
        jr nz, skip;
    counted:
        djnz skip;
        jp print;
    }

    /// Prints the string at `hl`, and advances `hl` past it.
    #[takes(hl)] #[gives(hl)] #[clobbers(a)]
    pub fn print {
        ld a, (hl);
        inc hl;
        or a;
        ret z;
        jp m, set_style;
        cp FIRST_CHARACTER;
        jr c, set_position;
        call print_character;
        jr print;
    set_style:
        ld (CURSOR.style), a;
        jr print;
    set_position:
        dec a;
        ld (CURSOR.row), a;
        ld a, (hl);
        inc hl;
        ld (CURSOR.column), a;
        jr print;
    }

    /// Prints `a`, which is less than 20, as two characters.
    #[takes(a)] #[clobbers(a, b)]
    #[part_of(MENU_OVERLAY)] #[needs(MENU_BANK)]
    pub fn print_number {
        ld b, a;
        sub 10;
        jr c, one_digit;
        ld b, a;
        ld a, b'1';
        jr tens;
    one_digit:
        ld a, b' ';
    tens:
        call print_character;
        ld a, b;
        jp print_digit;
    }

    /// Prints the low four bits of `a`.
    #[takes(a)] #[clobbers(a)]
    #[part_of(MENU_OVERLAY)] #[needs(MENU_BANK)]
    pub fn print_digit {
        and 0x0F;
        add a, b'0';
        jp print_character;
    }

    #[takes(a)] #[clobbers(a)]
    pub fn print_character {
        push bc;
        push de;
        push hl;
        find_glyph();
        ld c, WHOLE;
        ld a, (CURSOR.style);
        and WIDE;
        jr z, last;
        ld c, LEFT_HALF;
        push hl;
        call draw_glyph_column;
        pop hl;
        ld c, RIGHT_HALF;
    last:
        call draw_glyph_column;
        pop hl;
        pop de;
        pop bc;
        ret;
    }

    /// Draws the part of the glyph at `hl` that mask `c` selects, one or two cells tall, and
    /// advances the cursor.
    #[takes(c, hl)] #[clobbers(a, b, de, hl)]
    fn draw_glyph_column {
        ld de, (CURSOR.column);
        ld a, e;
        inc a;
        ld (CURSOR.column), a;
        ld a, (CURSOR.style);
        push de;
        call draw_glyph_cell;
        pop de;
        inc d;
        ld a, (CURSOR.style);
        and LOWER_INK;
        ret z;
        for _ in 0..3 { rrca; }
        jp draw_glyph_cell;
    }

    /// Draws the glyph lines at `hl`, masked by `c`, in ink `a` in the cell at row `d`, column `e`.
    /// A tall style draws each line twice. Advances `hl` past the lines used.
    #[takes(a, c, de, hl)] #[gives(hl)] #[clobbers(a, b, de)]
    fn draw_glyph_cell {
        and INK;
        or BRIGHT;
        ld b, a;
        push hl;
        call find_cell;
        ld a, (hl);
        ld (hl), b;
        // New text stays black until the next copy of the page's attributes reveals all of it.
        cp SKY;
        jr nz, coloured;
        ld a, d;
        for _ in 0..3 { rrca; }
        and 3;
        or high(ATTRIBUTES_ADDRESS);
        cp h;
        jr z, coloured;
        ld h, a;
        ld (hl), 0;
    coloured:
        pop hl;
        ld b, 8;
    line:
        ld a, c;
        inc a;
        ld a, (hl);
        call nz, double_pixels;
        ld (de), a;
        inc d;
        ld a, (CURSOR.style);
        and LOWER_INK;
        jr z, used;
        bit 0, b;
        jr z, repeat;
    used:
        inc hl;
    repeat:
        djnz line;
        ret;
    }

    /// Doubles each pixel in the half of `a` that mask `c` selects. `rr c` shifts a pixel in, and
    /// `sra c` duplicates it.
    #[takes(a, c)] #[gives(a)]
    fn double_pixels {
        push bc;
        and c;
        ld c, a;
        for _ in 0..4 { rrca; }
        or c;
        ld b, 4;
    pixel:
        rrca;
        rr c;
        sra c;
        djnz pixel;
        ld a, c;
        pop bc;
        ret;
    }
}
