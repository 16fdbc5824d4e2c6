//! The player's shots. The build compiles each type into a cycle of steps, and a step moves a shot
//! and draws it. A shot stays within one row of cells.
//!
//! A shot that is drawn on other pixels, or has stepped over terrain, is listed in `SHOT_CONTACTS`
//! for the game logic to resolve.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::limits::MAX_SHOTS;
use xeo3_format::projectiles::{ShotType, Step};
use xeo3_format::screen::{COLUMNS, HIDDEN, PLAYFIELD_ROWS, WHITE};

use super::cells::{claim_cell, merge_cell};
use super::progress::count_work;
use super::stars::draw_stars;
use crate::base::screen::{ATTRIBUTE_PAGE, clear_cell, to_attribute, to_first_line};
use crate::base::subsystem;

// `shot_steps` starts with a page of entry points, whose low address bytes are the values of
// `Shot::step`.
const JUMP_SIZE: usize = 3;
/// The step of the slot after the last live shot.
pub const END_STEP: u8 = 0;
/// The step of a shot that is to be removed on the next frame.
pub const DEAD_STEP: u8 = JUMP_SIZE as u8;
/// The offset from a step's entry point to its type's `rules_offset`.
pub const RULES_OFFSET: usize = JUMP_SIZE;
/// The size of a type's `first_step` entry, which the entry of its step 0 follows.
pub const FIRST_ENTRY_SIZE: usize = 2 + JUMP_SIZE;

/// The tallest one-cell image that is also compiled to inline code, which is faster.
const MAX_INLINE_LINES: usize = 4;

/// The body of [`shot_steps`].
pub fn generate_shot_steps(shot_types: &[ShotType]) -> Code {
    let (mut entries, mut bodies) = (Code::default(), Code::default());
    for ShotType { first_step, rules_offset, attribute, steps } in shot_types {
        let labels: Vec<_> = steps.iter().map(|_| Label::new()).collect();
        entries.append(code! {
        { *first_step }:
            ld a, { steps[0].columns - steps[0].columns.signum() };
            jp draw_shots.first_step;
        });
        for (index, step) in steps.iter().enumerate() {
            let (body, next) = (Label::new(), labels[(index + 1) % steps.len()]);
            entries.append(code! { { labels[index] }: jp body; db *rules_offset; });
            bodies.append(code! {
            { body }:
                count_work(1);
                if steps.len() > 1 {
                    dec l;
                    ld (hl), low(next);
                    inc l;
                }
                generate_move(step);
                generate_draw(step, *attribute);
            });
        }
    }
    code! {
        jp draw_stars;
        jp draw_shots.dead;
        { entries };
        { bodies };
    }
}

/// Moves the shot whose `cell` field is at `hl`. Leaves the new `cell` in `hl`, its `line` in `b`,
/// and `de` on the next shot.
fn generate_move(step: &Step) -> Code {
    let panel = (usize::from(ATTRIBUTE_PAGE) << 8) + PLAYFIELD_ROWS * COLUMNS;
    code! {
        if step.rows == 0 {
            for _ in 0..step.columns { inc (hl); }
            for _ in step.columns..0 { dec (hl); }
        } else {
            let distance = step.rows * COLUMNS as i32 + step.columns;
            ld a, (hl);
            add a, distance & 0xFF;
            ld (hl), a;
            inc l;
            ld a, (hl);
            adc a, distance >> 8;
            ld (hl), a;
            dec l;
        }
        for register in [Reg8::E, Reg8::D, Reg8::B] {
            ld { register }, (hl);
            inc l;
        }
        ex de, hl;
        if step.rows < 0 {
            cp ATTRIBUTE_PAGE;
            jp c, draw_shots.remove;
        } else if step.rows > 0 {
            ld a, l;
            sub low(panel);
            ld a, h;
            sbc a, high(panel);
            jp nc, draw_shots.remove;
        }
    }
}

