use std::collections::HashSet;

use fastrand::Rng;
use xeo3_format::screen::{PLAYFIELD_ROWS, PLAYFIELD_WIDTH};

use crate::verifier::FrameVerifier;
use xeo3_testing::sources::{
    HORIZONTAL_LINE, Map, PATTERNS, Sources, VERTICAL_LINE, blank_map, tile,
};

/// Rows that repeat, thin pieces, blocks and walls, with a way through for the ship.
pub fn create_random_map(columns: usize, rng: &mut Rng) -> Map {
    let mut map = blank_map(columns);
    for row in [0, 1, 7, 8, 16, 18, 19] {
        let (ink, mut start) = (rng.u8(1..=6), rng.usize(..40).saturating_sub(20));
        let pattern = [(); 4].map(|()| tile(ink, rng.u8(..PATTERNS)));
        while start < columns {
            let end = columns.min(start + rng.usize(50..90));
            if !(2..16).contains(&row) && rng.u8(..4) > 0 || row == 7 {
                (start..end).for_each(|column| map[column][row] = pattern[column % 4]);
            }
            start = end + rng.usize(1..30);
        }
    }
    let mut column = rng.usize(..4);
    while column + 4 < columns {
        let (ink, noise) = (rng.u8(1..=6), rng.u8(..PATTERNS));
        let (width, height, pattern) = match rng.u8(..5) {
            0 => (rng.usize(1..5), 1, HORIZONTAL_LINE),
            1 => (1, rng.usize(3..7), VERTICAL_LINE),
            2 => (1, 1, noise),
            _ => (rng.usize(1..4), rng.usize(1..4), noise),
        };
        let top = rng.usize(..=PLAYFIELD_ROWS - height);
        for cells in &mut map[column..column + width] {
            cells[top..top + height].fill(tile(ink, pattern));
        }
        column += rng.usize(4..9);
    }
    map
}

#[test]
fn random_maps_scroll_to_their_ends() {
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let built =
            Sources::new("", "").map(&create_random_map(130, &mut rng)).invincible().build();
        let mut verifier = FrameVerifier::new(&built);
        verifier.play_randomly(820, &mut rng, |_| {});
        assert_eq!(verifier.scene.scrolled, 130 * 8);
    }
}

#[test]
fn speed_changes_match_reference_at_every_shift() {
    let speeds = ["1", "0.5", "stop", "0.5", "1", "stop"].into_iter().cycle().zip(0..48);
    let cues: String =
        speeds.map(|(speed, index)| format!("scroll {speed}\nwait {}\n", 17 + index / 6)).collect();
    let mut rng = Rng::with_seed(10);
    let sources = Sources::new(&format!("at column 0\n{cues}scroll 1"), "");
    let built = sources.map(&create_random_map(130, &mut rng)).invincible().build();
    let (mut before, mut steps) = (PLAYFIELD_WIDTH, HashSet::new());
    FrameVerifier::new(&built).play_randomly(1000, &mut rng, |scene| {
        steps.insert((scene.scrolled % 8, scene.scrolled - before));
        before = scene.scrolled;
    });
    assert_eq!(steps, (0..8).flat_map(|shift| [(shift, 0), (shift, 1)]).collect());
}

#[test]
fn play_can_start_at_any_column() {
    for (at, speed) in [(31, "1"), (32, "stop"), (61, "0.5"), (257, "1"), (299, "1")] {
        let mut rng = Rng::with_seed(at as u64);
        let sources = Sources::new(&format!("at column 0\nscroll {speed}"), "");
        let mut sources = sources.map(&create_random_map(300, &mut rng)).invincible();
        sources.options.at = Some(at);
        let built = sources.build();
        let mut verifier = FrameVerifier::new(&built);
        assert!((8 * at..=8 * at + 1).contains(&verifier.next_frame(&[]).scrolled));
        verifier.play_randomly(100, &mut rng, |_| {});
    }
}

#[test]
fn background_actors_animate_and_scroll_away() {
    let enemies = "[turret]\nsprite = 'test/turret'\nhits = 3\npath = 'guard'
        [mine]\nsprite = 'test/turret'\ncolour = 'red'\ndeath = 'ruin'
        [ruin]\nsprite = 'test/block'\nrole = 'effect'
        [nothing]\nrole = 'effect'
        [walker]\nsprite = 'test/turret'\nmasked = false\npath = 'pace'";
    let script = "path guard\nrepeat\nwait 40\nfire aimed\nshow nothing\nwait 3\nshow turret
        wait 5\nbecome nothing\nwait 9\nbecome turret\nend
        path ruin\nbecome ruin
        path pace\nrepeat\nmove 0.5, 0 for 20\nmove -0.5, 0 for 20\nend";
    let enemy_names = ["turret", "mine", "turret", "walker"].into_iter().cycle();
    let placed: Vec<_> = enemy_names
        .zip(0..19)
        .map(|(enemy_name, index)| (14 + 6 * index, index * 7 % 19, enemy_name))
        .collect();
    let mut rng = Rng::with_seed(20);
    let sources = Sources::new(script, enemies).noise("turret", 3, 5, &mut rng);
    let built = sources.map_with(&blank_map(170), &placed).invincible().build();
    assert_eq!(built.game.levels[0].background_actors.len(), 15);
    FrameVerifier::new(&built).play_randomly(1100, &mut rng, |_| {});
}
