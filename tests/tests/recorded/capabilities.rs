//! What `Capabilities` makes of a platform whose two devices differ.

use crate::fixtures::*;
use clbind::{Capabilities, Library, Version};
use clbind_tests::{name_version, recording::bytes};
use std::{cell::RefCell, ffi::c_char};

thread_local!(static ASKED: RefCell<Vec<u32>> = RefCell::default());

fn revisions(command_buffer: u32) -> Vec<u8> {
    bytes(&[
        name_version("cl_khr_command_buffer", command_buffer),
        name_version("cl_acme_fans", 2 << 22),
    ])
}

unsafe extern "system" fn info(
    object: *mut c_void,
    key: u32,
    room: usize,
    reply: *mut u8,
    size: *mut usize,
) -> i32 {
    let answer = match (object.addr(), key) {
        (0x100, 0x0901) => bytes("OpenCL 3.0 acme\0"),
        (0x100, 0x0904) => bytes("cl_khr_terminate_context\0"),
        (0x110, 0x0901) => bytes("OpenCL 3.0 with an old revision\0"),
        (0x110, 0x0904) => bytes("cl_khr_command_buffer\0"),
        (0x110, 0x0907) => revisions(9 << 12),
        (0x200, 0x102F) => bytes("OpenCL 3.0\0"),
        (0x210, 0x102F) => bytes("OpenCL 1.2\0"),
        (0x200, 0x1030) => bytes("cl_acme_fans cl_khr_command_buffer  cl_khr_semaphore\0"),
        (0x210, 0x1030) => bytes("cl_khr_command_buffer cl_acme_fans \0"),
        (0x200, 0x1060) => revisions(9 << 12 | 7),
        (0x210, 0x1060) => revisions(9 << 12),
        (0x200 | 0x210, 0x1031) => bytes(&PLATFORM),
        (0x300, 0x1081) => bytes(&[DEVICE, OTHER_DEVICE]),
        (0x400, 0x1091) => bytes(&OTHER_DEVICE),
        _ => return -30,
    };
    unsafe {
        if !reply.is_null() {
            reply.copy_from(answer.as_ptr(), room.min(answer.len()));
            ASKED.with_borrow_mut(|asked| asked.push(key));
        }
        size.write(answer.len());
    }
    0
}

unsafe extern "system" fn devices(
    _: cl_platform_id,
    _: u64,
    _: u32,
    devices: *mut [cl_device_id; 2],
    count: *mut u32,
) -> i32 {
    unsafe {
        if let Some(devices) = devices.as_mut() {
            *devices = [DEVICE, OTHER_DEVICE];
        }
        count.write(2);
    }
    0
}

unsafe extern "system" fn find(_: cl_platform_id, name: *const c_char) -> *mut c_void {
    resolve(unsafe { std::ffi::CStr::from_ptr(name) })
}

fn library() -> Library {
    unsafe {
        Library::from_fn(|name| match name.to_str().unwrap() {
            "clGetPlatformInfo"
            | "clGetDeviceInfo"
            | "clGetContextInfo"
            | "clGetCommandQueueInfo" => info as _,
            "clGetDeviceIDs" => devices as _,
            "clGetExtensionFunctionAddressForPlatform" => find as _,
            "clGetExtensionFunctionAddress" => null_mut(),
            text if text.ends_with("KHR") => null_mut(),
            _ => resolve(name),
        })
    }
}

/// The version, the extensions, and whether there are tables for semaphores and for command buffers.
fn summary(all: &Capabilities) -> (u32, String, [bool; 2]) {
    let mut names: Vec<&str> = all.extensions().collect();
    names.sort_unstable();
    assert_eq!(all.platform(), PLATFORM);
    assert_eq!(all.core_api.raw().clCreatePipe.is_some(), all.version().major >= 2);
    assert!(all.khr_terminate_context.is_some() && all.khr_il_program.is_none());
    (
        all.version().major,
        names.join(" "),
        [all.khr_semaphore.is_some(), all.khr_command_buffer.is_some()],
    )
}

const ALL: &str = "cl_acme_fans cl_khr_command_buffer cl_khr_semaphore cl_khr_terminate_context";
const SHARED: &str = "cl_acme_fans cl_khr_command_buffer cl_khr_terminate_context";

#[test]
fn a_platform_has_what_any_device_has_and_a_context_what_all_have() {
    let library = library();
    unsafe {
        let of_platform = Capabilities::for_platform(&library, PLATFORM).unwrap();
        assert_eq!(summary(&of_platform), (3, ALL.into(), [true; 2]));
        let of_device = Capabilities::for_device(&library, DEVICE).unwrap();
        assert_eq!(summary(&of_device), (3, ALL.into(), [true; 2]));
        let of_context = Capabilities::for_context(&library, CONTEXT).unwrap();
        assert_eq!(summary(&of_context), (1, SHARED.into(), [false; 2]));
        let of_queue = Capabilities::for_queue(&library, QUEUE).unwrap();
        assert_eq!(summary(&of_queue), (1, SHARED.into(), [false; 2]));
        let refusal = Capabilities::for_queue(&library, cl_command_queue::NULL).unwrap_err();
        assert_eq!(refusal.to_status(), -36);
    }
}

#[test]
fn a_device_with_a_fitting_revision_is_enough_whatever_its_platform_lists() {
    let platform = cl_platform_id::from_raw(std::ptr::without_provenance_mut(0x110));
    let library = library();
    unsafe {
        let of_platform = Capabilities::for_platform(&library, platform).unwrap();
        assert!(of_platform.khr_command_buffer.is_some());
        assert!(clbind::khr_command_buffer::Functions::for_platform(&library, platform).is_ok());
    }
}

#[test]
fn each_list_is_read_once_and_answers_for_any_extension() {
    let all = unsafe { Capabilities::for_device(&library(), DEVICE) }.unwrap();
    assert!(all.has("cl_acme_fans") && !all.has("cl_acme") && !all.has(""));
    assert_eq!(all.revision("cl_acme_fans"), Some(Version { major: 2, minor: 0, patch: 0 }));
    assert_eq!([all.revision("cl_khr_semaphore"), all.revision("cl_acme")], [None; 2]);
    let mut lists = ASKED.take();
    lists.retain(|key| [0x0904, 0x1030, 0x1060].contains(key));
    assert_eq!(lists, [0x0904, 0x1030, 0x1060]);
    let khr = std::thread::scope(|scope| {
        scope.spawn(|| all.khr_semaphore.clone()).join().unwrap().unwrap()
    });
    passes!(khr.retain_semaphore(SEMAPHORE); call!(clRetainSemaphoreKHR(SEMAPHORE)));
}
