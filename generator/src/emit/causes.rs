//! Writes the table of what each status can mean for each command. Error messages read it.

use super::tokens::decimal;
use crate::plan::{Plan, sys::ItemKind};
use proc_macro2::TokenStream;
use quote::quote;

pub fn file(plan: &Plan<'_>) -> TokenStream {
    let commands = plan.sys.commands.iter().filter_map(|item| {
        let (ItemKind::Command { of, .. }, Some(meaning)) = (&item.kind, &item.provenance.command)
        else {
            return None;
        };
        let statuses = meaning.statuses.iter().map(|status| {
            let (value, causes) = (decimal(status.value), status.causes.join("; "));
            quote!((#value, #causes))
        });
        (!meaning.statuses.is_empty()).then(|| quote!((#of, &[#(#statuses),*])))
    });
    quote! {
        //! What each status can mean for each command.

        /// Each command, with each of its statuses and the causes of that.
        pub static CAUSES: &[(&str, &[(i32, &str)])] = &[#(#commands),*];
    }
}
