//! Inputs and results, on every path and bit by bit.

use super::{assert_refused, run_routine};
use crate::support::link;
use xeo3_codegen::prelude::*;

z80! {
    static RESULT: u16;

    #[clobbers(all)] fn clobber_all { ret; }
    #[takes(a)] #[gives(zero)] fn test_low_bit { bit 0, a; ret; }
    #[takes(a)] #[gives(a)] fn add_one { inc a; ret; }
    #[takes(af)] fn return_if_zero { ret z; ret; }
    #[takes(af)] #[gives(af)] fn keep_carry { inc a; ret; }

    #[takes(a)] #[gives_if(nz, hl)]
    fn find { or a; ret z; ld hl, 0x1234; ret; }

    #[takes(a)] #[gives_if(nz, hl)]
    fn find_indirectly { call find; ret; }

    #[at(0x0BB0)] #[takes(a)] #[gives(de)] #[clobbers(a)] #[max_t(100)]
    extern fn rom_routine;
    #[at(0x0010)] #[takes(a)] #[clobbers(a)]
    extern fn rom_restart;
}

/// A routine with no inputs that may clobber anything.
fn create_routine(code: Code) -> Section {
    Section::routine("routine", code! { { code } ret; }).clobbers(Regs::ALL)
}

#[test]
fn register_read_on_any_path_is_an_input() {
    let cases = [
        (code! { again: ld (hl), 1; inc hl; djnz again; }, "b, hl"),
        (code! { xor a; jr z, skip; ld e, a; skip: ld a, e; ld (RESULT), a; }, "e"),
        (code! { xor a; jr z, skip; ex de, hl; skip: ld (hl), a; }, "de, hl"),
        (code! { push bc; pop af; ret z; }, "c"),
        (code! { push af; pop bc; bit 6, c; ret z; }, "flags"),
        (code! { scf; ret m; }, "other_flags"),
        (
            code! { xor a; call return_if_zero; ex af, af; ld a, 1; call return_if_zero; },
            "flags_alt",
        ),
    ];
    for (code, inputs) in cases {
        assert_refused(create_routine(code), &format!("uses {inputs} as input"));
    }
}

#[test]
fn port_instructions_read_the_high_address_byte() {
    let cases = [
        (code! { in a, (0xFE); }, "a"),
        (code! { ld c, 0xFE; in a, (c); }, "b"),
        (code! { ld c, 0xFD; xor a; out (c), a; }, "b"),
        (code! { ld c, 0xFD; ld hl, RESULT; outi; }, "b"),
        (code! { ld c, 0xFE; ld hl, RESULT; ini; }, "b"),
    ];
    for (code, input) in cases {
        assert_refused(create_routine(code), &format!("uses {input} as input"));
    }
    // The joystick and the border ignore it.
    link(create_routine(code! { in a, (0x1F); ld c, 0xFE; out (c), a; }));
}

#[test]
fn ignored_operands_are_not_inputs() {
    let cases = [
        (code! { ld a, 0x54; rra; and 0x7F; }, 0x2A),
        (code! { ld a, 0x54; rra; rra; add a, 3; and 0x3F; }, 0x18),
        (code! { ld a, 0x54; rra; call add_one; and 0x7F; }, 0x2B),
        (code! { ld a, 2; rra; call test_low_bit; ld a, 1; ret nz; xor a; }, 1),
        (code! { ld e, 0x31; ld b, 8; again: rr e; rl c; djnz again; ld a, c; }, 0x8C),
        (code! { or a; ld hl, 9; ld de, 2; sbc hl, de; ld a, l; }, 7),
        (code! { ld hl, RESULT; ld d, h; ld e, l; ld (hl), 5; ldi; ld a, (RESULT); }, 5),
        (code! { scf; sbc a, a; }, 0xFF),
        (code! { ld a, 8; rra; call local; and 0x7F; ret; local: inc a; }, 5),
        (
            code! { ld a, 6; ld hl, RESULT; ld de, RESULT; ld bc, 1; call local; ret; local: ldi; ret po; },
            6,
        ),
        (code! { call clobber_all; ld a, 3; call keep_carry; }, 4),
    ];
    for (code, expected) in cases {
        assert_eq!(run_routine(create_routine(code).gives(Regs::A)).a(), expected);
    }
}

