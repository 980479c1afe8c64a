//! The owning type of each handle, and which type of `owned` stands for a C type.

use super::{
    naming,
    numbers::{self, Number},
};
use crate::{
    names,
    plan::{
        groups::Named,
        lists::List,
        module::{Constructors, Module},
        runtime::Gate,
        types::Rust,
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

/// What the module stands on.
pub struct Wrappers<'p, 'a> {
    pub modules: &'p [Module<'a>],
    pub lists: &'p [List<'a>],
    pub groups: &'p [Named<'a>],
    pub support: &'p BTreeMap<Support, Gate>,
}

/// What generated code in `owned` names, beside the items of the wrappers' modules.
const TAKEN: [&str; 15] = [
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
    "Reference",
    "Self",
    "TypeId",
    "Unboxed",
    "Uses",
];
/// No real handle has more than three ancestors.
const MAX_ANCESTORS: usize = 8;

pub struct Vocabulary<'a> {
    /// By their handles.
    pub types: BTreeMap<&'a str, OwningType<'a>>,
    /// By their groups.
    pub numbers: BTreeMap<&'a str, Number<'a>>,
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

pub struct OwningType<'a> {
    pub name: String,
    pub handle: &'a str,
    /// The place of the module whose table counts its references.
    pub module: usize,
    pub gate: Gate,
    pub holder: Holder,
    pub level: Level,
    /// Each command with its wrapper.
    pub retain: Option<(&'a str, String)>,
    pub release: Option<(&'a str, String)>,
    /// The function that runs before the release.
    pub before_release: Option<Rust>,
    /// The type that a handle from other code is imported with.
    pub parent: Option<&'static str>,
    /// The suffix that its own vendor's methods do without.
    pub vendor: String,
    /// What the names of wrappers call its objects.
    pub nouns: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    /// Clones share one reference, and other objects can keep it.
    Shared,
    /// Each clone has a reference of its own.
    Light,
    /// It has one owner, and is not `Sync`.
    Exclusive,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Platform,
    Device,
    Context,
    Queue,
    Event,
    Memory,
    Other,
}

impl Level {
    /// Whether an object has tables of its own, which may fail to be made.
    pub fn has_own_state(self) -> bool {
        matches!(self, Self::Platform | Self::Device | Self::Context)
    }
}

impl<'a> Vocabulary<'a> {
    pub fn new(model: &'a Model, wrappers: &Wrappers<'_, 'a>) -> Self {
        let exported = known::BASE.iter().chain(known::OPTIONAL).copied().flat_map(known::exports);
        let handles = model.handles();
        let mut vocabulary = Self {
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
            let planned = vocabulary.owning_type(wrappers.modules, handle);
            vocabulary.types.extend(planned.map(|planned| (handle.name, planned)));
        }
        let mut numbers = numbers::plan(model, wrappers.groups);
        numbers.sort_by_key(|number| !model.is_core(number.group));
        for number in numbers {
            if vocabulary.take(&number.name) {
                vocabulary.numbers.insert(number.group, number);
            }
        }
        vocabulary
    }

    /// Reserves the name of a type, and tells whether it was free.
    pub fn take(&mut self, name: &str) -> bool {
        names::is_type(name) && names::is_free_for_item(name) && self.taken.insert(name.to_owned())
    }

    fn owning_type(
        &mut self,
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
            .map(|(command, _, owner)| naming::vendor(command, owner))
            .unwrap_or_default();
        let name = match known::TYPE_NAMES.iter().find(|named| named.0 == handle.name) {
            Some((_, name)) => self.taken.insert((*name).to_owned()).then(|| (*name).to_owned()),
            None => {
                let stem = handle.name.strip_suffix(&format!("_{vendor}")).unwrap_or(handle.name);
                [stem, handle.name].map(naming::type_name).into_iter().find(|name| self.take(name))
            }
        }?;
        let level = match handle.name {
            PLATFORM => Level::Platform,
            DEVICE => Level::Device,
            CONTEXT => Level::Context,
            QUEUE => Level::Queue,
            EVENT => Level::Event,
            MEMORY => Level::Memory,
            _ => Level::Other,
        };
        let released =
            release.as_ref().and_then(|(_, wrapper, _)| wrapper.strip_prefix("release_"));
        Some(OwningType {
            nouns: released
                .map(str::to_owned)
                .into_iter()
                .chain([names::snake_case(&name, &[])])
                .collect(),
            name,
            handle: handle.name,
            module: position,
            gate: gate(module),
            holder: match level {
                Level::Event => Holder::Light,
                Level::Memory | Level::Other if !handle.thread_safe => Holder::Exclusive,
                _ => Holder::Shared,
            },
            level,
            retain: retain.map(|(command, wrapper, _)| (command, wrapper)),
            release: release.map(|(command, wrapper, _)| (command, wrapper)),
            before_release: (level == Level::Memory)
                .then(|| Rust(known::BEFORE_MEMORY_RELEASE.into())),
            parent: (!level.has_own_state()).then(|| parent(handle, &self.parents)),
            vendor,
        })
    }

    /// The owning type for a handle, aliases aside.
    pub fn owning(&self, model: &Model, ty: &Type) -> Option<&OwningType<'a>> {
        self.types.get(model.handle_name(ty)?)
    }

    /// The same, if other objects can keep its objects and a query can give them.
    pub fn shared(&self, model: &Model, ty: &Type) -> Option<&OwningType<'a>> {
        self.owning(model, ty).filter(|owning| owning.holder == Holder::Shared)
    }

    /// The type for the values of a parameter or a key that is called `name`.
    pub fn number(&self, model: &Model, name: &str, ty: &Type) -> Option<&Number<'a>> {
        let is_of_type = |number: &&Number<'a>| number.raw.0.strip_prefix("sys::") == ty.name();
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

/// The features that what stands on `module` needs beyond `owned`.
pub fn gate(module: &Module<'_>) -> Gate {
    module.extension().map(|_| module.name.clone()).into_iter().collect()
}

/// The nearest ancestor that has tables. A handle with no stated parent is taken to belong to a context.
fn parent(handle: &Handle<'_>, parents: &BTreeMap<&str, &str>) -> &'static str {
    let above = |name: &&str| parents.get(name).copied();
    let mut ancestors = iter::successors(handle.parent, above).take(MAX_ANCESTORS);
    match ancestors.find(|name| [CONTEXT, DEVICE, PLATFORM].contains(name)) {
        Some(PLATFORM) => "Platform",
        Some(DEVICE) => "Device",
        _ => "Context",
    }
}
