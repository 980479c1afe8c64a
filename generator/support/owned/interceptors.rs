//! The cases in which a generated method does not make its one command: drivers refuse it, or several are faster.
//!
//! A method calls its function here after its own checks, with offsets and sizes in bytes. With `None` it goes on.

// Calls: Queue::enqueue_copy_buffer, Queue::enqueue_marker_with_wait_list

extern crate alloc;

use super::{
    buffer::Buffer,
    error::Result,
    event_lists::Events,
    queue::QueueState,
    staging::{self, HostSlice},
};
use crate::owned::{Event, Queue};
use alloc::vec;
use bytemuck::{Pod, cast_slice, cast_slice_mut};

/// The largest pattern that a driver fills with.
const LARGEST_PATTERN: usize = 128;
/// How many bytes of any other pattern are made on the host.
const FIRST_COPY: usize = 32 << 10;

// Called by: Queue::enqueue_read_buffer
pub fn read<T: Pod>(
    queue: &Queue,
    buffer: &Buffer<T>,
    offset: usize,
    slice: &mut [T],
    events: &dyn Events,
) -> Result<Option<Event>> {
    transfer(queue, buffer, offset, HostSlice::Target(cast_slice_mut(slice)), events)
}

// Called by: Queue::enqueue_write_buffer
pub fn write<T: Pod>(
    queue: &Queue,
    buffer: &Buffer<T>,
    offset: usize,
    slice: &[T],
    events: &dyn Events,
) -> Result<Option<Event>> {
    transfer(queue, buffer, offset, HostSlice::Source(cast_slice(slice)), events)
}

fn transfer<T: Pod>(
    queue: &Queue,
    buffer: &Buffer<T>,
    offset: usize,
    host: HostSlice<'_>,
    events: &dyn Events,
) -> Result<Option<Event>> {
    if host.bytes().is_empty() {
        let marker = queue.enqueue_marker_with_wait_list(events)?;
        return marker.wait().map(|()| Some(marker));
    }
    let is_timed = QueueState::of(&queue.0).is_profiling();
    Ok(if is_timed { None } else { staging::transfer(queue, buffer, offset, host, events) })
}

// Called by: Queue::enqueue_copy_buffer
pub fn copy<T>(
    queue: &Queue,
    _: &Buffer<T>,
    _: &Buffer<T>,
    _: usize,
    _: usize,
    size: usize,
    events: &dyn Events,
) -> Result<Option<Event>> {
    (size == 0).then(|| queue.enqueue_marker_with_wait_list(events)).transpose()
}

/// A driver takes only patterns whose size is a power of two. Any other is copied in, and then doubled in place.
// Called by: Queue::enqueue_fill_buffer
pub fn fill<T: Pod>(
    queue: &Queue,
    buffer: &Buffer<T>,
    pattern: &T,
    offset: usize,
    size: usize,
    events: &dyn Events,
) -> Result<Option<Event>> {
    let element = size_of::<T>();
    if size == 0 {
        return queue.enqueue_marker_with_wait_list(events).map(Some);
    } else if element.is_power_of_two() && element <= LARGEST_PATTERN {
        return Ok(None);
    }
    let (start, count) = (offset / element, size / element);
    let mut done = FIRST_COPY.div_ceil(element).min(count);
    let first = Buffer::from_slice(&queue.context(), &vec![*pattern; done])?;
    let mut event = queue.enqueue_copy_buffer(&first, buffer, 0, start, done, events)?;
    while done < count {
        let more = done.min(count - done);
        event = queue.enqueue_copy_buffer(buffer, buffer, start, start + done, more, &event)?;
        done += more;
    }
    Ok(Some(event))
}
