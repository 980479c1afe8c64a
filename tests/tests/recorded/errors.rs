//! Failures that a driver reports, and functions that it lacks.

use crate::fixtures::*;
use clbind::khr_semaphore::{Functions, Properties};

fn message(status: i32) -> String {
    let khr = table!(khr_semaphore);
    let error = script([call!(clRetainSemaphoreKHR(SEMAPHORE) => status)], || unsafe {
        khr.retain_semaphore(SEMAPHORE)
    })
    .unwrap_err();
    assert_eq!(error.status(), Some(status));
    let error: &dyn std::error::Error = &error;
    error.to_string()
}

#[test]
fn any_status_but_zero_is_an_error_with_its_name() {
    assert_eq!(
        message(-1142),
        "clRetainSemaphoreKHR failed: CL_INVALID_SEMAPHORE_KHR (-1142), which can mean: a semaphore is null or released"
    );
    assert_eq!(message(-31337), "clRetainSemaphoreKHR failed: unknown status (-31337)");
    assert_eq!(message(1), "clRetainSemaphoreKHR failed: unknown status (1)");
    assert_eq!(
        message(0x40D4),
        "clRetainSemaphoreKHR failed: CL_GRALLOC_RESOURCE_NOT_ACQUIRED_IMG (16596)"
    );
    clbind_testkit::assert_mentions(
        &message(-1010),
        &["CL_INVALID_DX9_MEDIA_ADAPTER_KHR", " or ", "CL_INVALID_DX9_DEVICE_INTEL"],
    );
}

#[test]
fn errcode_ret_and_a_null_object_are_errors() {
    let (khr, command) = (table!(khr_semaphore), "clCreateSemaphoreWithPropertiesKHR");
    fails!(khr.create_semaphore_with_properties(CONTEXT, &Properties::binary()) => Error::Driver { command, status: -64 };
        call!(clCreateSemaphoreWithPropertiesKHR(CONTEXT, NonNull, writes(&-64))));
    fails!(khr.create_semaphore_with_properties(CONTEXT, &Properties::binary()) => Error::NullResult { command };
        call!(clCreateSemaphoreWithPropertiesKHR(CONTEXT, NonNull, success())));
    let cl = table!(core_api);
    fails!(cl.svm_alloc(CONTEXT, 1, 8, 0) => Error::NullResult { command: "clSVMAlloc" }; call!(clSVMAlloc(CONTEXT, 1, 8, 0)));
}

#[test]
fn a_missing_function_can_be_asked_about_and_fails_alone() {
    let khr = unsafe {
        Functions::load(
            |name| if name == c"clRetainSemaphoreKHR" { null_mut() } else { resolve(name) },
        )
    };
    assert!(khr.raw().clRetainSemaphoreKHR.is_none());
    fails!(khr.retain_semaphore(SEMAPHORE) => Error::Missing { command: "clRetainSemaphoreKHR" });
    passes!(khr.release_semaphore(SEMAPHORE); call!(clReleaseSemaphoreKHR(SEMAPHORE)));
}

#[test]
fn a_refusal_names_the_argument_and_is_no_status() {
    let khr = table!(khr_semaphore);
    let error = script([], || unsafe {
        khr.enqueue_wait_semaphores(QUEUE, &[SEMAPHORE; 2], Some(&[1; 3]), &[], None)
    })
    .unwrap_err();
    assert_eq!(error.status(), None);
    assert_eq!(
        error.to_string(),
        "clEnqueueWaitSemaphoresKHR was not called: `sema_payload_list` has length 3, but `sema_objects` has length 2"
    );
}

#[test]
fn a_failed_link_keeps_the_program_for_its_log() {
    let cl = table!(core_api);
    let call = call!(clLinkProgram(CONTEXT, 0, NULL, NULL, 1, reads(&PROGRAM), NULL, NULL, writes(&-17)) => PROGRAM);
    let failure = script([call], || unsafe {
        cl.link_program(CONTEXT, &[], None, &[PROGRAM], None, null_mut())
    })
    .unwrap_err();
    assert_eq!((failure.error.status(), failure.object), (Some(-17), Some(PROGRAM)));
}

