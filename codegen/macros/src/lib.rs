//! The macros of `xeo3-codegen`. Use them through that crate.

mod attribute;
mod body;
mod directive;
mod expression;
mod instruction;
mod item;
mod operand;
mod range;
mod record;
mod statement;
mod tokens;

use body::Body;
use proc_macro::TokenStream;
use quote::quote;

/// Declares routines, data, variables and record layouts as Rust items.
#[proc_macro]
pub fn z80(input: TokenStream) -> TokenStream {
    syn::parse_macro_input!(input with item::expand_all).into()
}

/// Z80 statements as an expression of type `Code`.
#[proc_macro]
pub fn code(input: TokenStream) -> TokenStream {
    let mut body = Body::default();
    let code = body.expand(&tokens::flatten(input.into()));
    let checks = body.ranges.into_inline_const();
    quote!({ #checks #code }).into()
}

/// The first byte of an instruction: a constant, unless braced Rust values decide it.
#[proc_macro]
pub fn opcode(input: TokenStream) -> TokenStream {
    let tokens = tokens::flatten(input.clone().into());
    match instruction::get_constant_first_byte(&tokens) {
        Ok(Some(byte)) => quote!(#byte),
        Ok(None) => {
            let code = proc_macro2::TokenStream::from(code(input));
            quote!(::xeo3_codegen::expansion::first_byte(#code))
        }
        Err(error) => error.into_compile_error(),
    }
    .into()
}
