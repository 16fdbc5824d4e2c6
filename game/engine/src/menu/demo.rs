//! Attract mode: real play, controlled by an AI that reads the screen's attributes, and so works in
//! any level.
//!
//! The AI replaces the call to `read_controls` in `update_ship`, so it adds no cost to normal play.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, MENU_BANK, SCREEN_A};
use xeo3_format::records::{Rules, STATUS_LENGTH};
use xeo3_format::screen::{
    COLUMNS, PLAYFIELD_ROWS, SPRITE_SIZE, VISIBLE_COLUMNS, WHITE, X_BIAS, Y_BIAS,
};
use xeo3_format::text::Words;

use super::enter_menus;
use super::far_call::{read_rule, write_logic_word};
use super::game::{set_up_game, show_panel};
use super::keys::SWITCH_MASK;
use super::page::{ONE_SECOND, find_cell, use_screen_attributes};
use super::title::return_to_title;
use crate::base::input::{CONTROLS, DOWN, FIRE, LEFT, RIGHT, UP, read_controls};
use crate::base::paging::{BACK_BANK, ULA_PORT, page_in};
use crate::base::screen::get_biased_column;
use crate::base::state::{OUTCOME, Outcome, PLAYER};
use crate::base::subsystem;
use crate::gameplay::actor::ACTORS;
use crate::gameplay::update::{run_demo_ai, update_ship};
use crate::render::panel::STATUS_OVERRIDE;
use crate::runtime::loader::load_level;
use crate::runtime::session::{resume_play, start_life};

const DEMO_FRAMES: usize = 30 * ONE_SECOND;
/// The demo cycles through this many levels, so that it does not reveal the later ones.
const DEMO_LEVEL_COUNT: u8 = 3;
/// The number of columns that the AI scans for terrain, from the ship's tail.
const LOOK_AHEAD_COLUMNS: u8 = 8;
/// The number of target searches skipped after each decision, so that the ship does not oscillate.
const DECISION_COOLDOWN: u8 = 10;
/// The ship spends this many frames of every 256 moving forward, and as many moving back.
const SWAY_FRAMES: u8 = 20;

/// Writes `value` to the word at `address` in the logic bank. Clobbers `a`, `bc`, `de` and `hl`.
fn patch_logic_word(address: Label, value: impl Into<Expr>) -> Code {
    code! {
        ld hl, address;
        ld de, { value.into() };
        call write_logic_word;
    }
}

pub fn define_text(linker: &mut Linker, words: &Words) {
    linker.define(LABEL, Code::bytes(format!("{:^STATUS_LENGTH$}", words.demo).as_bytes()));
}

