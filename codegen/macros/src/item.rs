//! Expands the items of a `z80!` block.
//!
//! A section becomes a `static` that holds its address, and a function that
//! the linker calls for the contents when something refers to that address.

use crate::attribute::parse_item_attribute;
use crate::body::Body;
use crate::range::RangeChecks;
use crate::record::{self, Layout};
use crate::tokens::flatten;
use proc_macro2::{Group, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::mem;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Error, Ident, Meta, Result, Token, Type, Visibility, token};

pub fn expand_all(input: ParseStream) -> Result<TokenStream> {
    let defaults = input.call(Attribute::parse_inner)?;
    let mut ranges = RangeChecks::default();
    let mut items = TokenStream::new();
    while !input.is_empty() {
        items.extend(expand_item(input, &defaults, &mut ranges)?);
    }
    items.extend(ranges.into_item());
    Ok(items)
}

fn expand_item(
    input: ParseStream,
    defaults: &[Attribute],
    ranges: &mut RangeChecks,
) -> Result<TokenStream> {
    let attributes = input.call(Attribute::parse_outer)?;
    let visibility = input.parse()?;
    if input.parse::<Option<Token![struct]>>()?.is_some() {
        return record::expand(&attributes, &visibility, &input.parse()?, &input.parse()?);
    }
    let is_extern = input.parse::<Option<Token![extern]>>()?.is_some();
    let is_routine = input.parse::<Option<Token![fn]>>()?.is_some();
    if !is_routine && input.parse::<Option<Token![static]>>()?.is_none() {
        return Err(input.error("expected `fn`, `static`, `extern` or `struct`"));
    }
    let header = Header::new(defaults, attributes, visibility, input.parse()?);
    if is_extern {
        input.parse::<Token![;]>()?;
        Ok(header.declare_label(quote!(external(#is_routine))))
    } else if !is_routine && input.parse::<Option<Token![:]>>()?.is_some() {
        let type_syntax: Type = input.parse()?;
        input.parse::<Token![;]>()?;
        Ok(header.variable(&Layout::from_type(&type_syntax)?))
    } else if input.peek(token::Brace) {
        Ok(header.declare_with_body(is_routine, &input.parse()?, ranges))
    } else {
        Err(input.error("expected `{`; a routine says what it takes in `#[takes(...)]`"))
    }
}

/// The attributes, visibility and name that precede an item's type or body.
struct Header {
    visibility: Visibility,
    name: Ident,
    rust_attributes: Vec<Attribute>,
    /// Calls of `Section`'s builder methods.
    methods: Vec<TokenStream>,
    by_field: Option<Meta>,
    errors: Vec<Error>,
}

impl Header {
    fn new(
        defaults: &[Attribute],
        attributes: Vec<Attribute>,
        visibility: Visibility,
        name: Ident,
    ) -> Self {
        let mut header = Self {
            visibility,
            name,
            rust_attributes: Vec::new(),
            methods: Vec::new(),
            by_field: None,
            errors: Vec::new(),
        };
        for mut attribute in defaults.iter().cloned().chain(attributes) {
            attribute.style = syn::AttrStyle::Outer;
            let is = |name: &str| attribute.path().is_ident(name);
            if ["doc", "allow", "expect", "cfg"].into_iter().any(is) {
                header.rust_attributes.push(attribute);
            } else if is("by_field") {
                header.by_field = Some(attribute.meta);
            } else {
                match parse_item_attribute(attribute.meta.into_token_stream()) {
                    Ok(method) => header.methods.push(method),
                    Err(error) => header.errors.push(error),
                }
            }
        }
        header
    }

    fn variable(mut self, layout: &Layout) -> TokenStream {
        let (count, size) = (&layout.count, layout.element_size());
        let stride = self.by_field.take().map(|meta| match meta {
            Meta::List(syn::MetaList { tokens, .. }) => quote!((#tokens) as usize),
            _ => count.clone(),
        });
        let fields = layout.field_table();
        let contents = match &stride {
            Some(stride) => quote!(columns(#fields, #size, #count, #stride)),
            None => quote!(variable(#fields, #count * #size)),
        };
        let address = layout.address(&label(0), &stride.unwrap_or(quote!(1)));
        self.declare(layout.address_type(), address, contents)
    }

    fn declare_with_body(
        self,
        is_routine: bool,
        braces: &Group,
        ranges: &mut RangeChecks,
    ) -> TokenStream {
        let mut body = Body::for_item(mem::take(ranges));
        let code = body.expand(&flatten(braces.stream()));
        *ranges = body.ranges;

        let constructor = if is_routine { quote!(routine) } else { quote!(data) };
        let exports = &body.exports;
        if exports.is_empty() {
            return self.declare_label(quote!(#constructor(#code)));
        }
        let labels: Vec<_> = (1..=exports.len() as u32).map(label).collect();
        let (fields, start) = (format_ident!("__{}_labels", self.name), label(0));
        let item = self.declare(
            quote!(::xeo3_codegen::WithFields<#fields>),
            quote!(::xeo3_codegen::WithFields::new(#start, #fields { #(#exports: #labels),* })),
            quote!(#constructor({ #(let #exports = #labels;)* #code })),
        );
        quote! {
            #[doc(hidden)]
            #[allow(dead_code, non_camel_case_types)]
            #[derive(Clone, Copy)]
            pub struct #fields { #(pub #exports: ::xeo3_codegen::Label),* }
            #item
        }
    }

    fn declare_label(self, contents: TokenStream) -> TokenStream {
        self.declare(quote!(::xeo3_codegen::Label), label(0), contents)
    }

    fn declare(
        self,
        address_type: TokenStream,
        address: TokenStream,
        contents: TokenStream,
    ) -> TokenStream {
        let Self { visibility, name, rust_attributes, methods, by_field, errors } = self;
        let misplaced = by_field.map(|meta| {
            Error::new_spanned(meta, "only an array of records can be laid out by field")
        });
        let errors = errors.into_iter().chain(misplaced).map(Error::into_compile_error);
        let (text, line) = (name.unraw().to_string(), name.span().unwrap().line() as u32);
        quote! {
            #(#errors)*
            #(#rust_attributes)*
            #[allow(non_upper_case_globals)]
            #visibility static #name: #address_type = {
                static __ITEM: ::xeo3_codegen::expansion::Item =
                    ::xeo3_codegen::expansion::Item { name: #text, file: ::core::file!(), line: #line, build: __build };
                fn __build() -> ::xeo3_codegen::Section {
                    __ITEM.#contents #(.#methods)*
                }
                #address
            };
        }
    }
}

/// The item's start (0) or one of its exported labels.
fn label(index: u32) -> TokenStream {
    quote!(__ITEM.label(#index))
}
