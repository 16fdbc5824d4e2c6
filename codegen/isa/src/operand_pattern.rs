use crate::Keyword;

/// The syntax of an operand, independent of the value of its number.
///
/// `(ix + 5)` has all three parts: a keyword, a number and parentheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OperandPattern {
    pub keyword: Option<Keyword>,
    pub has_number: bool,
    pub indirect: bool,
}

impl OperandPattern {
    /// A plain number or address.
    pub const NUMBER: Self = Self { keyword: None, has_number: true, indirect: false };

    /// A register or condition alone.
    pub const fn from_keyword(keyword: Keyword) -> Self {
        Self { keyword: Some(keyword), has_number: false, indirect: false }
    }

    /// Returns the operand as source text, with `number` as the text of its number.
    pub fn format_with(self, number: &str) -> String {
        let inner = match (self.keyword.map(Keyword::name), self.has_number) {
            (Some(name), true) => match number.strip_prefix('-') {
                Some(magnitude) => format!("{name} - {magnitude}"),
                None => format!("{name} + {number}"),
            },
            (Some(name), false) => name.to_owned(),
            (None, _) => number.to_owned(),
        };
        if self.indirect { format!("({inner})") } else { inner }
    }
}