#[test]
fn two_tables_call_their_own_drivers() {
    extern "system" fn answer<const STATUS: i32>(_: cl_semaphore_khr) -> i32 {
        STATUS
    }
    let statuses = [answer::<-5>, answer::<-6>]
        .map(|function| unsafe {
            Functions::load(|name| {
                if name == c"clRetainSemaphoreKHR" { function as *mut c_void } else { null_mut() }
            })
        })
        .map(|khr| unsafe { khr.retain_semaphore(SEMAPHORE) }.unwrap_err().status());
    assert_eq!(statuses, [Some(-5), Some(-6)]);
}

#[test]
#[should_panic(expected = "argument 0 is 0x900")]
fn the_recording_driver_notices_a_wrong_argument() {
    let khr = table!(khr_semaphore);
    passes!(khr.retain_semaphore(SEMAPHORE); call!(clRetainSemaphoreKHR(CONTEXT)));
}

#[test]
fn a_handle_is_passed_on_whichever_bits_it_shares_with_its_function() {
    let khr = table!(khr_semaphore);
    let function = khr.raw().clRetainSemaphoreKHR.unwrap() as usize;
    let empty = unsafe { Functions::load(|_| null_mut()) };
    for handle in [function, !function].map(|bits| cl_semaphore_khr::from_raw(address(bits))) {
        passes!(khr.retain_semaphore(handle); call!(clRetainSemaphoreKHR(handle)));
        fails!(empty.retain_semaphore(handle) => Error::Missing { command: "clRetainSemaphoreKHR" });
    }
    fails!(empty.retain_semaphore(cl_semaphore_khr::NULL) => Error::Missing { command: "clRetainSemaphoreKHR" });
}

#[test]
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn a_count_takes_all_of_32_bits_and_no_more() {
    const LENGTH: usize = 1 << 32;
    let khr = table!(khr_semaphore);
    // Pages that are only mapped for reading take no memory.
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    let zeros = unsafe { libc::mmap(null_mut(), LENGTH * 8, libc::PROT_READ, flags, -1, 0) };
    assert_ne!(zeros, libc::MAP_FAILED);
    let handles = unsafe { std::slice::from_raw_parts(zeros.cast(), LENGTH) };
    let semaphores = cl_semaphore_khr::from_raw_slice(handles);
    let events = cl_event::from_raw_slice(handles);
    passes!(khr.enqueue_wait_semaphores(QUEUE, &semaphores[1..], None, &events[1..], None);
        call!(clEnqueueWaitSemaphoresKHR(QUEUE, u32::MAX, zeros.wrapping_add(8), NULL, u32::MAX, zeros.wrapping_add(8), NULL)));
    refuses!(khr.enqueue_wait_semaphores(QUEUE, semaphores, None, &[], None) => "sema_objects", Problem::TooLong);
    refuses!(khr.enqueue_wait_semaphores(QUEUE, &[SEMAPHORE], None, events, None) => "event_wait_list", Problem::TooLong);
    assert_eq!(unsafe { libc::munmap(zeros, LENGTH * 8) }, 0);
}

#[test]
fn a_table_and_its_clone_print_each_address_under_its_name() {
    let khr = unsafe {
        Functions::load(|name| address(if name == c"clRetainSemaphoreKHR" { 0xAB0 } else { 0 }))
    };
    let printed = format!("{:?}", khr.clone());
    assert!(
        printed.starts_with("Functions { raw: Raw { clCreateSemaphoreWithPropertiesKHR: None, "),
        "{printed}"
    );
    assert!(printed.contains("clRetainSemaphoreKHR: Some(0xab0)"), "{printed}");
    assert_eq!(printed.matches("Some").count(), 1);
}
