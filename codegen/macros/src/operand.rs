//! Parses one operand of an instruction.

use crate::expression::Expression;
use crate::tokens::{error, flatten, group, is_punct, is_word};
use proc_macro2::{Delimiter, TokenTree};
use syn::Result;
use xeo3_codegen_isa::{Keyword, OperandPattern};

pub struct Operand<'a> {
    pub tokens: &'a [TokenTree],
    pub value: Expression,
    pub indirect: bool,
    /// The name before `@`.
    pub patch: Option<LabelName>,
}

/// A label where it is declared: `name`, `pub name` or `{ rust }`.
pub struct LabelName {
    pub exported: bool,
    pub token: TokenTree,
}

impl LabelName {
    /// The declaration that `tokens` end with, and the tokens before it.
    pub fn parse_from_end(tokens: &[TokenTree]) -> Option<(Self, &[TokenTree])> {
        let (token, mut before) = tokens.split_last()?;
        let exported = before.last().is_some_and(|word| is_word(word, "pub"));
        if exported {
            before.split_off_last();
        }
        let is_name =
            matches!(token, TokenTree::Ident(_)) || group(token, Delimiter::Brace).is_some();
        is_name.then(|| (Self { exported, token: token.clone() }, before))
    }
}

impl<'a> Operand<'a> {
    pub fn parse(
        tokens: &'a [TokenTree],
        expect_condition: bool,
        statement: &[TokenTree],
    ) -> Result<Self> {
        let parentheses = match tokens {
            [] => return Err(error(statement, "an operand is missing here")),
            [only] => group(only, Delimiter::Parenthesis),
            _ => None,
        };
        let mut inner =
            parentheses.map_or_else(|| tokens.to_vec(), |inner| flatten(inner.stream()));
        let indirect = parentheses.is_some();

        let mut patch = None;
        if let Some(at) = inner.iter().position(|token| is_punct(token, '@')) {
            let (name, before) = LabelName::parse_from_end(&inner[..at])
                .ok_or_else(|| error(&inner[at..=at], "a name must stand before `@`"))?;
            patch = Some(name);
            inner.drain(before.len()..=at);
        }

        let keyword = match &inner[..] {
            [TokenTree::Ident(name)] if patch.is_none() => {
                Keyword::from_name(&name.to_string(), expect_condition)
            }
            [TokenTree::Ident(name), sign, ..]
                if indirect && (is_punct(sign, '+') || is_punct(sign, '-')) =>
            {
                Keyword::from_name(&name.to_string(), false)
                    .filter(|it| matches!(it, Keyword::Reg16(_)))
            }
            _ => None,
        };
        let rest = &inner[usize::from(keyword.is_some())..];
        let value = Expression::parse_after(keyword.map(Expression::Keyword), rest, tokens)?;
        Ok(Self { tokens, value, indirect, patch })
    }

    /// The pattern, unless a braced Rust value decides it.
    pub fn pattern(&self) -> Option<OperandPattern> {
        let is_sum = matches!(self.value, Expression::Binary(..));
        let plain = match *self.value.first_term() {
            Expression::Keyword(keyword) => {
                OperandPattern { has_number: is_sum, ..OperandPattern::from_keyword(keyword) }
            }
            Expression::Braced(_) if self.indirect || !is_sum => return None,
            _ => OperandPattern::NUMBER,
        };
        Some(OperandPattern { indirect: self.indirect, ..plain })
    }

    /// Whether the operand could turn out to have the pattern `legal`.
    pub fn may_be(&self, legal: OperandPattern) -> bool {
        match self.pattern() {
            // `(ix)` also matches `(ix + 0)`.
            Some(pattern) => {
                pattern == legal || OperandPattern { has_number: true, ..pattern } == legal
            }
            None => self.indirect == legal.indirect,
        }
    }
}
