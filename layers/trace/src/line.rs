//! A call as a line of the log.

use crate::values;
use clbind::{
    layer::description::{Answer, Length, Outcome, Parameter, Role},
    names,
};
use clbind_observe::{Call, Contents, Returned, Text, answer};
use std::{
    fmt::{self, Write},
    process,
    sync::atomic::{AtomicU64, Ordering},
};

/// The line of a call that has not returned yet starts with `>`.
pub fn of(call: &Call<'_>, ending: &str) -> String {
    let mut line = String::with_capacity(256);
    write(&mut line, call).expect("a string takes all");
    line + ending
}

/// How both lines of a call end.
pub fn ending() -> String {
    format!("thread {}] process {}\n", thread(), process::id())
}

/// Threads are numbered by their first calls.
fn thread() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    thread_local!(static NUMBER: u64 = COUNT.fetch_add(1, Ordering::Relaxed) + 1);
    NUMBER.with(|number| *number)
}

fn write(out: &mut String, call: &Call<'_>) -> fmt::Result {
    out.extend([if call.returned.is_none() { "> " } else { "" }, call.command.name, "("]);
    let parameters = call.command.parameters.iter().enumerate();
    for (position, parameter) in
        parameters.filter(|(_, parameter)| !matches!(parameter.role, Role::Status))
    {
        out.extend([if out.ends_with('(') { "" } else { ", " }, parameter.name, "="]);
        argument(out, call, position)?;
    }
    out.push(')');
    match call.returned {
        Some(returned) => outcome(out, call.command.result, returned),
        None => out.write_str(" ["),
    }
}

fn outcome(out: &mut String, outcome: Outcome, returned: Returned) -> fmt::Result {
    if let Outcome::Value(shape) = outcome {
        out.push_str(" = ");
        values::scalar(out, shape, returned.result)?;
    }
    if let Some(status) = returned.status {
        out.push_str(if matches!(outcome, Outcome::Status) { " = " } else { ", " });
        values::named(out, names::cl_int(status))?;
    }
    let nanoseconds = returned.time.as_nanos();
    write!(out, " [{}.{:03} us, ", nanoseconds / 1000, nanoseconds % 1000)
}

/// After most failures, an input's pointer or its count may be what was wrong.
fn is_in_doubt(call: &Call<'_>, parameter: &Parameter) -> bool {
    let was_read = |status| parameter.read_on_failure.contains(&status);
    call.returned
        .is_some_and(|returned| !returned.has_succeeded && !returned.status.is_some_and(was_read))
}

fn argument(out: &mut String, call: &Call<'_>, position: usize) -> fmt::Result {
    let (parameter, word) = (&call.command.parameters[position], call.words[position]);
    let shape = parameter.shape;
    match (&call.contents[position], parameter.role) {
        (_, Role::Value) => values::scalar(out, shape, word),
        _ if is_in_doubt(call, parameter) => values::address(out, word),
        (Contents::Untaken, _) => values::address(out, word),
        (Contents::Text(own), _) => text(out, own),
        (Contents::Texts { first, count }, _) => {
            values::sequence(out, first, *count, |out, (address, own)| match own {
                Some(own) => text(out, own),
                None => values::address(out, *address),
            })
        }
        (Contents::Elements { bytes, count }, role) => match role {
            Role::Input(Length::One) | Role::Output(Length::One) => {
                values::stored(out, shape, bytes)
            }
            Role::Data(_) => values::untyped(out, bytes, *count),
            Role::Properties(keys) => values::properties(out, keys, shape, bytes),
            Role::Reply { .. } => reply(out, answer(parameter, call.words), bytes, *count),
            _ => values::array(out, shape, bytes, *count),
        },
    }
}

fn text(out: &mut String, text: &Text) -> fmt::Result {
    values::quoted(out, &text.bytes)?;
    out.write_str(if text.is_cut && out.ends_with('"') { ".." } else { "" })
}

/// A reply whose size does not fit its type is shown as bytes.
fn reply(out: &mut String, answer: Option<&Answer>, bytes: &[u8], size: u64) -> fmt::Result {
    let Some(&Answer { shape, is_array, properties, .. }) = answer else {
        return values::untyped(out, bytes, size);
    };
    let one = shape.size as u64;
    match properties {
        _ if !is_array && size == one => values::stored(out, shape, bytes),
        _ if !is_array || size.checked_rem(one) != Some(0) => values::untyped(out, bytes, size),
        Some(keys) => values::properties(out, keys, shape, bytes),
        None => values::array(out, shape, bytes, size / one),
    }
}
