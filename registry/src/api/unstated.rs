//! What Khronos's way of naming implies for a handle or a command that has no entry of its own. Overlays that were
//! written before there were such entries rely on this; the built-in one does not.

use super::{
    call::Parameter,
    effects::{Effects, Gift},
    role::Role,
};
use crate::{Model, c::Signature};

const RETAIN: &str = "clRetain";
const RELEASE: &str = "clRelease";

/// The retain and the release of `handle`, if it has a release.
pub fn counting<'a>(model: &'a Model, handle: &str) -> Option<(Option<&'a str>, &'a str)> {
    let find = |start: &str| {
        let mut named = model.command_names().filter(|name| name.starts_with(start));
        named.find(|name| model.sole_handle(name) == Some(handle))
    };
    Some((find(RETAIN), find(RELEASE)?))
}

pub fn effects<'a>(
    model: &'a Model,
    command: &str,
    signature: &'a Signature,
    roles: &[Parameter<'a>],
) -> Effects<'a> {
    let object = roles.iter().find(|own| matches!(own.role, Role::Handle { .. })).map(|own| own.id);
    let gift = |output, ty, is_new: bool| {
        let handle = model.handle_name(ty)?;
        Some(Gift { output, handle, is_owned: is_new && model.counting(handle).is_some() })
    };
    let outputs = roles.iter().filter_map(|own| {
        let is_new = match own.role {
            Role::Out { .. } => true,
            Role::List { .. } => command.starts_with("clCreate"),
            _ => return None,
        };
        gift(Some(own.id), own.ty.pointee()?.0, is_new)
    });
    Effects {
        retains: object.filter(|_| command.starts_with(RETAIN)),
        releases: object.filter(|_| command.starts_with(RELEASE)),
        gives: gift(None, &signature.result, true).into_iter().chain(outputs).collect(),
        ..Effects::default()
    }
}
