//! The stack's depth, and the memory that it is in.

use super::{assert_link_refused, assert_refused, run_routine};
use xeo3_codegen::prelude::*;

z80! {
    static SAVED_SP: u16;
    static FIXED_STACK: [u16; 8];
    #[bank(1)] static PAGED_STACK: [u16; 8];

    fn do_nothing { ret; }
    #[clobbers(a, bc)] fn page_three { page(3); ret; }

    #[gives(a)] #[clobbers(bc)]
    fn pushes_and_pops_in_loops {
        ld bc, 0x0300;
    down:
        push bc;
        djnz down;
        xor a;
        ld c, 3;
        ld b, 0;
    up:
        ex (sp), hl;
        add a, h;
        pop hl;
        dec c;
        jr nz, up;
        ret;
    }

    /// Pushes the binary digits of `a`, and pops them to count the ones.
    #[takes(a)] #[gives(a)] #[clobbers(b, hl)]
    fn count_ones {
        ld b, 0;
    down:
        push af;
        inc b;
        srl a;
        jr nz, down;
    up:
        pop hl;
        srl h;
        adc a, 0;
        djnz up;
        #[stack_depth(0)] ret;
    }

    #[gives(a)] #[clobbers(b, hl)]
    fn counts_ones { ld a, 0b1011; scf; jp count_ones; }

    #[gives(a)] fn discards_a_word { push hl; inc sp; inc sp; ld a, 4; ret; }
    #[gives(a)] #[clobbers(l)] fn passes_one_byte { ld l, 5; push hl; dec sp; pop af; inc sp; ret; }

    #[takes(a)] #[clobbers(hl)]
    fn abort_if_zero { or a; ret nz; pop hl; #[unwinds] ret; }

    #[gives(a)] #[clobbers(hl)]
    fn aborts { ld a, 1; call abort_if_zero; xor a; call abort_if_zero; ld a, 9; ret; }
}

fn page(bank: u8) -> Code {
    code! { ld bc, 0x7FFD; ld a, bank; out (c), a; }
}

#[test]
fn stack_idioms_link_and_run() {
    let cases = [
        (pushes_and_pops_in_loops, 6),
        (counts_ones, 3),
        (discards_a_word, 4),
        (passes_one_byte, 5),
        (aborts, 0),
    ];
    for (routine, expected) in cases {
        assert_eq!(run_routine(routine).a(), expected, "{routine:?}");
    }
}

#[test]
fn unbalanced_stack_idioms_are_refused() {
    let cases = [
        (
            code! { ld b, 3; down: push af; djnz down; ld b, 2; up: pop af; djnz up; },
            "the stack is unbalanced",
        ),
        (code! { push hl; inc sp; }, "returns with 1 byte still pushed"),
        (code! { pop hl; }, "mark it `#[unwinds]`"),
        (code! { push hl; xor a; call abort_if_zero; pop hl; }, "returns with 1 word still pushed"),
        (
            code! { push hl; #[stack_depth(0)] nop; },
            "`#[stack_depth(0)]` is false: the routine has 1 word pushed",
        ),
        (
            code! { down: push af; djnz down; ret z; #[stack_depth(0)] nop; },
            "its depth is unknown at this return",
        ),
    ];
    for (code, expected) in cases {
        assert_refused(
            Section::routine("routine", code! { { code } ret; })
                .takes(Regs::ALL)
                .clobbers(Regs::ALL),
            expected,
        );
    }
}

#[test]
fn unwinding_checks_the_callers_results() {
    let code = code! { xor a; call abort_if_zero; ld de, 1; ret; };
    let caller = Section::routine("caller", code).gives(Regs::DE).clobbers(Regs::A | Regs::HL);
    assert_refused(caller, "gives de, which is not defined on every path to `call abort_if_zero`");
}

#[test]
fn push_through_borrowed_sp_is_a_use() {
    let create_routine = |code: Code| {
        let code =
            code! { ld (SAVED_SP), sp; ld sp, FIXED_STACK + 16; { code } ld sp, (SAVED_SP); ret; };
        Section::routine("fill", code).borrows_sp()
    };
    assert!(Linker::new(create_routine(code! { push de; pop de; })).link().is_ok());
    assert_refused(create_routine(code! { push de; }), "uses de as input");
}

fn create_program(code: Code) -> Linker {
    Linker::new(Section::routine("start", code! { { code } stop: jr stop; }).never_returns())
}

#[test]
fn stack_is_set_before_use() {
    let forever =
        Section::routine("forever", code! { again: call do_nothing; jr again; }).never_returns();
    for code in
        [code! { call do_nothing; }, code! { push hl; }, code! { ei; }, code! { jp { forever }; }]
    {
        assert_link_refused(&create_program(code.clone()), "the stack before SP is set");
        assert!(create_program(code.clone()).stack(FIXED_STACK + 16).link().is_ok());
        assert!(create_program(code! { ld sp, 0xC000; { code } }).link().is_ok());
    }
}

#[test]
fn stack_is_never_paged_out_while_in_use() {
    let accepted = [
        code! { ld sp, PAGED_STACK + 16; page(1); call do_nothing; },
        code! { page(1); ld sp, PAGED_STACK + 16; push hl; page(3); page(1); pop hl; },
        code! { ld sp, 0; page(3); call page_three; },
    ];
    for code in accepted {
        create_program(code).link().unwrap();
    }
    let refused = [
        code! { ld sp, PAGED_STACK + 16; call do_nothing; },
        code! { page(1); ld hl, PAGED_STACK + 16; ld sp, hl; call page_three; },
        code! { ld sp, 0xFF00; push hl; page(3); pop hl; },
        code! { ld sp, 0; push hl; ei; page(3); },
    ];
    for code in refused {
        assert_link_refused(&create_program(code), "the stack while it is paged out");
    }
    assert_link_refused(
        create_program(code! { call page_three; }).stack(0),
        "it is in bank 0, and bank 3",
    );
}
