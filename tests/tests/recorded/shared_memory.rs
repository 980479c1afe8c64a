//! The extensions that allocate memory and return its address.

use crate::fixtures::*;

#[test]
fn intel_allocations_return_their_pointer() {
    let usm = table!(intel_unified_shared_memory);
    passes!(usm.host_mem_alloc(CONTEXT, &[], 64, 8) => POINTER; call!(clHostMemAllocINTEL(CONTEXT, NULL, 64, 8, success()) => POINTER));
    passes!(usm.device_mem_alloc(CONTEXT, DEVICE, &[], 64, 8) => POINTER; call!(clDeviceMemAllocINTEL(CONTEXT, DEVICE, NULL, 64, 8, success()) => POINTER));
    passes!(usm.shared_mem_alloc(CONTEXT, None, &[], 64, 8) => POINTER; call!(clSharedMemAllocINTEL(CONTEXT, NULL, NULL, 64, 8, success()) => POINTER));
    fails!(usm.host_mem_alloc(CONTEXT, &[], 0, 8) => Error::Driver { command: "clHostMemAllocINTEL", status: -61 };
        call!(clHostMemAllocINTEL(CONTEXT, NULL, 0, 8, writes(&-61))));
    passes!(usm.enqueue_mem_advise(QUEUE, POINTER, 64, 3, &[], None); call!(clEnqueueMemAdviseINTEL(QUEUE, POINTER, 64, 3, 0, NULL, NULL)));
}

#[test]
fn arm() {
    let arm = table!(arm_shared_virtual_memory);
    passes!(arm.svm_alloc(CONTEXT, 1, 64, 8) => POINTER; call!(clSVMAllocARM(CONTEXT, 1, 64, 8) => POINTER));
    passes!(arm.svm_free(CONTEXT, POINTER); call!(clSVMFreeARM(CONTEXT, POINTER)));
    passes!(arm.enqueue_svm_free(QUEUE, &[POINTER], None, OTHER_POINTER, &[], None);
        call!(clEnqueueSVMFreeARM(QUEUE, 1, reads(&POINTER), NULL, OTHER_POINTER, 0, NULL, NULL)));
    passes!(arm.enqueue_svm_memcpy(QUEUE, true, POINTER, OTHER_POINTER, 64, &[], None);
        call!(clEnqueueSVMMemcpyARM(QUEUE, 1, POINTER, OTHER_POINTER, 64, 0, NULL, NULL)));
    passes!(arm.enqueue_svm_mem_fill(QUEUE, POINTER, &7u16, 64, &[], None);
        call!(clEnqueueSVMMemFillARM(QUEUE, POINTER, reads(&7u16), 2, 64, 0, NULL, NULL)));
    passes!(arm.enqueue_svm_map(QUEUE, false, CL_MAP_WRITE, POINTER, 64, &[], None); call!(clEnqueueSVMMapARM(QUEUE, 0, 2, POINTER, 64, 0, NULL, NULL)));
    passes!(arm.enqueue_svm_unmap(QUEUE, POINTER, &[], None); call!(clEnqueueSVMUnmapARM(QUEUE, POINTER, 0, NULL, NULL)));
    passes!(arm.set_kernel_arg_svm_pointer(KERNEL, 3, POINTER); call!(clSetKernelArgSVMPointerARM(KERNEL, 3, POINTER)));
    passes!(arm.set_kernel_exec_info(KERNEL, CL_KERNEL_EXEC_INFO_SVM_PTRS_ARM, &[5usize, 6]);
        call!(clSetKernelExecInfoARM(KERNEL, 0x40B8, 2 * size_of::<usize>(), sizes([5, 6]))));
    let import = table!(arm_import_memory);
    passes!(import.import_memory(CONTEXT, 1, &[0x40B2, 0x40B3, 0], POINTER, 64) => MEM;
        call!(clImportMemoryARM(CONTEXT, 1, sizes([0x40B2, 0x40B3, 0]), POINTER, 64, success()) => MEM));
}

#[test]
fn unified_svm() {
    let khr = table!(khr_unified_svm);
    passes!(khr.svm_alloc_with_properties(CONTEXT, &[], 2, 64) => POINTER; call!(clSVMAllocWithPropertiesKHR(CONTEXT, NULL, 2, 64, success()) => POINTER));
    passes!(khr.svm_free_with_properties(CONTEXT, &[], 0, POINTER); call!(clSVMFreeWithPropertiesKHR(CONTEXT, NULL, 0, POINTER)));
    passes!(khr.get_svm_suggested_type_index(CONTEXT, 1, 2, &[], 64) => 3; call!(clGetSVMSuggestedTypeIndexKHR(CONTEXT, 1, 2, NULL, 64, writes(&3))));
    answers!(khr.get_svm_pointer_info / get_svm_pointer_info_into(CONTEXT, None, POINTER), clbind::khr_unified_svm::info::Size => 64usize;
        clGetSVMPointerInfoKHR(CONTEXT, NULL, POINTER), 0x419C);
}
