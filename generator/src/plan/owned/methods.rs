//! Makes a method or a constructor of each wrapper, on the type that it belongs to.

use super::{
    method::{
        Blocks, Covered, Method, MethodParameter, Output, Replacement, Source, Table, Wrapper,
    },
    naming,
    takes::Subject,
    types::{self, Holder, OwningType, Vocabulary},
    unstated::{self, Loss},
};
use crate::{
    plan::{
        module::{Command, Constructors, Module},
        wrapper::{Form, Handle, Pass, Returned},
    },
    support::owned::PLATFORM,
};
use clbind_registry::{
    Model,
    api::{Blocking, Call, Effects, Usage},
};
use std::collections::HashMap;

const NO_WRAPPER: &str = "It has no wrapper.";
const NO_OBJECT: &str = "It takes no object that a type owns, so its wrapper serves as it is.";
const NO_NAME: &str =
    "The name of its method, or of the builder that it takes, is taken. Use its wrapper.";

pub fn plan<'a>(
    model: &'a Model,
    vocabulary: &Vocabulary<'a>,
    modules: &[Module<'a>],
) -> Vec<Table<'a>> {
    let mut planner = Planner { model, vocabulary, taken: HashMap::new() };
    let table = |module: &Module<'a>| Table {
        unlisted_on: module.extension().map_or(&[], |extension| model.unlisted_on(&extension.name)),
        commands: module.commands.iter().map(|command| planner.command(module, command)).collect(),
    };
    modules.iter().map(table).collect()
}

struct Planner<'p, 'a> {
    model: &'a Model,
    vocabulary: &'p Vocabulary<'a>,
    /// For each type and name of a method, its command and the modules that have that.
    taken: HashMap<(String, String), (&'a str, Vec<String>)>,
}

impl<'a> Planner<'_, 'a> {
    fn command(&mut self, module: &Module<'a>, command: &Command<'a>) -> Covered<'a> {
        let model = self.model;
        let without = |replacement| Covered { methods: Vec::new(), replacement: Some(replacement) };
        let (Ok(forms), Some(Usage::Calls(calls)), Some(effects)) =
            (&command.forms, model.usage(command.name), model.effects(command.name))
        else {
            return without(Replacement::None(NO_WRAPPER));
        };
        let is_owned = |id: Option<_>| {
            id.is_some_and(|id| self.vocabulary.owning(model, calls[0][id].ty).is_some())
        };
        if is_owned(effects.retains) {
            return without(Replacement::Clone);
        } else if is_owned(effects.releases) {
            return without(Replacement::Drop);
        } else if unstated::loss(model, command.name, &calls[0]) == Some(Loss::Method) {
            return without(Replacement::None(unstated::NO_OWNER));
        }
        let written =
            model.owned_command(command.name).and_then(|special| special.replaced_by.as_deref());
        let mut covered =
            Covered { methods: Vec::new(), replacement: written.map(Replacement::Written) };
        let mut failure = NO_OBJECT;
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
            let (vocabulary, call) = (self.vocabulary, call_of(&calls, form));
            let subject = Subject {
                model,
                vocabulary,
                command: command.name,
                call,
                effects: &effects,
                form,
                closure,
            };
            match self.method(&subject, module, command, wrapper, written.is_none()) {
                Ok(method) => covered.methods.push(method),
                Err(reason) => failure = reason,
            }
        }
        if covered.methods.is_empty() {
            covered.replacement.get_or_insert(Replacement::None(failure));
        }
        covered
    }

    fn method(
        &mut self,
        subject: &Subject<'_, 'a>,
        module: &Module<'a>,
        command: &Command<'a>,
        wrapper: Wrapper,
        is_public: bool,
    ) -> Result<Method<'a>, &'static str> {
        let form = subject.form;
        let takes: Vec<MethodParameter> = form
            .params
            .iter()
            .map(|param| subject.take(param))
            .collect::<Option<_>>()
            .ok_or(NO_NAME)?;
        let outputs = subject.outputs(&module.commands);
        let (mut source, mut owning) = source(subject).ok_or(NO_OBJECT)?;
        let (mut owner, mut nouns) = (owning.name.clone(), owning.nouns.clone());
        // What makes an object is its constructor, unless that is a copy.
        let is_mutable =
            matches!(source, Source::Receiver { is_mutable: true, .. } | Source::Parent);
        if let Some(made) =
            made(subject, &outputs).filter(|_| !is_mutable && subject.effects.copies.is_none())
        {
            (owning, owner) = made;
            nouns = if owner == owning.name {
                owning.nouns.clone()
            } else {
                vec![owner.to_lowercase()]
            };
            if let Source::Receiver { id, .. } = source {
                source = Source::Object(id);
            }
        }
        let wrapper_name = subject.closure.map_or(&form.name, |closure| &closure.name);
        let stem = command.forms.iter().flatten().next().map_or(wrapper_name, |first| &first.name);
        let vendor = Some(naming::vendor(command.name, command.owner))
            .filter(|vendor| *vendor != owning.vendor);
        let nouns = if is_public { &nouns[..] } else { &[] };
        let mut names = naming::methods(wrapper_name, stem, nouns, &vendor.unwrap_or_default());
        let take = |name: String| {
            let (own, modules) = self
                .taken
                .entry((owner.clone(), name.clone()))
                .or_insert((command.name, Vec::new()));
            let earlier = modules.clone();
            (*own == command.name && !earlier.contains(&module.name)).then(|| {
                modules.push(module.name.clone());
                (name, earlier)
            })
        };
        let (name, unless) = names.find_map(take).ok_or(NO_NAME)?;

        let handles = subject
            .effects
            .gives
            .iter()
            .filter_map(|given| self.vocabulary.types.get(given.handle));
        let named = form
            .params
            .iter()
            .filter_map(|param| subject.owning(param.id))
            .chain(handles)
            .chain([owning]);
        let mut gate: Vec<String> =
            named.flat_map(|it| it.gate.clone()).chain(types::gate(module)).collect();
        gate.sort();
        gate.dedup();
        let ranges = subject.range_checks(&takes);
        let mut method = Method {
            name,
            owner,
            is_public,
            gate,
            unless,
            wrapper,
            source,
            is_typed: subject.is_typed(),
            checks: [ranges.checks, subject.value_checks(&takes), subject.usage_checks(&takes)]
                .into_iter()
                .flatten()
                .collect(),
            kept: subject.kept(),
            records: matches!(source, Source::Receiver { id, is_mutable: true } if subject.effects.records == Some(id)),
            outputs,
            blocks: blocks(subject.effects, form),
            is_building: subject.is_building(),
            takes,
            duties: Vec::new(),
        };
        method.duties = subject.duties(&method, ranges.are_complete);
        if method.duties.is_empty() {
            method.checks.extend(subject.flag_checks(&method.takes));
        }
        Ok(method)
    }
}

