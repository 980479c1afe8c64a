//! The core API's module and each extension's: their commands, keys and re-exports.

use super::{
    Report, forms, keys, macros, scope,
    wrapper::{Form, Outcome, Pass},
};
use crate::{names, support::Support};
use clbind_registry::{
    Definition, Interface, Item, Model, Requirement, Result, Version,
    c::{Primitive, Signature, Type},
};
use std::collections::{BTreeSet, HashMap, HashSet};

/// Where Khronos has a page for each core, KHR and EXT name.
const REFERENCE_PAGES: &str = "https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html";
/// Modules can share their items, so the size of the input does not bound that of the output.
const MAX_COMMANDS: usize = 8192;
const MAX_EXPORTS: usize = 1 << 17;
const TABLE_METHODS: [&str; 8] =
    ["clone", "for_device", "for_library", "for_platform", "load", "new", "raw", "up_to"];

pub struct Module<'a> {
    pub name: String,
    /// One extension, or the core versions from the oldest on.
    pub interfaces: Vec<&'a Interface>,
    /// The modules of the extensions that it depends on.
    pub needs_modules: Vec<String>,
    pub reference: Option<String>,
    pub constructors: Constructors<'a>,
    pub commands: Vec<Command<'a>>,
    pub keys: Vec<keys::QueryKey<'a>>,
    /// The items of `sys` that it re-exports.
    pub exports: BTreeSet<&'a str>,
    /// The kinds of property list that its commands take or that it adds keys to.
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
    pub owner: &'a Interface,
    pub requirement: &'a Requirement,
    pub reference: Option<String>,
    /// Its wrappers, or why it has none.
    pub forms: std::result::Result<Vec<Form<'a>>, String>,
}

impl<'a> Module<'a> {
    pub fn extension(&self) -> Option<&'a Interface> {
        self.interfaces.first().copied().filter(|interface| interface.core.is_none())
    }

    fn passes(&self) -> impl Iterator<Item = (&Type, &Pass<'a>)> {
        let forms = self.commands.iter().flat_map(|command| command.forms.iter().flatten());
        forms.flat_map(|form| &form.params).map(|param| (param.ty, &param.pass))
    }

    /// The support files that its wrappers need beyond those that are always there.
    pub fn support(&self) -> impl Iterator<Item = Support> {
        let forms = self.commands.iter().flat_map(|command| command.forms.iter().flatten());
        forms.flat_map(Form::support)
    }

    /// The items that its code names, beyond those that its interfaces require.
    pub fn needs(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.exports.iter().copied().collect();
        for (_, pass) in self.passes() {
            match pass {
                Pass::Constant(name) => names.push(name),
                Pass::Reference { element, .. } | Pass::Slice { element, .. } => {
                    element.references(&mut names)
                }
                _ => {}
            }
        }
        for keys::QueryKey { query, .. } in &self.keys {
            query.result.references(&mut names);
            names.extend(
                [&query.key, &query.key_type].into_iter().chain(&query.sizes).map(String::as_str),
            );
        }
        names
    }
}

impl<'a> Command<'a> {
    /// The version of OpenCL before which a driver has no such function.
    pub fn needs_version(&self) -> Option<Version> {
        self.owner
            .core
            .or(self.requirement.needs_core)
            .filter(|version| (version.major, version.minor) > (1, 0))
    }

    pub fn query_object(&self) -> Option<&'a str> {
        self.forms.iter().flatten().find_map(|form| match form.outcome {
            Outcome::Query { object, .. } => Some(object),
            _ => None,
        })
    }
}

