//! The functions that have a body, because they find what they call at run time.

use crate::{
    emit::{
        items::heading,
        tokens::{arrow, c_string, decimal, hexadecimal, ident, passed, revision_ranges},
    },
    plan::{
        failure::Failure,
        stand_in::found::{Found, Origin, Outdated, Place, Plain, Written},
    },
};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

pub fn function(found: &Found<'_>) -> TokenStream {
    let (name, function, command) = (ident(found.name), &found.function, command(found));
    let heading = heading(&summary(found), &found.about, &found.when);
    let linked = match found.is_linked {
        true => quote!(api::#name as _),
        false => quote!(core::ptr::null_mut()),
    };
    let (types, result) = (found.arguments.iter().map(|_| quote!(_)), arrow(function));
    let origin = found.origin.as_ref().map_or_else(|| quote!(Library), |at| origin(found, at));
    let (call, failure) = (call(found), failure(&found.failure));
    let allow = allow(&found.failure);
    let omitted = found.omitted.iter().map(|(name, ty)| {
        let name = ident(name);
        quote!(let #name: #ty = core::ptr::null_mut();)
    });
    quote! {
        #heading
        #[inline]
        #allow
        pub unsafe extern "system" fn #name #function {
            static ENTRY: lookup::Entry = lookup::Entry::new(#command);
            #(#omitted)*
            unsafe {
                let destination = lookup::Origin::#origin;
                match ENTRY.find::<unsafe extern "system" fn(#(#types),*) #result>(#linked, destination) {
                    Ok(function) => #call,
                    #failure
                }
            }
        }
    }
}

/// A function that calls the library which was opened at run time.
pub fn loaded(Plain { declared, failure: how }: &Plain<'_>) -> TokenStream {
    let summary = format!("Calls the OpenCL library. If there is none, {}.", outcome(how));
    let heading = heading(&summary, &declared.about, &declared.when);
    let (name, symbol, function) =
        (ident(declared.name), c_string(declared.name), &declared.function);
    let (types, result) = (function.params.iter().map(|_| quote!(_)), arrow(function));
    let (arguments, failure, allow) = (passed(function), failure(how), allow(how));
    quote! {
        #heading
        #[inline]
        #allow
        pub unsafe extern "system" fn #name #function {
            static ENTRY: crate::support::opened::Symbol = crate::support::opened::Symbol::new(#symbol);
            unsafe {
                match ENTRY.find::<unsafe extern "system" fn(#(#types),*) #result>() {
                    Ok(function) => function(#(#arguments),*),
                    #failure
                }
            }
        }
    }
}

/// `status` is the value of `CL_INVALID_OPERATION`.
pub fn outdated(Outdated { declared, failure, status }: &Outdated<'_>) -> TokenStream {
    let summary =
        format!("The registry has since changed its parameters, so {}.", outcome(failure));
    let heading = heading(&summary, &declared.about, &declared.when);
    let (name, function) = (ident(declared.name), &declared.function);
    let result = match failure {
        Failure::Status => decimal(status).into_token_stream(),
        Failure::Zero(_) => quote!(unsafe { core::mem::zeroed() }),
        Failure::Nothing => quote!(),
    };
    quote! {
        #heading
        #[allow(unused_variables)]
        #[inline]
        pub unsafe extern "system" fn #name #function { #result }
    }
}

fn allow(failure: &Failure) -> Option<TokenStream> {
    matches!(failure, Failure::Nothing).then(|| quote!(#[allow(clippy::single_match)]))
}

fn outcome(failure: &Failure) -> &'static str {
    match failure {
        Failure::Status | Failure::Zero(Some(_)) => "the status is `CL_INVALID_OPERATION`",
        Failure::Zero(None) => "the result is null",
        Failure::Nothing => "nothing happens",
    }
}

fn summary(found: &Found<'_>) -> String {
    let outcome = outcome(&found.failure);
    let callee =
        if found.origin.is_some() { "the driver of its handle" } else { "the OpenCL library" };
    format!("Calls {callee}. If that lacks the function, {outcome}.")
}

fn command(found: &Found<'_>) -> TokenStream {
    let (name, version, has_slot) =
        (c_string(found.name), found.version.map(decimal), found.has_slot);
    let extensions = found.extensions.iter().map(|(name, ranges)| {
        let ranges = revision_ranges(ranges);
        quote!((#name, #ranges))
    });
    quote! {
        lookup::Command {
            name: #name, version: [#(#version),*], extensions: &[#(#extensions),*], has_slot: #has_slot
        }
    }
}

/// The method call that turns a handle into a raw pointer, unless handles are raw pointers already.
fn as_raw(found: &Found<'_>) -> Option<TokenStream> {
    (!found.has_raw_handles).then(|| quote!(.as_raw()))
}

fn origin(
    found: &Found<'_>,
    Origin { parameter, place, route, status }: &Origin<'_>,
) -> TokenStream {
    let (parameter, status, as_raw) = (ident(parameter), decimal(status), as_raw(found));
    let handle = match place {
        Place::Itself => quote!(#parameter #as_raw),
        Place::First(count) => {
            let count = ident(count);
            quote!(lookup::first(#parameter.cast(), #count as usize))
        }
        Place::Listed(key) => {
            let key = hexadecimal(key);
            return quote!(Preferred(lookup::listed(#parameter.cast(), #key), #status));
        }
    };
    match route.map(|ty| format_ident!("FROM_{ty}")) {
        Some(route) => quote!(Object(#handle, api::#route, #status)),
        None => quote!(Private(#handle, #status)),
    }
}

/// The call, and the code that notes the platform of each new object of an extension.
fn call(found: &Found<'_>) -> TokenStream {
    let (arguments, as_raw) = (found.arguments.iter().map(|name| ident(name)), as_raw(found));
    let call = quote!(function(#(#arguments),*));
    if !found.returns_private && found.writes_private.is_empty() {
        return call;
    }
    let returned = found.returns_private.then(|| quote!(ENTRY.note(result #as_raw, destination);));
    let succeeded = match found.failure {
        Failure::Status => quote!(result == 0),
        _ => quote!(!result.is_null()),
    };
    let written = found.writes_private.iter().map(|Written { parameter, count }| {
        let count = count.as_deref().map(ident).map_or(quote!(1), |count| quote!(#count as usize));
        let parameter = ident(parameter);
        quote!(if #succeeded { ENTRY.note_all(#parameter.cast(), #count, destination); })
    });
    quote!({ let result = #call; #returned #(#written)* result })
}

/// The arm for a driver that lacks the function.
fn failure(failure: &Failure) -> TokenStream {
    match failure {
        Failure::Status => quote!(Err(status) => status),
        Failure::Zero(Some(place)) => {
            let place = ident(place);
            quote!(Err(status) => { if !#place.is_null() { *#place = status; } core::mem::zeroed() })
        }
        Failure::Zero(None) => quote!(Err(_) => core::mem::zeroed()),
        Failure::Nothing => quote!(Err(_) => {}),
    }
}
