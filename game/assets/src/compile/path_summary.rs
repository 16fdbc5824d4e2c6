//! Summarises every path, used or not, and rejects one that overflows its stack or loops without
//! taking time.

use std::collections::HashMap;

use xeo3_format::opcodes::PATH_STACK_SIZE;

use crate::diagnostic::{Diagnostic, Diagnostics, SourceLocation};
use crate::parse::Name;
use crate::parse::definitions::{Path, Scope};
use crate::parse::script::{Action, PathCommand, Statement};

/// The maximum number of commands that a loop or a call may run in one frame.
const MAX_INSTANT_COMMANDS: usize = 64;
const CALL_SIZE: usize = 2;
/// How many calls and jumps [`Summaries::get_dependence`] follows before it assumes the worst.
const MAX_DEPENDENCE_DEPTH: usize = 4;

/// How much of an actor's motion state some statements depend on when they start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependence {
    /// They neither read nor change it.
    #[default]
    Transparent,
    /// They replace it without reading it.
    Independent,
    /// They replace it with a motion that continues from the velocity.
    Velocity,
    All,
}

/// What statements do to the motion state, up to the first motion on each branch.
#[derive(Clone, Copy, Default)]
struct StateUse {
    reads: Dependence,
    modifies: bool,
    always_replaces: bool,
}

impl StateUse {
    fn to_dependence(self) -> Dependence {
        if self.always_replaces {
            self.reads.max(Dependence::Independent)
        } else if self.modifies || self.reads > Dependence::Independent {
            Dependence::All
        } else {
            Dependence::Transparent
        }
    }
}

#[derive(Clone, Debug, Default)]
struct Summary {
    /// Whether every branch waits, jumps or ends the actor before the last statement is done.
    always_suspends: bool,
    /// The paths that `goto` can reach, and the number of commands that can run, in the first frame.
    instant_targets: Vec<Name>,
    instant_count: usize,
    stack_size: usize,
    /// It is assumed for a path that can jump to another.
    may_move: bool,
    dependence: Dependence,
}

impl Summary {
    /// Adds what `other` does, if it runs in the first frame.
    fn add_first_frame(&mut self, other: &Self) {
        self.instant_count += other.instant_count;
        for target in &other.instant_targets {
            if self.instant_targets.len() <= MAX_INSTANT_COMMANDS {
                self.instant_targets.push(target.clone());
            }
        }
    }

    fn add_later_frames(&mut self, other: &Self) {
        self.stack_size = self.stack_size.max(other.stack_size);
        self.may_move |= other.may_move;
    }
}

#[derive(Clone, Default)]
pub struct Summaries(HashMap<String, Summary>);

impl Summaries {
    /// Checks and adds the paths of `scope.own`.
    pub fn add(&mut self, scope: Scope, diagnostics: &mut Diagnostics) {
        let mut checker = Checker { scope, summaries: self, call_stack: Vec::new(), diagnostics };
        for path in scope.own.paths.values() {
            checker.summarize_path(path);
        }
        let mut instant_counts = HashMap::new();
        for path in scope.own.paths.values() {
            diagnostics
                .run_check(|| self.count_instant_commands(&path.name, 0, &mut instant_counts));
        }
    }

    pub fn may_move(&self, path: &Name) -> bool {
        self.0[&path.text].may_move
    }

    pub fn get_path_dependence(&self, path: &Name) -> Dependence {
        self.0[&path.text].dependence
    }

    pub fn get_dependence(
        &self,
        scope: Scope,
        statements: &[Statement<PathCommand>],
    ) -> Dependence {
        self.get_state_use(scope, statements, 0).to_dependence()
    }

