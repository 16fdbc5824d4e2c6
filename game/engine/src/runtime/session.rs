//! The menus' entry points for starting a game or a life, and for playing.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, MENU_BANK, PAGED_SLOT, SCREEN_A, SCREEN_B};
use xeo3_format::limits::MAX_MAP_ACTORS;
use xeo3_format::projectiles::BULLET_HIT_BOX_SIZE;
use xeo3_format::records::{Checkpoint, Difficulty, FULL_BAR, Rules};
use xeo3_format::screen::{SCREEN_A_ADDRESS, SCREEN_SIZE, START_X};

use super::frame::{empty_lists, play_frames};
use crate::audio::MAILBOX;
use crate::base::asm::{load_field, multiply, read_word};
use crate::base::decompress::load_overlay;
use crate::base::paging::{BACK_BANK, page_in, request_flip};
use crate::base::phases::{LIFE_SETUP, LIFE_SETUP_OVERLAY, MENU_OVERLAY, PLAY};
use crate::base::state::{DIFFICULTY, LEVEL, OUTCOME, PLAYER, get_rule_address};
use crate::base::subsystem;
use crate::gameplay::actor::{ACTORS, HAS_EARLY_CHILD, UPDATED_ACTOR_COUNTS, empty_pools};
use crate::gameplay::big_boss::BIG_BOSS;
use crate::gameplay::boss_loader::BOSS_LOADER;
use crate::gameplay::damage::FLASH_QUEUE;
use crate::gameplay::enemy_count::CLEAR_TIMEOUT;
use crate::gameplay::map_actors::{NEXT_MAP_ACTOR, spawn_map_actors};
use crate::gameplay::path::branch::RANDOM_STATE;
use crate::gameplay::screen_effects::EFFECT_TIMERS;
use crate::gameplay::ship::SHIP;
use crate::gameplay::splash::SPLASH;
use crate::gameplay::tally::reset_statistics;
use crate::gameplay::terrain_collision::TERRAIN_HITBOX;
use crate::gameplay::timeline::{POLL_COUNT, TIMELINE};
use crate::gameplay::waves::{LAUNCHING, WAVES};
use crate::gameplay::weapons::{IS_BOSS_BAR_SHOWN, show_weapon};
use crate::render::boss::BOSS_VIEW;
use crate::render::bullets::{BULLETS, TARGET, draw_bullets};
use crate::render::panel::redraw_panel;
use crate::render::shots::{SHOT_CONTACTS, SHOT_CONTACTS_END};
use crate::render::sprites::cache::{ENTRY_TABLE_ROW_COUNT, empty_cache};
use crate::render::sprites::shift::get_sprite_frame_address;
use crate::render::sprites::trim::measure_sprite_frames;
use crate::render::terrain::SCROLL;
use crate::render::terrain::seek::seek;

z80! {
    #![bank(MENU_BANK)]
    #![group(subsystem::RULES)]

    /// Starts a game at `PLAYER.difficulty`.
    #[part_of(MENU_OVERLAY)] #[clobbers(a, bc, de, hl)] #[leaves_paged(MENU_BANK)]
    pub fn new_game {
        page_in(LOGIC_BANK);
        ld a, (PLAYER.difficulty);
        ld de, Difficulty::SIZE;
        call multiply;
        ld de, { get_rule_address(Rules::difficulties) };
        add hl, de;
        ld de, DIFFICULTY;
        ld bc, Difficulty::SIZE;
        ldir;
        ld a, (DIFFICULTY.continues);
        ld (PLAYER.continues), a;
        call reset_statistics;
        jp continue_game;
    }

    /// Resets the lives, the score and the weapons.
    #[part_of(MENU_OVERLAY)] #[clobbers(a, bc)] #[leaves_paged(MENU_BANK)]
    pub fn continue_game {
        page_in(LOGIC_BANK);
        xor a;
        for byte in 0..3 { ld (PLAYER.score + byte), a; }
        ld (PLAYER.bars.coins), a;
        ld (PLAYER.chain), a;
        ld (PLAYER.extra_guns), a;
        for (from, to) in [
            (DIFFICULTY.lives.into(), PLAYER.lives),
            (get_rule_address(Rules::first_grade), PLAYER.grade),
            (get_rule_address(Rules::life_every), PLAYER.next_life),
        ] {
            ld a, ({ from });
            ld (to), a;
        }
        page_in(MENU_BANK);
        ret;
    }

    /// Removes a life, a weapon grade and the extra guns.
    #[clobbers(a, hl)]
    pub fn lose_life {
        ld hl, PLAYER.lives;
        ld a, (hl);
        sub 1;
        daa;
        ld (hl), a;
        xor a;
        ld (PLAYER.extra_guns), a;
        ld hl, PLAYER.grade;
        cp (hl);
        ret z;
        dec (hl);
        ret;
    }

    /// Sets up play at the checkpoint. The first screen must hold only the panel.
    #[clobbers(a, bc, de, hl, ix, iy, af_alt)]
    pub fn start_life {
        load_overlay(LIFE_SETUP_OVERLAY, LIFE_SETUP);
        jp set_up_life;
    }

    /// Plays until there is an `OUTCOME`.
    #[clobbers(all)]
    pub fn resume_play {
        xor a;
        ld (OUTCOME), a;
        jp run_frames;
    }

    /// Plays until there is an `OUTCOME`, which is for one frame if there already is one.
    #[bank(SCREEN_A)] #[clobbers(all)] #[leaves_paged(MENU_BANK)]
    pub fn run_frames {
        page_in(LOGIC_BANK);
        call play_frames;
        page_in(MENU_BANK);
        ret;
    }
}

