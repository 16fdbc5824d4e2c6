//! The intermediate representation: code and sections whose addresses are still symbolic.

pub(crate) mod banks;
pub(crate) mod code;
pub(crate) mod expr;
pub(crate) mod item;
pub(crate) mod label;
pub(crate) mod operand;
pub(crate) mod phase;
pub(crate) mod section;
