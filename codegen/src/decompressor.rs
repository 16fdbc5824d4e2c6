//! The Z80 that reads a [ZX0](crate::zx0) stream.

use crate::{Code, Label, code};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Matches {
    Copy,
    Skip,
}

/// The body of a routine that decompresses the stream at `hl` to `de`, and leaves `de` past the
/// end. It clobbers `a`, `bc` and `hl`, and must be in RAM.
pub fn generate_decompressor() -> Code {
    generate_reader(Matches::Copy, code! { ldir; }, code! { ret z; })
}

/// Like [`generate_decompressor`], for a [`SplitStream`](crate::zx0::SplitStream) with its control
/// bytes at `hl` and its literals at `bc`.
pub fn generate_split_decompressor() -> Code {
    generate_split_reader(Matches::Copy, code! { ldir; })
}

/// The inverse of [`generate_split_decompressor`], with the same inputs: it copies the stream's
/// literals from the decompressed data at `de` to `bc`.
pub fn generate_literal_extractor() -> Code {
    generate_split_reader(Matches::Skip, code! { ex de, hl; ldir; ex de, hl; })
}

/// `copy_literals` runs with the literal pointer in `hl`. Otherwise that is on top of the stack.
fn generate_split_reader(matches: Matches, copy_literals: Code) -> Code {
    let done = Label::new();
    let copy_literals = code! { ex (sp), hl; { copy_literals }; ex (sp), hl; };
    code! {
        push bc;
        generate_reader(matches, copy_literals, code! { jr z, done; });
    { done }:
        pop bc;
        ret;
    }
}

/// Reads the blocks at `hl`, with `de` at the data. `copy_literals` handles `bc` literals, and
/// `exit` leaves if the zero flag is set.
///
/// `a` holds the unread bits of the stream, followed by a marker bit. Bits are consumed in pairs
/// that start with a gamma code's control bit, so only that one can find `a` empty. `bc` is zero
/// after each block, and so needs one increment to start a number.
fn generate_reader(matches: Matches, copy_literals: Code, exit: Code) -> Code {
    code! {
        ld bc, -1;
        if matches == Matches::Copy { ld (negated_offset), bc; }
        inc bc;
        ld a, 0x80;
    literals:
        call read_length;
        { copy_literals };
        add a, a;
        jr c, new_offset;
        call read_length;
    copy:
        if matches == Matches::Copy {
            push hl;
            ld hl, negated_offset @ 0;
            add hl, de;
            ldir;
            pop hl;
        } else {
            ex de, hl;
            add hl, bc;
            ex de, hl;
            ld bc, 0;
        }
        add a, a;
        jr nc, literals;
    new_offset:
        // Shifting the inverted bits into -2 gives the complement of the high part.
        ld c, -2;
        call read_control_bit;
        inc c;
        { exit };
        ld b, c;
        ld c, (hl);
        inc hl;
        // Carry is set by the code's last bit. It extends the sign, and the length's first bit falls out.
        rr b;
        rr c;
        if matches == Matches::Copy { ld (negated_offset), bc; }
        ld bc, 1;
        call nc, read_data_bit;
        inc bc;
        jr copy;

    read_length:
        inc c;
    read_control_bit:
        add a, a;
        jr c, is_set;
    read_data_bit:
        add a, a;
        rl c;
        rl b;
        add a, a;
        jr nc, read_data_bit;
    // The bit ends the number, unless it was the marker.
    is_set:
        ret nz;
        ld a, (hl);
        inc hl;
        rla;
        ret c;
        jr read_data_bit;
    }
}
