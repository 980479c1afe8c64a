/* A driver with two platforms that share a dispatch table, and have different functions under one name. Each
   function fails with FIRST_STATUS less its platform's number, by which a test knows which was reached.
   A semaphore is a mere number. All slots that a lookup does not need are empty. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <string.h>

typedef struct { cl_icd_dispatch *dispatch; int platform; } Object;

static cl_icd_dispatch table;
static Object objects[2] = {{&table, 0}, {&table, 1}};

static cl_int answer(const void *value, size_t size, size_t room, void *reply, size_t *size_ret) {
    if (reply && room < size) return CL_INVALID_VALUE;
    if (reply) memcpy(reply, value, size);
    if (size_ret) *size_ret = size;
    return CL_SUCCESS;
}

/* One object stands for a platform and for all that belongs to it. */
static cl_int info(Object *object, cl_uint key, size_t room, void *reply, size_t *size_ret) {
    const cl_name_version old = {CL_MAKE_VERSION(0, 9, 0), "cl_khr_command_buffer"};
    const cl_name_version new = {CL_MAKE_VERSION(0, 9, 7), "cl_khr_command_buffer"};
    const char *text = key == CL_PLATFORM_VERSION ? VERSION
        : key == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd cl_khr_command_buffer"
        : key == CL_PLATFORM_ICD_SUFFIX_KHR ? "TWO"
        : key == CL_DEVICE_EXTENSIONS ? "cl_khr_command_buffer"
        : key <= CL_PLATFORM_VENDOR ? "Two" : NULL;
    if (text) return answer(text, strlen(text) + 1, room, reply, size_ret);
    /* Only the first platform's device has a revision that fits, and that is enough. */
    if (key == CL_PLATFORM_EXTENSIONS_WITH_VERSION) return answer(&old, sizeof old, room, reply, size_ret);
    if (key == CL_DEVICE_EXTENSIONS_WITH_VERSION) return answer(object->platform ? &old : &new, sizeof old, room, reply, size_ret);
    if (key == CL_DEVICE_PLATFORM || key == CL_CONTEXT_DEVICES || key == CL_QUEUE_DEVICE || key == CL_MEM_CONTEXT
        || key == CL_KERNEL_CONTEXT || key == CL_EVENT_CONTEXT)
        return answer(&object, sizeof object, room, reply, size_ret);
    return CL_INVALID_VALUE;
}

static cl_int platform_ids(cl_uint room, Object **ids, cl_uint *count) {
    for (cl_uint at = 0; ids && at < room && at < PLATFORMS; at++) ids[at] = &objects[at];
    if (count) *count = PLATFORMS;
    return CL_SUCCESS;
}

static cl_int device_ids(Object *platform, cl_device_type type, cl_uint room, Object **ids, cl_uint *count) {
    if (ids) *ids = platform;
    if (count) *count = 1;
    return CL_SUCCESS;
}

static cl_int first(void) { return FIRST_STATUS; }
static cl_int second(void) { return FIRST_STATUS - 1; }
static intptr_t semaphores;
static void *created(cl_int *status, cl_int value) { *status = value; return (void *)(++semaphores * 10000 - value); }
static void *first_semaphore(Object *context, void *properties, cl_int *status) { return created(status, first()); }
static void *second_semaphore(Object *context, void *properties, cl_int *status) { return created(status, second()); }

static void *nothing(void) { return NULL; }

static void *for_platform(Object *platform, const char *name) {
    if (!FIRST_STATUS) return NULL;
    if (!strcmp(name, "clCreateCommandBufferKHR")) return nothing;
    if (!strcmp(name, "clCreateSemaphoreWithPropertiesKHR")) return platform->platform ? second_semaphore : first_semaphore;
    return platform->platform ? second : first;
}

cl_int clGetPlatformInfo(cl_platform_id id, cl_platform_info key, size_t room, void *reply, size_t *size_ret) {
    return info((Object *)id, key, room, reply, size_ret);
}

void *clGetExtensionFunctionAddress(const char *name) {
    return !strcmp(name, "clIcdGetPlatformIDsKHR") ? (void *)platform_ids
        : !strcmp(name, "clGetPlatformInfo") ? (void *)clGetPlatformInfo : NULL;
}

static cl_icd_dispatch table = {
    .clGetPlatformInfo = (void *)info,
    .clGetDeviceIDs = (void *)device_ids,
    .clGetDeviceInfo = (void *)info,
    .clGetContextInfo = (void *)info,
    .clGetCommandQueueInfo = (void *)info,
    .clGetMemObjectInfo = (void *)info,
    .clGetKernelInfo = (void *)info,
    .clGetEventInfo = (void *)info,
    .clGetExtensionFunctionAddressForPlatform = (void *)for_platform,
};
