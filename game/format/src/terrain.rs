//! A level's terrain, as the engine reads it in place from its bank.
//!
//! Each third of the screen has a stream of commands, a few for each column of the map. Screen
//! column `n` shows tiles `n - 1` and `n`, shifted left by 1 to 8 pixels.

use xeo3_codegen::prelude::*;

use crate::banks::PAGED_SLOT;
use crate::limits::MAX_BAND_PATTERNS;
use crate::screen::SCREEN_SIZE;

pub const THIRDS: usize = 3;
pub const TILE_SIZE: usize = 8;
/// A tile operand of this value is followed by a byte, which is added to it.
pub const TILE_ESCAPE: u8 = 0xFF;
/// The most distinct tiles in a level, with the blank one.
pub const MAX_TILES: usize = 2 * TILE_ESCAPE as usize;
/// The code that reads the terrain is in its bank, if that has this many bytes left.
pub const MAX_TERRAIN_READER_SIZE: usize = 896;
pub const MAX_TERRAIN_SIZE: usize = xeo3_codegen::BANK_SIZE;
/// A band repeats after this many columns.
pub const BAND_PERIOD: usize = 4;

/// Set on the last command of a column.
pub const LAST_BIT: u8 = 7;

/// Plus half the first line within the third; then a [`encode_run_extent`], and the right-hand tile of
/// each cell that it has lines in.
pub const RUN: u8 = 0x00;
/// Plus the row; then a left-hand tile. Otherwise that is the tile last named for the row.
pub const LEFT_TILE: u8 = 0x20;
/// Plus the row; then the pattern times two, plus one if it starts on its second word; then its
/// length in pairs of columns; then 32 times the lines that it lacks, plus its top line.
pub const BAND: u8 = 0x28;
/// Then a count of columns and the address of the commands to take them from.
pub const REPLAY: u8 = 0x30;
/// Then a count of columns that have no commands.
pub const SKIP: u8 = 0x31;
/// A column with no commands.
pub const NOTHING: u8 = 0x32 | 1 << LAST_BIT;
/// As `NOTHING`, but the stream pointer does not advance.
pub const STAY: u8 = 0x33 | 1 << LAST_BIT;
/// Plus eight times the row, plus the ink from here on, or `NO_INK`.
pub const EDGE: u8 = 0x40;
pub const NO_INK: u8 = crate::screen::EMPTY;
/// The cell of the previous `EDGE` was empty, and has lines that nothing draws, so it is cleared.
pub const CLEAR_EDGE: u8 = EDGE + 7;

/// The maximum nesting depth of `REPLAY`.
pub const REPLAY_DEPTH: usize = 4;
/// Runs start and end on even lines, as the bytes are popped in pairs.
pub const MAX_RUN_LINES: usize = 32;
pub const MAX_RUNS_PER_COLUMN: usize = 12;
pub const MAX_BANDS: usize = 6;
/// The maximum number of edges on screen in one third.
pub const MAX_EDGES: usize = 63;
/// A ring holds the strips on screen at one shift. Each level's is as short as it can be.
pub const MAX_RING_SIZE: usize = 1352;
/// The rings of all shifts but the aligned one. They follow the second screen, one after another.
pub const MOVING_RING_COUNT: usize = 7;
pub const MOVING_RINGS_ADDRESS: usize = PAGED_SLOT as usize + SCREEN_SIZE;

/// Encodes a run's length, and the line of its last cell on which it ends.
pub const fn encode_run_extent(end: usize, lines: usize) -> usize {
    end % 8 / 2 * (MAX_RUN_LINES / 2) + lines / 2 - 1
}

z80! {
    /// The tiles follow, at a multiple of their size. `patterns` has the address of each tile of each
    /// band pattern, plus the first blank line at its bottom. Its lines are read from there, wrapping.
    pub struct TerrainHeader {
        columns: u16,
        ring_size: u16,
        streams: [u16; THIRDS],
        patterns: [u16; MAX_BAND_PATTERNS * BAND_PERIOD],
    }

    /// Precedes a run's bytes in a ring. `position` is its offset in the screen plus the count of
    /// columns fetched, so it stays valid as the column scrolls.
    pub struct StripHeader { position: u16, entry: u16 }
}

/// A speed of one pixel a frame.
pub const FULL_SPEED: u8 = 2;

/// A pattern's page holds each of its lines at all eight shifts, but for blank ones at its top
/// and bottom.
pub const LINE_STRIDE: usize = 8 * BAND_PERIOD;
