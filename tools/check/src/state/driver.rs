//! The queries that the checker itself makes to the driver.
//!
//! Each handle that is given here must be alive, unless a function says otherwise. The rules ensure that: they pass
//! only objects that `handles::find` has accepted, and objects that those keep alive.

use super::{
    attachments::{Attachment, Slot},
    handle_types::{CONTEXT, DEVICE, EVENT, KERNEL, MEMORY, PLATFORM, PROGRAM, QUEUE, SAMPLER},
    locks::locked,
};
use clbind::{
    Version,
    core_api::{self, info},
    layer::Next,
    sys::*,
};
use clbind_observe::{Key, Object, extension_version, memory, query_bytes};
use std::{collections::BTreeMap, ffi::c_void, ptr::null_mut, sync::Mutex};

/// A `clGet*Info` function that takes one handle, of the type `H`.
type InfoFunction<H> = unsafe fn(&Next, H, u32, usize, *mut c_void, *mut usize) -> i32;

/// The functions of the next layer or of the driver, with a method for each kind of `clGet*Info` query.
pub struct Driver {
    pub next: Next,
    pub cl: core_api::Functions,
}

/// The bytes that a query has returned. It is empty if the driver has refused.
pub struct Reply(pub Vec<u8>);

impl Reply {
    fn of(query: impl Fn(usize, *mut c_void, *mut usize) -> i32) -> Self {
        Self(query_bytes(query).unwrap_or_default())
    }

    pub fn number(&self) -> u64 {
        memory::word(&self.0)
    }

    /// The reply as an array of handles or sizes.
    pub fn words(&self) -> Vec<u64> {
        self.0.chunks_exact(size_of::<usize>()).map(memory::word).collect()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0).trim_end_matches('\0').to_owned()
    }

    /// The version in a reply such as "OpenCL 1.2 pocl".
    pub fn version(&self) -> Option<(u32, u32)> {
        let text = self.text();
        let (major, minor) = text.split(' ').nth(1)?.split_once('.')?;
        major.parse().ok().zip(minor.parse().ok())
    }
}

pub fn raw(handle: u64) -> *mut c_void {
    memory::pointer(handle).cast()
}

/// The devices on which an object can be used, and what they support.
pub struct Devices {
    pub all: Vec<u64>,
    /// The OpenCL version of their platform.
    pub version: Option<(u32, u32)>,
    /// The extensions that any of them, or their platform, lists.
    pub extensions: Vec<String>,
    /// The sizes of pixels that have been asked for, by channel order and type.
    pixel_sizes: Mutex<BTreeMap<(u32, u32), u64>>,
}

impl Devices {
    pub fn have(&self, extension: &str) -> bool {
        self.extensions.iter().any(|listed| listed == extension)
    }
}

impl Attachment for Devices {
    const SLOT: Slot = Slot::Shared;
}

impl Driver {
    pub fn new(next: &Next) -> Self {
        Self { next: next.clone(), cl: core_api::Functions::new(&next.library()) }
    }

    /// Asks `function` about an object.
    fn ask<H: Copy>(&self, function: InfoFunction<H>, object: H, key: u32) -> Reply {
        // SAFETY: the object is alive by this module's rule, and `value` has `room` bytes.
        Reply::of(|room, value, size| unsafe {
            function(&self.next, object, key, room, value, size)
        })
    }

    pub fn platform(&self, handle: u64, key: u32) -> Reply {
        self.ask(Next::get_platform_info, cl_platform_id::from_raw(raw(handle)), key)
    }

    pub fn device(&self, handle: u64, key: u32) -> Reply {
        self.ask(Next::get_device_info, cl_device_id::from_raw(raw(handle)), key)
    }

    pub fn context(&self, handle: u64, key: u32) -> Reply {
        self.ask(Next::get_context_info, cl_context::from_raw(raw(handle)), key)
    }

