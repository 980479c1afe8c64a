//! What a caller must ensure, and what it and its callback get back.

use super::{list::List, references::ParameterId};

/// Who gives the data behind a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// The caller.
    In,
    /// The driver.
    Out,
    /// The caller, and the driver may change it.
    InOut,
}

/// What the result of a command means.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Outcome<'a> {
    /// A status.
    Status,
    /// There is none.
    Nothing,
    /// A new handle or a pointer.
    #[non_exhaustive]
    Created {
        /// Where the status is written.
        status: ParameterId<'a>,
        /// Whether there can be a handle although the status is an error.
        also_on_failure: bool,
    },
    /// A pointer that is null on failure.
    Allocation,
    /// A pointer that may be null.
    Address,
}

/// Something that a caller must ensure, as the overlay words it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Duty<'a> {
    /// The name under which commands share it.
    pub name: Option<&'a str>,
    /// Its words, in which backticks mark C names.
    pub text: &'a str,
}

/// A duty that follows from a parameter's role and type.
#[derive(Clone, Debug, PartialEq)]
pub enum Implied<'a> {
    /// The handles are live, and belong to the driver that is called.
    LiveHandles,
    /// The handles and pointers inside the value are valid.
    #[non_exhaustive]
    ValidContents {
        /// The members that hold them, if it has members.
        members: List<'a, &'a str>,
    },
    /// The handles and pointers in the list are valid for their keys.
    ValidProperties,
    /// The function may be called later and on any thread, and its user data lives until then.
    LateCallback,
    /// The memory stays valid until the command completes, unless the call blocks.
    KeptUntilComplete,
    /// The memory stays valid until the object is destroyed, if the flags make the driver keep it.
    KeptByObject,
    /// The command's own duties say what it must point to.
    Stated,
}

/// What a driver gives to one parameter of a callback. A number is the position of another of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Given<'a> {
    /// A number, a handle or an address.
    Value,
    /// The command's user data or, if it takes none, the driver's copy of its block of arguments.
    UserData,
    /// A C string.
    Text,
    /// An array.
    #[non_exhaustive]
    Array {
        /// Its length.
        count: usize,
        /// The command's own array, if the callback gets that one's elements. A driver may not have copied them.
        from: Option<ParameterId<'a>>,
    },
    /// The length of an array.
    Count,
    /// The execution status of an event, which some platforms get wrong.
    #[non_exhaustive]
    Status {
        /// The event.
        event: usize,
        /// The same event among the command's parameters.
        from: ParameterId<'a>,
    },
}

/// How often a driver calls a callback. After a call that fails, it may not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Called {
    /// Once, on any thread.
    Once,
    /// Once when the enqueued command runs, which it does not if an event that it waits for fails.
    IfRun,
    /// Any number of times on any threads, until the object that the command creates is destroyed.
    UntilDestroyed,
    /// Any number of times, by the calling thread, before the command returns.
    BeforeReturn,
}