z80! {
    #![bank(MENU_BANK)]
    #![group(subsystem::MENUS)]

    struct DemoState { frames_left: u16, target_row: u8, cooldown: u8, searched_column: u8 }
    static DEMO: DemoState;
    static NEXT_LEVEL_INDEX: u8;

    /// Replaces the weapon's name in the panel's status field, which no panel image can cover.
    #[bank(LOGIC_BANK)] extern static LABEL;

    #[never_returns]
    pub fn play_demo {
        read_rule(Rules::level_count);
        ld hl, NEXT_LEVEL_INDEX;
        ld a, (hl);
        cp DEMO_LEVEL_COUNT;
        jr nc, first;
        cp e;
        jr c, chosen;
    first:
        xor a;
    chosen:
        ld (hl), a;
        inc (hl);
        call set_up_game;
        read_rule(Rules::top_grade);
        srl a;
        ld (PLAYER.grade), a;
        call load_level;
        patch_logic_word(update_ship.controller, run_demo_ai);
        patch_logic_word(STATUS_OVERRIDE, LABEL);
        call show_panel;
        call use_screen_attributes;
        call start_life;
        ld hl, DEMO_FRAMES;
        ld (DEMO.frames_left), hl;
        ld a, PLAYFIELD_ROWS / 2;
        ld (DEMO.target_row), a;
        call resume_play;
        call enter_menus;
        patch_logic_word(update_ship.controller, read_controls);
        patch_logic_word(STATUS_OVERRIDE, 0);
        jp return_to_title;
    }

    /// Sets `CONTROLS` for a ship at x = `e` and y = `d`. Ends the demo on any input, or on
    /// timeout.
    #[takes(de)] #[clobbers(a, bc, de, hl)]
    fn update_demo {
        call read_controls;
        xor a;
        in a, (ULA_PORT);
        cpl;
        and SWITCH_MASK;
        ld hl, CONTROLS;
        or (hl);
        jr nz, end_demo;
        ld hl, (DEMO.frames_left);
        dec hl;
        ld (DEMO.frames_left), hl;
        ld a, h;
        or l;
        jr z, end_demo;
        for (axis, bias) in [(Reg8::E, X_BIAS), (Reg8::D, Y_BIAS + SPRITE_SIZE as i32 / 2)] {
            ld a, { axis };
            add a, bias;
            get_biased_column();
            ld { axis }, a;
        }
        // The first screen has sprites only while it is shown, but always has terrain.
        push de;
        ld a, (BACK_BANK);
        cp SCREEN_A;
        push af;
        call z, avoid_terrain;
        pop af;
        pop de;
        push de;
        call nz, find_target;
        pop de;
        jp set_controls;
    end_demo:
        ld a, Outcome::Paused as u8;
        ld (OUTCOME), a;
        ret;
    }

    /// Fires, moves forward and back, and steers from row `d` toward `DEMO.target_row`.
    #[takes(d)] #[clobbers(a, hl)]
    fn set_controls {
        ld hl, CONTROLS;
        ld (hl), 1 << FIRE;
        ld a, (DEMO.frames_left);
        for (control, start) in [(LEFT, 0), (RIGHT, 128)] {
            sub start;
            cp SWAY_FRAMES;
            jr nc, steady;
            set control, (hl);
        steady:
        }
        ld a, (DEMO.target_row);
        cp d;
        ret z;
        set UP, (hl);
        ret c;
        res UP, (hl);
        set DOWN, (hl);
        ret;
    }

    /// Steers away from whichever side of the cell at row `d`, column `e` has more terrain ahead.
    /// If the sides are equal, steers toward the middle row.
    #[takes(de)] #[clobbers(a, bc, de, hl)]
    fn avoid_terrain {
        dec e;
        dec d;
        dec d;
        call count_terrain_in_two_rows;
        push bc;
        inc d;
        call count_terrain_in_two_rows;
        pop hl;
        ld a, l;
        or c;
        ret z;
        // `d` is now three rows below the ship's. `l` is the count above the ship, and `c` below
        // it.
        ld a, c;
        cp l;
        jr nz, compared;
        ld a, d;
        cp PLAYFIELD_ROWS / 2 + 3;
    compared:
        ld a, d;
        jr c, downward;
        sub 2;
    downward:
        sub 2;
        jp set_target_row;
    }

    /// `c` = the number of terrain cells ahead of column `e` in rows `d` and `d + 1`. Adds 2 to
    /// `d`.
    #[takes(de)] #[gives(c, d)] #[clobbers(a, b, hl)]
    fn count_terrain_in_two_rows {
        ld c, 0;
        call count_terrain_in_row;
        jp count_terrain_in_row;
    }

    /// Adds the number of terrain cells ahead of column `e` in row `d` to `c`, and increments `d`.
    /// A row outside the playfield counts as all terrain.
    #[takes(c, de)] #[gives(c, d)] #[clobbers(a, b, hl)]
    fn count_terrain_in_row {
        push de;
        ld a, d;
        cp PLAYFIELD_ROWS;
        ld a, LOOK_AHEAD_COLUMNS;
        jr nc, outside;
        ld b, a;
        call find_cell;
    ahead:
        ld a, (hl);
        dec a;
        cp WHITE;
        jr nc, open;
        inc c;
    open:
        inc l;
        djnz ahead;
        xor a;
    outside:
        add a, c;
        ld c, a;
        pop de;
        inc d;
        ret;
    }

    /// Scans one column to the right of column `e` for a sprite's attribute, and targets its row.
    #[takes(e)] #[clobbers(a, bc, de, hl)]
    fn find_target {
        ld hl, DEMO.cooldown;
        ld a, (hl);
        sub 1;
        jr c, search;
        ld (hl), a;
        ret;
    search:
        ld hl, DEMO.searched_column;
        ld a, (hl);
        add a, 2;
        cp VISIBLE_COLUMNS;
        jr c, within;
        ld a, e;
        add a, 3;
    within:
        ld (hl), a;
        ld e, a;
        ld d, 0;
        call find_cell;
        ld de, COLUMNS;
        ld b, PLAYFIELD_ROWS;
    downward:
        ld a, (hl);
        add a, a;
        jp m, found;
        add hl, de;
        djnz downward;
        ret;
    found:
        ld a, PLAYFIELD_ROWS + 1;
        sub b;
        jp set_target_row;
    }

    #[takes(a)] #[clobbers(a)]
    fn set_target_row {
        ld (DEMO.target_row), a;
        ld a, DECISION_COOLDOWN;
        ld (DEMO.cooldown), a;
        ret;
    }
}

/// The body of [`run_demo_ai`].
pub fn generate_demo_ai() -> Code {
    code! {
        ld a, (ACTORS.x.position);
        ld e, a;
        ld a, (ACTORS.y.position);
        ld d, a;
        page_in(MENU_BANK);
        call update_demo;
        page_in(LOGIC_BANK);
        ret;
    }
}
