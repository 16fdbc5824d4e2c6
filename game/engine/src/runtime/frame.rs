//! The frame loop.
//!
//! A frame's world is updated as soon as the previous frame is drawn, before that one is shown.
//! Only drawing has a deadline, which is the interrupt or a [late flip](super::late_flip). An
//! update that runs past the interrupt takes its time from the next frame. The flip is requested by
//! `draw_stars`, the last routine to draw.
//!
//! If the flip has already happened when the update is due, the back screen is erased and its
//! terrain drawn first. That puts the screen writes in what is left of the top border, and the
//! update, which is never contended, under the beam. Both orders give the same frame.
//!
//! The ship is updated last, so that the controls are not delayed.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, RENDER_BANK, SCREEN_B};

use super::idle::{await_flip, halt_until_flip};
use super::late_flip::{defer_next_tick, finish_drawing};
use crate::base::paging::{ULA_PORT, page_back_screen, page_in, swap_back_bank};
use crate::base::phases::LIFE_SETUP_OVERLAY;
use crate::base::state::OUTCOME;
use crate::base::subsystem;
use crate::base::timing::{SYNC_ONLY, TIME, test_flip_done};
use crate::gameplay::screen_effects::run_screen_effects;
use crate::gameplay::ship::SHIP;
use crate::gameplay::terrain_collision::{record_ship_overlap, test_terrain_collision};
use crate::gameplay::update::{update_ship, update_world};
use crate::render::boss::BOSS_VIEW;
use crate::render::boss::draw::draw_boss;
use crate::render::boss::erase::erase_boss;
use crate::render::cells::{CELL_LISTS, erase_cells, reset_cell_lists};
use crate::render::progress::PROGRESS;
use crate::render::shots::{END_STEP, SHOTS, SHOTS_END};
use crate::render::small_objects::draw_small_objects;
use crate::render::sprites::draw::draw_sprites;
use crate::render::sprites::erase::erase_sprites;
use crate::render::sprites::stack::{
    LATE_MISS_COUNT, SPRITE_STACKS, reset_sprite_stacks, rotate_sprite_stacks,
};
use crate::render::terrain::bands::draw_bands;
use crate::render::terrain::colours::{STALE_SCREENS, draw_colours};
use crate::render::terrain::prefetch::ensure_min_prefetch;
use crate::render::terrain::strips::draw_strips;
use crate::render::terrain::{IS_TERRAIN_DAMAGED, TERRAIN_REDRAW_BITS, scroll};

/// The stages of a frame, each with its border colour under `--timing-bars`.
pub const STAGES: [(&str, u8); 6] = [
    ("logic", 1),
    ("idle", 0),
    ("erase", 2),
    ("terrain", 4),
    ("sprites", 6),
    ("shots and bullets", 3),
];

const MAX_LATE_MISSES: u8 = 5;

/// Makes the back screen's lists those of the shown screen, and the reverse. Destroys `a`, `de` and
/// `hl`.
fn swap_lists() -> Code {
    code! {
        rotate_sprite_stacks();
        ld hl, (CELL_LISTS.back);
        ld de, (CELL_LISTS.shown);
        ld (CELL_LISTS.shown), hl;
        ld (CELL_LISTS.back), de;
    }
}

/// Erases the back screen and draws its terrain. Interrupts are off for up to 40,000 T.
fn draw_background(erase_marker: Option<Code>, terrain_marker: Option<Code>) -> Code {
    code! {
        { erase_marker };
        page_back_screen();
        run_screen_effects();
        di;
        call erase_sprites;
        ld a, (BOSS_VIEW.has_been_drawn);
        or a;
        call nz, erase_boss;
        call erase_cells;

        { terrain_marker };
        ld a, (STALE_SCREENS);
        or a;
        call nz, draw_colours;
        ld hl, TERRAIN_REDRAW_BITS;
        srl (hl);
        jr c, terrain_stale;
        // Damage during a scroll leaves the flag set, which costs one more redraw when it stops.
        ld hl, IS_TERRAIN_DAMAGED;
        ld a, (hl);
        ld (hl), 0;
        or a;
        jr z, terrain_drawn;
    terrain_stale:
        call draw_bands;
        page_in(SCREEN_B);
        di;
        call draw_strips;
    terrain_drawn:
    }
}

/// The body of [`play_frames`].
pub fn generate_frame_loop(has_timing_bars: bool) -> Code {
    let [logic, idle, erase, terrain, sprites, bullets] = STAGES
        .map(|(_, colour)| has_timing_bars.then(|| code! { ld a, colour; out (ULA_PORT), a; }));
    code! {
        ld a, SYNC_ONLY;
        ld (TIME.flip_request), a;
    frame:
        { logic.clone() };
        call scroll;
        test_flip_done();
        ld (is_update_first), a;
        jr z, background;
    update:
        call ensure_min_prefetch;
        page_in(LOGIC_BANK);
        call update_world;
        ld a, is_update_first @ 0;
        or a;
        jump z, ship;
        { idle };
        call await_flip;

        // Only cache misses can make the update overrun by so much that an interrupt would be lost
        // while the background is drawn, and then the frame is late in any case.
        ld a, (LATE_MISS_COUNT);
        cp MAX_LATE_MISSES + 1;
        jr c, background;
        halt;
    background:
        draw_background(erase, terrain);
        { logic };
        ld a, (is_update_first);
        or a;
        jr nz, updated;
        ei;
        jp update;
    updated:
        page_in(LOGIC_BANK);

    ship:
        { sprites };
        xor a;
        ld (LATE_MISS_COUNT), a;
        ld (PROGRESS.masked_sprite_count), a;
        call update_ship;
        page_back_screen();
        ld a, (BOSS_VIEW.is_visible);
        or a;
        call nz, draw_boss;
        ld a, (SHIP.is_near_solid);
        or a;
        call nz, test_terrain_collision;
        ld hl, (SPRITE_STACKS.top);
        ld (draw_sprites.cursor), hl;
        defer_next_tick();
        call draw_sprites;
        record_ship_overlap();

        { bullets };
        call draw_small_objects;
        finish_drawing();

        swap_lists();
        call swap_back_bank;
        ld a, (OUTCOME);
        or a;
        jp z, frame;
        call halt_until_flip;
        run_screen_effects();
        page_in(LOGIC_BANK);
        ret;
    }
}

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::FRAME_LOOP)]

    /// Plays until there is an [`OUTCOME`], and the frame that has it is shown. Generated by
    /// [`generate_frame_loop`].
    #[clobbers(all)] #[leaves_paged(LOGIC_BANK)]
    pub extern fn play_frames;

    #[part_of(LIFE_SETUP_OVERLAY)] #[clobbers(a, hl)]
    pub fn empty_lists {
        ld hl, SHOTS;
        ld (SHOTS_END), hl;
        ld (hl), END_STEP;
        call reset_cell_lists;
        jp reset_sprite_stacks;
    }

}
