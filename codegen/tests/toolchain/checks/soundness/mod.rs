//! What the checks accept must hold on the emulated CPU.

mod generator;
mod mutants;
mod oracle;
mod random_programs;
