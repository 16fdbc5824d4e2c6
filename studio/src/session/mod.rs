//! A game running on the emulated machine. This is the only module that knows the engine's memory
//! layout.

mod config;
mod input;
mod objects;
mod probes;
mod screens;
mod state;

use xeo3_codegen::prelude::*;
use xeo3_engine::base::state::FRAME_COUNTER;
use xeo3_game::Game;
use xeo3_machine::{FrameReport, Key, Location, Machine, Model};

pub use config::{
    Difficulty, GameConfig, RuleOverrides, StartPoint, get_start_level, get_top_grade,
};
pub use input::Controls;
pub use objects::{ActorDetails, ActorView, Body, TERRAIN_HITBOX_SIZE, to_actor_centre};
pub use probes::{
    Probes, SUBSYSTEMS, get_font, get_subsystem_index, is_menu_routine, runs_in_interrupt,
};
pub use screens::MenuScreen;
pub use state::{Outcome, OverflowCounts, PlayerState};

pub const FRAMES_PER_SECOND: usize = xeo3_format::screen::FRAMES_PER_SECOND as usize;

/// The maximum duration of loading a level, or of restarting after a lost life.
const LOADING_TIMEOUT_FRAMES: usize = 1000;

#[derive(Clone)]
pub struct Session<'a> {
    pub game: &'a Game,
    pub machine: Machine,
}

impl<'a> Session<'a> {
    pub fn new(game: &'a Game, model: Model) -> Self {
        let machine =
            Machine::from_sna(model, &game.image.sna()).expect("the linker's snapshot is valid");
        Self { game, machine }
    }

    /// A session at the first frame of play. `game` must be built to start directly in a level.
    pub fn playing(game: &'a Game, model: Model) -> Self {
        let mut session = Self::new(game, model);
        assert!(session.wait_for_play(), "`game` was not built to start in a level");
        session
    }

    /// Runs until a frame of play is shown. Returns false after `LOADING_TIMEOUT_FRAMES`.
    pub fn wait_for_play(&mut self) -> bool {
        (0..LOADING_TIMEOUT_FRAMES).any(|_| {
            let frame_counter = self.frame_counter();
            let has_flipped = self.machine.run_frame().flipped();
            has_flipped
                && self.frame_counter() == frame_counter.wrapping_add(1)
                && self.is_playing()
        })
    }

    /// The number of frames of play, modulo 256.
    pub fn frame_counter(&self) -> u8 {
        self.read_byte(FRAME_COUNTER)
    }

    /// Runs one display refresh with `keys` held.
    pub fn run_frame(&mut self, keys: &[Key]) -> FrameReport {
        self.machine.hold_keys(keys);
        self.machine.run_frame()
    }

    pub fn run_frames(&mut self, count: usize, keys: &[Key]) {
        (0..count).for_each(|_| drop(self.run_frame(keys)));
    }

    pub fn locate(&self, label: impl Into<Expr>) -> Location {
        let (image, label) = (&self.game.image, label.into());
        Location::new(image.bank(label.clone()), image.address(label))
    }

    /// The memory from `label` to the end of its bank.
    pub fn read_bytes(&self, label: impl Into<Expr>) -> &[u8] {
        let Location { bank, offset } = self.locate(label);
        &self.machine.bank(bank)[offset.into()..]
    }

    pub fn read_byte(&self, label: impl Into<Expr>) -> u8 {
        self.read_bytes(label)[0]
    }

    pub fn read_word(&self, label: impl Into<Expr>) -> u16 {
        get_word(self.read_bytes(label), 0)
    }

    pub fn write_bytes(&mut self, label: impl Into<Expr>, bytes: &[u8]) {
        let Location { bank, offset } = self.locate(label);
        self.machine.poke_bank_bytes(bank, offset, bytes);
    }
}

/// The little-endian word at `offset` in `record`.
fn get_word(record: &[u8], offset: usize) -> u16 {
    u16::from_le_bytes([record[offset], record[offset + 1]])
}
