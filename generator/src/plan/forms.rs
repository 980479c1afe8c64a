//! Turns a command's roles into its wrappers.

use super::{
    duties,
    fit::{Fit, Fitting, Split},
    modules::Command,
    needs,
    wrapper::{Bound, Form, Handle, HostMemory, Outcome, Param, Pass, Purpose, Unit},
};
use crate::{names, support};
use clbind_registry::{
    Definition, Model,
    c::Primitive,
    overlay::{self, Returns, Role},
};
use std::collections::{BTreeMap, HashSet};

/// `table` holds the names of the commands that share the wrapper's table.
pub fn plan<'a>(
    model: &'a Model,
    command: &Command<'a>,
    entry: &'a overlay::Command,
    table: &HashSet<&str>,
) -> Fit<Vec<Form<'a>>> {
    let name = entry
        .name
        .clone()
        .unwrap_or_else(|| names::wrapper(command.name, command.owner, model.overlay()));
    let mut forms = with_roles(model, command, entry, None, name.clone())?;
    for (suffix, further) in &entry.forms {
        let planned = with_roles(model, command, entry, Some(further), format!("{name}_{suffix}"));
        forms.extend(planned.map_err(|cause| format!("in the form `{suffix}`, {cause}"))?);
    }
    forms.iter().try_for_each(|form| check(model, form, table))?;
    Ok(forms)
}

/// The wrappers that the entry's roles give, with those of `further` in their place.
fn with_roles<'a>(
    model: &'a Model,
    command: &Command<'a>,
    entry: &'a overlay::Command,
    further: Option<&'a overlay::Form>,
    name: String,
) -> Fit<Vec<Form<'a>>> {
    let roles: BTreeMap<&String, &Role> =
        entry.params.iter().chain(further.iter().flat_map(|form| &form.params)).collect();
    let mut fitting = Fitting::new(model, &command.signature.params);
    for (name, role) in &roles {
        fitting.apply(name, role)?;
    }
    let passes = fitting.finish()?;
    let declared = &command.signature.params;
    let rust_names = names::distinct(declared.iter().map(|param| &param.name), names::parameter);
    let params: Vec<Param<'a>> = declared
        .iter()
        .zip(rust_names)
        .zip(passes)
        .map(|((param, name), pass)| Param { name, ty: &param.ty, pass })
        .collect();
    let has_own_result =
        fitting.outcome.is_some() || matches!(fitting.split, Some(Split::Query { .. }));
    let outcome = outcome(model, command, entry.returns, &params)?;
    let returns_more =
        params.iter().any(|param| matches!(param.pass, Pass::Out { optional: false }));
    if has_own_result
        && (!matches!(outcome, Outcome::Status)
            || returns_more
            || (fitting.outcome.is_some() && fitting.split.is_some()))
    {
        return Err("a query, reply or list must be all that the command returns".into());
    }
    if matches!(outcome, Outcome::AlsoOnFailure { .. }) && returns_more {
        return Err("`also_on_failure` does not go with `out`".into());
    }
    let named = entry.duties.iter().chain(further.iter().flat_map(|form| &form.duties));
    let stated =
        named.map(|name| model.overlay().duty(name)).chain(entry.safety.as_deref().map(Ok));
    let stated: Vec<&str> = stated.collect::<Fit<_>>()?;
    let is_raw = |param: &Param<'_>| match &param.pass {
        Pass::Slice { element, written: false, .. } => {
            model.registry().underlying(element).pointee().is_some()
        }
        pass => matches!(pass, Pass::Handle(Handle::Foreign)),
    };
    if stated.is_empty()
        && (roles.values().any(|role| matches!(role, Role::Pointer { .. }))
            || params.iter().any(is_raw))
    {
        return Err("it takes raw pointers, so the entry needs `safety` or `duties`".into());
    }
    let base = Form {
        name,
        params,
        outcome: fitting.outcome.unwrap_or(outcome),
        purpose: Purpose::Only,
        notes: further
            .and_then(|form| form.note.as_deref())
            .into_iter()
            .chain(entry.note.as_deref())
            .collect(),
        duties: Vec::new(),
    };
    let object = match fitting.split {
        Some(Split::Query { object, .. }) => Some(object),
        _ => None,
    };
    let mut forms = split(base, fitting.split);
    for form in &mut forms {
        form.duties = duties::of(model, command.owner, form, object, &stated);
    }
    Ok(forms)
}

