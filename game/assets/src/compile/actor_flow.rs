//! Follows paths to find which enemy an actor can be at each command, and rejects the commands that
//! are invalid for that enemy.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::{Diagnostic, Diagnostics, SourceLocation};
use crate::parse::Name;
use crate::parse::definitions::Scope;
use crate::parse::enemy::{Enemy, Graphic, Role};
use crate::parse::script::{Action, PathCommand, Statement, TimelineCommand, visit_commands};
use crate::parse::terrain::Placement;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ActorState<'a> {
    enemy: &'a str,
    is_dead: bool,
}

type ActorStates<'a> = BTreeSet<ActorState<'a>>;

/// A command that an actor can reach, and what the actor then is.
pub struct Visit<'a> {
    pub enemy: &'a Enemy,
    pub is_dead: bool,
    pub command: &'a PathCommand,
    pub location: &'a SourceLocation,
    /// The statements after it in the same body.
    following: &'a [Statement<PathCommand>],
}

struct Walker<'a> {
    scope: Scope<'a>,
    /// The states at the end of each path, for each state at its start.
    exit_states: BTreeMap<(&'a str, ActorState<'a>), ActorStates<'a>>,
    pending_jumps: Vec<(&'a Name, ActorState<'a>)>,
    visits: Vec<Visit<'a>>,
}

/// Returns the commands that `enemy` can reach from the start of `path`.
pub fn get_reachable_commands<'a>(
    scope: Scope<'a>,
    enemy: &'a Enemy,
    path: Option<&'a Name>,
    is_dead: bool,
) -> Vec<Visit<'a>> {
    let mut walker = Walker::new(scope);
    walker.walk_from(enemy, path, is_dead);
    walker.visits
}

/// Whether `enemy` is a boss whose death path can turn it into another enemy that has hits.
pub fn has_next_form(scope: Scope, enemy: &Enemy) -> bool {
    let is_next_form = |visit: &Visit| match visit.command {
        PathCommand::Become(name) => scope.find_enemy(name).is_ok_and(Enemy::has_hits),
        _ => false,
    };
    enemy.settings.role == Role::Boss
        && get_reachable_commands(scope, enemy, enemy.settings.death.as_ref(), true)
            .iter()
            .any(is_next_form)
}

impl<'a> Walker<'a> {
    fn new(scope: Scope<'a>) -> Self {
        Self { scope, exit_states: BTreeMap::new(), pending_jumps: Vec::new(), visits: Vec::new() }
    }

    fn walk_from(&mut self, enemy: &'a Enemy, path: Option<&'a Name>, is_dead: bool) {
        let state = ActorState { enemy: &enemy.name.text, is_dead };
        self.pending_jumps.extend(path.map(|path| (path, state)));
        while let Some((path, state)) = self.pending_jumps.pop() {
            self.walk_path(path, state);
        }
    }

    fn walk_path(&mut self, name: &'a Name, state: ActorState<'a>) -> ActorStates<'a> {
        if let Some(states) = self.exit_states.get(&(name.text.as_str(), state)) {
            return states.clone();
        }
        let states = self.walk_statements(&self.scope.get_path(&name.text).steps, [state].into());
        self.exit_states.insert((&name.text, state), states.clone());
        states
    }

    fn walk_statements(
        &mut self,
        statements: &'a [Statement<PathCommand>],
        mut states: ActorStates<'a>,
    ) -> ActorStates<'a> {
        for (index, Statement { action, location }) in statements.iter().enumerate() {
            states = match action {
                Action::Repeat(count, body) => {
                    let exit_states = self.walk_loop(body, states);
                    if count.is_some() { exit_states } else { ActorStates::new() }
                }
                Action::Command(command) => {
                    self.walk_command(command, location, &statements[index + 1..], states)
                }
            };
        }
        states
    }

    /// Returns the states after one or more passes.
    fn walk_loop(
        &mut self,
        body: &'a [Statement<PathCommand>],
        entry_states: ActorStates<'a>,
    ) -> ActorStates<'a> {
        let mut exit_states = self.walk_statements(body, entry_states.clone());
        // A second pass finds every state, because `become` does not depend on the state before it.
        let new_states = &exit_states - &entry_states;
        if !new_states.is_empty() {
            exit_states.extend(self.walk_statements(body, new_states));
        }
        exit_states
    }

    fn walk_command(
        &mut self,
        command: &'a PathCommand,
        location: &'a SourceLocation,
        following: &'a [Statement<PathCommand>],
        states: ActorStates<'a>,
    ) -> ActorStates<'a> {
        for &state in &states {
            let (enemy, is_dead) = (self.scope.get_enemy(state.enemy), state.is_dead);
            self.visits.push(Visit { enemy, is_dead, command, location, following });
            match command {
                PathCommand::When { .. } if is_dead => {}
                PathCommand::Goto(path) | PathCommand::When { path, .. } => {
                    self.pending_jumps.push((path, state));
                }
                _ => {}
            }
        }
        match command {
            PathCommand::Goto(_) | PathCommand::Die | PathCommand::Vanish => ActorStates::new(),
            PathCommand::Become(enemy) | PathCommand::Play(enemy) if !states.is_empty() => {
                [ActorState { enemy: &enemy.text, is_dead: false }].into()
            }
            PathCommand::Call(path) => {
                states.into_iter().flat_map(|state| self.walk_path(path, state)).collect()
            }
            PathCommand::If { branches, .. } => branches
                .iter()
                .flat_map(|body| self.walk_statements(body, states.clone()))
                .collect(),
            PathCommand::RepeatUntil { body, .. } => {
                &self.walk_loop(body, states.clone()) | &states
            }
            _ => states,
        }
    }
}

