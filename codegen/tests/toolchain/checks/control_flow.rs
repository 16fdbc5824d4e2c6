//! Inline data, skipped instructions and jump tables.

use super::{assert_refused, run_routine};
use crate::support::link;
use xeo3_codegen::prelude::*;

/// Adds the bytes after the call to `e`, up to a zero, and returns past them.
fn sum_inline_bytes() -> Code {
    code! {
        ex (sp), hl;
    next:
        ld a, (hl);
        inc hl;
        or a;
        jr z, done;
        add a, e;
        ld e, a;
        jr next;
    done:
        ex (sp), hl;
        ret;
    }
}

z80! {
    #![takes(e)]
    #![gives(e)]
    #![clobbers(a)]

    #[inline_data] fn sum { sum_inline_bytes(); }
    #[trusted] fn trusted_sum { sum_inline_bytes(); }
    fn unmarked_sum { sum_inline_bytes(); }
    #[inline_data] #[clobbers(hl)] fn load_inline_byte { pop hl; ld e, (hl); inc hl; jp (hl); }
}

fn create_routine(code: Code) -> Section {
    Section::routine("routine", code! { ld e, 0; { code } ret; }).clobbers(Regs::ALL)
}

#[test]
fn data_may_follow_a_call() {
    let cases = [
        code! { call sum; db 3, 4, 0; },
        code! { #[inline_data] call trusted_sum; db 3, 4, 0; },
        code! { call load_inline_byte; db 7; },
        code! { #[inline_data] call local; db 3, 4, 0; ret; local: sum_inline_bytes(); },
    ];
    for code in cases {
        assert_eq!(run_routine(create_routine(code).gives(Regs::E)).e(), 7);
    }
    link(create_routine(code! { #[inline_data] rst 0x28; db 0xA1, 0x38; }));
}

#[test]
fn inline_data_must_match_the_callee() {
    let cases = [
        (code! { call unmarked_sum; db 0; }, "mark it `#[inline_data]`"),
        (code! { rst 0x28; db 0x38; }, "mark it or this call `#[inline_data]`"),
        (code! { call sum; }, "no data follows this call"),
        (
            code! { call load_inline_byte; dw 7; },
            "returns 1 byte past this call, but the data after it has 2 bytes",
        ),
        (code! { xor a; call z, sum; db 0; }, "no instruction of `routine` follows this one"),
        (code! { jp load_inline_byte; }, "this returns past the call of `routine`"),
    ];
    cases.into_iter().for_each(|(code, expected)| assert_refused(create_routine(code), expected));
}

#[test]
fn opcode_as_data_skips_an_instruction() {
    let code = code! { or 1; jr z, two; ld e, 1; db opcode!(ld hl, 0); two: ld e, 2; ret; };
    let routine = Section::routine("routine", code).takes(Regs::A).gives(Regs::E);
    assert_eq!(run_routine(routine.clone().clobbers(Regs::A | Regs::HL)).e(), 1);
    assert_refused(routine.clobbers(Regs::A), "destroys hl");
}

z80! {
    #[clobbers(a)] fn clear_a { xor a; ret; }
    #[clobbers(ix)] fn clear_ix { ld ix, 0; ret; }
    #[clobbers(hl)] fn clear_hl { ld hl, 0; ret; }

    static HANDLERS { dw clear_a, clear_ix; }
    static RECORDS { dw clear_a, 1000, clear_a, 2000; }
    static WITH_ROM_ENTRY { dw clear_a, 0x0DAF; }
    static JUMPS { jp clear_a; jp clear_ix; }
}

/// Jumps through the word at offset `de` of `table`.
fn create_dispatcher(table: Label, targets: &[Label]) -> Section {
    let code = code! {
        ld hl, table;
        add hl, de;
        ld a, (hl);
        inc hl;
        ld h, (hl);
        ld l, a;
        #[targets(..targets)] jp (hl);
    };
    Section::routine("dispatch", code).takes(Regs::DE).clobbers(Regs::A | Regs::HL)
}

#[test]
fn every_table_entry_is_a_target() {
    link(create_dispatcher(HANDLERS, &[clear_a, clear_ix]).clobbers(Regs::IX));
    link(create_dispatcher(RECORDS, &[RECORDS]));

    assert_refused(create_dispatcher(HANDLERS, &[clear_a]), "no jump lists its entry `clear_ix`");
    assert_refused(create_dispatcher(HANDLERS, &[HANDLERS]), "destroys ix");
    assert_refused(create_dispatcher(WITH_ROM_ENTRY, &[WITH_ROM_ENTRY]), "destroys bc, de, ix");
}

#[test]
fn indirect_transfers_are_checked() {
    let cases = [
        (code! { ld hl, JUMPS; add hl, de; #[targets(JUMPS)] jp (hl); }, "destroys ix"),
        (code! { ld hl, clear_ix; #[targets(clear_a)] jp (hl); }, "destroys ix"),
        (
            code! { ld hl, clear_a; call clear_hl; #[targets(clear_a)] jp (hl); },
            "uses hl, which `call clear_hl`",
        ),
        (code! { push bc; #[targets(clear_a)] ret; }, "uses bc as input"),
        (code! { ld (hook + 1), de; hook: jp clear_a; }, "this operand is self-modified"),
    ];
    for (code, expected) in cases {
        assert_refused(
            Section::routine("routine", code).takes(Regs::DE).clobbers(Regs::A | Regs::HL),
            expected,
        );
    }
}

#[test]
fn long_call_chain_links() {
    let mut callee = Expr::from(clear_a);
    for index in 0..3000 {
        let routine = Section::routine(format!("routine_{index}"), code! { call { callee }; ret; });
        callee = routine.clobbers(Regs::A).into();
    }
    assert_eq!(link(callee.clone()).t_states(callee).unwrap().max, Some(3000 * 27 + 14));
}
