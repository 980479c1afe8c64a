//! Writes a wrapper's doc comment, from the roles of its parameters.

use super::{
    safety::{self, code},
    signature::{is_taken, taken_as},
};
use crate::{
    emit::{
        docs::Docs,
        markdown::{self, enumerate},
    },
    plan::{
        module::Command,
        provenance::Provenance,
        wrapper::{
            Count, Creation, Form, FormKind, Handle, HostMemory, Id, Param, Pass, RegionUnit,
            Returned, TransferRegion,
        },
    },
};
use proc_macro2::Ident;

pub fn describe(command: &Command<'_>, form: &Form<'_>) -> Docs {
    let link = markdown::linked(command.name, command.reference.as_deref());
    let mut docs =
        Docs::summarized(command.meaning.summary, format!("Calls {link}{}.", manner(form)));
    docs.prototype(command.name, command.signature);
    let notes = form
        .params
        .iter()
        .flat_map(|param| notes(form, param))
        .chain(of_kind(form))
        .chain(result(form))
        .chain(form.notes.iter().map(|note| markdown::plain(note)));
    docs.bullets(notes);
    if command.owner.core.is_some() || command.requirement.deprecated_in.is_some() {
        let provenance = Provenance {
            owners: vec![&command.owner.name],
            deprecated_in: command.requirement.deprecated_in,
            ..Provenance::default()
        };
        docs.paragraph(markdown::origin(&provenance));
    }
    let taken = form.params.iter().filter(|param| is_taken(param));
    docs.parameters(taken.map(|param| parameter(command, param)));
    docs.errors(&command.meaning.statuses);
    safety::describe(&mut docs, command, form);
    docs
}

/// The name and the summary of a wrapper's parameter.
pub fn parameter<'a>(command: &Command<'a>, param: &Param<'_>) -> (Ident, Option<&'a str>) {
    (taken_as(param), command.meaning.parameters[param.id.position].1)
}

fn method(name: &str) -> String {
    format!("[`{name}`](Self::{name})")
}

/// The words that tell a form from the others of its command.
fn manner(form: &Form<'_>) -> String {
    match (&form.kind, &form.outcome) {
        (FormKind::Blocking { .. }, _) => {
            " with a slice, and blocks until the transfer is done".into()
        }
        (FormKind::Transfer { .. }, _) => " with a raw pointer, blocking or not".into(),
        (FormKind::NullData(at), _) => format!(" with a size and a null {}", code(form, *at)),
        (FormKind::Host { memory: HostMemory::None, .. }, _) => " without host memory".into(),
        (FormKind::HostPointer(_), _) => " with host memory that the driver may keep".into(),
        (FormKind::Host { .. }, _) => " with a slice that the driver copies".into(),
        (_, Returned::Query { .. }) => " with a typed key from an `info` module".into(),
        (_, Returned::Reply(reply)) => format!(" to fill {}", code(form, reply.memory)),
        (_, Returned::List { .. }) => " and returns all that it lists".into(),
        _ => String::new(),
    }
}

