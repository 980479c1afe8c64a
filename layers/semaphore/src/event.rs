//! The driver's events, owned.

use clbind::{
    Result,
    core_api::{Functions, info},
    sys::*,
};
use std::{
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    thread,
    time::Duration,
};

pub type Driver = &'static Functions;

/// The callbacks of ours that are running.
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// One reference to a live event.
pub struct Event {
    cl: Driver,
    handle: cl_event,
}

/// A user event. One that is dropped unopened fails, so that nothing waits for it for ever.
pub struct Gate {
    event: Event,
    status: cl_int,
}

impl Event {
    /// Enqueues a command that has no effect. A marker would not do: in an out-of-order queue PoCL's waits for
    /// all before it, whatever its wait list.
    pub unsafe fn idle(
        cl: Driver,
        context: cl_context,
        queue: cl_command_queue,
        after: &[cl_event],
    ) -> Result<Self> {
        let mut handle = cl_event::NULL;
        unsafe {
            let buffer = cl.create_buffer(context, CL_MEM_READ_WRITE, 1)?;
            let enqueued =
                cl.enqueue_fill_buffer(queue, buffer, &0u8, 0, 1, after, Some(&mut handle));
            _ = cl.release_mem_object(buffer);
            enqueued.map(|()| Self { cl, handle })
        }
    }

    /// A further reference, for the program.
    pub fn share(&self) -> Result<cl_event> {
        unsafe { self.cl.retain_event(self.handle) }.map(|()| self.handle)
    }

    pub fn status(&self) -> cl_int {
        unsafe { status(self.cl, self.handle) }
    }

    /// Opens `gate` when this completes, and fails it if this fails.
    pub fn then_open(&self, gate: Gate) {
        let cl = self.cl;
        let open = move |event, _| {
            RUNNING.fetch_add(1, SeqCst);
            // PoCL passes the status that was waited for, also if the command failed.
            gate.end(unsafe { status(cl, event) }.min(CL_COMPLETE));
            RUNNING.fetch_sub(1, SeqCst);
        };
        // If this fails, the closure is dropped, and the gate with it.
        _ = unsafe { cl.set_event_callback_closure(self.handle, CL_COMPLETE, open) };
    }
}

unsafe fn status(cl: Driver, event: cl_event) -> cl_int {
    unsafe { cl.get_event_info(event, info::EventCommandExecutionStatus) }
        .unwrap_or_else(cl_int::from)
}

impl Drop for Event {
    fn drop(&mut self) {
        _ = unsafe { self.cl.release_event(self.handle) };
    }
}

impl Gate {
    pub unsafe fn new(cl: Driver, context: cl_context) -> Result<Self> {
        let handle = unsafe { cl.create_user_event(context) }?;
        Ok(Self { event: Event { cl, handle }, status: CL_INVALID_SEMAPHORE_KHR })
    }

    pub fn handle(&self) -> cl_event {
        self.event.handle
    }

    pub fn end(mut self, status: cl_int) {
        self.status = status;
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        _ = unsafe { self.event.cl.set_user_event_status(self.event.handle, self.status) };
    }
}

/// A callback goes on for a moment after it has let the program go on, which may then exit or unload the
/// layer. The limit is for a program that exits from inside one.
pub fn await_callbacks() {
    for _ in (0..1000).take_while(|_| RUNNING.load(SeqCst) > 0) {
        thread::sleep(Duration::from_millis(1));
    }
}