/// The call that `form` was made from.
fn call_of<'c, 'a>(calls: &'c [Call<'a>], form: &Form<'a>) -> &'c Call<'a> {
    calls.iter().find(|call| call.variant == form.variant).unwrap_or(&calls[0])
}

/// The first object; else the first of an array; else a platform in a list; else what a raw handle belongs to.
fn source<'p, 'a>(subject: &Subject<'p, 'a>) -> Option<(Source<'a>, &'p OwningType<'a>)> {
    let (params, types, effects) =
        (&subject.form.params, &subject.vocabulary.types, subject.effects);
    let objects = || params.iter().filter_map(|param| Some((param, subject.owning(param.id)?)));
    let is_required =
        |pass: &Pass<'_>| matches!(pass, Pass::Handle(Handle::Required | Handle::Nullable));
    let first = objects().find(|(param, _)| is_required(&param.pass)).map(|(param, owning)| {
        let id = param.id;
        let is_mutable = owning.holder == Holder::Exclusive
            && [effects.exclusive, effects.records].contains(&Some(id));
        let is_typed = subject.is_buffer(id) || subject.is_image(id);
        (if is_typed { Source::Object(id) } else { Source::Receiver { id, is_mutable } }, owning)
    });
    let of_array = || {
        let (param, owning) =
            objects().find(|(param, _)| matches!(param.pass, Pass::Slice { .. }))?;
        Some((Source::FirstOf(param.id), owning))
    };
    let listed = || {
        let has_platform = |list| subject.vocabulary.lists_with_platform.contains(list);
        let param = params.iter().find(
            |param| matches!(param.pass, Pass::Properties { list, .. } if has_platform(list)),
        )?;
        Some((Source::Listed(param.id), types.get(PLATFORM)?))
    };
    let parent = || {
        let handle = subject.model.handle_name(subject.call.parameters.first()?.ty)?;
        Some((Source::Parent, types.get(subject.vocabulary.parents.get(handle)?)?))
    };
    first.or_else(of_array).or_else(listed).or_else(parent)
}

/// The type of the object that is the command's result, with the name of the type that the method returns.
fn made<'p, 'a>(
    subject: &Subject<'p, 'a>,
    outputs: &[Output<'a>],
) -> Option<(&'p OwningType<'a>, String)> {
    let given =
        subject.effects.gives.iter().find(|given| given.output.is_none() && given.is_owned)?;
    let is_result =
        matches!(subject.form.outcome, Returned::Created { .. } | Returned::AlsoOnFailure { .. });
    let name = match outputs.first().filter(|_| is_result)? {
        Output::Object(given) => &given.ty.0,
        Output::Memory(ty) => &ty.0,
        Output::Buffer(_) => "Buffer",
        _ => return None,
    };
    Some((subject.vocabulary.types.get(given.handle)?, name.to_owned()))
}

fn blocks<'a>(effects: &Effects<'a>, form: &Form<'a>) -> Blocks<'a> {
    match effects.blocks {
        Blocking::If { flag, .. } => match form[flag].pass {
            Pass::True => Blocks::Always,
            Pass::Bool => Blocks::If(flag),
            _ => Blocks::Never,
        },
        _ => Blocks::Never,
    }
}
