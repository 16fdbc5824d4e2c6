//! The toolchain, as its users see it.
//!
//! After changing a message, refresh the golden texts with
//! `UPDATE_EXPECT=1 TRYBUILD=overwrite cargo test -p xeo3-codegen`, and read the diff.

mod assemblers;
mod checks;
mod compile;
mod cpu;
mod example;
mod link_errors;
mod output;
mod overlays;
mod packing;
mod ranges;
mod rom;
mod support;
mod syntax;
mod tape;
mod zx0;
