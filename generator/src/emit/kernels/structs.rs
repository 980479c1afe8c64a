//! Writes the structs, unions and enumerations of a module of typed kernels.

use crate::{
    emit::{
        docs::Docs,
        markdown,
        tokens::{decimal, ident},
    },
    plan::kernels::structs::{Field, Repr, Type, TypeBody, UnionMember},
};
use proc_macro2::TokenStream;
use quote::quote;

/// A comment of the OpenCL C source as a doc comment, or `otherwise` if there is none.
pub fn comment(paragraphs: &[String], otherwise: &str) -> Docs {
    let mut docs = Docs::new(if paragraphs.is_empty() { otherwise } else { "" });
    paragraphs.iter().for_each(|text| _ = docs.paragraph(markdown::plain(text)));
    docs
}

pub fn item(ty: &Type) -> TokenStream {
    let (name, size, alignment) = (ident(&ty.name), decimal(ty.size), decimal(ty.alignment));
    let aliases = ty.aliases.iter().map(|alias| ident(alias));
    if let Some(path) = &ty.shared {
        let steps = path.split("::").map(ident);
        return quote!(pub use super::super #(::#steps)* as #name; #(pub type #aliases = #name;)*);
    }
    let repr = match ty.repr {
        Repr::Natural => quote!(C),
        Repr::Aligned => quote!(C, align(#alignment)),
        Repr::Packed => quote!(C, packed),
    };
    let (derived, fields, further, offsets) = match &ty.body {
        TypeBody::Struct(fields) => {
            let declared = fields.iter().map(|Field { name, docs, ty, .. }| {
                let (docs, name) = (comment(docs, ""), ident(name));
                quote!(#docs pub #name: #ty)
            });
            let offsets = fields.iter().map(|field| {
                let (field, offset) = (ident(&field.name), decimal(field.offset));
                quote!(assert!(::core::mem::offset_of!(#name, #field) == #offset);)
            });
            (quote!(), quote!(#(#declared),*), equality(ty, fields), quote!(#(#offsets)*))
        }
        TypeBody::Union(members) => {
            let members = members.iter().map(member);
            let bytes = quote! {
                /// The bytes that its members share.
                pub bytes: [u8; #size]
            };
            (quote!(PartialEq, Eq), bytes, quote!(impl #name { #(#members)* }), quote!())
        }
        TypeBody::Enum { scalar, constants } => {
            let constants = constants.iter().map(|(name, value)| {
                let (name, value) = (ident(name), decimal(value));
                quote!(pub const #name: Self = Self { value: #value };)
            });
            let value = quote! {
                /// Any number, since a kernel may write one that has no name.
                pub value: #scalar
            };
            (quote!(PartialEq, Eq, Hash), value, quote!(impl #name { #(#constants)* }), quote!())
        }
    };
    let docs = comment(&ty.docs, "");
    quote! {
        #docs
        #[derive(Clone, Copy, Debug, #derived)]
        #[repr(#repr)]
        pub struct #name { #fields }

        #(pub type #aliases = #name;)*

        const _: () = {
            assert!(::core::mem::size_of::<#name>() == #size);
            assert!(::core::mem::align_of::<#name>() == #alignment);
            #offsets
        };

        unsafe impl bytemuck::Zeroable for #name {}
        unsafe impl bytemuck::Pod for #name {}

        impl ::core::default::Default for #name {
            fn default() -> Self { bytemuck::Zeroable::zeroed() }
        }

        #further
    }
}

/// Implements `PartialEq` field by field. It skips padding and the fourth lane of a 3-vector, where a device may leave
/// any bytes.
fn equality(ty: &Type, fields: &[Field]) -> TokenStream {
    let name = ident(&ty.name);
    let comparisons = fields.iter().filter(|field| !field.is_padding).map(|field| {
        let name = ident(&field.name);
        let [own, other] = [quote!(self), quote!(other)].map(|owner| match ty.repr {
            _ if field.is_unaligned => quote!(#owner.#name.get()),
            // A member of a packed struct can only be copied.
            Repr::Packed => quote!(({ #owner.#name })),
            _ => quote!(#owner.#name),
        });
        let Some(arrays) = field.three_lanes_within else { return quote!(#own == #other) };
        let three = quote!(.s.first_chunk::<3>());
        let lanes = (0..arrays).fold(three, |inner, _| quote!(.each_ref().map(|each| each #inner)));
        quote!(#own #lanes == #other #lanes)
    });
    quote! {
        impl ::core::cmp::PartialEq for #name {
            fn eq(&self, other: &Self) -> bool { #(#comparisons)&&* }
        }
    }
}

fn member(member: &UnionMember) -> TokenStream {
    let [getter, setter, constructor] =
        [&member.getter, &member.setter, &member.constructor].map(|name| ident(name));
    let docs = comment(&member.docs, "Reads this member.");
    let (ty, size) = (&member.ty, decimal(member.size));
    quote! {
        #docs
        pub fn #getter(&self) -> #ty { bytemuck::pod_read_unaligned(&self.bytes[..#size]) }

        /// Writes this member, and leaves the other bytes as they are.
        pub fn #setter(&mut self, value: #ty) { self.bytes[..#size].copy_from_slice(bytemuck::bytes_of(&value)); }

        /// A union with this member, and zeros behind it.
        pub fn #constructor(value: #ty) -> Self {
            let mut all: Self = bytemuck::Zeroable::zeroed();
            all.#setter(value);
            all
        }
    }
}
