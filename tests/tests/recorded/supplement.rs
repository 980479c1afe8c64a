//! What vendors ship beyond cl.xml. The numbers are those of their headers.

use crate::fixtures::*;
use clbind::{
    amd_device_attribute_query as amd, apple_gl_sharing as apple, properties::QueueAppleProperties,
};

#[test]
fn nvidias_buffer() {
    let nv = table!(nv_create_buffer);
    passes!(nv.create_buffer(CONTEXT, 1, CL_MEM_PINNED_NV, 8) => MEM; call!(clCreateBufferNV(CONTEXT, 1, 2, 8, NULL, success()) => MEM));
    passes!(nv.create_buffer_from_slice(CONTEXT, 0, CL_MEM_LOCATION_HOST_NV, &[7u16]) => MEM;
        call!(clCreateBufferNV(CONTEXT, 1 << 5, 1, 2, reads(&7u16), success()) => MEM));
    passes!(nv.create_buffer_from_ptr(CONTEXT, 8, 0, 4, POINTER) => MEM; call!(clCreateBufferNV(CONTEXT, 8, 0, 4, POINTER, success()) => MEM));
}

#[test]
fn amds_signals_and_topology() {
    let bus = table!(amd_bus_addressable_memory);
    let mut addresses = [cl_bus_address_amd::default()];
    passes!(bus.enqueue_wait_signal(QUEUE, MEM, 3, &[], None); call!(clEnqueueWaitSignalAMD(QUEUE, MEM, 3, 0, NULL, NULL)));
    passes!(bus.enqueue_write_signal(QUEUE, MEM, 3, 1 << 40, &[], None); call!(clEnqueueWriteSignalAMD(QUEUE, MEM, 3, 1u64 << 40, 0, NULL, NULL)));
    passes!(bus.enqueue_make_buffers_resident(QUEUE, &[MEM], &mut addresses, &[], None);
        call!(clEnqueueMakeBuffersResidentAMD(QUEUE, 1, reads(&MEM), 1, writes(&[5u64, 6]), 0, NULL, NULL)));
    assert_eq!(addresses, [cl_bus_address_amd { surface_bus_address: 5, marker_bus_address: 6 }]);

    let mut reply = [0u8; 24];
    reply[..4].copy_from_slice(&1u32.to_ne_bytes());
    reply[21..].copy_from_slice(&[0xC1, 2, 3]);
    let calls = [call!(clGetDeviceInfo(DEVICE, 0x4037, 24, writes(&reply), writes(&24usize)))];
    let core = table!(core_api);
    let pcie = script(calls, || unsafe {
        core.get_device_info(DEVICE, amd::info::DeviceTopology).unwrap().pcie
    });
    assert_eq!(pcie.type_, CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD);
    assert_eq!([pcie.bus, pcie.device, pcie.function], [0xC1, 2, 3]);
}

#[test]
fn apples_queues_and_share_groups() {
    let properties = QueueAppleProperties::new()
        .priority_apple(CL_QUEUE_PRIORITY_BACKGROUND_APPLE)
        .num_compute_units_apple(2);
    let words = [0x1000_0013isize, 0x1000_0015, 0x1000_0014, 2, 0];
    let created = || call!(clCreateCommandQueueWithPropertiesAPPLE(CONTEXT, DEVICE, reads(&words), success()) => QUEUE);
    passes!(table!(apple_command_queue_priority).create_command_queue_with_properties(CONTEXT, DEVICE, &properties) => QUEUE; created());
    passes!(table!(apple_command_queue_select_compute_units).create_command_queue_with_properties(CONTEXT, DEVICE, &words) => QUEUE; created());

    let (gl, size) = (table!(apple_gl_sharing), size_of::<usize>());
    let asked = || {
        call!(clGetGLContextInfoAPPLE(
            CONTEXT,
            POINTER,
            0x1000_0002,
            size,
            writes(&DEVICE),
            writes(&size)
        ))
    };
    passes!(gl.get_gl_context_info(CONTEXT, POINTER, apple::info::CglDeviceForCurrentVirtualScreen) => DEVICE; asked());
    passes!(gl.get_gl_context_info_into(CONTEXT, POINTER, 0x1000_0002, &mut [0usize]) => size; asked());
}

#[test]
fn alteras_live_objects() {
    unsafe extern "system" fn report(
        _: *mut c_void,
        _: *mut c_void,
        _: *const std::ffi::c_char,
        _: u32,
    ) {
    }
    let altera = table!(altera_live_object_tracking);
    passes!(altera.track_live_objects(PLATFORM); call!(clTrackLiveObjectsAltera(PLATFORM)));
    passes!(altera.report_live_objects(PLATFORM, report, POINTER); call!(clReportLiveObjectsAltera(PLATFORM, NonNull, POINTER)));
}
