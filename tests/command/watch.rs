//! The point from which a rebuilt game resumes.

use std::fs;

use xeo3_game::Options;
use xeo3_machine::{Key, Model};
use xeo3_studio::Session;
use xeo3_studio::app::{BuildTarget, Program, ResumePoint, Watch};
use xeo3_studio::session::{Difficulty, RuleOverrides};

use crate::support::{SCRIPT, TestDirectory, edit_file};

/// A watch on the starter level, and the resume point after moving up for `frame_count` frames.
fn start_watch(directory: &TestDirectory, frame_count: usize) -> (Watch, ResumePoint) {
    let options = Options { level: Some("starter".into()), invincible: true, ..Options::default() };
    let game = xeo3_game::build(&directory.path(""), &options).unwrap();
    let mut session = Session::playing(&game, Model::Spectrum128);
    let points = (0..frame_count).filter_map(|_| ResumePoint::after_frame(&mut session, &[Key::Q]));
    let overrides = RuleOverrides { difficulty: Difficulty::Hard, grade: Some(3) };
    (Watch::new(directory.path(""), BuildTarget::Game(options, overrides)), points.last().unwrap())
}

fn create_session(program: &Program) -> Session<'_> {
    Session { game: program.game.as_ref().unwrap(), machine: program.machine.clone() }
}

#[test]
fn rebuild_resumes_at_the_same_position_with_the_same_overrides() {
    let directory = TestDirectory::with_sources();
    let (mut watch, point) = start_watch(&directory, 400);
    assert!(point.column > 70 && watch.poll(Some(point.clone())).is_none());

    edit_file(&directory.path(SCRIPT), "wave 4", "wave four");
    let error = watch.poll(Some(point.clone())).unwrap().err().unwrap();
    assert!(error.to_string().contains("wave four"), "{error}");
    assert!(watch.poll(Some(point.clone())).is_none(), "an error is reported once");

    edit_file(&directory.path(SCRIPT), "wave four", "wave 5");
    let program = watch.poll(Some(point.clone())).unwrap().unwrap();
    let session = create_session(&program);
    assert!(session.column().abs_diff(point.column) <= 1);
    assert_eq!(Some([session.ship().x, session.ship().y]), point.ship);
    assert_eq!(session.player_state().grade, 3);
}

#[test]
fn rebuild_during_a_boss_restarts_the_fight() {
    let directory = TestDirectory::with_sources();
    let script = "path snipe\npath stay\n repeat\n wait 99\n end\n\
                  at column 40\n scroll stop\n wave 1 drone on stay, x 200\n";
    fs::write(directory.path(SCRIPT), script).unwrap();
    let (mut watch, point) = start_watch(&directory, 300);
    edit_file(&directory.path(SCRIPT), "x 200", "x 99");
    let program = watch.poll(Some(point)).unwrap().unwrap();
    let mut session = create_session(&program);
    session.run_frames(30, &[]);
    let enemies = session.actors().into_iter().filter(|actor| !session.is_charge_glow(actor));
    assert_eq!(Vec::from_iter(enemies.map(|actor| actor.x)), [99]);
}

#[test]
fn rebuild_starts_at_column_0_if_the_resume_point_no_longer_exists() {
    let directory = TestDirectory::with_sources();
    let (mut watch, mut point) = start_watch(&directory, 10);
    point.column = 5000;
    fs::write(directory.path("levels/starter/more.path"), "path more\n").unwrap();
    let expected = ResumePoint { level: "starter".into(), column: 0, ship: None };
    assert_eq!(watch.poll(Some(point)).unwrap().unwrap().resume_point, Some(expected));
}
