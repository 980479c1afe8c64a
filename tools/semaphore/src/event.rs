//! The driver's events, owned.

use clbind::{
    Result,
    core_api::{Functions, info},
    sys::*,
};

pub type Driver = &'static Functions;

/// One reference to a live event.
pub struct Event {
    cl: Driver,
    handle: cl_event,
}

/// A gate is a user event that holds a wait up. One that is dropped unopened fails, so that nothing waits for
/// ever.
pub struct Gate {
    event: Event,
    status: cl_int,
}

impl Event {
    /// Enqueues a command that has no effect. A marker would not do: in an out-of-order queue PoCL's waits for
    /// all before it, whatever its wait list.
    pub unsafe fn enqueue_no_op(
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
        unsafe { self.cl.get_event_info(self.handle, info::EventCommandExecutionStatus) }
            .unwrap_or_else(cl_int::from)
    }

    /// Has the driver give `ended` the status when the command has ended. It may hold its own locks then, so `ended`
    /// must not call it.
    pub fn on_end(&self, ended: impl FnOnce(cl_int) + Send + 'static) -> Result<()> {
        let ended = move |_, status| ended(status);
        unsafe { self.cl.set_event_callback_closure(self.handle, CL_COMPLETE, ended) }
    }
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
