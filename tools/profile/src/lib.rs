//! The layer behind `clbind profile`. It times each call on the host and each command on its device, and the program
//! cannot tell.

#![warn(clippy::undocumented_unsafe_blocks)]

mod overrides;
mod programs;
mod queues;
mod state;
mod timing;
mod work;

use clbind::layer::description::{Blocking, Command, InfoQuery};
use clbind_observe::{
    Observer, is_build,
    process::{self, now},
};
use clbind_report::journal::{Record, RecordKind};
use state::{EVENT, Profiler};
use timing::PollScope;

clbind::export_layer!("clbind-profile", Profiler, Profiler::new);

impl Profiler {
    /// Makes a call and records its time. At suitable calls it also collects the times of commands that have ended.
    ///
    /// # Safety
    ///
    /// The arguments must be what `Layer::around` was given.
    #[inline]
    unsafe fn call(
        &self,
        command: &'static Command,
        words: &mut [u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> u64 {
        let (effects, first) =
            (command.effects, command.parameters.first().and_then(|first| first.handle));
        if effects.enqueues.is_some() {
            // SAFETY: these are the arguments of `Layer::around`, and the command enqueues.
            return unsafe { self.enqueue(command, words, pass_on) };
        }
        // An event that we still hold may keep the object alive, or be counted among its references.
        let is_count = |info_query: InfoQuery| {
            words.get(1) == Some(&(info_query.key.value as u64))
                && info_query.command == command.name
        };
        let is_of_event = || first.is_some_and(|handle| handle.name == EVENT);
        if first.and_then(|handle| handle.count_query).is_some_and(is_count) {
            // SAFETY: the driver is loaded during a call.
            unsafe { self.collect(PollScope::All) };
        } else if effects.releases.is_some() && !is_of_event() {
            // SAFETY: the driver is loaded during a call.
            unsafe { self.collect(PollScope::Oldest) };
        }
        let gives_event = || effects.gives.iter().any(|given| given.handle == EVENT);
        let (start, result, end) = if is_build(command) {
            // SAFETY: these are the arguments of `Layer::around`.
            unsafe { self.build(command, words, pass_on) }
        } else if Observer::affects_objects(command) && !is_of_event() && !gives_event() {
            // SAFETY: these are the arguments of `Layer::around`.
            unsafe { self.observed(command, words, pass_on) }
        } else {
            (now(), pass_on(words), now())
        };
        let record = Record { thread: process::thread(), start, end, ..Record::default() };
        self.lock().journal.write(RecordKind::Call, command.name, &record);
        if effects.blocks == Blocking::Always {
            // SAFETY: the driver is loaded during a call.
            unsafe { self.collect(PollScope::Oldest) };
        }
        result
    }

    /// Makes a call through the observer. Returns its start, its result and its end.
    ///
    /// # Safety
    ///
    /// The arguments must be what `Layer::around` was given.
    #[inline(never)]
    unsafe fn observed(
        &self,
        command: &'static Command,
        words: &[u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> (u64, u64, u64) {
        // SAFETY: these are the arguments of `Layer::around`.
        let (_, returned) = unsafe { self.observer.observe(command, words, |_| {}, pass_on) };
        // Of all releases, only that of a queue also flushes.
        if command.effects.releases.is_some() && command.effects.flushes {
            let is_gone = self.observer.objects().find_usable(words[0]).is_none();
            if is_gone {
                // SAFETY: the driver is loaded during a call, and a layer is never dropped.
                unsafe { self.leave_to_callbacks(words[0]) };
            }
        }
        (returned.start, returned.result, returned.end)
    }
}
