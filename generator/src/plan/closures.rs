//! Plans the wrappers that take a Rust closure where the command takes a C callback.

use super::{
    forms::CommandFacts,
    needs,
    provenance::first_version,
    types::{Function, RustCode, TypeMapper},
    wrapper::{Form, Id, Pass},
};
use crate::{names, support};
use clbind_registry::{
    Model, Version,
    api::{Call, Callback, Called, Given, Role},
    c::StringResult,
};

/// A wrapper that takes a closure. It calls the wrapper with the C callback, and passes the closure as user data.
pub struct ClosureForm<'a> {
    pub name: String,
    /// The wrapper that it calls.
    pub base: Form<'a>,
    pub callback: Id<'a>,
    pub carrier: Carrier<'a>,
    pub lifetime: ClosureLifetime<'a>,
    /// The signature of the C callback.
    pub function: Function,
    /// The callback's parameter through which it gets the closure.
    pub user_data: String,
    pub arguments: Vec<ClosureArgument>,
    pub kept: Option<KeptWithClosure<'a>>,
    /// The core version that the driver must have for the other commands that the wrapper calls.
    pub needs_version: Option<Version>,
}

/// How the closure's address reaches the callback.
pub enum Carrier<'a> {
    UserData(Id<'a>),
    /// Inside a block of arguments that the driver copies, as for a native kernel. The block also has the handles of
    /// `buffers`, at `offsets`.
    Block {
        block: Id<'a>,
        offsets: Id<'a>,
        buffers: Id<'a>,
    },
}

/// How often the driver calls a closure, which decides its trait bound and when it is dropped.
pub enum ClosureLifetime<'a> {
    Once,
    /// Once, if the enqueued command runs. It has the command's event parameter if the wrapper can watch that event, to
    /// drop the closure after a failure.
    IfRun(Option<Id<'a>>),
    /// Until the new object is destroyed. It has the command that sets a destructor callback, if the table has that.
    UntilDestroyed(Option<&'a str>),
    BeforeReturn,
}

/// Data that is stored with a closure that is called once, for as long as the driver may call back.
pub enum KeptWithClosure<'a> {
    /// A copy of this array, since a driver may hand the callback the very pointer that it was given.
    Array { param: Id<'a>, element: RustCode },
    /// The means to query this event, since some drivers pass a wrong status to its callback.
    EventQuery(Id<'a>),
}

/// One argument that the closure is called with, made from the C callback's parameters.
pub enum ClosureArgument {
    Value {
        name: String,
        ty: RustCode,
    },
    Text(String),
    Array {
        name: String,
        element: RustCode,
        length: String,
    },
    /// An event's execution status, corrected by means of [`KeptWithClosure::EventQuery`].
    Status {
        name: String,
        ty: RustCode,
        event: String,
    },
    /// The addresses of the buffers in a block.
    Buffers,
}

impl ClosureForm<'_> {
    /// Whether the parameter `id` carries the closure to the callback, so that the caller does not give it.
    pub fn carries(&self, id: Id<'_>) -> bool {
        match self.carrier {
            Carrier::UserData(own) => own == id,
            Carrier::Block { block, offsets, .. } => [block, offsets].contains(&id),
        }
    }

    pub fn watches_events(&self) -> bool {
        matches!(self.lifetime, ClosureLifetime::IfRun(Some(_)))
            || matches!(self.kept, Some(KeptWithClosure::EventQuery(_)))
    }
}

pub fn plan<'a>(
    facts: &CommandFacts<'a, '_>,
    call: &Call<'a>,
    callback: &Callback<'a>,
    base: &Form<'a>,
) -> StringResult<ClosureForm<'a>> {
    let (model, signature) = (facts.model, callback.signature);
    let lifetime = lifetime(facts, callback, base)?;
    let is_once = matches!(lifetime, ClosureLifetime::Once | ClosureLifetime::IfRun(_));
    let carrier = match call[callback.parameter].role {
        Role::Callback { user_data: Some(user_data), .. } => Carrier::UserData(user_data),
        _ if !is_once => return Err("a callback without user data must be called once".into()),
        _ => block(model, call, base)
            .filter(|_| signature.params.len() == 1)
            .ok_or("its callback has no user data")?,
    };
    let names = names::parameters(signature);
    let kept = callback.given.iter().filter(|_| is_once).find_map(|given| match *given {
        Given::Array { from: Some(param), .. } => match &base[param].pass {
            Pass::Slice { element, .. } => {
                Some(KeptWithClosure::Array { param, element: element.ty.clone() })
            }
            _ => None,
        },
        Given::Status { from, .. } if can_watch_events(facts) => {
            Some(KeptWithClosure::EventQuery(from))
        }
        _ => None,
    });
    let mut arguments = arguments(model, callback, &names, kept.as_ref());
    arguments.extend(matches!(carrier, Carrier::Block { .. }).then_some(ClosureArgument::Buffers));
    let user_data = callback.given.iter().position(|given| *given == Given::UserData);
    let further: Vec<&str> = match lifetime {
        ClosureLifetime::IfRun(Some(_)) => support::EVENTS.commands().collect(),
        ClosureLifetime::UntilDestroyed(hook) => Vec::from_iter(hook),
        _ => Vec::new(),
    };
    Ok(ClosureForm {
        name: format!("{}_closure", base.name),
        base: base.clone(),
        callback: callback.parameter,
        carrier,
        lifetime,
        user_data: names[user_data.expect("a callback has user data")].clone(),
        function: TypeMapper::outside_sys(model).with_names(signature, names),
        arguments,
        kept,
        needs_version: further.into_iter().filter_map(|name| first_version(model, name)).max(),
    })
}

