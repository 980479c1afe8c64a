/* The rules that are overlay data. */

static cl_int fill_with(size_t pattern_size, size_t offset) {
    return clEnqueueFillBuffer(queue, buffer(0), host, pattern_size, offset, 768, NO_EVENTS);
}

static void map_and_unmap(cl_mem_flags rights, cl_map_flags flags, size_t size) {
    cl_mem memory = buffer(rights);
    void *mapped = map(memory, flags, 0, size);
    TRY(status);
    OK(clEnqueueUnmapMemObject(queue, memory, mapped, NO_EVENTS));
}

static void make_pipe(cl_uint packet_size) {
    MAKE(clCreatePipe(context, 0, packet_size, 4, NULL, &status));
}

static void CL_CALLBACK ignore(cl_event event, cl_int state, void *data) {}

CASE(empty_buffer, CL_INVALID_BUFFER_SIZE) { MAKE(clCreateBuffer(context, 0, W(0, 1), NULL, &status)); }

CASE(buffer_too_large, CL_INVALID_BUFFER_SIZE) {
    MAKE(clCreateBuffer(context, 0, W(limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE) + 1, 1 << 20), NULL, &status));
}

CASE(allocation_alignment, CL_INVALID_VALUE) {
    LOOK_UP(clHostMemAllocINTEL);
    MAKE(clHostMemAllocINTEL(context, NULL, 64, W(24, 32), &status));
}

CASE(kernel_access_flags, CL_INVALID_VALUE) {
    MAKE(clCreateBuffer(context, CL_MEM_READ_ONLY | W(CL_MEM_WRITE_ONLY, CL_MEM_HOST_WRITE_ONLY), 4, NULL, &status));
}

CASE(host_access_flags, CL_INVALID_VALUE) {
    MAKE(clCreateBuffer(context, CL_MEM_HOST_READ_ONLY | W(CL_MEM_HOST_WRITE_ONLY, CL_MEM_WRITE_ONLY), 4, NULL, &status));
}

CASE(host_memory_flags, CL_INVALID_VALUE) {
    MAKE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | W(CL_MEM_USE_HOST_PTR, CL_MEM_ALLOC_HOST_PTR), 4, host, &status));
}

CASE(sub_buffer_host_flags, CL_INVALID_VALUE) { MAKE(part(buffer(CL_MEM_ALLOC_HOST_PTR), W(CL_MEM_ALLOC_HOST_PTR, 0), 0, 4)); }

CASE(host_cannot_read, CL_INVALID_OPERATION) {
    TRY(clEnqueueReadBuffer(queue, buffer(W(CL_MEM_HOST_WRITE_ONLY, CL_MEM_WRITE_ONLY)), CL_TRUE, 0, 4, host, NO_EVENTS));
}

CASE(host_cannot_write, CL_INVALID_OPERATION) {
    TRY(clEnqueueWriteBuffer(queue, buffer(W(CL_MEM_HOST_READ_ONLY, CL_MEM_READ_ONLY)), CL_TRUE, 0, 4, host, NO_EVENTS));
}

CASE(map_cannot_read, CL_INVALID_OPERATION) { map_and_unmap(CL_MEM_HOST_WRITE_ONLY, W(CL_MAP_READ, CL_MAP_WRITE), 4); }

CASE(map_cannot_write, CL_INVALID_OPERATION) { map_and_unmap(CL_MEM_HOST_READ_ONLY, W(CL_MAP_WRITE, CL_MAP_READ), 4); }

CASE(map_flags, CL_INVALID_VALUE) { map_and_unmap(0, CL_MAP_READ | W(CL_MAP_WRITE_INVALIDATE_REGION, CL_MAP_WRITE), 4); }

CASE(empty_map, CL_INVALID_VALUE) { map_and_unmap(0, CL_MAP_READ, W(0, 1)); }

CASE(empty_pattern, CL_INVALID_VALUE) { TRY(fill_with(W(0, 1), 0)); }

CASE(pattern_size, CL_INVALID_VALUE) { TRY(fill_with(W(3, 4), 0)); }

CASE(pattern_too_large, CL_INVALID_VALUE) { TRY(fill_with(W(256, 128), 0)); }

CASE(fill_alignment, CL_INVALID_VALUE) { TRY(fill_with(4, W(2, 4))); }

CASE(no_images, CL_INVALID_OPERATION) {
    pretend(CL_DEVICE_IMAGE_SUPPORT, W("0", "1"));
    MAKE(image(0));
}

CASE(no_svm, CL_INVALID_OPERATION) {
    void *memory = allocation();
    if (wrong) setenv("PRETEND_1053", "0", 1);
    TRY(clEnqueueSVMMemFill(queue, memory, "x", 1, 4, NO_EVENTS));
}

CASE(no_pipes, CL_INVALID_OPERATION) {
    if (wrong) pretend(CL_DEVICE_PIPE_MAX_PACKET_SIZE, "0");
    else NEED(CL_DEVICE_PIPE_MAX_PACKET_SIZE);
    make_pipe(4);
}

CASE(no_compiler, CL_COMPILER_NOT_AVAILABLE) {
    pretend(CL_DEVICE_COMPILER_AVAILABLE, W("0", "1"));
    TRY(clCompileProgram(unbuilt(), 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
}

CASE(no_linker, CL_LINKER_NOT_AVAILABLE) {
    pretend(CL_DEVICE_LINKER_AVAILABLE, W("0", "1"));
    cl_program program = unbuilt();
    OK(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    MAKE(clLinkProgram(context, 0, NULL, NULL, 1, &program, NULL, NULL, &status));
}

CASE(empty_pipe, CL_INVALID_PIPE_SIZE) { NEED(CL_DEVICE_PIPE_MAX_PACKET_SIZE), make_pipe(W(0, 1)); }

CASE(packet_too_large, CL_INVALID_PIPE_SIZE) {
    NEED(CL_DEVICE_PIPE_MAX_PACKET_SIZE), make_pipe(limit(CL_DEVICE_PIPE_MAX_PACKET_SIZE) + W(1, 0));
}

CASE(no_dimensions, CL_INVALID_WORK_DIMENSION) {
    TRY(clEnqueueNDRangeKernel(queue, kernel("nothing"), W(0, 1), NULL, SIZES(1), NULL, NO_EVENTS));
}

CASE(callback_status, CL_INVALID_VALUE) {
    cl_event event;
    OK(clEnqueueMarker(queue, &event));
    TRY(clSetEventCallback(event, W(CL_QUEUED, CL_COMPLETE), ignore, NULL));
}

CASE(no_platforms_asked, CL_INVALID_VALUE) { TRY(clGetPlatformIDs(0, NULL, W(NULL, (cl_uint *)host))); }

CASE(no_devices_asked, CL_INVALID_VALUE) { TRY(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, W(NULL, (cl_uint *)host))); }

CASE(missing_output, CL_INVALID_VALUE) { TRY(clEnqueueMarker(queue, W(NULL, (cl_event *)host))); }
