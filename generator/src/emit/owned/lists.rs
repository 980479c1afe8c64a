//! Writes the builders of property lists whose setters take owning types.

use crate::{
    emit::{
        attributes::{alias, gate_all, shown_with},
        docs::Docs,
        markdown,
        properties::setter_docs,
        tokens::ident,
    },
    plan::{
        Plan,
        lists::{List, Setter},
        owned::{
            Owned,
            lists::{Builder, SetterValue},
        },
    },
};
use proc_macro2::TokenStream;
use quote::quote;

pub fn file(plan: &Plan<'_>, owned: &Owned<'_>) -> TokenStream {
    let builders = plan.lists.iter().zip(&owned.lists).filter_map(|(list, own)| {
        let name = owned.catalog.lists.get(list.facts.name.as_str())?;
        Some(builder(plan, name, list, own))
    });
    quote! {
        //! Builders for property lists, whose setters take owning types.
        #[allow(unused_imports)]
        use crate::{owned::*, properties, support::owned::prelude::*, sys};
        #(#builders)*
    }
}

fn builder(plan: &Plan<'_>, name: &str, list: &List<'_>, builder: &Builder) -> TokenStream {
    let (name, marker) = (ident(name), ident(&list.facts.name));
    let words = markdown::enumerate(&markdown::codes(&list.facts.words));
    let docs = Docs::new(format!("Builds a list of {words}."));
    let setters = list.setters.iter().zip(&builder.setters);
    let setters: TokenStream =
        setters.filter_map(|(own, value)| Some(setter(plan, own, value.as_ref()?))).collect();
    let setters = (!setters.is_empty()).then(|| quote!(impl #name { #setters }));
    let shown = shown_with(plan, &builder.shown_with);
    quote!(#docs #shown pub type #name = Properties<properties::#marker>; #setters)
}

fn setter(plan: &Plan<'_>, setter: &Setter<'_>, value: &SetterValue) -> TokenStream {
    let (name, key) = (ident(&setter.name), &setter.property.key);
    let is_nested = setter.property.end.is_some();
    let variable = ident(if is_nested { "values" } else { "value" });
    let converted = match is_nested {
        true => quote!(&values.iter().map(|value| value.as_raw()).collect::<Vec<_>>()),
        false => quote!(value.as_raw()),
    };
    let (ty, passed, holding, gate) = match value {
        SetterValue::Same | SetterValue::Address => {
            let ty = &setter.ty;
            (quote!(#ty), quote!(#variable), None, None)
        }
        SetterValue::Number(ty) => {
            let ty = ident(ty);
            (quote!(#ty), converted, None, None)
        }
        SetterValue::Object { ty, gate } => {
            let ty = ident(ty);
            let objects = if is_nested {
                quote!(values.iter().map(|value| &value.0))
            } else {
                quote!([&value.0])
            };
            (quote!(&#ty), converted, Some(quote!(.holding(#objects))), Some(gate_all(plan, gate)))
        }
    };
    let ty = if is_nested { quote!(&[#ty]) } else { ty };
    let mut docs = setter_docs(setter);
    let is_unsafe = matches!(value, SetterValue::Address) || !setter.duties.is_empty();
    if is_unsafe {
        let valid = matches!(value, SetterValue::Address)
            .then(|| "The value must be valid for all that the driver does with it.".to_owned());
        let unchecked = "What owning types count of the new object, such as a semaphore's signals, \
            is the caller's to count.";
        let duties =
            valid.into_iter().chain(setter.duties.iter().map(|duty| markdown::plain(duty)));
        docs.paragraph("# Safety").bullets(duties.chain([unchecked.to_owned()]));
    }
    let (unsafety, foreign) = is_unsafe.then(|| (quote!(unsafe), quote!(.foreign()))).unzip();
    let constructors = setter.constructors.iter().filter(|_| !is_unsafe).map(|constructor| {
        let docs = Docs::new(format!("A list in which `{key}` is `{}`.", constructor.constant));
        let (own, path) = (ident(constructor.name), &constructor.path);
        quote! {
            #docs
            #[inline]
            pub fn #own() -> Self { Self { words: properties::Properties::new().#name(#path), ..Self::new() } }
        }
    });
    let (alias, deprecation) = (alias(key, &setter.name), setter.provenance.deprecation);
    // It replaces `words` itself, since a helper would take a closure for each setter, which slows every build.
    quote! {
        #(#constructors)*

        #docs #alias #deprecation #gate
        #[inline]
        #[must_use]
        pub #unsafety fn #name(self, #variable: #ty) -> Self {
            Self { words: self.words.#name(#passed), ..self } #holding #foreign
        }
    }
}
