//! Writes the functions of a stand-in that are not simply linked: those that look up their target at run time, and
//! those that only fail.

use crate::{
    emit::{
        items::heading,
        tokens::{arrow, c_string, decimal, hexadecimal, ident, passed, revision_ranges},
    },
    plan::{
        failure::Failure,
        stand_in::functions::{
            DirectFunction, DispatchHandle, HandlePosition, LookedUpFunction, OutdatedFunction,
            PrivateOutput,
        },
    },
};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

/// A function that finds its driver's implementation at run time.
pub fn looked_up(looked_up: &LookedUpFunction<'_>) -> TokenStream {
    let (name, function) = (ident(looked_up.name), &looked_up.function);
    let command = command(looked_up);
    let heading = heading(&summary(looked_up), &looked_up.provenance, &looked_up.when);
    let linked = match looked_up.is_linked {
        true => quote!(api::#name as _),
        false => quote!(core::ptr::null_mut()),
    };
    let (types, result) = (looked_up.arguments.iter().map(|_| quote!(_)), arrow(function));
    let dispatch_handle = looked_up
        .dispatch_handle
        .as_ref()
        .map_or_else(|| quote!(Library), |at| dispatch_handle(looked_up, at));
    let (call, failure) = (call(looked_up), failure(&looked_up.failure));
    let allow = allow(&looked_up.failure);
    let omitted = looked_up.omitted.iter().map(|(name, ty)| {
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
                let destination = lookup::Origin::#dispatch_handle;
                match ENTRY.find::<unsafe extern "system" fn(#(#types),*) #result>(#linked, destination) {
                    Ok(function) => #call,
                    #failure
                }
            }
        }
    }
}

/// A function that calls the library which was opened at run time.
pub fn loaded(DirectFunction { declared, failure: how }: &DirectFunction<'_>) -> TokenStream {
    let summary = format!("Calls the OpenCL library. If there is none, {}.", outcome(how));
    let heading = heading(&summary, &declared.provenance, &declared.when);
    let (name, symbol) = (ident(declared.name), c_string(declared.name));
    let function = &declared.function;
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

/// A function that only fails, because the registry has since changed its parameters.
pub fn outdated(
    OutdatedFunction { declared, failure, status }: &OutdatedFunction<'_>,
) -> TokenStream {
    let summary =
        format!("The registry has since changed its parameters, so {}.", outcome(failure));
    let heading = heading(&summary, &declared.provenance, &declared.when);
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

fn summary(looked_up: &LookedUpFunction<'_>) -> String {
    let outcome = outcome(&looked_up.failure);
    let callee = if looked_up.dispatch_handle.is_some() {
        "the driver of its handle"
    } else {
        "the OpenCL library"
    };
    format!("Calls {callee}. If that lacks the function, {outcome}.")
}

fn command(looked_up: &LookedUpFunction<'_>) -> TokenStream {
    let name = c_string(looked_up.name);
    let (version, has_slot) = (looked_up.version.map(decimal), looked_up.has_slot);
    let extensions = looked_up.extensions.iter().map(|(name, ranges)| {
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
fn as_raw(looked_up: &LookedUpFunction<'_>) -> Option<TokenStream> {
    (!looked_up.has_raw_handles).then(|| quote!(.as_raw()))
}

fn dispatch_handle(
    looked_up: &LookedUpFunction<'_>,
    DispatchHandle { parameter, place, route, status }: &DispatchHandle<'_>,
) -> TokenStream {
    let (parameter, status, as_raw) = (ident(parameter), decimal(status), as_raw(looked_up));
    let handle = match place {
        HandlePosition::Itself => quote!(#parameter #as_raw),
        HandlePosition::First(count) => {
            let count = ident(count);
            quote!(lookup::first(#parameter.cast(), #count as usize))
        }
        HandlePosition::Listed(key) => {
            let key = hexadecimal(key);
            return quote!(Preferred(lookup::listed(#parameter.cast(), #key), #status));
        }
    };
    match route.map(|ty| format_ident!("FROM_{ty}")) {
        Some(route) => quote!(Object(#handle, api::#route, #status)),
        None => quote!(Private(#handle, #status)),
    }
}

/// The call of the driver's function. It also records the platform of each new object for which no core query tells
/// that.
fn call(looked_up: &LookedUpFunction<'_>) -> TokenStream {
    let arguments = looked_up.arguments.iter().map(|name| ident(name));
    let as_raw = as_raw(looked_up);
    let call = quote!(function(#(#arguments),*));
    if !looked_up.returns_private && looked_up.writes_private.is_empty() {
        return call;
    }
    let returned =
        looked_up.returns_private.then(|| quote!(ENTRY.note(result #as_raw, destination);));
    let succeeded = match looked_up.failure {
        Failure::Status => quote!(result == 0),
        _ => quote!(!result.is_null()),
    };
    let written = looked_up.writes_private.iter().map(|PrivateOutput { parameter, count }| {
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
