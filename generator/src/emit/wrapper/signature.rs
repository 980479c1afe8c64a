//! Writes a wrapper's generic parameters and parameter list.

use crate::{
    emit::tokens::{decimal, ident},
    plan::wrapper::{Handle, Param, Pass},
};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// A method's generic parameters and its parameter list.
#[derive(Default)]
pub struct Signature {
    /// How many type parameters its `impl` has.
    pub outer: usize,
    pub generics: Vec<TokenStream>,
    pub params: Vec<TokenStream>,
}

impl Signature {
    /// Adds the wrapper's own parameter for `param`, and tells whether it has one.
    pub fn add(&mut self, param: &Param<'_>) -> bool {
        let Some(ty) = self.type_of(param) else { return false };
        let name = taken_as(param);
        self.params.push(quote!(#name: #ty));
        true
    }

    /// Adds a closure in the place of the callback `param`.
    pub fn add_closure(&mut self, param: &Param<'_>, bound: &TokenStream) {
        self.generics.push(quote!(F: #bound));
        self.params.push(quote!(#param: F));
    }

    /// The signature as tokens, with `receiver` first if there is one.
    pub fn with_receiver(&self, receiver: Option<TokenStream>) -> TokenStream {
        let (generics, params) = (&self.generics, receiver.iter().chain(&self.params));
        quote!(<#(#generics),*>(#(#params),*))
    }

    /// Adds a type parameter that the caller chooses, and returns its name.
    fn generic(&mut self, bound: TokenStream) -> Ident {
        let name = match self.outer + self.generics.len() {
            0 => ident("T"),
            before => format_ident!("T{}", before + 1),
        };
        self.generics.push(quote!(#name: #bound));
        name
    }

    fn type_of(&mut self, param: &Param<'_>) -> Option<TokenStream> {
        let ty = match &param.pass {
            Pass::Callback { required: Some(ty) } => quote!(#ty),
            Pass::Value | Pass::Pointer { .. } | Pass::Callback { .. } | Pass::Handle(_) => {
                param.ty.to_token_stream()
            }
            Pass::Bool => quote!(bool),
            Pass::Reference { element, .. } => {
                let element = &element.ty;
                quote!(&#element)
            }
            Pass::OptionalOut { element, .. } => quote!(&mut #element),
            Pass::Array { element, length, .. } => {
                let length = decimal(length);
                quote!(&[#element; #length])
            }
            Pass::Padded { element, .. } => quote!(&[#element]),
            Pass::Slice { element, written, .. } => {
                let (element, mutable) = (&element.ty, written.then(|| quote!(mut)));
                quote!(&#mutable [#element])
            }
            Pass::String { .. } => quote!(&CStr),
            Pass::Strings => quote!(&[&CStr]),
            Pass::Buffers { .. } => quote!(&[impl AsRef<[u8]>]),
            Pass::Offsets { .. } | Pass::InputWords => quote!(&[usize]),
            Pass::Data { .. } | Pass::PaddedData { .. } => {
                let value = self.generic(quote!(Data + ?Sized));
                quote!(&#value)
            }
            // The driver reads the elements, so none of their bytes may be uninitialised.
            Pass::Bytes { written: false, .. } => {
                let element = self.generic(quote!(NoUninit));
                quote!(&[#element])
            }
            // The driver writes the elements, so any bytes must be a valid one.
            Pass::Bytes { written: true, .. } | Pass::ReplyMemory => {
                let element = self.generic(quote!(Pod));
                quote!(&mut [#element])
            }
            Pass::Properties { list, .. } => {
                let list = ident(list);
                quote!(&(impl PropertyList<properties::#list> + ?Sized))
            }
            Pass::Input => quote!(&I),
            Pass::Key { object, takes_input } => {
                self.generics.push(quote!(R: Reply));
                self.generics.extend(takes_input.then(|| quote!(I: Input + ?Sized)));
                let (object, input) = (ident(object), takes_input.then(|| quote!(I)));
                quote!(Key<query::#object, R, #input>)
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
        Some(if is_optional(&param.pass) { quote!(Option<#ty>) } else { ty })
    }
}

/// The name of the wrapper's parameter. A typed key is called `key`, because the C name is used for its raw number.
pub fn taken_as(param: &Param<'_>) -> Ident {
    ident(if matches!(param.pass, Pass::Key { .. }) { "key" } else { &param.name })
}

/// Whether the wrapper has a parameter of its own for `param`.
pub fn is_taken(param: &Param<'_>) -> bool {
    Signature::default().type_of(param).is_some()
}

fn is_optional(pass: &Pass<'_>) -> bool {
    matches!(
        pass,
        Pass::Handle(Handle::Optional)
            | Pass::OptionalOut { .. }
            | Pass::Reference { optional: true, .. }
            | Pass::Array { optional: true, .. }
            | Pass::Slice { optional: true, .. }
            | Pass::String { optional: true }
    )
}

impl ToTokens for Signature {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.with_receiver(Some(quote!(&self))));
    }
}
