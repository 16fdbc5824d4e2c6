use std::path::Path;
use std::process::{Command, Output};
use xeo3_codegen::isa::{Field, Form};
use xeo3_codegen::prelude::*;
use xeo3_codegen::{Errors, Operand};
use xeo3_machine::{Bank, Machine, Model};

#[track_caller]
pub fn link(entry: impl Into<Expr>) -> Image {
    Linker::new(entry).link().unwrap()
}

/// Why the program that starts at `entry` does not link.
#[track_caller]
pub fn get_link_errors(entry: impl Into<Expr>) -> String {
    format_errors(Linker::new(entry).link())
}

/// The errors, with source lines quoted.
#[track_caller]
pub fn format_errors<T>(outcome: Result<T, Errors>) -> String {
    let Err(errors) = outcome else { panic!("it was accepted") };
    quote_sources(&format!("{errors}\n"))
}

macro_rules! sources {
    ($($file:literal)*) => { &[$(($file, include_str!($file))),*] };
}

/// As compiled, for `UPDATE_EXPECT` rewrites the files while tests run.
const SOURCES: &[(&str, &str)] = sources!("checks/contracts.rs" "link_errors.rs" "output.rs" "overlays.rs" "checks/paging.rs" "ranges.rs" "checks/timing.rs");

/// Replaces each `file:line` by that line's text, which survives edits and shows that it is the right one.
pub fn quote_sources(text: &str) -> String {
    const DIRECTORY: &str = "codegen/tests/toolchain/";
    let mut parts = text.split(DIRECTORY);
    let mut quoted = parts.next().unwrap().to_owned();
    for part in parts {
        let (file, rest) = part.split_once(':').unwrap();
        let (number, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap());
        let (_, source) = SOURCES.iter().find(|(name, _)| *name == file).unwrap();
        let line = source.lines().nth(number.parse::<usize>().unwrap() - 1).unwrap();
        quoted += &format!("«{}»{rest}", line.trim());
    }
    quoted
}

/// A machine without contention, holding the image.
pub fn create_machine(image: &Image) -> Machine {
    let mut machine = Machine::from_sna(Model::Pentagon, &image.sna()).unwrap();
    machine.edit_registers(|registers| registers.sp = 0x7FF0);
    machine
}

/// A number that suits a field, in an instruction at address 0.
pub fn get_sample(field: Field) -> u16 {
    match field {
        Field::Word => 0x9234,
        Field::Restart => 0x28,
        Field::Bit => 5,
        Field::Mode => 2,
        _ => 0x56,
    }
}

/// The form with sample numbers, as source text.
pub fn get_sample_text(form: &Form) -> String {
    form.format_with(|_, field| get_sample(field).to_string())
}

/// The form with sample numbers, assembled at address 0.
pub fn get_sample_bytes(form: &Form) -> Vec<u8> {
    create_instruction(form, get_sample).assemble().unwrap()
}

/// The form with the number that `get_number` gives in each field.
pub fn create_instruction(form: &Form, get_number: impl Fn(Field) -> u16) -> Code {
    let operand = |(&pattern, field): (_, Option<(Field, usize)>)| Operand {
        pattern,
        number: field.map_or(0, |(field, _)| get_number(field)).into(),
    };
    let operands: Vec<Operand> = form.operands.iter().zip(form.fields).map(operand).collect();
    let mut code = Code::default();
    code.instruction(form.mnemonic, &operands);
    code
}

/// Runs an outside program in `directory`.
pub fn run(program: &str, arguments: &[&str], directory: &Path) -> Output {
    let output = Command::new(program).args(arguments).current_dir(directory).output();
    output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"))
}

/// Returns the standard output of a Python program, which runs in `directory`.
fn run_python(program: &str, arguments: &[&str], directory: &Path) -> Vec<u8> {
    let output = run("python3", &[&["-c", program], arguments].concat(), directory);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Returns one of the ROMs that come with SkoolKit.
pub fn read_sinclair_rom(name: &str) -> Bank {
    let program = "import pkgutil, sys
sys.stdout.buffer.write(pkgutil.get_data('skoolkit', f'resources/{sys.argv[1]}.rom'))";
    run_python(program, &[name], Path::new(".")).try_into().unwrap()
}

/// Loads `tape` through a real ROM until PC is `stop_address`, and returns memory from 0x4000 up.
pub fn load_in_skoolkit(tape: &[u8], machine: &str, stop_address: u16) -> Vec<u8> {
    let program = "import contextlib, sys
from skoolkit import snapshot, tap2sna
machine, start = sys.argv[1:]
with contextlib.redirect_stdout(sys.stderr):
    tap2sna.main(['-c', f'machine={machine}', '--start', start, 'test.tap', 'test.z80'])
sys.stdout.buffer.write(bytes(snapshot.Snapshot.get('test.z80').ram()))";
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("test.tap"), tape).unwrap();
    run_python(program, &[machine, &stop_address.to_string()], directory.path())
}

/// Returns a row of `screen` as text in the ROM's font, with `?` for any other cell.
pub fn read_text_row(screen: &[u8], row: usize) -> String {
    let rom = read_sinclair_rom("48");
    let glyphs = rom[0x3D00..].as_chunks::<8>().0;
    let cells = (0..32).map(|column| {
        let cell =
            std::array::from_fn(|line| screen[row / 8 * 2048 + line * 256 + row % 8 * 32 + column]);
        glyphs
            .iter()
            .position(|glyph| *glyph == cell)
            .map_or('?', |index| char::from(32 + index as u8))
    });
    cells.collect()
}
