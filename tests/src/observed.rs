//! A driver that makes objects and little else, under the observer of clbind's own layers.

use clbind::{
    Library, core_api,
    implement::{created, list},
    layer::{self, Layer, Next, Site, description::Command},
    sys::*,
};
use clbind_observe::Observer;
use std::{
    ffi::{c_char, c_void},
    ops::Deref,
    ptr,
    sync::{
        LazyLock, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

pub static OBSERVER: LazyLock<Observer> = LazyLock::new(|| Observer::new(&Next::EMPTY));

/// The handles of released samplers, which are used again at once. No other handle ever is.
static FREE_SAMPLERS: Mutex<Vec<cl_sampler>> = Mutex::new(Vec::new());

fn new_handle() -> *mut c_void {
    static LAST: AtomicUsize = AtomicUsize::new(0x1000);
    ptr::without_provenance_mut(LAST.fetch_add(8, Ordering::Relaxed))
}

/// A layer that passes each call through the observer.
struct Observed;

impl Layer for Observed {
    const AROUND_OVERRIDES: bool = true;

    unsafe fn around(
        &self,
        command: &'static Command,
        arguments: &mut [u64],
        pass_on: impl Fn(&[u64]) -> u64,
    ) -> u64 {
        unsafe { OBSERVER.observe(command, arguments, |_| {}, &pass_on) }.1.result
    }

    unsafe fn get_device_ids(
        &self,
        _: &Next,
        _: cl_platform_id,
        _: cl_device_type,
        room: u32,
        devices: *mut cl_device_id,
        count: *mut u32,
    ) -> i32 {
        unsafe {
            list(&[cl_device_id::from_raw(ptr::without_provenance_mut(8))], room, devices, count)
        }
    }

    unsafe fn release_device(&self, _: &Next, _: cl_device_id) -> i32 {
        CL_SUCCESS
    }

    unsafe fn create_user_event(&self, _: &Next, _: cl_context, status: *mut i32) -> cl_event {
        unsafe { created(Ok(cl_event::from_raw(new_handle())), status) }
    }

    unsafe fn retain_event(&self, _: &Next, _: cl_event) -> i32 {
        CL_SUCCESS
    }

    unsafe fn release_event(&self, _: &Next, _: cl_event) -> i32 {
        CL_SUCCESS
    }

    unsafe fn create_sampler(
        &self,
        _: &Next,
        _: cl_context,
        _: u32,
        _: u32,
        _: u32,
        status: *mut i32,
    ) -> cl_sampler {
        let reused = FREE_SAMPLERS.lock().unwrap().pop();
        unsafe { created(Ok(reused.unwrap_or_else(|| cl_sampler::from_raw(new_handle()))), status) }
    }

    /// Another thread can get the handle before this call returns.
    unsafe fn release_sampler(&self, _: &Next, sampler: cl_sampler) -> i32 {
        FREE_SAMPLERS.lock().unwrap().push(sampler);
        std::thread::yield_now();
        CL_SUCCESS
    }

    /// It calls back before it returns.
    unsafe fn link_program(
        &self,
        _: &Next,
        _: cl_context,
        _: u32,
        _: *const cl_device_id,
        _: *const c_char,
        _: u32,
        _: *const cl_program,
        notify: Option<unsafe extern "system" fn(cl_program, *mut c_void)>,
        data: *mut c_void,
        status: *mut i32,
    ) -> cl_program {
        let program = cl_program::from_raw(new_handle());
        if let Some(notify) = notify {
            unsafe { notify(program, data) };
        }
        unsafe { created(Ok(program), status) }
    }

    unsafe fn retain_program(&self, _: &Next, _: cl_program) -> i32 {
        CL_SUCCESS
    }

    unsafe fn release_program(&self, _: &Next, _: cl_program) -> i32 {
        CL_SUCCESS
    }

    /// It has no `clReleaseKernel`, which therefore fails.
    unsafe fn create_kernel(
        &self,
        _: &Next,
        _: cl_program,
        _: *const c_char,
        status: *mut i32,
    ) -> cl_kernel {
        unsafe { created(Ok(cl_kernel::from_raw(new_handle())), status) }
    }

    unsafe fn clone_kernel(&self, _: &Next, _: cl_kernel, status: *mut i32) -> cl_kernel {
        unsafe { created(Ok(cl_kernel::from_raw(new_handle())), status) }
    }
}

impl Site for Observed {
    type Layer = Self;

    fn layer() -> &'static Self {
        &Self
    }

    fn next() -> impl Deref<Target = Next> {
        &Next::EMPTY
    }
}

pub fn functions() -> core_api::Functions {
    core_api::Functions::new(&unsafe { Library::from_fn(layer::function::<Observed>) })
}

/// The driver does not look at it.
pub const CONTEXT: cl_context = cl_context::from_raw(ptr::without_provenance_mut(16));