/// Draws a step after [`generate_move`], and continues with the next shot.
fn generate_draw(step: &Step, attribute: u8) -> Code {
    let (width, height) = (step.image.len(), step.image[0].len());
    // Terrain covers at least two cells, so only a step that is longer than the image can pass it.
    let can_pass_terrain = step.rows == 0 && step.columns.unsigned_abs() as usize > width;
    let test_terrain = match step {
        Step { rows: 1 | -1, .. } => Some(test_terrain_here),
        Step { columns: 1.., .. } => Some(test_terrain_behind.leftward),
        Step { columns: ..=-1, .. } => Some(test_terrain_behind.rightward),
        _ => None,
    };
    // The eight lines of a cell are read from `line` bytes before the image.
    let padding = vec![0; 8 - height];
    let columns = step.image.iter().flat_map(|lines| lines.iter().chain(&padding));
    let bytes: Vec<u8> = padding.iter().chain(columns).copied().collect();
    let image = Section::data("shot image", Code::bytes(&bytes)).bank(Banks::FIXED).no_page_cross();
    code! {
        if width == 1 && height <= MAX_INLINE_LINES && step.rows == 0 && !can_pass_terrain {
            ld a, (hl);
            or a;
            jr nz, occupied;
            ld (hl), attribute;
            push hl;
            to_first_line(Reg8::H);
            add a, b;
            ld b, a;
            clear_cell(Reg16::HL);
            ld h, b;
            for (line, &pixels) in step.image[0].iter().enumerate() {
                if line > 0 { inc h; }
                if pixels != 0 { ld (hl), pixels; }
            }
            jp draw_shots.next;
        occupied:
        }
        ld ixl, e;
        if let Some(test_terrain) = test_terrain {
            if can_pass_terrain {
                call test_terrain;
            } else {
                ld a, (hl);
                or a;
                call nz, test_terrain;
            }
        }
        ld de, { &image + padding.len() };
        ld c, attribute;
        if width == 1 { jp draw_shots.narrow; } else { jp draw_shots.wide; }
    }
}

/// Sets carry if the attribute at `hl` is that of terrain. Destroys `a`.
fn is_terrain() -> Code {
    code! {
        ld a, (hl);
        dec a;
        cp WHITE;
    }
}

/// Returns unless the attribute at `hl` is that of terrain. Otherwise pushes `hl`, and points it at
/// line `b` of that cell. Destroys `a`.
fn locate_terrain_line() -> Code {
    code! {
        is_terrain();
        ret nc;
        push hl;
        to_first_line(Reg8::H);
        add a, b;
        ld h, a;
    }
}

