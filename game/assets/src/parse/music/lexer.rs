//! Splits a file into blocks, lines and tokens.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Diagnostics, SourceFile, SourceLocation};

/// The keywords that start a block in a tune.
pub const TUNE_KEYWORDS: [&str; 8] =
    ["tempo", "bar", "echo_fade", "instrument", "pattern", "play", "loop", "once"];

/// Characters that word processors substitute: the characters, their name and the correction.
const TYPOGRAPHIC_CHARACTERS: [(&str, &str, &str); 6] = [
    ("‘’‚“”„«»", "a typographic quote", "remove it: names have no quotes"),
    ("‐‑‒–—−", "a typographic dash", "write `-`"),
    ("…", "an ellipsis", "write `..`"),
    ("×", "a multiplication sign", "write `*`"),
    ("♯", "a sharp sign", "write `#`"),
    ("♭", "a flat sign", "write `b`"),
];

/// A word in lower case, or a part of one.
#[derive(Clone)]
pub struct Token {
    pub text: String,
    file: Arc<SourceFile>,
    start: usize,
}

/// A line that starts with a keyword, and the lines before the next such line. No line is empty.
pub struct Block {
    pub header: Vec<Token>,
    pub body: Vec<Vec<Token>>,
}

pub fn split_blocks(
    file: &Arc<SourceFile>,
    keywords: &[&str],
    diagnostics: &mut Diagnostics,
) -> Vec<Block> {
    let mut blocks = Vec::<Block>::new();
    let mut has_reported = false;
    let mut start = 0;
    for line in file.content.split_inclusive('\n') {
        let tokens = split_line(file, start, line);
        start += line.len();
        let Some(first) = tokens.first() else { continue };
        if keywords.contains(&first.text.as_str()) {
            blocks.push(Block { header: tokens, body: Vec::new() });
        } else if let Some(block) = blocks.last_mut() {
            block.body.push(tokens);
        } else if !std::mem::replace(&mut has_reported, true) {
            diagnostics.add(first.unknown_name_error("keyword", keywords.iter().copied()));
        }
    }
    blocks
}

/// Commas are white space, and a bar line is a token even with no white space around it.
fn split_line(file: &Arc<SourceFile>, start: usize, line: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut push_token = |bytes: Range<usize>| {
        if !bytes.is_empty() {
            // Only ASCII is case-folded, so that byte offsets in a token match those in the file.
            let text = line[bytes.clone()].to_ascii_lowercase();
            tokens.push(Token { text, file: Arc::clone(file), start: start + bytes.start });
        }
    };
    let mut token_start = 0;
    for (offset, character) in line.char_indices().chain([(line.len(), ' ')]) {
        // Inside a token, `#` is a sharp.
        if character == '#' && offset == token_start {
            break;
        } else if character.is_whitespace() || matches!(character, ',' | '|') {
            push_token(token_start..offset);
            token_start = offset + character.len_utf8();
            if character == '|' {
                push_token(offset..token_start);
            }
        }
    }
    tokens
}

/// Returns the second token of `line`, which must be its last. `expected` describes that token.
pub fn get_only_argument<'a>(line: &'a [Token], expected: &str) -> Result<&'a Token, Diagnostic> {
    match line {
        [_, argument] => Ok(argument),
        [first, _, extra, ..] => Err(extra.find_punctuation_error().unwrap_or_else(|| {
            extra.error(format!("`{first}` takes only {expected}, found `{extra}` after it"))
        })),
        _ => Err(line[0].error(format!("`{}` needs {expected}", line[0]))),
    }
}

impl Block {
    pub fn keyword(&self) -> &Token {
        &self.header[0]
    }

    pub fn parse_name(&self) -> Result<&Token, Diagnostic> {
        let name = get_only_argument(&self.header, "a name")?;
        if name.text.chars().all(|character| character.is_alphanumeric() || character == '_') {
            return Ok(name);
        }
        Err(name.find_typographic_error().unwrap_or_else(|| {
            name.error(format!("`{name}` is not a valid name")).help("use letters, digits and `_`")
        }))
    }

