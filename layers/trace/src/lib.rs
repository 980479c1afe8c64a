//! Logs every OpenCL call of a program, to the file in `CLBIND_TRACE` or else to standard error.

mod line;
mod log;
mod system;
mod tally;
mod values;

use clbind::layer::{Layer, Next, description::Command};
use clbind_observe::{
    Observer,
    process::{PerProcess, uncancelled},
};
use log::Log;
use std::sync::MutexGuard;
use tally::Tally;

struct Trace {
    observer: Observer,
    /// The log as it was opened, with which each process starts.
    opened: Log,
    state: PerProcess<(Log, Tally)>,
}

clbind::export_layer!("clbind-trace", Trace, Trace::new);

impl Trace {
    fn new(next: &Next) -> Self {
        let (observer, opened) = (Observer::new(next), uncancelled(Log::open));
        Self { observer, opened, state: PerProcess::default() }
    }

    fn lock(&self) -> MutexGuard<'_, (Log, Tally)> {
        self.state.lock(|| (self.opened.clone(), Tally::default()))
    }

    /// A process that has made no call, as most forked children, has no summary.
    fn summarize(&self) {
        let (log, tally) = &mut *self.lock();
        if tally.has_news {
            let summary = tally.summary(&self.observer.objects());
            uncancelled(|| log.write(&summary));
        }
    }

    unsafe fn trace(
        &self,
        command: &'static Command,
        words: &[u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> u64 {
        let ending = line::ending();
        let starting = |call: &_| {
            let line = line::of(call, &ending);
            self.lock().0.write(&line);
        };
        let (call, returned) = unsafe { self.observer.observe(command, words, starting, pass_on) };
        let line = line::of(&call, &ending);
        let (log, tally) = &mut *self.lock();
        tally.add(command, returned.time);
        log.write(&line);
        returned.result
    }
}

impl Layer for Trace {
    unsafe fn around(
        &self,
        command: &'static Command,
        arguments: &mut [u64],
        pass_on: impl Fn(&[u64]) -> u64,
    ) -> u64 {
        uncancelled(|| unsafe { self.trace(command, arguments, &pass_on) })
    }

    /// The program's destructors may still release objects. But if it has none left the summary is written now,
    /// since one of them, or a driver's, may end the process.
    fn end(&self, _: &Next) {
        if self.observer.objects().held().next().is_none() {
            self.summarize();
        }
    }

    fn after_end(&self) {
        self.summarize();
    }
}
