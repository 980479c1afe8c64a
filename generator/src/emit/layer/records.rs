//! Writes the constant that describes each command to a layer, in a file for each extension or core version.

use crate::{
    emit::tokens::{decimal, hexadecimal, ident, option},
    plan::{
        layer::{
            Layer, LayerCommand,
            description::{DescribedCall, DescribedParameter, Description},
        },
        types::RustCode,
    },
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::BTreeSet;

pub fn modules<'a>(layer: &'a Layer<'_>) -> BTreeSet<&'a str> {
    layer.commands.iter().map(|command| command.module.as_str()).collect()
}

pub fn file(layer: &Layer<'_>, module: &str) -> TokenStream {
    let records = layer.commands.iter().filter(|command| command.module == module).map(record);
    quote! {
        //! The records of the commands of one extension or core version.
        use super::*;

        #(#records)*
    }
}

/// A struct expression that sets the given `fields`, and takes all others from `plain`.
pub fn changed<const N: usize>(
    ty: &str,
    fields: [Option<TokenStream>; N],
    plain: TokenStream,
) -> TokenStream {
    let (ty, fields): (_, Vec<_>) = (ident(ty), fields.into_iter().flatten().collect());
    if fields.is_empty() { plain } else { quote!(#ty { #(#fields,)* ..#plain }) }
}

fn record(LayerCommand { name, slot, description, .. }: &LayerCommand<'_>) -> TokenStream {
    let Description {
        version,
        extensions,
        has_roles,
        calls,
        outcome,
        result,
        callback,
        effects,
        rules,
    } = description;
    let version = option(version.map(|version| {
        let [major, minor] = [version.major, version.minor].map(decimal);
        quote!((#major, #minor))
    }));
    let constant = ident(name);
    let (slot, callback) = (option(slot.map(decimal)), option(callback.as_ref()));
    let result = option(result.as_deref().map(ident).map(|shape| quote!(&shapes::#shape)));
    let usual = call(&calls[0]);
    let variants = calls[1..].iter().map(|other| {
        let (name, fields) = (other.variant, call(other));
        quote!(Variant { name: #name, #fields })
    });
    quote! {
        pub const #constant: Command = Command {
            name: #name,
            version: #version,
            slot: #slot,
            extensions: &[#(#extensions),*],
            has_roles: #has_roles,
            #usual
            outcome: #outcome,
            result: #result,
            callback: #callback,
            variants: &[#(#variants),*],
            effects: &#effects,
            rules: #rules,
        };
    }
}

/// The fields that a command and a variant have in common.
fn call(DescribedCall { parameters, duties, notes, .. }: &DescribedCall<'_>) -> TokenStream {
    let parameters = parameters.iter().map(parameter);
    quote!(parameters: &[#(#parameters),*], duties: #duties, notes: &[#(#notes),*],)
}

fn parameter(own: &DescribedParameter<'_>) -> TokenStream {
    let DescribedParameter { name, c_type, ignored_if_made_by: makers, .. } = own;
    let (role, shape) = (RustCode(own.role.clone()), ident(&own.shape));
    let status = |field: &str, status: Option<i32>| {
        let field = ident(field);
        status.map(decimal).map(|status| quote!(#field: Some(#status)))
    };
    let further = [
        own.is_followed.then(|| quote!(is_followed: true)),
        own.only_if.as_ref().map(|(position, values)| {
            let (position, values) = (decimal(position), values.iter().map(hexadecimal));
            quote!(only_if: Some((#position, &[#(#values),*])))
        }),
        own.direction.as_ref().map(|direction| quote!(direction: #direction)),
        own.is_nullable.then(|| quote!(is_nullable: true)),
        own.implied.as_ref().map(|implied| quote!(implied: Some(#implied))),
        own.handle.map(|name| format_ident!("handle_{name}")).map(|it| quote!(handle: Some(&#it))),
        own.answers.map(|name| format_ident!("answers_{name}")).map(|it| quote!(answers: #it)),
        own.properties.map(|name| format_ident!("keys_{name}")).map(|it| quote!(properties: #it)),
        (!makers.is_empty()).then(|| quote!(ignored_if_made_by: &[#(#makers),*])),
        status("if_invalid", own.if_invalid),
        status("if_empty", own.if_empty),
        status("if_invalid_handle", own.if_invalid_handle),
    ];
    changed("Parameter", further, quote!(parameter(#name, #c_type, #role, &shapes::#shape)))
}
