//! Invalid text is refused with a specific message, and accepted text matches the model.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use xeo3_engine::audio::MAX_TICK_T_STATES;

use crate::harness::{
    SoundHarness, borrow_files, compile_files, compile_game_sound, create_linker, read_game_files,
    test_location,
};
use crate::model;

const SHARED: &str = "instrument lead\nvolume 9\ninstrument hat\nvolume 9 0\nnoise 0\ntone off\n\
                      instrument saw\nvolume 9 envelope\nenvelope saw";

/// Asserts that `text`, as the file `name`, has one error, and that the report says `expected`.
#[track_caller]
fn assert_refused(name: &str, text: &str, expected: &str) {
    let (_, diagnostics) = compile_files(&[("instruments.txt", SHARED), (name, text)]);
    let report = diagnostics.to_string();
    assert!(diagnostics.iter().count() == 1 && report.contains(expected), "{text}\n{report}");
}

#[test]
fn multiple_errors_are_reported_with_source_locations() {
    let tune = "tempo 400\npattern verse\n    laed c4\nplay\n    melody vrese\n";
    let (_, diagnostics) = compile_files(&[("instruments.txt", SHARED), ("a.tune", tune)]);
    let expected = "\
error: `tempo` must be a whole number from 50 to 188, found `400`
 --> sound/a.tune:1:7
  |
1 | tempo 400
  |       ^^^

error: there is no instrument `laed`
 --> sound/a.tune:3:5
  |
3 |     laed c4
  |     ^^^^
  |
  = help: did you mean `lead`?

error: there is no pattern `vrese`
 --> sound/a.tune:5:12
  |
5 |     melody vrese
  |            ^^^^^
  |
  = help: did you mean `verse`?

";
    assert_eq!(diagnostics.to_string(), expected);
}

#[test]
fn invalid_instruments_are_refused() {
    for (settings, expected) in [
        ("volum 9", "did you mean `volume`?"),
        ("volume 16", "from 0 to 15"),
        ("volume", "needs at least one value"),
        ("noise 3", "has no volume"),
        ("volume 9\nvolume 8", "given twice"),
        ("volume 15..0*16", "reaches 256 frames here, maximum is 250"),
        ("volume 9\nnoise 3..off", "must start and end at a number or a note"),
        ("volume 9\ntone 3", "`tone` must be `on` or `off`, found `3`"),
        ("volume 9\npitch c4 +3", "must be a note, like the pitches before it, found `+3`"),
        ("volume 9\npitch c7", "from c1 to d6"),
        ("volume 9\npitch 0*200\narpeggio 0*51", "last 251 frames, maximum is 250"),
        ("volume 9\nslide 32", "from -31 to 31"),
        ("volume 9\nslide 1\nvibrato", "only one of"),
        ("volume 9\nvibrato dpeth 2", "did you mean `depth`?"),
        ("volume 9 envelope", "uses `envelope`, which is not set"),
        ("volume 9\nenvelope saw", "its `volume` does not use it"),
        ("volume envelope\nenvelope saw", "has 0 frames before `envelope`, minimum is 1"),
        ("volume 9 envelope\npitch 12 0\nenvelope saw", "minimum is 2"),
        ("volume 9 envelope\nenvelope", "needs `saw` or `triangle`"),
        ("volume 9 envelope\nenvelope sine", "found `sine`"),
        ("volume 9 envelope\nenvelope saw 49", "from -48 to 48, found `49`"),
        ("volume 9 envelope\nenvelope saw 13", "to c#5, but its range is c1 to c5"),
        ("volume 9 envelope\nenvelope triangle 1", "to c#4, but its range is c0 to c4"),
        ("volume 9 envelope\nenvelope saw\npitch c3", "is a drum or an effect"),
        ("volume 9\ninstrument it", "defined twice"),
        ("volume 9\ninstrument c4", "cannot name an instrument"),
        ("volume 9\ninstrument hi-hat", "not a valid name"),
    ] {
        assert_refused(
            "a.tune",
            &format!("instrument it\n{settings}\npattern p\nit c4\nplay\nbass p"),
            expected,
        );
    }
}

