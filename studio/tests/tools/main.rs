//! The bots, the tools that use them, and their findings in the shipped levels.

mod balance;
mod bots;
mod check;
mod contents;
mod format_v1;
mod frame_rate;
mod harmony;
mod map;
mod profile;
mod record;
mod shipped;
mod statistics;
mod support;
