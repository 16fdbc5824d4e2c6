//! Minimum and maximum T-states, against the emulated CPU.

use super::assert_refused;
use crate::support::{create_machine, get_link_errors, link};
use expect_test::expect;
use xeo3_codegen::TStates;
use xeo3_codegen::prelude::*;

/// The computed times, and the minimum and maximum that the CPU takes over all values of A.
fn compute_and_measure(routine: impl Into<Expr> + Clone) -> [TStates; 2] {
    let image = link(routine.clone());
    let mut machine = create_machine(&image);
    let times = (0..=255).map(|a| {
        machine.edit_registers(|registers| registers.set_a(a));
        u64::from(machine.call(image.entry()).unwrap())
    });
    let times: Vec<u64> = times.collect();
    let measured = TStates { min: *times.iter().min().unwrap(), max: times.iter().max().copied() };
    [image.t_states(routine).unwrap(), measured]
}

z80! {
    #![takes(a)]
    #![clobbers(a, bc, de, hl)]

    static BUFFER: [u8; 8];

    #[branchless] #[max_t(24)]
    fn straight { inc a; jp next; next: ret; }

    fn branching {
        rra;
        jump c, odd;
        rra;
        call c, straight;
        ret;
    odd:
        rra;
        ret c;
        ld hl, BUFFER;
        ld de, BUFFER + 1;
        ld bc, 7;
        #[loops(7, 7)] ldir;
        ret;
    }

    fn nested {
        and 3;
        inc a;
    rows:
        ld b, 5;
    columns:
        #[loops(5, 5)] djnz columns;
        dec a;
        #[loops(4)] jr nz, rows;
        ret;
    }

    fn sharing_a_header {
        ld bc, 0x0003;
    both:
        #[loops(256, 256)] djnz both;
        dec c;
        #[loops(3, 3)] jp nz, both;
        ret;
    }

    fn tested_at_the_top {
        and 7;
    again:
        ret z;
        dec a;
        #[loops(7)] jr again;
    }

    fn entered_at_the_test {
        and 7;
        jr test;
    body:
        dec a;
    test:
        #[loops(7)] jr nz, body;
        ret;
    }

    fn dispatching {
        ld hl, quick;
        rra;
        jp c, go;
        ld hl, straight;
    go:
        #[targets(quick, straight)] jp (hl);
    quick:
        ret;
    }
}

#[test]
fn times_are_exact() {
    for routine in
        [straight, branching, nested, sharing_a_header, tested_at_the_top, entered_at_the_test]
    {
        let [computed, measured] = compute_and_measure(routine);
        assert_eq!(computed, measured, "{routine:?}");
    }
}

#[test]
fn indirect_jump_time_covers_all_targets() {
    let [computed, measured] = compute_and_measure(dispatching);
    assert_eq!(computed, measured);
}

z80! {
    #![takes(a, bc, de, hl)]
    #![clobbers(a, bc, de, hl)]

    #[max_t(50)] fn too_slow { call straight; ret; }
    #[max_t(99)] fn has_no_bound { again: djnz again; ret; }
    #[max_t(99)] fn copies { ldir; ret; }
    #[max_t(99)] fn waits { halt; ret; }
    #[max_t(99)] fn recursive { dec a; call nz, recursive; ret; }
    #[branchless] fn calls_a_branch { call tested_at_the_top; ret; }

    #[max_t(9999)]
    fn bounds_only_the_inner_loop {
    both:
        #[loops(8)] djnz both;
        dec a;
        jr nz, both;
        ret;
    }
}

