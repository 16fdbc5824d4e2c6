//! Performs [`LoadOperation::DecodeMasks`](xeo3_format::storage::LoadOperation::DecodeMasks),
//! which is its own inverse.

use xeo3_codegen::prelude::*;
use xeo3_format::records::SpriteFrame;
use xeo3_format::screen::SPRITE_SIZE;
use xeo3_format::storage::MAX_DERIVED_MASKS;

use super::{LOADER_OVERLAY, PART_BUFFER};
use crate::base::asm::{clear, load_field, store_field};
use crate::base::subsystem;

const FLAGS_SIZE: usize = MAX_DERIVED_MASKS.div_ceil(8);
const LINE_SIZE: usize = size_of::<u16>();
const PLANE_SIZE: usize = SpriteFrame::SIZE / 2;
/// From a line of `Scratch::bitmap` to the same line of `Scratch::outline`.
const OUTLINE_OFFSET: usize = Scratch::outline - Scratch::bitmap;

z80! {
    #![part_of(LOADER_OVERLAY)]
    #![group(subsystem::MENUS)]

    /// A copy of the bitmap between two blank lines, and its outline mask.
    struct Scratch { above: u16, bitmap: [u16; SPRITE_SIZE], below: u16, outline: [u16; SPRITE_SIZE] }
    static SCRATCH: Scratch;

    /// Decodes the masks of the `c` sprite frames at `hl`. Their flags follow the first byte of
    /// `PART_BUFFER`.
    #[takes(c, hl, iyh)] #[clobbers(a, bc, de, hl, ix, iyl)]
    pub fn decode_masks {
        push bc;
        ld de, SCRATCH.bitmap;
        push de;
        ld bc, PLANE_SIZE;
        ldir;
        pop de;
        push hl;
        ld hl, PART_BUFFER + FLAGS_SIZE;
        ld b, FLAGS_SIZE;
        or a;
    shift_flags:
        rl (hl);
        dec hl;
        djnz shift_flags;
        pop hl;
        push hl;
        ld b, PLANE_SIZE;
        jr c, compare;
        ld a, iyh;
        or a;
        jr z, compare;
    restore_zeros:
        ld (hl), 0;
        inc hl;
        djnz restore_zeros;
        jr next_frame;
    compare:
        ld a, (de);
        and (hl);
        jr nz, next_frame;
        inc de;
        inc hl;
        djnz compare;

        clear(SCRATCH.outline, PLANE_SIZE);
        ld ix, SCRATCH.above;
        ld hl, LINE_SIZE;
        call sweep_lines;
        ld ix, SCRATCH.below;
        ld hl, -(LINE_SIZE as i32);
        call sweep_lines;

        pop hl;
        push hl;
        ld de, SCRATCH.outline;
        ld b, PLANE_SIZE;
    decode:
        ld a, (de);
        xor (hl);
        ld (hl), a;
        inc de;
        inc hl;
        djnz decode;
    next_frame:
        pop hl;
        ld c, PLANE_SIZE;
        ld b, 0;
        add hl, bc;
        pop bc;
        dec c;
        jr nz, decode_masks;
        ret;
    }

    /// Extends the outline mask through each line, from the one after `ix` in steps of `hl` bytes.
    /// `de` holds the previous line of the mask, and `bc` the pixels that are not next to a set one.
    #[takes(hl, ix)] #[clobbers(a, bc, de, hl, ix, iyl)]
    fn sweep_lines {
        ld (stride), hl;
        ld de, 0xFFFF;
        ld iyl, SPRITE_SIZE;
    line:
        ld bc, stride @ 0;
        add ix, bc;
        load_field(Reg16::HL, Reg16::IX, 0);
        call widen_line;
        for (byte, bitmap, clear, previous, edge) in
            [(0, Reg8::L, Reg8::C, Reg8::E, 0x01), (1, Reg8::H, Reg8::B, Reg8::D, 0x80)]
        {
            ld a, { bitmap };
            or (ix + byte - LINE_SIZE);
            or (ix + byte + LINE_SIZE);
            cpl;
            ld { clear }, a;
            ld a, { previous };
            or (ix + byte + OUTLINE_OFFSET);
            or edge;
            and { clear };
            ld { bitmap }, a;
        }
    // Widens `hl` within `bc` until it is all of `bc`, or stops growing. Carry is clear here.
    fill:
        ld d, h;
        ld e, l;
        sbc hl, bc;
        jr z, filled;
        add hl, bc;
        call widen_line;
        for (seed, clear) in [(Reg8::L, Reg8::C), (Reg8::H, Reg8::B)] {
            ld a, { seed };
            and { clear };
            ld { seed }, a;
        }
        // `hl` includes `de`, so neither this subtraction nor the addition that undoes it carries.
        sbc hl, de;
        add hl, de;
        jr nz, fill;
    filled:
        store_field(Reg16::IX, OUTLINE_OFFSET, Reg16::DE);
        dec iyl;
        jr nz, line;
        ret;
    }

    /// Sets the neighbours of each set bit of `hl`.
    #[takes(hl)] #[gives(hl)] #[clobbers(a)]
    fn widen_line {
        push de;
        ld d, h;
        ld e, l;
        add hl, hl;
        ld a, h;
        or d;
        ld h, a;
        ld a, l;
        or e;
        srl d;
        rr e;
        or e;
        ld l, a;
        ld a, h;
        or d;
        ld h, a;
        pop de;
        ret;
    }
}
