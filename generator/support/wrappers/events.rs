//! Event callbacks for wrappers that take a closure: how they learn that a command has failed.

extern crate alloc;

use super::{call::Call, closure::Once, error::Result, query::GetInfo, tables::HIDING_FAILURES};
use crate::{core_api::Raw, sys};
use alloc::{boxed::Box, string::String, vec::Vec};
use core::ffi::c_void;

/// Finds an event's real status inside its callback. Some platforms pass `CL_COMPLETE` to the callback of a failed
/// command, and on those this holds `clGetEventInfo`. Others are not asked, since they may hold the event's lock during
/// the callback.
pub struct Asker(Option<GetInfo<sys::cl_event>>);

impl Asker {
    /// The caller must ensure that `event` is null or a live event of the driver of `raw`.
    #[inline]
    pub unsafe fn new(raw: &Raw, event: sys::cl_event) -> Self {
        // SAFETY: it is not null, so the caller ensures that it is live.
        let name = if event.is_null() { None } else { unsafe { platform_name(raw, event) } };
        let hides_failures = name.is_some_and(|name| HIDING_FAILURES.contains(&name.as_str()));
        Self(raw.clGetEventInfo.filter(|_| hides_failures))
    }

    /// The event's error if it has failed, and else the status that the callback was `given`.
    ///
    /// The caller must ensure that `event` is the one that `new` was given, and is still live.
    #[inline]
    pub unsafe fn real_status(&self, event: sys::cl_event, given: i32) -> i32 {
        // SAFETY: the caller ensures that `event` is live, and this key gives a `cl_int`.
        let asked = unsafe { Call("").ask(self.0, event, sys::CL_EVENT_COMMAND_EXECUTION_STATUS) };
        asked.ok().filter(|status| *status < 0).unwrap_or(given)
    }
}

/// The caller must ensure that `event` is a live event of the driver of `raw`.
#[inline]
unsafe fn platform_name(raw: &Raw, event: sys::cl_event) -> Option<String> {
    let call = Call("");
    // SAFETY: the live event keeps its context alive, and that its devices. Each key gives the type that is read.
    unsafe {
        let context = call.ask(raw.clGetEventInfo, event, sys::CL_EVENT_CONTEXT).ok()?;
        let devices: Vec<_> =
            call.ask(raw.clGetContextInfo, context, sys::CL_CONTEXT_DEVICES).ok()?;
        let platform =
            call.ask(raw.clGetDeviceInfo, *devices.first()?, sys::CL_DEVICE_PLATFORM).ok()?;
        call.ask(raw.clGetPlatformInfo, platform, sys::CL_PLATFORM_NAME).ok()
    }
}

/// A null event, for a command to overwrite with its own. It is an error if the table lacks `clReleaseEvent`, since the
/// event could then not be released.
#[inline]
pub fn unwritten(raw: &Raw) -> Result<sys::cl_event> {
    Call("clReleaseEvent").function(raw.clReleaseEvent).map(|_| sys::cl_event::NULL)
}

/// Makes sure that the closure of an enqueued command is dropped even if the command never runs. A callback on `event`
/// watches for that. The event then goes into `wanted`, or is released if the caller does not want it.
///
/// The caller must ensure that `result` and `event` are from the enqueue that got the user data of `once`, and hands
/// its reference to `event` over.
pub unsafe fn settle<F, Kept>(
    raw: &Raw,
    once: Once<F, Kept>,
    result: &Result<()>,
    event: sys::cl_event,
    wanted: Option<&mut sys::cl_event>,
) {
    /// The caller must ensure that `watcher` is the box that `settle` has registered for `event`.
    unsafe extern "system" fn ended<F, Kept>(
        event: sys::cl_event,
        status: i32,
        watcher: *mut c_void,
    ) {
        // SAFETY: `settle` has made this box, and a driver calls an event's callback once.
        let (once, asker) = *unsafe { Box::from_raw(watcher.cast::<(Once<F, Kept>, Asker)>()) };
        // After a success the closure stays: a driver may call it later than this.
        // SAFETY: an event is live during its callback.
        if unsafe { asker.real_status(event, status) } < 0 {
            drop(once.take());
        }
    }
    if result.is_err() {
        // SAFETY: the caller ensures that `result` is the outcome of the enqueue.
        return unsafe { once.settle(result) };
    }
    if let Some(set_callback) = raw.clSetEventCallback {
        // SAFETY: the enqueue has succeeded, so `event` is live.
        let watcher = Box::into_raw(Box::new((once, unsafe { Asker::new(raw, event) })));
        // If this fails the watcher stays, since the driver may call back all the same.
        // SAFETY: `event` is live, and `ended` gets the type of box that it expects.
        unsafe { set_callback(event, sys::CL_COMPLETE, Some(ended::<F, Kept>), watcher.cast()) };
    }
    if let Some(place) = wanted {
        *place = event;
    } else if let Some(release) = raw.clReleaseEvent {
        // SAFETY: the caller has handed this reference over, and nothing uses it afterwards.
        unsafe { release(event) };
    }
}
