//! Chooses the hand-written support files that the output has, and collects the registry's facts that they look up.

use super::{module::Module, needs, statuses, sys::Sys};
use crate::{
    Selection, names,
    report::Report,
    support::{self, Support},
};
use clbind_registry::{Diagnostic, Model, Version};
use std::collections::BTreeMap;

/// The newest core version that every library exports; Apple's stops there.
const LINKED_VERSION: Version = Version { major: 1, minor: 2, patch: None };

/// The Cargo features that some code depends on; with none, it is always compiled. A support file needs any one of
/// them, and an item of `owned` needs all.
pub type Gate = Vec<String>;

/// The facts that the support code looks up at run time. They cover the whole registry, since drivers use all of it
/// whatever is selected.
pub struct Lookups<'a> {
    pub statuses: Vec<(i128, &'a str)>,
    pub refusals: Vec<statuses::RefusalRow<'a>>,
    pub retaining_flags: Vec<&'a str>,
    pub retaining_mask: u64,
    /// Each query key whose reply goes into the caller's buffers, with the key that gives their sizes.
    pub buffer_keys: Vec<[u64; 2]>,
    pub platforms_that_hide_failures: Vec<&'a str>,
    /// The functions that `Library::linked` refers to by name.
    pub always_linked: Vec<&'a str>,
}

/// The support files of the output, each with the features that use it, so that other builds leave it out.
pub fn files(
    model: &Model,
    selection: &Selection,
    modules: &[Module<'_>],
    report: &mut Report,
) -> BTreeMap<Support, Gate> {
    let mut files: BTreeMap<Support, Gate> =
        support::ALWAYS.into_iter().map(|file| (file, Gate::new())).collect();
    let mut add = |file, feature: Option<&str>| {
        let gate = files.entry(file).or_default();
        let feature = feature.filter(|feature| {
            !selection.is_module() && gate.last().is_none_or(|last| last != feature)
        });
        gate.extend(feature.map(str::to_owned));
    };
    for module in modules {
        module.support().for_each(|file| add(file, Some(&module.name)));
    }
    for (file, feature, is_asked_for) in
        [(support::NAMES, "names", selection.names), (support::DESCRIPTORS, "std", selection.std)]
    {
        if !selection.is_module() || is_asked_for || selection.owned {
            add(file, Some(feature));
        }
    }
    let mut needed = support::CONSTRUCTORS.into_iter().chain([support::LINK]);
    match needed.try_for_each(|file| needs::check(model, file)) {
        Err(cause) => report.warnings.push(Diagnostic::new(format!(
            "{cause}, so there is no `Library` and no checked constructor"
        ))),
        Ok(()) => {
            support::CONSTRUCTORS.into_iter().for_each(|file| add(file, None));
            for (file, feature, is_asked_for) in [
                (support::LOADER, "loader", selection.loader || selection.owned),
                (support::SEARCH, "loader", selection.loader || selection.owned),
                (support::LINK, "link", selection.link),
                (support::EXPORTED, "link", selection.link),
            ] {
                if !selection.is_module() || is_asked_for {
                    add(file, Some(feature));
                }
            }
            let has_core = modules.iter().any(|module| module.extension().is_none());
            if has_core && needs::check(model, support::DRIVER).is_ok() {
                add(support::DRIVER, Some(names::CORE_MODULE));
            }
        }
    }
    files
}

/// The files that an output with layers has too.
pub fn of_layers() -> impl Iterator<Item = (Support, Gate)> {
    let gated = |feature: &'static str| move |file| (file, vec![feature.to_owned()]);
    support::IMPLEMENT.map(gated("implement")).into_iter().chain(support::LAYER.map(gated("layer")))
}

pub fn lookups<'a>(model: &'a Model, sys: &Sys<'a>) -> Lookups<'a> {
    let value = |name: &str| model.integer(name);
    let is_status = |name: &str| {
        model.constant(name).is_some_and(|constant| constant.is_status)
            && model.deprecated(name).is_none()
    };
    let mut statuses: Vec<_> =
        model.registry().items.values().filter(|item| is_status(&item.name)).collect();
    statuses.sort_by_key(|item| item.order);
    let statuses = statuses.iter().filter_map(|it| Some((value(&it.name)?, it.name.as_str())));
    let retaining_bits = model.retaining_flags().filter_map(value);
    let buffer_keys = model.queries().iter().filter_map(|query| {
        Some([value(&query.key)? as u64, value(query.sizes.as_ref()?)? as u64])
    });
    let is_old_enough = |version| version <= LINKED_VERSION;
    let always_linked = sys.linked.iter().filter(|it| it.version.is_some_and(is_old_enough));
    Lookups {
        statuses: statuses.collect(),
        refusals: statuses::rows(model),
        retaining_flags: model.retaining_flags().collect(),
        retaining_mask: retaining_bits.fold(0, |mask, flag| mask | flag as u64),
        buffer_keys: buffer_keys.collect(),
        platforms_that_hide_failures: model.platforms_that_hide_failures().collect(),
        always_linked: always_linked.map(|linked| linked.name).collect(),
    }
}
