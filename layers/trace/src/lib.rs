//! Logs every OpenCL call of a program, to the file in `CLBIND_TRACE` or else to standard error.

mod call;
mod line;
mod log;
mod tally;
mod values;

use call::Call;
use clbind::layer::{Layer, Next, description::Command};
use log::Log;
use std::sync::{Mutex, MutexGuard, PoisonError};
use tally::Tally;

struct Trace(Mutex<(Log, Tally)>);

clbind::export_layer!("clbind-trace", Trace, |_| Trace(Mutex::new((
    Log::open(),
    Tally::default()
))));

impl Trace {
    fn lock(&self) -> MutexGuard<'_, (Log, Tally)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    unsafe fn trace(
        &self,
        command: &'static Command,
        arguments: &[u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> u64 {
        // A driver may call back into the program, so no lock is held until it returns.
        let call = unsafe { Call::make(command, arguments, pass_on) };
        let line = unsafe { line::of(&call) };
        let (log, tally) = &mut *self.lock();
        unsafe { tally.add(&call) };
        log.write(&line);
        call.result
    }
}

impl Layer for Trace {
    unsafe fn around(
        &self,
        command: &'static Command,
        arguments: &mut [u64],
        pass_on: impl Fn(&[u64]) -> u64,
    ) -> u64 {
        unsafe { self.trace(command, arguments, &pass_on) }
    }

    fn end(&self, _: &Next) {
        let (log, tally) = &mut *self.lock();
        log.write(&tally.to_string());
    }
}
