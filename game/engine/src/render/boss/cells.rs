//! The generated code that draws one column of the big boss.
//!
//! It has a [`CELL_TEMPLATE`] for each row of cells that the boss can cover, with that row's
//! addresses and attribute as operands. These are written once a frame and serve every column.
//! A column enters at its first row, with `l` = the low byte of the cell's addresses, `b` = its
//! count of cells plus one, `c` = 32, `a` = `EMPTY`, and SP at its bytes.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, PAGED_SLOT, RENDER_BANK, SCREEN_A};
use xeo3_format::limits::MAX_BOSS_ROWS;
use xeo3_format::screen::{BITMAP_SIZE, COLUMNS, PLAYFIELD_ROWS, SCREEN_A_ADDRESS};

use super::draw::draw_boss;
use super::{Area, BOSS_VIEW, get_back_area};
use crate::base::asm::add_a_to_hl;
use crate::base::paging::BACK_BANK;
use crate::base::phases::BIG_BOSS;
use crate::base::subsystem;
use crate::base::timing::VECTORS_ADDRESS;

/// A row's code is as long as a row of attributes, so one offset selects both.
pub const ROW_CODE_SIZE: usize = COLUMNS;
const MAX_ROW_COUNT: usize = MAX_BOSS_ROWS + 1;
const EXITS_SIZE: usize = 9;
pub const CELL_CODE_SIZE: usize = MAX_ROW_COUNT * ROW_CODE_SIZE + EXITS_SIZE;

/// The high byte of the attributes of each row that a boss can cover, on the screen at `screen`.
/// A row off the playfield reads the interrupt vectors instead, which have bit 7 set as no cell has.
fn list_attribute_pages(screen: u16) -> impl Iterator<Item = usize> {
    let rows = -(MAX_BOSS_ROWS as isize)..(PLAYFIELD_ROWS + MAX_BOSS_ROWS) as isize;
    rows.map(move |row| match row as usize {
        row @ ..PLAYFIELD_ROWS => (usize::from(screen) + BITMAP_SIZE + row * COLUMNS) >> 8,
        _ => usize::from(VECTORS_ADDRESS >> 8),
    })
}

/// The address in the generated code of `operand` of the template, for row `index`.
fn get_operand(operand: Label, index: usize) -> Expr {
    CELL_CODE + index * ROW_CODE_SIZE + (operand - CELL_TEMPLATE)
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::BIG_BOSS)]

    /// It shares memory with the terrain's shifting buffer, which is smaller. With the same
    /// alignment, the linker places this first and that inside it.
    #[bank(RENDER_BANK)] #[align(16)] #[phase(BIG_BOSS)] pub static CELL_CODE: [u8; CELL_CODE_SIZE];

    /// Draws one empty cell in 184 T. Each of its two exits jumps to the same instruction of the
    /// next row, with the same flags, and so on down to `exits`: every copy is the same.
    static CELL_TEMPLATE {
    start:
        dec b;
    last:
        jr z, last + ROW_CODE_SIZE;
        ld h, pub attribute_page @ 0;
        cp (hl);
    occupied:
        jr nz, occupied + ROW_CODE_SIZE;
        ld (hl), pub attribute @ 0;
        ld h, pub pixel_page @ 0;
        for pair in 0..4 {
            if pair > 0 { inc h; }
            pop de;
            ld (hl), e;
            inc h;
            ld (hl), d;
        }
        // Only `l` matters.
        add hl, bc;
    exits:
        dec b;
        jp draw_boss.next_column;
        ds 2;
    occupied_exit:
        jp draw_boss.occupied;
    end:
        assert exits - start == ROW_CODE_SIZE, "a row's code must be ROW_CODE_SIZE bytes";
        assert occupied_exit - occupied == ROW_CODE_SIZE, "the exits must line up with the jumps";
        assert end - exits == EXITS_SIZE, "the exits must be EXITS_SIZE bytes";
    }

    /// Generates the code for `a` rows.
    #[takes(a)] #[clobbers(a, bc, de, hl)]
    pub fn generate_cell_code {
        ld de, CELL_CODE;
    row:
        ld hl, CELL_TEMPLATE;
        ld bc, ROW_CODE_SIZE;
        ldir;
        dec a;
        jr nz, row;
        ld c, EXITS_SIZE;
        ldir;
        ret;
    }

    static ATTRIBUTE_PAGES {
        pub screen_a: db ..list_attribute_pages(SCREEN_A_ADDRESS);
        pub screen_b: db ..list_attribute_pages(PAGED_SLOT);
    }

    /// Where the boss is in the next frame, whichever screen that is drawn on.
    pub struct Placement {
        area: Area,
        // The top row of cells, which may be above the playfield, and how many the boss covers.
        top_row: i8,
        row_count: u8,
        // The address of the top row's attribute, in a `BossFrame`.
        attributes: u16,
    }
    pub static PLACEMENT: Placement;

    /// Applies `PLACEMENT` to the back screen: records the area to erase, and writes each row's
    /// operands. `de` = attribute pages, `hl` = attributes, `c` = mask of a pixel page.
    #[clobbers(a, bc, de, hl)]
    pub fn apply_placement {
        get_back_area();
        ld (BOSS_VIEW.has_been_drawn), a;
        ex de, hl;
        ld hl, PLACEMENT.area;
        for _ in 0..Area::SIZE { ldi; }
        ld hl, ATTRIBUTE_PAGES.screen_a;
        ld c, 0x7F;
        ld a, (BACK_BANK);
        cp SCREEN_A;
        jr z, screen_known;
        ld hl, ATTRIBUTE_PAGES.screen_b;
        ld c, 0xFF;
    screen_known:
        ld de, (PLACEMENT.top_row);
        ld b, d;
        ld a, e;
        add a, MAX_BOSS_ROWS;
        add_a_to_hl();
        ld de, (PLACEMENT.attributes);
        ex de, hl;
        for index in 0..MAX_ROW_COUNT {
            if index > 0 {
                dec b;
                ret z;
                inc de;
                inc hl;
            }
            ld a, (de);
            ld ({ get_operand(CELL_TEMPLATE.attribute_page, index) }), a;
            for _ in 0..3 { add a, a; }
            and c;
            ld ({ get_operand(CELL_TEMPLATE.pixel_page, index) }), a;
            ld a, (hl);
            ld ({ get_operand(CELL_TEMPLATE.attribute, index) }), a;
        }
        ret;
    }
}
