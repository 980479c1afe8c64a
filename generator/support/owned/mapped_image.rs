//! The guard of a mapped image.

// Calls: Queue::enqueue_read_image, unsafe Queue::enqueue_map_image

use super::{
    checked::Checked,
    error::{Reason, Result},
    image::Image,
    mapped::Mapping,
    usage::{self, Access, HostBorrow, InCall, WHOLE},
};
use crate::owned::{MemObjectType, Queue};
use bytemuck::Pod;
use core::{fmt, marker::PhantomData, slice};

/// A guard that gives the rows of an image, as elements of the type `T`. The bytes between them are not defined, so
/// it is not one slice. All commands that use the image are refused while it lives.
///
/// Dropping it enqueues the command that unmaps, and does not wait for that.
pub struct MappedImage<T> {
    mapping: Mapping,
    /// The elements of a row, the rows and the slices.
    size: [usize; 3],
    pitches: [usize; 2],
    elements: PhantomData<T>,
}

/// A [`MappedImage`] that is only read. Commands that write the image are refused while it lives.
#[derive(Debug)]
pub struct ReadOnlyMappedImage<T>(MappedImage<T>);

/// # Mapping images
impl Queue {
    /// Maps all of `image` for writing, and for reading too unless it has `MemFlags::HOST_WRITE_ONLY`. It first waits for the transfers, copies and fills of the image
    /// on any queue. The size of a `T` must divide that of a row.
    pub fn map_image<T: Pod>(&self, image: &Image) -> Result<MappedImage<T>> {
        self.map_image_for(Access::Write, image)
    }

    /// The same for reading only, as an image with `MemFlags::HOST_READ_ONLY` needs. If another guard has the image,
    /// this one gets a copy.
    pub fn map_image_read_only<T: Pod>(&self, image: &Image) -> Result<ReadOnlyMappedImage<T>> {
        self.map_image_for(Access::Read, image).map(ReadOnlyMappedImage)
    }

    fn map_image_for<T: Pod>(&self, access: Access, image: &Image) -> Result<MappedImage<T>> {
        let (call, region) = (Checked::new("clEnqueueMapImage", &self.0), image.shape().region());
        call.admit("image", &image.0)?;
        call.plain_pixels("image", image)?;
        let row_size = region[0] * image.pixel_size();
        call.require(row_size.checked_rem(size_of::<T>()) == Some(0), "image", Reason::Misaligned)?;
        let borrow = HostBorrow::new(&call, "image", &image.0, WHOLE, access)?;
        let size = [row_size / size_of::<T>(), region[1], region[2]];
        if borrow.needs_copy {
            let mapping = Mapping::of_copy(borrow, self.read_image_to_vec::<T>(image)?);
            let pitches = [row_size, row_size * region[1]];
            return Ok(MappedImage { mapping, size, pitches, elements: PhantomData });
        }
        let flags = access.flags_for(image)?;
        // SAFETY: the borrow keeps commands away, and the guard keeps the host within the mapping.
        let map = || unsafe { self.enqueue_map_image(image, false, flags, &[0; 3], &region, &[]) };
        let _call = InCall::new(&image.0);
        let (address, row_pitch, slice_pitch, event) = usage::with_frees_locked_out(&image.0, map)?;
        // SAFETY: the command of `event` has just mapped `address`, and only the result unmaps it.
        let mapping = unsafe { self.mapping(image, borrow, address, &event) }?;
        // The rows of a 1D array are images, which are a slice pitch apart.
        let is_array = image.shape().kind() == MemObjectType::IMAGE1D_ARRAY;
        let pitches = [if is_array { row_pitch.max(slice_pitch) } else { row_pitch }, slice_pitch];
        let is_aligned = (address.addr() | pitches[0] | pitches[1]) % align_of::<T>() == 0;
        call.require(is_aligned && !address.is_null(), "result", Reason::Misaligned)?;
        Ok(MappedImage { mapping, size, pitches, elements: PhantomData })
    }
}

impl<T: Pod> MappedImage<T> {
    #[track_caller]
    fn start(&self, row: usize, slice: usize) -> *mut T {
        let [_, rows, slices] = self.size;
        assert!(row < rows && slice < slices, "the image has no row {row} in a slice {slice}");
        let offset = row * self.pitches[0] + slice * self.pitches[1];
        self.mapping.address.wrapping_byte_add(offset).cast()
    }

    /// A row of a slice. Both count from zero. It panics if the image has no such row.
    #[track_caller]
    pub fn row(&self, row: usize, slice: usize) -> &[T] {
        // SAFETY: the row is mapped and aligned, and the borrow keeps commands and other guards away.
        unsafe { slice::from_raw_parts(self.start(row, slice), self.size[0]) }
    }

    /// The same, for writing.
    #[track_caller]
    pub fn row_mut(&mut self, row: usize, slice: usize) -> &mut [T] {
        // SAFETY: as in `row`, and `&mut self` rules out any other slice from this guard.
        unsafe { slice::from_raw_parts_mut(self.start(row, slice), self.size[0]) }
    }

    /// Unmaps, and waits until that is done, so that commands on any queue see what was written.
    pub fn unmap(self) -> Result<()> {
        self.mapping.end_and_wait()
    }
}

impl<T: Pod> ReadOnlyMappedImage<T> {
    /// A row of a slice. Both count from zero. It panics if the image has no such row.
    #[track_caller]
    pub fn row(&self, row: usize, slice: usize) -> &[T] {
        self.0.row(row, slice)
    }

    /// Unmaps, and waits until that is done.
    pub fn unmap(self) -> Result<()> {
        self.0.unmap()
    }
}

impl<T> fmt::Debug for MappedImage<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MappedImage").field("size", &self.size).finish_non_exhaustive()
    }
}
