//! The flow of a game: its levels, lives and continues.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{MENU_BANK, PAGED_SLOT, SCREEN_A, SCREEN_B};
use xeo3_format::records::Rules;
use xeo3_format::screen::{BITMAP_SIZE, SCREEN_A_ADDRESS, SCREEN_SIZE};

use super::MENU_OVERLAY;
use super::far_call::read_rule;
use super::initials::enter_initials;
use super::interstitials::{offer_continue, show_ending, show_game_over, show_level_card};
use super::keys::bind_scheme;
use super::options::OPTIONS;
use super::page::fade_out;
use super::pause::pause;
use super::scores::{BEST_SCORE, SCORE_SIZE, update_best_score};
use super::tally::show_tally;
use super::{PANEL_PICTURE, enter_menus};
use crate::base::asm::clear;
use crate::base::decompress::unpack;
use crate::base::paging::{BACK_BANK, page_in, request_flip};
use crate::base::state::{OUTCOME, Outcome, PLAYER};
use crate::base::subsystem;
use crate::gameplay::score::MAX_BCD_BYTE;
use crate::runtime::loader::load_level;
use crate::runtime::session::{
    continue_game, lose_life, new_game, resume_play, run_frames, start_life,
};

z80! {
    #![bank(MENU_BANK)]
    #![group(subsystem::MENUS)]

    /// Starts a game with control scheme `a`.
    #[takes(a)] #[never_returns]
    #[part_of(MENU_OVERLAY)] #[needs(MENU_BANK)]
    pub fn start_game {
        call bind_scheme;
        xor a;
        call set_up_game;
        jp play_level;
    }

    /// Starts a game directly in level `a`, without a level card.
    #[takes(a)] #[never_returns]
    #[part_of(MENU_OVERLAY)] #[needs(MENU_BANK)]
    pub fn start_in_level {
        call set_up_game;
        call load_level;
        jp play_level.life;
    }

    /// Initializes the player's state for a game that starts in level `a`.
    #[takes(a)] #[clobbers(all)]
    #[part_of(MENU_OVERLAY)] #[needs(MENU_BANK)]
    pub fn set_up_game {
        ld (PLAYER.level), a;
        clear(BEST_SCORE, SCORE_SIZE);
        ld a, (OPTIONS.difficulty);
        ld (PLAYER.difficulty), a;
        call new_game;
        jp apply_cheat;
    }

    #[clobbers(a)]
    #[part_of(MENU_OVERLAY)] #[needs(MENU_BANK)]
    fn apply_cheat {
        ld a, (OPTIONS.is_cheating);
        or a;
        ret z;
        ld a, MAX_BCD_BYTE;
        ld (PLAYER.lives), a;
        ret;
    }

    /// Shows a black second screen, so that the first can be drawn unseen. The first must be shown.
    #[bank(SCREEN_A)] #[clobbers(a, bc, de, hl)] #[leaves_paged(MENU_BANK)]
    fn hide_screen_a {
        page_in(SCREEN_B);
        clear(PAGED_SLOT as usize + BITMAP_SIZE, SCREEN_SIZE - BITMAP_SIZE);
        call request_flip;
        halt;
        page_in(MENU_BANK);
        ret;
    }

    /// Draws the panel on the first screen, which stays hidden until `start_life` completes it.
    #[clobbers(a, bc, de, hl)]
    pub fn show_panel {
        call fade_out;
        call hide_screen_a;
        ld hl, PANEL_PICTURE;
        ld de, SCREEN_A_ADDRESS;
        jp unpack;
    }

    #[never_returns]
    fn play_level {
        call show_level_card;
    pub life:
        call show_panel;
        call start_life;
    play:
        call resume_play;
    played:
        call update_best_score;
        ld a, (OUTCOME);
        cp Outcome::Paused as u8;
        jr nz, stopped;
        // The pause notice is drawn on the first screen. If the second is shown, run one more
        // frame.
        ld a, (BACK_BANK);
        cp SCREEN_A;
        jr nz, paused;
        call run_frames;
        jr played;
    paused:
        call pause;
        jr nc, play;
        call enter_menus;
        jp enter_initials;
    stopped:
        cp Outcome::Cleared as u8;
        jr z, cleared;
        call lose_life;
        ld a, (OUTCOME);
        cp Outcome::Died as u8;
        jr nz, cleared;
        ld a, (PLAYER.lives);
        or a;
        jr nz, life;
        call enter_menus;
        jr out_of_lives;
    // A level counts as cleared even if the player lost the last life while clearing it.
    cleared:
        call enter_menus;
        call show_tally;
        read_rule(Rules::level_count);
        ld hl, PLAYER.level;
        inc (hl);
        cp (hl);
        jr nz, count_lives;
        call show_ending;
        jp enter_initials;
    count_lives:
        ld a, (PLAYER.lives);
        or a;
        jr nz, play_level;
    out_of_lives:
        call offer_continue;
        jr c, continued;
        call show_game_over;
        jp enter_initials;
    continued:
        call continue_game;
        call apply_cheat;
        ld a, (OUTCOME);
        cp Outcome::Died as u8;
        jump z, life;
        jp play_level;
    }
}