#[test]
fn invalid_patterns_are_refused() {
    for (notes, expected) in [
        ("", "has no notes"),
        ("c4 d4", "has no instrument"),
        ("lead h4", "not a note or an instrument"),
        ("lead c8", "from c1 to b7"),
        ("lead b7+4", "reaches d#8"),
        ("lead c4:33", "from 1 to 32"),
        ("lead c4:15 | c4:16 |", "has 15 steps, expected 16"),
        ("lead:4", "not a drum"),
        ("rset:4", "did you mean `rest`?"),
        ("lead c4:32*33", "1056 steps here, maximum is 1024"),
        ("lead c4+1+2+3+4+5+6+7+8", "9 notes, maximum is 8"),
    ] {
        assert_refused("a.tune", &format!("pattern p\n{notes}\nplay\nbass p"), expected);
    }
}

#[test]
fn invalid_orders_are_refused() {
    for (order, expected) in [
        ("", "plays nothing"),
        ("play", "is empty"),
        ("play\nmelodi p", "did you mean `melody`?"),
        ("play\nmelody drums", "has no noise"),
        ("play\nmelody p*2\nbass p", "lasts 1 steps here, but the melody lasts 2"),
        ("play +24\nbass p+24", "reaches c8"),
        ("play\nbass p*80 p", "81 patterns, maximum is 80"),
        ("play\nbass p\necho 1", "has no `melody`"),
        ("play\nmelody p\nharmony p\necho 1", "already has `harmony`"),
        ("play\nmelody p*4\necho 1\necho 2", "already has `echo`"),
        ("play\nmelody p*4\necho 5", "from 1 to 4, found `5`"),
        ("play\nmelody buzz\nbass buzz", "`melody` and `bass` both use `envelope`"),
        ("play\nharmony buzz", "which `harmony` cannot play"),
        ("play +24\nbass buzz+13", "to c#5, but its range is c1 to c5"),
        ("play\nbass p\nloop", "no `play` follows"),
        ("loop\nonce\nplay\nbass p", "already has `loop`"),
        ("tempo 99\ntempo 99\nplay\nbass p", "`tempo` is given twice"),
    ] {
        assert_refused(
            "a.tune",
            &format!("pattern p\nlead c4\npattern drums\nhat\npattern buzz\nsaw c2\n{order}"),
            expected,
        );
    }
}

#[test]
fn typographic_characters_and_decimal_commas_are_named() {
    for (text, expected) in [
        ("play\nbass p–5", "`–` in `p–5` is a typographic dash"),
        ("play\nbass “p”", "is a typographic quote"),
        ("instrument ‘it’\nvolume 9\nplay\nbass p", "is a typographic quote"),
        ("instrument it\nvolume 9\nslide −3\nplay\nbass p", "is a typographic dash"),
        ("instrument it\nvolume 9…0\nplay\nbass p", "write `..`"),
        ("f♯4\nplay\nbass p", "write `#`"),
        ("tempo 112,5\nplay\nbass p", "`112,5` has a decimal comma"),
        ("d4:1,5\nplay\nbass p", "`1,5` has a decimal comma"),
        ("instrument it\nvolume 9\nvibrato depth 1,5\nplay\nbass p", "has a decimal comma"),
        ("instrument it\nvolume 12,16\nplay\nbass p", "from 0 to 15, found `16`"),
    ] {
        assert_refused("a.tune", &format!("pattern p\nlead c4 # “don’t” – 1,5\n{text}"), expected);
    }
}

#[test]
fn unread_sound_files_are_refused_by_name() {
    let (tune, effect) = ("# A tune\ntempo 125\n", "effect zap\nvolume 9\npitch c4");
    for (name, text, expected) in [
        ("Song.PT3", "", "`sound/Song.PT3`: the game cannot play `.pt3` files"),
        ("levels/song.tune", tune, "to `sound/song.tune`"),
        ("song.tune.txt", "", "to `sound/song.tune`"),
        ("song.txt", tune, "to `sound/song.tune`"),
        ("song.tun", tune, "to `sound/song.tune`"),
        ("extra.sfx", "", "to `sound/effects.sfx`"),
        ("effects.txt", effect, "to `sound/effects.sfx`"),
        ("instrument.txt", SHARED, "to `sound/instruments.txt`"),
    ] {
        assert_refused(name, text, expected);
    }
}

