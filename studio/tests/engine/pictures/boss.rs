//! The big boss: clipping, terrain, animation, the hit flash and the cost of a frame.

use std::collections::BTreeSet;

use fastrand::Rng;
use xeo3_engine::gameplay::big_boss::place_boss;
use xeo3_engine::render::boss::draw::{FLASH_SIZE, draw_boss};
use xeo3_engine::render::boss::erase::erase_boss;
use xeo3_format::screen::{PLAYFIELD_LINES, PLAYFIELD_WIDTH};
use xeo3_machine::Model;
use xeo3_studio::Session;
use xeo3_testing::driver::{DOWN, FIRE, UP};
use xeo3_testing::sources::{BLACK, Built, Sources, ink};

use super::terrain::create_random_map;
use crate::verifier::FrameVerifier;

/// A path over each edge in turn, and the number of frames until it has left the last.
const TOUR: &str = "move -2, 0 for 60\nmove -0.5, -1 for 119\nmove 0.25, 1.5 for 165
    move -0.5, -1.5 for 100\nmove -1, 0.25 for 400";
const TOUR_FRAMES: usize = 780;

/// A level in which the enemy `boss`, with the extra `settings`, follows `path`.
fn create_fight(path: &str, settings: &str) -> Sources {
    let script = format!("path fight\n{path}\nat column 0\nscroll stop\nwave 1 boss on fight");
    let enemies = format!("[boss]\nsprite = 'test/boss'\nrole = 'boss'\nhits = 250\n{settings}");
    Sources::new(&script, &enemies).invincible()
}

/// Draws the boss as noise wherever `is_inside` holds, with another ink for each row of cells.
fn add_noise(
    sources: Sources,
    size: [u32; 2],
    rng: &mut Rng,
    is_inside: impl Fn(u32, u32) -> bool,
) -> Sources {
    sources.image("boss", size, |x, y| {
        if is_inside(x, y) && rng.bool() { ink(y as u8 / 8 % 7 + 1) } else { BLACK }
    })
}

/// A boss that fills its rectangle, and crosses random terrain and each edge.
pub fn create_boss_tour(size: [u32; 2], rng: &mut Rng) -> Sources {
    let sources = create_fight(TOUR, "").map(&create_random_map(60, rng));
    add_noise(sources, size, rng, |_, _| true)
}

fn wait_for_boss(verifier: &mut FrameVerifier) {
    assert!((0..200).any(|_| verifier.next_frame(&[]).boss.is_some()), "no boss within 200 frames");
}

#[test]
fn big_boss_is_clipped_at_every_edge() {
    for (seed, size) in [(5, [8, 24]), (6, [72, 56]), (7, [80, 80])] {
        let mut rng = Rng::with_seed(seed);
        let built = create_boss_tour(size, &mut rng).build();
        let mut corners = Vec::new();
        FrameVerifier::new(&built).play_randomly(TOUR_FRAMES, &mut rng, |scene| {
            corners.extend(scene.boss.as_ref().map(|boss| boss.at));
        });
        for (axis, end) in [PLAYFIELD_WIDTH, PLAYFIELD_LINES].into_iter().enumerate() {
            let has_reached = |at: i32| corners.iter().any(|corner| (corner[axis] - at).abs() < 2);
            assert!(has_reached(4 - size[axis] as i32) && has_reached(end as i32 - 4), "{size:?}");
        }
    }
}

#[test]
fn big_boss_with_thin_and_blank_columns_is_drawn_whole() {
    let mut rng = Rng::with_seed(1);
    let lines = [0..1, 79..80, 0..0, 30..33, 0..80, 70..80, 0..0, 0..0, 5..20, 64..66];
    let sources = create_fight(TOUR, "").map(&create_random_map(60, &mut rng));
    let sources = add_noise(sources, [80, 80], &mut rng, |x, y| lines[x as usize / 8].contains(&y));
    let mut frame_count = 0;
    FrameVerifier::new(&sources.build()).play_randomly(TOUR_FRAMES, &mut rng, |scene| {
        frame_count += usize::from(scene.boss.is_some());
    });
    assert!(frame_count > 700);
}

#[test]
fn big_boss_cycles_through_its_frames() {
    // A grid of six frames, which differ in their first two columns and in their colours.
    let draw_pixel = |x: u32, y: u32| {
        let (frame, x, y) = (x / 48 + y / 40 * 3, x % 48, y % 40);
        let seed = u64::from(if x < 16 { frame + 1 } else { 0 } << 16 | x << 8 | y);
        if Rng::with_seed(seed).bool() { ink((y / 8 + frame) as u8 % 7 + 1) } else { BLACK }
    };
    for (settings, x_step, frames) in [
        ("frame_time = 3", 1, &[0, 1, 2, 3, 4, 5][..]),
        ("frame_time = 3\nfirst_frame = 3\nframes = 2\nx_step = 4\nflip = 'both'", 4, &[2, 3]),
        ("frame_time = 0\nfirst_frame = 5\nx_step = 2", 2, &[4]),
    ] {
        let built =
            create_fight("move -1, 0.25 for 1", &format!("frame_size = [48, 40]\n{settings}"))
                .image("boss", [144, 80], draw_pixel)
                .build();
        let mut verifier = FrameVerifier::new(&built);
        wait_for_boss(&mut verifier);
        let mut shifts = BTreeSet::new();
        for frame_number in 1..280 {
            let Some(boss) = &verifier.next_frame(&[]).boss else {
                panic!("no boss in {frame_number}")
            };
            assert_eq!(
                boss.frame_index,
                frames[frame_number / 3 % frames.len()],
                "frame {frame_number}"
            );
            shifts.insert(boss.at[0].rem_euclid(8));
        }
        assert_eq!(shifts, (0..8).step_by(x_step).collect());
    }
}

