//! Decides when to hold fire, and when to release it to charge the beam.

use xeo3_format::screen::PLAYFIELD_WIDTH;

use super::scene::{Scene, Target};

/// The assumed speed of a shot, in pixels a frame.
pub const SHOT_SPEED: f32 = 8.0;
/// How far from the line of fire a target's hit box may be, in pixels, to be worth autofire.
const AUTOFIRE_MARGIN: f32 = 20.0;
/// The same for the beam, which is fired once.
const BEAM_MARGIN: f32 = 2.0;
/// The beam waits until an approaching target is this near, so that its formation is on screen.
const BEAM_DISTANCE: f32 = 110.0;
/// A target approaches if it moves left faster than this, in pixels a frame.
const APPROACH_SPEED: f32 = 1.0;
/// A charge past this ratio is completed, unless a target comes within `URGENT_DISTANCE`.
const COMMITTED_RATIO: f32 = 0.4;
const URGENT_DISTANCE: f32 = 64.0;
/// A line of this many targets, all beyond `LINE_DISTANCE`, is worth starting a charge for.
const MIN_LINE_LENGTH: usize = 3;
const LINE_DISTANCE: f32 = 120.0;

/// Whether to hold fire during the next step. In a game without a charge shot, it always is held.
pub fn should_fire(scene: &Scene) -> bool {
    let Some(ratio) = scene.charge_ratio else { return true };
    let [ship_x, ship_y] = scene.ship.map(|pixel| pixel as f32);
    // The distances of the targets that a shot would pass within `margin` of.
    let find_distances = |margin: f32| -> Vec<f32> {
        let get_distance = |Target { body, .. }: &Target| {
            let distance = body.centre[0] - ship_x;
            let frames = distance / (SHOT_SPEED - body.velocity[0]).max(1.0);
            let [x, y] = body.extrapolate(frames).centre;
            let is_in_line = (y - ship_y).abs() < body.half_size[1] + margin;
            (distance > 0.0 && x - body.half_size[0] < PLAYFIELD_WIDTH as f32 && is_in_line)
                .then_some(distance)
        };
        scene.targets.iter().filter_map(get_distance).collect()
    };
    let (near_line, in_line) = (find_distances(AUTOFIRE_MARGIN), find_distances(BEAM_MARGIN));
    // Only an extra gun can reach these, and only a press fires it.
    let has_target_behind = scene.targets.iter().any(|it| it.body.centre[0] < ship_x);
    if ratio >= 1.0 {
        let is_approaching = |it: &Target| it.body.velocity[0] < -APPROACH_SPEED && !it.hurts_boss;
        let can_wait = scene.targets.iter().all(is_approaching);
        in_line.iter().any(|&distance| !can_wait || distance < BEAM_DISTANCE)
    } else if ratio >= COMMITTED_RATIO {
        in_line.iter().any(|&distance| distance < URGENT_DISTANCE)
    } else if in_line.len() >= MIN_LINE_LENGTH && in_line.iter().all(|&it| it > LINE_DISTANCE) {
        false
    } else {
        !near_line.is_empty() || has_target_behind
    }
}
