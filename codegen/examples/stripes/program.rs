//! Rolls a rainbow up the screen.

use xeo3_codegen::Errors;
use xeo3_codegen::prelude::*;

const COLUMNS: usize = 32;
const ROWS: usize = 24;
pub const COLOURS: [u8; 8] = [0, 1, 3, 2, 6, 4, 5, 7];

/// The interrupt table is full of this byte, so the handler is at 0x8181.
const VECTOR: u16 = 0x81;

z80! {
    pub struct Clock { frames: u8 }
    pub static CLOCK: Clock;

    #[at(0x4000)] static PIXELS: [u8; 6144];
    #[at(0x5800)] static ATTRIBUTES: [u8; COLUMNS * ROWS];
    static STACK: [u16; 16];

    /// Each colour as an attribute's paper.
    #[bank(1)] #[align(256)]
    static PAPERS { db ..COLOURS.map(|colour| colour << 3); }

    /// Fills a row of attributes from `hl` on, and gives the next row's address.
    #[takes(a, hl)] #[gives(hl)] #[branchless] #[max_t(426)]
    fn fill_row {
        for _ in 0..COLUMNS {
            ld (hl), a;
            inc hl;
        }
        ret;
    }

    /// Paints every row, the first in colour number `c`.
    #[needs(bank(PAPERS))]
    #[takes(c)] #[clobbers(a, bc, de, hl)] #[max_t(12_000)]
    fn paint {
        ld hl, ATTRIBUTES;
        ld d, high(PAPERS);
        ld b, ROWS;
    next_row:
        ld a, c;
        and size(PAPERS) - 1;
        ld e, a;
        ld a, (de);
        call fill_row;
        inc c;
        #[loops(ROWS)] djnz next_row;
        ret;
    }

    #[align(256)] static VECTORS { ds 257, VECTOR; }

    #[interrupt] #[at(VECTOR * 0x101)]
    fn tick {
        push af;
        ld a, (CLOCK.frames);
        inc a;
        ld (CLOCK.frames), a;
        pop af;
        ei;
        reti;
    }

    #[never_returns]
    fn start {
        ld sp, STACK + size(STACK);
        ld a, high(VECTORS);
        ld i, a;
        im 2;
        ei;
        #[pages(bank(PAPERS))] page_in(PAPERS);
    next_frame:
        halt;
        ld a, (CLOCK.frames);
        ld c, a;
        call paint;
        jump next_frame;
    }
}

/// Brings a section's bank to 0xC000.
fn page_in(section: Label) -> Code {
    code! {
        ld bc, 0x7FFD;
        ld a, bank(section);
        out (c), a;
    }
}

pub fn link() -> Result<Image, Errors> {
    Linker::new(start).keep(tick).keep(PIXELS).link()
}
