//! Adds a semaphore to a program that is written on opencl3, which has no type for one.

#[allow(dead_code, reason = "`owned` finds its functions by itself")]
mod host;

use clbind::{khr_semaphore, owned, sys};
use host::{Host, LENGTH};
use opencl3::{
    command_queue::CommandQueue,
    event::Event,
    memory::{Buffer, CL_MEM_COPY_HOST_PTR},
};

fn main() -> host::Result<()> {
    let host = Host::with(khr_semaphore::NAME, |_| false)?;
    let first = CommandQueue::create_default(&host.context, 0)?;
    let second = CommandQueue::create_default(&host.context, 0)?;
    let mut values = host::indices();
    let buffer = unsafe {
        Buffer::create(&host.context, CL_MEM_COPY_HOST_PTR, LENGTH, values.as_mut_ptr().cast())
    }?;

    // Each of these adds a reference of its own, so both bindings release theirs in any order.
    let context =
        unsafe { owned::Context::borrow_raw(sys::cl_context::from_raw(host.context.get())) }?;
    let borrow = |queue: &CommandQueue| unsafe {
        owned::Queue::borrow_raw(&context, sys::cl_command_queue::from_raw(queue.get()))
    };
    let (producer, consumer) = (borrow(&first)?, borrow(&second)?);
    let device = producer.info(owned::info::QueueDevice)?;
    let properties = owned::SemaphoreProperties::binary().device_handle_list_khr(&[&device]);
    let semaphore = owned::Semaphore::create_with_properties(&context, &properties)?;

    host.scale_add(&first, &buffer, 2, 0)?;
    producer.enqueue_signal_semaphores_khr(&[&semaphore], None, &[])?;
    let waited = consumer.enqueue_wait_semaphores_khr(&[&semaphore], None, &[])?;
    host.scale_add(&second, &buffer, 1, 1)?;
    first.flush()?;
    // opencl3 owns the event from here on, and releases it.
    Event::new(waited.into_raw().as_raw()).wait()?;
    host::check(&second, &buffer, |index| 2 * index + 1)?;
    println!("{LENGTH} values are right");
    Ok(())
}
