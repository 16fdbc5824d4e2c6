//! Record layouts, and the types of variables and fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Error, FieldsNamed, Ident, Result, Type, Visibility};

/// A type as the Z80 sees it: a number or a record, or an array of them.
pub struct Layout<'a> {
    element: &'a Type,
    is_record: bool,
    /// The product of the array lengths.
    pub count: TokenStream,
}

impl<'a> Layout<'a> {
    pub fn from_type(type_syntax: &'a Type) -> Result<Self> {
        match type_syntax {
            Type::Array(array) => {
                let (inner, length) = (Self::from_type(&array.elem)?, &array.len);
                let inner_count = &inner.count;
                Ok(Self { count: quote!(#inner_count * (#length) as usize), ..inner })
            }
            Type::Group(group) => Self::from_type(&group.elem),
            Type::Path(path) => {
                let numbers = ["u8", "i8", "bool", "u16", "i16", "u32", "i32"];
                let is_record = !numbers.iter().any(|number| path.path.is_ident(number));
                Ok(Self { element: type_syntax, is_record, count: quote!(1) })
            }
            _ => Err(Error::new_spanned(
                type_syntax,
                "expected an integer type, a record or an array",
            )),
        }
    }

    pub fn element_size(&self) -> TokenStream {
        let element = self.element;
        match self.is_record {
            true => quote!(<#element>::SIZE),
            false => quote!(::core::mem::size_of::<#element>()),
        }
    }

    /// An expression for the element's slice of `RecordField`.
    pub fn field_table(&self) -> TokenStream {
        let element = self.element;
        if self.is_record { quote!(<#element>::__FIELDS) } else { quote!(&[]) }
    }

    /// The Rust type of the address of such a value.
    pub fn address_type(&self) -> TokenStream {
        let element = self.element;
        match self.is_record {
            true => {
                quote!(::xeo3_codegen::WithFields<<#element as ::xeo3_codegen::Record>::Fields>)
            }
            false => quote!(::xeo3_codegen::Label),
        }
    }

    /// The address of such a value at the label `start`, with `stride` between its bytes.
    pub fn address(&self, start: &TokenStream, stride: &TokenStream) -> TokenStream {
        let element = self.element;
        match self.is_record {
            true => quote!(<#element>::__at(#start, #stride)),
            false => start.clone(),
        }
    }
}

pub fn expand(
    attributes: &[Attribute],
    visibility: &Visibility,
    name: &Ident,
    fields: &FieldsNamed,
) -> Result<TokenStream> {
    let (mut offsets, mut declarations, mut addresses) = (Vec::new(), Vec::new(), Vec::new());
    let (mut end, mut table) = (quote!(0), Vec::new());
    for field in &fields.named {
        let (docs, field, layout) = (&field.attrs, &field.ident, Layout::from_type(&field.ty)?);
        let address_type = layout.address_type();
        let address = layout
            .address(&quote!(__start.offset((Self::#field * __stride) as i32)), &quote!(__stride));
        offsets.push(quote!(#(#docs)* pub const #field: usize = #end;));
        declarations.push(quote!(#(#docs)* pub #field: #address_type));
        addresses.push(quote!(#field: #address));
        let (text, nested) =
            (field.as_ref().map(|it| it.unraw().to_string()), layout.field_table());
        table.push(quote!(::xeo3_codegen::expansion::RecordField { name: #text, offset: Self::#field, fields: #nested }));
        let (count, size) = (&layout.count, layout.element_size());
        end = quote!(Self::#field + #count * #size);
    }
    let fields = format_ident!("__{name}Fields");
    Ok(quote! {
        #(#attributes)*
        #[allow(dead_code)]
        #visibility enum #name {}

        #[doc(hidden)]
        #[allow(dead_code)]
        #[derive(Clone, Copy)]
        pub struct #fields { #(#declarations),* }

        impl ::xeo3_codegen::Record for #name {
            type Fields = #fields;
        }

        #[allow(dead_code, non_upper_case_globals)]
        impl #name {
            #(#offsets)*
            /// The record's length in bytes.
            pub const SIZE: usize = #end;

            #[doc(hidden)]
            pub const __FIELDS: &'static [::xeo3_codegen::expansion::RecordField] = &[#(#table),*];

            #[doc(hidden)]
            pub const fn __at(__start: ::xeo3_codegen::Label, __stride: usize) -> ::xeo3_codegen::WithFields<#fields> {
                ::xeo3_codegen::WithFields::new(__start, #fields { #(#addresses),* })
            }
        }
    })
}
