//! Makes buffers and images with defined contents, in the way that is fastest for their size and their driver.

// Calls: Buffer::create_from_slice, Queue::enqueue_fill_buffer, Queue::enqueue_fill_image, unsafe Buffer::create
// Calls: unsafe Image::create

extern crate alloc;

use super::{
    buffer::Buffer,
    checked::Checked,
    error::{Reason, Result},
    explainers,
    image::{Image, ImageFormat, ImageShape, packed_size},
    internal_queue, staging,
};
use crate::{
    owned::{Context, MemFlags, MemObjectType, Queue},
    support::image::pixel_size,
};
use alloc::{
    alloc::{Layout, alloc_zeroed},
    format, vec,
    vec::Vec,
};
use bytemuck::Pod;

/// Below this many bytes a copy on the host costs less than a command.
const LEAST_FILLED: usize = 64 << 10;

/// `length` zeros, whose pages the system provides only when they are written. An absurd length is an error, not an
/// abort.
pub fn zeros<T: Pod>(command: &'static str, length: usize) -> Result<Vec<T>> {
    let refusal = || {
        let detail =
            format!("the host has no room for {length} elements of {} bytes", size_of::<T>());
        Reason::TooLarge.refuse_with(command, "size", detail)
    };
    let Ok(layout) = Layout::array::<T>(length) else { return refusal() };
    if layout.size() == 0 {
        return Ok(vec![T::zeroed(); length]);
    }
    // SAFETY: the layout has a size, and is that of a `Vec` of this capacity. Zeros are elements, since `T` is `Pod`.
    unsafe {
        let first = alloc_zeroed(layout).cast::<T>();
        if first.is_null() { refusal() } else { Ok(Vec::from_raw_parts(first, length, length)) }
    }
}

/// The queue that fills new memory of `size` bytes. There is none if a copy should serve, or the driver cannot fill.
#[inline]
fn filling_queue(context: &Context, size: usize) -> Option<Queue> {
    let can_fill = context.0.core().raw().clEnqueueFillBuffer.is_some();
    (size >= LEAST_FILLED && can_fill).then(|| internal_queue::of(context).ok()).flatten()
}

impl<T: Pod> Buffer<T> {
    /// A buffer with a copy of `elements`, which kernels may read and write.
    pub fn from_slice(context: &Context, elements: &[T]) -> Result<Self> {
        if elements.is_empty() {
            let one = Self::from_slice(context, &[T::zeroed()])?;
            // SAFETY: it is a buffer, which has more bytes than that.
            return Ok(unsafe { Self::of(one.into(), 0) });
        }
        let (shared, size) = (&context.0.shared, size_of_val(elements));
        let is_written = staging::suits(shared, size)
            || (shared.faults.pageable_transfers_are_slow && size >= LEAST_FILLED);
        // With several devices, nothing tells on which of them the buffer will be used.
        let has_one_device = || shared.devices.iter().all(|device| *device == shared.devices[0]);
        let queue = (is_written && has_one_device()).then(|| internal_queue::of(context));
        let Some(Ok(queue)) = queue else {
            return Self::create_from_slice(context, MemFlags::READ_WRITE, elements);
        };
        // SAFETY: all of it is written before it is returned.
        let buffer = unsafe { Self::create(context, MemFlags::READ_WRITE, elements.len()) }?;
        let written = queue.write(&buffer, elements);
        written.map_err(|error| explainers::first_use(error, context, size))?;
        Ok(buffer)
    }

    /// A buffer of `length` zeros, which kernels may read and write. The device fills it, unless it is small.
    pub fn zeroed(context: &Context, length: usize) -> Result<Self> {
        let size = Checked::new("clCreateBuffer", &context.0).bytes::<T>("size", length)?;
        let Some(queue) = filling_queue(context, size) else {
            return Self::from_slice(context, &zeros("clCreateBuffer", length)?);
        };
        // SAFETY: all of it is filled before it is returned.
        let buffer = unsafe { Self::create(context, MemFlags::READ_WRITE, length) }?;
        let filled = match buffer.cast::<u32>() {
            Ok(words) => queue.fill(&words, 0),
            Err(_) => queue.fill(&buffer.cast::<u8>()?, 0),
        };
        let waited = filled.and_then(|event| event.wait());
        waited.map_err(|error| explainers::first_use(error, context, size))?;
        Ok(buffer)
    }
}

impl Image {
    /// An image whose bytes are zeros. The device fills it, unless it is small.
    #[inline]
    pub fn zeroed(
        context: &Context,
        flags: MemFlags,
        format: ImageFormat,
        shape: ImageShape,
    ) -> Result<Self> {
        let call = Checked::new("clCreateImage", &context.0);
        call.known_flags("flags", flags)?;
        call.require(shape.kind() != MemObjectType::IMAGE1D_BUFFER, "shape", Reason::WrongKind)?;
        let Some(pixel_size) = pixel_size(&format.into()) else {
            return Reason::UnknownFormat.refuse(call.command, "format");
        };
        let size = packed_size(pixel_size, &shape.region()).unwrap_or(usize::MAX);
        if let Some(queue) = filling_queue(context, size) {
            let flags = flags - MemFlags::COPY_HOST_PTR;
            // SAFETY: the descriptor names no other object, and the image is returned only if all of it is filled.
            let image = unsafe { Self::create(context, flags, &format, &shape.descriptor()) }?;
            // Zero bytes are black in each kind of colour.
            let filled = queue.enqueue_fill_image(&image, &0u128, &[0; 3], &shape.region(), &[]);
            if filled.and_then(|event| event.wait()).is_ok() {
                return Ok(image);
            }
        }
        Self::from_slice(context, flags, format, shape, &zeros::<u8>(call.command, size)?)
    }
}
