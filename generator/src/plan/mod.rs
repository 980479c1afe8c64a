//! Makes every decision about the output, so that the emitters make none.

pub mod aggregates;
mod closure;
pub mod ctypes;
mod duties;
mod fit;
mod forms;
pub mod keys;
mod macros;
mod modules;
mod needs;
mod scope;
pub mod wrapper;

pub use modules::{Command, Constructors, Module};

use crate::{
    Input, Selection, Summary,
    support::{self, Support},
};
use clbind_registry::{
    Definition, Diagnostic, Item, Location, Model, Result, Version, c::Signature,
};
use std::collections::BTreeSet;

/// What the planners have to say about the overlay.
pub struct Report {
    is_strict: bool,
    warnings: Vec<Diagnostic>,
}

impl Report {
    /// An overlay entry does not fit the registry. `outcome` is what happens unless that is an error.
    fn misfit(&mut self, location: &Location, cause: &str, outcome: &str) -> Result<()> {
        if self.is_strict {
            return Err(location.error(cause));
        }
        self.warnings.push(location.error(format!("{cause}; {outcome}")));
        Ok(())
    }
}

pub struct Plan<'a> {
    pub model: &'a Model,
    pub selection: &'a Selection,
    pub modules: Vec<Module<'a>>,
    pub lists: Vec<keys::List<'a>>,
    /// The C types of the query keys in use.
    pub query_objects: BTreeSet<&'a str>,
    /// Everything in `sys`, in the order of the registry.
    pub items: Vec<&'a Item>,
    pub support: BTreeSet<Support>,
    pub default_features: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Plan<'a> {
    pub fn new(input: &'a Input, selection: &'a Selection) -> Result<Self> {
        let model = &input.model;
        let mut report = Report { is_strict: input.is_strict, warnings: Vec::new() };
        let scope = scope::interfaces(model, selection)?;
        let mut closure = closure::Closure::new(model);
        for requirement in scope.iter().flat_map(|interface| &interface.requires) {
            closure.require(&requirement.name, &requirement.location)?;
        }
        for unmatched in model.unmatched(!input.is_strict) {
            if input.is_strict {
                return Err(unmatched.clone());
            }
            report.warnings.push(unmatched.clone());
        }
        let mut modules = modules::plan(model, &scope, &mut report)?;
        let lists = keys::lists(model, &scope, &modules, &mut report)?;
        modules::add_exports(model, &mut modules, &lists)?;
        let support = support_files(model, selection, &modules, &mut report);
        let further =
            modules.iter().flat_map(Module::needs).chain(lists.iter().flat_map(keys::List::needs));
        for name in further.chain(support.iter().flat_map(|file| file.items())) {
            closure.require(name, &scope[0].location)?;
        }
        closure.require_statuses();
        if selection.all {
            closure.require_the_rest(&mut report);
        }
        let items = closure.finish(&mut report);
        let wrapper_objects =
            modules.iter().flat_map(|module| &module.commands).filter_map(Command::query_object);
        let key_objects =
            modules.iter().flat_map(|module| &module.keys).map(|key| key.query.key_type.as_str());
        Ok(Self {
            model,
            selection,
            query_objects: wrapper_objects.chain(key_objects).collect(),
            default_features: default_features(selection, &modules, &support)?,
            modules,
            lists,
            items,
            support,
            warnings: report.warnings,
        })
    }

    pub fn has(&self, file: Support) -> bool {
        self.support.contains(&file)
    }

    /// The commands in `sys` that a core version has, each with the first such version.
    pub fn core_commands(&self) -> impl Iterator<Item = (&'a Item, &'a Signature, Version)> {
        self.items.iter().filter_map(|item| match &item.definition {
            Definition::Command(signature) => {
                let version = self
                    .model
                    .requirements(&item.name)
                    .filter_map(|(owner, _)| owner.core)
                    .min()?;
                Some((*item, signature, version))
            }
            _ => None,
        })
    }

    pub fn summary(&self) -> Summary {
        let commands = || self.modules.iter().flat_map(|module| &module.commands);
        let is_constant = |item: &&&Item| {
            matches!(item.definition, Definition::Constant(_) | Definition::Macro { .. })
        };
        Summary {
            extensions: self.modules.iter().filter(|module| module.extension().is_some()).count(),
            commands: commands().count(),
            wrapped: commands().filter(|command| command.forms.is_ok()).count(),
            constants: self.items.iter().filter(is_constant).count(),
            queries: self.modules.iter().map(|module| module.keys.len()).sum(),
        }
    }
}

fn support_files(
    model: &Model,
    selection: &Selection,
    modules: &[Module<'_>],
    report: &mut Report,
) -> BTreeSet<Support> {
    let mut files: BTreeSet<Support> =
        modules.iter().flat_map(Module::support).chain(support::ALWAYS).collect();
    let mut needed = support::CONSTRUCTORS.into_iter().chain([support::LINK]);
    match needed.try_for_each(|file| needs::check(model, file)) {
        Err(cause) => report.warnings.push(Diagnostic::new(format!(
            "{cause}, so there is no `Library` and no checked constructor"
        ))),
        Ok(()) => {
            files.extend(support::CONSTRUCTORS);
            files.extend((!selection.module || selection.loader).then_some(support::LOADER));
            files.extend((!selection.module || selection.link).then_some(support::LINK));
        }
    }
    files
}

fn default_features(
    selection: &Selection,
    modules: &[Module<'_>],
    files: &BTreeSet<Support>,
) -> Result<Vec<String>> {
    let loading = [("loader", selection.loader), ("link", selection.link)]
        .into_iter()
        .filter(|_| files.contains(&support::LIBRARY));
    let module_names = || modules.iter().map(|module| module.name.as_str());
    let known = || {
        module_names()
            .chain(loading.clone().map(|(name, _)| name))
            .chain(["all-extensions", "experimental"])
    };
    let mut features: Vec<String> = match &selection.default_features {
        Some(features) => features.clone(),
        None => module_names().map(str::to_owned).collect(),
    };
    if let Some(unknown) = features.iter().find(|feature| !known().any(|name| name == *feature)) {
        let hint = clbind_registry::suggestion(unknown, known());
        return Err(
            selection.error(unknown, format!("the selection has no feature `{unknown}`{hint}"))
        );
    }
    features.extend(loading.clone().filter(|(_, is_on)| *is_on).map(|(name, _)| name.to_owned()));
    Ok(features)
}
