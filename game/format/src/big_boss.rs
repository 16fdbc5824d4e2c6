//! A big boss's graphic, as the compiler stores it in the arena.
//!
//! A frame that is shifted right covers one more column than its image. Each of those columns is a
//! *strip*: two adjacent columns of the image, cut to the lines that have ink. Frames share their
//! equal strips. Before the fight, the engine expands each strip at each shift into the *buffer*,
//! which holds a [`BossColumn`] for each column of each frame, and then a block for each shift.

use xeo3_codegen::prelude::*;

use crate::limits::MAX_BOSS_ROWS;
use crate::terrain::{MAX_RING_SIZE, MOVING_RING_COUNT};

/// The buffer replaces seven of the terrain's eight rings.
pub const BUFFER_SIZE: usize = MOVING_RING_COUNT * MAX_RING_SIZE;
/// The zero bytes between strips in the buffer: 7 to fill a cell, and a word that the interrupt
/// handler may overwrite with zeros while the stack pointer moves between strips.
pub const STRIP_PADDING: usize = 9;
/// A strip starts in one of the first eight rows of cells, at any vertical position.
pub const MAX_STRIP_TOP: usize = 56;
/// Added to a strip's height, so that a division by 8 gives one more than its count of cells.
pub const HEIGHT_BIAS: usize = 15;

pub const KEEP_X_HIGH: i8 = 2;

z80! {
    /// What `wave`, `become` and `show` give a big boss. The frames are indices into `image`.
    pub struct BossAnimation {
        image: u16,
        first_frame: u8,
        last_frame: u8,
        frame_time: u8,
        // The high byte of a new boss's x position, from -1 to 1, or else `KEEP_X_HIGH`.
        x_high: i8,
    }

    /// Followed by its `BossFrame`s, and then by the `columns_size` bytes of their `BossColumn`s.
    pub struct BossImage {
        column_count: u8,
        line_count: u8,
        // The bits of x that are ignored: `x_step` - 1.
        ignored_x_bits: u8,
        columns: u16,
        columns_size: u16,
        strips: u16,
        // The offset in the buffer of the block for each shift.
        blocks: [u16; 8],
    }

    pub struct BossFrame {
        // The offset in the buffer of its first `BossColumn`.
        columns: u16,
        // The attribute of each row of cells, with the first and the last repeated.
        attributes: [u8; MAX_BOSS_ROWS + 2],
    }

    /// `origin` is the offset in a block at which the strip would have the image's line 0.
    pub struct BossColumn { top: u8, biased_height: u8, origin: u16 }

    /// `left` and `right` are the offsets of `height` bytes from the first sprite frame. A `height`
    /// of zero ends the list. A block has the strips in this order, each after its padding.
    pub struct BossStrip { height: u8, left: u16, right: u16 }
}
