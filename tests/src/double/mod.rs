//! A driver that is as awkward as the specification, or some real driver, allows. Each of its platforms has other
//! quirks. On all of them a handle is a small number that is used again at once, an event is invalid once it is
//! released, and no command runs before its queue is flushed.

mod commands;
mod functions;
mod state;

pub use functions::{library_of, table};
pub use state::{faults, live_objects, report, settle};

/// How one platform of the double behaves where the specification leaves a choice.
pub struct Quirks {
    pub name: &'static str,
    pub callbacks: Callbacks,
    pub failures: Failures,
}

/// How it calls back.
#[derive(Clone, Copy, PartialEq)]
pub enum Callbacks {
    /// Within the call that causes it.
    BeforeReturning,
    /// The same, holding a lock that each of its functions takes.
    UnderALock,
    /// A moment later.
    FromAnotherThread,
}

/// How it tells of a command that has failed.
#[derive(Clone, Copy, PartialEq)]
pub enum Failures {
    AsSpecified,
    /// The callback gets `CL_COMPLETE`, and one for another status is never called.
    OnlyByQuery,
    /// The query gives `CL_COMPLETE`.
    OnlyByCallback,
    /// No callback is called.
    WithoutCallback,
}

pub const PLATFORMS: [Quirks; 6] = {
    use {Callbacks::*, Failures::*};
    [
        Quirks { name: "At once", callbacks: BeforeReturning, failures: AsSpecified },
        Quirks { name: "Locked", callbacks: UnderALock, failures: AsSpecified },
        Quirks { name: "Threaded", callbacks: FromAnotherThread, failures: AsSpecified },
        Quirks {
            name: "Portable Computing Language",
            callbacks: FromAnotherThread,
            failures: OnlyByQuery,
        },
        Quirks { name: "Intel's double", callbacks: BeforeReturning, failures: OnlyByCallback },
        Quirks { name: "rusticl's double", callbacks: UnderALock, failures: WithoutCallback },
    ]
};
