//! Screen addresses: the tables that convert positions to them, and the steps between lines.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{PAGED_SLOT, RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::projectiles::MAX_BULLET_SIZE;
use xeo3_format::screen::{BITMAP_SIZE, COLUMNS, PLAYFIELD_LINES, SPRITE_SIZE, X_BIAS, Y_BIAS};

use super::timing::VECTORS_ADDRESS;

/// The high address bytes of the paged screen's first pixel and first attribute.
pub const BITMAP_PAGE: u8 = (PAGED_SLOT >> 8) as u8;
pub const ATTRIBUTE_PAGE: u8 = BITMAP_PAGE + (BITMAP_SIZE >> 8) as u8;

/// The high byte of a sprite's address. Its low five bits are the third of the screen and the line
/// in the cell, as in a pixel address. The rest say how the sprite is drawn and erased.
pub mod sprite_class {
    /// Its cells are claimed and erased as one block, with no test of each.
    pub const BLOCK_BIT: u8 = 7;
    /// It covers three rows of cells, not two.
    pub const TALL_BIT: u8 = 6;
    /// Before it is drawn: it needs clipping. Afterwards: it is erased cell by cell.
    pub const SLOW_BIT: u8 = 5;
    pub const OFFSET_MASK: u8 = 0x1F;

    /// The commonest class is also the highest, and its value is a pixel address.
    pub const FULL_SIZE: u8 = 1 << BLOCK_BIT | 1 << TALL_BIT;
    pub const CLIPPED: u8 = 1 << BLOCK_BIT | 1 << SLOW_BIT;
    /// It is neither drawn nor erased.
    pub const OFF_SCREEN: u8 = 0x3E;
    /// Ends a sprite stack.
    pub const END: u8 = 0x3F;
}

/// The playfield line of each y position, in the order of the positions as bytes.
fn get_lines_by_position() -> impl Iterator<Item = i32> {
    (0..=u8::MAX).map(|position| i32::from(position as i8) + Y_BIAS)
}

fn encode_row_low(line: i32) -> u8 {
    // The bias of x inverts bit 4 of its column, and this inverts it back.
    (line << 2) as u8 & 0xE0 | (X_BIAS / 8) as u8
}

fn encode_sprite_high(line: i32) -> u8 {
    let offset = ((line >> 6 << 3) + (line & 7)) as u8 & sprite_class::OFFSET_MASK;
    let (size, line_count) = (SPRITE_SIZE as i32, PLAYFIELD_LINES as i32);
    match line {
        _ if line <= -size || line >= line_count => sprite_class::OFF_SCREEN,
        _ if line < 0 || line > line_count - size => sprite_class::CLIPPED | offset,
        _ if line % 8 == 0 => 1 << sprite_class::BLOCK_BIT | offset,
        _ => sprite_class::FULL_SIZE | offset,
    }
}

/// A bullet that has left the playfield gets the page of the interrupt vectors, whose bytes are
/// above every attribute.
fn encode_bullet_page(line: i32) -> u8 {
    if (0..=(PLAYFIELD_LINES - MAX_BULLET_SIZE) as i32).contains(&line) {
        ATTRIBUTE_PAGE + (line >> 6) as u8
    } else {
        (VECTORS_ADDRESS >> 8) as u8
    }
}

z80! {
    /// Starts out holding the notice that `boot` reveals on the wrong machine.
    #[mirrored(SCREEN_A, SCREEN_B)] #[at(PAGED_SLOT)]
    pub extern static SCREEN;

    /// Three pages, indexed by y position: the low byte of the row's address, the high byte of a
    /// sprite's address, and the high byte of the row's attributes for a bullet.
    #[bank(RENDER_BANK)] #[align(256)]
    pub static ROWS {
        db ..get_lines_by_position().map(encode_row_low);
        db ..get_lines_by_position().map(encode_sprite_high);
        db ..get_lines_by_position().map(encode_bullet_page);
    }
}

