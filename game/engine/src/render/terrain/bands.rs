//! Cell rows that repeat every 32 pixels. A line of one is two register pairs, pushed by turns.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{PAGED_SLOT, RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::limits::MAX_BAND_PATTERNS;
use xeo3_format::screen::{COLUMNS, VISIBLE_COLUMNS};
use xeo3_format::terrain::{BAND_PERIOD, LINE_STRIDE, MAX_BANDS};

use super::SCROLL;
use super::TERRAIN_READER;
use crate::base::asm::{load_field, store_field};
use crate::base::phases::IN_LIFE;
use crate::base::subsystem;

/// Reads line `a` of the pattern in page `h`, and enters the pushes at `iy` with SP at `ix`.
fn enter_next_line() -> Code {
    code! {
        ld l, a;
        ld sp, hl;
        pop de;
        pop bc;
        ld sp, ix;
        inc ixh;
        #[targets(draw_bands.ends_on_first, draw_bands.ends_on_second, draw_bands.done)] jp (iy);
    }
}

/// A whole line of pushes, whose leftmost word is `last`. A shorter band enters part way.
fn generate_pushes(last: Reg16, other: Reg16) -> Code {
    code! {
        for _ in 0..COLUMNS / BAND_PERIOD {
            push { other };
            push { last };
        }
    }
}

