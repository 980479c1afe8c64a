//! Works out a wrapper's duties: what its caller must ensure. A wrapper is safe only if it has none.

use super::wrapper::{Duty, Form, FormKind, Pass, Returned};
use clbind_registry::{
    Interface, Model, Query,
    api::{Call, Implied, Parameter, Role},
};

pub fn of<'a>(
    model: &'a Model,
    owner: &Interface,
    call: &Call<'a>,
    form: &Form<'a>,
) -> Vec<Duty<'a>> {
    let (mut handles, mut duties) = (Vec::new(), Vec::new());
    for parameter in &call.parameters {
        match of_parameter(parameter) {
            Some(Duty::LiveHandles(more)) => handles.extend(more),
            duty => duties.extend(duty),
        }
    }
    if !handles.is_empty() {
        let support = match owner.core {
            Some(version) => {
                ((version.major, version.minor) > (1, 0)).then_some(Duty::Version(version))
            }
            None => Some(Duty::DeviceHasExtension),
        };
        duties.splice(..0, [Duty::LiveHandles(handles)].into_iter().chain(support));
    }
    duties.extend(of_kind(&form.kind));
    duties.extend(call.duties.iter().copied().map(Duty::Stated));
    let key = call.parameters.iter().find(|parameter| matches!(parameter.role, Role::Key { .. }));
    let queries = || {
        key.into_iter().flat_map(|key| {
            model.queries().iter().filter(|query| key.ty.name() == Some(&query.key_type))
        })
    };
    for query in queries().filter(|query| query.sizes.is_some()) {
        duties.extend(of_buffers(model, form, query));
    }
    let query_keys = queries().map(|query| query.key.as_str());
    duties.extend(conditional(model, query_keys.chain(constants(model, form))));
    duties
}

fn of_parameter<'a>(parameter: &Parameter<'a>) -> Option<Duty<'a>> {
    let id = parameter.id;
    Some(match (parameter.implied.as_ref()?, &parameter.role) {
        (Implied::LiveHandles, _) => Duty::LiveHandles(vec![id]),
        (Implied::ValidContents { members, .. }, _) => {
            Duty::Contents { of: id, members: members.clone() }
        }
        (Implied::ValidProperties, _) => Duty::Properties(id),
        (Implied::LateCallback, Role::Callback { user_data, .. }) => {
            Duty::Callback { function: id, user_data: *user_data }
        }
        // A form with a slice blocks or copies, so it has no duty. The other forms get theirs from their
        // `FormKind`.
        (Implied::KeptUntilComplete | Implied::KeptByObject, _) => return None,
        (Implied::Stated | Implied::LateCallback, _) => Duty::StatedElsewhere,
    })
}

fn of_kind<'a>(kind: &FormKind<'a>) -> Option<Duty<'a>> {
    match *kind {
        FormKind::Transfer { pointer, size, blocking } => {
            Some(Duty::Transfer { pointer, size, blocking })
        }
        FormKind::HostPointer(creation) => Some(Duty::HostPointer(creation.pointer)),
        FormKind::Only
        | FormKind::Blocking { .. }
        | FormKind::NullData(_)
        | FormKind::Host { .. } => None,
    }
}

/// The duties for a query whose reply is pointers to the caller's buffers. The driver fills those to the sizes that it
/// last reported.
fn of_buffers<'a>(model: &Model, form: &Form<'a>, query: &'a Query) -> Vec<Duty<'a>> {
    let room = match form.outcome {
        Returned::Reply(reply) => Some(Duty::ReplyBuffers { room: reply.memory, query }),
        _ => None,
    };
    let is_stated = model.constant_duties(&query.key).next().is_some();
    room.into_iter().chain((!is_stated).then_some(Duty::StableSizes(query))).collect()
}

/// The property keys and memory flags that the form can be given.
fn constants<'a>(model: &'a Model, form: &Form<'a>) -> Vec<&'a str> {
    let takes = |name: &str| {
        form.params
            .iter()
            .any(|param| matches!(param.pass, Pass::Properties { list, .. } if list == name))
    };
    let lists = model.property_lists().iter().filter(|list| takes(&list.name));
    let flags = matches!(form.kind, FormKind::HostPointer(_)).then(|| model.retaining_flags());
    let keys = lists.flat_map(|list| &list.keys).map(|property| property.key.as_str());
    flags.into_iter().flatten().chain(keys).collect()
}

/// The duties that come with any of `constants`. Each is stated once, with all the constants that have it.
fn conditional<'a>(model: &'a Model, constants: impl Iterator<Item = &'a str>) -> Vec<Duty<'a>> {
    let brought = constants
        .flat_map(|constant| model.constant_duties(constant).map(move |text| (text, constant)));
    let by_constants =
        grouped(grouped(brought).into_iter().map(|(text, constants)| (constants, text)));
    by_constants.into_iter().map(|(constants, texts)| Duty::With { constants, texts }).collect()
}

/// The values of each key, with the keys in the order in which they come first.
fn grouped<K: PartialEq, V>(pairs: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|group| group.0 == key) {
            Some(group) => group.1.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}
