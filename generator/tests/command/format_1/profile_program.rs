use fan_sys::*;
use std::ffi::{c_char, c_void};

const _: () = assert!(pack(1, 0, 2) == 0x400002 && CL_DEVICE_NAME == 0x102Bu64 && FAN_BLADES == 3u8);
const _: (fan_speed, size_t, fan_pair) = (1u32, 1usize, fan_pair { values: [0; 2] });
const _: cl_image_format = cl_image_format { order: 0, image_channel_data_type: 0 };
const _: pointers::PFN_clFinish = Some(prelude::clFinish);
const _: pointers::clRetainSemaphoreKHR_t = Some(prelude::clRetainSemaphoreKHR);

unsafe fn call(table: Dispatch, image: cl_image_desc, name: cl_name_version, context: *mut c_void) {
    extern "C" fn built(_: cl_program, _: *mut c_void) {}
    let (_, _): (Image, [u8; 64]) = (image, name.name);
    let _: ImageWithUnion = ImageWithUnion { source: Source { buffer: context }, ..Default::default() };
    table.clCreateKernel.unwrap()(context, std::ptr::null_mut::<c_char>(), &mut 0);
    let program = clCreateProgramWithSource(context, 0, std::ptr::null::<*const c_char>(), &0, &mut 0);
    clBuildProgram(program, 0, std::ptr::null(), std::ptr::null(), Some(built), context);
    sync::clReleaseSemaphoreKHR(clCloneKernel(context, &mut clFlush(context)));
}
