//! Reads typed, range-checked values from TOML files. Every error names the key and the value.
//!
//! The getters of [`Table`] report an error and continue, so that one build lists every bad value.
//! A key that no getter asked for is an error too: call every getter before returning with `?`.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Name;
use crate::diagnostic::{
    Diagnostic, Diagnostics, SourceFile, SourceLocation, find_similar_name, truncate,
};
use crate::source_tree::SourceTree;

/// An integer type that a setting can have.
pub trait Integer: TryFrom<i64> + PartialOrd + Display + Copy {}
impl<T: TryFrom<i64> + PartialOrd + Display + Copy> Integer for T {}

/// Calls `parse` with the root table of the file `path`.
pub fn parse_toml_file<T>(
    source_tree: &SourceTree,
    path: &str,
    diagnostics: &mut Diagnostics,
    parse: impl FnOnce(&mut Table) -> Option<T>,
) -> Option<T> {
    let file = diagnostics
        .report_if_error(source_tree.read_text(path, &SourceLocation::File(path.into())))?;
    // Letter case is insignificant. ASCII conversion keeps the byte offsets of spans valid.
    let lower_case = file.content.to_ascii_lowercase();
    let root = diagnostics
        .run_check(|| DeTable::parse(&lower_case).map_err(|error| syntax_error(&file, &error)))?;
    let root = Spanned::new(0..0, DeValue::Table(root.into_inner()));
    Value { file: &file, key: String::new(), raw: &root }.parse_table(diagnostics, parse)
}

/// Names the cause of the syntax errors that word processors and other locales produce.
fn syntax_error(file: &Arc<SourceFile>, error: &toml::de::Error) -> Diagnostic {
    let span = error.span().unwrap_or(0..0);
    let location = SourceLocation::span(file, span.clone());
    let line = location.line().and_then(|number| file.content.lines().nth(number - 1));
    let code = line.and_then(|line| line.split('#').next()).unwrap_or_default();
    let (key, value) = code.split_once('=').unwrap_or((code, ""));
    let (key, value) = (truncate(key.trim()), truncate(value.trim()));
    let is_grouped_number = value.split([',', ' ']).count() > 1
        && value.chars().all(|it| it.is_ascii_digit() || "-, ".contains(it));
    let message = error.message();
    let (message, help) = match code.chars().find(|it| "\u{A0}\u{202F}“”„‘’«»–—−".contains(*it))
    {
        _ if message.starts_with("duplicate key") => {
            let key = file.content.get(span).unwrap_or(key);
            (format!("`{}` is defined twice", truncate(key)), "remove or rename one of them")
        }
        _ if code.trim_start().starts_with("```") => {
            ("this line is a Markdown code fence".into(), "delete it, and the closing fence")
        }
        Some('\u{A0}' | '\u{202F}') => {
            ("this line has a non-breaking space".into(), "replace it with an ordinary space")
        }
        Some(dash @ ('–' | '—' | '−')) => {
            (format!("`{key}` has the typographic dash `{dash}`"), "replace it with the minus `-`")
        }
        Some(quote) => (
            format!("`{key}` has the typographic quote `{quote}`"),
            "replace it with the straight quote `\"`",
        ),
        None if is_grouped_number => (
            format!("`{key}` has a comma or a space in the number `{value}`"),
            "write an integer without separators, or a list in square brackets",
        ),
        None if value.starts_with('"') && value.contains('\\') => {
            (format!("`{key}` has a backslash in {value}"), "separate directories with `/`")
        }
        None => return location.error(message),
    };
    location.error(message).help(help)
}

