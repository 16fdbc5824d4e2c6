//! Turns attributes into calls of the `Section` and `Builder` methods of the same names.

use crate::tokens::{
    error, flatten, get_generated_span, group, is_word, parse_spread, split_at_commas,
    to_rust_value,
};
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Error, Result};
use xeo3_codegen_isa::{Cond, Regs, find_closest};

/// The syntax of an attribute's arguments.
#[derive(Clone, Copy)]
enum Arguments {
    Nothing,
    Number,
    Name,
    Address,
    Banks,
    Paging,
    Registers,
    ConditionAndRegisters,
    Targets,
    Passes,
    Phase,
    Phases,
}

const ITEM_ATTRIBUTES: &[(&str, Arguments)] = &[
    ("bank", Arguments::Banks),
    ("mirrored", Arguments::Banks),
    ("at", Arguments::Number),
    ("align", Arguments::Number),
    ("no_page_cross", Arguments::Nothing),
    ("same_page", Arguments::Address),
    ("group", Arguments::Name),
    ("phase", Arguments::Phases),
    ("stored", Arguments::Banks),
    ("packed", Arguments::Banks),
    ("part_of", Arguments::Address),
    ("loaded_into", Arguments::Address),
    ("assumes_phase", Arguments::Phase),
    ("takes", Arguments::Registers),
    ("gives", Arguments::Registers),
    ("gives_if", Arguments::ConditionAndRegisters),
    ("clobbers", Arguments::Registers),
    ("preserves", Arguments::Registers),
    ("max_t", Arguments::Number),
    ("branchless", Arguments::Nothing),
    ("borrows_sp", Arguments::Nothing),
    ("never_returns", Arguments::Nothing),
    ("interrupt", Arguments::Nothing),
    ("generated", Arguments::Nothing),
    ("trusted", Arguments::Nothing),
    ("inline_data", Arguments::Nothing),
    ("needs", Arguments::Paging),
    ("leaves_paged", Arguments::Paging),
    ("targets", Arguments::Targets),
];

const STATEMENT_ATTRIBUTES: &[(&str, Arguments)] = &[
    ("loops", Arguments::Passes),
    ("targets", Arguments::Targets),
    ("pages", Arguments::Paging),
    ("enters", Arguments::Phase),
    ("restores_sp", Arguments::Nothing),
    ("stack_depth", Arguments::Number),
    ("unwinds", Arguments::Nothing),
    ("inline_data", Arguments::Nothing),
];

/// The method call for an item's attribute, given what is in its brackets.
pub fn parse_item_attribute(meta: TokenStream) -> Result<TokenStream> {
    generate_method_call(&flatten(meta), ITEM_ATTRIBUTES, "an item")
}

/// The method call for a statement's attribute. A doc comment needs none.
pub fn parse_statement_attribute(brackets: &Group) -> Result<Option<TokenStream>> {
    let tokens = flatten(brackets.stream());
    if tokens.first().is_some_and(|name| is_word(name, "doc")) {
        return Ok(None);
    }
    generate_method_call(&tokens, STATEMENT_ATTRIBUTES, "an instruction").map(Some)
}

