//! Which memory a typed kernel takes for a pointer.

use super::{
    buffer::Buffer,
    kernel::{Null, Settable},
};
use bytemuck::Pod;

/// What a `void *` points to. Memory of any elements can stand for it.
pub enum Void {}

/// A type that a kernel's pointer points to, where memory with elements of `E` can be given. `E` is the same type, an
/// array of a vector's lanes, or any type if this is [`Void`].
#[diagnostic::on_unimplemented(message = "the kernel takes elements of `{Self}`, not of `{E}`")]
pub trait Pointee<E> {}

impl<T: Pod> Pointee<T> for T {}

impl<E: Pod> Pointee<E> for Void {}

/// What a typed kernel takes for a `global T *` or a `constant T *`: `&Buffer<T>`, `Option<&Buffer<T>>`, `&Svm<T>`,
/// `&Usm<T>` or [`Null`].
#[diagnostic::on_unimplemented(message = "the kernel takes memory of `{T}`, not `{Self}`")]
pub trait Global<T>: MaybeMemory {}

/// The private half of `Global`: a reference to memory, or none. It keeps other crates from passing a plain value for a
/// pointer.
#[doc(hidden)]
pub trait MaybeMemory {
    type Memory: Settable;
    /// The alignment of its elements.
    const ALIGNMENT: usize;

    fn memory(self) -> Option<Self::Memory>;
}

/// Memory with a type of element: a `Buffer`, an `Svm` or a `Usm`.
pub(crate) trait TypedMemory {
    type Element;
}

impl<E> TypedMemory for Buffer<E> {
    type Element = E;
}

impl<'a, M: TypedMemory> MaybeMemory for &'a M
where
    &'a M: Settable,
{
    type Memory = Self;
    const ALIGNMENT: usize = align_of::<M::Element>();

    fn memory(self) -> Option<Self> {
        Some(self)
    }
}

impl<'a, M: TypedMemory> MaybeMemory for Option<&'a M>
where
    &'a M: Settable,
{
    type Memory = &'a M;
    const ALIGNMENT: usize = align_of::<M::Element>();

    fn memory(self) -> Self {
        self
    }
}

impl MaybeMemory for Null {
    type Memory = Self;
    const ALIGNMENT: usize = 1;

    #[inline]
    fn memory(self) -> Option<Self> {
        None
    }
}

impl<T: Pointee<E>, E: Pod> Global<T> for &Buffer<E> {}

impl<T: Pointee<E>, E: Pod> Global<T> for Option<&Buffer<E>> {}

impl<T> Global<T> for Null {}
