//! The text that the menus show. The build supplies it, and the engine lays it out.

use std::ops::Range;

use crate::records::STATUS_LENGTH;
use crate::screen::COLUMNS;

/// The screen rows that the credits and the ending's lines can use.
pub const CREDITS_ROWS: Range<usize> = 10..24;
pub const ENDING_ROWS: Range<usize> = 4..20;
pub const TOP_TEN_LENGTH: usize = 10;
pub const INITIAL_COUNT: usize = 3;
/// The width of the largest pause notice, in cells.
pub const MAX_PAUSE_WIDTH: usize = 14;
/// The length of a line of double-width characters.
const WIDE_COLUMNS: usize = COLUMNS / 2;

/// All strings are in the font's range.
#[derive(Debug)]
pub struct MenuText {
    pub words: Words,
    pub scroller: String,
    /// Letters only.
    pub cheat_code: String,
    pub credits: Vec<TextLine>,
    pub ending: Vec<TextLine>,
    /// `TOP_TEN_LENGTH` entries, highest first.
    pub top_ten: Vec<ScoreEntry>,
}

/// A centred line. A tall one has two rows, of which the upper is white.
#[derive(Debug)]
pub struct TextLine {
    pub text: String,
    pub ink: u8,
    pub is_tall: bool,
}

impl TextLine {
    pub fn row_count(&self) -> usize {
        1 + usize::from(self.is_tall)
    }
}

/// Pairs each non-empty line with its row, when the first line is at `first_row`.
pub fn assign_rows(
    lines: &[TextLine],
    first_row: usize,
) -> impl Iterator<Item = (usize, &TextLine)> {
    let rows = lines
        .iter()
        .scan(first_row, |row, line| Some(std::mem::replace(row, *row + line.row_count())));
    rows.zip(lines).filter(|(_, line)| !line.text.is_empty())
}

#[derive(Debug)]
pub struct ScoreEntry {
    pub initials: String,
    pub score: u32,
}

/// A short string's key in the `[text]` table, its default, and the length that its page allows.
pub struct WordSpecification {
    pub key: &'static str,
    pub default: &'static str,
    pub max_length: usize,
}

macro_rules! define_words {
    ($($key:ident: $default:literal, $max_length:expr;)*) => {
        /// The menus' headings, labels and prompts.
        #[derive(Debug)]
        pub struct Words {
            $(pub $key: String,)*
        }

        impl Words {
            pub fn from_fn(mut get_word: impl FnMut(WordSpecification) -> String) -> Self {
                Self {
                    $($key: get_word(WordSpecification {
                        key: stringify!($key),
                        default: $default,
                        max_length: $max_length,
                    }),)*
                }
            }
        }
    };
}

define_words! {
    start: "PRESS SPACE OR FIRE TO START", COLUMNS;
    options_hint: "ENTER: OPTIONS", COLUMNS;
    cheat_on: "99 LIVES", COLUMNS;
    demo: "DEMO", STATUS_LENGTH;

    options: "- OPTIONS -", COLUMNS;
    difficulty: "DIFFICULTY", 12;
    easy: "EASY", 11;
    normal: "NORMAL", 11;
    hard: "HARD", 11;
    sound: "SOUND", 12;
    sound_off: "OFF", 14;
    sound_music: "MUSIC", 14;
    sound_effects: "EFFECTS", 14;
    sound_both: "BOTH", 14;
    control: "CONTROL", 12;
    keyboard: "KEYS", 14;
    sinclair_1: "SINCLAIR 1", 14;
    sinclair_2: "SINCLAIR 2", 14;
    redefine_keys: "REDEFINE KEYS", 27;
    done: "DONE", 27;
    kempston_found: "KEMPSTON STICK READY", COLUMNS;
    kempston_missing: "NO KEMPSTON STICK FOUND", COLUMNS;

    press_key: "PRESS A KEY FOR", COLUMNS;
    up: "UP", 12;
    down: "DOWN", 12;
    left: "LEFT", 12;
    right: "RIGHT", 12;
    fire: "FIRE", 12;
    pause: "PAUSE", 12;
    space_key: "SPACE", 10;
    enter_key: "ENTER", 10;
    caps_key: "CAPS", 10;
    symbol_key: "SYMBOL", 10;

    paused: "PAUSED", MAX_PAUSE_WIDTH;
    quit_hint: "Q = QUIT", MAX_PAUSE_WIDTH;
    quit_question: "SURE ?", MAX_PAUSE_WIDTH;
    quit_accept: "Y = QUIT", MAX_PAUSE_WIDTH;

    level: "LEVEL", WIDE_COLUMNS - 3;
    score: "SCORE", 12;
    continue_question: "CONTINUE?", WIDE_COLUMNS;
    continue_accept: "FIRE: PLAY ON", COLUMNS;
    continue_decline: "N: GIVE UP", COLUMNS;
    continues_left: "CONTINUES LEFT:", COLUMNS - 2;
    game_over: "GAME OVER", WIDE_COLUMNS;
    victory: "VICTORY", WIDE_COLUMNS;
    thanks: "THANK YOU FOR PLAYING!", COLUMNS;
    top_ten_heading: "- TOP TEN -", COLUMNS;
    enter_initials: "TYPE OR STEER YOUR INITIALS", COLUMNS;

    level_clear: "LEVEL CLEAR", WIDE_COLUMNS;
    formations: "FORMATIONS", 10;
    coins: "COINS", 10;
    boss_time: "BOSS TIME", 10;
    no_hit: "NO HIT", 10;
}
