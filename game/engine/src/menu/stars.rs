//! The stars behind every page. They are drawn only in `SKY` cells, so erasing one restores
//! nothing.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;
use xeo3_format::screen::{SCREEN_A_ADDRESS, SKY, line_offset};

use super::MENU_OVERLAY;
use super::page::{PAGE, PAGE_ATTRIBUTES};
use crate::base::asm::read_word;
use crate::base::screen::get_biased_column;
use crate::base::subsystem;

const STAR_COUNT: usize = 27;
const LINE_SPACING: usize = 7;

z80! {
    #![part_of(MENU_OVERLAY)] #![needs(MENU_BANK)]
    #![group(subsystem::MENUS)]

    /// For each star: its x, and the address of its pixel line.
    static STARS {
        for index in 0..STAR_COUNT {
            db (index * index * 59 + index * 83) % 256;
            dw SCREEN_A_ADDRESS as usize + line_offset(index * 11 % STAR_COUNT * LINE_SPACING + 3);
        }
    }

    #[clobbers(a, bc, de, hl)]
    pub fn move_stars {
        ld hl, STARS;
        ld b, STAR_COUNT;
    star:
        push bc;
        // Half the stars move by one pixel, and the rest by two or three.
        ld a, (PAGE.warp);
        ld c, a;
        ld a, b;
        and 3;
        cp 1;
        adc a, c;
        ld b, a;
        ld c, (hl);
        ld a, c;
        sub b;
        ld (hl), a;
        inc hl;
        read_word(Reg16::DE);
        push hl;
        push af;
        ld b, 0;
        call plot_star;
        pop af;
        ld c, a;
        call get_star_bitmap;
        call plot_star;
        pop hl;
        pop bc;
        djnz star;
        ret;
    }

    /// `b` = the bitmap byte of a star at x = `c`: one pixel, or all eight at warp speed.
    #[takes(c)] #[gives(b)] #[clobbers(a)]
    fn get_star_bitmap {
        ld b, 0xFF;
        ld a, (PAGE.warp);
        or a;
        ret nz;
        ld a, c;
        and 7;
        ld b, a;
        inc b;
        ld a, 1;
    shift:
        rrca;
        djnz shift;
        ld b, a;
        ret;
    }

    /// Writes `b` at x = `c` on the pixel line at `de`, if that cell's attribute is `SKY`.
    #[takes(bc, de)] #[clobbers(a, hl)]
    fn plot_star {
        ld a, c;
        get_biased_column();
        or e;
        ld l, a;
        ld a, d;
        for _ in 0..3 { rrca; }
        and 3;
        add a, high(PAGE_ATTRIBUTES);
        ld h, a;
        ld a, (hl);
        cp SKY;
        ret nz;
        ld h, d;
        ld (hl), b;
        ret;
    }
}
