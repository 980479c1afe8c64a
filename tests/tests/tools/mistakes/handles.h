/* Handles that are null, dead, foreign or of another context. */

CASE(null_handle, CL_INVALID_MEM_OBJECT) { TRY(fill(queue, W(NULL, buffer(0)), 0, 4, NULL, NULL)); }

CASE(null_handle__event, CL_INVALID_EVENT_WAIT_LIST) {
    cl_event event = NULL;
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, W(NULL, &event)));
    TRY(clEnqueueMarkerWithWaitList(queue, 1, &event, NULL));
}

CASE(released_handle, CL_INVALID_MEM_OBJECT) {
    cl_mem memory = buffer(0);
    if (!wrong) OK(clRetainMemObject(memory));
    OK(clReleaseMemObject(memory)); /* RELEASED */
    TRY(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, 4, host, NO_EVENTS)); /* USED */
}

CASE(released_handle__again, CL_INVALID_EVENT) {
    cl_event event;
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    if (!wrong) OK(clRetainEvent(event));
    OK(clReleaseEvent(event));
    TRY(clReleaseEvent(event));
}

CASE(released_handle__extension, CL_INVALID_SEMAPHORE_KHR) {
    LOOK_UP(clReleaseSemaphoreKHR);
    cl_semaphore_khr made = semaphore();
    if (wrong) OK(clReleaseSemaphoreKHR(made));
    TRY(send_signal(queue, made));
}

CASE(unknown_handle, CL_INVALID_COMMAND_QUEUE) { TRY(clFlush(W((cl_command_queue)host, queue))); }

CASE(unknown_handle__host_pointer_as_argument, CL_INVALID_MEM_OBJECT) {
    void *argument = W((void *)host, buffer(0));
    TRY(clSetKernelArg(kernel("store"), 0, sizeof argument, &argument));
}

CASE(wrong_handle_type, CL_INVALID_COMMAND_QUEUE) { TRY(clFinish(W((cl_command_queue)context, queue))); }

CASE(released_but_kept, NO_STATUS) {
    cl_mem whole = buffer(0), piece = part(whole, 0, 0, 64);
    OK(clReleaseMemObject(W(whole, piece)));
    TRY(clGetMemObjectInfo(whole, CL_MEM_SIZE, sizeof(size_t), host, NULL));
}

CASE(unowned_release, NO_STATUS) {
    cl_program program = built(context, SOURCE);
    cl_kernel made = clCreateKernel(program, "load", NULL);
    if (wrong) OK(clReleaseProgram(program));
    OK(clGetKernelInfo(made, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    TRY(clReleaseProgram(program));
}

CASE(context_mismatch, CL_INVALID_CONTEXT) {
    TRY(fill(queue, clCreateBuffer(W(new_context(), context), 0, 4, NULL, NULL), 0, 4, NULL, NULL));
}

CASE(context_mismatch__events, CL_INVALID_CONTEXT) {
    cl_event events[] = {clCreateUserEvent(context, NULL), clCreateUserEvent(W(new_context(), context), NULL)};
    for (int at = 0; at < 2; at++) OK(clSetUserEventStatus(events[at], CL_COMPLETE));
    TRY(clWaitForEvents(2, events));
}

CASE(context_mismatch__argument, CL_INVALID_MEM_OBJECT) {
    cl_mem memory = clCreateBuffer(W(new_context(), context), 0, 4, NULL, NULL);
    TRY(clSetKernelArg(kernel("store"), 0, sizeof memory, &memory));
}

CASE(foreign_device, CL_INVALID_DEVICE) {
    cl_device_id parts[2];
    split(parts);
    context = clCreateContext(NULL, 1, parts, NULL, NULL, NULL);
    MAKE(clCreateCommandQueue(context, parts[W(1, 0)], 0, &status));
}
