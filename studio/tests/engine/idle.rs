//! The prefetching that idle time does for later frames.

use fastrand::Rng;
use xeo3_engine::render::terrain::SCROLL;
use xeo3_engine::render::terrain::prefetch::{MAX_PREFETCH, MIN_PREFETCH};
use xeo3_machine::Model;
use xeo3_studio::Session;
use xeo3_studio::profile::Profile;

use crate::pictures::{create_random_map, create_traffic};
use crate::verifier::FrameVerifier;
use xeo3_testing::driver::{DOWN, LEFT, RIGHT, UP};
use xeo3_testing::sources::{Sources, blank_map};

#[test]
fn light_load_prepares_terrain_only_in_idle_time() {
    let map = create_random_map(250, &mut Rng::with_seed(1));
    let built = Sources::new("", "").map(&map).invincible().build();
    let mut session = Session::playing(&built.game, Model::Spectrum128);
    session.run_frames(10, &[]);
    let profile = Profile::measure(&mut session, 400, |_| Vec::new());
    for (name, is_run) in [("draw_runs", true), ("fetch_column", false), ("shift_column", false)] {
        assert!(built.game.image.sections().iter().any(|it| it.name == name), "{name}");
        assert_eq!(profile.routines.iter().any(|it| it.name == name), is_run, "{name}");
    }
}

/// The verifier checks each frame, and that it is flipped in the top border.
#[test]
fn frames_match_reference_at_every_prefetch_depth() {
    let mut rng = Rng::with_seed(2);
    let built = create_traffic(9, &mut rng).map(&create_random_map(250, &mut rng)).build();
    let (mut verifier, mut prefetch_depths) =
        (FrameVerifier::new(&built), [false; MAX_PREFETCH as usize + 1]);
    for _ in 0..1500 {
        verifier.next_frame(&[]);
        prefetch_depths[usize::from(verifier.session.read_byte(SCROLL.prefetched_pixels))] = true;
    }
    assert!(prefetch_depths[MIN_PREFETCH.into()..].iter().all(|&it| it), "{prefetch_depths:?}");
}

#[test]
fn prefetch_prevents_cache_misses_for_actors_and_ship() {
    let enemies = "flier = { sprite = 'test/flier', role = 'hazard', frame_time = 3 }
        turret = { sprite = 'test/turret', role = 'hazard', frame_time = 5, masked = false }";
    let script = "path slant\nmove -1.25, 0.25 for 1
        at column 0\nwave 8 flier on slant, y 20, gap 37";
    let placed: Vec<_> = (0..4).map(|index| (36 + 9 * index, 17, "turret")).collect();
    let mut rng = Rng::with_seed(3);
    // Together they have more shifted frames than the cache holds.
    let sources = Sources::new(script, enemies).noise("flier", 8, 5, &mut rng);
    let sources = sources.noise("turret", 8, 6, &mut rng).map_with(&blank_map(200), &placed);
    let built = sources.invincible().build();
    let mut session = Session::playing(&built.game, Model::Spectrum128);
    session.run_frames(20, &[]);
    let mut keys = [UP, RIGHT, DOWN, LEFT].into_iter().flat_map(|key| [key; 7]).cycle();
    let profile = Profile::measure(&mut session, 400, |_| Vec::from_iter(keys.next()));
    assert!(profile.sprites.max >= 8, "{:?}", profile.sprites);
    assert_eq!(profile.cache_misses, 0);
}
