//! Register contracts, and the exact text of their diagnostics.

use crate::support::{create_machine, get_link_errors, link};
use expect_test::expect;
use xeo3_codegen::prelude::*;

z80! {
    static SAVED_SP: u16;
    static WORDS { dw 0x1122, 0x3344; }

    #[takes(a)] #[gives(a)] #[clobbers(b)]
    fn triple {
        ld b, a;
        add a, a;
    pub add_b:
        add a, b;
        ret;
    }

    fn preserve_by_pushing {
        push bc;
        push af;
        xor a;
        call triple;
        pop af;
        pop bc;
        ret;
    }

    #[clobbers(bc_alt, af_alt)]
    fn preserve_by_swapping {
        exx;
        ex af, af;
        ex de, hl;
        ld a, 1;
        ld b, 2;
        call triple.add_b;
        ex de, hl;
        ex af, af;
        exx;
        ret;
    }

    #[preserves(flags)] #[clobbers(e)]
    fn preserve_by_copying {
        ld e, a;
        ld a, 1;
        ld (SAVED_SP), a;
        ld a, e;
        ret;
    }

    #[borrows_sp] #[gives(hl, de)]
    fn read_through_sp {
        ld (saved), sp;
        ld sp, WORDS;
        pop hl;
        ld sp, saved @ 0;
        ld (SAVED_SP), sp;
        ld sp, WORDS + 2;
        pop de;
        ld sp, (SAVED_SP);
        ret;
    }

    #[gives(b)] #[clobbers(hl)]
    fn call_indirectly {
        ld b, 0;
        call twice;
        ld hl, back;
        push hl;
        jp increment_b;
    back:
        ld hl, increment_b;
        #[targets(increment_b)] call jump_to_hl;
        #[targets(increment_b)] call hook @ increment_b;
        pop hl;
        jp (hl);
    twice:
        call once;
    once:
        inc b;
        ret;
    }

    #[takes(b)] #[gives(b)]
    fn increment_b { inc b; ret; }

    fn jump_to_hl { jp (hl); }

    static THREAD { dw add_one, double, add_one, finish; }

    /// Threaded code: the handlers have no contracts of their own.
    #[borrows_sp] #[gives(a)]
    fn interpret {
        push hl;
        ld (finish.stack), sp;
        ld sp, THREAD;
        xor a;
        #[targets(THREAD)] ret;
    }

    fn add_one { inc a; #[targets(THREAD)] ret; }
    fn double { add a, a; pop hl; #[targets(THREAD)] jp (hl); }
    fn finish { ld sp, pub stack @ 0; pop hl; ret; }

    #[generated] #[gives(c)]
    static GENERATED: [u8; 3];

    #[gives(c)] #[clobbers(a, hl)]
    fn run_generated_code {
        ld hl, 9 << 8 | opcode!(ld c, 0);
        ld (GENERATED), hl;
        ld a, opcode!(ret);
        ld (GENERATED + 2), a;
        jp GENERATED;
    }

    #[trusted]
    fn preserve_by_counting { inc hl; dec hl; ret; }

    #[interrupt]
    fn handler {
        push af;
        call preserve_by_pushing;
        call preserve_by_counting;
        pop af;
        ret;
    }
}

/// The values that a routine leaves in A, BC, DE and HL, when they start at zero.
fn run_from_zero(routine: impl Into<Expr>) -> [u16; 4] {
    let image = link(routine);
    let mut machine = create_machine(&image);
    machine.call(image.entry()).unwrap();
    let registers = machine.registers();
    [registers.a().into(), registers.bc, registers.de, registers.hl]
}

#[test]
fn preserved_registers_are_accepted() {
    for routine in [
        preserve_by_pushing,
        preserve_by_swapping,
        preserve_by_copying,
        preserve_by_counting,
        handler,
    ] {
        assert_eq!(run_from_zero(routine), [0; 4]);
    }
}

#[test]
fn borrowed_sp_is_restored() {
    assert_eq!(run_from_zero(read_through_sp), [0, 0, 0x3344, 0x1122]);
}

#[test]
fn local_calls_pushed_addresses_and_trampolines_are_followed() {
    assert_eq!(run_from_zero(call_indirectly)[1], 5 << 8);
}

#[test]
fn threaded_code_has_one_contract() {
    assert_eq!(run_from_zero(interpret), [3, 0, 0, 0]);
}

#[test]
fn generated_code_is_trusted() {
    assert_eq!(run_from_zero(run_generated_code)[1], 9);
}

z80! {
    #[gives(a)]
    fn destroys_more {
        ld hl, 0;
        ld a, 1;
        call triple;
        ret;
    }

    #[takes(carry)]
    fn swaps_on_one_path { ret c; ex de, hl; ret; }

    #[interrupt]
    fn destroys_flags { scf; reti; }

    #[takes(hl)]
    fn jumps_to_clobbering_target { #[targets(preserve_by_pushing, destroys_ix)] jp (hl); }

    fn destroys_ix { ld ix, 0; ret; }

    #[gives(a, hl)]
    fn gives_nothing { xor a; ret; }

    #[takes(hl)]
    fn enters_a_variant { #[targets(variants)] jp (hl); }

    fn variants { ret; align 4; ld c, 0; ret; }
}

#[test]
fn undeclared_clobbers_are_refused() {
    let routines = [
        destroys_more,
        swaps_on_one_path,
        destroys_flags,
        jumps_to_clobbering_target,
        gives_nothing,
        enters_a_variant,
    ];
    expect![[r#"
        «fn destroys_more {»: `destroys_more` destroys b, hl, which `#[clobbers(...)]` does not list
          b: `call triple` at «call triple;»
          hl: `ld hl, 0` at «ld hl, 0;»
        «fn swaps_on_one_path { ret c; ex de, hl; ret; }»: `swaps_on_one_path` destroys de, hl, which `#[clobbers(...)]` does not list
          de, hl: swapped with or copied from another register
        «fn destroys_flags { scf; reti; }»: `destroys_flags` destroys carry, other_flags, which an interrupt handler must preserve
          carry, other_flags: `scf` at «fn destroys_flags { scf; reti; }»
        «fn jumps_to_clobbering_target { #[targets(preserve_by_pushing, destroys_ix)] jp (hl); }»: `jumps_to_clobbering_target` destroys ix, which `#[clobbers(...)]` does not list
          ix: `ld ix, 0` at «fn destroys_ix { ld ix, 0; ret; }»
        «fn gives_nothing { xor a; ret; }»: `gives_nothing` gives hl, which is not defined on every path to `ret` at «fn gives_nothing { xor a; ret; }»
          hl: not set, or computed from an undeclared input
        «fn enters_a_variant { #[targets(variants)] jp (hl); }»: `enters_a_variant` destroys c, which `#[clobbers(...)]` does not list
          c: `ld c, 0` at «fn variants { ret; align 4; ld c, 0; ret; }»
    "#]].assert_eq(&routines.map(get_link_errors).concat());
}

z80! {
    #[clobbers(a, b)]
    fn clobbers_its_counter {
        ld a, 1;
        ld b, 8;
    again:
        call triple;
        djnz again;
        ret;
    }

    #[clobbers(a, b)]
    fn tests_clobbered_flag {
        xor a;
        call triple;
        ret z;
        ret;
    }

    #[clobbers(a, b)]
    fn has_undeclared_inputs {
        ld (hl), 0;
        jp triple;
    }
}

#[test]
fn undefined_uses_are_refused() {
    expect![[r#"
        «djnz again;»: `djnz clobbers_its_counter.again` uses b, which `call triple` at «call triple;» destroys; if that is a result, list it in `#[gives(...)]`
        «ret z;»: `ret z` uses zero, which `call triple` at «call triple;» destroys; if that is a result, list it in `#[gives(...)]`
        «fn has_undeclared_inputs {»: `has_undeclared_inputs` uses a, hl as input, which `#[takes(...)]` does not list
          a: `add a, a` at «add a, a;»
          hl: `ld (hl), 0` at «ld (hl), 0;»
    "#]].assert_eq(&[clobbers_its_counter, tests_clobbered_flag, has_undeclared_inputs].map(get_link_errors).concat());
}

z80! {
    #[takes(zero)]
    fn returns_early {
        push hl;
        ret z;
        pop hl;
        ret;
    }

    #[takes(b)] #[clobbers(b)]
    fn pushes_in_a_loop {
        push hl;
        djnz pushes_in_a_loop;
        pop hl;
        ret;
    }

    #[clobbers(hl)]
    fn pops_too_much {
        pop hl;
        pop hl;
        ret;
    }

    fn changes_sp {
        ld (SAVED_SP), sp;
        ld sp, WORDS;
        ld sp, (SAVED_SP);
        ret;
    }

    #[borrows_sp]
    fn restores_from_elsewhere {
        ld (SAVED_SP), sp;
        ld sp, (WORDS);
        ret;
    }
}

#[test]
fn unbalanced_stacks_are_refused() {
    let routines =
        [returns_early, pushes_in_a_loop, pops_too_much, changes_sp, restores_from_elsewhere];
    expect![[r#"
        «ret z;»: the stack is unbalanced: this returns with 1 word still pushed; if it is a jump, list its `#[targets(...)]`
        «djnz pushes_in_a_loop;»: the stack is unbalanced: this path reaches `push hl` at «push hl;» with 1 word pushed, and another with 0 words; if a later loop balances it, declare `#[stack_depth(...)]` after that
        «pop hl;»: the stack is unbalanced: this pops more than the routine has pushed
        «ret;»: the stack is unbalanced: this returns after the return address was popped; if it returns to the caller's caller, mark it `#[unwinds]`
        «ld sp, WORDS;»: this changes SP, so the routine must be `#[borrows_sp]` or `#[never_returns]`
        «ret;»: this returns while SP is borrowed; load SP from where it was saved, mark the load `#[restores_sp]` or, if this is a jump, list its `#[targets(...)]`
    "#]].assert_eq(&routines.map(get_link_errors).concat());
}

z80! {
    fn has_no_return { nop; }
    #[takes(hl)] fn jumps_without_targets { jp (hl); }
    fn calls_without_targets { call hook @ preserve_by_pushing; ret; }
    fn calls_data { call WORDS; ret; }
    fn jumps_into_an_instruction { jp destroys_ix + 1; }
    #[never_returns] fn returns_anyway { ret; }
}

#[test]
fn invalid_control_flow_is_refused() {
    let routines = [
        has_no_return,
        jumps_without_targets,
        calls_without_targets,
        calls_data,
        jumps_into_an_instruction,
        returns_anyway,
    ];
    expect![[r#"
        «fn has_no_return { nop; }»: no instruction of `has_no_return` follows this one; end it with `ret` or a jump
        «#[takes(hl)] fn jumps_without_targets { jp (hl); }»: `#[targets(...)]` must list the destinations of this jump
        «fn calls_without_targets { call hook @ preserve_by_pushing; ret; }»: this operand is self-modified, so `#[targets(...)]` must list its destinations
        «fn calls_data { call WORDS; ret; }»: `WORDS` holds no code; if the program writes code there, mark it `#[generated]`
        «fn destroys_ix { ld ix, 0; ret; }»: `destroys_ix` destroys ix, which `#[clobbers(...)]` does not list
          ix: `ld ix, 0` at «fn destroys_ix { ld ix, 0; ret; }»
        «fn jumps_into_an_instruction { jp destroys_ix + 1; }»: no instruction starts at byte 1 of `destroys_ix`
        «#[never_returns] fn returns_anyway { ret; }»: `returns_anyway` is `#[never_returns]`, but returns by `ret` at «#[never_returns] fn returns_anyway { ret; }»
        «#[never_returns] fn returns_anyway { ret; }»: this uses the stack before SP is set; add `ld sp, ...` or `Linker::stack`
    "#]].assert_eq(&routines.map(get_link_errors).concat());
}
