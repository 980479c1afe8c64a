//! Writes the module of an extension or of the core API.

use super::{
    docs::Docs,
    file::RustFile,
    markdown, queries,
    table::table,
    tokens::{ident, numbers, revision_ranges},
    wrapper,
};
use crate::{
    plan::{
        Plan,
        module::{Command, Constructors, Module},
    },
    support,
};
use clbind_registry::{Interface, Version};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::ops::RangeInclusive;

pub fn files<'a>(plan: &'a Plan<'_>, module: &'a Module<'_>) -> Vec<RustFile<'a>> {
    match module.extension() {
        Some(_) => {
            vec![RustFile::new(format!("{}.rs", module.name), || extension_file(plan, module))]
        }
        None => core_files(plan, module),
    }
}

fn extension_file(plan: &Plan<'_>, module: &Module<'_>) -> TokenStream {
    let head = head(plan, module);
    let table = table(plan, module, module.commands.iter().map(wrapper::methods).collect());
    let info = (!module.keys.is_empty()).then(|| {
        let keys = queries::keys(&module.keys);
        quote!(pub mod info { #keys })
    });
    quote!(#head #table #info)
}

/// The files of the core API. It is too long for one, so each version's wrappers have their own.
fn core_files<'a>(plan: &'a Plan<'_>, module: &'a Module<'_>) -> Vec<RustFile<'a>> {
    let path = |name: &str| format!("{}/{name}.rs", module.name);
    let (mut files, mut parts) = (Vec::new(), Vec::new());
    for version in module.interfaces.iter().filter_map(|interface| interface.core) {
        let is_wrapped_here =
            |command: &&Command<'_>| command.owner.core == Some(version) && command.forms.is_ok();
        let commands: Vec<_> = module.commands.iter().filter(is_wrapped_here).collect();
        if !commands.is_empty() {
            let name = format!("v{}", version.to_string().replace('.', "_"));
            files.push(RustFile::new(path(&name), move || version_file(version, &commands)));
            parts.push(name);
        }
    }
    if !module.keys.is_empty() {
        files.push(RustFile::new(path("info"), || queries::keys(&module.keys)));
    }
    files.push(RustFile::new(path("mod"), move || {
        let (head, table) = (head(plan, module), table(plan, module, quote!()));
        let parts = parts.iter().map(|name| ident(name));
        let info = (!module.keys.is_empty()).then(|| quote! { pub mod info; });
        quote!(#head #(mod #parts;)* #info #table)
    }));
    files
}

/// It does not import `super::*`, since a copy of all the re-exports in each file slows every build.
fn version_file(version: Version, commands: &[&Command<'_>]) -> TokenStream {
    let docs = Docs::new(format!("The wrappers of OpenCL {version}.")).inner();
    let methods = commands.iter().copied().map(wrapper::methods);
    quote! {
        #docs
        use super::Functions;
        #[allow(unused_imports)]
        use crate::{properties, query, support::prelude::*, sys};
        impl Functions { #(#methods)* }
    }
}

fn summary(plan: &Plan<'_>, module: &Module<'_>) -> Docs {
    let feature =
        plan.feature(&module.name).map(|name| format!(" Feature `{name}`.")).unwrap_or_default();
    let Some(extension) = module.extension() else {
        let newest = module.interfaces.iter().filter_map(|interface| interface.core).max();
        let newest = newest.map(|version| version.to_string()).unwrap_or_default();
        let mut docs = Docs::new(format!("The core API, up to OpenCL {newest}.{feature}"));
        docs.paragraph(
            "Take a table from `Functions::for_platform` or `Functions::for_device`. \
            Calling a function that the library or the driver's version lacks is then an error.",
        );
        return docs;
    };
    let revision = extension.revision.map(|revision| format!(" {revision}"));
    let revision = revision.filter(|revision| revision != " 0.0.0").unwrap_or_default();
    let status = if extension.experimental { ", experimental" } else { "" };
    // The crate's list of modules shows only the first paragraph, so that names the feature.
    let title = markdown::linked(&extension.name, module.reference.as_deref()) + &revision + status;
    let mut docs = match module.summary {
        Some(summary) => Docs::summarized(Some(&format!("{summary}{feature}")), title + "."),
        None => Docs::new(format!("{title}.{feature}")),
    };
    let all_of = |names: &Vec<String>| {
        markdown::enumerate(&names.iter().map(|name| markdown::title(name)).collect::<Vec<_>>())
    };
    let alternatives: Vec<String> = extension.depends.iter().map(all_of).collect();
    let mut facts = Vec::new();
    if !alternatives.is_empty() {
        facts.push(format!("Needs {}.", alternatives.join(", or ")));
    }
    if let Some(name) = &extension.promoted_to {
        facts.push(format!("Promoted to {}.", markdown::title(name)));
    }
    if let Some(name) = &extension.obsoleted_by {
        facts.push(format!("Made obsolete by {}.", markdown::title(name)));
    }
    if let Some(source) = module.vendor_source.map(markdown::plain) {
        facts.push(if module.is_from_vendor {
            format!("It is not in the Khronos registry; its source is {source}.")
        } else {
            format!("The names that are marked as not in the Khronos registry come from {source}.")
        });
    }
    if module.commands.is_empty() {
        facts.push("It has no functions.".to_owned());
    }
    docs.paragraph(facts.join(" "));
    docs.example(plan, &module.name);
    describe_revisions(&mut docs, module);
    docs
}

fn describe_revisions(docs: &mut Docs, module: &Module<'_>) {
    let run = |range: &RangeInclusive<Version>| match (*range.start(), *range.end()) {
        (first, last) if first == last => first.to_string(),
        (first, Version { major: u16::MAX, .. }) => format!("{first} or later"),
        (first, Version { major, minor, patch: Some(u16::MAX) }) => {
            format!("{first} to {major}.{minor}.x")
        }
        (first, last) => format!("{first} to {last}"),
    };
    let accepted: Vec<String> = module.revisions.iter().map(run).collect();
    let differences = module.differences;
    if accepted.is_empty() && differences.is_empty() {
        return;
    }
    docs.paragraph("# Revisions");
    if !accepted.is_empty() {
        docs.paragraph(format!(
            "A driver is accepted at {}. Any other revision may have other functions and values.",
            markdown::enumerate(&accepted)
        ));
    }
    if !differences.is_empty() {
        docs.paragraph(
            "`EXTENSION.device_revision` tells which one a driver has. They differ in this:",
        )
        .bullets(differences.iter().map(|text| markdown::plain(text)));
    }
}

fn head(plan: &Plan<'_>, module: &Module<'_>) -> TokenStream {
    let docs = summary(plan, module).inner();
    let exports = (!module.exports.is_empty()).then(|| {
        let names = module.exports.iter().map(|name| ident(name));
        quote!(#[doc(no_inline)] pub use crate::sys::{#(#names),*};)
    });
    let main_list = module.main_list.map(|list| {
        let builder = format_ident!("{list}Properties");
        let docs =
            Docs::new(format!("The extension's property list: a [`properties::{builder}`]."));
        quote!(#docs pub type Properties = properties::#builder;)
    });
    let builders = module.lists.iter().map(|list| format_ident!("{list}Properties"));
    let identity = module.extension().map(|extension| identity(plan, module, extension));
    quote! {
        #docs
        #[allow(unused_imports)]
        use crate::{properties, query, support::prelude::*, sys};
        #exports
        #main_list
        #(#[doc(no_inline)] pub use crate::properties::#builders;)*
        #identity
    }
}

/// The constants `NAME`, `REVISION` and `EXTENSION` of an extension's module.
fn identity(plan: &Plan<'_>, module: &Module<'_>, extension: &Interface) -> TokenStream {
    let name = &extension.name;
    let revision = extension.revision.as_ref().map(numbers).map(|[major, minor, patch]| {
        quote! {
            /// The revision that these bindings are for; 0.0.0 if the extension has none.
            pub const REVISION: Version = Version { major: #major, minor: #minor, patch: #patch };
        }
    });
    let check = match module.constructors {
        Constructors::Listed { name: listed } if plan.has(support::EXTENSION) => {
            let listed = if listed == name { quote!(NAME) } else { quote!(#listed) };
            let revisions = revisions(module, extension);
            Some(quote! {
                /// Checks whether a device or a platform has the extension, and tells at which revision.
                pub const EXTENSION: Extension = Extension { name: #listed, revisions: #revisions };
            })
        }
        _ => None,
    };
    quote! {
        /// The extension's name.
        pub const NAME: &str = #name;
        #revision
        #check
    }
}

fn revisions(module: &Module<'_>, extension: &Interface) -> TokenStream {
    if module.revisions.is_empty() {
        return quote!(None);
    }
    let (ranges, needs_revision) = (revision_ranges(&module.revisions), extension.experimental);
    let accepted = quote!(Accepted { ranges: #ranges, needs_revision: #needs_revision });
    quote!(Some(Revisions { own: REVISION, accepted: #accepted }))
}
