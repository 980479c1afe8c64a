//! The default features that a CPU driver serves. The examples run them beside opencl3.

use crate::rig::*;
use clbind::{
    Error, intel_create_buffer_with_properties as intel, khr_create_command_queue as khr,
};

pub unsafe fn khr_queue(cl: &Rig) -> Outcome {
    cl.lists(khr::EXTENSION)?;
    unsafe {
        let khr = khr::Functions::for_device(&cl.library, cl.device)?;
        let plain = khr.create_command_queue_with_properties(cl.context, cl.device, &[])?;
        assert_eq!(cl.get_command_queue_info(plain, info::QueueProperties)?, 0);
        let properties = khr::Properties::new().properties(CL_QUEUE_PROFILING_ENABLE);
        let queue = khr.create_command_queue_with_properties(cl.context, cl.device, &properties)?;
        let (kernel, buffer, mut done) = (cl.kernel(ADD)?, cl.buffer(&[1, 2])?, cl_event::NULL);
        cl.set_kernel_arg(kernel, 0, &buffer)?;
        cl.set_kernel_arg(kernel, 1, &5)?;
        cl.enqueue_nd_range_kernel(queue, kernel, None, &[2], None, &[], Some(&mut done))?;
        cl.finish(queue)?;
        assert_eq!(cl.contents(buffer)?, [6, 7]);
        let queued = cl.get_event_profiling_info(done, info::ProfilingCommandQueued)?;
        let ended = cl.get_event_profiling_info(done, info::ProfilingCommandEnd)?;
        assert!(0 < queued && queued < ended);
    }
    Ok(())
}

pub unsafe fn intel_buffer(cl: &Rig) -> Outcome {
    cl.is_one_of(&[Driver::Pocl])?;
    unsafe {
        let checked = intel::Functions::for_device(&cl.library, cl.device);
        assert_eq!(
            checked.err(),
            Some(Error::Unsupported { extension: intel::NAME }),
            "PoCL serves it unlisted"
        );
        let intel = intel::Functions::load(cl.resolver());
        let buffer = intel.create_buffer_with_properties_from_slice(
            cl.context,
            &[],
            CL_MEM_READ_WRITE,
            &[1, 2, 3],
        )?;
        cl.add(cl.kernel(ADD)?, buffer, 3, 4)?;
        assert_eq!(cl.contents(buffer)?, [5, 6, 7]);
        let empty = intel.create_buffer_with_properties(cl.context, &[], CL_MEM_READ_WRITE, 0);
        assert_eq!(empty.unwrap_err().status(), Some(CL_INVALID_BUFFER_SIZE));
    }
    Ok(())
}
