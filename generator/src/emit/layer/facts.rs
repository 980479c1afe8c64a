//! Each command's calls and effects, and the types of handle, as static data.

use crate::{
    emit::tokens::{decimal, ident},
    plan::{
        layer::{
            Layer,
            datum::{Datum, Fields},
        },
        types::Rust,
    },
};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

pub fn file(layer: &Layer<'_>) -> TokenStream {
    let handles = layer.handles.iter().map(|(name, facts)| {
        let name = format_ident!("handle_{name}");
        quote!(static #name: Handle = #facts;)
    });
    let constants = layer.constants.planned.iter().map(|(name, ty, value)| {
        let (name, ty) = (ident(name), ident(ty));
        quote!(const #name: #ty = #value;)
    });
    let commands = layer.commands.iter().map(|command| {
        let (calls, effects) = (&command.calls, &command.effects);
        let [of_calls, of_effects, of_rules] =
            ["calls", "effects", "rules"].map(|part| format_ident!("{part}_{}", command.name));
        let rules =
            command.rules.iter().map(|rules| quote!(pub static #of_rules: &[Rule] = #rules;));
        quote! {
            pub static #of_calls: &[Call] = #calls;
            pub static #of_effects: Effects = #effects;
            #(#rules)*
        }
    });
    quote! {
        //! How each command is called, and what it does.
        #![allow(dead_code, non_upper_case_globals, unused_imports, clippy::needless_update)]
        use crate::support::{calls::{Callback, Implied::*, Purpose::*, *}, effects::{Handle, *}, rules::*};

        #(#handles)*
        #(#constants)*
        #(#commands)*
    }
}

impl ToTokens for Datum {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let path = |path: &str| Rust(path.to_owned());
        let listed = |fields: &Fields| {
            let (names, values): (Vec<_>, Vec<_>) =
                fields.iter().map(|(name, value)| (ident(name), value)).unzip();
            quote!(#(#names: #values,)*)
        };
        tokens.extend(match self {
            Self::Number(number) => decimal(number).into_token_stream(),
            Self::Bool(truth) => quote!(#truth),
            Self::Text(text) => quote!(#text),
            Self::Path(name) => path(name).into_token_stream(),
            Self::Applied(name, values) => {
                let name = path(name);
                quote!(#name(#(#values),*))
            }
            Self::Struct(name, fields) => {
                let (name, fields) = (path(name), listed(fields));
                quote!(#name { #fields })
            }
            Self::Changed(name, fields, base) => {
                let (name, fields) = (path(name), listed(fields));
                quote!(#name { #fields ..#base })
            }
            Self::Slice(items) => quote!(&[#(#items),*]),
            Self::Pair(both) => {
                let both = both.iter();
                quote!((#(#both),*))
            }
            Self::Constant(name) => ident(name).into_token_stream(),
            Self::Handle(name) => {
                let name = format_ident!("handle_{name}");
                quote!(&#name)
            }
        });
    }
}
