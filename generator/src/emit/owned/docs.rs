//! Writes the doc comment of a method of an owning type.

use super::method_and_form::MethodAndForm;
use crate::{
    emit::{
        docs::Docs,
        markdown,
        wrapper::{
            self,
            safety::{self, code},
            signature::is_taken,
        },
    },
    plan::{
        owned::method::{Blocks, Check, MethodDuty, MethodParameter, TableSource},
        wrapper::{Id, Param},
    },
};
use proc_macro2::Ident;

pub fn describe(planned: &MethodAndForm<'_, '_>) -> Docs {
    let (command, wrapper) = (planned.command, planned.wrapper_name());
    let link = markdown::linked(command.name, command.reference.as_deref());
    let path = format!("crate::{}::Functions::{wrapper}", planned.module.name);
    let text = format!("Calls {link} through the wrapper [`{wrapper}`]({path}).");
    let mut docs = Docs::summarized(command.meaning.summary, text);
    let stated = planned.form.notes.iter().map(|note| markdown::plain(note));
    docs.bullets(notes(planned).into_iter().chain(stated));
    docs.parameters(parameters(planned)).errors(&command.meaning.statuses);
    if !planned.method.duties.is_empty() {
        docs.paragraph("# Safety").bullets(duties(planned));
    }
    docs
}

/// The name and the summary of each parameter that the method has. What it counts in elements says so.
fn parameters(planned: &MethodAndForm<'_, '_>) -> Vec<(Ident, Option<String>)> {
    let method = planned.method;
    let is_own = |param: &&Param<'_>| match method.parameter(param.id) {
        _ if method.is_receiver(param.id) => false,
        MethodParameter::Same => is_taken(param),
        MethodParameter::Omitted
        | MethodParameter::NoCallback
        | MethodParameter::NoUserData
        | MethodParameter::Event
        | MethodParameter::Returned => false,
        _ => true,
    };
    let described = |param: &Param<'_>| {
        let (name, summary) = wrapper::docs::parameter(planned.command, param);
        let is_scaled = method.checks.iter().any(
            |check| matches!(*check, Check::InBytes(id) | Check::RowInBytes(id) if id == param.id),
        );
        let summary = summary.map(|text| {
            if is_scaled { text.replace("in bytes", "in elements") } else { text.to_owned() }
        });
        (name, summary)
    };
    planned.form.params.iter().filter(is_own).map(described).collect()
}

fn notes(planned: &MethodAndForm<'_, '_>) -> Vec<String> {
    let (method, form) = (planned.method, planned.form);
    let counting = method.checks.iter().filter_map(|check| match *check {
        Check::InBytes(id) => Some(code(form, id)),
        Check::RowInBytes(id) => Some(format!("`{}[0]`", planned.label(id))),
        _ => None,
    });
    let counting: Vec<String> = counting.collect();
    let verb = if counting.len() == 1 { "counts" } else { "count" };
    let source = match method.source {
        TableSource::Receiver { id, .. } if !method.duties.is_empty() => {
            Some(format!("`self` is {}.", code(form, id)))
        }
        TableSource::Listed(id) => Some(format!("{} must name a platform.", code(form, id))),
        _ => None,
    };
    let mut notes = Vec::from_iter(source);
    if !counting.is_empty() {
        notes.push(format!("{} {verb} elements, not bytes.", markdown::enumerate(&counting)));
    }
    if method.blocks == Blocks::Always {
        notes.push("It blocks until the command has ended.".to_owned());
    }
    if method.is_building {
        notes.push("If the driver fails it, the error has the compiler's log.".to_owned());
    }
    if method.parameters.contains(&MethodParameter::Returned) {
        notes.push("It returns the command's synchronisation point.".to_owned());
    }
    notes
}

/// A sentence for each duty that is left to the method's caller.
pub fn duties(planned: &MethodAndForm<'_, '_>) -> Vec<String> {
    let code = |id: Id<'_>| code(planned.form, id);
    let sentence = |duty: &MethodDuty<'_>| {
        Some(match duty {
            MethodDuty::OfWrapper(duty) => {
                return safety::sentence(planned.command, planned.form, duty);
            }
            MethodDuty::RawHandles(ids) => format!(
                "Each handle in {} must be live, and belong with the other objects of the call.",
                markdown::enumerate(&ids.iter().copied().map(code).collect::<Vec<_>>())
            ),
            MethodDuty::Elements { pointer, blocking } => {
                safety::transfer(planned.form, *pointer, "all that is transferred", *blocking)
            }
            MethodDuty::Unwritten => {
                "Unless it starts with defined contents, each part of the new object \
                must be written before the host reads or maps it, or a copy of it."
                    .to_owned()
            }
            MethodDuty::Unmapped(id) => format!(
                "While the command may run, no guard may map memory that it writes through {}, and \
                 none may map for writing what it reads. It must write no bytes that are \
                 uninitialised, such as a struct's padding.",
                code(*id)
            ),
            MethodDuty::Closure => {
                "The closure may be called on any thread, and the handles that it is \
                given are only lent to it. It must not make an OpenCL call that blocks."
                    .to_owned()
            }
            MethodDuty::Stated(text) => (*text).to_owned(),
        })
    };
    planned.method.duties.iter().filter_map(sentence).collect()
}
