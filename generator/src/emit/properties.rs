//! The module `properties`, which has the builders of property lists.

use super::{
    docs::Docs,
    file::File,
    markdown,
    tokens::{hexadecimal, ident},
};
use crate::plan::{
    Plan,
    lists::{Constructor, List, Setter},
};
use proc_macro2::Literal;
use quote::quote;

pub fn file(plan: &Plan<'_>) -> File {
    let imports = (!plan.lists.is_empty()).then(|| {
        quote! {
            #[allow(unused_imports)]
            use crate::{support::{prelude::{c_char, c_void}, properties::Rules}, sys};
        }
    });
    let mut file = File::default();
    file.code(quote! {
        //! Builders for property lists.
        //!
        //! Each kind of list has a marker and a builder, whose setters are named after the keys. A
        //! wrapper takes a builder or raw words: see [`PropertyList`].

        pub use crate::support::properties::{Kind, Properties, PropertyList};
        #imports
    });
    plan.lists.iter().for_each(|planned| list(&mut file, plan, planned));
    file
}

fn list(file: &mut File, plan: &Plan<'_>, list: &List<'_>) {
    let (marker, word) = (ident(&list.facts.name), &list.word);
    let words = markdown::enumerate(&markdown::codes(&list.facts.words));
    let nested = list.nested.iter().map(|(key, end)| {
        let (key, end) = (hexadecimal(*key), Literal::i64_unsuffixed(*end));
        quote!((#key, #end))
    });
    let required = list.required.iter().map(|(key, name)| {
        let key = hexadecimal(*key);
        quote!((#key, #name))
    });
    let nested = (!list.nested.is_empty())
        .then(|| quote!(const NESTED: &'static [(u64, i64)] = &[#(#nested),*];));
    let required = (!list.required.is_empty())
        .then(|| quote!(const REQUIRED: &'static [(u64, &'static str)] = &[#(#required),*];));
    let names = (plan.has(crate::support::NAMES) && !list.keys.is_empty()).then(|| {
        let (keys, names) = (
            list.keys.iter().map(|(key, _)| hexadecimal(*key)),
            list.keys.iter().map(|(_, name)| name),
        );
        let gate = plan.feature("names").map(|feature| quote!(#[cfg(feature = #feature)]));
        quote!(#gate const NAMES: &'static [(u64, &'static str)] = &[#((#keys, #names)),*];)
    });
    file.docs(&Docs::new(format!("Marks lists of {words}."))).code(quote! {
        pub enum #marker {}

        impl Kind for #marker { type Word = #word; }

        impl Rules for #marker { #nested #required #names }
    });
    let builder = format!("{marker}Properties");
    file.docs(&Docs::new(format!("Builds a list of {words}.")));
    list.facts.words.iter().for_each(|word| _ = file.alias(word, &builder));
    file.declaration(&format!("pub type {builder} = Properties<{marker}>;"));
    if !list.setters.is_empty() {
        file.block(&format!("impl {builder}"), |file| {
            list.setters.iter().for_each(|planned| setter(file, planned))
        });
    }
}

fn setter(file: &mut File, setter: &Setter<'_>) {
    let Setter { property, about, key, ty, .. } = setter;
    let (name, key_name, word) = (&setter.name, &property.key, setter.to_word);
    for Constructor { name: constructor, constant, path } in &setter.constructors {
        file.docs(&Docs::new(format!("A list in which `{key_name}` is `{constant}`.")));
        file.line(&["#[inline]"]).function(
            &format!("pub fn {constructor}() -> Self"),
            &[format!("Self::new().{name}({path})")],
        );
    }
    let (param, body) = match property.end {
        Some(_) => (
            format!("values: &[{ty}]"),
            format!("self.with_list({key:#X}_u64 as _, values.iter().map(|&value| {word}))"),
        ),
        None => (format!("value: {ty}"), format!("Self::set(self, {key:#X}, {word})")),
    };
    let required = if property.required { ", which every list needs" } else { "" };
    let mut docs = Docs::new(format!("Sets `{key_name}`{required}. {}", markdown::origin(about)));
    docs.bullets(setter.duties.iter().map(|duty| markdown::plain(duty)));
    file.docs(&docs).alias(key_name, &setter.name).deprecated(about.dropped);
    file.line(&["#[inline]"])
        .line(&["#[must_use]"])
        .function(&format!("pub fn {name}(self, {param}) -> Self"), &[body]);
}
