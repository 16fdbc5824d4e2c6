//! Vertical strips of terrain, stored at all eight shifts.
//!
//! Each shift has a ring buffer that holds the strips on screen in drawing order: a header, then
//! one byte for each line. SP reads it, so a byte costs half a `pop`, a store and a step down. Only
//! the newest column is ever shifted, a pixel at a time, into a ring that is drawn later.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{PAGED_SLOT, RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::screen::{COLUMNS, PLAYFIELD_LINES, SCREEN_A_ADDRESS, VISIBLE_COLUMNS};
use xeo3_format::terrain::{
    MAX_RING_SIZE, MAX_RUN_LINES, MAX_RUNS_PER_COLUMN, MOVING_RING_COUNT, MOVING_RINGS_ADDRESS,
    StripHeader, encode_run_extent,
};

use super::prefetch::count_prefetched_shifts;
use super::{
    COLUMN_STARTS, OLDEST, SCROLL, TERRAIN_READER, get_column_start, measure_terrain_load,
};
use crate::base::asm::{add_a_to_hl, follow_hl, read_word};
use crate::base::paging::BACK_BANK;
use crate::base::phases::{LIFE_SETUP, LIFE_SETUP_OVERLAY, PLAY};
use crate::base::subsystem;

/// The size of all rings but the aligned one. A big boss reuses them once the scroll has stopped.
const MOVING_RINGS_SIZE: usize = MAX_RING_SIZE * MOVING_RING_COUNT;
const MAX_PAIRS: usize = MAX_RUN_LINES / 2;

/// Bytes of code for a pair of lines, and more where the pair ends a cell.
const PAIR_CODE: usize = 5;
const CELL_STEP_CODE: usize = 3;

/// The unrolled code for the longest run that ends just above line `end` of a cell.
fn generate_longest_run(end: usize) -> Code {
    code! {
        for pair in 1..=MAX_PAIRS {
            pop de;
            ld (hl), e;
            inc h;
            ld (hl), d;
            if pair == MAX_PAIRS {
                enter_next_strip();
            } else if (end + 2 * pair).is_multiple_of(8) {
                ld de, COLUMNS as i32 - 7 * 256;
                add hl, de;
            } else {
                inc h;
            }
        }
    }
}

/// Where to enter `draw_runs` for each [`encode_run_extent`].
fn list_run_entries() -> Vec<Expr> {
    let mut entries = vec![Expr::from(0); 4 * MAX_PAIRS];
    for end in [0, 2, 4, 6] {
        for skipped in 0..MAX_PAIRS {
            let cell_steps = (end / 2 + skipped) / 4;
            let start = [draw_runs.end_0, draw_runs.end_2, draw_runs.end_4, draw_runs.end_6];
            entries[encode_run_extent(end, 2 * (MAX_PAIRS - skipped))] =
                start[end / 2] + (skipped * PAIR_CODE + cell_steps * CELL_STEP_CODE);
        }
    }
    entries
}

fn enter_next_strip() -> Code {
    code! {
        pop hl;
        add hl, bc;
        #[targets(RUN_ENTRIES, draw_strips.wrap, draw_strips.done)] ret;
    }
}

