//! Plays a game one frame at a time, stopping when each has been drawn.

use std::ops::{Deref, DerefMut};

use xeo3_engine::audio::play_effect;
use xeo3_engine::base::paging::{BACK_BANK, swap_back_bank};
use xeo3_engine::base::state::{OUTCOME, Outcome, PLAYER, get_rule_address};
use xeo3_engine::gameplay::actor::ACTORS;
use xeo3_engine::gameplay::ship::SHIP;
use xeo3_engine::gameplay::update::update_world;
use xeo3_engine::render::panel::FONT;
use xeo3_format::panel::{BARS, FIRST_CHARACTER, Field};
use xeo3_format::records::{Rules, Sounds};
use xeo3_format::screen::{PLAYFIELD_LINES, SPRITE_SIZE, X_BIAS, Y_BIAS};
use xeo3_machine::{Key, Machine, Model, Screen};
use xeo3_studio::Session;
use xeo3_studio::session::ActorView;

use crate::sources::Built;

pub const UP: Key = Key::Q;
pub const DOWN: Key = Key::A;
pub const LEFT: Key = Key::O;
pub const RIGHT: Key = Key::P;
pub const FIRE: Key = Key::Space;
pub const PAUSE: Key = Key::H;

/// The timeout of [`GameDriver::wait_until`].
const TIMEOUT_FRAMES: usize = 1500;

/// Puts the ship's centre at playfield position `x`, `y`.
pub fn move_ship(session: &mut Session, x: i32, y: i32) {
    session.write_bytes(ACTORS.x.position, &[(x + 8 - X_BIAS) as u8]);
    session.write_bytes(ACTORS.y.position, &[(y - SPRITE_SIZE as i32 / 2 - Y_BIAS) as u8]);
}

#[derive(Clone)]
pub struct GameDriver<'a> {
    session: Session<'a>,
    /// The index of every sound effect requested so far.
    pub effects: Vec<u8>,
}

impl<'a> Deref for GameDriver<'a> {
    type Target = Session<'a>;

    fn deref(&self) -> &Self::Target {
        &self.session
    }
}

impl DerefMut for GameDriver<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.session
    }
}

impl<'a> GameDriver<'a> {
    /// Starts the game, and puts the ship at 40, 80 regardless of the terrain.
    pub fn new(built: &'a Built) -> Self {
        let mut driver = Self::from_session(Session::new(&built.game, Model::Spectrum128));
        driver.move_ship(40, 80);
        driver
    }

    /// Runs `session` to its next frame of play.
    pub fn from_session(session: Session<'a>) -> Self {
        let mut driver = Self { session, effects: Vec::new() };
        driver.step_frame(&[]);
        driver
    }

    /// Runs one update with `keys` held, until its result has been drawn on the back screen.
    pub fn step_frame(&mut self, keys: &[Key]) {
        let update = self.locate(update_world);
        let [update_address, play_effect_address, end_address] =
            [update_world, play_effect, swap_back_bank].map(|label| self.game.image.address(label));
        let machine = &mut self.session.machine;
        machine.hold_keys(keys);
        let is_at_update =
            &mut |it: &Machine| it.pc() == update_address && it.locate(update_address) == update;
        machine
            .run_until_true(Machine::DEFAULT_LIMIT, is_at_update)
            .expect("timeout: no game update");
        let is_drawn = &mut |it: &Machine| {
            if it.pc() == play_effect_address {
                self.effects.push(it.registers().a());
            }
            it.pc() == end_address
        };
        machine.run_until_true(Machine::DEFAULT_LIMIT, is_drawn).expect("timeout: no frame drawn");
    }

    /// The screen that the last step drew, which the next interrupt will show.
    pub fn drawn_screen(&self) -> Screen {
        let bank = self.machine.bank(self.read_byte(BACK_BANK));
        Screen::from_bytes(bank.first_chunk().expect("a bank is larger than a screen"))
    }

    pub fn step_frames(&mut self, count: usize, keys: &[Key]) {
        (0..count).for_each(|_| self.step_frame(keys));
    }

    /// Steps with `keys` held until `condition` is true. Returns the number of frames stepped.
    #[track_caller]
    pub fn wait_until(&mut self, keys: &[Key], condition: impl Fn(&Self) -> bool) -> usize {
        let frame_count = (1..=TIMEOUT_FRAMES).find(|_| {
            self.step_frame(keys);
            condition(self)
        });
        frame_count
            .unwrap_or_else(|| panic!("timeout: condition false for {TIMEOUT_FRAMES} frames"))
    }

    /// Fires once, and waits until the shots are gone.
    pub fn fire_once(&mut self) {
        self.wait_until(&[FIRE], |it| it.shot_count() > 0);
        self.wait_until(&[], |it| it.shot_count() == 0);
    }

    pub fn move_ship(&mut self, x: i32, y: i32) {
        move_ship(self, x, y);
    }

    /// Selects `grade` by letting the power run out in the grade above. Steps one frame.
    pub fn set_grade(&mut self, grade: u8) {
        self.write_bytes(PLAYER.grade, &[grade + 1]);
        self.write_bytes(PLAYER.bars.power, &[1]);
        self.write_bytes(SHIP.drain_frames, &[u8::MAX, 0]);
        self.write_bytes(SHIP.power_timer, &[1]);
        self.step_frame(&[]);
    }

    /// Counts the requests for the effect in the field of [`Sounds`] at offset `sound`.
    pub fn count_sound(&self, sound: usize) -> usize {
        assert!(sound < Sounds::SIZE);
        let play_effect_address = self.read_byte(get_rule_address(Rules::sounds + sound));
        self.effects.iter().filter(|&&it| it == play_effect_address).count()
    }

    pub fn has_outcome(&self, outcome: Outcome) -> bool {
        self.read_byte(OUTCOME) == outcome as u8
    }

    pub fn shield(&self) -> u8 {
        self.read_byte(PLAYER.bars.shield)
    }

    pub fn score(&self) -> u32 {
        let digits = self.read_bytes(PLAYER.score)[..3]
            .iter()
            .map(|pair| u32::from(pair / 16 * 10 + pair % 16));
        digits.fold(0, |score, pair| 100 * score + pair)
    }

    /// The one actor besides the ship.
    #[track_caller]
    pub fn single_actor(&self) -> ActorView {
        let [actor] = self.actors()[..] else {
            panic!("expected one actor, found {:?}", self.actors())
        };
        actor
    }

    /// The characters that a field of the panel shows.
    fn read_characters(&self, (column, row, width): Field) -> Vec<u8> {
        let screen = self.machine.shown_screen();
        let character = |column: usize| {
            let cell =
                (0..8).map(|line| screen.bitmap_byte(column, PLAYFIELD_LINES + 8 * row + line));
            let cell: Vec<u8> = cell.collect();
            let glyph_index = self.game.image.bytes(FONT).chunks(8).position(|glyph| glyph == cell);
            FIRST_CHARACTER + glyph_index.expect("the panel cell matches no glyph") as u8
        };
        (column..column + width).map(character).collect()
    }

    pub fn panel_text(&self, field: Field) -> String {
        String::from_utf8(self.read_characters(field)).unwrap().trim().into()
    }

    pub fn panel_bar(&self, field: Field) -> u8 {
        self.read_characters(field).iter().map(|it| it - xeo3_format::panel::EMPTY_BAR).sum()
    }

    pub fn panel_bars(&self) -> [u8; 3] {
        BARS.map(|(field, _)| self.panel_bar(field))
    }
}
