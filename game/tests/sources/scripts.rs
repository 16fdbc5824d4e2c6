//! Scripts that are refused, and similar ones that must be accepted.

use crate::sample::*;

const MORE_ENEMIES: &str = "
[chief]\nsprite = 'sample/bug'\nrole = 'boss'\nhits = 900
[phantom]\nrole = 'boss'
";

fn create_sample(script: &str) -> Sample {
    Sample::new().with_file(SCRIPT, script).with_appended(ENEMIES, MORE_ENEMIES)
}

/// Each case is a script, the line of its error, and part of the message.
fn assert_errors(cases: &[(&str, usize, &str)]) {
    for (script, line, message) in cases {
        create_sample(script).assert_error(message, &format!("{SCRIPT}:{line}"));
    }
}

#[test]
fn typing_errors_name_their_cause() {
    assert_errors(&[
        ("path a\ncurve through -40,5, 20,5 speed 2", 2, "`-40,5` has a decimal comma"),
        ("path a\ncircle radius 9, turns 0,5", 2, "`0,5` has a decimal comma"),
        ("path a\nmove -1,5, 0 for 9", 2, "`-1,5` has a decimal comma"),
        ("at column 40\nscroll 0,5", 2, "`0,5` has a decimal comma"),
        ("path a\nmove –2, 0 for 9", 2, "starts with a dash, `–`"),
        ("path a\nturn −20", 2, "starts with a dash, `−`"),
        ("path a\ngoto “a”", 2, "starts with a curly quote, `“`"),
        ("at column 40\ntext ‘go’", 2, "starts with a curly quote, `‘`"),
        ("at column 40\nscroll 2", 2, "`scroll` takes `stop`, 0.5 or 1, found 2"),
        (
            "at column 40\nwave 2 bug, gap 300",
            2,
            "`gap` takes a whole number from 1 to 255, found 300",
        ),
        ("at column 40\ntext \"go", 2, "expected text between straight quotes"),
        ("at column 40\ntext \"café\"", 2, "`text` has 'é', which the font lacks"),
        ("at column 40\ntext \"extraordinarily\"", 2, "has 15 characters, maximum is 12"),
        ("at column 40\nif chance 50\nwait 1\nend", 2, "a timeline has no conditions"),
        ("path a\nif ship above\nwait 1", 2, "this `if` has no `end`"),
        ("path a\nwait 1\nelse", 3, "this `else` has no `if`"),
    ]);
}

#[test]
fn commas_between_numbers_still_separate_them() {
    create_sample(
        "path a\nmove -2,0 for 1\ncurve through -13,5 -26,0 speed 2\ncurve through -40,30, -80,-20 speed 2
        spawn bug at 8,6, mirrored\nat column 40\nwave 2 bug on a, step 0,16, y 20",
    )
    .build();
}

#[test]
fn unused_paths_are_compiled() {
    assert_errors(&[
        ("path a\naccelerate 1, 0 for 100", 2, "reaches 100.0 pixels per frame, maximum is 7.5"),
        ("path a\nshow bug frame 99", 2, "`frame` is 99, but the frame count of `bug` is 4"),
        ("path a\nwait 1\nspawn hulk\ngoto a", 3, "`hulk` is a big boss"),
    ]);
    // From rest, `brake` would be too fast.
    create_sample("path a\nmove -7, 0 for 1\ncall brake\npath brake\naccelerate 1, 0 for 12")
        .build();
}

#[test]
fn motion_that_needs_an_unknown_velocity_is_refused() {
    assert_errors(&[
        (
            "path a\nhome speed 1 for 9\naccelerate 0, 1 for 1",
            3,
            "`accelerate` needs a known velocity",
        ),
        (
            "path a\nwhen hits 1 goto b\npath b\ncircle radius 9",
            4,
            "`circle` needs a known velocity",
        ),
        (
            "path a\nif ship above move 0, 1 for 9\ncircle radius 9",
            3,
            "`circle` needs a known velocity",
        ),
    ]);
}

#[test]
fn loop_with_a_branch_that_takes_no_time_is_refused() {
    assert_errors(&[
        ("path a\nrepeat\nif ship above wait 1\nend", 2, "this loops without waiting"),
        ("path a\nrepeat until hits 1\nfire aimed\nend", 2, "this loops without waiting"),
        ("path a\nif chance 50 goto a\nwait 1", 2, "this loops without waiting"),
    ]);
}

