//! Generates const assertions that constants fit their fields.
//!
//! A macro cannot resolve names, so it identifies constants by Rust's naming conventions:
//! `UPPER_CASE` names and `Record::field` paths. The linker checks all other values.

use crate::expression::Expression;
use crate::tokens::{error, is_punct, is_word, join, to_rust_value};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use std::collections::HashSet;
use syn::Result;
use xeo3_codegen_isa::Field;

/// The checks that one macro call leaves to rustc.
#[derive(Default)]
pub struct RangeChecks {
    messages: HashSet<String>,
    checks: TokenStream,
}

impl RangeChecks {
    pub fn add(&mut self, value: &Expression, field: Field, tokens: &[TokenTree]) -> Result<()> {
        if let Some(number) = evaluate_literal(value) {
            return match field.holds(number) {
                true => Ok(()),
                false => Err(error(tokens, field.format_range_error(number))),
            };
        }
        if !is_constant(value) {
            return Ok(());
        }
        let message = field.format_range_error(format_args!("`{}`", join(tokens)));
        if self.messages.insert(message.clone()) {
            // rustc reports the whole macro call unless the failing call has the span of the user's
            // tokens.
            let span = tokens[0].span();
            let (value, field) = (generate_evaluation(value, span), generate_variant(field, span));
            self.checks
                .extend(quote_spanned!(span=> #value.assert_fits(__z80::Field::#field, #message);));
        }
        Ok(())
    }

    /// An item, which even `cargo check` evaluates.
    pub fn into_item(self) -> Option<TokenStream> {
        self.into_block().map(|block| quote!(const _: () = #block;))
    }

    /// A statement, which may use the generics of the function around it.
    pub fn into_inline_const(self) -> Option<TokenStream> {
        self.into_block().map(|block| quote!(const #block;))
    }

    fn into_block(self) -> Option<TokenStream> {
        let checks = self.checks;
        (!checks.is_empty()).then(|| quote!({ use ::xeo3_codegen::expansion as __z80; #checks }))
    }
}

/// The value of literals, or of the offset in `ix + literals`.
fn evaluate_literal(value: &Expression) -> Option<i64> {
    match value {
        Expression::Keyword(_) => Some(0),
        Expression::Binary(operator, sides) => {
            operator.apply(evaluate_literal(&sides[0])?, sides[1].literal_value()?)
        }
        _ => value.literal_value(),
    }
}

fn is_constant(value: &Expression) -> bool {
    match value {
        Expression::Integer(_) | Expression::Keyword(_) => true,
        Expression::Braced(_) => false,
        Expression::Unary(_, inner) => is_constant(inner),
        Expression::Binary(_, sides) => sides.iter().all(is_constant),
        Expression::Rust(term) => {
            let tokens = term.split(|token| is_word(token, "as")).next().unwrap_or_default();
            let is_path = tokens
                .iter()
                .all(|token| matches!(token, TokenTree::Ident(_)) || is_punct(token, ':'));
            let capitalised = |token: &TokenTree| token.to_string().starts_with(char::is_uppercase);
            is_path && tokens.iter().any(capitalised)
        }
    }
}

/// A const expression of type `Known`.
fn generate_evaluation(value: &Expression, span: Span) -> TokenStream {
    match value {
        Expression::Integer(number) => quote_spanned!(span=> __z80::Known(Some(#number))),
        Expression::Keyword(_) | Expression::Braced(_) => {
            quote_spanned!(span=> __z80::Known(Some(0)))
        }
        Expression::Rust(term) => {
            let term = to_rust_value(term);
            quote_spanned!(span=> __z80::Probe(&#term).known())
        }
        Expression::Unary(operator, inner) => {
            let (inner, operator) =
                (generate_evaluation(inner, span), generate_variant(operator, span));
            quote_spanned!(span=> #inner.unary(__z80::UnaryOp::#operator))
        }
        Expression::Binary(operator, sides) => {
            let [left, right] = sides.each_ref().map(|side| generate_evaluation(side, span));
            let operator = generate_variant(operator, span);
            quote_spanned!(span=> #left.binary(__z80::BinaryOp::#operator, #right))
        }
    }
}

fn generate_variant(value: impl std::fmt::Debug, span: Span) -> Ident {
    Ident::new(&format!("{value:?}"), span)
}
