//! Slices must cover what the driver reads or writes, and are never kept.

use crate::fixtures::*;

const RGBA8: cl_image_format =
    cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNORM_INT8 };

fn image(image_type: cl_mem_object_type) -> cl_image_desc {
    cl_image_desc {
        image_type,
        image_width: 4,
        image_height: 3,
        image_depth: 2,
        image_array_size: 5,
        ..Default::default()
    }
}

fn image_has(key: u32, value: usize) -> Expected {
    let size = size_of::<usize>();
    call!(clGetImageInfo(MEM, key, size, writes(&value), writes(&size)))
}

#[test]
fn no_slice_form_lets_the_driver_keep_the_borrow() {
    let (cl, data, flat) = (table!(core_api), &[0u8; 96], &image(CL_MEM_OBJECT_IMAGE2D));
    let retains = |wrapper| Problem::RetainsBorrow { wrapper };
    for flags in
        [CL_MEM_USE_HOST_PTR, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, CL_MEM_EXT_HOST_PTR_QCOM]
    {
        refuses!(cl.create_buffer_from_slice(CONTEXT, flags, data) => "flags", retains("create_buffer_from_ptr"));
        refuses!(cl.create_buffer_with_properties_from_slice(CONTEXT, &[], flags, data) => "flags", retains("create_buffer_with_properties_from_ptr"));
        refuses!(cl.create_image_from_slice(CONTEXT, flags, &RGBA8, flat, data) => "flags", retains("create_image_from_ptr"));
        refuses!(cl.create_image_with_properties_from_slice(CONTEXT, &[], flags, &RGBA8, flat, data) => "flags", retains("create_image_with_properties_from_ptr"));
        refuses!(cl.create_image_2d_from_slice(CONTEXT, flags, &RGBA8, 4, 3, 0, data) => "flags", retains("create_image_2d_from_ptr"));
        refuses!(cl.create_image_3d_from_slice(CONTEXT, flags, &RGBA8, 4, 3, 2, 0, 0, data) => "flags", retains("create_image_3d_from_ptr"));
    }
}

#[test]
fn a_bus_address_goes_through_the_pointer_form() {
    let (cl, mut bus) = (table!(core_api), cl_bus_address_amd::default());
    let address = (&raw mut bus).cast::<c_void>();
    passes!(cl.create_buffer_from_ptr(CONTEXT, CL_MEM_EXTERNAL_PHYSICAL_AMD, 4096, address) => MEM;
        call!(clCreateBuffer(CONTEXT, 1u64 << 31, 4096, address, success()) => MEM));
}

#[test]
fn slice_transfers_block_and_pointer_transfers_need_not() {
    let (cl, mut values) = (table!(core_api), vec![0u16; 3]);
    passes!(cl.enqueue_read_buffer(QUEUE, MEM, 2, &mut values, &[], None);
        call!(clEnqueueReadBuffer(QUEUE, MEM, 1, 2, 6, writes(&[1u16, 2, 3]), 0, NULL, NULL)));
    passes!(cl.enqueue_write_buffer(QUEUE, MEM, 2, &values, &EVENTS, None);
        call!(clEnqueueWriteBuffer(QUEUE, MEM, 1, 2, 6, reads(&[1u16, 2, 3]), 2, reads(&EVENTS), NULL)));
    passes!(cl.enqueue_read_buffer_ptr(QUEUE, MEM, false, 2, 6, POINTER, &[], None);
        call!(clEnqueueReadBuffer(QUEUE, MEM, 0, 2, 6, POINTER, 0, NULL, NULL)));
}

#[test]
fn a_new_image_needs_all_its_pixels() {
    let cl = table!(core_api);
    let pitched = |image_row_pitch, image_slice_pitch, image_type| cl_image_desc {
        image_row_pitch,
        image_slice_pitch,
        ..image(image_type)
    };
    for (image, needed) in [
        (image(CL_MEM_OBJECT_IMAGE1D), 16),
        (image(CL_MEM_OBJECT_IMAGE1D_ARRAY), 80),
        (image(CL_MEM_OBJECT_IMAGE2D), 48),
        (image(CL_MEM_OBJECT_IMAGE2D_ARRAY), 240),
        (image(CL_MEM_OBJECT_IMAGE3D), 96),
        (pitched(20, 0, CL_MEM_OBJECT_IMAGE2D), 60),
        (pitched(20, 100, CL_MEM_OBJECT_IMAGE3D), 200),
    ] {
        let data = vec![7u8; needed];
        refuses!(cl.create_image_from_slice(CONTEXT, 0, &RGBA8, &image, &data[1..]) => "host_ptr", Problem::TooSmall { size: needed - 1, needed });
        passes!(cl.create_image_from_slice(CONTEXT, 0, &RGBA8, &image, &data) => MEM;
            call!(clCreateImage(CONTEXT, 32, reads(&[0x10B5, 0x10D2]), reads(&image.image_type), reads(&data[..]), success()) => MEM));
    }
    let vendor = cl_image_format { image_channel_order: CL_NV12_INTEL, ..RGBA8 };
    refuses!(cl.create_image_2d_from_slice(CONTEXT, 0, &vendor, 4, 3, 0, &[0u8; 999])
        => "host_ptr", Problem::NeedsOtherForm { wrapper: "create_image_2d_from_ptr" });
}

