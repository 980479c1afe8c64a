/* Programs for the tracer and the profiler. The argument names one. */

#include "setting.h"
#include <semaphore.h>

#define FIND(name) name##_fn name = clGetExtensionFunctionAddressForPlatform(platform, #name)

enum { BYTES = 1 << 20 };

static const char *SOURCE = "kernel void slow(global float *x) { for (int i = 0; i < 20000; i++) x[get_global_id(0)] += sin((float)i); }"
                            "kernel void quick(global float *x) { x[get_global_id(0)] = 1; }";
static char host[BYTES];
static cl_program program;
static cl_kernel slow, quick;
static cl_mem buffer;
static sem_t called;

static void prepare(void) {
    program = built(context, SOURCE);
    slow = clCreateKernel(program, "slow", NULL);
    quick = clCreateKernel(program, "quick", NULL);
    buffer = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    OK(clSetKernelArg(slow, 0, sizeof buffer, &buffer));
    OK(clSetKernelArg(quick, 0, sizeof buffer, &buffer));
}

static void launch(cl_command_queue queue, cl_kernel kernel, cl_event *after, cl_event *event) {
    size_t size = 256;
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, after != NULL, after, event));
}

/* It prints the nanoseconds that its own events give for each run of `slow`. */
static void work(void) {
    prepare();
    cl_command_queue plain = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_command_queue timed = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    OK(clEnqueueWriteBuffer(plain, buffer, CL_FALSE, 0, BYTES, host, 0, NULL, NULL));
    for (int turn = 0; turn < 5; turn++) launch(plain, quick, NULL, NULL);
    size_t origin[3] = {0}, region[3] = {16, 4, 1};
    OK(clEnqueueReadBufferRect(plain, buffer, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host, 0, NULL, NULL));
    cl_image_desc size = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 4};
    cl_mem image = clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &size, NULL, NULL);
    OK(clEnqueueWriteImage(plain, image, CL_TRUE, origin, region, 0, 0, host, 0, NULL, NULL));
    for (int turn = 0; turn < 3; turn++) {
        cl_event event;
        cl_ulong start, end;
        launch(timed, slow, NULL, &event);
        OK(clWaitForEvents(1, &event));
        OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, 8, &start, NULL));
        OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, &end, NULL));
        OK(clReleaseEvent(event));
        printf("%lu\n", (unsigned long)(end - start));
    }
}

static void side_by_side(void) {
    prepare();
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    for (int turn = 0; turn < 40; turn++) launch(queue, turn % 8 ? quick : slow, turn < 10 ? &gate : NULL, NULL);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
}

/* A driver's own threads give their references up a moment after a command has ended. */
#define PRINT_COUNT(query, object, key) \
    do { \
        cl_uint count; \
        usleep(50000); \
        OK(query(object, key, sizeof count, &count, NULL)); \
        printf(#key " %u\n", count); \
    } while (0)

static void print_counts(cl_command_queue queue, cl_event event) {
    PRINT_COUNT(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
    PRINT_COUNT(clGetCommandQueueInfo, queue, CL_QUEUE_REFERENCE_COUNT);
    PRINT_COUNT(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT);
    PRINT_COUNT(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT);
}

/* It prints all that could give the profiler away. */
static void curious(void) {
    prepare();
    const cl_queue_properties lists[][3] = {
        {0}, {CL_QUEUE_PROPERTIES, 0}, {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE},
        {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE}, {0x7777, 1}, {CL_QUEUE_PROPERTIES, 1 << 20},
    };
    for (int at = -2; at < 6; at++) {
        cl_int status = 1;
        cl_command_queue queue = at == -2 ? clCreateCommandQueue(context, device, 0, &status)
                                          : clCreateCommandQueueWithProperties(context, device, at < 0 ? NULL : lists[at], &status);
        printf("queue %d: %d\n", at, status);
        if (!queue) continue;
        cl_ulong bits, list[8] = {0}, time;
        size_t size;
        OK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof bits, &bits, NULL));
        OK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size));
        printf("%lx, %zu bytes: %lx %lx\n", (long)bits, size, (long)list[0], (long)list[1]);
        cl_event event, gate = clCreateUserEvent(context, NULL);
        launch(queue, quick, &gate, &event);
        launch(queue, quick, &gate, NULL);
        PRINT_COUNT(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
        OK(clSetUserEventStatus(gate, CL_COMPLETE));
        OK(clFinish(queue));
        print_counts(queue, event);
        printf("marker %d\n", clEnqueueMarker(queue, NULL));
        OK(clReleaseEvent(gate) | clReleaseCommandQueue(queue));
        printf("times %d\n", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
        OK(clReleaseEvent(event));
    }
}

