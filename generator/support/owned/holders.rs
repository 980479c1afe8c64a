//! The two ways in which an owning type holds its `Object` if it does not use an `Arc`, as most do.

use super::object::Object;
use core::{
    cell::Cell,
    fmt,
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

/// An object that is not thread-safe: it has one owner, which may move to another thread but not be shared.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Exclusive(Object, PhantomData<Cell<()>>);

/// An object that is held without an allocation, as an event is, since every command makes one. A clone retains the
/// handle again.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Unboxed(Object);

impl From<Object> for Exclusive {
    #[inline]
    fn from(object: Object) -> Self {
        Self(object, PhantomData)
    }
}

impl From<Object> for Unboxed {
    #[inline]
    fn from(object: Object) -> Self {
        Self(object)
    }
}

impl Deref for Exclusive {
    type Target = Object;

    #[inline]
    fn deref(&self) -> &Object {
        &self.0
    }
}

impl DerefMut for Exclusive {
    #[inline]
    fn deref_mut(&mut self) -> &mut Object {
        &mut self.0
    }
}

impl Deref for Unboxed {
    type Target = Object;

    #[inline]
    fn deref(&self) -> &Object {
        &self.0
    }
}

impl DerefMut for Unboxed {
    #[inline]
    fn deref_mut(&mut self) -> &mut Object {
        &mut self.0
    }
}

impl Clone for Unboxed {
    #[inline]
    fn clone(&self) -> Self {
        let mut clone =
            Object::new(self.handle_type, &self.shared, self.retain_raw(), self.kept.clone());
        clone.dependency.clone_from(&self.dependency);
        Self(clone)
    }
}

impl fmt::Debug for Exclusive {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Unboxed {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
