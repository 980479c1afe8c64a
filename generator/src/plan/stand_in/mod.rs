//! Plans a stand-in: a crate that has another `-sys` crate's interface, as a profile describes it.

mod chosen;
mod clashes;
mod commands;
mod declarations;
pub mod functions;
pub mod lookup;
pub mod modules;
mod own_types;
pub mod package;
mod picks;
mod signatures;
mod spelling;
mod structs;

use super::{
    origin::{self, Origin},
    sys::{ItemKind, SysItem},
    types::TypeMapper,
};
use crate::plan::layer::TABLE;
use crate::{Input, Summary, profile::Profile, report::Report};
use clbind_registry::{Diagnostic, Release, Result};
use functions::LookedUpFunction;
use modules::{Module, Modules};
use picks::{Picked, Picker};
use std::collections::{BTreeMap, BTreeSet};

/// All that is decided for one stand-in crate.
pub struct StandIn<'a> {
    pub package: package::Package<'a>,
    pub origin: Origin,
    /// Its modules by name. The root's name is empty.
    pub modules: BTreeMap<String, Module<'a>>,
    pub vector_sizes: BTreeSet<u32>,
    /// None if every function is always linked.
    pub lookup: Option<lookup::Lookup<'a>>,
    pub summary: Summary,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> StandIn<'a> {
    pub fn new(input: &'a Input, profile: &'a Profile) -> Result<Self> {
        let model = &input.model;
        let mut picker = Picker::new(model, profile, Report::new(input)?);
        let package = package::plan(&picker)?;
        let mut modules = Modules::new(&mut picker)?;
        structs::check(&mut picker)?;
        signatures::check(&mut picker)?;
        let chosen = chosen::choose(&mut picker)?;
        let types = TypeMapper::styled(model, &chosen.style);
        let mut declared =
            declarations::of_registry(&mut picker, types, &chosen.items, &chosen.picked)?;
        declared.extend(declarations::extra(&picker, types)?);
        declared.into_iter().for_each(|(name, item)| modules.of(name).add(name, item));
        commands::add_pointer_types(&picker, types, &chosen, &mut modules)?;
        if let Some(stated) = &profile.file.dispatch {
            let items = || modules.by_name.values().flat_map(|module| &module.items);
            let is_optional = |item: &SysItem<'_>| {
                matches!(item.kind, ItemKind::Command { is_optional: true, .. })
            };
            let table = structs::dispatch(&mut picker, stated, |name| {
                items().any(|item| item.name == name && is_optional(item))
            })?;
            table.into_iter().for_each(|item| modules.of(TABLE).add(TABLE, item));
        }
        commands::add_functions(&mut picker, types, &chosen, &mut modules)?;
        modules.add_reexports(&mut picker)?;
        clashes::check(profile, &modules, package.loader.can_be_on())?;

        let all = || modules.by_name.values();
        let looked_up: Vec<&LookedUpFunction<'a>> =
            all().flat_map(|module| &module.looked_up).collect();
        let loaded = all().flat_map(|module| &module.linked).filter(|_| package.loader.can_be_on());
        let linked: Vec<_> = loaded.map(|linked| &linked.declared.when).collect();
        let kinds = || all().flat_map(|module| &module.items).map(|item| &item.kind);
        let owners =
            chosen.functions.iter().chain(&chosen.picked).flat_map(|name| model.requirements(name));
        let extensions: Picked<'_> = owners
            .filter(|(owner, _)| owner.core.is_none())
            .map(|(owner, _)| owner.name.as_str())
            .collect();
        let vector_sizes = kinds().filter_map(|kind| match kind {
            ItemKind::Vector { size, .. } => Some(*size),
            _ => None,
        });
        Ok(Self {
            origin: origin_of(input, profile)?,
            lookup: lookup::plan(model, &looked_up, &linked)?,
            package,
            vector_sizes: vector_sizes.collect(),
            summary: Summary {
                extensions: extensions.len(),
                commands: chosen.functions.len(),
                wrapped: 0,
                constants: kinds()
                    .filter(|kind| matches!(kind, ItemKind::Constant { .. } | ItemKind::Macro(_)))
                    .count(),
                queries: 0,
            },
            modules: modules.by_name,
            warnings: picker.report.warnings,
        })
    }
}

fn origin_of(input: &Input, profile: &Profile) -> Result<Origin> {
    let mut flags = origin::further_files(&input.loaded_for, [0; 2]);
    flags.extend(["--profile", profile.argument()].map(str::to_owned));
    flags.extend(profile.always_loads.then(|| "--loader".to_owned()));
    let mut origin = Origin::new(input, flags);
    for (name, source) in profile.own_files() {
        origin.files.push([name.to_owned(), Release::of(source)?.sha256]);
    }
    Ok(origin)
}
