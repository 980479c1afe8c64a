//! A planned module: the core API's, or an extension's.

use super::{
    closures::ClosureForm,
    provenance::{Deprecation, Provenance},
    types::RustCode,
    wrapper::{Form, Returned},
};
use crate::support::{self, Support};
use clbind_registry::{Interface, Query, Requirement, Version, c::Signature};
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

pub struct Module<'a> {
    pub name: String,
    /// One extension, or the core versions from the oldest on.
    pub interfaces: Vec<&'a Interface>,
    pub deprecation: Option<Deprecation<'a>>,
    /// The modules of the extensions that it depends on.
    pub needs_modules: Vec<String>,
    pub reference: Option<String>,
    /// Whether Khronos lacks the whole extension, and where what it lacks comes from.
    pub is_from_vendor: bool,
    pub vendor_source: Option<&'a str>,
    /// The revisions at which a driver is accepted, unless all are.
    pub revisions: Vec<RangeInclusive<Version>>,
    pub differences: &'a [String],
    pub constructors: Constructors<'a>,
    pub commands: Vec<Command<'a>>,
    /// For each version of OpenCL, the commands that are left out of the table of an older driver.
    pub newer_commands: BTreeMap<Version, Vec<&'a str>>,
    pub keys: Vec<QueryKey<'a>>,
    /// The items of `sys` that it re-exports.
    pub exports: BTreeSet<&'a str>,
    /// The kind of property list that it calls `Properties`.
    pub main_list: Option<&'a str>,
    /// The other kinds that its commands take or that it adds keys to.
    pub lists: Vec<&'a str>,
}

/// How a table is filled from a `Library`.
pub enum Constructors<'a> {
    Core,
    InLibrary,
    Listed { name: &'a str },
}

pub struct Command<'a> {
    pub name: &'a str,
    pub signature: &'a Signature,
    pub result: RustCode,
    pub owner: &'a Interface,
    pub requirement: &'a Requirement,
    pub deprecation: Option<Deprecation<'a>>,
    pub reference: Option<String>,
    /// Its wrappers, or why it has none.
    pub forms: Result<Vec<Form<'a>>, String>,
    pub closures: Vec<ClosureForm<'a>>,
    /// The items that its wrappers name.
    pub uses: Uses<'a>,
}

#[derive(Default)]
pub struct Uses<'a> {
    /// The types of the numbers that callers give.
    pub value_types: Vec<&'a str>,
    /// The items that the wrappers need because the overlay names them, although the C signature does not.
    pub items: Vec<String>,
}

pub struct QueryKey<'a> {
    pub name: String,
    pub query: &'a Query,
    pub provenance: Provenance<'a>,
    pub duties: Vec<&'a str>,
    /// The marker of the object that is asked.
    pub object: String,
    pub value: RustCode,
    pub input: Option<QueryInput>,
    /// The key, as a `u32`.
    pub constant: RustCode,
    /// The key that gives the sizes of the buffers that the caller supplies.
    pub sizes: Option<RustCode>,
}

pub enum QueryInput {
    One,
    Many,
}

impl<'a> Module<'a> {
    pub fn extension(&self) -> Option<&'a Interface> {
        self.interfaces.first().copied().filter(|interface| interface.core.is_none())
    }

    pub fn forms(&self) -> impl Iterator<Item = &Form<'a>> {
        self.commands.iter().flat_map(|command| command.forms.iter().flatten())
    }

    /// The support files that its wrappers need beyond those that are always there.
    pub fn support(&self) -> impl Iterator<Item = Support> {
        let closures = || self.commands.iter().flat_map(|command| &command.closures);
        let for_closures = [
            closures().next().map(|_| support::CLOSURE),
            closures().any(ClosureForm::watches_events).then_some(support::EVENTS),
        ];
        self.forms().flat_map(Form::support).chain(for_closures.into_iter().flatten())
    }

    /// The C types of the query keys that it has or takes.
    pub fn key_types(&self) -> impl Iterator<Item = &'a str> {
        let taken = self.forms().filter_map(|form| match form.outcome {
            Returned::Query { key_type, .. } => Some(key_type),
            _ => None,
        });
        taken.chain(self.keys.iter().map(|key| key.query.key_type.as_str()))
    }

    /// The items that its code names, beyond those that its interfaces require.
    pub fn needs(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.exports.iter().copied().collect();
        names.extend(
            self.commands.iter().flat_map(|command| &command.uses.items).map(String::as_str),
        );
        for QueryKey { query, .. } in &self.keys {
            query.result.references(&mut names);
            names.extend(
                [&query.key, &query.key_type].into_iter().chain(&query.sizes).map(String::as_str),
            );
        }
        names
    }
}
