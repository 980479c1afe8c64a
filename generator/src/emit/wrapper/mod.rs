//! Writes the wrappers: the methods of a function table, which check their arguments and call the driver.

mod call;
mod checks;
pub mod closure;
pub mod docs;
pub mod safety;
pub mod signature;

use super::{attributes::alias, tokens::ident};
use crate::plan::{module::Command, wrapper::Form};
use call::Ending;
use proc_macro2::TokenStream;
use quote::quote;
use signature::Signature;

pub fn methods(command: &Command<'_>) -> TokenStream {
    let forms = command.forms.iter().flatten().map(|form| method(command, form));
    forms.chain(command.closures.iter().map(|planned| closure::method(command, planned))).collect()
}

fn method(command: &Command<'_>, form: &Form<'_>) -> TokenStream {
    let (c_name, deprecation) = (command.name, command.deprecation);
    let docs = docs::describe(command, form);
    let (name, alias) = (ident(&form.name), alias(c_name, &form.name));
    let unsafety = form.is_unsafe().then(|| quote!(unsafe));
    let mut signature = Signature::default();
    for param in &form.params {
        signature.add(param);
    }
    let checks = checks::statements(c_name, form);
    let Ending { result, statements } = call::ending(form, &command.result);
    quote! {
        #docs #alias #deprecation
        #[inline]
        pub #unsafety fn #name #signature -> #result {
            let call = Call(#c_name);
            #checks
            #statements
        }
    }
}
