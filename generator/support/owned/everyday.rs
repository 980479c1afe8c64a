//! The methods of a queue that most programs need.

// Calls: Queue::create, Queue::enqueue_copy_buffer, Queue::enqueue_fill_buffer, Queue::enqueue_read_buffer
// Calls: Queue::enqueue_read_image, Queue::enqueue_write_buffer, Queue::info

extern crate alloc;

use super::{
    buffer::Buffer,
    error::{Reason, Result},
    image::Image,
    new_memory::zeros,
    queue::QueueState,
    staging::{self, HostSlice},
};
use crate::owned::{CommandQueueProperties, Context, Device, Event, Queue, info};
use alloc::{format, vec::Vec};
use bytemuck::{Pod, cast_slice, cast_slice_mut};

/// # Everyday calls
impl Queue {
    /// A queue that runs its commands in order. [`create`](Self::create) makes other kinds.
    #[inline]
    pub fn new(context: &Context, device: &Device) -> Result<Self> {
        Self::create(context, device, CommandQueueProperties::empty())
    }

    /// The device that runs its commands.
    #[inline]
    pub fn device(&self) -> Result<Device> {
        self.info(info::QueueDevice)
    }

    /// Reads all of `buffer` into `slice`, which must be as long, and waits for that.
    pub fn read<T: Pod>(&self, buffer: &Buffer<T>, slice: &mut [T]) -> Result<()> {
        same_length("clEnqueueReadBuffer", "slice", slice.len(), buffer.len())?;
        match self.stage_if_profiling(buffer, HostSlice::Target(cast_slice_mut(slice))) {
            Some(_) => Ok(()),
            None => self.enqueue_read_buffer(buffer, 0, slice, &[]).map(drop),
        }
    }

    /// Reads all of `buffer`, and waits for that.
    pub fn read_to_vec<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut elements = zeros("clEnqueueReadBuffer", buffer.len())?;
        self.read(buffer, &mut elements).map(|()| elements)
    }

    /// Writes `slice` over all of `buffer`, which must be as long, and waits for that.
    pub fn write<T: Pod>(&self, buffer: &Buffer<T>, slice: &[T]) -> Result<()> {
        same_length("clEnqueueWriteBuffer", "slice", slice.len(), buffer.len())?;
        match self.stage_if_profiling(buffer, HostSlice::Source(cast_slice(slice))) {
            Some(_) => Ok(()),
            None => self.enqueue_write_buffer(buffer, 0, slice, &[]).map(drop),
        }
    }

    /// On any other queue the generated methods stage a transfer themselves.
    fn stage_if_profiling<T: Pod>(&self, buffer: &Buffer<T>, host: HostSlice<'_>) -> Option<Event> {
        QueueState::of(&self.0).is_profiling().then_some(())?;
        staging::transfer(self, buffer, 0, host, &[])
    }

    /// Enqueues a command that sets each element of `buffer` to `value`.
    pub fn fill<T: Pod>(&self, buffer: &Buffer<T>, value: T) -> Result<Event> {
        self.enqueue_fill_buffer(buffer, &value, 0, buffer.len(), &[])
    }

    /// Enqueues a copy of all of `from` to `to`, which must be as long.
    pub fn copy<T: Pod>(&self, from: &Buffer<T>, to: &Buffer<T>) -> Result<Event> {
        same_length("clEnqueueCopyBuffer", "to", to.len(), from.len())?;
        self.enqueue_copy_buffer(from, to, 0, 0, from.len(), &[])
    }

    /// Reads all of `image` without gaps, and waits for that. The size of a `T` must divide the image's.
    pub fn read_image_to_vec<T: Pod>(&self, image: &Image) -> Result<Vec<T>> {
        let (command, region) = ("clEnqueueReadImage", image.shape().region());
        let size = image.packed_size(&region).unwrap_or(usize::MAX);
        if size.checked_rem(size_of::<T>()) != Some(0) {
            return Reason::Misaligned.refuse(command, "image");
        }
        let mut pixels = zeros(command, size / size_of::<T>())?;
        self.enqueue_read_image(image, &[0; 3], &region, 0, 0, &mut pixels, &[])?;
        Ok(pixels)
    }
}

#[inline]
fn same_length(
    command: &'static str,
    argument: &'static str,
    length: usize,
    expected: usize,
) -> Result<()> {
    if length == expected {
        return Ok(());
    }
    let detail = format!("it has {length} elements, not {expected}");
    Reason::WrongLength.refuse_with(command, argument, detail)
}