#[test]
fn notes_backups_and_recordings_of_a_tune_are_ignored() {
    let tune = "tempo 125\npattern p\nrest\nplay\nbass p";
    let files = ["a.tune", "a.tune~", "a.tune.bak", "a.wav"].map(|name| (name, tune));
    let (_, diagnostics) =
        compile_files(&[&files[..], &[("todo.txt", "tempo is too slow")]].concat());
    assert_eq!(diagnostics.to_string(), "");
}

#[test]
fn invalid_effects_are_refused() {
    assert_refused("effects.sfx", "efect zap\nvolume 9", "did you mean `effect`?");
    assert_refused("effects.sfx", "effect zap\nvolume 9", "has no pitch");
    assert_refused("effects.sfx", "effect zap\nvolume 9\npitch 3", "from c2 to d7");
    assert_refused("effects.sfx", "harmony\nharmony", "`harmony` is given twice");
    assert_refused("effects.sfx", "harmony\nvolume 9", "no keyword `volume`");
}

#[test]
fn exceeded_limits_are_refused() {
    let effects: String = (0..64).map(|n| format!("effect e{n}\nvolume 9\npitch c4\n")).collect();
    assert_refused("effects.sfx", &effects, "64 effects, maximum is 63");

    let chords: String = (0..65).map(|n| format!("c4+{}+{} ", n / 8, n % 8)).collect();
    assert_refused("a.tune", &format!("pattern p\nlead {chords}\nplay\nbass p"), "maximum is 64");

    let patterns: String = (1..6).map(|n| format!("pattern p{n}\nlead c{n}*1000\n")).collect();
    assert_refused("a.tune", &format!("{patterns}play\nbass p1 p2 p3 p4 p5"), "maximum is 4096");
}

#[test]
fn unknown_names_get_a_suggestion() {
    let sound = compile_game_sound();
    assert_eq!(
        sound.request_tune("wrek", 0, &test_location()).unwrap_err().help.unwrap(),
        "did you mean `wreck`?"
    );
    assert_eq!(
        sound.get_effect_number("coins", &test_location()).unwrap_err().help.unwrap(),
        "did you mean `coin`?"
    );
}

fn generate_text_fragment() -> impl Strategy<Value = String> {
    let meaningful = vec![
        "",
        "\n",
        "*",
        ":",
        "..",
        "+",
        "-",
        "|",
        "#",
        "0",
        "*250",
        ":32",
        "+24",
        "-31",
        "99999999999",
        " c1 ",
        " b7 ",
        " rest ",
        " snare ",
        " off ",
        "\nloop\n",
        "\nonce\n",
        "\nplay\n",
        "\nslide 31\n",
        "É",
        " envelope ",
        "\necho 3\n",
        "\nharmony\n",
        "\nenvelope saw -12\n",
    ];
    prop_oneof![select(meaningful).prop_map(String::from), "[0-9a-g]", "\\PC{0,3}"]
}

proptest! {
    #![proptest_config(ProptestConfig {
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::with_cases(300)
    })]

    #[test]
    fn mutated_text_is_refused_or_matches_the_model(
        tune: Index,
        file: Index,
        edits in prop::collection::vec((any::<Index>(), 0..3usize, generate_text_fragment()), 1..3),
        seed: u64,
    ) {
        let (tunes, mut files): (Vec<_>, Vec<_>) =
            read_game_files().into_iter().partition(|(name, _)| name.ends_with(".tune"));
        files.push(("test.tune".into(), tune.get(&tunes).1.clone()));
        let text = &mut file.get_mut(&mut files).1;
        for (offset, length, generate_text_fragment) in edits {
            let mut characters: Vec<char> = text.chars().collect();
            let offset = offset.index(characters.len() - length);
            characters.splice(offset..offset + length, generate_text_fragment.chars());
            *text = characters.into_iter().collect();
        }

        let (sound, diagnostics) = compile_files(&borrow_files(&files));
        if diagnostics.has_errors() {
            prop_assert!(diagnostics.to_string().contains("--> sound/"));
            prop_assert!(create_linker(&sound).unchecked().link().is_ok());
        } else {
            let expected = model::render_tune(sound.tunes().next().unwrap().1, 1500);
            let mut harness = SoundHarness::with_shuffled_sections(sound, seed);
            harness.start_tune("test");
            prop_assert!(harness.run_frames(expected.len()) == expected);
            prop_assert!(harness.tick_t_states.iter().all(|&time| time <= MAX_TICK_T_STATES));
        }
    }
}