#[test]
fn command_that_is_invalid_for_its_enemy_is_refused() {
    assert_errors(&[
        (
            "path a\nshow hulk\nat column 40\nwave 1 bug on a",
            2,
            "`bug` cannot `show` the big boss `hulk`",
        ),
        (
            "path a\nbecome hulk\nat column 40\nwave 1 bug on a",
            2,
            "`bug` cannot `become` the big boss",
        ),
        (
            "path a\ncall b\npath b\nshow unseen\nat column 40\nwave 1 bug on a",
            4,
            "would make `bug` harmless",
        ),
        ("path a\nspawn chief", 2, "`chief` has 900 hits"),
        ("at column 40\nwave 2 chief, x 99", 2, "only one boss with more than 255 hits"),
    ]);
    create_sample("path a\nmove -1, 0 for 9\ngoto explode\nat column 40\nwave 1 bug on a").build();
}

#[test]
fn death_path_that_dies_again_is_refused() {
    let enemies = "[first]\ndeath = 'a'\n[second]\ndeath = 'b'\n";
    for (script, line) in [
        ("path a\ndie\npath b", 2),
        ("path a\nwait 9\ncall b\npath b\nif chance 50 die", 5),
        ("path a\nbecome second\ndie\npath b\nbecome first\ndie", 6),
    ] {
        let sample = create_sample(script).with_appended(ENEMIES, enemies);
        sample.assert_error(
            "`die` restarts the `death` path of `first`",
            &format!("{SCRIPT}:{line}"),
        );
    }
    create_sample("path a\nbecome second\ndie\npath b\nvanish")
        .with_appended(ENEMIES, enemies)
        .build();
}

#[test]
fn boss_that_cannot_be_destroyed_is_refused() {
    let cases = [
        (
            "wave 1 hulk on a\npath a\nchild eye at -30, 0\nmove -1, 0 for 90\nwait 1",
            5,
            "`hulk` would be at 263, 80",
        ),
        ("wave 1 hulk, x 200", 3, "`hulk` stays armoured and has no weak point"),
        (
            "wave 1 hulk on a, x 200\npath a\nchild eye on b\npath b\nwait 50\nvanish",
            3,
            "has no weak point",
        ),
        ("wave 1 hulk on a, x 200\npath a\nhome speed 1 for 9\nwait 1", 3, "has no weak point"),
        ("wave 1 chief on a, x 200\npath a\nwait 99\narmour on", 3, "`chief` stays armoured"),
        ("wave 1 chief", 3, "`chief` stays off screen"),
        ("wave 1 chief on a\npath a\nmove -1, -1 for 110\nwait 1", 3, "`chief` stays off screen"),
        ("wave 1 phantom, x 200", 3, "`phantom` has no sprite and no weak point"),
    ];
    for (commands, line, message) in cases {
        assert_errors(&[(&format!("at column 40\nscroll stop\n{commands}"), line, message)]);
    }
    for path in [
        "wait 9000\nchild eye",
        "repeat\nchild eye on b\nwait 900\nend\npath b\nwait 50\nvanish",
        "wait until ship above\narmour off",
        "wait 100\nmove 1, 0 for 1",
    ] {
        create_sample(&format!(
            "at column 40\nscroll stop\nwave 1 hulk on a, x 200\npath a\n{path}"
        ))
        .build();
    }
}

#[test]
fn big_boss_after_one_that_never_vanishes_is_refused() {
    let script = "at column 40\nscroll stop\nwave 1 wreck, x 99\nwait until clear\nwave 1 wreck, x 99\npath stay";
    create_sample(script)
        .with_appended(ENEMIES, "[wreck]\nsprite = 'sample/hulk'\nrole = 'boss'\ndeath = 'stay'")
        .assert_error("`wreck` never vanishes", &format!("{SCRIPT}:5"));
}

#[test]
fn child_outside_the_world_is_a_warning() {
    let game = create_sample(
        "path a\nchild bug at 16, 0\nmove -1, 0 for 1\nat column 40\nwave 1 bug on a",
    )
    .build();
    assert!(game.warnings.to_string().contains("`bug` would be at 263, 80"), "{}", game.warnings);
}

#[test]
fn thousands_of_paths_are_checked() {
    let create_paths = |get_body: fn(usize) -> String| {
        let paths = (0..2000).map(|index| format!("path p{index}\n{}\n", get_body(index)));
        create_sample(&paths.collect::<String>())
    };
    create_paths(|index| format!("move -1, 0 for 1\nif chance 50 goto p{}", index / 2)).build();
    assert!(create_paths(|index| format!("goto q{index}")).get_errors().contains("no path `q0`"));
    let errors = create_paths(|index| format!("goto p{}", (index + 1) % 2000)).get_errors();
    assert!(errors.contains("this loops without waiting"), "{errors}");
}