static void CL_CALLBACK on_context(cl_context ended, void *unused) {
    sem_post(&called);
}

/* It releases all while a kernel runs, and makes no further call. */
static void walks_away(void) {
    prepare();
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    OK(clSetContextDestructorCallback(context, on_context, NULL));
    launch(queue, slow, NULL, NULL);
    OK(clReleaseCommandQueue(queue) | clReleaseMemObject(buffer) | clReleaseKernel(slow) | clReleaseKernel(quick));
    OK(clReleaseProgram(program) | clReleaseContext(context));
    alarm(60);
    sem_wait(&called);
    _exit(0);
}

/* More launches than one file of the journal holds. */
static void crashes(void) {
    prepare();
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    for (int turn = 0; turn < 5000; turn++) launch(queue, quick, NULL, NULL);
    OK(clFinish(queue));
    abort();
}

static void CL_CALLBACK on_program(cl_program ended, void *unused) {
    sem_post(&called);
}

static void broken(void) {
    const char *sources[] = {"// A comment that is longer than the tracer shows, unless it is told to leave values uncut: "
                             "one, two, three, four, five, six, seven\n",
                             "kernel void k(void) { undeclared_name = 1; }"};
    program = clCreateProgramWithSource(context, 2, sources, NULL, NULL);
    printf("%d\n", clBuildProgram(program, 0, NULL, "-DFIRST=1", NULL, NULL));
    OK(clReleaseProgram(program));
    program = clCreateProgramWithSource(context, 1, sources + 1, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, on_program, NULL);
    sem_wait(&called);
    OK(clReleaseProgram(program));
    printf("%d\n", clFlush(NULL));
}

/* It prints the statuses of calls that the profiler's own event, or its own profiling, could change. */
static void refused(void) {
    cl_command_queue plain = clCreateCommandQueue(context, device, 0, NULL);
    cl_command_queue timed = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    char *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    printf("%d\n", clEnqueueSVMMemcpy(plain, CL_TRUE, shared, shared + 4, 32, 0, NULL, NULL));
    FIND(clCreateCommandBufferKHR);
    FIND(clFinalizeCommandBufferKHR);
    FIND(clEnqueueCommandBufferKHR);
    cl_command_buffer_khr commands = clCreateCommandBufferKHR(1, &plain, NULL, NULL);
    OK(clFinalizeCommandBufferKHR(commands));
    printf("%d\n", clEnqueueCommandBufferKHR(1, &timed, commands, 0, NULL, NULL));
    printf("%d\n", clEnqueueCommandBufferKHR(1, &plain, commands, 0, NULL, NULL));
    OK(clFinish(plain));
}

/* It starts a child after it has used OpenCL. */
static void parent(void) { exit(system("$CHILD") != 0); }

static void nothing(void) {}

int main(int count, char **arguments) {
    set_up();
    sem_init(&called, 0, 0);
#define CASE(name) if (!strcmp(arguments[1], #name)) return name(), 0
    CASE(work);
    CASE(side_by_side);
    CASE(curious);
    CASE(walks_away);
    CASE(crashes);
    CASE(broken);
    CASE(refused);
    CASE(parent);
    CASE(nothing);
    return 2;
}
