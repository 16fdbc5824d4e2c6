//! Counters of the drawing work, from which the time since an interrupt is bounded.
//!
//! The Spectrum has no timer. So the interrupt records how far drawing has got, and each kind of
//! work that follows is charged at its worst-case time, which is exact in the top border because
//! no memory is contended there. `studio/tests/engine/late_flip.rs` checks the bound from every
//! instruction of thousands of frames.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::RENDER_BANK;

/// The worst-case T-states of one unit of work. Drawing a projectile's cell is one unit.
pub const WORK_UNIT_T: u32 = 336;
/// The worst-case time of a sprite on empty cells, in half units.
pub const SPRITE_HALF_UNITS: u32 = 9;
/// Drawing a sprite row by row adds at most the time of this many sprites.
pub const MASKED_EXTRA_SPRITES: u32 = 2;

z80! {
    #![bank(RENDER_BANK)]

    /// The counts of the frame that is being drawn, or was drawn last. `work_count` is the final
    /// value of `iy`.
    pub struct Progress { masked_sprite_count: u8, work_count: u16, defers_tick: bool }

    pub static PROGRESS: Progress;

    /// The same counts as the last interrupt found them, with the low byte of `draw_sprites.cursor`.
    /// It zeroes `extra_sprite_count`.
    pub struct Snapshot { masked_sprite_count: u8, extra_sprite_count: u8, sprite_cursor: u8, work_count: u16 }

    pub static AT_INTERRUPT: Snapshot;
}

/// Starts to count the work on projectiles, in `iy`. The second write discards whatever an earlier
/// interrupt found in that register.
pub fn reset_work_count() -> Code {
    code! {
        ld iy, 0;
        ld (AT_INTERRUPT.work_count), iy;
    }
}

/// Counts `unit_count` units of work on projectiles. Preserves the flags.
pub fn count_work(unit_count: usize) -> Code {
    code! { for _ in 0..unit_count { inc iy; } }
}

/// Counts work on a sprite that has added at most the time of `sprite_count` sprites on empty cells.
/// Destroys `hl`.
pub fn count_extra_sprites(sprite_count: usize) -> Code {
    code! {
        ld hl, AT_INTERRUPT.extra_sprite_count;
        for _ in 0..sprite_count { inc (hl); }
    }
}
