//! Calls that are legal although something in them is null, empty or short.

use crate::fixtures::*;

#[test]
fn a_depth_is_padded_to_a_whole_colour() {
    let cl = table!(core_api);
    let khr = table!(khr_command_buffer);
    let buffer = cl_command_buffer_khr::from_raw(POINTER);
    let colour = || reads(&[0.5f32, 0., 0., 0.]);
    passes!(cl.enqueue_fill_image(QUEUE, MEM, &0.5f32, &[0; 3], &[1; 3], &[], None);
        call!(clEnqueueFillImage(QUEUE, MEM, colour(), NonNull, NonNull, 0, NULL, NULL)));
    passes!(khr.command_fill_image(buffer, None, &[], MEM, &0.5f32, &[0; 3], &[1; 3], &[], None, None);
        call!(clCommandFillImageKHR(buffer, NULL, NULL, MEM, colour(), NonNull, NonNull, 0, NULL, NULL, NULL)));
    refuses!(cl.enqueue_fill_image(QUEUE, MEM, &[0f32; 3], &[0; 3], &[1; 3], &[], None)
        => "fill_color", Problem::WrongLength { length: 12, min: 16, max: 16 });
}

#[test]
fn an_empty_transfer_has_a_pointer() {
    let (cl, pipes) = (table!(core_api), table!(intel_program_scope_host_pipe));
    passes!(cl.enqueue_read_buffer(QUEUE, MEM, 0, &mut [0u8; 0], &[], None); call!(clEnqueueReadBuffer(QUEUE, MEM, 1, 0, 0, NonNull, 0, NULL, NULL)));
    passes!(cl.enqueue_write_buffer(QUEUE, MEM, 0, &[0u8; 0], &[], None); call!(clEnqueueWriteBuffer(QUEUE, MEM, 1, 0, 0, NonNull, 0, NULL, NULL)));
    passes!(pipes.enqueue_write_host_pipe(QUEUE, PROGRAM, c"p", &[0u8; 0], &[], None);
        call!(clEnqueueWriteHostPipeINTEL(QUEUE, PROGRAM, NonNull, 1, NonNull, 0, 0, NULL, NULL)));
}

#[test]
fn imported_memory_describes_its_own_image() {
    let cl = table!(core_api);
    let hardware_buffer = clbind::properties::MemProperties::new()
        .external_memory_handle_android_hardware_buffer_khr(POINTER);
    passes!(cl.create_image_with_properties_imported(CONTEXT, &hardware_buffer, 0, None, None, null_mut()) => MEM;
        call!(clCreateImageWithProperties(CONTEXT, words([0x2070, 0xA00, 0]), 0, NULL, NULL, NULL, success()) => MEM));
    let format = cl_image_format { image_channel_order: 5, image_channel_data_type: 6 };
    passes!(cl.create_image_imported(CONTEXT, CL_MEM_USE_GRALLOC_PTR_IMG, Some(&format), None, POINTER) => MEM;
        call!(clCreateImage(CONTEXT, 1 << 28, reads(&[5, 6]), NULL, POINTER, success()) => MEM));
    refuses!(cl.create_image_imported(CONTEXT, 0, None, None, POINTER) => "host_ptr", Problem::UnusedHostPointer);
}

#[test]
fn a_null_platform_and_an_empty_list_are_the_drivers_to_judge() {
    let (cl, img) = (table!(core_api), table!(img_cancel_command));
    passes!(cl.get_device_ids(cl_platform_id::NULL, 4) => []; call!(clGetDeviceIDs(NULL, 4, 0, NULL, writes(&0))));
    passes!(img.cancel_commands(&[]); call!(clCancelCommandsIMG(NULL, 0)));
    refuses!(cl.unload_platform_compiler(cl_platform_id::NULL) => "platform", Problem::Null);
}

#[test]
fn an_empty_reply_is_none_for_an_optional_key() {
    let (gl, size) = (table!(khr_gl_sharing), size_of::<usize>());
    let (key, list) = (clbind::khr_gl_sharing::info::CurrentDeviceForGlContext, [0x2008, 1, 0]);
    let answers = |bytes: usize| {
        call!(clGetGLContextInfoKHR(NonNull, 0x2006, size, writes(&DEVICE), writes(&bytes)))
    };
    let bad =
        |bytes| Error::ReplySize { command: "clGetGLContextInfoKHR", size: bytes, expected: size };
    passes!(gl.get_gl_context_info(&list, key.optional()) => None; answers(0));
    passes!(gl.get_gl_context_info(&list, key.optional()) => Some(DEVICE); answers(size));
    fails!(gl.get_gl_context_info(&list, key.optional()) => bad(2); answers(2));
    fails!(gl.get_gl_context_info(&list, key) => bad(0); answers(0));
}

#[test]
fn a_share_group_needs_no_devices() {
    let cl = table!(core_api);
    passes!(cl.create_context_without_devices(&[0x1000_0000, 8, 0], None, null_mut()) => CONTEXT;
        call!(clCreateContext(sizes([0x1000_0000, 8, 0]), 0, NULL, NULL, NULL, success()) => CONTEXT));
    refuses!(cl.create_context_without_devices(&[], None, null_mut()) => "properties", Problem::Empty);
}
