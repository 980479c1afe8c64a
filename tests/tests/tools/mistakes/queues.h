/* Queues, events and semaphores. */

static cl_event marker(cl_command_queue on) {
    cl_event event;
    OK(clEnqueueMarkerWithWaitList(on, 0, NULL, &event));
    OK(clFinish(on));
    return event;
}

CASE(queue_properties, CL_INVALID_QUEUE_PROPERTIES) {
    pretend(CL_DEVICE_QUEUE_PROPERTIES, W("2", "3"));
    MAKE(clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status));
}

CASE(queue_properties__on_device, CL_INVALID_VALUE) {
    LOOK_UP(clCreateCommandQueueWithPropertiesKHR);
    cl_queue_properties_khr properties[] = {CL_QUEUE_PROPERTIES, W(CL_QUEUE_ON_DEVICE, CL_QUEUE_PROFILING_ENABLE), 0};
    MAKE(clCreateCommandQueueWithPropertiesKHR(context, device, properties, &status));
}

CASE(not_a_user_event, CL_INVALID_EVENT) { TRY(clSetUserEventStatus(W(marker(queue), clCreateUserEvent(context, NULL)), CL_COMPLETE)); }

CASE(bad_event_status, CL_INVALID_VALUE) { TRY(clSetUserEventStatus(clCreateUserEvent(context, NULL), W(CL_RUNNING, -1))); }

CASE(status_set_twice, CL_INVALID_OPERATION) {
    cl_event event = clCreateUserEvent(context, NULL);
    if (wrong) OK(clSetUserEventStatus(event, CL_COMPLETE));
    TRY(clSetUserEventStatus(event, CL_COMPLETE));
}

CASE(not_profiled, CL_PROFILING_INFO_NOT_AVAILABLE) {
    TRY(clGetEventProfilingInfo(marker(new_queue(W(0, CL_QUEUE_PROFILING_ENABLE))), CL_PROFILING_COMMAND_END, 8, host, NULL));
}

CASE(semaphore_devices, CL_INVALID_PROPERTY) {
    cl_device_id parts[2];
    split(parts);
    cl_semaphore_properties_khr properties[] = {BINARY, W(0, CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR), (uintptr_t)parts[0], 0, 0};
    MAKE(semaphore_with(properties));
}

CASE(signalled_twice, NO_STATUS) {
    cl_semaphore_khr made = semaphore();
    OK(send_signal(queue, made));
    if (!wrong) OK(await_signal(queue, made));
    TRY(send_signal(queue, made));
}
