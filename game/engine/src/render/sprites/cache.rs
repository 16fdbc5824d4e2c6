//! The cache of shifted sprite frames, and its least-recently-used list.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, RENDER_BANK, SCREEN_A};
use xeo3_format::limits::{CACHE_ENTRY_COUNT, MAX_PREFETCH_REQUESTS, MAX_SPRITE_FRAMES};
use xeo3_format::records::{AnimationTimer, HIDDEN_SPRITE_FRAME};
use xeo3_format::screen::SPRITE_SIZE;

use super::WIDTH;
use super::shift::{shift_bitmap, shift_mask};
use super::stack::load_unstacked;
use super::trim::{TRIMS, decode_entry};
use crate::base::asm::clear;
use crate::base::phases::IN_PLAY;
use crate::base::subsystem;
use crate::base::timing::return_unless_idle;
use crate::render::progress::count_extra_sprites;

pub const PLANE_SIZE: usize = WIDTH * SPRITE_SIZE;
/// Two spare bytes precede each plane. An interrupt may overwrite the bitmap's; the second of the
/// mask's records whether the mask has been shifted.
const SLOT_SIZE: usize = PLANE_SIZE + 2;
pub const SLOTS_PER_PAGE: usize = 256 / SLOT_SIZE;

/// The last eight pages, so that ORing an x position with this gives its shift's page.
pub const TABLES_PAGE: u8 = 0xF8;
const TABLES_ADDRESS: u16 = (TABLES_PAGE as u16) << 8;
/// Entries are numbered from here, so their fields lie between the pages of `ENTRY_BY_SPRITE_FRAME`.
pub const FIRST_ENTRY: usize = 1 + MAX_SPRITE_FRAMES;
/// The list's extra index. It equals the page of `older`, which saves loading it.
pub const SENTINEL: u8 = TABLES_PAGE;
const LIST_LENGTH: usize = SENTINEL as usize - FIRST_ENTRY + 1;

/// The offset of entry `index`'s plane in `CACHED_BITMAPS` or `CACHED_MASKS`.
pub fn get_plane_offset(index: usize) -> usize {
    index / SLOTS_PER_PAGE * 256 + index % SLOTS_PER_PAGE * SLOT_SIZE + (SLOT_SIZE - PLANE_SIZE)
}

/// Gives the cache `entry_count` entries: a multiple of `SLOTS_PER_PAGE`, up to `CACHE_ENTRY_COUNT`.
pub fn define_planes(linker: &mut Linker, entry_count: usize) {
    for plane in [CACHED_BITMAPS, CACHED_MASKS] {
        linker.define(plane, code! { ds entry_count / SLOTS_PER_PAGE * 256; });
    }
}

/// Extends `ENTRY_BY_SPRITE_FRAME` for levels of up to `frame_count` sprite frames. The extra rows
/// make it safe to add any of `timers` to any frame.
pub fn define_entry_table(linker: &mut Linker, frame_count: usize, timers: &[AnimationTimer]) {
    let max_timer_value = timers.iter().map(|timer| timer.frames - 1).max().unwrap_or(0);
    let last_row = (frame_count + usize::from(max_timer_value)).min(MAX_SPRITE_FRAMES);
    for page in (usize::from(TABLES_ADDRESS)..0x10000).step_by(256) {
        linker.keep(
            Section::variable("ENTRY_BY_SPRITE_FRAME", last_row).bank(LOGIC_BANK).at(page + 1),
        );
    }
    linker.define(ENTRY_TABLE_ROW_COUNT, code! { db 1 + last_row; });
}

