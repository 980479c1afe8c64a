//! Wrappers that own a reference to one of the driver's events.

use clbind::{
    Result,
    core_api::{Functions, info},
    sys::*,
};

/// The core functions of the next layer or of the driver.
pub type Driver = &'static Functions;

/// One reference to a live event.
pub struct Event {
    cl: Driver,
    handle: cl_event,
}

/// A user event that holds up a semaphore wait until its signal has ended. Dropping it sets the event's status. That is
/// an error unless `end` gave another, so that nothing waits for ever.
pub struct Gate {
    event: Event,
    status: cl_int,
}

impl Event {
    /// Enqueues a command that has no effect and waits for `after`. A marker would not do: in an out-of-order queue,
    /// PoCL makes a marker wait for all earlier commands, whatever its wait list.
    ///
    /// # Safety
    ///
    /// `queue` and the events must be alive, and belong to `context`.
    pub unsafe fn enqueue_no_op(
        cl: Driver,
        context: cl_context,
        queue: cl_command_queue,
        after: &[cl_event],
    ) -> Result<Self> {
        let mut handle = cl_event::NULL;
        // SAFETY: the caller ensures that the handles are alive. The fill stays within the buffer's one byte, and the
        // driver keeps the buffer until it has ended.
        unsafe {
            let buffer = cl.create_buffer(context, CL_MEM_READ_WRITE, 1)?;
            let enqueued =
                cl.enqueue_fill_buffer(queue, buffer, &0u8, 0, 1, after, Some(&mut handle));
            _ = cl.release_mem_object(buffer);
            enqueued.map(|()| Self { cl, handle })
        }
    }

    /// Retains the event for the program, and returns its handle.
    pub fn share(&self) -> Result<cl_event> {
        // SAFETY: `self` holds a reference to the event.
        unsafe { self.cl.retain_event(self.handle) }.map(|()| self.handle)
    }

    /// The execution status, or the error of the query.
    pub fn status(&self) -> cl_int {
        // SAFETY: `self` holds a reference to the event.
        unsafe { self.cl.get_event_info(self.handle, info::EventCommandExecutionStatus) }
            .unwrap_or_else(cl_int::from)
    }

    /// Has the driver call `ended` with the status when the command has ended. `ended` must not call the driver, which
    /// may hold its own locks then.
    pub fn on_end(&self, ended: impl FnOnce(cl_int) + Send + 'static) -> Result<()> {
        let ended = move |_, status| ended(status);
        // SAFETY: `self` holds a reference to the event, and the closure borrows nothing.
        unsafe { self.cl.set_event_callback_closure(self.handle, CL_COMPLETE, ended) }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this is the reference that `self` holds, and it is released only here.
        _ = unsafe { self.cl.release_event(self.handle) };
    }
}

impl Gate {
    /// # Safety
    ///
    /// `context` must be alive.
    pub unsafe fn new(cl: Driver, context: cl_context) -> Result<Self> {
        // SAFETY: the caller ensures that the context is alive.
        let handle = unsafe { cl.create_user_event(context) }?;
        Ok(Self { event: Event { cl, handle }, status: CL_INVALID_SEMAPHORE_KHR })
    }

    pub fn handle(&self) -> cl_event {
        self.event.handle
    }

    /// Sets the user event to `status`.
    pub fn end(mut self, status: cl_int) {
        self.status = status;
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        // SAFETY: the gate holds a reference to its user event, and sets it only here.
        _ = unsafe { self.event.cl.set_user_event_status(self.event.handle, self.status) };
    }
}
