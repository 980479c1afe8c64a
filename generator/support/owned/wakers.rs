//! Wakes the tasks that wait for events.
//!
//! A waker may do anything, and a driver's callback may do little. So the callback only hands the waker to a thread of
//! ours. While any task waits, one such thread is free: a waker may block until another task has been woken.
//!
//! NVIDIA's driver can deadlock if an event is released while its callback runs. There the thread polls in its place.

extern crate std;

use super::{error::Result, locks::lock};
use crate::owned::Event;
use core::{
    mem::{self, ManuallyDrop},
    panic::AssertUnwindSafe,
    task::Waker,
    time::Duration,
};
use std::{
    boxed::Box,
    collections::{BTreeMap, VecDeque},
    panic,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak},
    task::Wake,
    thread,
    time::Instant,
    vec::Vec,
};

/// How often a free thread asks for the events' statuses, since rusticl 22.3 and PoCL 6.0 never call back after a
/// failure. A thread that is not needed ends after the same time.
const PERIOD: Duration = Duration::from_millis(100);
/// The shortest and the longest period while an event has no callback. Between them it grows with the wait.
const POLLING: [Duration; 2] = [Duration::from_micros(20), Duration::from_millis(2)];

/// What identifies an event: the addresses of its platform and of its handle.
type EventId = [usize; 2];

/// The tasks that wait for events, and the threads that wake them. There is one for the whole process.
struct Waiters {
    /// Each event, with the tasks that wait for it by their numbers. An entry with a callback outlasts its tasks, so
    /// that an event gets one callback however many futures come and go.
    by_event: BTreeMap<EventId, BTreeMap<u64, (Waker, Weak<Event>)>>,
    /// How many tasks are in `by_event`.
    waiting: usize,
    last_number: u64,
    /// The wakers whose events have ended, and which no thread has taken yet.
    due: VecDeque<Waker>,
    /// Our threads that are not inside a waker.
    free_threads: usize,
    /// When a task last began to wait for an event without a callback. It is `None` again when no task waits.
    polled_since: Option<Instant>,
}

/// A static is never dropped. Saying so spares each build the code for that.
static WAITERS: ManuallyDrop<Mutex<Waiters>> = ManuallyDrop::new(Mutex::new(Waiters {
    by_event: BTreeMap::new(),
    waiting: 0,
    last_number: 0,
    due: VecDeque::new(),
    free_threads: 0,
    polled_since: None,
}));
static IS_DUE: Condvar = Condvar::new();

/// A future's entry among the waiters, which is removed when this is dropped.
pub(crate) struct Registration {
    key: EventId,
    number: u64,
    event: Arc<Event>,
}

impl Registration {
    #[inline]
    pub fn new(event: &Event) -> Self {
        let key = [event.0.shared.capabilities.platform().as_raw().addr(), event.0.raw.addr()];
        let event = Arc::new(event.clone());
        let mut waiters = lock(&WAITERS);
        waiters.last_number += 1;
        Self { key, number: waiters.last_number, event }
    }

    /// Has `waker` woken when the command has ended, in the place of this future's former waker.
    #[inline]
    pub fn wake_at_end(&self, waker: &Waker) -> Result<()> {
        let (key, task) = (self.key, (waker.clone(), Arc::downgrade(&self.event)));
        let mut waiters = lock(&WAITERS);
        let is_known = waiters.by_event.contains_key(&key);
        let former = waiters.by_event.entry(key).or_default().insert(self.number, task);
        waiters.waiting += usize::from(former.is_none());
        if self.event.is_polled() {
            waiters.polled_since = Some(Instant::now());
            IS_DUE.notify_one();
        }
        let has_thread = waiters.keep_a_thread_free();
        drop(waiters);
        if !has_thread {
            waker.wake_by_ref();
        }
        if is_known {
            return Ok(());
        }
        let end = move || lock(&WAITERS).end(key);
        let mut outcome = self.event.flush();
        if outcome.is_ok() && !self.event.is_polled() {
            // SAFETY: the closure only takes our lock, and no thread calls the driver or a waker while it holds that.
            outcome = unsafe { self.event.when_ended(end) };
        }
        outcome.inspect_err(|_| end())
    }
}

