//! A wrapper's documentation, from the roles of its parameters.

use super::docs::{self, Docs, enumerate};
use crate::plan::{
    Command,
    wrapper::{Form, HostMemory, Outcome, Param, Pass, Purpose},
};

pub fn describe(command: &Command<'_>, form: &Form<'_>) -> Docs {
    let link = docs::linked(command.name, command.reference.as_deref());
    let mut docs = Docs::new(format!("Calls {link}{}.", summary(form)));
    docs.prototype(command.name, command.signature);
    let notes = form
        .params
        .iter()
        .flat_map(|param| notes(form, param))
        .chain(purpose(form))
        .chain(result(form));
    docs.bullets(&notes.collect::<Vec<_>>());
    if command.owner.core.is_some() || command.requirement.deprecated_in.is_some() {
        docs.paragraph(docs::since(command.owner, command.requirement));
    }
    if form.is_unsafe() {
        docs.paragraph("# Safety").bullets(&safety(command, form));
    }
    docs
}

fn code(form: &Form<'_>, at: usize) -> String {
    format!("`{}`", form.params[at].name)
}

fn method(name: &str) -> String {
    format!("[`{name}`](Self::{name})")
}

fn summary(form: &Form<'_>) -> String {
    match (&form.purpose, &form.outcome) {
        (Purpose::Blocking { .. }, _) => {
            " with a slice, and blocks until the transfer is done".into()
        }
        (Purpose::Transfer { .. }, _) => " with a raw pointer, blocking or not".into(),
        (Purpose::NullData(at), _) => format!(" with a size and a null {}", code(form, *at)),
        (Purpose::Host { memory: HostMemory::None, .. }, _) => " without host memory".into(),
        (Purpose::Host { memory: HostMemory::Pointer, .. }, _) => {
            " with host memory that the driver may keep".into()
        }
        (Purpose::Host { .. }, _) => " with a slice that the driver copies".into(),
        (_, Outcome::Query { .. }) => " with a typed key from an `info` module".into(),
        (_, Outcome::Reply { supplied }) => format!(" to fill {}", code(form, supplied[1])),
        (_, Outcome::List { .. }) => " and returns all that it lists".into(),
        _ => String::new(),
    }
}