fn block<'a>(model: &Model, call: &Call<'a>, base: &Form<'a>) -> Option<Carrier<'a>> {
    let (offsets, block, count) =
        call.parameters.iter().find_map(|parameter| match parameter.role {
            Role::Offsets { into, count, .. } => Some((parameter.id, into, count)),
            _ => None,
        })?;
    let is_handles = |id| {
        matches!(base[id].pass, Pass::Slice { optional: false, written: false, .. })
            && call[id].element.as_ref().is_some_and(|ty| model.is_handle(ty))
    };
    let mut counted = call.parameters.iter().filter(|it| it.role.count() == Some(count));
    let buffers = counted.find(|parameter| is_handles(parameter.id))?.id;
    let is_data = matches!(base[block].pass, Pass::Data { length: None });
    is_data.then_some(Carrier::Block { block, offsets, buffers })
}

fn arguments(
    model: &Model,
    callback: &Callback<'_>,
    names: &[String],
    kept: Option<&KeptWithClosure<'_>>,
) -> Vec<ClosureArgument> {
    let types = TypeMapper::outside_sys(model);
    let all = callback.signature.params.iter().zip(&callback.given).zip(names.iter().cloned());
    let arguments = all.filter_map(|((param, given), name)| {
        Some(match (*given, kept) {
            (Given::UserData | Given::Count, _) => return None,
            (Given::Text, _) => ClosureArgument::Text(name),
            (Given::Array { count, .. }, _) => {
                let (to, _) = model.registry().underlying(&param.ty).pointee()?;
                let element = if to.is_void() { RustCode("u8".into()) } else { types.of(to) };
                ClosureArgument::Array { name, element, length: names[count].clone() }
            }
            (Given::Status { event, .. }, Some(KeptWithClosure::EventQuery(_))) => {
                let event = names[event].clone();
                ClosureArgument::Status { name, ty: types.of(&param.ty), event }
            }
            _ => ClosureArgument::Value { name, ty: types.of(&param.ty) },
        })
    });
    arguments.collect()
}

fn can_watch_events(CommandFacts { model, owner, table, .. }: &CommandFacts<'_, '_>) -> bool {
    owner.core.is_some()
        && support::EVENTS.commands().all(|name| table.contains(name))
        && needs::check(model, support::EVENTS).is_ok()
}

fn lifetime<'a>(
    facts: &CommandFacts<'a, '_>,
    callback: &Callback<'a>,
    base: &Form<'a>,
) -> StringResult<ClosureLifetime<'a>> {
    let only_result = base.outputs().next().is_none();
    Ok(match callback.called {
        Called::BeforeReturn => ClosureLifetime::BeforeReturn,
        Called::Once => ClosureLifetime::Once,
        Called::IfRun if only_result => {
            let mut params = base.params.iter().filter(|_| can_watch_events(facts));
            let event =
                params.find(|param| matches!(param.pass, Pass::OptionalOut { is_event: true, .. }));
            ClosureLifetime::IfRun(event.map(|event| event.id))
        }
        Called::UntilDestroyed if only_result => ClosureLifetime::UntilDestroyed(
            callback.destructor.filter(|hook| facts.table.contains(hook)),
        ),
        Called::IfRun | Called::UntilDestroyed => {
            return Err("`called` does not fit what the command returns".into());
        }
    })
}
