//! NVIDIA's extensions beyond the registry: buffers in host memory, and the device's place on the PCI bus.

mod common;

use clbind::{
    khr_pci_bus_info, nv_create_buffer as buffers, nv_device_attribute_query::info, sys::*,
};
use common::{Result, Session};

fn main() -> std::process::ExitCode {
    common::report(run())
}

fn run() -> Result<()> {
    let session = Session::open(|library, device| unsafe {
        buffers::EXTENSION.check_device(library, device)
    })?;
    let &Session { ref cl, ref library, device, context, queue } = &session;
    let kernel = session
        .build("kernel void twice(global int *values) { values[get_global_id(0)] *= 2; }")?;
    unsafe {
        let nv = buffers::Functions::for_device(library, device)?;
        for place in [0, CL_MEM_LOCATION_HOST_NV, CL_MEM_PINNED_NV] {
            let (buffer, mut values) =
                (nv.create_buffer(context, CL_MEM_READ_WRITE, place, 12)?, [1, 2, 3]);
            cl.enqueue_write_buffer(queue, buffer, 0, &values, &[], None)?;
            cl.set_kernel_arg(kernel, 0, &buffer)?;
            cl.enqueue_nd_range_kernel(queue, kernel, None, &[3], None, &[], None)?;
            cl.enqueue_read_buffer(queue, buffer, 0, &mut values, &[], None)?;
            cl.release_mem_object(buffer)?;
            assert_eq!(values, [2, 4, 6]);
            println!(
                "the values are right with the flags {}",
                clbind::names::cl_mem_flags_NV(place)
            );
        }
        cl.release_kernel(kernel)?;

        let [domain, bus, slot, engines] = [
            info::DevicePciDomainId,
            info::DevicePciBusId,
            info::DevicePciSlotId,
            info::DeviceAttributeAsyncEngineCount,
        ]
        .map(|key| cl.get_device_info(device, key));
        let (place, khr) = (
            [domain?, bus?, slot?],
            cl.get_device_info(device, khr_pci_bus_info::info::DevicePciBusInfo)?,
        );
        println!("domain, bus and slot are {place:x?}, with {} copy engines", engines?);
        assert_eq!(place[..2], [khr.pci_domain, khr.pci_bus], "cl_khr_pci_bus_info disagrees");
    }
    Ok(())
}
