//! Prepares the terrain before it is drawn, one step at a time.
//!
//! A step fetches a column or shifts it by a pixel, and writes to no screen. So light frames run
//! steps in their idle time, and a heavy frame uses the prefetched pixels and runs none.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, SCREEN_B};

use super::fetch::fetch_column;
use super::strips::{allocate_ring_space, shift_column};
use super::{ALIGNED, SCROLL, TERRAIN_READER};
use crate::base::paging::{page, page_in};
use crate::base::subsystem;

/// With no idle time, this keeps the fetch of a column out of the frames in which one enters.
pub const MIN_PREFETCH: u8 = 2;
/// Idle time precedes the drawing of its frame. With one pixel more it would fetch a column while
/// a screen still needs the colours of the one before.
pub const MAX_PREFETCH: u8 = ALIGNED - 2;
/// A prefetched pixel count that never reaches zero, for when no terrain is left to prepare.
pub const UNLIMITED_PREFETCH: u8 = u8::MAX;

/// `a` = the number of prepared shifts of the column that the next step works on. Sets zero if
/// there are none. Destroys `hl`.
pub fn count_prefetched_shifts() -> Code {
    code! {
        ld hl, (SCROLL.shift);
        ld a, l;
        add a, h;
        and ALIGNED - 1;
    }
}

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::TERRAIN)]

    /// Fetches the next column, or shifts the one that was fetched by another pixel.
    #[clobbers(a, bc, de, hl, ix, iy)] #[leaves_paged(unknown)]
    pub fn run_terrain_step {
        count_prefetched_shifts();
        jr nz, shift;
        ld a, (SCROLL.fetched);
        ld hl, SCROLL.columns;
        cp (hl);
        jr nz, shift;
        ld a, (SCROLL.bank);
        #[pages(unknown)] call page;
        jp prefetch_column;
    shift:
        page_in(SCREEN_B);
        jp shift_column;
    }

    /// Runs steps until `MIN_PREFETCH` pixels are prefetched, if idle time has not.
    #[clobbers(a, bc, de, hl, ix, iy)] #[leaves_paged(unknown)]
    pub fn ensure_min_prefetch {
        ld a, (SCROLL.prefetched_pixels);
        cp MIN_PREFETCH;
        ret nc;
        call run_terrain_step;
        jr ensure_min_prefetch;
    }

    /// Reads the column that will enter next, from the level's bank, unless the map has ended.
    #[clobbers(a, bc, de, hl, ix, iy)]
    pub fn prefetch_column {
        ld hl, (SCROLL.length);
        ld de, (SCROLL.columns);
        inc de;
        or a;
        sbc hl, de;
        jr c, ended;
        // `run_terrain_step` has paged the terrain's bank.
        #[pages(bank(TERRAIN_READER))] ld (SCROLL.fetched), de;
        call fetch_column;
        jp allocate_ring_space;
    ended:
        ld a, UNLIMITED_PREFETCH;
        ld (SCROLL.prefetched_pixels), a;
        ret;
    }
}
