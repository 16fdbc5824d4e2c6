//! XML elements with source locations.

use std::sync::Arc;

use roxmltree::{Document, Node, ParsingOptions};

use crate::diagnostic::{Diagnostic, SourceFile, SourceLocation, truncate};

#[derive(Clone, Copy)]
pub struct Element<'a> {
    file: &'a Arc<SourceFile>,
    node: Node<'a, 'a>,
}

/// Calls `parse` with the root element of `file`, which must be named `root_name`.
pub fn parse_xml_file<T>(
    file: &Arc<SourceFile>,
    root_name: &str,
    parse: impl FnOnce(Element) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let help = format!("save it from Tiled as a {root_name} in XML, not JSON or another format");
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&file.content, options).map_err(|error| {
        SourceLocation::File(file.path.clone()).error(format!("invalid XML: {error}")).help(&help)
    })?;
    let root = Element { file, node: document.root_element() };
    if root.name() != root_name {
        let message = format!("expected a {root_name}, found a {}", truncate(root.name()));
        return Err(root.location().error(message).help(help));
    }
    parse(root)
}

impl<'a> Element<'a> {
    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn file_path(self) -> &'a str {
        &self.file.path
    }

    pub fn elements(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    pub fn children(self, name: &str) -> impl Iterator<Item = Self> {
        self.elements().filter(move |child| child.name() == name)
    }

    pub fn child(self, name: &str) -> Option<Self> {
        self.children(name).next()
    }

    /// The text directly inside the element.
    pub fn content(self) -> String {
        self.node.children().filter(Node::is_text).filter_map(|node| node.text()).collect()
    }

    pub fn get(self, attribute: &str) -> Option<&'a str> {
        self.node.attribute(attribute).map(str::trim)
    }

    pub fn get_integer(self, attribute: &str) -> Result<usize, Diagnostic> {
        let value = self.get(attribute);
        value.and_then(|value| value.parse::<u32>().ok()).map(|it| it as usize).ok_or_else(|| {
            self.attribute_location(attribute).error(match value {
                None => format!("`{attribute}` is missing"),
                Some(value) => {
                    format!("`{attribute}` must be an integer, found `{}`", truncate(value))
                }
            })
        })
    }

    pub fn get_integer_or(self, attribute: &str, default: usize) -> Result<usize, Diagnostic> {
        self.get(attribute).map_or(Ok(default), |_| self.get_integer(attribute))
    }

    /// Whether `attribute` is present with a value other than the number `default`.
    pub fn differs_from(self, attribute: &str, default: f64) -> bool {
        self.get(attribute).is_some_and(|value| value.parse() != Ok(default))
    }

    /// Converts the file name in `attribute` to a path relative to the game directory.
    pub fn get_path(self, attribute: &str) -> Option<String> {
        let is_absolute = |path: &str| path.starts_with('/') || path.contains(':');
        self.get(attribute).map(|path| match is_absolute(path) {
            true => path.into(),
            false => format!("{}/../{path}", self.file_path()),
        })
    }

    pub fn location(self) -> SourceLocation {
        let start = self.node.range().start + "<".len();
        SourceLocation::span(self.file, start..start + self.name().len())
    }

    /// The location of `attribute`, or of the element if it has no such attribute.
    pub fn attribute_location(self, attribute: &str) -> SourceLocation {
        let node = self.node.attribute_node(attribute);
        node.map_or_else(|| self.location(), |node| SourceLocation::span(self.file, node.range()))
    }

    pub fn limit_error(self, items: &str, max_count: usize) -> Diagnostic {
        self.location().error(format!("the map has more than the maximum of {max_count} {items}"))
    }
}
