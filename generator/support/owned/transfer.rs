//! Transfers that do not block. They own their host memory, since a borrow could be forgotten.

// Calls: Queue::enqueue_copy_buffer, unsafe Queue::enqueue_read_buffer_ptr, unsafe Queue::enqueue_read_image_ptr
// Calls: unsafe Queue::enqueue_write_buffer_ptr, unsafe Queue::enqueue_write_image_ptr

extern crate alloc;

use super::{
    aligned::ALIGNMENT,
    buffer::Buffer,
    checked::Checked,
    error::{Error, Reason, Result},
    event_lists::Events,
    image::Image,
    wakers,
};
use crate::owned::{Event, Queue};
use alloc::{boxed::Box, vec, vec::Vec};
use bytemuck::Pod;
use core::{
    any::TypeId,
    fmt,
    future::Future,
    marker::PhantomData,
    mem::{self, ManuallyDrop},
    pin::Pin,
    task::{Context, Poll},
};

/// Memory that a [`Transfer`] can own, such as a `Vec<T>`, a `Box<[T]>` or a [`Pinned<T>`](crate::owned::Pinned). For
/// writing, an `Arc<[T]>` serves too.
pub trait HostMemory<T>: AsRef<[T]> + Default + Send + 'static {}

impl<T, M: AsRef<[T]> + Default + Send + 'static> HostMemory<T> for M {}

/// A transfer that is under way. [`wait`](Self::wait) or `.await` gives its memory back.
///
/// Dropping it does not block: the memory is freed when the command has ended.
#[must_use = "the memory comes back only from `wait` or `.await`"]
pub struct Transfer<T: Send + 'static, M: HostMemory<T> = Vec<T>> {
    event: Event,
    /// The memory, until it is given back. It is on the heap, since an array would move with this struct.
    data: Vec<M>,
    elements: PhantomData<fn() -> T>,
}

/// A transfer that was refused or has failed. `?` turns it into an [`Error`].
#[non_exhaustive]
pub struct TransferError<T, M = Vec<T>> {
    /// What went wrong.
    pub error: Error,
    /// The host memory. It is the default value in the one case that the driver cannot tell whether it still uses it.
    pub data: M,
    elements: PhantomData<fn() -> T>,
}

impl<T: Send + 'static, M: HostMemory<T>> Transfer<T, M> {
    /// `enqueue` must not fail once the driver has the memory.
    fn start(
        data: M,
        enqueue: impl FnOnce(&mut M) -> Result<Event>,
    ) -> Result<Self, TransferError<T, M>> {
        // A panic must not free it either.
        let mut data = ManuallyDrop::new(vec![data]);
        let event = enqueue(&mut data[0]);
        let (mut data, elements) = (ManuallyDrop::into_inner(data), PhantomData);
        match event {
            Ok(event) => Ok(Self { event, data, elements }),
            Err(error) => Err(TransferError { error, data: data.remove(0), elements }),
        }
    }

    /// The event of the command, for which others can wait.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Blocks until the command has ended, and gives the memory back.
    pub fn wait(mut self) -> Result<M, TransferError<T, M>> {
        self.give_back(self.event.wait())
    }

    fn give_back(&mut self, outcome: Result<()>) -> Result<M, TransferError<T, M>> {
        let has_ended = matches!(outcome, Ok(()) | Err(Error::Failed { .. }));
        let data = has_ended.then(|| self.data.pop()).flatten().unwrap_or_default();
        match outcome {
            Ok(()) => Ok(data),
            Err(error) => Err(TransferError { error, data, elements: PhantomData }),
        }
    }
}

impl<T: Send + 'static, M: HostMemory<T>> Unpin for Transfer<T, M> {}

impl<T: Send + 'static, M: HostMemory<T>> Future for Transfer<T, M> {
    type Output = Result<M, TransferError<T, M>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.event).poll(context).map(|outcome| self.give_back(outcome))
    }
}

impl<T: Send + 'static, M: HostMemory<T>> Drop for Transfer<T, M> {
    fn drop(&mut self) {
        if self.data.is_empty() || (self.event.has_ended() && self.event.wait_until_ended().is_ok())
        {
            return;
        }
        let data = mem::take(&mut self.data);
        // Other memory runs code of its own when it is dropped, which a driver's callback may not.
        if TypeId::of::<M>() != TypeId::of::<Vec<T>>() || self.event.is_polled() {
            return wakers::drop_after(&self.event, Box::new(data));
        }
        // If the driver takes no callback, the memory leaks.
        let data = ManuallyDrop::new(data);
        _ = self.event.flush();
        // SAFETY: the event is not polled, and the closure only frees memory.
        _ = unsafe { self.event.when_ended(move || drop(ManuallyDrop::into_inner(data))) };
    }
}