#[test]
fn ignored_operands_are_inputs_if_their_bits_are_used() {
    let cases = [
        (code! { ld a, 1; rra; ld (RESULT), a; }, "carry"),
        (code! { ld a, 1; rla; call test_low_bit; ret z; }, "carry"),
        (code! { ld a, 1; rra; call add_one; ld (RESULT), a; }, "carry"),
        (code! { ld hl, RESULT; rl (hl); }, "carry"),
        (code! { ld b, 7; again: scf; rl c; djnz again; ld a, c; ld (RESULT), a; }, "c"),
        (code! { ld hl, RESULT; ld de, RESULT; xor a; ldi; ret po; }, "bc"),
        (code! { or a; ret z; }, "a"),
    ];
    for (code, input) in cases {
        assert_refused(create_routine(code), &format!("uses {input}"));
    }
}

#[test]
fn result_must_be_defined_on_every_path() {
    let cases = [
        code! { xor a; ret z; ld hl, 1; },
        code! { xor a; jr z, skip; ld hl, 1; skip: },
        code! { ld hl, 1; call clobber_all; },
        code! { ex de, hl; },
        code! { ld hl, 1; rr h; },
        code! { xor a; call find; },
    ];
    for code in cases {
        assert_refused(create_routine(code).gives(Regs::HL), "which is not defined on every path");
    }
}

#[test]
fn conditional_result_is_defined_after_its_test() {
    let tested = code! { ld a, 1; call find_indirectly; jr nz, found; ld hl, 0; found: };
    assert_eq!(run_routine(create_routine(tested).gives(Regs::HL)).hl, 0x1234);

    let cases = [
        code! { xor a; call find; ld (RESULT), hl; },
        code! { xor a; call find; ret nz; ld (RESULT), hl; },
        code! { xor a; call find; or a; ret z; ld (RESULT), hl; },
        // DE is the result of the previous call.
        code! { ld de, 0; xor a; again: call find; ex de, hl; jr z, again; ld (RESULT), hl; },
    ];
    cases
        .into_iter()
        .for_each(|code| assert_refused(create_routine(code), "uses hl, which `call find`"));
    let never_set =
        create_routine(code! { ld a, (RESULT); or a; ret z; }).gives_if(Cond::NZ, Regs::HL);
    assert_refused(never_set, "gives hl, which is not defined");
}

#[test]
fn opposite_increments_preserve_a_register() {
    let peek = |code| {
        Section::routine("peek", code! { inc hl; ld a, (hl); { code } ret; })
            .takes(Regs::HL)
            .gives(Regs::A)
    };
    link(peek(code! { dec hl; }));
    assert_refused(peek(code! { dec l; }), "destroys h,");
}

#[test]
fn bare_address_clobbers_everything() {
    let code = code! { ld b, 3; again: call 0x0DAF; djnz again; };
    assert_refused(create_routine(code), "uses b, which `call 0x0DAF`");
    // A wrapper's `gives` declares the result of the address that it calls.
    link(create_routine(code! { call 0x028E; }).gives(Regs::DE));
}

#[test]
fn rom_address_can_have_a_contract() {
    let code = code! { ld b, 3; again: xor a; call rom_routine; ld (RESULT), de; djnz again; ret; };
    let routine = Section::routine("routine", code).clobbers(Regs::A | Regs::B | Regs::DE);
    let image = link(&routine);
    assert_eq!(image.bytes(&routine)[3..6], [0xCD, 0xB0, 0x0B]);
    assert_eq!(
        image.t_states(&routine).unwrap().max,
        Some(7 + 3 * (4 + 17 + 100 + 20 + 13) - 5 + 10)
    );
    assert!(image.sections().iter().all(|section| section.name != "rom_routine"));

    // Once it is linked, the contract also covers the bare address.
    assert_refused(
        create_routine(code! { xor a; rst rom_restart; rst 0x10; }),
        "uses a, which `rst rom_restart`",
    );
}
