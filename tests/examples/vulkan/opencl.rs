//! The OpenCL side, and the rounds.

use crate::{
    common::{Result, Session},
    vulkan::{LENGTH, SIZE, Vulkan},
};
use clbind::{
    fd, khr_device_uuid, khr_external_memory, khr_external_memory_opaque_fd,
    khr_external_semaphore_opaque_fd, khr_semaphore, properties::MemProperties, sys::*,
};

const ROUNDS: u32 = 20;
const SOURCE: &str = "kernel void mix_in(global uint *values) { uint i = get_global_id(0); values[i] = values[i] * 3 + i; }";

pub fn run(is_ordered: bool) -> Result<()> {
    let needed = [
        khr_external_semaphore_opaque_fd::EXTENSION,
        khr_external_memory_opaque_fd::EXTENSION,
        khr_device_uuid::EXTENSION,
    ];
    let session = Session::open(|library, device| {
        needed.iter().try_for_each(|extension| unsafe { extension.check_device(library, device) })
    })?;
    let &Session { ref cl, ref library, device, context, queue } = &session;
    let kernel = session.build(SOURCE)?;
    unsafe {
        let khr = khr_semaphore::Functions::for_device(library, device)?;
        let external = khr_external_memory::Functions::for_device(library, device)?;
        let vulkan = Vulkan::new(cl.get_device_info(device, khr_device_uuid::info::DeviceUuid)?)?;

        let buffer = fd::import(vulkan.export_memory()?, |fd| {
            let properties = MemProperties::new()
                .external_memory_handle_opaque_fd_khr(fd)
                .device_handle_list_khr(&[device]);
            cl.create_buffer_with_properties(context, &properties, CL_MEM_READ_WRITE, SIZE)
        })?;
        let import = |semaphore| -> Result<cl_semaphore_khr> {
            Ok(fd::import(vulkan.export_semaphore(semaphore)?, |fd| {
                let properties = khr_semaphore::Properties::binary()
                    .handle_opaque_fd_khr(fd)
                    .device_handle_list_khr(&[device]);
                khr.create_semaphore_with_properties(context, &properties)
            })?)
        };
        let (filled, changed) = (import(vulkan.filled)?, import(vulkan.changed)?);
        cl.set_kernel_arg(kernel, 0, &buffer)?;

        let mut wrong_rounds = 0;
        for round in 1..=ROUNDS {
            vulkan.fill(round, is_ordered)?;
            if is_ordered {
                khr.enqueue_wait_semaphores(queue, &[filled], None, &[], None)?;
            }
            external.enqueue_acquire_external_mem_objects(queue, &[buffer], &[], None)?;
            cl.enqueue_nd_range_kernel(queue, kernel, None, &[LENGTH], None, &[], None)?;
            external.enqueue_release_external_mem_objects(queue, &[buffer], &[], None)?;
            if is_ordered {
                khr.enqueue_signal_semaphores(queue, &[changed], None, &[], None)?;
            }
            cl.flush(queue)?;
            let values = vulkan.read(is_ordered)?;
            wrong_rounds +=
                u32::from((0..).zip(values).any(|(index, value)| *value != round * 3 + index));
            // Only after the check, so that one round does not run into the next.
            cl.finish(queue)?;
        }
        [filled, changed].into_iter().try_for_each(|semaphore| khr.release_semaphore(semaphore))?;
        cl.release_mem_object(buffer)?;
        cl.release_kernel(kernel)?;
        println!("{} of {ROUNDS} rounds are right", ROUNDS - wrong_rounds);
        if wrong_rounds == 0 { Ok(()) } else { Err("the numbers are wrong".into()) }
    }
}