impl Drop for Registration {
    #[inline]
    fn drop(&mut self) {
        let mut waiters = lock(&WAITERS);
        let task = waiters.by_event.get_mut(&self.key).and_then(|tasks| tasks.remove(&self.number));
        waiters.waiting -= usize::from(task.is_some());
        if self.event.is_polled() && waiters.by_event.get(&self.key).is_some_and(BTreeMap::is_empty)
        {
            waiters.by_event.remove(&self.key);
        }
        // Dropping a waker runs its executor's code.
        drop(waiters);
    }
}

/// Drops `value` on one of our threads when the command of `event` has ended.
#[inline]
pub fn drop_after(event: &Event, value: Box<dyn Send>) {
    let kept = Arc::new(KeptUntilEnd(Registration::new(event), Mutex::new(Some(value))));
    _ = kept.0.wake_at_end(&kept.clone().into());
}

/// A waker that only keeps a value. It is dropped once it has been woken.
struct KeptUntilEnd(Registration, Mutex<Option<Box<dyn Send>>>);

impl Wake for KeptUntilEnd {
    #[inline]
    fn wake(self: Arc<Self>) {}
}

impl Drop for KeptUntilEnd {
    /// A task can be woken early, and the value must leak if the driver may still use it.
    #[inline]
    fn drop(&mut self) {
        if self.0.event.wait_until_ended().is_err() {
            mem::forget(lock(&self.1).take());
        }
    }
}

impl Waiters {
    /// Moves the wakers of an event to `due`. It runs none of their code.
    #[inline]
    fn end(&mut self, key: EventId) {
        let tasks = self.by_event.remove(&key).unwrap_or_default();
        self.waiting -= tasks.len();
        self.due.extend(tasks.into_values().map(|(waker, _)| waker));
        IS_DUE.notify_one();
    }

    /// How long a free thread sleeps before it asks for the statuses.
    #[inline]
    fn period(&mut self) -> Duration {
        self.polled_since = self.polled_since.filter(|_| self.waiting > 0);
        self.polled_since
            .map_or(PERIOD, |since| (since.elapsed() / 32).clamp(POLLING[0], POLLING[1]))
    }

    /// Returns `false` if a thread is needed and the system has none to give.
    #[inline]
    fn keep_a_thread_free(&mut self) -> bool {
        if self.free_threads > 0 || (self.waiting == 0 && self.due.is_empty()) {
            return true;
        }
        let is_started = thread::Builder::new().name("clbind-waker".into()).spawn(serve).is_ok();
        self.free_threads += usize::from(is_started);
        is_started
    }
}

/// The main loop of one of our threads.
#[inline]
fn serve() {
    let (mut waiters, mut since) = (lock(&WAITERS), Instant::now());
    loop {
        if let Some(waker) = waiters.due.pop_front() {
            waiters.free_threads -= 1;
            waiters.keep_a_thread_free();
            if !waiters.due.is_empty() {
                IS_DUE.notify_one();
            }
            drop(waiters);
            // One executor's panic must not keep the other tasks asleep.
            _ = panic::catch_unwind(AssertUnwindSafe(|| waker.wake()));
            waiters = lock(&WAITERS);
            waiters.free_threads += 1;
        } else if let Some(rest) = waiters.period().checked_sub(since.elapsed()) {
            waiters = IS_DUE.wait_timeout(waiters, rest).unwrap_or_else(PoisonError::into_inner).0;
        } else if waiters.waiting == 0 || waiters.free_threads > 1 {
            waiters.free_threads -= 1;
            return;
        } else {
            ask_for_statuses(waiters);
            (waiters, since) = (lock(&WAITERS), Instant::now());
        }
    }
}

/// Polls each event that a task waits for. It first gives up the lock, which the driver's callbacks take.
#[inline]
fn ask_for_statuses(waiters: MutexGuard<'_, Waiters>) {
    let first = |(key, tasks): (&EventId, &BTreeMap<u64, (Waker, Weak<Event>)>)| {
        Some((*key, tasks.values().next()?.1.clone()))
    };
    let events: Vec<_> = waiters.by_event.iter().filter_map(first).collect();
    drop(waiters);
    for (key, event) in events {
        if event.upgrade().is_some_and(|event| event.has_ended()) {
            lock(&WAITERS).end(key);
        }
    }
}
