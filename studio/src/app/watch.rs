//! Rebuilds the program when a source is saved.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use xeo3_assets::diagnostic::{Diagnostic, Diagnostics};
use xeo3_assets::source_tree::SourceTree;

use super::program::{BuildTarget, Program, ResumePoint};

pub const POLL_INTERVAL: Duration = Duration::from_millis(30);

/// Polls the sizes and modification times of the sources, which works with every editor and file
/// system.
pub struct Watch {
    game_directory: PathBuf,
    target: BuildTarget,
    source_tree: Result<SourceTree, Diagnostic>,
}

impl Watch {
    /// Call it before the first build, so that no save is missed.
    pub fn new(game_directory: PathBuf, target: BuildTarget) -> Self {
        Self { source_tree: SourceTree::open(&game_directory), game_directory, target }
    }

    /// The result of a rebuild, if a source has changed since the previous call.
    pub fn poll(&mut self, resume_point: Option<ResumePoint>) -> Option<Result<Program>> {
        let current = SourceTree::open(&self.game_directory);
        if current == self.source_tree {
            return None;
        }
        self.source_tree = current;
        let result = match &self.source_tree {
            Ok(source_tree) => self.target.build(source_tree, resume_point),
            Err(diagnostic) => Err(Diagnostics::from(diagnostic.clone()).into()),
        };
        // If a file changed during the build, the next call rebuilds.
        (SourceTree::open(&self.game_directory) == self.source_tree).then_some(result)
    }
}