z80! {
    pub struct Shifts { entry: [u8; 8] }
    pub struct Entry { older: u8, newer: u8, sprite_frame: u8, shift_page: u8 }

    /// The entry that holds each sprite frame at each shift, for [`decode_entry`], or zero. This
    /// declares the row of frame 0, and [`define_entry_table`] adds as many more as the game needs.
    #[bank(LOGIC_BANK)] #[at(TABLES_ADDRESS)] #[by_field(256)]
    pub static ENTRY_BY_SPRITE_FRAME: [Shifts; 1];

    /// A byte: the number of rows in `ENTRY_BY_SPRITE_FRAME`.
    #[bank(LOGIC_BANK)] pub extern static ENTRY_TABLE_ROW_COUNT;

    /// The sentinel's `older` is the newest entry, and its `newer` the oldest.
    #[bank(LOGIC_BANK)] #[at(TABLES_ADDRESS + FIRST_ENTRY as u16)] #[by_field(256)]
    pub static ENTRIES: [Entry; LIST_LENGTH];

    #[bank(RENDER_BANK)] #[align(256)] #[phase(IN_PLAY)]
    pub extern static CACHED_BITMAPS;

    /// Most sprites are drawn without their mask, so masks can be in contended memory.
    #[bank(SCREEN_A)] #[align(256)] #[phase(IN_PLAY)]
    pub extern static CACHED_MASKS;

    /// The high bytes of the entries' bitmap addresses, then at each entry's number the low byte.
    #[bank(RENDER_BANK)] #[align(256)]
    pub static BITMAP_ADDRESSES {
        db ..(0..CACHE_ENTRY_COUNT).map(|index| high(CACHED_BITMAPS + get_plane_offset(index)));
        ds FIRST_ENTRY - CACHE_ENTRY_COUNT;
        db ..(0..CACHE_ENTRY_COUNT).map(|index| low(CACHED_BITMAPS + get_plane_offset(index)));
    }
}

/// The address of the number of the entry that will be evicted next.
pub fn get_oldest_entry_address() -> Expr {
    ENTRIES.newer + (SENTINEL as usize - FIRST_ENTRY)
}

/// `hl` = the bitmap of entry `l`. Destroys `a`.
pub fn find_bitmap() -> Code {
    code! {
        ld h, high(BITMAP_ADDRESSES);
        ld a, (hl);
        res FIRST_ENTRY.ilog2(), l;
        ld h, (hl);
        ld l, a;
    }
}

/// `bc` = the mask of the bitmap at `hl`. Destroys `a`.
pub fn find_mask() -> Code {
    code! {
        ld a, h;
        add a, high(CACHED_MASKS) - high(CACHED_BITMAPS);
        ld b, a;
        ld c, l;
    }
}

/// Makes entry `a` the newest. Destroys `bc` and `hl`.
pub fn move_to_front() -> Code {
    code! {
        ld l, a;
        ld h, high(ENTRIES.older);
        ld c, (hl);
        inc h;
        ld b, (hl);
        ld (hl), SENTINEL;
        // Unlink the entry: `c` is its older neighbour, and `b` its newer.
        ld l, c;
        ld (hl), b;
        dec h;
        ld l, b;
        ld (hl), c;
        // Insert it between the sentinel and the previous newest entry.
        ld l, h;
        ld c, (hl);
        ld (hl), a;
        ld l, a;
        ld (hl), c;
        inc h;
        ld l, c;
        ld (hl), a;
    }
}

