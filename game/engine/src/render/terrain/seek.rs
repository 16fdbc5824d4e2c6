//! Starts a terrain at any column, by fetching every column up to there.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::SCREEN_A;
use xeo3_format::limits::MAX_BAND_PATTERNS;
use xeo3_format::screen::VISIBLE_COLUMNS;
use xeo3_format::terrain::{BAND_PERIOD, THIRDS, TILE_ESCAPE, TILE_SIZE, TerrainHeader};

use super::bands::{BAND_COUNT, PATTERNS};
use super::colours::{STALE_SCREENS, draw_colours};
use super::fetch::{STREAMS, Stream, feed_tile};
use super::prefetch::{MIN_PREFETCH, ensure_min_prefetch, prefetch_column};
use super::strips::{RUN_PLAN, SHIFTERS, set_ring_size};
use super::{ALIGNED, COLUMN_STARTS, SCROLL, TERRAIN_READER, scroll, show_column};
use crate::base::asm::{clear, load_field, read_word};
use crate::base::paging::{page, page_in};
use crate::base::phases::LIFE_SETUP_OVERLAY;
use crate::base::subsystem;

/// Pages the bank of the current terrain. Clobbers `a` and `bc`.
fn page_terrain() -> Code {
    code! {
        ld a, (SCROLL.bank);
        #[pages(bank(TERRAIN_READER))] call page;
    }
}

z80! {
    #![part_of(LIFE_SETUP_OVERLAY)]
    #![group(subsystem::TERRAIN)]

    /// Scrolls in the first `de` columns of the terrain whose header is at `hl` in bank `a`. It
    /// draws only their colours, on the first screen, whose playfield must be empty.
    #[takes(a, de, hl)] #[clobbers(a, bc, de, hl, ix, iy)] #[leaves_paged(SCREEN_A)]
    pub fn seek {
        push de;
        ld (SCROLL.bank), a;
        page_terrain();
        call open_terrain;
        pop hl;
    column:
        push hl;
        ld de, -(VISIBLE_COLUMNS as i32 + 1);
        add hl, de;
        jr nc, visible;
        page_terrain();
        call prefetch_column;
        call show_column;
        jr next;
    visible:
        ld a, ALIGNED - MIN_PREFETCH;
        call scroll_to;
    next:
        page_in(SCREEN_A);
        call draw_colours;
        pop hl;
        dec hl;
        ld a, h;
        or l;
        jr nz, column;
        ld (STALE_SCREENS), a;
        ld a, ALIGNED;
    // Scrolls until the newest column's shift is `a`.
    scroll_to:
        push af;
        call scroll.one_pixel;
        call ensure_min_prefetch;
        page_in(SCREEN_A);
        pop af;
        ld hl, SCROLL.shift;
        cp (hl);
        jr nz, scroll_to;
        ret;
    }

    /// Resets the reader to column 0 of the terrain whose `TerrainHeader` is at `hl`.
    #[needs(bank(TERRAIN_READER))] #[takes(hl)] #[clobbers(a, bc, de, hl, ix, iy)]
    fn open_terrain {
        push hl;
        for state in [STREAMS.label(), SHIFTERS, COLUMN_STARTS.label()] {
            clear(state, size(state));
        }
        pop hl;
        // `clear` leaves `bc` at zero.
        ld (RUN_PLAN.next_offset), bc;
        ld (SCROLL.columns), bc;
        xor a;
        ld (BAND_COUNT), a;
        // The header's fields are read in order.
        read_word(Reg16::DE);
        ld (SCROLL.length), de;
        read_word(Reg16::DE);
        call set_ring_size;
        for third in 0..THIRDS {
            read_word(Reg16::DE);
            ld (STREAMS.position.cursor + third * Stream::SIZE), de;
            ld (STREAMS.first_row + third * Stream::SIZE), a;
            add a, 8;
        }
        push hl;
        pop ix;
        ld de, TerrainHeader::SIZE - TerrainHeader::patterns;
        add hl, de;
        ld (feed_tile.tiles), hl;
        ld de, usize::from(TILE_ESCAPE) * TILE_SIZE;
        add hl, de;
        ld (feed_tile.escaped_tiles), hl;
        ld a, ALIGNED - MIN_PREFETCH;
        ld (SCROLL.shift), a;
        ld a, MIN_PREFETCH;
        ld (SCROLL.prefetched_pixels), a;
        jp shift_patterns;
    }

    /// Fills `PATTERNS` from the `TerrainHeader::patterns` at `ix`. `iyh` counts lines.
    #[takes(ix)] #[clobbers(a, bc, de, hl, ix, iy)]
    fn shift_patterns {
        ld hl, PATTERNS;
        ld iyh, 0;
    line:
        // A column shows the tile before its own, until it has been shifted all the way.
        push hl;
        for (index, register) in [Reg8::C, Reg8::D, Reg8::E, Reg8::B].into_iter().enumerate() {
            load_field(Reg16::HL, Reg16::IX, 2 * index);
            // Adds the line to the low three bits alone, so that it wraps within the tile.
            ld a, l;
            add a, iyh;
            xor l;
            and TILE_SIZE - 1;
            xor l;
            ld l, a;
            ld { register }, (hl);
        }
        pop hl;
        ld iyl, ALIGNED;
    shift:
        ld a, b;
        rla;
        for register in [Reg8::E, Reg8::D, Reg8::C, Reg8::B] { rl { register }; }
        for register in [Reg8::B, Reg8::C, Reg8::D, Reg8::E] {
            ld (hl), { register };
            inc hl;
        }
        dec iyl;
        jr nz, shift;
        inc iyh;
        ld a, l;
        or a;
        jr nz, line;
        ld de, 2 * BAND_PERIOD;
        add ix, de;
        ld a, iyh;
        cp MAX_BAND_PATTERNS * TILE_SIZE;
        jr nz, line;
        ret;
    }
}
