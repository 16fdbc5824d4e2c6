//! Animation timers. Actors with the same frame count and period share one, so a formation stays
//! synchronised and needs fewer cache entries.

use std::collections::BTreeSet;

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::limits::MAX_ANIMATION_TIMERS;
use xeo3_format::records::AnimationTimer;

use crate::base::subsystem;

/// The body of [`update_animation_timers`], for timers numbered from one.
pub fn generate_timer_update(animation_timers: &[AnimationTimer]) -> Code {
    let periods: BTreeSet<u8> =
        animation_timers.iter().map(|animation_timer| animation_timer.period).collect();
    code! {
        ld hl, COUNTERS;
        for (index, period) in periods.into_iter().enumerate() {
            if index > 0 { inc hl; }
            dec (hl);
            jp p, not_due;
            ld (hl), period - 1;
            push hl;
            ld h, high(ANIMATION_TIMERS);
            for (number, animation_timer) in (1..).zip(animation_timers).filter(|(_, animation_timer)| animation_timer.period == period) {
                ld l, low(ANIMATION_TIMERS + number);
                ld a, animation_timer.frames - 1;
                call step_counter;
            }
            pop hl;
        not_due:
        }
        ret;
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// The current frame of each timer. The first stays at zero. They advance after the actors
    /// are stacked, so that idle time sees the next frame's values.
    #[align(256)] pub static ANIMATION_TIMERS: [u8; 1 + MAX_ANIMATION_TIMERS];

    /// One for each period.
    static COUNTERS: [u8; MAX_ANIMATION_TIMERS];

    #[clobbers(a, hl)] pub extern fn update_animation_timers;

    /// Increments the byte at `hl`, and wraps it to zero past `a`.
    #[takes(a, hl)]
    fn step_counter {
        inc (hl);
        cp (hl);
        ret nc;
        ld (hl), 0;
        ret;
    }
}
