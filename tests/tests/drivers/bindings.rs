//! What a binding on top of the wrappers relies on: statuses for refusals, and `Capabilities`.

use crate::rig::*;
use clbind::Capabilities;
use std::ptr::null;

/// Makes each mistake through a wrapper, and then past it.
pub unsafe fn refusals_have_the_drivers_statuses(rig: &Rig) -> Outcome {
    let (raw, context, queue) = (rig.raw(), rig.context, rig.queue);
    let created = |create: &dyn Fn(*mut cl_int)| {
        let mut status = 0;
        create(&mut status);
        status
    };
    unsafe {
        let mut byte = [0u8];
        let host = byte.as_mut_ptr().cast();
        let buffer = |flags, size, host| {
            created(&|status| _ = raw.clCreateBuffer.unwrap()(context, flags, size, host, status))
        };
        let pairs = [
            (
                rig.finish(cl_command_queue::NULL).err(),
                raw.clFinish.unwrap()(cl_command_queue::NULL),
            ),
            (
                rig.retain_context(cl_context::NULL).err(),
                raw.clRetainContext.unwrap()(cl_context::NULL),
            ),
            (
                rig.retain_device(cl_device_id::NULL).err(),
                raw.clRetainDevice.unwrap()(cl_device_id::NULL),
            ),
            (
                rig.retain_mem_object(cl_mem::NULL).err(),
                raw.clRetainMemObject.unwrap()(cl_mem::NULL),
            ),
            (
                rig.retain_sampler(cl_sampler::NULL).err(),
                raw.clRetainSampler.unwrap()(cl_sampler::NULL),
            ),
            (
                rig.retain_program(cl_program::NULL).err(),
                raw.clRetainProgram.unwrap()(cl_program::NULL),
            ),
            (
                rig.retain_kernel(cl_kernel::NULL).err(),
                raw.clRetainKernel.unwrap()(cl_kernel::NULL),
            ),
            (rig.retain_event(cl_event::NULL).err(), raw.clRetainEvent.unwrap()(cl_event::NULL)),
            (rig.wait_for_events(&[]).err(), raw.clWaitForEvents.unwrap()(0, null())),
            (
                rig.create_buffer(context, CL_MEM_COPY_HOST_PTR, 1).err(),
                buffer(CL_MEM_COPY_HOST_PTR, 1, null_mut()),
            ),
            (rig.create_buffer_from_ptr(context, 0, 1, host).err(), buffer(0, 1, host)),
            (
                rig.create_buffer_from_slice(context, 0, &[0u8; 0]).err(),
                buffer(CL_MEM_COPY_HOST_PTR, 0, host),
            ),
            (
                rig.create_buffer_from_slice(context, CL_MEM_USE_HOST_PTR, &[0u8]).err(),
                buffer(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 1, host),
            ),
            (
                rig.enqueue_read_buffer(queue, cl_mem::NULL, 0, &mut [0u8], &[], None).err(),
                raw.clEnqueueReadBuffer.unwrap()(
                    queue,
                    cl_mem::NULL,
                    1,
                    0,
                    1,
                    host,
                    0,
                    null(),
                    null_mut(),
                ),
            ),
        ];
        for (refusal, status) in pairs {
            let refusal = refusal.unwrap();
            assert_eq!((refusal.status(), refusal.to_status()), (None, status), "{refusal}");
        }
    }
    Ok(())
}

pub unsafe fn capabilities_agree_with_the_constructors(rig: &Rig) -> Outcome {
    use clbind::{
        intel_unified_shared_memory as usm, khr_command_buffer as commands,
        khr_semaphore as semaphores,
    };
    let (library, device) = (&rig.library, rig.device);
    unsafe {
        let version = rig.get_device_info(device, info::DeviceVersion)?;
        let names = rig.get_device_info(device, info::DeviceExtensions)?;
        for all in [
            Capabilities::for_platform(library, rig.platform)?,
            Capabilities::for_device(library, device)?,
            Capabilities::for_context(library, rig.context)?,
            Capabilities::for_queue(library, rig.queue)?,
        ] {
            let prefix = format!("OpenCL {}.{}", all.version().major, all.version().minor);
            assert!(version.starts_with(&prefix));
            assert!(names.split_whitespace().all(|name| all.has(name)));
            assert_eq!(all.platform(), rig.platform);
            assert_eq!(
                all.revision(commands::NAME),
                commands::EXTENSION.device_revision(library, device).unwrap_or(None)
            );
            let printed = format!(
                "{:?}",
                (
                    &all.intel_unified_shared_memory,
                    &all.khr_command_buffer,
                    &all.khr_semaphore,
                    &all.core_api
                )
            );
            let tables = (
                usm::Functions::for_device(library, device).ok(),
                commands::Functions::for_device(library, device).ok(),
                semaphores::Functions::for_device(library, device).ok(),
                &**rig,
            );
            assert_eq!(printed, format!("{tables:?}"));
            // Wine's loader has neither.
            assert!((all.loader_info.is_some() || cfg!(windows)) && all.loader_layers.is_none());
        }
    }
    Ok(())
}
