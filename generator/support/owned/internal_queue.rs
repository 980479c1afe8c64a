//! A queue of this crate's own in each context, for work that must not wait behind the program's commands.

// Calls: Context::info

extern crate std;

use super::{
    error::Result,
    locks::lock,
    object::{Object, Reference},
};
use crate::owned::{Context, Queue, info};
use std::sync::Mutex;

/// Where a context keeps that queue, once it is made.
#[derive(Default)]
struct InternalQueue(Mutex<Option<Queue>>);

/// The queue, which is on the first device and is made at the first use. It has a `ContextState` of its own, so that the
/// context's can keep it, and what is made in its `context()`, without a cycle.
#[inline]
pub fn of(context: &Context) -> Result<Queue> {
    let shared = &context.0.shared;
    let slot = shared.attached::<InternalQueue>();
    let mut slot = lock(&slot.0);
    if let Some(queue) = &*slot {
        return Ok(queue.clone());
    }
    let (library, raw) = (&shared.library, context.0.raw);
    // SAFETY: `context` is alive, and is of this library.
    let again =
        unsafe { Object::of_library(Context::HANDLE_TYPE, library, raw, Reference::Borrowed) }?;
    let again = Context(again.into());
    let devices = again.info(info::ContextDevices)?;
    Ok(slot.insert(Queue::new(&again, &devices[0])?).clone())
}
