/* Legal programs that a tracer could harm or misreport. The argument names one; each exits with 0 if it ran well. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/opencl.h>
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void open_device(void) {
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext((cl_context_properties[]){CL_CONTEXT_PLATFORM, (intptr_t)platform, 0}, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    assert(queue);
}

static void ask(void) { clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, 4, &(cl_uint){0}, NULL); }

static void *new_page(void) { return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

static cl_program from_source(void) {
    return clCreateProgramWithSource(context, 1, (const char *[]){"kernel void idle() {}"}, NULL, NULL);
}

static void CL_CALLBACK unmap_page(cl_program program, void *page) { munmap(page, 4096); }

static void CL_CALLBACK unmap_page_of(void *page) { munmap(*(void **)page, 4096); }

static void *open_gate(void *gate) {
    usleep(500000);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

static void freed_inputs(void) {
    char *options = strcpy(new_page(), "-DGONE");
    assert(clBuildProgram(from_source(), 0, NULL, options, unmap_page, options) == CL_SUCCESS);

    /* The blocking read returns only after the native kernel has unmapped its wait list. */
    cl_event *list = new_page();
    clEnqueueMarkerWithWaitList(queue, 0, NULL, list);
    cl_event gate = clCreateUserEvent(context, NULL);
    clEnqueueNativeKernel(queue, unmap_page_of, &list, sizeof list, 0, NULL, NULL, 1, &gate, NULL);
    pthread_t opener;
    pthread_create(&opener, NULL, open_gate, gate);
    cl_mem buffer = clCreateBuffer(context, 0, 4, NULL, NULL);
    assert(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &(cl_int){0}, 1, list, NULL) == CL_SUCCESS);
    pthread_join(opener, NULL);
}

/* A SPIR-V module with no functions. */
static const cl_uint EMPTY_MODULE[] = {0x07230203, 0x10000, 0, 1, 0, 0x20011, 4, 0x20011, 5, 0x20011, 6, 0x3000E, 2, 2};

static void ignored_headers(void) {
    cl_program header = from_source(), from_il = clCreateProgramWithIL(context, EMPTY_MODULE, sizeof EMPTY_MODULE, NULL);
    assert(from_il);
    clCompileProgram(from_source(), 0, NULL, NULL, 1, &header, (const char *[]){"used.h"}, NULL, NULL);
    clCompileProgram(from_il, 0, NULL, NULL, 1, &header, (const char *[]){"ignored.h"}, NULL, NULL);
}

static void *kill_soon(void *unused) {
    usleep(300000);
    raise(SIGKILL);
    return unused;
}

static void killed_in_a_call(void) {
    pthread_t killer;
    cl_event never = clCreateUserEvent(context, NULL);
    pthread_create(&killer, NULL, kill_soon, NULL);
    clWaitForEvents(1, &never);
}

static void crash_in_a_call(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    clCreateProgramWithSource(context, 1, (const char *[]){(const char *)8}, NULL, NULL);
}

static int releases_at_exit;

static void release_queue(void) {
    if (releases_at_exit) clReleaseCommandQueue(queue);
}

__attribute__((destructor)) static void release_context(void) {
    if (releases_at_exit) clReleaseContext(context);
}

static void released_at_exit(void) { releases_at_exit = 1; }

static void CL_CALLBACK free_nothing(cl_command_queue queue, cl_uint count, void **pointers, void *data) {}

