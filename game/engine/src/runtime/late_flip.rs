//! Shows a frame that was finished just after the interrupt, while the beam is still in the top
//! border. A heavy frame can then take time from the next, instead of being dropped.
//!
//! An interrupt that falls in the last stages of drawing leaves its sound tick until they are done,
//! so that they have the whole border.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, SCREEN_A, SOUND_BANK};

use crate::audio;
use crate::base::paging::{page, page_in};
use crate::base::phases::BOOT;
use crate::base::subsystem;
use crate::base::timing::TIME;
use crate::render::progress::{
    AT_INTERRUPT, MASKED_EXTRA_SPRITES, PROGRESS, SPRITE_HALF_UNITS, WORK_UNIT_T,
};
use crate::render::sprites::draw::draw_sprites;
use crate::render::sprites::stack::Sprite;
use crate::render::stars::MAX_STARS_T;

/// The shortest time from the interrupt to the first pixel on a 50 Hz machine.
const TOP_BORDER_T: u32 = 14_361;
/// The interrupt handler, when it defers the sound tick.
pub const MAX_HANDLER_T: u32 = 561;
/// The drawing that is not counted: the stars, the steps between stages, and the rest of the unit
/// that the interrupt fell in.
pub const UNCOUNTED_T: u32 = MAX_STARS_T + 680;
const MAX_DECISION_T: u32 = 380;
/// The calls around the decision, and the paging that makes the flip.
const FLIP_T: u32 = 110;
const WORK_LIMIT: u32 =
    (TOP_BORDER_T - MAX_HANDLER_T - UNCOUNTED_T - MAX_DECISION_T - FLIP_T) / WORK_UNIT_T;

/// This many sprites exceed `WORK_LIMIT` by themselves.
pub const MAX_LATE_SPRITES: usize = (2 * WORK_LIMIT / SPRITE_HALF_UNITS + 1) as usize;

/// An iteration of the loop in `detect_frame_rate`.
const POLL_T: u32 = 25;
/// Half way between the frame lengths at 60 Hz and at 50 Hz.
const MIN_50_HZ_FRAME_T: u32 = 65_000;

/// Makes the next interrupt leave its sound tick to [`finish_drawing`]. Destroys `a`.
pub fn defer_next_tick() -> Code {
    code! {
        ld a, 1;
        ld (PROGRESS.defers_tick), a;
    }
}

/// Cancels [`defer_next_tick`], in one instruction so that no interrupt is missed. Clears carry if an
/// interrupt has come since. Destroys `hl`.
pub fn stop_deferring_ticks() -> Code {
    code! {
        ld hl, PROGRESS.defers_tick;
        srl (hl);
    }
}

/// Ends the drawing of a frame, with the count of work on projectiles in `iy`.
pub fn finish_drawing() -> Code {
    code! {
        ld (PROGRESS.work_count), iy;
        stop_deferring_ticks();
        call nc, finish_late_frame;
    }
}

const _: () = assert!(SPRITE_HALF_UNITS == 8 + 1);

z80! {
    #![bank(SCREEN_A)]
    #![group(subsystem::FRAME_LOOP)]

    /// Tries a late flip, and plays the deferred tick. The driver is not re-entrant, so interrupts
    /// are off for it: one could be lost only if the drawing had overrun by a whole frame.
    #[clobbers(a, bc, de, hl)] #[leaves_paged(SOUND_BANK)]
    pub fn finish_late_frame {
        call flip_if_in_top_border;
        page_in(SOUND_BANK);
        di;
        call audio::tick;
        ei;
        ret;
    }

    /// Makes the requested flip take effect with the next paging, if the work since the interrupt
    /// cannot have outlasted the top border. If an interrupt has made the flip meanwhile, the
    /// request is zero and nothing changes. `c` counts sprites, and then `a` units of work.
    #[clobbers(a, bc, de, hl)] #[max_t(MAX_DECISION_T)]
    pub fn flip_if_in_top_border {
        // The stack's end mark counts as a sprite, which covers the one that was in progress.
        ld hl, AT_INTERRUPT.masked_sprite_count;
        ld a, (PROGRESS.masked_sprite_count);
        sub (hl);
        for _ in 0..MASKED_EXTRA_SPRITES.ilog2() { add a, a; }
        inc hl;
        add a, (hl);
        ret c;
        ld c, a;
        inc hl;
        ld a, (draw_sprites.cursor);
        sub (hl);
        for _ in 0..Sprite::SIZE.ilog2() { rrca; }
        add a, c;
        ret c;
        cp u8::MAX as u32 / SPRITE_HALF_UNITS;
        ret nc;
        ld c, a;
        for _ in 0..3 { add a, a; }
        add a, c;
        inc a;
        rra;
        ld hl, (PROGRESS.work_count);
        ld de, (AT_INTERRUPT.work_count);
        or a;
        sbc hl, de;
        inc h;
        dec h;
        ret nz;
        add a, l;
        ret c;
        cp pub work_limit @ WORK_LIMIT + 1;
        ret nc;
    pub flip:
        ld hl, TIME.flip_request;
        ld a, (hl);
        ld (hl), 0;
        ld hl, page.other_bits;
        xor (hl);
        ld (hl), a;
        ret;
    }

    /// Times a frame, and disables late flips on a 60 Hz machine, whose top border is shorter.
    /// Interrupts must be on.
    #[bank(RENDER_BANK)] #[phase(BOOT)] #[group(subsystem::MENUS)] #[clobbers(a, de, hl)]
    pub fn detect_frame_rate {
        ld hl, TIME.ticks;
        ld de, 0;
        halt;
        ld a, (hl);
    poll:
        inc de;
        cp (hl);
        jr z, poll;
        ld a, d;
        cp MIN_50_HZ_FRAME_T / POLL_T / 256;
        ret nc;
        xor a;
        ld (flip_if_in_top_border.work_limit), a;
        ret;
    }
}
