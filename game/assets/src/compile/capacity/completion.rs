//! Rejects waves that would keep a level from ending, and reports children that cannot start.
//!
//! The engine stops waiting for other enemies that cannot be shot, but it must wait for a boss.

use std::array;

use xeo3_format::screen::{PLAYFIELD_LINES, PLAYFIELD_WIDTH};

use super::trajectory::{Ending, Event, Origin, Trajectory, is_in_world};
use crate::compile::actor_flow::{Visit, get_reachable_commands};
use crate::diagnostic::{Diagnostic, SourceLocation};
use crate::parse::Name;
use crate::parse::definitions::Scope;
use crate::parse::enemy::{Enemy, Role};
use crate::parse::script::{MAX_DURATION_FRAMES, PathCommand, Spawn, WORLD_X, WORLD_Y};

/// A boss is rejected if it cannot be damaged in the second half of both simulations. The short one
/// is enough to accept most bosses.
const FRAME_LIMITS: [usize; 2] = [1000, 4 * MAX_DURATION_FRAMES as usize];

/// The position at which the `child` command of `event` starts its actor, if its parent has `offset`.
fn get_child_position(origin: Origin, offset: [f64; 2], event: &Event, spawn: &Spawn) -> [i32; 2] {
    origin.to_position(array::from_fn(|axis| {
        offset[axis] + event.signs[axis] * f64::from(spawn.offset[axis])
    }))
}

/// Returns a diagnostic for the first `child` command that runs outside the world: an error for a
/// weak point, and otherwise a warning.
pub fn check_children(
    scope: Scope,
    enemy: &Enemy,
    trajectory: &Trajectory,
    origin: Origin,
) -> Option<Diagnostic> {
    let lifetime = if enemy.is_big() { usize::MAX } else { trajectory.get_lifetime(origin) };
    trajectory.events.iter().take_while(|event| event.frame <= lifetime).find_map(|event| {
        let PathCommand::Spawn(spawn) = event.command else { return None };
        let offset = trajectory.offsets[event.frame];
        let positions = [
            (&spawn.enemy, get_child_position(origin, offset, event, spawn)),
            (&enemy.name, origin.to_position(offset)),
        ];
        let (name, [x, y]) = positions.into_iter().find(|(_, position)| !is_in_world(*position))?;
        let message =
            format!("this `child` cannot start, because `{}` would be at {x}, {y}", name.text);
        let is_weak_point = scope.get_enemy(&spawn.enemy.text).settings.role == Role::WeakPoint;
        let diagnostic = if is_weak_point {
            event.location.error(message)
        } else {
            event.location.warning(message)
        };
        Some(diagnostic.help(format!(
            "move on screen first; the world is x {} to {} and y {} to {}",
            WORLD_X.start(),
            WORLD_X.end(),
            WORLD_Y.start(),
            WORLD_Y.end()
        )))
    })
}

/// Rejects a `boss` that stays for ever and cannot be damaged. `location` is that of its wave.
pub fn check_boss<'a>(
    scope: Scope<'a>,
    boss: &'a Enemy,
    path: Option<&'a Name>,
    origin: Origin,
    location: &SourceLocation,
) -> Result<(), Diagnostic> {
    let reason = FRAME_LIMITS.into_iter().try_fold("", |_, frame_limit| {
        let trajectory = Trajectory::simulate(scope, path, frame_limit);
        match trajectory.ending {
            Ending::Removed => None,
            Ending::Unpredictable => find_permanent_armour(scope, boss, path),
            Ending::FrameLimit => find_invulnerability(scope, boss, &trajectory, origin),
        }
    });
    reason.map_or(Ok(()), |reason| {
        let message = format!("the level cannot end, because `{}` {reason}", boss.name.text);
        Err(location.error(message).help(if reason == OFF_SCREEN {
            "give it a path that moves it on screen, or give the wave an `x`"
        } else {
            "give it a `child` whose role is `weak_point`, or use `armour off`"
        }))
    })
}

const OFF_SCREEN: &str = "stays off screen";
const ARMOURED: &str = "stays armoured and has no weak point";
const INVISIBLE: &str = "has no sprite and no weak point";

fn get_immunity(enemy: &Enemy, is_armoured: bool) -> Option<&'static str> {
    if enemy.is_visible() { is_armoured.then_some(ARMOURED) } else { Some(INVISIBLE) }
}

fn starts_weak_point(scope: Scope, command: &PathCommand) -> bool {
    let is_attached = matches!(
        command,
        PathCommand::Tail { .. } | PathCommand::Spawn(Spawn { is_child: true, .. })
    );
    let is_weak_point = |name: &Name| scope.get_enemy(&name.text).settings.role == Role::WeakPoint;
    is_attached && command.enemy().is_some_and(is_weak_point)
}

/// Returns why `boss` is immune, if no command that it can reach could change that.
fn find_permanent_armour<'a>(
    scope: Scope<'a>,
    boss: &'a Enemy,
    path: Option<&'a Name>,
) -> Option<&'static str> {
    let ends_immunity = |Visit { command, .. }: &Visit| {
        use PathCommand::{Armour, Become, Die, Play, Vanish};
        matches!(command, Armour(false) | Become(_) | Play(_) | Die | Vanish)
            || may_add_weak_point(scope, command)
    };
    get_immunity(boss, boss.settings.armoured)
        .filter(|_| !get_reachable_commands(scope, boss, path, false).iter().any(ends_immunity))
}