#[test]
fn big_boss_shows_frames_and_becomes_another_image() {
    let sheet = "sprite = 'test/boss'\nrole = 'boss'\nframe_size = [32, 40]";
    let path = "move -2, 0 for 20\nshow boss frame 2\nwait 10\nshow damaged\nwait 8
        show damaged frame 1\nwait 10\nbecome adult\nmove -1, 0 for 1";
    let enemies = format!(
        "frame_size = [32, 40]\nframe_time = 0\n[damaged]\n{sheet}\nfirst_frame = 3\nframe_time = 2
        [adult]\nsprite = 'test/adult'\nrole = 'boss'"
    );
    let mut rng = Rng::with_seed(1);
    let sources = create_fight(path, &enemies).map(&create_random_map(60, &mut rng));
    let built = add_noise(sources, [128, 40], &mut rng, |_, _| true)
        .image("adult", [56, 72], |_, _| if rng.bool() { ink(4) } else { BLACK })
        .build();
    let mut verifier = FrameVerifier::new(&built);
    wait_for_boss(&mut verifier);
    // The width in columns and the frame of each frame.
    let shown_frames: Vec<_> = (0..100)
        .map(|_| {
            verifier.next_frame(&[]).boss.as_ref().map(|it| (it.columns.len(), it.frame_index))
        })
        .collect();
    let runs: Vec<_> =
        shown_frames.chunk_by(PartialEq::eq).map(|run| (run[0], run.len())).collect();
    let first_form = [(0, 19), (1, 10), (2, 2), (3, 2), (2, 2), (3, 2), (2, 10)];
    let first_form = first_form.map(|(frame, length)| (Some((4, frame)), length));
    // Loading takes two frames for each of the 8 strips, and three more.
    assert_eq!(runs, [&first_form[..], &[(None, 19), (Some((7, 0)), 34)]].concat());
}

#[test]
fn hit_flashes_only_the_cells_around_it() {
    let sources = create_fight("move -2, 0 for 50\nwait 1", "");
    let built = add_noise(sources, [64, 64], &mut Rng::with_seed(1), |_, _| true).build();
    let mut verifier = FrameVerifier::new(&built);
    wait_for_boss(&mut verifier);
    for (key, frame_count) in [(UP, 0), (UP, 10), (DOWN, 21)] {
        (0..frame_count).for_each(|_| _ = verifier.next_frame(&[key]));
        (0..60).for_each(|_| _ = verifier.next_frame(&[]));
        let y = verifier.session.ship().y;
        let mut flash_count = 0;
        for frame_number in 0..40 {
            let boss =
                verifier.next_frame(if frame_number == 0 { &[FIRE] } else { &[] }).boss.as_ref();
            let (left, flash) = boss.map(|boss| (boss.at[0], boss.flash)).unwrap();
            let Some(corner) = flash else { continue };
            let centre = corner.map(|cell| 8 * cell + 4 * FLASH_SIZE as i32);
            assert!((centre[0] - left).abs() <= 16 && (centre[1] - y).abs() <= 8, "{centre:?}");
            flash_count += 1;
        }
        assert_eq!(flash_count, 2, "ship at y {y}");
    }
}

/// The T-states in the boss's routines, without contention, in each of 200 frames of the fight.
fn measure_frame_costs(built: &Built) -> Vec<u32> {
    let mut session = Session::new(&built.game, Model::Pentagon);
    session.run_frames(200, &[]);
    let entries = [erase_boss.label(), draw_boss.label(), place_boss];
    let entries = entries.map(|routine| session.locate(routine));
    let (mut previous_pc, mut return_address) = (0, None);
    let mut measure_frame = || {
        let mut cost = 0;
        session.machine.run_frame_observed(&mut |_, step| {
            if entries.contains(&step.location) {
                return_address = Some(previous_pc + 3);
            }
            return_address = return_address.filter(|&address| address != step.pc);
            cost += if return_address.is_some() { step.t_states } else { 0 };
            previous_pc = step.pc;
        });
        cost
    };
    (0..200).map(|_| measure_frame()).collect()
}

#[test]
fn big_boss_of_64_by_64_stays_within_its_budget() {
    let is_in_disc = |x: u32, y: u32| x.abs_diff(32).pow(2) + y.abs_diff(32).pow(2) <= 32 * 32;
    for (is_disc, max_mean) in [(true, 21_000), (false, 23_000)] {
        // Erasing also clears pixels while an empty cell shows them.
        let max_mean = max_mean + if xeo3_format::screen::EMPTY == 0 { 0 } else { 11_000 };
        let path = "move -2, 0 for 50\nrepeat\ncircle radius 30, speed 1\nend";
        let is_inside = |x, y| !is_disc || is_in_disc(x, y);
        let built = add_noise(create_fight(path, ""), [64, 64], &mut Rng::with_seed(1), is_inside);
        let costs = measure_frame_costs(&built.build());
        let mean = costs.iter().sum::<u32>() / costs.len() as u32;
        println!("mean {mean} T, worst {} T", costs.iter().max().unwrap());
        assert!((10_000..=max_mean).contains(&mean), "mean {mean} T");
    }
}
