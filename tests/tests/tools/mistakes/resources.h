/* Exhausted resources, late failures, and what is never written or flushed. */

static cl_kernel only_kernel(const char *source) {
    return clCreateKernel(built(context, source), "k", NULL);
}

CASE(constant_memory, NO_STATUS) {
    pretend(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, "65536");
    cl_kernel made = only_kernel("kernel void k(constant int *table) {}");
    cl_mem table = clCreateBuffer(context, 0, W(2, 1) * limit(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE), NULL, NULL);
    OK(clSetKernelArg(made, 0, sizeof table, &table));
    TRY(launch(queue, made, 1, 0));
}

CASE(constant_memory__count, NO_STATUS) {
    pretend(CL_DEVICE_MAX_CONSTANT_ARGS, W("1", "2"));
    cl_kernel made = only_kernel("kernel void k(constant int *one, constant int *two) {}");
    for (int at = 0; at < 2; at++) OK(clSetKernelArg(made, at, sizeof(cl_mem), &(cl_mem){buffer(0)}));
    TRY(launch(queue, made, 1, 0));
}

CASE(argument_size__struct, CL_INVALID_ARG_SIZE) {
    TRY(clSetKernelArg(only_kernel("struct ray { float3 from, to; float reach; };\nkernel void k(struct ray r) {}"), 0, W(28, 48), host));
}

/* The type's name means something else at the end of the source. */
CASE(argument_size__typedef, CL_INVALID_ARG_SIZE) {
    TRY(clSetKernelArg(only_kernel("typedef float real;\nkernel void k(real r) {}\n#define real long\n// \\"), 0, W(8, 4), host));
}

/* What the first build has told of the kernel and of its type no longer holds. */
CASE(argument_size__rebuilt, CL_INVALID_ARG_SIZE) {
    cl_program program = clCreateProgramWithSource(context, 1, (const char *[]){"typedef T real;\nkernel void k(real r) {}"}, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, "-DT=int", NULL, NULL));
    cl_kernel earlier = clCreateKernel(program, "k", NULL);
    OK(clSetKernelArg(earlier, 0, 4, host) || clReleaseKernel(earlier) || clBuildProgram(program, 0, NULL, "-DT=long", NULL, NULL));
    TRY(clSetKernelArg(clCreateKernel(program, "k", NULL), 0, W(4, 8), host));
}

CASE(argument_size__large_struct, CL_INVALID_ARG_SIZE) {
    TRY(clSetKernelArg(only_kernel("typedef struct { int all[250]; } table;\nkernel void k(table t) {}"), 0, W(996, 1000), host));
}

CASE(refused__allocation, NO_STATUS) {
    cl_mem large = clCreateBuffer(context, 0, 3000000, NULL, NULL); /* LARGE */
    part(large, 0, 0, 4096), buffer(0);
    if (wrong) setenv("PRETEND_FULL", "", 1);
    MAKE(clCreateBuffer(context, 0, 64, NULL, &status));
}

/* A launch that the host has waited for, a fill, and then more launches than the checker lists. */
static void enqueue_much(void) {
    OK(launch(queue, kernel("nothing"), 1, 0) || clFinish(queue) || fill(queue, shared = buffer(0), 0, 64, NULL, NULL));
    cl_kernel poke = reaching("poke", shared, 3);
    for (int round = 0; round < 100; round++) OK(launch(queue, poke, 64, 16));
}

CASE(refused__late, NO_STATUS) {
    enqueue_much();
    if (wrong) setenv("PRETEND_FAULT", "", 1);
    TRY(clFinish(queue));
}

/* The kernel writes terabytes away. A CPU's driver dies of that, and a GPU's fails the wait. */
CASE(crash, NO_STATUS) {
    cl_kernel made = only_kernel("kernel void k(global int *to, ulong at) { to[at] = 1; }");
    OK(clSetKernelArg(made, 0, sizeof(cl_mem), &(cl_mem){buffer(0)}) || clSetKernelArg(made, 1, 8, &(cl_ulong){W(1ul << 50, 0)}));
    OK(launch(queue, made, 1, 0) || clFinish(queue));
}

