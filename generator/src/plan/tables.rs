//! Divides the selection into modules, and plans each module's function table.

use super::{
    closures::{self, ClosureForm},
    forms::CommandFacts,
    meaning::CommandMeaning,
    module::{Command, Constructors, Module, NamedItems},
    provenance::Deprecation,
    types::TypeMapper,
    wrapper::Form,
};
use crate::{names, report::Report, scope};
use clbind_registry::{
    Definition, Interface, Item, Model, Requirement, Result,
    api::{Call, Parameter, Role},
    c::{Signature, StringResult},
};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// The address of the reference pages, which Khronos has for each core, KHR and EXT name.
const REFERENCE_PAGES: &str = "https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html";
/// The most commands in all tables. Modules can share their commands, so the size of the input does not bound that of
/// the output.
const MAX_COMMANDS: usize = 8192;
const TABLE_METHODS: [&str; 10] = [
    "clone",
    "for_device",
    "for_library",
    "for_platform",
    "from_raw",
    "load",
    "new",
    "of",
    "raw",
    "up_to",
];

/// A command, with the core version or extension that requires it.
struct Required<'a> {
    item: &'a Item,
    signature: &'a Signature,
    owner: &'a Interface,
    requirement: &'a Requirement,
}

fn commands_of<'a>(
    model: &'a Model,
    interfaces: &[&'a Interface],
) -> impl Iterator<Item = Required<'a>> {
    let required = interfaces
        .iter()
        .flat_map(|owner| owner.requires.iter().map(|requirement| (*owner, requirement)));
    required.filter_map(|(owner, requirement)| {
        match model.registry().items.get(&requirement.name)? {
            item @ Item { definition: Definition::Command(signature), .. } => {
                Some(Required { item, signature, owner, requirement })
            }
            _ => None,
        }
    })
}

pub fn modules<'a>(
    model: &'a Model,
    scope: &[&'a Interface],
    report: &mut Report,
) -> Result<Vec<Module<'a>>> {
    if let Some(beyond) = commands_of(model, scope).nth(MAX_COMMANDS) {
        let message = format!("the selection has more commands than the limit of {MAX_COMMANDS}");
        return Err(beyond.requirement.location.error(message));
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
            let message = format!("`{}` cannot have a module called `{name}`", extension.name);
            return Err(extension.location.error(message));
        }
        modules.push(module(model, name, vec![extension], report)?);
    }
    Ok(modules)
}

fn module<'a>(
    model: &'a Model,
    name: String,
    interfaces: Vec<&'a Interface>,
    report: &mut Report,
) -> Result<Module<'a>> {
    let first = interfaces[0];
    let constructors = match first.core {
        Some(_) => Constructors::Core,
        None if model.is_in_library(&first.name) => Constructors::InLibrary,
        None => Constructors::Listed { name: model.advertised_name(first) },
    };
    let commands = table(model, &interfaces, report)?;
    let mut newer_commands: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for command in commands.iter().filter(|_| !matches!(constructors, Constructors::InLibrary)) {
        let version = command.owner.core.or(command.requirement.needs_core);
        if let Some(version) = version.filter(|version| (version.major, version.minor) > (1, 0)) {
            newer_commands.entry(version).or_default().push(command.name);
        }
    }
    let page = if first.core.is_some() { "intro" } else { &first.name };
    Ok(Module {
        name,
        summary: model.summary(&first.name),
        deprecation: Deprecation::of(model, &first.name),
        needs_modules: scope::needed_extensions(first).into_iter().map(names::module).collect(),
        reference: reference(model, first, page),
        is_from_vendor: model.is_from_vendor(&first.name),
        vendor_source: model.vendor_source(first),
        revisions: model.compatible_revisions(first),
        differences: model.differences(&first.name),
        constructors,
        interfaces,
        commands,
        newer_commands,
        keys: Vec::new(),
        exports: BTreeSet::new(),
        main_list: None,
        lists: Vec::new(),
    })
}

/// The address of the specification of `page`, which `owner` has.
fn reference(model: &Model, owner: &Interface, page: &str) -> Option<String> {
    let has_pages = owner.core.is_some()
        || owner.ratified
        || owner.name.starts_with("cl_khr_")
        || owner.name.starts_with("cl_ext_");
    let stated = model.reference(page).or(model.reference(&owner.name)).map(str::to_owned);
    stated.or_else(|| {
        (has_pages && !model.is_from_vendor(page)).then(|| format!("{REFERENCE_PAGES}/{page}.html"))
    })
}

fn table<'a>(
    model: &'a Model,
    interfaces: &[&'a Interface],
    report: &mut Report,
) -> Result<Vec<Command<'a>>> {
    let mut table = HashSet::new();
    let required: Vec<Required<'a>> = commands_of(model, interfaces)
        .filter(|command| table.insert(command.item.name.as_str()))
        .collect();
    let mut methods: HashSet<String> = TABLE_METHODS.into_iter().map(str::to_owned).collect();
    let plan = |Required { item, signature, owner, requirement }| {
        let (name, mut uses, mut closures) =
            (item.name.as_str(), NamedItems::default(), Vec::new());
        let facts = CommandFacts { model, name, signature, owner, table: &table };
        let forms = report.with_calls(model, item, |calls| {
            let forms;
            (forms, closures) = wrappers(&facts, &calls, &mut methods)?;
            uses = used_by(&calls);
            Ok(forms)
        })?;
        Ok(Command {
            name,
            meaning: CommandMeaning::of(model, name, signature),
            signature,
            result: TypeMapper::outside_sys(model).of(&signature.result),
            owner,
            requirement,
            deprecation: Deprecation::of(model, name),
            reference: reference(model, owner, name),
            forms,
            closures,
            uses,
        })
    };
    required.into_iter().map(plan).collect()
}

/// Plans all wrappers of a command. `methods` has the names that its table has so far, and gains the new ones.
fn wrappers<'a>(
    facts: &CommandFacts<'a, '_>,
    calls: &[Call<'a>],
    methods: &mut HashSet<String>,
) -> StringResult<(Vec<Form<'a>>, Vec<ClosureForm<'a>>)> {
    let (mut forms, mut closures) = (Vec::new(), Vec::new());
    for call in calls {
        let place = |cause| {
            call.variant.map(|word| format!("in the form `{word}`, {cause}")).unwrap_or(cause)
        };
        for form in facts.forms(call).map_err(place)? {
            if let Some(callback) = &call.callback {
                closures.push(closures::plan(facts, call, callback, &form)?);
            }
            forms.push(form);
        }
    }
    let mut all =
        forms.iter().map(|form| &form.name).chain(closures.iter().map(|closure| &closure.name));
    match all.find(|name| !names::is_method(name) || !methods.insert((*name).clone())) {
        Some(name) => Err(format!(
            "`{name}` is taken or is no method name, so the entry needs another `name`"
        )),
        None => Ok((forms, closures)),
    }
}

fn used_by<'a>(calls: &[Call<'a>]) -> NamedItems<'a> {
    let is_number = |parameter: &&Parameter<'a>| {
        matches!(parameter.role, Role::Value | Role::MemoryFlags | Role::Key { .. })
    };
    let numbers = calls.iter().flat_map(|call| &call.parameters).filter(is_number);
    NamedItems {
        value_types: numbers.filter_map(|parameter| parameter.ty.name()).collect(),
        items: calls.iter().flat_map(Call::references).map(str::to_owned).collect(),
    }
}