/// Writes a header with no lines at `hl`, which jumps to `entry`.
fn write_jump_header(entry: Label) -> Code {
    code! {
        for _ in 0..StripHeader::entry { inc hl; }
        ld (hl), low(entry);
        inc hl;
        ld (hl), high(entry);
    }
}

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::TERRAIN)]

    /// What a level's rings leave of these two holds packed levels.
    #[bank(SCREEN_B)] #[at(MOVING_RINGS_ADDRESS)] #[phase(LIFE_SETUP, PLAY)]
    static MOVING_RINGS: [u8; MOVING_RINGS_SIZE];
    #[bank(SCREEN_A)] pub extern static ALIGNED_RING;

    static RINGS { dw ..[MOVING_RINGS; MOVING_RING_COUNT], ALIGNED_RING; }

    /// Makes each ring `de` bytes long.
    #[part_of(LIFE_SETUP_OVERLAY)] #[needs(bank(TERRAIN_READER))] #[takes(de)]
    pub fn set_ring_size {
        ld (measure_terrain_load.ring_size), de;
        push hl;
        ld hl, StripHeader::SIZE - 1;
        or a;
        sbc hl, de;
        ld (allocate_ring_space.negated_limit), hl;
        ld hl, MOVING_RINGS;
        for index in 1..MOVING_RING_COUNT {
            add hl, de;
            ld (RINGS + 2 * index), hl;
        }
        pop hl;
        ret;
    }

    /// One of the newest column's strips. One with no `pairs` of lines ends the list.
    pub struct Run { pairs: u8, header: StripHeader, lines: u16 }
    pub static RUNS: [u8; MAX_RUNS_PER_COLUMN * Run::SIZE + 1];

    /// The newest column's offset in each ring, and its size.
    pub struct RunPlan { offset: u16, bytes: u16, last_end: u16, next_offset: u16 }
    pub static RUN_PLAN: RunPlan;

    /// For each line of the newest column, the right-hand tile's byte and then the left-hand
    /// one's. The first is rotated into the second, so after a whole column it is as it was.
    #[align(16)] #[phase(LIFE_SETUP, PLAY)] pub static SHIFTERS: [u16; PLAYFIELD_LINES];

    #[part_of(TERRAIN_READER)] pub static RUN_ENTRIES { dw ..list_run_entries(); }

    #[borrows_sp]
    fn draw_runs {
    pub end_0:
        generate_longest_run(0);
    pub end_2:
        generate_longest_run(2);
    pub end_4:
        generate_longest_run(4);
    pub end_6:
        generate_longest_run(6);
    }

    /// `hl` = the start of the ring for shift `a`.
    #[takes(a)] #[gives(hl)] #[clobbers(a)]
    pub fn find_ring {
        add a, a;
        ld hl, RINGS - 2;
        add_a_to_hl();
        follow_hl();
        ret;
    }

    /// Allocates ring space for the column that has just been fetched: after the previous column,
    /// or at the start of the ring.
    #[part_of(TERRAIN_READER)] #[clobbers(a, bc, de, hl)]
    pub fn allocate_ring_space {
        ld de, (RUN_PLAN.next_offset);
        ld (RUN_PLAN.last_end), de;
        ld hl, (RUN_PLAN.bytes);
        add hl, de;
        ld bc, pub negated_limit @ 0;
        add hl, bc;
        jr nc, fits;
        ld de, 0;
    fits:
        ld (RUN_PLAN.offset), de;
        ld hl, (RUN_PLAN.bytes);
        add hl, de;
        ld (RUN_PLAN.next_offset), hl;
        get_column_start(COLUMN_STARTS.strips, 0);
        ld (hl), e;
        ld bc, COLUMNS;
        add hl, bc;
        ld (hl), d;
        ret;
    }

    /// Makes drawing start from the column that is now leftmost.
    #[clobbers(a, bc, de, hl)]
    pub fn drop_oldest_column {
        get_column_start(COLUMN_STARTS.strips, OLDEST);
        ld e, (hl);
        ld bc, COLUMNS;
        add hl, bc;
        ld d, (hl);
        ld (draw_strips.oldest), de;
        ld hl, VISIBLE_COLUMNS;
        ld de, (SCROLL.columns);
        or a;
        sbc hl, de;
        ld (draw_strips.origin), hl;
        ret;
    }

    /// Shifts the newest column one more pixel, into the ring for its shift, which must be paged.
    #[clobbers(a, bc, de, hl)]
    pub fn shift_column {
        count_prefetched_shifts();
        ld hl, SCROLL.prefetched_pixels;
        inc (hl);
        inc a;
        call find_ring;
        ld de, (RUN_PLAN.offset);
        ld a, d;
        or e;
        jr nz, placed;
        push hl;
        ld bc, (RUN_PLAN.last_end);
        add hl, bc;
        write_jump_header(draw_strips.wrap);
        pop hl;
    placed:
        add hl, de;
        ex de, hl;
        ld hl, RUNS;
    run:
        ld a, (hl);
        add a, a;
        jr z, done;
        inc hl;
        for _ in 0..StripHeader::SIZE { ldi; }
        read_word(Reg16::BC);
        push hl;
        ld h, b;
        ld l, c;
        ld c, a;
        ld b, 0;
    pair:
        for _ in 0..2 {
            rlc (hl);
            inc l;
            rl (hl);
            ldi;
        }
        jp pe, pair;
        pop hl;
        jp run;
    done:
        ex de, hl;
        write_jump_header(draw_strips.done);
        ret;
    }

    /// Draws the strips of the current shift on the back screen. Interrupts must be off.
    #[clobbers(a, bc, de, hl)] #[borrows_sp] #[needs(SCREEN_B)]
    pub fn draw_strips {
        ld (saved_sp), sp;
        ld bc, pub origin @ 0;
        call get_back_screen_page;
        add a, b;
        ld b, a;
        ld de, pub oldest @ 0;
        ld hl, pub ring @ 0;
        add hl, de;
        ld sp, hl;
        enter_next_strip();
    pub wrap:
        ld sp, (ring);
        enter_next_strip();
    pub done:
        ld sp, saved_sp @ 0;
        ret;
    }

    /// The high byte of the back screen while the second screen's bank is paged.
    #[gives(a)]
    pub fn get_back_screen_page {
        ld a, (BACK_BANK);
        cp SCREEN_A;
        ld a, high(SCREEN_A_ADDRESS);
        ret z;
        ld a, high(PAGED_SLOT);
        ret;
    }
}
