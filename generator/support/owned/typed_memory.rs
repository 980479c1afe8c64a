//! Which memory a typed kernel takes for a pointer.

use super::{
    buffer::Buffer,
    kernel::{Argument, Null},
};
use bytemuck::Pod;

/// What a `void *` points to. Memory of any elements can stand for it.
pub enum Void {}

/// A pointer to this type can be given memory of `E`: the same type, or any if this is [`Void`].
#[diagnostic::on_unimplemented(message = "the kernel takes elements of `{Self}`, not of `{E}`")]
pub trait Pointee<E> {}

impl<T: Pod> Pointee<T> for T {}

impl<E: Pod> Pointee<E> for Void {}

/// What a typed kernel takes for a `global T *` or a `constant T *`: `&Buffer<T>`, `&Svm<T>`, `&Usm<T>` or [`Null`].
#[diagnostic::on_unimplemented(message = "the kernel takes memory of `{T}`, not `{Self}`")]
pub trait Global<T>: Argument + IsMemory {}

/// Keeps other crates from calling a plain value memory.
pub trait IsMemory {}

impl<E> IsMemory for &Buffer<E> {}

impl<T: Pointee<E>, E: Pod> Global<T> for &Buffer<E> {}

impl IsMemory for Null {}

impl<T> Global<T> for Null {}