#[test]
fn a_rectangle_must_lie_within_the_slice() {
    let cl = table!(core_api);
    // The last byte is at (1 + 1) * 100 + (2 + 2) * 10 + (3 + 3).
    let (origin, region, mut data) = ([3, 2, 1], [4, 3, 2], vec![7u8; 247]);
    passes!(cl.enqueue_write_buffer_rect(QUEUE, MEM, &[0; 3], &origin, &region, 0, 0, 10, 100, &data, &[], None);
        call!(clEnqueueWriteBufferRect(QUEUE, MEM, 1, sizes([0; 3]), sizes(origin), sizes(region), 0, 0, 10, 100, reads(&data[..]), 0, NULL, NULL)));
    refuses!(cl.enqueue_read_buffer_rect(QUEUE, MEM, &[0; 3], &origin, &region, 0, 0, 10, 100, &mut data[1..], &[], None)
        => "ptr", Problem::TooSmall { size: 246, needed: 247 });
    refuses!(cl.enqueue_write_buffer_rect(QUEUE, MEM, &[0; 3], &origin, &region, 0, 0, 10, usize::MAX / 2 + 1, &data, &[], None)
        => "ptr", Problem::TooSmall { size: 247, needed: usize::MAX });
}

#[test]
fn an_image_region_must_fit_the_slice() {
    let (cl, mut data) = (table!(core_api), vec![0u8; 48]);
    passes!(cl.enqueue_read_image(QUEUE, MEM, &[1, 1, 0], &[4, 3, 1], 0, 0, &mut data, &[], None); image_has(0x1111, 4),
        call!(clEnqueueReadImage(QUEUE, MEM, 1, sizes([1, 1, 0, 0]), sizes([4, 3, 1]), 0, 0, writes(&[5u8; 48]), 0, NULL, NULL)));
    refuses!(cl.enqueue_write_image(QUEUE, MEM, &[0; 3], &[4, 3, 1], 0, 0, &data, &[], None)
        => "ptr", Problem::TooSmall { size: 48, needed: 96 }; image_has(0x1111, 8));
    // The images of a 1D array lie a slice pitch apart.
    refuses!(cl.enqueue_write_image(QUEUE, MEM, &[0; 3], &[4, 3, 1], 16, 32, &data, &[], None)
        => "ptr", Problem::TooSmall { size: 48, needed: 80 }; image_has(0x1111, 4), image_has(0x1115, 0));
    refuses!(cl.enqueue_write_image(QUEUE, MEM, &[0; 2], &[4, 3, 1], 0, 0, &data, &[], None)
        => "origin", Problem::WrongLength { length: 2, min: 3, max: 4 });
}

#[test]
fn no_stride_counts_as_less_than_it_spans() {
    let cl = table!(core_api);
    // A 1D array of eight images, and a slice pitch of one pixel.
    refuses!(cl.enqueue_read_image(QUEUE, MEM, &[0; 3], &[64, 8, 1], 0, 4, &mut [0u8; 284], &[], None)
        => "ptr", Problem::TooSmall { size: 284, needed: 2048 }; image_has(0x1111, 4));
    refuses!(cl.enqueue_write_buffer_rect(QUEUE, MEM, &[0; 3], &[0; 3], &[4, 3, 2], 0, 0, 1, 1, &[0u8; 23], &[], None)
        => "ptr", Problem::TooSmall { size: 23, needed: 24 });
}

/// For the first of these, NVIDIA's driver 580 writes bytes 12 to 23.
#[test]
fn a_rectangles_pitch_that_is_too_small_is_refused_whatever_the_slice() {
    let (cl, mut data) = (table!(core_api), [0u8; 16]);
    refuses!(cl.enqueue_read_buffer_rect(QUEUE, MEM, &[0; 3], &[0, 1, 1], &[4, 1, 2], 0, 0, 4, 3, &mut data, &[], None)
        => "host_slice_pitch", Problem::PitchTooSmall { pitch: 3, needed: 4 });
    refuses!(cl.enqueue_write_buffer_rect(QUEUE, MEM, &[0; 3], &[0; 3], &[4, 2, 1], 0, 0, 2, 0, &data, &[], None)
        => "host_row_pitch", Problem::PitchTooSmall { pitch: 2, needed: 4 });
}

#[test]
fn flags_inside_a_property_list_cannot_make_the_driver_keep_the_borrow() {
    let (cl, intel) = (table!(core_api), table!(intel_create_buffer_with_properties));
    let list = |flags| clbind::intel_create_buffer_with_properties::Properties::new().flags(flags);
    let retains = Problem::RetainsBorrow { wrapper: "create_buffer_with_properties_from_ptr" };
    refuses!(intel.create_buffer_with_properties_from_slice(CONTEXT, &list(CL_MEM_USE_HOST_PTR), 0, &[1]) => "properties", retains);
    refuses!(cl.create_buffer_with_properties_from_slice(CONTEXT, &[0x1101, 8, 0], 0, &[1]) => "properties", retains);
    passes!(intel.create_buffer_with_properties(CONTEXT, &list(CL_MEM_READ_ONLY), 0, 4) => MEM;
        call!(clCreateBufferWithPropertiesINTEL(CONTEXT, words([0x1101, 4, 0]), 0, 4, NULL, success()) => MEM));
    passes!(intel.create_buffer_with_properties_from_ptr(CONTEXT, &list(CL_MEM_USE_HOST_PTR), 0, 4, POINTER) => MEM;
        call!(clCreateBufferWithPropertiesINTEL(CONTEXT, words([0x1101, 8, 0]), 0, 4, POINTER, success()) => MEM));
}
