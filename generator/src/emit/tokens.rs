//! The plan's names, types and numbers as tokens or as text. All were checked when they were read or planned.

use crate::plan::{types::Rust, wrapper::Param};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use std::fmt;

pub fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

pub fn parsed(code: &str) -> TokenStream {
    code.parse().expect("the emitters write valid Rust")
}

pub fn commas(items: impl IntoIterator<Item: ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

pub fn hexadecimal(value: u64) -> TokenStream {
    parsed(&format!("{value:#X}"))
}

impl ToTokens for Rust {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(parsed(&self.0));
    }
}

/// A parameter stands for its name.
impl fmt::Display for Param<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl ToTokens for Param<'_> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        ident(&self.name).to_tokens(tokens);
    }
}
