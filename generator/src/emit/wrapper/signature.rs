//! What a wrapper takes.

use crate::{
    emit::tokens::{ident, parsed},
    plan::wrapper::{Form, Handle, Param, Pass},
};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// The generic parameters, and the others in their parentheses.
pub fn parameters(form: &Form<'_>) -> TokenStream {
    let mut generics = Vec::new();
    let params: Vec<TokenStream> =
        form.params.iter().filter_map(|param| parameter(param, &mut generics)).collect();
    let generics = (!generics.is_empty()).then(|| quote!(<#(#generics),*>));
    quote!(#generics(&self, #(#params),*))
}

/// Whether the wrapper has a parameter of its own for `param`.
pub fn is_taken(param: &Param<'_>) -> bool {
    parameter(param, &mut Vec::new()).is_some()
}

fn optional_if(optional: bool, ty: impl ToTokens) -> TokenStream {
    if optional { quote!(Option<#ty>) } else { quote!(#ty) }
}

fn slice(written: bool, element: impl ToTokens) -> TokenStream {
    if written { quote!(&mut [#element]) } else { quote!(&[#element]) }
}

/// The wrapper's own parameter, if it has one for `param`.
fn parameter(param: &Param<'_>, generics: &mut Vec<TokenStream>) -> Option<TokenStream> {
    let mut generic = |bound: TokenStream| {
        let name =
            if generics.is_empty() { ident("T") } else { format_ident!("T{}", generics.len() + 1) };
        generics.push(quote!(#name: #bound));
        name
    };
    let ty = match &param.pass {
        Pass::Callback { required: Some(ty), .. } => quote!(#ty),
        Pass::Value | Pass::Pointer { .. } | Pass::Callback { .. } => param.ty.to_token_stream(),
        Pass::Closure(bound) => {
            generics.push(parsed(&format!("F: {bound}")));
            quote!(F)
        }
        Pass::Bool => quote!(bool),
        Pass::Handle(kind) => optional_if(*kind == Handle::Optional, &param.ty),
        Pass::Reference { element, optional } => {
            let ty = &element.ty;
            optional_if(*optional, quote!(&#ty))
        }
        Pass::OptionalOut { element, .. } => quote!(Option<&mut #element>),
        Pass::Array { element, length, optional } => {
            let length = Literal::usize_unsuffixed(*length);
            optional_if(*optional, quote!(&[#element; #length]))
        }
        Pass::Padded { element, .. } => slice(false, element),
        Pass::Slice { element, optional, written, .. } => {
            optional_if(*optional, slice(*written, &element.ty))
        }
        Pass::String { optional } => optional_if(*optional, quote!(&CStr)),
        Pass::Strings => quote!(&[&CStr]),
        Pass::Buffers { .. } => quote!(&[impl AsRef<[u8]>]),
        Pass::Offsets { .. } | Pass::InputWords => quote!(&[usize]),
        Pass::Data { .. } | Pass::PaddedData { .. } => {
            let name = generic(quote!(Data + ?Sized));
            quote!(&#name)
        }
        Pass::Bytes { written: false, .. } => slice(false, generic(quote!(NoUninit))),
        Pass::Bytes { .. } | Pass::Room => slice(true, generic(quote!(Pod))),
        Pass::Properties { list, .. } => {
            let list = ident(list);
            quote!(&(impl PropertyList<properties::#list> + ?Sized))
        }
        Pass::Input => quote!(&I),
        Pass::Key { object, takes_input } => {
            generics.push(quote!(R: Reply));
            generics.extend(takes_input.then(|| quote!(I: Input + ?Sized)));
            let (object, input) = (ident(object), takes_input.then(|| quote!(, I)));
            return Some(quote!(key: Key<query::#object, R #input>));
        }
        Pass::Constant { .. }
        | Pass::True
        | Pass::Null
        | Pass::Zero
        | Pass::Out { .. }
        | Pass::Count(_)
        | Pass::Lengths
        | Pass::SizeOf(_)
        | Pass::Supplied
        | Pass::Status => return None,
    };
    Some(quote!(#param: #ty))
}
