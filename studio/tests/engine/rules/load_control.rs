//! The rules that apply while frames are nearly full.

use xeo3_engine::gameplay::update::update_world;
use xeo3_engine::render::load::estimate_load;
use xeo3_format::records::LOAD_UNITS_PER_PERCENT;
use xeo3_machine::{Machine, Model};
use xeo3_studio::Session;
use xeo3_studio::profile::Profile;
use xeo3_testing::driver::GameDriver;
use xeo3_testing::sources::{Built, create_level_options, get_project_root};

use super::create_sources;

/// A level with `rock_count` stationary sprites, in which `commands` run after 60 frames.
fn build_with_rocks(rock_count: usize, settings: &str, commands: &str) -> Built {
    let rows = (0..rock_count / 7).map(|row| {
        format!("wave 7 rock on parked, x 64, y {}, gap 1, step 24, 0\nwait 10\n", 12 + 32 * row)
    });
    let script = format!("{}wait 60\n{commands}\npath parked\nwait 1", rows.collect::<String>());
    let sources = create_sources(&script, "blast = { sprite = 'test/blast', role = 'effect' }");
    let level = format!("{settings}\n{}", sources.read("levels/test/level.toml"));
    let sources = sources.noise("blast", 4, 6, &mut fastrand::Rng::with_seed(1));
    sources.file("levels/test/level.toml", &level).invincible().build()
}

/// The value of `get_value` in each of the first 300 frames.
fn record_frames<T>(built: &Built, model: Model, get_value: fn(&GameDriver) -> T) -> Vec<T> {
    let mut driver = GameDriver::from_session(Session::playing(&built.game, model));
    let step_frame = |_| {
        driver.step_frame(&[]);
        get_value(&driver)
    };
    (0..300).map(step_frame).collect()
}

#[test]
fn enemies_do_not_fire_at_max_load() {
    let commands = "wave 1 ghost on gun, x 230, y 150\npath gun\nfire left, count 2, spread 10";
    for (rock_count, settings, expected) in
        [(14, "max_load = 50", 0), (14, "max_load = 80", 2), (14, "", 2), (0, "max_load = 50", 2)]
    {
        let built = build_with_rocks(rock_count, settings, commands);
        let bullet_counts =
            record_frames(&built, Model::Spectrum128, |driver| driver.bullets().len());
        assert_eq!(bullet_counts.into_iter().max(), Some(expected), "{rock_count}, {settings}");
    }
}

#[test]
fn waves_launch_eight_times_slower_at_max_load_on_every_model() {
    let commands = "wave 2 rock on parked, x 200, y 140, gap 5, step 24, 0";
    for (settings, expected_gap) in [("max_load = 50", 40), ("", 5)] {
        let built = build_with_rocks(14, settings, commands);
        let traces =
            Model::ALL.map(|model| record_frames(&built, model, |driver| driver.actors().len()));
        assert_eq!(traces[0].iter().filter(|&&count| count == 15).count(), expected_gap);
        assert_eq!(traces[0].last(), Some(&16));
        assert!(traces.iter().all(|trace| *trace == traces[0]), "{settings}");
    }
}

#[test]
fn played_effect_shows_only_its_first_frame_under_load() {
    let commands = "wave 1 ghost on burst, x 200, y 140\npath burst\nplay blast\nvanish";
    let count_visible_frames = |rock_count, commands: &str| {
        let built = build_with_rocks(rock_count, "", commands);
        let counts = record_frames(&built, Model::Spectrum128, |driver| driver.sprite_count());
        counts.iter().filter(|&&count| count > counts[counts.len() - 1]).count()
    };
    assert_eq!(count_visible_frames(7, commands), 4 * 4);
    let crowd = "wave 6 rock on parked, x 70, y 15, gap 1, step 24, 0\nwait 9\n";
    assert_eq!(count_visible_frames(14, &format!("{crowd}{commands}")), 4);
}

#[test]
fn estimate_is_within_a_tenth_of_a_frame_in_each_scene() {
    for name in ["swarm", "hills", "pileup", "dense", "churn"] {
        let built =
            Built::from(&get_project_root(), &create_level_options(&format!("bench/{name}")));
        let mut session = Session::playing(&built.game, Model::Spectrum128);
        session.run_frames(200, &[]);
        let (update, mut percentages) = (session.locate(update_world), Vec::new());
        let profile = Profile::measure(&mut session, 200, |session| {
            let mut machine = session.machine.clone();
            let is_updating = &mut |machine: &Machine| machine.locate(machine.pc()) == update;
            machine.run_until_true(Machine::DEFAULT_LIMIT, is_updating).unwrap();
            machine.call(built.game.image.address(estimate_load)).unwrap();
            percentages.push(f64::from(machine.registers().hl / LOAD_UNITS_PER_PERCENT));
            Vec::new()
        });
        let estimated = percentages.iter().sum::<f64>() / percentages.len() as f64;
        let measured = 100.0 * profile.work.mean / f64::from(profile.frame_t);
        assert!((estimated - measured).abs() < 10.0, "{name}: {estimated}%, not {measured}%");
    }
}
