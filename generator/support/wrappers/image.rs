//! How many bytes of host memory an image, or a region of one, covers.

use super::{
    call::Call,
    error::{Problem, Result},
    extent::Extent,
};
use crate::sys;

/// The size of a new image in pixels, with the pitches of its host memory.
#[derive(Clone, Copy)]
pub struct ImageSize(Extent);

impl ImageSize {
    #[inline]
    pub fn flat(width: usize, height: usize, row_pitch: usize) -> Option<Self> {
        Some(Self(Extent { region: [width, height, 1], row_pitch, slice_pitch: 0 }))
    }

    #[inline]
    pub fn solid(
        width: usize,
        height: usize,
        depth: usize,
        row_pitch: usize,
        slice_pitch: usize,
    ) -> Option<Self> {
        Some(Self(Extent { region: [width, height, depth], row_pitch, slice_pitch }))
    }

    #[inline]
    pub fn described(image: &sys::cl_image_desc) -> Option<Self> {
        let (rows, slices, slice_pitch) = match image.image_type {
            sys::CL_MEM_OBJECT_IMAGE1D | sys::CL_MEM_OBJECT_IMAGE1D_BUFFER => (1, 1, 0),
            sys::CL_MEM_OBJECT_IMAGE2D => (image.image_height, 1, 0),
            sys::CL_MEM_OBJECT_IMAGE3D => {
                (image.image_height, image.image_depth, image.image_slice_pitch)
            }
            sys::CL_MEM_OBJECT_IMAGE1D_ARRAY => {
                (1, image.image_array_size, image.image_slice_pitch)
            }
            sys::CL_MEM_OBJECT_IMAGE2D_ARRAY => {
                (image.image_height, image.image_array_size, image.image_slice_pitch)
            }
            _ => return None,
        };
        Self::solid(image.image_width, rows, slices, image.image_row_pitch, slice_pitch)
    }

    /// The bytes of host memory that the image needs, or `None` on overflow. The specification asks for whole rows and
    /// slices, padding included. A pitch that is too small is left for the driver to refuse, and does not reduce the
    /// size.
    #[inline]
    fn size(self, pixel_size: usize) -> Option<usize> {
        let Extent { region: [width, rows, slices], row_pitch, slice_pitch } = self.0;
        let row = width.checked_mul(pixel_size)?.max(row_pitch);
        row.checked_mul(rows)?.max(slice_pitch).checked_mul(slices)
    }
}

/// The bytes in a pixel of a core format.
#[inline]
pub fn pixel_size(format: &sys::cl_image_format) -> Option<usize> {
    let channels = match format.image_channel_order {
        sys::CL_R | sys::CL_A | sys::CL_DEPTH | sys::CL_LUMINANCE | sys::CL_INTENSITY => 1,
        sys::CL_RG | sys::CL_RA | sys::CL_Rx => 2,
        sys::CL_RGB | sys::CL_RGx | sys::CL_sRGB => 3,
        sys::CL_RGBA | sys::CL_ARGB | sys::CL_BGRA | sys::CL_ABGR | sys::CL_RGBx => 4,
        sys::CL_sRGBA | sys::CL_sBGRA | sys::CL_sRGBx => 4,
        _ => return None,
    };
    Some(match format.image_channel_data_type {
        sys::CL_UNORM_SHORT_565 | sys::CL_UNORM_SHORT_555 => 2,
        sys::CL_UNORM_INT_101010 | sys::CL_UNORM_INT_101010_2 => 4,
        sys::CL_SNORM_INT8 | sys::CL_UNORM_INT8 | sys::CL_SIGNED_INT8 | sys::CL_UNSIGNED_INT8 => {
            channels
        }
        sys::CL_SNORM_INT16
        | sys::CL_UNORM_INT16
        | sys::CL_SIGNED_INT16
        | sys::CL_UNSIGNED_INT16
        | sys::CL_HALF_FLOAT => 2 * channels,
        sys::CL_SIGNED_INT32 | sys::CL_UNSIGNED_INT32 | sys::CL_FLOAT => 4 * channels,
        _ => return None,
    })
}

impl Call {
    /// Checks that `size` bytes fill a new image. One of unknown format or type needs `from_ptr`.
    #[inline]
    pub fn fills_image(
        self,
        argument: &'static str,
        size: usize,
        format: &sys::cl_image_format,
        shape: Option<ImageSize>,
        from_ptr: &'static str,
    ) -> Result<()> {
        match shape.zip(pixel_size(format)) {
            Some((shape, pixel_size)) => self.covers(argument, size, shape.size(pixel_size)),
            None => self.refuse(argument, Problem::NeedsOtherForm { wrapper: from_ptr }),
        }
    }

    /// The bytes that `pixels`, a region of `image`, covers. `self` is the call of `get_info`.
    ///
    /// # Safety
    ///
    /// `image` must be a live handle of the driver that `get_info` belongs to.
    #[inline]
    pub unsafe fn image_bytes(
        self,
        get_info: Option<sys::clGetImageInfo_fn>,
        image: sys::cl_mem,
        pixels: Extent,
    ) -> Result<Option<usize>> {
        // SAFETY: the caller vouches for `image`, and both keys below give a `size_t`.
        let ask = |key| unsafe { self.ask::<_, usize>(get_info, image, key) };
        let [width, rows, slices] = pixels.region;
        let Some(row_size) = width.checked_mul(ask(sys::CL_IMAGE_ELEMENT_SIZE)?) else {
            return Ok(None);
        };
        let mut bytes = Extent { region: [row_size, rows, slices], ..pixels };
        // The rows of a 1D array, which has no height, are images. The specification has them a slice
        // pitch apart, and drivers a row pitch.
        if rows > 1
            && pixels.slice_pitch > pixels.row_pitch.max(row_size)
            && ask(sys::CL_IMAGE_HEIGHT)? == 0
        {
            bytes.row_pitch = pixels.slice_pitch;
        }
        Ok(bytes.end(&[0; 3]))
    }
}
