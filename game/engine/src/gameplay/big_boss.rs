//! The big boss's state: its animation, its hit flash, and which of its cells are on screen.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, PAGED_SLOT};
use xeo3_format::big_boss::{BossAnimation, BossColumn, BossFrame, BossImage, KEEP_X_HIGH};
use xeo3_format::records::flag;
use xeo3_format::screen::{
    BITMAP_SIZE, COLUMNS, PLAYFIELD_ROWS, SPRITE_SIZE, VISIBLE_COLUMNS, X_BIAS, Y_BIAS,
};

use super::actor::{Actor, Axis};
use super::boss_loader::{BOSS_LOADER, TERRAIN_ROWS, continue_loading, get_block_offset};
use super::collisions::PROBE;
use crate::base::asm::{add_a_to_hl, look_up_word, read_word};
use crate::base::{phases, subsystem};
use crate::render::boss::cells::PLACEMENT;
use crate::render::boss::draw::{FLASH_SIZE, draw_boss};
use crate::render::boss::erase::erase_boss;
use crate::render::boss::{BOSS_BUFFER, BOSS_VIEW};

const FLASH_FRAMES: u8 = 2;
/// Converts an actor's y position to the playfield line of its centre.
const CENTRE_BIAS: i32 = Y_BIAS + SPRITE_SIZE as i32 / 2;

