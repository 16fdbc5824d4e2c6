//! The phases between which memory is shared, and the overlays that several layers contribute to.
//!
//! | Memory | [`MENU`] | [`LIFE_SETUP`] | [`PLAY`] | [`BIG_BOSS`] |
//! |---|---|---|---|---|
//! | The sprite cache's planes | Menu pages, their attributes, the loader and its buffer | [`LIFE_SETUP_OVERLAY`] | Sprites | Sprites |
//! | Band patterns and the aligned ring | The same | Terrain | Terrain | Terrain |
//! | The moving rings | | Terrain | Terrain | The boss's strips |
//! | The terrain's shifting buffer | | Terrain | Terrain | The boss's generated code |
//!
//! The linker chooses the addresses, and refuses a use of a section outside its phases.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::MENU_BANK;

/// From the entry point until the menus are first loaded.
pub const BOOT: Phase = Phase::new("boot");
/// The menu pages, during which levels and tunes are loaded. The pause is part of [`PLAY`].
pub const MENU: Phase = Phase::new("menu");
pub const LIFE_SETUP: Phase = Phase::new("life setup");
pub const PLAY: Phase = Phase::new("play");
/// Play with a big boss. The timeline compiler ensures that the scroll has stopped for good.
pub const BIG_BOSS: Phase = Phase::new("big boss");

/// The phases of data that is rebuilt on demand during a life.
pub const IN_PLAY: [Phase; 2] = [PLAY, BIG_BOSS];
/// The phases of data that is built at the start of a life.
pub const IN_LIFE: [Phase; 3] = [LIFE_SETUP, PLAY, BIG_BOSS];

z80! {
    /// The code that runs once at the start of each life.
    #[bank(fixed)] #[phase(LIFE_SETUP)] #[packed(MENU_BANK)]
    pub static LIFE_SETUP_OVERLAY {}

    /// The menu pages. They are unpacked afresh after play, so a variable that must outlast play, and
    /// any code that runs during play or the pause, needs `#[bank(MENU_BANK)]` instead.
    #[bank(fixed)] #[phase(MENU)] #[packed(MENU_BANK)]
    pub static MENU_OVERLAY {}
}
