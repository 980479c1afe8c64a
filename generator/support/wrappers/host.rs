//! The rules between memory flags and the host memory of a new buffer or image.

use super::{
    call::Call,
    error::{Problem, Result},
    properties::{Kind, PropertyList, value_of},
    tables::RETAINING_FLAGS,
};
use crate::sys;
use core::ffi::c_void;

/// The name of the parameter that holds the flags, and of the wrappers that take host memory.
#[derive(Clone, Copy)]
pub struct HostForms {
    pub flags: &'static str,
    pub from_slice: &'static str,
    pub from_ptr: &'static str,
}

/// The flags inside a property list, which Intel's driver for GPUs adds to the argument's.
#[inline]
pub fn listed_flags<K: Kind>(list: &(impl PropertyList<K> + ?Sized)) -> sys::cl_mem_flags {
    value_of(list, sys::CL_MEM_FLAGS.into())
}

impl Call {
    #[inline]
    pub fn not_retained(self, flags: sys::cl_mem_flags, forms: HostForms) -> Result<()> {
        match flags & RETAINING_FLAGS {
            0 => Ok(()),
            _ => self.refuse(forms.flags, Problem::RetainsBorrow { wrapper: forms.from_ptr }),
        }
    }

    #[inline]
    pub fn without_host_memory(self, flags: sys::cl_mem_flags, forms: HostForms) -> Result<()> {
        self.not_retained(flags, forms)?;
        match flags & sys::CL_MEM_COPY_HOST_PTR {
            0 => Ok(()),
            _ => self.refuse(forms.flags, Problem::NeedsOtherForm { wrapper: forms.from_slice }),
        }
    }

    /// Returns the flags that make the driver copy.
    #[inline]
    pub fn copying(self, flags: sys::cl_mem_flags, forms: HostForms) -> Result<sys::cl_mem_flags> {
        self.not_retained(flags, forms).map(|()| flags | sys::CL_MEM_COPY_HOST_PTR)
    }

    #[inline]
    pub fn host_pointer(
        self,
        argument: &'static str,
        pointer: *mut c_void,
        flags: sys::cl_mem_flags,
    ) -> Result<()> {
        match flags & (RETAINING_FLAGS | sys::CL_MEM_COPY_HOST_PTR) {
            0 if pointer.is_null() => Ok(()),
            0 => self.refuse(argument, Problem::UnusedHostPointer),
            _ => self.non_null(argument, pointer),
        }
    }
}