/// Draws the eight lines at `de`, which advances, in the cell whose attribute is at `hl`, and jumps
/// to `done`. An empty cell gets attribute `c`. If the cell is hidden, jumps to `hidden` instead.
fn draw_column(done: Label, hidden: Label) -> Code {
    code! {
        ld a, (hl);
        or a;
        jr nz, occupied;
        claim_cell();
        jump done;
    occupied:
        cp HIDDEN;
        jump z, hidden;
        call merge_column;
        jump done;
    }
}

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::PROJECTILES)]

    /// `cell` is the address of its first cell's attribute, and `line` its top line in that cell.
    pub struct Shot { step: u8, cell: u16, line: u8 }

    /// The live shots are contiguous from the start, and are followed by an `END_STEP`.
    #[no_page_cross] pub static SHOTS: [u8; MAX_SHOTS * Shot::SIZE + 1];

    /// The address of that `END_STEP`.
    pub static SHOTS_END { dw SHOTS; }

    /// The `Shot`, the address of the pixels that it met, and the attribute there.
    pub struct ShotContact { shot: u16, address: u16, attribute: u8 }

    #[bank(fixed)] #[no_page_cross] pub static SHOT_CONTACTS: [u8; MAX_SHOTS * ShotContact::SIZE + 1];
    pub static SHOT_CONTACTS_END { dw SHOT_CONTACTS; }

    /// Generated by [`generate_shot_steps`].
    #[align(256)] #[borrows_sp] #[needs(SCREEN_A, SCREEN_B)]
    pub extern fn shot_steps;

    /// Moves and draws every shot, and then jumps to `draw_stars`. SP is on the cell list. While a
    /// shot is drawn, `de` or else `ixl` points to the next.
    #[borrows_sp] #[needs(SCREEN_A, SCREEN_B)]
    pub fn draw_shots {
        ld ixh, high(shot_steps);
        xor a;
        ld (record_contact.last_shot), a;
        ld de, SHOTS;
    pub next:
        ex de, hl;
    dispatch:
        ld a, (hl);
        inc l;
        ld ixl, a;
        #[targets(shot_steps)] jp (ix);
    pub wide:
        ld a, e;
        sub b;
        ld e, a;
        draw_column(second_column, off_screen);
    pub narrow:
        ld a, (hl);
        cp HIDDEN;
        jr z, off_screen;
        ld a, e;
        sub b;
        ld e, a;
        dec l;
    second_column:
        inc l;
        draw_column(drawn, drawn);
    drawn:
        ld h, high(SHOTS);
        ld a, ixl;
        ld l, a;
        jump dispatch;
    pub dead:
        for _ in Shot::cell..Shot::SIZE { inc l; }
        ex de, hl;
        jr remove;
    pub off_screen:
        ld d, high(SHOTS);
        ld e, ixl;
    pub remove:
        // The shot before `de` is removed, with any contact that it has just made.
        ld hl, record_contact.last_shot;
        ld a, (hl);
        sub e;
        jr nz, move_last;
        ld (hl), a;
        ld hl, SHOT_CONTACTS_END;
        ld a, (hl);
        sub ShotContact::SIZE;
        ld (hl), a;
    move_last:
        count_work(1);
        ld hl, (SHOTS_END);
        dec e;
        dec l;
        for _ in 1..Shot::SIZE { ldd; }
        ld a, (hl);
        ld (de), a;
        ld (hl), END_STEP;
        ld (SHOTS_END), hl;
        jump next;
    pub first_step:
        // A wall may stand by the gun, in the cell `a` columns from the start, which is the one
        // behind the first that is drawn.
        add a, (hl);
        ld c, a;
        dec l;
        ld a, (hl);
        add a, FIRST_ENTRY_SIZE;
        ld (hl), a;
        push hl;
        inc l;
        inc l;
        ld d, (hl);
        inc l;
        ld b, (hl);
        ld a, l;
        inc a;
        ld ixl, a;
        ld h, d;
        ld l, c;
        call test_terrain_pixels;
        count_work(1);
        pop hl;
        jump dispatch;
    }

    /// As `merge_cell`, and records a contact if there were pixels.
    #[takes(a, de, hl, ixl, iy)] #[gives(e, iy)] #[clobbers(a, b)] #[needs(SCREEN_A, SCREEN_B)]
    fn merge_column {
        call merge_cell;
        ret z;
        push hl;
        ld h, b;
        call record_contact;
        pop hl;
        ret;
    }

    /// A thin floor could lie between two positions of a shot that climbs or dives, so any terrain
    /// cell stops it. `hl` is the cell's attribute address and `b` the shot's line.
    #[takes(b, hl, ixl, iy)] #[gives(iy)] #[clobbers(a)] #[needs(SCREEN_A, SCREEN_B)]
    fn test_terrain_here {
        locate_terrain_line();
        call record_contact;
        pop hl;
        ret;
    }

    /// A thin wall can scroll into the cell that a level shot has just left.
    #[takes(b, hl, ixl, iy)] #[gives(iy)] #[clobbers(a)] #[needs(SCREEN_A, SCREEN_B)]
    fn test_terrain_behind {
    pub leftward:
        dec l;
        call test_terrain_pixels;
        inc l;
        ret;
    pub rightward:
        inc l;
        call test_terrain_pixels;
        dec l;
        ret;
    }

    /// Records a contact if the cell whose attribute is at `hl` has terrain on line `b`.
    #[takes(b, hl, ixl, iy)] #[gives(iy)] #[clobbers(a)] #[needs(SCREEN_A, SCREEN_B)]
    fn test_terrain_pixels {
        locate_terrain_line();
        ld a, (hl);
        or a;
        count_work(1);
        call nz, record_contact;
        pop hl;
        ret;
    }

    /// Records that the shot before `ixl` has met the pixels at `hl`, unless it has a contact.
    #[takes(hl, ixl, iy)] #[gives(iy)] #[clobbers(a, hl)] #[needs(SCREEN_A, SCREEN_B)]
    fn record_contact {
        ld a, ixl;
        cp pub last_shot @ 0;
        ret z;
        ld (last_shot), a;
        count_work(1);
        push de;
        ex de, hl;
        ld hl, (SHOT_CONTACTS_END);
        sub Shot::SIZE;
        ld (hl), a;
        inc l;
        ld (hl), high(SHOTS);
        for byte in [Reg8::E, Reg8::D] {
            inc l;
            ld (hl), { byte };
        }
        inc l;
        to_attribute(Reg8::D);
        ld a, (de);
        ld (hl), a;
        inc l;
        ld (SHOT_CONTACTS_END), hl;
        pop de;
        ret;
    }
}
