/* Prints all that a legal program can learn of its memory, its sub-buffers, its mappings and its events. Addresses and
   handles are printed by what they are equal to. */

#include "setting.h"
#include <stdint.h>

static cl_command_queue queue;
static unsigned char host[5000] __attribute__((aligned(4096)));
static char vendor[256];

static cl_ulong ask(cl_mem memory, cl_mem_info key) {
    cl_ulong value = 0;
    OK(clGetMemObjectInfo(memory, key, sizeof value, &value, NULL));
    return value;
}

static void show(const char *name, cl_mem memory, cl_mem parent) {
    size_t size = 0;
    printf("%s:", name);
    cl_mem_info keys[] = {CL_MEM_TYPE, CL_MEM_FLAGS, CL_MEM_SIZE, CL_MEM_OFFSET, CL_MEM_MAP_COUNT, CL_MEM_USES_SVM_POINTER};
    for (int at = 0; at < 6; at++) printf(" %#lx", ask(memory, keys[at]));
    cl_int status = clGetMemObjectInfo(memory, CL_MEM_PROPERTIES, 0, NULL, &size);
    printf(", parent %d, host %d,", ask(memory, CL_MEM_ASSOCIATED_MEMOBJECT) == (uintptr_t)parent, ask(memory, CL_MEM_HOST_PTR) != 0);
    printf(" properties %d %zu, short reply %d\n", status, size, clGetMemObjectInfo(memory, CL_MEM_OFFSET, 1, &size, NULL));
}

static cl_mem part(cl_mem whole, cl_mem_flags flags, size_t origin, size_t size) {
    cl_int status;
    cl_mem made = clCreateSubBuffer(whole, flags, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, &status);
    printf("  part %zu+%zu with %#lx: %d\n", origin, size, flags, status);
    return made;
}

/* Prints the alignment that a kernel sees, and the sum of the bytes. */
static void look(cl_kernel kernel, cl_mem memory, cl_uint size) {
    cl_uint bits, seen[2];
    OK(clGetDeviceInfo(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, NULL));
    cl_mem out = clCreateBuffer(context, 0, sizeof seen, NULL, NULL);
    if (memory) OK(clSetKernelArg(kernel, 0, sizeof memory, &memory));
    OK(clSetKernelArg(kernel, 1, sizeof size, &size) || clSetKernelArg(kernel, 2, sizeof out, &out));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL) || clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof seen, seen, 0, NULL, NULL));
    printf("  misaligned by %u, sum %u\n", seen[0] % (memory ? bits / 8 : 128), seen[1]);
    OK(clReleaseMemObject(out));
}

static void CL_CALLBACK on_destruction(cl_mem memory, void *count) { ++*(_Atomic int *)count; }
static void CL_CALLBACK on_end(cl_context context, void *count) { ++*(_Atomic int *)count; }

/* A driver may destroy an object on a thread of its own, after the last release has returned. */
static int awaited(_Atomic int *count) {
    for (int round = 0; round < 5000 && !*count; round++) usleep(1000);
    return *count;
}

static void buffers(cl_kernel kernel) {
    cl_mem_flags all[] = {0, CL_MEM_READ_ONLY, CL_MEM_HOST_NO_ACCESS, CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR,
                          CL_MEM_USE_HOST_PTR, CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_COPY_HOST_PTR};
    static _Atomic int destroyed[7];
    for (int at = 0; at < 7; at++) {
        cl_int status;
        int has_bytes = (all[at] & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0;
        cl_mem memory = clCreateBuffer(context, all[at], 4999, has_bytes ? host : NULL, NULL);
        if (!has_bytes) OK(clEnqueueFillBuffer(queue, memory, "\3", 1, 0, 4999, 0, NULL, NULL));
        show("buffer", memory, NULL);
        look(kernel, memory, 4999);
        printf("  past the end: %d\n", clEnqueueFillBuffer(queue, memory, "x", 1, 4998, 2, 0, NULL, NULL));
        cl_mem last = part(memory, 0, 4096, 903), writable = part(memory, CL_MEM_READ_WRITE, 0, 64);
        part(memory, 0, 4096, 904), part(last, 0, 0, 1);
        show("  part", last, memory);
        look(kernel, last, 903);
        if (writable) OK(clReleaseMemObject(writable));
        unsigned char *mapped = clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ, 8, 4991, 0, NULL, NULL, &status);
        printf("  map: %d %d %d\n", status, mapped ? mapped[4990] : 0, mapped == host + 8);
        if (mapped) OK(clEnqueueUnmapMemObject(queue, memory, mapped, 0, NULL, NULL));
        /* A sub-buffer keeps its buffer alive. */
        OK(clFinish(queue) || clSetMemObjectDestructorCallback(memory, on_destruction, &destroyed[at]) || clReleaseMemObject(memory));
        look(kernel, last, 903);
        printf("  destroyed: %d", destroyed[at]);
        OK(clReleaseMemObject(last));
        printf(", and without its part: %d\n", awaited(&destroyed[at]));
    }
}

/* A buffer that is released while a command still needs it shares no memory with a later one. */
static void early_release(void) {
    cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_mem earlier = clCreateBuffer(context, 0, 64, NULL, NULL);
    unsigned char seen[2];
    OK(clEnqueueFillBuffer(queue, earlier, "\1", 1, 0, 64, 0, NULL, NULL) || clFinish(queue));
    OK(clEnqueueReadBuffer(other, earlier, CL_FALSE, 0, 1, seen, 1, &gate, NULL) || clReleaseMemObject(earlier));
    cl_mem later = clCreateBuffer(context, 0, 64, NULL, NULL);
    OK(clEnqueueFillBuffer(queue, later, "\2", 1, 0, 64, 0, NULL, NULL) || clFinish(queue));
    OK(clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(other));
    OK(clEnqueueReadBuffer(queue, later, CL_TRUE, 0, 1, seen + 1, 0, NULL, NULL));
    printf("after an early release: %d %d\n", seen[0], seen[1]);
}