z80! {
    #![part_of(LIFE_SETUP_OVERLAY)]
    #![group(subsystem::RULES)]

    /// Calls [`seek`], shows the first screen now that it is complete, and copies it to the second.
    #[takes(a, de, hl)] #[clobbers(a, bc, de, hl, ix, iy)] #[leaves_paged(LOGIC_BANK)]
    fn fill_screens {
        call seek;
        ld a, (BACK_BANK);
        cp SCREEN_A;
        call z, request_flip;
        halt;
        page_in(SCREEN_B);
        ld hl, SCREEN_A_ADDRESS;
        ld de, PAGED_SLOT;
        ld bc, SCREEN_SIZE;
        ldir;
        page_in(LOGIC_BANK);
        ret;
    }

    #[clobbers(a, bc, de, hl, ix, iy, af_alt)] #[leaves_paged(MENU_BANK)]
    fn set_up_life {
        page_in(LOGIC_BANK);
        call empty_pools;
        call empty_cache;
        ld a, (ENTRY_TABLE_ROW_COUNT);
        dec a;
        ld ix, get_sprite_frame_address(1);
        call measure_sprite_frames;
        call empty_lists;
        ld hl, ZEROED_STATE;
    state:
        read_word(Reg16::DE);
        ld b, (hl);
        inc hl;
        xor a;
    byte:
        ld (de), a;
        inc de;
        djnz byte;
        ld a, l;
        cp low(ZEROED_STATE + size(ZEROED_STATE));
        jr nz, state;
        ld a, (FLASH_QUEUE.free);
        ld (FLASH_QUEUE.first), a;
        ld hl, SHOT_CONTACTS;
        ld (SHOT_CONTACTS_END), hl;
        ld a, low(BULLETS);
        ld (draw_bullets.end), a;
        call reset_ship;
        call show_weapon;
        call redraw_panel;
        ld hl, (PLAYER.checkpoint);
        read_word(Reg16::DE);
        ld a, (LEVEL.terrain_bank);
        ld hl, (LEVEL.terrain);
        call fill_screens;
        ld iy, (PLAYER.checkpoint);
        ld a, (iy + Checkpoint::scroll);
        ld (SCROLL.target_speed), a;
        ld a, (iy + Checkpoint::ship_y);
        ld (ACTORS.y.position), a;
        load_field(Reg16::HL, Reg16::IY, Checkpoint::script);
        ld (TIMELINE.script), hl;
        ld a, (iy + Checkpoint::tune);
        ld hl, TIMELINE.tune;
        cp (hl);
        jr z, same_tune;
        ld (hl), a;
        ld (MAILBOX.tune), a;
    same_tune:
        ld hl, (LEVEL.map_actors);
        ld (NEXT_MAP_ACTOR), hl;
        call spawn_map_actors;
        ld a, MAX_MAP_ACTORS;
        ld (UPDATED_ACTOR_COUNTS.map_actors), a;
        page_in(MENU_BANK);
        #[enters(PLAY)] ret;
    }

    /// The address and size of each variable that is zeroed at the start of a life.
    static ZEROED_STATE {
        for state in [
            SPLASH.label(),
            SHIP.label(), TARGET.label(), WAVES.label(), LAUNCHING, UPDATED_ACTOR_COUNTS.label(),
            BIG_BOSS.label(), BOSS_LOADER.label(), BOSS_VIEW.label(), IS_BOSS_BAR_SHOWN,
            SCROLL.label(), TERRAIN_HITBOX.label(), HAS_EARLY_CHILD, RANDOM_STATE, POLL_COUNT,
            CLEAR_TIMEOUT, EFFECT_TIMERS.label(),
        ] {
            dw state;
            db size(state);
        }

    }

    #[needs(LOGIC_BANK)] #[clobbers(a, hl)]
    fn reset_ship {
        ld a, FULL_BAR;
        ld (PLAYER.bars.shield), a;
        ld (PLAYER.bars.power), a;
        ld a, START_X;
        ld (ACTORS.x.position), a;
        ld a, ({ get_rule_address(Rules::safe_frames) });
        ld (SHIP.invulnerable_frames), a;
        ld a, 1;
        for timer in [SHIP.reload_frames, SHIP.power_timer, TIMELINE.timer] { ld (timer), a; }
        ld hl, ({ get_rule_address(Rules::ship_half_width) });
        for (half, span) in [(Reg8::L, TARGET.span_x), (Reg8::H, TARGET.span_y)] {
            ld a, { half };
            add a, a;
            add a, BULLET_HIT_BOX_SIZE - 1;
            ld (span), a;
        }
        ret;
    }
}
