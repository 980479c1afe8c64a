//! Sets a few callbacks a little later than the program asks.
//!
//! A short command may have ended, and its callback run, before the program goes on. A program that does not wait for
//! that callback then looks like one that does. A driver may call back as late as it likes, so we see to it once for
//! each place.

use super::{callbacks::Callback, events::Event};
use crate::{
    checked_call::CheckedCall,
    driver::raw,
    every_command::handles,
    notes::{Note, locked},
    place::Place,
};
use clbind::sys::*;
use std::{
    sync::{
        Mutex,
        atomic::{
            AtomicUsize,
            Ordering::{Relaxed, SeqCst},
        },
    },
    thread,
    time::{Duration, Instant},
};

const DELAY: Duration = Duration::from_millis(20);
const MOST_PLACES: usize = 16;

#[derive(Default)]
pub struct Delays {
    places: Mutex<Vec<Place>>,
    /// The callbacks that are not yet set.
    pending: AtomicUsize,
}

impl Delays {
    /// Returns whether a thread of ours will set `callback`.
    pub fn take_over(&self, checked: &CheckedCall<'_>, callback: &Callback<'_>) -> bool {
        let Some(event) = checked.object(0).filter(|event| Event::if_on(event).is_some()) else {
            return false;
        };
        let is_worth_it = checked.check.may_race.load(Relaxed)
            && checked.call.words[1] == CL_COMPLETE as u64
            && handles::is_usable(checked, event);
        if !is_worth_it || !self.is_new_place(checked) {
            return false;
        }
        let (check, callback, event) =
            (checked.check, callback.clone(), cl_event::from_raw(raw(event.key.1)));
        // SAFETY: the event is alive until we give this reference up.
        let done = move || {
            _ = unsafe { check.driver.cl.release_event(event) };
            check.delays.pending.fetch_sub(1, SeqCst);
        };
        _ = unsafe { check.driver.cl.retain_event(event) };
        self.pending.fetch_add(1, SeqCst);
        let set_later = move || {
            thread::sleep(DELAY);
            callback.set_on_completion();
            done();
        };
        // SAFETY: a layer is never dropped, so it outlives the thread.
        unsafe { thread::Builder::new().spawn_unchecked(set_later) }.inspect_err(|_| done()).is_ok()
    }

    fn is_new_place(&self, checked: &CheckedCall<'_>) -> bool {
        let mut places = locked(&self.places);
        let is_new = places.len() < MOST_PLACES && !places.contains(checked.place());
        places.extend(is_new.then(|| checked.place().clone()));
        is_new
    }

    /// Before a call that blocks, and at exit: many programs expect their callbacks to have run by then. It gives up
    /// soon, since the caller may be such a callback.
    pub fn wait(&self) {
        let mut start = None;
        while self.pending.load(SeqCst) > 0
            && start.get_or_insert_with(Instant::now).elapsed() < 10 * DELAY
        {
            thread::sleep(DELAY / 10);
        }
    }
}
