//! Writes the structs and unions of `sys`, with their traits.

use super::{
    attributes::{alias, when},
    docs::Docs,
    tokens::ident,
};
use crate::plan::{
    aggregates::{Aggregate, Content, Equality, Field},
    sys::Flavor,
};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub fn aggregate(name: &Ident, plan: &Aggregate<'_>, flavor: Flavor) -> TokenStream {
    let declaration = if plan.is_union { union(name, &plan.fields) } else { structure(name, plan) };
    let by_text = matches!(plan.equality, Equality::ByText).then(|| by_text(name, plan, flavor));
    let (zeros, further) = match flavor {
        Flavor::Bare => (quote!(unsafe { core::mem::zeroed() }), None),
        Flavor::WithSupport => (quote!(zeroed()), Some(with_support(name, plan))),
    };
    let unions = plan.fields.iter().filter_map(|field| match &field.content {
        Content::Union { name, fields } => Some(union(&ident(name), fields)),
        Content::Declared { .. } => None,
    });
    quote! {
        #declaration
        #by_text

        impl Default for #name {
            #[inline]
            fn default() -> Self { #zeros }
        }

        #further
        #(
            /// A struct's anonymous union.
            #unions
        )*
    }
}

fn structure(name: &Ident, plan: &Aggregate<'_>) -> TokenStream {
    let (derived, eq) = match (&plan.equality, plan.is_hashable) {
        (Equality::Derived, true) => (quote!(PartialEq, Hash), Some(eq(name))),
        (Equality::Derived, false) => (quote!(PartialEq), None),
        (Equality::ByText | Equality::None, _) => (quote!(), None),
    };
    let fields = plan.fields.iter().map(field);
    quote! {
        #[repr(C)]
        #[derive(Clone, Copy, Debug, #derived)]
        pub struct #name { #(#fields),* }
        #eq
    }
}

/// A derived `Eq` has a hidden function, which every build would compile.
pub fn eq(name: &Ident) -> TokenStream {
    quote!(impl Eq for #name {})
}

fn union(name: &Ident, fields: &[Field<'_>]) -> TokenStream {
    let fields = fields.iter().map(field);
    quote! {
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub union #name { #(#fields),* }

        impl core::fmt::Debug for #name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result { f.write_str("union") }
        }
    }
}

fn field(field: &Field<'_>) -> TokenStream {
    let (name, when) = (ident(&field.name), when(&field.when));
    match &field.content {
        Content::Declared { in_c, ty, also_called } => {
            let also = also_called.iter().map(|other| format!(", which C also calls `{other}`"));
            let text = format!("`{in_c}`{}.", also.collect::<String>());
            let docs = Docs::summarized(field.summary.as_deref(), text);
            let aliases = also_called.iter().map(|other| alias(other, &field.name));
            quote!(#docs #(#aliases)* #when pub #name: #ty)
        }
        Content::Union { name: ty, .. } => {
            let ty = ident(ty);
            quote! {
                /// An anonymous union.
                #when pub #name: #ty
            }
        }
    }
}

/// The methods that read text, and the marker traits.
fn with_support(name: &Ident, plan: &Aggregate<'_>) -> TokenStream {
    let accessor = |field: &Field<'_>| {
        let name = ident(&field.name);
        let docs = Docs::new(format!("The text of `{name}`, up to its first NUL."));
        quote! {
            #docs
            #[inline]
            pub fn #name(&self) -> Cow<'_, str> { marshal::text(&self.#name) }
        }
    };
    let accessors: Vec<_> =
        plan.fields.iter().filter(|field| field.is_text).map(accessor).collect();
    let accessors = (!accessors.is_empty()).then(|| quote!(impl #name { #(#accessors)* }));
    let pod = plan.has_no_padding.then(|| quote!(unsafe impl Pod for #name {}));
    quote! {
        #accessors
        unsafe impl Zeroable for #name {}
        #pod
        unsafe impl Plain for #name {}
    }
}

/// The comparison and the hash of a struct that has text.
fn by_text(name: &Ident, plan: &Aggregate<'_>, flavor: Flavor) -> TokenStream {
    let parts = |owner: TokenStream| {
        plan.fields.iter().map(move |field| match (ident(&field.name), flavor) {
            (name, _) if !field.is_text => quote!(#owner.#name),
            (name, Flavor::Bare) => quote!(#owner.#name.split(|c| *c == 0).next()),
            (name, Flavor::WithSupport) => quote!(marshal::text_bytes(&#owner.#name)),
        })
    };
    let (own, other, hashed) = (parts(quote!(self)), parts(quote!(other)), parts(quote!(self)));
    let hash = plan.is_hashable.then(|| {
        quote! {
            impl Eq for #name {}
            impl core::hash::Hash for #name {
                fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
                    #(core::hash::Hash::hash(&#hashed, state);)*
                }
            }
        }
    });
    quote! {
        /// Text is compared up to its first NUL, after which drivers leave anything.
        impl PartialEq for #name {
            #[inline]
            fn eq(&self, other: &Self) -> bool { #(#own == #other)&&* }
        }

        #hash
    }
}
