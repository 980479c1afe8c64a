//! Plans the modules `implement` and `layer`: the dispatch table, and each command as a layer or a driver implements
//! it.

pub mod description;
pub mod literals;
pub mod shapes;

use super::{
    failure::Failure,
    groups::NamedGroup,
    needs,
    provenance::Condition,
    sys::{Sys, is_vector},
    types::{Function, RustCode, TypeMapper},
};
use crate::{Selection, names, support};
use clbind_registry::{
    Definition, Diagnostic, Item, Model, Result,
    api::{Closure, Effects, Usage},
    c::{Signature, Type, is_identifier},
};
use description::{Describer, Description};
use std::collections::{HashMap, HashSet};

pub const TABLE: &str = "cl_icd_dispatch";
/// The methods that `Layer` and `Next` have of their own, whose names no command can take.
const OWN_METHODS: [&str; 16] = [
    "after_end",
    "applies",
    "around",
    "at",
    "changes",
    "clone",
    "default_platform",
    "end",
    "for_platform",
    "from_table",
    "library",
    "platforms",
    "put",
    "set",
    "symbol",
    "with",
];

/// The plan of the modules `implement` and `layer`.
pub struct Layer<'a> {
    pub slots: Vec<Slot<'a>>,
    pub commands: Vec<LayerCommand<'a>>,
    pub shapes: Vec<shapes::Shape>,
    pub tables: description::Tables<'a>,
    /// Each type of handle, with its facts.
    pub handles: Vec<(&'a str, RustCode)>,
    /// The effects of a command that has none.
    pub no_effects: RustCode,
}

/// A place in the dispatch table.
pub struct Slot<'a> {
    pub name: &'a str,
    /// Whether the registry has its command. An older one lacks the last few.
    pub is_declared: bool,
}

/// One command as layers see it: its method in the trait `Layer`, its C signature and its record.
pub struct LayerCommand<'a> {
    pub name: &'a str,
    pub method: String,
    pub function: Function,
    pub failure: Failure,
    pub slot: Option<usize>,
    /// Whether a program can ask a platform for its address.
    pub is_looked_up: bool,
    /// Whether its result and each argument fit a word, so that it can go through `Layer::around`.
    pub fits_words: bool,
    pub description: Description<'a>,
    /// The module that has its record, which is named after its extension or its core version.
    pub module: String,
}

/// Whether the output gets `implement` and `layer`. It is an error if they are asked for and cannot be generated.
pub fn is_wanted(model: &Model, selection: &Selection) -> Result<bool> {
    let is_possible = !selection.is_module() && !selection.sys_only;
    if !selection.layer {
        return Ok(is_possible && selection.all && check(model).is_ok());
    }
    if !is_possible {
        return Err(Diagnostic::new("a layer needs a whole crate, not a module or `sys` alone"));
    }
    check(model).map_err(|cause| Diagnostic::new(format!("{cause}, which a layer needs")))?;
    Ok(true)
}

fn check(model: &Model) -> std::result::Result<(), String> {
    let files = support::CONSTRUCTORS
        .into_iter()
        .chain([support::LINK])
        .chain(support::IMPLEMENT)
        .chain(support::LAYER);
    files.into_iter().try_for_each(|file| needs::check(model, file))?;
    let table = model.registry().items.get(TABLE);
    if !matches!(table, Some(Item { definition: Definition::Opaque, .. })) {
        return Err(format!("the registry has no usable `{TABLE}`"));
    }
    let mut slots = HashSet::new();
    let is_wrong = |slot: &&String| {
        !is_identifier(slot)
            || names::is_keyword(slot)
            || slot.starts_with('_')
            || !slots.insert(slot.as_str().to_owned())
    };
    if let Some(slot) = model.dispatch().iter().find(is_wrong) {
        return Err(format!("the dispatch table has no name of its own for the slot `{slot}`"));
    }
    match support::LAYER_METHODS.iter().find(|[command, _]| !slots.contains(*command)) {
        Some([command, _]) => Err(format!("the dispatch table has no `{command}`")),
        None => Ok(()),
    }
}

