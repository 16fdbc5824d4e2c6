//! Parses the arithmetic in operands.
//!
//! The macro evaluates the operators, so that labels and integers of any type can be combined.
//! Their operands are passed to Rust.

use crate::tokens::{error, flatten, group, is_punct, is_word};
use proc_macro2::{Delimiter, Spacing, TokenTree};
use syn::{Lit, Result};
use xeo3_codegen_isa::{BinaryOp, Keyword, UnaryOp};

pub enum Expression {
    Integer(i64),
    Keyword(Keyword),
    /// A name, path, field or call, whose value is a number.
    Rust(Vec<TokenTree>),
    /// Rust in braces, whose value may also be a register or a condition.
    Braced(TokenTree),
    Unary(UnaryOp, Box<Expression>),
    Binary(BinaryOp, Box<[Expression; 2]>),
}

impl Expression {
    /// Parses all of `tokens`. If there are none, the error is reported at `context`.
    pub fn parse(tokens: &[TokenTree], context: &[TokenTree]) -> Result<Self> {
        Self::parse_after(None, tokens, context)
    }

    /// Parses `tokens` as what follows `first`, if that is given.
    pub fn parse_after(
        first: Option<Self>,
        mut tokens: &[TokenTree],
        context: &[TokenTree],
    ) -> Result<Self> {
        let first = first.map_or_else(|| parse_term(&mut tokens, context), Ok)?;
        let expression = parse_operations(first, &mut tokens, 0, context)?;
        match tokens {
            [] => Ok(expression),
            _ => Err(error(&tokens[..1], "expected an operator, `,` or `;` before this")),
        }
    }

    /// The value, if it is made of literals alone.
    pub fn literal_value(&self) -> Option<i64> {
        match self {
            Self::Integer(value) => Some(*value),
            Self::Unary(operator, inner) => operator.apply(inner.literal_value()?),
            Self::Binary(operator, sides) => {
                operator.apply(sides[0].literal_value()?, sides[1].literal_value()?)
            }
            _ => None,
        }
    }

    /// The first term of a sum: the `ix` of `ix + 1 - n`.
    pub fn first_term(&self) -> &Self {
        match self {
            Self::Binary(BinaryOp::Add | BinaryOp::Subtract, sides) => sides[0].first_term(),
            _ => self,
        }
    }
}

fn parse_operations(
    mut left: Expression,
    tokens: &mut &[TokenTree],
    min_precedence: u8,
    context: &[TokenTree],
) -> Result<Expression> {
    while let Some((operator, length)) =
        parse_binary_operator(tokens).filter(|(op, _)| op.precedence() > min_precedence)
    {
        *tokens = &tokens[length..];
        let right =
            parse_operations(parse_term(tokens, context)?, tokens, operator.precedence(), context)?;
        left = Expression::Binary(operator, Box::new([left, right]));
    }
    Ok(left)
}

/// The operator at the start of `tokens`, and how many tokens it is.
fn parse_binary_operator(tokens: &[TokenTree]) -> Option<(BinaryOp, usize)> {
    let [TokenTree::Punct(first), rest @ ..] = tokens else { return None };
    if let (Spacing::Joint, [TokenTree::Punct(second), ..]) = (first.spacing(), rest)
        && let Some(operator) = BinaryOp::from_name(&format!("{first}{second}"))
    {
        return Some((operator, 2));
    }
    Some((BinaryOp::from_name(&first.to_string())?, 1))
}

fn parse_term(tokens: &mut &[TokenTree], context: &[TokenTree]) -> Result<Expression> {
    let Some(first) = tokens.first() else {
        return Err(error(context, "a value is missing here"));
    };
    for (sign, operator) in [('-', UnaryOp::Negate), ('!', UnaryOp::Not)] {
        if is_punct(first, sign) {
            *tokens = &tokens[1..];
            return Ok(Expression::Unary(operator, Box::new(parse_term(tokens, context)?)));
        }
    }
    let term;
    (term, *tokens) = tokens.split_at(measure_term(tokens));
    let parenthesised =
        |token| group(token, Delimiter::Parenthesis).map(|inner| flatten(inner.stream()));
    match term {
        [TokenTree::Literal(literal)] => match Lit::new(literal.clone()) {
            Lit::Int(integer) => integer.base10_parse().map(Expression::Integer),
            Lit::Byte(byte) => Ok(Expression::Integer(byte.value().into())),
            Lit::Char(character) if character.value().is_ascii() => {
                Ok(Expression::Integer(character.value() as i64))
            }
            Lit::Char(_) => {
                Err(error(term, "a character must be ASCII; write other bytes as b'\\x80'"))
            }
            _ => Err(error(term, "expected an integer or a character")),
        },
        [TokenTree::Punct(_)] => Err(error(term, "expected a value")),
        [braces] if group(braces, Delimiter::Brace).is_some() => {
            Ok(Expression::Braced(braces.clone()))
        }
        [TokenTree::Group(inner)] if inner.delimiter() == Delimiter::Parenthesis => {
            Expression::parse(&flatten(inner.stream()), term)
        }
        // One letter may well be a Rust variable; rustc reports it if it is not.
        [TokenTree::Ident(name)] if is_long_register(&name.to_string()) => Err(error(
            term,
            format!(
                "`{name}` cannot be part of a value; only `(ix + d)` and `(iy + d)` add to a register"
            ),
        )),
        [TokenTree::Ident(name), argument] => {
            match (UnaryOp::from_name(&name.to_string()), parenthesised(argument)) {
                (Some(function), Some(inner)) => {
                    Ok(Expression::Unary(function, Box::new(Expression::parse(&inner, term)?)))
                }
                _ => Ok(Expression::Rust(term.to_vec())),
            }
        }
        _ => Ok(Expression::Rust(term.to_vec())),
    }
}

fn is_long_register(name: &str) -> bool {
    name.len() > 1 && Keyword::from_name(name, false).is_some()
}

/// How many tokens a path with its fields, calls, indices and casts takes.
fn measure_term(tokens: &[TokenTree]) -> usize {
    let prefix =
        tokens.iter().take_while(|token| is_punct(token, '*') || is_punct(token, ':')).count();
    let mut length = prefix + 1;
    loop {
        length += match tokens.get(length..).unwrap_or_default() {
            [TokenTree::Group(_), ..] => 1,
            [link, _, ..] if is_punct(link, '.') || is_word(link, "as") => 2,
            [bang, TokenTree::Group(_), ..] if is_punct(bang, '!') => 2,
            [colon, _, rest @ ..] if is_punct(colon, ':') => 2 + measure_segment(rest),
            _ => return length.min(tokens.len()),
        };
    }
}

/// The length of a name, or of a turbofish's `<...>`.
fn measure_segment(tokens: &[TokenTree]) -> usize {
    let mut depth = 0;
    let closes = |token: &TokenTree| {
        depth += i32::from(is_punct(token, '<')) - i32::from(is_punct(token, '>'));
        depth == 0
    };
    tokens.iter().position(closes).map_or(tokens.len(), |last| last + 1)
}
