//! Two layers of stars, which show only in empty cells.
//!
//! A layer's stars share one bit of their bytes and one offset from their initial cells. A star
//! that leaves on the left comes back one row higher on the right, within its third of the screen.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::screen::{BRIGHT, WHITE, line_offset};

use super::cells::{STAR_COUNT, close_cell_list};
use crate::base::paging::set_flip_request;
use crate::base::screen::{ATTRIBUTE_PAGE, BITMAP_PAGE};
use crate::base::state::FRAME_COUNTER;
use crate::base::subsystem;

/// For each layer, the frames per pixel of movement, and each star's initial column and line.
pub const LAYERS: [(u8, [(usize, usize); STAR_COUNT / 2]); 2] =
    [(2, [(5, 27), (21, 58), (28, 100), (9, 134)]), (4, [(26, 12), (11, 45), (15, 81), (3, 115)])];

pub const STAR_ATTRIBUTE: u8 = BRIGHT | WHITE;

/// With the sound tick, this is under half of the shortest top border, which is a 60 Hz machine's.
pub const MAX_STARS_T: u32 = 1540;

/// The last third is half panel, so its stars stay in its top half.
const LAST_THIRD: usize = 128;

/// Draws byte `c` on `line`, `b` cells after `column`. `e` is the attribute.
fn draw_star((column, line): (usize, usize)) -> Code {
    code! {
        ld a, { (line_offset(line) + column) as u8 };
        add a, b;
        if line >= LAST_THIRD { and 0x7F; }
        ld l, a;
        ld h, { usize::from(ATTRIBUTE_PAGE) + line / 64 };
        ld a, (hl);
        or a;
        jr nz, hidden;
        ld (hl), e;
        push hl;
        ld h, { usize::from(BITMAP_PAGE) + line / 64 * 8 };
        for cell_line in 0..8 {
            if cell_line > 0 { inc h; }
            if cell_line == line % 8 { ld (hl), c; } else { ld (hl), a; }
        }
    hidden:
    }
}

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::STARS_AND_PANEL)]
    #![needs(SCREEN_A, SCREEN_B)]

    pub struct Layer { bit: u8, offset: u8 }

    pub static STARS { for _ in LAYERS { db 1, 0; } }

    /// Moves and draws the stars, which are the last objects on the cell list, and returns from
    /// `draw_small_objects`.
    ///
    /// The flip is requested first. If it happens meanwhile, the stars are still complete long
    /// before the beam leaves the top border. In a heavy frame they are drawn in a border, so this
    /// code can be in contended memory.
    #[bank(SCREEN_A)] #[borrows_sp] #[max_t(MAX_STARS_T)]
    pub fn draw_stars {
        set_flip_request();
        ld e, STAR_ATTRIBUTE;
        for (index, (period, stars)) in LAYERS.into_iter().enumerate() {
            ld bc, (STARS + index * Layer::SIZE);
            ld a, (FRAME_COUNTER);
            and period - 1;
            jr nz, moved;
            rlc c;
            sbc a, a;
            add a, b;
            ld b, a;
            ld (STARS + index * Layer::SIZE), bc;
        moved:
            for star in stars { draw_star(star); }
        }
        close_cell_list();
        ld sp, pub saved_sp @ 0;
        ret;
    }
}
