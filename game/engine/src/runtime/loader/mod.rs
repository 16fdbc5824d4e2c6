//! Loads levels and tunes by running their [`LoadStep`]s, and unloads levels by the inverse.
//!
//! The store and a step's destination are both in paged banks, so the bytes pass through a buffer
//! that is always mapped. The loader and that buffer exist only while the menus do.
//!
//! Throughout, `iyh` is zero while loading, and `UNLOADING` while unloading.

mod masks;
pub mod store;
mod tiles;

use xeo3_codegen::prelude::*;
use xeo3_codegen::{
    generate_decompressor, generate_literal_extractor, generate_split_decompressor,
};
use xeo3_format::banks::{LOGIC_BANK, MENU_BANK, RENDER_BANK};
use xeo3_format::sound::SILENCE;
use xeo3_format::storage::{
    BANK_MASK, EMPTY_LEVEL_LIST, FIRST_LEVEL_LIST, FIRST_TUNE_LIST, LoadOperation, LoadStep,
    MAX_PART_SIZE, PartHeader, SOURCE_BANK_SHIFT,
};

use crate::audio::MAILBOX;
use crate::base::paging::{page, page_in};
use crate::base::phases::MENU;
use crate::base::state::{LEVEL, PLAYER};
use crate::base::subsystem;
use crate::gameplay::timeline::TIMELINE;
use store::{read_store, transfer};

/// The one bit in which the two copy operations differ, each of which is the other's inverse.
const UNLOADING: u8 = LoadOperation::CopyFromStore as u8 ^ LoadOperation::CopyToStore as u8;

z80! {
    /// In the uncontended bank, as decompression is most of the time that a level takes to start.
    #[bank(RENDER_BANK)] #[phase(MENU)] #[packed(MENU_BANK)]
    pub static LOADER_OVERLAY {}

    /// The step list of the level that is in the buffers.
    #[bank(MENU_BANK)] static LOADED_LIST { db EMPTY_LEVEL_LIST; }

    /// Free for other uses between steps.
    #[bank(fixed)] #[phase(MENU)] pub static PART_BUFFER: [u8; MAX_PART_SIZE];
}

