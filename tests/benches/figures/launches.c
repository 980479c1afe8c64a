/* Enqueues empty kernels on the first device. For each batch of 10,000 it prints the nanoseconds of a launch and the
   resident kilobytes of itself and its parent. Its arguments are the batches, the live buffers, and `timed` if it is to ask for the times itself.
   With `busy` in that place it has two queues, and sets three arguments for each launch, of which two are one buffer. */

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { BATCH = 10000 };

static void check(cl_int status) {
    if (status != CL_SUCCESS) abort();
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static long resident(int process) {
    long pages = 0;
    char path[32];
    sprintf(path, "/proc/%d/statm", process);
    FILE *file = fopen(path, "r");
    check(fscanf(file, "%*d %ld", &pages) != 1);
    fclose(file);
    return pages * 4;
}

static void set_all(cl_kernel kernel, cl_mem *buffer, int number) {
    check(clSetKernelArg(kernel, 0, sizeof *buffer, buffer) | clSetKernelArg(kernel, 1, sizeof *buffer, buffer));
    check(clSetKernelArg(kernel, 2, sizeof number, &number));
}

int main(int count, char **arguments) {
    int batches = atoi(arguments[1]), buffers = atoi(arguments[2]), is_timed = count > 3 && *arguments[3] == 't';
    int is_busy = count > 3 && *arguments[3] == 'b';
    const char *source = is_busy ? "kernel void empty(global int *x, global const int *y, int n) {}" : "kernel void empty(global int *unused) {}";
    static cl_event events[BATCH];
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, is_timed ? CL_QUEUE_PROFILING_ENABLE : 0, NULL);
    cl_command_queue second = is_busy ? clCreateCommandQueue(context, device, 0, NULL) : NULL;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "empty", NULL);
    cl_mem *all = calloc(buffers, sizeof *all);
    for (int at = 0; at < buffers; at++) all[at] = clCreateBuffer(context, 0, 4, NULL, NULL);
    check(clSetKernelArg(kernel, 0, sizeof *all, all));
    if (is_busy) set_all(kernel, all, 0);
    size_t one = 1;
    /* The first launch compiles. */
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
    check(clFinish(queue));
    for (int batch = 0; batch < batches; batch++) {
        double start = now();
        for (int at = 0; at < BATCH; at++) {
            if (is_busy) set_all(kernel, all, at);
            check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, is_timed ? &events[at] : NULL));
        }
        check(clFinish(queue));
        for (int at = 0; is_timed && at < BATCH; at++) {
            cl_ulong time;
            check(clGetEventProfilingInfo(events[at], CL_PROFILING_COMMAND_START, sizeof time, &time, NULL));
            check(clGetEventProfilingInfo(events[at], CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
            check(clReleaseEvent(events[at]));
        }
        double time = (now() - start) / BATCH;
        printf("%.0f %ld\n", time, resident(getpid()) + resident(getppid()));
    }
    for (int at = 0; at < buffers; at++) check(clReleaseMemObject(all[at]));
    check(clReleaseKernel(kernel) | clReleaseProgram(program) | clReleaseCommandQueue(queue) | clReleaseContext(context));
    if (second) check(clReleaseCommandQueue(second));
    free(all);
}
