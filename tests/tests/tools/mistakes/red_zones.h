/* What kernels do to memory. The rules of these cases need `--kernels`. */

static const char *const REACHING =
    "kernel void poke(global int *to, int at) { to[at + (int)get_global_id(0)] = 0; }\n"
    "kernel void copy(global int *to, int at, global const int *from) { to[at] = from[at]; }\n"
    "kernel void add(global float *to, int at, global const float *from) { to[at] += from[at]; }\n";

/* A kernel that writes element `at` of `memory`, which may be null for now. */
static cl_kernel reaching(const char *name, cl_mem memory, int at) {
    cl_kernel made = clCreateKernel(built(context, REACHING), name, NULL);
    OK(clSetKernelArg(made, 0, sizeof memory, &memory) || clSetKernelArg(made, 1, sizeof at, &at));
    if (strcmp(name, "poke") != 0) OK(clSetKernelArg(made, 2, sizeof memory, &(cl_mem){buffer(0)}));
    return made;
}

CASE(overrun, NO_STATUS) {
    TRY(launch(queue, reaching("poke", buffer(0), 0), W(1028, 1024), 0)); /* OVERRUN */
}

CASE(overrun__before, NO_STATUS) { TRY(launch(queue, reaching("poke", buffer(0), W(-2, 0)), 1, 0)); }

CASE(overrun__odd_size, NO_STATUS) {
    TRY(launch(queue, reaching("poke", clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, W(7, 8), host, NULL), 1), 1, 0));
}

CASE(overrun__copied, NO_STATUS) { TRY(launch(queue, reaching("copy", buffer(0), W(1024, 1023)), 1, 0)); }

CASE(overrun__added, NO_STATUS) { TRY(launch(queue, reaching("add", buffer(0), W(1024, 1023)), 1, 0)); }

CASE(overrun__hidden_from_the_host, NO_STATUS) {
    TRY(launch(queue, reaching("poke", buffer(CL_MEM_HOST_NO_ACCESS), W(1024, 1023)), 1, 0));
}

CASE(overrun__sub_buffer, NO_STATUS) { TRY(launch(queue, reaching("poke", part(buffer(0), 0, 2048, 2048), W(512, 511)), 1, 0)); }

/* The second buffer may get the memory of the first. */
CASE(overrun__after_a_release, NO_STATUS) {
    cl_mem earlier = buffer(0);
    OK(launch(queue, reaching("poke", earlier, 0), 1, 0) || clFinish(queue) || clReleaseMemObject(earlier));
    TRY(launch(queue, reaching("poke", buffer(0), W(1024, 1023)), 1, 0));
}

/* A buffer is released before its faulty launch has ended, which the next buffer must not be blamed for. */
CASE(overrun__after_an_unseen_one, NO_STATUS) {
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_mem earlier = buffer(0), other = buffer(0);
    OK(fill(queue, other, 0, 64, &gate, NULL) || launch(queue, reaching("poke", earlier, W(-1, 0)), 1, 0));
    OK(clReleaseMemObject(earlier) || clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(queue));
    usleep(100000);
    TRY(launch(queue, reaching("poke", buffer(0), W(1024, 1023)), 1, 0));
}

CASE(overrun__at_the_second_launch, NO_STATUS) {
    cl_mem memory = buffer(0);
    OK(launch(queue, reaching("poke", memory, 0), 1, 0));
    TRY(launch(queue, reaching("poke", memory, W(1024, 1023)), 1, 0));
}

CASE(overrun__svm, NO_STATUS) {
    cl_kernel poke = reaching("poke", NULL, W(1024, 1023));
    void *memory = allocation();
    OK(clSetKernelArgSVMPointer(poke, 0, memory));
    TRY(launch(queue, poke, 1, 0));
    OK(clEnqueueSVMFree(queue, 1, &memory, NULL, NULL, NO_EVENTS));
}

/* The allocation lives on. Without `--kernels` the overrun goes into its padding. */
CASE(refused__free, NO_STATUS) {
    cl_kernel poke = reaching("poke", NULL, W(1023, 1022));
    void *memory = allocation(), *small = clSVMAlloc(context, 0, 4092, 0);
    if (wrong) setenv("PRETEND_FULL", "", 1);
    cl_int freed = clEnqueueSVMFree(queue, 1, W(&small, &memory), NULL, NULL, NO_EVENTS);
    OK(clSetKernelArgSVMPointer(poke, 0, small) || launch(queue, poke, 1, 0));
    TRY(freed);
}

