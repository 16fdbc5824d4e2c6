//! The statements that are not instructions: data, alignment and assertions.

use crate::body::Body;
use crate::expression::Expression;
use crate::tokens::{error, parse_spread, split_at_commas};
use proc_macro2::TokenTree;
use quote::quote;
use syn::{Lit, Result};
use xeo3_codegen_isa::Field;
use xeo3_codegen_isa::bytecode::Op;

pub const NAMES: [&str; 5] = ["db", "dw", "ds", "align", "assert"];

impl Body {
    pub fn expand_directive(&mut self, name: &str, tokens: &[TokenTree]) -> Result<()> {
        match (name, &split_at_commas(&tokens[1..])[..]) {
            ("db" | "dw", values @ [_, ..]) => {
                let field = if name == "db" { Field::Byte } else { Field::Word };
                values.iter().try_for_each(|value| self.expand_datum(field, value, tokens))?;
            }
            ("ds", [count, fill @ ..]) if fill.len() < 2 => {
                self.push_expression(&Expression::parse(count, tokens)?);
                match fill {
                    [fill] => self.push_number(Field::Byte, fill, tokens)?,
                    _ => self.push(Op::Integer(0)),
                }
                self.push(Op::Space);
            }
            ("align", [boundary]) => {
                self.push_expression(&Expression::parse(boundary, tokens)?);
                self.push(Op::Align);
            }
            ("assert", [condition, reason]) => {
                let Some(Lit::Str(reason)) = parse_literal(reason) else {
                    return Err(error(reason, "the reason must be a string literal"));
                };
                self.push_expression(&Expression::parse(condition, tokens)?);
                self.push(Op::Assert(&reason.value()));
            }
            ("ds", _) => return Err(error(tokens, "write `ds count` or `ds count, fill`")),
            ("align", _) => return Err(error(tokens, "write `align boundary`")),
            ("assert", _) => {
                return Err(error(tokens, "write `assert condition, \"why it matters\"`"));
            }
            _ => return Err(error(tokens, format!("`{name}` needs at least one value"))),
        }
        Ok(())
    }

    fn expand_datum(
        &mut self,
        field: Field,
        value: &[TokenTree],
        statement: &[TokenTree],
    ) -> Result<()> {
        let is_byte = field == Field::Byte;
        if let Some(values) = parse_spread(value) {
            self.call(if is_byte { quote!(bytes(#values)) } else { quote!(words(#values)) });
            return Ok(());
        }
        match parse_literal(value) {
            Some(Lit::Str(text)) if is_byte && text.value().is_ascii() => {
                self.push(Op::Text(text.value().as_bytes()))
            }
            Some(Lit::Str(_)) if is_byte => {
                return Err(error(value, "text must be ASCII; write other bytes as b\"\\x80\""));
            }
            Some(Lit::ByteStr(text)) if is_byte => self.push(Op::Text(&text.value())),
            _ => {
                self.push_number(field, value, statement)?;
                self.push(if is_byte { Op::Byte } else { Op::Word });
            }
        }
        Ok(())
    }

    fn push_number(
        &mut self,
        field: Field,
        tokens: &[TokenTree],
        statement: &[TokenTree],
    ) -> Result<()> {
        let value = Expression::parse(tokens, statement)?;
        self.check_range(&value, field, tokens)?;
        self.push_expression(&value);
        Ok(())
    }
}

fn parse_literal(tokens: &[TokenTree]) -> Option<Lit> {
    match tokens {
        [TokenTree::Literal(literal)] => Some(Lit::new(literal.clone())),
        _ => None,
    }
}
