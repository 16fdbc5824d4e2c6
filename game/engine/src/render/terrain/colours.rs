//! The terrain's attributes. When it scrolls by a column, a cell changes only where a colour starts
//! or ends, so only those edges are written.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{PAGED_SLOT, RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::screen::{BITMAP_SIZE, COLUMNS, VISIBLE_COLUMNS};
use xeo3_format::terrain::{MAX_EDGES, THIRDS};

use super::fetch::{STREAMS, Stream};
use super::{COLUMN_STARTS, OLDEST, SCROLL, get_column_start};
use crate::base::screen::{clear_cell, to_first_line};
use crate::base::subsystem;

/// Set in an edge's attribute if its cell was empty, and must be cleared.
pub const CLEAR_BIT: u8 = 7;

const EDGE_RING_SIZE: usize = 2 * (MAX_EDGES + 1);

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::TERRAIN)]

    pub struct EdgeRings { by_third: [u8; THIRDS] }

    /// A ring for each third. An edge is the low byte of its row's address plus the count of
    /// columns fetched, then its attribute.
    #[align(256)] #[by_field(256)] pub static EDGES: [EdgeRings; EDGE_RING_SIZE];

    /// The number of screens whose attributes do not yet include the newest column.
    pub static STALE_SCREENS: u8;

    /// Updates the back screen's attributes, and decrements `STALE_SCREENS`.
    #[bank(fixed)] #[clobbers(a, bc, de, hl, ixl)] #[needs(SCREEN_A, SCREEN_B)]
    pub fn draw_colours {
        ld hl, STALE_SCREENS;
        dec (hl);
        ld a, (SCROLL.columns);
        neg;
        add a, VISIBLE_COLUMNS;
        ld c, a;
        for third in 0..THIRDS {
            get_column_start(COLUMN_STARTS.edges + third * COLUMNS, OLDEST);
            ld l, (hl);
            ld h, high(EDGES) + third;
            ld d, high(PAGED_SLOT as usize + BITMAP_SIZE) + third;
            ld a, (STREAMS.edge_head + third * Stream::SIZE);
            call draw_edges;
        }
        ret;
    }

    /// Writes the edges from `hl` up to low address byte `a` to attribute page `d`, offset by `c`
    /// cells.
    #[takes(a, c, d, hl)] #[clobbers(a, b, e, l, ixl)]
    fn draw_edges {
        sub l;
        and EDGE_RING_SIZE - 1;
        ret z;
        rra;
        ld b, a;
    edge:
        ld a, (hl);
        inc l;
        add a, c;
        ld e, a;
        ld a, (hl);
        inc l;
        res EDGE_RING_SIZE.ilog2(), l;
        or a;
        jp m, clear;
        ld (de), a;
    written:
        #[loops(MAX_EDGES)] djnz edge;
        ret;
    clear:
        res CLEAR_BIT, a;
        ld (de), a;
        ld ixl, d;
        to_first_line(Reg8::D);
        clear_cell(Reg16::DE);
        ld d, ixl;
        jp written;
    }
}
