//! Prepares a big boss's image for drawing. That takes many frames, during which no boss is drawn.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, SCREEN_A, SCREEN_B, SPRITE_BANK};
use xeo3_format::big_boss::{BossAnimation, BossColumn, BossImage, BossStrip, STRIP_PADDING};
use xeo3_format::limits::{MAX_BOSS_COLUMNS, MAX_BOSS_FRAMES, MAX_BOSS_ROWS};
use xeo3_format::screen::{BITMAP_SIZE, COLUMNS, PLAYFIELD_ROWS, SCREEN_A_ADDRESS};

use crate::base::asm::{clear, load_field, look_up_word};
use crate::base::paging::page_in;
use crate::base::{phases, subsystem};
use crate::render::boss::BOSS_BUFFER;
use crate::render::boss::cells::{CELL_CODE, CELL_CODE_SIZE, generate_cell_code};
use crate::render::boss::erase::test_for_terrain;
use crate::render::sprites::shift::get_sprite_frame_address;
use crate::render::terrain::SCROLL;
use crate::render::terrain::prefetch::UNLIMITED_PREFETCH;

/// The work of one frame, which costs about as much as drawing a boss.
const SHIFTS_PER_FRAME: usize = 4;
const SCANNED_ROWS_PER_FRAME: usize = 10;

// The arena and the buffer cannot be paged together, so data passes through `CELL_CODE` before the
// code is generated. These offsets in it hold a strip: its padded right column, then its left one.
const RIGHT_COLUMN: usize = STRIP_PADDING;
const LEFT_COLUMN: usize = RIGHT_COLUMN + 8 * MAX_BOSS_ROWS + STRIP_PADDING;
const _: () =
    assert!(MAX_BOSS_FRAMES * (MAX_BOSS_COLUMNS + 1) * BossColumn::SIZE <= CELL_CODE_SIZE);

