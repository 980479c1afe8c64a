//! Writes the conversion of one value that a wrapper returns, such as a raw handle, into what the method returns.

use super::method_and_form::{MethodAndForm, table_of};
use crate::{
    emit::tokens::ident,
    plan::{
        owned::method::{Output, ReturnedObject},
        types::RustCode,
        wrapper::Pass,
    },
};
use proc_macro2::TokenStream;
use quote::quote;

/// The generated variable `call` by value, for a new object to take its list of the objects to keep alive. Only its
/// last use can move it.
pub fn call_by_value(is_last_use: bool) -> TokenStream {
    if is_last_use { quote!(call) } else { quote!(call.clone()) }
}

/// The expression that wraps the raw handle `value` in its owning type.
fn object(returned: &ReturnedObject, value: &TokenStream, call: &TokenStream) -> TokenStream {
    let ty = &returned.ty;
    if !returned.is_owned {
        quote!(#ty(unsafe { call.source.related(#ty::HANDLE_TYPE, #value.as_raw()) }?))
    } else if returned.has_own_state {
        quote!(#ty(unsafe { call.own(#ty::HANDLE_TYPE, #value.as_raw()) }?.into()))
    } else {
        quote!(#ty(#call.adopt(#ty::HANDLE_TYPE, #value.as_raw()).into()))
    }
}

/// The type that the method returns for `value`, whose own type is `raw`, and the conversion if there is one.
/// `call` is from [`call_by_value`].
pub fn converted(
    planned: &MethodAndForm<'_, '_>,
    output: &Output<'_>,
    (value, raw): (&TokenStream, TokenStream),
    call: &TokenStream,
) -> (TokenStream, Option<TokenStream>) {
    let memory = || {
        let ty = RustCode("Memory".into());
        object(&ReturnedObject { ty, is_owned: true, has_own_state: false }, value, call)
    };
    let (ty, conversion) = match output {
        Output::Same => return (raw, None),
        Output::Number(ty) => (quote!(#ty), quote!(#ty::from_raw(#value))),
        Output::ImageFormats => {
            (quote!(Vec<ImageFormat>), quote!(#value.into_iter().map(Into::into).collect()))
        }
        Output::Object(returned) => {
            let ty = &returned.ty;
            (quote!(#ty), object(returned, value, call))
        }
        Output::Objects(returned) => {
            let (ty, each) = (&returned.ty, object(returned, &quote!(raw), &call_by_value(false)));
            // Each is taken over before the first error counts, so that none leaks.
            let all = quote!(Vec::from_iter(#value.into_iter().map(|raw| Ok(#each))));
            (quote!(Vec<#ty>), quote!(#all.into_iter().collect::<Result<_>>()?))
        }
        Output::Buffer(size) => {
            let (memory, size) = (memory(), planned.bytes(*size));
            (quote!(Buffer<T>), quote!(unsafe { Buffer::of(#memory, #size) }))
        }
        Output::Memory(ty) => {
            let memory = memory();
            (quote!(#ty), quote!(unsafe { #ty::of(#memory) }?))
        }
        Output::Allocation { size, free } => {
            let (size, handle_type) = (planned.variable(*size), freeing(planned, *free));
            let adopted = quote!(call.adopt(const { &#handle_type }, #value));
            (quote!(Allocation), quote!(Allocation::new(#adopted, #size)))
        }
        Output::Answer => (quote!(R), quote!(unsafe { R::from_reply(#value, call.source) }?)),
    };
    (ty, Some(conversion))
}

/// The `HandleType` of an allocation, whose release calls the command at the index `free` in the method's module.
fn freeing(planned: &MethodAndForm<'_, '_>, free: usize) -> TokenStream {
    let command = &planned.module.commands[free];
    let form = &command.forms.as_ref().expect("it has wrappers")[0];
    let arguments = form.params.iter().map(|param| match param.pass {
        Pass::Handle(_) => quote!(object.shared.context),
        Pass::Pointer { .. } => quote!(object.raw.cast()),
        Pass::Properties { .. } => quote!(&[]),
        _ => quote!(Default::default()),
    });
    let (name, wrapper) = (command.name, ident(&form.name));
    let table = table_of(planned.module, quote!(object));
    quote!(HandleType {
        name: #name,
        category: Category::Allocation,
        retain: None,
        release: Some(|object| Ok(unsafe { #table.#wrapper(#(#arguments),*) }?)),
        before_release: Some(|object| usage::wait_for_commands(object).is_ok()),
    })
}