    pub fn expect_no_argument(&self) -> Result<(), Diagnostic> {
        let Some(extra) = self.header.get(1) else { return Ok(()) };
        Err(extra.error(format!("`{}` takes no argument, found `{extra}`", self.keyword())))
    }

    /// `keywords` are those that start a block in this file.
    pub fn expect_no_body(&self, keywords: &[&str]) -> Result<(), Diagnostic> {
        let Some(line) = self.body.first() else { return Ok(()) };
        Err(line[0].unknown_name_error("keyword", keywords.iter().copied()))
    }
}

impl Token {
    fn location(&self) -> SourceLocation {
        SourceLocation::span(&self.file, self.start..self.start + self.text.len())
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.location().error(message)
    }

    /// An error for a value of `subject` that is not what `expected` describes.
    pub fn value_error(&self, subject: &str, expected: &str) -> Diagnostic {
        self.find_typographic_error()
            .unwrap_or_else(|| self.error(format!("{subject} must be {expected}, found `{self}`")))
    }

    pub fn unknown_name_error<'a>(
        &self,
        kind: &str,
        known_names: impl IntoIterator<Item = &'a str>,
    ) -> Diagnostic {
        self.find_punctuation_error()
            .unwrap_or_else(|| self.location().unknown_name_error(kind, &self.text, known_names))
    }

    /// Explains an unexpected token by a typographic character in it or a decimal comma before it.
    pub fn find_punctuation_error(&self) -> Option<Diagnostic> {
        self.find_typographic_error().or_else(|| {
            let is_digit = |character: char| character.is_ascii_digit();
            let before = self.file.content[..self.start].strip_suffix(',')?;
            let integer = &before[before.trim_end_matches(is_digit).len()..];
            (!integer.is_empty() && self.text.starts_with(is_digit)).then(|| {
                self.error(format!("`{integer},{self}` has a decimal comma"))
                    .help("all numbers in sound files are whole numbers")
            })
        })
    }

    fn find_typographic_error(&self) -> Option<Diagnostic> {
        TYPOGRAPHIC_CHARACTERS.into_iter().find_map(|(characters, name, correction)| {
            let character = self.text.chars().find(|&other| characters.contains(other))?;
            Some(self.error(format!("`{character}` in `{self}` is {name}")).help(correction))
        })
    }

    fn slice(&self, bytes: Range<usize>) -> Self {
        let start = self.start + bytes.start;
        Self { text: self.text[bytes].into(), file: Arc::clone(&self.file), start }
    }

    /// Returns the part before the first `separator`, and the part after it if there is one.
    pub fn split_once(&self, separator: &str) -> (Self, Option<Self>) {
        let Some(offset) = self.text.find(separator) else { return (self.clone(), None) };
        (self.slice(0..offset), Some(self.slice(offset + separator.len()..self.text.len())))
    }

    /// Returns the part before the first `+` or `-`, and each part that starts with one of them.
    pub fn split_at_signs(&self) -> (Self, Vec<Self>) {
        let signs = self.text.match_indices(['+', '-']).map(|(offset, _)| offset);
        let offsets: Vec<usize> = signs.chain([self.text.len()]).collect();
        let parts = offsets.array_windows().map(|&[start, end]| self.slice(start..end));
        (self.slice(0..offsets[0]), parts.collect())
    }

    /// Returns the token without a suffix such as `*3`, and that count or else 1.
    pub fn split_repeat_count(&self, max_count: usize) -> Result<(Self, usize), Diagnostic> {
        let (token, count) = self.split_once("*");
        let range = 1..=max_count as i32;
        let count = count.map_or(Ok(1), |count| count.parse_number("a repeat count", range))?;
        Ok((token, count as usize))
    }

    /// `subject` names the number in the error message.
    pub fn parse_number(
        &self,
        subject: &str,
        range: RangeInclusive<i32>,
    ) -> Result<i32, Diagnostic> {
        self.text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let (min, max) = range.into_inner();
            self.value_error(subject, &format!("a whole number from {min} to {max}"))
        })
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
