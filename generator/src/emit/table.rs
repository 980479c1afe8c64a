//! Writes a module's function table: the structs `Functions` and `Raw`.

use super::{
    constructors::constructors,
    docs::Docs,
    markdown,
    tokens::{c_string, ident},
};
use crate::{
    plan::{
        Plan,
        module::{Command, Constructors, Module},
    },
    support,
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// The table, or `None` for a module without commands. `methods` are wrappers to put into the same `impl` as its
/// constructors.
pub fn table(plan: &Plan<'_>, module: &Module<'_>, methods: TokenStream) -> Option<TokenStream> {
    let first = module.commands.first()?;
    let (summary, source) = match module.constructors {
        Constructors::Listed { .. } => {
            ("The extension's functions, as one platform serves them.", "one platform")
        }
        Constructors::InLibrary => {
            ("The extension's functions, as the library itself serves them.", "one library")
        }
        Constructors::Core => {
            ("The core functions, for one platform or for all of a library.", "one library")
        }
    };
    let summary = Docs::new(summary);
    let duty = Docs::new(format!(
        "Each address must be the function of that name in {source}, with the signature that \
         [`Raw`] gives it, and must stay loaded while the table is used."
    ));
    let constructors = plan.has(support::LIBRARY).then(|| constructors(module, first));
    let fields = module.commands.iter().map(raw_field);
    let loaded = module.commands.iter().map(|command| {
        let (field, name) = (ident(command.name), c_string(command.name));
        quote!(#field: marshal::function(resolve(#name)))
    });
    Some(quote! {
        #summary
        #[derive(Clone, Debug)]
        pub struct Functions { pub(crate) raw: Raw }

        /// The pointers of a [`Functions`] table. `None` is a function that the driver lacks.
        #[derive(Debug)]
        #[allow(non_snake_case)]
        #[non_exhaustive]
        pub struct Raw { #(#fields),* }

        // A derived `Clone` would have a call for each field, which slows every build.
        impl Clone for Raw {
            #[inline]
            fn clone(&self) -> Self { Self { ..*self } }
        }

        impl Functions {
            #constructors

            /// Fills the table from `resolve`, which returns a function's address or null. It does not
            /// check what the driver lists.
            ///
            /// # Safety
            ///
            #duty
            pub unsafe fn load(mut resolve: impl FnMut(&CStr) -> *mut c_void) -> Self {
                let raw = unsafe { Raw { #(#loaded),* } };
                Self { raw }
            }

            /// The raw pointers.
            #[inline]
            pub fn raw(&self) -> &Raw { &self.raw }

            #methods
        }
    })
}

fn raw_field(command: &Command<'_>) -> TokenStream {
    let link = markdown::linked(command.name, command.reference.as_deref());
    let mut docs = Docs::summarized(command.meaning.summary, link);
    if let Err(reason) = &command.forms {
        docs.paragraph(format!("It has no wrapper. {}", markdown::plain(reason)))
            .prototype(command.name, command.signature);
    }
    let (name, deprecation) = (ident(command.name), command.deprecation);
    let pointer = format_ident!("{name}_fn");
    quote!(#docs #deprecation pub #name: Option<sys::#pointer>)
}
