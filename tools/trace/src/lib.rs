//! The layer that logs every OpenCL call of a program. The command `clbind trace` gives it its settings. Without the
//! command it writes to the file in `CLBIND_TRACE`, or else to standard error.

#![warn(clippy::undocumented_unsafe_blocks)]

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
    CopyLimits, ObservedCall, Observer, Returned, is_build,
    process::{PerProcess, now, without_cancellation},
};
use clbind_report::{
    Log,
    settings::{Settings, TraceSettings},
};
use filter::Filter;
use layout::Layout;
use line::CallLines;
use std::{cell::Cell, env, sync::MutexGuard};
use summary::Summary;

/// The layer that logs calls.
struct Tracer {
    observer: Observer,
    layout: Layout,
    filter: Filter,
    builds: Builds,
    /// The log as it was first opened. Each process starts with a copy of it.
    opened: Log,
    state: PerProcess<(Log, Summary)>,
}

clbind::export_layer!("clbind-trace", Tracer, |next| without_cancellation(|| Tracer::new(next)));

impl Tracer {
    fn new(next: &Next) -> Self {
        let (start, settings) = match Settings::<TraceSettings>::from_environment() {
            Some(Settings { start, tool, .. }) => (start, tool),
            None => {
                let output = env::var_os("CLBIND_TRACE").map(Into::into);
                (now(), TraceSettings { output, ..Default::default() })
            }
        };
        let TraceSettings { is_json, is_uncut, .. } = settings;
        let limits = if is_json || is_uncut { CopyLimits::WHOLE } else { CopyLimits::CUT };
        let opened = Log::open("clbind-trace", settings.output.clone());
        Self {
            observer: Observer::new(next).with_limits(limits),
            layout: Layout { is_json, is_uncut, start, colour: opened.colour() },
            filter: Filter::new(&settings),
            builds: Builds::new(next, settings.programs),
            opened,
            state: PerProcess::default(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, (Log, Summary)> {
        self.state.lock(|| (self.opened.clone(), Summary::default()))
    }

    /// Writes the summary, unless there have been no calls since the last one, as in most forked children.
    fn summarize(&self) {
        let (log, summary) = &mut *self.lock();
        if summary.has_new_calls && self.filter.shows_all() {
            let text = summary.lines(&self.observer.objects(), &self.layout);
            without_cancellation(|| log.write(&text));
        }
    }

    /// Makes a call through the observer, and logs it if the filter selects it.
    ///
    /// # Safety
    ///
    /// The arguments must be what `Layer::around` was given.
    #[inline(never)]
    unsafe fn trace(
        &self,
        command: &'static Command,
        words: &[u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> u64 {
        // The buffers are reused between calls. A call from a callback finds them taken, and makes its own.
        thread_local!(static REUSED_LINES: Cell<Option<Box<CallLines>>> = const { Cell::new(None) });
        let mut lines = REUSED_LINES.try_with(Cell::take).ok().flatten().unwrap_or_default();
        let is_chosen = self.filter.matches(command);
        let report = |text: &str, kind, members| {
            let line = self.layout.note(text, kind, members);
            self.lock().0.write(&line);
        };
        let starting = |call: &ObservedCall<'_>| {
            if is_chosen {
                let text = lines.start(call, &self.layout, &self.observer.objects());
                if self.filter.shows_starts {
                    self.lock().0.write(text);
                }
            }
            // SAFETY: the call is about to be made, and its caller keeps its objects alive.
            unsafe { self.builds.before(call, &self.observer, &report) };
        };
        // SAFETY: these are the arguments of `Layer::around`.
        let (call, returned) = unsafe { self.observer.observe(command, words, starting, pass_on) };
        if is_chosen && !(self.filter.only_failures && returned.has_succeeded) {
            let text = lines.end(&call, returned, &self.layout, &self.observer.objects());
            let (log, summary) = &mut *self.lock();
            summary.add(command, returned);
            log.write(text);
        }
        // SAFETY: the call has just been made, and has not yet returned to its caller.
        unsafe { self.builds.after(&call, returned, &self.observer, &report) };
        _ = REUSED_LINES.try_with(|reused| reused.set(Some(lines)));
        returned.result
    }

    /// Makes a call, and logs it only if it fails. A failed call leaves its arguments as they were, so they are copied
    /// afterwards, and a successful call costs little.
    ///
    /// # Safety
    ///
    /// The arguments must be what `Layer::around` was given, for a command that returns a status.
    unsafe fn trace_if_it_fails(
        &self,
        command: &'static Command,
        words: &[u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> u64 {
        let (start, result, end) = (now(), pass_on(words), now());
        if result != 0 {
            without_cancellation(|| {
                let mut lines = CallLines::default();
                let starting = |call: &ObservedCall<'_>| {
                    _ = lines.start(call, &self.layout, &self.observer.objects())
                };
                // SAFETY: these are the arguments of `Layer::around`. The closure only repeats the failure, so no
                // output is read.
                let (call, returned) =
                    unsafe { self.observer.observe(command, words, starting, &|_| result) };
                let returned = Returned { start, end, ..returned };
                let text = lines.end(&call, returned, &self.layout, &self.observer.objects());
                self.lock().0.write(text);
            });
        }
        result
    }
}

impl Layer for Tracer {
    #[inline]
    unsafe fn around(
        &self,
        command: &'static Command,
        arguments: &mut [u64],
        pass_on: impl Fn(&[u64]) -> u64,
    ) -> u64 {
        let is_plain = || !Observer::affects_objects(command) && !is_build(command);
        if !self.filter.shows_all() && is_plain() {
            if !self.filter.matches(command) {
                return pass_on(arguments);
            }
            if self.filter.only_failures && command.outcome == Outcome::Status {
                // SAFETY: these are our own arguments, and the command returns a status.
                return unsafe { self.trace_if_it_fails(command, arguments, &pass_on) };
            }
        }
        // SAFETY: these are our own arguments, unchanged.
        without_cancellation(|| unsafe { self.trace(command, arguments, &pass_on) })
    }

    /// Writes the summary now if the program holds no objects, since a destructor may end the process. Otherwise the
    /// summary waits for `after_end`, since the program's destructors may still release some.
    fn end(&self, _: &Next) {
        if self.observer.objects().held().next().is_none() {
            self.summarize();
        }
    }

    fn after_end(&self) {
        self.summarize();
    }
}
