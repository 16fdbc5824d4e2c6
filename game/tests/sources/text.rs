//! The `[text]` table of `game.toml`. `studio/tests/front` checks what the menus show.

use xeo3_assets::parse::panel_labels::{LABEL_AREAS, LabelArea};
use xeo3_assets::parse::settings::GAME_FILE;
use xeo3_format::screen::PLAYFIELD_LINES;
use xeo3_machine::{PALETTE, Screen};

use crate::run::Run;
use crate::sample::*;

fn create_sample(text_table: &str) -> Sample {
    Sample::new().with_appended(GAME_FILE, &format!("\n[text]\n{text_table}\n"))
}

#[test]
fn rejects_text_that_cannot_be_shown() {
    let tall_lines = format!("credits = [{}]", "{ text = 'A', tall = true },".repeat(8));
    let long_scroller = format!("scroller = '{}'", "A".repeat(1001));
    for (table, expected) in [
        ("game_over = 'Fin de la partida'", "`text.game_over` has 17 characters, maximum is 16"),
        ("easy = 'Fácil'", "`text.easy` has 'á' at position 2, which the font lacks"),
        ("credits = ['A', 'B~']", "`text.credits` has '~' at position 2, which the font lacks"),
        ("ending = 'The end'", "`text.ending` must be a list in square brackets"),
        (&tall_lines, "`text.credits` takes 16 rows, maximum is 14"),
        (&long_scroller, "`text.scroller` has 1001 characters, maximum is 1000"),
        ("name = 'Space Raiders'", "`text.name` has 13 characters, maximum is 10"),
        ("name = ''", "`text.name` is empty"),
        ("tape_name = 'Año'", "has 'ñ' at position 2, which a tape's name cannot contain"),
        ("file_name = '../game'", "`text.file_name` has '.' at position 1"),
        ("cheat_code = 'A1'", "`text.cheat_code` has '1' at position 2"),
        ("top_ten = [{ initials = 'ABCD', score = 1 }]", "has 4 characters, maximum is 3"),
        ("top_ten = [{ initials = 'A', score = 1000000 }]", "from 0 to 999999, found 1000000"),
        ("panel_shield = 'Escudo'", "`text.panel_shield` is 32 pixels wide, maximum is 22"),
        ("panel_lives = 'A&B'", "has '&' at position 2, which the panel's font lacks"),
        ("scroler = 'A'", "there is no setting `scroler`"),
    ] {
        create_sample(table).assert_error(expected, &format!("{GAME_FILE}:"));
    }
}

#[test]
fn names_keep_their_letter_case() {
    let game =
        create_sample("name = 'Año Zero: Redux'\ntape_name = 'Zero'\nfile_name = 'Zero-2'").build();
    assert_eq!([game.name, game.cover.name, game.file_name], ["Año Zero: Redux", "Zero", "Zero-2"]);
    assert_eq!(create_sample("name = 'Zero'").build().cover.name, "Zero");
}

#[test]
fn equivalent_text_gives_the_same_game() {
    let table = "easy = 'Easy'\nstart = 'press\u{A0}space or fire to start'\nscroller = '''
        An unofficial tribute to Mike Dailly, Luca/Fire and Russell Kay …
        Your weapon is always fading: chase the coins! …
    '''";
    create_sample(table).assert_unchanged("restating the defaults");
}

const DEFAULT_PANEL_LABELS: &str = "panel_chain = 'Chain'\npanel_shield = 'Shld'
    panel_power = 'Pwr'\npanel_coins = 'Coin'\npanel_lives = 'Ships'";

#[test]
fn default_panel_labels_equal_those_in_the_image() {
    create_sample(DEFAULT_PANEL_LABELS).assert_unchanged("restating the panel's labels");
}

#[test]
fn panel_label_replaces_only_its_own_area() {
    let render_panel = |table: &str| {
        let game = create_sample(table).build();
        let mut run = Run::start(&game);
        run.play(100, |_| Vec::new());
        let screen = run.shown_screen();
        move |x, y| PALETTE[usize::from(screen.colour(x, PLAYFIELD_LINES + y))]
    };
    let original = render_panel("");
    let table: String = LABEL_AREAS.iter().map(|area| format!("{} = 'i'\n", area.key)).collect();
    let actual = render_panel(&table);
    let mut text_pixel_counts = [0; LABEL_AREAS.len()];
    for (x, y) in (0..Screen::WIDTH).flat_map(|x| (0..32).map(move |y| (x, y))) {
        let contains =
            |it: &LabelArea| it.x_range.contains(&x) && (it.top..it.top + 5).contains(&y);
        match LABEL_AREAS.iter().position(contains) {
            Some(index) => {
                let background = original(x, LABEL_AREAS[index].top - 1);
                text_pixel_counts[index] += usize::from(actual(x, y) != background);
            }
            None => assert_eq!(actual(x, y), original(x, y), "at {x}, {y}"),
        }
    }
    // The letter I is 2 by 5 pixels.
    assert_eq!(text_pixel_counts, [10; LABEL_AREAS.len()]);
}

#[test]
fn notices_use_the_text() {
    let default = Sample::new().build().cover;
    let cover =
        create_sample("loading = [{ text = 'Hi', tall = true }]\nfile_name = 'zero'").build().cover;
    assert!(cover.loading != default.loading && cover.wrong_machine != default.wrong_machine);
    assert!(cover.tape_error == default.tape_error);
}
