//! Core versions and extensions, and which of them have an item.

use crate::{Interface, Model, Version};
use serde::Serialize;

/// A core version.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CoreVersion<'a> {
    /// Such as `1.2`.
    number: String,
    /// The names that it adds.
    requires: Vec<&'a str>,
}

/// An extension.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Extension<'a> {
    /// What it means, in a sentence or two in which backticks mark C names. Null if the overlay does not say.
    summary: Option<&'a str>,
    /// The revision that the export describes.
    revision: Option<String>,
    /// The revisions that have the same signatures, layouts and values. If it is empty, all do.
    compatible_revisions: Vec<Revisions>,
    /// What a caller meets in those other revisions.
    differences: &'a [String],
    /// It needs all the core versions and extensions of any one of these lists.
    depends: &'a [Vec<String>],
    /// Whether it may still change incompatibly.
    experimental: bool,
    ratified: bool,
    promoted_to: Option<&'a str>,
    obsoleted_by: Option<&'a str>,
    /// The name under which drivers list it. Null if the loader or a layer serves it.
    advertised_as: Option<&'a str>,
    /// Whether the Khronos registry has it.
    from_khronos: bool,
    /// The names in it that the registry lacks, and where those come from.
    from_vendor: Vec<&'a str>,
    vendor_source: Option<&'a str>,
    /// The names that it brings.
    requires: Vec<&'a str>,
}

/// A run of revisions, with both its ends. The number 65535 stands for any.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Revisions {
    from: String,
    to: String,
}

/// A core version or an extension that has an item.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Owner<'a> {
    name: &'a str,
    /// The core version that deprecated the item.
    deprecated_in: Option<String>,
    /// The core version without which the extension does not have it.
    needs_core: Option<String>,
}

fn text(version: Option<Version>) -> Option<String> {
    version.as_ref().map(Version::to_string)
}

fn requires(interface: &Interface) -> Vec<&str> {
    interface.requires.iter().map(|requirement| requirement.name.as_str()).collect()
}

pub fn core_version(interface: &Interface) -> Option<(&str, CoreVersion<'_>)> {
    let version = CoreVersion { number: text(interface.core)?, requires: requires(interface) };
    Some((&interface.name, version))
}

pub fn extension<'a>(
    model: &'a Model,
    interface: &'a Interface,
) -> Option<(&'a str, Extension<'a>)> {
    let name = interface.core.is_none().then_some(interface.name.as_str())?;
    let runs = model.compatible_revisions(interface).into_iter();
    let extension = Extension {
        summary: model.summary(name),
        revision: text(interface.revision),
        compatible_revisions: runs
            .map(|run| Revisions { from: run.start().to_string(), to: run.end().to_string() })
            .collect(),
        differences: model.differences(name),
        depends: &interface.depends,
        experimental: interface.experimental,
        ratified: interface.ratified,
        promoted_to: interface.promoted_to.as_deref(),
        obsoleted_by: interface.obsoleted_by.as_deref(),
        advertised_as: (!model.is_in_library(name)).then(|| model.advertised_name(interface)),
        from_khronos: !model.is_from_vendor(name),
        from_vendor: requires(interface)
            .into_iter()
            .filter(|name| model.is_from_vendor(name))
            .collect(),
        vendor_source: model.vendor_source(interface),
        requires: requires(interface),
    };
    Some((name, extension))
}

pub fn owners<'a>(model: &'a Model, name: &str) -> Vec<Owner<'a>> {
    let owners = model.requirements(name).map(|(owner, requirement)| Owner {
        name: &owner.name,
        deprecated_in: text(requirement.deprecated_in),
        needs_core: text(requirement.needs_core),
    });
    let mut owners: Vec<Owner<'a>> = owners.collect();
    owners.dedup_by_key(|owner| owner.name);
    owners
}
