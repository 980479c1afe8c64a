//! The form with a closure that stands beside a wrapper with a callback.

use super::{
    forms::Subject,
    types::{Function, Rust, Types},
    wrapper::{Form, Id, Outcome, Pass},
};
use crate::names;
use clbind_registry::{
    Definition, Model, Version,
    api::{Call, Role},
    c::{Declaration, Parsed, Signature, Type},
    overlay::{self, Called},
};
use std::collections::HashSet;

const SET_EVENT_CALLBACK: &str = "clSetEventCallback";
const EVENT_INFO: &str = "clGetEventInfo";
const RELEASE_EVENT: &str = "clReleaseEvent";

pub struct Closure<'a> {
    pub name: String,
    /// The wrapper that it calls.
    pub base: Form<'a>,
    pub callback: Id<'a>,
    pub carrier: Carrier<'a>,
    pub life: Life<'a>,
    /// The callback, and its parameter that has the carrier.
    pub function: Function,
    pub user_data: String,
    pub arguments: Vec<Argument>,
    /// The core version of the further commands that it calls.
    pub needs_version: Option<Version>,
}

/// How the closure's address reaches the callback.
pub enum Carrier<'a> {
    UserData(Id<'a>),
    /// In a block that the driver copies, with the handles of some buffers at some offsets.
    Block {
        block: Id<'a>,
        offsets: Id<'a>,
        buffers: Id<'a>,
    },
}

pub enum Life<'a> {
    Once,
    /// With the command's event, and the table's commands that watch, query and release one, if it has them.
    IfRun(Option<(Id<'a>, [&'a str; 3])>),
    /// With the command that reports the object's end, if the table has it.
    UntilDestroyed(Option<&'a str>),
    BeforeReturn,
}

/// What the closure is given.
pub enum Argument {
    Value {
        name: String,
        ty: Rust,
    },
    Text(String),
    Array {
        name: String,
        element: Rust,
        length: String,
    },
    /// The addresses of the buffers in a block.
    Buffers,
}

