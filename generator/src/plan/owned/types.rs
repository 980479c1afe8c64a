//! Plans the owning type of each handle, and finds the type of `owned` that stands for a C type.

use super::numbers::{self, NumberType};
use crate::{
    names,
    plan::{
        groups::NamedGroup,
        lists::List,
        module::{Constructors, Module},
        support_files::Gate,
        types::RustCode,
        wrapper::Returned,
    },
    support::{
        Support,
        owned::{self as known, CONTEXT, DEVICE, EVENT, MEMORY, PLATFORM, QUEUE},
    },
};
use clbind_registry::{Model, api::Handle, c::Type};
use std::{
    collections::{BTreeMap, HashSet},
    iter,
};

/// The parts of the plan that `owned` is built on.
pub struct Wrappers<'p, 'a> {
    pub modules: &'p [Module<'a>],
    pub lists: &'p [List<'a>],
    pub groups: &'p [NamedGroup<'a>],
    pub support: &'p BTreeMap<Support, Gate>,
}

/// The names that the generated code of `owned` itself uses, which no new type can take.
const TAKEN: [&str; 16] = [
    "Access",
    "Aligned",
    "Arc",
    "Category",
    "Checked",
    "Exclusive",
    "FromReply",
    "HandleType",
    "Launching",
    "Object",
    "Owning",
    "Reference",
    "Self",
    "TypeId",
    "Unboxed",
    "Uses",
];
/// The most parents that are followed from a handle. No real one has more than three ancestors.
const MAX_ANCESTORS: usize = 8;

/// All types that `owned` declares for handles, numbers and property lists, by the C names that they stand for.
pub struct TypeCatalog<'a> {
    /// The owning types, by the C names of their handles.
    pub types: BTreeMap<&'a str, OwningType<'a>>,
    /// The types for flags and enumerations, by the names of their groups.
    pub numbers: BTreeMap<&'a str, NumberType<'a>>,
    /// The builder of each kind of list.
    pub lists: BTreeMap<&'a str, String>,
    /// The kinds of list that can name a platform.
    pub lists_with_platform: HashSet<&'a str>,
    /// For each handle that has one, its parent.
    pub parents: BTreeMap<&'a str, &'a str>,
    /// Each key of a query, with its type.
    pub query_keys: HashSet<(&'a str, &'a str)>,
    taken: HashSet<String>,
}

