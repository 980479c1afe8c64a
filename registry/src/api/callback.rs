//! Works out how a driver uses a command's callback: when it calls it, and what it gives it.

use super::call::{Callback, Parameter};
use crate::{
    Model,
    c::{Declaration, Primitive, Signature, StringResult, Type},
    facts::{
        calling::{Called, Given, Outcome},
        role::Role,
    },
    overlay::CallbackEntry,
    suggestion,
};

impl Model {
    /// Whether `command` has the signature of one that sets a destructor callback on an `object`.
    pub(crate) fn is_destructor_hook(&self, command: &str, object: &Type) -> bool {
        let wanted =
            Declaration::parse(&format!("int32_t ({object}, void (*)({object}, void *), void *)"));
        let own = self.signature(command).map(|own| Type::Function(own.clone().into()));
        own.zip(wanted.ok()).is_some_and(|(own, wanted)| self.is_same(&own, &wanted.ty))
    }
}

/// Checks the overlay's description of a callback against the command's parameters and result.
pub fn fit<'a>(
    model: &'a Model,
    stated: &'a CallbackEntry,
    parameters: &[Parameter<'a>],
    (outcome, result): (Outcome<'a>, &Type),
) -> StringResult<Callback<'a>> {
    let mut callbacks = parameters.iter().filter(|own| matches!(own.role, Role::Callback { .. }));
    let (Some(parameter), None) = (callbacks.next(), callbacks.next()) else {
        return Err("`callback` is for a command with one callback".into());
    };
    let registry = model.registry();
    let function =
        registry.underlying(parameter.ty).pointee().map(|(to, _)| registry.underlying(to));
    let Some(Type::Function(signature)) = function else {
        return Err("its callback is no function".into());
    };
    let fits = match (stated.called, outcome) {
        (Called::Once | Called::BeforeReturn, _) | (Called::IfRun, Outcome::Status) => true,
        (Called::UntilDestroyed, Outcome::Created { also_on_failure: false, .. }) => {
            model.is_handle(result)
        }
        _ => false,
    };
    if !fits {
        return Err("`called` does not fit what the command returns".into());
    }
    Ok(Callback {
        parameter: parameter.id,
        signature,
        given: given(model, stated, signature, parameters)?,
        called: stated.called,
        destructor: stated
            .destructor
            .as_deref()
            .filter(|hook| model.is_destructor_hook(hook, result)),
    })
}

/// What the driver passes in each parameter of the callback.
fn given<'a>(
    model: &Model,
    stated: &CallbackEntry,
    signature: &Signature,
    parameters: &[Parameter<'a>],
) -> StringResult<Vec<Given<'a>>> {
    let (registry, own) = (model.registry(), &signature.params);
    let find = |name: &str| {
        own.iter().position(|param| param.name == name).ok_or_else(|| {
            let hint = suggestion(name, own.iter().map(|param| param.name.as_str()));
            format!("its callback has no `{name}`{hint}")
        })
    };
    let is_integer =
        |at: usize| registry.primitive_of(&own[at].ty).is_some_and(Primitive::is_integer);
    let plain = |param: &Declaration| match registry.underlying(&param.ty).pointee() {
        Some((to, true)) if to.name() == Some("char") => Given::Text,
        _ => Given::Value,
    };
    let mut given: Vec<Given<'a>> = own.iter().map(plain).collect();
    for (name, count) in &stated.counts {
        let (array, count) = (find(name)?, find(count)?);
        let ty = &own[array].ty;
        if !is_integer(count)
            || registry.underlying(ty).pointee().is_none()
            || model.is_callback(ty)
        {
            return Err(format!("`{name}` in its callback is no array with a count"));
        }
        let is_source = |other: &&Parameter<'a>| {
            other.id.name == name
                && matches!(other.role, Role::Slice { optional: false, written: false, .. })
        };
        given[array] =
            Given::Array { count, from: parameters.iter().find(is_source).map(|other| other.id) };
        given[count] = Given::Count;
    }
    if let Some(name) = &stated.status {
        let (status, is_event) = (find(name)?, |ty: &Type| ty.name() == Some("cl_event"));
        let event = own.iter().position(|param| is_event(&param.ty));
        let from = parameters.iter().find(|other| is_event(other.ty) && !other.nullable);
        match event
            .zip(from)
            .filter(|_| model.is_same(&own[status].ty, &Type::Named("int32_t".into())))
        {
            Some((event, from)) => given[status] = Given::Status { event, from: from.id },
            None => return Err(format!("`{name}` in its callback is no status of an event")),
        }
    }
    given[user_data(signature)?] = Given::UserData;
    Ok(given)
}

/// The position of a callback's user data: the `void *` that is called `user_data`, or else the last one.
fn user_data(signature: &Signature) -> StringResult<usize> {
    let is_untyped = |param: &Declaration| {
        param.ty.pointee().is_some_and(|(to, read_only)| to.is_void() && !read_only)
    };
    let named =
        signature.params.iter().position(|param| param.name == "user_data" && is_untyped(param));
    let position = named.or_else(|| signature.params.iter().rposition(is_untyped));
    Ok(position
        .filter(|_| signature.result.is_void())
        .ok_or("its callback must take a `void *` and return nothing")?)
}
