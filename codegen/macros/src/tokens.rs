//! Predicates and helpers for token sequences.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::Error;

/// The top-level tokens of a stream.
pub fn flatten(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

pub fn join(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub fn group(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// The parts between commas. A comma may trail.
pub fn split_at_commas(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let mut parts: Vec<_> = tokens.split(|token| is_punct(token, ',')).collect();
    parts.pop_if(|last| last.is_empty());
    parts
}

/// The iterator in `..iterator`.
pub fn parse_spread(tokens: &[TokenTree]) -> Option<TokenStream> {
    match tokens {
        [one, two, rest @ ..] if is_punct(one, '.') && is_punct(two, '.') => {
            Some(to_rust_value(rest))
        }
        _ => None,
    }
}

/// An error that underlines all of `tokens`.
pub fn error(tokens: &[TokenTree], message: impl std::fmt::Display) -> Error {
    Error::new_spanned(join(tokens), message)
}

/// Returns a span for generated code: errors point at `source`, and lints are suppressed.
pub fn get_generated_span(source: Span) -> Span {
    Span::call_site().located_at(source)
}

/// Converts a label to a Rust identifier. A label can be a Rust keyword, such as `loop`.
pub fn to_rust_name(name: &Ident) -> Ident {
    const KEYWORDS: &str =
        "box break continue do final loop match move ref return try type use while yield";
    let text = name.to_string();
    if KEYWORDS.split(' ').any(|keyword| keyword == text) {
        Ident::new_raw(&text, name.span())
    } else {
        name.clone()
    }
}

/// `tokens` as one Rust expression.
///
/// Braces that only mark the escape to Rust are dropped, for a block would move its value.
pub fn to_rust_value(tokens: &[TokenTree]) -> TokenStream {
    let span =
        tokens.first().map_or_else(Span::call_site, |first| get_generated_span(first.span()));
    match tokens {
        [TokenTree::Ident(name)] => to_rust_name(name).into_token_stream(),
        [routine @ .., dot, TokenTree::Ident(label)]
            if is_punct(dot, '.') && !routine.is_empty() =>
        {
            let (routine, label) = (join(routine), to_rust_name(label));
            quote_spanned!(span=> (#routine #dot #label))
        }
        [TokenTree::Group(braces)] if braces.delimiter() == Delimiter::Brace => {
            let inner = braces.stream();
            if inner.clone().into_iter().any(|token| is_punct(&token, ';')) {
                quote_spanned!(span=> ({ #inner }))
            } else {
                quote_spanned!(span=> (#inner))
            }
        }
        _ => {
            let tokens = join(tokens);
            quote_spanned!(span=> (#tokens))
        }
    }
}
