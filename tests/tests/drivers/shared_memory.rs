//! Shared virtual memory and Intel's unified shared memory.

use crate::rig::*;
use clbind::{intel_unified_shared_memory as intel, properties::MemIntelProperties};

pub unsafe fn svm(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let (queue, kernel) = (cl.queue, cl.kernel(ADD)?);
        let [memory, spare] =
            [(); 2].map(|()| cl.svm_alloc(cl.context, CL_MEM_READ_WRITE, 16, 64).unwrap());
        assert_eq!(memory.addr() % 64, 0);
        cl.enqueue_svm_mem_fill(queue, memory, &7, 16, &[], None)?;
        cl.enqueue_svm_memcpy(queue, true, memory, [1, 2].as_ptr().cast(), 8, &[], None)?;
        cl.enqueue_svm_migrate_mem(queue, &[memory], Some(&[16]), 0, &[], None)?;
        cl.set_kernel_arg_svm_pointer(kernel, 0, memory)?;
        cl.set_kernel_arg(kernel, 1, &10)?;
        cl.set_kernel_exec_info(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, &[spare as usize])?;
        cl.enqueue_nd_range_kernel(queue, kernel, None, &[3], None, &[], None)?;
        cl.enqueue_svm_map(queue, true, CL_MAP_READ, memory, 16, &[], None)?;
        assert_eq!(*memory.cast::<[i32; 4]>(), [11, 12, 17, 7]);
        cl.enqueue_svm_unmap(queue, memory, &[], None)?;

        unsafe extern "system" fn freed(
            _: cl_command_queue,
            count: u32,
            _: *mut *mut c_void,
            user_data: *mut c_void,
        ) {
            (0..count).for_each(|_| unsafe { CallCounter::count((), user_data) });
        }
        let calls = CallCounter::new();
        cl.enqueue_svm_free(queue, &[spare], Some(freed), calls.user_data(), &[], None)?;
        cl.finish(queue)?;
        calls.await_one();
        Ok(cl.svm_free(cl.context, memory)?)
    }
}

pub unsafe fn usm(cl: &Rig) -> Outcome {
    cl.lists(intel::EXTENSION)?;
    unsafe {
        let (context, queue, kernel) = (cl.context, cl.queue, cl.kernel(ADD)?);
        let usm = intel::Functions::load(cl.resolver());
        let host = usm.host_mem_alloc(context, &[], 16, 0)?;
        let device = usm.device_mem_alloc(context, cl.device, &[], 16, 0)?;
        let properties =
            MemIntelProperties::new().alloc_flags_intel(CL_MEM_ALLOC_WRITE_COMBINED_INTEL);
        let shared = usm.shared_mem_alloc(context, Some(cl.device), &properties, 16, 0)?;
        assert_eq!(
            usm.get_mem_alloc_info(context, shared, intel::info::MemAllocFlags)?,
            CL_MEM_ALLOC_WRITE_COMBINED_INTEL
        );
        for (memory, kind) in [
            (host, CL_MEM_TYPE_HOST_INTEL),
            (device, CL_MEM_TYPE_DEVICE_INTEL),
            (shared, CL_MEM_TYPE_SHARED_INTEL),
        ] {
            assert_eq!(usm.get_mem_alloc_info(context, memory, intel::info::MemAllocType)?, kind);
        }
        usm.enqueue_mem_fill(queue, device, &7, 16, &[], None)?;
        usm.set_kernel_arg_mem_pointer(kernel, 0, device)?;
        cl.set_kernel_arg(kernel, 1, &10)?;
        cl.enqueue_nd_range_kernel(queue, kernel, None, &[2], None, &[], None)?;
        usm.enqueue_migrate_mem(queue, shared, 16, CL_MIGRATE_MEM_OBJECT_HOST, &[], None)?;
        usm.enqueue_memcpy(queue, true, host, device, 16, &[], None)?;
        assert_eq!(*host.cast::<[i32; 4]>(), [17, 17, 7, 7]);
        if usm.raw().clEnqueueMemsetINTEL.is_some() {
            usm.enqueue_memset(queue, shared, 3, 4, &[], None)?;
            cl.finish(queue)?;
            assert_eq!(*shared.cast::<[u8; 4]>(), [3; 4]);
        }
        // No advice is registered, and Intel's runtime takes none.
        if cl.driver == Driver::Pocl {
            usm.enqueue_mem_advise(queue, shared, 16, 0, &[], None)?;
        }
        cl.finish(queue)?;
        usm.mem_free(context, host)?;
        usm.mem_blocking_free(context, device)?;
        assert_eq!(
            usm.get_mem_alloc_info(context, host, intel::info::MemAllocType)?,
            CL_MEM_TYPE_UNKNOWN_INTEL
        );
    }
    Ok(())
}
