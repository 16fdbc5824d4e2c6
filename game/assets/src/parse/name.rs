//! The names by which sources define and refer to things.

use crate::diagnostic::{Diagnostic, SourceLocation};

/// A name in lower case, and where it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: String,
    pub location: SourceLocation,
}

impl Name {
    /// Checks that this is one of the `known_names` of a `category`, such as "tune".
    pub fn check_known<'a>(
        &self,
        category: &str,
        known_names: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<(), Diagnostic> {
        if known_names.clone().any(|name| name == self.text) {
            return Ok(());
        }
        Err(self.location.unknown_name_error(category, &self.text, known_names))
    }
}
