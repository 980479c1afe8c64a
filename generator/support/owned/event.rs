//! Waiting for a command, by blocking or as a future.

// Calls: Event::info, Event::profiling_info, Event::wait_for_events, Queue::flush
// Calls: unsafe Event::set_callback_closure

use super::{
    checked::Checked,
    error::{Error, Result},
    event_lists::{Events, each},
    locks::lock,
    object::{KeptAlive, Object},
    wakers::Registration,
};
use crate::{
    owned::{Event, ExecutionStatus, info},
    sys,
};
use core::{
    future::{Future, IntoFuture},
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

#[inline]
fn outcome(status: i32) -> Result<()> {
    if status < 0 { Err(Error::Failed { status }) } else { Ok(()) }
}

/// An error if the command of `event` waits for a user event that has failed.
#[inline]
fn user_events_outcome(event: &Object) -> Result<()> {
    event.dependency.as_ref().and_then(|dependency| dependency.failure()).map_or(Ok(()), outcome)
}

/// The events that a call such as `clWaitForEvents` waits for, which are looked at again after the call.
pub(crate) struct Awaited<I>(I);

/// The hook that runs before such a call.
pub fn awaited<I>(_: &Checked<'_>, _: &'static str, events: I) -> Result<Awaited<I>> {
    Ok(Awaited(events))
}

impl<'a, I: Iterator<Item = &'a Object>> Awaited<I> {
    /// Reports a user event that has failed, which the driver was not told of. It also makes the releases that are due.
    pub fn succeeded(mut self) -> Result<()> {
        self.0.try_for_each(|event| {
            event.shared.deferred.release_ended();
            user_events_outcome(event)
        })
    }
}

impl Event {
    /// Blocks until the command has ended. It is [`Error::Failed`] if the command has failed, or a
    /// [`UserEvent`](crate::owned::UserEvent) that it waits for.
    #[inline]
    pub fn wait(&self) -> Result<()> {
        let waited = Self::wait_for_events(&[self]);
        match self.reported_status()? {
            status @ ..0 => Err(Error::Failed { status }),
            // Intel's CPU runtime reports a command that has failed as complete, and only the wait tells.
            _ => waited.map_err(|error| match error.status() {
                Some(status @ sys::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) => {
                    Error::Failed { status }
                }
                _ => error,
            }),
        }
    }

    /// Blocks until all of `events` have ended, which may be none. The error is that of the first that has failed.
    pub fn wait_for_all(events: &(impl Events + ?Sized)) -> Result<()> {
        each(&events).map(Self::wait).fold(Ok(()), Result::and)
    }

    /// How far the command is, without blocking. A negative status is the error with which it has failed.
    #[inline]
    pub fn status(&self) -> Result<ExecutionStatus> {
        let status = match self.reported_status()? {
            sys::CL_COMPLETE => match self.wait() {
                Err(Error::Failed { status }) => status,
                waited => waited.map(|()| sys::CL_COMPLETE)?,
            },
            status => status,
        };
        Ok(ExecutionStatus::from_raw(status))
    }

    #[inline]
    fn reported_status(&self) -> Result<i32> {
        Ok(self.info(info::EventCommandExecutionStatus)?.as_raw())
    }

    /// Waits for the command, and tells how long it ran on the device. Its queue must have
    /// `CommandQueueProperties::PROFILING_ENABLE`.
    #[inline]
    pub fn duration(&self) -> Result<Duration> {
        self.wait()?;
        let start = self.profiling_info(info::ProfilingCommandStart)?;
        let end = self.profiling_info(info::ProfilingCommandEnd)?;
        Ok(Duration::from_nanos(end.saturating_sub(start)))
    }

    /// An error if the command has failed, or is bound to.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        user_events_outcome(&self.0)?;
        outcome(self.status()?.as_raw())
    }

    #[inline]
    pub(crate) fn has_ended(&self) -> bool {
        self.reported_status().is_ok_and(|status| status <= sys::CL_COMPLETE)
    }

    #[inline]
    pub(crate) fn is_queued(&self) -> bool {
        self.reported_status().is_ok_and(|status| status == sys::CL_QUEUED)
    }

    /// Waits until the command has ended, whether it has failed or not. It drops nothing, so it may be called under
    /// a lock.
    #[inline]
    pub(crate) fn wait_until_ended(&self) -> Result<()> {
        // SAFETY: `self` holds a reference to the event.
        unsafe { self.0.core().wait_for_events(&[self.as_raw()]) }
            .or_else(|error| if self.has_ended() { Ok(()) } else { Err(error.into()) })
    }

    /// A clone that keeps no queue alive, so that the queue itself may keep it.
    #[inline]
    pub(crate) fn without_queue(&self) -> Self {
        let raw = self.0.retain_raw();
        Self(Object::new(Self::HANDLE_TYPE, &self.0.shared, raw, KeptAlive::default()).into())
    }

    /// Keeps `object`, which the command uses, from being released while a user event may hold the command up.
    #[inline]
    pub(crate) fn holds(&self, object: &Object) {
        if object.shared.deferred.has_unset_user_event() {
            lock(&object.commands).get_or_insert_default().add(self);
        }
    }

    /// Whether it must get no callback, so that only its status shows its end.
    #[inline]
    pub(crate) fn is_polled(&self) -> bool {
        self.0.shared.faults.event_callback_deadlocks
    }

    /// Flushes its queue, if it has one, so that the command can end.
    #[inline]
    pub(crate) fn flush(&self) -> Result<()> {
        self.info(info::EventCommandQueue)?.map_or(Ok(()), |queue| queue.flush())
    }

    /// Has `ended` called when the command has ended.
    ///
    /// The caller must ensure that the event is not polled, and that `ended` neither blocks nor calls OpenCL, since it
    /// runs in the driver's callback.
    pub(crate) unsafe fn when_ended(&self, ended: impl FnOnce() + Send + 'static) -> Result<()> {
        // SAFETY: the caller ensures that `ended` is fit for a callback, and it is not given the event's handle.
        unsafe { self.set_callback_closure(ExecutionStatus::COMPLETE, |_, _| ended()) }
    }
}

/// It is ready when the command has ended, with any executor. The task is woken from a thread of this crate.
impl Future for Event {
    type Output = Result<()>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        if self.has_ended() {
            return Poll::Ready(self.wait());
        }
        self.0.state_or(|| Registration::new(&self)).wake_at_end(context.waker())?;
        Poll::Pending
    }
}

impl IntoFuture for &Event {
    type Output = Result<()>;
    type IntoFuture = Event;

    #[inline]
    fn into_future(self) -> Event {
        self.clone()
    }
}
