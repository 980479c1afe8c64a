//! Writes the wrappers that take a Rust closure. Each calls the wrapper that takes a C callback.

use super::{
    call, docs,
    signature::{Signature, is_taken, taken_as},
};
use crate::{
    emit::{
        attributes::alias,
        docs::Docs,
        tokens::{declared, ident},
    },
    plan::{
        closures::{Carrier, ClosureArgument, ClosureForm, ClosureLifetime, KeptWithClosure},
        module::Command,
        wrapper::Pass,
    },
};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

pub fn method(command: &Command<'_>, planned: &ClosureForm<'_>) -> TokenStream {
    let bound = bound(planned);
    let (params, invocation) = (declared(&planned.function), invocation(planned));
    let (signature, passed) = parameters(planned, &bound);
    let (before, after) = around(planned);
    let (name, base_name) = (ident(&planned.name), ident(&planned.base.name));
    let result = call::ending(&planned.base, &command.result).result;
    let call = quote!(unsafe { self.#base_name(#(#passed),*) });
    let call = match after {
        Some(after) => quote!(let result = #call; unsafe { #after }; result),
        None => call,
    };
    let docs = describe(command, planned);
    let (alias, deprecation) = (alias(command.name, &planned.name), command.deprecation);
    quote! {
        #docs #alias #deprecation
        pub unsafe fn #name #signature -> #result {
            unsafe extern "system" fn trampoline<F: #bound>(#(#params),*) {
                unsafe { #invocation }
            }
            #before
            #call
        }
    }
}

/// The traits that the closure must have.
pub fn bound(planned: &ClosureForm<'_>) -> TokenStream {
    let types = planned.arguments.iter().map(argument_type);
    match planned.lifetime {
        ClosureLifetime::Once | ClosureLifetime::IfRun(_) => {
            quote!(FnOnce(#(#types),*) + Send + 'static)
        }
        ClosureLifetime::UntilDestroyed(_) => quote!(Fn(#(#types),*) + Send + Sync + 'static),
        ClosureLifetime::BeforeReturn => quote!(FnMut(#(#types),*)),
    }
}

/// The body of the C callback, which calls the closure.
fn invocation(planned: &ClosureForm<'_>) -> TokenStream {
    let user_data = ident(&planned.user_data);
    let values = planned.arguments.iter().map(argument_value);
    let call = quote!(function(#(#values),*));
    let unpack = matches!(planned.carrier, Carrier::Block { .. })
        .then(|| quote!(let (#user_data, addresses) = closure::unpack(#user_data);));
    let (kept_type, kept) = match &planned.kept {
        Some(KeptWithClosure::Array { element, .. }) => (quote!(Vec<#element>), quote!(_)),
        Some(KeptWithClosure::EventQuery(_)) => (quote!(events::Asker), quote!(kept)),
        None => (quote!(()), quote!(_)),
    };
    match planned.lifetime {
        ClosureLifetime::Once | ClosureLifetime::IfRun(_) => {
            quote!(#unpack closure::Once::<F, #kept_type>::call(#user_data, |function, #kept| #call))
        }
        ClosureLifetime::UntilDestroyed(_) => {
            quote!(closure::Shared::<F>::call(#user_data, |function| #call))
        }
        ClosureLifetime::BeforeReturn => quote!(let function = &mut *#user_data.cast::<F>(); #call),
    }
}

/// What the method takes, and what it passes to the wrapper with the callback.
fn parameters(planned: &ClosureForm<'_>, bound: &TokenStream) -> (Signature, Vec<TokenStream>) {
    let (mut signature, mut passed) = (Signature::default(), Vec::new());
    for param in &planned.base.params {
        passed.push(match (&planned.carrier, &planned.lifetime) {
            _ if param.id == planned.callback => {
                signature.add_closure(param, bound);
                match param.pass {
                    Pass::Callback { required: Some(_) } => quote!(trampoline::<F>),
                    _ => quote!(Some(trampoline::<F>)),
                }
            }
            (Carrier::UserData(id), _) if param.id == *id => quote!(carried),
            (Carrier::Block { block, .. }, _) if param.id == *block => quote!(&carried.0[..]),
            (Carrier::Block { offsets, .. }, _) if param.id == *offsets => quote!(&carried.1),
            _ if !signature.add(param) => continue,
            (_, ClosureLifetime::IfRun(Some(event))) if param.id == *event => quote!(Some(&mut watched)),
            _ if matches!(planned.kept, Some(KeptWithClosure::Array { param: id, .. }) if id == param.id) => {
                let function = &planned.base[planned.callback];
                quote!(#function.kept())
            }
            _ => taken_as(param).into_token_stream(),
        });
    }
    (signature, passed)
}

fn argument_type(argument: &ClosureArgument) -> TokenStream {
    match argument {
        ClosureArgument::Value { ty, .. } | ClosureArgument::Status { ty, .. } => quote!(#ty),
        ClosureArgument::Text(_) => quote!(&CStr),
        ClosureArgument::Array { element, .. } => quote!(&[#element]),
        ClosureArgument::Buffers => quote!(&[*mut c_void]),
    }
}

/// What the callback gives to the closure.
fn argument_value(argument: &ClosureArgument) -> TokenStream {
    match argument {
        ClosureArgument::Value { name, .. } => ident(name).into_token_stream(),
        ClosureArgument::Text(name) => {
            let name = ident(name);
            quote!(closure::text(#name))
        }
        ClosureArgument::Array { name, length, .. } => {
            let (name, length) = (ident(name), ident(length));
            quote!(closure::array(#name as _, #length as _))
        }
        ClosureArgument::Status { name, event, .. } => {
            let (name, event) = (ident(name), ident(event));
            quote!(kept.real_status(#event, #name))
        }
        ClosureArgument::Buffers => quote!(&addresses),
    }
}

/// The statement that turns the closure into user data in `carried`, and the one that keeps or drops the
/// closure once the call has a `result`.
fn around(planned: &ClosureForm<'_>) -> (TokenStream, Option<TokenStream>) {
    let (base, function) = (&planned.base, &planned.base[planned.callback]);
    match planned.lifetime {
        ClosureLifetime::Once | ClosureLifetime::IfRun(None) => {
            (once(planned), Some(quote!(#function.settle(&result))))
        }
        ClosureLifetime::IfRun(Some(event)) => {
            let (event, once) = (&base[event], once(planned));
            (
                quote!(let mut watched = events::unwritten(&self.raw)?; #once),
                Some(quote!(events::settle(&self.raw, #function, &result, watched, #event))),
            )
        }
        ClosureLifetime::UntilDestroyed(hook) => {
            let hook = hook.map(ident).map_or(quote!(None), |hook| quote!(self.raw.#hook));
            (
                quote!(let (#function, carried) = closure::Shared::new(#function);),
                Some(quote!(#function.settle(&result, #hook))),
            )
        }
        ClosureLifetime::BeforeReturn => (
            quote!(let mut #function = #function; let carried = (&raw mut #function).cast();),
            None,
        ),
    }
}

/// The statement that prepares the user data for a closure that is called once.
fn once(ClosureForm { base, callback, carrier, kept, .. }: &ClosureForm<'_>) -> TokenStream {
    let kept = match *kept {
        Some(KeptWithClosure::Array { param, .. }) => {
            let array = &base[param];
            quote!(#array.to_vec())
        }
        Some(KeptWithClosure::EventQuery(event)) => {
            let event = &base[event];
            quote!(unsafe { events::Asker::new(&self.raw, #event) })
        }
        None => quote!(()),
    };
    let pack = match *carrier {
        Carrier::Block { buffers, .. } => {
            let buffers = &base[buffers];
            let handles = quote!(#buffers.iter().map(|buffer| buffer.as_raw()));
            Some(quote!(let carried = closure::block(carried, #handles);))
        }
        Carrier::UserData(_) => None,
    };
    let function = &base[*callback];
    quote!(let (#function, carried) = closure::Once::new(#function, #kept); #pack)
}

fn describe(command: &Command<'_>, planned: &ClosureForm<'_>) -> Docs {
    let base = format!("[`{0}`](Self::{0})", planned.base.name);
    let text = format!("Calls {base} with a closure. A panic in it ends the process.");
    let mut docs = Docs::summarized(command.meaning.summary, text);
    let lifetime = match planned.lifetime {
        ClosureLifetime::Once => "It is called once, on any thread. If this call fails, it is \
            dropped before that returns, called or not.".to_owned(),
        ClosureLifetime::IfRun(Some(_)) => "It is called once, on any thread, when the command \
            runs. It is dropped if this call fails or, from OpenCL 1.1 on, if the driver reports \
            that the command has.".to_owned(),
        ClosureLifetime::IfRun(None) => "It is called once, on any thread, when the command runs. \
            It is dropped if this call fails. If the command fails, the driver may call it or leave \
            it undropped.".to_owned(),
        ClosureLifetime::UntilDestroyed(hook) => format!(
            "It may be called on several threads at once. It is dropped if this call fails, and else {}.",
            hook.map_or("never".to_owned(), |hook| format!("with the object; on a driver without `{hook}`, never"))
        ),
        ClosureLifetime::BeforeReturn => "It is called any number of times before this call returns.".to_owned(),
    };
    let buffers = match planned.carrier {
        Carrier::Block { buffers, .. } => Some(format!(
            "It is given the addresses of `{}`, which are valid until it returns.",
            planned.base[buffers].name
        )),
        Carrier::UserData(_) => None,
    };
    let version = planned.needs_version.map(|version| {
        format!("If the table came from `new` or `load`, the driver must have OpenCL {version}.")
    });
    docs.bullets([lifetime].into_iter().chain(buffers));
    let taken =
        planned.base.params.iter().filter(|param| is_taken(param) && !planned.carries(param.id));
    docs.parameters(taken.map(|param| docs::parameter(command, param)));
    docs.errors(&command.meaning.statuses).paragraph("# Safety");
    let inherited = format!("The duties of {base} hold, except those on its callback's user data.");
    docs.bullets([inherited].into_iter().chain(version));
    docs
}
