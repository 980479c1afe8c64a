//! Orders kernels on two queues with one `cl_khr_semaphore`, several times over.

mod host;

use clbind::khr_semaphore::{CL_SEMAPHORE_TYPE_BINARY_KHR, Functions, NAME, Properties, info};
use clbind::sys::{cl_command_queue, cl_context, cl_device_id, cl_event};
use host::{Host, LENGTH, address_for_platform};
use opencl3::{
    command_queue::CommandQueue,
    event::{self, CL_COMPLETE, Event},
    memory::{Buffer, CL_MEM_COPY_HOST_PTR},
};

const ROUNDS: i32 = 3;

fn main() -> host::Result<()> {
    let host = Host::with(NAME, |_| false)?;
    let khr = unsafe { Functions::load(|name| address_for_platform(&host.platform, name)) };
    let (context, device) =
        (cl_context::from_raw(host.context.get()), cl_device_id::from_raw(host.device.id()));
    let properties = Properties::binary().device_handle_list_khr(&[device]);
    let semaphore = unsafe { khr.create_semaphore_with_properties(context, &properties) }?;

    let first = CommandQueue::create_default(&host.context, 0)?;
    let second = CommandQueue::create_default(&host.context, 0)?;
    let [producer, consumer] =
        [&first, &second].map(|queue| cl_command_queue::from_raw(queue.get()));
    let mut values = host::indices();
    let buffer = unsafe {
        Buffer::create(&host.context, CL_MEM_COPY_HOST_PTR, LENGTH, values.as_mut_ptr().cast())
    }?;

    for round in 1..=ROUNDS {
        // The producer is held back, so a consumer that did not wait would run first. The two
        // kernels do not commute, and the numbers would show it.
        let gate = Event::new(
            event::create_user_event(host.context.get()).map_err(opencl3::error_codes::ClError)?,
        );
        unsafe { first.enqueue_barrier_with_wait_list(&[gate.get()]) }?;
        host.scale_add(&first, &buffer, 2, 0)?;
        let mut waited = cl_event::NULL;
        unsafe { khr.enqueue_signal_semaphores(producer, &[semaphore], None, &[], None) }?;
        unsafe {
            khr.enqueue_wait_semaphores(consumer, &[semaphore], None, &[], Some(&mut waited))
        }?;
        let waited = Event::new(waited.as_raw());
        let added = host.scale_add(&second, &buffer, 1, 1)?;
        first.flush()?;
        second.flush()?;
        std::thread::sleep(std::time::Duration::from_millis(100));
        assert_ne!(added.command_execution_status()?.0, CL_COMPLETE, "the consumer did not wait");
        event::set_user_event_status(gate.get(), CL_COMPLETE)
            .map_err(opencl3::error_codes::ClError)?;
        waited.wait()?;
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
