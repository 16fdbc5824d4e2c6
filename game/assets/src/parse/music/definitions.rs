//! Tables of named instruments, effects and patterns.

use super::lexer::{Block, Token};
use crate::diagnostic::{Diagnostic, Diagnostics};

/// Definitions by name, in source order. A definition with errors is `None`.
pub type Definitions<T> = Vec<(String, Option<T>)>;

/// Reads each block whose header is `keyword` and a name.
pub fn read_definitions<T>(
    blocks: &[Block],
    keyword: &str,
    max_count: usize,
    diagnostics: &mut Diagnostics,
    mut read_block: impl FnMut(&Block, &mut Diagnostics) -> Option<T>,
) -> Definitions<T> {
    let mut definitions = Definitions::new();
    let blocks = blocks.iter().filter(|block| block.keyword().text == keyword);
    for block in blocks.clone() {
        let Some(name) = diagnostics.report_if_error(block.parse_name()) else { continue };
        if definitions.len() == max_count {
            let count = blocks.count();
            diagnostics.add(
                name.error(format!("this file has {count} {keyword}s, maximum is {max_count}")),
            );
            break;
        } else if definitions.iter().any(|(other, _)| *other == name.text) {
            diagnostics.add(name.error(format!("the {keyword} `{name}` is defined twice")));
        } else {
            definitions.push((name.text.clone(), read_block(block, diagnostics)));
        }
    }
    definitions
}

/// Returns the definition of `name`, or `None` if that definition has errors.
pub fn find_definition<'a, T>(
    kind: &str,
    name: &Token,
    definitions: &'a Definitions<T>,
) -> Result<Option<&'a T>, Diagnostic> {
    match definitions.iter().find(|(other, _)| *other == name.text) {
        Some((_, definition)) => Ok(definition.as_ref()),
        None => {
            Err(name.unknown_name_error(kind, definitions.iter().map(|(name, _)| name.as_str())))
        }
    }
}
