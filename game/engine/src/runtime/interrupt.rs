//! The frame interrupt. It flips the screens, counts frames and plays the sound, and may occur at
//! any instruction.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, SCREEN_A, SOUND_BANK};

use super::late_flip::{MAX_LATE_SPRITES, stop_deferring_ticks};
use crate::audio;
use crate::base::paging::{PAGED_BANK, PAGING_PORT, SHOW_SCREEN_B, page};
use crate::base::subsystem;
use crate::base::timing::{TIME, VECTORS_ADDRESS};
use crate::render::progress::{AT_INTERRUPT, PROGRESS};
use crate::render::sprites::draw::draw_sprites;
use crate::render::sprites::stack::{SPRITE_STACKS, Sprite};

const HANDLER_PAGE: u8 = 0xBD;
const HANDLER_ADDRESS: u16 = HANDLER_PAGE as u16 * 0x101;
const HANDLER_STACK_SIZE: usize = 14;

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::SOUND)]

    static HANDLER_STACK: [u8; HANDLER_STACK_SIZE];

    /// Every byte on the data bus selects the same handler.
    #[at(VECTORS_ADDRESS)]
    pub static VECTORS { ds 257, HANDLER_PAGE; }

    /// Code that reads data by `pop` keeps the last word that it read in `de`. The interrupt's
    /// return address has overwritten that word, so `push de` restores it. Under a real stack the
    /// same write is harmless.
    #[at(HANDLER_ADDRESS)] #[interrupt] #[trusted]
    pub fn handler {
        ld (saved_hl), hl;
        pop hl;
        ld (return_address), hl;
        push de;
        pop de;
        ld (saved_sp), sp;
        ld sp, HANDLER_STACK + HANDLER_STACK_SIZE;
        push af;
        push bc;
        push de;
        call run_interrupt_tasks;
        pop de;
        pop bc;
        pop af;
        ld hl, saved_hl @ 0;
        ld sp, saved_sp @ 0;
        ei;
        jp return_address @ 0;
    }

    /// The write that pages the sound bank also makes the flip. This runs in the top border, where
    /// no bank is contended.
    #[bank(SCREEN_A)] #[takes(iy)] #[clobbers(a, bc, de, hl)]
    fn run_interrupt_tasks {
        ld hl, (PROGRESS.masked_sprite_count);
        ld h, 0;
        ld (AT_INTERRUPT.masked_sprite_count), hl;
        ld a, (draw_sprites.cursor);
        ld (AT_INTERRUPT.sprite_cursor), a;
        ld e, a;
        ld (AT_INTERRUPT.work_count), iy;
        ld hl, TIME.ticks;
        inc (hl);
        inc hl;
        ld a, (hl);
        ld (hl), 0;
        and SHOW_SCREEN_B;
        ld hl, page.other_bits;
        xor (hl);
        ld (hl), a;
        or SOUND_BANK;
        ld bc, PAGING_PORT;
        #[pages(SOUND_BANK)] out (c), a;
        // With many sprites left there can be no late flip, and a deferred tick could be very late.
        ld a, (SPRITE_STACKS.ship);
        sub e;
        add a, 2 * Sprite::SIZE;
        cp MAX_LATE_SPRITES * Sprite::SIZE;
        jr nc, play;
        stop_deferring_ticks();
        jr c, restore_bank;
    play:
        call audio::tick;
        // A tick is not counted as work, so it rules out a late flip.
        ld a, MAX_LATE_SPRITES;
        ld (AT_INTERRUPT.extra_sprite_count), a;
    restore_bank:
        ld a, (PAGED_BANK);
        ld hl, page.other_bits;
        or (hl);
        ld bc, PAGING_PORT;
        #[pages(restored)] out (c), a;
        ret;
    }
}
