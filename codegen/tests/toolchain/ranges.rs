//! Relative jumps and index offsets at their limits.

use crate::support::{format_errors, link};
use expect_test::expect;
use xeo3_codegen::prelude::*;

const EDGES: [(i32, bool); 4] = [(-129, false), (-128, true), (127, true), (128, false)];

/// `jump`, placed so that a two-byte jump would go `distance` bytes, and its offset.
fn create_jump(distance: i32, jump: fn(Label) -> Code) -> (Code, usize) {
    match distance {
        ..0 => (code! { target: ds -distance - 2; { jump(target) } }, (-distance - 2) as usize),
        _ => (code! { { jump(target) } ds distance; target: }, 0),
    }
}

#[test]
fn relative_jumps_reach_exactly_as_far_as_they_can() {
    let jumps: [fn(Label) -> Code; 3] =
        [|to| code! { jr to; }, |to| code! { jr c, to; }, |to| code! { djnz to; }];
    for jump in jumps {
        for (distance, reaches) in EDGES {
            let (code, at) = create_jump(distance, jump);
            assert_eq!(
                code.assemble().ok().map(|bytes| bytes[at + 1]),
                reaches.then_some(distance as u8)
            );
        }
    }
}

#[test]
fn jump_is_short_exactly_where_it_reaches() {
    for (distance, reaches) in EDGES {
        let (code, at) = create_jump(distance, |to| code! { jump z, to; });
        let bytes = code.assemble_at(0x8000).unwrap();
        let [low, high] =
            (if distance < 0 { 0x8000 } else { 0x8003 + distance as u16 }).to_le_bytes();
        let expected = if reaches { vec![0x28, distance as u8] } else { vec![0xCA, low, high] };
        assert_eq!(bytes[at..][..expected.len()], expected);
    }
}

#[test]
fn lengthened_jump_can_lengthen_another() {
    let code = code! { jump near; jump far; ds 125; near: ds 3; far: };
    assert_eq!(code.assemble().unwrap()[..6], [0xC3, 131, 0, 0xC3, 134, 0]);
}

#[test]
fn nothing_else_is_rewritten() {
    let code = code! { here: jp here; jump pe, here; jump vector @ here; ld a, 0; };
    assert_eq!(code.assemble().unwrap(), [0xC3, 0, 0, 0xEA, 0, 0, 0xC3, 0, 0, 0x3E, 0]);
}

#[test]
fn limits_hold_when_only_the_linker_knows_the_distance() {
    for (distance, fits) in EDGES {
        let far = Section::routine("far", code! { ret; }).at(0x9002 + distance);
        for (code, at) in [(code! { jr far; }, 1), (code! { ld a, (ix + far - 0x9002); }, 2)] {
            let near = Section::data("near", code).at(0x9000);
            let byte =
                Linker::new(&near).unchecked().link().ok().map(|image| image.bytes(&near)[at]);
            assert_eq!(byte, fits.then_some(distance as u8));
        }
    }
}

#[test]
fn index_offsets_from_rust_variables_are_checked() {
    for (offset, fits) in EDGES {
        let bytes = code! { set 1, (iy + offset); }.assemble().ok();
        assert_eq!(bytes, fits.then(|| vec![0xFD, 0xCB, offset as u8, 0xCE]));
    }
}

#[test]
fn label_at_end_of_memory_is_accepted() {
    let code = code! { start: dw end, end - start, end - 1; db high(end); end: };
    let last = Section::data("last", code).bank(7).at(0x10000 - 7);
    assert_eq!(link(&last).banks()[7][0x3FF9..], [0, 0, 7, 0, 0xFF, 0xFF, 0]);
}

#[test]
fn values_out_of_range_name_their_line() {
    let (big, none) = (300, 0);
    let code = code! {
    start:
        ld a, big;
        jr end;
        ld a, start;
        ld hl, end / none;
        bit big, a;
        assert high(start) == high(end), "`inc l` walks it";
        ds big;
    end:
    };
    expect![[r#"
        «ld a, big;»: 300 does not fit in a byte (-128 to 255)
        «jr end;»: +307 bytes is too far for a relative jump (-128 to 127); `jump` becomes `jp` where it must
        «ld a, start;»: the address 0x8000 does not fit in a byte (-128 to 255); take `high(...)` or `low(...)` of it
        «ld hl, end / none;»: this arithmetic overflows or divides by zero
        «bit big, a;»: 300 is not a bit number (0 to 7)
        «assert high(start) == high(end), "`inc l` walks it";»: assertion failed: `inc l` walks it
    "#]].assert_eq(&format_errors(code.assemble_at(0x8000)));
}
