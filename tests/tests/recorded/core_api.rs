//! Core commands whose arguments share counts, and those that no CPU driver serves.

use crate::fixtures::*;

fn mismatch(length: usize, other: &'static str, expected: usize) -> Problem {
    Problem::LengthMismatch { length, other, expected }
}

#[test]
fn sources_and_binaries_have_their_lengths() {
    let (cl, mut statuses) = (table!(core_api), [1, 1]);
    passes!(cl.create_program_with_source(CONTEXT, &["abc", ""]) => PROGRAM;
        call!(clCreateProgramWithSource(CONTEXT, 2, Each(vec![reads(b"abc"), reads(b"\0")]), sizes([3, 0]), success()) => PROGRAM));
    let (devices, binaries) = ([DEVICE, OTHER_DEVICE], [vec![1u8], vec![2, 3]]);
    passes!(cl.create_program_with_binary(CONTEXT, &devices, &binaries, Some(&mut statuses)) => PROGRAM;
        call!(clCreateProgramWithBinary(CONTEXT, 2, reads(&devices), sizes([1, 2]), Each(vec![reads(&[1u8]), reads(&[2u8, 3])]), writes(&[0, -42]), success()) => PROGRAM));
    assert_eq!(statuses, [0, -42]);
    refuses!(cl.create_program_with_binary(CONTEXT, &devices, &binaries[1..], None) => "binaries", mismatch(1, "device_list", 2));
    refuses!(cl.create_program_with_binary(CONTEXT, &devices, &binaries, Some(&mut [0])) => "binary_status", mismatch(1, "device_list", 2));
}

#[test]
fn each_header_has_a_name() {
    let cl = table!(core_api);
    passes!(cl.compile_program(PROGRAM, &[], Some(c"-w"), &[PROGRAM], &[c"a.h"], None, null_mut());
        call!(clCompileProgram(PROGRAM, 0, NULL, reads(b"-w\0"), 1, reads(&PROGRAM), Each(vec![reads(b"a.h\0")]), NULL, NULL)));
    passes!(cl.compile_program(PROGRAM, &[], None, &[], &[], None, null_mut());
        call!(clCompileProgram(PROGRAM, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL)));
    refuses!(cl.compile_program(PROGRAM, &[], None, &[PROGRAM], &[], None, null_mut()) => "header_include_names", mismatch(0, "input_headers", 1));
}

#[test]
fn work_sizes_have_one_dimension() {
    let cl = table!(core_api);
    passes!(cl.enqueue_nd_range_kernel(QUEUE, KERNEL, Some(&[1, 2]), &[8, 6], Some(&[4, 3]), &[], None);
        call!(clEnqueueNDRangeKernel(QUEUE, KERNEL, 2, sizes([1, 2]), sizes([8, 6]), sizes([4, 3]), 0, NULL, NULL)));
    refuses!(cl.enqueue_nd_range_kernel(QUEUE, KERNEL, Some(&[1]), &[8, 6], None, &[], None) => "global_work_offset", mismatch(1, "global_work_size", 2));
    refuses!(cl.enqueue_nd_range_kernel(QUEUE, KERNEL, None, &[8, 6], Some(&[4]), &[], None) => "local_work_size", mismatch(1, "global_work_size", 2));
    refuses!(cl.enqueue_nd_range_kernel(QUEUE, KERNEL, None, &[], None, &[], None) => "global_work_size", Problem::Empty);
    refuses!(cl.get_kernel_suggested_local_work_size(QUEUE, KERNEL, None, &[8, 6], &mut [0]) => "suggested_local_work_size", mismatch(1, "global_work_size", 2));
    let mut local = [0; 2];
    passes!(cl.get_kernel_suggested_local_work_size(QUEUE, KERNEL, None, &[8, 6], &mut local);
        call!(clGetKernelSuggestedLocalWorkSize(QUEUE, KERNEL, 2, NULL, sizes([8, 6]), writes(&[4usize, 3]))));
    assert_eq!(local, [4, 3]);
}

#[test]
fn a_kernel_argument_has_its_own_size() {
    let cl = table!(core_api);
    passes!(cl.set_kernel_arg(KERNEL, 1, &MEM); call!(clSetKernelArg(KERNEL, 1, size_of::<usize>(), reads(&MEM))));
    passes!(cl.set_kernel_arg(KERNEL, 2, &cl_float3::default()); call!(clSetKernelArg(KERNEL, 2, 16, reads(&[0f32; 4]))));
    passes!(cl.set_kernel_arg(KERNEL, 3, &[1u8, 2, 3][..]); call!(clSetKernelArg(KERNEL, 3, 3, reads(&[1u8, 2, 3]))));
    passes!(cl.set_kernel_arg_local(KERNEL, 4, 256); call!(clSetKernelArg(KERNEL, 4, 256, NULL)));
}

#[test]
fn a_native_kernels_buffers_lie_within_its_arguments() {
    unsafe extern "system" fn native(_: *mut c_void) {}
    let (cl, word, args) = (table!(core_api), size_of::<usize>(), [5usize, 0]);
    passes!(cl.enqueue_native_kernel(QUEUE, native, &args, &[MEM], &[word], &[], None);
        call!(clEnqueueNativeKernel(QUEUE, NonNull, sizes(args), 2 * word, 1, reads(&MEM), PointsInto { position: 2, offset: word as u64 }, 0, NULL, NULL)));
    refuses!(cl.enqueue_native_kernel(QUEUE, native, &args, &[MEM], &[word + 1], &[], None)
        => "args_mem_loc", Problem::TooSmall { size: 2 * word, needed: 2 * word + 1 });
}

#[test]
fn commands_that_drivers_have_dropped() {
    unsafe extern "system" fn released(_: cl_program, _: *mut c_void) {}
    let cl = table!(core_api);
    passes!(cl.set_command_queue_property(QUEUE, CL_QUEUE_PROFILING_ENABLE, true) => 1;
        call!(clSetCommandQueueProperty(QUEUE, 2, 1, writes(&1u64))));
    passes!(cl.set_program_release_callback(PROGRAM, released, POINTER); call!(clSetProgramReleaseCallback(PROGRAM, NonNull, POINTER)));
}
