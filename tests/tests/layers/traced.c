/* Calls that a tracer could get wrong. What a driver must not read ends where a page that faults begins. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/opencl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static cl_device_id device;

static void *before_a_fault(const void *bytes, size_t size) {
    size_t page = sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + page, page, PROT_NONE);
    return memcpy(pages + page - size, bytes, size);
}

static void *ask_often(void *unused) {
    cl_device_type type;
    for (int i = 0; i < 500; i++) clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return unused;
}

int main(void) {
    alarm(60);
    void *fault = before_a_fault("", 0);
    cl_platform_id platform;
    cl_int status = 99;
    printf("%d\n", clGetPlatformIDs(0, NULL, NULL));
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU, 1000, before_a_fault(&device, sizeof device), NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, 1000, before_a_fault((size_t[3]){0}, 3 * sizeof(size_t)), NULL);
    clGetDeviceInfo(device, 0x7777, 8, fault, fault);
    clCreateKernel(NULL, fault, NULL);

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    printf("%d\n", status);
    clCreateCommandQueueWithPropertiesKHR_fn create_queue =
        clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandQueueWithPropertiesKHR");
    cl_command_queue queue = create_queue(context, device, (cl_ulong[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}, NULL);
    cl_device_id parts[2];
    cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    clCreateSubDevices(device, counts, 2, parts, NULL);
    clCreateBufferWithProperties(context, before_a_fault((cl_ulong[]){0x7777, 1}, 16), 0, 4, NULL, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, 8, "secret!", NULL);
    clRetainMemObject(buffer);
    clReleaseMemObject(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 4}, NULL));
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 8, "secret!", 0, NULL, NULL);

    char source[400] = "kernel void idle(global int *a, int b) {} //";
    size_t length = strlen(source);
    memset(source + length, 'x', 300);
    const char *parts_of_source[] = {before_a_fault("//\"\xff\r\n", 6), source};
    cl_program program = clCreateProgramWithSource(context, 2, parts_of_source, (size_t[]){6, 0}, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    clCreateKernel(program, "two\nlines", NULL);
    cl_kernel kernel = clCreateKernel(program, "idle", NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clSetKernelArg(kernel, 1, 1000, fault);
    clSetKernelArg(kernel, 1, 4, &(cl_int){0x1234});
    clEnqueueNDRangeKernel(queue, kernel, 1000, NULL, fault, NULL, 0, NULL, NULL);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, &(size_t){1 << 30}, 0, NULL, NULL);

    cl_event first = clCreateUserEvent(context, NULL), event, many[20];
    clSetUserEventStatus(first, CL_COMPLETE);
    clEnqueueMarkerWithWaitList(queue, 1, &first, &event);
    for (int i = 0; i < 20; i++) many[i] = event;
    clWaitForEvents(20, many);
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);

    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, ask_often, NULL);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);

    clFinish(queue);
    clReleaseEvent(first), clReleaseKernel(kernel), clReleaseProgram(program);
    clReleaseCommandQueue(queue), clReleaseContext(context);
    puts("done");
}
