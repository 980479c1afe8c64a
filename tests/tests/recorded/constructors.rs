//! The constructors that ask a device or a platform what it has.

use crate::fixtures::*;
use clbind::{
    Library, Version, khr_command_buffer_mutable_dispatch as mutable,
    khr_terminate_context as terminate,
};
use std::ffi::{CStr, CString};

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
    let mut calls = Vec::from(sized_reply("clGetPlatformInfo", PLATFORM, 0x0901, b"OpenCL 1.2\0"));
    calls.push(call!(clGetExtensionFunctionAddressForPlatform(PLATFORM, reads(name.to_bytes_with_nul())) => resolve(name)));
    calls
}

fn device_has_revision(
    device: cl_device_id,
    name: &str,
    [major, minor, patch]: [u32; 3],
) -> Vec<Expected> {
    let entry = clbind_tests::name_version(name, major << 22 | minor << 12 | patch);
    sized_reply("clGetDeviceInfo", device, 0x1060, &[cl_name_version::default(), entry]).into()
}

fn two_devices() -> Vec<Expected> {
    vec![
        call!(clGetDeviceIDs(PLATFORM, 0xFFFF_FFFFu64, 0, NULL, writes(&2))),
        call!(clGetDeviceIDs(
            PLATFORM,
            0xFFFF_FFFFu64,
            2,
            writes(&[DEVICE, OTHER_DEVICE]),
            writes(&2)
        )),
    ]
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
    let calls = [
        platform_lists(c""),
        two_devices(),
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

/// The calls with which a device says that it has `name`, at a revision or at none.
fn has(name: &str, revision: Option<[u32; 3]>) -> Vec<Expected> {
    let silent = vec![call!(clGetDeviceInfo(DEVICE, 0x1060, 0, NULL, NonNull) => -30)];
    let revisions = revision.map_or(silent, |revision| device_has_revision(DEVICE, name, revision));
    [platform_of_device(), device_lists(DEVICE, &CString::new(name).unwrap()), revisions].concat()
}

/// The revisions are from each extension's version history.
#[test]
fn a_revision_is_accepted_only_if_it_has_the_same_signatures() {
    macro_rules! accepts {
        ($module:ident: $($accepted:expr),*; not $($refused:expr),*) => {{
            use clbind::$module::{EXTENSION, NAME, REVISION};
            let check = |revision| script(has(NAME, revision), || unsafe { EXTENSION.check_device(&library(), DEVICE) });
            $(assert_eq!(check($accepted), Ok(()));)*
            $(
                let found = $refused.map(|[major, minor, patch]: [u32; 3]| Version { major, minor, patch });
                assert_eq!(check($refused), Err(Error::Revision { extension: NAME, expected: REVISION, found }));
                assert_eq!(script(has(NAME, $refused), || unsafe { EXTENSION.device_revision(&library(), DEVICE) }), Ok(found));
            )*
        }};
    }
    accepts!(khr_command_buffer: Some([0, 9, 5]), Some([0, 9, 8]), Some([1, 0, 0]), Some([1, 0, 7]);
        not Some([0, 9, 0]), Some([0, 9, 4]), Some([0, 9, 9]), Some([1, 1, 0]), None);
    accepts!(khr_command_buffer_mutable_dispatch: Some([0, 9, 2]), Some([0, 9, 5]); not Some([0, 9, 1]), Some([0, 9, 6]));
    accepts!(khr_command_buffer_multi_device: Some([0, 9, 0]), Some([0, 9, 2]); not Some([0, 9, 3]));
    accepts!(khr_external_semaphore_win32: Some([0, 9, 0]), Some([0, 9, 1]); not Some([0, 9, 2]));
    accepts!(khr_unified_svm: Some([0, 9, 0]); not Some([0, 2, 0]), Some([0, 9, 1]));
    accepts!(ext_buffer_device_address: Some([1, 0, 2]), Some([2, 0, 0]), None; not Some([1, 0, 1]));
}

#[test]
fn a_refusal_names_both_revisions() {
    let check = || unsafe { mutable::EXTENSION.check_device(&library(), DEVICE) };
    let message = script(has(mutable::NAME, Some([0, 9, 0])), check).unwrap_err().to_string();
    clbind_testkit::assert_mentions(&message, &[mutable::NAME, "revision 0.9.5", "has 0.9.0"]);
}

#[test]
fn an_early_semaphore_driver_is_accepted_and_tells_its_revision() {
    use clbind::khr_semaphore::{EXTENSION, NAME};
    passes!(EXTENSION.check_device(&library(), DEVICE); platform_of_device().remove(0),
        device_lists(DEVICE, c"cl_khr_semaphore").remove(0), device_lists(DEVICE, c"cl_khr_semaphore").remove(1));
    let calls = [
        platform_lists(c""),
        two_devices(),
        device_lists(DEVICE, c"cl_khr_semaphore"),
        device_has_revision(DEVICE, NAME, [1, 0, 0]),
        device_lists(OTHER_DEVICE, c"cl_khr_semaphore"),
        device_has_revision(OTHER_DEVICE, NAME, [0, 9, 0]),
    ];
    let oldest =
        script(calls.concat(), || unsafe { EXTENSION.platform_revision(&library(), PLATFORM) });
    assert_eq!(oldest, Ok(Some(Version { major: 0, minor: 9, patch: 0 })));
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
