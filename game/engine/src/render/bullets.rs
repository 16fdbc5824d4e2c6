//! Enemy bullets: moved and drawn in one pass, which pushes for each the way to erase it.
//!
//! A bullet is ORed on. What it may have hit is looked into only when there is ink under it.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::limits::MAX_BULLETS;
use xeo3_format::projectiles::BULLET_LINES;
use xeo3_format::screen::{COLUMNS, WHITE};

use crate::base::screen::{
    JUMP_SIZE, ROWS, SHIFT_STUB_SIZE, SLOW_PATH_BIT, next_cell_row_alone, to_attribute,
};
use crate::base::state::FRAME_COUNTER;
use crate::base::subsystem;

/// Frames for which the landscape lets a bullet through, so that turrets can fire.
pub const MUZZLE_FRAMES: u8 = 32;

const HEADROOM: usize = 6;
const LIST_BYTES: usize = HEADROOM + 4 * MAX_BULLETS;

/// Visits a bullet's bytes from `hl`. `put` is given the line and the column.
fn visit(spilt: usize, width: usize, put: impl Fn(usize, usize) -> Code) -> Code {
    code! {
        for line in 0..BULLET_LINES {
            // Odd lines go back leftwards.
            let on_the_right = width == 2 && line % 2 == 1;
            if line == BULLET_LINES - spilt {
                // The right byte may have wrapped into another row.
                if on_the_right { dec l; }
                next_cell_row_alone(Reg16::HL);
                if on_the_right { inc l; }
            } else if line > 0 {
                inc h;
            }
            put(line, usize::from(on_the_right));
            if width == 2 {
                if on_the_right { dec l; } else { inc l; }
                put(line, usize::from(!on_the_right));
            }
        }
    }
}

/// The page of stubs for a bullet with this `cap` and `body`, and the code that they lead to.
pub fn generate_bullet_stubs([cap, body, ..]: [u8; BULLET_LINES]) -> Code {
    let classes = || (0..BULLET_LINES).flat_map(|spilt| [(spilt, 1), (spilt, 2)]);
    let labels: Vec<[Label; 2]> = classes().map(|_| [Label::new(), Label::new()]).collect();
    let rows = [[Reg8::B, Reg8::D], [Reg8::C, Reg8::E]];
    let or_in = |line: usize, column: usize| {
        let row = rows[usize::from(line != 0 && line != BULLET_LINES - 1)][column];
        code! { ld a, (hl); or { row }; ld (hl), a; }
    };
    let jumps: Vec<Label> = classes().map(|_| Label::new()).collect();
    code! {
        for shift in 0..8 {
            let [cap, body] = [cap, body].map(|row| (u16::from(row) << 8 >> shift).to_be_bytes());
            ld bc, { u16::from_be_bytes([cap[0], body[0]]) };
            let is_wide = cap[1] | body[1] != 0;
            if is_wide {
                ld de, { u16::from_be_bytes([cap[1], body[1]]) };
                add a, JUMP_SIZE;
                inc iyl;
            }
            ld ixl, a;
            #[targets(..jumps.iter().skip(is_wide.into()).step_by(2), draw_bullets.off_screen)] jp (ix);
            align SHIFT_STUB_SIZE;
        }
        for (&entry, &[draw, _]) in jumps.iter().zip(&labels) { { entry }: jp draw; }
        for _ in 0..2 { jp draw_bullets.off_screen; }
        for ((spilt, width), &[draw, erase]) in classes().zip(&labels) {
        { draw }:
            visit(spilt, width, or_in);
            ld hl, erase;
            jp draw_bullets.drawn;
        { erase }:
            pop hl;
            visit(spilt, width, |_, _| code! { ld (hl), c; });
            #[targets(erase_bullets.done)] ret;
        }
    }
}