pub fn plan<'a>(
    model: &'a Model,
    scope: &[&'a Interface],
    report: &mut Report,
) -> Result<Vec<Module<'a>>> {
    let is_command = |requirement: &&Requirement| {
        matches!(
            model.registry().items.get(&requirement.name),
            Some(Item { definition: Definition::Command(_), .. })
        )
    };
    if let Some(beyond) =
        scope.iter().flat_map(|interface| &interface.requires).filter(is_command).nth(MAX_COMMANDS)
    {
        return Err(beyond
            .location
            .error(format!("the selection has more commands than the limit of {MAX_COMMANDS}")));
    }
    let (mut core, mut extensions): (Vec<&Interface>, Vec<_>) =
        scope.iter().partition(|interface| interface.core.is_some());
    core.sort_by_key(|interface| interface.core);
    core.dedup_by_key(|interface| interface.core);
    extensions.sort_by_cached_key(|extension| names::module(&extension.name));
    let mut modules: Vec<Module<'a>> = Vec::new();
    if !core.is_empty() {
        modules.push(module(model, names::CORE_MODULE.to_owned(), core, report)?);
    }
    for extension in extensions {
        let name = names::module(&extension.name);
        if !names::is_free_for_module(&name) || modules.last().is_some_and(|last| last.name == name)
        {
            return Err(extension
                .location
                .error(format!("`{}` cannot have a module called `{name}`", extension.name)));
        }
        modules.push(module(model, name, vec![extension], report)?);
    }
    keys::add_query_keys(model, &mut modules, report)?;
    Ok(modules)
}

fn module<'a>(
    model: &'a Model,
    name: String,
    interfaces: Vec<&'a Interface>,
    report: &mut Report,
) -> Result<Module<'a>> {
    let first = interfaces[0];
    let facts = model.overlay().extension(&first.name).map(|entry| &entry.value);
    let has_pages = first.core.is_some()
        || first.ratified
        || first.name.starts_with("cl_khr_")
        || first.name.starts_with("cl_ext_");
    let reference = |page: &str| {
        let stated = facts.and_then(|facts| facts.reference.clone());
        stated.or_else(|| has_pages.then(|| format!("{REFERENCE_PAGES}/{page}.html")))
    };
    let constructors = match facts {
        _ if first.core.is_some() => Constructors::Core,
        Some(facts) if facts.in_library => Constructors::InLibrary,
        _ => Constructors::Listed {
            name: facts.and_then(|facts| facts.advertised_as.as_deref()).unwrap_or(&first.name),
        },
    };
    let mut seen = HashSet::new();
    let mut commands = Vec::new();
    for owner in &interfaces {
        for requirement in &owner.requires {
            if let Some(Item { name, definition: Definition::Command(signature), .. }) =
                model.registry().items.get(&requirement.name)
                && seen.insert(name.as_str())
            {
                commands.push(Command {
                    name,
                    signature,
                    owner,
                    requirement,
                    reference: model
                        .overlay()
                        .command(name)
                        .and_then(|entry| entry.value.reference.clone())
                        .or_else(|| reference(name)),
                    forms: Ok(Vec::new()),
                });
            }
        }
    }
    let mut methods: HashSet<String> = TABLE_METHODS.into_iter().map(str::to_owned).collect();
    for command in &mut commands {
        command.forms = wrap(model, command, &seen, &mut methods, report)?;
    }
    Ok(Module {
        name,
        needs_modules: scope::needed_extensions(first).into_iter().map(names::module).collect(),
        reference: reference(if first.core.is_some() { "intro" } else { &first.name }),
        constructors,
        interfaces,
        commands,
        keys: Vec::new(),
        exports: BTreeSet::new(),
        lists: Vec::new(),
    })
}

