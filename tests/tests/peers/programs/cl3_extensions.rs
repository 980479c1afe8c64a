//! Calls extensions through unchanged cl3, on every platform, and prints what came of each.

use cl3::{command_queue::*, context::*, device::*, ext::*, memory::*, platform::*};
use std::ptr::{null, null_mut};

/// Success, or the status of the first call that has failed.
type Outcome = Result<(), cl_int>;

const VALUES: [u32; 4] = [1, 2, 3, 4];
const SIZE: usize = size_of::<[u32; 4]>();

unsafe fn check(queue: cl_command_queue, buffer: cl_mem, expected: [u32; 4]) -> Outcome {
    let mut found = [0u32; 4];
    enqueue_read_buffer(queue, buffer, CL_TRUE, 0, SIZE, found.as_mut_ptr().cast(), 0, null())?;
    assert_eq!(found, expected);
    release_mem_object(buffer)
}

unsafe fn buffer(context: cl_context) -> Result<cl_mem, cl_int> {
    create_buffer(context, CL_MEM_COPY_HOST_PTR, SIZE, VALUES.as_ptr().cast_mut().cast())
}

unsafe fn khr_queue(context: cl_context, device: cl_device_id) -> Outcome {
    let properties = [CL_QUEUE_PROPERTIES.into(), CL_QUEUE_PROFILING_ENABLE, 0];
    let queue = create_command_queue_with_properties_khr(context, device, properties.as_ptr())?;
    assert_eq!(
        get_command_queue_info(queue, CL_QUEUE_PROPERTIES)?.to_ulong(),
        CL_QUEUE_PROFILING_ENABLE
    );
    check(queue, buffer(context)?, VALUES)
}

unsafe fn intel_buffer(context: cl_context, queue: cl_command_queue) -> Outcome {
    let values = VALUES.as_ptr().cast_mut().cast();
    check(
        queue,
        create_buffer_with_properties_intel(context, null(), CL_MEM_COPY_HOST_PTR, SIZE, values)?,
        VALUES,
    )
}

unsafe fn command_buffer(context: cl_context, queue: cl_command_queue) -> Outcome {
    let (commands, buffer) = (create_command_buffer_khr(&[queue], null())?, buffer(context)?);
    let pattern = (&4u32 as *const u32).cast();
    let (no_queue, no_points) = (null_mut(), null());
    let status = opencl_sys::clCommandFillBufferKHR(
        commands,
        no_queue,
        null(),
        buffer,
        pattern,
        4,
        0,
        SIZE,
        0,
        no_points,
        null_mut(),
        null_mut(),
    );
    assert_eq!(status, 0);
    finalize_command_buffer_khr(commands)?;
    enqueue_command_buffer_khr(0, null_mut(), commands, 0, null())?;
    check(queue, buffer, [4; 4])?;
    release_command_buffer_khr(commands)
}

unsafe fn semaphore(context: cl_context, device: cl_device_id, first: cl_command_queue) -> Outcome {
    let properties = [CL_SEMAPHORE_TYPE_KHR as u64, CL_SEMAPHORE_TYPE_BINARY_KHR.into(), 0];
    let semaphore = create_semaphore_with_properties_khr(context, properties.as_ptr())?;
    let (second, buffer) =
        (create_command_queue_with_properties(context, device, null())?, buffer(context)?);
    enqueue_fill_buffer(first, buffer, (&2u32 as *const u32).cast(), 4, 0, SIZE, 0, null())?;
    enqueue_signal_semaphores_khr(first, 1, &semaphore, null(), 0, null())?;
    flush(first)?;
    enqueue_wait_semaphores_khr(second, 1, &semaphore, null(), 0, null())?;
    check(second, buffer, [2; 4])?;
    let owner = get_semaphore_info_khr(semaphore, CL_SEMAPHORE_CONTEXT_KHR)?;
    assert_eq!(owner, (context as usize).to_ne_bytes());
    release_semaphore_khr(semaphore)
}

fn main() -> Outcome {
    for platform in get_platform_ids()? {
        let name = String::from(get_platform_info(platform, CL_PLATFORM_NAME)?);
        let device = get_device_ids(platform, CL_DEVICE_TYPE_ALL)?[0];
        let context = create_context(&[device], null(), None, null_mut())?;
        unsafe {
            let queue = create_command_queue_with_properties(context, device, null())?;
            println!("{name}: KHR queue {:?}", khr_queue(context, device));
            println!("{name}: Intel buffer {:?}", intel_buffer(context, queue));
            println!("{name}: command buffer {:?}", command_buffer(context, queue));
            println!("{name}: semaphore {:?}", semaphore(context, device, queue));
        }
    }
    Ok(())
}
