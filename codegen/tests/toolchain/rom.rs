//! Programs that run code in the ROM. The ignored tests need a `python3` that has SkoolKit.

use crate::support::{load_in_skoolkit, read_sinclair_rom, read_text_row};
use xeo3_codegen::TapeCover;
use xeo3_codegen::prelude::*;
use xeo3_machine::{Key, Machine, Model};

const CHARS: u16 = 0x5C36;
const ROM_IY: u16 = 0x5C3A;

/// Returns a linker for a program that runs `body` and stops.
fn create_linker(body: Code) -> Linker {
    let code = code! { ld sp, 0xBF00; { body }; stop: jr stop; };
    Linker::new(Section::routine("start", code).never_returns())
}

fn boot(linker: &Linker) -> Machine {
    Machine::from_sna(Model::Spectrum128, &linker.link().unwrap().sna()).unwrap()
}

#[track_caller]
fn has_rom_environment(linker: &Linker) -> bool {
    let machine = boot(linker);
    let is_iy_set = machine.registers().iy == ROM_IY;
    assert_eq!(machine.peek_word(CHARS) == 0x3C00, is_iy_set);
    assert_eq!(linker.link().unwrap().z80()[23..25] == ROM_IY.to_le_bytes(), is_iy_set);
    is_iy_set
}

z80! {
    #[at(0x0010)] #[takes(a)] #[clobbers(a)] extern fn print_character;
    #[at(0x5C8D)] static ATTR_P: u8;
    #[at(0x5C08)] static LAST_K: u8;
    #[at(0x5C48)] static BORDCR { db 7; }
}

#[test]
fn only_a_program_that_enters_the_rom_gets_its_environment() {
    for (body, expected) in [
        (code! { call 0x0D6B; }, true),
        (code! { rst 0x10; }, true),
        (code! { ld a, 'A'; call print_character; }, true),
        (code! { ld hl, 0x0D6B; #[targets(0x0D6B)] jp (hl); }, true),
        (code! { ei; halt; }, true),
        (code! { im 2; ei; halt; }, false),
        (code! { ld hl, 0x0D6B; }, false),
        (code! { rst 0; }, false),
    ] {
        let mut linker = create_linker(body);
        assert_eq!(has_rom_environment(&linker), expected, "{}", linker.link().unwrap().lst());
        assert_eq!(has_rom_environment(linker.uses_rom(!expected)), !expected);
    }
}

#[test]
fn pinned_variable_names_a_system_variable_and_pinned_data_replaces_one() {
    let machine = boot(create_linker(code! { rst 0x10; }).keep(ATTR_P).keep(BORDCR));
    assert_eq!([machine.peek(0x5C8D), machine.peek(0x5C48), machine.peek(0x5C8F)], [0x38, 7, 0x38]);
}

#[test]
fn floating_sections_avoid_the_system_variables() {
    let buffer = Section::variable("buffer", 0x2000).bank(5);
    let image = create_linker(code! { rst 0x10; }).keep(&buffer).link().unwrap();
    assert_eq!(image.address(&buffer), 0x5D80);
}

/// Prints a character, a number through the calculator, and then the first key that is pressed.
fn create_printing_program() -> (Image, u16) {
    let printed = Label::new();
    let body = code! {
        ld a, 2;
        call 0x1601;
        ld a, 'H';
        rst 0x10;
        ld bc, 12345;
        call 0x2D2B;
        call 0x2DE3;
    { printed }:
        ei;
    wait:
        ld a, (LAST_K);
        or a;
        jr z, wait;
        rst 0x10;
    };
    let image = create_linker(body).link().unwrap();
    let address = image.address(printed);
    (image, address)
}

#[test]
#[ignore = "needs SkoolKit"]
fn real_rom_prints_and_reads_keys_from_a_snapshot() {
    for name in ["48", "128-1", "plus2-1"] {
        let mut machine =
            Machine::from_sna(Model::Spectrum128, &create_printing_program().0.sna()).unwrap();
        machine.set_rom(1, &read_sinclair_rom(name));
        machine.hold_keys(&[Key::Q]);
        machine.run_frames(20);
        assert_eq!(read_text_row(machine.bank(5), 0).trim(), "H12345q", "{name}");
    }
}

#[test]
#[ignore = "needs SkoolKit"]
fn real_rom_prints_from_a_tape_with_the_default_cover() {
    let (image, printed) = create_printing_program();
    let memory = load_in_skoolkit(&image.tap(&TapeCover::default()).unwrap(), "128", printed);
    assert!(read_text_row(&memory, 0).starts_with("H12345"));
}