z80! {
    #![part_of(LOADER_OVERLAY)]
    #![group(subsystem::MENUS)]

    struct StepList { start: u16, end: u16 }
    static STEP_LIST: StepList;
    static STEP: LoadStep;

    /// Loads only `LEVEL`, the header of level `PLAYER.level`.
    #[needs(MENU_BANK)] #[clobbers(a, bc, de, hl, ix, iy)] #[leaves_paged(MENU_BANK)]
    pub fn load_level_header {
        ld a, (PLAYER.level);
        add a, FIRST_LEVEL_LIST;
        call open_step_list;
        jump run_step;
    }

    /// Unloads the level that is in the buffers, if any. The menus call it early, at a moment when
    /// nobody waits, so that the next level starts sooner.
    #[needs(MENU_BANK)] #[clobbers(a, bc, de, hl)] #[leaves_paged(MENU_BANK)]
    pub fn unload_level {
        push ix;
        push iy;
        ld hl, LOADED_LIST;
        ld a, (hl);
        // A tune's steps have no inverse.
        ld (hl), FIRST_TUNE_LIST;
        call open_step_list;
        ld iyh, UNLOADING;
        ld hl, (STEP_LIST.end);
    previous:
        ld de, (STEP_LIST.start);
        or a;
        sbc hl, de;
        jr z, done;
        add hl, de;
        ld de, -(LoadStep::SIZE as i32);
        add hl, de;
        call run_step;
        jr previous;
    done:
        pop iy;
        pop ix;
        ret;
    }

    /// Loads level `PLAYER.level`, and makes its start the checkpoint.
    #[needs(MENU_BANK)] #[clobbers(a, bc, de, hl, ix, iy)] #[leaves_paged(MENU_BANK)]
    pub fn load_level {
        call unload_level;
        ld a, (PLAYER.level);
        add a, FIRST_LEVEL_LIST;
        ld (LOADED_LIST), a;
        call run_step_list;
        page_in(LOGIC_BANK);
        ld hl, (LEVEL.start);
        ld (PLAYER.checkpoint), hl;
        xor a;
        ld (TIMELINE.tune), a;
        page_in(MENU_BANK);
        ret;
    }

    /// Reads the bounds of list `a` into `STEP_LIST`, and prepares to load from its start, `hl`.
    #[takes(a)] #[gives(hl, iyh)] #[clobbers(a, bc, de)] #[leaves_paged(MENU_BANK)]
    fn open_step_list {
        ld l, a;
        ld h, 0;
        add hl, hl;
        ld de, STEP_LIST;
        ld bc, StepList::SIZE;
        call read_store;
        ld hl, (STEP_LIST.start);
        ld iyh, 0;
        page_in(MENU_BANK);
        ret;
    }

    /// Runs the steps of list `a`. It stops the music first, as a step may overwrite the tune.
    #[needs(MENU_BANK)] #[takes(a)] #[clobbers(a, bc, de, hl, ix, iy)] #[leaves_paged(MENU_BANK)]
    pub fn run_step_list {
        call open_step_list;
        ld a, SILENCE;
        ld (MAILBOX.tune), a;
        halt;
    next:
        ld de, (STEP_LIST.end);
        or a;
        sbc hl, de;
        ret z;
        add hl, de;
        call run_step;
        ld de, LoadStep::SIZE;
        add hl, de;
        jr next;
    }

    /// Runs the step at `hl` in the store.
    #[takes(hl, iyh)] #[clobbers(a, bc, de, ix, iyl)] #[leaves_paged(MENU_BANK)]
    fn run_step {
        push hl;
        ld de, STEP;
        ld bc, LoadStep::SIZE;
        call read_store;
        call run_operation;
        pop hl;
        page_in(MENU_BANK);
        ret;
    }

    /// Pages `STEP.destination` in. `de` = that address, and `hl` = `PART_BUFFER`.
    #[gives(de, hl)] #[clobbers(a)] #[leaves_paged(unknown)]
    fn page_destination {
        ld a, (STEP.operation);
        ld de, (STEP.destination);
        ld hl, PART_BUFFER;
        jump page_low_bits;
    }

    /// Pages the bank in the low three bits of `a`.
    #[takes(a)] #[clobbers(a)] #[leaves_paged(unknown)]
    fn page_low_bits {
        push bc;
        and BANK_MASK;
        #[pages(unknown)] call page;
        pop bc;
        ret;
    }

    /// `hl`, `bc` and `de` = the source, the length and `PART_BUFFER`.
    #[gives(bc, de, hl)]
    fn load_operands {
        ld hl, (STEP.source);
        ld bc, (STEP.length);
        ld de, PART_BUFFER;
        ret;
    }

    /// Runs `STEP`.
    #[takes(iyh)] #[clobbers(a, bc, de, hl, ix, iyl)] #[leaves_paged(unknown)]
    fn run_operation {
        call load_operands;
        ld a, (STEP.operation);
        cp LoadOperation::CopyFromStore as u8;
        jr nc, copy;
        cp LoadOperation::MergeTiles as u8;
        jr nc, merge;
        cp LoadOperation::DecodeMasks as u8;
        jr nc, decode;
        cp LoadOperation::UnpackPart as u8;
        jump nc, run_part;
        inc iyh;
        dec iyh;
        ret nz;
        cp LoadOperation::Unpack as u8;
        jr c, section;
        call read_store;
        jr unpack;
    section:
        for _ in 0..SOURCE_BANK_SHIFT { rrca; }
        call page_low_bits;
        ldir;
    unpack:
        call page_destination;
        jump decompress;

    merge:
        push hl;
        call page_destination;
        pop hl;
        ld a, iyh;
        or a;
        jp z, tiles::merge_tiles;
        jp tiles::separate_tiles;

    decode:
        call read_store;
        call page_destination;
        ld c, (hl);
        ex de, hl;
        jp masks::decode_masks;

    copy:
        xor iyh;
        and UNLOADING;
        push bc;
        jr nz, write;
        call read_store;
        call page_destination;
        pop bc;
        ldir;
        ret;
    write:
        call page_destination;
        ex de, hl;
        pop bc;
        ldir;
        call load_operands;
        ld a, UNLOADING;
        jp transfer;
    }

    /// Runs an `UnpackPart` step, from the results of [`load_operands`]. The literals follow the
    /// control bytes in `PART_BUFFER`.
    #[takes(bc, de, hl, iyh)] #[clobbers(a, bc, de, hl)] #[leaves_paged(unknown)]
    fn run_part {
        call read_store;
        push de;
        ld a, iyh;
        or a;
        call z, transfer_literals;
        call page_destination;
        ld hl, PART_BUFFER + PartHeader::SIZE;
        pop bc;
        ld a, iyh;
        or a;
        jump z, decompress_split;
        push bc;
        call extract_literals;
        pop de;
    transfer_literals:
        ld hl, (PART_BUFFER + PartHeader::literals);
        ld bc, (PART_BUFFER + PartHeader::literal_count);
        ld a, iyh;
        jp transfer;
    }

    #[takes(de, hl)] #[clobbers(a, bc, de, hl)]
    fn decompress { generate_decompressor(); }

    #[takes(bc, de, hl)] #[clobbers(a, bc, de, hl)]
    fn decompress_split { generate_split_decompressor(); }

    #[takes(bc, de, hl)] #[clobbers(a, bc, de, hl)]
    fn extract_literals { generate_literal_extractor(); }
}