fn wrap<'a>(
    model: &'a Model,
    command: &Command<'a>,
    table: &HashSet<&str>,
    methods: &mut HashSet<String>,
    report: &mut Report,
) -> Result<std::result::Result<Vec<Form<'a>>, String>> {
    let name = command.name;
    let Some(entry) = model.overlay().command(name) else {
        let location = &model.registry().items[name].location;
        report
            .warnings
            .push(location.error(format!("the overlay has no entry for `{name}`; it stays raw")));
        return Ok(Err("The overlay has no entry for it.".to_owned()));
    };
    if let Some(reason) = &entry.value.raw {
        return Ok(Err(reason.clone()));
    }
    let planned = forms::plan(model, command, &entry.value, table).and_then(|forms| {
        match forms
            .iter()
            .find(|form| !names::is_method(&form.name) || !methods.insert(form.name.clone()))
        {
            Some(form) => Err(format!(
                "`{}` is taken or is no method name, so the entry needs another `name`",
                form.name
            )),
            None => Ok(forms),
        }
    });
    match planned {
        Ok(forms) => Ok(Ok(forms)),
        Err(cause) => {
            report.misfit(
                &entry.location,
                &format!("the overlay does not fit `{name}`: {cause}"),
                "it stays raw",
            )?;
            Ok(Err(format!("The overlay does not fit it: {cause}.")))
        }
    }
}

/// A module re-exports its own items, and the core constants that its arguments are made of.
pub fn add_exports<'a>(
    model: &'a Model,
    modules: &mut [Module<'a>],
    lists: &[keys::List<'a>],
) -> Result<()> {
    let registry = model.registry();
    let is_core = |name: &str| model.requirements(name).any(|(owner, _)| owner.core.is_some());
    let is_specific = |ty: &str| {
        let is_number = matches!(registry.items.get(ty).map(|item| &item.definition), Some(Definition::Alias(Type::Named(of))) if Primitive::named(of).is_some());
        registry.items.contains_key(ty) && !is_number && ty != super::ctypes::BOOL
    };
    let mut core_constants: HashMap<&str, Vec<&str>> = HashMap::new();
    for name in registry.items.keys().filter(|name| is_core(name)) {
        if let Some(constant) =
            model.constant(name).filter(|constant| is_specific(&constant.type_name))
        {
            core_constants.entry(&constant.type_name).or_default().push(name);
        }
    }
    let mut extended: HashMap<&str, Vec<&str>> = HashMap::new();
    for list in lists {
        for (owner, _) in
            list.setters.iter().flat_map(|setter| model.requirements(&setter.property.key))
        {
            extended.entry(&owner.name).or_default().push(&list.facts.name);
        }
    }
    let mut total = 0;
    for module in modules {
        let required = module
            .interfaces
            .iter()
            .flat_map(|interface| &interface.requires)
            .map(|requirement| &registry.items[&requirement.name]);
        let is_exported = |item: &&Item| {
            !matches!(item.definition, Definition::Command(_)) && macros::is_emitted(model, item)
        };
        let mut exports: BTreeSet<&str> =
            required.filter(is_exported).map(|item| item.name.as_str()).collect();
        let mut kinds: Vec<&str> = Vec::new();
        let mut value_types = Vec::new();
        for (ty, pass) in module.passes() {
            match pass {
                Pass::Value | Pass::Flags => value_types.extend(ty.name()),
                Pass::Properties { list, .. } => kinds.push(list),
                _ => {}
            }
        }
        let taken = lists.iter().filter(|list| kinds.contains(&list.facts.name.as_str()));
        for property in taken
            .flat_map(|list| &list.setters)
            .map(|setter| setter.property)
            .filter(|property| is_core(&property.key))
        {
            exports.insert(&property.key);
            value_types.extend(property.value.name());
        }
        for (ty, constants) in
            value_types.into_iter().filter_map(|ty| core_constants.get_key_value(ty))
        {
            exports.extend(constants.iter().chain([ty]));
        }
        kinds.extend(
            module
                .interfaces
                .iter()
                .filter_map(|interface| extended.get(interface.name.as_str()))
                .flatten(),
        );
        let mut seen = HashSet::new();
        kinds.retain(|kind| seen.insert(*kind));
        total += exports.len();
        if total > MAX_EXPORTS {
            let message = format!(
                "the modules have more constants and types than the limit of {MAX_EXPORTS}"
            );
            return Err(module.interfaces[0].location.error(message));
        }
        (module.exports, module.lists) = (exports, kinds);
    }
    Ok(())
}
