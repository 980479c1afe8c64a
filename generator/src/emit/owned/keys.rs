//! Writes the module `owned::info`: the query keys whose answers are owning types, flags or enumerations.

use crate::{
    emit::{attributes::gate_all, queries, tokens::ident},
    plan::{
        Plan,
        owned::{
            Owned,
            keys::{Key, Multiplicity, ObjectAnswer},
        },
    },
};
use proc_macro2::TokenStream;
use quote::quote;

pub fn file(plan: &Plan<'_>, owned: &Owned<'_>) -> TokenStream {
    let keys = owned.keys.keys.iter().map(|own| key(plan, own));
    let answers = owned.keys.answers.iter().map(|answer_type| answer(plan, answer_type));
    quote! {
        //! The keys of queries, for the methods called `info` and their like.
        //!
        //! They answer with owning types, flags and enumerations. The keys of extensions are
        //! here too, named after their whole constants.
        #![allow(non_upper_case_globals)]
        #[allow(unused_imports)]
        use crate::{query::{self, Key}, support::owned::prelude::*, sys};
        pub use crate::core_api::info::*;
        #(#keys)*
        #(#answers)*
    }
}

fn key(plan: &Plan<'_>, Key { name, source: [module, place], value, gate }: &Key) -> TokenStream {
    let (module, gate) = (&plan.modules[*module], gate_all(plan, gate));
    let key = &module.keys[*place];
    match value {
        Some(value) => {
            let key = queries::key(key, name, value);
            quote!(#gate #key)
        }
        None => {
            let (module, own) = (ident(&module.name), ident(&key.name));
            let renamed =
                Some(ident(name)).filter(|name| *name != own).map(|name| quote!(as #name));
            quote!(#gate pub use crate::#module::info::#own #renamed;)
        }
    }
}

fn answer(plan: &Plan<'_>, answer_type: &ObjectAnswer) -> TokenStream {
    let value = answer_type.value();
    let (ty, handle) = (ident(&answer_type.ty), ident(&answer_type.handle));
    let one =
        quote!(unsafe { source.related(super::#ty::HANDLE_TYPE, raw.as_raw()) }.map(super::#ty));
    let (raw, body) = match answer_type.count {
        Multiplicity::One => (quote!(sys::#handle), one),
        Multiplicity::Optional => {
            (quote!(sys::#handle), quote!((!raw.is_null()).then(|| #one).transpose()))
        }
        Multiplicity::Many => {
            (quote!(Vec<sys::#handle>), quote!(raw.into_iter().map(|raw| #one).collect()))
        }
    };
    let gate = gate_all(plan, &answer_type.gate);
    quote! {
        #gate
        impl FromReply for #value {
            type Raw = #raw;
            #[inline]
            unsafe fn from_reply(raw: Self::Raw, source: &Object) -> super::Result<Self> { #body }
        }
    }
}