fn notes(form: &Form<'_>, param: &Param<'_>) -> Vec<String> {
    let name = &param.name;
    let note = match &param.pass {
        Pass::Count(Count { of, nonzero, .. }) => {
            let first = code(form, of[0]);
            let same_length = |at: &Id<'_>| {
                let is_optional = matches!(form[*at].pass, Pass::Slice { optional: true, .. });
                let if_given = if is_optional { ", if given," } else { "" };
                format!("{}{if_given} must be as long as {first}.", code(form, *at))
            };
            let not_empty = nonzero.then(|| format!("{first} must not be empty."));
            return not_empty.into_iter().chain(of[1..].iter().map(same_length)).collect();
        }
        Pass::Constant { name: constant, .. } => format!("`{name}` is `{constant}`."),
        Pass::OptionalOut { is_reserved: true, .. } => {
            format!("`{name}` must be `None`. The specification keeps it for later extensions.")
        }
        Pass::OptionalOut { is_event: true, .. } => {
            format!("`{name}`, if given, receives an event that the caller must release.")
        }
        Pass::OptionalOut { .. } | Pass::Slice { written: true, optional: true, .. } => {
            format!("`{name}`, if given, is written by the driver.")
        }
        Pass::Slice { written: true, .. } => format!("`{name}` is written by the driver."),
        Pass::Padded { min, max, .. } => {
            format!("`{name}` has {min} to {max} elements, and is padded with zeros.")
        }
        Pass::Offsets { into } => {
            format!("`{name}` holds byte offsets into {}.", code(form, *into))
        }
        Pass::Data { length: Some(length) } => format!("`{name}` must have {length} bytes."),
        Pass::PaddedData { lengths } => {
            let lengths: Vec<String> = lengths.iter().map(usize::to_string).collect();
            format!("`{name}` must have {} bytes, and is padded with zeros.", lengths.join(" or "))
        }
        Pass::Bytes { bound: Some(TransferRegion { layout, unit }), .. } => {
            let units = match unit {
                RegionUnit::Bytes { .. } => {
                    "Pitches, and the first number of each origin and of the region, count bytes"
                }
                RegionUnit::Pixels { .. } => {
                    "Origin and region count pixels, and pitches count bytes"
                }
            };
            format!(
                "`{name}` must cover {} at the given pitches. {units}, not elements of `{name}`.",
                code(form, layout.region)
            )
        }
        Pass::Handle(Handle::Nullable) => {
            format!("A null `{name}` is passed on, and leaves the choice to the driver.")
        }
        Pass::Null if matches!(form.kind, FormKind::Only) => format!("`{name}` is null."),
        Pass::Properties { list, nonempty } => {
            let empty =
                if *nonempty { "and must not be empty" } else { "and `&[]` asks for the defaults" };
            format!("`{name}` is a [`properties::{list}Properties`] or raw words, {empty}.")
        }
        Pass::Input => format!("`{name}` is what the key takes: `&()` if it takes nothing."),
        _ => return Vec::new(),
    };
    vec![note]
}

fn of_kind(form: &Form<'_>) -> Option<String> {
    match &form.kind {
        FormKind::Blocking { from_ptr } => {
            Some(format!("For a transfer that does not block, use {}.", method(from_ptr)))
        }
        FormKind::Host { memory: HostMemory::None, from_slice, from_ptr, .. } => Some(format!(
            "Flags that ask for host memory are refused: use {} or {}.",
            method(from_slice),
            method(from_ptr)
        )),
        FormKind::HostPointer(Creation { pointer, flags, .. }) => Some(format!(
            "{} must be non-null exactly when {} asks for host memory.",
            code(form, *pointer),
            code(form, *flags)
        )),
        FormKind::Host { creation: Creation { flags, .. }, from_ptr, .. } => Some(format!(
            "`CL_MEM_COPY_HOST_PTR` is added to {}. Flags such as `CL_MEM_USE_HOST_PTR`, with which \
             the driver would keep the borrow, are refused: use {}.",
            code(form, *flags),
            method(from_ptr)
        )),
        _ => None,
    }
}

fn result(form: &Form<'_>) -> Option<String> {
    let outputs: Vec<String> = form.outputs().map(|(param, _)| code(form, param.id)).collect();
    match form.outcome {
        Returned::Reply(reply) => Some(format!(
            "Returns the size of the reply in bytes. With an empty {} it only asks for that size.",
            code(form, reply.memory)
        )),
        Returned::AlsoOnFailure { .. } => Some(
            "A [`Failure`] may hold an object all the same, which the caller must release.".into(),
        ),
        Returned::Address => Some("Returns null if there is no such address.".into()),
        _ if outputs.is_empty() => None,
        Returned::Status | Returned::Nothing => Some(format!("Returns {}.", enumerate(&outputs))),
        _ => Some(format!("Returns the C function's result, then {}.", enumerate(&outputs))),
    }
}
