//! The scrolling terrain. The build computes which bytes can change, and only those are drawn:
//! repeating rows as [`bands`], and everything else as vertical [`strips`].

pub mod bands;
pub mod colours;
pub mod fetch;
pub mod prefetch;
pub mod seek;
pub mod strips;

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, TERRAIN_BANK};
use xeo3_format::screen::{COLUMNS, VISIBLE_COLUMNS};
use xeo3_format::terrain::{FULL_SPEED, THIRDS};

use crate::base::subsystem;

/// The shift at which a column is aligned with the cells.
pub const ALIGNED: u8 = 8;

const STRIP_BYTES_PER_LOAD_UNIT: usize = 16;

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::TERRAIN)]

    /// The code that reads the terrain's commands. It is mirrored in each bank that has a terrain,
    /// or is in a fixed bank if a terrain leaves no space.
    #[bank(TERRAIN_BANK)] pub static TERRAIN_READER {}

    /// `columns` counts the columns that have begun to enter, and `shift` the newest one's pixels
    /// on screen. `prefetched_pixels` counts the pixels that [`prefetch`] has prepared beyond
    /// those. Speeds are in half pixels; `target_speed` takes effect when the columns are aligned.
    pub struct Scroll {
        columns: u16,
        fetched: u16,
        shift: u8,
        prefetched_pixels: u8,
        speed: u8,
        target_speed: u8,
        half_pixels: u8,
        has_moved: bool,
        length: u16,
        bank: u8,
    }
    pub static SCROLL: Scroll;

    /// Bit 0 is set if the terrain must be drawn on the back screen, and bit 1 if on the other.
    pub static TERRAIN_REDRAW_BITS: u8;

    /// Not zero if erasing has cleared a terrain cell of the back screen.
    pub static IS_TERRAIN_DAMAGED: u8;

    /// The [load](super::load) of drawing the terrain that is on screen.
    pub static TERRAIN_LOAD: u8;

    /// Where each recent column's strips and edges start.
    pub struct ColumnStart { strips: u16, edges: [u8; THIRDS] }
    #[by_field] #[align(COLUMNS)] #[no_page_cross]
    pub static COLUMN_STARTS: [ColumnStart; COLUMNS];

    /// Advances the scroll position by one frame. `ensure_min_prefetch` must follow.
    #[clobbers(a, bc, de, hl, ix)]
    pub fn scroll {
        xor a;
        ld (SCROLL.has_moved), a;
        ld a, (SCROLL.shift);
        cp ALIGNED;
        jr nz, speed_known;
        ld hl, (SCROLL.columns);
        ld de, (SCROLL.length);
        sbc hl, de;
        sbc a, a;
        ld hl, SCROLL.target_speed;
        and (hl);
        ld (SCROLL.speed), a;
    speed_known:
        ld a, (SCROLL.speed);
        ld hl, SCROLL.half_pixels;
        add a, (hl);
        ld (hl), a;
        sub FULL_SPEED;
        ret c;
        ld (hl), a;
    pub one_pixel:
        ld a, 0b11;
        ld (TERRAIN_REDRAW_BITS), a;
        ld hl, SCROLL.has_moved;
        ld (hl), 1;
        ld hl, SCROLL.prefetched_pixels;
        dec (hl);
        dec hl;
        ld a, (hl);
        and ALIGNED - 1;
        ld b, a;
        inc a;
        ld (hl), a;
        call strips::find_ring;
        ld (strips::draw_strips.ring), hl;
        inc b;
        dec b;
        ret nz;
        jp show_column;
    }

    /// Starts to scroll in the column that was fetched last.
    #[clobbers(a, bc, de, hl, ix)]
    pub fn show_column {
        ld hl, (SCROLL.fetched);
        ld (SCROLL.columns), hl;
        ld a, 2;
        ld (colours::STALE_SCREENS), a;
        call bands::slide_bands;
        call strips::drop_oldest_column;
        jp measure_terrain_load;
    }

    /// Sets `TERRAIN_LOAD`, from the bytes between the oldest and the newest strips in a ring.
    #[bank(fixed)] #[clobbers(a, bc, de, hl)]
    fn measure_terrain_load {
        ld hl, (strips::RUN_PLAN.next_offset);
        ld de, (strips::draw_strips.oldest);
        or a;
        sbc hl, de;
        jr nc, bytes_known;
        ld de, pub ring_size @ 0;
        add hl, de;
    bytes_known:
        for _ in STRIP_BYTES_PER_LOAD_UNIT.ilog2()..8 { add hl, hl; }
        ld d, h;
        call bands::measure_band_load;
        add a, d;
        ld (TERRAIN_LOAD), a;
        ret;
    }
}

/// `hl` = the address in `field` of `COLUMN_STARTS` for the column `age` before the last fetched.
fn get_column_start(field: impl Into<Expr>, age: usize) -> Code {
    let field = field.into();
    code! {
        ld a, (SCROLL.fetched);
        if age > 0 { sub age; }
        and COLUMNS - 1;
        or { low(field.clone()) };
        ld l, a;
        ld h, { high(field) };
    }
}

/// The age of the leftmost column on screen.
const OLDEST: usize = VISIBLE_COLUMNS - 1;
