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
        let lines = meaning.statuses.iter().map(|status| {
            format!("{} {}", status.value, status.causes.join("; ").replace('\n', " "))
        });
        let lines = Vec::from_iter(lines).join("\n");
        (!lines.is_empty()).then(|| quote!((#of, #lines)))
    });
    quote! {
        //! What each status can mean for each command.

        /// Each command, with a line for each of its statuses: the number and its causes.
        /// Text compiles faster than a table would.
        pub static CAUSES: &[(&str, &str)] = &[#(#commands),*];
    }
}
