//! Writes a module of typed kernels: a `Program` with a method for each kernel, and the source's types and constants.

pub mod set;
mod source;
mod structs;

use super::{
    attributes::alias,
    docs::Docs,
    file, markdown,
    tokens::{decimal, ident},
};
use crate::{
    plan::kernels::{Constant, Kernel, KernelArgument, Module, Passing},
    writer::MARKER,
};
use proc_macro2::TokenStream;
use quote::quote;

/// The text of the module. It has no inner attributes, so that `include!` takes it too.
pub fn file(module: &Module<'_>) -> String {
    header(&module.embedded.file_names) + &body(module)
}

fn header(file_names: &[String]) -> String {
    format!("// {MARKER} from {}. Do not edit.\n\n", file_names.join(", ").escape_debug())
}

/// Puts `items` into a private module, and re-exports them. That keeps lints and a user's `cargo fmt` away from the C
/// names.
fn inner_module(name: &str, items: TokenStream) -> String {
    let (name, skip) = (ident(name), quote!(rustfmt::skip));
    file::text(quote! {
        #[allow(unused_imports)]
        pub use self::#name::*;

        #[#skip]
        #[allow(clippy::all, clippy::pedantic, missing_docs, nonstandard_style, unused)]
        mod #name { #items }
    })
}

fn body(module: &Module<'_>) -> String {
    let (bindings, types) = (&module.bindings, module.types.planned.iter().map(structs::item));
    let constants = module.constants.iter().map(|Constant { name, docs, ty, value }| {
        let (docs, name) = (structs::comment(docs, ""), ident(name));
        quote!(#docs pub const #name: #ty = #value;)
    });
    let program = program(module);
    let items = quote!(use #bindings::{bytemuck, owned, sys}; #program #(#types)*);
    let mut text = inner_module("generated", items);
    // In the same module, a constant would be the pattern of each parameter that has its name.
    if !module.constants.is_empty() {
        text.extend(["\n", &inner_module("generated_constants", quote!(#(#constants)*))]);
    }
    text + &source::items(module)
}

/// A method that every program has, whatever its kernels.
struct FixedMethod {
    docs: TokenStream,
    signature: TokenStream,
    body: TokenStream,
    /// How the method of a trait calls it.
    call: TokenStream,
}

fn fixed_methods() -> [FixedMethod; 5] {
    [
        FixedMethod {
            docs: quote! {
                /// Builds it for all devices of `context`. It is an error if a device's compiler sees
                /// other types or constants than this module has.
            },
            signature: quote!(fn build(context: &owned::Context) -> owned::Result<Self>),
            body: quote!(Self::build_with_options(context, "")),
            call: quote!(Self::build(context)),
        },
        FixedMethod {
            docs: quote! {
                /// The same with options for the compiler, such as `-cl-fast-relaxed-math`. `-D` and `-U`
                /// override the macros that the module was generated with.
            },
            signature: quote!(fn build_with_options(context: &owned::Context, options: &str) -> owned::Result<Self>),
            body: quote!(Ok(Self {
                typed: owned::TypedProgram::build(context, &super::TYPED_SOURCE, options)?
            })),
            call: quote!(Self::build_with_options(context, options)),
        },
        FixedMethod {
            docs: quote! {
                /// The same kernels for another owner, without another build.
            },
            signature: quote!(fn try_clone(&self) -> owned::Result<Self>),
            body: quote!(Ok(Self { typed: self.typed.clone() })),
            call: quote!(Self::try_clone(self)),
        },
        FixedMethod {
            docs: quote! {
                /// The program that was built, for its queries.
            },
            signature: quote!(fn program(&self) -> &owned::Program),
            body: quote!(self.typed.program()),
            call: quote!(Self::program(self)),
        },
        FixedMethod {
            docs: quote! {
                /// Whether the devices have the kernel of this C name, with the parameters of its method.
                /// If not, that method returns an error.
            },
            signature: quote!(fn has_kernel(&self, name: &str) -> bool),
            body: quote!(self.typed.has_kernel(name)),
            call: quote!(Self::has_kernel(self, name)),
        },
    ]
}

fn program(module: &Module<'_>) -> TokenStream {
    let docs = Docs::new(format!(
        "The kernels of {}. It can move to another thread, and [`try_clone`](Self::try_clone) makes one for each.",
        markdown::plain(&module.embedded.file_names.join(", "))
    ));
    let fixed = fixed_methods()
        .map(|FixedMethod { docs, signature, body, .. }| quote!(#docs pub #signature { #body }));
    let methods = module.kernels.iter().enumerate().map(|(place, kernel)| method(place, kernel));
    quote! {
        #docs
        #[derive(Debug)]
        pub struct Program { typed: owned::TypedProgram }

        impl Program {
            #(#fixed)*
            #(#methods)*
        }
    }
}

fn docs(kernel: &Kernel<'_>) -> Docs {
    let mut docs = structs::comment(&kernel.docs, "Sets the arguments of this kernel.");
    let is_local = |argument: &&KernelArgument| matches!(argument.passing, Passing::Local(_));
    let counts = kernel.parameters.iter().filter(is_local);
    let names = counts.map(|argument| &argument.name);
    docs.bullets(names.map(|name| format!("`{name}` is a number of elements in local memory.")));
    docs
}

fn signature(kernel: &Kernel<'_>) -> TokenStream {
    let name = ident(&kernel.name);
    let parameters = kernel.parameters.iter().map(|KernelArgument { name, ty, .. }| {
        let name = ident(name);
        quote!(#name: #ty)
    });
    quote!(fn #name(&mut self, #(#parameters),*) -> owned::Result<owned::Launch<'static>>)
}

fn method(place: usize, kernel: &Kernel<'_>) -> TokenStream {
    let settings = kernel.parameters.iter().map(|KernelArgument { name, passing, .. }| {
        let name = ident(name);
        match passing {
            Passing::AsItIs => quote!(set(#name)),
            Passing::IntoHalf => quote!(set(#name.into())),
            Passing::Memory => quote!(set_memory(#name)),
            Passing::Local(element) => quote!(set(owned::Local::<#element>::new(#name))),
        }
    });
    let alias = alias(kernel.c_name, &kernel.name).filter(|_| kernel.c_name.is_ascii());
    let (docs, signature, place) = (docs(kernel), signature(kernel), decimal(place));
    quote! {
        #docs #alias
        pub #signature {
            let mut launch = self.typed.kernel(#place)?;
            unsafe { #(launch.#settings?;)* }
            Ok(launch)
        }
    }
}
