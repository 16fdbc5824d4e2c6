//! The menus show the text of the `[text]` table.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use xeo3_assets::parse::settings::GAME_FILE;
use xeo3_engine::base::state::Outcome;
use xeo3_format::text::{CREDITS_ROWS, ENDING_ROWS, Words};
use xeo3_machine::{AccessChecker, Key, Model};
use xeo3_testing::sources::Built;

use crate::driver::{MenuDriver, create_sources};

/// A distinct string of `length` characters, whose first and last are recognisable.
fn create_text(index: usize, length: usize) -> String {
    format!("{:X<width$}#", format!("W{index}"), width = length - 1)
}

fn create_lines(first_index: usize, count: usize) -> Vec<String> {
    (first_index..first_index + count).map(|index| create_text(index, 32)).collect()
}

/// Every word at its maximum length, by key.
static WORDS: LazyLock<BTreeMap<&str, String>> = LazyLock::new(|| {
    let mut words = BTreeMap::new();
    Words::from_fn(|word| {
        words.insert(word.key, create_text(words.len(), word.max_length));
        String::new()
    });
    words
});

static GAME: LazyLock<Built> = LazyLock::new(|| {
    let words: String = WORDS.iter().map(|(key, text)| format!("{key} = {text:?},\n")).collect();
    let mut rng = fastrand::Rng::with_seed(0);
    let scroller: String = (0..990).map(|_| rng.uppercase()).collect();
    let sources = create_sources(&format!(
        "{words} credits = {:?}, ending = {:?}, scroller = 'Own game: {scroller}', cheat_code = 'zz',
        top_ten = [{{ initials = 'b', score = 7 }}, {{ initials = 'Ann', score = 123456 }}]",
        create_lines(100, CREDITS_ROWS.len()),
        create_lines(200, ENDING_ROWS.len()),
    ));
    let tally = "formation = 0\ncoin = 0\nboss_par_seconds = 60\nboss_second = 0\nno_hit = 0";
    sources.add_settings(GAME_FILE, "tally", tally).build()
});

/// Records the keys of the words that have been seen complete.
struct PageVisitor {
    driver: MenuDriver,
    unseen_keys: Vec<&'static str>,
}

impl PageVisitor {
    /// Taps `key_names`, and waits for the word `key`.
    #[track_caller]
    fn visit(&mut self, key_names: &str, key: &str) {
        key_names.split_whitespace().for_each(|name| self.driver.tap_keys(name));
        self.driver.wait_for_text(&WORDS[key]);
        let text = self.driver.read_screen_text();
        self.unseen_keys.retain(|key| !text.contains(&WORDS[key]));
    }
}

#[test]
fn every_text_is_shown_whole_at_its_maximum_length() {
    let mut driver = MenuDriver::new(&GAME.game, Model::Spectrum128);
    driver.machine.set_access_checker(AccessChecker::new());
    let mut visitor = PageVisitor { driver, unseen_keys: WORDS.keys().copied().collect() };
    for (key_names, key) in [
        ("", "start"),
        ("z z", "cheat_on"),
        ("z z enter", "kempston_missing"),
        ("o", "easy"),
        ("o", "hard"),
        ("o a p", "sound_off"),
        ("p", "sound_music"),
        ("p", "sound_effects"),
        ("p a p", "sinclair_1"),
        ("p", "sinclair_2"),
        ("a space", "press_key"),
        ("caps symbol enter p space h", "pause"),
        ("", "done"),
    ] {
        visitor.visit(key_names, key);
    }
    visitor.driver.machine.set_kempston(Some(Default::default()));
    visitor.visit("space", "start");
    visitor.visit("enter", "kempston_found");
    visitor.visit("caps space", "start");
    visitor.visit("space", "level");
    assert!(visitor.driver.wait_for_play());
    visitor.visit("h", "paused");
    visitor.visit("q", "quit_question");
    visitor.driver.tap_keys("h");
    let mut losing_driver = visitor.driver.clone();
    for page in ["level", "victory"] {
        visitor.driver.force_outcome(Outcome::Cleared);
        visitor.visit("", "no_hit");
        visitor.visit("", page);
        assert!(page == "victory" || visitor.driver.wait_for_play());
    }
    create_lines(200, ENDING_ROWS.len()).iter().for_each(|line| visitor.driver.assert_shows(line));
    visitor.driver.wait_for_text(&create_text(100, 32));
    create_lines(100, CREDITS_ROWS.len()).iter().for_each(|line| visitor.driver.assert_shows(line));

    losing_driver.lose_last_life(0x500);
    visitor.driver = losing_driver;
    for key in ["continue_question", "game_over", "enter_initials"] {
        visitor.visit("", key);
    }
    for row in ["1 ANN 123456", "2 ...< 000500", "3 B 000007", "10 ... 000000"] {
        visitor.driver.assert_shows(row);
    }
    visitor.driver.run_frames(25, &[]);
    visitor.driver.tap_key(Key::Enter);
    visitor.visit("", "demo");
    assert_eq!(visitor.unseen_keys, [""; 0]);
    assert_eq!(visitor.driver.machine.violations(), []);
}

#[test]
fn scroller_shows_its_text() {
    let mut driver = MenuDriver::new(&GAME.game, Model::Spectrum128);
    let is_shown = (0..100).any(|_| {
        driver.run_frame(&[]);
        driver.is_text_shown("OWN GAME:")
    });
    assert!(is_shown, "{}", driver.read_screen_text());
}
