//! rustc's diagnostics for valid and invalid source.

use crate::support::{get_sample_bytes, get_sample_text};
use std::fmt::Write;
use std::path::Path;
use xeo3_codegen::isa::Form;

/// Returns a program that contains each form of the table and checks its bytes.
fn generate_form_program() -> String {
    let mut program = String::from("use xeo3_codegen::prelude::*;\nfn main() {\n");
    for form in Form::all() {
        let (text, bytes) = (get_sample_text(form), get_sample_bytes(form));
        writeln!(program, "check(code! {{ {text}; }}, opcode!({text}), &{bytes:?});").unwrap();
    }
    program
        + "}
        #[track_caller]
        fn check(code: Code, opcode: u8, bytes: &[u8]) {
            assert_eq!((&code.assemble().unwrap()[..], opcode), (bytes, bytes[0]));
        }"
}

#[test]
fn rustc_accepts_every_form_and_reports_the_invalid_token() {
    let accepted = Path::new(env!("CARGO_TARGET_TMPDIR")).join("every_form.rs");
    std::fs::write(&accepted, generate_form_program()).unwrap();
    let cases = trybuild::TestCases::new();
    cases.pass(accepted);
    cases.compile_fail("tests/rejected/*.rs");
}
