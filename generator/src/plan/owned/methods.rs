//! Makes a method or a constructor of each wrapper, on the type that it belongs to.

use super::{
    method::{Blocks, CommandMethods, Method, MethodTable, Output, TableSource, Wrapper},
    missing_effects::{self, Restriction},
    naming,
    parameters::WrapperFacts,
    types::{self, Ownership, OwningType, TypeCatalog},
};
use crate::{
    names,
    plan::{
        module::{Command, Constructors, Module},
        types::RustCode,
        wrapper::{Form, Handle, Pass, Returned},
    },
    support::owned::{MEMORY, PLATFORM, explainer, interceptor},
};
use clbind_registry::{
    Model,
    api::{Blocking, Call, Effects, MemoryKind, Usage},
};
use std::collections::HashMap;

const NO_WRAPPER: &str = "None. It has no wrapper.";
const NO_OBJECT: &str =
    "None. It takes no object that a type owns, so its wrapper serves as it is.";
const NO_NAME: &str =
    "None. The name of its method, or of the builder that it takes, is taken. Use its wrapper.";

pub fn plan<'a>(
    model: &'a Model,
    catalog: &TypeCatalog<'a>,
    modules: &[Module<'a>],
) -> Vec<MethodTable<'a>> {
    let mut planner = Planner { model, catalog, taken: HashMap::new() };
    let table = |module: &Module<'a>| MethodTable {
        unlisted_on: module.extension().map_or(&[], |extension| model.unlisted_on(&extension.name)),
        commands: module.commands.iter().map(|command| planner.command(module, command)).collect(),
    };
    modules.iter().map(table).collect()
}

