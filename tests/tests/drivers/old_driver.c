/* A driver of OpenCL 1.1 for the ICD loader. As in a real one, every newer slot of its table is empty.
   The environment can make it report other versions. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <stdlib.h>
#include <string.h>

static cl_icd_dispatch table;
static struct { cl_icd_dispatch *dispatch; } platform = {&table}, device = {&table}, object = {&table};

static cl_int answer(const void *value, size_t size, size_t room, void *reply, size_t *size_ret) {
    if (reply && room < size) return CL_INVALID_VALUE;
    if (reply) memcpy(reply, value, size);
    if (size_ret) *size_ret = size;
    return CL_SUCCESS;
}

static const char *version(const char *variable) {
    return getenv(variable) ? getenv(variable) : "OpenCL 1.1 old";
}

cl_int clGetPlatformInfo(cl_platform_id id, cl_platform_info key, size_t room, void *reply, size_t *size_ret) {
    const char *text = key == CL_PLATFORM_VERSION ? version("OLD_PLATFORM")
        : key == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
        : key == CL_PLATFORM_ICD_SUFFIX_KHR ? "QCOM"
        : key <= CL_PLATFORM_VENDOR ? "Old" : NULL;
    return text ? answer(text, strlen(text) + 1, room, reply, size_ret) : CL_INVALID_VALUE;
}

static cl_int device_info(cl_device_id id, cl_device_info key, size_t room, void *reply, size_t *size_ret) {
    const void *owner = &platform;
    const char *text = key == CL_DEVICE_VERSION ? version("OLD_DEVICE")
        : key == CL_DEVICE_EXTENSIONS
            ? "cl_ext_device_fission cl_khr_gl_sharing cl_khr_terminate_context cl_khr_command_buffer cl_qcom_perf_hint"
            : NULL;
    if (key == CL_DEVICE_PLATFORM) return answer(&owner, sizeof owner, room, reply, size_ret);
    return text ? answer(text, strlen(text) + 1, room, reply, size_ret) : CL_INVALID_VALUE;
}

static cl_int platform_ids(cl_uint room, cl_platform_id *ids, cl_uint *count) {
    if (ids) *ids = (cl_platform_id)&platform;
    if (count) *count = 1;
    return CL_SUCCESS;
}

static cl_int device_ids(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *count) {
    if (ids) *ids = (cl_device_id)&device;
    if (count) *count = 1;
    return CL_SUCCESS;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *status) {
    *status = CL_SUCCESS;
    return (cl_context)&object;
}

static cl_int context_info(cl_context context, cl_context_info key, size_t room, void *reply, size_t *size_ret) {
    const void *only = &device;
    return key == CL_CONTEXT_DEVICES ? answer(&only, sizeof only, room, reply, size_ret) : CL_INVALID_VALUE;
}

/* Each of these fails with a status of its own, by which the test knows that it was reached. */
static cl_event create_user_event(cl_context context, cl_int *status) { *status = -9001; return NULL; }
static cl_int retain_device_ext(cl_device_id id) { return -9002; }
static cl_int set_perf_hint(cl_context context, cl_uint hint) { return -9003; }
static cl_mem create_from_gl_buffer(cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int *status) {
    *status = -9004;
    return NULL;
}

void *clGetExtensionFunctionAddress(const char *name) {
    return !strcmp(name, "clIcdGetPlatformIDsKHR") ? (void *)platform_ids
        : !strcmp(name, "clGetPlatformInfo") ? (void *)clGetPlatformInfo
        : !strcmp(name, "clSetPerfHintQCOM") ? (void *)set_perf_hint : NULL;
}

static cl_icd_dispatch table = {
    .clGetPlatformIDs = platform_ids,
    .clGetPlatformInfo = clGetPlatformInfo,
    .clGetDeviceIDs = device_ids,
    .clGetDeviceInfo = device_info,
    .clCreateContext = create_context,
    .clGetContextInfo = context_info,
    .clGetExtensionFunctionAddress = clGetExtensionFunctionAddress,
    .clCreateFromGLBuffer = create_from_gl_buffer,
    .clCreateUserEvent = create_user_event,
    .clRetainDeviceEXT = retain_device_ext,
};
