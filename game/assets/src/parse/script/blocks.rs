//! Parses the body of a path or of a timeline block: commands, `repeat` … `end` and `if` … `end`.

use std::iter::Peekable;

use super::condition::{Condition, parse_condition};
use super::line::Line;
use super::path_commands::PathCommand;
use super::statement::{Action, Command, Statement};
use super::timeline_commands::TimelineCommand;
use crate::diagnostic::{Diagnostic, Diagnostics, SourceLocation};

const MAX_NESTING_DEPTH: usize = 12;
const HEADINGS: [&str; 2] = ["path", "at"];
const BLOCK_KEYWORDS: [&str; 4] = ["repeat", "if", "else", "end"];

/// The keywords of all path and timeline commands.
pub fn list_command_names() -> impl Iterator<Item = &'static str> {
    get_keywords::<PathCommand>().chain(get_keywords::<TimelineCommand>())
}

fn get_keywords<T: Command>() -> impl Iterator<Item = &'static str> {
    T::PARSERS.iter().map(|(keyword, _)| *keyword)
}

pub struct Parser<'a, I: Iterator<Item = Line>> {
    pub lines: Peekable<I>,
    pub diagnostics: &'a mut Diagnostics,
}

enum LoopKind {
    Counted(Option<u8>),
    Until(Condition),
}

impl<I: Iterator<Item = Line>> Parser<'_, I> {
    /// Returns the next line, unless it is a heading.
    pub fn next_body_line(&mut self) -> Option<Line> {
        self.lines.next_if(|line| !HEADINGS.contains(&line.keyword()))
    }

    /// Parses the statements up to the next heading.
    pub fn parse_body<T: Command>(&mut self) -> Vec<Statement<T>> {
        let mut statements = self.parse_statements(0);
        while let Some(line) = self.next_body_line() {
            let opening = if line.keyword() == "end" { "`repeat` or `if`" } else { "`if`" };
            let message = format!("this `{}` has no {opening}", line.keyword());
            self.diagnostics.add(line.location().error(message));
            statements.extend(self.parse_statements(0));
        }
        statements
    }

    /// Parses the statements up to the next heading, `else` or `end`.
    fn parse_statements<T: Command>(&mut self, depth: usize) -> Vec<Statement<T>> {
        let is_statement = |line: &Line| !matches!(line.keyword(), "path" | "at" | "else" | "end");
        let mut statements = Vec::new();
        while let Some(line) = self.lines.next_if(is_statement) {
            statements.extend(self.parse_statement(line, depth));
        }
        statements
    }

    fn parse_statement<T: Command>(
        &mut self,
        mut line: Line,
        depth: usize,
    ) -> Option<Statement<T>> {
        let location = line.location();
        let (is_loop, is_branch) = (line.accept("repeat"), line.accept("if"));
        let action = if (is_loop || is_branch) && depth == MAX_NESTING_DEPTH {
            let message =
                format!("`repeat` and `if` are nested more than {MAX_NESTING_DEPTH} deep");
            Err(location.error(message))
        } else if is_loop && is_branch {
            Err(location.error("`repeat` takes a count or `until`, found `if`"))
        } else if is_loop {
            self.parse_loop(line, depth + 1)
        } else if is_branch {
            self.parse_branch(line, depth + 1)
        } else {
            line.parse_rest(parse_command).map(Action::Command)
        };
        match self.diagnostics.report_if_error(action).unwrap_or(Action::Command(T::ONE_FRAME_WAIT))
        {
            // Nested empty loops would take hours to unroll, and never reach the size limit.
            Action::Repeat(Some(_), body) if body.is_empty() => None,
            action => Some(Statement { action, location }),
        }
    }

    fn parse_loop<T: Command>(
        &mut self,
        mut line: Line,
        depth: usize,
    ) -> Result<Action<T>, Diagnostic> {
        let kind = line.parse_rest(|line| {
            Ok(if line.accept("until") {
                LoopKind::Until(parse_condition(line)?)
            } else if line.accept("forever") || line.is_at_end() {
                LoopKind::Counted(None)
            } else {
                LoopKind::Counted(Some(line.parse_integer(1..=u8::MAX)?))
            })
        });
        let body = self.parse_statements(depth);
        self.expect_block_end("repeat", &line.location());
        match kind? {
            LoopKind::Counted(count) => Ok(Action::Repeat(count, body)),
            LoopKind::Until(condition) => build_conditional(condition, vec![body], &line),
        }
    }

    /// Parses `if CONDITION COMMAND`, or an `if` block with its `else` and `end`.
    fn parse_branch<T: Command>(
        &mut self,
        mut line: Line,
        depth: usize,
    ) -> Result<Action<T>, Diagnostic> {
        let (location, is_else_if) = (line.location(), line.keyword() == "else");
        let header = line.parse_rest(|line| {
            let condition = parse_condition(line)?;
            let has_command = !is_else_if && !line.is_at_end();
            Ok((condition, has_command.then(|| parse_command::<T>(line)).transpose()?))
        });
        let condition = match header {
            Ok((condition, Some(command))) => {
                let body = vec![Statement { action: Action::Command(command), location }];
                return build_conditional(condition, vec![body, Vec::new()], &line);
            }
            Err(error) if line.contains_any(get_keywords::<T>()) => return Err(error),
            header => header.map(|(condition, _)| condition),
        };
        let mut bodies = vec![self.parse_statements(depth), Vec::new()];
        let mut has_end = true;
        if let Some(mut else_line) = self.lines.next_if(|line| line.keyword() == "else") {
            else_line.accept("else");
            // An `else if` is a nested `if`, which consumes the `end`.
            has_end = !else_line.clone().accept("if");
            bodies[1] = if has_end {
                self.diagnostics.report_if_error(else_line.expect_end(()));
                self.parse_statements(depth)
            } else {
                self.parse_statement(else_line, depth).into_iter().collect()
            };
        }
        if has_end {
            self.expect_block_end("if", &location);
        }
        build_conditional(condition?, bodies, &line)
    }

    fn expect_block_end(&mut self, keyword: &str, location: &SourceLocation) {
        let result = match self.lines.next_if(|line| line.keyword() == "end") {
            Some(mut line) => line.expect("end").and_then(|()| line.expect_end(())),
            None => Err(location.error(format!("this `{keyword}` has no `end`"))),
        };
        self.diagnostics.report_if_error(result);
    }
}

