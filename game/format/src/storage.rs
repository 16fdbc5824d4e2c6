//! The store of packed levels, and the steps that load a level or a tune from it.
//!
//! The *store* is an address space of its own, which a chain of [`Fragment`]s maps to whatever
//! memory is left after linking. It starts with a directory: the address of each step list, and that
//! of the end of the last.
//!
//! The end of the store, its *tail*, has no memory of its own during play. The loaded level holds it
//! in the memory that it does not need: the unused ends of its buffers, and the store's copy of its
//! literals, which the buffers also contain. So before a level is loaded, the previous one is
//! *unloaded*, by the inverse of each of its steps in reverse order. That gathers the tail in a
//! buffer, and restores the literals.

use xeo3_codegen::prelude::*;

/// The size of the buffer through which the store is read, and so the most bytes that a step reads.
pub const MAX_PART_SIZE: usize = 3072;
/// The tail's buffer is all the memory after the second screen, and the tail ends at its end. So
/// the bytes that a level's rings and big bosses do not reach need not move.
pub const MAX_TAIL_SIZE: usize = xeo3_codegen::BANK_SIZE - crate::screen::SCREEN_SIZE;

/// The step list of a level with no contents, which is the loaded one at the start.
pub const EMPTY_LEVEL_LIST: u8 = 0;
/// The step lists of the menus' tunes follow that, and then those of the levels.
pub const FIRST_TUNE_LIST: u8 = 1;
pub const FIRST_LEVEL_LIST: u8 = FIRST_TUNE_LIST + 3;

/// The top five bits of [`LoadStep::operation`]. The low three are the bank of `destination`.
/// Unless its comment says otherwise, an operation reads `length` bytes at `source` in the store.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoadOperation {
    /// As `Unpack`, for a `source` in memory. Its bank is added at [`SOURCE_BANK_SHIFT`].
    UnpackSection = 0x00,
    /// Decompresses a ZX0 stream to `destination`. Unloading skips it.
    Unpack = 0x38,
    /// Decompresses a split ZX0 stream to `destination`. It reads a [`PartHeader`] and the control
    /// bytes.
    UnpackPart = 0x40,
    /// Decodes the masks of the sprite frames at `destination`, in place. A mask that has no bit in
    /// common with its bitmap is stored XORed with the bitmap's *outline mask*. That has a bit set
    /// for each pixel that is not next to a set one, and that a flood fill from the edges reaches
    /// in one sweep down and one up.
    ///
    /// It reads the count of frames, and then a bit for each, from the top, that is clear if its
    /// mask is stored as zeros. Unloading need not derive those again.
    DecodeMasks = 0x48,
    /// Copies the terrain commands at `source` to `destination`, and inserts their tile operands
    /// from address `length`, until `destination` catches up with `source`. The *prediction* is one more
    /// than the last operand byte that was neither blank nor an escape, or 1. A byte that equals it is
    /// stored as [`NEXT_TILE`], and the reverse.
    MergeTiles = 0x50,
    /// Copies from the store to `destination`.
    CopyFromStore = 0x58,
    /// Copies from `destination` to the store.
    CopyToStore = 0x78,
}

pub const SOURCE_BANK_SHIFT: u8 = 3;
pub const BANK_MASK: u8 = 7;
pub const NEXT_TILE: u8 = 0xFE;
/// Deriving a mask takes about 25,000 T-states, so further frames keep theirs as they are.
pub const MAX_DERIVED_MASKS: usize = 48;

z80! {
    /// The first step of a level unpacks its `LevelHeader`.
    pub struct LoadStep { operation: u8, source: u16, length: u16, destination: u16 }

    /// The address of a part's literals in the store, and their count.
    pub struct PartHeader { literals: u16, literal_count: u16 }

    /// `length` bytes of the store at `address`. The next `Fragment` record follows them.
    pub struct Fragment { bank: u8, address: u16, length: u16 }
}