/// Whether `command` starts a weak point, or a child that can start or become one.
fn may_add_weak_point(scope: Scope, command: &PathCommand) -> bool {
    starts_weak_point(scope, command) || has_weak_descendant(scope, command)
}

fn has_weak_descendant(scope: Scope, command: &PathCommand) -> bool {
    let PathCommand::Spawn(spawn @ Spawn { is_child: true, .. }) = command else { return false };
    let child = scope.get_enemy(&spawn.enemy.text);
    let path = spawn.path.as_ref().or(child.settings.path.as_ref());
    let mut visits = get_reachable_commands(scope, child, path, false);
    visits.extend(get_reachable_commands(scope, child, child.settings.death.as_ref(), true));
    visits
        .iter()
        .filter_map(|visit| visit.command.enemy())
        .any(|name| scope.get_enemy(&name.text).settings.role == Role::WeakPoint)
}

/// Returns why `boss` cannot be damaged in the second half of `trajectory`, if that is so.
fn find_invulnerability(
    scope: Scope,
    boss: &Enemy,
    trajectory: &Trajectory,
    origin: Origin,
) -> Option<&'static str> {
    let frame_count = trajectory.offsets.len() - 1;
    if !boss.is_big() && trajectory.get_lifetime(origin) < frame_count {
        return None;
    }
    // Half the size of the boss, less the pixels that must be visible for it to be shot.
    let [margin_x, margin_y] = boss.size().map(|size| size as i32 / 2 - 4);
    let is_on_screen = |[x, y]: [i32; 2]| {
        (-margin_x..PLAYFIELD_WIDTH as i32 + margin_x).contains(&x)
            && (-margin_y..PLAYFIELD_LINES as i32 + margin_y).contains(&y)
    };
    let (mut form, mut is_armoured, mut reason) = (boss, boss.settings.armoured, OFF_SCREEN);
    // The frame up to which a weak point exists, and whether one can move away from the boss.
    let (mut weak_point_end, mut has_moving_weak_point) = (0, false);
    let mut events = trajectory.events.iter().peekable();
    for (frame, offset) in trajectory.offsets.iter().enumerate() {
        while let Some(event) = events.next_if(|event| event.frame == frame) {
            match event.command {
                PathCommand::Armour(is_on) => is_armoured = *is_on,
                PathCommand::Become(name) | PathCommand::Play(name) => {
                    form = scope.get_enemy(&name.text);
                    is_armoured = form.settings.armoured;
                }
                _ if weak_point_end > frame_count => {}
                command if may_add_weak_point(scope, command) => {
                    let (lifetime, may_move) = simulate_child(scope, command);
                    weak_point_end = weak_point_end.max(frame.saturating_add(lifetime));
                    has_moving_weak_point |= may_move;
                }
                _ => {}
            }
        }
        if frame < frame_count / 2 {
            continue;
        }
        let (has_weak_point, is_visible) =
            (frame < weak_point_end, is_on_screen(origin.to_position(*offset)));
        let immunity = get_immunity(form, is_armoured).filter(|_| !has_weak_point);
        if form.settings.role != Role::Boss
            || (has_weak_point && has_moving_weak_point)
            || (is_visible && immunity.is_none())
        {
            return None;
        }
        reason = immunity.filter(|_| is_visible).unwrap_or(reason);
    }
    Some(reason)
}

/// Returns the frames for which the child or tail of `command` exists, and whether it may be anywhere
/// but at its parent's position.
fn simulate_child(scope: Scope, command: &PathCommand) -> (usize, bool) {
    let PathCommand::Spawn(spawn) = command else { return (usize::MAX, false) };
    let path = spawn.path.as_ref().or(scope.get_enemy(&spawn.enemy.text).settings.path.as_ref());
    let trajectory = Trajectory::simulate(scope, path, FRAME_LIMITS[0]);
    let is_final = trajectory.ending == Ending::Removed && trajectory.events.is_empty();
    let lifetime = if is_final { trajectory.offsets.len() } else { usize::MAX };
    (lifetime, path.is_some() || spawn.offset != [0; 2])
}

/// Rejects a big boss whose death path never ends, given the `location` of the next big boss's wave.
pub fn check_big_boss_leaves(
    scope: Scope,
    boss: &Enemy,
    location: &SourceLocation,
) -> Result<(), Diagnostic> {
    let death = Trajectory::simulate(scope, boss.settings.death.as_ref(), FRAME_LIMITS[1]);
    let changes_type =
        |event: &Event| matches!(event.command, PathCommand::Become(_) | PathCommand::Play(_));
    if death.ending == Ending::FrameLimit && !death.events.iter().any(changes_type) {
        let message =
            format!("this big boss cannot start, because `{}` never vanishes", boss.name.text);
        return Err(location.error(message).help("end that boss's `death` path with `vanish`"));
    }
    Ok(())
}
