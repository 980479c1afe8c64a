/* Command buffers: their state, their sync points, and the memory that their commands touch. */

static cl_command_buffer_khr recording(cl_command_queue on) {
    LOOK_UP(clCreateCommandBufferKHR);
    cl_command_buffer_khr made = clCreateCommandBufferKHR(1, &on, NULL, &status);
    if (!made) skip("a command buffer for this queue");
    return made;
}

static cl_int record_fill(cl_command_buffer_khr into, cl_mem memory, cl_sync_point_khr *after, cl_sync_point_khr *point) {
    LOOK_UP(clCommandFillBufferKHR);
    return clCommandFillBufferKHR(into, NULL, NULL, memory, "x", 1, 0, 64, after != NULL, after, point, NULL);
}

static cl_int finalize(cl_command_buffer_khr which) {
    LOOK_UP(clFinalizeCommandBufferKHR);
    return clFinalizeCommandBufferKHR(which);
}

static cl_int replay(cl_command_buffer_khr which, cl_event *after) {
    LOOK_UP(clEnqueueCommandBufferKHR);
    return clEnqueueCommandBufferKHR(0, NULL, which, after != NULL, after, NULL);
}

/* A finalized one that fills `memory`. */
static cl_command_buffer_khr filling(cl_mem memory) {
    cl_command_buffer_khr made = recording(queue);
    OK(record_fill(made, memory, NULL, NULL) || finalize(made));
    return made;
}

CASE(command_buffer_state, CL_INVALID_OPERATION) {
    cl_command_buffer_khr made = recording(queue);
    OK(record_fill(made, buffer(0), NULL, NULL));
    if (!wrong) OK(finalize(made));
    TRY(replay(made, NULL));
}

CASE(command_buffer_state__records, CL_INVALID_OPERATION) { TRY(record_fill(W(filling(buffer(0)), recording(queue)), buffer(0), NULL, NULL)); }

CASE(command_buffer_state__twice, CL_INVALID_OPERATION) { TRY(finalize(W(filling(buffer(0)), recording(queue)))); }

CASE(unknown_sync_point, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR) {
    cl_command_buffer_khr made = recording(queue);
    cl_sync_point_khr point;
    OK(record_fill(made, buffer(0), NULL, &point));
    point += W(7, 0);
    TRY(record_fill(made, buffer(0), &point, NULL));
}

CASE(command_buffer_queues, CL_INVALID_VALUE) {
    LOOK_UP(clEnqueueCommandBufferKHR);
    TRY(clEnqueueCommandBufferKHR(W(2, 1), (cl_command_queue[]){queue, queue}, filling(buffer(0)), NO_EVENTS));
}

CASE(race__recorded, NO_STATUS) {
    cl_command_buffer_khr made = recording(new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    cl_sync_point_khr point;
    OK(record_fill(made, shared = buffer(0), NULL, &point));
    TRY(record_fill(made, shared, W(NULL, &point), NULL));
}

CASE(race__command_buffer, NO_STATUS) {
    write_on_another_queue();
    TRY(replay(filling(shared), W(NULL, &first)));
}

CASE(race__after_a_command_buffer, NO_STATUS) {
    OK(replay(filling(shared = buffer(0)), NULL) || W(clFlush, clFinish)(queue));
    TRY(fill(other = new_queue(0), shared, 0, 64, NULL, NULL) || clFinish(other));
}

/* Recording writes nothing. */
CASE(never_written__recorded, NO_STATUS) {
    cl_command_buffer_khr made = filling(shared = buffer(0));
    if (!wrong) OK(replay(made, NULL));
    TRY(clEnqueueReadBuffer(queue, shared, CL_TRUE, 0, 64, host, NO_EVENTS));
}
