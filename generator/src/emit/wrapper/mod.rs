//! The methods of a function table.

mod call;
mod checks;
mod closure;
mod docs;
mod safety;
mod signature;

use super::{file::File, tokens::ident};
use crate::plan::module::Command;
use quote::quote;

pub fn methods(file: &mut File, command: &Command<'_>) {
    let (c_name, field) = (command.name, ident(command.name));
    for form in command.forms.iter().flatten() {
        let (name, unsafety) = (ident(&form.name), form.is_unsafe().then(|| quote!(unsafe)));
        let (parameters, checks) = (signature::parameters(form), checks::statements(form, &field));
        let (result, ending) = call::ending(form, &command.result);
        file.docs(&docs::describe(command, form))
            .alias(c_name, &form.name)
            .deprecated(command.dropped);
        file.line(&["#[inline]"]).code(quote! {
            pub #unsafety fn #name #parameters -> #result {
                let call = Call(#c_name);

                #checks
                #ending
            }
        });
    }
    command.closures.iter().for_each(|planned| closure::method(file, command, planned));
}
