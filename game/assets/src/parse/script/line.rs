//! Splits a script into lines of tokens, and parses values from them.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, SourceFile, SourceLocation};
use crate::parse::Name;

/// Five minutes.
pub const MAX_DURATION_FRAMES: u16 = 15_000;

/// Characters that word processors substitute for `-`.
const DASHES: [char; 6] = ['\u{2010}', '\u{2011}', '\u{2012}', '–', '—', '−'];
/// Characters that word processors substitute for quotes.
const CURLY_QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '«', '»'];

#[derive(Clone)]
struct Token {
    /// In lower case. A string includes its quotes.
    text: String,
    span: Range<usize>,
}

#[derive(Clone)]
pub struct Line {
    file: Arc<SourceFile>,
    /// Never empty.
    tokens: Vec<Token>,
    next_index: usize,
}

/// Returns the lines of `file` that contain at least one token.
pub fn split_lines(file: &Arc<SourceFile>) -> impl Iterator<Item = Line> {
    let content = file.content.as_str();
    content.lines().filter_map(move |line| {
        let to_token = |text: &str| {
            let span = content.substr_range(text).expect("a token is part of its file").into();
            Token { text: text.to_lowercase(), span }
        };
        let tokens: Vec<_> = split_tokens(line).map(to_token).collect();
        (!tokens.is_empty()).then(|| Line { file: Arc::clone(file), tokens, next_index: 0 })
    })
}

/// Splits `line` at white space and commas, up to a comment. A string is one token.
fn split_tokens(mut line: &str) -> impl Iterator<Item = &str> {
    let is_separator = |character: char| character.is_whitespace() || character == ',';
    std::iter::from_fn(move || {
        line = line.trim_start_matches(is_separator);
        let length = match line.strip_prefix('"') {
            Some(string) => string.find('"').map(|end| end + 2),
            None => line.find(|character| is_separator(character) || character == '#'),
        };
        let token;
        (token, line) = line.split_at(length.unwrap_or(line.len()));
        (!token.is_empty()).then_some(token)
    })
}

impl Line {
    pub fn keyword(&self) -> &str {
        &self.tokens[0].text
    }

    fn end_offset(&self) -> usize {
        self.tokens[self.tokens.len() - 1].span.end
    }

    pub fn location(&self) -> SourceLocation {
        SourceLocation::span(&self.file, self.tokens[0].span.start..self.end_offset())
    }

    /// The location of the next token, or of the end of the line.
    pub fn next_location(&self) -> SourceLocation {
        let end = self.end_offset();
        let span = self.tokens.get(self.next_index).map_or(end..end, |token| token.span.clone());
        SourceLocation::span(&self.file, span)
    }

    pub fn is_at_end(&self) -> bool {
        self.next_index == self.tokens.len()
    }

    fn peek(&self) -> Option<&str> {
        self.tokens.get(self.next_index).map(|token| token.text.as_str())
    }

