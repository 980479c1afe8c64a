//! Registers some event callbacks a little later than the program asks, to expose races.
//!
//! A short command may have ended, and its callback run, before the program goes on. A program that does not wait for
//! that callback then looks like one that does. A driver may call back as late as it likes, so we force that once for
//! each place in the program.

use super::callbacks::Callback;
use crate::{
    checked_call::CheckedCall,
    every_command::handles,
    state::{attachments::Attachment, delays::DELAY, driver::raw, events::EventState},
};
use clbind::sys::*;
use std::{
    sync::atomic::Ordering::{Relaxed, SeqCst},
    thread,
};

/// Starts a thread that registers `callback` after a delay, if that could expose a race. Returns whether it has.
pub fn try_delay(checked: &CheckedCall<'_>, callback: &Callback<'_>) -> bool {
    let Some(event) = checked.object(0).filter(|event| EventState::attached_to(event).is_some())
    else {
        return false;
    };
    let is_worth_it = checked.checker.may_race.load(Relaxed)
        && checked.call.words[1] == CL_COMPLETE as u64
        && handles::is_usable(checked, event);
    if !is_worth_it || !checked.checker.delays.is_new_place(checked.place()) {
        return false;
    }
    let (checker, callback, event) =
        (checked.checker, callback.clone(), cl_event::from_raw(raw(event.key.1)));
    let done = move || {
        // SAFETY: this is the reference that is taken below, and `done` runs once.
        _ = unsafe { checker.driver.cl.release_event(event) };
        checker.delays.pending.fetch_sub(1, SeqCst);
    };
    // SAFETY: `is_usable` has shown that the program still holds the event.
    _ = unsafe { checker.driver.cl.retain_event(event) };
    checker.delays.pending.fetch_add(1, SeqCst);
    let set_later = move || {
        thread::sleep(DELAY);
        // SAFETY: the reference that was taken above lasts until `done`.
        unsafe { callback.set_on_completion() };
        done();
    };
    // SAFETY: a layer is never dropped, so it outlives the thread.
    unsafe { thread::Builder::new().spawn_unchecked(set_later) }.inspect_err(|_| done()).is_ok()
}
