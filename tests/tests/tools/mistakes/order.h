/* What no driver reports. Each way of ordering two commands has a twin of its own. */

static cl_command_queue other;
static cl_mem shared;
static cl_event first;

static void write_on_another_queue(void) {
    other = new_queue(0), shared = buffer(0);
    OK(fill(other, shared, 0, 64, NULL, &first));
    OK(clFlush(other));
}

static void write_again(cl_event *after) { TRY(fill(queue, shared, 0, 64, after, NULL)); }

static void write_out_of_order(void) {
    queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), shared = buffer(0);
    OK(fill(queue, shared, 0, 64, NULL, &first));
}

CASE(race, NO_STATUS) { write_on_another_queue(), write_again(W(NULL, &first)); }

CASE(race__finish, NO_STATUS) {
    write_on_another_queue();
    OK(clFinish(W(queue, other)));
    write_again(NULL);
}

CASE(race__wait, NO_STATUS) {
    write_on_another_queue();
    if (!wrong) OK(clWaitForEvents(1, &first));
    write_again(NULL);
}

CASE(race__polling, NO_STATUS) {
    write_on_another_queue();
    for (cl_int state = W(CL_COMPLETE, CL_QUEUED); state != CL_COMPLETE;) {
        OK(clGetEventInfo(first, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    }
    write_again(NULL);
}

CASE(race__blocking_read, NO_STATUS) {
    write_on_another_queue();
    OK(clEnqueueReadBuffer(other, buffer(0), W(CL_FALSE, CL_TRUE), 0, 4, host, NO_EVENTS));
    write_again(NULL);
}

CASE(race__third_queue, NO_STATUS) {
    cl_command_queue third = new_queue(0);
    cl_event between;
    write_on_another_queue();
    OK(clEnqueueMarkerWithWaitList(third, W(0, 1), W(NULL, &first), &between) || clFlush(third));
    write_again(&between);
}

CASE(race__out_of_order, NO_STATUS) { write_out_of_order(), write_again(W(NULL, &first)); }

CASE(race__barrier, NO_STATUS) {
    write_out_of_order();
    OK(W(clEnqueueMarkerWithWaitList, clEnqueueBarrierWithWaitList)(queue, NO_EVENTS));
    write_again(NULL);
}

CASE(race__semaphore, NO_STATUS) {
    cl_semaphore_khr made = semaphore();
    write_on_another_queue();
    OK(send_signal(other, made));
    if (!wrong) OK(clFlush(other) || await_signal(queue, made));
    write_again(NULL);
}

/* The host sets the user event once it has waited. */
CASE(race__user_event, NO_STATUS) {
    write_on_another_queue();
    cl_event gate = clCreateUserEvent(context, NULL);
    if (wrong) OK(clSetUserEventStatus(gate, CL_COMPLETE));
    write_again(&gate);
    OK(clFinish(other) || clSetUserEventStatus(gate, CL_COMPLETE));
}

static sem_t called;
static void CL_CALLBACK on_event(cl_event event, cl_int status, void *unused) { sem_post(&called); }

/* The command has long ended when its callback is set. */
CASE(race__callback, NO_STATUS) {
    write_on_another_queue();
    usleep(100000);
    OK(clSetEventCallback(first, CL_COMPLETE, on_event, NULL));
    if (!wrong) sem_wait(&called);
    write_again(NULL);
}

static void CL_CALLBACK on_end(cl_mem memory, void *unused) { sem_post(&called); }

/* The end of a buffer shows that its commands have ended, and so have those before them. */
CASE(race__destructor, NO_STATUS) {
    cl_mem memory = buffer(0);
    write_on_another_queue();
    OK(fill(W(queue, other), memory, 0, 4, NULL, NULL) || clFlush(W(queue, other)));
    OK(clSetMemObjectDestructorCallback(memory, on_end, NULL) || clReleaseEvent(first) || clReleaseMemObject(memory));
    OK(clEnqueueMarkerWithWaitList(W(queue, other), NO_EVENTS) || clFlush(W(queue, other)));
    sem_wait(&called);
    write_again(NULL);
}

static void CL_CALLBACK on_host(void *unused) { sem_post(&called); }

CASE(race__native_kernel, NO_STATUS) {
    if (!(limit(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL)) skip("native kernels");
    write_on_another_queue();
    OK(clEnqueueNativeKernel(W(queue, other), on_host, NULL, 0, 0, NULL, NULL, NO_EVENTS) || clFlush(W(queue, other)));
    sem_wait(&called);
    write_again(NULL);
}

CASE(race__behind_a_user_event, NO_STATUS) {
    cl_event gate = clCreateUserEvent(context, NULL);
    other = new_queue(0), shared = buffer(0);
    OK(fill(other, shared, 0, 64, &gate, &first) || clFlush(other) || fill(queue, shared, 0, 64, W(NULL, &first), NULL));
    TRY(clSetUserEventStatus(gate, CL_COMPLETE));
}

/* In a queue that is out of order, later commands do not wait for a semaphore's wait. */
CASE(race__past_a_semaphore, NO_STATUS) {
    cl_semaphore_khr made = semaphore();
    write_on_another_queue();
    queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    OK(send_signal(other, made) || clFlush(other) || await_signal(queue, made));
    if (!wrong) OK(clEnqueueBarrierWithWaitList(queue, NO_EVENTS));
    write_again(NULL);
}

CASE(race__empty_launch, NO_STATUS) {
    write_on_another_queue();
    TRY(launch(queue, kernel_on("store", shared), W(1, 0), 0));
}

CASE(race__range, NO_STATUS) {
    write_on_another_queue();
    TRY(fill(queue, shared, W(63, 64), 64, NULL, NULL));
}

CASE(race__sub_buffers, NO_STATUS) {
    cl_mem whole = buffer(0);
    OK(fill(new_queue(0), part(whole, 0, 0, 4096), 0, W(2049, 2048), NULL, NULL));
    TRY(fill(queue, part(whole, 0, 2048, 2048), 0, 64, NULL, NULL));
}

CASE(race__host_memory, NO_STATUS) {
    OK(clEnqueueReadBuffer(new_queue(0), buffer(0), CL_FALSE, 0, 64, host, NO_EVENTS));
    TRY(clEnqueueReadBuffer(queue, buffer(0), CL_TRUE, 0, 64, host + W(0, 64), NO_EVENTS));
}

CASE(race__kernel_that_may_write, NO_STATUS) {
    cl_mem memory = buffer(0);
    OK(launch(other = new_queue(0), kernel_on(W("store", "load"), memory), 1, 0));
    TRY(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, 4096, host, NO_EVENTS));
    OK(clFinish(other));
}

CASE(host_memory_changed, NO_STATUS) {
    OK(clEnqueueWriteBuffer(queue, buffer(0), W(CL_FALSE, CL_TRUE), 0, 4096, host, NO_EVENTS));
    host[100] = 1;
    TRY(clFinish(queue));
}

/* The driver crashes once the user event is set. */
CASE(host_memory_changed__held_up, NO_STATUS) {
    cl_event gate = clCreateUserEvent(context, NULL);
    void *source = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(clEnqueueWriteBuffer(queue, buffer(0), CL_FALSE, 0, 4096, source, 1, &gate, NULL));
    if (wrong) mprotect(source, 4096, PROT_NONE);
    TRY(clSetUserEventStatus(gate, CL_COMPLETE));
}

CASE(host_memory_changed__blocking_free, NO_STATUS) {
    LOOK_UP(clSharedMemAllocINTEL);
    LOOK_UP(clEnqueueMemcpyINTEL);
    LOOK_UP(clMemBlockingFreeINTEL);
    void *both[2];
    for (int at = 0; at < 2; at++) both[at] = clSharedMemAllocINTEL(context, device, NULL, 4096, 0, NULL);
    OK(clEnqueueMemcpyINTEL(queue, CL_FALSE, both[0], host, 4096, NO_EVENTS) || clFlush(queue));
    OK(clMemBlockingFreeINTEL(context, both[W(1, 0)]));
    host[100] = 1;
    TRY(clFinish(queue));
}

static void CL_CALLBACK change_host(void *unused) { host[100] = 1; }

CASE(host_memory_changed__native_kernel, NO_STATUS) {
    if (!(limit(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL)) skip("native kernels");
    OK(clEnqueueWriteBuffer(queue, buffer(0), CL_FALSE, 0, 4096, host, NO_EVENTS));
    if (wrong) change_host(NULL);
    TRY(clEnqueueNativeKernel(queue, change_host, NULL, 0, 0, NULL, NULL, NO_EVENTS));
}

CASE(host_memory_changed__kernel, NO_STATUS) {
    if (!(limit(CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)) skip("system SVM");
    cl_kernel store = kernel("store");
    OK(clSetKernelArgSVMPointer(store, 0, host) || clEnqueueWriteBuffer(queue, buffer(0), CL_FALSE, 0, 4096, host, NO_EVENTS));
    if (wrong) change_host(NULL);
    TRY(launch(queue, store, 1, 0));
}

/* In the twin the free waits until the launch has ended. */
CASE(released_argument__enqueued_free, NO_STATUS) {
    void *memory = allocation();
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_kernel load = kernel("load");
    other = new_queue(0);
    OK(clSetKernelArgSVMPointer(load, 0, memory) || clEnqueueSVMFree(W(queue, other), 1, &memory, NULL, NULL, 1, &gate, NULL));
    TRY(launch(queue, load, 1, 0));
    OK(clFinish(queue) || clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(other));
}

CASE(mapped_memory, NO_STATUS) {
    cl_mem memory = buffer(0);
    void *mapped = map(memory, CL_MAP_WRITE, 0, 64);
    TRY(fill(queue, memory, W(63, 64), 64, NULL, NULL));
    OK(clEnqueueUnmapMemObject(queue, memory, mapped, NO_EVENTS));
}

CASE(mapped_memory__kernel, NO_STATUS) {
    cl_mem memory = buffer(0);
    void *mapped = map(memory, W(CL_MAP_WRITE, CL_MAP_READ), 0, 4096);
    TRY(launch(queue, kernel_on("load", memory), 1, 0));
    OK(clEnqueueUnmapMemObject(queue, memory, mapped, NO_EVENTS));
}

CASE(never_unmapped, NO_STATUS) {
    cl_mem memory = buffer(0);
    void *mapped = map(memory, CL_MAP_READ, 0, 64);
    if (!wrong) OK(clEnqueueUnmapMemObject(queue, memory, mapped, NO_EVENTS));
    TRY(clReleaseMemObject(memory));
}

static void *set_argument(void *which) {
    OK(clSetKernelArg(which, 0, sizeof shared, &shared));
    return NULL;
}

CASE(shared_kernel, NO_STATUS) {
    cl_kernel load = kernel_on("load", shared = buffer(0)), second = W(load, kernel("load"));
    pthread_t thread;
    setenv("PRETEND_SLOW", "", 1);
    pthread_create(&thread, NULL, set_argument, second);
    set_argument(load);
    pthread_join(thread, NULL);
}

/* In the twin the threads take whole turns. */
CASE(shared_kernel__replaced, NO_STATUS) {
    cl_kernel load = kernel_on("load", shared = buffer(0));
    pthread_t thread;
    if (!wrong) OK(launch(queue, load, 1, 0));
    pthread_create(&thread, NULL, set_argument, load);
    pthread_join(thread, NULL);
    TRY(launch(queue, load, 1, 0));
}

static void *set_later(void *event) {
    usleep(W(6500000, 1200000));
    OK(clSetUserEventStatus(event, CL_COMPLETE));
    return NULL;
}

/* The alarm ends the program while it hangs. */
CASE(endless_wait, NO_STATUS) {
    cl_event gate = clCreateUserEvent(context, NULL);
    pthread_t thread;
    OK(fill(queue, buffer(0), 0, 4, &gate, NULL));
    W((void)alarm(3), (void)pthread_create(&thread, NULL, set_later, gate));
    TRY(clFinish(queue));
}

CASE(endless_wait__with_another_thread, NO_STATUS) {
    cl_event gate = clCreateUserEvent(context, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, set_later, gate);
    TRY(clWaitForEvents(1, &gate));
}

CASE(endless_wait__semaphore, NO_STATUS) {
    cl_semaphore_khr made = semaphore();
    if (!wrong) OK(send_signal(other = new_queue(0), made) || clFlush(other));
    alarm(W(3, 0));
    OK(await_signal(queue, made));
    TRY(clFinish(queue));
}

CASE(leak, NO_STATUS) {
    for (int round = 0; round < 100; round++) {
        OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &first)); /* LEAKED */
        if (!wrong) OK(clReleaseEvent(first));
    }
}