pub fn plan<'a>(
    &Subject { model, table, signature: command, .. }: &Subject<'a, '_>,
    stated: &'a overlay::Callback,
    call: &Call<'a>,
    base: &Form<'a>,
) -> Parsed<Closure<'a>> {
    let mut callbacks =
        call.parameters.iter().filter(|parameter| matches!(parameter.role, Role::Callback { .. }));
    let (Some(callback), None) = (callbacks.next(), callbacks.next()) else {
        return Err("`callback` is for a command with one callback".into());
    };
    let function = model
        .registry()
        .underlying(callback.ty)
        .pointee()
        .map(|(to, _)| model.registry().underlying(to));
    let Some(Type::Function(signature)) = function else {
        return Err("its callback is no function".into());
    };
    let carrier = match callback.role {
        Role::Callback { user_data: Some(user_data), .. } => Carrier::UserData(user_data),
        _ => block(model, call, base)
            .filter(|_| signature.params.len() == 1)
            .ok_or("its callback has no user data")?,
    };
    let is_user_data = |param: &Declaration| {
        param.ty.pointee().is_some_and(|(to, read_only)| to.is_void() && !read_only)
    };
    let named =
        signature.params.iter().position(|param| param.name == "user_data" && is_user_data(param));
    let position = named
        .or_else(|| signature.params.iter().rposition(is_user_data))
        .filter(|_| signature.result.is_void());
    let position = position.ok_or("its callback must take a `void *` and return nothing")?;
    let rust_names =
        names::distinct(signature.params.iter().map(|param| param.name.as_str()), names::parameter);
    let mut arguments = arguments(model, stated, signature, &rust_names, position)?;
    arguments.extend(matches!(carrier, Carrier::Block { .. }).then_some(Argument::Buffers));
    let life = life(model, table, stated, base, &command.result)?;
    let hook = match life {
        Life::IfRun(hooks) => hooks.map(|(_, [set, ..])| set),
        Life::UntilDestroyed(hook) => hook,
        _ => None,
    };
    if matches!(carrier, Carrier::Block { .. }) && !matches!(life, Life::Once | Life::IfRun(_)) {
        return Err("a callback without user data must be called once".into());
    }
    Ok(Closure {
        name: format!("{}_closure", base.name),
        base: base.clone(),
        callback: callback.id,
        carrier,
        life,
        user_data: rust_names[position].clone(),
        function: Types::outside_sys(model).with_names(signature, rust_names),
        arguments,
        needs_version: hook
            .and_then(|hook| model.requirements(hook).filter_map(|(owner, _)| owner.core).min()),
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
    let buffers = call
        .parameters
        .iter()
        .find(|parameter| parameter.role.count() == Some(count) && is_handles(parameter.id))?
        .id;
    matches!(base[block].pass, Pass::Data { length: None }).then_some(Carrier::Block {
        block,
        offsets,
        buffers,
    })
}

fn arguments(
    model: &Model,
    stated: &overlay::Callback,
    signature: &Signature,
    names: &[String],
    user_data: usize,
) -> Parsed<Vec<Argument>> {
    let (types, registry) = (Types::outside_sys(model), model.registry());
    let find = |name: &String| {
        signature
            .params
            .iter()
            .position(|param| param.name == *name)
            .ok_or_else(|| format!("its callback has no `{name}`"))
    };
    let arrays: Vec<(usize, usize)> = stated
        .counts
        .iter()
        .map(|(array, count)| Ok((find(array)?, find(count)?)))
        .collect::<Parsed<_>>()?;
    let is_passed = |at: &usize| *at != user_data && arrays.iter().all(|(_, count)| count != at);
    let argument = |at: usize| {
        let (name, ty) = (names[at].clone(), &signature.params[at].ty);
        let is_integer = |count: usize| {
            signature.params[count]
                .ty
                .name()
                .and_then(|name| registry.primitive(name))
                .is_some_and(|primitive| primitive.is_integer())
        };
        Ok(
            match (arrays.iter().find(|(array, _)| *array == at), registry.underlying(ty).pointee())
            {
                (Some((_, count)), Some((to, _)))
                    if is_integer(*count) && !model.is_callback(ty) =>
                {
                    let element = if to.is_void() { Rust("u8".into()) } else { types.of(to) };
                    Argument::Array { name, element, length: names[*count].clone() }
                }
                (Some(_), _) => {
                    return Err(format!("`{name}` in its callback is no array with a count"));
                }
                (None, Some((to, true))) if to.name() == Some("char") => Argument::Text(name),
                _ => Argument::Value { name, ty: types.of(ty) },
            },
        )
    };
    (0..names.len()).filter(is_passed).map(argument).collect()
}

fn life<'a>(
    model: &'a Model,
    table: &HashSet<&'a str>,
    stated: &'a overlay::Callback,
    base: &Form<'a>,
    result: &Type,
) -> Parsed<Life<'a>> {
    let has = |name: &str, pointer: &str| {
        let Some(Definition::Command(own)) =
            model.registry().items.get(name).map(|item| &item.definition)
        else {
            return false;
        };
        let own = Type::Pointer { to: Type::Function(own.clone().into()).into(), read_only: false };
        table.contains(name)
            && Declaration::parse(pointer).is_ok_and(|wanted| model.is_same(&own, &wanted.ty))
    };
    let only_result = base.outputs().next().is_none();
    Ok(match (stated.called, &base.outcome) {
        (Called::BeforeReturn, _) => Life::BeforeReturn,
        (Called::Once, _) => Life::Once,
        (Called::IfRun, Outcome::Status) if only_result => {
            let event = base
                .params
                .iter()
                .find(|param| matches!(param.pass, Pass::OptionalOut { is_event: true, .. }));
            let can_watch =
                has(
                    SET_EVENT_CALLBACK,
                    "int32_t (*)(cl_event, int32_t, void (*)(cl_event, int32_t, void *), void *)",
                ) && has(EVENT_INFO, "int32_t (*)(cl_event, uint32_t, size_t, void *, size_t *)")
                    && has(RELEASE_EVENT, "int32_t (*)(cl_event)");
            Life::IfRun(
                event
                    .filter(|_| can_watch)
                    .map(|event| (event.id, [SET_EVENT_CALLBACK, EVENT_INFO, RELEASE_EVENT])),
            )
        }
        (Called::UntilDestroyed, Outcome::Created { is_handle: true, .. }) if only_result => {
            let pointer = format!("int32_t (*)({result}, void (*)({result}, void *), void *)");
            Life::UntilDestroyed(stated.destructor.as_deref().filter(|hook| has(hook, &pointer)))
        }
        _ => return Err("`called` does not fit what the command returns".into()),
    })
}
