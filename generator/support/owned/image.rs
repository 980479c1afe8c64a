//! Images, with their shape and format, and the checks of regions in them.

// Calls: Memory::info, unsafe Image::create_from_slice

use super::{
    answers::FromReply,
    checked::Checked,
    error::{Error, Reason, Result},
    explainers,
    object::Object,
    usage,
};
use crate::{
    core_api,
    owned::{ChannelOrder, ChannelType, Context, MemFlags, MemObjectType, Memory, info},
    query::{ImageInfo, Key, Reply},
    support::{image::pixel_size, query::zeroed},
    sys,
};
use bytemuck::NoUninit;
use core::ops::Deref;

/// An image of any type. A clone is the same image. It derefs to [`Memory`], which has the queries of all memory objects.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    memory: Memory,
    shape: ImageShape,
    format: ImageFormat,
    pixel_size: usize,
    has_levels: bool,
}

/// The channels of a pixel, and how each is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    /// The channels and their order.
    pub order: ChannelOrder,
    /// The type of each.
    pub data_type: ChannelType,
}

/// The type of an image, and its size in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageShape {
    kind: MemObjectType,
    region: [usize; 3],
}

impl ImageShape {
    /// An `image1d_t`.
    #[inline]
    pub fn new_1d(width: usize) -> Self {
        Self { kind: MemObjectType::IMAGE1D, region: [width, 1, 1] }
    }

    /// An `image1d_array_t` of `count` images.
    #[inline]
    pub fn array_1d(width: usize, count: usize) -> Self {
        Self { kind: MemObjectType::IMAGE1D_ARRAY, region: [width, count, 1] }
    }

    /// An `image2d_t`.
    #[inline]
    pub fn new_2d(width: usize, height: usize) -> Self {
        Self { kind: MemObjectType::IMAGE2D, region: [width, height, 1] }
    }

    /// An `image2d_array_t` of `count` images.
    #[inline]
    pub fn array_2d(width: usize, height: usize, count: usize) -> Self {
        Self { kind: MemObjectType::IMAGE2D_ARRAY, region: [width, height, count] }
    }

    /// An `image3d_t`.
    #[inline]
    pub fn new_3d(width: usize, height: usize, depth: usize) -> Self {
        Self { kind: MemObjectType::IMAGE3D, region: [width, height, depth] }
    }

    /// The type of image.
    #[inline]
    pub fn kind(self) -> MemObjectType {
        self.kind
    }

    /// The region that covers all of the image, as transfers and copies take it.
    #[inline]
    pub fn region(self) -> [usize; 3] {
        self.region
    }

    #[inline]
    pub(crate) fn descriptor(self) -> sys::cl_image_desc {
        let [width, rows, slices] = self.region;
        let mut image = zeroed::<sys::cl_image_desc>();
        image.image_type = self.kind.as_raw();
        image.image_width = width;
        match self.kind {
            MemObjectType::IMAGE1D_ARRAY => image.image_array_size = rows,
            MemObjectType::IMAGE2D => image.image_height = rows,
            MemObjectType::IMAGE2D_ARRAY => {
                (image.image_height, image.image_array_size) = (rows, slices)
            }
            MemObjectType::IMAGE3D => (image.image_height, image.image_depth) = (rows, slices),
            _ => {}
        }
        image
    }
}

impl From<ImageFormat> for sys::cl_image_format {
    #[inline]
    fn from(ImageFormat { order, data_type }: ImageFormat) -> Self {
        Self { image_channel_order: order.as_raw(), image_channel_data_type: data_type.as_raw() }
    }
}

impl From<sys::cl_image_format> for ImageFormat {
    #[inline]
    fn from(format: sys::cl_image_format) -> Self {
        Self {
            order: ChannelOrder::from_raw(format.image_channel_order),
            data_type: ChannelType::from_raw(format.image_channel_data_type),
        }
    }
}

impl FromReply for ImageFormat {
    type Raw = sys::cl_image_format;

    /// The caller need not ensure anything, since a format has no handle.
    #[inline]
    unsafe fn from_reply(raw: Self::Raw, _: &Object) -> Result<Self> {
        Ok(raw.into())
    }
}

/// The bytes of `region` without gaps, or `None` on overflow.
#[inline]
pub fn packed_size(pixel_size: usize, region: &[usize; 3]) -> Option<usize> {
    region.iter().try_fold(pixel_size, |size, count| size.checked_mul(*count))
}

