//! Screen geometry, the meaning of attributes, and the coordinates of play.

use std::ops::Range;

pub const FRAMES_PER_SECOND: u16 = 50;

pub const COLUMNS: usize = 32;
/// The outermost column on each side is black on black. Whatever hangs over a side edge lands
/// in one of them, so nothing needs clipping there.
pub const VISIBLE_COLUMNS: usize = 30;
pub const PLAYFIELD_ROWS: usize = 20;
pub const PLAYFIELD_WIDTH: usize = VISIBLE_COLUMNS * 8;
pub const PLAYFIELD_LINES: usize = PLAYFIELD_ROWS * 8;
pub const BITMAP_SIZE: usize = 6144;
/// The bytes of the bitmap for eight rows of cells.
pub const THIRD_SIZE: usize = BITMAP_SIZE / 3;
pub const SCREEN_SIZE: usize = 6912;
/// The first screen's address in the bank that is always mapped.
pub const SCREEN_A_ADDRESS: u16 = 0x4000;
pub const SPRITE_SIZE: usize = 16;
// Attributes are also an occupancy grid: each says what kind of thing is in its cell. Terrain has
// an ink that is not bright, and everything that moves has a bright one.
/// Black on black, so the cell's pixels are undefined. Whatever claims it writes all eight lines.
pub const EMPTY: u8 = 0;
/// The outer columns: flashing black on black, which looks the same.
pub const HIDDEN: u8 = 0x80;

pub const BLUE: u8 = 1;
pub const RED: u8 = 2;
pub const MAGENTA: u8 = 3;
pub const GREEN: u8 = 4;
pub const CYAN: u8 = 5;
pub const YELLOW: u8 = 6;
pub const WHITE: u8 = 7;
pub const BRIGHT_BIT: u8 = 6;
pub const BRIGHT: u8 = 1 << BRIGHT_BIT;

/// The attribute of a sprite, shot or bullet whose ink is colour `ink`.
pub const fn sprite_attribute(ink: u8) -> u8 {
    BRIGHT | ink
}

/// The offset of pixel line `y` in a screen.
pub const fn line_offset(y: usize) -> usize {
    (y & 0xC0) << 5 | (y & 7) << 8 | (y & 0x38) << 2
}

/// The offset between a position and the hardware x of a sprite's centre, or of a bullet's left
/// side.
pub const X_BIAS: i32 = 128;
/// The offset between a position and the playfield line of an object's top.
pub const Y_BIAS: i32 = 80;

// The ship keeps clear of the hidden columns and the panel, so it is never clipped.
pub const MIN_X: i32 = 16 - X_BIAS;
pub const MAX_X: i32 = 231 - X_BIAS;
pub const MIN_Y: i32 = -Y_BIAS;
pub const MAX_Y: i32 = (PLAYFIELD_LINES - SPRITE_SIZE - 1) as i32 - Y_BIAS;
pub const START_X: i32 = 48 - X_BIAS;

/// The attribute of an empty cell in the menus, where stars may show.
pub const SKY: u8 = WHITE;

/// Where a snapshot's screen hides a notice that this is the wrong machine. The attributes of these
/// rows are one page of memory.
pub const NOTICE_ROWS: Range<usize> = 8..16;
pub const NOTICE_COLOUR: u8 = BRIGHT | WHITE;
