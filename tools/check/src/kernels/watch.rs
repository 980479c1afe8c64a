//! Waits for each command right after it is enqueued, so that a fault is pinned on it.
//!
//! A command that may depend on what the host does next is not waited for. It is judged at a later call, once it has
//! ended. The other rules do not learn of these waits, so they find the same races as without them.

use super::{
    read_only::{self, Snapshot},
    verdicts, waiting,
};
use crate::{
    checked_call::CheckedCall,
    order::{CallOrdering, command_buffers},
    state::{
        checker::Checker,
        driver::raw,
        handle_types::KERNEL,
        held_event::HeldEvent,
        kernels::KernelState,
        locks::locked,
        threads::IS_IN_CALLBACK,
        unfinished::EntryId,
        watched::{EnqueuedCommand, KernelMemory, WatchedCommand},
    },
};
use clbind::sys::*;
use clbind_observe::{AddedEvent, Object, Returned};
use std::{
    mem,
    sync::{Arc, atomic::Ordering::Relaxed},
};

/// How many commands can wait to be judged. With more, the oldest are forgotten.
const MOST_WATCHED: usize = 256;

/// A command whose call is under way.
pub struct Watch {
    queue: Arc<Object>,
    entry: EntryId,
    /// The position of the call's event.
    position: usize,
    added: AddedEvent,
    memory: Vec<KernelMemory>,
    snapshots: Vec<Snapshot>,
    is_waited_for: bool,
    is_opaque: bool,
}

impl Watch {
    /// None if the call enqueues no work.
    pub fn begin(checked: &CheckedCall<'_>, ordering: &CallOrdering) -> Option<Self> {
        let (checker, queue, entry) = (checked.checker, ordering.queue.clone()?, ordering.entry?);
        let position =
            AddedEvent::position(checked.call.command).filter(|_| !checked.has_error())?;
        let is_held = ordering.clock.is_held_up() || IS_IN_CALLBACK.get();
        if !is_held {
            judge_ended(checker);
        }
        let may_need_host = checker.watched().iter().any(|command| command.may_need_host);
        let is_waited_for = !is_held && !ordering.is_opaque && !may_need_host;
        let kernel = checked.first(KERNEL).map(|kernel| KernelState::of(&checker.driver, kernel));
        let recorded =
            || Some(locked(&command_buffers::of(checked)?.1.recorded).kernel_memory.clone());
        let given = kernel.map(KernelMemory::of).or_else(recorded);
        let memory = KernelMemory::merged(given.unwrap_or_default());
        memory.iter().for_each(|own| _ = own.zones().bytes.launches.fetch_add(1, Relaxed));
        if !IS_IN_CALLBACK.get() {
            verdicts::fill_zones(checker, &queue, &memory);
        }
        let is_only = is_waited_for && checker.unfinished().is_only(entry);
        let snapshots =
            kernel.filter(|_| is_only).map(|kernel| read_only::snapshots(checked, &queue, kernel));
        Some(Self {
            queue,
            entry,
            position,
            added: AddedEvent::default(),
            memory,
            snapshots: snapshots.unwrap_or_default(),
            is_waited_for,
            is_opaque: ordering.is_opaque,
        })
    }

    /// Makes the call, and asks for an event if the program does not.
    pub fn make(&self, words: &[u64], pass_on: &dyn Fn(&[u64]) -> u64) -> u64 {
        let mut words = words.to_vec();
        if words[self.position] == 0 {
            words[self.position] = self.added.argument();
        }
        pass_on(&words)
    }

    /// A reference of our own to the command's event.
    fn event(&self, checked: &CheckedCall<'_>) -> Option<cl_event> {
        self.added.get().or_else(|| {
            let event = cl_event::from_raw(raw(checked.call.handles(self.position).next()?));
            // SAFETY: the driver has just created the event, and the program does not have it yet.
            unsafe { checked.checker.driver.cl.retain_event(event) }.ok().map(|()| event)
        })
    }

    pub fn end(self, checked: &CheckedCall<'_>, returned: Returned) {
        let checker = checked.checker;
        let Some(event) = returned.has_succeeded.then(|| self.event(checked)).flatten() else {
            self.memory.iter().for_each(|own| _ = own.zones().bytes.launches.fetch_sub(1, Relaxed));
            return;
        };
        let Self { queue, entry, memory, snapshots, is_waited_for, is_opaque, .. } = self;
        let handle = cl_command_queue::from_raw(raw(queue.key.1));
        // SAFETY: the call has just used the queue, and we hold the event.
        let wait = || unsafe { waiting::wait(&checker.driver, handle, event) };
        let status = if is_waited_for { wait() } else { None };
        let command = EnqueuedCommand { queue, actor: checked.actor(), memory };
        let Some(status) = status else {
            // SAFETY: the reference is ours, and a layer is never dropped.
            let event = unsafe { HeldEvent::new(&checker.driver, event) };
            let (may_need_host, site) = (is_opaque || is_waited_for, checked.call_site());
            return put_off(checker, WatchedCommand { event, command, entry, may_need_host, site });
        };
        // SAFETY: this is our own reference.
        _ = unsafe { checker.driver.cl.release_event(event) };
        // Commands that a user event has held up may have ended meanwhile, and come first.
        judge_ended(checker);
        let mut findings = verdicts::judge(checker, &command, status, &[]);
        if status == CL_COMPLETE {
            let compare = |own: &Snapshot| own.compare(checked, &command.queue);
            let changes = Vec::from_iter(snapshots.iter().filter_map(compare));
            let mut unfinished = checker.unfinished();
            // Another thread's command may have written the buffer.
            findings.extend(changes.into_iter().filter(|_| unfinished.is_only(entry)));
            unfinished.update(entry, None);
        }
        findings.into_iter().for_each(|finding| checked.report(finding));
    }
}

fn put_off(checker: &Checker, command: WatchedCommand) {
    let mut watched = checker.watched();
    watched.push_back(command);
    if watched.len() > MOST_WATCHED
        && let Some(oldest) = watched.pop_front()
    {
        drop(watched);
        oldest.event.release(&checker.driver);
    }
}

/// Judges the commands that were not waited for and have ended by now.
pub fn judge_ended(checker: &Checker) {
    if IS_IN_CALLBACK.get() {
        return;
    }
    let mut watched = Vec::from(mem::take(&mut *checker.watched()));
    let mut index = 0;
    while let Some(command) = watched.get(index) {
        let status = command.event.status(&checker.driver);
        if status > CL_COMPLETE {
            index += 1;
            continue;
        }
        let WatchedCommand { event, command, entry, site, .. } = watched.remove(index);
        for finding in verdicts::judge(checker, &command, status, &watched) {
            checker.output.write(&finding, Some(&site));
        }
        checker.unfinished().update(entry, None);
        event.release(&checker.driver);
    }
    let mut newer = checker.watched();
    watched.into_iter().rev().for_each(|command| newer.push_front(command));
}

/// Stops watching the commands of a queue that the program has released.
pub fn forget_queue(checker: &Checker, queue: &Object) {
    let mut watched = checker.watched();
    let is_own = |own: &WatchedCommand| own.command.queue.number == queue.number;
    let (own, others) = mem::take(&mut *watched).into_iter().partition(is_own);
    *watched = others;
    drop(watched);
    own.into_iter().for_each(|command| command.event.release(&checker.driver));
}
