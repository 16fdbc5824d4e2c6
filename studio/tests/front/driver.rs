//! A test driver that presses keys and reads text from the screen.

use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

use xeo3_engine::base::state::{FRAME_COUNTER, OUTCOME, Outcome, PLAYER};
use xeo3_engine::render::panel::FONT;
use xeo3_format::panel::{CHARACTER_COUNT, FIRST_CHARACTER};
use xeo3_game::{Game, Options};
use xeo3_machine::{Joystick, Key, Model, Screen};
use xeo3_studio::Session;

use xeo3_testing::sources::{Built, SOLID, Sources, blank_map, tile};

pub const TITLE: &str = "PRESS SPACE OR FIRE TO START";
const TIMEOUT_FRAMES: usize = 2500;

pub static GAME: LazyLock<Built> = LazyLock::new(|| create_sources("").build());

/// Two levels, with a wall in the ship's path and enemies above it. `text_table` is the contents
/// of the inline table `text` in `game.toml`.
pub fn create_sources(text_table: &str) -> Sources {
    let script = "at column 0\nwait 100\nwave 8 dart on left, y 30, gap 100";
    let mut map = blank_map(300);
    map[100..110].iter_mut().for_each(|column| column[8..].fill(tile(2, SOLID)));
    let mut sources = Sources::new(script, r#"dart = { sprite = "test/block", score = 80 }"#)
        .map(&map)
        .rules("lives", ["5", "2", "1"])
        .rules("continues", ["2", "1", "0"])
        .rule("levels", &format!("['test', 'test']\ntext = {{ {text_table} }}"));
    sources.options = Options::default();
    sources
}

pub fn get_game() -> &'static Game {
    &GAME.game
}

#[derive(Clone)]
pub struct MenuDriver(Session<'static>);

impl Deref for MenuDriver {
    type Target = Session<'static>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for MenuDriver {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl MenuDriver {
    pub fn new(game: &'static Game, model: Model) -> Self {
        Self(Session::new(game, model))
    }

    pub fn power_on(model: Model, joystick: Option<Joystick>) -> Self {
        let mut driver = Self::new(get_game(), model);
        driver.machine.set_kempston(joystick);
        driver
    }

    pub fn at_title() -> Self {
        let mut driver = Self::power_on(Model::Spectrum128, None);
        driver.wait_for_text(TITLE);
        driver
    }

    pub fn in_options() -> Self {
        let mut driver = Self::at_title();
        driver.tap_key(Key::Enter);
        driver.wait_for_text("REDEFINE KEYS");
        driver
    }

    pub fn in_play() -> Self {
        let mut driver = Self::at_title();
        driver.start_game(Key::Space);
        driver
    }

    pub fn start_game(&mut self, fire: Key) {
        self.tap_key(fire);
        assert!(self.wait_for_play(), "play does not start");
        self.run_frames(2, &[]);
    }

    pub fn tap_key(&mut self, key: Key) {
        self.tap_chord(&[key]);
    }

    pub fn tap_chord(&mut self, keys: &[Key]) {
        self.run_frames(4, keys);
        self.run_frames(4, &[]);
    }

    /// Taps each key in the space-separated list `names`.
    pub fn tap_keys(&mut self, names: &str) {
        names.split(' ').for_each(|name| self.tap_key(name.parse().unwrap()));
    }

    /// Holds the Kempston joystick in state `joystick` for `frames`, and then centres it.
    pub fn push_joystick(&mut self, joystick: Joystick, frames: usize) {
        for (joystick, frames) in [(joystick, frames), (Joystick::default(), 4)] {
            self.machine.set_kempston(Some(joystick));
            self.run_frames(frames, &[]);
        }
    }

    /// The signs of the ship's displacement while `keys` are held.
    pub fn measure_direction(&mut self, keys: &[Key]) -> [i32; 2] {
        self.measure_direction_during(|driver| driver.tap_chord(keys))
    }

    pub fn measure_direction_during(&mut self, act: impl FnOnce(&mut Self)) -> [i32; 2] {
        let before = self.ship();
        act(self);
        [self.ship().x - before.x, self.ship().y - before.y].map(i32::signum)
    }

    pub fn is_frozen(&mut self) -> bool {
        let frame = self.read_byte(FRAME_COUNTER);
        self.machine.run_frames(5);
        self.read_byte(FRAME_COUNTER) == frame
    }

    /// Ends play with `outcome`.
    pub fn force_outcome(&mut self, outcome: Outcome) {
        self.write_bytes(OUTCOME, &[outcome as u8]);
        self.machine.run_frames(3);
    }

    /// Loses the last life, with this score in binary-coded decimal.
    pub fn lose_last_life(&mut self, score: u32) {
        self.write_bytes(PLAYER.score, &score.to_be_bytes()[1..]);
        self.write_bytes(PLAYER.lives, &[1]);
        self.force_outcome(Outcome::Died);
    }

    /// Waits, with the same keys held, until `text` is shown and its page has faded in.
    #[track_caller]
    pub fn wait_for_text(&mut self, text: &str) {
        let is_shown = (0..TIMEOUT_FRAMES / 5).any(|_| {
            self.machine.run_frames(5);
            self.is_text_shown(text)
        });
        assert!(
            is_shown,
            "{text:?} was not shown before the timeout; the screen has\n{}",
            self.read_screen_text()
        );
        self.machine.run_frames(8);
    }

    #[track_caller]
    pub fn assert_shows(&self, text: &str) {
        assert!(self.is_text_shown(text), "{text:?} is not in\n{}", self.read_screen_text());
    }

    pub fn is_text_shown(&self, text: &str) -> bool {
        self.read_screen_text().contains(text)
    }

    /// The visible text of each size, a line for each row, with consecutive spaces collapsed.
    pub fn read_screen_text(&self) -> String {
        let screen = self.machine.shown_screen();
        let mut lines = Vec::new();
        for (width, height, first) in [(1, 1, 0), (1, 2, 0), (2, 2, 0), (2, 2, 1)] {
            for row in 0..=Screen::ROWS - height {
                let columns = (first..=Screen::COLUMNS - width).step_by(width);
                let line: String = columns
                    .map(|column| read_character(&screen, column, row, width, height))
                    .collect();
                lines.push(line.split_whitespace().collect::<Vec<_>>().join(" "));
            }
        }
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }
}

fn read_character(screen: &Screen, column: usize, row: usize, width: usize, height: usize) -> char {
    let line = |line: usize| {
        let y = 8 * row + line * height;
        let pixel = |x: usize| u8::from(screen.pixel(8 * column + x * width, y));
        match width {
            1 => screen.bitmap_byte(column, y),
            _ => (0..8).fold(0, |bits, x| bits << 1 | pixel(x)),
        }
    };
    static GLYPHS: LazyLock<&[[u8; 8]]> =
        LazyLock::new(|| &get_game().image.bytes(FONT).as_chunks().0[..CHARACTER_COUNT]);
    let (attribute, cell) = (screen.attribute(column, row), std::array::from_fn(line));
    let is_legible = cell != [0; 8] && attribute.ink() != attribute.paper();
    let found = is_legible.then(|| GLYPHS.iter().position(|glyph| *glyph == cell)).flatten();
    char::from(FIRST_CHARACTER + found.unwrap_or(0) as u8)
}

/// Whether any of the sound chip's channels has a non-zero volume in the next second.
pub fn is_audible(driver: &mut MenuDriver, keys: &[Key]) -> bool {
    driver.run_frames(3, keys);
    (0..50).any(|_| {
        driver.run_frame(keys);
        driver.machine.ay_registers()[8..11] != [0; 3]
    })
}