fn build_conditional<T: Command>(
    condition: Condition,
    bodies: Vec<Vec<Statement<T>>>,
    line: &Line,
) -> Result<Action<T>, Diagnostic> {
    let command = T::from_conditional(condition, bodies).ok_or_else(|| {
        line.location().error("a timeline has no conditions").help("use them under `path NAME`")
    });
    command.map(Action::Command)
}

fn parse_command<T: Command>(line: &mut Line) -> Result<T, Diagnostic> {
    let name = line.parse_name("a command")?;
    if let Some((_, parse)) = T::PARSERS.iter().find(|(keyword, _)| *keyword == name.text) {
        return parse(line);
    }
    let help = if BLOCK_KEYWORDS.contains(&name.text.as_str()) {
        "put it on a line of its own"
    } else if get_keywords::<PathCommand>().any(|keyword| keyword == name.text) {
        "it belongs under `path NAME`"
    } else if get_keywords::<TimelineCommand>().any(|keyword| keyword == name.text) {
        "it belongs under `at column NUMBER`"
    } else {
        let keywords = get_keywords::<T>().chain(BLOCK_KEYWORDS).chain(HEADINGS);
        return Err(name.location.unknown_name_error("command", &name.text, keywords));
    };
    Err(name.location.error(format!("`{}` cannot be used here", name.text)).help(help))
}
