//! Collects statements into Rust that builds a `Code`: bytecode, labels and scopes.

use crate::expression::Expression;
use crate::operand::LabelName;
use crate::range::RangeChecks;
use crate::tokens::{get_generated_span, to_rust_name, to_rust_value};
use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use std::{mem, slice};
use syn::ext::IdentExt;
use syn::{Error, Result};
use xeo3_codegen_isa::bytecode::Op;
use xeo3_codegen_isa::{Field, Keyword};

/// The expansion of one routine, data section or `code!`.
#[derive(Default)]
pub struct Body {
    /// Whether there is an item for `pub` labels to belong to.
    can_export: bool,
    pub exports: Vec<Ident>,
    pub ranges: RangeChecks,
    /// The Rust variables in scope that `for` and `let` declared.
    variables: Vec<String>,
    /// Labels that the innermost loop, or else the whole body, must create.
    scope_labels: Vec<Ident>,
    /// Labels placed in the innermost block.
    placed: Vec<Ident>,
    /// Inside an `if`, a constant that is out of range may never be used.
    conditional: bool,
    rust: TokenStream,
    bytecode: Vec<u8>,
    arguments: Vec<TokenStream>,
}

/// Each iteration of a loop has its own labels, while those of an `if` are visible outside it.
#[derive(Clone, Copy, PartialEq)]
pub enum Block {
    Scope,
    Branch,
}

fn get_builder_ident() -> Ident {
    Ident::new("__code", Span::mixed_site())
}

impl Body {
    /// The body of a routine or static, which adds its checks to `ranges`.
    pub fn for_item(ranges: RangeChecks) -> Self {
        Self { can_export: true, ranges, ..Self::default() }
    }

    /// An expression of type `Code`.
    pub fn expand(&mut self, tokens: &[TokenTree]) -> TokenStream {
        let (builder, statements) =
            (get_builder_ident(), self.expand_block(Block::Scope, &[], tokens));
        quote!({
            let #builder = &mut ::xeo3_codegen::expansion::Builder::new(::core::file!());
            #statements
            #builder.finish()
        })
    }

    /// Expands the statements of a block in which `pattern` binds variables.
    pub fn expand_block(
        &mut self,
        kind: Block,
        pattern: &[TokenTree],
        tokens: &[TokenTree],
    ) -> TokenStream {
        self.flush();
        let outer_rust = mem::take(&mut self.rust);
        let outer_placed = mem::take(&mut self.placed);
        let outer_labels = (kind == Block::Scope).then(|| mem::take(&mut self.scope_labels));
        let (outer_variables, outer_conditional) = (self.variables.len(), self.conditional);
        self.conditional |= kind == Block::Branch;
        self.bind(pattern);

        self.expand_statements(tokens);
        self.flush();

        self.variables.truncate(outer_variables);
        (self.placed, self.conditional) = (outer_placed, outer_conditional);
        let labels =
            outer_labels.map_or_else(Vec::new, |outer| mem::replace(&mut self.scope_labels, outer));
        let statements = mem::replace(&mut self.rust, outer_rust);
        quote!(#(let #labels = ::xeo3_codegen::Label::new();)* #statements)
    }

    /// Records the variables of `pattern`, which may shadow register names.
    pub fn bind(&mut self, pattern: &[TokenTree]) {
        for token in pattern {
            match token {
                TokenTree::Ident(name) => self.variables.push(name.to_string()),
                TokenTree::Group(inner) => self.bind(&crate::tokens::flatten(inner.stream())),
                _ => {}
            }
        }
    }

    pub fn has_variable(&self, name: &str) -> bool {
        self.variables.iter().any(|variable| variable == name)
    }

    pub fn check_range(
        &mut self,
        value: &Expression,
        field: Field,
        tokens: &[TokenTree],
    ) -> Result<()> {
        let may_be_unused = self.conditional && value.literal_value().is_none();
        if field == Field::Relative || may_be_unused {
            return Ok(());
        }
        self.ranges.add(value, field, tokens)
    }

    pub fn push(&mut self, op: Op) {
        op.write(&mut self.bytecode);
    }

    pub fn push_expression(&mut self, expression: &Expression) {
        match expression {
            Expression::Integer(value) => self.push(Op::Integer(*value)),
            Expression::Keyword(keyword) => self.push(Op::Keyword(*keyword)),
            Expression::Rust(tokens) => self.push_argument(to_rust_value(tokens), tokens[0].span()),
            Expression::Braced(braces) => {
                self.push_argument(to_rust_value(slice::from_ref(braces)), braces.span())
            }
            Expression::Unary(operator, inner) => {
                self.push_expression(inner);
                self.push(Op::Unary(*operator));
            }
            Expression::Binary(operator, sides) => {
                sides.iter().for_each(|side| self.push_expression(side));
                self.push(Op::Binary(*operator));
            }
        }
    }

    fn push_argument(&mut self, value: TokenStream, span: Span) {
        self.arguments.push(quote_spanned!(get_generated_span(span)=> &#value));
        self.push(Op::Argument);
    }

    /// Declares a label and pushes it. Returns its name, which is empty for a label from a Rust
    /// expression.
    pub fn push_label(&mut self, label: &LabelName) -> Result<String> {
        let TokenTree::Ident(identifier) = &label.token else {
            self.push_expression(&Expression::Braced(label.token.clone()));
            return Ok(String::new());
        };
        let (name, text) = (to_rust_name(identifier), identifier.unraw().to_string());
        if self.placed.contains(&name) {
            return Err(Error::new(name.span(), format!("the label `{text}` is defined twice")));
        }
        if label.exported && !self.can_export {
            return Err(Error::new(name.span(), "only a routine or a static can export a label"));
        }
        let declared = if label.exported { &mut self.exports } else { &mut self.scope_labels };
        if !declared.contains(&name) {
            declared.push(name.clone());
        }
        self.push_argument(quote!(#name), name.span());
        self.placed.push(name);
        Ok(text)
    }

    pub fn place_label(&mut self, label: &LabelName) -> Result<()> {
        let name = self.push_label(label)?;
        if Keyword::from_name(&name, false).is_some() {
            return Err(Error::new(
                label.token.span(),
                format!("`{name}` is a register, so it cannot be a label"),
            ));
        }
        self.push(Op::Label(&name));
        Ok(())
    }

    /// Appends a call of a method of the `Builder`.
    pub fn call(&mut self, method: TokenStream) {
        let builder = get_builder_ident();
        self.append(quote!(#builder.#method;));
    }

    /// Appends plain Rust.
    pub fn append(&mut self, rust: TokenStream) {
        self.flush();
        self.rust.extend(rust);
    }

    fn flush(&mut self) {
        if !self.bytecode.is_empty() {
            let (builder, bytecode) =
                (get_builder_ident(), Literal::byte_string(&mem::take(&mut self.bytecode)));
            let arguments = mem::take(&mut self.arguments);
            self.rust.extend(quote!(#builder.interpret(#bytecode, &[#(#arguments),*]);));
        }
    }
}
