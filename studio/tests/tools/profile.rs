//! The profiler's accounting, and saved profiles.

use xeo3_studio::bots::Bot;
use xeo3_studio::profile::{Cost, Profile, Table};

use crate::bots::AMBUSH;
use crate::support::{create_level, create_run, play_run};

#[test]
fn work_idle_work_and_halted_time_add_up_to_a_refresh() {
    let built = create_level(99, "at column 32\n wave 9 drone on left, y 20, gap 20").build();
    let run = create_run(Bot::Still);
    let profile = Profile::from_run(&built.game, &run, 50..350).unwrap();
    let mut session = play_run(&built.game, run).replay_until(50).unwrap();
    let keys = xeo3_studio::session::Controls::FIRE.keys();
    let halted: u32 = (0..300).map(|_| session.run_frame(&keys).halted_t).sum();
    let idle_work = profile.idle_work.unwrap().mean;
    let total = profile.work.mean + idle_work + f64::from(halted) / 300.0;
    assert!(idle_work > 0.0 && (total - f64::from(profile.frame_t)).abs() < 200.0, "{total}");

    let sum_means = |costs: &[Cost]| costs.iter().map(|cost| cost.t_states.mean).sum::<f64>();
    assert!((sum_means(&profile.subsystems) - profile.work.mean).abs() < 0.01);
    assert!((sum_means(&profile.routines) - profile.work.mean).abs() < 0.01);
    assert!((sum_means(&profile.idle_routines) - idle_work).abs() < 0.01);
    let table = Table { current: &profile, baseline: None }.to_string();
    let (_, idle_rows) = table.split_once("T-states in idle time").unwrap();
    assert!(idle_rows.contains(&profile.idle_routines[0].name), "{table}");
}

#[test]
fn profile_taken_across_rewinds_equals_that_of_a_replay() {
    let built = create_level(60, AMBUSH).build();
    let run = create_run(Bot::Auto);
    let actual = Profile::from_run(&built.game, &run, 20..200).unwrap();
    let playthrough = play_run(&built.game, run);
    let mut keys = playthrough.records[20..].iter().map(|record| record.controls.keys());
    let session = &mut playthrough.replay_until(20).unwrap();
    let expected = Profile::measure(session, 180, |_| keys.next().unwrap());
    assert_eq!(format!("{actual:?}"), format!("{expected:?}"));
}
