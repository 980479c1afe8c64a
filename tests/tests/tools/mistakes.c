/* Each mistake that `clbind check` knows, beside a legal twin that differs from it as little as it can.

   `mistakes list` prints each case with the specification's status, `mistakes CASE wrong` makes its mistake, and
   `mistakes CASE right` runs its twin. A case is named for its rule, with `__` and a word if the rule has several.
   With GIVE_UP_ROOT it becomes another user first. */

#include "setting.h"
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

static struct {
    const char *name, *status_name;
    cl_int status;
    void (*run)(void);
} cases[512];
static int case_count, wrong;
static cl_command_queue queue;
static cl_int status;
static char host[1 << 16] __attribute__((aligned(4096)));

#define CASE(name, expected) \
    static void name(void); \
    __attribute__((constructor)) static void add_##name(void) { \
        cases[case_count++] = (typeof(*cases)){#name, #expected, expected, name}; \
    } \
    static void name(void)
#define NO_STATUS 0

/* The mistake, and what the twin has in its place. */
#define W(bad, good) (wrong ? (bad) : (good))
#define SIZES(...) ((size_t[]){__VA_ARGS__})
#define NO_EVENTS 0, NULL, NULL
/* The call that is judged. One that creates gets `&status`. */
#define TRY(call) judged(call)
#define MAKE(call) ((void)(call), judged(status))

static void judged(cl_int result) {
    if (wrong) printf("%d\n", result), _exit(0);
    OK(result);
}

static void skip(const char *lacking) {
    printf("lacks %s\n", lacking);
    _exit(0);
}

static cl_ulong limit(cl_device_info key) {
    cl_ulong value = 0;
    clGetDeviceInfo(device, key, sizeof value, &value, NULL);
    return value;
}

#define NEED(key) (limit(key) ? (void)0 : skip(#key))
#define LOOK_UP(name) \
    name##_fn name = clGetExtensionFunctionAddressForPlatform(platform, #name); \
    if (!name) skip(#name)

static cl_context new_context(void) {
    return clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
}

static cl_command_queue new_queue(cl_command_queue_properties properties) {
    return clCreateCommandQueue(context, device, properties, NULL);
}

/* From now on pretend.c answers `key` with `value`, a number or a text. */
static void pretend(cl_uint key, const char *value) {
    char name[32];
    sprintf(name, "PRETEND_%x", key);
    setenv(name, value, 1);
    context = new_context();
    queue = new_queue(0);
}

/* Of 4,096 bytes. */
static cl_mem buffer(cl_mem_flags flags) {
    return clCreateBuffer(context, flags, 4096, NULL, NULL);
}

static cl_mem part(cl_mem whole, cl_mem_flags flags, size_t origin, size_t size) {
    return clCreateSubBuffer(whole, flags, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, &status);
}

static cl_mem shaped_image(cl_mem_flags flags, cl_channel_order order, cl_channel_type type, size_t width) {
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = 8};
    return clCreateImage(context, flags, &(cl_image_format){order, type}, &shape, NULL, &status);
}

/* Of 8 by 8 pixels of 4 bytes. */
static cl_mem image(cl_mem_flags flags) {
    return shaped_image(flags, CL_RGBA, CL_UNORM_INT8, 8);
}

static cl_int fill(cl_command_queue on, cl_mem memory, size_t offset, size_t size, cl_event *after, cl_event *event) {
    return clEnqueueFillBuffer(on, memory, "x", 1, offset, size, after != NULL, after, event);
}

static void *map(cl_mem memory, cl_map_flags flags, size_t offset, size_t size) {
    return clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, offset, size, NO_EVENTS, &status);
}

static const char *const SOURCE =
    "kernel void saxpy(float a, global const float *x, global float *y) { y[0] += a * x[0]; }\n"
    "kernel void store(global int *to) { *to = 1; }\n"
    "kernel void load(global const int *from) {}\n"
    "kernel void scratch(local int *room) {}\n"
    "kernel void look(read_only image2d_t picture, sampler_t how) {}\n";
/* NVIDIA's compiler cannot tell of parameters if a kernel of the program has none. */
static const char *const WITHOUT_PARAMETERS =
    "kernel void nothing(void) {}\n"
    "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void in_fours(void) {}\n";

static cl_program unbuilt(void) {
    return clCreateProgramWithSource(context, 1, (const char *[]){SOURCE}, NULL, NULL);
}

static cl_kernel kernel(const char *name) {
    return clCreateKernel(built(context, strstr(WITHOUT_PARAMETERS, name) ? WITHOUT_PARAMETERS : SOURCE), name, NULL);
}

static cl_kernel kernel_on(const char *name, cl_mem argument) {
    cl_kernel made = kernel(name);
    OK(clSetKernelArg(made, 0, sizeof argument, &argument));
    return made;
}

static cl_int launch(cl_command_queue on, cl_kernel what, size_t global, size_t local) {
    return clEnqueueNDRangeKernel(on, what, 1, NULL, &global, local ? &local : NULL, NO_EVENTS);
}

/* Makes `context` one of two sub-devices. */
static void split(cl_device_id *parts) {
    cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
    if (clCreateSubDevices(device, counts, 2, parts, NULL) != CL_SUCCESS) skip("sub-devices");
    context = clCreateContext(NULL, 2, parts, NULL, NULL, NULL);
}

#define BINARY CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR

static cl_semaphore_khr semaphore_with(cl_semaphore_properties_khr *properties) {
    LOOK_UP(clCreateSemaphoreWithPropertiesKHR);
    return clCreateSemaphoreWithPropertiesKHR(context, properties, &status);
}

static cl_semaphore_khr semaphore(void) {
    return semaphore_with((cl_semaphore_properties_khr[]){BINARY, 0});
}

static cl_int send_signal(cl_command_queue on, cl_semaphore_khr which) {
    LOOK_UP(clEnqueueSignalSemaphoresKHR);
    return clEnqueueSignalSemaphoresKHR(on, 1, &which, NULL, NO_EVENTS);
}

static cl_int await_signal(cl_command_queue on, cl_semaphore_khr which) {
    LOOK_UP(clEnqueueWaitSemaphoresKHR);
    return clEnqueueWaitSemaphoresKHR(on, 1, &which, NULL, NO_EVENTS);
}

#include "mistakes/arguments.h"
#include "mistakes/handles.h"
#include "mistakes/kernels.h"
#include "mistakes/memory.h"
#include "mistakes/order.h"
#include "mistakes/overlay.h"
#include "mistakes/queues.h"
/* These use the helpers of the others. */
#include "mistakes/command_buffers.h"
#include "mistakes/contexts.h"
#include "mistakes/red_zones.h"
#include "mistakes/resources.h"
#include "mistakes/legal.h"

int main(int count, char **arguments) {
    for (int at = 0; at < case_count; at++) {
        if (count == 2) printf("%s %s %d\n", cases[at].name, cases[at].status_name, cases[at].status);
        if (count == 2 || strcmp(cases[at].name, arguments[1]) != 0) continue;
        wrong = strcmp(arguments[2], "wrong") == 0;
        alarm(30);
        set_up();
        if (getenv("GIVE_UP_ROOT")) OK(setuid(65534));
        queue = new_queue(0);
        cases[at].run();
        OK(clFinish(queue));
        OK(clReleaseCommandQueue(queue));
        OK(clReleaseContext(context));
        return 0;
    }
    return count != 2;
}