/// # Transfers that do not block
impl Queue {
    /// Starts to fill all of `data` with the elements of `buffer` from `offset` on.
    pub fn start_read<T: Pod + Send, M: HostMemory<T> + AsMut<[T]>>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        data: M,
        event_wait_list: &(impl Events + ?Sized),
    ) -> Result<Transfer<T, M>, TransferError<T, M>> {
        Transfer::start(data, |data| match data.as_mut() {
            [] => self.transfer_nothing(buffer, offset, event_wait_list),
            // SAFETY: only the transfer can reach `data` until the command has ended.
            data => unsafe {
                let (length, first) = (data.len(), data.as_mut_ptr());
                self.enqueue_read_buffer_ptr(buffer, false, offset, length, first, event_wait_list)
            },
        })
    }

    /// Starts to write `data` to `buffer` from `offset` on.
    pub fn start_write<T: Pod + Send, M: HostMemory<T>>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        data: M,
        event_wait_list: &(impl Events + ?Sized),
    ) -> Result<Transfer<T, M>, TransferError<T, M>> {
        Transfer::start(data, |data| match M::as_ref(data) {
            [] => self.transfer_nothing(buffer, offset, event_wait_list),
            // SAFETY: the transfer keeps `data` borrowed until the command has ended.
            data => unsafe {
                let (length, first) = (data.len(), data.as_ptr());
                self.enqueue_write_buffer_ptr(buffer, false, offset, length, first, event_wait_list)
            },
        })
    }

    /// Drivers refuse a transfer of no elements. A copy of none has the same checks, and only waits.
    fn transfer_nothing<T: Pod>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        events: &(impl Events + ?Sized),
    ) -> Result<Event> {
        self.enqueue_copy_buffer(buffer, buffer, offset, offset, 0, events)
    }

    /// Starts to fill `data` with a region of `image`, without gaps. `data` must be aligned for a whole pixel.
    pub fn start_read_image<T: Pod + Send, M: HostMemory<T> + AsMut<[T]>>(
        &self,
        image: &Image,
        origin: &[usize],
        region: &[usize; 3],
        data: M,
        event_wait_list: &(impl Events + ?Sized),
    ) -> Result<Transfer<T, M>, TransferError<T, M>> {
        Transfer::start(data, |data| {
            let pixels = data.as_mut();
            Checked::new("clEnqueueReadImage", &self.0).holds_pixels(image, region, pixels)?;
            let first = pixels.as_mut_ptr().cast();
            // SAFETY: the memory holds the pixels, and only the transfer can reach it until the command has ended.
            unsafe {
                self.enqueue_read_image_ptr(
                    image,
                    false,
                    origin,
                    region,
                    0,
                    0,
                    first,
                    event_wait_list,
                )
            }
        })
    }

    /// Starts to write `data`, which has no gaps, to a region of `image`. `data` must be aligned for a whole pixel.
    pub fn start_write_image<T: Pod + Send, M: HostMemory<T>>(
        &self,
        image: &Image,
        origin: &[usize],
        region: &[usize; 3],
        data: M,
        event_wait_list: &(impl Events + ?Sized),
    ) -> Result<Transfer<T, M>, TransferError<T, M>> {
        Transfer::start(data, |data| {
            let pixels = M::as_ref(data);
            Checked::new("clEnqueueWriteImage", &self.0).holds_pixels(image, region, pixels)?;
            let first = pixels.as_ptr().cast();
            // SAFETY: the memory holds the pixels, and the transfer keeps it borrowed until the command has ended.
            unsafe {
                self.enqueue_write_image_ptr(
                    image,
                    false,
                    origin,
                    region,
                    0,
                    0,
                    first,
                    event_wait_list,
                )
            }
        })
    }
}

impl Checked<'_> {
    /// Checks that `data` holds the pixels of `region`, and is aligned for them.
    fn holds_pixels<T>(&self, image: &Image, region: &[usize; 3], data: &[T]) -> Result<()> {
        self.plain_pixels("image", image)?;
        let fits = image.packed_size(region).is_some_and(|size| size <= size_of_val(data));
        self.require(fits, "data", Reason::OutOfRange)?;
        // A pixel of three channels is aligned as one of them is.
        let alignment = (image.pixel_size() | ALIGNMENT).trailing_zeros();
        self.require(data.as_ptr().addr().trailing_zeros() >= alignment, "data", Reason::Misaligned)
    }
}

impl<T: Send + 'static, M: HostMemory<T>> fmt::Debug for Transfer<T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transfer").field("event", &self.event).finish_non_exhaustive()
    }
}

impl<T, M> From<TransferError<T, M>> for Error {
    fn from(failure: TransferError<T, M>) -> Self {
        failure.error
    }
}

impl<T, M> fmt::Display for TransferError<T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<T, M> fmt::Debug for TransferError<T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.error, f)
    }
}

impl<T, M> core::error::Error for TransferError<T, M> {}
