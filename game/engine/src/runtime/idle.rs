//! Uses the time before a flip to prepare later frames, so that a heavy frame has less to do.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, RENDER_BANK};

use crate::base::paging::page_in;
use crate::base::subsystem;
use crate::base::timing::{TIME, return_unless_idle};
use crate::gameplay::prefetch::{prefetch_actors, prefetch_map_actor, prefetch_ship};
use crate::render::sprites::cache::prefetch_next_sprite_frame;
use crate::render::sprites::stack::touch_stacked;
use crate::render::terrain::SCROLL;
use crate::render::terrain::prefetch::{MAX_PREFETCH, run_terrain_step};

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::FRAME_LOOP)]

    /// Returns once the requested flip has happened. Until then it does the work that is certain
    /// to be needed, and then the speculative work.
    #[clobbers(a, bc, de, hl, ix, iy, af_alt)] #[leaves_paged(unknown)]
    pub fn await_flip {
    terrain:
        return_unless_idle();
        ld a, (SCROLL.prefetched_pixels);
        cp MAX_PREFETCH;
        jr nc, terrain_ready;
        call run_terrain_step;
        jr terrain;
    terrain_ready:
        page_in(LOGIC_BANK);
        call touch_stacked;
    requests:
        return_unless_idle();
        call prefetch_next_sprite_frame;
        jr nz, requests;
        call prefetch_actors;
        call prefetch_map_actor;
        call prefetch_ship;
        jp halt_until_flip;
    }

    /// Interrupts are off from the test to the `halt`, so that the flip cannot fall between them.
    /// That is 26 T-states, less than the interrupt's pulse, so none is lost.
    #[clobbers(a, hl)]
    pub fn halt_until_flip {
        ld hl, TIME.flip_request;
        xor a;
        di;
        cp (hl);
        jr z, flipped;
        ei;
        halt;
    flipped:
        ei;
        ret;
    }
}
