//! The incidents that a report lists, and its verdict.

use xeo3_format::limits::{MAX_BULLETS, MAX_FREE_ACTORS};
use xeo3_studio::bots::Bot;
use xeo3_studio::check::{self, Report};
use xeo3_studio::playthrough::Ending;
use xeo3_testing::sources::blank_map;

use crate::support::{build_wall, create_level, create_run, report_run};

#[test]
fn autopilot_dies_at_a_wall_with_no_gap() {
    let mut map = blank_map(80);
    build_wall(&mut map, 32..34, 0..20);
    let built =
        create_level(0, "").map(&map).rule("lives", "1").rule("scrape_damage", "50").build();
    let report = report_run(&built.game, create_run(Bot::Auto));
    assert_eq!(report.last.ending, Some(Ending::GameOver));
    assert!(!report.has_passed());
    let [death] = report.deaths[..] else { panic!("{report}") };
    assert!((32..64).contains(&death.first.column), "{report}");
    assert!(report.to_string().contains(&format!("died at column {}", death.first.column)));
    assert_eq!(report.statistics.death_count, 1);
}

#[test]
fn level_that_does_not_end_fails_unless_the_still_bot_misses_a_target() {
    let script = "path guard\n child eye at 0, -50\n repeat\n wait 99\n end\n\
                  at column 35\n scroll stop\n wave 1 boss on guard, x 200, y 80";
    let built = create_level(40, script).build();
    let mut report = report_run(&built.game, create_run(Bot::Still));
    let text = report.to_string();
    assert!(text.starts_with("test: stuck at column 35"), "{text}");
    assert!(text.contains("does not end") && text.contains("level.path:8: wave 1 boss"), "{text}");
    assert!(report.has_passed());
    for bot in [Bot::Auto, Bot::Clumsy, Bot::Wanderer, Bot::Pacifist] {
        report.run.bot = bot;
        assert!(!report.has_passed(), "{bot:?}");
    }
    (report.run.bot, report.last.has_target) = (Bot::Still, false);
    assert!(!report.has_passed());
}

#[test]
fn dropped_frames_are_attributed_to_the_live_waves() {
    let script = "at column 32\n wave 1 drone on left, x 20, y 10\n\
                  at column 50\n wave 2 rock on left, y 20";
    let built = create_level(80, script).build();
    let run = create_run(Bot::Still);
    let mut playthrough =
        run.run_playthrough(&built.game, |it| it.last_record().column < 55).unwrap();
    // Skipping to the end of a display refresh makes a frame late, however fast the engine is.
    playthrough.session.machine.set_frame_t(run.game_config.model.frame_length() - 100);
    run.bot.play(&mut playthrough, run.seed, |_| true);
    let report = Report::new(run, &playthrough);
    assert!(!report.has_passed());
    let [incident] = report.dropped_frames[..] else { panic!("{report}") };
    assert_eq!(
        (incident.first.column, incident.frame_count),
        (55, report.statistics.dropped_frame_count)
    );
    let text = report.to_string();
    assert!(text.contains("levels/test/level.path:4: wave 2 rock"), "{text}");
    assert!(!text.contains("drone"), "{text}");
}

#[test]
fn full_actor_pool_fails_the_check() {
    for (count, expected) in [(MAX_FREE_ACTORS, true), (MAX_FREE_ACTORS + 1, false)] {
        let script = format!(
            "path stay\n wait 60\n vanish\nat column 35\n wave {count} unseen on stay, x 99, gap 1"
        );
        let built = create_level(50, &script).build();
        let report = report_run(&built.game, create_run(Bot::Still));
        assert_eq!([report.pool_overflows.is_empty(), report.has_passed()], [expected; 2]);
    }
}

