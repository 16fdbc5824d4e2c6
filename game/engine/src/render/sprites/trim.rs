//! Trims the blank lines above and below a sprite frame, so that it covers fewer cells.
//!
//! A trimmed frame is cached from its first line of ink, and drawn that many lines lower. It then
//! often fits in two rows of cells, and its third row is not claimed, drawn or erased.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, SPRITE_BANK};
use xeo3_format::limits::MAX_SPRITE_FRAMES;
use xeo3_format::records::SpriteFrame;
use xeo3_format::screen::{PLAYFIELD_LINES, SPRITE_SIZE, Y_BIAS};

use crate::base::paging::page_in;
use crate::base::phases::{IN_LIFE, LIFE_SETUP_OVERLAY};
use crate::base::screen::locate_sprite;
use crate::base::screen::sprite_class::{SLOW_BIT, TALL_BIT};
use crate::base::subsystem;

/// Trimming fewer lines than this would cost more time than it saves.
pub const MIN_TRIMMED_LINES: u8 = 4;
/// With this many trimmed, a frame always fits in two rows, which is the least that it may cover.
pub const MAX_TRIMMED_LINES: u8 = 7;

/// A byte of [`TRIMS`] has the number of lines trimmed at the top in these bits...
pub const TOP_MARGIN_MASK: u8 = MAX_TRIMMED_LINES;
/// ...and the number trimmed in all from this bit up.
pub const TRIMMED_LINES_SHIFT: u32 = 5;
/// This bit is set in every byte but zero, so that comparing with a line count never ties.
const TRIMMED_BIT: u8 = 3;

const LINE_SIZE: usize = 2;

/// Converts a value of `ENTRY_BY_SPRITE_FRAME` in `a` to an entry, or jumps to `missed` if it is
/// zero. The entry of a trimmed frame is stored complemented, so that one sign test tells the usual
/// case from both of the others.
pub fn decode_entry(missed: Label) -> Code {
    code! {
        or a;
        jr z, missed;
        jp m, decoded;
        cpl;
    decoded:
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::ACTORS)]

    /// How each sprite frame is trimmed, or zero if it is not.
    #[bank(fixed)] #[align(256)] #[phase(IN_LIFE)]
    pub static TRIMS: [u8; 1 + MAX_SPRITE_FRAMES];

    /// `hl` = the sprite address of a frame whose byte of [`TRIMS`] is `a`, at x = `d` and y = `e`.
    #[takes(a, de)] #[gives(hl)] #[clobbers(a, b, e)]
    pub fn locate_trimmed_sprite {
        ld b, a;
        and TOP_MARGIN_MASK;
        add a, e;
        ld l, a;
        add a, Y_BIAS;
        ld e, a;
        ld a, d;
        locate_sprite();
        // It fits in two rows if both are in the playfield, and its top line in the first is at
        // most the number of trimmed lines.
        ld a, e;
        cp PLAYFIELD_LINES - 8;
        ret nc;
        for _ in TRIMMED_LINES_SHIFT..8 { rrca; }
        and MAX_TRIMMED_LINES << TRIMMED_LINES_SHIFT;
        cp b;
        ret nc;
        ld a, h;
        and !(1 << TALL_BIT | 1 << SLOW_BIT);
        ld h, a;
        ret;
    }

    /// Fills [`TRIMS`] for the `a` sprite frames that start at `ix`. `hl` is the next byte to fill,
    /// and `c` the frame's top margin.
    #[part_of(LIFE_SETUP_OVERLAY)] #[takes(a, ix)] #[clobbers(a, bc, de, hl, ix, iy)]
    #[leaves_paged(LOGIC_BANK)]
    pub fn measure_sprite_frames {
        ld (frame_count), a;
        page_in(SPRITE_BANK);
        ld hl, TRIMS;
    frame:
        inc l;
        ld b, 0;
        ld de, LINE_SIZE;
        push ix;
        pop iy;
        call count_blank_lines;
        ld c, b;
        ld iy, (SPRITE_SIZE - 1) * LINE_SIZE;
        push ix;
        pop de;
        add iy, de;
        ld de, -(LINE_SIZE as i32);
        call count_blank_lines;
        ld (hl), 0;
        ld a, b;
        cp MIN_TRIMMED_LINES;
        jr c, measured;
        for _ in TRIMMED_LINES_SHIFT..8 { rrca; }
        or 1 << TRIMMED_BIT;
        or c;
        ld (hl), a;
    measured:
        ld de, SpriteFrame::SIZE;
        add ix, de;
        ld a, l;
        cp frame_count @ 0;
        jr c, frame;
        page_in(LOGIC_BANK);
        ret;
    }

    /// Increments `b`, up to `MAX_TRIMMED_LINES`, for each consecutive blank line from the one at
    /// `iy`, in steps of `de` bytes.
    #[part_of(LIFE_SETUP_OVERLAY)] #[takes(b, de, iy)] #[gives(b)] #[clobbers(a, iy)]
    fn count_blank_lines {
        ld a, b;
        cp MAX_TRIMMED_LINES;
        ret z;
        ld a, (iy + SpriteFrame::bitmap);
        or (iy + SpriteFrame::bitmap + 1);
        cpl;
        and (iy + SpriteFrame::mask);
        and (iy + SpriteFrame::mask + 1);
        inc a;
        ret nz;
        inc b;
        add iy, de;
        jr count_blank_lines;
    }
}
