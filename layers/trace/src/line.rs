//! A call as a line of the log.

use crate::{
    call::Call,
    values::{self, MAX_ELEMENTS, read},
};
use clbind::{
    layer::description::{Answer, Length, Outcome, Parameter, Property, Role},
    names,
};
use std::{
    fmt::{self, Write},
    sync::atomic::{AtomicU64, Ordering},
};

pub unsafe fn of(call: &Call<'_>) -> String {
    let mut line = String::with_capacity(256);
    unsafe { write(&mut line, call) }.expect("a string takes all");
    line
}

/// Threads are numbered by their first calls.
fn thread() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    thread_local!(static NUMBER: u64 = COUNT.fetch_add(1, Ordering::Relaxed) + 1);
    NUMBER.with(|number| *number)
}

unsafe fn write(out: &mut String, call: &Call<'_>) -> fmt::Result {
    write!(out, "{}(", call.command.name)?;
    let parameters = call.command.parameters.iter().enumerate();
    for (position, parameter) in
        parameters.filter(|(_, parameter)| !matches!(parameter.role, Role::Status))
    {
        write!(out, "{}{}=", if out.ends_with('(') { "" } else { ", " }, parameter.name)?;
        unsafe { argument(out, call, position) }?;
    }
    out.push(')');
    if let Outcome::Value(shape) = call.command.result {
        out.push_str(" = ");
        values::scalar(out, shape, call.result)?;
    }
    if let Some(status) = call.status {
        let sign = if matches!(call.command.result, Outcome::Status) { " =" } else { "," };
        write!(out, "{sign} {}", names::cl_int(status))?;
    }
    let nanoseconds = call.time.as_nanos();
    writeln!(out, " [{}.{:03} us, thread {}]", nanoseconds / 1000, nanoseconds % 1000, thread())
}

/// Whether the driver has read or written what the parameter points to.
fn is_touched(call: &Call<'_>, parameter: &Parameter) -> bool {
    let is_output =
        matches!(parameter.role, Role::Output(_) | Role::List { .. } | Role::Reply { .. });
    let was_read = || {
        !is_output && call.status.is_some_and(|status| parameter.read_on_failure.contains(&status))
    };
    parameter.only_if.is_none_or(|(other, value)| call.arguments[other] == value)
        && (call.has_succeeded() || was_read())
}

unsafe fn argument(out: &mut String, call: &Call<'_>, position: usize) -> fmt::Result {
    let (parameter, all) = (&call.command.parameters[position], call.arguments);
    let (shape, word) = (parameter.shape, all[position]);
    let element = |index: u64| word + index * shape.size as u64;
    let is_size = |other: &Parameter| matches!(other.role, Role::List { count_ret: at, .. } | Role::Reply { size_ret: at, .. } if at == position);
    unsafe {
        match parameter.role {
            Role::Value => values::scalar(out, shape, word),
            _ if word == 0 || !is_touched(call, parameter) => values::address(out, word),
            _ if call.command.parameters.iter().any(is_size) => match call.reported {
                Some((_, size)) => write!(out, "{size}"),
                None => values::address(out, word),
            },
            Role::Input(Length::One) | Role::Output(Length::One) => {
                values::stored(out, shape, word)
            }
            Role::Input(Length::Fixed(count)) => values::array(out, shape, word, count as u64),
            Role::Input(Length::Counted(count)) => {
                values::sequence(out, all[count], |out, index| match call.overwritten {
                    Some((at, former)) if at == element(index) => {
                        values::scalar(out, shape, former)
                    }
                    _ => values::stored(out, shape, element(index)),
                })
            }
            Role::Output(Length::Counted(count)) => values::array(out, shape, word, all[count]),
            Role::Data(size) => values::bytes(out, word, all[size]),
            Role::Text => values::text(out, word, u64::MAX),
            Role::Texts { count, lengths, .. } => {
                values::sequence(out, all[count], |out, index| {
                    let lengths =
                        lengths.map(|lengths| all[lengths]).filter(|lengths| *lengths != 0);
                    let length = lengths.map_or(0, |at| {
                        read(at + index * size_of::<usize>() as u64, size_of::<usize>())
                    });
                    match read(element(index), shape.size) {
                        0 => values::address(out, 0),
                        text if length == 0 => values::text(out, text, u64::MAX),
                        text => values::counted_text(out, text, length),
                    }
                })
            }
            Role::Properties(keys) => properties(out, keys, word, shape.size),
            Role::List { room, .. } => values::array(out, shape, word, call.filled(room)),
            Role::Reply { room, key, answers, .. } => {
                let answer =
                    answers.iter().find(|answer| key.is_some_and(|key| answer.key == all[key]));
                reply(out, answer, word, call.filled(room))
            }
            Role::QueryInput { size, key, keys, .. } if keys.contains(&all[key]) => {
                values::array(out, shape, word, all[size] / shape.size as u64)
            }
            _ => values::address(out, word),
        }
    }
}

/// A reply whose size does not fit its type is shown as bytes.
unsafe fn reply(out: &mut String, answer: Option<&Answer>, at: u64, size: u64) -> fmt::Result {
    unsafe {
        match answer.map(|answer| (answer.is_array, answer.shape, answer.shape.size as u64)) {
            Some((false, shape, one)) if size == one => values::stored(out, shape, at),
            Some((true, shape, one)) if size.checked_rem(one) == Some(0) => {
                values::array(out, shape, at, size / one)
            }
            _ => values::bytes(out, at, size),
        }
    }
}

/// It stops at an unknown key, whose value may have any length.
unsafe fn properties(out: &mut String, keys: &[Property], start: u64, size: usize) -> fmt::Result {
    let word = |index: u64| unsafe { read(start + index * size as u64, size) };
    let (mut index, mut shown) = (0, 0);
    out.push('[');
    while word(index) != 0 {
        out.push_str(if shown == 0 { "" } else { ", " });
        let Some(property) =
            keys.iter().find(|property| property.key == word(index) && shown < MAX_ELEMENTS)
        else {
            return write!(out, "{:#x} ..]", word(index));
        };
        write!(out, "{}: ", property.name)?;
        index += 1;
        match property.end {
            None => values::scalar(out, property.shape, word(index))?,
            Some(end) => {
                let count = (index..)
                    .take_while(|at| values::signed(word(*at), size) != end)
                    .count() as u64;
                values::sequence(out, count, |out, at| {
                    values::scalar(out, property.shape, word(index + at))
                })?;
                index += count;
            }
        }
        (index, shown) = (index + 1, shown + 1);
    }
    out.write_char(']')
}
