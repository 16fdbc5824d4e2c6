//! Shifts a sprite frame's bitmap or its mask into the cache.
//!
//! One routine shifts both. Carry holds the bit that surrounds the plane: 0 for a bitmap, and 1 for
//! a mask. `sbc a, a` fills the third byte with it, so each rotation of the three bytes moves one
//! such bit in at one end and out at the other, and carry is the same for the next line.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, RENDER_BANK, SPRITE_BANK};
use xeo3_format::records::{SPRITE_FRAMES_PADDING, SpriteFrame};
use xeo3_format::screen::SPRITE_SIZE;

use super::trim::{TOP_MARGIN_MASK, TRIMMED_LINES_SHIFT, TRIMS};
use super::{WIDTH, starts_on_the_right};
use crate::base::asm::{add_a_to_hl, follow_hl, read_word};
use crate::base::paging::page_in;
use crate::base::subsystem;

/// Pops one line and writes it at `bc`, `shift` pixels to the right. Preserves carry.
fn shift_line(line: usize, shift: u32) -> Code {
    // From four up, rotating left into the previous byte takes fewer steps.
    let is_leftward = shift >= 4;
    let mut bytes =
        if is_leftward { [Reg8::A, Reg8::H, Reg8::L] } else { [Reg8::H, Reg8::L, Reg8::A] };
    if starts_on_the_right(line) {
        bytes.reverse();
    }
    code! {
        pop de;
        ld h, d;
        ld l, e;
        sbc a, a;
        if is_leftward {
            for _ in shift..8 { adc hl, hl; rla; }
        } else {
            for _ in 0..shift { rr h; rr l; rra; }
        }
        if bytes[0] != Reg8::A { ex af, af; }
        for (index, byte) in bytes.into_iter().enumerate() {
            if byte != Reg8::A { ld a, { byte }; } else if index > 0 { ex af, af; }
            ld (bc), a;
            inc c;
        }
    }
}

/// The address of sprite frame `index`. Frame 0 is never drawn, and is not stored.
pub fn get_sprite_frame_address(index: u8) -> Expr {
    SPRITE_FRAMES + SPRITE_FRAMES_PADDING + (i32::from(index) - 1) * SpriteFrame::SIZE as i32
}

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::CACHE_MISSES)]

    /// A level's sprite frames and then its bosses' bitmaps, as long as the longest level's. It
    /// starts with the frames that all levels have in common.
    #[bank(SPRITE_BANK)] pub extern static SPRITE_FRAMES;

    /// Shifts the bitmap of frame `e` by `d & 7` pixels, to `hl`.
    #[takes(de, hl)] #[clobbers(a, bc, de, hl, ix, af_alt)] #[leaves_paged(LOGIC_BANK)]
    pub fn shift_bitmap {
        ld ixl, SpriteFrame::bitmap;
        jp shift_in_sprite_bank;
    }

    /// Shifts the mask of frame `e` by `d & 7` pixels, to `hl`.
    #[takes(de, hl)] #[clobbers(a, bc, de, hl, ix, af_alt)] #[leaves_paged(LOGIC_BANK)]
    pub fn shift_mask {
        ld ixl, SpriteFrame::mask;
        jp shift_in_sprite_bank;
    }

    fn shift_in_sprite_bank {
        page_in(SPRITE_BANK);
        call shift_plane;
        page_in(LOGIC_BANK);
        ret;
    }

    /// Shifts the plane at offset `ixl` of frame `e` by `d & 7` pixels, to `hl`. A trimmed frame is
    /// moved up to its first line of ink, and its blank lines are filled instead of shifted.
    #[bank(SPRITE_BANK)] #[takes(de, hl, ixl)] #[clobbers(a, bc, de, hl, ix, af_alt)] #[borrows_sp]
    fn shift_plane {
        let variants: [Label; 8] = std::array::from_fn(|_| Label::new());
        ld (saved_sp), sp;
        ld b, h;
        ld c, l;
        ld a, d;
        and 7;
        add a, a;
        ld hl, table;
        add_a_to_hl();
        follow_hl();
        ld (variant), hl;
        ld d, high(TRIMS);
        ld a, (de);
        ld d, a;
        for _ in TRIMMED_LINES_SHIFT..8 { rlca; }
        and TOP_MARGIN_MASK;
        ld (trimmed_line_count), a;
        // The lines are shifted in pairs, so an odd count includes a line that is then filled.
        cpl;
        add a, SPRITE_SIZE + 2;
        srl a;
        ld ixh, a;
        // A frame is a quarter of a page, and a line two bytes.
        ld h, e;
        xor a;
        for _ in 0..(256 / SpriteFrame::SIZE).ilog2() { srl h; rra; }
        or ixl;
        ld l, a;
        ld a, d;
        and TOP_MARGIN_MASK;
        add a, a;
        or l;
        ld l, a;
        ld de, get_sprite_frame_address(0) - 2;
        add hl, de;
        // An interrupt overwrites the word below SP, and restores it from `de`.
        read_word(Reg16::DE);
        ld sp, hl;
        // Sets carry for the mask, whose offset is not zero.
        xor a;
        cp ixl;
        #[targets(..variants)] jp variant @ 0;
    table:
        dw ..variants;
        for (shift, label) in (0..).zip(variants) {
        { label }:
            shift_line(0, shift);
            shift_line(1, shift);
            dec ixh;
            jr nz, label;
            jump done;
        }
    done:
        ld sp, saved_sp @ 0;
        sbc a, a;
        ld d, a;
        ld a, trimmed_line_count @ 0;
        or a;
        ret z;
        ld h, b;
        ld l, c;
        ld b, a;
        rra;
        jr nc, blank_line;
        for _ in 0..WIDTH { dec l; }
    blank_line:
        for _ in 0..WIDTH {
            ld (hl), d;
            inc l;
        }
        djnz blank_line;
        ret;
    }
}
