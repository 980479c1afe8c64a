//! Writes the table of what each status can mean for each command. Error messages read it.

use crate::plan::{Plan, sys::ItemKind};
use proc_macro2::TokenStream;
use quote::quote;

pub fn file(plan: &Plan<'_>) -> TokenStream {
    let commands = plan.sys.commands.iter().filter_map(|item| {
        let (ItemKind::Command { of, .. }, Some(meaning)) = (&item.kind, &item.provenance.command)
        else {
            return None;
        };
        let entries = meaning.statuses.iter().map(|status| {
            format!("{} {}", status.value, status.causes.join("; ").replace('\0', ""))
        });
        let entries = Vec::from_iter(entries).join("\0");
        (!entries.is_empty()).then(|| quote!((#of, #entries)))
    });
    quote! {
        //! What each status can mean for each command.

        /// Each command, with the number and the causes of each of its statuses, between NULs.
        /// Text compiles faster than a table would.
        pub static CAUSES: &[(&str, &str)] = &[#(#commands),*];
    }
}
