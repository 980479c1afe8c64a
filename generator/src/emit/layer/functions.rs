//! Writes two C functions for each command: one that only fails, and one that calls a layer's method.

use crate::{
    emit::tokens::{decimal, ident, passed},
    plan::{
        failure::Failure,
        layer::{Layer, LayerCommand},
    },
};
use proc_macro2::TokenStream;
use quote::quote;

/// The expression that ends a call with `status`, unless the command returns nothing.
fn failed(command: &LayerCommand<'_>, status: TokenStream) -> Option<TokenStream> {
    match &command.failure {
        Failure::Status => Some(status),
        Failure::Zero(Some(place)) => {
            let place = ident(place);
            Some(quote!(unsafe { answer::fail(#place, #status) }))
        }
        Failure::Zero(None) => Some(quote!(unsafe { answer::fail(null_mut(), #status) })),
        Failure::Nothing => None,
    }
}

pub fn refusing(layer: &Layer<'_>) -> TokenStream {
    let names = layer.commands.iter().map(|command| ident(command.name));
    let functions = layer.commands.iter().map(|command| {
        let (name, function) = (ident(command.name), &command.function);
        let failed = failed(command, quote!(ABSENT));
        quote!(pub unsafe extern "system" fn #name #function { #failed })
    });
    let count = decimal(layer.commands.len());
    quote! {
        //! A function for each command that only fails.
        #![allow(dead_code, non_snake_case, unused_imports, unused_variables)]
        use crate::{support::answer::{self, ABSENT}, sys};
        use core::{ffi::{c_char, c_void}, ptr::null_mut};

        #(#functions)*

        /// In the order of `layer::commands`.
        pub const ADDRESSES: [*mut c_void; #count] = [#(#names as _),*];
    }
}

pub fn entering(layer: &Layer<'_>) -> TokenStream {
    let arms = |is_wanted: fn(&LayerCommand<'_>) -> bool| {
        let wanted =
            layer.commands.iter().enumerate().filter(move |(_, command)| is_wanted(command));
        wanted.map(|(position, command)| {
            let (position, name) = (decimal(position), ident(command.name));
            quote!(#position => #name::<S> as _)
        })
    };
    let in_table = arms(|command| command.slot.is_some());
    let looked_up = arms(|command| command.is_looked_up);
    let functions = layer.commands.iter().enumerate().map(entry);
    quote! {
        //! A function for each command that calls a layer's method.
        #![allow(dead_code, non_snake_case, unused_imports, unused_variables)]
        use crate::{layer::Layer, support::{answer, site::{self, PANICKED, Site}}, sys};
        use core::{ffi::{c_char, c_void}, ptr::null_mut};

        /// The function for the command at `position`, if the dispatch table has a slot for it.
        pub fn in_table<S: Site>(position: usize) -> *mut c_void {
            match position { #(#in_table,)* _ => null_mut() }
        }

        /// The function for the command at `position`, if a program can ask a platform for it.
        pub fn looked_up<S: Site>(position: usize) -> *mut c_void {
            match position { #(#looked_up,)* _ => null_mut() }
        }

        #(#functions)*
    }
}

fn entry((position, command): (usize, &LayerCommand<'_>)) -> TokenStream {
    let (name, method, function) = (ident(command.name), ident(&command.method), &command.function);
    let (arguments, position) = (passed(function), decimal(position));
    let call = if command.fits_words {
        quote!(site::enter::<S, _, _>(#position, (#(#arguments,)*), S::Layer::#method))
    } else {
        quote!(S::layer().#method(&S::next(), #(#arguments),*))
    };
    let result = failed(command, quote!(PANICKED)).map(|failed| match command.failure {
        Failure::Status => quote!(result.unwrap_or(#failed)),
        _ => quote!(if let Some(result) = result { result } else { #failed }),
    });
    quote! {
        unsafe extern "system" fn #name<S: Site> #function {
            let result = site::guard(&|| unsafe { #call });
            #result
        }
    }
}
