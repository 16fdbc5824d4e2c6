//! Parses the `.path` language: paths for actors, and a level's timeline. `docs/scripts.md` is its
//! manual.

mod blocks;
mod condition;
mod effects;
mod line;
mod path_commands;
mod statement;
mod timeline_commands;

use std::sync::Arc;

use super::Name;
use crate::diagnostic::{Diagnostics, SourceFile, SourceLocation};
use blocks::Parser;
pub use blocks::list_command_names;
pub use condition::{Condition, Predicate};
pub use effects::Effect;
pub use line::MAX_DURATION_FRAMES;
pub use path_commands::{Circle, Direction, Fire, MAX_SPEED, PathCommand, Spawn};
pub use statement::{Action, Statement, visit_commands};
pub use timeline_commands::{TimelineCommand, WORLD_X, WORLD_Y, Wave};

/// The part of a timeline that runs when a column of the map enters the screen.
#[derive(Clone, Debug)]
pub struct Block {
    pub column: u16,
    /// If set, the block also starts once at most this many enemies are left.
    pub max_enemy_count: Option<u8>,
    pub location: SourceLocation,
    pub statements: Vec<Statement<TimelineCommand>>,
}

#[derive(Debug, Default)]
pub struct Script {
    pub paths: Vec<(Name, Vec<Statement<PathCommand>>)>,
    pub blocks: Vec<Block>,
}

/// Parses `file`, and continues after each error.
pub fn parse(file: &Arc<SourceFile>, diagnostics: &mut Diagnostics) -> Script {
    let mut script = Script::default();
    let mut parser = Parser { lines: line::split_lines(file).peekable(), diagnostics };
    while let Some(mut line) = parser.lines.next() {
        let location = line.location();
        if line.accept("path") {
            let name = parser
                .diagnostics
                .report_if_error(line.parse_rest(|line| line.parse_name("a name")));
            let statements = parser.parse_body();
            script.paths.extend(name.map(|name| (name, statements)));
        } else if line.accept("at") {
            let start = parser
                .diagnostics
                .report_if_error(line.parse_rest(timeline_commands::parse_block_start));
            let statements = parser.parse_body();
            script.blocks.extend(start.map(|(column, max_enemy_count)| Block {
                column,
                max_enemy_count,
                location,
                statements,
            }));
        } else {
            let error = location.error("this line is not in a path or at a column");
            parser.diagnostics.add(error.help("start with `path NAME` or `at column NUMBER`"));
            while parser.next_body_line().is_some() {}
        }
    }
    script
}
