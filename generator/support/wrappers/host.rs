//! Checks that the flags of a new buffer or image agree with the host memory that it is given.

use super::{
    call::Call,
    error::{Problem, Result},
    properties::{Kind, PropertyList, value_of},
    tables::RETAINING_FLAGS,
};
use crate::sys;
use core::ffi::c_void;

/// The names that an error about host memory mentions: the parameter with the flags, and the wrappers that take a slice
/// and a raw pointer.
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
    /// Refuses flags with which the driver would keep using host memory after the call.
    #[inline]
    pub fn not_retained(self, flags: sys::cl_mem_flags, forms: HostForms) -> Result<()> {
        match flags & RETAINING_FLAGS {
            0 => Ok(()),
            _ => self.refuse(forms.flags, Problem::RetainsBorrow { wrapper: forms.from_ptr }),
        }
    }

    /// Refuses flags that need any host memory.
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

    /// Checks that there is a host pointer exactly if the flags ask for one.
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
