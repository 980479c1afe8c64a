//! Typed query keys, and the module `query`, which has their markers.

use super::{docs::Docs, file::File, markdown};
use crate::plan::{
    Plan,
    module::{Argument, QueryKey},
};
use quote::quote;

pub fn markers(plan: &Plan<'_>) -> File {
    let mut file = File::default();
    file.code(quote! {
        //! Typed keys for the `clGet*Info` commands.
        //!
        //! The keys themselves are constants in the `info` module of the core API and of each
        //! extension. A key's first type parameter is one of the markers here, so the key of one
        //! object does not compile with the query of another.

        pub use crate::support::query::{Input, Key, Reply};
    });
    for (key_type, name) in &plan.query_objects {
        file.docs(&Docs::new(format!("Marks the keys of type `{key_type}`.")))
            .alias(key_type, name)
            .line(&["pub enum ", name, " {}"]);
    }
    file
}

/// The contents of a module `info`.
pub fn keys(file: &mut File, keys: &[QueryKey<'_>]) {
    file.line(&["#![allow(non_upper_case_globals)]"]).line(&["use super::*;"]);
    keys.iter().for_each(|planned| key(file, planned));
}

fn key(file: &mut File, key: &QueryKey<'_>) {
    let QueryKey { name, query, about, object, value, constant, .. } = key;
    let (input, takes) = match key.input {
        None => ("", ""),
        Some(Argument::One) => (", usize", " It takes a number."),
        Some(Argument::Many) => (", [usize]", " It takes a slice of numbers."),
    };
    let construction = match &key.sizes {
        Some(sizes) => format!("Key::with_sizes({constant}, {sizes} as _)"),
        None => format!("Key::of({constant})"),
    };
    let mut docs = Docs::new(format!(
        "`{}`: `{}`.{takes} {}",
        query.key,
        query.result,
        markdown::origin(about)
    ));
    if query.may_be_empty {
        docs.paragraph("The reply may be empty, which is an error unless the key is made [`optional`](Key::optional).");
    }
    docs.bullets(key.duties.iter().map(|duty| markdown::plain(duty)));
    file.docs(&docs).alias(&query.key, name).deprecated(about.dropped);
    file.declaration(&format!(
        "pub const {name}: Key<query::{object}, {value}{input}> = {construction};"
    ));
}