    pub fn queue(&self, handle: u64, key: u32) -> Reply {
        self.ask(Next::get_command_queue_info, cl_command_queue::from_raw(raw(handle)), key)
    }

    pub fn memory(&self, handle: u64, key: u32) -> Reply {
        self.ask(Next::get_mem_object_info, cl_mem::from_raw(raw(handle)), key)
    }

    pub fn image(&self, handle: u64, key: u32) -> Reply {
        self.ask(Next::get_image_info, cl_mem::from_raw(raw(handle)), key)
    }

    pub fn program(&self, handle: u64, key: u32) -> Reply {
        self.ask(Next::get_program_info, cl_program::from_raw(raw(handle)), key)
    }

    pub fn kernel(&self, handle: u64, key: u32) -> Reply {
        self.ask(Next::get_kernel_info, cl_kernel::from_raw(raw(handle)), key)
    }

    pub fn build(&self, program: u64, device: u64, key: u32) -> Reply {
        let (program, device) =
            (cl_program::from_raw(raw(program)), cl_device_id::from_raw(raw(device)));
        // SAFETY: the program and the device are alive by this module's rule, and `value` has `room` bytes.
        Reply::of(|room, value, size| unsafe {
            self.next.get_program_build_info(program, device, key, room, value, size)
        })
    }

    pub fn work_group(&self, kernel: u64, device: u64, key: u32) -> Reply {
        let (kernel, device) =
            (cl_kernel::from_raw(raw(kernel)), cl_device_id::from_raw(raw(device)));
        // SAFETY: the kernel and the device are alive by this module's rule, and `value` has `room` bytes.
        Reply::of(|room, value, size| unsafe {
            self.next.get_kernel_work_group_info(kernel, device, key, room, value, size)
        })
    }

    pub fn parameter(&self, kernel: u64, index: u32, key: u32) -> Reply {
        let kernel = cl_kernel::from_raw(raw(kernel));
        // SAFETY: the kernel is alive by this module's rule, and `value` has `room` bytes.
        Reply::of(|room, value, size| unsafe {
            self.next.get_kernel_arg_info(kernel, index, key, room, value, size)
        })
    }

    /// The status of an event's command, which is negative if that has failed. Intel's CPU runtime reports such a command
    /// as complete, and only a wait shows the error.
    pub fn execution_status(&self, event: cl_event) -> i32 {
        // SAFETY: the event is alive by this module's rule. The wait does not block, since the command has ended.
        let outcome = unsafe {
            self.cl.get_event_info(event, info::EventCommandExecutionStatus).and_then(|status| {
                match status {
                    CL_COMPLETE => self.cl.wait_for_events(&[event]).map(|()| status),
                    _ => Ok(status),
                }
            })
        };
        outcome.unwrap_or_else(|error| error.status().unwrap_or(CL_COMPLETE))
    }

    /// The size in bytes of a pixel of `format`. The answer is cached.
    pub fn pixel_size(&self, context: &Object, format: &cl_image_format) -> Option<u64> {
        let known = &self.devices(context)?.pixel_sizes;
        let key = (format.image_channel_order, format.image_channel_data_type);
        if let Some(size) = locked(known).get(&key) {
            return Some(*size);
        }
        self.measure_pixel(context.key.1, format)
            .inspect(|size| _ = locked(known).insert(key, *size))
    }

    /// Creates an image of one pixel to find its size.
    fn measure_pixel(&self, context: u64, format: &cl_image_format) -> Option<u64> {
        let context = cl_context::from_raw(raw(context));
        // SAFETY: the context is alive by this module's rule, and the host pointer and `errcode_ret` may be null.
        let image = unsafe {
            self.next.create_image_2d(
                context,
                CL_MEM_READ_ONLY,
                format,
                1,
                1,
                0,
                null_mut(),
                null_mut(),
            )
        };
        let handle =
            Some(image.as_raw().expose_provenance() as u64).filter(|handle| *handle != 0)?;
        let size = self.image(handle, CL_IMAGE_ELEMENT_SIZE).number();
        // SAFETY: this is the only reference to the image that was just created.
        unsafe { self.next.release_mem_object(image) };
        Some(size).filter(|size| *size != 0)
    }