/// The type that owns one kind of handle, and releases it on drop.
pub struct OwningType<'a> {
    pub name: String,
    pub handle: &'a str,
    pub summary: Option<&'a str>,
    /// The index of the module whose table has its retain and its release.
    pub module: usize,
    pub gate: Gate,
    pub ownership: Ownership,
    /// Its variant of the hand-written enum `Category`.
    pub category: &'static str,
    /// The command that retains it, with the name of its wrapper. `release` is alike.
    pub retain: Option<(&'a str, String)>,
    pub release: Option<(&'a str, String)>,
    /// The function that runs before the release.
    pub before_release: Option<RustCode>,
    /// The type of the object that `from_raw` takes beside the handle, for its function tables.
    pub parent: Option<&'static str>,
    /// Its vendor's suffix, which that vendor's methods on it leave out of their names.
    pub vendor: String,
    /// The words for its objects in wrappers' names, such as `command_queue`. Its methods leave them out.
    pub nouns: Vec<String>,
}

/// How the values of an owning type hold their reference to the object.
#[derive(Clone, Copy, PartialEq)]
pub enum Ownership {
    /// Clones share one reference, and other objects can keep it.
    Shared,
    /// Each clone has a reference of its own.
    PerClone,
    /// It has one owner, and is not `Sync`.
    Exclusive,
}

impl<'a> TypeCatalog<'a> {
    pub fn new(model: &'a Model, wrappers: &Wrappers<'_, 'a>) -> Self {
        let exported = known::BASE.iter().chain(known::OPTIONAL).copied().flat_map(known::exports);
        let handles = model.handles();
        let mut catalog = Self {
            types: BTreeMap::new(),
            numbers: BTreeMap::new(),
            lists: BTreeMap::new(),
            lists_with_platform: HashSet::new(),
            parents: handles.iter().filter_map(|it| Some((it.name, it.parent?))).collect(),
            query_keys: model.queries().iter().map(|it| (&*it.key, &*it.key_type)).collect(),
            taken: exported.chain(TAKEN).map(str::to_owned).collect(),
        };
        // Khronos's own come first, so that a vendor's never takes their names.
        let mut ordered: Vec<&Handle<'a>> = handles.iter().collect();
        ordered.sort_by_key(|handle| (!model.is_core(handle.name), !handle.name.ends_with("_khr")));
        for handle in ordered {
            let planned = catalog.owning_type(model, wrappers.modules, handle);
            catalog.types.extend(planned.map(|planned| (handle.name, planned)));
        }
        let mut numbers = numbers::plan(model, wrappers.groups);
        numbers.sort_by_key(|number| !model.is_core(number.group));
        for number in numbers {
            if catalog.reserve(&number.name) {
                catalog.numbers.insert(number.group, number);
            }
        }
        catalog
    }

    /// Reserves the name of a type, and tells whether it was free.
    pub fn reserve(&mut self, name: &str) -> bool {
        names::is_type(name) && names::is_free_for_item(name) && self.taken.insert(name.to_owned())
    }

    fn owning_type(
        &mut self,
        model: &'a Model,
        modules: &[Module<'a>],
        handle: &Handle<'a>,
    ) -> Option<OwningType<'a>> {
        let counting = |module: &Module<'a>, name: Option<&'a str>| {
            let command = module.commands.iter().find(|command| Some(command.name) == name)?;
            let form = command.forms.as_ref().ok()?.first()?;
            let is_plain = matches!(form.outcome, Returned::Status | Returned::Nothing)
                && form.split_at_handles().1.is_empty()
                && !matches!(module.constructors, Constructors::InLibrary);
            is_plain.then(|| (command.name, form.name.clone(), command.owner))
        };
        let position = match handle.name {
            PLATFORM => 0,
            _ => modules.iter().position(|module| counting(module, handle.release).is_some())?,
        };
        let module = &modules[position];
        let [retain, release] = [handle.retain, handle.release].map(|name| counting(module, name));
        let vendor = release
            .as_ref()
            .map(|(command, _, owner)| names::vendor(command, owner))
            .unwrap_or_default();
        let category = known::category(handle.name);
        let name = match category {
            Some(name) => self.taken.insert(name.to_owned()).then(|| name.to_owned()),
            None => {
                let stem = handle.name.strip_suffix(&format!("_{vendor}")).unwrap_or(handle.name);
                let candidates = [stem, handle.name].map(names::type_name);
                candidates.into_iter().find(|name| self.reserve(name))
            }
        }?;
        let released =
            release.as_ref().and_then(|(_, wrapper, _)| wrapper.strip_prefix("release_"));
        let mut nouns = Vec::from_iter(released.map(str::to_owned));
        nouns.push(names::snake_case(&name, &[]));
        Some(OwningType {
            nouns,
            name,
            handle: handle.name,
            summary: model.summary(handle.name),
            module: position,
            gate: gate(module),
            ownership: match handle.name {
                EVENT => Ownership::PerClone,
                PLATFORM | DEVICE | CONTEXT | QUEUE => Ownership::Shared,
                _ if handle.thread_safe => Ownership::Shared,
                _ => Ownership::Exclusive,
            },
            category: category.unwrap_or("Other"),
            retain: retain.map(|(command, wrapper, _)| (command, wrapper)),
            release: release.map(|(command, wrapper, _)| (command, wrapper)),
            before_release: (handle.name == MEMORY)
                .then(|| RustCode(known::BEFORE_MEMORY_RELEASE.into())),
            parent: (!known::has_own_state(handle.name)).then(|| parent(handle, &self.parents)),
            vendor,
        })
    }

    /// The owning type for a handle type, with typedefs resolved.
    pub fn owning(&self, model: &Model, ty: &Type) -> Option<&OwningType<'a>> {
        self.types.get(model.handle_name(ty)?)
    }

    /// The owning type for a handle type, if its ownership is shared. Only then can other objects keep it, or a query
    /// return it.
    pub fn shared(&self, model: &Model, ty: &Type) -> Option<&OwningType<'a>> {
        self.owning(model, ty).filter(|owning| owning.ownership == Ownership::Shared)
    }

    /// The type for the values of a parameter or a key that is called `name`.
    pub fn number(&self, model: &Model, name: &str, ty: &Type) -> Option<&NumberType<'a>> {
        let is_of_type = |number: &&NumberType<'a>| number.raw.0.strip_prefix("sys::") == ty.name();
        let stated =
            model.group_used_by(name).and_then(|group| self.numbers.get(group)).filter(is_of_type);
        stated.or_else(|| self.numbers.get(ty.name()?))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let types = self.types.values().map(|owning| &owning.name);
        let numbers = self.numbers.values().map(|number| &number.name);
        types.chain(numbers).chain(self.lists.values()).map(String::as_str)
    }
}

/// The features that code which uses `module` needs, beside `owned` itself.
pub fn gate(module: &Module<'_>) -> Gate {
    module.extension().map(|_| module.name.clone()).into_iter().collect()
}

/// The type of the nearest ancestor that has function tables. A handle with no stated parent is taken to belong to a
/// context.
fn parent(handle: &Handle<'_>, parents: &BTreeMap<&str, &str>) -> &'static str {
    let above = |name: &&str| parents.get(name).copied();
    let mut ancestors = iter::successors(handle.parent, above).take(MAX_ANCESTORS);
    ancestors.find(|name| known::has_own_state(name)).and_then(known::category).unwrap_or("Context")
}
