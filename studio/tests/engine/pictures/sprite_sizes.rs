//! Sprites that are not 16×16.

use fastrand::Rng;
use xeo3_engine::base::state::POOL_OVERFLOW_COUNT;
use xeo3_format::limits::{MAX_EXTRA_PIECES, MAX_FREE_ACTORS};
use xeo3_testing::driver::GameDriver;
use xeo3_testing::sources::{BLACK, CLEAR, Sources, blank_map, ink};

use super::terrain::create_random_map;
use crate::verifier::FrameVerifier;

/// Defines the enemy `rock`, whose image is a 2×2 grid of random frames.
fn create_sources(script: &str, [width, height]: [u32; 2], settings: &str) -> Sources {
    let enemies =
        format!("[rock]\nsprite = 'test/rock'\nframe_size = [{width}, {height}]\n{settings}");
    let mut rng = Rng::with_seed(1);
    Sources::new(script, &enemies)
        .image("rock", [2 * width, 2 * height], |_, _| [ink(3), BLACK, CLEAR][rng.usize(..3)])
        .invincible()
}

#[test]
fn every_size_crosses_every_edge_over_terrain() {
    let script = "path a\nmove -1, 0.75 for 1\npath b\nmove 1, -0.75 for 1
        path c\nmove -1, 0.125 for 1\npath d\nmove 1, 0.25 for 1\nat column 0
        wave 1 rock on a, x 200, y -20\nwave 1 rock on b, x 40, y 180
        wave 1 rock on c, x 247, y 50\nwave 1 rock on d, x -8, y 90";
    for size in [[8, 8], [11, 14], [24, 24], [32, 32], [32, 8], [9, 27], [17, 16]] {
        let mut rng = Rng::with_seed(2);
        let built = create_sources(script, size, "role = 'hazard'")
            .map(&create_random_map(60, &mut rng))
            .build();
        let mut max_sprite_count = 0;
        FrameVerifier::new(&built).play_randomly(290, &mut rng, |scene| {
            max_sprite_count = max_sprite_count.max(scene.sprites.len());
        });
        assert!(max_sprite_count >= 5, "{size:?}");
    }
}

#[test]
fn map_actor_that_becomes_large_is_erased() {
    let script = "path grow\nwait 20\nbecome rock\nwait 20\nvanish";
    let sources = create_sources(script, [32, 32], "[seed]\nsprite = 'test/block'\npath = 'grow'");
    let built = sources.map_with(&blank_map(60), &[(25, 4, "seed"), (34, 12, "rock")]).build();
    assert!(built.game.levels[0].background_actors.is_empty());
    FrameVerifier::new(&built).play_randomly(200, &mut Rng::with_seed(3), |_| {});
}

#[test]
fn default_hit_box_follows_frame_size() {
    for (y, expected_hits) in [(80 + 15, 8), (80 - 15, 8), (80 + 24, 9)] {
        let script = format!("path stay\nwait 1\nat column 0\nwave 1 rock on stay, x 150, y {y}");
        let built = create_sources(&script, [32, 32], "hits = 9").build();
        let mut driver = GameDriver::new(&built);
        driver.step_frames(10, &[]);
        driver.move_ship(40, 80);
        driver.fire_once();
        assert_eq!(driver.single_actor().hits, expected_hits, "y {y}");
    }
}

#[test]
fn excess_pieces_count_as_pool_overflow() {
    for (count, expected) in [(MAX_EXTRA_PIECES / 3, false), (MAX_FREE_ACTORS, true)] {
        let script = format!(
            "path stay\nwait 1\nat column 0\nwave {count} rock on stay, x 90, y 20, gap 1, step 6, 5"
        );
        let built = create_sources(&script, [32, 32], "frames = 1").build();
        let (mut driver, mut has_overflow) = (GameDriver::new(&built), false);
        for _ in 0..60 {
            driver.step_frame(&[]);
            has_overflow |= driver.read_byte(POOL_OVERFLOW_COUNT) != 0;
        }
        assert_eq!((driver.actors().len(), has_overflow), (count, expected));
    }
}
