//! The memory map: what fits, what is loaded, and what a user is told when something does not fit.

mod capacity;
mod compatibility;
mod errors;
mod loading;
mod support;
