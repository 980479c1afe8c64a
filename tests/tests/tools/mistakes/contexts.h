/* Contexts, partitions and processes. */

CASE(null_handle__platform, CL_INVALID_PLATFORM) {
    MAKE(clCreateContext((cl_context_properties[]){CL_CONTEXT_PLATFORM, W(0, (intptr_t)platform), 0}, 1, &device, NULL, NULL, &status));
}

CASE(foreign_platform, CL_INVALID_DEVICE) {
    cl_platform_id both[2] = {0};
    OK(clGetPlatformIDs(2, both, NULL));
    if (!both[1]) skip("a second platform");
    MAKE(clCreateContext((cl_context_properties[]){CL_CONTEXT_PLATFORM, (intptr_t)both[wrong], 0}, 1, &device, NULL, NULL, &status));
}

CASE(unavailable_device, CL_DEVICE_NOT_AVAILABLE) {
    setenv("PRETEND_1027", W("0", "1"), 1);
    MAKE(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
}

static cl_int partition(cl_uint room, cl_device_partition_property scheme, intptr_t first, intptr_t second) {
    if (limit(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) < 2) skip("sub-devices");
    cl_device_partition_property properties[] = {scheme, first, second, 0, 0};
    return clCreateSubDevices(device, properties, room, (cl_device_id *)host, NULL);
}

CASE(bad_partition, CL_INVALID_DEVICE_PARTITION_COUNT) {
    TRY(partition(2, CL_DEVICE_PARTITION_BY_COUNTS, 1, W(limit(CL_DEVICE_MAX_COMPUTE_UNITS), 1)));
}

CASE(bad_partition__equally, CL_INVALID_VALUE) { TRY(partition(1024, CL_DEVICE_PARTITION_EQUALLY, W(0, 1), 0)); }

CASE(bad_partition__scheme, CL_INVALID_VALUE) {
    TRY(partition(1024, W(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_PARTITION_EQUALLY), W(CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE, 1), 0));
}

CASE(reply_too_small__sub_devices, CL_INVALID_VALUE) { TRY(partition(W(1, 2), CL_DEVICE_PARTITION_BY_COUNTS, 1, 1)); }

CASE(semaphore_devices__queue, CL_INVALID_COMMAND_QUEUE) {
    cl_device_id parts[2];
    split(parts);
    cl_semaphore_khr made = semaphore_with((cl_semaphore_properties_khr[]){BINARY, CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR, (uintptr_t)parts[0], 0, 0});
    TRY(send_signal(queue = clCreateCommandQueue(context, parts[wrong], 0, NULL), made));
}

/* The twin's child only releases, as a destructor would. */
CASE(inherited_handle, NO_STATUS) {
    cl_mem memory = buffer(0);
    OK(clRetainMemObject(memory));
    if (fork() == 0) {
        alarm(2);
        _exit(W(clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof(size_t), host, NULL), clReleaseMemObject(memory)));
    }
    wait(NULL);
}
