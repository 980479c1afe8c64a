//! The module of an extension or of the core API.

use super::{docs::Docs, file::File, markdown, queries, table::table, tokens::parsed, wrapper};
use crate::{
    plan::{
        Plan,
        module::{Constructors, Module},
    },
    support,
};
use clbind_registry::{Interface, Version};
use std::ops::RangeInclusive;

const INFO: &str = "Typed keys for `clGet*Info` commands.";

pub fn files(plan: &Plan<'_>, module: &Module<'_>) -> Vec<(String, String)> {
    let mut file = head(plan, module);
    if module.extension().is_none() {
        return core_files(plan, module, file);
    }
    table(&mut file, plan, module, |file| {
        module.commands.iter().for_each(|command| wrapper::methods(file, command))
    });
    if !module.keys.is_empty() {
        file.docs(&Docs::new(INFO)).block("pub mod info", |file| queries::keys(file, &module.keys));
    }
    vec![(format!("{}.rs", module.name), file.finish())]
}

/// The core API is too long for one file.
fn core_files(plan: &Plan<'_>, module: &Module<'_>, mut index: File) -> Vec<(String, String)> {
    let mut parts = Vec::new();
    for version in module.interfaces.iter().filter_map(|interface| interface.core) {
        let commands = || {
            module
                .commands
                .iter()
                .filter(|command| command.owner.core == Some(version) && command.forms.is_ok())
        };
        if commands().next().is_some() {
            let name = format!("v{}", version.to_string().replace('.', "_"));
            let mut file = File::new(&Docs::new(format!("The wrappers of OpenCL {version}.")));
            file.line(&["use super::*;"]).block("impl Functions", |file| {
                commands().for_each(|command| wrapper::methods(file, command))
            });
            index.line(&["mod ", &name, ";"]);
            parts.push((name, file));
        }
    }
    if !module.keys.is_empty() {
        let mut file = File::new(&Docs::new(INFO));
        queries::keys(&mut file, &module.keys);
        index.line(&["pub mod info;"]);
        parts.push(("info".to_owned(), file));
    }
    table(&mut index, plan, module, |_| {});
    parts.push(("mod".to_owned(), index));
    parts
        .into_iter()
        .map(|(name, file)| (format!("{}/{name}.rs", module.name), file.finish()))
        .collect()
}

fn summary(plan: &Plan<'_>, module: &Module<'_>) -> Docs {
    let feature =
        plan.feature(&module.name).map(|name| format!(" Feature `{name}`.")).unwrap_or_default();
    let Some(extension) = module.extension() else {
        let newest = module.interfaces.iter().filter_map(|interface| interface.core).max();
        let mut docs = Docs::new(format!(
            "The core API, up to OpenCL {}.{feature}",
            newest.map(|version| version.to_string()).unwrap_or_default()
        ));
        docs.paragraph("Take a table from `Functions::for_platform` or `Functions::for_device`. Calling a function that the library or the driver's version lacks is then an error.");
        return docs;
    };
    let revision = extension.revision.map(|revision| format!(" {revision}"));
    let revision = revision.filter(|revision| revision != " 0.0.0").unwrap_or_default();
    let status = if extension.experimental { ", experimental" } else { "" };
    let mut docs = Docs::new(format!(
        "{}{revision}{status}.{feature}",
        markdown::linked(&extension.name, module.reference.as_deref())
    ));
    let all_of = |names: &Vec<String>| {
        markdown::enumerate(&names.iter().map(|name| markdown::title(name)).collect::<Vec<_>>())
    };
    let alternatives: Vec<String> = extension.depends.iter().map(all_of).collect();
    let facts = [
        (!alternatives.is_empty()).then(|| format!("Needs {}.", alternatives.join(", or "))),
        extension
            .promoted_to
            .as_deref()
            .map(|name| format!("Promoted to {}.", markdown::title(name))),
        extension
            .obsoleted_by
            .as_deref()
            .map(|name| format!("Made obsolete by {}.", markdown::title(name))),
        module.vendor_source.map(|source| match module.is_from_vendor {
            true => format!(
                "It is not in the Khronos registry; its source is {}.",
                markdown::plain(source)
            ),
            false => format!(
                "The names that are marked as not in the Khronos registry come from {}.",
                markdown::plain(source)
            ),
        }),
        module.commands.is_empty().then(|| "It has no functions.".to_owned()),
    ];
    docs.paragraph(facts.into_iter().flatten().collect::<Vec<_>>().join(" "));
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

fn head(plan: &Plan<'_>, module: &Module<'_>) -> File {
    let mut file = File::new(&summary(plan, module));
    file.line(&["#[allow(unused_imports)]"])
        .line(&["use crate::{properties, query, support::prelude::*, sys};"]);
    if !module.exports.is_empty() {
        let exports: Vec<&str> = module.exports.iter().copied().collect();
        file.line(&["#[doc(no_inline)]"]).list("pub use crate::sys::{", &exports, "};");
    }
    if let Some(list) = module.main_list {
        file.docs(&Docs::new(format!(
            "The extension's property list: a [`properties::{list}Properties`]."
        )));
        file.declaration(&format!("pub type Properties = properties::{list}Properties;"));
    }
    for list in &module.lists {
        file.line(&["#[doc(no_inline)]"]).line(&[
            "pub use crate::properties::",
            list,
            "Properties;",
        ]);
    }
    if let Some(extension) = module.extension() {
        identity(&mut file, plan, module, extension);
    }
    file
}

fn numbers(version: &Version) -> [u16; 3] {
    [version.major, version.minor, version.patch.unwrap_or(0)]
}

fn identity(file: &mut File, plan: &Plan<'_>, module: &Module<'_>, extension: &Interface) {
    let name = &extension.name;
    file.line(&["/// The extension's name."])
        .declaration(&format!("pub const NAME: &str = {name:?};"));
    if let Some([major, minor, patch]) = extension.revision.as_ref().map(numbers) {
        file.line(&[
            "/// The revision that these bindings are for; 0.0.0 if the extension has none.",
        ]);
        file.declaration(&format!("pub const REVISION: Version = Version {{ major: {major}, minor: {minor}, patch: {patch} }};"));
    }
    if let Constructors::Listed { name: listed } = module.constructors
        && plan.has(support::EXTENSION)
    {
        let listed = if listed == name { "NAME".to_owned() } else { format!("{listed:?}") };
        file.line(&["/// Checks whether a device or a platform has the extension, and tells at which revision."]);
        let runs: Vec<_> =
            module.revisions.iter().map(|run| [run.start(), run.end()].map(numbers)).collect();
        if runs.is_empty() {
            file.declaration(&format!(
                "pub const EXTENSION: Extension = Extension {{ name: {listed}, revisions: None }};"
            ));
        } else {
            let revisions = format!(
                "Revisions {{ own: REVISION, compatible: &{runs:?}, is_needed: {} }}",
                extension.experimental
            );
            file.code(parsed(&format!("pub const EXTENSION: Extension = Extension {{ name: {listed}, revisions: Some({revisions}) }};")));
        }
    }
}
