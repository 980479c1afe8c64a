//! A wrapper's form with a closure, which calls the one with a callback.

use super::{
    call,
    signature::{Signature, taken_as},
};
use crate::{
    emit::{
        attributes::alias,
        docs::Docs,
        tokens::{declared, ident},
    },
    plan::{
        closures::{Argument, Carrier, Closure, Life},
        module::Command,
        wrapper::Pass,
    },
};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

pub fn method(command: &Command<'_>, planned: &Closure<'_>) -> TokenStream {
    let Closure { base, carrier, life, .. } = planned;
    let (types, values): (Vec<_>, Vec<_>) = planned.arguments.iter().map(argument).unzip();
    let bound = match life {
        Life::Once | Life::IfRun(_) => quote!(FnOnce(#(#types),*) + Send + 'static),
        Life::UntilDestroyed(_) => quote!(Fn(#(#types),*) + Send + Sync + 'static),
        Life::BeforeReturn => quote!(FnMut(#(#types),*)),
    };
    let user_data = ident(&planned.user_data);
    let unpack = matches!(carrier, Carrier::Block { .. })
        .then(|| quote!(let (#user_data, addresses) = closure::unpack(#user_data);));
    let invoke = match life {
        Life::Once | Life::IfRun(_) => {
            quote!(if let Some(function) = closure::Once::<F>::claim(#user_data) { function(#(#values),*) })
        }
        Life::UntilDestroyed(_) => quote!((*#user_data.cast_const().cast::<F>())(#(#values),*)),
        Life::BeforeReturn => quote!((*#user_data.cast::<F>())(#(#values),*)),
    };
    let params = declared(&planned.function);
    let (signature, passed) = parameters(planned, &bound);
    let (before, after) = around(planned);
    let (name, base_name) = (ident(&planned.name), ident(&base.name));
    let result = call::ending(base, &command.result).result;
    let call = quote!(unsafe { self.#base_name(#(#passed),*) });
    let call =
        if after.is_empty() { call } else { quote!(let result = #call; unsafe { #after }; result) };
    let (docs, alias, dropped) =
        (describe(planned), alias(command.name, &planned.name), command.dropped);
    quote! {
        #docs #alias #dropped
        pub unsafe fn #name #signature -> #result {
            unsafe extern "system" fn trampoline<F: #bound>(#(#params),*) {
                unsafe { #unpack #invoke }
            }
            #before
            #call
        }
    }
}

/// What the method takes, and what it passes to the wrapper with the callback.
fn parameters(planned: &Closure<'_>, bound: &TokenStream) -> (Signature, Vec<TokenStream>) {
    let (mut signature, mut passed) = (Signature::default(), Vec::new());
    for param in &planned.base.params {
        passed.push(match (&planned.carrier, &planned.life) {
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
            (_, Life::IfRun(Some((event, _)))) if param.id == *event => quote!(Some(&mut watched)),
            _ => taken_as(param).into_token_stream(),
        });
    }
    (signature, passed)
}

/// Its type for the closure, and its value in the callback.
fn argument(argument: &Argument) -> (TokenStream, TokenStream) {
    match argument {
        Argument::Value { name, ty } => (quote!(#ty), ident(name).into_token_stream()),
        Argument::Text(name) => {
            let name = ident(name);
            (quote!(&CStr), quote!(closure::text(#name)))
        }
        Argument::Array { name, element, length } => {
            let (name, length) = (ident(name), ident(length));
            (quote!(&[#element]), quote!(closure::array(#name as _, #length as _)))
        }
        Argument::Buffers => (quote!(&[*mut c_void]), quote!(&addresses)),
    }
}

/// What leaves the user data in `carried`, and what sees to the closure once there is a `result`.
fn around(
    Closure { base, callback, carrier, life, .. }: &Closure<'_>,
) -> (TokenStream, TokenStream) {
    let function = &base[*callback];
    let pack = match carrier {
        Carrier::Block { buffers, .. } => {
            let buffers = &base[*buffers];
            Some(
                quote!(let carried = closure::block(carried, #buffers.iter().map(|buffer| buffer.as_raw()));),
            )
        }
        Carrier::UserData(_) => None,
    };
    let once = quote!(let (#function, carried) = closure::Once::new(#function); #pack);
    match life {
        Life::Once | Life::IfRun(None) => (once, quote!(#function.settle(&result))),
        Life::IfRun(Some((event, [set, query, release]))) => {
            let (event, set, query, release_field) =
                (&base[*event], ident(set), ident(query), ident(release));
            let before = quote!(let (release, mut watched) = (Call(#release).function(self.raw.#release_field)?, zeroed()); #once);
            (
                before,
                quote!(#function.settle_by_event(&result, (watched, #event), self.raw.#set.zip(self.raw.#query), release)),
            )
        }
        Life::UntilDestroyed(hook) => {
            let hook = hook.map(ident).map_or(quote!(None), |hook| quote!(self.raw.#hook));
            (
                quote!(let #function = closure::boxed(#function); let carried = #function.cast();),
                quote!(closure::drop_with(#function, &result, #hook)),
            )
        }
        Life::BeforeReturn => (
            quote!(let mut #function = #function; let carried = (&raw mut #function).cast();),
            quote!(),
        ),
    }
}

fn describe(planned: &Closure<'_>) -> Docs {
    let base = format!("[`{0}`](Self::{0})", planned.base.name);
    let mut docs =
        Docs::new(format!("Calls {base} with a closure. A panic in it ends the process."));
    let life = match planned.life {
        Life::Once => "It is called once, on any thread. If this call fails, it is dropped before that returns, called or not.".to_owned(),
        Life::IfRun(Some(_)) => "It is called once, on any thread, when the command runs. It is dropped uncalled if this call fails or, from OpenCL 1.1 on, if the command does.".to_owned(),
        Life::IfRun(None) => "It is called once, on any thread, when the command runs. It is dropped uncalled if this call fails, and never if the command does.".to_owned(),
        Life::UntilDestroyed(hook) => format!(
            "It may be called on several threads at once. It is dropped if this call fails, and else {}.",
            hook.map_or("never".to_owned(), |hook| format!("with the object; on a driver without `{hook}`, never"))
        ),
        Life::BeforeReturn => "It is called any number of times before this call returns.".to_owned(),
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
    docs.bullets([life].into_iter().chain(buffers)).paragraph("# Safety");
    docs.bullets(
        [format!("The duties of {base} hold, but for those on what carries the closure.")]
            .into_iter()
            .chain(version),
    );
    docs
}
