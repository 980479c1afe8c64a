//! Works out the legal ways to call a command, from its declaration and its entry in the overlay.

use super::{
    call::{Call, Parameter},
    callback, conventions, fit,
    fitting::{Fitting, MinLength},
    implied,
};
use crate::{
    Location, Model,
    c::{Primitive, Signature, StringResult},
    facts::{
        calling::{Duty, Implied, Outcome},
        role::Role,
    },
    overlay::{CommandEntry, FormEntry, Returns},
};
use std::collections::BTreeMap;

/// What is known of how a command is called.
#[derive(Clone, Debug)]
pub enum Usage<'a> {
    /// The usual call, and then any variants.
    Calls(Vec<Call<'a>>),
    /// The overlay gives it no roles on purpose, for this reason.
    Raw(&'a str),
    /// The overlay has no entry for it.
    Unknown,
    /// The overlay's entry does not fit the declaration. It has the entry's place and the cause.
    Misfit(&'a Location, String),
}

impl Model {
    /// The parameters of the usual call of `command`, or none if it has no roles.
    pub fn roles(&self, command: &str) -> Vec<Parameter<'_>> {
        match self.usage(command) {
            Some(Usage::Calls(mut calls)) => calls.swap_remove(0).parameters,
            _ => Vec::new(),
        }
    }

    /// How the command `name` is called, or nothing if there is no usable one of that name.
    pub fn usage(&self, name: &str) -> Option<Usage<'_>> {
        let signature = self.signature(name).filter(|_| self.is_usable(name))?;
        let Some(entry) = self.overlay.commands.get(name) else { return Some(Usage::Unknown) };
        if let Some(reason) = &entry.value.raw {
            return Some(Usage::Raw(reason));
        }
        let variants = entry.value.forms.iter().map(|(word, form)| {
            call(self, signature, &entry.value, Some((word, form)))
                .map_err(|cause| format!("in the form `{word}`, {cause}"))
        });
        let calls = [call(self, signature, &entry.value, None)]
            .into_iter()
            .chain(variants)
            .collect::<StringResult<_>>();
        Some(calls.map_or_else(|cause| Usage::Misfit(&entry.location, cause), Usage::Calls))
    }
}

fn call<'a>(
    model: &'a Model,
    signature: &'a Signature,
    entry: &'a CommandEntry,
    variant: Option<(&'a str, &'a FormEntry)>,
) -> StringResult<Call<'a>> {
    let form = variant.map(|(_, form)| form);
    let stated: BTreeMap<_, _> =
        entry.params.iter().chain(form.iter().flat_map(|form| &form.params)).collect();
    let mut fitting = Fitting::new(model, &signature.params);
    stated.into_iter().try_for_each(|(name, role)| fit::apply(&mut fitting, name, role))?;
    conventions::apply(&mut fitting)?;
    let mut parameters = parameters(&fitting)?;
    for name in &entry.nullable {
        let id = fitting.find(name)?;
        fitting.pointer(id)?;
        parameters[id.position].nullable = true;
    }
    let outcome = outcome(model, signature, entry.returns, &parameters)?;

    let named = entry.duties.iter().chain(form.iter().flat_map(|form| &form.duties));
    let named =
        named.map(|name| model.overlay.duty(name).map(|text| Duty { name: Some(name), text }));
    let own = entry.safety.as_deref().map(|text| Ok(Duty { name: None, text }));
    let duties: Vec<Duty<'a>> = named.chain(own).collect::<StringResult<_>>()?;
    if duties.is_empty()
        && parameters.iter().any(|parameter| parameter.implied == Some(Implied::Stated))
    {
        return Err("it takes raw pointers, so the entry needs `safety` or `duties`".into());
    }
    let notes = form
        .and_then(|form| form.note.as_deref())
        .into_iter()
        .chain(entry.note.as_deref())
        .collect();
    let fit = |stated| callback::fit(model, stated, &parameters, (outcome, &signature.result));
    let callback = entry.callback.as_ref().map(fit).transpose()?;
    Ok(Call {
        variant: variant.map(|(word, _)| word),
        parameters,
        outcome,
        duties,
        notes,
        callback,
    })
}

fn parameters<'a>(fitting: &Fitting<'a>) -> StringResult<Vec<Parameter<'a>>> {
    let roles = fitting.finish()?;
    let needs_elements =
        |role: &Role<'a>, id| matches!(role, Role::Count { of, nonzero: true } if of.contains(&id));
    let parameters = fitting.ids().zip(&roles).map(|(id, (role, element))| {
        let (ty, underlying) = (&fitting.declaration(id).ty, fitting.ty(id));
        let is_needed = roles.iter().any(|(role, _)| needs_elements(role, id));
        let direction = implied::direction(role, underlying);
        let min_length = if is_needed { MinLength::One } else { MinLength::Zero };
        let nullable = implied::is_nullable(role, underlying, min_length);
        let implied = implied::duty(fitting.model, role, element.as_ref().unwrap_or(ty));
        Parameter {
            id,
            ty,
            role: role.clone(),
            element: element.clone(),
            direction,
            nullable,
            is_omissible: nullable,
            implied,
        }
    });
    Ok(parameters.collect())
}

fn outcome<'a>(
    model: &Model,
    signature: &Signature,
    returns: Option<Returns>,
    parameters: &[Parameter<'a>],
) -> StringResult<Outcome<'a>> {
    let (registry, result) = (model.registry(), &signature.result);
    let status = parameters
        .iter()
        .find(|parameter| parameter.role == Role::Status)
        .map(|parameter| parameter.id);
    let is_address = registry
        .underlying(result)
        .pointee()
        .is_some_and(|(to, read_only)| to.is_void() && !read_only);
    let is_status =
        registry.primitive_of(result) == Some(Primitive::Int { bits: 32, signed: true });
    match (status, returns) {
        (Some(status), None) if model.is_handle(result) || is_address => {
            Ok(Outcome::Created { status, also_on_failure: false })
        }
        (Some(status), Some(Returns::AlsoOnFailure)) if model.is_handle(result) => {
            Ok(Outcome::Created { status, also_on_failure: true })
        }
        (None, None) if is_status => Ok(Outcome::Status),
        (None, None) if result.is_void() => Ok(Outcome::Nothing),
        (None, Some(Returns::Allocation)) if is_address => Ok(Outcome::Allocation),
        (None, Some(Returns::Address)) if is_address => Ok(Outcome::Address),
        _ => Err(format!("the meaning of its result `{result}` is not known")),
    }
}
