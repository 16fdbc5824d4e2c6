//! Performs [`LoadOperation::MergeTiles`](xeo3_format::storage::LoadOperation::MergeTiles), and its
//! inverse.

use xeo3_codegen::prelude::*;
use xeo3_format::storage::NEXT_TILE;
use xeo3_format::terrain::{BAND, LAST_BIT, LEFT_TILE, MAX_RUN_LINES, SKIP, TILE_ESCAPE};

use super::{LOADER_OVERLAY, STEP};
use crate::base::subsystem;

/// Copies a byte from `hl` to `de`, and advances both. Clobbers `a`.
fn copy_byte() -> Code {
    code! {
        ld a, (hl);
        ld (de), a;
        inc hl;
        inc de;
    }
}

/// Copies commands from `hl` to `de`, until `hl` equals the bytes that `end_low` and `end_high` load
/// into `a`. Runs `move_tile` for each byte of a tile operand, which must leave the decoded byte in
/// `a`.
///
/// `ix` points to the next operand, `c` is the prediction, and `b` counts a command's bytes or tiles.
fn generate_command_loop([end_low, end_high]: [Code; 2], move_tile: Code) -> Code {
    code! {
        push bc;
        pop ix;
        ld c, 1;
    command:
        { end_low };
        cp l;
        jr nz, decode;
        { end_high };
        cp h;
        ret z;
    decode:
        ld a, (hl);
        and (1 << LAST_BIT) - 1;
        cp LEFT_TILE;
        jr c, run;
        ld b, 1;
        cp BAND;
        jr c, last_byte;
        // `BAND` and `REPLAY` have four bytes, `SKIP` has two, and the commands above it one.
        cp SKIP;
        jr z, two_bytes;
        jr nc, plain;
        ld b, 3;
    two_bytes:
        inc b;
    plain:
        copy_byte();
        djnz plain;
        jr command;

    run:
        // The count of cells is that of the pairs of lines from the first cell's top, rounded up.
        and 3;
        ld b, a;
        copy_byte();
        ld a, (hl);
        and MAX_RUN_LINES / 2 - 1;
        add a, b;
        rra;
        srl a;
        inc a;
        ld b, a;
    last_byte:
        copy_byte();
    tile:
        { move_tile };
        inc ix;
        assert TILE_ESCAPE == u8::MAX, "an escape increments to zero";
        inc a;
        jr z, tile;
        cp 1;
        jr z, blank;
        ld c, a;
    blank:
        djnz tile;
        jr command;
    }
}

/// Exchanges the values [`NEXT_TILE`] and `c` in `a`, which both encodes and decodes an operand.
fn exchange_prediction() -> Code {
    code! {
        cp c;
        jr z, predicted;
        cp NEXT_TILE;
        jr nz, done;
        ld a, c;
        jr done;
    predicted:
        ld a, NEXT_TILE;
    done:
    }
}

fn decode_tile() -> Code {
    code! {
        ld a, (ix + 0);
        exchange_prediction();
        ld (de), a;
        inc de;
    }
}

fn encode_tile() -> Code {
    code! {
        ld a, (hl);
        exchange_prediction();
        ld (ix + 0), a;
        ld a, (hl);
        inc hl;
    }
}

z80! {
    #![part_of(LOADER_OVERLAY)]
    #![group(subsystem::MENUS)]

    /// Copies the commands at `hl` to `de` with the tile operands at `bc`, until `de` equals `hl`.
    #[takes(bc, de, hl)] #[clobbers(a, bc, de, hl, ix)]
    pub fn merge_tiles {
        generate_command_loop([code! { ld a, e; }, code! { ld a, d; }], decode_tile());
    }

    /// The inverse of [`merge_tiles`], with the same `bc` and `de`. It gathers the commands at `de`,
    /// and then moves them up to end at `bc`.
    #[takes(bc, de)] #[clobbers(a, bc, de, hl, ix)]
    pub fn separate_tiles {
        push de;
        ld h, d;
        ld l, e;
        call gather;
        ex de, hl;
        pop bc;
        push hl;
        sbc hl, bc;
        ld b, h;
        ld c, l;
        pop hl;
        dec hl;
        dec de;
        lddr;
        ret;
    gather:
        let end = [0, 1].map(|byte| code! { ld a, (STEP.length + byte); });
        generate_command_loop(end, encode_tile());
    }
}
