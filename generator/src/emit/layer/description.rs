//! Writes the module `layer::commands`: the list of all commands' records, and the tables of keys and types that those
//! refer to.

use super::records::{self, changed};
use crate::{
    emit::tokens::{decimal, hexadecimal, ident, option},
    plan::layer::{
        Layer,
        description::DescribedKey,
        literals::NO_EFFECTS,
        shapes::{Shape, ShapeKind},
    },
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub fn file(layer: &Layer<'_>) -> TokenStream {
    let count = decimal(layer.commands.len());
    let modules = records::modules(layer).into_iter().map(ident);
    let commands = layer.commands.iter().map(|command| {
        let (module, name) = (ident(&command.module), ident(command.name));
        quote!(#module::#name)
    });
    let (handles, facts): (Vec<_>, Vec<_>) =
        layer.handles.iter().map(|(name, facts)| (format_ident!("handle_{name}"), facts)).unzip();
    let (no_effects, empty) = (ident(NO_EFFECTS), &layer.no_effects);
    let answers = layer.tables.answers.iter().map(|(key_type, keys)| {
        let (name, keys) = (format_ident!("answers_{key_type}"), keys.iter().map(answer));
        quote!(static #name: &[Answer] = &[#(#keys),*];)
    });
    let lists = layer.tables.lists.iter().map(|(list, keys)| {
        let (name, keys) = (format_ident!("keys_{list}"), keys.iter().map(property));
        quote!(static #name: &[Property] = &[#(#keys),*];)
    });
    let shapes = layer.shapes.iter().map(shape);
    quote! {
        //! The record of each command, in a module for its extension or its core version.
        #![allow(non_upper_case_globals, unused_imports, clippy::needless_update)]
        use crate::support::description::*;

        #(mod #modules;)*

        pub const COUNT: usize = #count;
        pub static COMMANDS: [Command; COUNT] = [#(#commands),*];
        const #no_effects: Effects = #empty;
        pub static HANDLES: &[&Handle] = &[#(&#handles),*];
        #(static #handles: Handle = #facts;)*
        #(#answers)*
        #(#lists)*

        mod shapes {
            use crate::{names, support::description::{Kind, Shape}, sys};
            use core::{ffi::{c_char, c_void}, mem::offset_of};
            #(#shapes)*
        }
    }
}

fn answer(
    DescribedKey { value, shape, is_array, is_owned, list, .. }: &DescribedKey<'_>,
) -> TokenStream {
    let (key, shape) = (hexadecimal(value), ident(shape));
    let further = [
        is_array.then(|| quote!(is_array: true)),
        is_owned.then(|| quote!(is_owned: true)),
        list.map(|list| format_ident!("keys_{list}")).map(|keys| quote!(properties: Some(#keys))),
    ];
    changed("Answer", further, quote!(answer(#key, &shapes::#shape)))
}

fn property(
    DescribedKey { name, value, shape, end, is_required, .. }: &DescribedKey<'_>,
) -> TokenStream {
    let (key, shape, end) = (hexadecimal(value), ident(shape), option(end.map(decimal)));
    quote!(Property { key: #key, name: #name, shape: &shapes::#shape, is_required: #is_required, end: #end })
}

fn shape(Shape { name, ty, kind }: &Shape) -> TokenStream {
    let kind = match kind {
        ShapeKind::Struct(members) => {
            let members = members.iter().map(|[in_c, field, shape]| {
                let (field, shape) = (ident(field), ident(shape));
                quote!((#in_c, offset_of!(#ty, #field), &#shape))
            });
            quote!(Struct(&[#(#members),*]))
        }
        ShapeKind::Named(function) => {
            let function = ident(function);
            quote!(Named(|word| names::#function(word as _)))
        }
        ShapeKind::Array(element) => {
            let element = ident(element);
            quote!(Array(&#element))
        }
        ShapeKind::Counted(handle) => quote!(Counted(#handle)),
        ShapeKind::Unsigned => quote!(Unsigned),
        ShapeKind::Signed => quote!(Signed),
        ShapeKind::Version => quote!(Version),
        ShapeKind::Real => quote!(Real),
        ShapeKind::Character => quote!(Character),
        ShapeKind::Address => quote!(Address),
        ShapeKind::Bytes => quote!(Bytes),
    };
    let name = ident(name);
    quote!(pub static #name: Shape = Shape::of::<#ty>(Kind::#kind);)
}