static void allocations(void) {
    void *(*host_alloc)(cl_context, void *, size_t, cl_uint, cl_int *) = clGetExtensionFunctionAddressForPlatform(platform, "clHostMemAllocINTEL");
    cl_int (*free_usm)(cl_context, void *) = clGetExtensionFunctionAddressForPlatform(platform, "clMemBlockingFreeINTEL");
    clSVMAlloc(context, 0, 11, 0);
    clSVMFree(context, clSVMAlloc(context, 0, 12, 0));
    clEnqueueSVMFree(queue, 2, (void *[]){clSVMAlloc(context, 0, 13, 0), clSVMAlloc(context, 0, 14, 0)}, NULL, NULL, 0, NULL, NULL);
    clEnqueueSVMFree(queue, 1, (void *[]){clSVMAlloc(context, 0, 15, 0)}, free_nothing, NULL, 0, NULL, NULL);
    clFinish(queue);
    host_alloc(context, NULL, 16, 0, NULL);
    free_usm(context, host_alloc(context, NULL, 17, 0, NULL));
    cl_program program = from_source();
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    clCreateKernelsInProgram(program, 1, (cl_kernel[1]){0}, NULL);
    clReleaseProgram(program);
    releases_at_exit = 1;
}

static void *ask_for_ever(void *unused) {
    for (;; pthread_testcancel()) ask();
    return unused;
}

static void forks(void) {
    pthread_t asker;
    pthread_create(&asker, NULL, ask_for_ever, NULL);
    for (int child = 0, status; child < 30; child++) {
        if (fork() == 0) {
            alarm(5);
            if (child == 0) clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, NULL, &(size_t){0}), printf("%d", getpid());
            exit(0);
        }
        wait(&status);
        assert(status == 0);
    }
    _exit(0);
}

static void cancellation(void) {
    for (int round = 0; round < 20; round++) {
        pthread_t asker;
        void *result;
        pthread_create(&asker, NULL, ask_for_ever, NULL);
        usleep(1000);
        pthread_cancel(asker);
        pthread_join(asker, &result);
        assert(result == PTHREAD_CANCELED);
    }
}

/* It takes every descriptor from `first` on for a file of its own, which must stay empty. */
static void take_descriptors(int first) {
    assert(chdir("/") == 0);
    closefrom(first);
    int own = fileno(tmpfile());
    for (int descriptor = own + 1; descriptor < 64; descriptor++) dup2(own, descriptor);
    clFinish(queue);
    if (lseek(own, 0, SEEK_END) != 0) _exit(1);
}

static void closed_descriptors(void) { take_descriptors(3); }

static void closed_standard_error(void) { take_descriptors(2); }

static void non_blocking(void) {
    fcntl(2, F_SETFL, O_NONBLOCK);
    for (int call = 0; call < 2000; call++) ask();
}

static void listed_replies(void) {
    intptr_t reply[32];
    clGetDeviceInfo(device, CL_DEVICE_PARTITION_TYPE, sizeof reply, reply, NULL);
    clGetContextInfo(context, CL_CONTEXT_PROPERTIES, sizeof reply, reply, NULL);
    cl_semaphore_khr (*create)(cl_context, cl_ulong *, cl_int *) = clGetExtensionFunctionAddressForPlatform(platform, "clCreateSemaphoreWithPropertiesKHR");
    cl_int (*get)(cl_semaphore_khr, cl_uint, size_t, void *, size_t *) = clGetExtensionFunctionAddressForPlatform(platform, "clGetSemaphoreInfoKHR");
    cl_semaphore_khr semaphore = create(context, (cl_ulong[]){CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, 0}, NULL);
    get(semaphore, CL_SEMAPHORE_PROPERTIES_KHR, sizeof reply, reply, NULL);
}

int main(int count, char **arguments) {
    alarm(60);
    /* Before the first call, so that it runs after any handler that a layer registers. */
    atexit(release_queue);
    open_device();
#define CASE(name) if (strcmp(arguments[1], #name) == 0) return name(), 0
    CASE(freed_inputs); CASE(ignored_headers); CASE(killed_in_a_call); CASE(crash_in_a_call); CASE(released_at_exit);
    CASE(allocations); CASE(forks); CASE(cancellation); CASE(closed_descriptors); CASE(closed_standard_error);
    CASE(non_blocking); CASE(listed_replies);
    return 2;
}