    /// Runs `parse` on the rest of the line, which it must consume.
    ///
    /// A comma between two digits can be a separator or a decimal comma, so the line is also parsed
    /// with decimal points in their place. The comma is reported if only that version is valid, or if
    /// both are and the line separates other numbers with a comma and a space.
    pub fn parse_rest<T>(
        &mut self,
        parse: impl Fn(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        self.reject_typographic_characters()?;
        let parse_all = |line: &mut Self| parse(line).and_then(|value| line.expect_end(value));
        let alternative = self.join_decimal_commas();
        let result = parse_all(self);
        if let Some((mut alternative, span)) = alternative
            && (result.is_err() || self.has_mixed_commas())
            && parse_all(&mut alternative).is_ok()
        {
            let number = &self.file.content[span.clone()];
            let (decimal, pair) = (number.replace(',', "."), number.replace(',', ", "));
            return Err(SourceLocation::span(&self.file, span)
                .error(format!("`{number}` has a decimal comma"))
                .help(format!("write `{decimal}` for one number, or `{pair}` for two")));
        }
        result
    }

    fn reject_typographic_characters(&self) -> Result<(), Diagnostic> {
        for Token { text, span } in &self.tokens {
            let (kind, replacement) = match text.chars().next() {
                Some(character) if DASHES.contains(&character) => ("a dash", "a minus sign, `-`"),
                Some(character) if CURLY_QUOTES.contains(&character) => {
                    ("a curly quote", "straight quotes, `\"`, around text and none around a name")
                }
                _ => continue,
            };
            return Err(SourceLocation::span(&self.file, span.clone())
                .error(format!(
                    "this starts with {kind}, `{}`",
                    &text[..text.ceil_char_boundary(1)]
                ))
                .help(format!("type {replacement}")));
        }
        Ok(())
    }

    /// The text between two numbers, or `None` if either token is not a number.
    fn get_number_separator(&self, left: &Token, right: &Token) -> Option<&str> {
        parse_number(&left.text).and(parse_number(&right.text))?;
        Some(&self.file.content[left.span.end..right.span.start])
    }

    /// Returns a copy in which each `1,5` is `1.5`, and the span of the first such number.
    fn join_decimal_commas(&self) -> Option<(Self, Range<usize>)> {
        let (mut tokens, mut first_span) = (Vec::<Token>::new(), None);
        for token in &self.tokens {
            match tokens.last_mut() {
                Some(last)
                    if self.get_number_separator(last, token) == Some(",")
                        && parse_number(&format!("{}.{}", last.text, token.text)).is_some() =>
                {
                    last.text = format!("{}.{}", last.text, token.text);
                    last.span.end = token.span.end;
                    first_span.get_or_insert(last.span.clone());
                }
                _ => tokens.push(token.clone()),
            }
        }
        Some((Self { file: Arc::clone(&self.file), tokens, ..*self }, first_span?))
    }

    /// Whether a comma and a space separate two numbers, and no bare comma is clearly a separator.
    fn has_mixed_commas(&self) -> bool {
        let mut has_spaced_comma = false;
        for [left, right] in self.tokens.array_windows() {
            match self.get_number_separator(left, right) {
                Some(",") if right.text.starts_with('-') => return false,
                Some(separator) => has_spaced_comma |= separator != "," && separator.contains(','),
                None => {}
            }
        }
        has_spaced_comma
    }

    pub fn expected_error(&self, expected: &str) -> Diagnostic {
        let found = self.peek().map_or("the end of the line".into(), |text| format!("`{text}`"));
        self.next_location().error(format!("expected {expected}, found {found}"))
    }

    /// Consumes the next token if it is `keyword`.
    pub fn accept(&mut self, keyword: &str) -> bool {
        let is_match = self.peek() == Some(keyword);
        self.next_index += usize::from(is_match);
        is_match
    }

    pub fn expect(&mut self, keyword: &str) -> Result<(), Diagnostic> {
        if self.accept(keyword) {
            Ok(())
        } else {
            Err(self.expected_error(&format!("`{keyword}`")))
        }
    }

    /// Returns `value` if no token is left.
    pub fn expect_end<T>(&self, value: T) -> Result<T, Diagnostic> {
        if self.is_at_end() { Ok(value) } else { Err(self.expected_error("the end of the line")) }
    }

    pub fn parse_name(&mut self, expected: &str) -> Result<Name, Diagnostic> {
        let text = self.peek().filter(|_| !self.has_number());
        let text = text.ok_or_else(|| self.expected_error(expected))?;
        if text.starts_with('"') {
            return Err(self.expected_error(expected).help("write it without quotes"));
        }
        let name = Name { text: text.into(), location: self.next_location() };
        self.next_index += 1;
        Ok(name)
    }

    /// Parses `on PATH`, if it comes next.
    pub fn parse_path_option(&mut self) -> Result<Option<Name>, Diagnostic> {
        self.accept("on").then(|| self.parse_name("a path")).transpose()
    }

    /// Parses a string, and returns it without its quotes.
    pub fn parse_string(&mut self) -> Result<String, Diagnostic> {
        let text = self.peek().and_then(|text| text.strip_circumfix('"', '"'));
        let text = text.ok_or_else(|| self.expected_error("text between straight quotes"))?.into();
        self.next_index += 1;
        Ok(text)
    }

    /// Parses one of `keywords`. An error calls them by `category`.
    pub fn parse_keyword(
        &mut self,
        category: &str,
        keywords: &[&'static str],
    ) -> Result<&'static str, Diagnostic> {
        let name = self.parse_name(&format!("one of `{}`", keywords.join("`, `")))?;
        let keyword = keywords.iter().copied().find(|keyword| *keyword == name.text);
        keyword.ok_or_else(|| {
            name.location.unknown_name_error(category, &name.text, keywords.iter().copied())
        })
    }

    /// Calls `parse_value` for each option up to the end of the line. Rejects a repeated option.
    pub fn parse_options(
        &mut self,
        keywords: &[&'static str],
        mut parse_value: impl FnMut(&'static str, &mut Self) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let mut seen = Vec::new();
        while !self.is_at_end() {
            let location = self.next_location();
            let option = self.parse_keyword("option", keywords)?;
            if seen.contains(&option) {
                return Err(location.error(format!("`{option}` is given twice")));
            }
            seen.push(option);
            parse_value(option, self)?;
        }
        Ok(())
    }

    pub fn contains_any<'a>(&self, keywords: impl IntoIterator<Item = &'a str>) -> bool {
        keywords.into_iter().any(|keyword| self.tokens.iter().any(|token| token.text == keyword))
    }

    pub fn reject_combination(&self, first: &str, second: &str) -> Result<(), Diagnostic> {
        if self.contains_any([first]) && self.contains_any([second]) {
            return Err(self.location().error(format!("choose either `{first}` or `{second}`")));
        }
        Ok(())
    }

    pub fn has_number(&self) -> bool {
        self.peek().and_then(parse_number).is_some()
    }

    /// The error for a next token that is not `allowed`. It names the last keyword before it.
    pub fn range_error(&self, allowed: impl Display) -> Diagnostic {
        let mut previous = self.tokens[..self.next_index].iter().map(|token| token.text.as_str());
        let key = previous.rfind(|text| parse_number(text).is_none()).unwrap_or_default();
        let found = self.peek().unwrap_or_default();
        self.next_location().error(format!("`{key}` takes {allowed}, found {found}"))
    }

    /// Parses a number. `convert` returns `None` for one that is not `allowed`.
    pub fn parse_number_with<T>(
        &mut self,
        allowed: impl Display,
        convert: impl FnOnce(f64) -> Option<T>,
    ) -> Result<T, Diagnostic> {
        let number = self.peek().and_then(parse_number);
        let number = number.ok_or_else(|| self.expected_error(&allowed.to_string()))?;
        let value = convert(number).ok_or_else(|| self.range_error(allowed))?;
        self.next_index += 1;
        Ok(value)
    }

    pub fn parse_real(&mut self, range: RangeInclusive<f64>) -> Result<f64, Diagnostic> {
        self.parse_number_with(
            format_args!("a number from {} to {}", range.start(), range.end()),
            |number| range.contains(&number).then_some(number),
        )
    }

    /// Parses two numbers from `-max` to `max`.
    pub fn parse_vector(&mut self, max: f64) -> Result<[f64; 2], Diagnostic> {
        Ok([self.parse_real(-max..=max)?, self.parse_real(-max..=max)?])
    }

    pub fn parse_integer<T>(&mut self, range: RangeInclusive<T>) -> Result<T, Diagnostic>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        self.parse_number_with(
            format_args!("a whole number from {} to {}", range.start(), range.end()),
            |number| {
                let value = T::try_from(number as i64).ok()?;
                (number.fract() == 0.0 && range.contains(&value)).then_some(value)
            },
        )
    }

    pub fn parse_frame_count(&mut self) -> Result<u16, Diagnostic> {
        self.parse_integer(1..=MAX_DURATION_FRAMES)
    }

    /// Parses `for FRAMES`.
    pub fn parse_duration(&mut self) -> Result<u16, Diagnostic> {
        self.expect("for")?;
        self.parse_frame_count()
    }

    /// Removes a `%` from the end of the next token.
    pub fn strip_percent_sign(&mut self) {
        if let Some(token) = self.tokens.get_mut(self.next_index) {
            token.text.truncate(token.text.trim_end_matches('%').len());
        }
    }
}

fn parse_number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
