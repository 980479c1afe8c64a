//! `cl_khr_semaphore`, in each form that LWJGL has.

use crate::fixtures::*;
use clbind::khr_semaphore::{Properties, info};

const PAIR: [cl_semaphore_khr; 2] = [SEMAPHORE, cl_semaphore_khr::from_raw(address(0x910))];

#[test]
fn creates_from_a_builder_a_slice_an_array_a_vector_and_a_pointer() {
    let khr = table!(khr_semaphore);
    let array = [0x203D, 1, 0];
    let call =
        || call!(clCreateSemaphoreWithPropertiesKHR(CONTEXT, words(array), success()) => SEMAPHORE);
    passes!(khr.create_semaphore_with_properties(CONTEXT, &Properties::binary()) => SEMAPHORE; call());
    passes!(khr.create_semaphore_with_properties(CONTEXT, &array[..]) => SEMAPHORE; call());
    passes!(khr.create_semaphore_with_properties(CONTEXT, &array) => SEMAPHORE; call());
    passes!(khr.create_semaphore_with_properties(CONTEXT, &array.to_vec()) => SEMAPHORE; call());
    let raw = khr.raw().clCreateSemaphoreWithPropertiesKHR.unwrap();
    assert_eq!(script([call()], || unsafe { raw(CONTEXT, array.as_ptr(), &mut 1) }), SEMAPHORE);
}

#[test]
fn the_builder_ends_each_nested_list() {
    let khr = table!(khr_semaphore);
    let properties = Properties::binary()
        .device_handle_list_khr(&[DEVICE, OTHER_DEVICE])
        .export_handle_types_khr(&[CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR]);
    let expected = words([0x203D, 1, 0x2053, 0x200, 0x210, 0, 0x203F, 0x2055, 0, 0]);
    passes!(khr.create_semaphore_with_properties(CONTEXT, &properties) => SEMAPHORE;
        call!(clCreateSemaphoreWithPropertiesKHR(CONTEXT, expected, success()) => SEMAPHORE));
}

#[test]
fn refuses_properties_that_would_be_overrun_or_lack_the_type() {
    let khr = table!(khr_semaphore);
    let untyped = Problem::MissingKey("CL_SEMAPHORE_TYPE_KHR");
    let lists: [(&[u64], Problem); 8] = [
        (&[0x203D, 1], Problem::Unterminated),
        (&[0x203D, 0], Problem::Unterminated),
        (&[0x203D, 1, 0x2053, 0x200, 0], Problem::Unterminated),
        (&[0x203D, 1, 0x203F, 0x2055, 0], Problem::Unterminated),
        (&[0x203D, 1, 0x203D, 1, 0], Problem::DuplicateKey(0x203D)),
        (&[0x2053, 0x203D, 0, 0], untyped),
        (&[0], untyped),
        (&[], untyped),
    ];
    for (list, problem) in lists {
        refuses!(khr.create_semaphore_with_properties(CONTEXT, list) => "sema_props", problem);
    }
    let with_null = Properties::binary().device_handle_list_khr(&[cl_device_id::NULL, DEVICE]);
    refuses!(khr.create_semaphore_with_properties(CONTEXT, &with_null) => "sema_props", Problem::InvalidEntry(0x2053));
    refuses!(khr.create_semaphore_with_properties(cl_context::NULL, &Properties::binary()) => "context", Problem::Null);
}

macro_rules! enqueue_tests {
    ($module:ident, $wrapper:ident, $command:ident) => {
        mod $module {
            use super::*;

            #[test]
            fn takes_arrays_vectors_and_pointers() {
                let khr = table!(khr_semaphore);
                let payloads = [7, 1 << 40];
                let call = || call!($command(QUEUE, 2, reads(&PAIR), words(payloads), 2, reads(&EVENTS), writes(&EVENT)));
                let mut done = [cl_event::NULL; 3];
                passes!(khr.$wrapper(QUEUE, &PAIR, Some(&payloads), &EVENTS, Some(&mut done[0])); call());
                let vectors = (PAIR.to_vec(), payloads.to_vec(), EVENTS.to_vec());
                passes!(khr.$wrapper(QUEUE, &vectors.0, Some(&vectors.1), &vectors.2, Some(&mut done[1])); call());
                let raw = khr.raw().$command.unwrap();
                script([call()], || unsafe { raw(QUEUE, 2, PAIR.as_ptr(), payloads.as_ptr(), 2, EVENTS.as_ptr(), &mut done[2]) });
                assert_eq!(done, [EVENT; 3]);
            }

            #[test]
            fn passes_null_for_what_is_absent_or_empty() {
                let khr = table!(khr_semaphore);
                passes!(khr.$wrapper(QUEUE, &[SEMAPHORE], None, &[], None);
                    call!($command(QUEUE, 1, reads(&SEMAPHORE), NULL, 0, NULL, NULL)));
            }

            #[test]
            fn needs_a_semaphore_and_one_payload_for_each() {
                let khr = table!(khr_semaphore);
                for length in [0, 1, 3] {
                    refuses!(khr.$wrapper(QUEUE, &PAIR, Some(&vec![9; length]), &[], None)
                        => "sema_payload_list", Problem::LengthMismatch { length, other: "sema_objects", expected: 2 });
                }
                refuses!(khr.$wrapper(QUEUE, &[], None, &[], None) => "sema_objects", Problem::Empty);
            }
        }
    };
}

