//! Writes the methods of the owning types, in a file for each module whose wrappers they call.

use super::{body, checks, docs, method_and_form::MethodAndForm, signature::signature};
use crate::{
    emit::{
        attributes::{alias, gate_all},
        docs::Docs,
        file::RustFile,
        markdown,
        tokens::ident,
    },
    plan::{
        Plan,
        module::Module,
        owned::{
            Owned,
            method::{Method, MethodTable},
        },
    },
};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeMap;

pub fn files<'a>(plan: &'a Plan<'_>, owned: &'a Owned<'_>) -> Vec<RustFile<'a>> {
    let has_type = |place| owned.catalog.types.values().any(|owning| owning.module == place);
    let all = plan.modules.iter().zip(&owned.tables).enumerate();
    let used: Vec<_> = all
        .filter(|(place, (_, table))| table.methods().next().is_some() || has_type(*place))
        .map(|(_, it)| it)
        .collect();
    let path = |module: &Module<'_>| format!("owned/methods/{}.rs", module.name);
    let mut files: Vec<_> = used
        .iter()
        .map(|&(module, table)| RustFile::new(path(module), move || file(plan, module, table)))
        .collect();
    files.push(RustFile::new("owned/methods/mod.rs", move || {
        let modules = used.iter().map(|(module, _)| {
            let gate =
                module.extension().map(|_| gate_all(plan, std::slice::from_ref(&module.name)));
            let name = ident(&module.name);
            quote!(#gate pub mod #name;)
        });
        quote! {
            //! The methods of the owning types, by the module whose wrappers they call.
            #(#modules)*
        }
    }));
    files
}

fn file(plan: &Plan<'_>, module: &Module<'_>, table: &MethodTable<'_>) -> TokenStream {
    let mut by_owner: BTreeMap<(&str, Vec<String>), TokenStream> = BTreeMap::new();
    for (command, command_methods) in module.commands.iter().zip(&table.commands) {
        // Without features, every module is compiled.
        let is_compiled = |it: &&Method<'_>| it.unless.is_empty() || plan.package.is_some();
        for planned in command_methods.methods.iter().filter(is_compiled) {
            let further =
                planned.gate.iter().filter(|feature| **feature != module.name).cloned().collect();
            let methods = by_owner.entry((&planned.owner, further)).or_default();
            methods.extend(method(&MethodAndForm::new(module, command, planned)));
        }
    }
    let blocks = by_owner.into_iter().map(|((owner, gate), methods)| {
        let (gate, name) = (gate_all(plan, &gate), ident(owner));
        let source = module.extension().map_or("the core API", |extension| &extension.name);
        let title = Docs::new(format!("# Commands of {}", markdown::plain(source)));
        match owner {
            "Buffer" => quote!(#title #gate impl<T: Pod> #name<T> { #methods }),
            _ => quote!(#title #gate impl #name { #methods }),
        }
    });
    let docs = Docs::new(format!("The methods on `{}`.", module.name)).inner();
    let finder = finder(module, table);
    quote! {
        #docs
        #[allow(unused_imports)]
        use crate::{Data, owned::*, query, support::owned::prelude::*, sys};
        #finder
        #(#blocks)*
    }
}

/// The function by which an object finds the module's table.
fn finder(module: &Module<'_>, table: &MethodTable<'_>) -> TokenStream {
    let (name, platforms) = (ident(&module.name), table.unlisted_on);
    let functions = quote!(crate::#name::Functions);
    let lacks = quote!(|| shared.lacks(crate::#name::EXTENSION));
    let (result, body) = match module.extension() {
        None => (quote!(&#functions), quote!(&shared.capabilities.#name)),
        Some(_) if platforms.is_empty() => (
            quote!(Result<&#functions>),
            quote!(shared.capabilities.#name.as_ref().ok_or_else(#lacks)),
        ),
        Some(_) => (
            quote!(Result<#functions>),
            quote! {
                let unlisted = || shared.unlisted(&[#(#platforms),*], #functions::of);
                shared.capabilities.#name.clone().or_else(unlisted).ok_or_else(#lacks)
            },
        ),
    };
    quote! {
        #[inline]
        #[allow(dead_code, reason = "another module may give all its methods")]
        pub fn table(object: &Object) -> #result {
            let shared = &*object.shared;
            #body
        }
    }
}

fn method(planned: &MethodAndForm<'_, '_>) -> TokenStream {
    let (method, command) = (planned.method, planned.command);
    let (signature, passed) = signature(planned);
    let checks = checks::statements(planned);
    let (result, ending) = body::ending(planned, &passed);
    let docs = docs::describe(planned);
    let (name, deprecation) = (ident(&method.name), command.deprecation);
    let visibility = match method.is_public {
        true => {
            let alias = alias(command.name, &method.name);
            quote!(#alias pub)
        }
        false => quote!(pub(crate)),
    };
    let unless = &method.unless;
    let unsafety = (!method.duties.is_empty()).then(|| quote!(unsafe));
    quote! {
        #docs #deprecation
        #(#[cfg(not(feature = #unless))])*
        #[inline]
        #visibility #unsafety fn #name #signature -> #result { #checks #ending }
    }
}
