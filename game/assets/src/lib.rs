//! The asset pipeline: [`parse`] reads and validates a game's sources, and [`compile`] converts
//! them to the data formats of `xeo3-format`.

pub mod compile;
pub mod diagnostic;
pub mod parallel;
pub mod parse;
pub mod source_tree;