/// The value of one key, or one element of an array.
pub struct Value<'a> {
    file: &'a Arc<SourceFile>,
    /// The dotted path from the file's root, such as `ship.speed`.
    key: String,
    raw: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    pub fn location(&self) -> SourceLocation {
        SourceLocation::span(self.file, self.raw.span())
    }

    /// An error whose message is the key followed by `predicate`.
    pub fn error(&self, predicate: impl Display) -> Diagnostic {
        self.location().error(format!("`{}` {predicate}", truncate(&self.key)))
    }

    /// An error that says what the value must be, and what was found.
    pub fn mismatch_error(&self, expected: impl Display) -> Diagnostic {
        let found = match self.raw.get_ref() {
            DeValue::Table(_) => "a table",
            _ => truncate(self.source_text().lines().next().unwrap_or_default()),
        };
        self.error(format_args!("must be {expected}, found {found}"))
    }

    fn source_text(&self) -> &str {
        &self.file.content[self.raw.span()]
    }

    pub fn to_integer<T: Integer>(&self, range: RangeInclusive<T>) -> Result<T, Diagnostic> {
        let integer = self.raw.get_ref().as_integer();
        let value = integer.and_then(|it| i64::from_str_radix(it.as_str(), it.radix()).ok());
        value.and_then(|it| T::try_from(it).ok()).filter(|it| range.contains(it)).ok_or_else(|| {
            let (min, max) = (range.start(), range.end());
            if min == max {
                return self.mismatch_error(min);
            }
            self.mismatch_error(format_args!("an integer from {min} to {max}"))
        })
    }

    pub fn to_boolean(&self) -> Result<bool, Diagnostic> {
        self.raw.get_ref().as_bool().ok_or_else(|| self.mismatch_error("`true` or `false`"))
    }

    /// A string in its original letter case.
    pub fn to_text(&self) -> Result<String, Diagnostic> {
        let original = DeValue::parse(self.source_text()).ok();
        let text = original.as_ref().and_then(|value| value.get_ref().as_str());
        let text = text.or(self.raw.get_ref().as_str());
        text.map(String::from).ok_or_else(|| self.mismatch_error("a string in quotes"))
    }

    pub fn to_name(&self) -> Result<Name, Diagnostic> {
        let text = self.to_text()?.trim().to_lowercase();
        if text.contains(char::is_control) {
            let error = self.error(format_args!("has a backslash in {}", self.source_text()));
            return Err(error.help("separate directories with `/`"));
        }
        if text.is_empty() {
            return Err(self.mismatch_error("a name"));
        }
        Ok(Name { text, location: self.location() })
    }

    /// The value that `choices` pairs with this name.
    pub fn to_choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Diagnostic> {
        let name = self.to_name()?.text;
        let found = choices.iter().find(|(choice, _)| *choice == name);
        found.map(|(_, value)| *value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(choice, _)| *choice).collect();
            let error = self.mismatch_error(format_args!("one of {}", names.join(", ")));
            match find_similar_name(&name, names) {
                Some(similar) => error.help(format!("did you mean `{similar}`?")),
                None => error,
            }
        })
    }

    /// The elements of an array whose length is in `lengths`.
    pub fn to_list(&self, lengths: RangeInclusive<usize>) -> Result<Vec<Self>, Diagnostic> {
        let array = self.raw.get_ref().as_array();
        let array = array.ok_or_else(|| self.mismatch_error("a list in square brackets"))?;
        if !lengths.contains(&array.len()) {
            let (min, max) = lengths.into_inner();
            let expected = match (min, max) {
                (1, 1) => "1 item".into(),
                _ if min == max => format!("{min} items"),
                _ => format!("from {min} to {max} items"),
            };
            return Err(self.error(format_args!("must have {expected}, found {}", array.len())));
        }
        Ok(array.iter().map(|raw| Self { file: self.file, key: self.key.clone(), raw }).collect())
    }

    pub fn to_pair<T: Integer>(&self, range: RangeInclusive<T>) -> Result<[T; 2], Diagnostic> {
        let items = self.to_list(2..=2)?;
        Ok([items[0].to_integer(range.clone())?, items[1].to_integer(range)?])
    }

    /// Calls `parse` with this value as a table, then reports its unknown and missing keys.
    pub fn parse_table<T>(
        &self,
        diagnostics: &mut Diagnostics,
        parse: impl FnOnce(&mut Table) -> Option<T>,
    ) -> Option<T> {
        let entries = self.raw.get_ref().as_table();
        let entries =
            diagnostics.report_if_error(entries.ok_or_else(|| self.mismatch_error("a table")))?;
        let (known_keys, missing_keys, has_named_entries) = Default::default();
        let mut table = Table {
            value: self,
            entries,
            known_keys,
            missing_keys,
            has_named_entries,
            diagnostics,
        };
        let result = parse(&mut table);
        table.check_keys();
        result
    }

    pub fn is_list(&self) -> bool {
        self.raw.get_ref().is_array()
    }

    pub fn is_table(&self) -> bool {
        self.raw.get_ref().is_table()
    }
}

pub struct Table<'a> {
    value: &'a Value<'a>,
    entries: &'a DeTable<'a>,
    /// The keys that getters have asked for.
    known_keys: Vec<&'static str>,
    missing_keys: Vec<&'static str>,
    /// Whether its keys are user-defined names, so that none is unknown.
    has_named_entries: bool,
    pub diagnostics: &'a mut Diagnostics,
}