/// `a` = the column of x position `a`, to be XORed with the first page of `ROWS`.
pub fn get_biased_column() -> Code {
    code! {
        rrca;
        rrca;
        rrca;
        and COLUMNS - 1;
    }
}

/// `hl` = the sprite address of x position `a` and y position `l`.
pub fn locate_sprite() -> Code {
    code! {
        ld h, high(ROWS);
        get_biased_column();
        xor (hl);
        inc h;
        ld h, (hl);
        ld l, a;
    }
}

/// `hl` = the pixel address of x position `a` and y position `l`, which is in the playfield.
pub fn locate_pixel() -> Code {
    code! {
        locate_sprite();
        to_pixel_page(Reg8::H);
    }
}

/// Removes the class from the high byte of a sprite address. Leaves the result in `a` too.
pub fn to_pixel_page(high_byte: Reg8) -> Code {
    code! {
        ld a, { high_byte };
        and sprite_class::OFFSET_MASK;
        or BITMAP_PAGE;
        ld { high_byte }, a;
    }
}

/// Converts the high byte of a pixel or sprite address to that of its attribute, through `a`.
pub fn to_attribute(high_byte: Reg8) -> Code {
    code! {
        ld a, { high_byte };
        rrca;
        rrca;
        rrca;
        and 3;
        or ATTRIBUTE_PAGE;
        ld { high_byte }, a;
    }
}

/// Converts the high byte of an attribute address to that of its cell's first line, through `a`.
/// Multiplying by eight shifts the bits that differ out of the byte.
pub fn to_first_line(high_byte: Reg8) -> Code {
    const _: () = assert!(ATTRIBUTE_PAGE << 3 == BITMAP_PAGE);
    code! {
        ld a, { high_byte };
        for _ in 0..3 { add a, a; }
        ld { high_byte }, a;
    }
}

/// Zeroes the eight lines of the cell whose first is at `address`, and stays on the last. Leaves
/// `a` at zero.
pub fn clear_cell(address: Reg16) -> Code {
    code! {
        xor a;
        for line in 0..8 {
            if line > 0 { inc { address.high() }; }
            if address == Reg16::HL { ld (hl), a; } else { ld (de), a; }
        }
    }
}

/// Zeroes the pixels of the cell whose attribute is at `hl`, and preserves `hl`. Leaves `a` and
/// `scratch` at zero.
pub fn clear_cell_of_attribute(scratch: Reg8) -> Code {
    code! {
        ld { scratch }, h;
        to_first_line(Reg8::H);
        clear_cell(Reg16::HL);
        ld h, { scratch };
        ld { scratch }, a;
    }
}

/// Steps `hl` from the last line of a cell to the first of the cell below, with `stride` = 32.
/// A carry into `h` is just what the next third needs, so there is no branch. Destroys `a`.
pub fn step_cell_row(stride: Reg16) -> Code {
    code! {
        add hl, { stride };
        ld a, h;
        and !7;
        ld h, a;
    }
}

/// As [`step_cell_row`], for when no register pair is free.
pub fn step_cell_row_alone(address: Reg16) -> Code {
    code! {
        ld a, { address.low() };
        add a, COLUMNS;
        ld { address.low() }, a;
        ld a, { address.high() };
        adc a, 0;
        and !7;
        ld { address.high() }, a;
    }
}

/// Steps the attribute address in `hl` down a row. Destroys `a`.
pub fn step_attribute_row() -> Code {
    code! {
        ld a, l;
        add a, COLUMNS;
        ld l, a;
        adc a, h;
        sub l;
        ld h, a;
    }
}

/// Steps `address` down from any line. Destroys `a`.
pub fn next_line(address: Reg16) -> Code {
    code! {
        inc { address.high() };
        ld a, { address.high() };
        and 7;
        jr nz, done;
        dec { address.high() };
        step_cell_row_alone(address);
    done:
    }
}
