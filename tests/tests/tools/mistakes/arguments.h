/* What follows from a command's description: nulls, counts, groups, property lists and versions. */

CASE(null_pointer, CL_INVALID_VALUE) { TRY(clEnqueueReadBuffer(queue, buffer(0), CL_TRUE, 0, 4, W(NULL, host), NO_EVENTS)); }

CASE(null_pointer__wait_list, CL_INVALID_EVENT_WAIT_LIST) { TRY(clEnqueueMarkerWithWaitList(queue, W(1, 0), NULL, NULL)); }

CASE(null_pointer__text, CL_INVALID_VALUE) {
    MAKE(clCreateProgramWithSource(context, 2, (const char *[]){SOURCE, W(NULL, "\n")}, NULL, &status));
}

CASE(empty_array, CL_INVALID_VALUE) {
    cl_event event;
    OK(clEnqueueMarker(queue, &event));
    TRY(clWaitForEvents(W(0, 1), &event));
}

CASE(array_without_count, CL_INVALID_EVENT_WAIT_LIST) {
    TRY(clEnqueueMarkerWithWaitList(queue, 0, W((cl_event *)host, NULL), NULL));
}

CASE(array_without_count__room, CL_INVALID_VALUE) {
    TRY(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, W(0, 1), (cl_device_id *)host, NULL));
}

CASE(data_without_callback, CL_INVALID_VALUE) { MAKE(clCreateContext(NULL, 1, &device, NULL, W(host, NULL), &status)); }

CASE(reply_too_small, CL_INVALID_VALUE) { TRY(clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, W(4, 8), host, NULL)); }

CASE(host_pointer, CL_INVALID_HOST_PTR) { MAKE(clCreateBuffer(context, W(0, CL_MEM_COPY_HOST_PTR), 4, host, &status)); }

CASE(host_pointer__missing, CL_INVALID_HOST_PTR) {
    LOOK_UP(clCreateBufferWithPropertiesINTEL);
    pretend(CL_DEVICE_EXTENSIONS, "cl_intel_create_buffer_with_properties");
    MAKE(clCreateBufferWithPropertiesINTEL(context, NULL, CL_MEM_USE_HOST_PTR, 4, W(NULL, host), &status));
}

CASE(unknown_value, NO_STATUS) { MAKE(clCreateSampler(context, 0, W(CL_FILTER_LINEAR, CL_ADDRESS_CLAMP), CL_FILTER_NEAREST, &status)); }

CASE(unknown_value__key, NO_STATUS) {
    cl_queue_properties properties[] = {W(0x7777, CL_QUEUE_PROPERTIES), 0, 0};
    MAKE(clCreateCommandQueueWithProperties(context, device, properties, &status));
}

CASE(repeated_property, CL_INVALID_PROPERTY) {
    cl_context_properties own = (cl_context_properties)platform;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, own, W(CL_CONTEXT_PLATFORM, 0), own, 0};
    MAKE(clCreateContext(properties, 1, &device, NULL, NULL, &status));
}

CASE(missing_property, CL_INVALID_VALUE) {
    cl_semaphore_properties_khr properties[] = {BINARY, 0};
    MAKE(semaphore_with(properties + W(2, 0)));
}

CASE(too_new, NO_STATUS) {
    pretend(CL_PLATFORM_VERSION, W("OpenCL 1.2 pretended", "OpenCL 2.0 pretended"));
    MAKE(clCreateCommandQueueWithProperties(context, device, NULL, &status));
}

CASE(missing_extension, NO_STATUS) {
    LOOK_UP(clHostMemAllocINTEL);
    pretend(CL_PLATFORM_EXTENSIONS, "cl_khr_icd");
    pretend(CL_DEVICE_EXTENSIONS, W("cl_khr_fp64", "cl_intel_unified_shared_memory"));
    MAKE(clHostMemAllocINTEL(context, NULL, 4, 0, &status));
}

CASE(refused, NO_STATUS) {
    cl_program program = built(context, SOURCE);
    size_t size;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = calloc(size, 1);
    if (!wrong) OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    MAKE(clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&binary, NULL, &status));
}

CASE(reply_too_small__text, CL_INVALID_VALUE) { TRY(clGetDeviceInfo(device, CL_DEVICE_NAME, W(2, 1024), host, NULL)); }

/* A key that the driver lacks, and a type of which it has no device, only answer a question. */
CASE(refused__query, NO_STATUS) {
    cl_uint count;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 0, NULL, &count);
    clGetDeviceInfo(device, CL_DEVICE_BOARD_NAME_AMD, 1024, host, NULL);
    cl_command_queue timed = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_event gate = clCreateUserEvent(context, NULL), filled;
    OK(fill(timed, buffer(0), 0, 4, &gate, &filled));
    if (!wrong) OK(clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(timed));
    TRY(clGetEventProfilingInfo(filled, CL_PROFILING_COMMAND_END, 8, host, NULL));
}

CASE(refused__failed_command, NO_STATUS) {
    cl_event gate = clCreateUserEvent(context, NULL), filled;
    OK(fill(queue, buffer(0), 0, 4, &gate, &filled));
    OK(clSetUserEventStatus(gate, W(CL_OUT_OF_RESOURCES, CL_COMPLETE)));
    TRY(clWaitForEvents(1, &filled));
}

/* The driver is asked for more than it has, though not for more than it is said to allow. */
CASE(refused__no_memory, NO_STATUS) {
    NEED(CL_DEVICE_SVM_CAPABILITIES);
    pretend(CL_DEVICE_MAX_MEM_ALLOC_SIZE, "4611686018427387904");
    TRY(!clSVMAlloc(context, CL_MEM_READ_WRITE, W(1ul << 60, 64), 0));
}

CASE(missing_extension__semaphore, NO_STATUS) {
    pretend(CL_PLATFORM_EXTENSIONS, "cl_khr_icd");
    pretend(CL_DEVICE_EXTENSIONS, W("cl_khr_fp64", "cl_khr_semaphore"));
    MAKE(semaphore());
}

CASE(missing_extension__sub_groups, NO_STATUS) {
    NEED(CL_DEVICE_MAX_NUM_SUB_GROUPS);
    LOOK_UP(clGetKernelSubGroupInfoKHR);
    pretend(CL_PLATFORM_EXTENSIONS, "cl_khr_icd");
    pretend(CL_DEVICE_EXTENSIONS, W("cl_khr_fp64", "cl_intel_subgroups"));
    if (clGetKernelSubGroupInfoKHR(kernel("store"), device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR, 8, SIZES(8), 8, host, NULL))
        skip("the query");
}
