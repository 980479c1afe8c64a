//! Writes the `cfg`, `deprecated` and `doc(alias)` attributes that many kinds of item have.

use crate::plan::{
    Plan,
    provenance::{Condition, Deprecation},
};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// Lets a search for the C name find an item that is called `name`.
pub fn alias(c_name: &str, name: &str) -> Option<TokenStream> {
    (c_name != name).then(|| quote!(#[doc(alias = #c_name)]))
}

/// Makes an item depend on a feature, if there is one.
pub fn gate(feature: Option<&str>) -> Option<TokenStream> {
    feature.map(|feature| quote!(#[cfg(feature = #feature)]))
}

/// Makes an item depend on all of `conditions`.
pub fn when(conditions: &[Condition<'_>]) -> TokenStream {
    let attribute = |Condition { feature, is_on }: &Condition<'_>| match is_on {
        true => quote!(#[cfg(feature = #feature)]),
        false => quote!(#[cfg(not(feature = #feature))]),
    };
    conditions.iter().map(attribute).collect()
}

impl ToTokens for Deprecation<'_> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let note = match self.replacement {
            Some(name) => format!("the registry now has `{name}`"),
            None => "the registry no longer has it".to_owned(),
        };
        tokens.extend(quote!(#[deprecated = #note]));
    }
}

/// Makes an item depend on all of `features`, where the output has features.
pub fn gate_all(plan: &Plan<'_>, features: &[String]) -> TokenStream {
    features.iter().filter_map(|name| gate(plan.feature(name))).collect()
}

/// Makes an item depend on any one of `features`, if there are some.
pub fn gate_any(features: &[String]) -> Option<TokenStream> {
    match features {
        [] => None,
        [feature] => gate(Some(feature)),
        _ => Some(quote!(#[cfg(any(#(feature = #features),*))])),
    }
}

/// Keeps an item out of the docs unless one of `features` is on. It can be used all the same.
pub fn shown_with(plan: &Plan<'_>, features: &[String]) -> Option<TokenStream> {
    plan.package.as_ref().filter(|_| !features.is_empty())?;
    let known =
        features.iter().filter(|name| plan.modules.iter().any(|module| module.name == **name));
    Some(quote!(#[cfg_attr(not(any(#(feature = #known),*)), doc(hidden))]))
}
