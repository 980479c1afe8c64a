//! The plan: every decision about the output, such as names, types and features.
//!
//! Emitters read only the plan. It does not hold the model, so they can make no decision of their own.

pub mod aggregates;
pub mod closures;
mod duties;
mod exports;
pub mod failure;
mod forms;
pub mod groups;
mod items;
#[cfg(feature = "kernels")]
pub mod kernels;
pub mod layer;
pub mod lists;
pub mod macros;
pub mod meaning;
pub mod module;
mod needs;
pub mod origin;
pub mod owned;
pub mod package;
mod passes;
pub mod provenance;
mod queries;
pub mod stand_in;
pub mod statuses;
pub mod support_files;
pub mod sys;
mod tables;
pub mod types;
pub mod wrapper;

use crate::{
    Input, Selection, Summary, names,
    report::Report,
    scope,
    support::{self, Support},
};
use clbind_registry::{Diagnostic, Result, api::Closure};
use module::Module;
use package::Feature;
use std::{collections::BTreeMap, panic::resume_unwind, thread};
use sys::Flavor;

/// All that is decided for one generated crate or module.
pub struct Plan<'a> {
    /// The crate's metadata. It is `None` if the output is a module, which has no features either.
    pub package: Option<package::Package<'a>>,
    pub origin: origin::Origin,
    /// Whether the root file is meant for `include!`, which allows no inner attributes.
    pub is_included: bool,
    pub sys: sys::Sys<'a>,
    pub modules: Vec<Module<'a>>,
    pub lists: Vec<lists::List<'a>>,
    pub groups: Vec<groups::NamedGroup<'a>>,
    pub layer: Option<layer::Layer<'a>>,
    pub owned: Option<owned::Owned<'a>>,
    /// The C types of the query keys in use, each with its marker.
    pub query_objects: BTreeMap<&'a str, String>,
    pub support: BTreeMap<Support, support_files::Gate>,
    pub lookups: support_files::Lookups<'a>,
    /// Whether the output has a name that Khronos has removed, and so must allow `deprecated`.
    pub has_deprecated_names: bool,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Plan<'a> {
    pub fn new(input: &'a Input, selection: &'a Selection) -> Result<Self> {
        let model = &input.model;
        let scope = scope::interfaces(model, selection)?;
        let mut closure = Closure::new(model, items::check_name);
        for requirement in scope.iter().flat_map(|interface| &interface.requires) {
            closure.require(&requirement.name, &requirement.location)?;
        }
        let mut report = Report::new(input)?;
        let has_layer = layer::is_wanted(model, selection)?;
        let (mut modules, mut lists, mut support) = (Vec::new(), Vec::new(), BTreeMap::new());
        if !selection.sys_only {
            modules = tables::modules(model, &scope, &mut report)?;
            queries::add(model, &mut modules, &mut report)?;
            lists = lists::plan(model, &scope, &modules, &mut report)?;
            exports::add(model, &mut modules, &lists, &mut report)?;
            support = support_files::files(model, selection, &modules, &mut report);
            support.extend(support_files::of_layers().filter(|_| has_layer));
        } else if selection.loader || selection.names || selection.std || selection.owned {
            let message = "`sys` alone cannot have the loader, names or what needs std";
            return Err(Diagnostic::new(message));
        }

        let further =
            modules.iter().flat_map(Module::needs).chain(lists.iter().flat_map(lists::List::needs));
        for name in further.chain(support.keys().flat_map(|file| file.items())) {
            closure.require(name, &scope[0].location)?;
        }
        closure.require_statuses();
        if has_layer {
            layer::require(model, &mut closure);
        }
        let wants_owned = owned::is_wanted(selection);
        for name in owned::needs(model).filter(|_| wants_owned) {
            closure.require(name, &scope[0].location)?;
        }
        if selection.all {
            report.warnings.extend(closure.require_the_rest());
        }
        let items = items::emitted(model, closure, &mut report);
        let can_link = support.contains_key(&support::LINK)
            || (selection.sys_only && (selection.link || !selection.is_module()));
        let flavor = if selection.sys_only { Flavor::Bare } else { Flavor::WithSupport };
        let groups = if support.contains_key(&support::NAMES) {
            groups::plan(model, &items)
        } else {
            Vec::new()
        };
        let wrappers = owned::Wrappers {
            modules: &modules,
            lists: &lists,
            groups: &groups,
            support: &support,
        };
        // The layer's plan takes as long as the other two together, and none needs another.
        let (layer, mut sys, owned) = thread::scope(|scope| {
            let layer = has_layer.then(|| scope.spawn(|| layer::plan(model, &items, &groups)));
            let sys = sys::Sys { flavor, ..sys::plan(model, &items) };
            let owned = wants_owned.then(|| {
                let plan = owned::plan(model, selection, &wrappers)?;
                report.warnings.extend(owned::warnings(model, &wrappers));
                Ok::<_, String>(plan)
            });
            let layer =
                layer.map(|layer| layer.join().unwrap_or_else(|panic| resume_unwind(panic)));
            (layer, sys, owned)
        });
        sys.linked.retain(|_| can_link);
        let owned = match owned.transpose() {
            Err(cause) if selection.owned => {
                return Err(Diagnostic::new(format!("{cause}, which `owned` needs")));
            }
            Err(cause) => {
                report.warnings.push(Diagnostic::new(format!("{cause}, so there is no `owned`")));
                None
            }
            Ok(planned) => planned,
        };
        let features = [
            support.contains_key(&support::LIBRARY).then_some(&[Feature::Loader][..]),
            can_link.then_some(&[Feature::Link]),
            (!selection.sys_only).then_some(&[Feature::Names, Feature::Half, Feature::Std]),
            has_layer.then_some(&[Feature::Implement, Feature::Layer]),
            owned.as_ref().map(|_| &[Feature::Owned, Feature::Cache][..]),
        ];
        let features = features.into_iter().flatten().flatten().copied().collect();
        if has_layer {
            layer::gate_opaque_table(&mut sys);
        }
        let key_types = modules.iter().flat_map(Module::key_types);
        Ok(Self {
            package: package::plan(selection, &modules, features)?,
            origin: origin::Origin::of_selection(input, selection),
            is_included: selection.include,
            query_objects: key_types.map(|ty| (ty, names::type_name(ty))).collect(),
            layer,
            owned,
            groups,
            lookups: support_files::lookups(model, &sys),
            has_deprecated_names: items.iter().any(|item| model.deprecated(&item.name).is_some())
                || modules.iter().any(|module| module.deprecation.is_some()),
            sys,
            modules,
            lists,
            support,
            warnings: report.warnings,
        })
    }

    pub fn has(&self, file: Support) -> bool {
        self.support.contains_key(&file)
    }

    /// `name` if the output is a crate, and `None` if it is a module, which has no features.
    pub fn feature<'n>(&self, name: &'n str) -> Option<&'n str> {
        self.package.as_ref().map(|_| name)
    }

    pub fn summary(&self) -> Summary {
        let commands = || self.modules.iter().flat_map(|module| &module.commands);
        Summary {
            extensions: self.modules.iter().filter(|module| module.extension().is_some()).count(),
            commands: commands().count(),
            wrapped: commands().filter(|command| command.forms.is_ok()).count(),
            constants: self.sys.constants.len(),
            queries: self.modules.iter().map(|module| module.keys.len()).sum(),
        }
    }
}
