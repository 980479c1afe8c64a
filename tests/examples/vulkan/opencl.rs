//! The OpenCL side, and the rounds.

use crate::{
    chosen::{self, Result},
    vulkan::{LENGTH, Vulkan},
};
use clbind::{
    fd,
    owned::{
        Buffer, Context, MemFlags, MemProperties, Program, Queue, Semaphore, SemaphoreProperties,
        info,
    },
};

const ROUNDS: u32 = 20;
const SOURCE: &str = "kernel void mix_in(global uint *values) { uint i = get_global_id(0); values[i] = values[i] * 3 + i; }";
const NEEDED: [&str; 3] = [
    "cl_khr_external_semaphore_opaque_fd",
    "cl_khr_external_memory_opaque_fd",
    "cl_khr_device_uuid",
];

/// What Vulkan does is beyond any check, so all that shares with it is `unsafe`.
pub fn run(is_ordered: bool) -> Result<()> {
    let device = chosen::device_with(&NEEDED)?;
    let context = Context::new(&[&device])?;
    let queue = Queue::new(&context, &device)?;
    let mut kernel = Program::from_source(&context, SOURCE, "")?.kernel("mix_in")?;
    let vulkan = unsafe { Vulkan::new(device.info(info::DeviceUuidKhr)?) }?;

    let buffer = fd::import(unsafe { vulkan.export_memory() }?, |fd| unsafe {
        let properties = MemProperties::new()
            .external_memory_handle_opaque_fd_khr(fd)
            .device_handle_list_khr(&[&device]);
        Buffer::<u32>::create_with_properties(&context, &properties, MemFlags::READ_WRITE, LENGTH)
    })?;
    let import = |semaphore| -> Result<Semaphore> {
        Ok(fd::import(unsafe { vulkan.export_semaphore(semaphore) }?, |fd| {
            let properties = unsafe { SemaphoreProperties::binary().handle_opaque_fd_khr(fd) };
            Semaphore::create_with_properties(
                &context,
                &properties.device_handle_list_khr(&[&device]),
            )
        })?)
    };
    let (filled, changed) = (import(vulkan.filled)?, import(vulkan.changed)?);
    kernel.set_arg(0, &buffer)?;

    let mut wrong_rounds = 0;
    for round in 1..=ROUNDS {
        unsafe { vulkan.fill(round, is_ordered) }?;
        if is_ordered {
            queue.enqueue_wait_semaphores_khr(&[&filled], None, &[])?;
        }
        unsafe {
            queue.enqueue_acquire_external_mem_objects_khr(&[&buffer], &[])?;
            kernel.launch(&queue, [LENGTH])?;
            queue.enqueue_release_external_mem_objects_khr(&[&buffer], &[])?;
        }
        if is_ordered {
            queue.enqueue_signal_semaphores_khr(&[&changed], None, &[])?;
        }
        queue.flush()?;
        let values = unsafe { vulkan.read(is_ordered) }?;
        wrong_rounds +=
            u32::from((0..).zip(values).any(|(index, value)| *value != round * 3 + index));
        // Only after the check, so that one round does not run into the next.
        queue.finish()?;
    }
    // The kernel keeps the buffer, which must end before Vulkan's memory does.
    drop(kernel);
    println!("{} of {ROUNDS} rounds are right", ROUNDS - wrong_rounds);
    if wrong_rounds == 0 { Ok(()) } else { Err("the numbers are wrong".into()) }
}
