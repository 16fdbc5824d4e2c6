//! Errors in a program, each with its location in the Rust source.

use crate::Integer;
use std::fmt;

/// A line of Rust source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLocation {
    pub file: &'static str,
    pub line: u32,
}

impl SourceLocation {
    #[track_caller]
    pub(crate) fn caller() -> Self {
        let location = std::panic::Location::caller();
        Self { file: location.file(), line: location.line() }
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// One error in a program, and its location.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub source: SourceLocation,
    pub message: String,
    /// The section that could not be placed, if the error is a lack of memory.
    pub placement_error: Option<PlacementError>,
}

/// A section that does not fit in memory.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlacementError {
    pub name: String,
    pub size: usize,
    /// The banks that it may go in.
    pub banks: Vec<u8>,
    /// The total size of the unplaced sections, less the free bytes in `banks`.
    pub excess: usize,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.source, self.message)
    }
}

/// Every error found, in source order.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Errors(pub Vec<Diagnostic>);

impl Errors {
    pub(crate) fn add(&mut self, source: SourceLocation, message: impl Into<String>) {
        self.0.push(Diagnostic { source, message: message.into(), placement_error: None });
    }

    /// Returns `value` if there are no errors.
    pub(crate) fn into_result<T>(mut self, value: T) -> Result<T, Self> {
        self.0.sort();
        self.0.dedup();
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

/// As `Display`, so that `unwrap` is readable.
impl fmt::Debug for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Errors {}

/// "1 byte", "2 bytes".
pub(crate) fn format_count(count: impl Integer, noun: &str) -> String {
    let count = count.to_i64();
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