#[test]
fn exceeded_and_unprovable_limits_are_refused() {
    let routines = [
        too_slow,
        has_no_bound,
        copies,
        waits,
        recursive,
        calls_a_branch,
        bounds_only_the_inner_loop,
    ];
    expect![[r#"
        «#[max_t(50)] fn too_slow { call straight; ret; }»: `too_slow` can take 51 T-states, which is 1 over its limit of 50
        «#[max_t(99)] fn has_no_bound { again: djnz again; ret; }»: `has_no_bound` has a `#[max_t]`, but no bound: `djnz has_no_bound` at «#[max_t(99)] fn has_no_bound { again: djnz again; ret; }» closes a loop, and needs `#[loops(...)]`
        «#[max_t(99)] fn copies { ldir; ret; }»: `copies` has a `#[max_t]`, but no bound: `ldir` at «#[max_t(99)] fn copies { ldir; ret; }» repeats, and needs `#[loops(...)]`
        «#[max_t(99)] fn waits { halt; ret; }»: `waits` has a `#[max_t]`, but no bound: `halt` at «#[max_t(99)] fn waits { halt; ret; }» waits for an interrupt
        «#[max_t(99)] fn recursive { dec a; call nz, recursive; ret; }»: `recursive` has a `#[max_t]`, but no bound: `dec a` at «#[max_t(99)] fn recursive { dec a; call nz, recursive; ret; }» starts a recursive routine
        «#[branchless] fn calls_a_branch { call tested_at_the_top; ret; }»: `calls_a_branch` is `#[branchless]`, but branches by `ret z` at «ret z;»
        «fn bounds_only_the_inner_loop {»: `bounds_only_the_inner_loop` has a `#[max_t]`, but no bound: `jr nz, bounds_only_the_inner_loop` at «jr nz, both;» closes a loop, and needs `#[loops(...)]`
    "#]].assert_eq(&routines.map(get_link_errors).concat());
}

#[test]
fn unbounded_loop_has_minimum_time() {
    let routine = Section::routine("wait", code! { again: djnz again; ret; })
        .takes(Regs::B)
        .clobbers(Regs::B);
    assert_eq!(link(&routine).t_states(&routine), Some(TStates { min: 18, max: None }));
}

z80! {
    #![takes(a)]
    #![clobbers(a, bc, de, hl)]

    fn counts_with_djnz { ld b, 0; again: djnz again; ret; }
    fn counts_to_negative { ld e, 9; again: dec e; jp p, again; ret; }
    fn counts_up { ld l, 3; again: inc l; inc l; ld a, l; cp 20; jr c, again; ret; }
    fn counts_in_a_pair { ld de, 700; again: dec de; ld a, d; or e; jr nz, again; ret; }
    fn counts_with_ldi { ld hl, BUFFER; ld de, BUFFER; ld bc, 5; again: ldi; jp pe, again; ret; }
    fn counts_with_ldir { ld hl, BUFFER; ld de, BUFFER; ld bc, 8; ldir; ret; }
    fn counts_at_the_top { ld c, 6; again: dec c; ret z; nop; jr again; }
    fn counts_on_the_stack { ld b, 3; outer: push bc; ld b, 4; inner: djnz inner; pop bc; djnz outer; ret; }

    fn counts_from_either_constant {
        rrca;
        ld b, 2;
        jp c, again;
        ld b, 5;
    again:
        djnz again;
        ret;
    }

    fn has_two_back_edges {
        and 1;
        ld c, a;
        ld b, 32;
    again:
        bit 0, c;
        jr nz, odd;
        djnz again;
        ret;
    odd:
        ld e, b;
        djnz again;
        ret;
    }

    fn may_run_zero_times {
        and 7;
        ld b, a;
        inc b;
        jr test;
    again:
        nop;
    test:
        #[loops(0, 7)] djnz again;
        ret;
    }

    fn bounded_at_the_header {
        and 3;
    again:
        #[loops(4)] sub 1;
        ret c;
        jp z, again;
        jp again;
    }
}

#[test]
fn constant_counters_give_exact_times() {
    let routines = [
        counts_with_djnz,
        counts_to_negative,
        counts_up,
        counts_in_a_pair,
        counts_with_ldi,
        counts_with_ldir,
        counts_at_the_top,
        counts_on_the_stack,
    ];
    for routine in routines {
        let [actual, expected] = compute_and_measure(routine);
        assert_eq!(actual, expected, "{routine:?}");
    }
}

#[test]
fn loop_idioms_have_tight_bounds() {
    for routine in [has_two_back_edges, may_run_zero_times, counts_from_either_constant] {
        let [actual, expected] = compute_and_measure(routine);
        assert_eq!(actual, expected, "{routine:?}");
    }
    // The checks do not know that only the last jump back is the short one.
    let [actual, expected] = compute_and_measure(bounded_at_the_header);
    assert_eq!((actual.min, actual.max), (expected.min, expected.max.map(|max| max + 10)));
}

#[test]
fn two_back_edges_with_equal_bounds_are_one_loop() {
    let code = code! {
    again:
        rrca;
        jp c, odd;
        #[loops(32)] djnz again;
        ret;
    odd:
        #[loops(32)] djnz again;
        ret;
    };
    let routine = Section::routine("scan", code).takes(Regs::A | Regs::B).clobbers(Regs::ALL);
    assert_eq!(link(&routine).t_states(&routine).unwrap().max, Some(32 * (4 + 10 + 13) - 5 + 10));
}

z80! {
    #![clobbers(a, bc, de, hl)]

    fn declares_too_few { ld b, 90; again: #[loops(9)] djnz again; ret; }
    fn declares_too_many { ld c, 4; again: dec c; #[loops(5, 9)] jr nz, again; ret; }
    fn copies_too_many { ld hl, BUFFER; ld de, BUFFER; ld bc, 0; #[loops(8)] lddr; ret; }

    /// Three characters: the test runs four times.
    #[max_t(119)]
    fn tests_once_more { ld hl, BUFFER; again: ld a, (hl); or a; ret z; inc hl; #[loops(3)] jr again; }

    #[max_t(999)]
    fn has_patched_counter { ld a, 200; ld (count + 1), a; count: ld b, 2; again: djnz again; ret; }

    #[max_t(999)]
    fn resets_its_counter { ld b, 2; again: ld a, (BUFFER); ld b, a; djnz again; ret; }

    #[max_t(999)]
    fn hangs_in_first_pass { ld b, 2; again: dec b; ret z; wait: jp p, wait; jr again; }
}

#[test]
fn false_loop_bounds_are_refused() {
    assert_refused(
        declares_too_few,
        "declares at most 9, but the constant counter gives 90 iterations",
    );
    assert_refused(
        declares_too_many,
        "declares at least 5, but the constant counter gives 4 iterations",
    );
    assert_refused(
        copies_too_many,
        "declares at most 8, but the constant counter gives 65536 iterations",
    );
    assert_refused(tests_once_more, "can take 134 T-states");
    assert_refused(has_patched_counter, "closes a loop, and needs `#[loops(...)]`");
    assert_refused(hangs_in_first_pass, "closes a loop, and needs `#[loops(...)]`");
    assert_refused(resets_its_counter, "closes a loop, and needs `#[loops(...)]`");
}

z80! {
    #![takes(hl)]
    #![clobbers(hl)]

    fn unrolled { for _ in 0..6 { ld (hl), 0; inc l; } ret; }
    #[takes(ix)] fn enter_unrolled { #[targets(unrolled)] jp (ix); }
}

#[test]
fn unrolled_target_may_be_entered_anywhere() {
    let expected = TStates { min: 8 + 10, max: Some(8 + 6 * 14 + 10) };
    assert_eq!(link(enter_unrolled).t_states(enter_unrolled), Some(expected));
}
