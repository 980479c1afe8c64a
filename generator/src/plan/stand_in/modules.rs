//! Puts each item of a stand-in crate into its module, and plans the re-exports between modules.

use super::{
    functions::{DirectFunction, LookedUpFunction, OutdatedFunction},
    picks::{Picked, Picker},
};
use crate::{
    plan::{provenance::Condition, sys::SysItem, types::RustCode},
    profile::Name,
};
use clbind_registry::{Result, suggestion};
use std::collections::{BTreeMap, BTreeSet};

/// The files that every stand-in crate has, and the crates that it names.
const TAKEN: [&str; 7] = ["alloc", "core", "lib", "libc", "main", "root", "support"];

/// The contents of one module of a stand-in crate.
#[derive(Default)]
pub struct Module<'a> {
    /// The paths that it re-exports, from the crate's root, grouped by their `cfg` conditions.
    pub reexports: BTreeMap<Vec<Condition<'a>>, BTreeSet<RustCode>>,
    pub items: Vec<SysItem<'a>>,
    /// For each item, the C name that it belongs to.
    owners: Vec<&'a str>,
    pub linked: Vec<DirectFunction<'a>>,
    /// The conditions that all of `linked` share. The OpenCL library is linked only under them.
    pub links_when: Vec<Condition<'a>>,
    pub looked_up: Vec<LookedUpFunction<'a>>,
    pub outdated: Vec<OutdatedFunction<'a>>,
}

impl<'a> Module<'a> {
    pub fn add(&mut self, owner: &'a str, item: SysItem<'a>) {
        self.items.push(item);
        self.owners.push(owner);
    }

    /// Each item and function: the C name that it belongs to, its own name, and when it is there.
    fn entries(&self) -> impl Iterator<Item = (&'a str, &str, &Vec<Condition<'a>>)> {
        let items = self.items.iter().zip(&self.owners);
        let items = items.map(|(item, owner)| (*owner, item.name.as_str(), &item.when));
        items.chain(self.functions().map(|(name, when)| (name, name, when)))
    }

    pub fn functions(&self) -> impl Iterator<Item = (&'a str, &Vec<Condition<'a>>)> {
        let linked = self.linked.iter().map(|linked| &linked.declared);
        let declared = linked.chain(self.outdated.iter().map(|outdated| &outdated.declared));
        let looked_up = self.looked_up.iter().map(|looked_up| (looked_up.name, &looked_up.when));
        declared.map(|declared| (declared.name, &declared.when)).chain(looked_up)
    }
}

/// The modules of a stand-in crate while they are being filled.
pub struct Modules<'a> {
    /// The modules by name. The root's name is empty.
    pub by_name: BTreeMap<String, Module<'a>>,
    picks: Vec<(String, Picked<'a>)>,
}

impl<'a> Modules<'a> {
    pub fn new(picker: &mut Picker<'a>) -> Result<Self> {
        let mut modules = Self { by_name: BTreeMap::from([Default::default()]), picks: Vec::new() };
        for (name, pick) in &picker.profile.file.modules {
            modules.named(picker, name)?;
            modules.picks.push((name.get_ref().clone(), picker.pick(pick)?));
        }
        Ok(modules)
    }

    pub fn named(&mut self, picker: &Picker<'a>, name: &Name) -> Result<&mut Module<'a>> {
        if TAKEN.contains(&name.get_ref().to_lowercase().as_str()) {
            let message = format!("`{name}` is taken, so it cannot be a module's name");
            return Err(picker.profile.error(name, message));
        }
        Ok(self.by_name.entry(picker.identifier(name)?).or_default())
    }

    /// The module that the profile chooses for the items of the C name `name`.
    pub fn of(&mut self, name: &str) -> &mut Module<'a> {
        let picked = self.picks.iter().find(|(_, names)| names.contains(name));
        let module = picked.map(|(module, _)| module.clone()).unwrap_or_default();
        self.by_name.entry(module).or_default()
    }

    pub fn add_reexports(&mut self, picker: &mut Picker<'a>) -> Result<()> {
        for (name, stated) in &picker.profile.file.reexports {
            let picked = picker.pick(&stated.names)?;
            let mut reexports = BTreeMap::<_, BTreeSet<RustCode>>::new();
            let is_other = |module: &String| {
                module != name.get_ref()
                    && !stated.modules.iter().any(|whole| whole.get_ref() == module)
            };
            for (path, module) in self.by_name.iter().filter(|(module, _)| is_other(module)) {
                for (_, name, when) in module.entries().filter(|(owner, ..)| picked.contains(owner))
                {
                    let path =
                        if path.is_empty() { name.to_owned() } else { format!("{path}::{name}") };
                    reexports.entry(when.clone()).or_default().insert(RustCode(path));
                }
            }
            for module in &stated.modules {
                if module.get_ref().is_empty()
                    || module == name
                    || !self.by_name.contains_key(module.get_ref())
                {
                    let hint =
                        suggestion(module.get_ref(), self.by_name.keys().map(String::as_str));
                    let message = format!("the profile has no other module `{module}`{hint}");
                    return Err(picker.profile.error(module, message));
                }
                reexports.entry(Vec::new()).or_default().insert(RustCode(format!("{module}::*")));
            }
            self.named(picker, name)?.reexports = reexports;
        }
        Ok(())
    }
}