    /// The devices of an object: a queue's one device, or for most objects those of their context. The answer is
    /// cached.
    pub fn devices<'a>(&self, object: &'a Object) -> Option<&'a Devices> {
        let owner = if [PLATFORM, DEVICE, CONTEXT, QUEUE].contains(&object.key.0) {
            object
        } else {
            object.ancestor(CONTEXT)?
        };
        let (ty, handle) = owner.key;
        Some(Devices::get_or_attach(owner, || {
            let all = match ty {
                DEVICE => vec![handle],
                QUEUE => self.queue(handle, CL_QUEUE_DEVICE).words(),
                CONTEXT => self.context(handle, CL_CONTEXT_DEVICES).words(),
                _ => Vec::new(),
            };
            let platform =
                all.first().map(|first| self.device(*first, CL_DEVICE_PLATFORM).number());
            let platform = platform.or((ty == PLATFORM).then_some(handle));
            let of_platform =
                platform.map(|platform| self.platform(platform, CL_PLATFORM_EXTENSIONS));
            let lists = all
                .iter()
                .map(|device| self.device(*device, CL_DEVICE_EXTENSIONS))
                .chain(of_platform);
            let extensions = lists
                .flat_map(|list| Vec::from_iter(list.text().split_whitespace().map(str::to_owned)))
                .collect();
            Devices {
                version: platform
                    .and_then(|platform| self.platform(platform, CL_PLATFORM_VERSION).version()),
                extensions,
                pixel_sizes: Mutex::default(),
                all,
            }
        }))
    }

    /// The lowest version of `extension` among the object's devices, if each of them reports one.
    pub fn extension_version(&self, object: &Object, extension: &str) -> Option<Version> {
        let devices = self.devices(object)?.all.iter();
        // SAFETY: the object keeps its devices alive.
        devices.map(|device| unsafe { extension_version(&self.next, *device, extension) }).min()?
    }

    /// The largest value that any of the object's devices reports for `key`.
    pub fn most(&self, object: &Object, key: u32) -> Option<u64> {
        self.devices(object)?.all.iter().map(|device| self.device(*device, key).number()).max()
    }

    /// Whether a handle, which may be any number, looks like a live object. An object of the core API starts with the
    /// address of its driver's dispatch table, which is overwritten when it is freed. An extension's handle cannot be
    /// tested, and always passes.
    pub fn may_be_object(&self, (ty, handle): Key) -> bool {
        // SAFETY: the system checks the address, so a bad handle gives no bytes. Of the Unix systems, only Linux does
        // so.
        let start = |handle| unsafe { memory::readable(handle, size_of::<usize>()) };
        let is_its =
            |platform: &cl_platform_id| start(platform.as_raw().addr() as u64) == start(handle);
        ![CONTEXT, DEVICE, EVENT, KERNEL, MEMORY, PLATFORM, PROGRAM, QUEUE, SAMPLER].contains(&ty)
            || self.cl.get_platform_ids().unwrap_or_default().iter().any(is_its)
    }

    /// Whether the driver lists this platform or root device. The handle need not be alive, or one at all.
    pub fn lists(&self, (ty, handle): (&str, u64)) -> bool {
        let has = |platform: cl_platform_id| match ty {
            PLATFORM => platform.as_raw() == raw(handle),
            _ => [CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CUSTOM].into_iter().any(|kind| {
                // SAFETY: the platform comes from the driver's own list.
                unsafe { self.cl.get_device_ids(platform, kind) }
                    .is_ok_and(|all| all.iter().any(|device| device.as_raw() == raw(handle)))
            }),
        };
        [PLATFORM, DEVICE].contains(&ty)
            && self.cl.get_platform_ids().is_ok_and(|all| all.into_iter().any(has))
    }
}
