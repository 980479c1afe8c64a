//! Creates a profiling queue with `cl_khr_create_command_queue`, and times a kernel on it.

mod host;

use clbind::khr_create_command_queue::{CL_QUEUE_PROFILING_ENABLE, Functions, NAME, Properties};
use clbind::sys::{cl_context, cl_device_id};
use host::{Host, LENGTH, address_for_platform};
use opencl3::{
    command_queue::CommandQueue,
    memory::{Buffer, CL_MEM_COPY_HOST_PTR},
};

fn main() -> host::Result<()> {
    let host = Host::with(NAME, |_| false)?;
    let khr = unsafe { Functions::load(|name| address_for_platform(&host.platform, name)) };
    let (context, device) =
        (cl_context::from_raw(host.context.get()), cl_device_id::from_raw(host.device.id()));
    let properties = Properties::new().properties(CL_QUEUE_PROFILING_ENABLE);
    let queue = unsafe { khr.create_command_queue_with_properties(context, device, &properties) }?;
    // opencl3 owns the queue from here on, and releases it.
    let queue = CommandQueue::new(queue.as_raw(), 3);
    assert_eq!(queue.properties()?, CL_QUEUE_PROFILING_ENABLE);

    let mut values = host::indices();
    let buffer = unsafe {
        Buffer::create(&host.context, CL_MEM_COPY_HOST_PTR, LENGTH, values.as_mut_ptr().cast())
    }?;
    let event = host.scale_add(&queue, &buffer, 3, 1)?;
    host::check(&queue, &buffer, |index| index * 3 + 1)?;
    let nanoseconds = event.profiling_command_end()? - event.profiling_command_start()?;
    println!("{LENGTH} values are right; the kernel took {nanoseconds} ns");
    Ok(())
}
