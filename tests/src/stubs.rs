//! Functions that succeed and do nothing else. Unlike the recording driver they allocate nothing, so what a call costs is
//! its wrapper's.

use std::{
    ffi::{CStr, c_void},
    ptr,
};

/// The address of the stub for a command, or null.
pub fn resolve(name: &CStr) -> *mut c_void {
    type Word = usize;
    extern "system" fn wait(_: Word, _: u32, _: Word, _: Word, _: u32, _: Word, _: Word) -> i32 {
        0
    }
    extern "system" fn set_argument(_: Word, _: u32, _: Word, _: Word) -> i32 {
        0
    }
    extern "system" fn query(_: Word, _: u32, _: Word, _: Word, _: Word) -> i32 {
        0
    }
    extern "system" fn semaphore(_: Word, _: Word, _: Word) -> Word {
        1
    }
    extern "system" fn buffer(_: Word, _: Word, _: u64, _: Word, _: Word, _: Word) -> Word {
        1
    }
    match name.to_bytes() {
        b"clEnqueueWaitSemaphoresKHR" => wait as _,
        b"clSetKernelArg" => set_argument as _,
        b"clGetDeviceInfo" => query as _,
        b"clCreateSemaphoreWithPropertiesKHR" => semaphore as _,
        b"clCreateBufferWithPropertiesINTEL" => buffer as _,
        _ => ptr::null_mut(),
    }
}
