//! The linker's checks.

mod contracts;
mod control_flow;
mod definedness;
mod paging;
mod soundness;
mod stack;
mod timing;

use crate::support::{create_machine, link};
use xeo3_codegen::prelude::*;
use xeo3_machine::Registers;

#[track_caller]
fn assert_refused(entry: impl Into<Expr>, expected: &str) {
    assert_link_refused(&Linker::new(entry), expected);
}

/// Asserts that one of the link errors contains `expected`.
#[track_caller]
fn assert_link_refused(linker: &Linker, expected: &str) {
    let actual = linker.link().map_or_else(|errors| errors.to_string(), |image| image.lst());
    assert!(actual.contains(expected), "expected an error with {expected:?}, found:\n{actual}");
}

/// Links and calls `routine`, and returns the registers that it leaves.
#[track_caller]
fn run_routine(routine: impl Into<Expr>) -> Registers {
    let image = link(routine);
    let mut machine = create_machine(&image);
    machine.call(image.entry()).unwrap();
    machine.registers()
}
