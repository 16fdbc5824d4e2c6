//! How long building takes: `cargo bench -p xeo3-codegen`. Needs pasmo.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use xeo3_codegen::prelude::*;

/// Instructions in one routine.
const LENGTH: usize = 20;
/// pasmo addresses 64K, so the program is in the three banks that are mapped.
const BANKS: [u8; 3] = [5, 2, 0];
const ROUTINE_SIZE: usize = 31;
const ROUTINES_PER_BANK: usize = 0x4000 / ROUTINE_SIZE;

/// The one routine of which programs are made, as code and as text.
macro_rules! routine {
    ($value:ident, $previous:ident, $($statements:tt)*) => {
        fn generate_body($value: usize, $previous: Expr) -> Code {
            code! { $($statements)* }
        }
        const TEXT: &str = stringify!($($statements)*);
    };
}

routine! { value, previous,
    push bc; ld hl, previous; ld b, 8; ld c, value;
again:
    ld a, (hl); add a, c; rlca; and 0x7F; jr z, skip; ld e, a; ld d, 0; add hl, de; set 7, h;
skip:
    inc hl; djnz again; ex de, hl; xor e; cp 3; pop bc; ret;
}

fn link(routines: usize) -> Image {
    let mut previous = Expr::from(0);
    for index in 0..routines {
        let routine = Section::routine(format!("r{index}"), generate_body(index % 256, previous));
        let bank = BANKS[index / ROUTINES_PER_BANK];
        previous = routine.bank(bank).clobbers(Regs::A | Regs::DE | Regs::HL).into();
    }
    Linker::new(previous).link().expect("the program links")
}

fn format_body(index: usize, previous: &str) -> String {
    TEXT.replace("value", &(index % 256).to_string())
        .replace("previous", previous)
        .replace('\n', " ")
}

/// The same program for pasmo, with each routine where the linker put it.
fn generate_pasmo_source(image: &Image) -> String {
    let routine = |section: &xeo3_codegen::PlacedSection| {
        let index: usize = section.name[1..].parse().expect("routines are numbered");
        let previous = index.checked_sub(1).map_or("0".into(), |previous| format!("r{previous}"));
        let generate_body = format_body(index, &previous)
            .replace("again", &format!("again{index}"))
            .replace("skip", &format!("skip{index}"));
        format!("org {}\nr{index}: {}\n", section.address, generate_body.replace(';', "\n"))
    };
    image.sections().iter().map(routine).collect()
}

fn measure_fastest(runs: usize, mut work: impl FnMut(usize)) -> Duration {
    let time = |run| {
        let start = Instant::now();
        work(run);
        start.elapsed()
    };
    (0..runs).map(time).min().expect("there are runs")
}

fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn compare_with_pasmo(directory: &Path) {
    let [small, large] = [2_000, 20_000]
        .map(|instructions| measure_fastest(30, |_| drop(link(instructions / LENGTH))));
    let image = link(20_000 / LENGTH);
    fs::write(directory.join("in.asm"), generate_pasmo_source(&image))
        .expect("the directory is writable");
    let pasmo = measure_fastest(30, |_| {
        run(Command::new("pasmo").args(["in.asm", "out.bin"]).current_dir(directory))
    });

    let expected = fs::read(directory.join("out.bin")).expect("pasmo wrote it");
    let actual = BANKS.map(|bank| image.banks()[usize::from(bank)]).concat();
    assert!(actual.starts_with(&expected), "pasmo built another program");

    println!("2,000 instructions built, linked and checked   {small:>9.2?}");
    println!(
        "20,000 instructions                            {large:>9.2?}  {:.1} times as long",
        large.div_duration_f64(small)
    );
    println!(
        "pasmo, the same 20,000                         {pasmo:>9.2?}  we take {:.0}% of that",
        100.0 * large.div_duration_f64(pasmo)
    );
}

/// The edit loop: `cargo run` after changing one of 6,000 instructions in 30 files.
fn measure_rebuild(directory: &Path) {
    const FILE_COUNT: usize = 30;
    const ROUTINES_PER_FILE: usize = 10;
    let write = |name: &str, text: String| {
        fs::write(directory.join(name), text).expect("the directory is writable")
    };
    let module = |file: usize, edit: usize| {
        let routine = |index: usize| {
            let previous = index.checked_sub(1).map_or("0".into(), |previous| {
                format!("crate::m{}::r{previous}", previous / ROUTINES_PER_FILE)
            });
            let generate_body =
                format_body(index + edit * usize::from(index == 0), &previous).replace(';', ";\n");
            format!("#[clobbers(a, de, hl)] pub fn r{index} {{\n{generate_body}}}\n")
        };
        let routines: String =
            (file * ROUTINES_PER_FILE..).take(ROUTINES_PER_FILE).map(routine).collect();
        write(&format!("m{file}.rs"), format!("xeo3_codegen::z80! {{\n{routines}}}"));
    };
    (0..FILE_COUNT).for_each(|file| module(file, 0));
    let modules: String = (0..FILE_COUNT).map(|file| format!("mod m{file};\n")).collect();
    let entry = format!("m{}::r{}", FILE_COUNT - 1, FILE_COUNT * ROUTINES_PER_FILE - 1);
    let main = format!(
        "std::fs::write(\"out.sna\", xeo3_codegen::Linker::new({entry}).link().unwrap().sna()).unwrap()"
    );
    write("main.rs", format!("{modules}fn main() {{ {main} }}"));
    let manifest = format!(
        "workspace = {{}}\npackage = {{ name = \"probe\", edition = \"2024\" }}\n\
         bin = [{{ name = \"probe\", path = \"main.rs\" }}]\n\
         dependencies.xeo3-codegen.path = {:?}\nprofile.dev.debug = false\n",
        env!("CARGO_MANIFEST_DIR")
    );
    write("Cargo.toml", manifest);

    let cargo_run = || {
        run(Command::new(env!("CARGO"))
            .args(["run", "--offline", "--target-dir", "target"])
            .current_dir(directory))
    };
    cargo_run();
    let time = measure_fastest(5, |run| {
        module(0, run + 1);
        cargo_run();
    });
    println!("one of 6,000 changed, to a snapshot by cargo   {time:>9.2?}");
}

fn main() {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("speed");
    fs::create_dir_all(&directory).expect("the target directory is writable");
    compare_with_pasmo(&directory);
    measure_rebuild(&directory);
}
