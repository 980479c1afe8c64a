//! Waiting for a command, by blocking or as a future.

extern crate std;

use super::{
    error::{Error, Result},
    quiet::lock,
};
use crate::{
    owned::{Event, ExecutionStatus, info},
    sys,
};
use core::{
    future::{Future, IntoFuture},
    pin::Pin,
    task::{Context, Poll, Waker},
    time::Duration,
};
use std::sync::{Arc, Mutex};

/// The state of an event that has been polled, which it shares with its callback.
#[derive(Default)]
struct Waiting {
    is_watched: bool,
    status: Option<i32>,
    waker: Option<Waker>,
}

#[inline]
fn outcome(status: i32) -> Result<()> {
    if status < 0 { Err(Error::Failed { status }) } else { Ok(()) }
}

impl Event {
    /// Blocks until the command has ended. It is [`Error::Failed`] if the command has failed.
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
        Ok(Duration::from_nanos(
            self.profiling_info(info::ProfilingCommandEnd)?.saturating_sub(start),
        ))
    }

    /// An error if the command has failed.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        outcome(self.status()?.as_raw())
    }

    #[inline]
    pub(crate) fn has_ended(&self) -> bool {
        self.reported_status().is_ok_and(|status| status <= sys::CL_COMPLETE)
    }

    /// Waits as [`Self::wait`] does, but a command that has failed has ended too.
    #[inline]
    pub(crate) fn wait_until_ended(&self) -> Result<()> {
        Self::wait_for_events(&[self])
            .or_else(|error| if self.has_ended() { Ok(()) } else { Err(error) })
    }

    /// Has `ended` called with the command's status, and sees that the command is submitted.
    ///
    /// `ended` runs in the driver's callback, so it must not block.
    pub(crate) unsafe fn when_ended(&self, ended: impl FnOnce(i32) + Send + 'static) -> Result<()> {
        self.info(info::EventCommandQueue)?.map_or(Ok(()), |queue| queue.flush())?;
        unsafe { self.set_callback_closure(ExecutionStatus::COMPLETE, |_, status| ended(status)) }
    }
}

/// It is ready when the command has ended, with any executor: the driver's callback wakes the task.
impl Future for Event {
    type Output = Result<()>;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        // Once the callback has run the driver is not asked, since an executor may poll from within it.
        let watched = self.0.existing_state::<Arc<Mutex<Waiting>>>();
        if let Some(status) = watched.and_then(|waiting| lock(waiting).status) {
            return Poll::Ready(outcome(status));
        }
        if self.has_ended() {
            return Poll::Ready(self.wait());
        }
        let (shared, waker) = (self.0.state::<Arc<Mutex<Waiting>>>(), context.waker().clone());
        let mut waiting = lock(shared);
        if let Some(status) = waiting.status {
            return Poll::Ready(outcome(status));
        }
        let (former, is_watched) = (waiting.waker.replace(waker), waiting.is_watched);
        waiting.is_watched = true;
        drop((waiting, former));
        if !is_watched {
            let of_callback = shared.clone();
            let wake = move |status| {
                let mut waiting = lock(&of_callback);
                waiting.status = Some(status);
                let waker = waiting.waker.take();
                drop(waiting);
                waker.into_iter().for_each(Waker::wake);
            };
            // SAFETY: waking a task does not block.
            unsafe { self.when_ended(wake) }.inspect_err(|_| lock(shared).is_watched = false)?;
        }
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
