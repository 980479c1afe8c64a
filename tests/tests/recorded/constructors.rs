//! The constructors that ask a device or a platform what it has.

use crate::fixtures::*;
use clbind::{
    Library, Version, khr_command_buffer_mutable_dispatch as mutable,
    khr_terminate_context as terminate,
};
use std::ffi::CStr;

/// Like an ICD loader, it exports no function of these extensions.
fn library() -> Library {
    unsafe {
        Library::from_fn(
            |name| if name.to_bytes().ends_with(b"KHR") { null_mut() } else { resolve(name) },
        )
    }
}

fn device_lists(device: cl_device_id, names: &CStr) -> Vec<Expected> {
    sized_reply("clGetDeviceInfo", device, 0x1030, names.to_bytes_with_nul()).into()
}

fn platform_lists(names: &CStr) -> Vec<Expected> {
    sized_reply("clGetPlatformInfo", PLATFORM, 0x0904, names.to_bytes_with_nul()).into()
}

fn platform_of_device() -> Vec<Expected> {
    let size = size_of::<usize>();
    vec![call!(clGetDeviceInfo(DEVICE, 0x1031, size, writes(&PLATFORM), writes(&size)))]
}

fn finds(name: &CStr) -> Vec<Expected> {
    vec![
        call!(clGetExtensionFunctionAddressForPlatform(PLATFORM, reads(name.to_bytes_with_nul())) => resolve(name)),
    ]
}

fn device_has_revision(version: u32) -> Vec<Expected> {
    let mut entry = cl_name_version { version, ..Default::default() };
    entry.name.iter_mut().zip(mutable::NAME.bytes()).for_each(|(slot, byte)| *slot = byte as _);
    sized_reply("clGetDeviceInfo", DEVICE, 0x1060, &[cl_name_version::default(), entry]).into()
}

#[test]
fn a_function_that_the_library_does_not_export_is_found_through_the_platform() {
    let calls = [
        platform_of_device(),
        device_lists(DEVICE, c"cl_khr_fp64  cl_khr_terminate_context "),
        finds(c"clTerminateContextKHR"),
    ];
    let khr =
        script(calls.concat(), || unsafe { terminate::Functions::for_device(&library(), DEVICE) })
            .unwrap();
    passes!(khr.terminate_context(CONTEXT); call!(clTerminateContextKHR(CONTEXT)));
}

#[test]
fn a_longer_name_is_not_the_extension() {
    let calls = [
        platform_of_device(),
        device_lists(DEVICE, c"cl_khr_terminate_context2"),
        platform_lists(c"xcl_khr_terminate_context"),
    ];
    let error =
        script(calls.concat(), || unsafe { terminate::Functions::for_device(&library(), DEVICE) })
            .unwrap_err();
    assert_eq!(error, Error::Unsupported { extension: "cl_khr_terminate_context" });
}

#[test]
fn a_platform_has_what_any_of_its_devices_has() {
    let devices = vec![
        call!(clGetDeviceIDs(PLATFORM, 0xFFFF_FFFFu64, 0, NULL, writes(&2))),
        call!(clGetDeviceIDs(
            PLATFORM,
            0xFFFF_FFFFu64,
            2,
            writes(&[DEVICE, OTHER_DEVICE]),
            writes(&2)
        )),
    ];
    let calls = [
        platform_lists(c""),
        devices,
        device_lists(DEVICE, c""),
        device_lists(OTHER_DEVICE, c"cl_khr_terminate_context"),
        finds(c"clTerminateContextKHR"),
    ];
    let khr = script(calls.concat(), || unsafe {
        terminate::Functions::for_platform(&library(), PLATFORM)
    })
    .unwrap();
    assert!(khr.raw().clTerminateContextKHR.is_some());
}

#[test]
fn an_experimental_extension_needs_its_own_revision() {
    let check = |revisions: Vec<Expected>| {
        let calls = [
            platform_of_device(),
            device_lists(DEVICE, c"cl_khr_command_buffer_mutable_dispatch"),
            revisions,
        ];
        script(calls.concat(), || unsafe { mutable::EXTENSION.check_device(&library(), DEVICE) })
    };
    let Version { major, minor, patch } = mutable::REVISION;
    assert_eq!(check(device_has_revision(major << 22 | minor << 12 | patch)), Ok(()));
    let older = check(device_has_revision(9 << 12)).unwrap_err().to_string();
    clbind_testkit::assert_mentions(
        &older,
        &[mutable::NAME, &format!("revision {major}.{minor}.{patch}"), "has 0.9.0"],
    );
    let silent = check(vec![call!(clGetDeviceInfo(DEVICE, 0x1060, 0, NULL, NonNull) => -30)]);
    assert_eq!(
        silent,
        Err(Error::Revision { extension: mutable::NAME, expected: mutable::REVISION, found: None })
    );
}

#[test]
fn a_library_that_lacks_newer_core_functions_still_fills_the_table() {
    let library = unsafe {
        Library::from_fn(|name| if name == c"clFlush" { resolve(name) } else { null_mut() })
    };
    let cl = clbind::core_api::Functions::new(&library);
    passes!(cl.flush(QUEUE); call!(clFlush(QUEUE)));
    fails!(cl.clone_kernel(KERNEL) => Error::Missing { command: "clCloneKernel" });
}
