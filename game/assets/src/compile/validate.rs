//! Analyses every path that a directory defines, whether or not a level uses it.

use super::actor_flow::check_actor_flow;
use super::arena::{AnimationTimers, Arena};
use super::music::Sound;
use super::path_summary::Summaries;
use super::paths::check_paths;
use crate::diagnostic::Diagnostics;
use crate::parse::bullets::Bullet;
use crate::parse::definitions::Scope;
use crate::parse::terrain::Placement;

/// Checks the paths of `scope.own` and those that `placements` name, and adds to `summaries`.
pub fn validate_definitions(
    sound: &Sound,
    bullets: &[Bullet],
    scope: Scope,
    placements: &[Placement],
    summaries: &mut Summaries,
    diagnostics: &mut Diagnostics,
) {
    summaries.add(scope, diagnostics);
    // The other checks follow calls and loops, so they need those to be finite.
    if diagnostics.has_errors() {
        return;
    }
    check_actor_flow(scope, placements, diagnostics);
    let animation_timers = &mut AnimationTimers::default();
    check_paths(
        &mut Arena::new(0, sound, bullets, scope, summaries, animation_timers),
        diagnostics,
    );
}
