//! The benchmark scenes: that each is what `docs/performance.md` says, and holds 50 frames a second.

use std::collections::HashSet;
use std::fs;

use fastrand::Rng;
use image::{Rgba, RgbaImage};
use tempfile::TempDir;
use xeo3_assets::source_tree::SourceTree;
use xeo3_format::screen::{SPRITE_SIZE, VISIBLE_COLUMNS};
use xeo3_game::Game;
use xeo3_machine::{Key, Model};
use xeo3_studio::Session;
use xeo3_studio::profile::Profile;
use xeo3_studio::session::ActorView;

use xeo3_testing::driver::GameDriver;
use xeo3_testing::sources::{Built, create_level_options, get_project_root, ink};

const WARM_UP: usize = 200;
const FRAMES: usize = 1500;

/// The least that a scene shows in any frame.
struct Scene {
    name: &'static str,
    sprites: u32,
    bullets: u32,
    cells: usize,
}

const SWARM: Scene = Scene { name: "swarm", sprites: 16, bullets: 16, cells: 128 };
const HILLS: Scene = Scene { name: "hills", sprites: 13, bullets: 16, cells: 128 };
const PILEUP: Scene = Scene { name: "pileup", sprites: 10, bullets: 16, cells: 128 };
const DENSE: Scene = Scene { name: "dense", sprites: 10, bullets: 12, cells: 200 };
const CHURN: Scene = Scene { name: "churn", sprites: 12, bullets: 0, cells: 128 };

impl Scene {
    fn build(&self, root: &std::path::Path) -> Game {
        Built::from(root, &create_level_options(&format!("bench/{}", self.name))).game
    }

    /// Checks what is on screen, and gives the most frames dropped on either model.
    fn count_dropped_frames(&self, game: &Game) -> usize {
        for screenful in game.levels[0].terrain.columns.windows(VISIBLE_COLUMNS) {
            let cells = screenful.iter().flatten().filter(|cell| !cell.is_blank());
            assert!(cells.clone().count() >= self.cells);
            assert!(cells.map(|cell| cell.lines).collect::<HashSet<_>>().len() >= 24);
        }
        let dropped = [Model::Spectrum128, Model::Plus3].map(|model| {
            let profile =
                Profile::measure(&mut start_warmed_up(game, model), FRAMES, |_| vec![Key::Space]);
            assert_eq!(profile.frames, FRAMES);
            assert!(profile.sprites.min >= self.sprites, "{:?}", profile.sprites);
            assert!(
                profile.bullets_and_shots.min >= self.bullets,
                "{:?}",
                profile.bullets_and_shots
            );
            assert!(3.0 * profile.shots.mean >= profile.bullets_and_shots.mean);
            profile.dropped.len()
        });
        dropped[0].max(dropped[1])
    }
}

fn start_warmed_up(game: &Game, model: Model) -> Session<'_> {
    let mut session = Session::playing(game, model);
    session.run_frames(WARM_UP, &[Key::Space]);
    session
}

/// The enemies in each frame of a scene.
pub fn record_enemies(name: &'static str) -> Vec<Vec<ActorView>> {
    let game = Scene { name, ..SWARM }.build(&get_project_root());
    let mut driver = GameDriver::from_session(start_warmed_up(&game, Model::Pentagon));
    let record_frame = |_| {
        driver.step_frame(&[Key::Space]);
        driver.actors()
    };
    (0..FRAMES).map(record_frame).collect()
}

/// For each enemy, whether its box overlaps another's.
pub fn find_overlapping(enemies: &[ActorView]) -> Vec<bool> {
    let is_near = |one: i32, other: i32| one.abs_diff(other) < SPRITE_SIZE as u32;
    let overlaps = |one: &ActorView, other: &ActorView| {
        one.slot != other.slot && is_near(one.x, other.x) && is_near(one.y, other.y)
    };
    enemies.iter().map(|one| enemies.iter().any(|other| overlaps(one, other))).collect()
}

fn copy_sources() -> TempDir {
    let (copy, root) = (TempDir::new().unwrap(), get_project_root());
    for path in SourceTree::open(&root).unwrap().paths() {
        fs::create_dir_all(copy.path().join(path).parent().unwrap()).unwrap();
        fs::copy(root.join(path), copy.path().join(path)).unwrap();
    }
    copy
}

#[test]
fn no_scene_drops_a_frame() {
    for scene in [SWARM, HILLS, PILEUP, DENSE, CHURN] {
        assert_eq!(
            scene.count_dropped_frames(&scene.build(&get_project_root())),
            0,
            "{}",
            scene.name
        );
    }
}

#[test]
fn scenes_hold_with_any_image() {
    let (copy, mut rng) = (copy_sources(), Rng::with_seed(1));
    let solid = |_, _| if rng.bool() { ink(7) } else { Rgba([0, 0, 0, 255]) };
    RgbaImage::from_fn(192, 16, solid).save(copy.path().join("gfx/bench/swarm.png")).unwrap();
    for scene in [SWARM, PILEUP] {
        assert_eq!(scene.count_dropped_frames(&scene.build(copy.path())), 0, "{}", scene.name);
    }
}

#[test]
fn dense_terrain_holds_when_slow_and_when_stopped() {
    let copy = copy_sources();
    for speed in ["0.5", "stop"] {
        let script = format!("at column 31\n    scroll {speed}\n    wait 15000\n");
        fs::write(copy.path().join("levels/bench/dense/speed.path"), script).unwrap();
        assert_eq!(DENSE.count_dropped_frames(&DENSE.build(copy.path())), 0, "scroll {speed}");
    }
}

#[test]
fn the_swarm_moves_on_every_frame_through_every_shift_and_overlaps() {
    let frames = record_enemies("swarm");
    for index in 0..frames[0].len() {
        let positions: Vec<_> =
            frames.iter().map(|enemies| (enemies[index].x, enemies[index].y)).collect();
        assert!(positions.array_windows().all(|[one, next]| one != next), "enemy {index} rests");
        assert_eq!(positions.iter().map(|(x, _)| x % 8).collect::<HashSet<_>>().len(), 8);
    }
    let overlaps = frames.iter().flat_map(|enemies| find_overlapping(enemies)).filter(|&it| it);
    assert!(overlaps.count() >= 2 * FRAMES);
}

#[test]
fn in_the_pileup_every_enemy_always_overlaps_another() {
    assert!(
        record_enemies("pileup").iter().flat_map(|enemies| find_overlapping(enemies)).all(|it| it)
    );
}
