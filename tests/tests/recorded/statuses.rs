//! The status of each kind of error. The numbers are those of the specification's lists of errors.

use crate::fixtures::*;
use clbind::{Version, khr_semaphore::Properties};

fn status<T>(outcome: clbind::Result<T>) -> i32 {
    let error = outcome.err().expect("the call was not refused");
    assert_eq!(error.status(), None);
    let converted = || -> Result<(), cl_int> { Err(error)? };
    assert_eq!(converted(), Err(error.to_status()));
    error.to_status()
}

#[test]
fn mistakes_with_semaphores() {
    let khr = table!(khr_semaphore);
    unsafe {
        assert_eq!(status(khr.enqueue_wait_semaphores(QUEUE, &[], None, &[], None)), -30);
        let no_queue = cl_command_queue::NULL;
        assert_eq!(
            status(khr.enqueue_wait_semaphores(no_queue, &[SEMAPHORE], None, &[], None)),
            -36
        );
        assert_eq!(
            status(khr.enqueue_signal_semaphores(QUEUE, &[SEMAPHORE], Some(&[1, 2]), &[], None)),
            -30
        );
        assert_eq!(status(khr.retain_semaphore(cl_semaphore_khr::NULL)), -1142);
        assert_eq!(
            status(khr.create_semaphore_with_properties(cl_context::NULL, &Properties::binary())),
            -34
        );
        assert_eq!(status(khr.create_semaphore_with_properties(CONTEXT, &[])), -30);
        assert_eq!(status(khr.create_semaphore_with_properties(CONTEXT, &[0x2053, 8, 0, 0])), -30);
        assert_eq!(
            status(khr.create_semaphore_with_properties(CONTEXT, &[0x203D, 1, 0x203D, 1, 0])),
            -64
        );
    }
}

#[test]
fn one_mistake_has_different_statuses_in_different_commands() {
    let cl = table!(core_api);
    let intel = table!(intel_create_buffer_with_properties);
    let twice = [0x1093, 1, 0x1093, 1, 0];
    unsafe {
        assert_eq!(status(cl.create_command_queue_with_properties(CONTEXT, DEVICE, &twice)), -30);
        assert_eq!(status(cl.create_buffer_with_properties(CONTEXT, &twice, 0, 4)), -64);
        assert_eq!(status(intel.create_buffer_with_properties(CONTEXT, &twice, 0, 4)), -30);
        assert_eq!(
            status(cl.create_context(&[0x1084, 8, 0x1084, 8, 0], &[DEVICE], None, null_mut())),
            -64
        );
        assert_eq!(status(cl.wait_for_events(&[])), -30);
        assert_eq!(status(cl.retain_event(cl_event::NULL)), -58);
    }
}

#[test]
fn errors_that_are_no_mistake_in_an_argument() {
    let (command, extension) = ("clFinish", "cl_khr_semaphore");
    let expected = Version { major: 1, minor: 0, patch: 0 };
    for (error, expected) in [
        (Error::Missing { command }, CL_INVALID_OPERATION),
        (Error::Unsupported { extension }, CL_INVALID_OPERATION),
        (Error::Revision { extension, expected, found: None }, CL_INVALID_OPERATION),
        (Error::UnreadableVersion { command }, CL_INVALID_OPERATION),
        (Error::NullResult { command }, CL_OUT_OF_RESOURCES),
        (Error::ReplySize { command, size: 3, expected: 4 }, CL_INVALID_VALUE),
    ] {
        assert_eq!(status::<()>(Err(error)), expected);
    }
    assert_eq!(Error::Driver { command, status: -31337 }.to_status(), -31337);
}
