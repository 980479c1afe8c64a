//! `cl_intel_create_buffer_with_properties`, in each form that LWJGL has.

use crate::fixtures::*;
use clbind::intel_create_buffer_with_properties::{
    CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY, CL_MEM_USE_HOST_PTR, Properties,
};

#[test]
fn takes_a_size_alone_and_the_raw_arguments() {
    let intel = table!(intel_create_buffer_with_properties);
    let properties = Properties::new().channel_intel(2);
    let call = || call!(clCreateBufferWithPropertiesINTEL(CONTEXT, words([0x4213, 2, 0]), 4, 64, NULL, success()) => MEM);
    passes!(intel.create_buffer_with_properties(CONTEXT, &properties, CL_MEM_READ_ONLY, 64) => MEM; call());
    let raw = intel.raw().clCreateBufferWithPropertiesINTEL.unwrap();
    let list = properties.as_words().as_ptr();
    assert_eq!(script([call()], || unsafe { raw(CONTEXT, list, 4, 64, null_mut(), &mut 1) }), MEM);
}

#[test]
fn copies_arrays_and_vectors_of_any_plain_type() {
    fn copies<T: bytemuck::NoUninit>(array: [T; 3], size: usize) {
        let intel = table!(intel_create_buffer_with_properties);
        let call = || call!(clCreateBufferWithPropertiesINTEL(CONTEXT, NULL, 4 | 32, size, reads(&array), success()) => MEM);
        passes!(intel.create_buffer_with_properties_from_slice(CONTEXT, &[], CL_MEM_READ_ONLY, &array) => MEM; call());
        let (vector, flags) = (array.to_vec(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR);
        passes!(intel.create_buffer_with_properties_from_slice(CONTEXT, &[], flags, &vector) => MEM; call());
    }
    copies([1u8, 2, 3], 3);
    copies([1i16, 2, 3], 6);
    copies([1i32, 2, 3], 12);
    copies([1f32, 2., 3.], 12);
    copies([1f64, 2., 3.], 24);
    copies([cl_float3 { s: [1., 2., 3., 0.] }; 3], 48);
}

#[test]
fn only_the_pointer_form_lets_the_driver_keep_memory() {
    let intel = table!(intel_create_buffer_with_properties);
    let retains = Problem::RetainsBorrow { wrapper: "create_buffer_with_properties_from_ptr" };
    refuses!(intel.create_buffer_with_properties_from_slice(CONTEXT, &[], CL_MEM_USE_HOST_PTR, &[1u8]) => "flags", retains);
    refuses!(intel.create_buffer_with_properties(CONTEXT, &[], CL_MEM_USE_HOST_PTR, 8) => "flags", retains);
    passes!(intel.create_buffer_with_properties_from_ptr(CONTEXT, &[], CL_MEM_USE_HOST_PTR, 8, POINTER) => MEM;
        call!(clCreateBufferWithPropertiesINTEL(CONTEXT, NULL, 8, 8, POINTER, success()) => MEM));
}

#[test]
fn host_memory_and_flags_must_agree() {
    let intel = table!(intel_create_buffer_with_properties);
    refuses!(intel.create_buffer_with_properties(CONTEXT, &[], CL_MEM_COPY_HOST_PTR, 8)
        => "flags", Problem::NeedsOtherForm { wrapper: "create_buffer_with_properties_from_slice" });
    refuses!(intel.create_buffer_with_properties_from_slice(CONTEXT, &[], 0, &[0u8; 0]) => "host_ptr", Problem::Empty);
    refuses!(intel.create_buffer_with_properties_from_ptr(CONTEXT, &[], CL_MEM_USE_HOST_PTR, 8, null_mut()) => "host_ptr", Problem::Null);
    refuses!(intel.create_buffer_with_properties_from_ptr(CONTEXT, &[], 0, 8, POINTER) => "host_ptr", Problem::UnusedHostPointer);
    refuses!(intel.create_buffer_with_properties(CONTEXT, &[0x4213, 0], 0, 8) => "properties", Problem::Unterminated);
}