/// Plans the methods of all modules, and keeps their names unique on each type.
struct Planner<'p, 'a> {
    model: &'a Model,
    catalog: &'p TypeCatalog<'a>,
    /// For each pair of a type and a method's name, the command that has it, and the modules that have that command.
    taken: HashMap<(String, String), (&'a str, Vec<String>)>,
}

impl<'a> Planner<'_, 'a> {
    fn command(&mut self, module: &Module<'a>, command: &Command<'a>) -> CommandMethods<'a> {
        let model = self.model;
        let without =
            |text: &str| CommandMethods { methods: Vec::new(), replacement: Some(text.to_owned()) };
        let (Ok(forms), Some(Usage::Calls(calls)), Some(effects)) =
            (&command.forms, model.usage(command.name), model.effects(command.name))
        else {
            return without(NO_WRAPPER);
        };
        let is_owned = |id: Option<_>| {
            id.is_some_and(|id| self.catalog.owning(model, calls[0][id].ty).is_some())
        };
        if is_owned(effects.retains) {
            return without("Replaced by `Clone`, `borrow_raw` and `into_raw`.");
        } else if is_owned(effects.releases) {
            return without("Replaced by `Drop`.");
        } else if missing_effects::restriction(model, command.name, &calls[0])
            == Some(Restriction::NoMethod)
        {
            return without(missing_effects::NO_OWNER);
        }
        let written =
            model.owned_command(command.name).and_then(|special| special.replaced_by.as_deref());
        let (mut methods, mut failure) = (Vec::new(), NO_OBJECT);
        let has_closure =
            |form: &Form<'a>| command.closures.iter().any(|closure| closure.base.name == form.name);
        let needs_callback = |form: &Form<'a>| {
            form.params
                .iter()
                .any(|param| matches!(param.pass, Pass::Callback { required: Some(_) }))
        };
        let plain = forms
            .iter()
            .enumerate()
            .filter(|(_, form)| !(needs_callback(form) && has_closure(form)));
        let plain = plain.map(|(place, form)| (Wrapper::Form(place), form, None));
        let closures = command.closures.iter().enumerate();
        let closures = closures
            .map(|(place, closure)| (Wrapper::Closure(place), &closure.base, Some(closure)));
        let is_served = !matches!(module.constructors, Constructors::InLibrary);
        for (wrapper, form, closure) in plain.chain(closures).filter(|_| is_served) {
            let (catalog, call) = (self.catalog, call_of(&calls, form));
            let facts = WrapperFacts {
                model,
                catalog,
                command: command.name,
                call,
                effects: &effects,
                form,
                closure,
            };
            match self.method(&facts, module, command, wrapper, written.is_none()) {
                Ok(method) => methods.push(method),
                Err(reason) => failure = reason,
            }
        }
        let replacement = match written {
            Some(function) => Some(format!("Replaced by `{function}`.")),
            None => methods.is_empty().then(|| failure.to_owned()),
        };
        CommandMethods { methods, replacement }
    }

    fn method(
        &mut self,
        facts: &WrapperFacts<'_, 'a>,
        module: &Module<'a>,
        command: &Command<'a>,
        wrapper: Wrapper,
        is_public: bool,
    ) -> Result<Method<'a>, &'static str> {
        let form = facts.form;
        let parameters = form.params.iter().map(|param| facts.method_parameter(param));
        let parameters = parameters.collect::<Option<Vec<_>>>().ok_or(NO_NAME)?;
        let outputs = facts.outputs(&module.commands);
        let (mut source, mut owning) = source(facts).ok_or(NO_OBJECT)?;
        let (mut owner, mut nouns) = (owning.name.clone(), owning.nouns.clone());
        // What makes an object is its constructor, unless that is a copy.
        let is_mutable =
            matches!(source, TableSource::Receiver { is_mutable: true, .. } | TableSource::Parent);
        if let Some(made) =
            made(facts, &outputs).filter(|_| !is_mutable && facts.effects.copies.is_none())
        {
            (owning, owner) = made;
            nouns = if owner == owning.name {
                owning.nouns.clone()
            } else {
                vec![owner.to_lowercase()]
            };
            if let TableSource::Receiver { id, .. } = source {
                source = TableSource::Object(id);
            }
        }
        let special = self.model.owned_command(command.name);
        match special.and_then(|special| special.method_of).filter(|_| owning.handle == MEMORY) {
            Some(MemoryKind::Image) => owner = "Image".into(),
            Some(MemoryKind::Pipe) => owner = "Pipe".into(),
            None => {}
        }
        let wrapper_name = facts.closure.map_or(&form.name, |closure| &closure.name);
        let stem = command.forms.iter().flatten().next().map_or(wrapper_name, |first| &first.name);
        let vendor = Some(names::vendor(command.name, command.owner))
            .filter(|vendor| *vendor != owning.vendor);
        let nouns = if is_public { &nouns[..] } else { &[] };
        let mut candidates =
            naming::methods(wrapper_name, stem, nouns, &vendor.unwrap_or_default());
        let reserve = |name: String| {
            let key = (owner.clone(), name.clone());
            let (own, modules) = self.taken.entry(key).or_insert((command.name, Vec::new()));
            let earlier = modules.clone();
            (*own == command.name && !earlier.contains(&module.name)).then(|| {
                modules.push(module.name.clone());
                (name, earlier)
            })
        };
        let (name, unless) = candidates.find_map(reserve).ok_or(NO_NAME)?;

        let given = facts.effects.gives.iter().filter_map(|it| self.catalog.types.get(it.handle));
        let taken = form.params.iter().filter_map(|param| facts.owning(param.id));
        let named = taken.chain(given).chain([owning]);
        let mut gate: Vec<String> =
            named.flat_map(|it| it.gate.clone()).chain(types::gate(module)).collect();
        gate.sort();
        gate.dedup();
        let ranges = facts.range_checks(&parameters);
        let mut checks = ranges.checks;
        checks.extend(facts.value_checks(&parameters));
        checks.extend(facts.usage_checks(&parameters));
        let records = match source {
            TableSource::Receiver { id, is_mutable: true } => facts.effects.records == Some(id),
            _ => false,
        };
        let path = format!("{owner}::{name}");
        let mut method = Method {
            interceptor: interceptor(&path).map(RustCode),
            explainer: explainer(&path).map(RustCode),
            name,
            owner,
            is_public,
            gate,
            unless,
            wrapper,
            source,
            is_typed: facts.is_typed(),
            checks,
            kept: facts.kept(),
            records,
            outputs,
            blocks: blocks(facts.effects, form),
            is_building: facts.is_building(),
            parameters,
            duties: Vec::new(),
        };
        method.duties = facts.duties(&method, ranges.are_complete);
        if method.duties.is_empty() {
            method.checks.extend(facts.flag_checks(&method.parameters));
        }
        Ok(method)
    }
}