fn outcome<'a>(
    model: &Model,
    command: &Command<'_>,
    returns: Option<Returns>,
    params: &[Param<'_>],
) -> Fit<Outcome<'a>> {
    let registry = model.registry();
    let result = &command.signature.result;
    let status = params.iter().position(|param| matches!(param.pass, Pass::Status));
    let is_handle = registry.definition_of(result) == Some(&Definition::Handle);
    let is_address = registry
        .underlying(result)
        .pointee()
        .is_some_and(|(to, read_only)| to.is_void() && !read_only);
    let is_status = result.name().and_then(|name| registry.primitive(name))
        == Some(Primitive::Int { bits: 32, signed: true });
    match (status, returns) {
        (Some(status), None) if is_handle || is_address => {
            Ok(Outcome::Created { status, is_handle })
        }
        (Some(status), Some(Returns::AlsoOnFailure)) if is_handle => {
            Ok(Outcome::AlsoOnFailure { status })
        }
        (None, None) if is_status => Ok(Outcome::Status),
        (None, None) if result.is_void() => Ok(Outcome::Nothing),
        (None, Some(Returns::Allocation)) if is_address => Ok(Outcome::Allocation),
        (None, Some(Returns::Address)) if is_address => Ok(Outcome::Address),
        _ => Err(format!("the meaning of its result `{result}` is not known")),
    }
}

fn split<'a>(base: Form<'a>, split: Option<Split<'a>>) -> Vec<Form<'a>> {
    let named = |suffix: &str| format!("{}{suffix}", base.name);
    let form = |suffix: &str, purpose: Purpose<'a>, changes: &[(Option<usize>, Pass<'a>)]| {
        let mut form = Form { name: named(suffix), purpose, ..base.clone() };
        for (at, pass) in changes {
            at.iter().for_each(|at| form.params[*at].pass = pass.clone());
        }
        form
    };
    let host = |pointer, flags, size, slice: HostMemory<'a>| {
        let purpose = |memory| Purpose::Host {
            memory,
            pointer,
            flags,
            from_slice: named("_from_slice"),
            from_ptr: named("_from_ptr"),
        };
        vec![
            form(
                "",
                purpose(HostMemory::None),
                &[(Some(pointer), Pass::Null), (size, Pass::Value)],
            ),
            form("_from_slice", purpose(slice), &[]),
            form(
                "_from_ptr",
                Purpose::HostPointer { pointer, flags },
                &[(Some(pointer), Pass::Pointer { optional: true }), (size, Pass::Value)],
            ),
        ]
    };
    match split {
        None => vec![base],
        Some(Split::Transfer { pointer, size, blocking }) => vec![
            form(
                "",
                Purpose::Blocking { from_ptr: named("_ptr") },
                &[(Some(blocking), Pass::True)],
            ),
            form(
                "_ptr",
                Purpose::Transfer { pointer, size, blocking },
                &[(Some(pointer), Pass::Pointer { optional: false }), (size, Pass::Value)],
            ),
        ],
        Some(Split::NullData { pointer, size, suffix }) => {
            let null = form(
                &format!("_{suffix}"),
                Purpose::NullData(pointer),
                &[(Some(pointer), Pass::Null), (Some(size), Pass::Value)],
            );
            vec![base, null]
        }
        Some(Split::HostBuffer { pointer, flags, size }) => {
            host(pointer, flags, Some(size), HostMemory::Buffer)
        }
        Some(Split::HostPointer { pointer, flags }) => {
            vec![form("", Purpose::HostPointer { pointer, flags }, &[])]
        }
        Some(Split::HostImage { pointer, flags, format, shape, constructor }) => {
            host(pointer, flags, None, HostMemory::Image { format, shape, constructor })
        }
        Some(Split::Query { object, supplied: supplied @ [key, size, value, size_ret] }) => {
            let input = base.params.iter().position(|param| matches!(param.pass, Pass::Input));
            let into = form(
                "_into",
                Purpose::Only,
                &[(Some(key), Pass::Value), (Some(value), Pass::Room), (input, Pass::InputWords)],
            );
            vec![
                Form { outcome: Outcome::Query { object, supplied }, ..base },
                Form { outcome: Outcome::Reply { supplied: [size, value, size_ret] }, ..into },
            ]
        }
    }
}

/// Refuses a form that would not compile.
fn check(model: &Model, form: &Form<'_>, table: &HashSet<&str>) -> Fit<()> {
    let count =
        |test: fn(&Pass<'_>) -> bool| form.params.iter().filter(|param| test(&param.pass)).count();
    if count(|pass| matches!(pass, Pass::Input))
        > usize::from(matches!(form.outcome, Outcome::Query { .. }))
    {
        return Err("`input` goes with a query, once".into());
    }
    for param in &form.params {
        if let Pass::Bytes { bound: Some(Bound { unit: Unit::Pixels { query, .. }, .. }), .. } =
            &param.pass
            && !(table.contains(query) && *query == support::IMAGE_QUERY)
        {
            return Err(format!("its table has no `{query}` that describes images"));
        }
    }
    form.support().into_iter().try_for_each(|file| needs::check(model, file))
}
