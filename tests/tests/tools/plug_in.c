/* A program that does not link the OpenCL loader. It opens the library of its first argument, runs the function of its
   second and closes the library again, as often as its third says. With PLUG_IN, this file is that library. */

#ifdef PLUG_IN
#include "setting.h"

/* It leaves a kernel running. */
void leave(void) {
    set_up();
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem buffer = clCreateBuffer(context, 0, 4, NULL, NULL);
    const char *source = "kernel void slow(volatile global int *p) { for (int i = 0; i < 500000000; i++) *p = i; }";
    cl_kernel slow = clCreateKernel(built(context, source), "slow", NULL);
    OK(clSetKernelArg(slow, 0, sizeof buffer, &buffer) || clEnqueueTask(queue, slow, 0, NULL, NULL) || clReleaseCommandQueue(queue));
}

/* The second time, on PoCL, it gets the driver's own functions, which no layer sees. */
void extend(void) {
    set_up();
    clHostMemAllocINTEL_fn allocate = clGetExtensionFunctionAddressForPlatform(platform, "clHostMemAllocINTEL");
    clEnqueueMemFillINTEL_fn fill = clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueMemFillINTEL");
    clSetKernelArgMemPointerINTEL_fn set = clGetExtensionFunctionAddressForPlatform(platform, "clSetKernelArgMemPointerINTEL");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel store = clCreateKernel(built(context, "kernel void store(global int *p) { *p = 1; }"), "store", NULL);
    void *memory = allocate(context, NULL, 64, 0, NULL);
    OK(set(store, 0, memory) || clEnqueueTask(queue, store, 0, NULL, NULL));
    /* The driver gives the address of a released event to a new one. */
    for (int turn = 0; turn < 20; turn++) {
        cl_event event;
        OK(fill(queue, memory, "x", 1, 64, 0, NULL, &event) || clWaitForEvents(1, &event) || clReleaseEvent(event));
        OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event) || clWaitForEvents(1, &event) || clReleaseEvent(event));
    }
}
#else
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **arguments) {
    for (int turn = 0; turn < atoi(arguments[3]); turn++) {
        void *library = dlopen(arguments[1], RTLD_NOW);
        ((void (*)(void))dlsym(library, arguments[2]))();
        dlclose(library);
    }
    sleep(2);
}
#endif
