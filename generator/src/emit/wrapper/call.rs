//! A wrapper's call of the C function, and what it makes of the result.

use crate::plan::{
    types::Rust,
    wrapper::{Filled, Form, Handle, Outcome, Param, Pass},
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// The wrapper's result type, and the statements from the call on. `result` is the C function's.
pub fn ending(form: &Form<'_>, result: &Rust) -> (TokenStream, TokenStream) {
    let arguments = form.params.iter().map(argument);
    let invoke = quote!(unsafe { function(#(#arguments),*) });
    let filling = |filled: &Filled<'_>| {
        let names = [filled.room, filled.memory, filled.used].map(|id| &form[id]);
        quote!(#(#names),*)
    };
    let (value, statements) = match &form.outcome {
        Outcome::Query { key, reply, .. } => {
            let (key, filling) = (&form[*key], filling(reply));
            return (quote!(Result<R>), quote!(call.query(key, |#key, #filling| #invoke)));
        }
        Outcome::Reply(reply) => {
            let (room, filling) = (&form[reply.memory], filling(reply));
            return (quote!(Result<usize>), quote!(call.reply(#room, |#filling| #invoke)));
        }
        Outcome::List { element, items } => {
            let filling = filling(items);
            return (quote!(Result<Vec<#element>>), quote!(call.list(|#filling| #invoke)));
        }
        Outcome::AlsoOnFailure { status } => {
            let status = &form[*status];
            let statements =
                quote! { let result = #invoke; call.salvage(#status, result, result.as_raw()) };
            return (quote!(Result<#result, Failure<#result>>), statements);
        }
        Outcome::Created { status, is_handle: true } if form.outputs().next().is_none() => {
            let status = &form[*status];
            return (
                quote!(Result<#result>),
                quote! { let result = #invoke; call.object(#status, result, result.as_raw()) },
            );
        }
        Outcome::Status if form.outputs().next().is_none() => {
            return (quote!(Result<()>), quote! { let status = #invoke; call.status(status) });
        }
        Outcome::Status => (None, quote! { let status = #invoke; call.status(status)?; }),
        Outcome::Nothing => (None, quote!(#invoke;)),
        Outcome::Address => (Some(result), quote!(let result = #invoke;)),
        Outcome::Allocation => {
            (Some(result), quote! { let result = #invoke; call.created(result)?; })
        }
        Outcome::Created { status, is_handle } => {
            let (status, created) =
                (&form[*status], is_handle.then(|| quote!(call.created(result.as_raw())?;)));
            (Some(result), quote! { let result = #invoke; call.status(#status)?; #created })
        }
    };
    let outputs = form.outputs().map(|(param, ty)| (quote!(#param), ty));
    let (names, types): (Vec<TokenStream>, Vec<&Rust>) =
        value.map(|ty| (quote!(result), ty)).into_iter().chain(outputs).unzip();
    match names.len() {
        1 => (quote!(Result<#(#types)*>), quote! { #statements Ok(#(#names)*) }),
        _ => (quote!(Result<(#(#types),*)>), quote! { #statements Ok((#(#names),*)) }),
    }
}

/// What the C function is given for `param`.
fn argument(param: &Param<'_>) -> TokenStream {
    let marshalled = |function: &str, written: bool| {
        let function = format_ident!("{function}{}", if written { "_mut" } else { "" });
        quote!(marshal::#function(#param))
    };
    // Casts a pointer, which is `const` unless `written`, to the C parameter's type.
    let adapted = |pointer: TokenStream, is_cast: bool, written: bool| {
        let (cast_mut, cast) = (
            (!param.read_only && !written).then(|| quote!(.cast_mut())),
            is_cast.then(|| quote!(.cast())),
        );
        quote!(#pointer #cast_mut #cast)
    };
    match &param.pass {
        Pass::Bool => quote!(#param.into()),
        Pass::Handle(Handle::Optional) => quote!(#param.unwrap_or_default()),
        Pass::Constant { path, .. } => quote!(#path),
        Pass::True => quote!(true.into()),
        Pass::Zero => quote!(0),
        Pass::PaddedData { .. } => quote!(#param.0.as_ptr().cast()),
        Pass::Bytes { is_transfer: true, written: true, .. } => quote!(#param.as_mut_ptr().cast()),
        Pass::Bytes { is_transfer: true, .. } => quote!(#param.as_ptr().cast()),
        Pass::Null if param.read_only => quote!(ptr::null()),
        Pass::Null => quote!(ptr::null_mut()),
        Pass::Reference { element, optional: true } => {
            adapted(marshalled("optional", false), element.is_cast, false)
        }
        Pass::Reference { element, .. } => {
            adapted(quote!(ptr::from_ref(#param)), element.is_cast, false)
        }
        Pass::OptionalOut { .. } => marshalled("optional", true),
        Pass::Out { .. } | Pass::Status => quote!(&mut #param),
        Pass::Array { optional: true, .. } => adapted(marshalled("optional", false), true, false),
        Pass::Array { .. }
        | Pass::Padded { .. }
        | Pass::Lengths
        | Pass::String { optional: false } => quote!(#param.as_ptr()),
        Pass::Slice { element, written: false, may_be_empty: false, .. } => {
            adapted(quote!(#param.as_ptr()), element.is_cast, false)
        }
        Pass::Slice { element, optional, written, .. } => adapted(
            marshalled(if *optional { "optional_slice" } else { "slice" }, *written),
            element.is_cast,
            *written,
        ),
        Pass::String { .. } => marshalled("optional_string", false),
        Pass::Strings | Pass::Buffers { .. } | Pass::Offsets { .. } => {
            quote!(marshal::slice_mut(&mut #param))
        }
        Pass::Data { .. } | Pass::InputWords | Pass::Bytes { written: false, .. } => {
            adapted(marshalled("data", false), false, false)
        }
        Pass::Bytes { .. } => adapted(marshalled("slice", true), true, true),
        Pass::Input => quote!(marshal::data(#param.words())),
        Pass::Properties { .. } => adapted(quote!(#param), false, false),
        Pass::Callback { required: Some(_), .. } => quote!(Some(#param)),
        _ => quote!(#param),
    }
}