/* A buffer that follows a released one of its size may get that one's memory. */
static void same_size(void) {
    cl_mem_flags all[] = {0, 0, CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_ALLOC_HOST_PTR, CL_MEM_WRITE_ONLY, 0};
    for (int at = 0; at < 7; at++) {
        cl_int status = 1;
        cl_mem memory = clCreateBuffer(context, all[at], 777, NULL, &status);
        printf("status %d of a ", status);
        show("buffer of the same size", memory, NULL);
        OK(clReleaseMemObject(memory));
    }
}

static void image_of_a_buffer(void) {
    cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4096, host, NULL);
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 1024, .mem_object = memory};
    cl_mem picture = clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &shape, NULL, NULL);
    cl_kernel kernel = clCreateKernel(built(context, "kernel void k(read_only image1d_buffer_t p, global uint *out) { *out = read_imageui(p, 1023).w; }"), "k", NULL);
    cl_mem out = clCreateBuffer(context, 0, 4, NULL, NULL);
    cl_uint pixels[2];
    show("image", picture, memory);
    OK(clSetKernelArg(kernel, 0, sizeof picture, &picture) || clSetKernelArg(kernel, 1, sizeof out, &out) || clEnqueueTask(queue, kernel, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, 4, pixels, 0, NULL, NULL));
    OK(clEnqueueReadImage(queue, picture, CL_TRUE, (size_t[]){1023, 0, 0}, (size_t[]){1, 1, 1}, 0, 0, pixels + 1, 0, NULL, NULL));
    printf("  pixel %#x %#x\n", pixels[0], pixels[1]);
}

static void CL_CALLBACK free_all(cl_command_queue queue, cl_uint count, void **all, void *own) {
    printf("  the callback frees it: %d\n", *all == own);
    clSVMFree(context, *all);
}

static void allocations(cl_kernel kernel) {
    unsigned char *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 4999, 128);
    if (shared) {
        OK(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, host, 4999, 0, NULL, NULL) || clSetKernelArgSVMPointer(kernel, 0, shared));
        look(kernel, NULL, 4999);
        cl_mem over = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4999, shared, NULL);
        printf("SVM under a buffer: %lu\n", ask(over, CL_MEM_USES_SVM_POINTER));
        /* NVIDIA's driver fails such a launch. */
        if (strncmp(vendor, "NVIDIA", 6) != 0) look(kernel, over, 4999);
        OK(clReleaseMemObject(over) || clEnqueueSVMFree(queue, 1, (void **)&shared, free_all, shared, 0, NULL, NULL) || clFinish(queue));
    }
    clHostMemAllocINTEL_fn allocate = clGetExtensionFunctionAddressForPlatform(platform, "clHostMemAllocINTEL");
    clGetMemAllocInfoINTEL_fn query = clGetExtensionFunctionAddressForPlatform(platform, "clGetMemAllocInfoINTEL");
    clMemFreeINTEL_fn release = clGetExtensionFunctionAddressForPlatform(platform, "clMemFreeINTEL");
    char *unified = allocate ? allocate(context, NULL, 4999, 128, NULL) : NULL, *base = NULL;
    size_t size = 0;
    if (!unified) return;
    OK(query(context, unified + 9, CL_MEM_ALLOC_BASE_PTR_INTEL, sizeof base, &base, NULL));
    OK(query(context, unified + 9, CL_MEM_ALLOC_SIZE_INTEL, sizeof size, &size, NULL));
    printf("USM: %d %zu %zu %d\n", base == unified, size, (uintptr_t)unified % 128, release(context, unified));
}

static void events(cl_kernel kernel) {
    cl_event gate = clCreateUserEvent(context, NULL), event;
    cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 64, host, NULL);
    cl_uint count, type;
    OK(clSetKernelArg(kernel, 0, sizeof memory, &memory) || clSetKernelArg(kernel, 1, 4, &(cl_uint){1}) || clSetKernelArg(kernel, 2, sizeof memory, &memory));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1}, NULL, 1, &gate, &event));
    OK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL) || clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    printf("event: %u %#x\n", count, type);
    OK(clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(queue));
    OK(clReleaseEvent(event) || clReleaseEvent(gate) || clReleaseMemObject(memory));
}

int main(void) {
    alarm(60);
    set_up();
    OK(clGetPlatformInfo(platform, CL_PLATFORM_VENDOR, sizeof vendor, vendor, NULL));
    for (int at = 0; at < 5000; at++) host[at] = at * 7;
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = built(context, "kernel void k(global uchar *p, uint n, global uint *out) {"
                                        " uint sum = 0; for (uint i = 0; i < n; i++) sum += p[i]; out[0] = (size_t)p; out[1] = sum; }");
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    buffers(kernel), early_release(), same_size(), allocations(kernel), image_of_a_buffer();
    /* Nothing of the checker's keeps a context alive. */
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    program = built(context, "kernel void k(global uint *p, uint n, global uint *out) { out[1] = p[0]; }");
    events(kernel = clCreateKernel(program, "k", NULL));
    OK(clReleaseMemObject(clCreateBuffer(context, 0, 64, NULL, NULL)));
    static _Atomic int ended;
    OK(clSetContextDestructorCallback(context, on_end, &ended));
    OK(clReleaseKernel(kernel) || clReleaseProgram(program) || clReleaseCommandQueue(queue) || clReleaseContext(context));
    printf("the context has ended: %d\n", awaited(&ended));
}
