//! Creates buffers in all three ways with `cl_intel_create_buffer_with_properties`, and runs a
//! kernel on each.

#[allow(dead_code, reason = "this example needs no device handle")]
mod host;

use clbind::intel_create_buffer_with_properties::{
    CL_MEM_READ_WRITE, CL_MEM_USE_HOST_PTR, Functions, NAME,
};
use clbind::sys::cl_context;
use host::{Host, LENGTH, address_for_platform};
use opencl3::{command_queue::CommandQueue, memory::Buffer, platform::Platform};

fn main() -> host::Result<()> {
    let load = |platform: &Platform| unsafe {
        Functions::load(|name| address_for_platform(platform, name))
    };
    // PoCL serves the function without listing the extension.
    let host = Host::with(NAME, |platform| {
        load(platform).raw().clCreateBufferWithPropertiesINTEL.is_some()
    })?;
    let intel = load(&host.platform);
    let context = cl_context::from_raw(host.context.get());
    let queue = CommandQueue::create_default(&host.context, 0)?;

    let mut values = host::indices();
    let size = size_of_val(&values[..]);
    let empty =
        unsafe { intel.create_buffer_with_properties(context, &[], CL_MEM_READ_WRITE, size) }?;
    let copied = unsafe {
        intel.create_buffer_with_properties_from_slice(context, &[], CL_MEM_READ_WRITE, &values)
    }?;
    // The driver keeps this memory, so `values` must outlive the buffer.
    let shared = unsafe {
        intel.create_buffer_with_properties_from_ptr(
            context,
            &[],
            CL_MEM_USE_HOST_PTR,
            size,
            values.as_mut_ptr().cast(),
        )
    }?;

    for (name, buffer, factor) in
        [("size only", empty, 0), ("copied slice", copied, 2), ("host pointer", shared, 5)]
    {
        let buffer = Buffer::new(buffer.as_raw());
        host.scale_add(&queue, &buffer, factor, 7)?;
        host::check(&queue, &buffer, |index| index * factor + 7)?;
        println!("{name}: {LENGTH} values are right");
    }
    Ok(())
}
