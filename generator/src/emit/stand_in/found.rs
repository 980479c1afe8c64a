//! A function that finds its driver at run time.

use crate::{
    emit::{file::File, items::heading, tokens::parsed},
    plan::{
        failure::Failure,
        stand_in::found::{Found, Origin, Place},
    },
};
use clbind_registry::Version;

pub fn function(file: &mut File, found: &Found<'_>) {
    let Found { name, function, arguments, version, has_slot, .. } = found;
    let outcome = match found.failure {
        Failure::Status | Failure::Zero(Some(_)) => "the status is `CL_INVALID_OPERATION`",
        Failure::Zero(None) => "the result is null",
        Failure::Nothing => "nothing happens",
    };
    let callee =
        if found.origin.is_some() { "the driver of its handle" } else { "the OpenCL library" };
    heading(file, &format!("Calls {callee}. If that lacks the function, {outcome}."), &found.about)
        .when(&found.when);

    let numbers = |version: &Version| [version.major, version.minor, version.patch.unwrap_or(0)];
    let extensions = found.extensions.iter().map(|(name, runs)| {
        let runs: Vec<_> = runs.iter().map(|run| [run.start(), run.end()].map(numbers)).collect();
        format!("({name:?}, &{runs:?})")
    });
    let extensions = extensions.collect::<Vec<_>>().join(", ");
    let linked = if found.is_linked {
        format!("api::{name} as _")
    } else {
        "core::ptr::null_mut()".to_owned()
    };
    let pointer = format!(
        "unsafe extern \"system\" fn({}){}",
        vec!["_"; arguments.len()].join(", "),
        function.result
    );
    let raw = if found.has_raw_handles { "" } else { ".as_raw()" };
    let origin =
        found.origin.as_ref().map_or("Library".to_owned(), |origin| origin_of(origin, raw));
    let mut notes = if found.returns_private {
        format!("ENTRY.note(result{raw}, destination);")
    } else {
        String::new()
    };
    for parameter in &found.writes_private {
        notes += &format!(
            "if result == 0 && !{parameter}.is_null() {{ ENTRY.note({parameter}.read(){raw}, destination); }}"
        );
    }
    let call = format!("function({})", arguments.join(", "));
    let call =
        if notes.is_empty() { call } else { format!("{{ let result = {call}; {notes} result }}") };
    let failure = match &found.failure {
        Failure::Status => "Err(status) => status".to_owned(),
        Failure::Zero(Some(place)) => format!(
            "Err(status) => {{ if !{place}.is_null() {{ *{place} = status; }} core::mem::zeroed() }}"
        ),
        Failure::Zero(None) => "Err(_) => core::mem::zeroed()".to_owned(),
        Failure::Nothing => "Err(_) => {}".to_owned(),
    };
    let allow = if matches!(found.failure, Failure::Nothing) {
        "#[allow(clippy::single_match)]"
    } else {
        ""
    };
    file.code(parsed(&format!(
        "#[inline] {allow} pub unsafe extern \"system\" fn {name}({}){} {{
            static ENTRY: lookup::Entry = lookup::Entry::new(servers::Command {{
                name: c{name:?}, version: {version:?}, extensions: &[{extensions}], has_slot: {has_slot}
            }});
            unsafe {{
                let destination = lookup::Origin::{origin};
                match ENTRY.find::<{pointer}>({linked}, destination) {{ Ok(function) => {call}, {failure} }}
            }}
        }}",
        function.params.join(", "),
        function.result
    )));
}

fn origin_of(Origin { parameter, place, route, status }: &Origin<'_>, raw: &str) -> String {
    let handle = match place {
        Place::Itself => format!("{parameter}{raw}"),
        Place::First(count) => format!("lookup::first({parameter}.cast(), {count} == 0)"),
        Place::Listed(key) => {
            return format!("Preferred(lookup::listed({parameter}.cast(), {key:#X}), {status})");
        }
    };
    match route {
        Some(ty) => format!("Object({handle}, api::FROM_{ty}, {status})"),
        None => format!("Private({handle}, {status})"),
    }
}