enqueue_tests!(wait, enqueue_wait_semaphores, clEnqueueWaitSemaphoresKHR);
enqueue_tests!(signal, enqueue_signal_semaphores, clEnqueueSignalSemaphoresKHR);

#[test]
fn retains_and_releases() {
    let khr = table!(khr_semaphore);
    passes!(khr.retain_semaphore(SEMAPHORE); call!(clRetainSemaphoreKHR(SEMAPHORE)));
    passes!(khr.release_semaphore(SEMAPHORE); call!(clReleaseSemaphoreKHR(SEMAPHORE)));
}

#[test]
fn fills_bytes_ints_and_pointers() {
    let khr = table!(khr_semaphore);
    let int = || call!(clGetSemaphoreInfoKHR(SEMAPHORE, 0x203A, 4, writes(&3u32), writes(&4usize)));
    let (mut bytes, mut ints, mut array, mut raw_int) = ([0u8; 4], vec![0i32], [0i32], 0i32);
    passes!(khr.get_semaphore_info_into(SEMAPHORE, CL_SEMAPHORE_REFERENCE_COUNT_KHR, &mut bytes) => 4; int());
    passes!(khr.get_semaphore_info_into(SEMAPHORE, CL_SEMAPHORE_REFERENCE_COUNT_KHR, &mut ints) => 4; int());
    passes!(khr.get_semaphore_info_into(SEMAPHORE, CL_SEMAPHORE_REFERENCE_COUNT_KHR, &mut array) => 4; int());
    let raw = khr.raw().clGetSemaphoreInfoKHR.unwrap();
    script([int()], || unsafe { raw(SEMAPHORE, 0x203A, 4, (&raw mut raw_int).cast(), &mut 0) });
    assert_eq!((i32::from_ne_bytes(bytes), ints[0], array[0], raw_int), (3, 3, 3, 3));

    let (mut pointers, size) = ([cl_context::NULL; 2], size_of::<usize>());
    passes!(khr.get_semaphore_info_into(SEMAPHORE, CL_SEMAPHORE_CONTEXT_KHR, &mut pointers) => size;
        call!(clGetSemaphoreInfoKHR(SEMAPHORE, 0x2039, 2 * size, writes(&CONTEXT), writes(&size))));
    assert_eq!(pointers, [CONTEXT, cl_context::NULL]);
}

#[test]
fn types_all_six_queries() {
    let khr = table!(khr_semaphore);
    answers!(khr.get_semaphore_info / get_semaphore_info_into(SEMAPHORE), info::Context => CONTEXT; clGetSemaphoreInfoKHR(SEMAPHORE), 0x2039);
    answers!(khr.get_semaphore_info / get_semaphore_info_into(SEMAPHORE), info::ReferenceCount => 2u32; clGetSemaphoreInfoKHR(SEMAPHORE), 0x203A);
    answers!(khr.get_semaphore_info / get_semaphore_info_into(SEMAPHORE), info::Payload => 0x1_0000_0002u64; clGetSemaphoreInfoKHR(SEMAPHORE), 0x203C);
    answers!(khr.get_semaphore_info / get_semaphore_info_into(SEMAPHORE), info::Type => 1u32; clGetSemaphoreInfoKHR(SEMAPHORE), 0x203D);
    let [ask, fill] = sized_reply("clGetSemaphoreInfoKHR", SEMAPHORE, 0x203B, &[0x203Du64, 1, 0]);
    passes!(khr.get_semaphore_info(SEMAPHORE, info::Properties) => [0x203D, 1, 0]; ask, fill);
    let [ask, fill] =
        sized_reply("clGetSemaphoreInfoKHR", SEMAPHORE, 0x2053, &[DEVICE, OTHER_DEVICE]);
    passes!(khr.get_semaphore_info(SEMAPHORE, info::DeviceHandleList) => [DEVICE, OTHER_DEVICE]; ask, fill);
}

#[test]
fn exports_and_imports_handles() {
    let mut descriptor = [0i32];
    let external = table!(khr_external_semaphore);
    let sync_fd = table!(khr_external_semaphore_sync_fd);
    passes!(external.get_semaphore_handle_for_type(SEMAPHORE, DEVICE, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR, &mut descriptor) => 4;
        call!(clGetSemaphoreHandleForTypeKHR(SEMAPHORE, DEVICE, 0x2058, 4, writes(&9), writes(&4usize))));
    passes!(sync_fd.reimport_semaphore_sync_fd(SEMAPHORE, &[], descriptor[0]);
        call!(clReImportSemaphoreSyncFdKHR(SEMAPHORE, NULL, 9)));
}
