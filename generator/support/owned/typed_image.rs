//! Images whose type tells their dimensions and how kernels may use them.

extern crate alloc;

use super::{
    error::{Error, Reason, Result},
    image::Image,
    kernel::Settable,
    object::Object,
    parameter::ArgumentType,
};
use crate::{owned::info, sys};
use alloc::sync::Arc;
use core::{fmt, marker::PhantomData, ops::Deref};

/// An image of the shape `S` that kernels may use as `A` says, as a typed kernel takes it. Both are from
/// [`image_type`]. It comes from an [`Image`] by `try_from`, and derefs to that.
pub struct TypedImage<S, A> {
    image: Image,
    marker: PhantomData<fn() -> (S, A)>,
}

/// The shapes and the kinds of access of a [`TypedImage`].
pub mod image_type {
    /// The shape of an `image1d_t`.
    pub enum Image1d {}
    /// The shape of an `image1d_array_t`.
    pub enum Image1dArray {}
    /// The shape of an `image1d_buffer_t`.
    pub enum Image1dBuffer {}
    /// The shape of an `image2d_t`.
    pub enum Image2d {}
    /// The shape of an `image2d_array_t`.
    pub enum Image2dArray {}
    /// The shape of an `image2d_depth_t`.
    pub enum Image2dDepth {}
    /// The shape of an `image2d_array_depth_t`.
    pub enum Image2dArrayDepth {}
    /// The shape of an `image3d_t`.
    pub enum Image3d {}

    /// The access of an image that kernels only read.
    pub enum ReadOnly {}
    /// The access of an image that kernels only write.
    pub enum WriteOnly {}
    /// The access of an image that kernels may read, write or both.
    pub enum ReadWrite {}

    /// The kinds of access that a `read_only` parameter takes.
    #[diagnostic::on_unimplemented(message = "the kernel reads this image, but it is `{Self}`")]
    pub trait Readable {}
    impl Readable for ReadOnly {}
    impl Readable for ReadWrite {}

    /// The kinds of access that a `write_only` parameter takes.
    #[diagnostic::on_unimplemented(message = "the kernel writes this image, but it is `{Self}`")]
    pub trait Writable {}
    impl Writable for WriteOnly {}
    impl Writable for ReadWrite {}
}

/// A marker type for the shape of a `TypedImage`, with what an `Image` must be in order to have that shape.
pub(crate) trait Shape {
    const KIND: sys::cl_mem_object_type;
    const IS_DEPTH: bool = false;
}

/// A marker type for how kernels may access a `TypedImage`.
pub(crate) trait Usable {
    /// The memory flags that rule this access out.
    const FORBIDDEN: sys::cl_mem_flags;
}

impl Shape for image_type::Image1d {
    const KIND: u32 = sys::CL_MEM_OBJECT_IMAGE1D;
}

impl Shape for image_type::Image1dArray {
    const KIND: u32 = sys::CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

impl Shape for image_type::Image1dBuffer {
    const KIND: u32 = sys::CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

impl Shape for image_type::Image2d {
    const KIND: u32 = sys::CL_MEM_OBJECT_IMAGE2D;
}

impl Shape for image_type::Image2dArray {
    const KIND: u32 = sys::CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

impl Shape for image_type::Image2dDepth {
    const KIND: u32 = sys::CL_MEM_OBJECT_IMAGE2D;
    const IS_DEPTH: bool = true;
}

impl Shape for image_type::Image2dArrayDepth {
    const KIND: u32 = sys::CL_MEM_OBJECT_IMAGE2D_ARRAY;
    const IS_DEPTH: bool = true;
}

impl Shape for image_type::Image3d {
    const KIND: u32 = sys::CL_MEM_OBJECT_IMAGE3D;
}

impl Usable for image_type::ReadOnly {
    const FORBIDDEN: u64 = sys::CL_MEM_WRITE_ONLY;
}

impl Usable for image_type::WriteOnly {
    const FORBIDDEN: u64 = sys::CL_MEM_READ_ONLY;
}

impl Usable for image_type::ReadWrite {
    const FORBIDDEN: u64 = sys::CL_MEM_READ_ONLY | sys::CL_MEM_WRITE_ONLY;
}

/// It is an error if the image has another shape, or its flags forbid the access.
impl<S: Shape, A: Usable> TryFrom<Image> for TypedImage<S, A> {
    type Error = Error;

    fn try_from(image: Image) -> Result<Self> {
        let is_depth = image.format().order.as_raw() == sys::CL_DEPTH;
        let has_shape = image.shape().kind().as_raw() == S::KIND && is_depth == S::IS_DEPTH;
        match has_shape && image.info(info::MemFlags)?.as_raw() & A::FORBIDDEN == 0 {
            true => Ok(Self { image, marker: PhantomData }),
            false => Reason::WrongKind.refuse("TypedImage::try_from", "image"),
        }
    }
}

impl<S, A> Deref for TypedImage<S, A> {
    type Target = Image;

    fn deref(&self) -> &Image {
        &self.image
    }
}

impl<S, A> Clone for TypedImage<S, A> {
    fn clone(&self) -> Self {
        Self { image: self.image.clone(), marker: PhantomData }
    }
}

impl<S, A> fmt::Debug for TypedImage<S, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.image.fmt(f)
    }
}

impl<S, A> Settable for &TypedImage<S, A> {
    fn argument_type(&self) -> ArgumentType {
        ArgumentType::Image(self.image.shape().kind())
    }

    fn object(&self) -> Option<&Arc<Object>> {
        Some(&self.image.0)
    }
}
