//! The syntax tree that paths and timelines share.

use super::condition::Condition;
use super::line::Line;
use crate::diagnostic::{Diagnostic, SourceLocation};

#[derive(Clone, Debug)]
pub struct Statement<T> {
    pub action: Action<T>,
    pub location: SourceLocation,
}

#[derive(Clone, Debug)]
pub enum Action<T> {
    Command(T),
    /// With no count, an endless loop.
    Repeat(Option<u8>, Vec<Statement<T>>),
}

/// A command's keyword, and the function that parses the rest of its line.
pub type CommandParser<T> = (&'static str, fn(&mut Line) -> Result<T, Diagnostic>);

/// The commands of a path, or those of a timeline.
pub trait Command: Sized + 'static {
    const PARSERS: &[CommandParser<Self>];
    /// Replaces an invalid line, so that its loop is not also reported for taking no time.
    const ONE_FRAME_WAIT: Self;

    /// The statements that are nested in this command.
    fn bodies(&self) -> &[Vec<Statement<Self>>] {
        &[]
    }

    /// Builds an `if`, or with one body a `repeat until`. Returns `None` if the language has neither.
    fn from_conditional(_: Condition, _: Vec<Vec<Statement<Self>>>) -> Option<Self> {
        None
    }
}

/// Calls `visit` for each command in `statements`, nested ones included, in source order.
pub fn visit_commands<'a, T: Command>(
    statements: &'a [Statement<T>],
    visit: &mut impl FnMut(&'a T, &'a SourceLocation),
) {
    for Statement { action, location } in statements {
        match action {
            Action::Repeat(_, body) => visit_commands(body, visit),
            Action::Command(command) => {
                visit(command, location);
                command.bodies().iter().for_each(|body| visit_commands(body, visit));
            }
        }
    }
}
