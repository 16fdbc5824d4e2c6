//! Reads the next column's commands from the terrain, in whose bank this code runs.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::SCREEN_A;
use xeo3_format::screen::COLUMNS;
use xeo3_format::terrain::{
    BAND, CLEAR_EDGE, EDGE, LAST_BIT, LEFT_TILE, MAX_RUN_LINES, REPLAY, REPLAY_DEPTH, SKIP, STAY,
    StripHeader, THIRDS, TILE_ESCAPE, TILE_SIZE,
};

use super::bands::start_band;
use super::colours::{CLEAR_BIT, EDGES};
use super::strips::{RUN_ENTRIES, RUN_PLAN, RUNS, Run, SHIFTERS};
use super::{COLUMN_STARTS, SCROLL, TERRAIN_READER, get_column_start};
use crate::base::asm::{add_a_to_hl, load_field, read_word, store_field};
use crate::base::subsystem;

const SAVED_SIZE: usize = Position::SIZE * REPLAY_DEPTH;

z80! {
    #![part_of(TERRAIN_READER)]
    #![group(subsystem::TERRAIN)]

    /// `remaining_count` counts the columns of a replay, and is zero outside one.
    pub struct Position { cursor: u16, remaining_count: u8 }
    /// `saved` is the stack of positions to return to when a replay ends.
    pub struct Stream {
        position: Position,
        saved: [Position; REPLAY_DEPTH],
        first_row: u8,
        edge_head: u8,
    }
    #[bank(SCREEN_A)] pub static STREAMS: [Stream; THIRDS];

    static STAY_COMMAND { db STAY; }

    /// Reads the tile operand at `hl`. Makes that tile the right-hand one of the cell whose shifters
    /// are at `de`, and the one that was there the left-hand one. Advances `de` to the next cell's.
    #[takes(de, hl)] #[gives(de, hl)] #[clobbers(a, c)]
    pub fn feed_tile {
        push de;
        ld de, pub tiles @ 0;
        ld a, (hl);
        inc hl;
        cp TILE_ESCAPE;
        jr nz, has_index;
        ld de, pub escaped_tiles @ 0;
        ld a, (hl);
        inc hl;
    has_index:
        ex (sp), hl;
        push hl;
        ld l, a;
        ld h, 0;
        for _ in 0..TILE_SIZE.ilog2() { add hl, hl; }
        add hl, de;
        ex de, hl;
        pop hl;
    lines:
        for line in 0..TILE_SIZE / 2 {
            ld a, (de);
            inc e;
            ld c, (hl);
            ld (hl), a;
            inc l;
            ld (hl), c;
            if line < TILE_SIZE / 2 - 1 { inc l; } else { inc hl; }
        }
        ld a, e;
        and TILE_SIZE - 1;
        #[loops(2)] jr nz, lines;
        ex de, hl;
        pop hl;
        ret;
    }

    /// `hl` = the shifter of line `2 * a`.
    #[takes(a)] #[gives(hl)] #[clobbers(de)]
    fn find_shifter {
        ld l, a;
        ld h, 0;
        add hl, hl;
        add hl, hl;
        ld de, SHIFTERS;
        add hl, de;
        ret;
    }

    /// Fills `RUNS` with the next column's strips, and `SHIFTERS` with their lines.
    #[clobbers(a, bc, de, hl, ix, iy)]
    pub fn fetch_column {
        ld hl, 0;
        ld (RUN_PLAN.bytes), hl;
        ld iy, RUNS;
        ld ix, STREAMS;
        get_column_start(COLUMN_STARTS.edges, 0);
    third:
        ld a, (ix + Stream::edge_head);
        ld (hl), a;
        push hl;
        call fetch_third;
        pop hl;
        ld de, COLUMNS;
        add hl, de;
        ld e, Stream::SIZE;
        ld a, (ix + Stream::first_row);
        add ix, de;
        cp (THIRDS - 1) * 8;
        jr nz, third;
        ld (iy + Run::pairs), 0;
        ret;
    }

    /// Executes one column's commands of stream `ix`, and appends its runs at `iy`.
    #[takes(ix, iy)] #[gives(iy)] #[clobbers(a, bc, de, hl)]
    fn fetch_third {
        load_field(Reg16::HL, Reg16::IX, Stream::position + Position::cursor);
    command:
        ld a, (hl);
        cp STAY;
        jr z, column_done;
        inc hl;
        push af;
        res LAST_BIT, a;
        call execute_command;
        pop af;
        add a, a;
        jr nc, command;
    column_done:
        store_field(Reg16::IX, Stream::position + Position::cursor, Reg16::HL);
        ld a, (ix + Stream::position + Position::remaining_count);
        or a;
        ret z;
        dec (ix + Stream::position + Position::remaining_count);
        ret nz;
        push ix;
        pop de;
        ld hl, Stream::saved;
        add hl, de;
        ld bc, SAVED_SIZE;
        ldir;
        ret;
    }

    /// Executes command `a` of stream `ix`, and advances `hl` past its operands.
    #[takes(a, hl, ix, iy)] #[gives(hl, iy)] #[clobbers(a, bc, de)]
    fn execute_command {
        cp LEFT_TILE;
        jp c, add_run;
        cp EDGE;
        jr nc, edge;
        cp REPLAY;
        jr nc, replay;
        ld b, a;
        and 7;
        add a, (ix + Stream::first_row);
        ld c, a;
        ld a, b;
        cp BAND;
        jp nc, start_band;
        push hl;
        ld a, c;
        add a, a;
        add a, a;
        call find_shifter;
        ex de, hl;
        pop hl;
        jp feed_tile;

    edge:
        ld c, a;
        ld a, (ix + Stream::first_row);
        rrca;
        rrca;
        rrca;
        add a, high(EDGES);
        ld d, a;
        ld e, (ix + Stream::edge_head);
        ld a, c;
        cp CLEAR_EDGE;
        jr nz, new_edge;
        ex de, hl;
        dec l;
        res 7, l;
        set CLEAR_BIT, (hl);
        ex de, hl;
        ret;
    new_edge:
        and 7 << 3;
        add a, a;
        add a, a;
        ld b, a;
        ld a, (SCROLL.fetched);
        add a, b;
        ld (de), a;
        inc e;
        ld a, c;
        and 7;
        ld (de), a;
        inc e;
        res 7, e;
        ld (ix + Stream::edge_head), e;
        ret;

    replay:
        ld de, STAY_COMMAND;
        ld c, (hl);
        cp SKIP;
        jr z, skip;
        ret nc;
        inc hl;
        ld e, (hl);
        inc hl;
        ld d, (hl);
    skip:
        inc hl;
        ld a, (ix + Stream::position + Position::remaining_count);
        or a;
        jr z, save;
        sub c;
        jr z, go;
        jr nc, save;
        // The current replay ends first, so no position needs to be saved.
        add a, c;
        ld c, a;
        jr go;
    save:
        ld (ix + Stream::position + Position::remaining_count), a;
        store_field(Reg16::IX, Stream::position + Position::cursor, Reg16::HL);
        push de;
        push bc;
        push ix;
        pop de;
        ld hl, Stream::saved + SAVED_SIZE - 1;
        add hl, de;
        ex de, hl;
        ld bc, SAVED_SIZE - 1;
        add hl, bc;
        inc c;
        lddr;
        pop bc;
        pop de;
    go:
        ld (ix + Stream::position + Position::remaining_count), c;
        ex de, hl;
        ret;
    }

    /// Appends at `iy` a run that starts on line `2 * a` of the third. `hl` points to its operands.
    #[takes(a, hl, ix, iy)] #[gives(hl, iy)] #[clobbers(a, bc, de)]
    fn add_run {
        ld c, a;
        ld a, (hl);
        inc hl;
        push hl;
        ld b, a;
        add a, a;
        ld hl, RUN_ENTRIES;
        add_a_to_hl();
        read_word(Reg16::DE);
        store_field(Reg16::IY, Run::header + StripHeader::entry, Reg16::DE);
        ld a, b;
        and MAX_RUN_LINES / 2 - 1;
        inc a;
        ld (iy + Run::pairs), a;
        ld b, a;
        add a, a;
        add a, StripHeader::SIZE;
        ld hl, (RUN_PLAN.bytes);
        add_a_to_hl();
        ld (RUN_PLAN.bytes), hl;
        // c is half the line: its low bits count lines within a cell, and the rest cells.
        ld a, c;
        and 3;
        add a, a;
        add a, (ix + Stream::first_row);
        ld h, a;
        ld a, c;
        and !3;
        for _ in 0..3 { add a, a; }
        ld l, a;
        ld de, (SCROLL.fetched);
        add hl, de;
        store_field(Reg16::IY, Run::header + StripHeader::position, Reg16::HL);
        ld a, (ix + Stream::first_row);
        add a, a;
        add a, a;
        add a, c;
        call find_shifter;
        store_field(Reg16::IY, Run::lines, Reg16::HL);
        ld de, Run::SIZE;
        add iy, de;
        // From here b counts cells, and de is the start of one's shifters.
        ld a, l;
        and !(2 * TILE_SIZE - 1);
        ld e, a;
        ld d, h;
        ld a, c;
        and 3;
        add a, b;
        add a, 3;
        rra;
        srl a;
        ld b, a;
        pop hl;
    cell:
        call feed_tile;
        djnz cell;
        ret;
    }
}
