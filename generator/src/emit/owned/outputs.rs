//! What a method makes of one value that its wrapper has returned.

use super::method_and_form::MethodAndForm;
use crate::{
    emit::tokens::ident,
    plan::{
        owned::method::{Given, Output},
        types::Rust,
        wrapper::Pass,
    },
};
use proc_macro2::TokenStream;
use quote::quote;

/// Who has `call` after an object has been made.
#[derive(Clone, Copy, PartialEq)]
pub enum Taking {
    /// The object takes what the call has kept, which saves a copy of that.
    Last,
    OneOfSeveral,
}

/// The owner of `value`, which the driver has given.
pub fn object(given: &Given, value: &TokenStream, taking: Taking) -> TokenStream {
    let ty = &given.ty;
    match given {
        Given { is_owned: false, .. } => {
            quote!(#ty(unsafe { call.source.related(#ty::HANDLE_TYPE, #value.as_raw()) }?))
        }
        Given { has_own_state: false, .. } if taking == Taking::Last => {
            quote!(#ty(call.adopt(#ty::HANDLE_TYPE, #value.as_raw()).into()))
        }
        _ => quote!(#ty(unsafe { call.own(#ty::HANDLE_TYPE, #value.as_raw()) }?.into())),
    }
}

/// The type that the method returns for `value`, whose own type is `raw`, and the conversion if there is one.
pub fn converted(
    site: &MethodAndForm<'_, '_>,
    output: &Output<'_>,
    (value, raw): (&TokenStream, TokenStream),
    taking: Taking,
) -> (TokenStream, Option<TokenStream>) {
    let memory = || {
        object(
            &Given { ty: Rust("Memory".into()), is_owned: true, has_own_state: false },
            value,
            taking,
        )
    };
    let (ty, conversion) = match output {
        Output::Same => return (raw, None),
        Output::Number(ty) => (quote!(#ty), quote!(#ty::from_raw(#value))),
        Output::Object(given) => {
            let ty = &given.ty;
            (quote!(#ty), object(given, value, taking))
        }
        Output::Objects(given) => {
            let (ty, each) = (&given.ty, object(given, &quote!(raw), Taking::OneOfSeveral));
            // Each is taken over before the first error counts, so that none leaks.
            let all = quote!(Vec::from_iter(#value.into_iter().map(|raw| Ok(#each))));
            (quote!(Vec<#ty>), quote!(#all.into_iter().collect::<Result<_>>()?))
        }
        Output::Buffer(size) => {
            let (memory, size) = (memory(), site.bytes(*size));
            (quote!(Buffer<T>), quote!(unsafe { Buffer::of(#memory, #size) }))
        }
        Output::Memory(ty) => {
            let memory = memory();
            (quote!(#ty), quote!(unsafe { #ty::of(#memory) }?))
        }
        Output::Allocation { size, free } => {
            let (size, kind) = (site.variable(*size), freeing(site, *free));
            (
                quote!(Allocation),
                quote!(Allocation::new(call.adopt(const { &#kind }, #value), #size)),
            )
        }
        Output::Answer => (quote!(R), quote!(unsafe { R::from_reply(#value, call.source) }?)),
    };
    (ty, Some(conversion))
}

/// The kind of an allocation that the command at the place `free` frees.
fn freeing(site: &MethodAndForm<'_, '_>, free: usize) -> TokenStream {
    let command = &site.module.commands[free];
    let form = &command.forms.as_ref().expect("it has wrappers")[0];
    let arguments = form.params.iter().map(|param| match param.pass {
        Pass::Handle(_) => quote!(object.shared.context),
        Pass::Pointer { .. } => quote!(object.raw.cast()),
        Pass::Properties { .. } => quote!(&[]),
        _ => quote!(Default::default()),
    });
    let (name, wrapper) = (command.name, ident(&form.name));
    quote!(HandleType {
        name: #name,
        category: Category::Allocation,
        retain: None,
        release: Some(|object| Ok(unsafe { table(object)?.#wrapper(#(#arguments),*) }?)),
        before_release: Some(|object| usage::wait_for_commands(object).is_ok()),
    })
}
