//! A Z80 assembler, checker and ZX Spectrum 128K linker, embedded in Rust.
//!
//! ```
//! use xeo3_codegen::prelude::*;
//!
//! z80! {
//!     static FRAMES: u8;
//!
//!     #[never_returns]
//!     fn start {
//!         ld hl, FRAMES;
//!     again:
//!         inc (hl);
//!         jump again;
//!     }
//! }
//!
//! let image = Linker::new(start).link()?;
//! assert_eq!(image.bytes(start)[3..], [0x34, 0x18, 0xFD]);
//! assert_eq!(image.sna().len(), 131_103);
//! # Ok::<(), xeo3_codegen::Errors>(())
//! ```
//!
//! The macros make [`Code`] and [`Section`]s, whose addresses stay symbolic
//! ([`Label`], [`Expr`]). The [`Linker`] gathers the sections that the entry
//! routine can reach, places, encodes and checks them, and gives an [`Image`].

// The macros name this crate, and the tape's loader uses them.
extern crate self as xeo3_codegen;

mod check;
mod decompressor;
mod error;
#[doc(hidden)]
pub mod expansion;
mod image;
mod integer;
mod ir;
mod link;
mod linker;
mod output;
mod program;
pub mod zx0;

pub use decompressor::{
    generate_decompressor, generate_literal_extractor, generate_split_decompressor,
};
pub use error::{Diagnostic, Errors, PlacementError, SourceLocation};
pub use image::{Image, PlacedSection};
pub use integer::Integer;
pub use ir::banks::{BANK_SIZE, Banks, Paging};
pub use ir::code::{Code, Splice};
pub use ir::expr::{Expr, bank, high, low, size, stored};
pub use ir::label::{Label, Record, WithFields};
pub use ir::operand::{Operand, ToOperand};
pub use ir::phase::Phase;
pub use ir::section::Section;
pub use linker::Linker;
pub use output::tape::{TapeCover, test_paging};
pub use program::TStates;
pub use xeo3_codegen_isa as isa;
pub use xeo3_codegen_isa::{Cond, Reg8, Reg16, Regs};
pub use xeo3_codegen_macros::{code, opcode, z80};

/// What a file of Z80 code needs.
pub mod prelude {
    pub use crate::{
        Banks, Code, Cond, Expr, Image, Label, Linker, Phase, Reg8, Reg16, Regs, Section,
    };
    pub use crate::{bank, code, high, low, opcode, size, stored, z80};
}
