//! Memory that the driver has allocated and that is known by its address.

extern crate std;

use super::{checked::Checked, error::Result, object::Object};
use core::ffi::c_void;
use std::sync::{Arc, MutexGuard};

/// A guard that keeps other threads from freeing SVM during a call that allocates it, on drivers that need that.
pub(crate) struct Allocating {
    _lock: Option<MutexGuard<'static, ()>>,
}

/// The hook that runs before a call that allocates SVM.
pub fn allocating<I>(call: &Checked<'_>, _: &'static str, _: I) -> Result<Allocating> {
    Ok(Allocating { _lock: call.source.shared.lock_allocating() })
}

impl Allocating {
    #[inline]
    pub fn succeeded(self) -> Result<()> {
        Ok(())
    }
}

/// Untyped memory of SVM, USM or their like, which is freed when its last clone is dropped. Its contents start
/// undefined, and it gives only its address; `Svm<T>` and `Usm<T>` are the safe ways to use such memory.
///
/// Commands that were given the address must have ended before it is dropped.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Allocation {
    pub(crate) object: Arc<Object>,
    pub(crate) size: usize,
}

impl Allocation {
    #[inline]
    pub(crate) fn new(object: Object, size: usize) -> Self {
        Self { object: object.into(), size }
    }

    /// Its address. The extension that has allocated it says when the host may follow that.
    #[inline]
    pub fn as_ptr(&self) -> *mut c_void {
        self.object.raw
    }

    /// Its size in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }
}