fn generate_method_call(
    tokens: &[TokenTree],
    known: &[(&str, Arguments)],
    subject: &str,
) -> Result<TokenStream> {
    let (name, inner) = match tokens {
        [TokenTree::Ident(name)] => (name, Vec::new()),
        [TokenTree::Ident(name), TokenTree::Group(inner)] => (name, flatten(inner.stream())),
        _ => return Err(error(tokens, "expected `#[name]` or `#[name(arguments)]`")),
    };
    let Some(&(_, kind)) = known.iter().find(|(known, _)| name == known) else {
        let names: Vec<&str> = known.iter().map(|&(name, _)| name).collect();
        return Err(unknown_name_error(name, &format!("an attribute of {subject}"), &names));
    };
    let span = get_generated_span(name.span());
    let arguments = match (kind, &split_at_commas(&inner)[..]) {
        (Arguments::Nothing, []) => quote!(),
        (Arguments::Number | Arguments::Name | Arguments::Phase, [value]) => to_rust_value(value),
        (Arguments::Phases, list @ [_, ..]) => {
            let phases = list.iter().map(|entry| to_rust_value(entry));
            quote!([#(::core::convert::AsRef::<[::xeo3_codegen::Phase]>::as_ref(&#phases)),*].concat())
        }
        (Arguments::Address, [address]) => {
            let address = to_rust_value(address);
            quote_spanned!(span=> &#address)
        }
        (Arguments::Banks, list @ [_, ..]) => parse_banks(list),
        (Arguments::Paging, list @ [_, ..]) => parse_paging(list),
        (Arguments::Registers, list) => parse_registers(list)?,
        (Arguments::ConditionAndRegisters, [[TokenTree::Ident(condition)], list @ ..])
            if !list.is_empty() =>
        {
            let (condition, registers) = (parse_condition(condition)?, parse_registers(list)?);
            quote!(::xeo3_codegen::Cond::#condition, #registers)
        }
        (Arguments::Targets, list @ [_, ..]) => parse_targets(list),
        (Arguments::Passes, [max]) => {
            let max = to_rust_value(max);
            quote!(0, #max)
        }
        (Arguments::Passes, [min, max]) => {
            let (min, max) = (to_rust_value(min), to_rust_value(max));
            quote!(#min, #max)
        }
        _ => return Err(error(tokens, format!("write `#[{name}{}]`", kind.format_usage()))),
    };
    Ok(quote_spanned!(span=> #name(#arguments)))
}

impl Arguments {
    fn format_usage(self) -> &'static str {
        match self {
            Self::Nothing => "",
            Self::Number => "(number)",
            Self::Name => "(\"name\")",
            Self::Address => "(SECTION)",
            Self::Banks | Self::Paging => "(bank, ...)",
            Self::Phase => "(PHASE)",
            Self::Phases => "(PHASE, ...)",
            Self::Registers => "(register, ...)",
            Self::ConditionAndRegisters => "(condition, register, ...)",
            Self::Targets => "(label, ...)",
            Self::Passes => "(max)]` or `#[loops(min, max)",
        }
    }
}

fn unknown_name_error(name: &Ident, kind: &str, known: &[&str]) -> Error {
    let suggestions = match find_closest(&name.to_string(), known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("there are: {}", known.join(", ")),
    };
    Error::new(name.span(), format!("`{name}` is not {kind}; {suggestions}"))
}

/// Returns the variant of `Cond` that `name` names.
fn parse_condition(name: &Ident) -> Result<Ident> {
    let text = name.to_string();
    match Cond::from_name(&text) {
        Some(_) => Ok(Ident::new(&text.to_uppercase(), name.span())),
        None => Err(unknown_name_error(
            name,
            "a condition",
            &Vec::from_iter(Cond::ALL.iter().map(|it| it.name())),
        )),
    }
}

fn parse_banks(list: &[&[TokenTree]]) -> TokenStream {
    let sets = list.iter().map(|&set| match set {
        [word] if is_word(word, "any") => quote!(::xeo3_codegen::Banks::ANY),
        [word] if is_word(word, "fixed") => quote!(::xeo3_codegen::Banks::FIXED),
        [word] if is_word(word, "uncontended") => quote!(::xeo3_codegen::Banks::UNCONTENDED),
        _ => to_rust_value(set),
    });
    match list {
        [_] => sets.collect(),
        _ => quote!(::xeo3_codegen::Banks::NONE #(.or(#sets))*),
    }
}

fn parse_paging(list: &[&[TokenTree]]) -> TokenStream {
    match list {
        [[word]] if is_word(word, "unknown") => quote!(::xeo3_codegen::Banks::ANY),
        [[word]] if is_word(word, "restored") => quote!(::xeo3_codegen::Paging::Restored),
        [[word]] if is_word(word, "unchanged") => quote!(::xeo3_codegen::Paging::Unchanged),
        [[word, section]]
            if is_word(word, "bank") && group(section, Delimiter::Parenthesis).is_some() =>
        {
            quote!(::xeo3_codegen::Paging::bank_of(&#section))
        }
        _ => parse_banks(list),
    }
}

fn parse_registers(list: &[&[TokenTree]]) -> Result<TokenStream> {
    let mut named = Regs::NONE;
    let mut from_rust = Vec::new();
    for &entry in list {
        match entry {
            [TokenTree::Ident(name)] if !name.to_string().starts_with(char::is_uppercase) => {
                named |= Regs::from_name(&name.to_string()).ok_or_else(|| {
                    let names: Vec<&str> = Regs::NAMED.iter().map(|&(name, _)| name).collect();
                    unknown_name_error(name, "a register that a contract can name", &names)
                })?;
            }
            _ => from_rust.push(to_rust_value(entry)),
        }
    }
    let bits = named.bits();
    Ok(quote!(::xeo3_codegen::Regs::from_bits(#bits) #(| #from_rust)*))
}

fn parse_targets(list: &[&[TokenTree]]) -> TokenStream {
    let mut all = quote!(::xeo3_codegen::expansion::Targets::default());
    for entry in list {
        match (parse_spread(entry), to_rust_value(entry)) {
            (Some(many), _) => quote!(.many(#many)),
            (None, one) => quote!(.one(&#one)),
        }
        .to_tokens(&mut all);
    }
    quote!(#all.0)
}
