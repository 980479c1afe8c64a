//! `cl_khr_create_command_queue`, in each form that LWJGL has.

use crate::fixtures::*;
use clbind::khr_create_command_queue::{CL_QUEUE_PROFILING_ENABLE, Properties};

#[test]
fn takes_a_builder_a_slice_an_array_and_a_pointer() {
    let khr = table!(khr_create_command_queue);
    let array = [0x1093, 2, 0x1096, 1, 0];
    let call = || call!(clCreateCommandQueueWithPropertiesKHR(CONTEXT, DEVICE, words(array), success()) => QUEUE);
    let built = Properties::new()
        .properties(CL_QUEUE_PROFILING_ENABLE)
        .priority_khr(CL_QUEUE_PRIORITY_HIGH_KHR);
    passes!(khr.create_command_queue_with_properties(CONTEXT, DEVICE, &built) => QUEUE; call());
    passes!(khr.create_command_queue_with_properties(CONTEXT, DEVICE, &array[..]) => QUEUE; call());
    passes!(khr.create_command_queue_with_properties(CONTEXT, DEVICE, &array) => QUEUE; call());
    let raw = khr.raw().clCreateCommandQueueWithPropertiesKHR.unwrap();
    assert_eq!(script([call()], || unsafe { raw(CONTEXT, DEVICE, array.as_ptr(), &mut 1) }), QUEUE);
}

#[test]
fn an_empty_list_is_null() {
    let khr = table!(khr_create_command_queue);
    let call =
        || call!(clCreateCommandQueueWithPropertiesKHR(CONTEXT, DEVICE, NULL, success()) => QUEUE);
    passes!(khr.create_command_queue_with_properties(CONTEXT, DEVICE, &[]) => QUEUE; call());
    passes!(khr.create_command_queue_with_properties(CONTEXT, DEVICE, &Properties::new()) => QUEUE; call());
}

#[test]
fn a_value_of_zero_is_no_terminator() {
    let khr = table!(khr_create_command_queue);
    refuses!(khr.create_command_queue_with_properties(CONTEXT, DEVICE, &[0x1093, 0]) => "properties", Problem::Unterminated);
    refuses!(khr.create_command_queue_with_properties(CONTEXT, DEVICE, &[0x1093, 2]) => "properties", Problem::Unterminated);
    passes!(khr.create_command_queue_with_properties(CONTEXT, DEVICE, &[0x1093, 0, 0]) => QUEUE;
        call!(clCreateCommandQueueWithPropertiesKHR(CONTEXT, DEVICE, words([0x1093, 0, 0]), success()) => QUEUE));
}