#[test]
fn full_bullet_pool_is_reported_when_a_bullet_is_not_fired() {
    for (count, expected) in [(MAX_BULLETS, false), (MAX_BULLETS + 1, true)] {
        let script = format!(
            "path gun\n repeat {count}\n fire left, speed 1\n wait 2\n end\n vanish\n\
             at column 35\n wave 1 unseen on gun, x 220, y 20"
        );
        let built = create_level(60, &script).build();
        let report = report_run(&built.game, create_run(Bot::Still));
        assert_eq!(
            report.to_string().contains("the pool of bullets was full"),
            expected,
            "{report}"
        );
        assert!(report.has_passed(), "{report}");
    }
}

#[test]
fn only_a_long_empty_interval_is_reported() {
    let script =
        "at column 40\n wave 1 rock on left, y 10\nat column 110\n wave 1 rock on left, y 10";
    let built = create_level(150, script).build();
    let report = report_run(&built.game, create_run(Bot::Still));
    let [interval] = report.empty_intervals[..] else { panic!("{report}") };
    assert!((70..74).contains(&interval.first.column) && interval.last_column == 110, "{report}");
}

fn count_unwarned_spawns(script: &str) -> usize {
    report_run(&create_level(80, script).build().game, create_run(Bot::Still)).unwarned_spawns.len()
}

#[test]
fn spawn_from_behind_is_reported_unless_a_warning_was_near_and_timely() {
    let sign_at = |y| format!("wave 1 sign on blink, x 12, y {y}");
    for (warning, delay_frames, expected) in [
        (sign_at(20), 60, 0),
        (String::new(), 60, 1),
        (sign_at(140), 60, 1),
        (sign_at(20), 1, 1),
        (sign_at(20), 400, 1),
    ] {
        let script = format!(
            "path blink\n wait 60\n vanish\nat column 35\n {warning}\n wait {delay_frames}\n\
             wave 2 rock on left, y 20, behind"
        );
        assert_eq!(count_unwarned_spawns(&script), expected, "{warning:?}, {delay_frames} frames");
    }
}

#[test]
fn enemy_that_appears_at_the_left_edge_is_reported_only_if_it_is_not_moving_left() {
    for (velocity, expected) in [("-0.25", 0), ("-1", 0), ("1", 1)] {
        for wave in ["rock on go", "sign on drop", "sign on turn"] {
            let script = format!(
                "path go\n move {velocity}, 0 for 20\n vanish\n\
                 path drop\n spawn rock on go\n vanish\n\
                 path turn\n wait 5\n become rock\n goto go\n\
                 at column 35\n wave 1 {wave}, x 8, y 20"
            );
            assert_eq!(count_unwarned_spawns(&script), expected, "{wave} at {velocity}");
        }
    }
}

#[test]
fn sustained_peak_counts_only_sprites_and_only_over_full_terrain() {
    let script = "path stay\n wait 60\n vanish\nat column 35\n\
        wave 3 rock on stay, x 99, y 10, gap 1, step 20, 0\n wave 2 unseen on stay, x 99, gap 1";
    for (rows, expected) in [(15..20, 4), (16..20, 0)] {
        let mut map = blank_map(60);
        build_wall(&mut map, 0..60, rows);
        let built = create_level(0, script).map(&map).build();
        assert_eq!(
            report_run(&built.game, create_run(Bot::Still)).peak_sustained_sprites,
            expected
        );
    }
}

#[test]
fn boss_that_fires_straight_has_safe_spots_and_a_homing_boss_has_none() {
    let find_spots = |commands: &str| {
        let script = format!(
            "path guard\n child eye at 20, 0\n repeat\n {commands}\n end\n\
             at column 32\n scroll stop\n wave 1 boss on guard, x 200, y 80"
        );
        let built = create_level(40, &script).build();
        let spots = check::find_safe_spots(&built.game, 0..1).unwrap();
        Vec::from_iter(spots.into_iter().map(|spot| spot.ship))
    };
    let spots = find_spots("fire left\n wait 40");
    assert!(spots.contains(&[16, 8]) && !spots.contains(&[16, 80]));
    assert_eq!(find_spots("wait 150\n home speed 1, turn 30 for 250"), [[0; 2]; 0]);
}