impl<'a> Table<'a> {
    fn qualify_key(&self, key: &str) -> String {
        if self.value.key.is_empty() { key.into() } else { format!("{}.{key}", self.value.key) }
    }

    pub fn file_location(&self) -> SourceLocation {
        SourceLocation::File(self.value.file.path.clone())
    }

    pub fn get(&mut self, key: &'static str) -> Option<Value<'a>> {
        self.known_keys.push(key);
        let raw = self.entries.get(key)?;
        Some(Value { file: self.value.file, key: self.qualify_key(key), raw })
    }

    pub fn get_required(&mut self, key: &'static str) -> Option<Value<'a>> {
        let value = self.get(key);
        self.missing_keys.extend(value.is_none().then_some(key));
        value
    }

    /// `None` if `key` is absent or `convert` fails.
    pub fn optional<T>(
        &mut self,
        key: &'static str,
        convert: impl FnOnce(&Value<'a>) -> Result<T, Diagnostic>,
    ) -> Option<T> {
        let value = self.get(key)?;
        self.diagnostics.run_check(|| convert(&value))
    }

    /// `None` only after an error.
    pub fn required<T>(
        &mut self,
        key: &'static str,
        convert: impl FnOnce(&Value<'a>) -> Result<T, Diagnostic>,
    ) -> Option<T> {
        let value = self.get_required(key)?;
        self.diagnostics.run_check(|| convert(&value))
    }

    /// A required integer. After an error it returns the start of `range`.
    pub fn integer<T: Integer>(&mut self, key: &'static str, range: RangeInclusive<T>) -> T {
        let fallback = *range.start();
        self.required(key, |value| value.to_integer(range)).unwrap_or(fallback)
    }

    pub fn integer_or<T: Integer>(
        &mut self,
        key: &'static str,
        range: RangeInclusive<T>,
        default: T,
    ) -> T {
        self.optional(key, |value| value.to_integer(range)).unwrap_or(default)
    }

    pub fn boolean_or(&mut self, key: &'static str, default: bool) -> bool {
        self.optional(key, Value::to_boolean).unwrap_or(default)
    }

    /// A required table.
    pub fn table<T>(
        &mut self,
        key: &'static str,
        parse: impl FnOnce(&mut Table) -> Option<T>,
    ) -> Option<T> {
        self.get_required(key)?.parse_table(self.diagnostics, parse)
    }

    /// A table whose keys all have defaults. If it is absent, `parse` gets an empty table.
    pub fn optional_table<T>(
        &mut self,
        key: &'static str,
        parse: impl FnOnce(&mut Table) -> Option<T>,
    ) -> Option<T> {
        let empty = Spanned::new(0..0, DeValue::Table(DeTable::new()));
        let default = Value { file: self.value.file, key: self.qualify_key(key), raw: &empty };
        self.get(key).unwrap_or(default).parse_table(self.diagnostics, parse)
    }

    /// Every entry in file order, for a table whose keys are user-defined names.
    pub fn named_entries(&mut self) -> Vec<(Name, Value<'a>)> {
        self.has_named_entries = true;
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        let file = self.value.file;
        let entries = entries.into_iter().map(|(key, raw)| {
            let location = SourceLocation::span(file, key.span());
            let value = Value { file, key: self.qualify_key(key.get_ref()), raw };
            (Name { text: key.get_ref().to_lowercase(), location }, value)
        });
        entries.collect()
    }

    fn check_keys(&mut self) {
        if self.has_named_entries {
            return;
        }
        let mut known_keys = std::mem::take(&mut self.known_keys);
        known_keys.dedup();
        for (name, _) in self.named_entries() {
            if !known_keys.contains(&name.text.as_str()) {
                // A misspelt required key is one error, not two.
                let similar = find_similar_name(&name.text, known_keys.iter().copied());
                self.missing_keys.retain(|key| Some(*key) != similar);
                let known_keys = known_keys.iter().copied();
                self.diagnostics
                    .add(name.location.unknown_name_error("setting", &name.text, known_keys));
            }
        }
        for key in std::mem::take(&mut self.missing_keys) {
            let message = format!("`{}` is missing", self.qualify_key(key));
            self.diagnostics.add(self.value.location().error(message));
        }
    }
}