    fn get_state_use(
        &self,
        scope: Scope,
        statements: &[Statement<PathCommand>],
        depth: usize,
    ) -> StateUse {
        let replaces = |reads| StateUse { reads, modifies: true, always_replaces: true };
        let modifies = StateUse { modifies: true, ..StateUse::default() };
        let get_target_dependence =
            |name: &Name| match (self.0.get(&name.text), scope.find_path(name)) {
                (Some(summary), _) => summary.dependence,
                (_, Ok(path)) if depth < MAX_DEPENDENCE_DEPTH => {
                    self.get_state_use(scope, &path.steps, depth + 1).to_dependence()
                }
                _ => Dependence::All,
            };
        let (mut total, mut has_faced) = (StateUse::default(), false);
        for statement in statements {
            let state_use = match &statement.action {
                Action::Repeat(_, body) => self.get_state_use(scope, body, depth),
                Action::Command(command) => match command {
                    PathCommand::Accelerate { .. } => replaces(Dependence::Velocity),
                    PathCommand::Circle(circle) if circle.depends_on_velocity() => {
                        replaces(Dependence::Velocity)
                    }
                    PathCommand::Home { .. } if !has_faced => replaces(Dependence::All),
                    PathCommand::Move { .. }
                    | PathCommand::Circle(_)
                    | PathCommand::Curve { .. }
                    | PathCommand::Home { .. }
                    | PathCommand::Play(_)
                    | PathCommand::Die
                    | PathCommand::Vanish => replaces(Dependence::Independent),
                    PathCommand::Face { .. } => {
                        has_faced = true;
                        modifies
                    }
                    PathCommand::Mirror { .. } => modifies,
                    PathCommand::Spawn(spawn) if spawn.is_child => modifies,
                    PathCommand::Become(enemy)
                        if scope.find_enemy(enemy).is_ok_and(|it| it.is_big()) =>
                    {
                        replaces(Dependence::Independent)
                    }
                    PathCommand::Goto(path) => match get_target_dependence(path) {
                        Dependence::Transparent => replaces(Dependence::All),
                        dependence => replaces(dependence),
                    },
                    PathCommand::Call(path) => match get_target_dependence(path) {
                        Dependence::Transparent => continue,
                        dependence => replaces(dependence),
                    },
                    PathCommand::If { branches, .. } => {
                        let [first, second] =
                            branches.each_ref().map(|body| self.get_state_use(scope, body, depth));
                        // The branches can join only with the actor at the velocity in the state.
                        StateUse {
                            reads: first.reads.max(second.reads),
                            modifies: true,
                            always_replaces: first.always_replaces && second.always_replaces,
                        }
                    }
                    PathCommand::RepeatUntil { body, .. } => {
                        StateUse { reads: self.get_state_use(scope, body, depth).reads, ..modifies }
                    }
                    _ => continue,
                },
            };
            total.reads = total.reads.max(state_use.reads);
            total.modifies |= state_use.modifies;
            if state_use.always_replaces {
                return StateUse { always_replaces: true, ..total };
            }
        }
        total
    }

    /// Counts the commands of the longest chain of `goto`s that starts at `path` and takes no time.
    /// `preceding_count` commands have already run in the frame.
    fn count_instant_commands<'a>(
        &'a self,
        path: &'a Name,
        preceding_count: usize,
        cache: &mut HashMap<&'a str, usize>,
    ) -> Result<usize, Diagnostic> {
        if let Some(&count) = cache.get(path.text.as_str()) {
            return Ok(count);
        }
        let summary = &self.0[&path.text];
        let (count, mut max_following_count) = (preceding_count + summary.instant_count, 0);
        for target in &summary.instant_targets {
            if count > MAX_INSTANT_COMMANDS {
                return Err(infinite_loop_error(&target.location));
            }
            max_following_count =
                max_following_count.max(self.count_instant_commands(target, count, cache)?);
        }
        let total = summary.instant_count + max_following_count;
        cache.insert(&path.text, total);
        Ok(total)
    }
}

fn infinite_loop_error(location: &SourceLocation) -> Diagnostic {
    location
        .error("this loops without waiting")
        .help("put a `wait` or a `move` in every branch of the loop")
}

fn stack_overflow_error(location: &SourceLocation, required_size: usize) -> Diagnostic {
    let message = format!(
        "path stack overflow: {required_size} bytes required, maximum is {PATH_STACK_SIZE}"
    );
    location
        .error(message)
        .help(format!("a counted `repeat` or a `home` uses 1 byte, and a `call` uses {CALL_SIZE}"))
}

struct Checker<'a> {
    scope: Scope<'a>,
    summaries: &'a mut Summaries,
    call_stack: Vec<&'a str>,
    diagnostics: &'a mut Diagnostics,
}

