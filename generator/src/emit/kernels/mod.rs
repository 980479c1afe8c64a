//! A module of typed kernels.

mod structs;

use super::{
    attributes::alias,
    file, markdown,
    tokens::{decimal, ident},
};
use crate::{
    plan::kernels::{Argument, Kernel, Module, Passing},
    writer::MARKER,
};
use proc_macro2::TokenStream;
use quote::quote;

/// It has no inner attributes, so that `include!` takes it too.
pub fn file(module: &Module<'_>) -> String {
    let (bindings, types) = (&module.bindings, module.types.iter().map(structs::item));
    // A user's `cargo fmt` must leave it as it is, and the names are C's.
    let (skip, program) = (quote!(rustfmt::skip), program(module));
    let code = file::text(quote! {
        #[allow(unused_imports)]
        pub use self::generated::*;

        #[#skip]
        #[allow(clippy::all, clippy::pedantic, missing_docs, nonstandard_style, unused)]
        mod generated {
            use #bindings::{bytemuck, owned, sys};
            #program
            #(#types)*
        }
    });
    let checks: String = module
        .checks
        .iter()
        .map(|check| format!("    [{}, {}],\n", literal(&check[0]), literal(&check[1])))
        .collect();
    let (name, source) = (module.file.escape_debug(), literal(module.source));
    let attributes = format!("#[{}]\n#[allow(dead_code)]", "rustfmt::skip");
    format!(
        "// {MARKER} from {name}. Do not edit.\n\n{code}\n{attributes}\nconst SOURCE: &str = {source};\n\n\
         // Each compiles only if a device agrees with this module on its subject.\n\
         {attributes}\nconst CHECKS: &[[&str; 2]] = &[\n{checks}];\n"
    )
}

/// A string literal that keeps its lines.
fn literal(text: &str) -> String {
    let lines: Vec<String> = text.split('\n').map(|line| format!("{line:?}")).collect();
    format!(
        "\"{}\"",
        lines.iter().map(|line| &line[1..line.len() - 1]).collect::<Vec<_>>().join("\n")
    )
}

fn program(module: &Module<'_>) -> TokenStream {
    let docs = structs::comment(
        &[],
        &format!(
            "The kernels of {}. It can move to another thread, and [`try_clone`](Self::try_clone) makes one for each.",
            markdown::plain(module.file)
        ),
    );
    let names =
        |Kernel { c_name, c_parameters, .. }: &Kernel<'_>| quote!((#c_name, &[#(#c_parameters),*]));
    let (options, names) = (module.options, module.kernels.iter().map(names));
    let methods = module.kernels.iter().enumerate().map(|(place, kernel)| method(place, kernel));
    quote! {
        #docs
        #[derive(Debug)]
        pub struct Program { typed: owned::TypedProgram }

        impl Program {
            /// Builds it for all devices of `context`. It is an error if a device's compiler sees
            /// other layouts or parameters than this module has.
            pub fn build(context: &owned::Context) -> owned::Result<Self> { Self::build_with_options(context, "") }

            /// The same with further options for the compiler, such as `-cl-fast-relaxed-math`.
            pub fn build_with_options(context: &owned::Context, options: &str) -> owned::Result<Self> {
                const NAMES: &[(&str, &[&str])] = &[#(#names),*];
                let options = &[#options, options].join(" ");
                let typed = owned::TypedProgram::build(context, super::SOURCE, options, super::CHECKS, NAMES)?;
                Ok(Self { typed })
            }

            /// The same kernels with arguments of their own, without another build.
            pub fn try_clone(&self) -> owned::Result<Self> { Ok(Self { typed: self.typed.try_clone()? }) }

            /// The program that was built, for its queries.
            pub fn program(&self) -> &owned::Program { self.typed.program() }

            #(#methods)*
        }
    }
}

fn method(place: usize, kernel: &Kernel<'_>) -> TokenStream {
    let mut docs = structs::comment(&kernel.docs, "Sets the arguments of this kernel.");
    let is_local = |argument: &&Argument| matches!(argument.passing, Passing::Local(_));
    let counts = kernel.parameters.iter().filter(is_local);
    docs.bullets(
        counts.map(|argument| {
            format!("`{}` is a number of elements in local memory.", argument.name)
        }),
    );
    let (declared, values): (Vec<_>, Vec<_>) = kernel
        .parameters
        .iter()
        .map(|Argument { name, ty, passing }| {
            let name = ident(name);
            let value = match passing {
                Passing::AsItIs => quote!(#name),
                Passing::IntoHalf => quote!(#name.into()),
                Passing::Local(element) => quote!(owned::Local::<#element>::new(#name)),
            };
            (quote!(#name: #ty), value)
        })
        .unzip();
    let is_searchable = kernel.c_name.is_ascii();
    let (name, alias, place) = (
        ident(&kernel.name),
        alias(kernel.c_name, &kernel.name).filter(|_| is_searchable),
        decimal(place),
    );
    quote! {
        #docs #alias
        pub fn #name(&mut self, #(#declared),*) -> owned::Result<owned::Launch<'_>> {
            let mut launch = self.typed.kernel(#place);
            unsafe { #(launch.set(#values)?;)* }
            Ok(launch)
        }
    }
}
