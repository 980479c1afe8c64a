//! What the caller of a wrapper must ensure. A wrapper is safe only if that is nothing.

use super::{
    ctypes::{holds_addresses, is_handle, members},
    wrapper::{Duty, Form, Handle, HostMemory, Outcome, Param, Pass, Purpose},
};
use clbind_registry::{
    Interface, Model, Query,
    c::{Member, Type},
};

/// `stated` holds the overlay's duties for the form, and `object` the key type of a query.
pub fn of<'a>(
    model: &'a Model,
    owner: &Interface,
    form: &Form<'a>,
    object: Option<&str>,
    stated: &[&'a str],
) -> Vec<Duty<'a>> {
    let (mut handles, mut duties) = (Vec::new(), Vec::new());
    for (at, param) in form.params.iter().enumerate() {
        match of_parameter(model, at, param) {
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
    duties.extend(of_purpose(&form.purpose));
    duties.extend(stated.iter().copied().map(Duty::Stated));
    let queries = || model.queries().iter().filter(|query| Some(query.key_type.as_str()) == object);
    duties.extend(
        queries()
            .filter(|query| query.sizes.is_some())
            .flat_map(|query| of_buffers(model, form, query)),
    );
    let keys = object.into_iter().flat_map(|_| queries()).map(|query| query.key.as_str());
    duties.extend(conditional(model, keys.chain(constants(model, form))));
    duties
}

/// There is no wildcard here, so that a new pass cannot be safe by oversight.
fn of_parameter<'a>(model: &'a Model, at: usize, param: &Param<'a>) -> Option<Duty<'a>> {
    let read = |ty: &Type| match ty {
        _ if is_handle(model, ty) => Some(Duty::LiveHandles(vec![at])),
        _ if holds_addresses(model, ty) => {
            Some(Duty::Contents { at, members: address_members(model, ty) })
        }
        _ => None,
    };
    match &param.pass {
        Pass::Handle(Handle::Required | Handle::Optional | Handle::Nullable) => {
            Some(Duty::LiveHandles(vec![at]))
        }
        Pass::Handle(Handle::Foreign) | Pass::Pointer { .. } => Some(Duty::StatedElsewhere),
        Pass::Slice { element, written: false, .. }
            if model.registry().underlying(element).pointee().is_some() =>
        {
            Some(Duty::StatedElsewhere)
        }
        Pass::Value => read(param.ty),
        Pass::Reference { element, .. } | Pass::Slice { element, written: false, .. } => {
            read(element)
        }
        Pass::Properties { .. } => Some(Duty::Properties(at)),
        Pass::Callback { user_data, .. } => Some(Duty::Callback { at, user_data: *user_data }),
        // Numbers, text and plain data, which the driver reads within a checked length.
        Pass::Flags
        | Pass::Bool
        | Pass::Array { .. }
        | Pass::Padded { .. }
        | Pass::String { .. }
        | Pass::Strings
        | Pass::Buffers { .. }
        | Pass::Offsets { .. }
        | Pass::Data { .. }
        | Pass::PaddedData { .. }
        | Pass::Bytes { .. }
        | Pass::Input
        | Pass::InputWords
        | Pass::Key => None,
        // Memory that the driver only fills.
        Pass::Out { .. } | Pass::Slice { written: true, .. } | Pass::Room => None,
        // What the wrapper supplies itself.
        Pass::Constant(_)
        | Pass::True
        | Pass::Null
        | Pass::Zero
        | Pass::Count { .. }
        | Pass::Lengths
        | Pass::SizeOf(_)
        | Pass::Supplied
        | Pass::Status => None,
    }
}

fn of_purpose<'a>(purpose: &Purpose<'a>) -> Option<Duty<'a>> {
    match *purpose {
        Purpose::Transfer { pointer, size, blocking } => {
            Some(Duty::Transfer { pointer, size, blocking })
        }
        Purpose::HostPointer { pointer, .. } => Some(Duty::HostPointer(pointer)),
        Purpose::Only
        | Purpose::Blocking { .. }
        | Purpose::NullData(_)
        | Purpose::Host {
            memory: HostMemory::None | HostMemory::Buffer | HostMemory::Image { .. },
            ..
        } => None,
    }
}

/// The driver writes through pointers in the reply's memory, as much as it last announced.
fn of_buffers<'a>(model: &Model, form: &Form<'a>, query: &'a Query) -> Vec<Duty<'a>> {
    let room = match form.outcome {
        Outcome::Reply { supplied } => Some(Duty::ReplyBuffers { room: supplied[1], query }),
        _ => None,
    };
    let is_stated = model.overlay().constant_duties(&query.key).next().is_some();
    room.into_iter().chain((!is_stated).then_some(Duty::StableSizes(query))).collect()
}

fn address_members(model: &Model, ty: &Type) -> Vec<String> {
    let fields = members(model, ty).into_iter().flatten().flat_map(Member::fields);
    fields
        .filter(|field| holds_addresses(model, &field.ty))
        .map(|field| field.name.clone())
        .collect()
}

/// The property keys and memory flags that the form can be given.
fn constants<'a>(model: &'a Model, form: &Form<'a>) -> Vec<&'a str> {
    let takes = |name: &str| {
        form.params
            .iter()
            .any(|param| matches!(param.pass, Pass::Properties { list, .. } if list == name))
    };
    let lists = model.property_lists().iter().filter(|list| takes(&list.name));
    let flags =
        matches!(form.purpose, Purpose::HostPointer { .. }).then(|| model.retaining_flags());
    flags
        .into_iter()
        .flatten()
        .chain(lists.flat_map(|list| &list.keys).map(|property| property.key.as_str()))
        .collect()
}

/// Each duty of these constants once, with all that bring it.
fn conditional<'a>(model: &'a Model, constants: impl Iterator<Item = &'a str>) -> Vec<Duty<'a>> {
    let brought = constants.flat_map(|constant| {
        model.overlay().constant_duties(constant).map(move |text| (text, constant))
    });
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
