//! Everything outside play. It runs from its own bank and draws on the first screen.
//!
//! Screens jump to one another, so play starts with an empty stack:
//!
//! ```text
//! options <-> title -> top ten -> credits -> demo -> title
//!               '-> level card -> play <-> pause
//!                                   '-> continue, game over or ending -> initials -> top ten
//! ```

mod demo;
mod far_call;
mod game;
mod initials;
mod interstitials;
mod keys;
mod options;
mod page;
mod pause;
mod picture;
mod redefine;
mod scores;
mod scroller;
mod stars;
mod tally;
mod text;
mod title;

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;
use xeo3_format::records::Rules;
use xeo3_format::storage::{FIRST_LEVEL_LIST, FIRST_TUNE_LIST};
use xeo3_format::text::MenuText;

use crate::audio::{MAILBOX, play_effect};
use crate::base::asm::add_a_to_hl;
use crate::base::decompress::load_overlay;
use crate::base::phases::{MENU, MENU_OVERLAY};
use crate::base::subsystem;
use crate::runtime::loader::{LOADER_OVERLAY, run_step_list};
pub use demo::{generate_demo_ai, play_demo};
pub use game::show_panel;
pub use initials::enter_initials;
pub use interstitials::{draw_credits, show_ending};
pub use options::OPTIONS;
pub use scores::draw_top_ten;
pub use title::show_title;

/// Loads and starts one of the [`Tunes`]. Clobbers `a`, `bc`, `de` and `hl`.
fn start_tune(field: usize) -> Code {
    code! {
        ld a, field;
        call load_and_start_tune;
    }
}

/// Lays out `text`, and defines the `extern` data of each page.
pub fn define_text(linker: &mut Linker, text: &MenuText) {
    let words = &text.words;
    demo::define_text(linker, words);
    initials::define_text(linker, words);
    interstitials::define_text(linker, text);
    options::define_text(linker, words);
    pause::define_text(linker, words);
    redefine::define_text(linker, words);
    scores::define_text(linker, text);
    scroller::define_text(linker, &text.scroller);
    tally::define_text(linker, words);
    title::define_text(linker, text);
}

z80! {
    #![bank(MENU_BANK)]
    #![group(subsystem::MENUS)]

    // Each is the three streams that `unpack_bitmap` reads, and then one of attributes.
    pub extern static TITLE_PICTURE;
    pub extern static ENDING_PICTURE;
    /// The compressed screen of an empty playfield and the panel.
    pub extern static PANEL_PICTURE;

    /// The number of each tune, in the order of their step lists.
    pub struct Tunes { title: u8, game_over: u8, ending: u8 }
    pub extern static TUNES;
    /// The number of the effect that a key press plays.
    pub extern static MENU_EFFECT;



    /// Ends play, and loads the pages and the loader over the sprite cache.
    #[clobbers(a, bc, de, hl)]
    fn enter_menus {
        load_overlay(LOADER_OVERLAY, MENU);
        call keys::poll_input;
        load_overlay(MENU_OVERLAY, MENU);
        jp keys::poll_input;
    }

    /// Loads and starts the tune at offset `a` of `TUNES`.
    #[part_of(MENU_OVERLAY)] #[needs(MENU_BANK)] #[takes(a)] #[clobbers(a, bc, de, hl)]
    fn load_and_start_tune {
        assert FIRST_TUNE_LIST as usize + Tunes::SIZE == FIRST_LEVEL_LIST, "each tune has a list";
        push af;
        push ix;
        push iy;
        add a, FIRST_TUNE_LIST;
        call run_step_list;
        pop iy;
        pop ix;
        pop af;
        ld hl, TUNES;
        add_a_to_hl();
        ld a, (hl);
        ld (MAILBOX.tune), a;
        ret;
    }

    #[never_returns]
    pub fn run_menus {
        call enter_menus;
        far_call::read_rule(Rules::first_level);
        sub 1;
        jp nc, game::start_in_level;
        start_tune(Tunes::title);
        jp show_title;
    }

    #[part_of(MENU_OVERLAY)] #[needs(MENU_BANK)] #[clobbers(a)]
    fn play_menu_effect {
        ld a, (MENU_EFFECT);
        jp play_effect;
    }
}