impl Image {
    /// The caller must ensure that `memory` is an image.
    #[inline]
    pub(crate) unsafe fn of(memory: Memory) -> Result<Self> {
        fn query<R: Reply>(image: &Memory, key: Key<ImageInfo, R>) -> Result<R> {
            // SAFETY: `image` holds a reference to its handle.
            Ok(unsafe { image.0.core().get_image_info(image.as_raw(), key) }?)
        }
        let kind = memory.info(info::MemType)?;
        let ask = |key| query(&memory, key);
        let width = ask(info::ImageWidth)?;
        let region = match kind {
            MemObjectType::IMAGE1D_ARRAY => [width, ask(info::ImageArraySize)?, 1],
            MemObjectType::IMAGE2D => [width, ask(info::ImageHeight)?, 1],
            MemObjectType::IMAGE2D_ARRAY => {
                [width, ask(info::ImageHeight)?, ask(info::ImageArraySize)?]
            }
            MemObjectType::IMAGE3D => [width, ask(info::ImageHeight)?, ask(info::ImageDepth)?],
            _ => [width, 1, 1],
        };
        let shape = ImageShape { kind, region };
        if memory.0.shared.faults.oversize_image_crashes {
            if let Some(excess) =
                explainers::excess_of_image(&memory.context(), &shape.descriptor())
            {
                return Reason::TooLarge.refuse_with("clCreateImage", "shape", excess);
            }
        }
        Ok(Self {
            shape,
            format: query(&memory, core_api::info::ImageFormat)?.into(),
            pixel_size: ask(info::ImageElementSize)?,
            // A driver of OpenCL 1.1 does not know the key.
            has_levels: query(&memory, info::ImageNumMipLevels).is_ok_and(|levels| levels > 1),
            memory,
        })
    }

    /// An image with a copy of `pixels`, whose rows and slices have no gaps between them.
    pub fn from_slice<T: NoUninit>(
        context: &Context,
        flags: MemFlags,
        format: ImageFormat,
        shape: ImageShape,
        pixels: &[T],
    ) -> Result<Self> {
        if shape.kind == MemObjectType::IMAGE1D_BUFFER {
            return Reason::WrongKind.refuse("clCreateImage", "shape");
        }
        Checked::new("clCreateImage", &context.0).known_flags("flags", flags)?;
        // SAFETY: the descriptor names no other object.
        unsafe { Self::create_from_slice(context, flags, &format, &shape.descriptor(), pixels) }
    }

    /// Its type and its size.
    #[inline]
    pub fn shape(&self) -> ImageShape {
        self.shape
    }

    /// The format of its pixels.
    #[inline]
    pub fn format(&self) -> ImageFormat {
        self.format
    }

    /// The bytes of a pixel.
    #[inline]
    pub fn pixel_size(&self) -> usize {
        self.pixel_size
    }

    /// The bytes of `region` without gaps, or `None` on overflow.
    #[inline]
    pub(crate) fn packed_size(&self, region: &[usize; 3]) -> Option<usize> {
        packed_size(self.pixel_size, region)
    }
}

impl Checked<'_> {
    /// Checks that `image` has the region. In an image with mip levels, one number of the origin is a level, so
    /// there the driver compares, with sums that cannot wrap around.
    #[inline]
    pub fn inside(
        &self,
        argument: &'static str,
        image: &Image,
        origin: &[usize],
        region: &[usize; 3],
    ) -> Result<()> {
        self.require(!region.contains(&0), "region", Reason::Empty)?;
        let limits = if image.has_levels { [u32::MAX as usize; 3] } else { image.shape.region };
        let mut axes = origin.iter().zip(region).zip(limits);
        let fits = axes.all(|((start, count), limit)| {
            start.checked_add(*count).is_some_and(|end| end <= limit)
        });
        self.require(fits, argument, Reason::OutOfRange)
    }

    /// Checks the buffer of a copy to or from an image.
    #[inline]
    pub fn image_copy_buffer(&self, argument: &'static str, buffer: &Object) -> Result<()> {
        let overruns = buffer.shared.faults.sub_buffer_image_copy_overruns;
        self.require(!overruns || usage::underlying(buffer).1 == 0, argument, Reason::SubBuffer)
    }

    /// Refuses an image, such as a planar one, that has more bytes in host memory than its region tells.
    #[inline]
    pub fn plain_pixels(&self, argument: &'static str, image: &Image) -> Result<()> {
        self.require(pixel_size(&image.format.into()).is_some(), argument, Reason::UnknownFormat)
    }
}

/// It is an error if the object is no image.
impl TryFrom<Memory> for Image {
    type Error = Error;

    #[inline]
    fn try_from(memory: Memory) -> Result<Self> {
        match memory.info(info::MemType)?.as_raw() {
            sys::CL_MEM_OBJECT_BUFFER | sys::CL_MEM_OBJECT_PIPE => {
                Reason::WrongKind.refuse("Image::try_from", "memory")
            }
            // SAFETY: a memory object that is neither a buffer nor a pipe is an image.
            _ => unsafe { Self::of(memory) },
        }
    }
}

impl From<Image> for Memory {
    #[inline]
    fn from(image: Image) -> Self {
        image.memory
    }
}

impl Deref for Image {
    type Target = Memory;

    #[inline]
    fn deref(&self) -> &Memory {
        &self.memory
    }
}
