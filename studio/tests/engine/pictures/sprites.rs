use std::collections::HashSet;

use fastrand::Rng;
use xeo3_engine::base::state::PLAYER;
use xeo3_format::limits::MAX_BULLETS;
use xeo3_format::screen::{PLAYFIELD_LINES, PLAYFIELD_WIDTH};
use xeo3_machine::Model;
use xeo3_studio::Session;

use super::terrain::create_random_map;
use crate::verifier::FrameVerifier;
use xeo3_testing::sources::{CLEAR, Sources, ink};

const COLOUR_NAMES: [u8; 4] = [2, 5, 6, 7];

/// Sprites with random masks that cross the screen every way, a new one every `gap` frames.
pub fn create_traffic(gap: usize, rng: &mut Rng) -> Sources {
    let (mut script, mut cues, mut enemies) = (String::new(), String::new(), String::new());
    for colour in COLOUR_NAMES {
        enemies += &format!("[kind{colour}]\nsprite = 'test/noise{colour}'\nhits = 6\n");
    }
    for index in 0..24 {
        let (along, across) = (rng.f64() + 1.0, rng.f64() - 0.5);
        let (x, y, dx, dy) = match index % 4 {
            0 => (247, rng.i32(-8..168), -along, across),
            1 => (-8, rng.i32(-8..168), along, across),
            2 => (rng.i32(-8..248), -10, across, along),
            _ => (rng.i32(-8..248), 170, across, -along),
        };
        script += &format!(
            "path way{index}\nrepeat\nmove {dx:.2}, {dy:.2} for 50\nfire {}, speed {}\nend\n",
            rng.u32(..360),
            rng.u32(1..4)
        );
        let kind = rng.choice(COLOUR_NAMES).unwrap();
        cues +=
            &format!("wave 4 kind{kind} on way{index}, x {x}, y {y}, gap {}\n", gap + index % 5);
        cues += &format!("wait {}\n", 4 * gap);
    }
    let sources = Sources::new(&format!("{script}at column 0\nrepeat 2\n{cues}end"), &enemies);
    let add = |sources: Sources, ink| sources.noise(&format!("noise{ink}"), 4, ink, rng);
    COLOUR_NAMES.into_iter().fold(sources, add).invincible()
}

#[test]
fn sprites_match_reference_at_every_shift_and_edge() {
    let mut rng = Rng::with_seed(1);
    let built = create_traffic(10, &mut rng).build();
    let [mut phases, mut xs, mut ys] = [(); 3].map(|()| HashSet::new());
    FrameVerifier::new(&built).play_randomly(1200, &mut rng, |scene| {
        for [x, y] in scene.sprites.iter().map(|sprite| sprite.at) {
            phases.insert(x & 7 | (y & 7) << 3);
            xs.insert(x);
            ys.insert(y);
        }
    });
    assert_eq!(phases.len(), 64);
    assert!((-16..PLAYFIELD_WIDTH as i32).all(|x| xs.contains(&x)));
    assert!((-16..=PLAYFIELD_LINES as i32).all(|y| ys.contains(&y)));
}

#[test]
fn objects_over_terrain_match_reference() {
    let mut rng = Rng::with_seed(2);
    let built = create_traffic(10, &mut rng).map(&create_random_map(250, &mut rng)).build();
    let (mut verifier, mut shots) = (FrameVerifier::new(&built), HashSet::new());
    verifier.next_frame(&[]);
    for grade in 0..4 {
        // The weapon is taken up as the power runs out and drops it a grade.
        verifier.session.write_bytes(PLAYER.grade, &[grade + 1]);
        verifier.session.write_bytes(PLAYER.bars.power, &[1]);
        verifier.session.write_bytes(PLAYER.extra_guns, &[0b111]);
        verifier.play_randomly(350, &mut rng, |scene| {
            shots.extend(scene.shots.iter().map(|shot| shot.name.clone()));
        });
    }
    assert_eq!(shots.len(), 6, "{shots:?}");
}

#[test]
fn overload_is_late_but_never_torn() {
    let mut rng = Rng::with_seed(3);
    let built = create_traffic(3, &mut rng).map(&create_random_map(250, &mut rng)).build();
    for model in Model::ALL {
        let mut verifier = FrameVerifier::from_session(&built, Session::new(&built.game, model));
        verifier.play_randomly(500, &mut rng, |_| {});
        assert!(verifier.late_frames > 50, "only {} frames were late", verifier.late_frames);
    }
}