/// Adds the dispatch table and its commands to `closure`. A command with a defect leaves its slot without a type.
pub fn require(model: &Model, closure: &mut Closure<'_>) {
    for name in model.dispatch().iter().map(String::as_str).chain([TABLE]) {
        if let Some(item) = model.registry().items.get(name) {
            _ = closure.require(name, &item.location);
        }
    }
}

/// Limits the opaque `cl_icd_dispatch` of `sys` to builds without the feature `implement`, which declares it with its
/// slots.
pub fn gate_opaque_table(sys: &mut Sys<'_>) {
    for table in sys.types.iter_mut().filter(|item| item.name == TABLE) {
        table.when.push(Condition { feature: "implement", is_on: false });
    }
}

pub fn plan<'a>(model: &'a Model, items: &[&'a Item], groups: &[NamedGroup<'a>]) -> Layer<'a> {
    let slots: HashMap<&str, usize> =
        model.dispatch().iter().map(String::as_str).zip(0..).collect();
    let types = TypeMapper::outside_sys(model);
    let mut describer = Describer::new(model, items, groups);
    let fixed = support::LAYER_METHODS;
    let mut methods: HashSet<String> =
        OWN_METHODS.into_iter().chain(fixed.map(|[_, method]| method)).map(str::to_owned).collect();
    let mut commands = Vec::new();
    for item in items {
        let (Definition::Command(signature), name) = (&item.definition, item.name.as_str()) else {
            continue;
        };
        let owner = model.requirements(name).next().map(|(owner, _)| owner);
        let method = match fixed.iter().find(|[command, _]| *command == name) {
            Some([_, method]) => (*method).to_owned(),
            None => {
                let spare = (commands.len()..).map(|number| format!("command_{number}"));
                let mut candidates =
                    [names::layer_method(name, owner, model.naming())].into_iter().chain(spare);
                candidates
                    .find(|method| names::is_method(method) && methods.insert(method.clone()))
                    .expect("numbers do not run out")
            }
        };
        let usages = match model.usage(name) {
            Some(Usage::Calls(calls)) => calls,
            _ => Vec::new(),
        };
        let parameters = usages.first().map_or(&[][..], |usual| &usual.parameters);
        let c_names = signature.params.iter().map(|param| param.name.as_str());
        let arguments = names::distinct(c_names, names::layer_parameter);
        let failure = Failure::of(model, signature, parameters, &arguments);
        let slot = slots.get(name).copied();
        let description = describer.command(name, signature, &usages, &failure);
        commands.push(LayerCommand {
            name,
            method,
            function: types.with_names(signature, arguments),
            slot,
            is_looked_up: slot.is_none() || !description.extensions.is_empty(),
            fits_words: fits_words(model, signature),
            description,
            module: record_module(owner.map_or("others", |owner| &owner.name)),
            failure,
        });
    }
    let served: HashSet<&str> = commands.iter().map(|command| command.name).collect();
    let slot = |name: &'a String| Slot { name, is_declared: served.contains(name.as_str()) };
    let slots = model.dispatch().iter().map(slot).collect();
    let handles =
        model.handles().iter().map(|handle| (handle.name, describer.literals.of(handle))).collect();
    Layer {
        slots,
        commands,
        no_effects: describer.literals.of(&Effects::default()),
        handles,
        shapes: describer.shapes.planned,
        tables: describer.tables,
    }
}

fn record_module(owner: &str) -> String {
    names::unique(owner.to_lowercase(), |name| !names::is_keyword(name) && name != "shapes")
}

fn fits_words(model: &Model, signature: &Signature) -> bool {
    let fits = |ty: &Type| {
        !is_vector(model, ty)
            && model.members(ty).is_none()
            && !matches!(model.registry().underlying(ty), Type::Array(..))
    };
    fits(&signature.result) && signature.params.iter().all(|param| fits(&param.ty))
}
