//! The structs and unions of `sys`.

use super::{docs::Docs, ident, layouts::heading, types::Types};
use crate::plan::aggregates::{Aggregate, Content, Equality, Field};
use clbind_registry::{Item, Model};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub fn aggregate(model: &Model, item: &Item, plan: &Aggregate<'_>) -> TokenStream {
    let what = if plan.is_union { "union" } else { "struct" };
    let (heading, name) = (
        heading(model, item, &format!("A C {what}, whose default is all zeros.")),
        ident(&item.name),
    );
    let fields = plan.fields.iter().map(|planned| field(model, planned));
    let derived = matches!(plan.equality, Equality::Derived).then(|| quote!(, PartialEq));
    let declaration = match plan.is_union {
        true => union(&name, fields),
        false => quote! {
            #[repr(C)]
            #[derive(Clone, Copy, Debug #derived)]
            pub struct #name { #(#fields),* }
        },
    };
    let texts: Vec<TokenStream> =
        plan.fields.iter().filter(|field| field.is_text).map(text_accessor).collect();
    let accessors = (!texts.is_empty()).then(|| quote!(impl #name { #(#texts)* }));
    let equality = matches!(plan.equality, Equality::ByText).then(|| equality(&name, &plan.fields));
    let pod = plan.has_no_padding.then(|| quote!(unsafe impl Pod for #name {}));
    let unions = plan.fields.iter().filter_map(|planned| match &planned.content {
        Content::Union { name, fields } => {
            let declaration =
                union(&ident(name), fields.iter().map(|planned| field(model, planned)));
            Some(quote! {
                /// A struct's anonymous union.
                #declaration
            })
        }
        Content::Declared { .. } => None,
    });
    quote! {
        #heading
        #declaration
        #accessors
        #equality

        impl Default for #name {
            #[inline]
            fn default() -> Self { zeroed() }
        }

        unsafe impl Zeroable for #name {}
        #pod
        unsafe impl Plain for #name {}

        #(#unions)*
    }
}

fn field(model: &Model, field: &Field<'_>) -> TokenStream {
    let name = ident(&field.name);
    match &field.content {
        Content::Declared { declaration, also_called } => {
            let also: String =
                also_called.iter().map(|other| format!(", which C also calls `{other}`")).collect();
            let (docs, ty) = (
                Docs::new(format!("`{declaration}`{also}.")),
                Types::in_sys(model).of(&declaration.ty),
            );
            quote! { #docs #(#[doc(alias = #also_called)])* pub #name: #ty }
        }
        Content::Union { name: union, .. } => {
            let union = ident(union);
            quote! {
                /// An anonymous union.
                pub #name: #union
            }
        }
    }
}

fn text_accessor(field: &Field<'_>) -> TokenStream {
    let (docs, name) = (
        Docs::new(format!("The text of `{}`, up to its first NUL.", field.name)),
        ident(&field.name),
    );
    quote! {
        #docs
        #[inline]
        pub fn #name(&self) -> Cow<'_, str> { marshal::text(&self.#name) }
    }
}

fn equality(name: &Ident, fields: &[Field<'_>]) -> TokenStream {
    let comparisons = fields.iter().map(|field| {
        let name = ident(&field.name);
        match field.is_text {
            true => quote!(marshal::text_bytes(&self.#name) == marshal::text_bytes(&other.#name)),
            false => quote!(self.#name == other.#name),
        }
    });
    quote! {
        /// Text is compared up to its first NUL, after which drivers leave anything.
        impl PartialEq for #name {
            #[inline]
            fn eq(&self, other: &Self) -> bool { #(#comparisons)&&* }
        }
    }
}

fn union(name: &Ident, fields: impl Iterator<Item = TokenStream>) -> TokenStream {
    quote! {
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub union #name { #(#fields),* }

        impl core::fmt::Debug for #name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result { f.write_str("union") }
        }
    }
}