fn notes(form: &Form<'_>, param: &Param<'_>) -> Vec<String> {
    let name = &param.name;
    let note = match &param.pass {
        Pass::Count { of, nonzero } => {
            let first = code(form, of[0]);
            let same_length = |at: &usize| {
                let if_given =
                    if form.params[*at].pass.is_optional_slice() { ", if given," } else { "" };
                format!("{}{if_given} must be as long as {first}.", code(form, *at))
            };
            return nonzero
                .then(|| format!("{first} must not be empty."))
                .into_iter()
                .chain(of[1..].iter().map(same_length))
                .collect();
        }
        Pass::Constant(constant) => format!("`{name}` is `{constant}`."),
        Pass::Out { optional: true }
            if param.ty.pointee().is_some_and(|(to, _)| to.name() == Some("cl_event")) =>
        {
            format!("`{name}`, if given, receives an event that the caller must release.")
        }
        Pass::Out { optional: true } | Pass::Slice { written: true, optional: true, .. } => {
            format!("`{name}`, if given, is written by the driver.")
        }
        Pass::Slice { written: true, .. } => format!("`{name}` is written by the driver."),
        Pass::Padded { min, max } => {
            format!("`{name}` has {min} to {max} elements, and is padded with zeros.")
        }
        Pass::Offsets { into } => {
            format!("`{name}` holds byte offsets into {}.", code(form, *into))
        }
        Pass::Data { length: Some(length) } => format!("`{name}` must have {length} bytes."),
        Pass::Bytes { bound: Some(bound), .. } => {
            format!("`{name}` must cover {} at the given pitches.", code(form, bound.region))
        }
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

fn purpose(form: &Form<'_>) -> Option<String> {
    match &form.purpose {
        Purpose::Blocking { from_ptr } => {
            Some(format!("For a transfer that does not block, use {}.", method(from_ptr)))
        }
        Purpose::Host { memory: HostMemory::None, from_slice, from_ptr, .. } => Some(format!(
            "Flags that ask for host memory are refused: use {} or {}.",
            method(from_slice),
            method(from_ptr)
        )),
        Purpose::Host { memory: HostMemory::Pointer, pointer, flags, .. } => Some(format!(
            "{} must be non-null exactly when {} asks for host memory.",
            code(form, *pointer),
            code(form, *flags)
        )),
        Purpose::Host { flags, from_ptr, .. } => Some(format!(
            "`CL_MEM_COPY_HOST_PTR` is added to {}. Flags such as `CL_MEM_USE_HOST_PTR`, with which the driver would keep the borrow, are refused: use {}.",
            code(form, *flags),
            method(from_ptr)
        )),
        _ => None,
    }
}

fn result(form: &Form<'_>) -> Option<String> {
    let outputs = (0..form.params.len())
        .filter(|at| matches!(form.params[*at].pass, Pass::Out { optional: false }));
    let outputs: Vec<String> = outputs.map(|at| code(form, at)).collect();
    match form.outcome {
        Outcome::Reply { supplied } => Some(format!(
            "Returns the size of the reply in bytes. With an empty {} it only asks for that size.",
            code(form, supplied[1])
        )),
        Outcome::AlsoOnFailure { .. } => Some(
            "A [`Failure`] may hold an object all the same, which the caller must release.".into(),
        ),
        Outcome::Address => Some("Returns null if there is no such address.".into()),
        _ if outputs.is_empty() => None,
        Outcome::Status | Outcome::Nothing => Some(format!("Returns {}.", enumerate(&outputs))),
        _ => Some(format!("Returns the C function's result, then {}.", enumerate(&outputs))),
    }
}

fn safety(command: &Command<'_>, form: &Form<'_>) -> Vec<String> {
    let positions = || 0..form.params.len();
    let handles: Vec<usize> =
        positions().filter(|at| form.params[*at].pass.has_handles()).collect();
    let owner = if command.owner.core.is_some() { "library" } else { "platform" };
    let mut lines = Vec::new();
    if let [first, rest @ ..] = &handles[..] {
        let is_one = rest.is_empty() && matches!(form.params[*first].pass, Pass::Handle { .. });
        let names: Vec<String> = handles.iter().map(|at| code(form, *at)).collect();
        lines.push(format!(
            "{} must be {} of this table's {owner}.",
            enumerate(&names),
            if is_one { "a live handle" } else { "live handles" }
        ));
    }
    for at in positions() {
        match form.params[at].pass {
            Pass::Properties { .. } => lines.push(format!(
                "Any handle or pointer in {} must be valid for its key.",
                code(form, at)
            )),
            Pass::Callback { user_data, .. } => {
                let data = user_data
                    .map(|at| {
                        format!(", and {} must stay valid until its last call", code(form, at))
                    })
                    .unwrap_or_default();
                lines.push(format!(
                    "{} may be called later and on any thread{data}.",
                    code(form, at)
                ));
            }
            _ => {}
        }
    }
    match form.purpose {
        Purpose::Transfer { pointer, size, blocking } => {
            let access = if form.params[pointer].ty.pointee().is_some_and(|(_, read_only)| read_only) { "reads" } else { "writes" };
            let extent = size.map_or("the whole region".to_owned(), |size| format!("{} bytes", code(form, size)));
            lines.push(format!(
                "{} must be valid for {access} of {extent} until the command completes, which is after this call unless {} is set.",
                code(form, pointer),
                code(form, blocking)
            ));
        }
        Purpose::Host { memory: HostMemory::Pointer, pointer, .. } => lines.push(format!(
            "{}, unless null, must cover the whole object. If the driver keeps it, as with `CL_MEM_USE_HOST_PTR`, it must stay valid until the object is destroyed, and the driver may write to it.",
            code(form, pointer)
        )),
        _ => {}
    }
    lines.extend(form.safety.map(docs::plain));
    lines
}
