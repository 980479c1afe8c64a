//! The remaining extensions.

use crate::fixtures::*;

#[test]
fn apple() {
    unsafe extern "system" fn destroyed(_: cl_mem, _: *mut c_void) {}
    let log = table!(apple_contextloggingfunctions);
    let destructor = table!(apple_setmemobjectdestructor);
    passes!(log.log_messages_to_system_log(c"a", &[7u16], POINTER); call!(clLogMessagesToSystemLogAPPLE(reads(b"a\0"), reads(&7u16), 2, POINTER)));
    passes!(log.log_messages_to_stdout(c"a", &[7u16], POINTER); call!(clLogMessagesToStdoutAPPLE(reads(b"a\0"), reads(&7u16), 2, POINTER)));
    passes!(log.log_messages_to_stderr(c"a", &[0u8; 0], null_mut()); call!(clLogMessagesToStderrAPPLE(reads(b"a\0"), NULL, 0, NULL)));
    passes!(destructor.set_mem_object_destructor(MEM, destroyed, POINTER); call!(clSetMemObjectDestructorAPPLE(MEM, NonNull, POINTER)));
}

#[test]
fn device_fission() {
    let ext = table!(ext_device_fission);
    // A list of names ends in -1, because 0 is a name.
    let names = [0x4052, 0, 1, u64::MAX, 0];
    passes!(ext.create_sub_devices(DEVICE, &names) => [OTHER_DEVICE];
        call!(clCreateSubDevicesEXT(DEVICE, words(names), 0, NULL, writes(&1))),
        call!(clCreateSubDevicesEXT(DEVICE, words(names), 1, writes(&OTHER_DEVICE), writes(&1))));
    refuses!(ext.create_sub_devices(DEVICE, &[0x4052, 1, 0, 0]) => "properties", Problem::Unterminated);
    refuses!(ext.create_sub_devices(DEVICE, &[]) => "properties", Problem::Empty);
    passes!(ext.retain_device(DEVICE); call!(clRetainDeviceEXT(DEVICE)));
    passes!(ext.release_device(DEVICE); call!(clReleaseDeviceEXT(DEVICE)));
}

#[test]
fn image_requirements_and_migration() {
    let (images, migrate) = (table!(ext_image_requirements_info), table!(ext_migrate_memobject));
    let format = cl_image_format { image_channel_order: 5, image_channel_data_type: 6 };
    answers!(images.get_image_requirements_info / get_image_requirements_info_into(CONTEXT, &[], 1, Some(&format), None),
        clbind::ext_image_requirements_info::info::Size => 64usize; clGetImageRequirementsInfoEXT(CONTEXT, NULL, 1, reads(&[5, 6]), NULL), 0x12B2);
    passes!(migrate.enqueue_migrate_mem_object(QUEUE, &[MEM], 4, &[], None); call!(clEnqueueMigrateMemObjectEXT(QUEUE, 1, reads(&MEM), 4, 0, NULL, NULL)));
}

#[test]
fn imagination() {
    let (cancel, mipmap) = (table!(img_cancel_command), table!(img_generate_mipmap));
    passes!(cancel.cancel_commands(&EVENTS); call!(clCancelCommandsIMG(reads(&EVENTS), 2)));
    passes!(mipmap.enqueue_generate_mipmap(QUEUE, MEM, OTHER_MEM, 1, None, Some(&[2, 3]), &[], None);
        call!(clEnqueueGenerateMipmapIMG(QUEUE, MEM, OTHER_MEM, 1, NULL, sizes([2, 3]), 0, NULL, NULL)));
}

#[test]
fn intel_accelerators() {
    let (intel, accelerator) = (table!(intel_accelerator), cl_accelerator_intel::from_raw(POINTER));
    let descriptor = cl_motion_estimation_desc_intel {
        mb_block_type: 1,
        subpixel_mode: 2,
        sad_adjust_mode: 3,
        search_path_type: 4,
    };
    passes!(intel.create_accelerator(CONTEXT, 0, &descriptor) => accelerator;
        call!(clCreateAcceleratorINTEL(CONTEXT, 0, 16, reads(&[1, 2, 3, 4]), success()) => POINTER));
    answers!(intel.get_accelerator_info / get_accelerator_info_into(accelerator), clbind::intel_accelerator::info::Context => CONTEXT;
        clGetAcceleratorInfoINTEL(POINTER), 0x4092);
    passes!(intel.retain_accelerator(accelerator); call!(clRetainAcceleratorINTEL(POINTER)));
    passes!(intel.release_accelerator(accelerator); call!(clReleaseAcceleratorINTEL(POINTER)));
}

#[test]
fn intel_host_pipes() {
    let (intel, mut packet) = (table!(intel_program_scope_host_pipe), [0u16]);
    passes!(intel.enqueue_read_host_pipe(QUEUE, PROGRAM, c"p", &mut packet, &[], None);
        call!(clEnqueueReadHostPipeINTEL(QUEUE, PROGRAM, reads(b"p\0"), 1, writes(&7u16), 2, 0, NULL, NULL)));
    passes!(intel.enqueue_write_host_pipe(QUEUE, PROGRAM, c"p", &packet, &[], None);
        call!(clEnqueueWriteHostPipeINTEL(QUEUE, PROGRAM, reads(b"p\0"), 1, reads(&7u16), 2, 0, NULL, NULL)));
    passes!(intel.enqueue_read_host_pipe_ptr(QUEUE, PROGRAM, c"p", false, POINTER, 2, &[], None);
        call!(clEnqueueReadHostPipeINTEL(QUEUE, PROGRAM, reads(b"p\0"), 0, POINTER, 2, 0, NULL, NULL)));
    passes!(intel.enqueue_write_host_pipe_ptr(QUEUE, PROGRAM, c"p", false, POINTER, 2, &[], None);
        call!(clEnqueueWriteHostPipeINTEL(QUEUE, PROGRAM, reads(b"p\0"), 0, POINTER, 2, 0, NULL, NULL)));
}

#[test]
fn loaders_and_layers() {
    let (icd, layer) = (table!(khr_icd), table!(loader_layers));
    passes!(icd.icd_get_platform_ids() => [PLATFORM];
        call!(clIcdGetPlatformIDsKHR(0, NULL, writes(&1))), call!(clIcdGetPlatformIDsKHR(1, writes(&PLATFORM), writes(&1))));
    passes!(icd.icd_get_function_address_for_platform(PLATFORM, c"clFlush") => POINTER;
        call!(clIcdGetFunctionAddressForPlatformKHR(PLATFORM, reads(b"clFlush\0")) => POINTER));
    answers!(layer.get_layer_info / get_layer_info_into(), clbind::loader_layers::info::ApiVersion => 100u32; clGetLayerInfo(), 0x4240);
}

#[test]
fn qualcomm() {
    let (host, hint) = (table!(qcom_ext_host_ptr), table!(qcom_perf_hint));
    let format = cl_image_format { image_channel_order: 5, image_channel_data_type: 6 };
    answers!(host.get_device_image_info / get_device_image_info_into(DEVICE, 3, 4, &format), clbind::qcom_ext_host_ptr::info::ImageRowAlignment => 64u32;
        clGetDeviceImageInfoQCOM(DEVICE, 3, 4, reads(&[5, 6])), 0x40A2);
    passes!(hint.set_perf_hint(CONTEXT, CL_PERF_HINT_HIGH_QCOM); call!(clSetPerfHintQCOM(CONTEXT, 0x40C3)));
}
