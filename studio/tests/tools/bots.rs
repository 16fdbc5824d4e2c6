//! The behaviour of each bot.

use xeo3_assets::parse::settings::{GAME_FILE, WEAPONS_FILE};
use xeo3_engine::base::state::PLAYER;
use xeo3_studio::bots::Bot;
use xeo3_studio::check::Report;
use xeo3_studio::playthrough::Ending;
use xeo3_studio::run::RunConfig;
use xeo3_studio::session::{Difficulty, StartPoint};

use crate::support::{build_wall, create_level, create_run, play_run, report_run};
use xeo3_testing::sources::blank_map;

/// Rocks appear on a ship that is at the bots' home position.
pub const AMBUSH: &str = "
path lurk
    wait 30
    vanish
at column 40
    wave 3 rock on lurk, x 48, y 64, gap 1, step 0, 16
";

#[test]
fn autopilot_avoids_a_dead_end() {
    for (closed, open) in [(0..9, 88..160), (11..20, 0..72)] {
        let mut map = blank_map(130);
        build_wall(&mut map, 40..100, 9..11);
        build_wall(&mut map, 96..100, closed);
        let built = create_level(0, "").map(&map).build();
        let playthrough = play_run(&built.game, create_run(Bot::Auto));
        assert_eq!(playthrough.last_record().ending, Some(Ending::Finished));
        assert!(playthrough.records.iter().all(|record| !record.is_hurt));
        let record_in_fork = playthrough.records.iter().find(|record| record.column == 90).unwrap();
        assert!(open.contains(&record_in_fork.ship[1]), "{record_in_fork:?}");
    }
}

#[test]
fn autopilot_collects_coins() {
    let script = "at column 32\n wave 3 coin on left, y 20, gap 70, step 0, 60";
    let built = create_level(100, script).build();
    // 10 for each coin, and the formation bonus.
    assert_eq!(report_run(&built.game, create_run(Bot::Auto)).statistics.score, 530);
}

#[test]
fn autopilot_shoots_a_boss_in_its_weak_point() {
    let script = "
path guard
    child eye at 0, -50
    repeat
        wait 40
        fire aimed
    end
at column 32
    scroll stop
    wave 1 boss on guard, x 200, y 80
";
    let built = create_level(40, script).build();
    let report = report_run(&built.game, create_run(Bot::Auto));
    assert!(report.has_finished() && report.hits.is_empty(), "{report}");
    assert!(report.statistics.frame_count < 1000, "{report}");
}

#[test]
fn autopilot_rewinds_to_avoid_an_ambush_and_its_controls_replay_exactly() {
    let built = create_level(60, AMBUSH).build();
    let is_hit = |&seed: &u64| {
        !report_run(&built.game, RunConfig { seed, ..create_run(Bot::Clumsy) }).hits.is_empty()
    };
    assert!((1..=6).filter(is_hit).count() > 3, "a bot that cannot rewind is usually hit");
    let playthrough = play_run(&built.game, create_run(Bot::Auto));
    assert!(playthrough.records.iter().all(|record| !record.is_hurt));

    let mut replay = playthrough.replay_until(playthrough.frame_count() - 1).unwrap();
    replay.run_frame(&playthrough.last_record().controls.keys());
    assert_eq!(replay.machine.registers(), playthrough.session.machine.registers());
    assert!((0..8).all(|bank| replay.machine.bank(bank) == playthrough.session.machine.bank(bank)));
}

#[test]
fn seed_determines_a_playthrough() {
    let built = create_level(60, AMBUSH).build();
    for bot in [Bot::Clumsy, Bot::Wanderer] {
        let records = |seed| play_run(&built.game, RunConfig { seed, ..create_run(bot) }).records;
        assert!(records(1) == records(1) && records(1) != records(2), "{bot:?}");
    }
}

#[test]
fn pacifist_does_not_fire_while_the_level_scrolls() {
    let built = create_level(90, AMBUSH).build();
    let playthrough = play_run(&built.game, create_run(Bot::Pacifist));
    assert!(playthrough.records[1..].iter().all(|record| !record.controls.fire && !record.is_hurt));
}

#[test]
fn config_selects_difficulty_grade_and_checkpoint() {
    let script = "at column 50\n checkpoint\nat column 70\n checkpoint";
    let built = create_level(100, script).rules("lives", ["7", "3", "2"]).build();
    let mut run = RunConfig::new(Bot::Still, StartPoint::Checkpoint { level: 0, index: 1 });
    (run.game_config.difficulty, run.game_config.grade) = (Difficulty::Easy, Some(3));
    let playthrough = play_run(&built.game, run);
    assert!((70..=72).contains(&playthrough.records[0].column));
    assert!(playthrough.records.iter().all(|record| record.grade == 3));
    assert_eq!(playthrough.session.read_byte(PLAYER.lives), 7);
    assert!(Report::new(run, &playthrough).has_finished());

    run.game_config.grade = Some(5);
    let error = run.run_playthrough(&built.game, |_| true).err().unwrap();
    assert_eq!(error.to_string(), "the grade must be from 1 to 4, found 5");
}

#[test]
fn bots_destroy_fast_lines_with_the_charge_shot() {
    // Autofire at one shot in 100 frames cannot destroy a line before it leaves.
    let script = "at column 32\nrepeat 4\nwave 5 drone on rush, y 80, gap 4\nwait 200\nend
        path rush\nmove -3, 0 for 1";
    let weapons = "extra = { rear = 'plain', upper = 'plain', lower = 'plain' }
        grade = [{ name = 'Slow', shot = 'plain', offsets = [0], delay = 100, sound = 'shot' }]
        charge = { frames = 50, shot = 'beam', offsets = [0], delay = 100, sound = 'shot' }
        [shot]
        plain = { picture = 'test/plain', velocity = [8, 0], damage = 1 }
        beam = { picture = 'test/fast', velocity = [16, 0], damage = 1, pierces = true }";
    let built = create_level(140, script).file(WEAPONS_FILE, weapons).build();
    for bot in [Bot::Auto, Bot::Clumsy] {
        let score = report_run(&built.game, create_run(bot)).statistics.score;
        assert!(score >= 3 * (5 * 100 + 500), "{bot:?} scored {score}");
    }
}

#[test]
fn bots_prefer_a_formation_to_lone_enemies_in_a_game_with_a_chain() {
    let script = "at column 32
        wave 1 soft_rock on cross, y 130\nwave 1 soft_rock on cross, y 110\nwait 10
        wave 3 drone on cross, y 20, gap 12
        path cross\nmove -1, 0 for 1";
    for (max_multiplier, expected) in [(1, 0), (8, 3 * 100 + 500)] {
        let sources = create_level(70, script)
            .file("levels/test/more.toml", "soft_rock = { sprite = 'test/block', hits = 200 }");
        let setting = format!("max_multiplier = {max_multiplier}");
        let built = sources.add_settings(GAME_FILE, "rewards", &setting).build();
        for bot in [Bot::Auto, Bot::Clumsy] {
            let score = report_run(&built.game, create_run(bot)).statistics.score;
            assert_eq!(score, expected, "{bot:?}, {setting}");
        }
    }
}