/// The call that `form` was made from.
fn call_of<'c, 'a>(calls: &'c [Call<'a>], form: &Form<'a>) -> &'c Call<'a> {
    calls.iter().find(|call| call.variant == form.variant).unwrap_or(&calls[0])
}

/// The object whose table serves the call, with its type. It is the first object; else the first of an array; else a
/// platform in a list; else the parent of a raw handle.
fn source<'p, 'a>(facts: &WrapperFacts<'p, 'a>) -> Option<(TableSource<'a>, &'p OwningType<'a>)> {
    let (params, types, effects) = (&facts.form.params, &facts.catalog.types, facts.effects);
    let objects = || params.iter().filter_map(|param| Some((param, facts.owning(param.id)?)));
    let is_required =
        |pass: &Pass<'_>| matches!(pass, Pass::Handle(Handle::Required | Handle::Nullable));
    let first = objects().find(|(param, _)| is_required(&param.pass)).map(|(param, owning)| {
        let id = param.id;
        let is_mutable = owning.ownership == Ownership::Exclusive
            && [effects.exclusive, effects.records].contains(&Some(id));
        let is_typed = facts.is_buffer(id) || facts.is_image(id);
        let source = if is_typed {
            TableSource::Object(id)
        } else {
            TableSource::Receiver { id, is_mutable }
        };
        (source, owning)
    });
    let of_array = || {
        let (param, owning) =
            objects().find(|(param, _)| matches!(param.pass, Pass::Slice { .. }))?;
        Some((TableSource::FirstOf(param.id), owning))
    };
    let listed = || {
        let has_platform = |list| facts.catalog.lists_with_platform.contains(list);
        let param = params.iter().find(
            |param| matches!(param.pass, Pass::Properties { list, .. } if has_platform(list)),
        )?;
        Some((TableSource::Listed(param.id), types.get(PLATFORM)?))
    };
    let parent = || {
        let handle = facts.model.handle_name(facts.call.parameters.first()?.ty)?;
        Some((TableSource::Parent, types.get(facts.catalog.parents.get(handle)?)?))
    };
    first.or_else(of_array).or_else(listed).or_else(parent)
}

/// The type of the object that is the command's result, with the name of the type that the method returns.
fn made<'p, 'a>(
    facts: &WrapperFacts<'p, 'a>,
    outputs: &[Output<'a>],
) -> Option<(&'p OwningType<'a>, String)> {
    let gives = &facts.effects.gives;
    let returned = gives.iter().find(|returned| returned.output.is_none() && returned.is_owned)?;
    let is_result =
        matches!(facts.form.outcome, Returned::Created { .. } | Returned::AlsoOnFailure { .. });
    let name = match outputs.first().filter(|_| is_result)? {
        Output::Object(returned) => &returned.ty.0,
        Output::Memory(ty) => &ty.0,
        Output::Buffer(_) => "Buffer",
        _ => return None,
    };
    Some((facts.catalog.types.get(returned.handle)?, name.to_owned()))
}

fn blocks<'a>(effects: &Effects<'a>, form: &Form<'a>) -> Blocks<'a> {
    match effects.blocks {
        Blocking::If { flag, .. } => match form[flag].pass {
            Pass::True => Blocks::Always,
            Pass::Bool => Blocks::If(flag),
            _ => Blocks::Never,
        },
        Blocking::Never | Blocking::Always | Blocking::Maybe | Blocking::Without { .. } => {
            Blocks::Never
        }
    }
}