/// Checks every pairing of an enemy with a path in `scope.own` and in `placements`.
pub fn check_actor_flow(scope: Scope, placements: &[Placement], diagnostics: &mut Diagnostics) {
    let mut walker = Walker::new(scope);
    for enemy in scope.own.enemies.values() {
        walker.walk_from(enemy, enemy.settings.path.as_ref(), false);
        walker.walk_from(enemy, enemy.settings.death.as_ref(), true);
        diagnostics.run_check(|| check_death_cycle(scope, enemy));
    }
    for block in &scope.own.timeline {
        visit_commands(&block.statements, &mut |command, _| {
            let TimelineCommand::Wave(wave) = command else { return };
            let enemy = scope.get_enemy(&wave.enemy.text);
            walker.walk_from(enemy, wave.path.as_ref(), false);
            walker.walk_from(enemy, wave.bonus.as_ref(), true);
            if let Some(bonus) = wave.bonus.as_ref().filter(|_| has_next_form(scope, enemy)) {
                let message =
                    format!("`bonus` would replace the next form of `{}`", wave.enemy.text);
                let help = "end the death path of its last form with the reward";
                diagnostics.add(bonus.location.error(message).help(help));
            }
        });
    }
    let mut starts = Vec::from_iter(placements.iter().map(|it| (&it.enemy, it.path.as_ref())));
    for path in scope.own.paths.values() {
        visit_commands(&path.steps, &mut |command, _| match command {
            PathCommand::Spawn(spawn) => starts.push((&spawn.enemy, spawn.path.as_ref())),
            PathCommand::Tail { enemy, .. } => starts.push((enemy, None)),
            _ => {}
        });
    }
    for (name, path) in starts {
        let enemy = scope.get_enemy(&name.text);
        walker.walk_from(enemy, path, false);
        if enemy.has_reserve_hits() {
            let message = format!(
                "`{}` has {} hits, and only a wave or `become` can start a boss with more than 255",
                name.text, enemy.settings.hits
            );
            diagnostics.add(name.location.error(message));
        }
    }
    for visit in &walker.visits {
        diagnostics.run_check(|| check_command(scope, visit));
    }
}

fn check_command(scope: Scope, visit: &Visit) -> Result<(), Diagnostic> {
    let (keyword, name) = match visit.command {
        PathCommand::Show { enemy, .. } => ("show", enemy),
        PathCommand::Become(enemy) => ("become", enemy),
        _ => return Ok(()),
    };
    let (actor, other) = (visit.enemy, scope.get_enemy(&name.text));
    let (actor_name, other_name) = (&actor.name.text, &name.text);
    if other.is_big() && !actor.is_big() {
        return Err(name
            .location
            .error(format!("`{actor_name}` cannot `{keyword}` the big boss `{other_name}`"))
            .help("only a big boss can; start one with `wave 1` in the timeline"));
    }
    if let Graphic::Big(image) = &actor.settings.graphic
        && keyword == "show"
        && matches!(&other.settings.graphic, Graphic::Big(other) if !image.has_same_frames(other))
    {
        return Err(name
            .location
            .error(format!("`{actor_name}` cannot `show` `{other_name}`, which has another image"))
            .help("a big boss shows frames of its own `sprite`, `frame_size`, `flip` and `x_step`; use `become` for another form"));
    }
    let is_visible_threat = actor.is_visible() && actor.harms_ship() && !visit.is_dead;
    if keyword == "show" && is_visible_threat && !other.is_visible() && !ends_enemy(visit.following)
    {
        return Err(name
            .location
            .error(format!(
                "`{other_name}` has no sprite, so showing it would make `{actor_name}` harmless"
            ))
            .help("collisions need visible pixels; use `become` to make an enemy disappear"));
    }
    Ok(())
}

/// Whether `statements` only wait and change the animation before the enemy ends, as an explosion does.
fn ends_enemy(statements: &[Statement<PathCommand>]) -> bool {
    use PathCommand::{Become, Die, Effect, Move, Play, Show, Vanish};
    let mut actions = statements.iter().map(|statement| &statement.action);
    let first_other =
        actions.find(|it| !matches!(it, Action::Command(Move { .. } | Show { .. } | Effect(_))));
    matches!(first_other, Some(Action::Command(Become(_) | Play(_) | Die | Vanish)))
}

/// Rejects a death path that leads back to itself through `die`, and so scores without end.
fn check_death_cycle(scope: Scope, enemy: &Enemy) -> Result<(), Diagnostic> {
    let (mut pending, mut seen) = (vec![enemy], BTreeSet::new());
    while let Some(dying) = pending.pop() {
        for visit in get_reachable_commands(scope, dying, dying.settings.death.as_ref(), true) {
            if !matches!(visit.command, PathCommand::Die) {
                continue;
            }
            if visit.enemy.name.text == enemy.name.text {
                return Err(visit
                    .location
                    .error(format!("`die` restarts the `death` path of `{}`", enemy.name.text))
                    .help("end a death path with `vanish`"));
            }
            if seen.insert(&visit.enemy.name.text) {
                pending.push(visit.enemy);
            }
        }
    }
    Ok(())
}
