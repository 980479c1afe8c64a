//! Gives roles to the parameters that Khronos always names and types alike, such as `errcode_ret`, so that the overlay
//! need not state them.

use super::{
    fit,
    fitting::{Fitting, MinLength},
};
use crate::{
    c::{StringResult, Type},
    facts::{
        references::ParameterId,
        role::{Null, Role},
    },
};

/// Gives a conventional role to each parameter that has none from the overlay, if a convention covers it.
pub fn apply(fitting: &mut Fitting<'_>) -> StringResult<()> {
    for (name, ty, role) in [
        ("errcode_ret", "int32_t *", Role::Status),
        ("event", "cl_event *", Role::Out { optional: true }),
    ] {
        if let Some(id) = unassigned(fitting, name, ty) {
            fitting.set(id, role, Some(fitting.element(id, None)?))?;
        }
    }
    if let Some(id) = unassigned(fitting, "event_wait_list", "const cl_event *") {
        let count = fitting.count("num_events_in_wait_list", id, MinLength::Zero)?;
        let role = Role::Slice { count, optional: false, written: false };
        fitting.set(id, role, Some(fitting.element(id, None)?))?;
    }
    query(fitting)?;
    for id in fitting.ids() {
        let role = match fitting.ty(id) {
            _ if fitting.has_role(id) => continue,
            _ if fitting.model.is_bool(&fitting.declaration(id).ty) => Role::Boolean,
            ty if fitting.model.is_handle(ty) => Role::Handle { null: Null::Invalid },
            Type::Named(_) => Role::Value,
            _ => continue,
        };
        fitting.set(id, role, None)?;
    }
    Ok(())
}

fn query(fitting: &mut Fitting<'_>) -> StringResult<()> {
    let parts = [
        ("param_name", "uint32_t"),
        ("param_value_size", "size_t"),
        ("param_value", "void *"),
        ("param_value_size_ret", "size_t *"),
    ];
    let [Some(key), Some(size), Some(value), Some(size_ret)] =
        parts.map(|(name, ty)| unassigned(fitting, name, ty))
    else {
        return Ok(());
    };
    let key_type =
        fitting.declaration(key).ty.name().filter(|name| fitting.model.registry().is_type(name));
    let key_type = key_type.ok_or("`param_name` needs a type of its own")?;
    fitting.set(key, Role::Key { key_type }, None)?;
    let reply = fit::reply(fitting, value, [size.name, size_ret.name], Some(key))?;
    fitting.set(value, reply, None).map(drop)
}

/// The parameter of this name and type, if it has no role yet.
fn unassigned<'a>(fitting: &Fitting<'a>, name: &str, ty: &str) -> Option<ParameterId<'a>> {
    fitting
        .ids()
        .find(|id| id.name == name)
        .filter(|id| !fitting.has_role(*id) && fitting.typed(name, ty).is_ok())
}
