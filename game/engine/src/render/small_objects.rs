//! Draws the objects that claim single cells: bullets, then shots, then stars.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, SCREEN_A, SCREEN_B};

use super::bullets::draw_bullets;
use super::cells::open_cell_list;
use super::progress::reset_work_count;
use super::stars::draw_stars;
use crate::base::subsystem;

z80! {
    /// SP is on the cell list throughout, so each of the three jumps to the next. `iy` counts their
    /// [work](super::progress).
    #[bank(RENDER_BANK)] #[group(subsystem::PROJECTILES)]
    #[gives(iy)] #[clobbers(a, bc, de, hl, ix)] #[borrows_sp] #[needs(SCREEN_A, SCREEN_B)]
    pub fn draw_small_objects {
        ld (draw_stars.saved_sp), sp;
        open_cell_list();
        reset_work_count();
        jp draw_bullets;
    }
}
