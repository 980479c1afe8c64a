//! Writes several modules of typed kernels into one file, with a trait for the variants of each source.

use super::{FixedMethod, body, docs, fixed_methods, header, inner_module, signature};
use crate::{
    emit::{docs::Docs, tokens::ident},
    plan::kernels::set::{Member, Set, Trait},
};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeSet;

pub fn file(set: &Set<'_>) -> String {
    let file_names = set.members.iter().flat_map(|member| &member.module.embedded.file_names);
    let mut text = header(&Vec::from_iter(BTreeSet::from_iter(file_names.cloned())));
    let bindings = &set.members[0].module.bindings;
    let traits = set.traits.iter().map(|it| item(set, it));
    text += &inner_module("generated", quote!(use #bindings::{bytemuck, owned, sys}; #(#traits)*));
    for Member { name, module, .. } in &set.members {
        text += &format!(
            "\n/// The kernels and the types of `{name}`.\n#[rustfmt::skip]\n\
             #[allow(nonstandard_style)]\npub mod {name} {{\n{}}}\n",
            body(module)
        );
    }
    text
}

fn item(set: &Set<'_>, common: &Trait<'_>) -> TokenStream {
    let variants = Vec::from_iter(common.variants.iter().map(|place| set.members[*place].name));
    let own_docs =
        Docs::new(format!("What the programs of `{}` have in common.", variants.join("`, `")));
    let types = common.types.iter().map(|(name, _)| {
        let name = ident(name);
        quote! {
            /// A type that differs between the variants.
            type #name: bytemuck::Pod + ::core::fmt::Debug + ::core::cmp::PartialEq
                + ::core::marker::Send + ::core::marker::Sync;
        }
    });
    let fixed =
        fixed_methods().map(|FixedMethod { docs, signature, .. }| quote!(#docs #signature;));
    let kernels = common.kernels.iter().map(|(kernel, _)| {
        let (docs, signature) = (docs(kernel), signature(kernel));
        quote!(#docs #signature;)
    });
    let implementations =
        variants.iter().enumerate().map(|(place, module)| implementation(common, place, module));
    let name = ident(&common.name);
    quote! {
        #own_docs
        pub trait #name: ::core::marker::Sized + ::core::marker::Send + ::core::fmt::Debug {
            #(#types)*
            #(#fixed)*
            #(#kernels)*
        }

        #(#implementations)*
    }
}

/// Implements the trait for one variant. Each method calls the program's inherent one, which Rust prefers to the
/// trait's.
fn implementation(common: &Trait<'_>, variant: usize, module: &str) -> TokenStream {
    let types = common.types.iter().map(|(name, types)| {
        let (name, ty) = (ident(name), &types[variant]);
        quote!(type #name = #ty;)
    });
    let fixed =
        fixed_methods().map(|FixedMethod { signature, call, .. }| quote!(#signature { #call }));
    let kernels = common.kernels.iter().map(|(kernel, methods)| {
        let (signature, method) = (signature(kernel), ident(&methods[variant]));
        let arguments = kernel.parameters.iter().map(|argument| ident(&argument.name));
        quote!(#signature { Self::#method(self, #(#arguments),*) })
    });
    let (name, module) = (ident(&common.name), ident(module));
    quote!(impl #name for super::#module::Program { #(#types)* #(#fixed)* #(#kernels)* })
}
