//! Writes the second half of a wrapper: the call of the C function, and the conversion of its result.

use crate::emit::tokens::tuple;
use crate::plan::{
    types::RustCode,
    wrapper::{Element, Form, Handle, OutputBuffer, Param, Pass, Returned},
};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// The part of a wrapper from the C call on, and the type that it returns.
pub struct Ending {
    /// The wrapper's result type.
    pub result: TokenStream,
    pub statements: TokenStream,
}

/// The end of the wrapper `form`. `returned` is the type of the C function's result.
pub fn ending(form: &Form<'_>, returned: &RustCode) -> Ending {
    let arguments = form.params.iter().map(argument);
    let invoke = quote!(unsafe { function(#(#arguments),*) });
    let filling = |filled: &OutputBuffer<'_>| {
        let params = [filled.room, filled.memory, filled.used].map(|id| &form[id]);
        quote!(#(#params),*)
    };
    let has_outputs = form.outputs().next().is_some();
    let (result, statements) = match &form.outcome {
        Returned::Query { key, reply, .. } => {
            let (key, filling) = (&form[*key], filling(reply));
            (quote!(Result<R>), quote!(call.query(key, |#key, #filling| #invoke)))
        }
        Returned::Reply(reply) => {
            let (room, filling) = (&form[reply.memory], filling(reply));
            (quote!(Result<usize>), quote!(call.reply(#room, |#filling| #invoke)))
        }
        Returned::List { element, items } => {
            let filling = filling(items);
            (quote!(Result<Vec<#element>>), quote!(call.list(|#filling| #invoke)))
        }
        Returned::AlsoOnFailure { status } => {
            let status = &form[*status];
            let salvage =
                quote!(let result = #invoke; call.salvage(#status, result, result.as_raw()));
            (quote!(Result<#returned, Failure<#returned>>), salvage)
        }
        Returned::Created { status, is_handle: true } if !has_outputs => {
            let status = &form[*status];
            let object =
                quote!(let result = #invoke; call.object(#status, result, result.as_raw()));
            (quote!(Result<#returned>), object)
        }
        Returned::Created { status, is_handle } => {
            let status = &form[*status];
            let not_null = is_handle.then(|| quote!(call.created(result.as_raw())?;));
            let checked = quote!(let result = #invoke; call.status(#status)?; #not_null);
            with_outputs(form, Some(returned), checked)
        }
        Returned::Status if !has_outputs => {
            (quote!(Result<()>), quote!(let status = #invoke; call.status(status)))
        }
        Returned::Status => {
            with_outputs(form, None, quote!(let status = #invoke; call.status(status)?;))
        }
        Returned::Nothing => with_outputs(form, None, quote!(#invoke;)),
        Returned::Address => with_outputs(form, Some(returned), quote!(let result = #invoke;)),
        Returned::Allocation => {
            with_outputs(form, Some(returned), quote!(let result = #invoke; call.created(result)?;))
        }
    };
    Ending { result, statements }
}

/// The result type and the statements of a wrapper that returns the C function's `result`, if it has
/// one, and what the function has written.
fn with_outputs(
    form: &Form<'_>,
    result: Option<&RustCode>,
    call: TokenStream,
) -> (TokenStream, TokenStream) {
    let outputs = form.outputs().map(|(param, ty)| (param.to_token_stream(), ty));
    let (values, types): (Vec<_>, Vec<_>) =
        result.map(|ty| (quote!(result), ty)).into_iter().chain(outputs).unzip();
    let (values, types) = (tuple(&values), tuple(&types));
    (quote!(Result<#types>), quote!(#call Ok(#values)))
}

/// What the C function is given for `param`. The match has no wildcard, so that a new `Pass` must say.
fn argument(param: &Param<'_>) -> TokenStream {
    // A C parameter may lack `const` although the driver only reads it, and may point to `void`.
    let unconst = (!param.read_only).then(|| quote!(.cast_mut()));
    let cast = |element: &Element| element.is_cast.then(|| quote!(.cast()));
    match &param.pass {
        Pass::Value
        | Pass::Handle(Handle::Required | Handle::Nullable)
        | Pass::Pointer { .. }
        | Pass::Count(_)
        | Pass::SizeOf(_)
        | Pass::Callback { required: None }
        | Pass::Key { .. }
        | Pass::ReplyMemory
        | Pass::Supplied => quote!(#param),
        Pass::Bool => quote!(#param.into()),
        Pass::Handle(Handle::Optional) => quote!(#param.unwrap_or_default()),
        Pass::Constant { path, .. } => quote!(#path),
        Pass::True => quote!(true.into()),
        Pass::Zero => quote!(0),
        Pass::Null if param.read_only => quote!(ptr::null()),
        Pass::Null => quote!(ptr::null_mut()),
        Pass::Reference { element, optional } => {
            let address = if *optional { quote!(marshal::optional) } else { quote!(ptr::from_ref) };
            let cast = cast(element);
            quote!(#address(#param) #unconst #cast)
        }
        Pass::OptionalOut { .. } => quote!(marshal::optional_mut(#param)),
        Pass::Out { .. } | Pass::Status => quote!(&mut #param),
        Pass::Array { optional: true, .. } => quote!(marshal::optional(#param) #unconst .cast()),
        Pass::Array { optional: false, .. }
        | Pass::Padded { .. }
        | Pass::Lengths
        | Pass::String { optional: false } => quote!(#param.as_ptr()),
        Pass::String { optional: true } => quote!(marshal::optional_string(#param)),
        Pass::Slice { element, optional, written, may_be_empty } => {
            let cast = cast(element);
            match (written, optional) {
                (true, true) => quote!(marshal::optional_slice_mut(#param) #cast),
                (true, false) => quote!(marshal::slice_mut(#param) #cast),
                (false, _) if !may_be_empty => quote!(#param.as_ptr() #unconst #cast),
                (false, true) => quote!(marshal::optional_slice(#param) #unconst #cast),
                (false, false) => quote!(marshal::slice(#param) #unconst #cast),
            }
        }
        Pass::Strings | Pass::Buffers { .. } | Pass::Offsets { .. } => {
            quote!(marshal::slice_mut(&mut #param))
        }
        Pass::PaddedData { .. } => quote!(#param.0.as_ptr().cast()),
        Pass::Bytes { is_transfer: true, written: true, .. } => quote!(#param.as_mut_ptr().cast()),
        Pass::Bytes { is_transfer: true, written: false, .. } => quote!(#param.as_ptr().cast()),
        Pass::Bytes { is_transfer: false, written: true, .. } => {
            quote!(marshal::slice_mut(#param).cast())
        }
        Pass::Bytes { is_transfer: false, written: false, .. }
        | Pass::Data { .. }
        | Pass::InputWords => quote!(marshal::data(#param) #unconst),
        Pass::Input => quote!(marshal::data(#param.words())),
        Pass::Properties { .. } => quote!(#param #unconst),
        Pass::Callback { required: Some(_) } => quote!(Some(#param)),
    }
}
