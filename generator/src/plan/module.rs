//! The types that describe a planned module: its commands, query keys and re-exports.

use super::{
    closures::ClosureForm,
    meaning::CommandMeaning,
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

/// The plan of the module for one extension, or for the core API.
pub struct Module<'a> {
    pub name: String,
    /// What its extension is for.
    pub summary: Option<&'a str>,
    /// One extension, or the core versions from the oldest on.
    pub interfaces: Vec<&'a Interface>,
    pub deprecation: Option<Deprecation<'a>>,
    /// The modules of the extensions that it depends on.
    pub needs_modules: Vec<String>,
    pub reference: Option<String>,
    /// Whether the whole extension comes from the overlay, and not from Khronos.
    pub is_from_vendor: bool,
    /// Where the overlay's declarations for it were taken from, if there are any.
    pub vendor_source: Option<&'a str>,
    /// The revisions at which a driver is accepted, unless all are.
    pub revisions: Vec<RangeInclusive<Version>>,
    pub differences: &'a [String],
    pub constructors: Constructors<'a>,
    pub commands: Vec<Command<'a>>,
    /// The commands that need each core version after 1.0. They are left out of the table of an older driver.
    pub newer_commands: BTreeMap<Version, Vec<&'a str>>,
    pub keys: Vec<QueryKey<'a>>,
    /// The items of `sys` that it re-exports.
    pub exports: BTreeSet<&'a str>,
    /// The kind of property list that it calls `Properties`.
    pub main_list: Option<&'a str>,
    /// The other kinds of list that its commands take, or that it adds keys to.
    pub lists: Vec<&'a str>,
}

/// How a module's function table is filled from a `Library`.
pub enum Constructors<'a> {
    Core,
    /// The loader itself implements the extension, so no platform lists it.
    InLibrary,
    /// From a platform that lists the extension under this name.
    Listed {
        name: &'a str,
    },
}

/// One command of a function table, with its wrappers.
pub struct Command<'a> {
    pub name: &'a str,
    pub meaning: CommandMeaning<'a>,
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
    pub uses: NamedItems<'a>,
}

/// The registry's items that a command's wrappers name.
#[derive(Default)]
pub struct NamedItems<'a> {
    /// The types of the numbers that callers give.
    pub value_types: Vec<&'a str>,
    /// The items that the wrappers need because the overlay names them, although the C signature does not.
    pub items: Vec<String>,
}

/// The typed constant for one key of a `clGet*Info` command.
pub struct QueryKey<'a> {
    pub name: String,
    pub query: &'a Query,
    pub provenance: Provenance<'a>,
    pub duties: Vec<&'a str>,
    /// The marker type for the kind of object that is queried.
    pub object: String,
    pub value: RustCode,
    pub input: Option<QueryInput>,
    /// The key, as a `u32`.
    pub constant: RustCode,
    /// The key that gives the sizes of the buffers that the caller supplies.
    pub sizes: Option<RustCode>,
}

/// The input that a query takes beside its key: one `size_t`, or a slice of them.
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
        for command in &self.commands {
            names.extend(command.uses.items.iter().map(String::as_str));
        }
        for QueryKey { query, .. } in &self.keys {
            query.result.references(&mut names);
            names.extend([query.key.as_str(), &query.key_type]);
            names.extend(query.sizes.as_deref());
        }
        names
    }
}