const RET_T: u32 = 10;
/// The T-states of [`move_to_front`]. Russell Kay's original took 115.
pub const MOVE_TO_FRONT_T: u32 = 109;

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::ACTORS)]

    #[takes(a)] #[clobbers(bc, hl)] #[branchless] #[max_t(MOVE_TO_FRONT_T + RET_T)]
    pub fn touch {
        move_to_front();
        ret;
    }

    /// Evicts the oldest entry, and fills it with the sprite frame and shift that `hl` points at in
    /// `ENTRY_BY_SPRITE_FRAME`.
    #[takes(hl)] #[gives(a)] #[clobbers(bc, hl, ix, af_alt)]
    pub fn load {
        push de;
        ex de, hl;
        ld a, ({ get_oldest_entry_address() });
        ld l, a;
        ld h, high(ENTRIES.sprite_frame);
        ld c, (hl);
        ld (hl), e;
        inc h;
        ld b, (hl);
        ld (hl), d;
        xor a;
        ld (bc), a;
        ld b, high(TRIMS);
        ld c, e;
        ld a, (bc);
        // `a` = the entry, complemented if the frame is trimmed.
        add a, u8::MAX;
        sbc a, a;
        xor l;
        ld (de), a;
        ld a, l;
        push af;
        find_bitmap();
        find_mask();
        dec c;
        xor a;
        ld (bc), a;
        call shift_bitmap;
        pop af;
        pop de;
        ret;
    }

    /// Shifts the mask of entry `a`, the first time that it is needed.
    #[takes(a)] #[clobbers(a, bc, de, hl, ix, af_alt)]
    pub fn load_mask {
        ld l, a;
        ld h, high(ENTRIES.sprite_frame);
        ld c, (hl);
        inc h;
        ld d, (hl);
        find_bitmap();
        ld e, c;
        find_mask();
        ld h, b;
        dec l;
        ld a, (hl);
        or a;
        ret nz;
        inc (hl);
        inc l;
        call shift_mask;
        count_extra_sprites(2);
        ret;
    }

    #[clobbers(a, bc, de, hl)]
    pub fn empty_cache {
        ld d, high(ENTRY_BY_SPRITE_FRAME);
    shift:
        ld h, d;
        ld l, 0;
        ld a, (ENTRY_TABLE_ROW_COUNT);
        ld b, a;
    sprite_frame:
        ld (hl), 0;
        inc l;
        djnz sprite_frame;
        inc d;
        jr nz, shift;
        ld a, SENTINEL;
        ld l, FIRST_ENTRY;
    entry:
        ld h, high(ENTRIES.older);
        ld (hl), a;
        ld c, l;
        inc h;
        ld l, a;
        ld (hl), c;
        ld l, c;
        inc h;
        ld (hl), HIDDEN_SPRITE_FRAME;
        inc h;
        ld (hl), TABLES_PAGE;
        ld a, l;
        inc l;
        cp high(size(CACHED_BITMAPS)) * SLOTS_PER_PAGE + FIRST_ENTRY - 1;
        jr nz, other;
        ld l, SENTINEL;
    other:
        cp SENTINEL;
        jr nz, entry;
        clear(PREFETCH_QUEUE, size(PREFETCH_QUEUE));
        ret;
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::ACTORS)]

    /// Sprite frames that will be drawn soon. `left` counts the remaining shifts, eight for each
    /// frame.
    pub struct PrefetchRequest { left: u8, first_sprite_frame: u8 }
    pub static PREFETCH_QUEUE: [PrefetchRequest; MAX_PREFETCH_REQUESTS];

    /// Queues a prefetch of `c / 8` sprite frames, starting at frame `b`, at all 8 shifts. Discards
    /// the oldest request in `PREFETCH_QUEUE`.
    #[takes(bc)] #[clobbers(bc, de, hl)]
    pub fn enqueue_prefetch {
        push bc;
        ld hl, PREFETCH_QUEUE + (size(PREFETCH_QUEUE) - PrefetchRequest::SIZE - 1);
        ld de, PREFETCH_QUEUE + (size(PREFETCH_QUEUE) - 1);
        ld bc, size(PREFETCH_QUEUE) - PrefetchRequest::SIZE;
        lddr;
        pop bc;
        ld (PREFETCH_QUEUE), bc;
        ret;
    }

    /// Runs one step of a request in `PREFETCH_QUEUE`. Sets zero if there is none.
    #[gives(zero)] #[clobbers(a, bc, de, hl, ix, af_alt)]
    pub fn prefetch_next_sprite_frame {
        ld hl, PREFETCH_QUEUE;
        ld b, MAX_PREFETCH_REQUESTS;
    search:
        ld a, (hl);
        or a;
        jr nz, found;
        inc hl;
        inc hl;
        djnz search;
        ret;
    found:
        dec a;
        ld (hl), a;
        ld c, a;
        rrca;
        rrca;
        rrca;
        and 0x1F;
        inc hl;
        add a, (hl);
        ld l, a;
        ld a, c;
        or TABLES_PAGE;
        ld h, a;
        call find_or_load;
        or a;
        ret;
    }

    /// Gives the entry of the sprite frame and shift at `hl` in `ENTRY_BY_SPRITE_FRAME`, which is
    /// then the newest.
    #[takes(hl)] #[gives(a)] #[clobbers(bc, hl, ix, af_alt)]
    fn find_or_load {
        let missed = Label::new();
        ld a, (hl);
        decode_entry(missed);
        jp touch;
    { missed }:
        jp load_unstacked;
    }

    /// Caches the sprite frame and shift at `hl` in `ENTRY_BY_SPRITE_FRAME`, with its mask if idle
    /// time lasts.
    #[takes(hl)] #[clobbers(a, bc, de, hl, ix, af_alt)]
    pub fn ensure_cached {
        call find_or_load;
        ld b, a;
        return_unless_idle();
        ld a, b;
        jp load_mask;
    }
}
