//! Writes the trait `Layer`, and the methods of `Next` that pass a call on.

use crate::{
    emit::{
        docs::Docs,
        tokens::{arrow, decimal, declared, ident, passed},
    },
    plan::layer::{Layer, LayerCommand},
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::BTreeSet;

pub fn module(layer: &Layer<'_>) -> TokenStream {
    let methods = layer.commands.iter().enumerate().map(default_method);
    quote! {
        //! Layers, which an ICD loader puts between a program and its drivers. Feature `layer`.
        //!
        //! Implement [`Layer`] in a `cdylib`, call [`export_layer!`](crate::export_layer), and name the
        //! library in `OPENCL_LAYERS`.
        #![allow(unused_imports, clippy::missing_safety_doc, clippy::unit_arg)]
        mod arguments;
        pub(crate) mod commands;
        pub(crate) mod entering;
        mod passing;

        pub use crate::support::{changes::Change, description, next::Next, site::{Site, function}};
        use crate::{support::words::pass_on, sys};
        use core::ffi::{c_char, c_void};

        #[doc(hidden)]
        pub mod __export {
            extern crate alloc;
            pub use alloc::borrow::ToOwned;
            pub use crate::support::{entry_points::{end, exiting, info, start}, loaded::{Exported, State}};
        }

        /// What a layer does with each command. A method that it leaves alone passes the call on.
        ///
        /// Methods are called on any thread. If one panics, the call fails with `CL_OUT_OF_RESOURCES`,
        /// or gives null.
        ///
        /// # Safety
        ///
        /// Each method gets the arguments as the program gave them, so its callers must keep to the
        /// command's specification.
        pub trait Layer: Sync + 'static {
            /// Whether [`around`](Self::around) also runs around the methods that the layer overrides.
            const AROUND_OVERRIDES: bool = false;

            /// The extensions that it adds and hides. They must be the same on every call.
            fn changes(&self) -> &[Change] { &[] }

            /// Whether `change` is made on `platform`. Where an extension is not added, a program gets
            /// the functions that come next, and not the layer's.
            unsafe fn applies(&self, next: &Next, platform: sys::cl_platform_id, change: Change) -> bool {
                unsafe { change.is_needed(next, platform) }
            }

            /// Runs once, when the loader ends the layer or else when the program exits. Calls may
            /// still follow.
            fn end(&self, next: &Next) { _ = next; }

            /// Runs once, after `end`. At exit under glibc it waits for the program's own exit handlers and
            /// destructors, which may still release objects. It must not call OpenCL, which may be gone.
            fn after_end(&self) {}

            /// Runs around each call that the layer does not override or, with
            /// [`AROUND_OVERRIDES`](Self::AROUND_OVERRIDES), around every call.
            ///
            /// Each argument and the result is a word: an address, or a number's bits with zeros above
            /// them. `pass_on` makes the call, and is as unsafe as the command.
            #[inline(always)]
            unsafe fn around(
                &self,
                command: &'static description::Command,
                arguments: &mut [u64],
                pass_on: impl Fn(&[u64]) -> u64,
            ) -> u64 {
                _ = command;
                pass_on(arguments)
            }

            #(#methods)*
        }
    }
}

fn default_method((position, command): (usize, &LayerCommand<'_>)) -> TokenStream {
    let (docs, method) = (Docs::new(format!("`{}`.", command.name)), ident(&command.method));
    let function = &command.function;
    let (params, arguments, result) = (declared(function), passed(function), arrow(function));
    let body = if command.fits_words {
        let position = decimal(position);
        quote!(pass_on(self, next, #position, (#(#arguments,)*)))
    } else {
        quote!(next.#method(#(#arguments),*))
    };
    quote! {
        #docs
        #[inline]
        unsafe fn #method(&self, next: &Next, #(#params),*) #result { unsafe { #body } }
    }
}

pub fn next(layer: &Layer<'_>) -> TokenStream {
    let methods = layer.commands.iter().enumerate().map(|(position, command)| {
        let (docs, method) = (Docs::new(format!("`{}`.", command.name)), ident(&command.method));
        let (pointer, position) = (format_ident!("{}_fn", command.name), decimal(position));
        let function = &command.function;
        let (params, arguments, result) = (declared(function), passed(function), arrow(function));
        quote! {
            #docs
            #[inline]
            pub unsafe fn #method(&self, #(#params),*) #result {
                unsafe { self.at::<sys::#pointer>(#position)(#(#arguments),*) }
            }
        }
    });
    quote! {
        //! The methods that pass each command on.
        use crate::{support::next::Next, sys};
        use core::ffi::{c_char, c_void};

        impl Next { #(#methods)* }
    }
}

/// Implements the trait `Arguments` for a tuple of each length that some command's parameter list has.
pub fn arguments(layer: &Layer<'_>) -> TokenStream {
    let commands = layer.commands.iter().filter(|command| command.fits_words);
    let counts: BTreeSet<usize> = commands.map(|command| command.function.params.len()).collect();
    let tuples = counts.into_iter().map(|count| {
        let types: Vec<_> = (0..count).map(|place| format_ident!("T{place}")).collect();
        let places: Vec<_> = (0..count).map(decimal).collect();
        quote! {
            impl<#(#types),*> Arguments for (#(#types,)*) {
                type Method<L, R> = unsafe fn(&L, &Next, #(#types),*) -> R;

                #[inline(always)]
                unsafe fn from_words(words: &[u64]) -> Self { unsafe { (#(from_word(words[#places]),)*) } }

                #[inline(always)]
                unsafe fn apply<L, R>(self, method: Self::Method<L, R>, layer: &L, next: &Next) -> R {
                    unsafe { method(layer, next, #(self.#places),*) }
                }

                #[inline(always)]
                unsafe fn to_words(self) -> impl AsMut<[u64]> { unsafe { [#(to_word(self.#places)),*] } }

                #[inline(always)]
                unsafe fn call<R>(function: *mut c_void, words: &[u64]) -> R {
                    unsafe {
                        let function: unsafe extern "system" fn(#(#types),*) -> R = transmute(function);
                        function(#(from_word(words[#places])),*)
                    }
                }
            }
        }
    });
    quote! {
        //! Turns the arguments of a command into words, and back.
        #![allow(unused, clippy::unused_unit)]
        use crate::support::{next::Next, words::{Arguments, from_word, to_word}};
        use core::{ffi::c_void, mem::transmute};

        #(#tuples)*
    }
}