/// `hl` = the offset in the buffer of the block for shift `a`, of the `BossImage` at `iy`.
pub fn get_block_offset() -> Code {
    code! {
        push iy;
        pop hl;
        ld de, BossImage::blocks;
        add hl, de;
        call look_up_word;
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::BIG_BOSS)]

    /// The progress of loading `image`: `strip` and `shift`, then the `unscanned_rows` of terrain.
    /// `offset` is that of the padding before the strip in a block.
    pub struct BossLoader { image: u16, strip: u16, offset: u16, shift: u8, unscanned_rows: u8, is_done: bool }
    pub static BOSS_LOADER: BossLoader;

    /// For each row of the stopped terrain, the `terrain_rows` of an `Area` that starts there.
    pub static TERRAIN_ROWS: [u16; PLAYFIELD_ROWS + 1];

    /// Does one frame's work on the image of the `BossAnimation` at `hl`. Sets zero if it is loaded.
    #[takes(hl)] #[gives(zero)] #[clobbers(a, bc, de, hl, iy)]
    #[assumes_phase(phases::BIG_BOSS)]
    pub fn continue_loading {
        assert BossAnimation::image == 0, "`hl` must point to the image's address";
        ld e, (hl);
        inc hl;
        ld d, (hl);
        push de;
        pop iy;
        ld hl, (BOSS_LOADER.image);
        or a;
        sbc hl, de;
        jr nz, start;
        ld a, (BOSS_LOADER.is_done);
        dec a;
        ret z;
        ld hl, (BOSS_LOADER.strip);
        ld a, (hl);
        or a;
        jr z, shifted;
        for _ in 0..SHIFTS_PER_FRAME { call shift_strip; }
    unfinished:
        xor a;
        inc a;
        ret;

    shifted:
        ld a, (BOSS_LOADER.unscanned_rows);
        or a;
        jr z, scanned;
        call scan_terrain_rows;
        jr unfinished;
    scanned:
        ld a, (iy + BossImage::line_count);
        for _ in 0..3 { rrca; }
        inc a;
        call generate_cell_code;
        ld a, 1;
        ld (BOSS_LOADER.is_done), a;
        xor a;
        ret;

    start:
        // The scroll has stopped for good, and its prefetch must not write to the rings again.
        ld a, UNLIMITED_PREFETCH;
        ld (SCROLL.prefetched_pixels), a;
        ld (BOSS_LOADER.image), de;
        load_field(Reg16::HL, Reg16::IY, BossImage::strips);
        ld (BOSS_LOADER.strip), hl;
        ld hl, PLAYFIELD_ROWS << 8;
        ld (BOSS_LOADER.shift), hl;
        xor a;
        ld (BOSS_LOADER.is_done), a;
        load_field(Reg16::HL, Reg16::IY, BossImage::columns);
        load_field(Reg16::BC, Reg16::IY, BossImage::columns_size);
        ld de, CELL_CODE;
        push bc;
        ldir;
        pop de;
        ld hl, 0;
        ld (BOSS_LOADER.offset), hl;
        call copy_to_buffer;
        jr unfinished;
    }

    /// Makes the current strip's next shift, and stores it unless the image at `iy` skips it.
    #[takes(iy)] #[clobbers(a, bc, de, hl)]
    fn shift_strip {
        push ix;
        ld ix, (BOSS_LOADER.strip);
        ld a, (BOSS_LOADER.shift);
        or a;
        jr z, read;
        ld hl, CELL_CODE + LEFT_COLUMN;
        ld de, CELL_CODE + RIGHT_COLUMN;
        ld b, (ix + BossStrip::height);
    line:
        srl (hl);
        ld a, (de);
        rra;
        ld (de), a;
        inc hl;
        inc de;
        djnz line;
        jr store;
    read:
        clear(CELL_CODE, LEFT_COLUMN);
        for (field, offset) in [(BossStrip::left, LEFT_COLUMN), (BossStrip::right, RIGHT_COLUMN)] {
            load_field(Reg16::HL, Reg16::IX, field);
            ld de, CELL_CODE + offset;
            ld a, (ix + BossStrip::height);
            call copy_from_bitmap;
        }
    store:
        ld a, (BOSS_LOADER.shift);
        and (iy + BossImage::ignored_x_bits);
        jr nz, next;
        ld a, (BOSS_LOADER.shift);
        get_block_offset();
        ld de, (BOSS_LOADER.offset);
        add hl, de;
        ld a, (ix + BossStrip::height);
        add a, 2 * STRIP_PADDING;
        ld e, a;
        ld d, 0;
        call copy_to_buffer;
    next:
        ld a, (BOSS_LOADER.shift);
        inc a;
        and 7;
        ld (BOSS_LOADER.shift), a;
        jr nz, done;
        ld d, a;
        ld a, (ix + BossStrip::height);
        add a, STRIP_PADDING;
        ld e, a;
        ld hl, (BOSS_LOADER.offset);
        add hl, de;
        ld (BOSS_LOADER.offset), hl;
        ld e, BossStrip::SIZE;
        add ix, de;
        ld (BOSS_LOADER.strip), ix;
    done:
        pop ix;
        ret;
    }

    /// Copies `a` bytes to `de` from offset `hl` of the sprite frames, which the bitmaps follow.
    #[bank(SCREEN_A)] #[takes(a, de, hl)] #[clobbers(a, bc, de, hl)] #[leaves_paged(LOGIC_BANK)]
    fn copy_from_bitmap {
        push af;
        page_in(SPRITE_BANK);
        ld bc, get_sprite_frame_address(1);
        add hl, bc;
        pop af;
        ld c, a;
        ld b, 0;
        ldir;
        page_in(LOGIC_BANK);
        ret;
    }

    /// Copies `de` bytes from `CELL_CODE` to offset `hl` of the buffer.
    #[bank(SCREEN_A)] #[takes(de, hl)] #[clobbers(a, bc, de, hl)] #[leaves_paged(LOGIC_BANK)]
    fn copy_to_buffer {
        page_in(SCREEN_B);
        ld bc, BOSS_BUFFER;
        add hl, bc;
        ld b, d;
        ld c, e;
        ex de, hl;
        ld hl, CELL_CODE;
        ldir;
        page_in(LOGIC_BANK);
        ret;
    }

    /// Fills in some of `TERRAIN_ROWS`, upwards from the row above row `a`, from the attributes of
    /// the first screen. `c` = row, and `de` = the entry of the row below.
    #[takes(a)] #[clobbers(a, bc, de, hl)]
    fn scan_terrain_rows {
        ld c, a;
        sub SCANNED_ROWS_PER_FRAME;
        ld (BOSS_LOADER.unscanned_rows), a;
    row:
        ld a, c;
        ld hl, TERRAIN_ROWS;
        call look_up_word;
        ex de, hl;
        dec c;
        ld l, c;
        ld h, 0;
        for _ in 0..COLUMNS.ilog2() { add hl, hl; }
        ld a, h;
        or high(SCREEN_A_ADDRESS as usize + BITMAP_SIZE);
        ld h, a;
        ld b, COLUMNS;
    cell:
        test_for_terrain();
        jr c, found;
        inc l;
        djnz cell;
    found:
        rr d;
        rr e;
        ld b, 0;
        ld hl, TERRAIN_ROWS;
        add hl, bc;
        add hl, bc;
        ld (hl), e;
        inc hl;
        ld (hl), d;
        ld a, (BOSS_LOADER.unscanned_rows);
        cp c;
        jr nz, row;
        ret;
    }
}

// A frame's shifts never run past the last strip, nor its scan past the first row.
const _: () =
    assert!(8 % SHIFTS_PER_FRAME == 0 && PLAYFIELD_ROWS.is_multiple_of(SCANNED_ROWS_PER_FRAME));
