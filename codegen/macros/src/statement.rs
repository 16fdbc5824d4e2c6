//! Splits a block into statements, and expands those that are Rust.

use crate::attribute::parse_statement_attribute;
use crate::body::{Block, Body};
use crate::directive;
use crate::operand::LabelName;
use crate::tokens::{
    error, flatten, get_generated_span, group, is_punct, is_word, join, to_rust_value,
};
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::Result;
use xeo3_codegen_isa::Mnemonic;
use xeo3_codegen_isa::bytecode::Op;

impl Body {
    /// An invalid statement becomes a `compile_error!`, and the rest are still checked.
    pub fn expand_statements(&mut self, mut tokens: &[TokenTree]) {
        while !tokens.is_empty() {
            if let Err(error) = self.expand_statement(&mut tokens) {
                self.append(error.into_compile_error());
            }
        }
    }

    /// Expands the statement at the front of `tokens`, and always consumes something.
    fn expand_statement(&mut self, tokens: &mut &[TokenTree]) -> Result<()> {
        let all = *tokens;
        if let [hash, TokenTree::Group(attribute), rest @ ..] = all
            && is_punct(hash, '#')
        {
            *tokens = rest;
            if rest.is_empty() {
                return Err(error(all, "an attribute must stand before an instruction"));
            }
            let annotation = parse_statement_attribute(attribute)?;
            if annotation.is_some() && parse_label(rest).is_some() {
                return Err(error(
                    &all[..2],
                    "an attribute goes after the label, before its instruction",
                ));
            }
            self.expand_statement(tokens)?;
            annotation.into_iter().for_each(|annotation| self.call(annotation));
            return Ok(());
        }

        let first = match &all[0] {
            TokenTree::Ident(word) => word.to_string(),
            _ => String::new(),
        };
        if !matches!(first.as_str(), "for" | "if" | "let") {
            self.push(Op::Line(all[0].span().unwrap().line() as u32));
        }
        if let Some((label, length)) = parse_label(all) {
            *tokens = &all[length..];
            return self.place_label(&label);
        }
        if matches!(first.as_str(), "for" | "if") {
            let rust = self.expand_control_flow(tokens)?;
            self.append(rust);
            return Ok(());
        }

        let length = match &all[0] {
            TokenTree::Group(braces) if braces.delimiter() == Delimiter::Brace => 1,
            _ => all.iter().position(|token| is_punct(token, ';')).unwrap_or(all.len()),
        };
        let statement = &all[..length];
        *tokens = &all[length..];
        if tokens.first().is_some_and(|token| is_punct(token, ';')) {
            tokens.split_off_first();
        }
        match first.as_str() {
            _ if statement.is_empty() => {}
            "let" => {
                let pattern = statement.split(|token| is_punct(token, '=')).next();
                self.bind(pattern.unwrap_or_default());
                self.append(quote!(#(#statement)*;));
            }
            name if directive::NAMES.contains(&name) => self.expand_directive(name, statement)?,
            name if Mnemonic::from_name(name).is_none() && is_splice(statement) => {
                let code = to_rust_value(statement);
                self.call(quote_spanned!(get_generated_span(all[0].span())=> splice(#code)));
            }
            _ => self.expand_instruction(statement)?,
        }
        Ok(())
    }

    /// Expands a `for`, or an `if` with its `else` branches.
    fn expand_control_flow(&mut self, tokens: &mut &[TokenTree]) -> Result<TokenStream> {
        let all = std::mem::take(tokens);
        let is_loop = is_word(&all[0], "for");
        // A pattern may hold braces of its own.
        let pattern_end = match all {
            _ if is_loop => all.iter().position(|token| is_word(token, "in")),
            _ if all.iter().take(3).any(|word| is_word(word, "let")) => {
                all.iter().position(|token| is_punct(token, '='))
            }
            _ => None,
        };
        let (pattern, rest) = all.split_at(pattern_end.unwrap_or(0));
        let braces = rest
            .iter()
            .enumerate()
            .find_map(|(at, token)| Some((at, group(token, Delimiter::Brace)?)));
        let (at, braces) =
            braces.ok_or_else(|| error(&all[..1], "a block in braces must follow"))?;
        let header = join(&all[..pattern.len() + at]);
        *tokens = &rest[at + 1..];

        let kind = if is_loop { Block::Scope } else { Block::Branch };
        let block = self.expand_block(kind, pattern, &flatten(braces.stream()));
        let has_else = !is_loop && tokens.first().is_some_and(|token| is_word(token, "else"));
        let otherwise = has_else.then(|| self.expand_control_flow(tokens)).transpose()?;
        Ok(quote!(#header { #block } #otherwise))
    }
}

/// The label that `tokens` start with, and its length with the colon.
fn parse_label(tokens: &[TokenTree]) -> Option<(LabelName, usize)> {
    let colon = 1 + usize::from(is_word(&tokens[0], "pub"));
    let is_path = |at: usize| tokens.get(at + 1).is_some_and(|next| is_punct(next, ':'));
    match tokens.get(colon)? {
        TokenTree::Punct(mark)
            if mark.as_char() == ':' && !(mark.spacing() == Spacing::Joint && is_path(colon)) =>
        {
            Some((LabelName::parse_from_end(&tokens[..colon])?.0, colon + 1))
        }
        _ => None,
    }
}

/// Whether a statement is a braced expression or a call, and no misspelt instruction.
fn is_splice(statement: &[TokenTree]) -> bool {
    match statement {
        [TokenTree::Group(_)] | [TokenTree::Ident(_), TokenTree::Group(_)] => true,
        [TokenTree::Ident(_), TokenTree::Group(_), next, ..] => is_punct(next, '.'),
        [TokenTree::Ident(_), TokenTree::Punct(next), ..] => {
            matches!(next.as_char(), ':' | '.' | '!')
        }
        _ => false,
    }
}
