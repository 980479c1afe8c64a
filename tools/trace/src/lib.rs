//! The layer that logs every OpenCL call of a program. The command `clbind trace` gives it its settings. Without the
//! command it writes to the file in `CLBIND_TRACE`, or else to standard error.

mod builds;
mod filter;
mod layout;
mod line;
mod summary;

use builds::Builds;
use clbind::layer::{
    Layer, Next,
    description::{Command, Outcome},
};
use clbind_observe::{
    Call, Limits, Observer, Returned,
    process::{PerProcess, now, uncancelled},
};
use clbind_report::{
    Log,
    settings::{self, Settings},
};
use filter::Filter;
use layout::Layout;
use line::Lines;
use std::{cell::Cell, env, sync::MutexGuard};
use summary::Summary;

/// The tracer.
struct Trace {
    observer: Observer,
    layout: Layout,
    filter: Filter,
    builds: Builds,
    /// The log as it was opened, with which each process starts.
    opened: Log,
    state: PerProcess<(Log, Summary)>,
}

clbind::export_layer!("clbind-trace", Trace, |next| uncancelled(|| Trace::new(next)));

impl Trace {
    fn new(next: &Next) -> Self {
        let (start, asked) = match Settings::<settings::Trace>::take_up() {
            Some(Settings { start, tool, .. }) => (start, tool),
            None => {
                let output = env::var_os("CLBIND_TRACE").map(Into::into);
                (now(), settings::Trace { output, ..Default::default() })
            }
        };
        let settings::Trace { is_json, is_uncut, .. } = asked;
        let limits = if is_json || is_uncut { Limits::WHOLE } else { Limits::CUT };
        let opened = Log::open("clbind-trace", asked.output.clone());
        Self {
            observer: Observer::new(next).with_limits(limits),
            layout: Layout { is_json, is_uncut, start, colour: opened.colour() },
            filter: Filter::new(&asked),
            builds: Builds::new(next, asked.programs),
            opened,
            state: PerProcess::default(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, (Log, Summary)> {
        self.state.lock(|| (self.opened.clone(), Summary::default()))
    }

    /// A process that has made no call, as most forked children, has no summary.
    fn summarize(&self) {
        let (log, summary) = &mut *self.lock();
        if summary.has_new_calls && self.filter.shows_all() {
            let text = summary.lines(&self.observer.objects(), &self.layout);
            uncancelled(|| log.write(&text));
        }
    }

    #[inline(never)]
    unsafe fn trace(
        &self,
        command: &'static Command,
        words: &[u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> u64 {
        // A callback inside the call finds none, and makes its own.
        thread_local!(static SPARE: Cell<Option<Box<Lines>>> = const { Cell::new(None) });
        let mut lines = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        let is_chosen = self.filter.matches(command);
        let starting = |call: &Call<'_>| {
            if is_chosen {
                let text = lines.start(call, &self.layout, &self.observer.objects());
                if self.filter.shows_starts {
                    self.lock().0.write(text);
                }
            }
            unsafe { self.builds.before(call, &self.observer, |ended| self.show_build(ended)) };
        };
        let (call, returned) = unsafe { self.observer.observe(command, words, starting, pass_on) };
        if is_chosen && !(self.filter.only_failures && returned.has_succeeded) {
            let text = lines.end(&call, returned, &self.layout, &self.observer.objects());
            let (log, summary) = &mut *self.lock();
            summary.add(command, returned);
            log.write(text);
        }
        unsafe {
            self.builds.after(&call, returned, &self.observer, |ended| self.show_build(ended))
        };
        _ = SPARE.try_with(|spare| spare.set(Some(lines)));
        returned.result
    }

    /// A call that fails leaves its arguments as they were, so they can be taken afterwards.
    unsafe fn trace_if_it_fails(
        &self,
        command: &'static Command,
        words: &[u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> u64 {
        let (start, result, end) = (now(), pass_on(words), now());
        if result != 0 {
            uncancelled(|| {
                let mut lines = Lines::default();
                let starting =
                    |call: &Call<'_>| _ = lines.start(call, &self.layout, &self.observer.objects());
                let (call, returned) =
                    unsafe { self.observer.observe(command, words, starting, &|_| result) };
                let text = lines.end(
                    &call,
                    Returned { start, end, ..returned },
                    &self.layout,
                    &self.observer.objects(),
                );
                self.lock().0.write(text);
            });
        }
        result
    }

    fn show_build(&self, note: builds::Note<'_>) {
        let text = note.lines(&self.layout);
        self.lock().0.write(&text);
    }
}

impl Layer for Trace {
    #[inline]
    unsafe fn around(
        &self,
        command: &'static Command,
        arguments: &mut [u64],
        pass_on: impl Fn(&[u64]) -> u64,
    ) -> u64 {
        let is_plain = || !Observer::must_see(command) && !Builds::concerns(command);
        if !self.filter.shows_all() && is_plain() {
            if !self.filter.matches(command) {
                return pass_on(arguments);
            }
            if self.filter.only_failures && command.outcome == Outcome::Status {
                return unsafe { self.trace_if_it_fails(command, arguments, &pass_on) };
            }
        }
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
