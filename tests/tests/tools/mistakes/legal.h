/* Programs that look like mistakes and are none. They may get a warning. Where only an extension that our drivers lack
   makes a call legal, the driver refuses it, and the checker must not. */

static _Atomic int answered, refusals;

static void CL_CALLBACK ask(cl_event event, cl_int status, void *unused) {
    if (clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof status, &status, NULL) == CL_INVALID_EVENT) refusals++;
    answered++;
}

/* There are more released events than the checker remembers. */
CASE(legal__many_callbacks, NO_STATUS) {
    cl_event gate = clCreateUserEvent(context, NULL);
    shared = buffer(0);
    for (int at = 0; at < 5000; at++) {
        OK(fill(queue, shared, 0, 4, at ? NULL : &gate, &first));
        OK(clSetEventCallback(first, CL_COMPLETE, ask, NULL) || clReleaseEvent(first));
    }
    OK(clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(queue));
    while (answered < 5000) usleep(1000);
    /* Intel's CPU runtime refuses each itself. */
    if (refusals == 5000) skip("released events in callbacks");
    OK(refusals);
}

static void CL_CALLBACK set_slowly(cl_mem memory, void *event) { set_later(event); }

/* The program has one thread, and waits for longer than the checker does before it looks. */
CASE(legal__destructor_sets_event, NO_STATUS) {
    cl_event gone = clCreateUserEvent(context, NULL), gate = clCreateUserEvent(context, NULL);
    shared = buffer(0);
    OK(clSetMemObjectDestructorCallback(shared, set_slowly, gone) || fill(queue, shared, 0, 4, &gate, NULL));
    OK(clReleaseMemObject(shared) || clSetUserEventStatus(gate, CL_COMPLETE) || clEnqueueMarkerWithWaitList(queue, NO_EVENTS));
    OK(clFlush(queue) || clWaitForEvents(1, &gone));
}

CASE(legal__unused_argument, NO_STATUS) {
    OK(launch(other = new_queue(0), kernel_on("load", shared = buffer(0)), 1, 0));
    OK(clEnqueueWriteBuffer(queue, shared, CL_TRUE, 0, 4096, host, NO_EVENTS) || clFinish(other));
}

CASE(legal__filled_before_the_user_event, NO_STATUS) {
    cl_event gate = clCreateUserEvent(context, NULL);
    OK(clEnqueueWriteBuffer(queue, buffer(0), CL_FALSE, 0, 4096, host, 1, &gate, NULL));
    host[100] = 1;
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

CASE(legal__svm_mapped_twice, NO_STATUS) {
    char *memory = allocation();
    for (int at = 0; at < 2; at++) clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, memory + at, 8, NO_EVENTS);
}

CASE(legal__nothing_to_link, NO_STATUS) {
    clLinkProgram(context, 0, NULL, NULL, 1, (cl_program[]){unbuilt()}, NULL, NULL, &status);
    if (status == CL_LINK_PROGRAM_FAILURE) skip("a link that does nothing");
}

CASE(legal__unrestricted_size, NO_STATUS) {
    const cl_mem_flags unrestricted = 1 << 23;
    pretend(CL_DEVICE_MAX_MEM_ALLOC_SIZE, "1024");
    buffer(unrestricted);
    clCreateBufferWithProperties(context, (cl_mem_properties[]){0x10001, unrestricted, 0}, 0, 4096, NULL, NULL);
    const cl_mem_properties relaxed[] = {CL_MEM_ALLOC_FLAGS_IMG, CL_MEM_ALLOC_RELAX_REQUIREMENTS_IMG, 0};
    clCreateBufferWithProperties(context, relaxed, 0, 4096, NULL, NULL);
}

CASE(legal__size_of_a_gralloc_buffer, NO_STATUS) {
    static char allocation[64];
    clCreateBuffer(context, CL_MEM_USE_GRALLOC_PTR_IMG, 0, allocation, NULL);
}

CASE(legal__unrestricted_access, NO_STATUS) {
    setenv("PRETEND_UNRESTRICTED", "", 1);
    clCreateSubBuffer(buffer(CL_MEM_READ_ONLY), CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 64}, NULL);
}

CASE(legal__format_of_immutable_images, NO_STATUS) {
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 8, 8};
    setenv("PRETEND_IMMUTABLE", "", 1);
    clCreateImage(context, 1 << 6 | CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, host, NULL);
}

/* Such a device need not have the shared virtual memory of OpenCL 2.0. */
CASE(legal__unified_svm, NO_STATUS) {
    setenv("PRETEND_1053", "0", 1);
    pretend(CL_DEVICE_EXTENSIONS, "cl_khr_unified_svm");
    OK(clEnqueueSVMMemFill(queue, clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0), "x", 1, 4, NO_EVENTS));
}

/* Its width and its height are not read. */
CASE(legal__plane_of_an_image, NO_STATUS) {
    cl_image_desc plane = {.image_type = CL_MEM_OBJECT_IMAGE2D, .mem_object = image(0)};
    clCreateImage(context, 0, &(cl_image_format){CL_R, CL_UNORM_INT8}, &plane, NULL, NULL);
}

/* A driver that accepts a flag which we do not know may have lifted any rule. */
CASE(legal__unknown_flag, NO_STATUS) {
    pretend(CL_DEVICE_MAX_MEM_ALLOC_SIZE, "1024");
    setenv("PRETEND_FLAG", "", 1);
    buffer(1ul << 60);
}

/* No revision is known, so it may be one from before 1.0. */
CASE(legal__semaphore_for_several_devices, NO_STATUS) {
    cl_device_id parts[2];
    pretend(CL_DEVICE_EXTENSIONS_WITH_VERSION, "none");
    split(parts);
    semaphore();
}
