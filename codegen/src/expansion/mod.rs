//! What the macros expand to. Not for use by hand.

mod builder;
mod probe;

pub use crate::ir::item::Item;
pub use crate::ir::label::RecordField;
pub use builder::{Builder, Targets, first_byte};
pub use probe::{Known, Probe};
pub use xeo3_codegen_isa::{BinaryOp, Field, UnaryOp};
