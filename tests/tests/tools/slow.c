/* A program for each thing that stands out in a profile. `slow CASE wrong` has it, and `slow CASE right` is its twin. */

#include "setting.h"
#include <time.h>

static const char *const SOURCE = "kernel void work(global float *x) { for (int i = 0; i < 2000; i++) x[get_global_id(0) % 256] += sin((float)i); }";
static cl_command_queue queue;
static cl_kernel work;
static cl_mem buffer;
static char host[1 << 14];
static int wrong;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static void launch(size_t global, size_t local) {
    OK(clEnqueueNDRangeKernel(queue, work, 1, NULL, &global, local ? &local : NULL, 0, NULL, NULL));
}

/* The twin keeps the device busy for ten times as long as its start has taken, however slow the machine is. */
static void idle(double start) {
    launch(16384, 0);
    OK(clFinish(queue));
    double taken = now() - start;
    if (wrong) usleep(3e6 * taken);
    for (int round = 0; !wrong && now() - start < 10 * taken; round++) {
        for (int turn = 0; turn < 4; turn++) launch(16384, 0);
        OK(clFinish(queue));
    }
}

int main(int count, char **arguments) {
    double start = now();
    set_up();
    wrong = !strcmp(arguments[2], "wrong");
    queue = clCreateCommandQueue(context, device, 0, NULL);
    work = clCreateKernel(built(context, SOURCE), "work", NULL);
    buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof host, host, NULL);
    OK(clSetKernelArg(work, 0, sizeof buffer, &buffer));
#define CASE(name) if (!strcmp(arguments[1], name))
    CASE("idle-device") idle(start);
    CASE("small-work-group") launch(1024, wrong ? 1 : 128);
    CASE("tiny-transfers") for (int at = 0; at < 2000; at++) {
        OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, wrong ? 16 : sizeof host, host, 0, NULL, NULL));
    }
    CASE("repeated-build") for (int at = 0; at < 3; at++) {
        char options[16];
        sprintf(options, "-DN=%d", wrong ? 0 : at);
        OK(clBuildProgram(clCreateProgramWithSource(context, 1, (const char *[]){SOURCE}, NULL, NULL), 0, NULL, options, NULL, NULL));
    }
    /* Two programs with a kernel of one name, and more sizes than get a row. */
    CASE("variants") {
        for (size_t size = 1; size <= 20; size++) launch(size, 0);
        work = clCreateKernel(built(context, "kernel void work(void) {}"), "work", NULL);
        launch(8, 4), launch(8, 4), launch(8, 0);
    }
    OK(clFinish(queue));
}
