//! When a driver reads a parameter, and what it says of a wrong one.

use crate::{Model, api::Mistake, c::Declaration};
use serde::Serialize;

/// When a driver reads what a parameter points to, and its statuses for a wrong argument.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Reading<'a> {
    refusals: Refusals<'a>,
    /// The failures which prove that the driver has read what it points to. After any other, the pointer or
    /// its count may be wrong.
    read_on_failure: Vec<&'a str>,
    /// Whether a call can succeed without reading what it points to.
    maybe_ignored: bool,
    /// It is ignored if one of these commands has made the object in the first parameter.
    ignored_if_made_by: Vec<&'a str>,
}

/// The status that the specification gives for a wrong argument. Null stands for `CL_INVALID_VALUE`.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Refusals<'a> {
    /// For anything that the other two do not cover.
    invalid: Option<&'a str>,
    /// If it has no elements, or lacks a key that it must have.
    empty: Option<&'a str>,
    /// If flags ask for host memory that is not given, or whose size cannot be told.
    host_memory: Option<&'a str>,
}

impl<'a> Reading<'a> {
    /// It leaves out the names that an older registry lacks.
    pub fn new(model: &'a Model, command: &str, parameter: &Declaration) -> Self {
        let is_usable = |name: &&str| model.is_usable(name);
        let usable =
            |names: &'a [String]| names.iter().map(String::as_str).filter(is_usable).collect();
        let [invalid, empty, host_memory] = [Mistake::Invalid, Mistake::Empty, Mistake::HostMemory]
            .map(|mistake| model.status_for(command, parameter, mistake).filter(is_usable));
        Self {
            refusals: Refusals { invalid, empty, host_memory },
            read_on_failure: usable(model.read_on_failure(command, parameter)),
            maybe_ignored: model.is_maybe_ignored(command, parameter),
            ignored_if_made_by: usable(model.ignored_if_made_by(command, parameter)),
        }
    }

    /// The statuses and the commands that it names.
    pub fn references(&self) -> impl Iterator<Item = &'a str> {
        let Refusals { invalid, empty, host_memory } = self.refusals;
        let lists = self.read_on_failure.iter().chain(&self.ignored_if_made_by).copied();
        [invalid, empty, host_memory].into_iter().flatten().chain(lists)
    }
}
