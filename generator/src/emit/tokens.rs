//! Turns the plan's names, types and numbers into tokens. All were checked earlier, so nothing here returns an error.

use crate::plan::{
    types::{Function, RustCode},
    wrapper::Param,
};
use clbind_registry::Version;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote};
use std::{ffi::CString, fmt, ops::RangeInclusive};

pub fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

/// An integer without a type's suffix.
pub fn decimal(value: impl fmt::Display) -> RustCode {
    RustCode(value.to_string())
}

pub fn hexadecimal(value: impl fmt::UpperHex) -> RustCode {
    RustCode(format!("{value:#X}"))
}

/// A constant's value: in decimal if it is small or negative, and else in hexadecimal.
pub fn constant_value(value: i128) -> RustCode {
    if value < 10 { decimal(value) } else { hexadecimal(value) }
}

pub fn c_string(name: &str) -> Literal {
    Literal::c_string(&CString::new(name).expect("a name has no NUL"))
}

pub fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}

/// A tuple of values or of types, or the part itself if there is only one.
pub fn tuple(parts: &[impl ToTokens]) -> TokenStream {
    if let [only] = parts { quote!(#only) } else { quote!((#(#parts),*)) }
}

/// Its major, minor and patch numbers.
pub fn numbers(version: &Version) -> [RustCode; 3] {
    [version.major, version.minor, version.patch.unwrap_or(0)].map(decimal)
}

/// A slice with the first and the last revision of each range.
pub fn revision_ranges(ranges: &[RangeInclusive<Version>]) -> TokenStream {
    let ranges = ranges.iter().map(|range| {
        let (first, last) = (numbers(range.start()), numbers(range.end()));
        quote!([[#(#first),*], [#(#last),*]])
    });
    quote!(&[#(#ranges),*])
}

impl ToTokens for RustCode {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.parse::<TokenStream>().expect("the plan holds valid Rust"));
    }
}

/// A parameter stands for its name.
impl ToTokens for Param<'_> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        ident(&self.name).to_tokens(tokens);
    }
}

/// A function stands for what follows its name: the parameters in their parentheses, and the result.
impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (params, result) = (declared(self), arrow(self));
        tokens.extend(quote!((#(#params),*) #result));
    }
}

/// Each parameter with its type.
pub fn declared(function: &Function) -> impl Iterator<Item = TokenStream> {
    function.params.iter().map(|(name, ty)| {
        let name = ident(name);
        quote!(#name: #ty)
    })
}

/// The name of each parameter.
pub fn passed(function: &Function) -> impl Iterator<Item = Ident> {
    function.params.iter().map(|(name, _)| ident(name))
}

/// The result with its arrow, if there is one.
pub fn arrow(function: &Function) -> Option<TokenStream> {
    function.result.as_ref().map(|result| quote!(-> #result))
}
