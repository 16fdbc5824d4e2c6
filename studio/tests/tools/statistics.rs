//! The figures of `xeo3 check --json`, on levels whose figures follow from their scripts.

use xeo3_studio::bots::Bot;
use xeo3_studio::check::RunStatistics;
use xeo3_studio::run::RunConfig;
use xeo3_studio::session::StartPoint;

use crate::support::{create_level, create_run, play_run, report_run};

const STAY: &str = "path stay\n wait 100\n vanish\n";
/// Waits above the screen, then moves down into the ship's line of fire.
const BOSS: &str = "path boss\n move 0, 0 for 50\n move 0, 2 for 46\n\
                    repeat\n move 0, 0 for 99\n end\n";

fn measure(column_count: usize, script: &str) -> RunStatistics {
    let built = create_level(column_count, &format!("{STAY}{BOSS}{script}")).build();
    report_run(&built.game, create_run(Bot::Still)).statistics
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "expected {expected}, found {actual}");
}

#[test]
fn enemies_are_visible_on_screen_and_harmful() {
    let statistics = measure(
        60,
        "path gun\n fire left, speed 2\n vanish\n\
         at column 35\n wave 1 rock on stay, x 99, y 20\n wave 1 drone on stay, x 130, y 20\n\
         wave 1 sign on stay, x 160, y 20\n wave 1 unseen on stay, x 99, y 40\n\
         wave 1 rock on stay, x 99, y -12\n wave 1 unseen on gun, x 200, y 140",
    );
    let frame_count = statistics.frame_count as f64;
    assert_near(statistics.mean_enemy_count, 200.0 / frame_count, 0.02);
    assert_near(statistics.mean_sprite_count, 1.0 + 300.0 / frame_count, 0.02);
    assert_near(statistics.mean_enemy_bullet_count, 100.0 / frame_count, 0.02);
    assert_near(statistics.empty_frame_ratio, 1.0 - 100.0 / frame_count, 0.01);
    assert_eq!((statistics.level.as_deref(), statistics.finished), (Some("test"), true));
    assert_eq!((statistics.top_grade_frame_ratio, statistics.boss_fight_seconds), (0.0, vec![]));
}

#[test]
fn boss_fight_runs_from_first_vulnerability_to_death_and_is_excluded_from_the_means() {
    let wave = "wave 1 soft_boss on boss, x 200, y -12\n";
    let script = format!("{BOSS}at column 35\n scroll stop\n {wave} wait until clear\n {wave}");
    let built = create_level(40, &script).build();
    let playthrough = play_run(&built.game, create_run(Bot::Still));
    let lifetimes = playthrough.records.chunk_by(|left, right| left.boss_slots == right.boss_slots);
    let lifetimes: Vec<_> = lifetimes.filter(|it| it[0].boss_slots != 0).map(<[_]>::len).collect();
    let statistics = RunStatistics::new(&playthrough, 1);
    assert_eq!((lifetimes.len(), statistics.boss_fight_seconds.len()), (2, 2));
    for (lifetime, seconds) in lifetimes.into_iter().zip(&statistics.boss_fight_seconds) {
        // The hit box reaches the screen about 53 frames after the spawn.
        assert_near(*seconds, (lifetime - 53) as f64 / 50.0, 0.11);
    }
    assert!(statistics.mean_enemy_count < 0.02 && statistics.empty_frame_ratio > 0.98);
}

#[test]
fn armoured_boss_is_not_vulnerable_before_its_weak_point_exists() {
    let measure_fight = |delay_frames: usize| {
        let script = format!(
            "path guard\n wait {delay_frames}\n child eye at -30, 0\n repeat\n wait 99\n end\n\
             at column 35\n scroll stop\n wave 1 boss on guard, x 200, y 80"
        );
        measure(40, &script).boss_fight_seconds[0]
    };
    assert_near(measure_fight(200), measure_fight(50), 0.3);
}

#[test]
fn second_form_belongs_to_the_same_fight() {
    let script = "path moult\n wait 100\n become soft_boss\n repeat\n wait 99\n end\n\
                  at column 35\n scroll stop\n wave 1 first_form, x 200, y 80";
    let enemy =
        r#"first_form = { sprite = "test/block", role = "boss", hits = 1, death = "moult" }"#;
    let built = create_level(40, script).file("levels/test/boss.toml", enemy).build();
    let fights = report_run(&built.game, create_run(Bot::Still)).statistics.boss_fight_seconds;
    assert!(matches!(fights[..], [seconds] if seconds > 2.0), "{fights:?}");
}

#[test]
fn whole_game_has_no_level_and_a_fixed_top_grade_has_ratio_1() {
    let mut sources = create_level(40, "").rule("levels", r#"["test", "test"]"#);
    sources.options = Default::default();
    let built = sources.build();
    let single_level = report_run(&built.game, create_run(Bot::Still)).statistics;
    let mut run = RunConfig::new(Bot::Still, StartPoint::WholeGame);
    run.game_config.grade = Some(xeo3_studio::session::get_top_grade(&built.game));
    let statistics = report_run(&built.game, run).statistics;
    assert_eq!((statistics.level, statistics.finished), (None, true));
    assert_eq!(statistics.top_grade_frame_ratio, 1.0);
    assert!(statistics.frame_count.abs_diff(2 * single_level.frame_count) <= 2);
}
