//! A thread that reads the Python frames of callers that have released the global interpreter lock (GIL).
//!
//! Bindings often release it round an OpenCL call. The caller must not wait for it, since its holder may be waiting for
//! a lock that the caller has. So this thread takes it, and the caller gives up if that takes long.

use super::{
    interpreter::{Interpreter, Pointer},
    script::Script,
};
use crate::state::{locks::locked, polling::poll, threads};
use clbind_observe::process::PerProcess;
use std::{
    mem::{ManuallyDrop, transmute_copy, zeroed},
    ptr::{null, null_mut, with_exposed_provenance_mut},
    sync::{
        Arc, LazyLock, Mutex, MutexGuard, OnceLock,
        mpsc::{self, Receiver, Sender, TryRecvError},
    },
    thread,
    time::{Duration, Instant},
};

/// How long the caller waits. A running thread hands the GIL over after 5 ms.
const PATIENCE: Duration = Duration::from_millis(250);
/// How long the reader waits for another request, since starting a thread takes longer than reading.
const IDLE: Duration = Duration::from_millis(50);
/// How long either side polls before it sleeps, since waking takes longer than reading too.
const POLLING: Duration = Duration::from_micros(200);

/// What a caller shares with the reader.
struct Job {
    /// The address of the caller's thread state, for as long as its request lasts.
    state: Mutex<Option<usize>>,
    script: OnceLock<Arc<Script>>,
}

/// The current thread's request for its frames. It must be dropped before that thread's call returns.
pub struct Request(Arc<Job>);

impl Request {
    /// Has the reader start on the current thread, whose state is `own`.
    pub fn new(python: &'static Interpreter, own: Pointer) -> Self {
        let state = Mutex::new(Some(own.expose_provenance()));
        let job = Arc::new(Job { state, script: OnceLock::new() });
        let mut reader = current_reader();
        if reader.as_ref().is_none_or(|jobs| jobs.send(job.clone()).is_err()) {
            *reader = Reader::start(python, job.clone());
        }
        if reader.is_none() {
            // No thread could be started, so there is nothing to wait for.
            _ = job.script.set(Script::new(Vec::new()));
        }
        Self(job)
    }

    /// Waits for the frames. None if the GIL stays taken.
    pub fn script(self) -> Option<Arc<Script>> {
        let script = poll(POLLING, PATIENCE, || self.0.script.get().cloned());
        if script.is_none() {
            // An interpreter that shuts down ends the reader, so later requests get a new one.
            *current_reader() = None;
        }
        script
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        *locked(&self.0.state) = None;
    }
}

/// Where this process's requests go. It has the only sender.
fn current_reader() -> MutexGuard<'static, Option<Sender<Arc<Job>>>> {
    static JOBS: LazyLock<PerProcess<Option<Sender<Arc<Job>>>>> =
        LazyLock::new(PerProcess::default);
    JOBS.lock(|| None)
}

struct Reader {
    python: &'static Interpreter,
    jobs: Receiver<Arc<Job>>,
    /// Its last answer. One line of a script often makes many calls, which then share that.
    latest: Arc<Script>,
}

impl Reader {
    /// Starts its thread. One of `std` would abort the process if `take_gil` ended it.
    fn start(python: &'static Interpreter, first: Arc<Job>) -> Option<Sender<Arc<Job>>> {
        let (sender, jobs) = mpsc::channel();
        sender.send(first).ok()?;
        let reader =
            Box::into_raw(Box::new(Self { python, jobs, latest: Script::new(Vec::new()) }));
        // SAFETY: `serve` is called as a C function, and takes the box over.
        unsafe {
            let (mut thread, start) = (zeroed(), transmute_copy(&(serve as *const ())));
            if libc::pthread_create(&mut thread, null(), start, reader.cast()) != 0 {
                drop(Box::from_raw(reader));
                return None;
            }
            libc::pthread_detach(thread);
        }
        Some(sender)
    }

    /// None once it has been idle for long, or has been replaced.
    fn next_job(&self) -> Option<Arc<Job>> {
        let start = Instant::now();
        while start.elapsed() < POLLING {
            if let Ok(job) = self.jobs.try_recv() {
                return Some(job);
            }
            thread::yield_now();
        }
        self.jobs.recv_timeout(IDLE).ok().or_else(|| {
            // Callers send under this lock, so no request is lost.
            let mut current = current_reader();
            let job = self.jobs.try_recv();
            if matches!(job, Err(TryRecvError::Empty)) {
                *current = None;
            }
            job.ok()
        })
    }

    fn answer(&mut self, job: &Job) {
        // SAFETY: the frames are read with the GIL. Their thread cannot leave its call, and so stays alive, while we hold
        // the lock of its state.
        unsafe {
            let gil = (self.python.take_gil)();
            let read = |own: usize| self.python.frames(with_exposed_provenance_mut(own));
            let frames = locked(&job.state).map(read);
            if let Some(frames) = frames.filter(|frames| *frames != self.latest.frames) {
                self.latest = Script::new(frames);
            }
            _ = job.script.set(self.latest.clone());
            (self.python.release_gil)(gil);
        }
    }
}

/// The body of a reader's thread.
///
/// # Safety
///
/// `reader` must come from `Box::into_raw`.
unsafe extern "C-unwind" fn serve(reader: *mut Reader) -> Pointer {
    threads::mark_as_ours();
    // SAFETY: the caller ensures the pointer's origin. Nothing needs dropping while `take_gil` may unwind.
    let mut reader = ManuallyDrop::new(unsafe { Box::from_raw(reader) });
    while let Some(job) = reader.next_job().map(ManuallyDrop::new) {
        reader.answer(&job);
        drop(ManuallyDrop::into_inner(job));
    }
    drop(ManuallyDrop::into_inner(reader));
    null_mut()
}
