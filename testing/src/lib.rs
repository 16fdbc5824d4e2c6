//! Support for the tests of the other crates.

pub mod driver;
pub mod format_v1;
pub mod sources;
