//! What `--kernels` adds: red zones round memory, and a look at each command once it has ended.
//!
//! `padding` and `buffers` make memory with red zones, and `replies` hides them. `watch` waits for a command, and `verdicts`
//! judges it. The checker copies memory only on queues of its own, in `side_queue`.

mod buffers;
mod padding;
mod pinned;
mod read_only;
mod replies;
mod side_queue;
mod verdicts;
mod waiting;
mod watch;

use crate::{
    checked_call::CheckedCall,
    order::CallOrdering,
    state::{
        checker::Checker,
        handle_types::{CONTEXT, QUEUE},
    },
};
use clbind_observe::{Object, Returned};
use padding::Padding;
use replies::Reply;
use watch::Watch;
pub use watch::judge_ended;

/// What `--kernels` does to one call.
pub enum KernelCheck<'a> {
    /// The call makes or frees memory with red zones.
    Padding(&'a Checker, Padding),
    /// It is a query whose reply must be corrected.
    Reply(Reply),
    /// It enqueues a command.
    Watch(Watch),
}

impl<'a> KernelCheck<'a> {
    /// None if the call is passed on as it is.
    pub fn before(checked: &CheckedCall<'a>, ordering: &CallOrdering) -> Option<Self> {
        let effects = checked.call.command.effects;
        // This may be the last chance to look at the memory of a command that has ended.
        if effects.releases.is_some() || effects.frees.is_some() {
            judge_ended(checked.checker);
        }
        let padding = Padding::of(checked, &ordering.freed)
            .map(|padding| Self::Padding(checked.checker, padding));
        padding
            .or_else(|| Reply::of(checked).map(Self::Reply))
            .or_else(|| Watch::begin(checked, ordering).map(Self::Watch))
    }

    /// Makes the call.
    ///
    /// # Safety
    ///
    /// `words` and `pass_on` must belong to the call that `before` was given.
    pub unsafe fn make(&self, words: &[u64], pass_on: &dyn Fn(&[u64]) -> u64) -> u64 {
        match self {
            // SAFETY: the caller ensures the same.
            Self::Padding(checker, padding) => unsafe {
                padding.make(&checker.driver, words, pass_on)
            },
            Self::Reply(reply) => {
                let status = pass_on(words);
                if status as i32 == clbind::sys::CL_SUCCESS {
                    // SAFETY: the query has succeeded.
                    unsafe { reply.write() };
                }
                status
            }
            Self::Watch(watch) => watch.make(words, pass_on),
        }
    }

    /// Attaches new red zones to their object. The rules must know of them when they first look at it.
    pub fn attach(&self, checked: &CheckedCall<'_>, returned: Returned) {
        if let Self::Padding(_, padding) = self {
            padding.after(checked, returned);
        }
    }

    /// Waits for the call's command, if it can, and judges it.
    pub fn end(self, checked: &CheckedCall<'_>, returned: Returned) {
        if let Self::Watch(watch) = self {
            watch.end(checked, returned);
        }
    }
}

/// Gives up what the checker holds for `object`, so that it keeps no memory and no context alive.
pub fn on_last_release(checker: &Checker, object: &Object) {
    match object.key.0 {
        CONTEXT => buffers::close_pool(object),
        QUEUE => {
            watch::forget_queue(checker, object);
            side_queue::release(&checker.driver, object);
        }
        _ => buffers::release(object),
    }
}
