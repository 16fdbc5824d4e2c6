//! Draws the big boss, a column of cells at a time, from the strips that
//! [`xeo3_format::big_boss`] describes. It is drawn after the terrain and before the sprites.

pub mod cells;
pub mod draw;
pub mod erase;

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::big_boss::BUFFER_SIZE;
use xeo3_format::terrain::MOVING_RINGS_ADDRESS;

use crate::base::paging::BACK_BANK;
use crate::base::{phases, subsystem};

/// `hl` = the back screen's [`Area`]. Clobbers `a`.
fn get_back_area() -> Code {
    code! {
        ld hl, BOSS_VIEW.area_a;
        ld a, (BACK_BANK);
        cp SCREEN_A;
        jr z, done;
        ld hl, BOSS_VIEW.area_b;
    done:
    }
}

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::BIG_BOSS)]

    /// The strips at each shift, in the memory of the terrain's moving rings.
    #[bank(SCREEN_B)] #[at(MOVING_RINGS_ADDRESS)] #[phase(phases::BIG_BOSS)]
    pub static BOSS_BUFFER: [u8; BUFFER_SIZE];

    /// A rectangle of cells to erase, in the order that `erase_boss` pops it.
    pub struct Area {
        // Zero if there is nothing to erase.
        row_count: u8,
        // Always even.
        column_count: u8,
        // The address just past the first row's last attribute.
        row_end: u16,
        // From bit 15 down, whether each row of the screen has terrain in any column.
        terrain_rows: u16,
        // Where to enter the pushes that erase a row.
        entry: u16,
    }

    /// `is_visible` is about the next frame. Until `has_been_drawn`, both areas are empty.
    pub struct BossView { is_visible: bool, has_been_drawn: bool, area_a: Area, area_b: Area }
    pub static BOSS_VIEW: BossView;
}
