//! Errors and warnings about a game's sources, formatted like rustc's.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// A text file, with its path relative to the game directory.
#[derive(Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub path: String,
    pub content: String,
}

/// What a diagnostic points to: a file, a byte range of text, a pixel or a map cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SourceLocation {
    File(String),
    Span(Arc<SourceFile>, Range<usize>),
    Pixel { path: String, x: u32, y: u32 },
    Cell { path: String, column: usize, row: usize },
}

impl SourceLocation {
    pub fn span(text: &Arc<SourceFile>, bytes: Range<usize>) -> Self {
        let content = &text.content;
        let start = content.floor_char_boundary(bytes.start);
        Self::Span(Arc::clone(text), start..content.ceil_char_boundary(bytes.end).max(start))
    }

    /// The file's path, relative to the game directory.
    pub fn file(&self) -> &str {
        match self {
            Self::Span(text, _) => &text.path,
            Self::File(path) | Self::Pixel { path, .. } | Self::Cell { path, .. } => path,
        }
    }

    /// The line number, from 1, of a location in a text file.
    pub fn line(&self) -> Option<usize> {
        let Self::Span(text, bytes) = self else { return None };
        Some(text.content[..bytes.start].matches('\n').count() + 1)
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Error,
            message: message.into(),
            location: self.clone(),
            help: None,
        }
    }

    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..self.error(message) }
    }

    pub fn out_of_range<T: fmt::Display>(
        &self,
        value: impl fmt::Display,
        range: &RangeInclusive<T>,
    ) -> Diagnostic {
        self.error(format!("{value} is out of range")).help(format!(
            "it must be from {} to {}",
            range.start(),
            range.end()
        ))
    }

    /// An error for a `name` that is not one of `known_names`, which suggests the most similar.
    pub fn unknown_name_error<'a>(
        &self,
        category: &str,
        name: &str,
        known_names: impl IntoIterator<Item = &'a str>,
    ) -> Diagnostic {
        const MAX_LISTED_NAMES: usize = 24;
        let known_names: Vec<&str> = known_names.into_iter().collect();
        let diagnostic = self.error(format!("there is no {category} `{}`", truncate(name)));
        match find_similar_name(name, known_names.iter().copied()) {
            Some(similar) => diagnostic.help(format!("did you mean `{similar}`?")),
            None if (1..=MAX_LISTED_NAMES).contains(&known_names.len()) => {
                diagnostic.help(format!("choose from: {}", known_names.join(", ")))
            }
            None => diagnostic,
        }
    }
}

/// "`subject` 130 `unit`, which is 3 more than the limit of 127".
pub fn format_excess(subject: &str, total: usize, unit: &str, limit: usize) -> String {
    format!("{subject} {total} {unit}, which is {} more than the limit of {limit}", total - limit)
}

/// Shortens user text to a length that a message can quote.
pub fn truncate(text: &str) -> &str {
    const MAX_QUOTED_BYTES: usize = 100;
    &text[..text.floor_char_boundary(MAX_QUOTED_BYTES)]
}

/// The candidate with the smallest edit distance to `name`, if that is at most a third of its length.
pub fn find_similar_name<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = truncate(name);
    let max_distance = name.len().div_ceil(3);
    let candidates =
        candidates.into_iter().filter(|it| it.len().abs_diff(name.len()) <= max_distance);
    let distances = candidates.map(|candidate| (strsim::osa_distance(name, candidate), candidate));
    let (distance, candidate) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance <= max_distance).then_some(candidate)
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => f.write_str(path),
            Self::Span(text, _) => write!(f, "{}:{}", text.path, self.line().unwrap_or(1)),
            Self::Pixel { path, x, y } => write!(f, "{path}, pixel x {x}, y {y}"),
            Self::Cell { path, column, row } => write!(f, "{path}, column {column}, row {row}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub location: SourceLocation,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
    /// Sets the text that says how to fix it.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&self.message));
        group = match &self.location {
            SourceLocation::Span(text, bytes) => group.element(
                Snippet::source(&text.content)
                    .path(&text.path)
                    .annotation(AnnotationKind::Primary.span(bytes.clone())),
            ),
            location => group.element(Origin::path(location.to_string())),
        };
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

impl std::error::Error for Diagnostic {}

/// Collects diagnostics, so that one build reports several.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// The maximum number of errors, and of warnings. Further ones are discarded.
    const MAX_COUNT: usize = 20;

    pub fn add(&mut self, diagnostic: Diagnostic) {
        if !self.is_full(diagnostic.severity) && !self.0.contains(&diagnostic) {
            self.0.push(diagnostic);
        }
    }

    fn is_full(&self, severity: Severity) -> bool {
        self.0.iter().filter(|other| other.severity == severity).count() >= Self::MAX_COUNT
    }

    /// Returns the value of `result`, or adds its error.
    pub fn report_if_error<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|diagnostic| self.add(diagnostic)).ok()
    }

    /// Like [`Self::report_if_error`], but skips `check` if its error would be discarded. Use it in loops over
    /// user input, because an error can be slow to construct: a suggestion compares every name.
    pub fn run_check<T>(&mut self, check: impl FnOnce() -> Result<T, Diagnostic>) -> Option<T> {
        if self.is_full(Severity::Error) { None } else { self.report_if_error(check()) }
    }

    pub fn extend(&mut self, more: Self) {
        more.0.into_iter().for_each(|diagnostic| self.add(diagnostic));
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter()
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|diagnostic| writeln!(f, "{diagnostic}\n"))?;
        if self.is_full(Severity::Error) {
            writeln!(f, "stopped after {} errors", Self::MAX_COUNT)?;
        }
        Ok(())
    }
}

impl std::error::Error for Diagnostics {}