impl<'a> Checker<'a> {
    fn summarize_path(&mut self, path: &'a Path) -> Summary {
        if let Some(summary) = self.summaries.0.get(&path.name.text) {
            return summary.clone();
        }
        self.call_stack.push(&path.name.text);
        let mut summary = self.summarize_statements(&path.steps);
        summary.dependence = self.summaries.get_dependence(self.scope, &path.steps);
        self.call_stack.pop();
        self.summaries.0.insert(path.name.text.clone(), summary.clone());
        summary
    }

    fn summarize_statements(&mut self, statements: &[Statement<PathCommand>]) -> Summary {
        let mut total = Summary::default();
        for Statement { action, location } in statements {
            let summary = match action {
                Action::Command(command) => self.summarize_command(command, location),
                Action::Repeat(count, body) => self.summarize_loop(*count, body, location),
            };
            let Some(summary) = self.diagnostics.report_if_error(summary) else { continue };
            if summary.stack_size > PATH_STACK_SIZE {
                self.diagnostics.add(stack_overflow_error(location, summary.stack_size));
                continue;
            }
            if !total.always_suspends {
                total.add_first_frame(&summary);
                total.always_suspends = summary.always_suspends;
            }
            total.add_later_frames(&summary);
        }
        total
    }

    fn summarize_loop(
        &mut self,
        count: Option<u8>,
        body: &[Statement<PathCommand>],
        location: &SourceLocation,
    ) -> Result<Summary, Diagnostic> {
        let mut summary = self.summarize_statements(body);
        summary.stack_size += usize::from(count.is_some());
        if !summary.always_suspends {
            let pass_count = count.map_or(MAX_INSTANT_COMMANDS + 1, usize::from);
            summary.instant_count = (summary.instant_count + 1) * pass_count;
            if summary.instant_count > MAX_INSTANT_COMMANDS {
                return Err(infinite_loop_error(location));
            }
        }
        Ok(summary)
    }

    fn summarize_command(
        &mut self,
        command: &PathCommand,
        location: &SourceLocation,
    ) -> Result<Summary, Diagnostic> {
        let instant = Summary { instant_count: 1, ..Summary::default() };
        let suspends = |may_move| Summary { always_suspends: true, may_move, ..instant.clone() };
        Ok(match command {
            PathCommand::Move { velocity, .. } => suspends(*velocity != [0.0; 2]),
            PathCommand::Accelerate { .. } | PathCommand::Circle(_) | PathCommand::Curve { .. } => {
                suspends(true)
            }
            // It compiles to a counted loop.
            PathCommand::Home { .. } => Summary { stack_size: 1, ..suspends(true) },
            PathCommand::Play(_) | PathCommand::Die | PathCommand::Vanish => suspends(false),
            PathCommand::Call(path) => self.summarize_call(path)?,
            PathCommand::Goto(path) => {
                Summary { instant_targets: vec![path.clone()], ..suspends(true) }
            }
            PathCommand::When { .. } => Summary { may_move: true, ..instant },
            PathCommand::If { branches, .. } => {
                let mut total = suspends(false);
                for branch in branches {
                    let summary = self.summarize_statements(branch);
                    total.add_first_frame(&summary);
                    total.add_later_frames(&summary);
                    total.always_suspends &= summary.always_suspends;
                }
                total
            }
            PathCommand::RepeatUntil { body, .. } => {
                Summary { always_suspends: false, ..self.summarize_loop(None, body, location)? }
            }
            _ => instant,
        })
    }

    fn summarize_call(&mut self, name: &Name) -> Result<Summary, Diagnostic> {
        if self.call_stack.contains(&name.text.as_str()) {
            let error = name.location.error(format!("path `{}` calls itself", name.text));
            return Err(error.help("use `goto` or `repeat` for a loop"));
        }
        let required_size = self.call_stack.len() * CALL_SIZE;
        if required_size > PATH_STACK_SIZE {
            return Err(stack_overflow_error(&name.location, required_size));
        }
        let mut summary = self.summarize_path(self.scope.find_path(name)?);
        if !summary.always_suspends && summary.instant_count > MAX_INSTANT_COMMANDS {
            let message = format!(
                "path `{}` runs {} commands in one frame, maximum is {MAX_INSTANT_COMMANDS}",
                name.text, summary.instant_count
            );
            return Err(name.location.error(message).help("put a `wait` among them"));
        }
        summary.stack_size += CALL_SIZE;
        summary.instant_count += 1;
        Ok(summary)
    }
}