/// Plays `rock_count` sprites and a heap of six coins. Returns the counts of sprites that were
/// shown, and the number of dropped frames.
fn play_under_load(rock_count: usize) -> (HashSet<usize>, usize) {
    let script = format!(
        "path stay\nwait 1\nat column 0
        wave {rock_count} rock on stay, x 30, y 20, gap 1, step 9, 3
        wave 6 gold on stay, x 100, y 120, gap 1, step 9, 0"
    );
    let enemies = "rock = { sprite = 'test/block', role = 'obstacle' }
        gold = { sprite = 'test/gold', role = 'coin' }";
    let built = Sources::new(&script, enemies).image("gold", [32, 16], |_, _| ink(6)).build();
    let (mut verifier, mut counts) = (FrameVerifier::new(&built), HashSet::new());
    (0..30).for_each(|_| _ = verifier.next_frame(&[]));
    verifier.late_frames = 0;
    (0..100).for_each(|_| _ = counts.insert(verifier.next_frame(&[]).sprites.len()));
    (counts, verifier.late_frames)
}

#[test]
fn coins_are_in_every_frame_at_any_load() {
    let dropped_counts = [4, 8, 12, 16].map(|rock_count| {
        let (counts, dropped_count) = play_under_load(rock_count);
        assert_eq!(counts, HashSet::from([1 + rock_count + 6]));
        dropped_count
    });
    assert!(dropped_counts[0] == 0 && dropped_counts[3] > 0, "{dropped_counts:?}");
}

#[test]
fn bullets_fly_every_way_and_fill_their_pool() {
    let script = "path spray\nrepeat\nfire ahead, ring 8, speed 2.25\nturn 17\nwait 12\nend
        at column 0\nwave 1 gun on spray, x 130, y 70";
    let built = Sources::new(script, "[gun]\nrole = 'effect'").invincible().build();
    let mut max = 0;
    FrameVerifier::new(&built).play_randomly(600, &mut Rng::with_seed(4), |scene| {
        max = max.max(scene.bullets.len());
    });
    assert_eq!(max, MAX_BULLETS);
}

#[test]
fn shuffled_layout_renders_identical_frames() {
    for seed in 1..4 {
        let mut rng = Rng::with_seed(8);
        let mut sources = create_traffic(8, &mut rng).map(&create_random_map(100, &mut rng));
        sources.options.shuffle = Some(seed);
        FrameVerifier::new(&sources.build()).play_randomly(300, &mut rng, |_| {});
    }
}

/// A turret that fires the default bullet and the type `bullet_name`. The type `orb` is defined.
fn create_bullet_sources(bullet_name: &str) -> Sources {
    let script = format!(
        "path spray\nrepeat\nfire ahead, ring 3, speed 4, bullet {bullet_name}\nturn 17
        fire ahead, ring 2\nwait 12\nend\nat column 0\nwave 1 gun on spray, x 130, y 70"
    );
    let mut rng = Rng::with_seed(5);
    Sources::new(&script, "[gun]\nrole = 'effect'")
        .image("orb", [16, 8], |x, _| if rng.bool() { ink(3 + x as u8 / 8) } else { CLEAR })
        .add_settings("levels/weapons.toml", "bullet", "orb = { picture = 'test/orb' }")
}

#[test]
fn two_bullet_types_over_terrain() {
    let mut rng = Rng::with_seed(6);
    let built =
        create_bullet_sources("orb").map(&create_random_map(100, &mut rng)).invincible().build();
    let mut images = HashSet::new();
    FrameVerifier::new(&built).play_randomly(500, &mut rng, |scene| {
        images.extend(scene.bullets.iter().map(|bullet| (bullet.type_index, scene.bullet_frame)));
    });
    assert_eq!(images, HashSet::from([(0, 0), (0, 1), (1, 0), (1, 1)]));
}

#[test]
fn unknown_bullet_type_is_an_error() {
    let message = create_bullet_sources("orbs").try_build().err().unwrap().to_string();
    for expected in ["bullet", "`orbs`", "`orb`", ".path:3:"] {
        assert!(message.contains(expected), "{message}");
    }
}
