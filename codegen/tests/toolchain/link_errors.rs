//! The linker's error messages.

use crate::support::{format_errors, get_link_errors};
use expect_test::expect;
use xeo3_codegen::prelude::*;

z80! {
    #![bank(4)]

    static TILES: [u8; 9000];
    static MAP: [u8; 7000];
    static TUNE: [u8; 500];
    static SCORE: u16;
    static TOO_MUCH { dw TILES, MAP, TUNE, SCORE; }

    #[at(0xC000)] static FIRST: [u8; 16];
    #[at(0xC00F)] static OVERLAPPING { dw FIRST; }
    #[at(0xFFFF)] static PAST_THE_END: u16;
    #[at(0xE000)] static WALL: u8;
    static NO_GAP { dw WALL; ds 9000; }

    #[bank(8)] static NO_SUCH_BANK: u8;
    #[at(0x8000)] static WRONG_SLOT: u8;
    #[align(3)] static ODD: u8;
    #[at(0xC001)] #[align(2)] static MISALIGNED: u8;
    #[no_page_cross] static LONG: [u8; 257];
    static IMPOSSIBLE { dw NO_SUCH_BANK, WRONG_SLOT, ODD, MISALIGNED, LONG; }

    #[same_page(TUNE)] static CROWDED: u8;
    extern static LEVELS;
}

#[test]
fn full_bank_error_gives_excess_and_largest_sections() {
    expect![[r#"
        «static TUNE: [u8; 500];»: `TUNE` (500 bytes) does not fit
          bank 4 is 126 bytes too small
             9000  TILES
             7000  MAP
                8  TOO_MUCH
                2  SCORE
    "#]]
    .assert_eq(&get_link_errors(TOO_MUCH));
}

#[test]
fn unplaceable_sections_are_refused() {
    expect![[r#"
        «#[at(0xC00F)] static OVERLAPPING { dw FIRST; }»: `OVERLAPPING` (2 bytes) does not fit
          bank 4 is occupied at that address
               16  FIRST
        «#[at(0xFFFF)] static PAST_THE_END: u16;»: `PAST_THE_END` (2 bytes) does not fit
          bank 4 ends 1 byte too soon
        «static NO_GAP { dw WALL; ds 9000; }»: `NO_GAP` (9002 bytes) does not fit
          bank 4 has 16383 bytes free, but no gap that meets the constraints (the largest is 8192)
                1  WALL
        «#[same_page(TUNE)] static CROWDED: u8;»: `CROWDED` cannot share that page: together they take 501 bytes
    "#]].assert_eq(&[OVERLAPPING, PAST_THE_END, NO_GAP, CROWDED].map(get_link_errors).concat());
}

#[test]
fn impossible_constraints_are_refused() {
    expect![[r#"
        «#[bank(8)] static NO_SUCH_BANK: u8;»: `NO_SUCH_BANK` asks for a bank that does not exist; they are 0 to 7
        «#[at(0x8000)] static WRONG_SLOT: u8;»: `WRONG_SLOT` cannot be at 0x8000, for bank 4 is not addressed there
        «#[align(3)] static ODD: u8;»: `ODD` cannot align to 3; it must be a power of two up to 16384
        «#[at(0xC001)] #[align(2)] static MISALIGNED: u8;»: `MISALIGNED` cannot be at 0xC001 and aligned to 2
        «#[no_page_cross] static LONG: [u8; 257];»: `LONG` cannot stay within a page, for it is 257 bytes long
    "#]].assert_eq(&get_link_errors(IMPOSSIBLE));
}

#[test]
fn only_extern_statics_are_defined_and_all_must_be() {
    let mut linker = Linker::new(LEVELS);
    linker.define(TUNE, Code::default());
    expect![[r#"
        «extern static LEVELS;»: `LEVELS` has no contents; give them with `linker.define(LEVELS, code)`
        «let mut linker = Linker::new(LEVELS);»: only an `extern` item can be defined
    "#]].assert_eq(&format_errors(linker.link()));
}

#[test]
fn errors_in_generated_code_name_their_line() {
    let (pair, count) = (Reg16::BC, -1);
    let once = code! { again: djnz again; };
    let code = code! {
        ex de, { pair };
        ld a, 1 + { pair };
        ds count;
        ds TUNE;
        bit which @ 0, a;
        #[loops(3, 2)] ldir;
        #[loops(2)] db 0;
        { [&once, &once] };
    };
    expect![[r#"
        «let once = code! { again: djnz again; };»: `again` is placed twice in `the fragment`
        «ex de, { pair };»: the Z80 has no `ex de, bc`; it has:
          ex de, hl
        «ld a, 1 + { pair };»: expected a number, found `bc`
        «ds count;»: `ds -1` is out of range (0 to 65536)
        «ds TUNE;»: `ds` needs a number that is known before linking
        «bit which @ 0, a;»: only an operand with bytes of its own can be named with `@`
        «#[loops(3, 2)] ldir;»: a loop cannot run from 3 to 2 times
        «#[loops(2)] db 0;»: this attribute needs an instruction
    "#]]
    .assert_eq(&format_errors(code.assemble()));
}

#[test]
fn unresolved_references_are_refused() {
    let lost = Label::new();
    let code = code! {
        jp lost;
        ld hl, TUNE;
    };
    expect![[r#"
        «jp lost;»: this label is never placed in a section that is linked
        «ld hl, TUNE;»: `TUNE` is not linked
    "#]]
    .assert_eq(&format_errors(code.assemble()));
}