const PUSH_COUNT: usize = COLUMNS / 2;
const PUSHES_CODE: usize = PUSH_COUNT + 14;
/// The two runs of pushes differ in just this bit of their addresses.
const PUSHES_APART: usize = 32;
/// The time that a band's line takes besides its pushes, as a number of them.
const LINE_OVERHEAD_PUSHES: u8 = 8;
/// A push is made on each of a band's eight lines.
const PUSHES_PER_LOAD_UNIT: u8 = 4;

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::TERRAIN)]

    #[bank(SCREEN_A)] #[align(256)] #[phase(IN_LIFE)]
    pub static PATTERNS: [u8; MAX_BAND_PATTERNS * 256];

    /// It starts at screen column `from`. `end` is the address just past its top line, `entry` its
    /// first push, and `first_line` where in its pattern's page its lines start.
    pub struct Band { end: u16, entry: u16, pairs_to_come: u8, page: u8, first_line: u8, from: u8 }

    /// The live ones are together, and are followed by one whose `entry` stops the drawing.
    #[no_page_cross] static BANDS: [Band; MAX_BANDS + 1];
    pub static BAND_COUNT: u8;

    /// Starts a band on row `c` with the operands at `hl`, as one of no width that is about to
    /// slide on screen. The build has made sure of room.
    #[part_of(TERRAIN_READER)] #[takes(c, hl)] #[gives(hl)] #[clobbers(a, bc, de)]
    pub fn start_band {
        push ix;
        ld a, (BAND_COUNT);
        inc a;
        ld (BAND_COUNT), a;
        for _ in 0..Band::SIZE.ilog2() { add a, a; }
        add a, low(BANDS - Band::SIZE);
        ld ixl, a;
        ld ixh, high(BANDS);
        ld a, (hl);
        inc hl;
        ld de, draw_bands.ends_on_first + PUSH_COUNT;
        srl a;
        jr nc, pushes_known;
        ld de, draw_bands.ends_on_second + PUSH_COUNT;
    pushes_known:
        store_field(Reg16::IX, Band::entry, Reg16::DE);
        add a, high(PATTERNS);
        ld (ix + Band::page), a;
        ld a, (hl);
        inc hl;
        inc a;
        ld (ix + Band::pairs_to_come), a;
        ld (ix + Band::from), VISIBLE_COLUMNS + 1;
        ld a, (hl);
        inc hl;
        ld b, a;
        and !(LINE_STRIDE - 1);
        ld (ix + Band::first_line), a;
        xor b;
        ld b, a;
        ld a, c;
        and !7;
        or high(PAGED_SLOT);
        or b;
        ld d, a;
        ld a, c;
        rrca;
        rrca;
        rrca;
        or VISIBLE_COLUMNS + 1;
        ld e, a;
        store_field(Reg16::IX, Band::end, Reg16::DE);
        ld de, Band::SIZE;
        add ix, de;
        call slide_bands.done;
        pop ix;
        ret;
    }

    /// Moves every band a column to the left. One gains a word when its end comes on screen, and
    /// loses one when its start goes off.
    #[bank(fixed)] #[clobbers(a, bc, de, hl, ix)]
    pub fn slide_bands {
        ld ix, BANDS;
        ld a, (BAND_COUNT);
        or a;
        jr z, done;
        ld b, a;
        ld de, Band::SIZE;
    band:
        load_field(Reg16::HL, Reg16::IX, Band::end);
        dec hl;
        ld a, l;
        and COLUMNS - 1;
        cp VISIBLE_COLUMNS;
        jr nz, end_known;
        dec (ix + Band::pairs_to_come);
        jr z, end_known;
        inc hl;
        inc hl;
        dec (ix + Band::entry);
    end_known:
        store_field(Reg16::IX, Band::end, Reg16::HL);
        dec (ix + Band::from);
        jp p, start_known;
        dec a;
        jr z, gone;
        ld (ix + Band::from), 1;
        // The other word is leftmost now.
        ld a, (ix + Band::entry);
        xor PUSHES_APART;
        inc a;
        ld (ix + Band::entry), a;
    start_known:
        add ix, de;
    next:
        djnz band;
    pub done:
        ld (ix + Band::entry), low(draw_bands.done);
        ld (ix + Band::entry + 1), high(draw_bands.done);
        ld (ix + Band::page), high(PATTERNS);
        ret;
    gone:
        ld hl, BAND_COUNT;
        dec (hl);
        push bc;
        push ix;
        pop de;
        ld hl, Band::SIZE;
        add hl, de;
        ld a, low(BANDS + size(BANDS));
        sub l;
        ld c, a;
        ld b, 0;
        ldir;
        pop bc;
        ld de, Band::SIZE;
        jr next;
    }

    /// `a` = the [load](crate::render::load) of drawing the bands. `c` counts it in pushes.
    #[bank(fixed)] #[gives(a)] #[clobbers(bc, hl)]
    pub fn measure_band_load {
        ld a, (BAND_COUNT);
        or a;
        ret z;
        ld b, a;
        ld c, 0;
        ld hl, BANDS + Band::entry;
    band:
        ld a, low(draw_bands.ends_on_first + PUSH_COUNT);
        sub (hl);
        and PUSHES_APART - 1;
        add a, LINE_OVERHEAD_PUSHES;
        add a, c;
        ld c, a;
        ld a, l;
        add a, Band::SIZE;
        ld l, a;
        djnz band;
        ld a, c;
        for _ in 0..PUSHES_PER_LOAD_UNIT.ilog2() { srl a; }
        ret;
    }

    /// Interrupts must be off.
    #[align(2 * PUSHES_APART)] #[no_page_cross]
    #[clobbers(a, bc, de, hl, ix, iy)] #[borrows_sp] #[needs(SCREEN_A, SCREEN_B)]
    pub fn draw_bands {
        jr begin;
    pub ends_on_first:
        generate_pushes(Reg16::DE, Reg16::BC);
        // A pattern's lines end with its page, so this wraps to what the next band needs.
        add a, LINE_STRIDE;
        jr c, band;
        enter_next_line();
        ds PUSHES_APART - PUSHES_CODE;
    pub ends_on_second:
        generate_pushes(Reg16::BC, Reg16::DE);
        add a, LINE_STRIDE;
        jr c, band;
        enter_next_line();
        assert ends_on_second - ends_on_first == PUSHES_APART, "one bit tells them apart";
    begin:
        ld (saved_sp), sp;
        ld a, (SCROLL.shift);
        dec a;
        for _ in 0..BAND_PERIOD.ilog2() { add a, a; }
        ld hl, BANDS;
        ld (cursor), hl;
    band:
        ld sp, cursor @ 0;
        pop ix;
        pop iy;
        pop hl;
        pop de;
        ld (cursor), sp;
        add a, e;
        enter_next_line();
    pub done:
        ld sp, saved_sp @ 0;
        ret;
    }
}