CASE(overrun__usm, NO_STATUS) {
    LOOK_UP(clDeviceMemAllocINTEL);
    LOOK_UP(clSetKernelArgMemPointerINTEL);
    LOOK_UP(clMemBlockingFreeINTEL);
    cl_kernel poke = reaching("poke", NULL, W(-1, 0));
    void *memory = clDeviceMemAllocINTEL(context, device, NULL, 4096, 0, NULL);
    OK(clSetKernelArgMemPointerINTEL(poke, 0, memory));
    TRY(launch(queue, poke, 1, 0));
    OK(clMemBlockingFreeINTEL(context, memory));
}

CASE(overrun__behind_a_user_event, NO_STATUS) {
    cl_event gate = clCreateUserEvent(context, NULL);
    OK(fill(queue, shared = buffer(0), 0, 64, &gate, NULL) || launch(queue, reaching("poke", shared, W(1024, 1023)), 1, 0));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    TRY(clFinish(queue));
}

CASE(overrun__command_buffer, NO_STATUS) {
    LOOK_UP(clCommandNDRangeKernelKHR);
    cl_command_buffer_khr made = recording(queue);
    cl_kernel poke = reaching("poke", buffer(0), W(1024, 1023));
    OK(clCommandNDRangeKernelKHR(made, NULL, NULL, poke, 1, NULL, SIZES(1), NULL, 0, NULL, NULL, NULL) || finalize(made));
    TRY(replay(made, NULL));
}

CASE(read_only_written, NO_STATUS) {
    memset(host, 1, 4096);
    cl_mem memory = clCreateBuffer(context, W(CL_MEM_READ_ONLY, CL_MEM_READ_WRITE) | CL_MEM_COPY_HOST_PTR, 4096, host, NULL);
    TRY(launch(queue, reaching("poke", memory, 5), 1, 0));
}

/* In the twin the host writes between two launches, and the kernel only reads. */
CASE(read_only_written__host_pointer, NO_STATUS) {
    memset(host, 1, 4096);
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, 4096, host, NULL);
    const char *source = W("kernel void k(global int *p) { *p = 0; }", "kernel void k(global int *p) { if (*p == 7) *p = 0; }");
    cl_kernel made = clCreateKernel(built(context, source), "k", NULL);
    OK(clSetKernelArg(made, 0, sizeof memory, &memory) || launch(queue, made, 1, 0) || fill(queue, memory, 0, 64, NULL, NULL));
    TRY(launch(queue, made, 1, 0));
}

CASE(failed_command, NO_STATUS) {
    cl_kernel poke = reaching("poke", buffer(0), 0);
    OK(launch(queue, kernel("nothing"), 1, 0));
    if (wrong) setenv("PRETEND_FAULT", "", 1);
    TRY(launch(queue, poke, 1, 0));
}

static void CL_CALLBACK await_host(void *unused) { sem_wait(&called); }

/* A wait for the launch would last until the checker's patience ends. */
CASE(legal__launch_behind_the_host, NO_STATUS) {
    if (!(limit(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL)) skip("native kernels");
    cl_kernel poke = reaching("poke", buffer(0), 0);
    OK(clEnqueueNativeKernel(queue, await_host, NULL, 0, 0, NULL, NULL, NO_EVENTS));
    for (int round = 0; round < 10; round++) OK(launch(queue, poke, 1, 0));
    sem_post(&called);
}

static void CL_CALLBACK launch_more(cl_event event, cl_int status, void *poke) {
    for (int round = 0; round < 10; round++) OK(launch(queue, poke, 1, 0) || clFlush(queue));
    sem_post(&called);
}

CASE(legal__launch_in_a_callback, NO_STATUS) {
    cl_kernel poke = reaching("poke", shared = buffer(0), 0);
    OK(fill(queue, shared, 0, 64, NULL, &first) || clSetEventCallback(first, CL_COMPLETE, launch_more, poke) || clFlush(queue));
    sem_wait(&called);
}
