//! Whatever levels and benchmark scenes there are.

use fastrand::Rng;
use xeo3_assets::source_tree::SourceTree;
use xeo3_game::Options;
use xeo3_studio::session::{GameConfig, StartPoint};

use crate::verifier::FrameVerifier;
use xeo3_testing::sources::{Built, SHIPPED, create_level_options, get_project_root};

#[test]
fn benchmark_scenes_match_reference() {
    let source_tree = SourceTree::open(&get_project_root()).unwrap();
    let scenes = source_tree.paths().filter_map(|path| path.strip_suffix("/level.toml"));
    let scenes: Vec<_> = scenes.filter(|scene| scene.starts_with("levels/bench/")).collect();
    assert!(!scenes.is_empty());
    for scene in scenes {
        println!("{scene}");
        let built = Built::from(
            &get_project_root(),
            &Options { invincible: true, ..create_level_options(scene) },
        );
        FrameVerifier::new(&built).play_randomly(400, &mut Rng::with_seed(1), |_| {});
    }
}

#[test]
fn levels_match_reference_from_every_checkpoint() {
    for (level, converted) in SHIPPED.game.levels.iter().enumerate() {
        let checkpoints = 0..converted.layout.checkpoints.len();
        for course in checkpoints
            .map(|index| StartPoint::Checkpoint { level, index })
            .chain([StartPoint::Level(level)])
        {
            println!("{course:?}");
            let session =
                GameConfig { is_invincible: true, ..GameConfig::new(course) }.start(&SHIPPED.game);
            FrameVerifier::from_session(&SHIPPED, session.unwrap()).play_randomly(
                250,
                &mut Rng::with_seed(2),
                |_| {},
            );
        }
    }
}
