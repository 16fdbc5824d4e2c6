//! The bank at 0xC000.

use super::{assert_link_refused, assert_refused};
use crate::support::{create_machine, get_link_errors, link};
use expect_test::expect;
use xeo3_codegen::prelude::*;

fn page(bank: impl Into<Expr>) -> Code {
    let bank = bank.into();
    code! { ld bc, 0x7FFD; ld a, bank; out (c), a; }
}

z80! {
    #![clobbers(a, bc)]

    #[bank(1)] static FAR { db 10; }
    #[bank(3, 4)] static IN_THREE_OR_FOUR { db 20; }
    #[mirrored(5, 7)] static ON_BOTH { db 30; }
    #[bank(7)] static ONLY_SEVEN: u8;

    #[bank(1)] #[gives(d)]
    fn read_far { ld a, (FAR); ld d, a; ret; }

    #[needs(bank(IN_THREE_OR_FOUR))] #[gives(e)]
    fn read_three_or_four { ld a, (IN_THREE_OR_FOUR); ld e, a; ret; }

    #[mirrored(5, 7)] #[gives(h)]
    fn read_mirrored { ld a, (ON_BOTH); ld h, a; ret; }

    #[leaves_paged(5, 7)]
    fn page_screen { #[pages(7)] page(7); ret; }

    #[gives(de, h)]
    fn read_all_banks {
        #[pages(1)] page(1);
        call read_far;
        #[pages(bank(IN_THREE_OR_FOUR))] page(bank(IN_THREE_OR_FOUR));
        call read_three_or_four;
        call page_screen;
        jp read_mirrored;
    }

    #[needs(1)] #[gives(d)]
    fn reads_after_restoring {
        call page_and_restore;
        jp read_far;
    }

    fn page_and_restore {
        #[pages(3)] page(3);
        #[pages(restored)] page(1);
        ret;
    }
}

#[test]
fn declared_paging_links_and_runs() {
    for seed in 0..4 {
        let image = Linker::new(read_all_banks).shuffle(seed).link().unwrap();
        let mut machine = create_machine(&image);
        machine.call(image.entry()).unwrap();
        assert_eq!((machine.registers().de, machine.registers().h()), (10 << 8 | 20, 30));
    }
}

#[test]
fn bank_stays_known_after_restoring_callee() {
    assert!(Linker::new(reads_after_restoring).paged(1).link().unwrap().contains(read_far));
}

#[test]
fn loading_paged_address_is_no_access() {
    let routine = Section::routine("point", code! { ld hl, FAR; ret; }).gives(Regs::HL);
    assert_eq!(link(&routine).bytes(&routine), [0x21, 0, 0xC0, 0xC9]);
}

z80! {
    #![clobbers(all)]

    fn reads_without_paging { ld a, (FAR); ret; }
    #[bank(0)] fn calls_across { call read_far; ret; }
    fn ignores_needs { #[pages(1)] page(1); jp read_three_or_four; }
    #[mirrored(5, 7)] fn needs_one_of_two { ld a, (ONLY_SEVEN); ret; }
    #[bank(0)] fn pages_itself_out { call page_screen; ret; }
    #[leaves_paged(0)] fn leaves_another_bank { jp page_screen; }
    #[needs(1)] fn needs_another_bank { ret; }

    #[takes(zero)]
    fn pages_on_one_path {
        jr z, skip;
        #[pages(1)] page(1);
    skip:
        ld hl, (FAR);
        ret;
    }

    #[interrupt]
    fn interrupts_and_pages {
        push af;
        push bc;
        call page_screen;
        pop bc;
        pop af;
        reti;
    }
}

#[test]
fn accesses_to_unmapped_sections_are_refused() {
    let routines =
        [reads_without_paging, calls_across, ignores_needs, needs_one_of_two, pages_on_one_path];
    expect![[r#"
        «fn reads_without_paging { ld a, (FAR); ret; }»: `FAR` needs bank 1 paged in, but bank 0 is paged in here
        «#[bank(0)] fn calls_across { call read_far; ret; }»: `read_far` needs bank 1 paged in, but bank 0 is paged in here
        «fn read_three_or_four { ld a, (IN_THREE_OR_FOUR); ld e, a; ret; }»: `IN_THREE_OR_FOUR` needs bank 3 paged in, but bank 1 is paged in here
        «fn ignores_needs { #[pages(1)] page(1); jp read_three_or_four; }»: `read_three_or_four` needs bank 3 paged in, but bank 1 is paged in here
        «#[mirrored(5, 7)] fn needs_one_of_two { ld a, (ONLY_SEVEN); ret; }»: `ONLY_SEVEN` needs bank 7 paged in, but bank 5 is paged in here
        «ld hl, (FAR);»: `FAR` needs bank 1 paged in, but bank 0 or 1 is paged in here
    "#]].assert_eq(&routines.map(get_link_errors).concat());
}

#[test]
fn false_paging_contracts_are_refused() {
    let routines =
        [pages_itself_out, leaves_another_bank, needs_another_bank, interrupts_and_pages];
    expect![[r#"
        «#[bank(0)] fn pages_itself_out { call page_screen; ret; }»: this may page out `pages_itself_out` while it runs: it leaves bank 5 or 7 paged in
        «#[leaves_paged(0)] fn leaves_another_bank { jp page_screen; }»: `leaves_another_bank` is declared to leave bank 0 paged in, but may leave bank 7
        «#[needs(1)] fn needs_another_bank { ret; }»: `needs_another_bank` needs bank 1 paged in, but bank 0 is paged in here
        «fn interrupts_and_pages {»: `interrupts_and_pages` must restore the paged bank, but may leave bank 5 or 7; mark the write that restores it `#[pages(restored)]`
    "#]].assert_eq(&routines.map(get_link_errors).concat());
}

z80! {
    #![clobbers(a, bc)]

    static SHADOW: u8;
    static PORT: u16;

    fn page_three { page(3); ret; }
    #[takes(a)] fn select_bank { and 7; or 0x10; ld bc, 0x7FFD; out (c), a; ret; }
    #[takes(a, bc)] fn write_port { out (c), a; ret; }
    #[bank(1)] #[takes(a, bc)] fn write_port_from_bank { out (c), a; ret; }
    #[trusted] fn trusted_page_three { #[pages(3)] page(3); ret; }
    #[trusted] fn trusted_call { jp page_three; }
    #[bank(4)] #[at(0xC100)] static BLOB { db 0xC9, 0xC9; }
    #[bank(4)] #[at(0xC200)] #[generated] static ENTRIES { db 0xC9, 0xC9; }
}

/// A routine that is called with bank 1 paged in, runs `code` and then reads from bank 1.
fn create_reader(code: Code) -> Section {
    let body = Section::routine("body", code! { { code } ld a, (FAR); ret; });
    let body = body.takes(Regs::FLAGS).clobbers(Regs::ALL).needs(1);
    Section::routine("caller", code! { page(1); xor a; call { body }; ret; }).clobbers(Regs::ALL)
}

#[test]
fn bank_is_inferred_from_written_value() {
    let cases = [
        code! { call page_three; page(1); },
        code! { call page_three; ld a, 1; call select_bank; },
        code! { call page_three; ld a, (SHADOW); and 0xF8; or 1; ld bc, 0x7FFD; out (c), a; },
        code! { call page_three; ld a, 0x11; out (0xFD), a; },
        code! { ld bc, 0xFFFD; xor a; out (c), a; ld b, 0xBF; ld hl, SHADOW; outi; },
        code! { ld bc, 0xBFFD; xor a; call write_port; ld bc, 0xBFFD; xor a; call write_port_from_bank; },
        code! { ld bc, (PORT); dec bc; xor a; #[pages(unchanged)] out (c), a; },
        code! { call trusted_page_three; page(1); },
    ];
    for code in cases {
        let image = link(create_reader(code));
        let mut machine = create_machine(&image);
        machine.call(image.entry()).unwrap();
        assert_eq!(machine.registers().a(), 10, "{}", image.lst());
    }
}

#[test]
fn unmarked_paging_is_seen() {
    let cases = [
        code! { page(3); },
        code! { call page_three; },
        code! { call z, page_three; },
        code! { ld a, 3; call select_bank; },
        code! { ld a, 0x13; out (0xFD), a; },
        code! { ld bc, 0x80FD; ld hl, SHADOW; outi; },
        code! { ld bc, 0x7FFD; ld a, 3; call write_port; },
        code! { ld bc, (PORT); ld a, 3; out (c), a; },
        code! { ld bc, 0x7FFD; in a, (c); },
        code! { call trusted_page_three; },
        code! { call trusted_call; },
    ];
    cases
        .into_iter()
        .for_each(|code| assert_refused(create_reader(code), "`FAR` needs bank 1 paged in"));
    let through_argument = code! { ld bc, 0x7FFD; ld a, 3; call write_port_from_bank; };
    assert_refused(
        create_reader(through_argument),
        "may write the paging port while paged memory is in use",
    );
}

#[test]
fn false_pages_attributes_are_refused() {
    let cases = [
        code! { #[pages(1)] page(3); },
        code! { #[pages(restored)] page(3); },
        code! { #[pages(unchanged)] page(3); },
        code! { ld a, 3; #[pages(1)] call select_bank; },
        code! { #[pages(1)] call page_three; },
        code! { page(3); #[pages(1)] nop; },
        code! { page(3); #[pages(1)] ret; },
        code! { ld a, 1; jr z, chosen; ld a, 3; chosen: ld bc, 0x7FFD; #[pages(1)] out (c), a; },
    ];
    cases.into_iter().for_each(|code| {
        assert_refused(create_reader(code), "`#[pages(...)]` declares bank 1, but")
    });
    let wrong_port = code! { page(3); ld bc, 0xFFFD; ld a, 1; #[pages(1)] out (c), a; };
    assert_refused(create_reader(wrong_port), "this port is not the paging port");
}

#[test]
fn restoring_a_constant_bank_needs_that_bank_at_entry() {
    let caller = Section::routine("caller", code! { page(4); call page_and_restore; ret; });
    assert_refused(
        caller.clobbers(Regs::ALL),
        "it pages in bank 1, and `page_and_restore` may be entered with bank 4",
    );
}

#[test]
fn recursion_keeps_paging_effects() {
    let reads_before = code! { call local; jr done; local: ld a, (FAR); dec a; call nz, local; page(3); ret; done: page(1); };
    assert!(Linker::new(create_reader(reads_before)).link().is_ok());
    let reads_after = code! { call local; jr done; local: ld a, (SHADOW); or a; call nz, local; ld a, (FAR); page(3); ret; done: page(1); };
    assert_refused(create_reader(reads_after), "`FAR` needs bank 1 paged in, but bank 1 or 3");
}

#[test]
fn pointer_into_unmapped_section_is_refused() {
    let code = code! { ld hl, FAR; inc hl; page(3); ld a, (hl); page(1); };
    assert_refused(create_reader(code), "`FAR` needs bank 1 paged in, but bank 3");
}

#[test]
fn entry_knows_the_snapshot_bank() {
    assert!(Linker::new(reads_without_paging).paged(1).link().is_ok());
    assert_link_refused(Linker::new(reads_without_paging).paged(3), "but bank 3 is paged in here");
}

#[test]
fn bare_address_in_pinned_section_needs_its_bank() {
    for (section, address) in [(BLOB, 0xC101), (ENTRIES, 0xC201)] {
        let caller = Section::routine("caller", code! { call address; ret; }).clobbers(Regs::ALL);
        let mut linker = Linker::new(caller);
        assert!(linker.keep(section).paged(4).link().is_ok());
        assert_link_refused(linker.paged(0), "needs bank 4 paged in, but bank 0");
    }
}

z80! {
    #[interrupt] fn handler_that_pages { push af; push bc; page(3); pop bc; pop af; ei; reti; }
    #[interrupt] #[bank(1)] fn handler_in_bank { ei; reti; }

    #[interrupt]
    fn handler_that_assumes_bank_zero { push af; push bc; page(3); #[pages(restored)] page(0); pop bc; pop af; ei; reti; }
}

#[test]
fn interrupt_handlers_follow_the_paging_rules() {
    let create_linker = |handler: Label, code: Code| {
        let start = Section::routine("start", code! { ld sp, 0xC000; { code } stop: jr stop; });
        Linker::new(start.never_returns()).keep(handler).clone()
    };
    let with_interrupts_off = code! { page(1); ei; halt; di; call page_three; page(1); ei; };
    assert!(create_linker(handler_in_bank, with_interrupts_off).link().is_ok());
    assert!(create_linker(handler_that_assumes_bank_zero, code! { ei; }).link().is_ok());

    assert_link_refused(
        &create_linker(handler_that_pages, code! { ei; }),
        "must restore the paged bank",
    );
    assert_link_refused(
        &create_linker(handler_in_bank, code! { page(1); ei; call page_three; }),
        "`handler_in_bank` needs bank 1 paged in, but here interrupts may be enabled with bank 3",
    );
    assert_link_refused(
        &create_linker(handler_that_assumes_bank_zero, code! { ei; page(1); }),
        "may be entered with bank 1",
    );
}