/* A kernel cannot take the process down on a GPU, but the system can. */
CASE(crash__killed, NO_STATUS) {
    OK(launch(queue, kernel_on("store", buffer(0)), 1, 0));
    if (wrong) raise(SIGKILL);
}

static cl_int read_back(cl_mem memory, size_t offset) {
    return clEnqueueReadBuffer(queue, memory, CL_TRUE, offset, 64, host, NO_EVENTS);
}

CASE(never_written, NO_STATUS) { TRY(read_back(W(buffer(0), clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 64, host, NULL)), 0)); }

CASE(never_written__part, NO_STATUS) {
    OK(fill(queue, part(shared = buffer(0), 0, 2048, 64), 0, 64, NULL, NULL));
    TRY(read_back(shared, W(0, 2048)));
}

CASE(never_written__by_a_kernel, NO_STATUS) {
    shared = buffer(0);
    OK(launch(queue, kernel_on("store", W(buffer(0), shared)), 1, 0));
    TRY(launch(queue, kernel_on("load", shared), 1, 0));
}

CASE(never_written__mapped, NO_STATUS) {
    shared = buffer(0);
    OK(clEnqueueUnmapMemObject(queue, shared, map(shared, W(CL_MAP_READ, CL_MAP_WRITE), 0, 64), NO_EVENTS));
    TRY(read_back(shared, 0));
}

CASE(never_written__image, NO_STATUS) {
    cl_mem picture = image(0);
    if (!wrong) OK(clEnqueueWriteImage(queue, picture, CL_TRUE, SIZES(0, 0, 0), SIZES(8, 8, 1), 0, 0, host, NO_EVENTS));
    TRY(clEnqueueReadImage(queue, picture, CL_TRUE, SIZES(0, 0, 0), SIZES(8, 8, 1), 0, 0, host, NO_EVENTS));
}

/* The twin writes the buffer through an image of it. */
CASE(never_written__through_an_image, NO_STATUS) {
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 16, .mem_object = shared = buffer(0)};
    cl_mem picture = clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, NULL, NULL);
    OK(clEnqueueWriteImage(queue, picture, CL_TRUE, SIZES(0, 0, 0), SIZES(16, 1, 1), 0, 0, host, NO_EVENTS));
    TRY(read_back(W(buffer(0), shared), 0));
}

CASE(never_written__svm, NO_STATUS) {
    void *memory = allocation();
    if (!wrong) OK(clEnqueueSVMMemFill(queue, memory, "x", 1, 64, NO_EVENTS));
    TRY(clEnqueueSVMMemcpy(queue, CL_TRUE, host, memory, 64, NO_EVENTS));
}

/* The twin's write is enqueued after the read, and runs before it. */
CASE(never_written__later, NO_STATUS) {
    cl_event gate = clCreateUserEvent(context, NULL);
    OK(clEnqueueReadBuffer(queue, shared = buffer(0), CL_FALSE, 0, 64, host, W(0, 1), W(NULL, &gate), NULL));
    TRY(W(CL_SUCCESS, fill(other = new_queue(0), shared, 0, 64, NULL, NULL) || clFinish(other) || clSetUserEventStatus(gate, CL_COMPLETE)));
}

CASE(unflushed_queue, NO_STATUS) {
    OK(fill(other = new_queue(0), shared = buffer(0), 0, 64, NULL, &first) || fill(queue, shared, 0, 64, &first, NULL));
    if (!wrong) OK(clFlush(other));
    TRY(clFinish(queue));
}

/* Waiting for an event flushes its queue. */
CASE(unflushed_queue__wait, NO_STATUS) {
    cl_event both[2];
    OK(fill(other = new_queue(0), shared = buffer(0), 0, 64, NULL, both) || fill(queue, shared, 0, 64, both, both + 1));
    TRY(clWaitForEvents(W(1, 2), both + wrong));
}

CASE(unflushed_queue__polled, NO_STATUS) {
    cl_event gate = clCreateUserEvent(context, NULL);
    OK(fill(queue, buffer(0), 0, 64, &gate, &first));
    if (!wrong) OK(clFlush(queue));
    for (int round = 0; round < 20; round++) OK(clGetEventInfo(first, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    TRY(clSetUserEventStatus(gate, CL_COMPLETE));
}
