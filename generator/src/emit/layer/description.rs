//! The description of each command, as static data.

use crate::{
    emit::tokens::{decimal, hexadecimal, ident, option},
    plan::{
        failure::Failure,
        layer::{
            Layer, Served,
            description::{Described, Key, Length, Reading},
            shapes::{Kind, TypeLayout},
        },
    },
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub fn file(layer: &Layer<'_>) -> TokenStream {
    let (count, commands) = (decimal(layer.commands.len()), layer.commands.iter().map(command));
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
        //! What each command takes and gives.
        #![allow(non_upper_case_globals, unused_imports)]
        use crate::support::description::{Role::*, *};
        use super::facts;
        use shapes::*;

        pub const COUNT: usize = #count;
        pub static COMMANDS: [Command; COUNT] = [#(#commands),*];
        #(#answers)*
        #(#lists)*

        mod shapes {
            use crate::{names, support::description::{Kind, Shape}, sys};
            use core::{ffi::{c_char, c_void}, mem::offset_of};
            #(#shapes)*
        }
    }
}

fn answer(Key { value, shape, is_array, is_owned, list, .. }: &Key<'_>) -> TokenStream {
    let (key, shape) = (hexadecimal(value), ident(shape));
    let further = [
        is_array.then(|| quote!(is_array: true)),
        is_owned.then(|| quote!(is_owned: true)),
        list.map(|list| format_ident!("keys_{list}")).map(|keys| quote!(properties: Some(#keys))),
    ];
    changed("Answer", further, quote!(answer(#key, &#shape)))
}

/// `plain`, but for the `fields` that are there.
fn changed(ty: &str, fields: [Option<TokenStream>; 3], plain: TokenStream) -> TokenStream {
    let (ty, fields): (_, Vec<_>) = (ident(ty), fields.into_iter().flatten().collect());
    if fields.is_empty() { plain } else { quote!(#ty { #(#fields,)* ..#plain }) }
}

fn property(Key { name, value, shape, end, is_required, .. }: &Key<'_>) -> TokenStream {
    let (key, shape, end) = (hexadecimal(value), ident(shape), option(end.map(decimal)));
    quote!(Property { key: #key, name: #name, shape: &#shape, is_required: #is_required, end: #end })
}

fn command(Served { name, slot, failure, description, rules, .. }: &Served<'_>) -> TokenStream {
    let result = match (description.result.as_deref().map(ident), failure) {
        (Some(shape), _) => quote!(Value(&#shape)),
        (None, Failure::Status) => quote!(Status),
        (None, _) => quote!(Nothing),
    };
    let (slot, extensions) = (option(slot.map(decimal)), &description.extensions);
    let parameters = description.parameters.iter().map(parameter);
    let [calls, effects] = ["calls", "effects"].map(|part| format_ident!("{part}_{name}"));
    let of_rules = format_ident!("rules_{name}");
    let rules = if rules.is_some() { quote!(facts::#of_rules) } else { quote!(&[]) };
    let version = option(description.version.map(|version| {
        let [major, minor] = [version.major, version.minor].map(decimal);
        quote!((#major, #minor))
    }));
    quote! {
        Command {
            name: #name,
            version: #version,
            slot: #slot,
            extensions: &[#(#extensions),*],
            parameters: &[#(#parameters),*],
            result: Outcome::#result,
            calls: facts::#calls,
            effects: &facts::#effects,
            rules: #rules,
        }
    }
}

fn parameter(described: &Described<'_>) -> TokenStream {
    let Described { name, usage, shape, read_on_failure, only_if, references } = described;
    let (role, shape) = (role(usage), ident(shape));
    let plain = quote!(parameter(#name, #role, &#shape));
    let statuses = read_on_failure.iter().map(decimal);
    let further = [
        (!read_on_failure.is_empty()).then(|| quote!(read_on_failure: &[#(#statuses),*])),
        only_if.map(|(position, value)| {
            let (position, value) = (decimal(position), hexadecimal(value));
            quote!(only_if: Some((#position, #value)))
        }),
        (*references != 0).then(|| decimal(references)).map(|gained| quote!(references: #gained)),
    ];
    changed("Parameter", further, plain)
}

fn length(length: &Length) -> TokenStream {
    match *length {
        Length::One => quote!(Length::One),
        Length::Fixed(length) => {
            let length = decimal(length);
            quote!(Length::Fixed(#length))
        }
        Length::Counted(count) => {
            let count = decimal(count);
            quote!(Length::Counted(#count))
        }
    }
}

fn role(usage: &Reading<'_>) -> TokenStream {
    match usage {
        Reading::Value => quote!(Value),
        Reading::Status => quote!(Status),
        Reading::Text => quote!(Text),
        Reading::Input(elements) => {
            let length = length(elements);
            quote!(Input(#length))
        }
        Reading::Output(elements) => {
            let length = length(elements);
            quote!(Output(#length))
        }
        Reading::Data(size) => {
            let size = decimal(size);
            quote!(Data(#size))
        }
        Reading::Texts { count, lengths } => {
            let (count, lengths) = (decimal(count), option(lengths.map(decimal)));
            quote!(Texts { count: #count, lengths: #lengths })
        }
        Reading::Properties(list) => {
            let keys = format_ident!("keys_{list}");
            quote!(Properties(#keys))
        }
        Reading::List { room, count_ret } => {
            let [room, count_ret] = [room, count_ret].map(decimal);
            quote!(List { room: #room, count_ret: #count_ret })
        }
        Reading::Reply { room, size_ret, key } => {
            let [room, size_ret] = [room, size_ret].map(decimal);
            let answers = key.map(|(_, key_type)| format_ident!("answers_{key_type}"));
            let answers = answers.map_or_else(|| quote!(&[]), |name| quote!(#name));
            let key = option(key.map(|(position, _)| decimal(position)));
            quote!(Reply { room: #room, size_ret: #size_ret, key: #key, answers: #answers })
        }
        Reading::QueryInput { size, key, keys } => {
            let ([size, key], keys) = ([size, key].map(decimal), keys.iter().map(hexadecimal));
            quote!(QueryInput { size: #size, key: #key, keys: &[#(#keys),*] })
        }
    }
}

fn shape(TypeLayout { name, ty, kind }: &TypeLayout) -> TokenStream {
    let kind = match kind {
        Kind::Struct(members) => {
            let members = members.iter().map(|[in_c, field, shape]| {
                let (field, shape) = (ident(field), ident(shape));
                quote!((#in_c, offset_of!(#ty, #field), &#shape))
            });
            quote!(Struct(&[#(#members),*]))
        }
        Kind::Named(function) => {
            let function = ident(function);
            quote!(Named(|word| names::#function(word as _)))
        }
        Kind::Array(element) => {
            let element = ident(element);
            quote!(Array(&#element))
        }
        Kind::Counted(handle) => quote!(Counted(#handle)),
        Kind::Unsigned => quote!(Unsigned),
        Kind::Signed => quote!(Signed),
        Kind::Version => quote!(Version),
        Kind::Real => quote!(Real),
        Kind::Character => quote!(Character),
        Kind::Address => quote!(Address),
        Kind::Bytes => quote!(Bytes),
    };
    let name = ident(name);
    quote!(pub static #name: Shape = Shape::of::<#ty>(Kind::#kind);)
}