/// Moves the [`Axis`] at `hl`, and leaves `hl` on its position, which is also in `a`.
fn move_axis() -> Code {
    code! {
        rlc (hl);
        inc l;
        ld a, (hl);
        inc l;
        adc a, (hl);
        ld (hl), a;
    }
}

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::PROJECTILES)]

    /// `eighths` has a bit set for each frame in eight that moves one more than `whole`.
    pub struct Axis { eighths: u8, whole: i8, position: i8 }
    pub struct Bullet { y: Axis, x: Axis, born: u8 }

    /// The live ones are together at the start.
    #[no_page_cross] pub static BULLETS: [u8; MAX_BULLETS * Bullet::SIZE + 1];

    /// The low byte of the first free one.
    pub static BULLETS_END { db low(BULLETS); }

    /// A bullet hits the ship if `(position - min) < span` on both axes.
    pub struct Target { min_y: i8, span_y: u8, min_x: i8, span_x: u8, hits: u8 }
    pub static TARGET: Target;

    pub static LIST_A { ds LIST_BYTES; pub base: dw erase_bullets.done; }
    pub static LIST_B { ds LIST_BYTES; pub base: dw erase_bullets.done; }
    pub static BULLET_TOPS { pub back: dw LIST_A.base; pub shown: dw LIST_B.base; }

    /// Made by [`generate_bullet_stubs`].
    #[align(256)] #[borrows_sp] #[needs(SCREEN_A, SCREEN_B)]
    pub extern fn bullet_stubs;

    #[clobbers(a, c, hl)] #[borrows_sp] #[needs(SCREEN_A, SCREEN_B)]
    pub fn erase_bullets {
        ld (saved_sp), sp;
        ld sp, (BULLET_TOPS.back);
        ld c, 0;
        #[targets(done)] ret;
    pub done:
        dec sp;
        dec sp;
        ld (BULLET_TOPS.back), sp;
        ld sp, saved_sp @ 0;
        ret;
    }

    /// The pool is walked by `hl'`. For the deadline, `iyl` is the end that the pool had, plus a
    /// little for each bullet that was two bytes wide or over ink.
    #[gives(iyl)] #[clobbers(all)] #[borrows_sp] #[needs(SCREEN_A, SCREEN_B)]
    pub fn draw_bullets {
        ld (saved_sp), sp;
        ld sp, (BULLET_TOPS.back);
        ld ixh, high(bullet_stubs);

        ld hl, BULLETS;
        ld a, (BULLETS_END);
        ld b, a;
        ld iyl, a;
        jr check_end;

    pub drawn:
        push hl;
        exx;
        inc l;
        inc l;
    check_end:
        ld a, l;
        cp b;
        jp z, done;
        move_axis();
        ex af, af;
        inc l;
        move_axis();
        jp pe, remove;
        exx;
        rrca;
        rrca;
        rrca;
        ld b, a;
        rra;
        and 7 * SHIFT_STUB_SIZE;
        ld ixl, a;
        ex af, af;
        ld l, a;
        ld h, high(ROWS);
        ld a, b;
        and COLUMNS - 1;
        xor (hl);
        inc h;
        ld b, (hl);
        inc h;
        ld c, (hl);
        ld h, b;
        res SLOW_PATH_BIT, h;
        ld l, a;
        ld a, (hl);
        or a;
        jr nz, over_ink;
    draw:
        push hl;
        ld a, c;
        #[targets(bullet_stubs)] jp (ix);

    over_ink:
        for _ in 0..4 { inc iyl; }
        ld d, h;
        ld e, l;
        to_attribute(Reg8::D);
        ld a, (de);
        exx;
        ld c, a;
        push hl;
        ld de, TARGET;
        for _ in 0..Axis::SIZE { dec l; }
        for axis in 0..2 {
            ld a, (hl);
            ex de, hl;
            sub (hl);
            inc hl;
            cp (hl);
            jr nc, missed_ship;
            inc hl;
            ex de, hl;
            if axis == 0 { for _ in 0..Axis::SIZE { inc l; } }
        }
        ex de, hl;
        inc (hl);
        pop hl;
        jr remove;
    missed_ship:
        pop hl;
        ld a, c;
        cp WHITE;
        jr nc, harmless;
        inc l;
        ld a, (FRAME_COUNTER);
        sub (hl);
        dec l;
        cp MUZZLE_FRAMES;
        jr nc, remove;
    harmless:
        exx;
        jr draw;

    pub off_screen:
        pop hl;
        exx;
    remove:
        // The last bullet takes this one's place.
        ex de, hl;
        inc e;
        ld h, d;
        ld l, b;
        dec l;
        ld a, b;
        sub Bullet::SIZE;
        ld bc, Bullet::SIZE;
        lddr;
        ld b, a;
        ld h, high(BULLETS);
        ld l, e;
        inc l;
        jp check_end;

    done:
        ld a, b;
        ld (BULLETS_END), a;
        ld (BULLET_TOPS.back), sp;
        ld sp, saved_sp @ 0;
        ret;
    }
}
