//! Orders kernels on two queues with one `cl_khr_semaphore`, several times over. With `--unordered`
//! it leaves the semaphore out, and the numbers come out wrong.

mod host;

use clbind::khr_semaphore::{CL_SEMAPHORE_TYPE_BINARY_KHR, Functions, NAME, Properties, info};
use clbind::sys::{CL_DEVICE_TYPE_CPU, cl_command_queue, cl_context, cl_device_id, cl_event};
use host::{Host, LENGTH, address_for_platform};
use opencl3::{
    command_queue::CommandQueue,
    event::Event,
    kernel::{ExecuteKernel, Kernel},
    memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE},
    program::Program,
};

const ROUNDS: i32 = 3;

/// Holds a queue up. A user event cannot: NVIDIA's driver hangs with one ahead of a signal.
const DELAY: &str = "
kernel void delay(global volatile int *counter, int steps) {
    for (int i = 0; i < steps; i++) *counter += 1;
}";

fn main() -> host::Result<()> {
    let is_ordered = !std::env::args().any(|argument| argument == "--unordered");
    let host = Host::with(NAME, |_| false)?;
    let khr = unsafe { Functions::load(|name| address_for_platform(&host.platform, name)) };
    let context = cl_context::from_raw(host.context.get());
    let device = cl_device_id::from_raw(host.device.id());
    let properties = Properties::binary().device_handle_list_khr(&[device]);
    let semaphore = unsafe { khr.create_semaphore_with_properties(context, &properties) }?;

    let first = CommandQueue::create_default(&host.context, 0)?;
    let second = CommandQueue::create_default(&host.context, 0)?;
    let [producer, consumer] =
        [&first, &second].map(|queue| cl_command_queue::from_raw(queue.get()));
    let delay =
        Kernel::create(&Program::create_and_build_from_source(&host.context, DELAY, "")?, "delay")?;
    // A GPU is slow at this, and on a CPU the delay must outlast a busy system's pauses.
    let steps: i32 =
        if host.device.dev_type()? & CL_DEVICE_TYPE_CPU == 0 { 200_000 } else { 500_000_000 };
    let counter: Buffer<i32> =
        unsafe { Buffer::create(&host.context, CL_MEM_READ_WRITE, 1, std::ptr::null_mut()) }?;
    let mut values = host::indices();
    let buffer = unsafe {
        Buffer::create(&host.context, CL_MEM_COPY_HOST_PTR, LENGTH, values.as_mut_ptr().cast())
    }?;
    host::check(&second, &buffer, |index| index)?;

    for round in 1..=ROUNDS {
        // The producer is late, and doubling does not commute with adding one.
        unsafe {
            ExecuteKernel::new(&delay)
                .set_arg(&counter)
                .set_arg(&steps)
                .set_global_work_size(1)
                .enqueue_nd_range(&first)
        }?;
        host.scale_add(&first, &buffer, 2, 0)?;
        let mut waited = cl_event::NULL;
        if is_ordered {
            unsafe { khr.enqueue_signal_semaphores(producer, &[semaphore], None, &[], None) }?;
            unsafe {
                khr.enqueue_wait_semaphores(consumer, &[semaphore], None, &[], Some(&mut waited))
            }?;
        }
        host.scale_add(&second, &buffer, 1, 1)?;
        first.flush()?;
        if !waited.is_null() {
            // opencl3 owns the event from here on, and releases it.
            Event::new(waited.as_raw()).wait()?;
        }
        host::check(&second, &buffer, |index| ((index + 1) << round) - 1)?;
        println!("round {round}: {LENGTH} values are right");
    }

    unsafe {
        assert_eq!(khr.get_semaphore_info(semaphore, info::Context)?, context);
        assert_eq!(khr.get_semaphore_info(semaphore, info::Type)?, CL_SEMAPHORE_TYPE_BINARY_KHR);
        assert_eq!(khr.get_semaphore_info(semaphore, info::Properties)?, properties.as_words());
        assert_eq!(khr.get_semaphore_info(semaphore, info::DeviceHandleList)?, [device]);
        // Every signal has been waited for.
        assert_eq!(khr.get_semaphore_info(semaphore, info::Payload)?, 0u64);
        let references = khr.get_semaphore_info(semaphore, info::ReferenceCount)?;
        khr.retain_semaphore(semaphore)?;
        assert_eq!(khr.get_semaphore_info(semaphore, info::ReferenceCount)?, references + 1);
        khr.release_semaphore(semaphore)?;
        khr.release_semaphore(semaphore)?;
    }
    println!("all six queries are right");
    Ok(())
}