/// Divides signed `hl` by 8, rounding down.
fn divide_by_cell_size() -> Code {
    code! { for _ in 0..3 { sra h; rr l; } }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::BIG_BOSS)]

    pub struct BigBoss {
        // The actor's position is the image's centre. Its high byte is zero if there is no boss.
        actor: u16,
        // The high byte of the actor's x position.
        beyond: i8,
        animation: BossAnimation,
        // The index of the frame in the next game frame, and the game frames until it changes.
        frame: u8,
        frame_timer: u8,
        // The address of the flash's top left attribute, and the game frames that it has left.
        flash: u16,
        flash_frames: u8,
    }
    pub static BIG_BOSS: BigBoss;

    /// Starts the `BossAnimation` at `de`, and sets zero, once its image is loaded. Until then it
    /// must be called on each frame.
    #[takes(de)] #[gives(zero)] #[clobbers(a, bc, de, hl, iy)]
    pub fn start_boss_animation {
        ex de, hl;
        push hl;
        call continue_loading;
        pop hl;
        ret nz;
        ld de, BIG_BOSS.animation;
        ld bc, BossAnimation::SIZE;
        ldir;
        // `advance_animation` counts the first game frame too.
        ld hl, (BIG_BOSS.animation.last_frame);
        ld a, (BIG_BOSS.animation.first_frame);
        ld l, a;
        inc h;
        ld (BIG_BOSS.frame), hl;
        ld a, (BIG_BOSS.animation.x_high);
        cp KEEP_X_HIGH;
        ret z;
        ld (BIG_BOSS.beyond), a;
        xor a;
        ret;
    }

    #[clobbers(a, de, hl)]
    fn advance_animation {
        ld hl, BIG_BOSS.frame_timer;
        dec (hl);
        ret nz;
        // `e` = last frame, and `d` = frame time.
        ld de, (BIG_BOSS.animation.last_frame);
        ld (hl), d;
        dec hl;
        ld a, (hl);
        inc (hl);
        cp e;
        ret nz;
        ld a, (BIG_BOSS.animation.first_frame);
        ld (hl), a;
        ret;
    }

    /// Starts a flash around `PROBE`, moved inside the playfield if it is at an edge.
    #[clobbers(a, hl)]
    pub fn flash_big_boss {
        push bc;
        ld a, (PROBE.x);
        add a, X_BIAS;
        ld b, VISIBLE_COLUMNS - FLASH_SIZE;
        ld c, 8 + 8 * (FLASH_SIZE / 2);
        call find_first_cell;
        inc a;
        ld l, a;
        ld a, (PROBE.y);
        add a, CENTRE_BIAS;
        ld b, PLAYFIELD_ROWS - FLASH_SIZE;
        ld c, 8 * (FLASH_SIZE / 2);
        call find_first_cell;
        call get_attribute_address;
        ld (BIG_BOSS.flash), hl;
        ld a, FLASH_FRAMES;
        ld (BIG_BOSS.flash_frames), a;
        pop bc;
        ret;
    find_first_cell:
        // `a` = (`a` - `c`) / 8, limited to the range from 0 to `b`.
        sub c;
        jr nc, positive;
        xor a;
    positive:
        for _ in 0..3 { srl a; }
        cp b;
        ret c;
        ld a, b;
        ret;
    }

    /// `hl` = the address of the back screen's attribute in row `a` and column `l`.
    #[takes(a, l)] #[gives(hl)] #[clobbers(a)]
    fn get_attribute_address {
        for _ in 0..3 { rrca; }
        ld h, a;
        and !(COLUMNS - 1);
        or l;
        ld l, a;
        ld a, h;
        and 3;
        or high(PAGED_SLOT as usize + BITMAP_SIZE);
        ld h, a;
        ret;
    }

    /// Clips the range of `c` units from signed `hl` to the range from 0 to `b`. Returns its start in
    /// `l`, its length in `a`, and the units removed from its start in `e`. Sets carry if it is empty.
    #[takes(bc, hl)] #[gives(a, e, l, carry)] #[clobbers(c)]
    fn clip_range {
        ld e, 0;
        ld a, h;
        or a;
        jr z, start_known;
        inc a;
        scf;
        ret nz;
        ld a, l;
        add a, c;
        ccf;
        ret c;
        cp 1;
        ret c;
        ld c, a;
        xor a;
        sub l;
        ld e, a;
        ld l, 0;
    start_known:
        ld a, b;
        scf;
        sbc a, l;
        ret c;
        inc a;
        cp c;
        jr c, clipped;
        ld a, c;
    clipped:
        or a;
        ret;
    }

    /// Computes how the next game frame shows the boss. It writes nothing that `erase_boss` reads.
    /// `ix` = the actor, and `iy` = its `BossImage`.
    #[clobbers(a, bc, de, hl, ix, iy)]
    #[assumes_phase(phases::BIG_BOSS)]
    pub fn place_boss {
        ld a, (BIG_BOSS.actor + 1);
        or a;
        ret z;
        xor a;
        ld (BOSS_VIEW.is_visible), a;
        ld ix, (BIG_BOSS.actor);
        bit flag::BIG, (ix + Actor::flags);
        jr nz, present;
        ld (BIG_BOSS.actor + 1), a;
        ret;
    present:
        ld hl, BIG_BOSS.flash_frames;
        ld de, 0;
        cp (hl);
        jr z, flash_known;
        dec (hl);
        ld de, (BIG_BOSS.flash);
    flash_known:
        ld (draw_boss.flash), de;
        ld a, (BOSS_LOADER.is_done);
        or a;
        ret z;
        ld iy, (BOSS_LOADER.image);
        call advance_animation;

        // `hl` = the top line, and then the top row.
        ld a, (ix + Actor::y + Axis::position);
        add a, 128;
        ld l, a;
        ld h, 0;
        ld a, (iy + BossImage::line_count);
        ld c, a;
        srl a;
        add a, 128 - CENTRE_BIAS;
        ld e, a;
        ld d, h;
        sbc hl, de;
        ld a, l;
        and 7;
        ld (draw_boss.line_in_cell), a;
        add a, c;
        add a, 7;
        for _ in 0..3 { rrca; }
        and 0x1F;
        ld (PLACEMENT.row_count), a;
        ld c, a;
        divide_by_cell_size();
        ld a, l;
        ld (PLACEMENT.top_row), a;
        ld b, PLAYFIELD_ROWS;
        call clip_range;
        ret c;
        ld (PLACEMENT.area.row_count), a;
        ld a, l;
        ld (first_visible_row), a;
        ld hl, TERRAIN_ROWS;
        call look_up_word;
        ld (PLACEMENT.area.terrain_rows), hl;

        // `hl` = the left edge in pixels from the first visible column, and then in columns.
        ld a, (ix + Actor::x + Axis::position);
        add a, X_BIAS;
        ld l, a;
        ld a, (BIG_BOSS.beyond);
        ld h, a;
        ld a, (iy + BossImage::column_count);
        ld c, a;
        add a, a;
        add a, a;
        add a, 8;
        ld e, a;
        ld d, 0;
        sbc hl, de;
        push hl;
        ld a, l;
        and 7;
        get_block_offset();
        ld de, BOSS_BUFFER;
        add hl, de;
        ld a, (draw_boss.line_in_cell);
        ld e, a;
        ld d, 0;
        sbc hl, de;
        ld (draw_boss.block), hl;
        pop hl;
        divide_by_cell_size();
        inc c;
        ld b, VISIBLE_COLUMNS;
        call clip_range;
        ret c;

        // `c` = the count of visible columns, `l` = the first, and `e` = those left of the screen.
        ld c, a;
        inc l;
        ld a, (PLACEMENT.top_row);
        for _ in 0..3 { rrca; }
        and !(COLUMNS - 1);
        or l;
        ld (draw_boss.first_cell), a;
        add a, c;
        ld (draw_boss.end_cell), a;
        // The erased width is rounded up to pairs: leftwards, unless that is the hidden column.
        ld a, c;
        inc a;
        and !1;
        ld b, a;
        ld (PLACEMENT.area.column_count), a;
        ld a, l;
        add a, c;
        cp b;
        jr nz, end_known;
        inc a;
    end_known:
        ld l, a;
        ld a, first_visible_row @ 0;
        call get_attribute_address;
        ld (PLACEMENT.area.row_end), hl;
        ld a, b;
        srl a;
        neg;
        ld c, a;
        ld b, 0xFF;
        ld hl, erase_boss.row_done;
        add hl, bc;
        ld (PLACEMENT.area.entry), hl;

        // `hl` = the `BossFrame`.
        assert BossFrame::SIZE == 14 && BossColumn::SIZE == 4, "the multiplications are unrolled";
        ld a, (BIG_BOSS.frame);
        add a, a;
        ld c, a;
        for _ in 0..3 { add a, a; }
        sub c;
        add a, BossImage::SIZE;
        ld hl, (BOSS_LOADER.image);
        add_a_to_hl();
        read_word(Reg16::BC);
        // Each row of the screen takes the attribute of the image's row at its middle line.
        ld a, (draw_boss.line_in_cell);
        cp 8 / 2 + 1;
        jr nc, attributes_known;
        inc hl;
    attributes_known:
        ld (PLACEMENT.attributes), hl;
        ld a, e;
        add a, a;
        add a, a;
        ld hl, BOSS_BUFFER;
        add hl, bc;
        add_a_to_hl();
        ld (draw_boss.first_column), hl;
        ld a, 1;
        ld (BOSS_VIEW.is_visible), a;
        ret;
    }
}
