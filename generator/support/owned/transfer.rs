//! Transfers that do not block. They own their host memory, since a borrow could be forgotten.

// Calls: unsafe Queue::enqueue_read_buffer_ptr, unsafe Queue::enqueue_read_image_ptr
// Calls: unsafe Queue::enqueue_write_buffer_ptr, unsafe Queue::enqueue_write_image_ptr

extern crate alloc;

use super::{
    aligned::ALIGNMENT,
    buffer::Buffer,
    checked::Checked,
    error::{Error, Reason, Result},
    image::Image,
};
use crate::owned::{Event, Queue};
use alloc::vec::Vec;
use bytemuck::Pod;
use core::{
    fmt,
    future::Future,
    mem::{self, ManuallyDrop},
    pin::Pin,
    task::{Context, Poll},
};

/// A transfer that is under way. [`wait`](Self::wait) or `.await` gives its memory back.
///
/// Dropping it does not block: the memory is freed when the command has ended.
#[must_use = "the memory comes back only from `wait` or `.await`"]
pub struct Transfer<T: Send + 'static> {
    event: Event,
    data: Vec<T>,
}

/// A transfer that was refused or has failed. `?` turns it into an [`Error`].
#[non_exhaustive]
pub struct TransferError<T> {
    /// What went wrong.
    pub error: Error,
    /// The host memory. It is empty in the one case that the driver cannot tell whether it still uses it.
    pub data: Vec<T>,
}

/// The result of starting a transfer.
type Started<T> = Result<Transfer<T>, TransferError<T>>;

impl<T: Send + 'static> Transfer<T> {
    /// `enqueue` must not fail once the driver has the memory.
    fn start(data: Vec<T>, enqueue: impl FnOnce(*mut T, usize) -> Result<Event>) -> Started<T> {
        // A panic must not free it either.
        let mut data = ManuallyDrop::new(data);
        let event = enqueue(data.as_mut_ptr(), data.len());
        let data = ManuallyDrop::into_inner(data);
        match event {
            Ok(event) => Ok(Self { event, data }),
            Err(error) => Err(TransferError { error, data }),
        }
    }

    /// The event of the command, for which others can wait.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Blocks until the command has ended, and gives the memory back.
    pub fn wait(mut self) -> Result<Vec<T>, TransferError<T>> {
        self.give_back(self.event.wait())
    }

    fn give_back(&mut self, outcome: Result<()>) -> Result<Vec<T>, TransferError<T>> {
        match outcome {
            Ok(()) => Ok(mem::take(&mut self.data)),
            Err(error @ Error::Failed { .. }) => {
                Err(TransferError { error, data: mem::take(&mut self.data) })
            }
            Err(error) => Err(TransferError { error, data: Vec::new() }),
        }
    }
}

impl<T: Send + 'static> Unpin for Transfer<T> {}

impl<T: Send + 'static> Future for Transfer<T> {
    type Output = Result<Vec<T>, TransferError<T>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.event).poll(context).map(|outcome| self.give_back(outcome))
    }
}

impl<T: Send + 'static> Drop for Transfer<T> {
    fn drop(&mut self) {
        if self.data.capacity() == 0
            || (self.event.has_ended() && self.event.wait_until_ended().is_ok())
        {
            return;
        }
        // If the driver takes no callback, the memory leaks.
        let data = ManuallyDrop::new(mem::take(&mut self.data));
        // SAFETY: the closure only frees memory, which neither blocks nor calls OpenCL.
        _ = unsafe { self.event.when_ended(move |_| drop(ManuallyDrop::into_inner(data))) };
    }
}

impl Queue {
    /// Starts to fill all of `data` with the elements of `buffer` from `offset` on.
    pub fn start_read<T: Pod + Send>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        data: Vec<T>,
        event_wait_list: &[&Event],
    ) -> Result<Transfer<T>, TransferError<T>> {
        // SAFETY: `first` has `length` elements, which only the transfer can reach until the command has ended.
        Transfer::start(data, |first, length| unsafe {
            self.enqueue_read_buffer_ptr(buffer, false, offset, length, first, event_wait_list)
        })
    }

    /// Starts to write `data` to `buffer` from `offset` on.
    pub fn start_write<T: Pod + Send>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        data: Vec<T>,
        event_wait_list: &[&Event],
    ) -> Result<Transfer<T>, TransferError<T>> {
        // SAFETY: `first` has `length` elements, which only the transfer can reach until the command has ended.
        Transfer::start(data, |first, length| unsafe {
            self.enqueue_write_buffer_ptr(buffer, false, offset, length, first, event_wait_list)
        })
    }

    /// Starts to fill `data` with a region of `image`, without gaps. `data` must be aligned for a whole pixel.
    pub fn start_read_image<T: Pod + Send>(
        &self,
        image: &Image,
        origin: &[usize],
        region: &[usize; 3],
        data: Vec<T>,
        event_wait_list: &[&Event],
    ) -> Result<Transfer<T>, TransferError<T>> {
        // SAFETY: `holds_pixels` checks the memory first, and only the transfer can reach it until the command has
        // ended.
        Transfer::start(data, |first, length| unsafe {
            Checked::new("clEnqueueReadImage", &self.0)
                .holds_pixels(image, region, first, length)?;
            self.enqueue_read_image_ptr(
                image,
                false,
                origin,
                region,
                0,
                0,
                first.cast(),
                event_wait_list,
            )
        })
    }

    /// Starts to write `data`, which has no gaps, to a region of `image`. `data` must be aligned for a whole pixel.
    pub fn start_write_image<T: Pod + Send>(
        &self,
        image: &Image,
        origin: &[usize],
        region: &[usize; 3],
        data: Vec<T>,
        event_wait_list: &[&Event],
    ) -> Result<Transfer<T>, TransferError<T>> {
        // SAFETY: `holds_pixels` checks the memory first, and only the transfer can reach it until the command has
        // ended.
        Transfer::start(data, |first, length| unsafe {
            Checked::new("clEnqueueWriteImage", &self.0)
                .holds_pixels(image, region, first, length)?;
            self.enqueue_write_image_ptr(
                image,
                false,
                origin,
                region,
                0,
                0,
                first.cast(),
                event_wait_list,
            )
        })
    }
}

impl Checked<'_> {
    /// Checks that the `length` elements at `first` hold the pixels of `region`, and are aligned for them.
    fn holds_pixels<T>(
        &self,
        image: &Image,
        region: &[usize; 3],
        first: *mut T,
        length: usize,
    ) -> Result<()> {
        self.plain_pixels("image", image)?;
        let fits = image.packed_size(region).is_some_and(|size| size <= length * size_of::<T>());
        self.require(fits, "data", Reason::OutOfRange)?;
        // A pixel of three channels is aligned as one of them is.
        let alignment = (image.pixel_size() | ALIGNMENT).trailing_zeros();
        self.require(first.addr().trailing_zeros() >= alignment, "data", Reason::Misaligned)
    }
}

impl<T: Send + 'static> fmt::Debug for Transfer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transfer").field("event", &self.event).finish_non_exhaustive()
    }
}

impl<T> From<TransferError<T>> for Error {
    fn from(failure: TransferError<T>) -> Self {
        failure.error
    }
}

impl<T> fmt::Display for TransferError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<T> fmt::Debug for TransferError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.error, f)
    }
}

impl<T> core::error::Error for TransferError<T> {}
